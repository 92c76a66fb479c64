//! Follows the ordered stream of entries, from a welcome on.

use std::collections::BTreeMap;

use artel_document::{Damaged, Document, Id};
use artel_protocol::{
    Entry, Fetch, Frame, Manifest, ServerMessage, Welcome, client_message, server_message::Kind,
};

use super::{
    Client, ClientOutput, Connection, Replica,
    outbox::{Ack, Outbox},
};
use crate::Replay;

/// Where entries are applied.
enum Target {
    Confirmed,
    AwaitedCheckpoint(Manifest),
    /// A reloaded file, which is not shown until it is at the welcome's head and has the wanted pages.
    Staged(Box<Replica>),
}

pub(super) struct Stream {
    /// Its `saved`, `storage_failing` and `checkpoint` are kept up to date.
    pub welcome: Welcome,
    /// The client has reached the welcome's head, so it knows which batches to send again.
    pub caught_up: bool,
    target: Target,
    waiting: BTreeMap<u64, Entry>,
    /// The entry that the next frame must begin with.
    next_live: u64,
    awaits_backlog: bool,
    awaits_blob: bool,
}

impl Client {
    pub fn receive(&mut self, message: ServerMessage) {
        let (Some(connection), Some(kind)) = (&mut self.connection, message.kind) else { return };
        match (kind, &mut connection.stream) {
            (Kind::Goodbye(goodbye), _) => {
                self.disconnected();
                return self.outputs.push_back(ClientOutput::Goodbye(goodbye));
            }
            (Kind::Rejoin(_), _) => {
                self.disconnected();
                return self.outputs.push_back(ClientOutput::Rejoin);
            }
            (Kind::Presence(frame), _) => return self.presence.receive(connection.session, frame),
            (Kind::Welcome(welcome), None) => self.welcome(welcome),
            (Kind::Frame(frame), Some(stream)) => {
                if !stream.take_frame(frame) {
                    return self.reconnect();
                }
            }
            (Kind::Backlog(backlog), Some(_)) if backlog.gone => return self.reload(),
            (Kind::Backlog(backlog), Some(stream)) => {
                stream.awaits_backlog = false;
                stream.waiting.extend(backlog.entries.into_iter().map(|entry| (entry.seq, entry)));
            }
            _ => return,
        }
        self.advance();
    }

    pub fn checkpoint_loaded(&mut self, pages: Document) {
        let Some(Connection { stream: Some(stream), .. }) = &mut self.connection else { return };
        if let Target::AwaitedCheckpoint(checkpoint) = &mut stream.target {
            stream.target = Target::Staged(Box::new(Replica::new(std::mem::take(checkpoint), pages)));
            self.advance();
        }
    }

    pub fn entry_loaded(&mut self, entry: Entry) {
        let Some(Connection { stream: Some(stream), .. }) = &mut self.connection else { return };
        stream.awaits_blob = false;
        stream.waiting.insert(entry.seq, entry);
        self.advance();
    }

    fn welcome(&mut self, welcome: Welcome) {
        if welcome.rewound {
            self.outputs.push_back(ClientOutput::Rewound);
        }
        let (target, start) = match &self.confirmed {
            _ if welcome.reload => {
                let checkpoint = welcome.checkpoint.clone().unwrap_or_default();
                self.outputs.push_back(ClientOutput::LoadCheckpoint(checkpoint.clone()));
                let start = checkpoint.mark.unwrap_or_default();
                (Target::AwaitedCheckpoint(checkpoint), start)
            }
            Some(confirmed) => (Target::Confirmed, confirmed.mark),
            None => return self.reload(),
        };
        let head = welcome.head.unwrap_or_default().seq;
        let Some(connection) = &mut self.connection else { return };
        connection.stream = Some(Stream {
            welcome,
            caught_up: false,
            target,
            waiting: BTreeMap::new(),
            next_live: head.saturating_add(1),
            awaits_backlog: start.seq < head,
            awaits_blob: false,
        });
    }

    pub(super) fn reload(&mut self) {
        self.must_reload = true;
        self.reconnect();
    }

    /// Does all that has become possible.
    pub(super) fn advance(&mut self) {
        if let Some(Connection { session, stream: Some(mut stream) }) =
            self.connection.take_if(|connection| connection.stream.is_some())
        {
            let applied = self.apply_waiting(session, &mut stream);
            // Until a reload is complete, acknowledgements may be those of a history that was lost.
            if !stream.is_reloading() {
                self.release_saved(stream.welcome.saved);
                if let (Some(confirmed), Some(checkpoint)) = (&mut self.confirmed, &stream.welcome.checkpoint)
                {
                    confirmed.follow(checkpoint);
                }
            }
            let overrun = stream.waiting.len() > self.config.waiting_entries;
            self.connection = Some(Connection { session, stream: Some(stream) });
            match applied {
                Err(_) => self.reload(),
                Ok(()) if overrun => self.reconnect(),
                Ok(()) => {}
            }
        }
        self.complete_deletes();
        self.request_pages();
    }

