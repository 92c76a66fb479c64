//! Draws a file's first page when a checkpoint or a version has been taken, one file at a time.

use artel_document::Document;
use artel_formats::{
    Fonts,
    draw::{Drawing, components_of},
};
use artel_host::{Files, Snapshot};
use artel_meta::{Error, Meta, ThumbnailTask};
use artel_store::Shelf;
use tokio::runtime::Handle;

use crate::Jobs;

/// Of a larger page, only the start is drawn. As much again may be loaded for its components.
const PAGE_BYTES: u64 = 8 << 20;

impl Jobs {
    pub(crate) fn draw_thumbnails(&self, meta: Meta, files: Files) {
        self.repeat("thumbnails", move || step(meta.clone(), files.clone()));
    }
}

async fn step(meta: Meta, files: Files) -> Result<bool, Error> {
    let Some(task) = meta.take_thumbnail_task().await? else { return Ok(false) };
    let Some(task) = task else { return Ok(true) };
    let shown = meta.thumbnail(&task.file, task.version.as_deref()).await?.map(|(seq, _)| seq);
    match renew(&files, &task, shown).await {
        Ok(Some((seq, png))) => meta.put_thumbnail(&task, seq, &png).await?,
        Ok(None) => {}
        // The file or the version has been deleted since.
        Err(error) if error.is_missing() => {}
        Err(error) => tracing::warn!(file = task.file, %error, "cannot draw a thumbnail"),
    }
    Ok(true)
}

/// `None` if the thumbnail at the seq `shown` is still the right one.
async fn renew(
    files: &Files,
    task: &ThumbnailTask,
    shown: Option<u64>,
) -> Result<Option<(u64, Vec<u8>)>, artel_host::Error> {
    let snapshot = match &task.version {
        Some(version) => files.version(&task.file, version).await?,
        None => files.snapshot(&task.file).await?,
    };
    match shown == Some(snapshot.seq()) {
        true => Ok(None),
        false => Ok(Some((snapshot.seq(), draw(files.clone(), task.file.clone(), &snapshot).await?))),
    }
}

async fn draw(files: Files, file: String, snapshot: &Snapshot) -> Result<Vec<u8>, artel_host::Error> {
    let outline = snapshot.with_pages(|_| false).await?;
    let first = outline.visible_pages().map(|page| page.id).find(|&page| snapshot.has_content(page));
    let Some(page) = first else { return Ok(Vec::new()) };
    let document = match snapshot.bytes_of(&[page]) <= PAGE_BYTES {
        true => snapshot.page(page).await?,
        false => snapshot.start_of(page, PAGE_BYTES).await?,
    };
    let needs = move |document: &Document| components_of(document, &[page]);
    let (document, _) = snapshot.add_components(document, needs, 2 * PAGE_BYTES).await?;
    let runtime = Handle::current();
    let drawn = tokio::task::spawn_blocking(move || {
        let images = |hash| runtime.block_on(files.blobs().stored(&file, Shelf::Assets, hash)).ok();
        Drawing { document: &document, subjects: &[page], images: &images, fonts: &Fonts::with([]) }
            .thumbnail()
    });
    let drawn = drawn.await.map_err(|error| artel_host::Error::failed("thumbnail", error))?;
    drawn.map_err(|error| artel_host::Error::failed("thumbnail", error))
}
