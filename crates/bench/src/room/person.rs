//! One person in the room. Every delay counts from when a message was due to be sent, so neither a late
//! sender nor an update that the server merges away hides any.

use std::sync::Arc;

use anyhow::{Context, Result};
use artel_document::Id;
use artel_protocol::{Entry, Peer, server_message::Kind};
use serde::Deserialize;
use serde_json::json;
use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};

use super::{
    COOL_DOWN_MS, Script,
    motion::{Motion, PAN_MS, SCREEN, stamp},
};
use crate::{
    Client,
    figures::Delays,
    operations::{PAGE, drag, props},
};

const CURSOR_MS: u64 = 100;
const DRAG_MS: u64 = 50;

/// The gateway sends a few more than these at full rate.
const NEAREST: usize = 50;
const RANKING_MS: u64 = 500;

/// What one viewer got in the measured time.
#[derive(Default)]
pub(super) struct Seen {
    pub edits: Delays,
    pub cursors_in_view: Delays,
    /// Those in view that are among the `NEAREST` to its centre.
    pub nearest_cursors: Delays,
    /// Of its own sending.
    pub lateness: Delays,
    pub presence_messages: u64,
    pub bytes: u64,
    /// Edits and cursors in view that had not come by the end. They count with their delay until then.
    pub not_delivered: u64,
}

#[derive(Deserialize)]
struct Cursor {
    x: f64,
    y: f64,
}

struct Viewer {
    script: Arc<Script>,
    number: usize,
    centre: [f64; 2],
    /// The square of the distance within which the nearest cursors lie.
    near: f64,
    /// By person: the last cursor, and the last batch of those who drag.
    cursors: Vec<Option<[f64; 2]>>,
    batches: Vec<u64>,
    seen: Seen,
}

/// People are out of step with each other.
fn offset_ms(number: usize) -> u64 {
    number as u64 * 37 % CURSOR_MS
}

pub(super) async fn act(
    mut client: Client,
    motion: Motion,
    shape: Option<Id>,
    mut script: watch::Receiver<Option<Arc<Script>>>,
) -> Result<(Seen, Client)> {
    let selection = Vec::from_iter(shape.map(|shape| shape.to_string()));
    client.set_presence(props(&json!({"page": PAGE.to_string(), "selection": selection})));
    let script = loop {
        tokio::select! {
            _ = script.changed() => break script.borrow().clone().context("the room was not filled")?,
            message = client.receive() => drop(message?),
        }
    };
    let number = script.numbers[&client.opened.session];
    let mut viewer = Viewer {
        script: script.clone(),
        number,
        centre: motion.centre(0),
        near: f64::INFINITY,
        cursors: vec![None; script.numbers.len()],
        batches: vec![0; script.dragging],
        seen: Seen::default(),
    };
    let step_ms = if shape.is_some() { DRAG_MS } else { CURSOR_MS };
    for elapsed in (0..script.measured.end + COOL_DOWN_MS).step_by(step_ms as usize) {
        let ms = elapsed + offset_ms(number);
        let mut due = std::pin::pin!(sleep_until(script.at(ms)));
        loop {
            let before = client.socket.received_bytes;
            tokio::select! {
                message = client.receive() => viewer.take(message?, client.socket.received_bytes - before)?,
                () = &mut due => break,
            }
        }
        if script.measured.contains(&ms) {
            viewer.seen.lateness.record(script.at(ms).elapsed());
        }
        let cursor @ [x, y] = motion.cursor(ms);
        if let Some(shape) = shape {
            client.submit(drag(shape, PAGE, cursor));
        }
        if elapsed % CURSOR_MS == 0 {
            let mut state = json!({"cursor": {"x": x, "y": y}});
            if elapsed == 0 || ms % PAN_MS < CURSOR_MS {
                viewer.centre = motion.centre(ms);
                let ([x, y], [width, height]) = (viewer.centre, SCREEN);
                state["viewport"] =
                    json!({"x": x - width / 2.0, "y": y - height / 2.0, "width": width, "height": height});
            }
            client.set_presence(props(&state));
        }
        if elapsed % RANKING_MS == 0 {
            viewer.rank();
        }
    }
    client.check_refusals()?;
    Ok((viewer.finish(), client))
}

