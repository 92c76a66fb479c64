//! A client's own presence, and what it knows of the others'.

use std::collections::BTreeSet;

use artel_document::Prop;
use artel_protocol::{PresenceFrame, PresenceUpdate};

use crate::roster::{Roster, State};

const UPDATE_INTERVAL_MS: u64 = 100;

#[derive(Default)]
pub struct Presence {
    own: State,
    /// Keys that the relay has not been told.
    changed: BTreeSet<String>,
    others: Roster,
    next_update_at: u64,
}

impl Presence {
    /// Merges keys into the state. An empty value removes one.
    pub fn set(&mut self, props: Vec<Prop>) {
        self.changed.extend(props.iter().map(|prop| prop.key.clone()));
        self.own.merge(props);
    }

    pub fn own(&self) -> &State {
        &self.own
    }

    pub fn others(&self) -> &Roster {
        &self.others
    }

    pub(super) fn receive(&mut self, own_session: u32, mut frame: PresenceFrame) {
        frame.peers.retain(|peer| peer.session != own_session);
        self.others.apply(frame);
    }

    pub(super) fn disconnected(&mut self) {
        self.others = Roster::default();
        self.changed = self.own.props().map(|prop| prop.key).collect();
    }

    /// Nothing is due while nobody else is there.
    pub(super) fn due_at(&self) -> Option<u64> {
        (!self.changed.is_empty() && !self.others.is_empty()).then_some(self.next_update_at)
    }

    pub(super) fn take_update(&mut self, now_ms: u64) -> Option<PresenceUpdate> {
        self.due_at().filter(|&due| due <= now_ms)?;
        self.next_update_at = now_ms + UPDATE_INTERVAL_MS;
        Some(PresenceUpdate { props: self.own.select(std::mem::take(&mut self.changed)) })
    }
}
