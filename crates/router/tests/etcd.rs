//! Claims and leases, against a real etcd.

#![cfg(feature = "cluster")]

use artel_router::{Directory, Node, Phase, Router};
use artel_testbed::{Kind, Service};

async fn join(etcd: &Service, address: &str) -> Router {
    let directory = Directory::connect(&[etcd.url().parse().unwrap()]).await.unwrap();
    Router::join(directory, Node { address: address.into(), ..Node::default() }).await.unwrap()
}

#[tokio::test]
async fn a_file_has_one_claim_with_a_rising_epoch() {
    let etcd = Service::start(Kind::Etcd).unwrap();
    let (a, b) = (join(&etcd, "a").await, join(&etcd, "b").await);
    let owner = async || a.directory().owner_of("f").await.unwrap();
    let old = a.claim_file("f").await.unwrap().unwrap();
    assert!(b.claim_file("f").await.unwrap().is_none());

    // A release that arrives late leaves a newer claim alone.
    let new = a.claim_file("f").await.unwrap().unwrap();
    assert!(new.epoch > old.epoch);
    a.release(old, None).await.unwrap();
    assert_eq!(owner().await.as_deref(), Some("a"));

    a.nodes().wait_for(|nodes| nodes.live.contains_key("b")).await.unwrap();
    a.release(new, Some("b")).await.unwrap();
    assert_eq!(owner().await.as_deref(), Some("b"));
    b.leave().await;
    assert_eq!(owner().await, None);
    a.nodes().wait_for(|nodes| !nodes.live.contains_key("b")).await.unwrap();

    a.describe(|node| node.phase = Phase::Draining);
    assert!(a.claim_file("f").await.unwrap().is_none());
    assert_eq!(owner().await, None);
}

#[tokio::test]
async fn a_node_whose_lease_is_gone_hears_of_it_and_joins_again() {
    let etcd = Service::start(Kind::Etcd).unwrap();
    let node = join(&etcd, "a").await;
    let lease = node.claim_jobs().await.unwrap().unwrap().lease;
    let mut client = etcd_client::Client::connect([etcd.url()], None).await.unwrap();
    let revision = client.lease_revoke(lease).await.unwrap().header().unwrap().revision();
    client.compact(revision, None).await.unwrap();
    node.lost(lease).await;
    let mut nodes = node.nodes();
    nodes.wait_for(|nodes| nodes.live.get("a").is_some_and(|node| node.lease != lease)).await.unwrap();
    assert!(join(&etcd, "b").await.claim_jobs().await.unwrap().is_some());
}
