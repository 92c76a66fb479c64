//! `artel migrate`: copies a data folder into a cluster's stores, and leaves the folder as it is.

use anyhow::{Context, Result, ensure};
use artel_host::Files;

use crate::{
    backup::DataOption,
    data::{self, DataFolder},
    stores::{StoreOptions, Stores, plain},
};

#[derive(clap::Args)]
pub struct MigrateOptions {
    #[command(flatten)]
    from: DataOption,
    #[command(flatten)]
    to: StoreOptions,
}

/// The metadata goes last, and whole, so after a failure the command can simply be run again.
pub async fn run(MigrateOptions { from: DataOption { data }, to }: &MigrateOptions) -> Result<()> {
    let is_postgres = to.database.as_ref().is_some_and(|url| url.scheme().starts_with("postgres"));
    ensure!(
        is_postgres && to.blobs.is_some(),
        "name the new stores with --database postgres://… and --blobs"
    );
    ensure!(data.join(data::META).is_file(), "{} is not a data folder", data.display());
    let folder = DataFolder::try_lock(data)?
        .with_context(|| format!("stop the server on {} first", data.display()))?;
    let (from, to) = (Stores::embedded(&folder).await?, to.open(&folder).await?);
    ensure!(
        to.meta.is_empty().await.map_err(plain)?,
        "the database is not empty; migrate before any node starts on it"
    );

    eprintln!("Copying chunks and media");
    let blobs = from.blobs.copy_all(&to.blobs).await?;
    eprintln!("Copying journals and metadata");
    let (files, stored) =
        (from.meta.all_files().await?, Files::new(from.meta.clone(), from.journal, from.blobs));
    for (file, name) in &files {
        stored
            .copy_journal(file, &*to.journal)
            .await
            .with_context(|| format!("cannot copy {name:?} ({file})"))?;
    }
    from.meta.copy_into(&to.meta).await.map_err(plain)?;
    println!("Copied {} files and {blobs} blobs from {}", files.len(), data.display());
    Ok(())
}
