//! A gateway's end of the links: one connection to each host, for all files.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Duration,
};

use artel_protocol::{Down, Link, Rejoin, ToGateway, ToOwner, ToRelay, to_gateway};
use artel_router::{Nodes, Phase, Role, Router};
use tokio::{
    sync::{Notify, watch},
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{Tls, routes::Routes, wire::wire};

const REDIAL_AFTER: Duration = Duration::from_millis(200);
/// A search is also woken by every change among the nodes.
const SEEK_AGAIN_AFTER: Duration = Duration::from_secs(1);
const FORGET_EVERY: Duration = Duration::from_secs(60);

struct Shared {
    router: Router,
    nodes: watch::Receiver<Nodes>,
    tls: Tls,
    /// Never held while a room is called, since rooms call in here under their own locks.
    routes: Mutex<Routes>,
    rooms: OnceLock<Arc<dyn Link<ToGateway>>>,
    changed: Notify,
}

#[derive(Clone)]
pub struct Uplinks(Arc<Shared>);

impl Uplinks {
    pub fn new(router: Router, tls: Tls) -> Uplinks {
        let (routes, rooms, changed) = Default::default();
        Uplinks(Arc::new(Shared { nodes: router.nodes(), router, tls, routes, rooms, changed }))
    }

    /// Keeps links to the nodes that have one of `roles`. What they send goes to `rooms`.
    pub fn connect(&self, roles: &'static [Role], rooms: Arc<dyn Link<ToGateway>>) {
        if self.0.rooms.set(rooms).is_ok() {
            tokio::spawn(self.clone().follow_nodes(roles));
            let links = self.clone();
            tokio::spawn(async move {
                loop {
                    sleep(FORGET_EVERY).await;
                    links.routes().forget_unused();
                }
            });
        }
    }

    fn routes(&self) -> MutexGuard<'_, Routes> {
        self.0.routes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn deliver(&self, file: &str, message: ToGateway) {
        if let Some(rooms) = self.0.rooms.get() {
            rooms.send(file, message);
        }
    }

    async fn follow_nodes(self, roles: &[Role]) {
        let mut nodes = self.0.nodes.clone();
        let mut dialled = HashMap::<String, (CancellationToken, tokio::task::JoinHandle<()>)>::new();
        let mut known = HashMap::<String, (i64, Phase)>::new();
        loop {
            let hosts = HashMap::from_iter(nodes.borrow_and_update().live.values().filter_map(|node| {
                let is_host = roles.iter().any(|role| node.roles.contains(role));
                is_host.then(|| (node.address.clone(), (node.lease, node.phase)))
            }));
            // Most changes are only of a node's load.
            if hosts != known {
                let lease =
                    |hosts: &HashMap<_, (i64, _)>, address: &String| hosts.get(address).map(|host| host.0);
                let gone = Vec::from_iter(
                    dialled.extract_if(|address, _| lease(&hosts, address) != lease(&known, address)),
                );
                for (_, (hang_up, task)) in gone {
                    hang_up.cancel();
                    let _ = task.await;
                }
                for address in hosts.keys() {
                    dialled.entry(address.clone()).or_insert_with(|| {
                        let hang_up = CancellationToken::new();
                        (hang_up.clone(), tokio::spawn(self.clone().keep_link(address.clone(), hang_up)))
                    });
                }
                known = hosts;
                self.review(|_| {});
            }
            if nodes.changed().await.is_err() {
                return;
            }
        }
    }

    async fn keep_link(self, address: String, hang_up: CancellationToken) {
        let linking = async {
            let mut reported = false;
            loop {
                match self.0.tls.connect(&address).await {
                    Ok(stream) => {
                        let (wire, pump) = wire();
                        self.review(|routes| drop(routes.wires.insert(address.clone(), wire)));
                        let cause = pump.run(stream, |message| self.receive(&address, message)).await;
                        tracing::warn!(node = address, %cause, "a link has ended");
                        self.review(|routes| drop(routes.wires.remove(&address)));
                    }
                    Err(error) if !reported => tracing::warn!(node = address, %error, "cannot reach a node"),
                    Err(_) => {}
                }
                reported = true;
                sleep(REDIAL_AFTER).await;
            }
        };
        hang_up.run_until_cancelled(linking).await;
        self.review(|routes| drop(routes.wires.remove(&address)));
    }

    fn receive(&self, address: &str, Down { file, message, .. }: Down) {
        if let Some(message) = message.filter(|message| self.routes().admit(address, &file, message)) {
            self.deliver(&file, message);
        }
    }

    fn review(&self, change: impl FnOnce(&mut Routes)) {
        let moved = {
            let mut routes = self.routes();
            change(&mut routes);
            routes.review(&self.0.nodes.borrow())
        };
        moved.iter().for_each(|file| self.deliver(file, to_gateway::Kind::Moved(Rejoin {}).into()));
        self.0.changed.notify_waiters();
    }

    /// A file that nobody has claimed goes to the best host, which claims it, or else answers that it has moved.
    async fn seek_owner(self, file: String) {
        loop {
            let changed = self.0.changed.notified();
            // The router reports a failing etcd.
            if let Ok(claimed) = self.0.router.directory().owner_of(&file).await {
                let (mut routes, nodes) = (self.routes(), self.0.nodes.borrow());
                let best =
                    || nodes.choose(Role::Owner, &file, |node| routes.wires.contains_key(&node.address));
                if let Some(address) = claimed.or_else(|| best().map(|node| node.address.clone())) {
                    routes.found_owner(&file, &address);
                }
            }
            if !self.routes().is_sought(&file) {
                return;
            }
            let _ = timeout(SEEK_AGAIN_AFTER, changed).await;
        }
    }
}

impl Link<ToOwner> for Uplinks {
    fn send(&self, file: &str, message: ToOwner) {
        if self.routes().tell_owner(file, message) {
            tokio::spawn(self.clone().seek_owner(file.into()));
        }
    }
}

impl Link<ToRelay> for Uplinks {
    fn send(&self, file: &str, message: ToRelay) {
        self.routes().tell_relay(file, message, &self.0.nodes.borrow());
    }
}
