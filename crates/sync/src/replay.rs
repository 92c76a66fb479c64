//! A checkpoint plus journal entries, for the partitions that the caller includes. It is how a file is
//! loaded, how a page is read, and how the next checkpoint is made without stopping the owner.

use std::collections::{BTreeMap, BTreeSet};

use artel_document::{Damaged, Document, Hash, Partition, check_format_version, chunk};
use artel_protocol::{ChunkRef, Entry, FORMAT_VERSION, Manifest, Mark, PartitionChunks};
use bytes::Bytes;
use prost::Message;

use crate::ledger::Ledger;

pub struct Replay {
    pub(crate) base: Manifest,
    pub(crate) ledger: Ledger,
    pub(crate) document: Document,
    /// The size of the entries since the checkpoint.
    pub(crate) tail_bytes: u64,
    chunks: BTreeMap<Partition, Vec<ChunkRef>>,
    included: BTreeSet<Partition>,
}

impl Replay {
    pub fn new(mut base: Manifest) -> Result<Replay, Damaged> {
        check_format_version("a checkpoint", base.version)?;
        let chunks =
            base.partitions.iter().map(|row| (Partition::from_wire(row.partition), row.chunks.clone()));
        Ok(Replay {
            chunks: chunks.collect(),
            ledger: Ledger::take_from(&mut base),
            base,
            document: Document::default(),
            tail_bytes: 0,
            included: BTreeSet::new(),
        })
    }

    /// A new file, which has no history.
    pub fn starting_with(document: Document) -> Replay {
        let mut base = Manifest { version: FORMAT_VERSION, ..Manifest::default() };
        let ledger = Ledger::take_from(&mut base);
        Replay { base, ledger, document, tail_bytes: 0, chunks: BTreeMap::new(), included: BTreeSet::new() }
    }

    pub fn mark(&self) -> Mark {
        self.ledger.mark
    }

    pub fn into_document(self) -> Document {
        self.document
    }

    pub fn stored_partitions(&self) -> Vec<Partition> {
        self.chunks.keys().copied().collect()
    }

    pub fn touched_by(entry: &Entry) -> impl Iterator<Item = Partition> {
        entry.effects.iter().map(|effect| Partition::from_wire(effect.partition))
    }

    /// Returns the chunks to be added before the next entry. A partition must be included before the
    /// first entry that touches it, or never.
    pub fn include(
        &mut self,
        partitions: impl IntoIterator<Item = Partition>,
    ) -> Result<Vec<(Partition, Hash)>, Damaged> {
        let mut wanted = Vec::new();
        for partition in partitions.into_iter().filter(|&partition| self.included.insert(partition)) {
            for chunk in self.chunks.remove(&partition).unwrap_or_default() {
                wanted.push((partition, Hash::from_bytes(&chunk.hash)?));
            }
        }
        Ok(wanted)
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
            }
        }
        self.ledger.record(entry);
        self.tail_bytes += entry.encoded_len() as u64;
        Ok(())
    }

    /// Makes the next checkpoint, for which every partition that was touched must have been included.
    /// `store` gets the chunks that the checkpoint before did not have.
    pub fn checkpoint<E>(
        mut self,
        chunk_bytes: u64,
        mut store: impl FnMut(Bytes) -> Result<(), E>,
    ) -> Result<Manifest, E> {
        let known: BTreeSet<&Bytes> =
            self.base.partitions.iter().flat_map(|row| &row.chunks).map(|chunk| &chunk.hash).collect();
        chunk::encode(&self.document, chunk_bytes, |chunk::Encoded { partition, objects, bytes }| {
            let chunk = ChunkRef { hash: Hash::of(&bytes).to_bytes(), objects, bytes: bytes.len() as u64 };
            if !known.contains(&chunk.hash) {
                store(bytes)?;
            }
            self.chunks.entry(partition).or_default().push(chunk);
            Ok(())
        })?;
        let rows = self.chunks.into_iter();
        let partitions =
            rows.map(|(partition, chunks)| PartitionChunks { partition: partition.to_wire(), chunks });
        let mut manifest =
            Manifest { version: FORMAT_VERSION, partitions: partitions.collect(), ..Manifest::default() };
        self.ledger.write_to(&mut manifest);
        Ok(manifest)
    }
}
