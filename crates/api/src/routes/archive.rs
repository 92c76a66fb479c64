//! Writes a file to an `.artel` archive and makes one from it, a page at a time. Both block their thread.

use std::io::Write;

use artel_document::Document;
use artel_formats::{
    ImportError,
    archive::{Comment, Manifest, PageContent, Reader, State, Thread, Version, Writer},
};
use artel_host::{NewFile, Snapshot};
use artel_meta::{
    Anchor, ArrivedComment, ArrivedThread, COMMENTS_PER_THREAD, Home, Page, Paging, Time, new_id,
};
use artel_store::Shelf;
use tokio::runtime::Handle;

use super::{
    files::{purge, record_images},
    threads::checked,
};
use crate::{
    App,
    problem::{Problem, Result},
    text::{CommentText, Name},
};

const MOST_VERSIONS: usize = 5_000;

/// The page objects of all versions wait in memory until the file exists.
const MOST_WAITING_BYTES: u64 = 128 << 20;

pub struct Contents {
    /// The newest first.
    pub versions: Vec<artel_meta::Version>,
    pub comments: bool,
}

fn wait<T>(work: impl Future<Output = T>) -> T {
    Handle::current().block_on(work)
}

/// Every item of a list that comes in pages.
pub fn all<T>(
    mut next: impl FnMut(Paging) -> std::result::Result<Page<T>, artel_meta::Error>,
) -> Result<Vec<T>> {
    let (mut items, mut after) = (Vec::new(), Some(String::new()));
    while let Some(place) = after {
        let page = next(Paging { after: place, limit: 200 })?;
        items.extend(page.items);
        after = page.next;
    }
    Ok(items)
}

/// An archive that could not be imported is refused before its first byte is sent.
pub fn exportable_versions(app: &App, file: &str) -> Result<Vec<artel_meta::Version>> {
    let versions = all(|paging| wait(app.meta.versions(file, &paging)))?;
    check_versions(versions.len()).map(|()| versions)
}

fn check_versions(count: usize) -> Result<()> {
    match count <= MOST_VERSIONS {
        true => Ok(()),
        false => Err(Problem::too_large(format!(
            "an archive may hold {MOST_VERSIONS} versions; export it without them"
        ))),
    }
}

pub fn write(app: &App, file: &str, name: String, contents: Contents, out: impl Write) -> Result<()> {
    let unsent = |error: std::io::Error| Problem::malformed(format!("the archive cannot be sent: {error}"));
    // An image is stored before anything names it, so the list comes second.
    let (present, images) = (wait(app.files.snapshot(file))?, wait(app.files.images(file))?);
    let (mut writer, mut previous) = (Writer::new(out, images.clone()), None::<Snapshot>);
    let mut add = |snapshot: Snapshot| -> Result<State> {
        writer.add_pages(&wait(snapshot.with_pages(|_| false))?).map_err(unsent)?;
        for page in snapshot.pages() {
            match previous.as_ref().is_some_and(|previous| previous.has_same_page(&snapshot, page)) {
                true => writer.repeat_page(page),
                false => writer.add_pages(&wait(snapshot.page(page))?).map_err(unsent)?,
            }
        }
        previous = Some(snapshot);
        Ok(writer.take_state())
    };
    let mut manifest = Manifest::new(name, add(present)?);
    for artel_meta::Version { id, name, created_at, .. } in contents.versions.into_iter().rev() {
        let document = add(wait(app.files.version(file, &id))?)?;
        manifest.versions.push(Version { name, created_at: created_at.unix_ms(), document });
    }
    if contents.comments {
        for thread in all(|paging| wait(app.meta.threads(file, &paging)))? {
            let comments = thread.comments.into_iter().map(|comment| Comment {
                author: comment.author.name,
                body: comment.body,
                created_at: comment.created_at.unix_ms(),
                edited_at: comment.edited_at.map(Time::unix_ms),
            });
            let anchor = serde_json::to_value(thread.anchor).map_err(|error| Problem::internal(&error))?;
            manifest.threads.push(Thread { anchor, resolved: thread.resolved, comments: comments.collect() });
        }
    }
    for hash in Vec::from_iter(images.into_iter().filter(|&image| writer.names(image))) {
        match wait(app.files.blobs().stored(file, Shelf::Assets, hash)) {
            Ok(bytes) => writer.add_asset(hash, &bytes).map_err(unsent)?,
            Err(error) if error.is_missing() => {}
            Err(error) => return Err(error.into()),
        }
    }
    writer.finish(manifest).and_then(|mut out| out.flush()).map_err(unsent)
}

