//! The journal in PostgreSQL. Every write is one statement, so a frozen node holds no lock.

use std::{collections::HashSet, time::Duration};

use artel_protocol::Entry;
use async_trait::async_trait;
use sqlx::{
    Connection, PgConnection, PgPool, SqlSafeStr,
    migrate::{Migration, MigrationType, Migrator},
    postgres::{PgConnectOptions, PgPoolOptions},
};
use tokio::sync::{mpsc, oneshot};

use crate::{
    Error, Journal,
    rows::{Reading, Row, no_journal},
};

/// Appends that may wait, and that go in one statement. Each is at most half a megabyte.
const MOST_APPENDS: usize = 512;
const CONNECTIONS: u32 = 4;
/// After this, a statement counts as failed, though it may still take effect.
const PATIENCE: Duration = Duration::from_secs(5);

/// Only the lock's owner can have written since it locked, so entries that are there already are its own.
const APPEND: &str = "
    WITH moved AS (
        UPDATE journal_heads h SET seq = greatest(h.seq, a.last_seq)
        FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bytea[])
            AS a (file, lock_id, first_seq, last_seq, crc, entries)
        WHERE h.file = a.file AND h.lock_id = a.lock_id AND h.seq >= a.first_seq - 1
        RETURNING a.file, a.last_seq, a.crc, a.entries
    ), added AS (INSERT INTO journal_appends SELECT * FROM moved ON CONFLICT DO NOTHING)
    SELECT file FROM moved";

const READ: &str = "
    SELECT crc, entries FROM (
        SELECT last_seq, crc, entries, sum(length(entries)) OVER (ORDER BY last_seq) - length(entries) AS before
        FROM journal_appends WHERE file = $1 AND last_seq > $2 ORDER BY last_seq LIMIT 8192
    ) rows WHERE before < $3 ORDER BY last_seq";

struct Append {
    file: String,
    lock: u64,
    first_seq: u64,
    row: Row,
    reply: oneshot::Sender<Result<(), Error>>,
}

pub struct PostgresJournal {
    appends: mpsc::Sender<Append>,
    pool: PgPool,
}

impl PostgresJournal {
    pub async fn open(url: &str) -> Result<PostgresJournal, Error> {
        let options: PgConnectOptions = url.parse()?;
        // A pool would answer a refusal by trying again, and then with a timeout in place of the cause.
        let mut first = PgConnection::connect_with(&options).await?;
        let schema = include_str!("../migrations/postgres/0001_journal.sql").into_sql_str();
        let migration = Migration::new(1, "journal".into(), MigrationType::Simple, schema, false);
        let mut migrator = Migrator::with_migrations(vec![migration]);
        // The metadata may be in the same database.
        migrator.dangerous_set_table_name("journal_migrations");
        migrator.run(&mut first).await.map_err(|error| Error::failed("journal", error))?;
        first.close().await?;

        let pool = |connections| {
            let pool = PgPoolOptions::new().max_connections(connections).acquire_timeout(PATIENCE);
            let pool = pool.after_connect(|connection, _| {
                Box::pin(async { sqlx::query(SYNCHRONOUS).execute(connection).await.map(drop) })
            });
            // The pool's own check has no deadline, and a server that has vanished never answers it.
            let pool = pool.after_release(|connection, _| {
                Box::pin(async {
                    let answer = tokio::time::timeout(PATIENCE, connection.ping()).await;
                    answer.map_err(std::io::Error::from)?.map(|()| true)
                })
            });
            pool.connect_lazy_with(options.clone())
        };
        let (appends, waiting) = mpsc::channel(MOST_APPENDS);
        tokio::spawn(commit_groups(pool(1), waiting));
        Ok(PostgresJournal { appends, pool: pool(CONNECTIONS) })
    }
}

/// Every other setting waits for the disk, and some for a standby too.
const SYNCHRONOUS: &str = "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

async fn in_time<T>(statement: impl Future<Output = sqlx::Result<T>>) -> Result<T, Error> {
    Ok(tokio::time::timeout(PATIENCE, statement).await.map_err(|error| Error::failed("journal", error))??)
}

#[async_trait]
impl Journal for PostgresJournal {
    async fn create(&self, file: &str, after: u64) -> Result<(), Error> {
        let create = sqlx::query("INSERT INTO journal_heads VALUES ($1, 0, $2) ON CONFLICT DO NOTHING");
        in_time(create.bind(file).bind(after as i64).execute(&self.pool)).await.map(drop)
    }

