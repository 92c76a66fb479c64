//! Merges one file's presence and sends it to each gateway, at most once a tick. Nothing is stored.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use artel_document::{FORBIDDEN_KEY, Limits, ValueRef};
use artel_protocol::{
    Advice, Dismiss, Goodbye, Peer, PresenceFrame, PresenceUpdate, SocketId, ToGateway, ToRelay, User,
    to_gateway, to_relay::Kind,
};

use crate::{
    roster::{State, whole_peer},
    tick::next_tick,
};

struct Member {
    session: u32,
    user: User,
    state: State,
}

enum Change {
    /// The session has come, gone or changed sockets.
    Whole,
    Keys(BTreeSet<String>),
}

#[derive(Default)]
struct Gateway {
    sockets: usize,
    knows_everyone: bool,
}

#[derive(Default)]
pub struct Relay {
    state_bytes: usize,
    members: BTreeMap<SocketId, Member>,
    /// Only the last socket of a session is shown: the one before may be dead and not know it yet.
    sessions: BTreeMap<u32, Vec<SocketId>>,
    gateways: BTreeMap<u32, Gateway>,
    changes: BTreeMap<u32, Change>,
    next_tick_at: u64,
    outputs: VecDeque<(u32, ToGateway)>,
}

impl Relay {
    pub fn new(state_bytes: usize) -> Relay {
        Relay { state_bytes, ..Relay::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// A gateway's number, and the message for it.
    pub fn poll(&mut self) -> Option<(u32, ToGateway)> {
        self.outputs.pop_front()
    }

    pub fn handle(&mut self, message: ToRelay) {
        let socket = message.from.unwrap_or_default();
        match message.kind {
            Some(Kind::Join(Peer { session, user, .. })) => {
                self.leave(socket);
                self.members.insert(
                    socket,
                    Member { session, user: user.unwrap_or_default(), state: State::default() },
                );
                self.sessions.entry(session).or_default().push(socket);
                self.gateways.entry(socket.gateway).or_default().sockets += 1;
                self.changes.insert(session, Change::Whole);
            }
            Some(Kind::Update(update)) => {
                if let Err(cause) = self.update(socket, update) {
                    self.leave(socket);
                    let dismiss =
                        Dismiss { socket: socket.socket, goodbye: Some(Goodbye::new(Advice::Stop, cause)) };
                    self.outputs.push_back((socket.gateway, to_gateway::Kind::Dismiss(dismiss).into()));
                }
            }
            Some(Kind::Leave(_)) => self.leave(socket),
            None => {}
        }
    }

    /// Sends what has changed, if a tick is due. Otherwise returns when it will be.
    pub fn flush(&mut self, now_ms: u64) -> Option<u64> {
        if self.changes.is_empty() {
            return None;
        }
        if now_ms < self.next_tick_at {
            return Some(self.next_tick_at);
        }
        self.next_tick_at = next_tick(now_ms);
        let mut changed = PresenceFrame::default();
        for (session, change) in std::mem::take(&mut self.changes) {
            match (self.shown(session), change) {
                (None, _) => changed.left.push(session),
                (Some(member), Change::Whole) => {
                    changed.peers.push(whole_peer(session, &member.user, &member.state))
                }
                (Some(member), Change::Keys(keys)) => {
                    changed.peers.push(Peer { session, user: None, props: member.state.select(keys) });
                }
            }
        }
        let frames = self.gateways.iter().map(|(&number, gateway)| {
            let frame = if gateway.knows_everyone { changed.clone() } else { self.complete_frame() };
            (number, to_gateway::Kind::Presence(frame).into())
        });
        self.outputs.extend(frames.collect::<Vec<_>>());
        self.gateways.values_mut().for_each(|gateway| gateway.knows_everyone = true);
        None
    }

    fn update(&mut self, socket: SocketId, PresenceUpdate { props }: PresenceUpdate) -> Result<(), String> {
        let Some(member) = self.members.get_mut(&socket) else { return Ok(()) };
        let malformed =
            |value: &[u8]| !value.is_empty() && ValueRef(value).check(&Limits::default()).is_err();
        if let Some(prop) = props.iter().find(|prop| prop.key == FORBIDDEN_KEY || malformed(&prop.value)) {
            return Err(format!("the presence value of {:.40} is malformed", prop.key));
        }
        let update_bytes: usize = props.iter().map(|prop| prop.key.len() + prop.value.len()).sum();
        if self.sessions.get(&member.session).and_then(|sockets| sockets.last()) == Some(&socket)
            && let Change::Keys(keys) =
                self.changes.entry(member.session).or_insert(Change::Keys(BTreeSet::new()))
        {
            keys.extend(props.iter().map(|prop| prop.key.clone()));
        }
        member.state.merge(props);
        // An update may remove a whole state and bring another.
        match member.state.bytes() > self.state_bytes || update_bytes > 2 * self.state_bytes {
            true => Err(format!("presence passes the limit of {} bytes", self.state_bytes)),
            false => Ok(()),
        }
    }

    fn leave(&mut self, socket: SocketId) {
        let Some(Member { session, .. }) = self.members.remove(&socket) else { return };
        let sockets = self.sessions.entry(session).or_default();
        if sockets.last() == Some(&socket) {
            self.changes.insert(session, Change::Whole);
        }
        sockets.retain(|&other| other != socket);
        if sockets.is_empty() {
            self.sessions.remove(&session);
        }
        self.gateways.retain(|&number, gateway| {
            gateway.sockets -= usize::from(number == socket.gateway);
            gateway.sockets > 0
        });
    }

    fn shown(&self, session: u32) -> Option<&Member> {
        self.members.get(self.sessions.get(&session)?.last()?)
    }

    fn complete_frame(&self) -> PresenceFrame {
        let shown = self.sessions.keys().filter_map(|&session| self.shown(session));
        let peers = shown.map(|member| whole_peer(member.session, &member.user, &member.state)).collect();
        PresenceFrame { peers, left: Vec::new(), complete: true }
    }
}
