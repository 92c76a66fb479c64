//! One file's sockets on one gateway: passes their messages up, and copies frames down to them.

mod socket;

use std::collections::{BTreeMap, VecDeque};

use artel_protocol::{
    Advice, Goodbye, Hello, Join, Leave, Peer, Role, SocketId, ToGateway, ToOwner, ToRelay, User,
    client_message, server_message, to_gateway, to_owner, to_relay,
};
use bytes::Bytes;

use self::socket::{Pending, Socket};
use crate::{credit_for, roster::Roster};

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
}

impl Default for RoomConfig {
    fn default() -> RoomConfig {
        RoomConfig { queue_bytes: 2 << 20, queue_ms: 5_000, batches_per_second: 100, credit_bytes: 256 << 10 }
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
    sockets: BTreeMap<u64, Socket>,
    /// Lets a socket that is new, or has missed a presence frame, be brought up to date from here.
    roster: Roster,
    complete_presence: Option<Bytes>,
    outputs: VecDeque<RoomOutput>,
}

impl Room {
    pub fn new(gateway: u32, config: RoomConfig) -> Room {
        let (sockets, roster, outputs) = Default::default();
        Room { gateway, config, sockets, roster, complete_presence: None, outputs }
    }

    pub fn poll(&mut self) -> Option<RoomOutput> {
        self.outputs.pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.sockets.is_empty()
    }

    pub fn join(&mut self, id: u64, identity: Identity, hello: &Hello) {
        let (session, role) = (identity.session, identity.role.into());
        self.sockets.insert(id, Socket::new(identity));
        let join = Join {
            session,
            role,
            mark: hello.mark,
            oldest_unsaved: hello.oldest_unsaved,
            credit_bytes: self.config.credit_bytes,
        };
        self.tell_owner(id, to_owner::Kind::Join(join));
    }

    pub fn leave(&mut self, id: u64) {
        if self.sockets.remove(&id).is_some_and(|socket| socket.goodbye.is_none()) {
            self.tell_of_leaving(id);
        }
    }

    /// `goodbye` follows what the socket has queued.
    pub fn close(&mut self, id: u64, goodbye: Goodbye) {
        if let Some(socket) = self.sockets.get_mut(&id).filter(|socket| socket.goodbye.is_none()) {
            socket.goodbye = Some(goodbye);
            self.outputs.push_back(RoomOutput::Wake(id));
            self.tell_of_leaving(id);
        }
    }

    pub fn is_closing(&self, id: u64) -> bool {
        self.sockets.get(&id).is_none_or(|socket| socket.goodbye.is_some())
    }

    pub fn reading(&self, id: u64, now_ms: u64) -> Reading {
        self.sockets.get(&id).map_or(Reading::Paused, |socket| socket.reading(&self.config, now_ms))
    }

    pub fn writing(&mut self, id: u64) -> Writing {
        let Some(socket) = self.sockets.get_mut(&id) else { return Writing::Nothing };
        socket.writing(|| {
            let encode = || server_message::Kind::Presence(self.roster.complete_frame()).to_bytes();
            self.complete_presence.get_or_insert_with(encode).clone()
        })
    }

    /// A refresh only counts against the rate: checking tokens is the driver's work.
    pub fn from_client(&mut self, id: u64, message: Option<client_message::Kind>, now_ms: u64) {
        let Some(socket) = self.sockets.get_mut(&id).filter(|socket| socket.goodbye.is_none()) else {
            return;
        };
        socket.count(matches!(message, Some(client_message::Kind::Submit(_))), &self.config, now_ms);
        match message {
            Some(client_message::Kind::Submit(submit)) => {
                socket.uncredited += credit_for(&submit);
                self.tell_owner(id, to_owner::Kind::Submit(submit));
            }
            Some(client_message::Kind::Fetch(fetch)) => self.tell_owner(id, to_owner::Kind::Fetch(fetch)),
            Some(client_message::Kind::Presence(update)) => {
                self.tell_relay(id, to_relay::Kind::Update(update))
            }
            Some(client_message::Kind::Heartbeat(_)) => {
                socket.owes_heartbeat = true;
                self.outputs.push_back(RoomOutput::Wake(id));
            }
            Some(client_message::Kind::Hello(_)) => {
                self.close(id, Goodbye::new(Advice::Stop, "a second hello came"))
            }
            Some(client_message::Kind::Refresh(_)) | None => {}
        }
    }

