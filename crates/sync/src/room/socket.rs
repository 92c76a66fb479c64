//! One socket's queues and the pace at which it is read.

use std::collections::VecDeque;

use artel_protocol::{Goodbye, Heartbeat, server_message::Kind};
use bytes::Bytes;

use super::{Identity, Reading, RoomConfig, Writing};

/// Presence, fetches, heartbeats and refreshes together.
const OTHER_MESSAGES_PER_SECOND: u32 = 200;

const SECOND_US: u64 = 1_000_000;

/// The low bits of a ticket count the socket's hellos.
const HELLO_BITS: u32 = 16;

#[derive(PartialEq)]
pub(super) enum Phase {
    AwaitingHello,
    Joining,
    Welcomed,
    Closing(Goodbye),
}

/// The presence that a socket is owed. It never queues: a slow reader gets only the newest.
pub(super) enum Pending {
    UpToDate,
    Changes(Bytes),
    Everything,
}

pub(super) struct Socket {
    pub identity: Identity,
    pub phase: Phase,
    /// What owner and relay know it by. It changes with each hello, so late answers to the one before are told apart.
    pub ticket: u64,
    pub presence: Pending,
    pub owes_heartbeat: bool,
    /// Of the batches that the owner has not taken in.
    pub uncredited: u64,
    /// With the time at which each was queued.
    changes: VecDeque<(Bytes, u64)>,
    queued_bytes: usize,
    /// When the batches, and the other messages, would have been sent by at the allowed rate.
    paced_until_us: [u64; 2],
}

impl Socket {
    pub fn new(id: u64, identity: Identity) -> Socket {
        Socket {
            identity,
            phase: Phase::AwaitingHello,
            ticket: id << HELLO_BITS,
            presence: Pending::Everything,
            owes_heartbeat: false,
            uncredited: 0,
            changes: VecDeque::new(),
            queued_bytes: 0,
            paced_until_us: [0; 2],
        }
    }

    pub fn id_in(ticket: u64) -> u64 {
        ticket >> HELLO_BITS
    }

    /// Returns the new ticket.
    pub fn begin_joining(&mut self) -> u64 {
        self.phase = Phase::Joining;
        self.ticket = (Socket::id_in(self.ticket) << HELLO_BITS) | ((self.ticket + 1) % (1 << HELLO_BITS));
        self.ticket
    }

    pub fn has_joined(&self) -> bool {
        matches!(self.phase, Phase::Joining | Phase::Welcomed)
    }

    pub fn count(&mut self, is_batch: bool, config: &RoomConfig, now_ms: u64) {
        let rate = if is_batch { config.batches_per_second } else { OTHER_MESSAGES_PER_SECOND };
        let until = &mut self.paced_until_us[usize::from(is_batch)];
        *until = (*until).max(now_ms * 1000) + SECOND_US / u64::from(rate.max(1));
    }

    /// A second's worth of messages may come at once.
    pub fn reading(&self, config: &RoomConfig, now_ms: u64) -> Reading {
        let [others, batches] = self.paced_until_us;
        match others.max(batches).saturating_sub(SECOND_US) / 1000 {
            _ if self.uncredited >= config.credit_bytes || matches!(self.phase, Phase::Closing(_)) => {
                Reading::Paused
            }
            at if at > now_ms => Reading::At(at),
            _ => Reading::Now,
        }
    }

    pub fn is_behind(&self, config: &RoomConfig, now_ms: u64) -> bool {
        // The first is not counted, so that no welcome is too large to be delivered.
        self.changes.front().is_some_and(|(first, at)| {
            self.queued_bytes - first.len() > config.queue_bytes
                || now_ms.saturating_sub(*at) > config.queue_ms
        })
    }

    pub fn push(&mut self, message: Bytes, now_ms: u64) {
        self.queued_bytes += message.len();
        self.changes.push_back((message, now_ms));
    }

    pub fn clear(&mut self) {
        (self.changes, self.queued_bytes) = Default::default();
    }

    pub fn writing(&mut self, complete_presence: impl FnOnce() -> Bytes) -> Writing {
        if let Some((message, _)) = self.changes.pop_front() {
            self.queued_bytes -= message.len();
            return Writing::Message(message);
        }
        if let Phase::Closing(goodbye) = &self.phase {
            return Writing::Last(Kind::Goodbye(goodbye.clone()).to_bytes());
        }
        if std::mem::take(&mut self.owes_heartbeat) {
            return Writing::Message(Kind::Heartbeat(Heartbeat {}).to_bytes());
        }
        if self.phase != Phase::Welcomed {
            return Writing::Nothing;
        }
        match std::mem::replace(&mut self.presence, Pending::UpToDate) {
            Pending::UpToDate => Writing::Nothing,
            Pending::Changes(message) => Writing::Message(message),
            Pending::Everything => Writing::Message(complete_presence()),
        }
    }
}
