//! Loads what it takes to draw pages: their content, and the components that they use from other pages.

use std::collections::BTreeSet;

use artel_document::{Document, Id, Partition, chunk};
use artel_store::{Error, Shelf};

use crate::{Snapshot, files::compute, snapshot::read_indexes};

impl Snapshot {
    /// As [`Document::bytes`] counts, at the checkpoint.
    pub fn bytes_of(&self, pages: &[Id]) -> u64 {
        self.bytes_where(|partition| partition.page().is_some_and(|page| pages.contains(&page)))
    }

    pub fn has_content(&self, page: Id) -> bool {
        self.bytes_of(&[page]) > 0 || self.touched().iter().any(|partition| partition.page() == Some(page))
    }

    fn bytes_where(&self, wanted: impl Fn(Partition) -> bool) -> u64 {
        let rows = self.manifest.partitions.iter();
        rows.filter(|row| wanted(Partition::from_wire(row.partition))).map(|row| row.bytes).sum()
    }

    /// The page objects, and about `most_bytes` of one page as the checkpoint has it. It is only for
    /// looking at: some objects may lack their parent.
    pub async fn start_of(&self, page: Id, most_bytes: u64) -> Result<Document, Error> {
        let mut document = self.with_pages(|_| false).await?;
        let wanted = |partition: Partition| partition.page() == Some(page);
        for (partition, _, index) in read_indexes(&self.blobs, &self.file, &self.manifest, wanted).await? {
            let end = document.bytes() + most_bytes / 2;
            for hash in index.chunks {
                if document.bytes() >= end {
                    break;
                }
                let content = self.blobs.content(&self.file, Shelf::Data, hash).await?;
                document = compute(move || {
                    chunk::decode(&mut document, partition, content)?;
                    Ok(document)
                })
                .await?;
            }
        }
        Ok(document)
    }

    /// Adds the components that `needs` names, and those that these need, while `document` stays within
    /// `most_bytes`. Returns whether none was left out for that.
    pub async fn add_components(
        &self,
        mut document: Document,
        needs: impl Fn(&Document) -> BTreeSet<Id> + Clone + Send + 'static,
        most_bytes: u64,
    ) -> Result<(Document, bool), Error> {
        let is_shared = |partition: Partition| matches!(partition, Partition::Content { shared: true, .. });
        let indexes = read_indexes(&self.blobs, &self.file, &self.manifest, is_shared).await?;
        let (mut tried, mut is_whole) = (BTreeSet::new(), true);
        loop {
            let needs = needs.clone();
            let (mut missing, same) = compute(move || Ok((needs(&document), document))).await?;
            document = same;
            missing.retain(|&id| document.get(id).is_none());
            let stored = indexes.iter().filter(|(_, _, index)| missing.iter().any(|&id| index.contains(id)));
            let mut holders = Vec::from_iter(stored.map(|(partition, ..)| *partition));
            for effect in self.entries.iter().flat_map(|entry| &entry.effects) {
                if effect.id.is_some_and(|id| missing.contains(&id)) {
                    holders.push(Partition::from_wire(effect.partition));
                }
            }
            holders.retain(|&partition| is_shared(partition) && tried.insert(partition));
            if holders.is_empty() {
                return Ok((document, is_whole));
            }
            for holder in holders {
                // Of a page that is here, all that can be had is here.
                if holder
                    .page()
                    .is_some_and(|page| !document.is_absent(page) || !document.children(page).is_empty())
                {
                    continue;
                }
                if document.bytes() + self.bytes_where(|partition| partition == holder) > most_bytes {
                    is_whole = false;
                    continue;
                }
                let part = self.replay(|partition| partition == holder).await?.take_document();
                document = compute(move || Ok(document.absorb(&part).map(|()| document)?)).await?;
            }
        }
    }
}
