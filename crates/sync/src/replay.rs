//! A checkpoint plus journal entries, for the partitions that the caller includes. It is how a file is
//! loaded, how a page is read, and how the next checkpoint is made without stopping the owner.

use std::collections::{BTreeMap, BTreeSet};

use artel_document::{
    Damaged, Document, Hash, Id, Index, Partition, check_format_version, chunk, encode_partitions,
};
use artel_protocol::{Entry, FORMAT_VERSION, Manifest, Mark, PartitionRef};
use bytes::Bytes;
use prost::Message;

use crate::ledger::Ledger;

pub struct Replay {
    pub(crate) base: Manifest,
    pub(crate) ledger: Ledger,
    /// The size of the entries since the checkpoint.
    pub(crate) tail_bytes: u64,
    document: Document,
    /// The stored partitions that are not included.
    left_out: BTreeMap<Partition, PartitionRef>,
    included: BTreeSet<Partition>,
    /// The blobs of the included partitions.
    known: BTreeSet<Hash>,
}

/// A manifest's partitions, with the hashes of their indexes.
pub fn indexes_of(manifest: &Manifest) -> Result<Vec<(Partition, Hash)>, Damaged> {
    let index = |row: &PartitionRef| Ok((Partition::from_wire(row.partition), Hash::from_bytes(&row.index)?));
    manifest.partitions.iter().map(index).collect()
}

impl Replay {
    pub fn new(base: Manifest) -> Result<Replay, Damaged> {
        check_format_version("a checkpoint", base.version)?;
        Ok(Replay::of(base, Document::default()))
    }

    /// A new file, which has no history. `stored` are further partitions whose blobs have been stored.
    pub fn starting_with(document: Document, stored: Vec<PartitionRef>) -> Replay {
        Replay::of(Manifest { version: FORMAT_VERSION, partitions: stored, ..Manifest::default() }, document)
    }

    fn of(mut base: Manifest, document: Document) -> Replay {
        Replay {
            left_out: base
                .partitions
                .iter()
                .map(|row| (Partition::from_wire(row.partition), row.clone()))
                .collect(),
            ledger: Ledger::take_from(&mut base),
            base,
            document,
            tail_bytes: 0,
            included: BTreeSet::new(),
            known: BTreeSet::new(),
        }
    }

    pub fn mark(&self) -> Mark {
        self.ledger.mark
    }

    pub fn includes(&self, partition: Partition) -> bool {
        self.included.contains(&partition)
    }

    pub fn touched_by(entry: &Entry) -> impl Iterator<Item = Partition> {
        entry.effects.iter().map(|effect| Partition::from_wire(effect.partition))
    }

    /// To be called before the first entry, with the partition's index if it has one. Its chunks follow.
    pub fn include(&mut self, partition: Partition, index: Option<(Hash, &Index)>) {
        self.included.insert(partition);
        self.left_out.remove(&partition);
        if let Some((hash, index)) = index {
            self.known.extend(index.chunks.iter().chain([&hash]));
        }
    }

    pub fn add_chunk(&mut self, partition: Partition, content: Bytes) -> Result<(), Damaged> {
        chunk::decode(&mut self.document, partition, content)
    }

    /// `entry` must be whole, not the stub of a blob.
    pub fn apply(&mut self, entry: &Entry) -> Result<(), Damaged> {
        check_format_version("a journal entry", entry.version)?;
        let expected = self.ledger.mark.seq + 1;
        if entry.seq != expected || !entry.blob.is_empty() {
            return Err(Damaged(format!("journal entry {expected} is missing")));
        }
        for (effect, partition) in entry.effects.iter().zip(Replay::touched_by(entry)) {
            if self.included.contains(&partition) {
                self.document.apply(effect)?;
            } else {
                // It is no longer as stored, and must not pass for an empty partition either.
                self.left_out.entry(partition).or_default();
            }
        }
        self.ledger.record(entry);
        self.tail_bytes += entry.encoded_len() as u64;
        Ok(())
    }

    /// The pages of which something was left out are absent from it.
    pub fn take_document(&mut self) -> Document {
        let mut document = std::mem::take(&mut self.document);
        let absent: Vec<Id> = self.left_out.keys().filter_map(|partition| partition.page()).collect();
        absent.into_iter().for_each(|page| document.set_absent(page, true));
        document
    }

    /// Stores the partitions of `part`, which has had the same entries, so that this one need not include them.
    pub fn absorb<E>(
        &mut self,
        part: Replay,
        chunk_bytes: u64,
        store: impl FnMut(Bytes) -> Result<(), E>,
    ) -> Result<(), E> {
        self.left_out.retain(|partition, _| !part.included.contains(partition));
        self.left_out.extend(part.store(chunk_bytes, store)?);
        Ok(())
    }

    /// Makes the next checkpoint, for which every partition that was touched must have been included or
    /// absorbed. `store` gets the blobs that the checkpoint before did not have.
    pub fn checkpoint<E>(
        mut self,
        chunk_bytes: u64,
        store: impl FnMut(Bytes) -> Result<(), E>,
    ) -> Result<Manifest, E> {
        assert!(self.left_out.values().all(|row| !row.index.is_empty()), "a changed partition was left out");
        self.left_out.extend(self.store(chunk_bytes, store)?);
        let partitions = self.left_out.into_values().collect();
        let mut manifest = Manifest { version: FORMAT_VERSION, partitions, ..Manifest::default() };
        self.ledger.write_to(&mut manifest);
        Ok(manifest)
    }

    fn store<E>(
        &self,
        chunk_bytes: u64,
        mut store: impl FnMut(Bytes) -> Result<(), E>,
    ) -> Result<Vec<(Partition, PartitionRef)>, E> {
        let store_new = |hash, content| if self.known.contains(&hash) { Ok(()) } else { store(content) };
        encode_partitions(&self.document, chunk_bytes, store_new)
    }
}
