//! The collector. It finds garbage at one moment and deletes it at later ones, while all else goes on.

use std::collections::BTreeMap;

use artel_document::{
    Hash,
    history::{Fate, Needs},
};
use artel_protocol::Manifest;
use rand::RngExt;

use crate::{Event, World, hosts::Stage};

#[derive(Default)]
pub(crate) struct Collector {
    unused_since: BTreeMap<Hash, u64>,
    /// Each with when it had been written.
    garbage: Vec<(Hash, u64)>,
}

impl World {
    /// The server counts on work in progress taking less than the period of grace, which is days.
    pub(crate) fn is_within_grace(&self, started_at: u64) -> bool {
        self.now < started_at + self.setup.grace_ms
    }

    fn kept_manifests(&self) -> impl Iterator<Item = &Manifest> {
        let superseded = self.storage.superseded.iter().map(|(manifest, _)| manifest);
        superseded.chain([&self.storage.checkpoint]).chain(self.history.manifests())
    }

    pub(crate) fn collect(&mut self) {
        if self.collector.garbage.is_empty() {
            return self.find_garbage();
        }
        let taken = self.random.random_range(0..self.collector.garbage.len());
        for (hash, written_at) in self.collector.garbage.split_off(taken) {
            let untouched = self.storage.written.get(&hash) == Some(&written_at);
            self.tally.count(if untouched { Event::Collected } else { Event::Spared });
            self.storage.written.retain(|&other, _| other != hash || !untouched);
            self.collector.unused_since.remove(&hash);
        }
        let in_progress = self.jobs.iter().any(|job| matches!(job.stage, Stage::Encoded(..)));
        self.tally.count_if(in_progress, Event::CollectedDuringCheckpoint);
        if self.random.random_bool(self.setup.fault_rate) {
            self.tally.count(Event::CollectorCrash);
            self.collector.garbage.clear();
        }
        self.check_kept_blobs();
    }

    fn find_garbage(&mut self) {
        self.storage.expire(self.now.saturating_sub(self.setup.grace_ms / 4));
        let mut needs = Needs::default();
        for manifest in self.kept_manifests() {
            needs.add_manifest(&self.storage, manifest).expect("a kept manifest's indexes are there");
        }
        for entry in self.storage.untrimmed() {
            needs.add_entry(&self.storage, entry).expect("an entry's hash is well formed");
        }
        let noted = std::mem::take(&mut self.collector.unused_since);
        for (&hash, &at) in &self.storage.written {
            match Fate::of(needs.has_data(hash), at, noted.get(&hash).copied(), self.now, self.setup.grace_ms)
            {
                Fate::Needed => {}
                Fate::Unused { since } => _ = self.collector.unused_since.insert(hash, since),
                Fate::Garbage => self.collector.garbage.push((hash, at)),
            }
        }
    }

    /// Does not go by the code that the collector goes by.
    pub(crate) fn check_kept_blobs(&self) {
        self.kept_manifests().for_each(|manifest| self.storage.assert_complete(manifest));
        for entry in self.storage.untrimmed().iter().filter(|entry| !entry.blob.is_empty()) {
            let hash = Hash::from_bytes(&entry.blob).expect("a hash");
            assert!(self.storage.written.contains_key(&hash), "the blob of entry {} is missing", entry.seq);
        }
    }
}
