//! Which checkpoints each file has, and how far its journal has been trimmed.

use crate::{Event, Meta, Time, db::Result};

impl Meta {
    /// The encoded manifest with the highest seq.
    pub async fn latest_checkpoint(&self, file: &str) -> Result<Option<Vec<u8>>> {
        let row: Option<(Vec<u8>,)> =
            rows!("SELECT manifest FROM checkpoints WHERE file = $1 ORDER BY seq DESC LIMIT 1", file)
                .fetch_optional(&self.readers)
                .await?;
        Ok(row.map(|(manifest,)| manifest))
    }

    /// Publishing a seq again changes nothing. The file's own row need not exist yet.
    pub async fn publish_checkpoint(&self, file: &str, seq: u64, manifest: &[u8]) -> Result<()> {
        let (mut tx, now) = (self.begin().await?, Time::now().0);
        let inserted = sql!(
            "INSERT INTO checkpoints (file, seq, manifest, created_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT DO NOTHING",
            file,
            seq as i64,
            manifest,
            now,
        )
        .execute(tx.db())
        .await?;
        if inserted.rows_affected() > 0 {
            tx.event(file, Event::CheckpointWritten { seq }).await?;
            let touched =
                sql!("UPDATE files SET updated_at = $2 WHERE id = $1", file, now).execute(tx.db()).await?;
            if touched.rows_affected() > 0 {
                tx.stale_file(file).await?;
            }
        }
        tx.commit().await
    }

    /// For at most 1,000 files, the highest seq that was published before then and is not marked as trimmed.
    pub async fn checkpointed_before(&self, before: Time) -> Result<Vec<(String, u64)>> {
        let rows: Vec<(String, i64)> = rows!(
            "SELECT file, max(seq) FROM checkpoints WHERE trimmed = 0 AND created_at < $1
             GROUP BY file ORDER BY min(created_at) LIMIT 1000",
            before.0,
        )
        .fetch_all(&self.readers)
        .await?;
        Ok(rows.into_iter().map(|(file, seq)| (file, seq as u64)).collect())
    }

    pub async fn mark_trimmed(&self, file: &str, seq: u64) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!(
            "UPDATE checkpoints SET trimmed = 1 WHERE file = $1 AND seq <= $2 AND trimmed = 0",
            file,
            seq as i64
        )
        .execute(tx.db())
        .await?;
        tx.commit().await
    }

    /// For a file that is deleted for good, or whose creation failed.
    pub async fn forget_checkpoints(&self, file: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!("DELETE FROM checkpoints WHERE file = $1", file).execute(tx.db()).await?;
        tx.commit().await
    }
}
