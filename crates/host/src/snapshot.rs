//! A file at one saved point, whose pages are read on demand.

use std::{collections::BTreeSet, sync::Arc};

use artel_document::{Document, Hash, Id, Index, Partition, chunk};
use artel_protocol::{Entry, Manifest, effect};
use artel_store::{Blobs, Error, Shelf};
use artel_sync::{Replay, indexes_of};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use crate::files::compute;

const PARALLEL_CHUNKS: usize = 4;
const PARALLEL_INDEXES: usize = 16;

#[derive(Clone)]
pub struct Snapshot {
    pub(crate) blobs: Blobs,
    pub(crate) file: String,
    pub(crate) manifest: Arc<Manifest>,
    pub(crate) entries: Arc<[Entry]>,
    pub(crate) pages: Vec<Id>,
}

impl Snapshot {
    pub fn seq(&self) -> u64 {
        self.manifest.seq() + self.entries.len() as u64
    }

    /// In order, hidden ones too.
    pub fn pages(&self) -> Vec<Id> {
        self.pages.clone()
    }

    /// All the page objects, and the content of this one.
    pub async fn page(&self, page: Id) -> Result<Document, Error> {
        self.with_pages(|other| other == page).await
    }

    /// It may be false for equal content, since only what is stored is compared.
    pub fn has_same_page(&self, other: &Snapshot, page: Id) -> bool {
        let stored = |snapshot: &Snapshot| {
            let is_changed = snapshot.touched().iter().any(|partition| partition.page() == Some(page));
            let rows = snapshot.manifest.partitions.iter();
            let rows = rows.filter(|row| Partition::from_wire(row.partition).page() == Some(page));
            (!is_changed).then(|| Vec::from_iter(rows.cloned()))
        };
        stored(self).is_some_and(|rows| stored(other) == Some(rows))
    }

    /// All the page objects, and the content of the pages that these objects are, or are on.
    pub async fn around(&self, ids: &BTreeSet<Id>) -> Result<Document, Error> {
        let mut pages = ids.clone();
        for (partition, _, index) in read_indexes(&self.blobs, &self.file, &self.manifest, |_| true).await? {
            pages.extend(partition.page().filter(|_| ids.iter().any(|&id| index.contains(id))));
        }
        for effect in self.entries.iter().flat_map(|entry| &entry.effects) {
            if matches!(effect.kind, Some(effect::Kind::Insert(_)))
                && effect.id.is_some_and(|id| ids.contains(&id))
            {
                pages.extend(Partition::from_wire(effect.partition).page());
            }
        }
        self.with_pages(|page| pages.contains(&page)).await
    }

    pub async fn with_pages(&self, wanted: impl Fn(Id) -> bool) -> Result<Document, Error> {
        let document = self.replay(|partition| partition.page().is_none_or(&wanted)).await?.take_document();
        compute(move || Ok(document.check().map(|()| document)?)).await
    }

    /// Makes the checkpoint of this point, with one page in memory at a time. `store` gets its new blobs.
    pub(crate) async fn checkpoint(
        &self,
        store: impl Fn(Bytes) -> Result<(), Error> + Clone + Send + 'static,
    ) -> Result<Manifest, Error> {
        let touched = &self.touched();
        let touched_on =
            |page| move |partition: Partition| partition.page() == page && touched.contains(&partition);
        let mut whole = self.replay(touched_on(None)).await?;
        for page in BTreeSet::from_iter(touched.iter().filter_map(|partition| partition.page())) {
            let (part, store) = (self.replay(touched_on(Some(page))).await?, store.clone());
            whole = compute(move || whole.absorb(part, chunk::TARGET_BYTES, store).map(|()| whole)).await?;
        }
        compute(move || whole.checkpoint(chunk::TARGET_BYTES, store)).await
    }

    /// The partitions that have changed since the checkpoint.
    pub(crate) fn touched(&self) -> BTreeSet<Partition> {
        self.entries.iter().flat_map(Replay::touched_by).collect()
    }

    pub(crate) async fn replay(&self, wanted: impl Fn(Partition) -> bool) -> Result<Replay, Error> {
        let mut replay = Replay::new(Manifest::clone(&self.manifest))?;
        let indexes = read_indexes(&self.blobs, &self.file, &self.manifest, &wanted).await?;
        indexes.iter().for_each(|(partition, hash, index)| replay.include(*partition, Some((*hash, index))));
        self.touched()
            .into_iter()
            .filter(|&partition| wanted(partition))
            .for_each(|new| replay.include(new, None));
        let mut chunks = std::pin::pin!(read_chunks(&self.blobs, &self.file, indexes));
        while let Some((partition, content)) = chunks.try_next().await? {
            replay = compute(move || Ok(replay.add_chunk(partition, content).map(|()| replay)?)).await?;
        }
        let entries = self.entries.clone();
        compute(move || Ok(entries.iter().try_for_each(|entry| replay.apply(entry)).map(|()| replay)?)).await
    }
}

pub(crate) async fn read_indexes(
    blobs: &Blobs,
    file: &str,
    manifest: &Manifest,
    wanted: impl Fn(Partition) -> bool,
) -> Result<Vec<(Partition, Hash, Index)>, Error> {
    let mut hashes = indexes_of(manifest)?;
    hashes.retain(|&(partition, _)| wanted(partition));
    let read = |(partition, hash): (Partition, Hash)| async move {
        Ok::<_, Error>((partition, hash, Index::decode(blobs.content(file, Shelf::Data, hash).await?)?))
    };
    stream::iter(hashes).map(read).buffered(PARALLEL_INDEXES).try_collect().await
}

pub(crate) fn read_chunks<'a>(
    blobs: &'a Blobs,
    file: &'a str,
    indexes: Vec<(Partition, Hash, Index)>,
) -> impl Stream<Item = Result<(Partition, Bytes), Error>> + Send + 'a {
    let hashes = indexes
        .into_iter()
        .flat_map(|(partition, _, index)| index.chunks.into_iter().map(move |hash| (partition, hash)));
    let read = move |(partition, hash): (Partition, Hash)| async move {
        blobs.content(file, Shelf::Data, hash).await.map(|content| (partition, content))
    };
    stream::iter(hashes.collect::<Vec<_>>()).map(read).buffered(PARALLEL_CHUNKS)
}
