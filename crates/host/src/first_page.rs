//! What a client with no copy of a file will fetch first. Told early, it saves six round trips.

use artel_document::{Hash, Id, Partition};
use artel_store::Error;

use crate::{Files, snapshot::read_indexes};

/// Enough to fill the link until the client knows what it needs.
const MOST_CHUNKS: usize = 12;

#[derive(Default)]
pub struct FirstBlobs {
    pub indexes: Vec<Hash>,
    pub chunks: Vec<Hash>,
}

impl Files {
    /// Of the page objects and of `page`, or else the first visible page, in the latest checkpoint.
    pub async fn first_blobs(&self, file: &str, page: Option<Id>) -> Result<FirstBlobs, Error> {
        let snapshot = self.snapshot_of(file, self.latest_checkpoint(file).await?, Vec::new());
        let outline = snapshot.with_pages(|_| false).await?;
        let page = page.or_else(|| outline.visible_pages().next().map(|page| page.id));
        let wanted = |partition: Partition| partition.page().is_none() || partition.page() == page;
        let mut first = FirstBlobs::default();
        for (_, hash, index) in read_indexes(self.blobs(), file, &snapshot.manifest, wanted).await? {
            first.indexes.push(hash);
            first.chunks.extend(index.chunks);
        }
        first.chunks.truncate(MOST_CHUNKS);
        Ok(first)
    }
}
