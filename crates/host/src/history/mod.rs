//! Versions and branches as they are stored, and what keeps stored files tidy and sound.

mod collect;
mod search;
mod verify;

use std::{collections::BTreeMap, time::Duration};

use artel_document::{Damaged, Hash, Id, history::Source};
use artel_meta::{NewVersion, Time, VersionKind, new_id};
use artel_protocol::{Entry, Manifest};
use artel_store::{Blobs, Error, Shelf};
use bytes::Bytes;
pub(crate) use collect::MetaClaims;
use prost::Message;
use tokio::runtime::Handle;
pub use verify::Verified;

use crate::{
    Files, Snapshot,
    files::{JOURNAL_PAGE_BYTES, compute, meta_failed},
};

/// With early broadcast, a client has seen changes that the journal gets a moment later.
const SAVE_POLL: Duration = Duration::from_millis(50);
const SAVE_POLLS: usize = 40;

/// A file's indexes and chunks, for code that runs off the runtime's threads.
pub struct Chunks {
    blobs: Blobs,
    file: String,
}

impl Source for Chunks {
    type Error = Error;

    fn read(&self, hash: Hash) -> Result<Bytes, Error> {
        Handle::current().block_on(self.blobs.content(&self.file, Shelf::Data, hash))
    }
}

pub fn decode_manifest(stored: Vec<u8>) -> Result<Manifest, Error> {
    Ok(Manifest::decode(Bytes::from(stored)).map_err(Damaged::from)?)
}

/// The objects alone, as the start of another history.
pub fn without_history(manifest: Manifest) -> Manifest {
    Manifest { mark: Some(Default::default()), sessions: Vec::new(), eras: Vec::new(), ..manifest }
}

