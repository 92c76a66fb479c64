//! What the collector needs of blobs, and how a writer keeps out of its way.
//!
//! The collector claims a blob, looks once more at when it was written, deletes it and lets go. A writer
//! writes, waits until there is no claim, and looks whether the blob is there. So either the collector sees
//! the write, or the writer sees the deletion and writes again. Neither rests on a clock.

use std::{sync::Arc, time::Duration};

use artel_document::Hash;
use async_trait::async_trait;
use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};

use crate::{
    Blobs, Error, Shelf,
    blobs::{failed, path, shelf_path},
};

const CLAIM_POLL: Duration = Duration::from_millis(50);
const CLAIM_POLLS: usize = 200;

#[async_trait]
pub trait Claims: Send + Sync {
    async fn is_claimed(&self, file: &str, shelf: Shelf, hash: Hash) -> Result<bool, Error>;
}

fn written_at(blob: &ObjectMeta) -> u64 {
    blob.last_modified.timestamp_millis().max(0).unsigned_abs()
}

impl Blobs {
    pub fn heeding(mut self, claims: Arc<dyn Claims>) -> Blobs {
        self.claims = Some(claims);
        self
    }

    pub(crate) async fn write(
        &self,
        file: &str,
        shelf: Shelf,
        hash: Hash,
        stored: Bytes,
    ) -> Result<(), Error> {
        let mut polls = 0;
        loop {
            self.store.put(&path(file, shelf, hash), stored.clone().into()).await.map_err(failed)?;
            let Some(claims) = &self.claims else { return Ok(()) };
            while polls < CLAIM_POLLS && claims.is_claimed(file, shelf, hash).await? {
                polls += 1;
                tokio::time::sleep(CLAIM_POLL).await;
            }
            if polls >= CLAIM_POLLS {
                return Err(failed(std::io::Error::other(format!("the collector holds on to blob {hash}"))));
            }
            if self.written_at(file, shelf, hash).await?.is_some() {
                return Ok(());
            }
            polls += 1;
        }
    }

    /// In Unix milliseconds. `None` if it is not there.
    pub async fn written_at(&self, file: &str, shelf: Shelf, hash: Hash) -> Result<Option<u64>, Error> {
        match self.store.head(&path(file, shelf, hash)).await {
            Ok(blob) => Ok(Some(written_at(&blob))),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(failed(error)),
        }
    }

    /// The blobs of a file and its branches, each with when it was written.
    pub async fn list(&self, file: &str, shelf: Shelf) -> Result<Vec<(Hash, u64)>, Error> {
        let named = async |blob: ObjectMeta| {
            let hash = blob.location.filename().and_then(|name| name.parse().ok());
            Ok(hash.map(|hash| (hash, written_at(&blob))))
        };
        self.store
            .list(Some(&shelf_path(file, shelf)))
            .try_filter_map(named)
            .try_collect()
            .await
            .map_err(failed)
    }

    /// Removes the smaller sizes, named `HASH-EDGE`, of the images that `gone` picks.
    pub async fn remove_sizes(&self, file: &str, gone: impl Fn(Hash) -> bool) -> Result<(), Error> {
        let mut blobs = self.store.list(Some(&shelf_path(file, Shelf::Assets)));
        while let Some(blob) = blobs.try_next().await.map_err(failed)? {
            let original = blob.location.filename().and_then(|name| name.split_once('-')?.0.parse().ok());
            if original.is_some_and(&gone) {
                self.store.delete(&blob.location).await.map_err(failed)?;
            }
        }
        Ok(())
    }

    /// Only under a claim.
    pub async fn remove(&self, file: &str, shelf: Shelf, hash: Hash) -> Result<(), Error> {
        match self.store.delete(&path(file, shelf, hash)).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(failed(error)),
        }
    }
}
