//! Decides when to take a checkpoint, and when the file is idle.

use artel_protocol::Manifest;

use super::{Owner, OwnerConfig, OwnerOutput};
use crate::ledger::Ledger;

/// The last editor must be gone this long, so that a reload or a run of HTTP changes makes one checkpoint.
const SETTLE_MS: u64 = 2_000;
const RETRY_MS: u64 = 2_000;

pub(super) struct Upkeep {
    /// The latest, as clients get it.
    pub checkpoint: Manifest,
    /// Saved changes that no checkpoint covers or is about to: their size, and when the first was saved.
    tail: Option<(u64, u64)>,
    /// The tail that is being checkpointed.
    running: Option<(u64, u64)>,
    not_before: u64,
    hurried: bool,
    editors: usize,
    no_editors_since: Option<u64>,
    empty_since: Option<u64>,
}

impl Upkeep {
    pub fn new(checkpoint: Manifest, tail_bytes: u64, now_ms: u64) -> Upkeep {
        let tail = (tail_bytes > 0).then_some((tail_bytes, now_ms));
        Upkeep {
            checkpoint,
            tail,
            running: None,
            not_before: 0,
            hurried: false,
            editors: 0,
            no_editors_since: None,
            empty_since: None,
        }
    }

    pub fn joined(&mut self, editor: bool) {
        self.editors += usize::from(editor);
        self.no_editors_since.take_if(|_| editor);
        self.empty_since = None;
    }

    pub fn left(&mut self, editor: bool) {
        self.editors -= usize::from(editor);
    }

    pub fn saved(&mut self, bytes: u64, at: u64) {
        let (size, since) = self.tail.get_or_insert((0, at));
        (*size, *since) = (*size + bytes, at.min(*since));
    }

    /// Asks for a checkpoint as soon as there is something to cover.
    pub fn hurry(&mut self) {
        self.hurried = true;
    }

    pub fn finish(&mut self, manifest: Option<Manifest>, now_ms: u64) {
        match (self.running.take(), manifest) {
            (_, Some(mut manifest)) => {
                Ledger::take_from(&mut manifest);
                (self.checkpoint, self.hurried) = (manifest, false);
            }
            (Some((bytes, since)), None) => {
                self.saved(bytes, since);
                self.not_before = now_ms + RETRY_MS;
            }
            (None, None) => {}
        }
    }

    pub fn is_settled(&self) -> bool {
        self.tail.is_none() && self.running.is_none()
    }

    pub fn is_idle(&self, config: &OwnerConfig, now_ms: u64) -> bool {
        self.empty_since.is_some_and(|since| now_ms >= since.saturating_add(config.idle_ms))
    }
}

impl Owner {
    /// Returns when to look again.
    pub(super) fn keep_up(&mut self, now_ms: u64) -> Option<u64> {
        let (config, upkeep) = (&self.config, &mut self.upkeep);
        if upkeep.editors == 0 {
            upkeep.no_editors_since.get_or_insert(now_ms);
        }
        if self.members.is_empty() {
            upkeep.empty_since.get_or_insert(now_ms);
        }
        let idle_at = upkeep.empty_since.map(|since| since.saturating_add(config.idle_ms));
        let due = upkeep.tail.filter(|_| upkeep.running.is_none()).map(|(bytes, since)| {
            let urgent = upkeep.hurried
                || bytes >= config.checkpoint_bytes
                || (self.closing && self.saving.is_settled());
            let settled_at = upkeep.no_editors_since.map(|since| since + SETTLE_MS);
            let reasons = [urgent.then_some(0), settled_at, idle_at].into_iter().flatten();
            reasons.fold(since.saturating_add(config.checkpoint_ms), u64::min).max(upkeep.not_before)
        });
        if due.is_some_and(|due| due <= now_ms) {
            (upkeep.running, upkeep.hurried) = (upkeep.tail.take(), false);
            self.outputs.push_back(OwnerOutput::Checkpoint { through: self.saving.retired });
        }
        due.into_iter().chain(idle_at).filter(|&at| at > now_ms).min()
    }
}
