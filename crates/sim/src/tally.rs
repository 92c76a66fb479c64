//! Counts what happened, so that a run which never met a fault or a rule does not pass for a clean one.

use std::collections::BTreeMap;

use artel_document::{Reason, reason_name};

macro_rules! events {
    ($($name:ident: $text:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Event { $($name),* }

        const EVENTS: &[(Event, &str)] = &[$((Event::$name, $text)),*];
    };
}

events! {
    Edit: "workload: edit",
    Undo: "workload: undo",
    Redo: "workload: redo",
    SavedBatch: "workload: batch saved",
    SavedMode: "workload: seed with broadcast saved",
    EarlyMode: "workload: seed with broadcast early",
    Dropped: "fault: connection dropped",
    HalfOpen: "fault: connection dropped at the client's end only",
    Delayed: "fault: connection delayed",
    ClientRestart: "fault: client restarted",
    Orphan: "fault: outbox left for another client",
    OwnerCrash: "fault: owner crashed",
    CrashUnsaved: "fault: owner crashed during a write",
    Takeover: "fault: owner paused and replaced",
    WokeAfterTrim: "fault: replaced owner woke after a trim",
    Shutdown: "fault: owner shut down",
    FailedWrite: "fault: journal write failed",
    LostReply: "fault: journal write's reply lost",
    FailedRead: "fault: read failed",
    FailedCheckpoint: "fault: checkpoint failed",
    Pressure: "fault: owner short of memory",
    Trim: "fault: journal trimmed",
    Fenced: "path: old owner fenced",
    Duplicate: "path: saved batch sent again",
    CatchUp: "path: caught up from the journal",
    Reload: "path: reloaded under an outbox",
    BacklogGone: "path: missed entries were trimmed",
    LostHistory: "path: client was ahead of the owner",
    BatchBlob: "path: batch as a blob",
    EntryBlob: "path: entry as a blob",
    SlowReader: "path: slow reader closed",
    Slowed: "path: sender slowed",
    Checkpoint: "path: checkpoint",
    Unloaded: "path: file unloaded",
    Rejoined: "path: joined a new owner on the same socket",
    OwnerLoadedPage: "path: owner loaded a page",
    ClientLoadedPage: "path: client loaded a page",
    EditedAbsentPage: "path: edit to a page that was not loaded",
    Restored: "history: version restored",
    Merged: "history: branch merged",
    Updated: "history: branch updated from main",
    MergeConflict: "history: conflict resolved",
    Raced: "history: restore or merge taken after a colleague's edit",
    Outdated: "history: restore or merge refused whole after a colleague's edit",
    Collected: "history: blob collected",
    Spared: "history: blob written again after it was found unused",
    CollectedDuringCheckpoint: "history: collection during a checkpoint",
    CollectorCrash: "history: collector crashed",
    Overwrite: "rule: set over another session's",
    PositionTaken: "rule: position was taken",
    Fallback: "rule: created on the fallback page",
    Rescued: "rule: unseen child rescued",
    RescuedFromPage: "rule: rescued from a deleted page",
    Escaped: "rule: had left a deleted subtree",
    ComponentKept: "rule: deleted component kept",
    CrossedPartitions: "rule: moved across partitions",
}

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Tally {
    events: BTreeMap<Event, u64>,
    refusals: BTreeMap<Reason, u64>,
}

impl Tally {
    pub fn count(&mut self, event: Event) {
        self.count_if(true, event);
    }

    pub fn count_if(&mut self, happened: bool, event: Event) {
        if happened {
            *self.events.entry(event).or_default() += 1;
        }
    }

    pub fn count_refusal(&mut self, reason: Reason) {
        *self.refusals.entry(reason).or_default() += 1;
    }

    pub fn of(&self, event: Event) -> u64 {
        self.events.get(&event).copied().unwrap_or_default()
    }

    pub fn add(&mut self, other: Tally) {
        other.events.into_iter().for_each(|(event, count)| *self.events.entry(event).or_default() += count);
        other
            .refusals
            .into_iter()
            .for_each(|(reason, count)| *self.refusals.entry(reason).or_default() += count);
    }

    /// Every event and every reason for a refusal, also those that never occurred.
    pub fn rows(&self) -> Vec<(String, u64)> {
        let events = EVENTS.iter().map(|&(event, text)| (text.to_owned(), self.of(event)));
        let reasons = (0..).map_while(|number| Reason::try_from(number).ok());
        let refused = |reason| self.refusals.get(&reason).copied().unwrap_or_default();
        events
            .chain(reasons.map(|reason| (format!("refused: {}", reason_name(reason)), refused(reason))))
            .collect()
    }
}