impl Files {
    pub async fn with_chunks<T: Send + 'static>(
        &self,
        file: &str,
        work: impl FnOnce(&Chunks) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let chunks = Chunks { blobs: self.blobs().clone(), file: file.to_owned() };
        compute(move || work(&chunks)).await
    }

    /// The last saved change.
    pub async fn head(&self, file: &str) -> Result<u64, Error> {
        self.journal.head(file).await
    }

    /// A manifest of every change that was saved before the call. It is not published: the owner goes on
    /// from its own checkpoint, and the journal must not be trimmed past that.
    pub async fn capture(&self, file: &str) -> Result<Manifest, Error> {
        let mut tried = None;
        loop {
            let head = self.head(file).await?;
            match self.capture_at(file, head).await? {
                Some(manifest) => return Ok(manifest),
                // A checkpoint has overtaken it, and the journal was trimmed.
                None if tried.replace(head) != Some(head) => {}
                None => return Err(Error::Missing(format!("the journal up to entry {head}"))),
            }
        }
    }

    /// `None` if the journal does not reach `seq`, or no longer has what leads to it.
    pub async fn capture_at(&self, file: &str, seq: u64) -> Result<Option<Manifest>, Error> {
        let mut polls = 0;
        while self.head(file).await? < seq {
            if polls == SAVE_POLLS {
                return Ok(None);
            }
            polls += 1;
            tokio::time::sleep(SAVE_POLL).await;
        }
        let Some(base) = self.meta.state_through(file, seq).await.map_err(meta_failed)? else {
            return Ok(None);
        };
        let base = decode_manifest(base)?;
        match self.entries(file, base.seq(), seq).await? {
            Some(entries) => self.advance(file, base, entries, self.blob_writer(file)).await.map(Some),
            None => Ok(None),
        }
    }

    /// Whole. `None` if some have been trimmed.
    async fn entries(&self, file: &str, after: u64, through: u64) -> Result<Option<Vec<Entry>>, Error> {
        let mut entries = Vec::new();
        while after + (entries.len() as u64) < through {
            let page =
                self.journal.read(file, after + entries.len() as u64, through, JOURNAL_PAGE_BYTES).await?;
            if page.is_empty() {
                return Ok(None);
            }
            for entry in page {
                entries.push(self.whole_entry(file, entry).await?);
            }
        }
        Ok(Some(entries))
    }

    async fn advance(
        &self,
        file: &str,
        base: Manifest,
        entries: Vec<Entry>,
        store: impl Fn(Bytes) -> Result<(), Error> + Clone + Send + 'static,
    ) -> Result<Manifest, Error> {
        if entries.is_empty() {
            return Ok(base);
        }
        self.snapshot_of(file, base, entries).checkpoint(store).await
    }

    pub(crate) fn snapshot_of(&self, file: &str, manifest: Manifest, entries: Vec<Entry>) -> Snapshot {
        let (blobs, file) = (self.blobs().clone(), file.to_owned());
        Snapshot { blobs, file, manifest: manifest.into(), entries: entries.into(), pages: Vec::new() }
    }

    pub async fn version(&self, file: &str, id: &str) -> Result<Snapshot, Error> {
        let stored = self.meta.version_manifest(file, id).await.map_err(meta_failed)?;
        let manifest = decode_manifest(stored.ok_or_else(|| Error::Missing("the version".into()))?)?;
        let mut snapshot = self.snapshot_of(file, manifest, Vec::new());
        snapshot.pages = snapshot.with_pages(|_| false).await?.children(Id::ROOT).to_vec();
        Ok(snapshot)
    }

    /// Its authors are those whose sessions have got further than in the version before.
    pub async fn pin(&self, file: &str, version: &NewVersion<'_>, manifest: &Manifest) -> Result<(), Error> {
        let earlier = self.version_through(file, manifest.seq(), version.id).await?.unwrap_or_default();
        let earlier: BTreeMap<u32, u64> =
            earlier.sessions.iter().map(|row| (row.session, row.last_batch)).collect();
        let moved_on =
            manifest.sessions.iter().filter(|row| earlier.get(&row.session) != Some(&row.last_batch));
        let sessions: Vec<u32> = moved_on.map(|row| row.session).collect();
        let state = (manifest.seq(), &manifest.encode_to_vec()[..]);
        self.meta.put_version(file, version, state, &sessions).await.map_err(meta_failed)
    }

    async fn version_through(&self, file: &str, seq: u64, except: &str) -> Result<Option<Manifest>, Error> {
        self.meta
            .version_through(file, seq, except)
            .await
            .map_err(meta_failed)?
            .map(decode_manifest)
            .transpose()
    }

    /// Returns false if the latest version has the same objects.
    pub async fn take_automatic_version(&self, file: &str, now: Time) -> Result<bool, Error> {
        let manifest = self.capture(file).await?;
        let latest = self.version_through(file, manifest.seq(), "").await?;
        if latest.is_some_and(|latest| latest.partitions == manifest.partitions) {
            return Ok(false);
        }
        let (id, kind) = (&new_id(), VersionKind::Automatic);
        let version = NewVersion { id, kind, name: None, created_by: None, created_at: now };
        self.pin(file, &version, &manifest).await.map(|()| true)
    }

    /// The state right before the entry `seq`, if that is this session's batch and the journal still has it.
    pub async fn state_before(
        &self,
        file: &str,
        seq: u64,
        batch: (u32, u64),
    ) -> Result<Option<Manifest>, Error> {
        let before = seq.saturating_sub(1);
        match self.journal.read(file, before, seq, 1).await?.first() {
            Some(entry) if (entry.session, entry.batch) == batch => self.capture_at(file, before).await,
            _ => Ok(None),
        }
    }

    /// Starts the branch from the chunks of `base`, which are its main file's. Nothing is copied.
    pub async fn start_branch(&self, branch: &str, base: &Manifest) -> Result<(), Error> {
        self.journal.create(branch, 0).await?;
        self.meta.publish_checkpoint(branch, 0, &base.encode_to_vec()).await.map_err(meta_failed)
    }
}
