//! Files as they are stored: a checkpoint, and the journal after it. None of this needs an owner.

use std::{collections::BTreeSet, sync::Arc};

use artel_document::{Damaged, Document, Hash, Id, Partition, chunk, encode_partitions};
use artel_meta::{Meta, NewVersion, Time, VersionKind, new_id};
use artel_protocol::{Entry, Manifest, PartitionRef, main_of};
use artel_store::{Blobs, Error, Journal, Shelf};
use artel_sync::Replay;
use bytes::Bytes;
use prost::Message;
use tokio::runtime::Handle;

use crate::{Snapshot, decode_manifest, history::MetaClaims};

pub(crate) const JOURNAL_PAGE_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub struct Files {
    pub(crate) meta: Meta,
    pub(crate) journal: Arc<dyn Journal>,
    blobs: Blobs,
}

/// A file that is written a page at a time, so that it is never in memory whole.
pub struct NewFile {
    files: Files,
    file: String,
    stored: Vec<PartitionRef>,
}

impl NewFile {
    /// Stores the content of the pages in `document`.
    pub async fn add_pages(&mut self, document: Document) -> Result<(), Error> {
        let store = self.files.blob_writer(&self.file);
        let encode = move || encode_partitions(&document, chunk::TARGET_BYTES, |_, content| store(content));
        let partitions = compute(encode).await?.into_iter();
        self.stored
            .extend(partitions.filter(|(partition, _)| *partition != Partition::Pages).map(|(_, row)| row));
        Ok(())
    }

    /// Takes a page's content from another state of the same file.
    pub fn add_page_of(&mut self, other: &NewFile, page: Id) {
        let rows = other.stored.iter().filter(|row| Partition::from_wire(row.partition).page() == Some(page));
        self.stored.extend(rows.cloned());
    }

    /// `document` has all the page objects, and the content of those that have not been added.
    pub async fn finish(self, document: Document) -> Result<(), Error> {
        self.files.journal.create(&self.file, 0).await?;
        let manifest = self.store(document).await?;
        self.files.publish(&self.file, &manifest).await
    }

    async fn store(&self, document: Document) -> Result<Manifest, Error> {
        let (store, replay) =
            (self.files.blob_writer(&self.file), Replay::starting_with(document, self.stored.clone()));
        compute(move || replay.checkpoint(chunk::TARGET_BYTES, store)).await
    }

    /// As [`NewFile::finish`], but what was written is an old version of a file that exists.
    pub async fn finish_as_version(
        self,
        document: Document,
        name: Option<String>,
        created_at: Time,
    ) -> Result<(), Error> {
        let manifest = self.store(document).await?;
        let (id, name) = (&new_id(), name.as_deref());
        let version = NewVersion { id, kind: VersionKind::Imported, name, created_by: None, created_at };
        self.files.pin(&self.file, &version, &manifest).await
    }
}

impl Files {
    pub fn new(meta: Meta, journal: Arc<dyn Journal>, blobs: Blobs) -> Files {
        Files { blobs: blobs.heeding(Arc::new(MetaClaims(meta.clone()))), meta, journal }
    }

    pub fn blobs(&self) -> &Blobs {
        &self.blobs
    }

    pub async fn create(&self, file: &str, document: Document) -> Result<(), Error> {
        self.begin(file).finish(document).await
    }

    pub fn begin(&self, file: &str) -> NewFile {
        NewFile { files: self.clone(), file: file.to_owned(), stored: Vec::new() }
    }

    /// The copy has the same objects and images, and none of the history.
    pub async fn duplicate(&self, from: &str, to: &str) -> Result<(), Error> {
        let (snapshot, mut copy) = (self.snapshot(from).await?, self.begin(to));
        for page in snapshot.pages() {
            copy.add_pages(snapshot.page(page).await?).await?;
        }
        self.blobs.copy_shelf(from, to, Shelf::Assets).await?;
        copy.finish(snapshot.with_pages(|_| false).await?).await
    }

    /// The hashes of the images and videos that a file and its branches have.
    pub async fn images(&self, file: &str) -> Result<BTreeSet<Hash>, Error> {
        Ok(self.blobs.list(file, Shelf::Assets).await?.into_iter().map(|(hash, _)| hash).collect())
    }

    /// Gives each stored image a record in the metadata, unless it has one.
    pub async fn record_images(&self, file: &str) -> Result<(), Error> {
        let hashes = Vec::from_iter(self.images(file).await?.iter().map(Hash::to_string));
        if hashes.is_empty() {
            return Ok(());
        }
        self.meta.note_hashes(main_of(file), &hashes).await.map_err(meta_failed)
    }

