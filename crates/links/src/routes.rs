//! Where a gateway sends each file's messages. A route lasts while it is used, or until it breaks. Then
//! the room is told that the file has moved, and its sockets join again, which finds the new route.

use std::collections::{HashMap, HashSet};

use artel_protocol::{Leave, SocketId, ToGateway, ToOwner, ToRelay, Up, to_gateway, to_owner, to_relay, up};
use artel_router::{Nodes, Role};

use crate::wire::Wire;

enum Owner {
    At(String),
    /// What waits is bounded by the sockets' credit.
    Sought(Vec<ToOwner>),
}

struct Route<To> {
    to: To,
    sockets: HashSet<u64>,
}

#[derive(Default)]
pub(crate) struct Routes {
    /// The links that are up, by address.
    pub wires: HashMap<String, Wire>,
    owners: HashMap<String, Route<Owner>>,
    /// With no relay to be had, presence is dropped.
    relays: HashMap<String, Route<Option<String>>>,
}

fn send(wires: &HashMap<String, Wire>, address: &str, file: &str, kind: up::Kind) {
    if let Some(wire) = wires.get(address) {
        wire.send(&Up { file: file.into(), kind: Some(kind) });
    }
}

fn relay_for(wires: &HashMap<String, Wire>, nodes: &Nodes, file: &str) -> Option<String> {
    nodes.choose(Role::Relay, file, |node| wires.contains_key(&node.address)).map(|node| node.address.clone())
}

impl Routes {
    /// Returns true if the file's owner must be looked for.
    pub fn tell_owner(&mut self, file: &str, message: ToOwner) -> bool {
        let socket = message.from.unwrap_or_default().socket;
        let (joins, leaves) = (
            matches!(message.kind, Some(to_owner::Kind::Join(_))),
            matches!(message.kind, Some(to_owner::Kind::Leave(_))),
        );
        let is_new = joins && !self.owners.contains_key(file);
        if is_new {
            self.owners.insert(file.into(), Route { to: Owner::Sought(Vec::new()), sockets: HashSet::new() });
        }
        let Some(route) = self.owners.get_mut(file) else { return false };
        // A socket that joined by an earlier route is about to hear that it must join again.
        let is_known = match (joins, leaves) {
            (true, _) => route.sockets.insert(socket),
            (_, true) => route.sockets.remove(&socket),
            _ => route.sockets.contains(&socket),
        };
        match &mut route.to {
            _ if !is_known => {}
            Owner::At(address) => send(&self.wires, address, file, up::Kind::Owner(message)),
            Owner::Sought(waiting) if leaves => waiting.retain(|other| other.from != message.from),
            Owner::Sought(waiting) => waiting.push(message),
        }
        // A known owner is remembered, so that sockets that join again need no answer from etcd.
        if route.sockets.is_empty() && matches!(route.to, Owner::Sought(_)) {
            self.owners.remove(file);
        }
        is_new
    }

    pub fn tell_relay(&mut self, file: &str, message: ToRelay, nodes: &Nodes) {
        let socket = message.from.unwrap_or_default().socket;
        if matches!(message.kind, Some(to_relay::Kind::Join(_))) {
            let route = || Route { to: relay_for(&self.wires, nodes, file), sockets: HashSet::new() };
            self.relays.entry(file.into()).or_insert_with(route).sockets.insert(socket);
        }
        let Some(route) = self.relays.get_mut(file) else { return };
        if matches!(message.kind, Some(to_relay::Kind::Leave(_))) {
            route.sockets.remove(&socket);
        }
        if let Some(address) = &route.to {
            send(&self.wires, address, file, up::Kind::Relay(message));
        }
        if route.sockets.is_empty() {
            self.relays.remove(file);
        }
    }

    pub fn forget_unused(&mut self) {
        self.owners.retain(|_, route| !route.sockets.is_empty());
    }

    pub fn is_sought(&self, file: &str) -> bool {
        self.owners.get(file).is_some_and(|route| matches!(route.to, Owner::Sought(_)))
    }

    /// Does nothing unless the link to that node is up.
    pub fn found_owner(&mut self, file: &str, address: &str) {
        let Some(route) = self.owners.get_mut(file).filter(|_| self.wires.contains_key(address)) else {
            return;
        };
        let Owner::Sought(waiting) = &mut route.to else { return };
        waiting.drain(..).for_each(|message| send(&self.wires, address, file, up::Kind::Owner(message)));
        route.to = Owner::At(address.into());
    }

    /// Whether the room is to get what the node at `address` has sent. A former owner or relay is not heard.
    pub fn admit(&mut self, address: &str, file: &str, message: &ToGateway) -> bool {
        let is_owner =
            self.owners.get(file).is_some_and(|route| matches!(&route.to, Owner::At(at) if at == address));
        let is_relay = || self.relays.get(file).is_some_and(|route| route.to.as_deref() == Some(address));
        match message.kind {
            Some(to_gateway::Kind::Presence(_)) => is_relay(),
            Some(to_gateway::Kind::Dismiss(_)) => is_owner || is_relay(),
            Some(to_gateway::Kind::Moved(_)) if is_owner => {
                // What the room says as it withdraws them finds no route.
                for socket in self.owners.remove(file).into_iter().flat_map(|route| route.sockets) {
                    let (from, kind) =
                        (Some(SocketId { gateway: 0, socket }), Some(to_owner::Kind::Leave(Leave {})));
                    send(&self.wires, address, file, up::Kind::Owner(ToOwner { from, kind }));
                }
                true
            }
            _ => is_owner,
        }
    }

    /// Drops the routes that no longer hold, and returns their files.
    pub fn review(&mut self, nodes: &Nodes) -> HashSet<String> {
        let wires = &self.wires;
        let is_cut = |_: &String, route: &mut Route<Owner>| matches!(&route.to, Owner::At(at) if !wires.contains_key(at));
        let mut moved = HashSet::from_iter(self.owners.extract_if(is_cut).map(|(file, _)| file));
        for (file, route) in self.relays.extract_if(|file, route| route.to != relay_for(wires, nodes, file)) {
            for (address, &socket) in
                route.to.iter().flat_map(|to| route.sockets.iter().map(move |socket| (to, socket)))
            {
                let (from, kind) =
                    (Some(SocketId { gateway: 0, socket }), Some(to_relay::Kind::Leave(Leave {})));
                send(wires, address, &file, up::Kind::Relay(ToRelay { from, kind }));
            }
            moved.insert(file);
        }
        moved
    }
}
