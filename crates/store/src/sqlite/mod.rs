//! The journal in a SQLite file of its own.

mod writer;

use std::path::Path;

use artel_protocol::Entry;
use async_trait::async_trait;
use futures_util::TryStreamExt;
use sqlx::{
    SqlSafeStr, SqlitePool,
    migrate::{Migration, MigrationType, Migrator},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};
use tokio::sync::{mpsc, oneshot};

use self::writer::{Change, Write};
use crate::{
    Error, Journal,
    rows::{Reading, no_journal},
};

const READERS: u32 = 4;

pub struct SqliteJournal {
    writes: mpsc::Sender<Write>,
    readers: SqlitePool,
}

impl SqliteJournal {
    pub async fn open(path: &Path) -> Result<SqliteJournal, Error> {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .pragma("fullfsync", "on");
        let readers = SqlitePoolOptions::new().max_connections(READERS).connect_with(options).await?;
        let schema = include_str!("../../migrations/sqlite/0001_journal.sql").into_sql_str();
        let migrations = vec![Migration::new(1, "journal".into(), MigrationType::Simple, schema, false)];
        Migrator::with_migrations(migrations)
            .run(&readers)
            .await
            .map_err(|error| Error::failed("journal", error))?;
        Ok(SqliteJournal { writes: writer::start(path)?, readers })
    }

    /// Writes the journal as it is at one moment into an empty file, while others go on writing.
    pub async fn copy_to(&self, path: &str) -> Result<(), Error> {
        sqlx::query("VACUUM INTO $1").bind(path).execute(&self.readers).await?;
        Ok(())
    }

    /// For a copy that nobody else has open: moves what is in the write-ahead log into the file itself.
    pub async fn settle(&self) -> Result<(), Error> {
        sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.readers).await?;
        Ok(())
    }

    /// What SQLite finds wrong with its own file.
    pub async fn faults(&self) -> Result<Vec<String>, Error> {
        let lines: Vec<String> =
            sqlx::query_scalar("PRAGMA integrity_check").fetch_all(&self.readers).await?;
        Ok(lines.into_iter().filter(|line| line != "ok").collect())
    }

    /// Returns the file's last seq.
    async fn write(&self, file: &str, change: Change) -> Result<u64, Error> {
        let (reply, result) = oneshot::channel();
        // If the writer is gone, the reply is dropped, which is reported below.
        let _ = self.writes.send(Write { file: file.to_owned(), change, reply }).await;
        result.await.map_err(|error| Error::failed("journal", error))?
    }
}

#[async_trait]
impl Journal for SqliteJournal {
    async fn create(&self, file: &str, after: u64) -> Result<(), Error> {
        self.write(file, Change::Create(after)).await.map(drop)
    }

    async fn lock(&self, file: &str, lock: u64) -> Result<u64, Error> {
        self.write(file, Change::Lock(lock)).await
    }

    async fn append(&self, file: &str, lock: u64, entries: Vec<Entry>) -> Result<(), Error> {
        self.write(file, Change::Append(lock, entries)).await.map(drop)
    }

    async fn head(&self, file: &str) -> Result<u64, Error> {
        let head = sqlx::query_scalar("SELECT seq FROM heads WHERE file = $1").bind(file);
        head.fetch_optional(&self.readers).await?.map(|seq: i64| seq as u64).ok_or_else(no_journal)
    }

    async fn read(&self, file: &str, after: u64, through: u64, bytes: usize) -> Result<Vec<Entry>, Error> {
        let query = "SELECT crc, entries, last_seq FROM appends WHERE file = $1 AND last_seq > $2
            UNION ALL SELECT crc, entries, last_seq FROM recent_appends WHERE file = $1 AND last_seq > $2
            ORDER BY last_seq";
        let mut rows =
            sqlx::query_as::<_, (i64, Vec<u8>)>(query).bind(file).bind(after as i64).fetch(&self.readers);
        let mut reading = Reading::new(after, through, bytes);
        while let Some((crc, content)) = rows.try_next().await? {
            if !reading.take(crc, content)? {
                break;
            }
        }
        Ok(reading.found)
    }

    async fn trim(&self, file: &str, through: u64) -> Result<(), Error> {
        self.write(file, Change::Trim(through)).await.map(drop)
    }

    async fn remove(&self, file: &str) -> Result<(), Error> {
        self.write(file, Change::Remove).await.map(drop)
    }
}
