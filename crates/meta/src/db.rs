//! Connections, transactions and migrations. Queries keep to what SQLite and PostgreSQL share.

use std::{path::Path, sync::Arc, time::Duration};

use sqlx::{
    Any, AnyConnection, AnyPool, AssertSqlSafe, Connection, Executor, SqlSafeStr, Transaction,
    any::AnyPoolOptions,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};
use tokio::sync::Notify;

use crate::events::Delivered;

const READERS: u32 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    /// A released migration never changes: its checksum is in every database.
    fn migrations(self) -> [(&'static str, String); 2] {
        let tables = include_str!("../migrations/0001_tables.sql");
        match self {
            Dialect::Sqlite => {
                [("tables", tables.into()), ("search", include_str!("../migrations/0002_sqlite.sql").into())]
            }
            Dialect::Postgres => [
                ("tables", tables.replace(" BLOB", " BYTEA")),
                ("search", include_str!("../migrations/0002_postgres.sql").into()),
            ],
        }
    }

    fn settings(self) -> &'static str {
        match self {
            Dialect::Sqlite => "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
            // A node that freezes in a transaction must not hold up the others for long.
            Dialect::Postgres => {
                "SET idle_in_transaction_session_timeout = '5s'; SET client_min_messages = warning;
                 SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
            }
        }
    }

    /// Write transactions run one at a time in both, so a check and the write that rests on it cannot race.
    fn begin(self) -> &'static str {
        match self {
            // A deferred transaction that reads first fails at once if another process writes meanwhile.
            Dialect::Sqlite => "BEGIN IMMEDIATE",
            Dialect::Postgres => {
                "BEGIN ISOLATION LEVEL READ COMMITTED; LOCK TABLE instance IN EXCLUSIVE MODE"
            }
        }
    }

    fn connection_wait(self) -> Duration {
        Duration::from_secs(if self == Dialect::Sqlite { 15 } else { 5 })
    }
}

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
    Database(#[source] sqlx::Error),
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

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Error {
        // PostgreSQL refuses a text with a NUL, even in a condition. No id has one.
        match error.as_database_error().and_then(|error| error.code()).is_some_and(|code| code == "22021") {
            true => Error::Missing("id"),
            false => Error::Database(error),
        }
    }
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
    pub(crate) dialect: Dialect,
    /// Where consumers get their events, if not from the table.
    pub(crate) delivered: Option<Delivered>,
    /// There is one writer at a time. With one connection, this process's writers wait here.
    writer: AnyPool,
    /// Apart from the readers, so that a crowd of requests cannot make the feed stale.
    pub(crate) feed: AnyPool,
    /// Lets this process's feed skip the wait for its next poll.
    pub(crate) counter_raised: Arc<Notify>,
}

impl Meta {
    /// Opens the SQLite file, making it if need be, and brings its schema up to date.
    pub async fn open(path: &Path) -> Result<Meta> {
        let path = std::path::absolute(path).map_err(sqlx::Error::Io)?;
        let escaped: String =
            path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        Meta::connect(&format!("sqlite:{escaped}?mode=rwc"), Dialect::Sqlite).await
    }

    /// Brings the schema up to date, under a lock, so nodes may start together.
    pub async fn postgres(url: &str) -> Result<Meta> {
        Meta::connect(url, Dialect::Postgres).await
    }

    async fn connect(url: &str, dialect: Dialect) -> Result<Meta> {
        sqlx::any::install_default_drivers();
        let pool = |connections| {
            AnyPoolOptions::new()
                .max_connections(connections)
                .acquire_timeout(dialect.connection_wait())
                .test_before_acquire(dialect == Dialect::Postgres)
                .idle_timeout(None)
                .max_lifetime(None)
                .after_connect(move |connection, _| {
                    Box::pin(async move { connection.execute(dialect.settings()).await.map(drop) })
                })
                // The pool's own check has no deadline, and a server that has vanished never answers it.
                .after_release(move |connection, _| {
                    Box::pin(async move {
                        if dialect == Dialect::Postgres {
                            let answer =
                                tokio::time::timeout(dialect.connection_wait(), connection.ping()).await;
                            answer.map_err(std::io::Error::from)??;
                        }
                        Ok(true)
                    })
                })
                .connect(url)
        };
        // A pool would answer a damaged file by trying again, and then with a timeout in place of the cause.
        let mut first = AnyConnection::connect(url).await?;
        first.execute(dialect.settings()).await?;
        let migrations = dialect.migrations().into_iter().zip(1..).map(|((name, text), version)| {
            Migration::new(
                version,
                name.into(),
                MigrationType::Simple,
                AssertSqlSafe(text).into_sql_str(),
                false,
            )
        });
        Migrator::with_migrations(migrations.collect()).run(&mut first).await?;
        let writer = pool(1).await?;
        first.close().await?;
        Ok(Meta {
            readers: pool(READERS).await?,
            dialect,
            delivered: None,
            writer,
            feed: pool(1).await?,
            counter_raised: Arc::default(),
        })
    }

    pub(crate) async fn begin(&self) -> Result<Tx> {
        let inner = self.writer.begin_with(self.dialect.begin()).await?;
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
