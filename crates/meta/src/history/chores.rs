//! Consumers that turn events into work on a file. The work waits in a row of its own, so a file for
//! which it fails is tried again later and holds up no other.

use std::time::Duration;

use artel_protocol::main_of;

use crate::{Event, Meta, Time, db::Result};

const EVENTS_PER_STEP: i64 = 500;
const FIRST_RETRY: Duration = Duration::from_secs(5);
/// Failures after which the wait stops doubling, at nearly six hours.
const MOST_DOUBLINGS: i64 = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chore {
    Version,
    Search,
    Collect,
}

impl Chore {
    /// Also its consumer's.
    pub fn name(self) -> &'static str {
        match self {
            Chore::Version => "versions",
            Chore::Search => "search",
            Chore::Collect => "collection",
        }
    }

    fn follows(self, file: &str, event: &Event) -> bool {
        let edited = matches!(event, Event::CheckpointWritten { seq: 1.. });
        match self {
            Chore::Version => edited,
            Chore::Search => {
                main_of(file) == file && (edited || matches!(event, Event::Created | Event::Deleted))
            }
            Chore::Collect => main_of(file) == file && *event == Event::Created,
        }
    }
}

impl Meta {
    /// Makes the chore due `delay` after each of the next events that calls for it, unless it is waiting
    /// already. Returns false if there were no events.
    pub async fn plan_chores(&self, chore: Chore, delay: Duration) -> Result<bool> {
        let events = self.unread_events(chore.name(), EVENTS_PER_STEP).await?;
        let Some(last) = events.last() else { return Ok(false) };
        let mut tx = self.begin().await?;
        for logged in &events {
            let file = &logged.file;
            if chore.follows(file, &logged.event()) {
                let due = logged.at.plus(delay).0;
                sql!(
                    "INSERT INTO chores VALUES ($1, $2, $3, 0) ON CONFLICT DO NOTHING",
                    file,
                    chore.name(),
                    due
                )
                .execute(tx.db())
                .await?;
            }
        }
        tx.mark_consumed(chore.name(), last.counter).await?;
        tx.commit().await.map(|()| true)
    }

    /// The file that has waited longest, and how often the chore has failed for it.
    pub async fn due_chore(&self, chore: Chore, now: Time) -> Result<Option<(String, i64)>> {
        let row = rows!(
            "SELECT file, failures FROM chores WHERE kind = $1 AND due_at <= $2 ORDER BY due_at LIMIT 1",
            chore.name(),
            now.0,
        );
        Ok(row.fetch_optional(&self.readers).await?)
    }

    /// The task that plans a chore must also be the one that finishes it, or an event could fall in between.
    pub async fn finish_chore(&self, chore: Chore, file: &str, again_at: Option<Time>) -> Result<()> {
        self.set_chore(chore, file, again_at, 0).await
    }

    pub async fn put_off_chore(&self, chore: Chore, file: &str, failures: i64, now: Time) -> Result<()> {
        let wait = FIRST_RETRY * (1 << failures.clamp(0, MOST_DOUBLINGS));
        self.set_chore(chore, file, Some(now.plus(wait)), failures + 1).await
    }

    async fn set_chore(&self, chore: Chore, file: &str, due: Option<Time>, failures: i64) -> Result<()> {
        let mut tx = self.begin().await?;
        let statement = match due {
            None => sql!("DELETE FROM chores WHERE file = $1 AND kind = $2", file, chore.name()),
            Some(due) => sql!(
                "UPDATE chores SET due_at = $3, failures = $4 WHERE file = $1 AND kind = $2",
                file,
                chore.name(),
                due.0,
                failures,
            ),
        };
        statement.execute(tx.db()).await?;
        tx.commit().await
    }

    /// Also while it is in the trash.
    pub async fn file_name(&self, file: &str) -> Result<Option<String>> {
        let row = rows!("SELECT name FROM files WHERE id = $1", file).fetch_optional(&self.readers).await?;
        Ok(row.map(|(name,): (String,)| name))
    }
}
