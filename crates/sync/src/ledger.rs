//! What a file's history says apart from its objects: how far each session and each owner got.

use std::collections::BTreeMap;

use artel_protocol::{Entry, Manifest, Mark, RefusedBatch, Session};

/// A client whose mark is older than these eras reloads.
const MOST_ERAS: usize = 64;

/// Runs of refused operations that are kept for a session that has not confirmed them. Past this the oldest
/// are forgotten: they stay refused, but an author who reloads is not told.
const MOST_REFUSALS: usize = 4096;

#[derive(Debug, Clone)]
pub(crate) struct Ledger {
    pub mark: Mark,
    sessions: BTreeMap<u32, Session>,
    eras: Vec<Mark>,
}

impl Ledger {
    /// Leaves the manifest with what clients need of it.
    pub fn take_from(manifest: &mut Manifest) -> Ledger {
        Ledger {
            mark: manifest.mark.unwrap_or_default(),
            sessions: std::mem::take(&mut manifest.sessions)
                .into_iter()
                .map(|row| (row.session, row))
                .collect(),
            eras: std::mem::take(&mut manifest.eras),
        }
    }

    pub fn write_to(self, manifest: &mut Manifest) {
        manifest.mark = Some(self.mark);
        manifest.sessions = self.sessions.into_values().collect();
        manifest.eras = self.eras;
    }

    pub fn record(&mut self, entry: &Entry) {
        self.mark = Mark { lock: entry.lock, seq: entry.seq };
        if self.eras.last().is_none_or(|era| era.lock != entry.lock) {
            self.eras.push(self.mark);
            self.eras.drain(..self.eras.len().saturating_sub(MOST_ERAS));
        }
        let row = self.sessions.entry(entry.session).or_default();
        (row.session, row.last_batch) = (entry.session, entry.batch);
        if !entry.refusals.is_empty() {
            let refusals = entry.refusals.iter().take(MOST_REFUSALS).copied().collect();
            row.refused.push(RefusedBatch { batch: entry.batch, refusals });
        }
        let mut runs: usize = row.refused.iter().map(|refused| refused.refusals.len()).sum();
        row.refused.retain(|refused| {
            let keep = refused.batch > entry.confirmed && runs <= MOST_REFUSALS;
            runs -= refused.refusals.len();
            keep
        });
    }

    pub fn last_batch(&self, session: u32) -> u64 {
        self.sessions.get(&session).map_or(0, |row| row.last_batch)
    }

    pub fn refused(&self, session: u32) -> &[RefusedBatch] {
        self.sessions.get(&session).map_or(&[], |row| &row.refused)
    }

    /// Whether a client at `mark` has seen a beginning of this history, and nothing else.
    pub fn contains(&self, mark: Mark) -> bool {
        let era = self.eras.iter().rfind(|era| era.seq <= mark.seq);
        mark == Mark::default() || (mark.seq <= self.mark.seq && era.is_some_and(|era| era.lock == mark.lock))
    }
}
