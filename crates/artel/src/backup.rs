//! `artel backup`, `artel restore` and `artel verify`. A backup is a data folder with a mark that it is whole.

use std::{
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use artel_host::Files;
use artel_meta::{Meta, StoredState};
use artel_store::{Blobs, Journal, SqliteJournal};

use crate::{
    data::{self, BLOBS, DataFolder, JOURNAL, META},
    options::DEFAULT_DATA,
    stores::plain,
};

/// Written last. It holds the layout's number.
const MARK: &str = "backup";
const LAYOUT: &str = "1";

#[derive(clap::Args)]
pub struct DataOption {
    /// The folder that holds all data
    #[arg(long, env = "ARTEL_DATA", value_name = "DIR", default_value = DEFAULT_DATA)]
    pub data: PathBuf,
}

#[derive(clap::Args)]
pub struct BackupOptions {
    /// A folder that is empty or does not exist
    #[arg(value_name = "DEST")]
    destination: PathBuf,
    #[command(flatten)]
    from: DataOption,
}

#[derive(clap::Args)]
pub struct RestoreOptions {
    /// A folder that `artel backup` has made
    #[arg(value_name = "SRC")]
    source: PathBuf,
    #[command(flatten)]
    to: DataOption,
}

async fn open(folder: &Path) -> Result<(Meta, SqliteJournal)> {
    for name in [META, JOURNAL] {
        ensure!(folder.join(name).is_file(), "{} is not a data folder: it has no {name}", folder.display());
    }
    let cannot_open = |name| format!("cannot open {}", folder.join(name).display());
    let meta = Meta::open(&folder.join(META)).await.map_err(plain);
    let meta = meta.with_context(|| cannot_open(META))?;
    Ok((meta, SqliteJournal::open(&folder.join(JOURNAL)).await.with_context(|| cannot_open(JOURNAL))?))
}

fn take_empty(path: &Path, apart_from: &Path) -> Result<DataFolder> {
    let inside = std::path::absolute(path)?.starts_with(std::path::absolute(apart_from)?);
    ensure!(!inside, "{} must not be inside {}", path.display(), apart_from.display());
    // The root of a volume has lost+found.
    let mut entries = fs::read_dir(path).into_iter().flatten().flatten();
    ensure!(entries.all(|entry| entry.file_name() == "lost+found"), "{} is not empty", path.display());
    DataFolder::try_lock(path)?.with_context(|| format!("another process is using {}", path.display()))
}

/// SQLite takes the path as text. The file is made here, so that only this user can read it.
fn new_database(folder: &DataFolder, name: &str) -> Result<String> {
    let path = std::path::absolute(folder.database(name)?)?;
    path.into_os_string().into_string().map_err(|path| anyhow!("the path {} is not UTF-8", path.display()))
}

/// The metadata is copied first, then the journal, then the blobs. Each only names what was written before
/// it, and the collector takes nothing that was needed so recently.
pub async fn backup(options: &BackupOptions) -> Result<()> {
    let source = &options.from.data;
    let (live_meta, live_journal) = open(source).await?;
    let folder = take_empty(&options.destination, source)?;
    live_meta.copy_to(&new_database(&folder, META)?).await.map_err(plain)?;
    live_journal.copy_to(&new_database(&folder, JOURNAL)?).await.context("cannot copy the journal")?;

    let (meta, journal) = open(&options.destination).await?;
    let files = meta.all_files().await?;
    for (file, _) in &files {
        // The journal may have been trimmed up to a checkpoint that came after the metadata was copied.
        let head = match journal.head(file).await {
            Err(error) if error.is_missing() => continue,
            head => head?,
        };
        let copied = meta.stored_states(file).await?;
        for state in live_meta.stored_states(file).await?.iter().filter(|state| !copied.contains(state)) {
            if let &StoredState::Checkpoint(seq) = state
                && seq <= head
                && let Some(manifest) = live_meta.stored_state(file, state).await?
            {
                meta.publish_checkpoint(file, seq, &manifest).await?;
            }
        }
    }
    copy_files(source, &folder)?;
    let mut count = files.len();
    for (file, _) in &files {
        if live_meta.file_name(file).await?.is_none() {
            meta.forget_file(file).await?;
            count -= 1;
        }
    }
    meta.settle().await?;
    journal.settle().await?;
    for name in [META, JOURNAL] {
        fs::File::open(folder.join(name))?.sync_all()?;
    }
    folder.write(MARK, LAYOUT)?;
    println!("Backed up {count} files to {}", options.destination.display());
    Ok(())
}

pub async fn restore(options: &RestoreOptions) -> Result<()> {
    let (source, data) = (&options.source, &options.to.data);
    match data::read(source, MARK)?.as_deref() {
        Some(LAYOUT) => {}
        Some(layout) => bail!("the backup has layout {layout}, and this release reads layout {LAYOUT}"),
        None => bail!("{} is not a backup, or the backup did not finish", source.display()),
    }
    let folder = take_empty(data, source)?;
    copy_files(source, &folder)?;
    for name in [JOURNAL, META] {
        let (from, to) = (source.join(name), folder.join(name));
        copy(&from, &to).with_context(|| format!("cannot copy {}", from.display()))?;
    }
    open(data).await?.0.begin_anew().await?;
    println!("Restored {} into {}", source.display(), data.display());
    Ok(())
}

pub async fn verify(DataOption { data }: &DataOption) -> Result<()> {
    let (meta, journal) = open(data).await?;
    let mut faults = 0;
    let mut report = |place: &str, found: Vec<String>| {
        faults += found.len();
        found.iter().for_each(|fault| println!("Damaged: {place}, {fault}"));
    };
    report(META, meta.faults().await.unwrap_or_else(|error| vec![error.to_string()]));
    report(JOURNAL, journal.faults().await.unwrap_or_else(|error| vec![format!("{:#}", anyhow!(error))]));
    let stores = Files::new(meta.clone(), Arc::new(journal), Blobs::folder(&data.join(BLOBS))?);
    let (files, mut states, mut entries, mut images) = (meta.all_files().await?, 0, 0, 0);
    for (file, name) in &files {
        let verified = stores.verify(file).await?;
        // A running server may have deleted it meanwhile.
        if meta.file_name(file).await?.is_some() {
            report(&format!("file {file} {name:?}"), verified.faults);
        }
        (states, entries) = (states + verified.states, entries + verified.entries);
        images += verified.images;
    }
    let files = files.len();
    println!(
        "Checked {files} files: {states} checkpoints and versions, {entries} journal entries, {images} images"
    );
    ensure!(faults == 0, "{} is damaged in {faults} of the places checked", data.display());
    Ok(())
}

/// The secrets, and the blobs that are not there yet.
fn copy_files(source: &Path, to: &DataFolder) -> Result<()> {
    for name in [data::ADMIN_KEY, data::SECRET] {
        if let Some(secret) = data::read(source, name)? {
            to.write(name, &secret)?;
        }
    }
    let from = source.join(BLOBS);
    copy_tree(&from, &to.join(BLOBS)).with_context(|| format!("cannot copy {}", from.display()))
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    let entries = fs::read_dir(from)?;
    fs::create_dir_all(to)?;
    for entry in entries {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        let copied = match from.is_dir() {
            true => copy_tree(&from, &to),
            // A blob that is being written has # in its name.
            false if entry.file_name().as_encoded_bytes().contains(&b'#') || to.exists() => Ok(()),
            false => copy(&from, &to),
        };
        // A running server may have removed it since it was listed.
        if copied.as_ref().is_err_and(|error| error.kind() != ErrorKind::NotFound || from.exists()) {
            return copied;
        }
    }
    if cfg!(unix) { fs::File::open(to)?.sync_all() } else { Ok(()) }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    fs::File::open(to)?.sync_all()
}
