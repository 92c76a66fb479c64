//! A service is down for longer than a lease, or for 30 s in the long form.

use std::time::Duration;

use artel_testbed::{Kind, Process};
use serde_json::json;
use tokio::{task::block_in_place, time::sleep};

use super::{Site, is_long};
use crate::harness::eventually;

fn service(site: &mut Site, kind: Kind) -> &mut Process {
    let services = &mut site.cluster.services;
    match kind {
        Kind::Postgres => &mut services.postgres.process,
        Kind::Etcd => &mut services.etcd.process,
        Kind::S3 => &mut services.s3.process,
        Kind::DynamoDb => &mut services.dynamodb.as_mut().unwrap().process,
        Kind::Kafka => &mut services.kafka.as_mut().unwrap().process,
    }
}

async fn outage(site: &mut Site, kind: Kind, meanwhile: impl AsyncFnOnce(&Site)) {
    block_in_place(|| service(site, kind).kill()).unwrap();
    sleep(Duration::from_secs(if is_long() { 30 } else { 7 })).await;
    meanwhile(site).await;
    block_in_place(|| service(site, kind).restart()).unwrap();
    println!("{kind:?} is back: saving after {:.1?}", site.saving().await);
}

async fn nothing_is_saved(site: &Site) {
    let saved = || Vec::from_iter(site.editors.iter().map(|editor| editor.log().progress.saved));
    let before = saved();
    sleep(Duration::from_secs(1)).await;
    assert_eq!(saved(), before);
}

async fn editing_goes_on(site: &Site) {
    site.saving().await;
    site.assert_no_socket_closed();
}

#[tokio::test(flavor = "multi_thread")]
async fn editing_goes_on_without_etcd_or_s3() {
    let mut site = Site::busy(&[], 2, &["--checkpoint-secs", "1"]).await;
    for kind in [Kind::Etcd, Kind::S3] {
        outage(&mut site, kind, editing_goes_on).await;
    }
    let file = eventually("a new file", async || site.light(0).new_file("Later").await.ok()).await;
    site.edit(&file, None).await;
    site.files.push(file);
    site.check().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_called_saved_without_the_journal() {
    let mut site = Site::busy(&[], 2, &[]).await;
    outage(&mut site, Kind::Postgres, nothing_is_saved).await;
    site.check().await;
    drop(site);

    let mut site = Site::busy(&[Kind::DynamoDb], 2, &[]).await;
    outage(&mut site, Kind::DynamoDb, nothing_is_saved).await;
    site.assert_no_socket_closed();
    site.check().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn events_wait_for_kafka_and_outlive_its_memory_and_the_jobs_node() {
    let mut site = Site::busy(&[Kind::Kafka], 1, &[]).await;
    let (admin, file) = (site.admin(0), site.files[0].clone());
    let user = admin.post("/users", json!({"name": "Ada", "email": "ada@example.com"})).await.id();
    let key = admin.post(&format!("/users/{user}/keys"), json!({"name": "test"})).await.ok();
    let ada = admin.with_bearer(key["key"].as_str().unwrap());
    admin.give(&format!("files/{file}"), &user, "view").await;
    let mention = async || drop(admin.comment(&file, "Look", &[&user]).await.ok());
    let inbox = async || ada.get("/inbox").await.items().len();
    let holds =
        async |count| eventually("a notification", async || (inbox().await == count).then_some(())).await;
    mention().await;
    holds(1).await;

    let meanwhile = async |site: &Site| {
        mention().await;
        editing_goes_on(site).await;
        assert_eq!(inbox().await, 1);
    };
    outage(&mut site, Kind::Kafka, meanwhile).await;
    holds(2).await;

    let leader = super::FRONTS
        .into_iter()
        .find(|&node| site.cluster.nodes[node].process.log().contains("running the jobs"));
    let leader = leader.unwrap();
    site.with(leader, |front| front.kill());
    admin.point_at(site.cluster.nodes[1 - leader].url.clone());
    mention().await;
    holds(3).await;
    site.with(leader, |front| front.restart());
    site.check().await;
}
