//! Connections, transactions and migrations. Queries keep to what SQLite and PostgreSQL share.

use std::{path::Path, sync::Arc, time::Duration};

use sqlx::{
    Any, AnyConnection, AnyPool, Connection, Executor, SqlSafeStr, Transaction,
    any::AnyPoolOptions,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};
use tokio::sync::Notify;

/// A released migration never changes: its checksum is in every database.
const MIGRATIONS: &[(&str, &str)] = &[("start", include_str!("../migrations/sqlite/0001_start.sql"))];

const PRAGMAS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
const READERS: u32 = 4;
const CONNECTION_WAIT: Duration = Duration::from_secs(15);

/// A statement with its arguments.
macro_rules! sql {
    ($text:expr $(, $argument:expr)* $(,)?) => { sqlx::query::<sqlx::Any>($text)$(.bind($argument))* };
}

/// A query with its arguments, whose rows are read as tuples.
macro_rules! rows {
    ($text:expr $(, $argument:expr)* $(,)?) => { sqlx::query_as::<sqlx::Any, _>($text)$(.bind($argument))* };
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the metadata database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the metadata database cannot be brought up to date: {0}")]
    Migration(#[from] MigrateError),
    #[error("the metadata database holds a damaged value: {0}")]
    Damaged(#[from] serde_json::Error),
    #[error("there is no such {0}")]
    Missing(&'static str),
    /// The request is sound, but the present state does not allow it.
    #[error("{message}")]
    Conflict { code: &'static str, message: String },
}

impl Error {
    pub(crate) fn conflict(code: &'static str, message: impl Into<String>) -> Error {
        Error::Conflict { code, message: message.into() }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Clone)]
pub struct Meta {
    pub(crate) readers: AnyPool,
    /// SQLite takes one writer at a time. With one connection, writers queue and never find it busy.
    writer: AnyPool,
    /// Apart from the readers, so that a crowd of requests cannot make the feed stale.
    pub(crate) feed: AnyPool,
    /// Lets this process's feed skip the wait for its next poll.
    pub(crate) counter_raised: Arc<Notify>,
}

impl Meta {
    /// Opens the SQLite file, making it if need be, and brings its schema up to date.
    pub async fn open(path: &Path) -> Result<Meta> {
        sqlx::any::install_default_drivers();
        let path = std::path::absolute(path).map_err(sqlx::Error::Io)?;
        let escaped: String =
            path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        let url = format!("sqlite:{escaped}?mode=rwc");
        let pool = |connections| {
            AnyPoolOptions::new()
                .max_connections(connections)
                .acquire_timeout(CONNECTION_WAIT)
                .test_before_acquire(false)
                .idle_timeout(None)
                .max_lifetime(None)
                .after_connect(|connection, _| {
                    Box::pin(async { connection.execute(PRAGMAS).await.map(drop) })
                })
                .connect(&url)
        };
        // A pool would answer a damaged file by trying again, and then with a timeout in place of the cause.
        let mut first = AnyConnection::connect(&url).await?;
        first.execute(PRAGMAS).await?;
        let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, text), version)| {
            Migration::new(version, name.into(), MigrationType::Simple, text.into_sql_str(), false)
        });
        Migrator::with_migrations(migrations.collect()).run(&mut first).await?;
        let writer = pool(1).await?;
        Ok(Meta {
            readers: pool(READERS).await?,
            writer,
            feed: pool(1).await?,
            counter_raised: Arc::default(),
        })
    }

    pub(crate) async fn begin(&self) -> Result<Tx> {
        // A deferred transaction that reads first fails at once if another process writes meanwhile.
        let inner = self.writer.begin_with("BEGIN IMMEDIATE").await?;
        Ok(Tx { inner, counter: None, counter_raised: self.counter_raised.clone() })
    }
}

/// A write transaction. Dropping it rolls it back.
pub(crate) struct Tx {
    inner: Transaction<'static, Any>,
    counter: Option<i64>,
    counter_raised: Arc<Notify>,
}

impl Tx {
    pub fn db(&mut self) -> &mut AnyConnection {
        &mut self.inner
    }

    /// A value of the counter that nothing else has.
    pub async fn next_counter(&mut self) -> Result<i64> {
        let (counter,) =
            rows!("UPDATE instance SET counter = counter + 1 RETURNING counter").fetch_one(self.db()).await?;
        self.counter = Some(counter);
        Ok(counter)
    }

    /// A value of the counter above that of every earlier transaction.
    pub async fn counter(&mut self) -> Result<i64> {
        match self.counter {
            Some(counter) => Ok(counter),
            None => self.next_counter().await,
        }
    }

    pub async fn commit(self) -> Result<()> {
        self.inner.commit().await?;
        if self.counter.is_some() {
            self.counter_raised.notify_one();
        }
        Ok(())
    }
}

/// Turns a statement that matched no row into an error.
pub(crate) fn found(result: sqlx::any::AnyQueryResult, what: &'static str) -> Result<()> {
    if result.rows_affected() == 0 { Err(Error::Missing(what)) } else { Ok(()) }
}
