//! Who is in a file, as presence frames tell it.

use std::collections::BTreeMap;

use artel_document::Prop;
use artel_protocol::{Peer, PresenceFrame, User};
use bytes::Bytes;

/// One person's presence: MessagePack values by key.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct State(BTreeMap<String, Bytes>);

impl State {
    pub fn merge(&mut self, props: Vec<Prop>) {
        for Prop { key, value } in props {
            // A copy, since a slice would keep its whole message in memory.
            match value.is_empty() {
                true => self.0.remove(&key),
                false => self.0.insert(key, Bytes::copy_from_slice(&value)),
            };
        }
    }

    pub fn props(&self) -> impl Iterator<Item = Prop> {
        self.0.iter().map(|(key, value)| Prop::new(key, value.clone()))
    }

    pub fn get(&self, key: &str) -> Option<&[u8]> {
        self.0.get(key).map(|value| &**value)
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(key, value)| key.len() + value.len()).sum()
    }

    /// The given keys, with empty values for those that are absent.
    pub(crate) fn select(&self, keys: impl IntoIterator<Item = String>) -> Vec<Prop> {
        keys.into_iter()
            .map(|key| Prop { value: self.0.get(&key).cloned().unwrap_or_default(), key })
            .collect()
    }
}

#[derive(Debug, Default)]
pub struct Roster(BTreeMap<u32, (User, State)>);

impl Roster {
    pub fn apply(&mut self, frame: PresenceFrame) {
        if frame.complete {
            self.0.clear();
        }
        for session in frame.left {
            self.0.remove(&session);
        }
        for Peer { session, user, props } in frame.peers {
            if let Some(user) = user {
                self.0.insert(session, (user, State::default()));
            }
            if let Some((_, state)) = self.0.get_mut(&session) {
                state.merge(props);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn state(&self, session: u32) -> Option<&State> {
        self.0.get(&session).map(|(_, state)| state)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &User, &State)> {
        self.0.iter().map(|(session, (user, state))| (*session, user, state))
    }

    pub(crate) fn complete_frame(&self) -> PresenceFrame {
        let peers = self.iter().map(|(session, user, state)| whole_peer(session, user, state));
        PresenceFrame { peers: peers.collect(), left: Vec::new(), complete: true }
    }
}

pub(crate) fn whole_peer(session: u32, user: &User, state: &State) -> Peer {
    Peer { session, user: Some(user.clone()), props: state.props().collect() }
}
