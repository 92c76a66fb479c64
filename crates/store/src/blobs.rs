//! Immutable blobs, kept apart by file so that a hash alone reaches nothing.

use std::{
    ops::Range,
    path::Path as FilePath,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use artel_document::{Damaged, Hash};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt, local::LocalFileSystem, path::Path};

use crate::{Claims, Error};

const ZSTD_LEVEL: i32 = 5;
const PARALLEL_COPIES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shelf {
    /// Chunks, indexes and large entries, as zstd frames.
    Data,
    /// Large batches, as zstd frames. They are never served.
    Uploads,
    /// Images, video and fonts, as they came, and the smaller sizes of images.
    Assets,
}

#[derive(Clone)]
pub struct Blobs {
    pub(crate) store: Arc<dyn ObjectStore>,
    written_bytes: Arc<AtomicU64>,
    pub(crate) claims: Option<Arc<dyn Claims>>,
}

impl Blobs {
    pub(crate) fn new(store: Arc<dyn ObjectStore>) -> Blobs {
        Blobs { store, written_bytes: Arc::default(), claims: None }
    }

    /// What has been put since the start, as it is kept.
    pub fn written_bytes(&self) -> u64 {
        self.written_bytes.load(Ordering::Relaxed)
    }

    pub fn folder(path: &FilePath) -> Result<Blobs, Error> {
        std::fs::create_dir_all(path).map_err(failed)?;
        let folder = LocalFileSystem::new_with_prefix(path).map_err(failed)?;
        Ok(Blobs::new(Arc::new(folder.with_fsync(true))))
    }

    /// Durable when it returns. The hash is of `content`, whatever the shelf does to it.
    pub async fn put(&self, file: &str, shelf: Shelf, content: Bytes) -> Result<Hash, Error> {
        let (hash, stored) = off_thread(move || {
            let hash = Hash::of(&content);
            match shelf {
                Shelf::Assets => Ok((hash, content)),
                _ => Ok((hash, zstd::bulk::compress(&content, ZSTD_LEVEL).map_err(failed)?.into())),
            }
        })
        .await?;
        let length = stored.len() as u64;
        self.write(file, shelf, hash, stored).await?;
        self.written_bytes.fetch_add(length, Ordering::Relaxed);
        Ok(hash)
    }

    /// The bytes as they are kept and served.
    pub async fn stored(&self, file: &str, shelf: Shelf, hash: Hash) -> Result<Bytes, Error> {
        match self.store.get(&path(file, shelf, hash)).await {
            Ok(found) => found.bytes().await.map_err(failed),
            Err(object_store::Error::NotFound { .. }) => Err(Error::Missing(format!("blob {hash}"))),
            Err(error) => Err(failed(error)),
        }
    }

    /// For what is derived from a blob, and so is named after that and not after its own content.
    pub async fn put_named(&self, file: &str, shelf: Shelf, name: &str, bytes: Bytes) -> Result<(), Error> {
        self.store.put(&shelf_path(file, shelf).join(name), bytes.into()).await.map(drop).map_err(failed)
    }

    /// The size as it is kept. `name` is a hash, or what `put_named` was given.
    pub async fn size(&self, file: &str, shelf: Shelf, name: &str) -> Result<u64, Error> {
        match self.store.head(&shelf_path(file, shelf).join(name)).await {
            Ok(found) => Ok(found.size),
            Err(object_store::Error::NotFound { .. }) => Err(Error::Missing(format!("blob {name}"))),
            Err(error) => Err(failed(error)),
        }
    }

    /// Some of the bytes as they are kept. The range must not be empty.
    pub async fn part(&self, file: &str, shelf: Shelf, name: &str, at: Range<u64>) -> Result<Bytes, Error> {
        self.store.get_range(&shelf_path(file, shelf).join(name), at).await.map_err(failed)
    }

    /// What was put, checked against its hash.
    pub async fn content(&self, file: &str, shelf: Shelf, hash: Hash) -> Result<Bytes, Error> {
        let stored = self.stored(file, shelf, hash).await?;
        off_thread(move || {
            let content = match shelf {
                Shelf::Assets => Some(stored),
                _ => unpack(&stored),
            };
            let content = content.filter(|content| Hash::of(content) == hash);
            Ok(content.ok_or_else(|| Damaged(format!("blob {hash} does not match its hash")))?)
        })
        .await
    }

    /// Gives another file the same blobs on one shelf.
    pub async fn copy_shelf(&self, from: &str, to: &str, shelf: Shelf) -> Result<(), Error> {
        let mut blobs = self.store.list(Some(&shelf_path(from, shelf)));
        while let Some(blob) = blobs.try_next().await.map_err(failed)? {
            let target = shelf_path(to, shelf).join(blob.location.filename().unwrap_or_default());
            self.store.copy(&blob.location, &target).await.map_err(failed)?;
        }
        Ok(())
    }

    /// Copies every blob of every file into another store, and returns how many there were.
    pub async fn copy_all(&self, to: &Blobs) -> Result<u64, Error> {
        let copy = |blob: ObjectMeta| async move {
            let content = self.store.get(&blob.location).await?.bytes().await?;
            to.store.put(&blob.location, content.into()).await
        };
        let copies = self.store.list(None).map_ok(copy).try_buffer_unordered(PARALLEL_COPIES);
        copies.try_fold(0, async |count, _| Ok(count + 1)).await.map_err(failed)
    }

    /// A branch has none of its own.
    pub async fn remove_file(&self, file: &str) -> Result<(), Error> {
        let blobs = self.store.list(Some(&Path::from_iter([file]))).map_ok(|blob| blob.location).boxed();
        self.store.delete_stream(blobs).try_for_each(|_| async { Ok(()) }).await.map_err(failed)
    }
}

impl Shelf {
    pub fn name(self) -> &'static str {
        match self {
            Shelf::Data => "data",
            Shelf::Uploads => "uploads",
            Shelf::Assets => "assets",
        }
    }
}

/// A branch has its main file's shelves.
pub(crate) fn shelf_path(file: &str, shelf: Shelf) -> Path {
    Path::from_iter([artel_protocol::main_of(file), shelf.name()])
}

pub(crate) fn path(file: &str, shelf: Shelf, hash: Hash) -> Path {
    shelf_path(file, shelf).join(hash.to_string())
}

/// Into a buffer of the size that the frame states. One that grows would take several times as much memory.
fn unpack(frame: &[u8]) -> Option<Bytes> {
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok()??;
    let mut content = Vec::new();
    content.try_reserve_exact(size.try_into().ok()?).ok()?;
    zstd::zstd_safe::decompress(&mut content, frame).ok()?;
    Some(content.into())
}

pub(crate) fn failed(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::failed("blob store", cause)
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(failed)?
}
