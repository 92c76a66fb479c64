//! Which pages the owner has decoded. A page is loaded when a batch needs it and dropped when it has gone
//! cold, but only once a checkpoint covers it: so an absent page is always exactly as the checkpoint has it.

use std::{collections::BTreeMap, ops::RangeInclusive};

use artel_document::{Damaged, Id, Index, Partition, chunk, id_runs};
use artel_protocol::{Advice, Effect, Operation, PartitionRef, SocketId};
use bytes::Bytes;

use super::{Owner, OwnerOutput};

/// Under pressure, a page that was edited within this time still stays.
const BUSY_MS: u64 = 2_000;

struct Use {
    at: u64,
    /// The last entry that changed the page.
    seq: u64,
}

#[derive(Default)]
pub(super) struct Residence {
    /// The objects of the absent pages, in order, each run with its page.
    runs: Vec<(RangeInclusive<Id>, Id)>,
    absent_bytes: u64,
    /// Of the pages that are loaded.
    uses: BTreeMap<Id, Use>,
    loading: BTreeMap<Id, Loading>,
}

#[derive(Default)]
struct Loading {
    waiting: Vec<SocketId>,
    /// What its chunks have added to the document so far.
    bytes: u64,
}

impl Residence {
    /// The size of what the document lacks, as the file limit counts.
    pub fn absent_bytes(&self) -> u64 {
        self.absent_bytes.saturating_sub(self.loading.values().map(|loading| loading.bytes).sum())
    }

    fn find(&self, id: Id) -> Option<Id> {
        let (run, page) = self.runs.get(self.runs.partition_point(|(run, _)| *run.end() < id))?;
        run.contains(&id).then_some(*page)
    }

    fn add_runs(&mut self, runs: impl Iterator<Item = (RangeInclusive<Id>, Id)>) {
        self.runs.extend(runs);
        self.runs.sort_by_key(|(run, _)| *run.start());
    }
}

impl Owner {
    /// `indexes` are those of the absent pages' partitions. The loaded pages count as changed.
    pub(super) fn take_up_residence(&mut self, indexes: Vec<(Partition, Index)>, now_ms: u64) {
        let runs = indexes.into_iter().flat_map(|(partition, index)| {
            index.ids.into_iter().filter_map(move |run| Some((run, partition.page()?)))
        });
        self.residence.add_runs(runs);
        let rows = self.upkeep.checkpoint.partitions.iter();
        let absent = rows.filter(|row| page_of(row).is_some_and(|page| self.document.is_absent(page)));
        self.residence.absent_bytes = absent.map(|row| row.bytes).sum();
        let seq = self.saving.saved;
        self.residence.uses =
            self.document.loaded_pages().map(|page| (page, Use { at: now_ms, seq })).collect();
    }

    /// Starts loading what the operations need. True if nothing is lacking.
    pub(super) fn has_pages_for(&mut self, socket: SocketId, operations: &[Operation], now_ms: u64) -> bool {
        let mut ready = true;
        for page in self.document.pages_needed(operations, |id| self.residence.find(id)) {
            if !self.document.is_absent(page) {
                self.residence.uses.entry(page).and_modify(|used| used.at = now_ms);
                continue;
            }
            ready = false;
            if !self.residence.loading.contains_key(&page) {
                let partitions = self.stored(page).cloned().collect();
                self.outputs.push_back(OwnerOutput::LoadPage { page, partitions });
            }
            let waiting = &mut self.residence.loading.entry(page).or_default().waiting;
            if !waiting.contains(&socket) {
                waiting.push(socket);
            }
        }
        ready
    }

    pub(super) fn note_changes(&mut self, effects: &[Effect], seq: u64, now_ms: u64) {
        for page in effects.iter().filter_map(|effect| Partition::from_wire(effect.partition).page()) {
            // The rules would have taken it for empty. Failing here closes the file with nothing journaled.
            assert!(!self.document.is_absent(page), "a batch has changed page {page}, which was not loaded");
            self.residence.uses.insert(page, Use { at: now_ms, seq });
        }
    }

    /// The owner takes a page a chunk at a time, so that batches for other pages go on in between.
    pub fn chunk_loaded(&mut self, partition: Partition, content: Bytes) -> Result<(), Damaged> {
        let Some(loading) = partition.page().and_then(|page| self.residence.loading.get_mut(&page)) else {
            return Ok(());
        };
        let before = self.document.bytes();
        let decoded = chunk::decode(&mut self.document, partition, content);
        loading.bytes += self.document.bytes() - before;
        decoded
    }

    /// All the page's chunks have been given, or `result` says why not.
    pub fn page_loaded(&mut self, page: Id, result: Result<(), String>, now_ms: u64) {
        let Some(Loading { waiting, .. }) = self.residence.loading.remove(&page) else { return };
        let (objects, bytes) =
            self.stored(page).fold((0, 0), |sum, row| (sum.0 + row.objects, sum.1 + row.bytes));
        let checked = result.and_then(|()| match self.document.check_page(page) {
            Ok(reached) if reached as u64 == objects => Ok(()),
            Ok(_) => Err("some of its objects are not connected to it".into()),
            Err(damaged) => Err(damaged.0),
        });
        if let Err(cause) = checked {
            self.document.unload(page);
            let cause = format!("page {page} cannot be loaded: {cause}");
            return waiting.into_iter().for_each(|socket| self.dismiss(socket, Advice::Unavailable, &cause));
        }
        self.document.set_absent(page, false);
        self.residence.runs.retain(|(_, other)| *other != page);
        self.residence.absent_bytes -= bytes;
        self.residence.uses.insert(page, Use { at: now_ms, seq: 0 });
    }

    /// The host is short of memory. Pages that are not being edited go, now or after a checkpoint.
    pub fn shed(&mut self, now_ms: u64) {
        self.drop_pages_unused_for(BUSY_MS.min(self.config.cold_ms), now_ms);
    }

    /// Returns when the next page will have gone cold.
    pub(super) fn drop_pages_unused_for(&mut self, unused_ms: u64, now_ms: u64) -> Option<u64> {
        // A batch that needs two pages must not lose the first while it waits for the second.
        if !self.ready.is_empty() || !self.residence.loading.is_empty() {
            return None;
        }
        let covered = self.upkeep.checkpoint.seq();
        let is_cold = |used: &Use| used.at.saturating_add(unused_ms) <= now_ms;
        let cold = self.residence.uses.extract_if(.., |_, used| is_cold(used) && used.seq <= covered);
        for page in cold.map(|(page, _)| page).collect::<Vec<_>>() {
            if self.document.get(page).is_some() && self.stored(page).next().is_some() {
                self.residence.absent_bytes += self.stored(page).map(|row| row.bytes).sum::<u64>();
                let runs = id_runs(self.document.unload(page));
                self.residence.add_runs(runs.into_iter().map(|run| (run, page)));
            }
        }
        if self.residence.uses.values().any(is_cold) {
            self.upkeep.hurry();
        }
        self.residence
            .uses
            .values()
            .map(|used| used.at.saturating_add(unused_ms))
            .filter(|&at| at > now_ms)
            .min()
    }

    fn stored(&self, page: Id) -> impl Iterator<Item = &PartitionRef> {
        self.upkeep.checkpoint.partitions.iter().filter(move |row| page_of(row) == Some(page))
    }
}

fn page_of(row: &PartitionRef) -> Option<Id> {
    Partition::from_wire(row.partition).page()
}
