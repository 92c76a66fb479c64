//! The journal, blobs and checkpoints in memory, with the promises that the real stores make.

use std::{
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
};

use artel_document::{Damaged, Document, Hash, Index, Partition, encode_partitions, history::Source};
use artel_protocol::{Entry, Manifest, PartitionRef};
use artel_sync::{Replay, StorageError, indexes_of};
use bytes::Bytes;
use prost::Message;

pub(crate) struct Storage {
    pub lock: u64,
    /// Entry `n` is at index `n - 1`.
    entries: Vec<Entry>,
    pub trimmed: u64,
    /// Also those that were collected. A client may ask for any, and the trace has them all.
    blobs: BTreeMap<Hash, Bytes>,
    /// Those that are there, with when they were last written.
    pub written: BTreeMap<Hash, u64>,
    pub now: u64,
    pub checkpoint: Manifest,
    /// Earlier checkpoints that have not expired, with when each was superseded.
    pub superseded: Vec<(Manifest, u64)>,
    chunk_bytes: u64,
}

impl Storage {
    pub fn new(document: Document, chunk_bytes: u64) -> Storage {
        let (entries, blobs, written, checkpoint, superseded) = Default::default();
        let mut storage = Storage {
            lock: 0,
            entries,
            trimmed: 0,
            blobs,
            written,
            now: 0,
            checkpoint,
            superseded,
            chunk_bytes,
        };
        storage.checkpoint = storage.encode(Replay::starting_with(document, Vec::new()));
        storage
    }

    pub fn head(&self) -> u64 {
        self.entries.len() as u64
    }

    pub fn checkpoint_seq(&self) -> u64 {
        self.checkpoint.seq()
    }

    pub fn put(&mut self, content: Bytes) -> Bytes {
        let hash = Hash::of(&content);
        self.blobs.insert(hash, content);
        self.written.insert(hash, self.now);
        hash.to_bytes()
    }

    pub fn blob(&self, hash: &[u8]) -> Bytes {
        self.blobs.get(&Hash::from_bytes(hash).expect("a hash")).expect("a named blob is stored").clone()
    }

    pub fn whole(&self, entry: &Entry) -> Entry {
        match entry.blob.is_empty() {
            true => entry.clone(),
            false => Entry::decode(self.blob(&entry.blob)).expect("a blob holds its entry"),
        }
    }

    /// Returns the entries that are new, whole.
    pub fn append(&mut self, lock: u64, entries: Vec<Entry>) -> Result<Vec<Entry>, StorageError> {
        if lock != self.lock {
            return Err(StorageError::Fenced);
        }
        let head = self.head();
        for entry in entries.into_iter().filter(|entry| entry.seq > head) {
            assert_eq!(entry.seq, self.head() + 1, "an append leaves a gap");
            self.entries.push(entry);
        }
        Ok(self.entries[head as usize..].iter().map(|entry| self.whole(entry)).collect())
    }

    pub fn read(&self, after: u64, through: u64, bytes: usize) -> Vec<Entry> {
        let mut taken = 0;
        let fits = |entry: &&Entry| {
            let fits = taken < bytes && after >= self.trimmed;
            taken += entry.encoded_len();
            fits
        };
        self.entries[after as usize..through as usize].iter().take_while(fits).cloned().collect()
    }

    /// The latest checkpoint plus the journal up to `through`, for the partitions that `wanted` picks,
    /// knowing which the journal has touched.
    pub fn replay(&self, through: u64, wanted: impl Fn(Partition, &BTreeSet<Partition>) -> bool) -> Replay {
        let entries = self.entries.iter().take(through as usize).skip(self.checkpoint_seq() as usize);
        let entries: Vec<Entry> = entries.map(|entry| self.whole(entry)).collect();
        let touched = entries.iter().flat_map(Replay::touched_by).collect();
        let mut replay = self.open(&self.checkpoint, |partition| wanted(partition, &touched));
        for &partition in touched.iter().filter(|&&partition| wanted(partition, &touched)) {
            replay.include(partition, None);
        }
        entries.iter().for_each(|entry| replay.apply(entry).expect("saved entries apply"));
        replay
    }

    pub fn open(&self, manifest: &Manifest, wanted: impl Fn(Partition) -> bool) -> Replay {
        let mut replay = Replay::new(manifest.clone()).expect("a stored manifest");
        for (partition, hash, index) in self.indexes(manifest, wanted) {
            replay.include(partition, Some((hash, &index)));
            for chunk in index.chunks {
                replay.add_chunk(partition, self.blobs[&chunk].clone()).expect("a stored chunk");
            }
        }
        replay
    }

    pub fn indexes(
        &self,
        manifest: &Manifest,
        wanted: impl Fn(Partition) -> bool,
    ) -> Vec<(Partition, Hash, Index)> {
        let hashes = indexes_of(manifest)
            .expect("stored hashes")
            .into_iter()
            .filter(|&(partition, _)| wanted(partition));
        let index = |hash| Index::decode(self.blobs[&hash].clone()).expect("a stored index");
        hashes.map(|(partition, hash)| (partition, hash, index(hash))).collect()
    }

    pub fn untrimmed(&self) -> &[Entry] {
        &self.entries[self.trimmed as usize..]
    }

    pub fn publish(&mut self, manifest: Manifest) {
        self.assert_complete(&manifest);
        if manifest.seq() > self.checkpoint_seq() {
            self.superseded.push((std::mem::replace(&mut self.checkpoint, manifest), self.now));
        }
    }

    pub fn expire(&mut self, before: u64) {
        let trimmed = self.trimmed;
        self.superseded.retain(|(manifest, at)| *at >= before || manifest.seq() >= trimmed);
    }

    pub fn assert_complete(&self, manifest: &Manifest) {
        for (partition, hash, index) in self.indexes(manifest, |_| true) {
            let is_there = |hash| self.written.contains_key(hash);
            assert!(index.chunks.iter().chain([&hash]).all(is_there), "a blob of {partition:?} is missing");
        }
    }

    /// What a checkpoint of the document would have, with nothing written.
    pub fn partitions_of(&self, document: &Document) -> Vec<PartitionRef> {
        let Ok(rows) = encode_partitions(document, self.chunk_bytes, |_, _| Ok::<(), Infallible>(()));
        rows.into_iter().map(|(_, row)| row).collect()
    }

    pub fn all_blobs(&self) -> impl Iterator<Item = (&Hash, &Bytes)> {
        self.blobs.iter()
    }

    pub fn encode(&mut self, replay: Replay) -> Manifest {
        let Ok(manifest) = replay.checkpoint(self.chunk_bytes, |content| {
            self.put(content);
            Ok::<(), Infallible>(())
        });
        manifest
    }
}

impl Source for Storage {
    type Error = Damaged;

    fn read(&self, hash: Hash) -> Result<Bytes, Damaged> {
        match self.written.contains_key(&hash) {
            true => Ok(self.blobs[&hash].clone()),
            false => Err(Damaged(format!("blob {hash} was collected"))),
        }
    }
}
