//! Reads parts of a stored state.

use std::collections::{BTreeMap, BTreeSet};

use artel_protocol::{Manifest, PartitionRef};

use super::Source;
use crate::{Damaged, Document, Hash, Id, Index, Partition, check_format_version, chunk};

pub(super) type Pages = BTreeSet<Id>;

pub struct Stored<'a, S> {
    source: &'a S,
    pub(super) rows: BTreeMap<Partition, &'a PartitionRef>,
}

impl<'a, S: Source> Stored<'a, S> {
    pub fn new(source: &'a S, manifest: &'a Manifest) -> Result<Stored<'a, S>, Damaged> {
        check_format_version("a checkpoint", manifest.version)?;
        let rows = manifest.partitions.iter().map(|row| (Partition::from_wire(row.partition), row));
        Ok(Stored { source, rows: rows.collect() })
    }

    /// Those that are not empty.
    pub fn partitions(&self) -> impl Iterator<Item = Partition> {
        self.rows.keys().copied()
    }

    pub fn index(&self, partition: Partition) -> Result<Index, S::Error> {
        let Some(row) = self.rows.get(&partition) else { return Ok(Index::default()) };
        Ok(Index::decode(self.source.read(Hash::from_bytes(&row.index)?)?)?)
    }

    pub fn add_chunk(&self, to: &mut Document, partition: Partition, chunk: Hash) -> Result<(), S::Error> {
        Ok(chunk::decode(to, partition, self.source.read(chunk)?)?)
    }

    /// All the page objects, and the content of these pages, checked against their indexes.
    pub fn pages(&self, wanted: &Pages) -> Result<Document, S::Error> {
        let mut document = Document::default();
        for (&partition, row) in &self.rows {
            if let Some(page) = partition.page().filter(|page| !wanted.contains(page)) {
                document.set_absent(page, true);
                continue;
            }
            let (index, before) = (self.index(partition)?, document.len());
            for &chunk in &index.chunks {
                self.add_chunk(&mut document, partition, chunk)?;
            }
            if (document.len() - before) as u64 != row.objects {
                return Err(Damaged("a partition has other objects than its checkpoint says".into()).into());
            }
        }
        document.check()?;
        Ok(document)
    }

    /// The pages that hold any of these objects, found without decoding a chunk.
    pub(super) fn pages_holding(&self, ids: BTreeSet<Id>) -> Result<Pages, S::Error> {
        let mut pages = Pages::new();
        for partition in self.partitions() {
            let Some(page) = partition.page().filter(|page| !pages.contains(page)) else { continue };
            if self.index(partition)?.ids.into_iter().any(|run| ids.range(run).next().is_some()) {
                pages.insert(page);
            }
        }
        Ok(pages)
    }

    pub(super) fn bytes_outside(&self, pages: &Pages) -> u64 {
        let outside = |partition: &Partition| partition.page().is_some_and(|page| !pages.contains(&page));
        self.rows.iter().filter(|(partition, _)| outside(partition)).map(|(_, row)| row.bytes).sum()
    }
}
