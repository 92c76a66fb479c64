//! Small pictures of files and their versions. They are rows, so they go with their file.

use crate::{Event, Meta, db::Result};

const EVENTS_PER_STEP: i64 = 200;

/// What stands for the file as it is now, in place of a version's id.
const PRESENT: &str = "";

pub struct ThumbnailTask {
    pub file: String,
    pub version: Option<String>,
}

impl Meta {
    /// `None` if no event is waiting, and an inner `None` if those that were need no thumbnail.
    ///
    /// The event counts as dealt with at once. A crash then costs one thumbnail, where a file that
    /// crashed the drawing would otherwise do so at every start.
    pub async fn take_thumbnail_task(&self) -> Result<Option<Option<ThumbnailTask>>> {
        let (mut last, mut task) = (None, None);
        for logged in self.unread_events("thumbnails", EVENTS_PER_STEP).await? {
            last = Some(logged.counter);
            let version = match logged.event() {
                Event::Created | Event::CheckpointWritten { .. } => None,
                Event::VersionTaken { version } => Some(version),
                _ => continue,
            };
            task = Some(ThumbnailTask { file: logged.file, version });
            break;
        }
        let Some(last) = last else { return Ok(None) };
        let mut tx = self.begin().await?;
        let moved = tx.mark_consumed("thumbnails", last).await?;
        tx.commit().await?;
        Ok(Some(task.filter(|_| moved)))
    }

    /// The seq that it shows, and the PNG, which is empty if there is nothing to show.
    pub async fn thumbnail(&self, file: &str, version: Option<&str>) -> Result<Option<(u64, Vec<u8>)>> {
        let row: Option<(i64, Vec<u8>)> = rows!(
            "SELECT seq, png FROM thumbnails WHERE file = $1 AND version = $2",
            file,
            version.unwrap_or(PRESENT)
        )
        .fetch_optional(&self.readers)
        .await?;
        Ok(row.map(|(seq, png)| (seq as u64, png)))
    }

    /// Does nothing if the file has no row, yet or any more.
    pub async fn put_thumbnail(&self, task: &ThumbnailTask, seq: u64, png: &[u8]) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!(
            "INSERT INTO thumbnails (file, version, seq, png) SELECT id, $2, $3, $4 FROM files WHERE id = $1
             ON CONFLICT (file, version) DO UPDATE SET seq = $3, png = $4",
            &task.file,
            task.version.as_deref().unwrap_or(PRESENT),
            seq as i64,
            png,
        )
        .execute(tx.db())
        .await?;
        sql!(
            "DELETE FROM thumbnails
             WHERE file = $1 AND version <> '' AND version NOT IN (SELECT id FROM versions WHERE file = $1)",
            &task.file,
        )
        .execute(tx.db())
        .await?;
        tx.commit().await
    }
}
