//! The journal, blobs and checkpoints in memory, with the promises that the real stores make.

use std::{collections::BTreeMap, convert::Infallible};

use artel_document::{Document, Hash, Partition};
use artel_protocol::{Entry, Manifest};
use artel_sync::{Replay, StorageError};
use bytes::Bytes;
use prost::Message;

pub(crate) struct Storage {
    pub lock: u64,
    /// Entry `n` is at index `n - 1`.
    entries: Vec<Entry>,
    pub trimmed: u64,
    blobs: BTreeMap<Hash, Bytes>,
    pub checkpoint: Manifest,
    chunk_bytes: u64,
}

impl Storage {
    pub fn new(document: Document, chunk_bytes: u64) -> Storage {
        let (entries, blobs, checkpoint) = Default::default();
        let mut storage = Storage { lock: 0, entries, trimmed: 0, blobs, checkpoint, chunk_bytes };
        storage.checkpoint = storage.encode(Replay::starting_with(document));
        storage
    }

    pub fn head(&self) -> u64 {
        self.entries.len() as u64
    }

    pub fn checkpoint_seq(&self) -> u64 {
        self.checkpoint.mark.unwrap_or_default().seq
    }

    pub fn put(&mut self, content: Bytes) -> Bytes {
        let hash = Hash::of(&content);
        self.blobs.insert(hash, content);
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

    /// The latest checkpoint plus the journal, for all partitions or for those that changed.
    pub fn replay(&self, through: u64, everything: bool) -> Replay {
        let mut replay = Replay::new(self.checkpoint.clone()).expect("a stored manifest");
        if everything {
            self.include(&mut replay, |replay| replay.stored_partitions());
        }
        for entry in self.entries.iter().take(through as usize).skip(self.checkpoint_seq() as usize) {
            let entry = self.whole(entry);
            self.include(&mut replay, |_| Replay::touched_by(&entry).collect());
            replay.apply(&entry).expect("saved entries apply");
        }
        replay
    }

    pub fn document_of(&self, manifest: Manifest) -> Document {
        let mut replay = Replay::new(manifest).expect("a stored manifest");
        self.include(&mut replay, |replay| replay.stored_partitions());
        replay.into_document()
    }

    pub fn encode(&mut self, replay: Replay) -> Manifest {
        let Ok(manifest) = replay.checkpoint(self.chunk_bytes, |content| {
            self.put(content);
            Ok::<(), Infallible>(())
        });
        manifest
    }

    fn include(&self, replay: &mut Replay, partitions: impl FnOnce(&Replay) -> Vec<Partition>) {
        let partitions = partitions(replay);
        for (partition, hash) in replay.include(partitions).expect("stored hashes") {
            replay.add_chunk(partition, self.blobs[&hash].clone()).expect("a stored chunk");
        }
    }
}
