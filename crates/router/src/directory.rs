//! The keys in etcd, as anyone may read them.

use std::time::Duration;

use etcd_client::{
    Client, ConnectOptions, EventType, GetOptions, KeyValue, PutOptions, TlsOptions, WatchOptions,
};
use percent_encoding::percent_decode_str;
use tokio::{sync::watch, time::timeout};
use url::Url;

use crate::{Node, Nodes};

/// Every node watches all that is below this.
const LIVE: &str = "/artel/live/";
pub(crate) const NODES: &str = "/artel/live/nodes/";
const DRAINS: &str = "/artel/live/drains/";
pub(crate) const FILES: &str = "/artel/files/";
pub(crate) const JOBS: &str = "/artel/jobs";

const PATIENCE: Duration = Duration::from_secs(2);
/// A watch on a member that is cut off from the others is silent and shows no error.
const LIST_AGAIN_AFTER: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("etcd failed: {0}")]
    Etcd(Box<etcd_client::Error>),
    #[error("etcd did not answer within {} s", PATIENCE.as_secs())]
    Silent,
}

pub(crate) async fn ask<T>(call: impl Future<Output = Result<T, etcd_client::Error>>) -> Result<T, Error> {
    timeout(PATIENCE, call).await.map_err(|_| Error::Silent)?.map_err(|error| Error::Etcd(error.into()))
}

#[derive(Clone)]
pub struct Directory(Client);

impl Directory {
    /// A user and a password are taken from the first URL.
    pub async fn connect(urls: &[Url]) -> Result<Directory, Error> {
        let mut options =
            ConnectOptions::new().with_connect_timeout(PATIENCE).with_keep_alive(5 * PATIENCE, PATIENCE);
        if let Some((user, password)) = urls.first().and_then(|url| Some((url.username(), url.password()?))) {
            let [user, password] = [user, password].map(|text| percent_decode_str(text).decode_utf8_lossy());
            options = options.with_user(user, password).with_auto_token_refresh(true);
        }
        if urls.iter().any(|url| url.scheme() == "https") {
            options = options.with_tls(TlsOptions::new().with_native_roots());
        }
        let endpoints = Vec::from_iter(urls.iter().map(|url| url.origin().ascii_serialization()));
        ask(Client::connect(endpoints, Some(options))).await.map(Directory)
    }

    pub(crate) fn client(&self) -> Client {
        self.0.clone()
    }

    pub async fn nodes(&self) -> Result<Nodes, Error> {
        Ok(self.list().await?.0)
    }

    /// The address of the node that has claimed the file.
    pub async fn owner_of(&self, file: &str) -> Result<Option<String>, Error> {
        let found = ask(self.client().get(format!("{FILES}{file}"), None)).await?;
        Ok(found.kvs().first().map(|claim| String::from_utf8_lossy(claim.value()).into()))
    }

    /// The request ends with the node's lease.
    pub async fn ask_to_drain(&self, node: &Node) -> Result<(), Error> {
        let options = PutOptions::new().with_lease(node.lease);
        ask(self.client().put(format!("{DRAINS}{}", node.lease), "", Some(options))).await.map(drop)
    }

    async fn list(&self) -> Result<(Nodes, i64), Error> {
        let found = ask(self.client().get(LIVE, Some(GetOptions::new().with_prefix()))).await?;
        let mut nodes = Nodes::default();
        found.kvs().iter().for_each(|pair| note(&mut nodes, pair, EventType::Put));
        Ok((nodes, found.header().map_or(0, |header| header.revision())))
    }

    /// Lists the nodes, and keeps `known` up to date for a while. A watch that is cancelled, as by
    /// compaction, only ends it sooner.
    pub(crate) async fn follow(&self, known: &watch::Sender<Nodes>) -> Result<(), Error> {
        let (nodes, revision) = self.list().await?;
        known.send_replace(nodes);
        let options = WatchOptions::new().with_prefix().with_start_revision(revision + 1);
        let mut changes = ask(self.client().watch(LIVE, Some(options))).await?;
        let following = async {
            while let Ok(Some(change)) = changes.message().await
                && !change.canceled()
                && change.compact_revision() == 0
            {
                for event in change.events() {
                    known.send_modify(|nodes| {
                        event.kv().into_iter().for_each(|pair| note(nodes, pair, event.event_type()))
                    });
                }
            }
        };
        let _ = timeout(LIST_AGAIN_AFTER, following).await;
        Ok(())
    }
}

fn note(nodes: &mut Nodes, pair: &KeyValue, what: EventType) {
    let key = String::from_utf8_lossy(pair.key());
    if let Some(address) = key.strip_prefix(NODES) {
        match serde_json::from_slice(pair.value()) {
            Ok(node) if what == EventType::Put => {
                nodes.live.insert(address.into(), Node { lease: pair.lease(), ..node })
            }
            _ => nodes.live.remove(address),
        };
    } else if let Some(lease) = key.strip_prefix(DRAINS).and_then(|lease| lease.parse().ok()) {
        match what {
            EventType::Put => nodes.asked_to_drain.insert(lease),
            EventType::Delete => nodes.asked_to_drain.remove(&lease),
        };
    }
}
