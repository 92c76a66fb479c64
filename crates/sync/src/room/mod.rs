//! One file's sockets on one gateway: passes their messages up, and copies frames down to them.

mod crowd;
mod delivery;
mod socket;

use std::collections::{BTreeMap, VecDeque};

use artel_protocol::{
    Advice, Goodbye, Hello, Join, Leave, Role, SocketId, ToOwner, ToRelay, User, client_message::Kind,
    to_owner, to_relay,
};
use bytes::Bytes;

use self::{
    crowd::Crowd,
    socket::{Phase, Socket},
};
use crate::credit_for;

#[derive(Debug, Clone, Copy)]
pub struct RoomConfig {
    /// A socket with more changes than this still to be written is closed, and its client resumes.
    pub queue_bytes: usize,
    /// So is one whose oldest has waited this long.
    pub queue_ms: u64,
    /// A faster sender is read more slowly.
    pub batches_per_second: u32,
    /// A socket is not read while the owner has this much of its batches still to take in.
    pub credit_bytes: u64,
    /// Among more people than this, a viewer gets only about so many at full rate.
    pub crowd: usize,
}

impl Default for RoomConfig {
    fn default() -> RoomConfig {
        RoomConfig {
            queue_bytes: 2 << 20,
            queue_ms: 5_000,
            batches_per_second: 100,
            credit_bytes: 256 << 10,
            crowd: 50,
        }
    }
}

/// What a checked token says.
#[derive(Debug, Clone)]
pub struct Identity {
    pub session: u32,
    pub role: Role,
    pub user: User,
}

#[derive(Debug, Clone, PartialEq)]
pub enum RoomOutput {
    Owner(ToOwner),
    Relay(ToRelay),
    /// What [`Room::writing`] or [`Room::reading`] says of this socket has changed.
    Wake(u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Now,
    At(u64),
    /// Until a wake.
    Paused,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Writing {
    Message(Bytes),
    /// Write this, then close the socket and call [`Room::leave`].
    Last(Bytes),
    Nothing,
}

pub struct Room {
    gateway: u32,
    config: RoomConfig,
    /// Boxed, since half of the tree's slots are empty.
    sockets: BTreeMap<u64, Box<Socket>>,
    crowd: Crowd,
    outputs: VecDeque<RoomOutput>,
}

impl Room {
    pub fn new(gateway: u32, config: RoomConfig) -> Room {
        Room { gateway, config, sockets: BTreeMap::new(), crowd: Crowd::default(), outputs: VecDeque::new() }
    }

    pub fn poll(&mut self) -> Option<RoomOutput> {
        self.outputs.pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.sockets.is_empty()
    }

    /// `id` must be below 2^48.
    pub fn join(&mut self, id: u64, identity: Identity, hello: &Hello) {
        self.sockets.insert(id, Socket::new(id, identity).into());
        self.hello(id, hello);
    }

    pub fn leave(&mut self, id: u64) {
        self.withdraw(id, Phase::AwaitingHello);
        self.sockets.remove(&id);
    }

    /// `goodbye` follows what the socket has queued.
    pub fn close(&mut self, id: u64, goodbye: Goodbye) {
        if !self.is_closing(id) {
            self.withdraw(id, Phase::Closing(goodbye));
            self.outputs.push_back(RoomOutput::Wake(id));
        }
    }

    pub fn is_closing(&self, id: u64) -> bool {
        self.sockets.get(&id).is_none_or(|socket| matches!(socket.phase, Phase::Closing(_)))
    }

    pub fn reading(&self, id: u64, now_ms: u64) -> Reading {
        self.sockets.get(&id).map_or(Reading::Paused, |socket| socket.reading(&self.config, now_ms))
    }

    pub fn writing(&mut self, id: u64) -> Writing {
        self.sockets
            .get_mut(&id)
            .map_or(Writing::Nothing, |socket| socket.writing(|| self.crowd.complete_frame()))
    }

    /// A refresh only counts against the rate: checking tokens is the driver's work.
    pub fn from_client(&mut self, id: u64, message: Option<Kind>, now_ms: u64) {
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        socket.count(matches!(message, Some(Kind::Submit(_))), &self.config, now_ms);
        let ticket = socket.ticket;
        match message {
            Some(Kind::Heartbeat(_)) => {
                socket.owes_heartbeat = true;
                self.outputs.push_back(RoomOutput::Wake(id));
            }
            Some(Kind::Hello(hello)) if socket.phase == Phase::AwaitingHello => self.hello(id, &hello),
            // Sent before the client heard that it must join again.
            _ if !socket.has_joined() => {}
            Some(Kind::Hello(_)) => self.close(id, Goodbye::new(Advice::Stop, "a second hello came")),
            Some(Kind::Submit(submit)) => {
                socket.uncredited += credit_for(&submit);
                self.tell_owner(ticket, to_owner::Kind::Submit(submit));
            }
            Some(Kind::Fetch(fetch)) => self.tell_owner(ticket, to_owner::Kind::Fetch(fetch)),
            Some(Kind::Presence(update)) => self.tell_relay(ticket, to_relay::Kind::Update(update)),
            Some(Kind::Refresh(_)) | None => {}
        }
    }

    /// To be called once a second.
    pub fn tick(&mut self, now_ms: u64) {
        let config = self.config;
        for id in self.ids(|socket| socket.is_behind(&config, now_ms)) {
            self.drop_slow_reader(id);
        }
        if let Some(digest) = self.crowd.overdue_digest(config.crowd, now_ms) {
            self.share_presence(&digest);
        }
        // Its own heartbeats are not being read, and it must not take the link for dead.
        for (&id, socket) in &mut self.sockets {
            if socket.reading(&config, now_ms) != Reading::Now {
                socket.owes_heartbeat = true;
                self.outputs.push_back(RoomOutput::Wake(id));
            }
        }
    }

    fn hello(&mut self, id: u64, &Hello { mark, oldest_unsaved, .. }: &Hello) {
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        let (session, role, ticket) =
            (socket.identity.session, socket.identity.role.into(), socket.begin_joining());
        let join = Join {
            session,
            role,
            mark,
            oldest_unsaved,
            credit_bytes: self.config.credit_bytes,
            is_server: false,
        };
        self.tell_owner(ticket, to_owner::Kind::Join(join));
    }

    /// Takes the socket away from the owner and the relay.
    fn withdraw(&mut self, id: u64, next: Phase) {
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        let ticket = socket.has_joined().then_some(socket.ticket);
        (socket.phase, socket.uncredited) = (next, 0);
        if let Some(ticket) = ticket {
            self.tell_owner(ticket, to_owner::Kind::Leave(Leave {}));
            self.tell_relay(ticket, to_relay::Kind::Leave(Leave {}));
        }
    }

    fn ids(&self, wanted: impl Fn(&Socket) -> bool) -> Vec<u64> {
        self.sockets.iter().filter(|(_, socket)| wanted(socket)).map(|(&id, _)| id).collect()
    }

    fn tell_owner(&mut self, ticket: u64, kind: to_owner::Kind) {
        let from = Some(SocketId { gateway: self.gateway, socket: ticket });
        self.outputs.push_back(RoomOutput::Owner(ToOwner { from, kind: Some(kind) }));
    }

    fn tell_relay(&mut self, ticket: u64, kind: to_relay::Kind) {
        let from = Some(SocketId { gateway: self.gateway, socket: ticket });
        self.outputs.push_back(RoomOutput::Relay(ToRelay { from, kind: Some(kind) }));
    }
}
