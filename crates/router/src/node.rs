//! What nodes tell each other, and the choices that follow from it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Api,
    Gateway,
    Owner,
    Relay,
    Jobs,
    /// Of a later release.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Serving,
    Draining,
    Drained,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    /// Where other nodes reach it. It is also its name.
    pub address: String,
    /// Where it answers HTTP.
    pub url: String,
    pub version: String,
    pub roles: Vec<Role>,
    pub phase: Phase,
    /// What is left of its memory budget.
    pub headroom_bytes: u64,
    pub files: u64,
    pub sockets: u64,
    /// It differs after a restart.
    #[serde(skip)]
    pub lease: i64,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Nodes {
    /// By address.
    pub live: BTreeMap<String, Node>,
    /// The leases of those that have been asked to drain.
    pub(crate) asked_to_drain: BTreeSet<i64>,
}

/// A node with no headroom still takes files when all are full.
const LEAST_WEIGHT: u64 = 1 << 20;

impl Nodes {
    pub fn serving(&self, role: Role) -> impl Iterator<Item = &Node> {
        self.live.values().filter(move |node| node.phase == Phase::Serving && node.roles.contains(&role))
    }

    /// Rendezvous hashing: every node that knows the same makes the same choice, and when one leaves, only
    /// its own files move. An owner's share follows its headroom.
    pub fn choose(&self, role: Role, file: &str, usable: impl Fn(&Node) -> bool) -> Option<&Node> {
        let score = |node: &Node| {
            let hash = Sha256::digest(format!("{file}\n{}", node.address));
            let draw =
                (f64::from(u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])) + 0.5) / 2f64.powi(32);
            let weight = if role == Role::Owner { node.headroom_bytes.max(LEAST_WEIGHT) } else { 1 };
            weight as f64 / -draw.ln()
        };
        let scored = self.serving(role).filter(|node| usable(node)).map(|node| (score(node), node));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, node)| node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_follow_headroom_and_stay_when_another_node_leaves() {
        let node = |(address, gb): (&str, u64)| {
            let roles = vec![Role::Owner];
            (
                address.into(),
                Node { address: address.into(), roles, headroom_bytes: gb << 30, ..Node::default() },
            )
        };
        let nodes = Nodes { live: [("a", 1), ("b", 1), ("c", 2)].map(node).into(), ..Nodes::default() };
        let mut on_c = 0;
        for file in (0..2000).map(|number| number.to_string()) {
            let chosen = &nodes.choose(Role::Owner, &file, |_| true).unwrap().address;
            let without_a = &nodes.choose(Role::Owner, &file, |node| node.address != "a").unwrap().address;
            assert!(chosen == without_a || chosen == "a");
            on_c += u32::from(chosen == "c");
        }
        assert!((900..1100).contains(&on_c), "{on_c}");
        assert_eq!(nodes.choose(Role::Relay, "f", |_| true), None);
    }
}
