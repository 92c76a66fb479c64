//! One node dies or freezes.

use std::{collections::BTreeSet, time::Instant};

use artel_testbed::Kind;
use serde_json::Value;

use super::{OWNERS, RELAYS, Site, is_long};
use crate::harness::{eventually, text};

/// A generated file, with editors on an object of its first page.
pub async fn add_large_file(site: &mut Site) -> String {
    let size = if is_long() { "300MB" } else { "1MB" };
    let generated: Value =
        serde_json::from_str(&site.artel(&["generate", "--size", size, "--json"]).await).unwrap();
    let file = text(&generated["id"]);
    // The document starts with a page and its first object, so the rest need not be read.
    let request = site.admin(0).request(reqwest::Method::GET, &format!("/files/{file}/document"));
    let (mut response, mut start) = (request.send().await.unwrap(), String::new());
    while start.matches(r#"{"id":""#).count() < 3 {
        start += &String::from_utf8_lossy(&response.chunk().await.unwrap().unwrap());
    }
    drop(response);
    let object = start.split(r#"{"id":""#).nth(2).unwrap().split('"').next().unwrap();
    site.edit(&file, Some(object.parse().unwrap())).await;
    site.saving().await;
    file
}

#[tokio::test(flavor = "multi_thread")]
async fn a_killed_owners_files_spread_over_the_others_and_no_socket_closes() {
    let mut site = Site::busy(&[], 0, &[]).await;
    let large = add_large_file(&mut site).await;
    let victim = site.owner_of(&large).await;
    // With this many, all go to one successor once in 30,000 runs.
    while site.files.len() < 15 {
        let file = site.admin(0).new_file().await;
        let visitor = artel_bench::Client::open(&site.light(0), &file).await.unwrap();
        if site.owner_of(&file).await == victim {
            site.edit(&file, None).await;
            site.files.push(file);
        }
        drop(visitor);
    }
    site.saving().await;

    site.with(victim, |owner| owner.kill());
    println!("killed owner: 16 files saving again after {:.1?}", site.saving().await);
    let mut successors = BTreeSet::new();
    for file in site.files.iter().chain([&large]) {
        successors.insert(site.owner_of(file).await);
    }
    assert_eq!(successors, OWNERS.filter(|&owner| owner != victim).collect());
    site.assert_no_socket_closed();
    site.check().await;
}

async fn a_woken_owner_is_shut_out(with: &[Kind]) {
    let mut site = Site::busy(with, 3, &[]).await;
    let victim = site.busiest(OWNERS, "open_files").await;
    site.with(victim, |owner| owner.freeze());
    println!("frozen owner: saving again after {:.1?}", site.saving().await);
    // It wakes to batches that were sent to it, and that its successors have applied since.
    site.with(victim, |owner| owner.wake());
    eventually("it to stop serving", async || (site.metric(victim, "open_files").await == 0.0).then_some(()))
        .await;
    let address = site.cluster.nodes[victim].address.clone();
    eventually("it to join again", async || site.artel(&["status"]).await.contains(&address).then_some(()))
        .await;
    site.assert_no_socket_closed();
    site.check().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_woken_owner_is_shut_out_by_postgres() {
    a_woken_owner_is_shut_out(&[]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_woken_owner_is_shut_out_by_dynamodb() {
    a_woken_owner_is_shut_out(&[Kind::DynamoDb]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn cursors_outlive_a_relay_and_editors_a_gateway() {
    let mut site = Site::busy(&[], 3, &[]).await;
    let cursors_move = async |site: &Site, since: Instant| {
        let sees = |pair: &[super::Editor]| {
            [(0, 1), (1, 0)]
                .iter()
                .all(|&(a, b)| pair[a].log().cursors.get(&pair[b].session).is_some_and(|at| *at > since))
        };
        eventually("cursors to move", async || site.editors.chunks(2).all(sees).then_some(())).await;
    };
    cursors_move(&site, Instant::now()).await;
    let (victim, killed_at) = (site.busiest(RELAYS, "relayed_files").await, Instant::now());
    site.with(victim, |relay| relay.kill());
    let survivor = RELAYS.into_iter().find(|&relay| relay != victim).unwrap();
    eventually("the other relay", async || {
        (site.metric(survivor, "relayed_files").await == 3.0).then_some(())
    })
    .await;
    cursors_move(&site, Instant::now()).await;
    println!("killed relay: cursors moving again after {:.1?}", killed_at.elapsed());
    site.assert_no_socket_closed();

    site.with(1, |front| front.kill());
    println!("killed gateway: saving again after {:.1?}", site.saving().await);
    assert_eq!(site.metric(0, "open_sockets").await, 6.0);
    cursors_move(&site, Instant::now()).await;
    site.check().await;
}
