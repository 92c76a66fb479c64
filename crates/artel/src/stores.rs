//! Which stores a server uses: those of its data folder, or the ones that its flags name.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use artel_meta::Meta;
use artel_store::{Blobs, Journal, SqliteJournal};
use url::Url;

use crate::data::{self, DataFolder};

pub const NO_CLUSTER: &str = "this build has no cluster support; build it with `--features cluster`";

#[derive(clap::Args)]
#[command(next_help_heading = "Stores")]
pub struct StoreOptions {
    /// The metadata: a postgres:// or file:// URL [default: in the data folder]
    #[arg(long, env = "ARTEL_DATABASE", value_name = "URL", hide_env_values = true)]
    pub database: Option<Url>,
    /// The journal: a postgres://, dynamodb://TABLE or file:// URL [default: with the metadata]
    #[arg(long, env = "ARTEL_JOURNAL", value_name = "URL", hide_env_values = true, requires = "database")]
    pub journal: Option<Url>,
    /// Chunks and media: an s3://BUCKET/PREFIX or file:// URL [default: in the data folder]
    #[arg(long, env = "ARTEL_BLOBS", value_name = "URL", requires = "database")]
    pub blobs: Option<Url>,
}

pub struct Stores {
    pub meta: Meta,
    pub journal: Arc<dyn Journal>,
    pub blobs: Blobs,
}

impl StoreOptions {
    pub async fn open(&self, folder: &DataFolder) -> Result<Stores> {
        let blobs = match &self.blobs {
            Some(url) => blobs(url).await.with_context(|| cannot_open(url))?,
            None => folder_blobs(folder)?,
        };
        let Some(database) = &self.database else { return Stores::embedded(folder).await };
        let meta = meta(database).await.with_context(|| cannot_open(database))?;
        let url = match &self.journal {
            Some(url) => url.clone(),
            None if database.scheme() == "file" => database.join(data::JOURNAL)?,
            None => database.clone(),
        };
        Ok(Stores { meta, journal: journal(&url).await.with_context(|| cannot_open(&url))?, blobs })
    }
}

impl Stores {
    pub async fn embedded(folder: &DataFolder) -> Result<Stores> {
        let note = folder.join(data::ELSEWHERE);
        ensure!(
            !note.exists(),
            "the server of this data folder keeps its data elsewhere; name its stores again, as with \
             ARTEL_DATABASE, or delete {} to use the folder's own",
            note.display()
        );
        let cannot_open = |name| format!("cannot open {}", folder.join(name).display());
        let meta = Meta::open(&folder.database(data::META)?).await.map_err(plain);
        let meta = meta.with_context(|| cannot_open(data::META))?;
        let journal = SqliteJournal::open(&folder.database(data::JOURNAL)?).await;
        let journal = Arc::new(journal.with_context(|| cannot_open(data::JOURNAL))?);
        Ok(Stores { meta, journal, blobs: folder_blobs(folder)? })
    }
}

/// Its message has the cause already.
pub fn plain(error: artel_meta::Error) -> anyhow::Error {
    anyhow!("{error}")
}

fn folder_blobs(folder: &DataFolder) -> Result<Blobs> {
    let path = folder.join(data::BLOBS);
    Blobs::folder(&path).with_context(|| format!("cannot open {}", path.display()))
}

/// A password may be in the URL's user part or its query.
fn cannot_open(url: &Url) -> String {
    format!("cannot open {}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath])
}

fn path(url: &Url) -> Result<std::path::PathBuf> {
    url.to_file_path().map_err(|()| anyhow!("a file:// URL needs an absolute path"))
}

async fn meta(url: &Url) -> Result<Meta> {
    match url.scheme() {
        "file" => Meta::open(&path(url)?).await.map_err(plain),
        "postgres" | "postgresql" if cfg!(feature = "cluster") => {
            Meta::postgres(url.as_str()).await.map_err(plain)
        }
        "postgres" | "postgresql" => bail!(NO_CLUSTER),
        _ => bail!("--database takes a postgres:// or file:// URL"),
    }
}

async fn journal(url: &Url) -> Result<Arc<dyn Journal>> {
    Ok(match url.scheme() {
        "file" => Arc::new(SqliteJournal::open(&path(url)?).await?),
        #[cfg(feature = "cluster")]
        "postgres" | "postgresql" => Arc::new(artel_store::PostgresJournal::open(url.as_str()).await?),
        #[cfg(feature = "cluster")]
        "dynamodb" => {
            let table = url.host_str().context("the URL names no table")?;
            Arc::new(artel_store::DynamoJournal::open(table, artel_store::Aws::Environment).await?)
        }
        #[cfg(not(feature = "cluster"))]
        "postgres" | "postgresql" | "dynamodb" => bail!(NO_CLUSTER),
        _ => bail!("--journal takes a postgres://, dynamodb:// or file:// URL"),
    })
}

async fn blobs(url: &Url) -> Result<Blobs> {
    match url.scheme() {
        "file" => Ok(Blobs::folder(&path(url)?)?),
        #[cfg(feature = "cluster")]
        "s3" => Ok(Blobs::bucket(url, artel_store::Aws::Environment).await?),
        #[cfg(not(feature = "cluster"))]
        "s3" => bail!(NO_CLUSTER),
        _ => bail!("--blobs takes an s3:// or file:// URL"),
    }
}
