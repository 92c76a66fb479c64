//! Presence for a room's sockets. In a crowd each viewer gets every change only of those near its viewport
//! and of whom it follows, and the rest once a second.

use std::collections::{BTreeMap, BTreeSet};

use artel_document::ValueRef;
use artel_protocol::{Peer, PresenceFrame, server_message::Kind};
use bytes::Bytes;
use foldhash::HashMap;
use prost::{Message, encoding};
use serde::Deserialize;

use crate::roster::{Roster, State};

const DIGEST_MS: u64 = 1_000;

/// Choosing who is near takes a step for each pair of people, and gets this many steps a millisecond. It is
/// done as often as cursors move in a room of 200, and once a digest from about 600 on.
const PAIRS_PER_MS: u64 = 450;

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
    /// For each viewer, those whom it gets at full rate.
    near: BTreeMap<u32, Vec<u32>>,
    next_choice_at: u64,
    next_digest_at: u64,
    last_frame_at: u64,
}

/// One tick's presence, encoded once. A frame is a run of fields, so parts can be joined as bytes.
pub(super) enum Tick {
    Same(Bytes),
    Parts { for_all: Vec<u8>, by_session: HashMap<u32, Vec<u8>> },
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
        if now_ms >= self.next_choice_at {
            self.choose_near(most_near, now_ms);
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
        let near = self.near.get(&viewer).map_or(&[][..], Vec::as_slice);
        let mut parts = Vec::with_capacity(near.len() + 1);
        parts.push(for_all);
        parts.extend(near.iter().filter_map(|session| by_session.get(session)));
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
        self.choose_near(most_near, now_ms);
        Tick::Same(Kind::Presence(frame).to_bytes())
    }

    fn choose_near(&mut self, most_near: usize, now_ms: u64) {
        let spots: Vec<Spot> =
            self.roster.iter().map(|(session, _, state)| Spot::of(session, state)).collect();
        // A fifth more, for those who are about to be among the nearest.
        let most = most_near + most_near / 5;
        self.near = spots.iter().map(|viewer| (viewer.session, viewer.nearest(&spots, most))).collect();
        self.next_choice_at = now_ms + (spots.len() as u64).pow(2) / PAIRS_PER_MS;
    }
}

/// The keys of presence that the gateway understands.
struct Spot<'a> {
    session: u32,
    page: Option<&'a [u8]>,
    cursor: Option<Point>,
    viewport: Option<Viewport>,
    following: Option<u32>,
}

impl<'a> Spot<'a> {
    fn of(session: u32, state: &'a State) -> Spot<'a> {
        Spot {
            session,
            page: state.get("page"),
            cursor: state.get("cursor").and_then(|cursor| rmp_serde::from_slice(cursor).ok()),
            viewport: state.get("viewport").and_then(|viewport| rmp_serde::from_slice(viewport).ok()),
            following: state.get("following").and_then(|id| ValueRef(id).as_str()?.parse().ok()),
        }
    }

    fn nearest(&self, everyone: &[Spot<'_>], most: usize) -> Vec<u32> {
        let middle = |Viewport { x, y, width, height }| Point { x: x + width / 2.0, y: y + height / 2.0 };
        let centre = self.viewport.map(middle).or(self.cursor);
        let distance = |other: &Spot<'_>| {
            let Point { x, y } = other.cursor?;
            let [dx, dy] = centre.map_or([0.0; 2], |centre| [x - centre.x, y - centre.y]);
            // A margin of a quarter on each side covers those who come into view before the next choice.
            let in_reach = self
                .viewport
                .is_none_or(|view| dx.abs() <= view.width * 0.75 && dy.abs() <= view.height * 0.75);
            (in_reach && other.session != self.session && other.page == self.page)
                .then_some((dx * dx + dy * dy, other.session))
        };
        let mut near = Vec::with_capacity(everyone.len());
        near.extend(everyone.iter().filter_map(distance));
        if near.len() > most {
            near.select_nth_unstable_by(most, |a, b| a.0.total_cmp(&b.0));
        }
        let mut chosen: Vec<u32> = near.iter().take(most).map(|&(_, session)| session).collect();
        chosen.extend(self.following.filter(|followed| !chosen.contains(followed)));
        chosen
    }
}

#[derive(Clone, Copy, Deserialize)]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Clone, Copy, Deserialize)]
struct Viewport {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[cfg(test)]
mod tests {
    use artel_protocol::{Property, ServerMessage, User};
    use serde_json::{Value, json};

    use super::*;

    const VIEWER: u32 = 100;
    /// With the fifth more, six.
    const MOST_NEAR: usize = 5;

    fn peer(session: u32, user: Option<User>, state: Value) -> Peer {
        let prop = |(key, value): (&String, &Value)| Property::new(key, rmp_serde::to_vec(value).unwrap());
        Peer { session, user, props: state.as_object().unwrap().iter().map(prop).collect() }
    }

    /// Twenty people stand in a row, 100 apart, and all move. Gives those of whom the viewer hears.
    fn heard(viewer: Value, at_ms: u64) -> Vec<u32> {
        let moves = |user: Option<User>, y: u64| {
            let state = |session| json!({"page": "0:1", "cursor": {"x": session * 100, "y": y}});
            let peers = (1..=20).map(|session| peer(session, user.clone(), state(session))).collect();
            PresenceFrame { peers, ..PresenceFrame::default() }
        };
        let (mut crowd, mut first) = (Crowd::default(), moves(Some(User::default()), 0));
        first.peers.push(peer(VIEWER, Some(User::default()), viewer));
        crowd.take_frame(first, MOST_NEAR, 0);
        let tick = crowd.take_frame(moves(None, 1), MOST_NEAR, at_ms);
        let message = crowd.message_for(VIEWER, &tick).unwrap_or_default();
        let Some(Kind::Presence(frame)) = ServerMessage::decode(message).unwrap().kind else { return vec![] };
        let mut sessions = Vec::from_iter(frame.peers.iter().map(|peer| peer.session));
        sessions.sort_unstable();
        sessions
    }

    fn viewing(page: &str, x: u32, width: u32) -> Value {
        json!({"page": page, "viewport": {"x": x, "y": 0, "width": width, "height": 100}})
    }

    #[test]
    fn a_viewer_hears_at_once_of_those_nearest_to_its_viewport() {
        assert_eq!(heard(viewing("0:1", 900, 200), 50), [9, 10, 11]);
        assert_eq!(heard(viewing("0:1", 0, 2100), 50), [8, 9, 10, 11, 12, 13]);
        assert_eq!(heard(viewing("0:2", 900, 200), 50), [0; 0]);
    }

    #[test]
    fn a_viewer_hears_once_of_whom_it_follows_wherever_they_are() {
        for (followed, expected) in [("20", vec![9, 10, 11, 20]), ("10", vec![9, 10, 11])] {
            let mut viewer = viewing("0:1", 900, 200);
            viewer["following"] = followed.into();
            assert_eq!(heard(viewer, 50), expected);
        }
    }

    #[test]
    fn a_viewer_hears_of_everyone_in_the_digest() {
        assert_eq!(heard(viewing("0:2", 900, 200), DIGEST_MS), Vec::from_iter(1..=20));
    }
}