/// Returns the new file's id and the warnings. On an error, nothing is left.
pub fn read(
    app: &App,
    mut reader: Reader,
    manifest: &Manifest,
    name: &Name,
    home: &Home,
) -> Result<(String, Vec<String>)> {
    let threads: Vec<ArrivedThread> = manifest.threads.iter().map(arrived).collect::<Result<_>>()?;
    let id = new_id();
    let stored = store_states(app, &id, &mut reader, manifest).and_then(|mut states| {
        for hash in &manifest.assets {
            let asset = reader.asset(hash, app.config.limits.image_bytes)?;
            wait(app.files.blobs().put(&id, Shelf::Assets, asset.bytes))?;
        }
        let (new, outline) = states.remove(0);
        wait(new.finish(outline))?;
        Ok(states)
    });
    let versions = stored.inspect_err(|_| wait(purge(app, &id)))?;
    wait(app.meta.create_file(&id, &name.0, home)).inspect_err(|error| {
        // After any other error the row may exist all the same, and must not be left without content.
        if matches!(error, artel_meta::Error::Missing(_)) {
            wait(purge(app, &id));
        }
    })?;

    // The file exists now, and is worth more than what follows.
    wait(record_images(app, &id));
    let mut warnings = Vec::new();
    let saved = versions.into_iter().zip(&manifest.versions).try_for_each(|((new, outline), version)| {
        let name = version.name.as_deref().map(|name| Name::fitted(name).0);
        wait(new.finish_as_version(outline, name, Time::from_unix_ms(version.created_at)))
    });
    if let Err(error) = saved {
        tracing::error!(file = id, %error, "cannot store an archive's versions");
        warnings.push("Some versions could not be stored.".into());
    }
    if let Err(error) = wait(app.meta.add_arrived_threads(&id, &threads)) {
        tracing::error!(file = id, %error, "cannot store an archive's comments");
        warnings.push("Some comments could not be stored.".into());
    }
    Ok((id, warnings))
}

/// The document and then each version, with their pages stored and their page objects still to be.
fn store_states(
    app: &App,
    file: &str,
    reader: &mut Reader,
    manifest: &Manifest,
) -> Result<Vec<(NewFile, Document)>> {
    let (mut states, mut waiting_bytes) = (Vec::<(NewFile, Document)>::new(), 0);
    for state in
        [&manifest.document].into_iter().chain(manifest.versions.iter().map(|version| &version.document))
    {
        let mut new = app.files.begin(file);
        let outline = reader.read(state, |content| -> Result<()> {
            match content {
                PageContent::New(page) => wait(new.add_pages(*page))?,
                PageContent::Repeated(page) => {
                    states.last().into_iter().for_each(|(last, _)| new.add_page_of(last, page))
                }
            }
            Ok(())
        })?;
        waiting_bytes += outline.bytes();
        check_versions(states.len())?;
        if waiting_bytes > MOST_WAITING_BYTES {
            return Err(Problem::too_large(
                "the archive's versions have too many pages in all; export it without them",
            ));
        }
        states.push((new, outline));
    }
    Ok(states)
}

fn arrived(thread: &Thread) -> Result<ArrivedThread> {
    let damaged =
        |fault: String| Problem::from(ImportError::Damaged(format!("a thread is malformed: {fault}")));
    let anchor: Anchor =
        serde_json::from_value(thread.anchor.clone()).map_err(|error| damaged(error.to_string()))?;
    if thread.comments.len() as i64 > COMMENTS_PER_THREAD {
        return Err(damaged(format!("it has more than {COMMENTS_PER_THREAD} comments")));
    }
    let comments = thread.comments.iter().map(|comment| -> Result<ArrivedComment> {
        Ok(ArrivedComment {
            author: Name::fitted(&comment.author).0,
            body: CommentText::try_from(comment.body.clone()).map_err(damaged)?.0,
            created_at: Time::from_unix_ms(comment.created_at),
            edited_at: comment.edited_at.map(Time::from_unix_ms),
        })
    });
    Ok(ArrivedThread {
        anchor: checked(anchor)?,
        resolved: thread.resolved,
        comments: comments.collect::<Result<_>>()?,
    })
}
