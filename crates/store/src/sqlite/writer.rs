//! One thread writes the journal, and commits whatever has been waiting together. It calls SQLite directly,
//! since handing each statement to another thread would cost more than the rest of a change.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use artel_protocol::Entry;
use rusqlite::{Connection, OptionalExtension, Params, TransactionBehavior};
use tokio::sync::{mpsc, oneshot};

use crate::{
    Error,
    rows::{Row, no_journal},
};

/// Writes that may wait, and that go in one commit. Each file has at most one append among them.
const MOST_WRITES: usize = 1024;

/// While several files are being written, commits are this far apart, so that they share the cost of a sync.
const BUSY_INTERVAL: Duration = Duration::from_millis(15);

/// Every read goes through all of `recent_appends`, so it holds few and small rows.
const RECENT_ROWS: i64 = 4096;
const RECENT_ROW_BYTES: usize = 1024;

pub(super) enum Change {
    Create(u64),
    Lock(u64),
    Append(u64, Vec<Entry>),
    Trim(u64),
    Remove,
}

/// The file's last seq.
type Answer = Result<u64, Error>;

pub(super) struct Write {
    pub file: String,
    pub change: Change,
    pub reply: oneshot::Sender<Answer>,
}

/// The thread ends with the last sender.
pub(super) fn start(path: &Path) -> Result<mpsc::Sender<Write>, Error> {
    let db = Connection::open(path).map_err(failed)?;
    db.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON").map_err(failed)?;
    let (writes, waiting) = mpsc::channel(MOST_WRITES);
    thread::Builder::new().name("journal".into()).spawn(|| commit_groups(db, waiting)).map_err(failed)?;
    Ok(writes)
}

fn failed(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::failed("journal", cause)
}

fn commit_groups(mut db: Connection, mut waiting: mpsc::Receiver<Write>) {
    let mut group = Vec::new();
    while waiting.blocking_recv_many(&mut group, MOST_WRITES) > 0 {
        let (start, count) = (Instant::now(), group.len());
        let answers = commit(&mut db, &mut group).unwrap_or_else(|error| vec![Err(failed(error)); count]);
        for (write, answer) in group.drain(..).zip(answers) {
            let _ = write.reply.send(answer);
        }
        if (2..MOST_WRITES).contains(&count) {
            thread::sleep(BUSY_INTERVAL.saturating_sub(start.elapsed()));
        }
    }
}

fn commit(db: &mut Connection, group: &mut [Write]) -> rusqlite::Result<Vec<Answer>> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let answers = group.iter_mut().map(|write| apply(&transaction, &write.file, &mut write.change));
    let answers = answers.collect::<rusqlite::Result<_>>()?;
    if find(&transaction, "SELECT coalesce(max(rowid), 0) FROM recent_appends", [])? >= Some(RECENT_ROWS) {
        run(&transaction, "INSERT INTO appends SELECT * FROM recent_appends", [])?;
        run(&transaction, "DELETE FROM recent_appends", [])?;
    }
    transaction.commit().map(|()| answers)
}

/// The outer error fails the whole group; the inner one is this write's answer.
fn apply(db: &Connection, file: &str, change: &mut Change) -> rusqlite::Result<Answer> {
    match change {
        Change::Create(after) => {
            let create = "INSERT INTO heads (file, lock_id, seq) VALUES (?1, 0, ?2) ON CONFLICT DO NOTHING";
            run(db, create, (file, *after as i64))?;
        }
        Change::Lock(lock) => {
            let update = "UPDATE heads SET lock_id = ?2 WHERE file = ?1 RETURNING seq";
            return Ok(find(db, update, (file, *lock as i64))?.map(|seq| seq as u64).ok_or_else(no_journal));
        }
        Change::Append(lock, entries) => return append(db, file, *lock, std::mem::take(entries)),
        Change::Trim(through) => trim(db, file, *through as i64)?,
        Change::Remove => {
            trim(db, file, i64::MAX)?;
            run(db, "DELETE FROM heads WHERE file = ?1", [file])?;
        }
    }
    Ok(Ok(0))
}

fn trim(db: &Connection, file: &str, through: i64) -> rusqlite::Result<()> {
    run(db, "DELETE FROM appends WHERE file = ?1 AND last_seq <= ?2", (file, through))?;
    run(db, "DELETE FROM recent_appends WHERE file = ?1 AND last_seq <= ?2", (file, through))
}

fn append(db: &Connection, file: &str, lock: u64, mut list: Vec<Entry>) -> rusqlite::Result<Answer> {
    let head = find(db, "SELECT seq FROM heads WHERE file = ?1 AND lock_id = ?2", (file, lock as i64))?;
    let Some(head) = head.map(|seq| seq as u64) else { return Ok(Err(Error::Fenced)) };
    // Only this lock's owner can have written since it locked, so what is there already is its own.
    list.retain(|entry| entry.seq > head);
    if !list.iter().zip(head + 1..).all(|(entry, seq)| entry.seq == seq) {
        return Ok(Err(Error::Fenced));
    }
    if list.is_empty() {
        return Ok(Ok(head));
    }
    let Row { last_seq, crc, content } = Row::of(list);
    let insert = match content.len() {
        ..=RECENT_ROW_BYTES => "INSERT INTO recent_appends VALUES (?1, ?2, ?3, ?4)",
        _ => "INSERT INTO appends VALUES (?1, ?2, ?3, ?4)",
    };
    run(db, insert, (file, last_seq as i64, crc, content))?;
    run(db, "UPDATE heads SET seq = ?2 WHERE file = ?1", (file, last_seq as i64))?;
    Ok(Ok(last_seq))
}

fn run(db: &Connection, statement: &str, values: impl Params) -> rusqlite::Result<()> {
    db.prepare_cached(statement)?.execute(values).map(drop)
}

fn find(db: &Connection, query: &str, values: impl Params) -> rusqlite::Result<Option<i64>> {
    db.prepare_cached(query)?.query_one(values, |row| row.get(0)).optional()
}
