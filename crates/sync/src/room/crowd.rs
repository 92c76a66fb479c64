//! Presence for a room's sockets. In a crowd each viewer gets every change only of those near its viewport
//! and of whom it follows, and the rest once a second.

use std::collections::{BTreeMap, BTreeSet};

use artel_document::ValueRef;
use artel_protocol::{Peer, PresenceFrame, server_message::Kind};
use bytes::Bytes;
use prost::{Message, encoding};
use serde_json::Value as Json;

use crate::roster::{Roster, State};

const DIGEST_MS: u64 = 1_000;

/// If the relay has been silent this long, a digest does not wait for its next frame.
const QUIET_MS: u64 = 100;

/// The field of a ServerMessage that holds a PresenceFrame.
const PRESENCE_FIELD: u32 = 4;

#[derive(Default)]
pub(super) struct Crowd {
    roster: Roster,
    complete: Option<Bytes>,
    /// What has changed since the last digest, and not everyone has been told.
    held_back: BTreeMap<u32, BTreeSet<String>>,
    /// For each viewer, those whom it gets at full rate. They are chosen with each digest, when everyone
    /// is up to date.
    near: BTreeMap<u32, Vec<u32>>,
    next_digest_at: u64,
    last_frame_at: u64,
}

/// One tick's presence, encoded once. A frame is a run of fields, so parts can be joined as bytes.
pub(super) enum Tick {
    Same(Bytes),
    Parts { for_all: Vec<u8>, by_session: BTreeMap<u32, Vec<u8>> },
}

impl Crowd {
    pub fn complete_frame(&mut self) -> Bytes {
        self.complete.get_or_insert_with(|| Kind::Presence(self.roster.complete_frame()).to_bytes()).clone()
    }

    pub fn take_frame(&mut self, mut frame: PresenceFrame, most_near: usize, now_ms: u64) -> Tick {
        self.roster.apply(frame.clone());
        (self.complete, self.last_frame_at) = (None, now_ms);
        if frame.complete || (self.roster.len() <= most_near && self.held_back.is_empty()) {
            self.held_back.clear();
            return Tick::Same(Kind::Presence(frame).to_bytes());
        }
        let changes: Vec<Peer> = frame.peers.extract_if(.., |peer| peer.user.is_none()).collect();
        for peer in &changes {
            self.held_back
                .entry(peer.session)
                .or_default()
                .extend(peer.props.iter().map(|prop| prop.key.clone()));
        }
        if now_ms >= self.next_digest_at {
            return self.digest(frame, most_near, now_ms);
        }
        let part = |peer: Peer| {
            (peer.session, PresenceFrame { peers: vec![peer], ..Default::default() }.encode_to_vec())
        };
        Tick::Parts { for_all: frame.encode_to_vec(), by_session: changes.into_iter().map(part).collect() }
    }

    pub fn overdue_digest(&mut self, most_near: usize, now_ms: u64) -> Option<Tick> {
        let due = !self.held_back.is_empty() && now_ms >= self.last_frame_at + QUIET_MS;
        due.then(|| self.digest(PresenceFrame::default(), most_near, now_ms))
    }

    /// `None` if the tick has nothing for this viewer.
    pub fn message_for(&self, viewer: u32, tick: &Tick) -> Option<Bytes> {
        let (for_all, by_session) = match tick {
            Tick::Same(message) => return Some(message.clone()),
            Tick::Parts { for_all, by_session } => (for_all, by_session),
        };
        let near = self.near.get(&viewer).into_iter().flatten().filter_map(|session| by_session.get(session));
        let parts: Vec<&Vec<u8>> = [for_all].into_iter().chain(near).collect();
        let length = Some(parts.iter().map(|part| part.len()).sum::<usize>()).filter(|&length| length > 0)?;
        let mut message = Vec::with_capacity(length + 8);
        encoding::encode_key(PRESENCE_FIELD, encoding::WireType::LengthDelimited, &mut message);
        encoding::encode_varint(length as u64, &mut message);
        parts.into_iter().for_each(|part| message.extend_from_slice(part));
        Some(message.into())
    }

    fn digest(&mut self, mut frame: PresenceFrame, most_near: usize, now_ms: u64) -> Tick {
        self.next_digest_at = now_ms + DIGEST_MS;
        for (session, keys) in std::mem::take(&mut self.held_back) {
            frame.peers.extend(self.roster.state(session).map(|state| Peer {
                session,
                user: None,
                props: state.select(keys),
            }));
        }
        let spots: Vec<Spot> =
            self.roster.iter().map(|(session, _, state)| Spot::of(session, state)).collect();
        self.near = spots.iter().map(|viewer| (viewer.session, viewer.nearest(&spots, most_near))).collect();
        Tick::Same(Kind::Presence(frame).to_bytes())
    }
}

/// The keys of presence that the gateway understands.
struct Spot<'a> {
    session: u32,
    page: Option<&'a [u8]>,
    cursor: Option<[f64; 2]>,
    /// x, y, width and height.
    viewport: Option<[f64; 4]>,
    following: Option<u32>,
}

impl<'a> Spot<'a> {
    fn of(session: u32, state: &'a State) -> Spot<'a> {
        let json = |key: &str| ValueRef(state.get(key)?).to_json().ok();
        Spot {
            session,
            page: state.get("page"),
            cursor: json("cursor").and_then(|cursor| numbers(&cursor, ["x", "y"])),
            viewport: json("viewport").and_then(|viewport| numbers(&viewport, ["x", "y", "width", "height"])),
            following: state.get("following").and_then(|id| ValueRef(id).as_str()?.parse().ok()),
        }
    }

    fn nearest(&self, everyone: &[Spot<'_>], most: usize) -> Vec<u32> {
        let centre = self.viewport.map(|[x, y, width, height]| [x + width / 2.0, y + height / 2.0]);
        let distance = |other: &Spot<'_>| {
            let [x, y] = other.cursor.filter(|_| other.page == self.page && other.session != self.session)?;
            let [dx, dy] = centre.or(self.cursor).map_or([0.0; 2], |centre| [x - centre[0], y - centre[1]]);
            // A margin of a quarter on each side covers those who come into view before the next digest.
            let in_reach = self
                .viewport
                .is_none_or(|[.., width, height]| dx.abs() <= width * 0.75 && dy.abs() <= height * 0.75);
            in_reach.then_some((dx * dx + dy * dy, other.session))
        };
        let mut near: Vec<(f64, u32)> = everyone.iter().filter_map(distance).collect();
        if near.len() > most {
            near.select_nth_unstable_by(most, |a, b| a.0.total_cmp(&b.0));
        }
        let near = near.into_iter().take(most).map(|(_, session)| session);
        near.filter(|&session| Some(session) != self.following).chain(self.following).collect()
    }
}

fn numbers<const N: usize>(json: &Json, keys: [&str; N]) -> Option<[f64; N]> {
    let numbers: Option<Vec<f64>> = keys.iter().map(|&key| json.get(key)?.as_f64()).collect();
    numbers?.try_into().ok()
}
