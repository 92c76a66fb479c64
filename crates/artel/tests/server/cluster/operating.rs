//! What an operator does, and what must cross from one node to another.

use std::time::Instant;

use artel_protocol::Advice;
use artel_testbed::{Cluster, Services};
use serde_json::{Value, json};

use super::{Site, failures::add_large_file};
use crate::harness::{CARD_FIG, Reply, Server, Socket, artel, eventually, text};

#[tokio::test(flavor = "multi_thread")]
async fn draining_and_a_rolling_restart_lose_nothing() {
    let mut site = Site::busy(&[], 8, &[]).await;
    let large = add_large_file(&mut site).await;
    let victim = site.owner_of(&large).await;
    let (address, start) = (site.cluster.nodes[victim].address.clone(), Instant::now());
    site.artel(&["drain", &address]).await;
    site.saving().await;
    assert_eq!(site.metric(victim, "open_files").await, 0.0);
    Reply::to(site.admin(victim).at_root(reqwest::Method::GET, "/readyz")).await.fails(503, "cluster");
    site.assert_no_socket_closed();
    let (mut waits, mut bytes) = (Vec::new(), Vec::new());
    for log in site.editors.iter().map(|editor| editor.log()).filter(|log| !log.rejoin_bytes.is_empty()) {
        waits.extend(log.waits.iter().filter(|(sent_at, _)| *sent_at > start).map(|wait| wait.1));
        bytes.extend(log.rejoin_bytes.iter().copied());
    }
    waits.sort();
    let (p99, most) = (waits[waits.len() * 99 / 100], bytes.iter().max().unwrap());
    println!(
        "drain: {} clients moved, each with at most {most} bytes; their edits waited {p99:.0?} at p99",
        bytes.len()
    );
    assert!(*most < 10 << 10);

    for node in 0..Cluster::LAYOUT.len() {
        assert!(site.with(node, |node| node.terminate()).success());
        site.with(node, |node| node.restart());
        site.saving().await;
    }
    site.check().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn with_every_role_apart_a_revoke_ends_a_socket_and_live_queries_cross_nodes() {
    let site =
        Site::empty(&[], &["api", "api", "gateway", "owner", "relay", "jobs"], &["--log-format", "json"])
            .await;
    let (here, there, gateway) = (site.admin(0), site.admin(1), site.admin(2));
    let mut live = there.live("files").await;
    let file = here.new_file().await;
    live.until("stale files").await;
    here.change(&file, json!([{"op": "set", "id": "0:1", "props": {"name": "Over HTTP"}}])).await.ok();
    assert_eq!(there.objects(&file).await[0]["props"]["name"], "Over HTTP");
    let create = async |node: &crate::harness::Client| {
        node.with_header("idempotency-key", "once")
            .change(&file, json!([{"op": "create", "parent": "0:1"}]))
            .await
            .ok()
    };
    let (first, second) = tokio::join!(create(&here), create(&there));
    assert_eq!((first, here.objects(&file).await.len()), (second, 2));
    gateway.get("/files").await.fails(421, "wrong-node");
    assert_eq!(Socket::connect(&here, None).await.err(), Some(421));
    assert!(Socket::connect(&gateway, Some(&here.url())).await.is_ok());
    assert_eq!(Socket::connect(&gateway, Some("http://elsewhere.example")).await.err(), Some(403));

    let user = here.post("/users", json!({"name": "Ada", "email": "ada@example.com"})).await.id();
    let key = here.post(&format!("/users/{user}/keys"), json!({"name": "test"})).await.ok();
    here.give(&format!("files/{file}"), &user, "edit").await;
    let opened = there.with_bearer(&text(&key["key"])).open(&file).await.ok();
    assert_eq!(opened["socket"], format!("{}/api/v1/socket", gateway.url()));
    let (mut socket, _) = Socket::join(&gateway, &opened).await.unwrap();
    let start = Instant::now();
    here.delete(&format!("/files/{file}/members/{user}")).await.ok();
    assert_eq!(socket.goodbye().await.advice(), Advice::Authenticate);
    println!("revoke: a socket on another node ended after {:.1?}", start.elapsed());

    let log = site.cluster.nodes[5].process.log();
    let events = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    assert!(events.into_iter().any(|event| event["message"] == "running the jobs"), "{log}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_data_folder_moves_into_a_cluster_whole() {
    let mut server = Server::start(&[]).await;
    let (old, ada) = (server.admin.clone(), server.user("Ada").await);
    let file = old.upload("/imports", std::fs::read(CARD_FIG).unwrap()).await.id();
    old.give(&format!("files/{file}"), &ada.id, "edit").await;
    old.post(&format!("/files/{file}/versions"), json!({"name": "First"})).await.ok();
    let branch = old.post(&format!("/files/{file}/branches"), json!({"name": "Idea"})).await.id();
    old.comment(&file, "A thought", &[&ada.id]).await.ok();
    // With an editor still there, this change is in the journal alone.
    let _editor = Socket::join(&old, &old.open(&file).await.ok()).await.unwrap();
    let page = text(&old.objects(&file).await[0]["id"]);
    old.change(&file, json!([{"op": "set", "id": page, "props": {"name": "Zucchini"}}])).await.ok();
    let paths = ["document", "versions", "branches", "threads"].map(|part| format!("/files/{file}/{part}"));
    let paths = [&paths[..], &[format!("/files/{branch}/document")]].concat();
    let mut before = Vec::new();
    for path in &paths {
        before.push(ada.get(path).await.ok());
    }

    let services = Services::start(&[]).unwrap();
    let folder = server.folder.path().to_owned();
    let migrate = async || artel(&folder).arg("migrate").envs(services.environment()).output().await.unwrap();
    assert!(String::from_utf8_lossy(&migrate().await.stderr).contains("stop the server"));
    server.kill().await;
    let moved = migrate().await;
    assert!(moved.status.success(), "{}", String::from_utf8_lossy(&moved.stderr));
    assert!(String::from_utf8_lossy(&migrate().await.stderr).contains("not empty"));

    let site = Site::on(services, &["api,gateway,owner,relay,jobs"], &[]).await;
    ada.point_at(site.cluster.nodes[0].url.clone());
    for (path, before) in paths.iter().zip(before) {
        assert_eq!(ada.get(path).await.ok(), before, "{path}");
    }
    let picture = ada.get(&format!("/files/{file}/export?format=svg")).await.ok();
    assert!(text(&picture).contains("data:image/png"));
    ada.change(&file, json!([{"op": "set", "id": page, "props": {"note": 1}}])).await.ok();
    eventually("the search index", async || ada.get("/search?q=zucch").await.items().pop()).await;
}