    fn apply_waiting(&mut self, session: u32, stream: &mut Stream) -> Result<(), Damaged> {
        if stream.is_reloading() {
            self.wanted.extend(self.confirmed.iter().flat_map(|confirmed| confirmed.document.loaded_pages()));
        }
        loop {
            let (replica, shown) = match (&mut stream.target, &mut self.confirmed) {
                (Target::Staged(staged), _) => (&mut **staged, false),
                (Target::Confirmed, Some(confirmed)) => (confirmed, true),
                _ => return Ok(()),
            };
            let at = replica.mark.seq;
            if !stream.caught_up && at >= stream.welcome.head.unwrap_or_default().seq {
                if !shown && self.wanted.iter().any(|&page| replica.document.is_absent(page)) {
                    return Ok(());
                }
                self.reach_head(session, stream);
                continue;
            }
            let Some(next) = stream.waiting.get(&at.saturating_add(1)) else {
                if !stream.caught_up && !std::mem::replace(&mut stream.awaits_backlog, true) {
                    self.send(client_message::Kind::Fetch(Fetch { after: at }));
                }
                return Ok(());
            };
            if !next.blob.is_empty() {
                if !std::mem::replace(&mut stream.awaits_blob, true) {
                    self.outputs.push_back(ClientOutput::LoadEntry(next.blob.clone()));
                }
                return Ok(());
            }
            // Undo needs what the batch changed as it was before, wherever that has turned out to be.
            if shown && next.session == self.session {
                let touched = Replay::touched_by(next).filter_map(|partition| partition.page());
                let absent: Vec<Id> = touched.filter(|&page| replica.document.is_absent(page)).collect();
                if !absent.is_empty() {
                    self.wanted.extend(absent);
                    return Ok(());
                }
            }
            let Some(entry) = stream.waiting.remove(&at.saturating_add(1)) else { return Ok(()) };
            let before = replica.apply(&entry)?;
            if shown {
                self.view = None;
                acknowledge(&mut self.outbox, entry, before);
            }
        }
    }

    /// The welcome tells of batches whose entries this client has not applied to the confirmed document:
    /// those behind a checkpoint, and adopted ones. Their inverse is the one that was predicted.
    fn reach_head(&mut self, session: u32, stream: &mut Stream) {
        stream.caught_up = true;
        let staged = std::mem::replace(&mut stream.target, Target::Confirmed);
        let reloaded = matches!(staged, Target::Staged(_));
        let Welcome { head, last_batch, refused, .. } = &stream.welcome;
        let mut predicted =
            self.confirmed.as_ref().map(|replica| replica.document.clone()).unwrap_or_default();
        for batch in self.outbox.batches.iter_mut().filter(|batch| reloaded || batch.ack.is_none()) {
            let earlier = batch.ack.take();
            if batch.session == session && batch.sealed && batch.number <= *last_batch {
                let refused = refused.iter().find(|refused| refused.batch == batch.number);
                let refusals = refused.map(|refused| refused.refusals.clone()).unwrap_or_default();
                let inverse =
                    earlier.map_or_else(|| batch.replay(&mut predicted, &refusals), |ack| ack.inverse);
                batch.ack = Some(Ack { seq: head.unwrap_or_default().seq, refusals, inverse });
            }
        }
        if let Target::Staged(staged) = staged {
            (self.confirmed, self.must_reload) = (Some(*staged), false);
        }
        self.view = None;
    }

    fn release_saved(&mut self, saved: u64) {
        self.outbox.batches.retain_mut(|batch| {
            let Some(ack) = batch.ack.take_if(|ack| ack.seq <= saved) else { return true };
            ack.inverse.into_iter().for_each(|(step, operation)| self.history.record(step, operation));
            let refused = batch.refused(&ack.refusals);
            self.outputs.push_back(ClientOutput::Saved {
                session: batch.session,
                batch: batch.number,
                refused,
            });
            false
        });
    }
}

/// Replaying the batch on the document that the owner ran it on gives the inverse of what really happened.
fn acknowledge(outbox: &mut Outbox, entry: Entry, mut before: Document) {
    let mut batches = outbox.batches.iter_mut();
    if let Some(batch) = batches.find(|batch| (batch.session, batch.number) == (entry.session, entry.batch)) {
        let inverse = batch.replay(&mut before, &entry.refusals);
        batch.ack = Some(Ack { seq: entry.seq, refusals: entry.refusals, inverse });
    }
}

impl Stream {
    pub fn is_reloading(&self) -> bool {
        !matches!(self.target, Target::Confirmed)
    }

    pub fn staged(&mut self) -> Option<&mut Replica> {
        match &mut self.target {
            Target::Staged(staged) => Some(staged),
            _ => None,
        }
    }

    /// False if the frame is another owner's, or leaves a gap.
    fn take_frame(&mut self, frame: Frame) -> bool {
        if frame.lock != self.welcome.lock {
            return false;
        }
        for entry in frame.entries {
            if entry.seq > self.next_live {
                return false;
            }
            if entry.seq == self.next_live {
                self.next_live = entry.seq.saturating_add(1);
                self.waiting.insert(entry.seq, entry);
            }
        }
        self.welcome.saved = self.welcome.saved.max(frame.saved);
        self.welcome.storage_failing = frame.storage_failing;
        self.welcome.checkpoint = frame.checkpoint.or(self.welcome.checkpoint.take());
        true
    }
}