    pub fn from_host(&mut self, message: ToGateway, now_ms: u64) {
        match message.kind {
            Some(to_gateway::Kind::Frame(frame)) => {
                for id in self.ids(|socket| socket.welcomed) {
                    self.queue(id, frame.clone(), now_ms);
                }
            }
            Some(to_gateway::Kind::Welcome(welcome)) => {
                let Some(socket) =
                    self.sockets.get_mut(&welcome.socket).filter(|socket| socket.goodbye.is_none())
                else {
                    return;
                };
                socket.welcomed = true;
                let Identity { session, user, .. } = socket.identity.clone();
                self.tell_relay(
                    welcome.socket,
                    to_relay::Kind::Join(Peer { session, user: Some(user), props: vec![] }),
                );
                self.queue(welcome.socket, welcome.message, now_ms);
            }
            Some(to_gateway::Kind::Backlog(backlog)) => self.queue(backlog.socket, backlog.message, now_ms),
            Some(to_gateway::Kind::Credit(credit)) => {
                if let Some(socket) = self.sockets.get_mut(&credit.socket) {
                    socket.uncredited = socket.uncredited.saturating_sub(credit.bytes);
                    self.outputs.push_back(RoomOutput::Wake(credit.socket));
                }
            }
            Some(to_gateway::Kind::Presence(frame)) => {
                let changes = server_message::Kind::Presence(frame.clone()).to_bytes();
                self.roster.apply(frame);
                self.complete_presence = None;
                for (&id, socket) in self.sockets.iter_mut().filter(|(_, socket)| socket.welcomed) {
                    socket.presence = match socket.presence {
                        Pending::UpToDate => Pending::Changes(changes.clone()),
                        _ => Pending::Everything,
                    };
                    self.outputs.push_back(RoomOutput::Wake(id));
                }
            }
            Some(to_gateway::Kind::Dismiss(dismiss)) => {
                self.close(dismiss.socket, dismiss.goodbye.unwrap_or_default())
            }
            Some(to_gateway::Kind::Closed(goodbye)) => {
                self.ids(|_| true).into_iter().for_each(|id| self.close(id, goodbye.clone()));
            }
            None => {}
        }
    }

    /// To be called once a second.
    pub fn tick(&mut self, now_ms: u64) {
        let config = self.config;
        for id in self.ids(|socket| socket.is_behind(&config, now_ms)) {
            self.drop_slow_reader(id);
        }
        // Its own heartbeats are not being read, and it must not take the link for dead.
        for (&id, socket) in
            self.sockets.iter_mut().filter(|(_, socket)| socket.reading(&config, now_ms) != Reading::Now)
        {
            socket.owes_heartbeat = true;
            self.outputs.push_back(RoomOutput::Wake(id));
        }
    }

    fn queue(&mut self, id: u64, message: Bytes, now_ms: u64) {
        let Some(socket) = self.sockets.get_mut(&id).filter(|socket| socket.goodbye.is_none()) else {
            return;
        };
        if socket.is_behind(&self.config, now_ms) {
            return self.drop_slow_reader(id);
        }
        socket.push(message, now_ms);
        self.outputs.push_back(RoomOutput::Wake(id));
    }

    fn drop_slow_reader(&mut self, id: u64) {
        self.sockets.entry(id).and_modify(Socket::clear);
        self.close(id, Goodbye::new(Advice::Retry, "this connection has fallen too far behind"));
    }

    fn ids(&self, wanted: impl Fn(&Socket) -> bool) -> Vec<u64> {
        self.sockets.iter().filter(|(_, socket)| wanted(socket)).map(|(&id, _)| id).collect()
    }

    fn tell_of_leaving(&mut self, id: u64) {
        self.tell_owner(id, to_owner::Kind::Leave(Leave {}));
        self.tell_relay(id, to_relay::Kind::Leave(Leave {}));
    }

    fn tell_owner(&mut self, socket: u64, kind: to_owner::Kind) {
        let from = Some(SocketId { gateway: self.gateway, socket });
        self.outputs.push_back(RoomOutput::Owner(ToOwner { from, kind: Some(kind) }));
    }

    fn tell_relay(&mut self, socket: u64, kind: to_relay::Kind) {
        let from = Some(SocketId { gateway: self.gateway, socket });
        self.outputs.push_back(RoomOutput::Relay(ToRelay { from, kind: Some(kind) }));
    }
}
