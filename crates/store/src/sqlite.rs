//! The journal in a SQLite file of its own. One task writes, and commits whatever has been waiting together.

use std::path::Path;

use artel_protocol::Entry;
use async_trait::async_trait;
use futures_util::TryStreamExt;
use sqlx::{
    Connection, SqlSafeStr, SqliteConnection, SqlitePool,
    migrate::{Migration, MigrationType, Migrator},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};
use tokio::sync::{mpsc, oneshot};

use crate::{
    Error, Journal,
    rows::{Reading, Row, no_journal},
};

/// Writes that may wait, and that go in one commit. Each file has at most one append among them.
const MOST_WRITES: usize = 1024;
const READERS: u32 = 4;

enum Change {
    Create(u64),
    Lock(u64),
    Append(u64, Vec<Entry>),
    Trim(u64),
    Remove,
}

struct Write {
    file: String,
    change: Change,
    reply: oneshot::Sender<Result<u64, Error>>,
}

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
        let writer = SqlitePoolOptions::new().max_connections(1).test_before_acquire(false);
        let writer = writer.idle_timeout(None).max_lifetime(None).connect_with(options.clone()).await?;
        let schema = include_str!("../migrations/sqlite/0001_journal.sql").into_sql_str();
        let migrations = vec![Migration::new(1, "journal".into(), MigrationType::Simple, schema, false)];
        Migrator::with_migrations(migrations)
            .run(&writer)
            .await
            .map_err(|error| Error::failed("journal", error))?;
        let (writes, waiting) = mpsc::channel(MOST_WRITES);
        tokio::spawn(commit_groups(writer, waiting));
        Ok(SqliteJournal {
            writes,
            readers: SqlitePoolOptions::new().max_connections(READERS).connect_lazy_with(options),
        })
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
        let query = "SELECT crc, entries FROM appends WHERE file = $1 AND last_seq > $2 ORDER BY last_seq";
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

async fn commit_groups(writer: SqlitePool, mut waiting: mpsc::Receiver<Write>) {
    let mut group = Vec::new();
    while waiting.recv_many(&mut group, MOST_WRITES).await > 0 {
        let results =
            commit(&writer, &mut group).await.unwrap_or_else(|error| vec![Err(error.into()); group.len()]);
        for (write, result) in group.drain(..).zip(results) {
            let _ = write.reply.send(result);
        }
    }
}

async fn commit(writer: &SqlitePool, group: &mut [Write]) -> sqlx::Result<Vec<Result<u64, Error>>> {
    let mut connection = writer.acquire().await?;
    let committed = async {
        let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
        let mut results = Vec::new();
        for Write { file, change, .. } in group {
            results.push(apply(&mut transaction, file, change).await?);
        }
        transaction.commit().await.map(|()| results)
    };
    let committed = committed.await;
    if committed.is_err() {
        // On a full disk SQLite ends the transaction by itself, and the driver would think it still open.
        connection.close_on_drop();
    }
    committed
}

/// The outer error fails the whole group; the inner one is this write's answer.
async fn apply(
    db: &mut SqliteConnection,
    file: &str,
    change: &mut Change,
) -> sqlx::Result<Result<u64, Error>> {
    match change {
        Change::Create(after) => {
            let create = "INSERT INTO heads (file, lock_id, seq) VALUES ($1, 0, $2) ON CONFLICT DO NOTHING";
            sqlx::query(create).bind(file).bind(*after as i64).execute(db).await?;
        }
        Change::Lock(lock) => {
            let lock = sqlx::query_scalar("UPDATE heads SET lock_id = $2 WHERE file = $1 RETURNING seq")
                .bind(file)
                .bind(*lock as i64);
            let heads: Vec<i64> = lock.fetch_all(db).await?;
            return Ok(heads.first().map(|&seq| seq as u64).ok_or_else(no_journal));
        }
        Change::Append(lock, entries) => return append(db, file, *lock, std::mem::take(entries)).await,
        Change::Trim(through) => {
            let trim = sqlx::query("DELETE FROM appends WHERE file = $1 AND last_seq <= $2");
            trim.bind(file).bind(*through as i64).execute(db).await?;
        }
        Change::Remove => {
            sqlx::query("DELETE FROM appends WHERE file = $1").bind(file).execute(&mut *db).await?;
            sqlx::query("DELETE FROM heads WHERE file = $1").bind(file).execute(db).await?;
        }
    }
    Ok(Ok(0))
}

async fn append(
    db: &mut SqliteConnection,
    file: &str,
    lock: u64,
    mut list: Vec<Entry>,
) -> sqlx::Result<Result<u64, Error>> {
    let head = sqlx::query_scalar("SELECT seq FROM heads WHERE file = $1 AND lock_id = $2");
    let head: Option<i64> = head.bind(file).bind(lock as i64).fetch_optional(&mut *db).await?;
    let Some(head) = head.map(|seq| seq as u64) else { return Ok(Err(Error::Fenced)) };
    // Only this lock's owner can have written since it locked, so what is there already is its own.
    list.retain(|entry| entry.seq > head);
    if !list.iter().zip(head + 1..).all(|(entry, seq)| entry.seq == seq) {
        return Ok(Err(Error::Fenced));
    }
    let last = head + list.len() as u64;
    if last > head {
        let Row { last_seq, crc, content } = Row::of(list);
        let insert =
            sqlx::query("INSERT INTO appends (file, last_seq, crc, entries) VALUES ($1, $2, $3, $4)");
        insert.bind(file).bind(last_seq as i64).bind(crc).bind(content).execute(&mut *db).await?;
        sqlx::query("UPDATE heads SET seq = $2 WHERE file = $1")
            .bind(file)
            .bind(last as i64)
            .execute(db)
            .await?;
    }
    Ok(Ok(last))
}
