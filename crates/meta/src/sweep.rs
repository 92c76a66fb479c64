//! Deletes rows that have outlived their use.

use std::time::Duration;

use crate::{Meta, Time, db::Result, gate::REVOCATIONS_KEPT};

const DAY: Duration = Duration::from_secs(24 * 3600);

impl Meta {
    pub async fn sweep(&self) -> Result<()> {
        let rules = [
            ("DELETE FROM credentials WHERE expires_at < $1", Duration::ZERO),
            ("DELETE FROM holds WHERE expires_at < $1", DAY),
            ("DELETE FROM revocations WHERE created_at < $1", REVOCATIONS_KEPT),
            ("DELETE FROM stale_topics WHERE created_at < $1", DAY),
            ("DELETE FROM requests WHERE created_at < $1", DAY),
            ("DELETE FROM pooled_sessions WHERE leased_at < $1", 2 * DAY),
            ("DELETE FROM letters WHERE created_at < $1", 3 * DAY),
            (
                "DELETE FROM events WHERE created_at < $1 AND counter <= (SELECT min(counter) FROM consumers)",
                7 * DAY,
            ),
        ];
        for (text, age) in rules {
            let mut tx = self.begin().await?;
            sql!(text, Time::ago(age).0).execute(tx.db()).await?;
            tx.commit().await?;
        }
        Ok(())
    }
}