    async fn lock(&self, file: &str, lock: u64) -> Result<u64, Error> {
        let update =
            sqlx::query_scalar("UPDATE journal_heads SET lock_id = $2 WHERE file = $1 RETURNING seq");
        let heads: Vec<i64> = in_time(update.bind(file).bind(lock as i64).fetch_all(&self.pool)).await?;
        heads.first().map(|&seq| seq as u64).ok_or_else(no_journal)
    }

    async fn append(&self, file: &str, lock: u64, entries: Vec<Entry>) -> Result<(), Error> {
        let Some(first_seq) = entries.first().map(|entry| entry.seq) else {
            let held = sqlx::query("SELECT FROM journal_heads WHERE file = $1 AND lock_id = $2");
            let held = in_time(held.bind(file).bind(lock as i64).fetch_optional(&self.pool)).await?;
            return held.map(drop).ok_or(Error::Fenced);
        };
        let (reply, result) = oneshot::channel();
        // If the writer is gone, the reply is dropped, which is reported below.
        let _ = self
            .appends
            .send(Append { file: file.into(), lock, first_seq, row: Row::of(entries), reply })
            .await;
        result.await.map_err(|error| Error::failed("journal", error))?
    }

    async fn head(&self, file: &str) -> Result<u64, Error> {
        let head = sqlx::query_scalar("SELECT seq FROM journal_heads WHERE file = $1").bind(file);
        in_time(head.fetch_optional(&self.pool)).await?.map(|seq: i64| seq as u64).ok_or_else(no_journal)
    }

    async fn read(&self, file: &str, after: u64, through: u64, bytes: usize) -> Result<Vec<Entry>, Error> {
        let rows =
            sqlx::query_as(READ).bind(file).bind(after as i64).bind(i64::try_from(bytes).unwrap_or(i64::MAX));
        let mut reading = Reading::new(after, through, bytes);
        for (crc, content) in in_time(rows.fetch_all(&self.pool)).await? {
            if !reading.take(crc, content)? {
                break;
            }
        }
        Ok(reading.found)
    }

    async fn trim(&self, file: &str, through: u64) -> Result<(), Error> {
        let trim = sqlx::query("DELETE FROM journal_appends WHERE file = $1 AND last_seq <= $2");
        in_time(trim.bind(file).bind(through as i64).execute(&self.pool)).await.map(drop)
    }

    async fn remove(&self, file: &str) -> Result<(), Error> {
        // The head goes first, so that no append can follow the rest.
        for statement in
            ["DELETE FROM journal_heads WHERE file = $1", "DELETE FROM journal_appends WHERE file = $1"]
        {
            in_time(sqlx::query(statement).bind(file).execute(&self.pool)).await?;
        }
        Ok(())
    }
}

async fn commit_groups(pool: PgPool, mut waiting: mpsc::Receiver<Append>) {
    let mut taken = Vec::new();
    while waiting.recv_many(&mut taken, MOST_APPENDS).await > 0 {
        while !taken.is_empty() {
            // A statement updates a row once, so an append of the same file by another owner goes in the next.
            let mut files = HashSet::new();
            let group = Vec::from_iter(taken.extract_if(.., |append| files.insert(append.file.clone())));
            let written = commit(&pool, &group).await;
            for Append { file, reply, .. } in group {
                let _ = reply.send(match &written {
                    Ok(written) if written.contains(&file) => Ok(()),
                    Ok(_) => Err(Error::Fenced),
                    Err(error) => Err(error.clone()),
                });
            }
        }
    }
}

/// Returns the files whose conditions held.
async fn commit(pool: &PgPool, group: &[Append]) -> Result<HashSet<String>, Error> {
    let numbers = |pick: fn(&Append) -> i64| Vec::from_iter(group.iter().map(pick));
    let statement = sqlx::query_scalar(APPEND)
        .bind(Vec::from_iter(group.iter().map(|append| append.file.as_str())))
        .bind(numbers(|append| append.lock as i64))
        .bind(numbers(|append| append.first_seq as i64))
        .bind(numbers(|append| append.row.last_seq as i64))
        .bind(numbers(|append| append.row.crc))
        .bind(Vec::from_iter(group.iter().map(|append| append.row.content.as_slice())));
    Ok(in_time(statement.fetch_all(pool)).await?.into_iter().collect())
}
