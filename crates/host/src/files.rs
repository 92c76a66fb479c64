//! Files as they are stored: a checkpoint, and the journal after it. None of this needs an owner.

use std::sync::Arc;

use artel_document::{Damaged, Document, Hash, Id, Partition, chunk};
use artel_meta::Meta;
use artel_protocol::{Entry, Manifest};
use artel_store::{Blobs, Error, Journal, Shelf};
use artel_sync::Replay;
use futures_util::{StreamExt, TryStreamExt, stream};
use prost::Message;
use tokio::runtime::Handle;

const JOURNAL_PAGE_BYTES: usize = 4 << 20;
const PARALLEL_READS: usize = 4;

#[derive(Clone)]
pub struct Files {
    pub(crate) meta: Meta,
    pub(crate) journal: Arc<dyn Journal>,
    blobs: Blobs,
}

/// A file at one saved point, whose pages are read on demand.
#[derive(Clone)]
pub struct Snapshot {
    files: Files,
    file: String,
    manifest: Arc<Manifest>,
    entries: Arc<[Entry]>,
    pages: Vec<Id>,
}

impl Files {
    pub fn new(meta: Meta, journal: Arc<dyn Journal>, blobs: Blobs) -> Files {
        Files { meta, journal, blobs }
    }

    pub fn blobs(&self) -> &Blobs {
        &self.blobs
    }

    pub async fn create(&self, file: &str, document: Document) -> Result<(), Error> {
        self.journal.create(file).await?;
        self.publish(file, Replay::starting_with(document)).await.map(drop)
    }

    /// The copy has the same objects and images, and none of the history.
    pub async fn duplicate(&self, from: &str, to: &str) -> Result<(), Error> {
        let document = self.snapshot(from).await?.whole().await?;
        self.blobs.copy_shelf(from, to, Shelf::Assets).await?;
        self.create(to, document).await
    }

    /// Removes the journal, which stops any owner, and the blobs.
    pub async fn purge(&self, file: &str) -> Result<(), Error> {
        self.journal.remove(file).await?;
        self.blobs.remove_file(file).await
    }

    /// It holds every change that was saved before the call.
    pub async fn snapshot(&self, file: &str) -> Result<Snapshot, Error> {
        let mut snapshot = self.read(file, None).await?;
        let pages = snapshot.replay(|partition| partition == Partition::Pages).await?.into_document();
        snapshot.pages = pages.children(Id::ROOT).to_vec();
        Ok(snapshot)
    }

    /// Takes the file from any other owner, and reads it whole.
    pub(crate) async fn take_over(&self, file: &str, lock: u64) -> Result<Replay, Error> {
        self.journal.lock(file, lock).await?;
        self.read(file, None).await?.replay(|_| true).await
    }

    /// Makes the checkpoint from storage alone, so the owner goes on meanwhile.
    pub(crate) async fn checkpoint(&self, file: &str, through: u64) -> Result<Manifest, Error> {
        let snapshot = self.read(file, Some(through)).await?;
        let touched: std::collections::BTreeSet<_> =
            snapshot.entries.iter().flat_map(Replay::touched_by).collect();
        self.publish(file, snapshot.replay(|partition| touched.contains(&partition)).await?).await
    }

    pub(crate) async fn whole_entry(&self, file: &str, entry: Entry) -> Result<Entry, Error> {
        if entry.blob.is_empty() {
            return Ok(entry);
        }
        let content = self.blobs.content(file, Shelf::Data, Hash::from_bytes(&entry.blob)?).await?;
        compute(move || Ok(Entry::decode(content).map_err(Damaged::from)?)).await
    }

    async fn publish(&self, file: &str, replay: Replay) -> Result<Manifest, Error> {
        let (blobs, name, seq) = (self.blobs.clone(), file.to_owned(), replay.mark().seq);
        let store =
            move |content| Handle::current().block_on(blobs.put(&name, Shelf::Data, content)).map(drop);
        let manifest = compute(move || replay.checkpoint(chunk::TARGET_BYTES, store)).await?;
        self.meta.publish_checkpoint(file, seq, &manifest.encode_to_vec()).await.map_err(meta_failed)?;
        Ok(manifest)
    }

