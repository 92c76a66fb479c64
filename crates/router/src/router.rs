//! One node's place in the cluster: its lease, and what it holds under that.

use std::{sync::Arc, time::Duration};

use etcd_client::{Compare, CompareOp, PutOptions, Txn, TxnOp};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{
    Directory, Error, Node, Nodes, Phase,
    directory::{FILES, JOBS, NODES, ask},
};

const LEASE: Duration = Duration::from_secs(5);
const RENEW_EVERY: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_millis(250);

/// A node's hold on a file, or on the jobs.
#[derive(Debug)]
pub struct Claim {
    key: String,
    /// It rises with every claim in the cluster.
    pub epoch: i64,
    pub lease: i64,
}

struct Shared {
    directory: Directory,
    /// What this node says of itself.
    own: watch::Sender<Node>,
    /// The lease under which etcd has that.
    lease: watch::Sender<i64>,
    nodes: watch::Sender<Nodes>,
    left: CancellationToken,
}

#[derive(Clone)]
pub struct Router(Arc<Shared>);

impl Router {
    pub async fn join(directory: Directory, node: Node) -> Result<Router, Error> {
        let lease = register(&directory, &node).await?;
        let router = Router(Arc::new(Shared {
            nodes: watch::Sender::new(directory.nodes().await?),
            directory,
            own: watch::Sender::new(node),
            lease: watch::Sender::new(lease),
            left: CancellationToken::new(),
        }));
        tokio::spawn(router.0.left.clone().run_until_cancelled_owned(router.clone().renew_forever()));
        let shared = router.0.clone();
        tokio::spawn(router.0.left.clone().run_until_cancelled_owned(async move {
            loop {
                // The renewals report a failing etcd.
                let _ = shared.directory.follow(&shared.nodes).await;
                sleep(RETRY_AFTER).await;
            }
        }));
        Ok(router)
    }

    /// Gives up the lease, and so every claim.
    pub async fn leave(&self) {
        self.0.left.cancel();
        // Otherwise it runs out.
        let _ = ask(self.0.directory.client().lease_revoke(self.lease())).await;
    }

    pub fn directory(&self) -> &Directory {
        &self.0.directory
    }

    /// While etcd fails, it is what was last known.
    pub fn nodes(&self) -> watch::Receiver<Nodes> {
        self.0.nodes.subscribe()
    }

    pub fn own(&self) -> watch::Ref<'_, Node> {
        self.0.own.borrow()
    }

    pub fn describe(&self, change: impl FnOnce(&mut Node)) {
        self.0.own.send_if_modified(|node| {
            let before = node.clone();
            change(node);
            *node != before
        });
    }

    pub fn lease(&self) -> i64 {
        *self.0.lease.borrow()
    }

    /// Ends when etcd has said that the lease ran out. Mere silence is no reason to give anything up.
    pub async fn lost(&self, lease: i64) {
        let _ = self.0.lease.subscribe().wait_for(|now| *now != lease).await;
    }

    pub async fn asked_to_drain(&self) {
        let _ = self.nodes().wait_for(|nodes| nodes.asked_to_drain.contains(&self.lease())).await;
    }

    /// `None` if another node has the file, or this one takes no more.
    pub async fn claim_file(&self, file: &str) -> Result<Option<Claim>, Error> {
        self.claim(format!("{FILES}{file}")).await
    }

    pub async fn claim_jobs(&self) -> Result<Option<Claim>, Error> {
        self.claim(JOBS.into()).await
    }

    async fn claim(&self, key: String) -> Result<Option<Claim>, Error> {
        let (address, lease) = (self.own().address.clone(), self.lease());
        let put = || [TxnOp::put(&*key, &*address, Some(PutOptions::new().with_lease(lease)))];
        // It has this address already if it was handed over, or if this node has been restarted.
        for condition in [
            Compare::create_revision(&*key, CompareOp::Equal, 0),
            Compare::value(&*key, CompareOp::Equal, &*address),
        ] {
            let done =
                ask(self.0.directory.client().txn(Txn::new().when([condition]).and_then(put()))).await?;
            if done.succeeded() {
                let claim = Claim { key, epoch: done.header().map_or(0, |header| header.revision()), lease };
                if self.own().phase == Phase::Serving {
                    return Ok(Some(claim));
                }
                return self.release(claim, None).await.map(|()| None);
            }
        }
        Ok(None)
    }

    /// Passes it to the node at the address `successor`, or else frees it. Does nothing if it has been lost.
    pub async fn release(
        &self,
        Claim { key, epoch, .. }: Claim,
        successor: Option<&str>,
    ) -> Result<(), Error> {
        let successor = successor.and_then(|address| self.0.nodes.borrow().live.get(address).cloned());
        let change = match successor {
            Some(node) => TxnOp::put(&*key, node.address, Some(PutOptions::new().with_lease(node.lease))),
            None => TxnOp::delete(&*key, None),
        };
        let release =
            Txn::new().when([Compare::mod_revision(key, CompareOp::Equal, epoch)]).and_then([change]);
        ask(self.0.directory.client().txn(release)).await.map(drop)
    }

    async fn renew_forever(self) {
        let (mut own, mut failing) = (self.0.own.subscribe(), false);
        let mut published = None;
        loop {
            let node = own.borrow_and_update().clone();
            let renewed = self.renew(&node, published.as_ref() != Some(&node)).await;
            match &renewed {
                Err(error) if !failing => tracing::error!(%error, "cannot renew the lease"),
                Ok(()) if failing => tracing::info!("the lease is renewed again"),
                _ => {}
            }
            failing = renewed.is_err();
            published = renewed.ok().map(|()| node);
            let _ = timeout(if failing { RETRY_AFTER } else { RENEW_EVERY }, own.changed()).await;
        }
    }

    async fn renew(&self, node: &Node, has_changed: bool) -> Result<(), Error> {
        let lease = self.lease();
        match ask(self.0.directory.client().lease_keep_alive(lease)).await {
            Ok(_) if has_changed => publish(&self.0.directory, node, lease).await?,
            Ok(_) => {}
            Err(Error::Etcd(error)) if matches!(*error, etcd_client::Error::LeaseKeepAliveError(_)) => {
                tracing::warn!("the lease has run out; joining again");
                self.0.lease.send_replace(register(&self.0.directory, node).await?);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

async fn register(directory: &Directory, node: &Node) -> Result<i64, Error> {
    let lease = ask(directory.client().lease_grant(LEASE.as_secs() as i64, None)).await?.id();
    publish(directory, node, lease).await.map(|()| lease)
}

async fn publish(directory: &Directory, node: &Node, lease: i64) -> Result<(), Error> {
    let (key, record) =
        (format!("{NODES}{}", node.address), serde_json::to_vec(node).expect("a node is plain data"));
    ask(directory.client().put(key, record, Some(PutOptions::new().with_lease(lease)))).await.map(drop)
}
