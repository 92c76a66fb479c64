//! Carries entries from sequenced to saved, and announces them at the point that the broadcast mode names.

use std::collections::{BTreeMap, VecDeque};

use artel_document::Hash;
use artel_protocol::{Entry, Frame, Manifest, Refusal, server_message, to_gateway};
use bytes::Bytes;
use prost::Message;

use super::{Broadcast, Owner, OwnerOutput, StorageError};
use crate::tick::{next_tick, next_write};

const RETRY_MS: u64 = 500;

struct Unsaved {
    /// As it is journaled and sent: only a stub, if there is a blob.
    entry: Entry,
    inline_bytes: usize,
    blob: Option<(Bytes, Vec<Refusal>)>,
}

impl Unsaved {
    fn bytes(&self) -> usize {
        self.inline_bytes + self.blob.as_ref().map_or(0, |(content, _)| content.len())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Status {
    pub saved: u64,
    pub failing: bool,
}

pub(super) struct Saving {
    pub saved: u64,
    /// Entries up to this one are saved and announced. The later ones are in `unsaved`.
    pub retired: u64,
    /// The size of `unsaved`.
    pub bytes: usize,
    /// What the gateways were last told.
    pub reported: Status,
    unsaved: VecDeque<Unsaved>,
    /// Of the sessions that have unsaved entries.
    last_batches: BTreeMap<u32, u64>,
    /// The last entry of the write that is under way.
    writing: Option<u64>,
    failing: bool,
    next_write_at: u64,
    /// The tick that a crowd's news is waiting for.
    frame_at: Option<u64>,
}

impl Saving {
    pub fn new(saved: u64) -> Saving {
        Saving {
            saved,
            retired: saved,
            frame_at: None,
            bytes: 0,
            reported: Status { saved, failing: false },
            unsaved: VecDeque::new(),
            last_batches: BTreeMap::new(),
            writing: None,
            failing: false,
            next_write_at: 0,
        }
    }

    pub fn sequenced(&self) -> u64 {
        self.unsaved.back().map_or(self.saved, |last| last.entry.seq)
    }

    pub fn is_settled(&self) -> bool {
        self.unsaved.is_empty()
    }

    pub fn last_batch(&self, session: u32) -> Option<u64> {
        self.last_batches.get(&session).copied()
    }

    pub fn push(&mut self, mut entry: Entry, inline_bytes: usize) {
        self.last_batches.insert(entry.session, entry.batch);
        let blob = (entry.encoded_len() > inline_bytes).then(|| {
            let content = Bytes::from(entry.encode_to_vec());
            (entry.blob, entry.effects) = (Hash::of(&content).to_bytes(), Vec::new());
            (content, std::mem::take(&mut entry.refusals))
        });
        let unsaved = Unsaved { inline_bytes: entry.encoded_len(), entry, blob };
        self.bytes += unsaved.bytes();
        self.unsaved.push_back(unsaved);
    }

    /// The unsaved entries that follow `after`, until they reach `bytes`.
    fn run(&self, after: u64, through: u64, bytes: usize) -> impl Iterator<Item = &Unsaved> {
        let first = self.unsaved.partition_point(|unsaved| unsaved.entry.seq <= after);
        let mut taken = 0;
        self.unsaved.range(first..).take_while(move |unsaved| {
            let fits = taken < bytes && unsaved.entry.seq <= through;
            taken += unsaved.inline_bytes;
            fits
        })
    }

    pub fn page(&self, after: u64, through: u64, bytes: usize) -> Vec<Entry> {
        self.run(after, through, bytes).map(|unsaved| unsaved.entry.clone()).collect()
    }
}

impl Owner {
    pub fn written(&mut self, result: Result<(), StorageError>, now_ms: u64) {
        let Some(through) = self.saving.writing.take() else { return };
        self.saving.failing = result.is_err();
        match result {
            Ok(()) => self.saving.saved = through,
            Err(StorageError::Failed) => self.saving.next_write_at = now_ms + RETRY_MS,
            Err(StorageError::Fenced) => return self.fence(),
        }
        self.announce(now_ms);
    }

    fn retire(&mut self, now_ms: u64) {
        let saving = &mut self.saving;
        saving.retired = saving.reported.saved.min(self.announced.mark.seq);
        while let Some(done) = saving.unsaved.pop_front_if(|unsaved| unsaved.entry.seq <= saving.retired) {
            saving.bytes -= done.bytes();
            self.upkeep.saved(done.bytes() as u64, now_ms);
            if saving.last_batch(done.entry.session) == Some(done.entry.batch) {
                saving.last_batches.remove(&done.entry.session);
            }
        }
    }

    /// One write at a time. Whatever is sequenced meanwhile goes in the next.
    pub(super) fn start_write(&mut self, now_ms: u64) -> Option<u64> {
        let is_early = self.config.broadcast == Broadcast::Early;
        let may_linger = (is_early || self.is_crowded()) && !self.closing;
        let saving = &mut self.saving;
        if saving.writing.is_some() || saving.sequenced() == saving.saved {
            return None;
        }
        if now_ms < saving.next_write_at
            && (saving.failing || (may_linger && saving.bytes < self.config.inline_bytes))
        {
            return Some(saving.next_write_at);
        }
        let (mut blobs, mut entries) = (Vec::new(), Vec::new());
        for unsaved in saving.run(saving.saved, u64::MAX, self.config.inline_bytes) {
            blobs.extend(unsaved.blob.as_ref().map(|(content, _)| content.clone()));
            entries.push(unsaved.entry.clone());
        }
        saving.writing = entries.last().map(|entry| entry.seq);
        saving.next_write_at =
            if is_early { now_ms + self.config.early_write_ms } else { next_write(now_ms) };
        self.outputs.push_back(OwnerOutput::Write { blobs, entries });
        None
    }

    fn is_crowded(&self) -> bool {
        self.members.len() > self.config.crowd
    }

    /// A crowd gets frames only on a tick, where they share presence's write to each socket. Returns when
    /// the next is due.
    pub(super) fn announce(&mut self, now_ms: u64) -> Option<u64> {
        let status = Status { saved: self.saving.saved, failing: self.saving.failing };
        let has_news = self.saving.reported != status
            || (self.config.broadcast == Broadcast::Early
                && self.announced.mark.seq < self.saving.sequenced());
        if self.is_crowded() && has_news && now_ms < *self.saving.frame_at.get_or_insert(next_tick(now_ms)) {
            return self.saving.frame_at;
        }
        self.saving.frame_at = None;
        loop {
            let mut entries = Vec::new();
            for Unsaved { entry, blob, .. } in
                self.saving.run(self.announced.mark.seq, u64::MAX, self.config.inline_bytes)
            {
                // A hash is of no use to anyone until its blob is stored.
                if entry.seq > status.saved && (self.config.broadcast == Broadcast::Saved || blob.is_some()) {
                    break;
                }
                match blob {
                    Some((_, refusals)) => {
                        self.announced.record(&Entry { refusals: refusals.clone(), ..entry.clone() })
                    }
                    None => self.announced.record(entry),
                }
                entries.push(entry.clone());
            }
            if entries.is_empty() && self.saving.reported == status {
                self.retire(now_ms);
                return None;
            }
            self.saving.reported = status;
            self.send_frame(entries, None);
        }
    }

    pub(super) fn send_frame(&mut self, entries: Vec<Entry>, checkpoint: Option<Manifest>) {
        let Status { saved, failing: storage_failing } = self.saving.reported;
        let frame = Frame { lock: self.lock, entries, saved, storage_failing, checkpoint };
        self.send_to_all(to_gateway::Kind::Frame(server_message::Kind::Frame(frame).to_bytes()));
    }
}