    async fn latest_checkpoint(&self, file: &str) -> Result<Manifest, Error> {
        let stored = self.meta.latest_checkpoint(file).await.map_err(meta_failed)?;
        let stored = stored.ok_or_else(|| Error::Missing("the file's checkpoint".into()))?;
        Ok(Manifest::decode(bytes::Bytes::from(stored)).map_err(Damaged::from)?)
    }

    /// The latest checkpoint and the entries after it, up to `through` or to the journal's end.
    async fn read(&self, file: &str, through: Option<u64>) -> Result<Snapshot, Error> {
        let mut manifest = self.latest_checkpoint(file).await?;
        let head = self.journal.head(file).await?;
        let mut entries = Vec::new();
        loop {
            let at = manifest.mark.unwrap_or_default().seq + entries.len() as u64;
            if at >= through.unwrap_or(head) {
                if at > head && at > self.journal.head(file).await? {
                    return Err(Damaged(format!(
                        "the journal ends at {head}, before the checkpoint at {at}"
                    ))
                    .into());
                }
                let (files, file) = (self.clone(), file.to_owned());
                return Ok(Snapshot {
                    files,
                    file,
                    manifest: manifest.into(),
                    entries: entries.into(),
                    pages: vec![],
                });
            }
            let page = self.journal.read(file, at, through.unwrap_or(head), JOURNAL_PAGE_BYTES).await?;
            if page.is_empty() {
                // Trimmed meanwhile, if a newer checkpoint covers it. Otherwise it is lost.
                manifest = self.latest_checkpoint(file).await?;
                entries.clear();
                if manifest.mark.unwrap_or_default().seq <= at {
                    return Err(Error::Missing(format!("journal entry {}", at + 1)));
                }
            }
            for entry in page {
                entries.push(self.whole_entry(file, entry).await?);
            }
        }
    }
}

impl Snapshot {
    pub fn seq(&self) -> u64 {
        self.manifest.mark.unwrap_or_default().seq + self.entries.len() as u64
    }

    /// In order, hidden ones too.
    pub fn pages(&self) -> Vec<Id> {
        self.pages.clone()
    }

    /// All the page objects, and the content of this one.
    pub async fn page(&self, page: Id) -> Result<Document, Error> {
        checked(self.replay(|partition| partition.page().is_none_or(|other| other == page)).await?).await
    }

    pub async fn whole(&self) -> Result<Document, Error> {
        checked(self.replay(|_| true).await?).await
    }

    async fn replay(&self, wanted: impl Fn(Partition) -> bool) -> Result<Replay, Error> {
        let mut replay = Replay::new(Manifest::clone(&self.manifest))?;
        let partitions =
            replay.stored_partitions().into_iter().chain(self.entries.iter().flat_map(Replay::touched_by));
        let chunks = replay.include(partitions.filter(|&partition| wanted(partition)))?;
        let fetch = |(partition, hash): (Partition, Hash)| async move {
            self.files.blobs.content(&self.file, Shelf::Data, hash).await.map(|content| (partition, content))
        };
        let mut contents = stream::iter(chunks).map(fetch).buffered(PARALLEL_READS);
        while let Some((partition, content)) = contents.try_next().await? {
            replay = compute(move || Ok(replay.add_chunk(partition, content).map(|()| replay)?)).await?;
        }
        let entries = self.entries.clone();
        compute(move || Ok(entries.iter().try_for_each(|entry| replay.apply(entry)).map(|()| replay)?)).await
    }
}

async fn checked(replay: Replay) -> Result<Document, Error> {
    let document = replay.into_document();
    compute(move || Ok(document.check().map(|()| document)?)).await
}

/// Runs work whose time grows with the file away from the threads that serve sockets.
pub(crate) async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::failed("server", error))?
}

pub(crate) fn meta_failed(error: artel_meta::Error) -> Error {
    Error::failed("metadata database", error)
}