impl Viewer {
    fn take(&mut self, message: Kind, bytes: u64) -> Result<()> {
        let (now, script) = (Instant::now(), &self.script);
        if (script.at(script.measured.start)..script.at(script.measured.end)).contains(&now) {
            self.seen.bytes += bytes;
            self.seen.presence_messages += u64::from(matches!(message, Kind::Presence(_)));
        }
        match message {
            Kind::Frame(frame) => frame.entries.iter().for_each(|entry| self.see_entry(entry, now)),
            Kind::Presence(frame) => frame.peers.iter().try_for_each(|peer| self.see_peer(peer, now))?,
            _ => {}
        }
        Ok(())
    }

    fn other(&self, session: u32) -> Option<usize> {
        self.script.numbers.get(&session).copied().filter(|&number| number != self.number)
    }

    fn see_entry(&mut self, entry: &Entry, now: Instant) {
        if let Some(author) = self.other(entry.session) {
            self.see_batches(author, entry.batch, now);
        }
    }

    fn see_batches(&mut self, author: usize, through: u64, now: Instant) {
        let known = std::mem::replace(&mut self.batches[author], through);
        for ms in (known..through).map(|earlier| earlier * DRAG_MS + offset_ms(author)) {
            if self.script.measured.contains(&ms) {
                self.seen.edits.record(now - self.script.at(ms));
            }
        }
    }

    fn see_peer(&mut self, peer: &Peer, now: Instant) -> Result<()> {
        let cursor = peer.props.iter().find(|prop| prop.key == "cursor");
        if let Some((other, cursor)) = self.other(peer.session).zip(cursor) {
            let Cursor { x, y } = rmp_serde::from_slice(&cursor.value)?;
            self.see_cursor(other, [x, y], stamp([x, y]), now);
            self.cursors[other] = Some([x, y]);
        }
        Ok(())
    }

    /// It stands for every update since the one that came before it.
    fn see_cursor(&mut self, other: usize, cursor: [f64; 2], through_ms: u64, now: Instant) {
        let last = self.cursors[other];
        let first = last.map_or(offset_ms(other), |last| stamp(last) + CURSOR_MS);
        for ms in (first..=through_ms).step_by(CURSOR_MS as usize) {
            // An update is near or far by where the cursor was then.
            let still_to_go = (through_ms - ms) as f64 / (through_ms - first + CURSOR_MS) as f64;
            let from = last.unwrap_or(cursor);
            let then = [0, 1].map(|axis| cursor[axis] + (from[axis] - cursor[axis]) * still_to_go);
            if let Some(distance) = self.distance_in_view(then)
                && self.script.measured.contains(&ms)
            {
                self.seen.cursors_in_view.record(now - self.script.at(ms));
                if distance <= self.near {
                    self.seen.nearest_cursors.record(now - self.script.at(ms));
                }
            }
        }
    }

    /// Squared.
    fn distance_in_view(&self, cursor: [f64; 2]) -> Option<f64> {
        let [dx, dy] = [0, 1].map(|axis| (cursor[axis] - self.centre[axis]).abs());
        (dx <= SCREEN[0] / 2.0 && dy <= SCREEN[1] / 2.0).then_some(dx * dx + dy * dy)
    }

    fn rank(&mut self) {
        let mut distances = Vec::from_iter(self.cursors.iter().filter_map(|&at| self.distance_in_view(at?)));
        self.near = match distances.len() > NEAREST {
            true => *distances.select_nth_unstable_by(NEAREST - 1, f64::total_cmp).1,
            false => f64::INFINITY,
        };
    }

    fn finish(mut self) -> Seen {
        let delivered = |seen: &Seen| seen.edits.len() + seen.cursors_in_view.len();
        let (before, now, end) = (delivered(&self.seen), Instant::now(), self.script.measured.end);
        let number = self.number;
        for other in (0..self.cursors.len()).filter(|&other| other != number) {
            if other < self.script.dragging {
                self.see_batches(other, end / DRAG_MS, now);
            }
            // Someone who was never seen might have been anywhere.
            self.see_cursor(other, self.cursors[other].unwrap_or(self.centre), end, now);
        }
        self.seen.not_delivered = delivered(&self.seen) - before;
        self.seen
    }
}
