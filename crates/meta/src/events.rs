//! The event table. An event is written by the transaction that causes it.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize};

use crate::{
    Meta, Time,
    db::{Result, Tx},
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Event {
    Created,
    CheckpointWritten {
        seq: u64,
    },
    VersionTaken {
        version: String,
    },
    Renamed {
        name: String,
    },
    Moved,
    Trashed,
    Restored,
    Deleted,
    Commented {
        thread: String,
        comment: String,
    },
    CommentEdited {
        thread: String,
        comment: String,
    },
    /// Written by a later release, or damaged.
    #[serde(other)]
    Unknown,
}

/// A row of the table.
#[derive(Debug, Clone, PartialEq)]
pub struct LoggedEvent {
    pub counter: i64,
    pub file: String,
    /// An [`Event`] as JSON.
    pub body: String,
    pub at: Time,
}

impl LoggedEvent {
    /// One that cannot be read must not hold up those after it.
    pub(crate) fn event(&self) -> Event {
        serde_json::from_str(&self.body).unwrap_or_else(|error| {
            tracing::warn!(counter = self.counter, %error, "passed over an event that cannot be read");
            Event::Unknown
        })
    }
}

/// Events that have come back from a broker, by their counters. Whoever adds them leaves no gap.
#[derive(Clone, Default)]
pub struct Delivered(Arc<Mutex<BTreeMap<i64, LoggedEvent>>>);

impl Delivered {
    pub fn events(&self) -> MutexGuard<'_, BTreeMap<i64, LoggedEvent>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Meta {
    /// The same database, whose consumers read `delivered` in place of the table.
    pub fn consuming(&self, delivered: Delivered) -> Meta {
        let mut meta = self.clone();
        meta.delivered = Some(delivered);
        meta
    }

    pub async fn events_after(&self, counter: i64, limit: i64) -> Result<Vec<LoggedEvent>> {
        let rows = rows!(
            "SELECT counter, file, body, created_at FROM events WHERE counter > $1 ORDER BY counter LIMIT $2",
            counter,
            limit,
        );
        let rows = rows.fetch_all(&self.readers).await?.into_iter();
        Ok(rows.map(|(counter, file, body, at)| LoggedEvent { counter, file, body, at: Time(at) }).collect())
    }

    /// The counter up to which every consumer has dealt with the events.
    pub async fn consumed(&self) -> Result<i64> {
        let (counter,) = rows!("SELECT min(counter) FROM consumers").fetch_one(&self.readers).await?;
        Ok(counter)
    }

    pub(crate) async fn unread_events(&self, consumer: &str, limit: i64) -> Result<Vec<LoggedEvent>> {
        let (last,): (i64,) =
            rows!("SELECT counter FROM consumers WHERE name = $1", consumer).fetch_one(&self.readers).await?;
        match &self.delivered {
            Some(delivered) => Ok(delivered
                .events()
                .range(last + 1..)
                .take(limit as usize)
                .map(|(_, event)| event.clone())
                .collect()),
            None => self.events_after(last, limit).await,
        }
    }
}

impl Tx {
    /// Returns false if the consumer was that far already.
    pub async fn mark_consumed(&mut self, consumer: &str, counter: i64) -> Result<bool> {
        let update =
            sql!("UPDATE consumers SET counter = $2 WHERE name = $1 AND counter < $2", consumer, counter);
        Ok(update.execute(self.db()).await?.rows_affected() > 0)
    }

    pub async fn event(&mut self, file: &str, event: Event) -> Result<()> {
        let (counter, body) = (self.next_counter().await?, serde_json::to_string(&event)?);
        sql!("INSERT INTO events VALUES ($1, $2, $3, $4)", counter, file, body, Time::now().0)
            .execute(self.db())
            .await?;
        Ok(())
    }
}
