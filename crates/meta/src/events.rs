//! The event table. An event is written by the transaction that causes it.

use serde::{Deserialize, Serialize};

use crate::{
    Time,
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
    /// Written by a later release.
    #[serde(other)]
    Unknown,
}

impl Tx {
    pub async fn event(&mut self, file: &str, event: Event) -> Result<()> {
        let (counter, body) = (self.next_counter().await?, serde_json::to_string(&event)?);
        sql!("INSERT INTO events VALUES ($1, $2, $3, $4)", counter, file, body, Time::now().0)
            .execute(self.db())
            .await?;
        Ok(())
    }
}