    /// Removes the journal, which stops any owner, the blobs, and what is stored of the file's branches.
    pub async fn purge(&self, file: &str) -> Result<(), Error> {
        for branch in self.meta.stored_branches(file).await.map_err(meta_failed)? {
            self.journal.remove(&branch).await?;
            self.meta.forget_checkpoints(&branch).await.map_err(meta_failed)?;
        }
        self.journal.remove(file).await?;
        self.blobs.remove_file(file).await
    }

    /// It holds every change that was saved before the call.
    pub async fn snapshot(&self, file: &str) -> Result<Snapshot, Error> {
        let mut snapshot = self.read(file, None).await?;
        snapshot.pages = snapshot.with_pages(|_| false).await?.children(Id::ROOT).to_vec();
        Ok(snapshot)
    }

    /// Gives another journal the entries that the latest checkpoint lacks. The file must have no owner.
    pub async fn copy_journal(&self, file: &str, to: &dyn Journal) -> Result<(), Error> {
        let mut at = self.latest_checkpoint(file).await?.seq();
        let head = self.journal.head(file).await?;
        to.remove(file).await?;
        to.create(file, at).await?;
        while at < head {
            let entries = self.journal.read(file, at, head, JOURNAL_PAGE_BYTES).await?;
            at = entries.last().ok_or_else(|| Error::Missing(format!("journal entry {}", at + 1)))?.seq;
            to.append(file, 0, entries).await?;
        }
        Ok(())
    }

    /// Makes the checkpoint from storage alone, so the owner goes on meanwhile.
    pub(crate) async fn checkpoint(&self, file: &str, through: u64) -> Result<Manifest, Error> {
        let manifest = self.read(file, Some(through)).await?.checkpoint(self.blob_writer(file)).await?;
        self.publish(file, &manifest).await.map(|()| manifest)
    }

    pub(crate) async fn whole_entry(&self, file: &str, entry: Entry) -> Result<Entry, Error> {
        if entry.blob.is_empty() {
            return Ok(entry);
        }
        let content = self.blobs.content(file, Shelf::Data, Hash::from_bytes(&entry.blob)?).await?;
        compute(move || Ok(Entry::decode(content).map_err(Damaged::from)?)).await
    }

    /// For use off the runtime's threads.
    pub(crate) fn blob_writer(&self, file: &str) -> impl Fn(Bytes) -> Result<(), Error> + Clone + use<> {
        let (blobs, file) = (self.blobs.clone(), file.to_owned());
        move |content| Handle::current().block_on(blobs.put(&file, Shelf::Data, content)).map(drop)
    }

    async fn publish(&self, file: &str, manifest: &Manifest) -> Result<(), Error> {
        self.meta
            .publish_checkpoint(file, manifest.seq(), &manifest.encode_to_vec())
            .await
            .map_err(meta_failed)
    }

    pub(crate) async fn latest_checkpoint(&self, file: &str) -> Result<Manifest, Error> {
        let stored = self.meta.latest_checkpoint(file).await.map_err(meta_failed)?;
        decode_manifest(stored.ok_or_else(|| Error::Missing("the file's checkpoint".into()))?)
    }

    /// The latest checkpoint and the entries after it, up to `through` or to the journal's end.
    pub(crate) async fn read(&self, file: &str, through: Option<u64>) -> Result<Snapshot, Error> {
        let mut manifest = self.latest_checkpoint(file).await?;
        let head = self.journal.head(file).await?;
        let mut entries = Vec::new();
        loop {
            let at = manifest.seq() + entries.len() as u64;
            if at >= through.unwrap_or(head) {
                if at > head && at > self.journal.head(file).await? {
                    return Err(Damaged(format!(
                        "the journal ends at {head}, before the checkpoint at {at}"
                    ))
                    .into());
                }
                return Ok(self.snapshot_of(file, manifest, entries));
            }
            let page = self.journal.read(file, at, through.unwrap_or(head), JOURNAL_PAGE_BYTES).await?;
            if page.is_empty() {
                // Trimmed meanwhile, if a newer checkpoint covers it. Otherwise it is lost.
                manifest = self.latest_checkpoint(file).await?;
                entries.clear();
                if manifest.seq() <= at {
                    return Err(Error::Missing(format!("journal entry {}", at + 1)));
                }
            }
            for entry in page {
                entries.push(self.whole_entry(file, entry).await?);
            }
        }
    }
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
