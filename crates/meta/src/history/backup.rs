//! What backups, restores and checks do to the embedded database.

use crate::{Meta, db::Result, new_secret};

impl Meta {
    /// Writes the database as it is at one moment into an empty file, while others go on writing.
    pub async fn copy_to(&self, path: &str) -> Result<()> {
        sql!("VACUUM INTO $1", path).execute(&self.readers).await?;
        Ok(())
    }

    /// For a copy that nobody else has open: moves what is in the write-ahead log into the file itself.
    pub async fn settle(&self) -> Result<()> {
        sql!("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.readers).await?;
        Ok(())
    }

    /// What SQLite finds wrong with its own file.
    pub async fn faults(&self) -> Result<Vec<String>> {
        let rows = rows!("PRAGMA integrity_check").fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|(line,): (String,)| line).filter(|line| line != "ok").collect())
    }

    /// Ids and names. Branches and the trash are among them.
    pub async fn all_files(&self) -> Result<Vec<(String, String)>> {
        let rows = rows!("SELECT id, name FROM files ORDER BY id");
        Ok(rows.fetch_all(&self.readers).await?)
    }

    /// For a copy: takes out a file that was deleted while the rest was being copied.
    pub async fn forget_file(&self, file: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!("DELETE FROM files WHERE id = $1", file).execute(tx.db()).await?;
        tx.event(file, crate::Event::Deleted).await?;
        tx.commit().await
    }

    /// The images that a file and its branches have records of.
    pub async fn recorded_images(&self, main: &str) -> Result<Vec<String>> {
        let rows = rows!("SELECT hash FROM assets WHERE file = $1", main);
        Ok(rows.fetch_all(&self.readers).await?.into_iter().map(|(hash,): (String,)| hash).collect())
    }

    /// Voids every token. The journal may be ahead of the pooled sessions' batch numbers, and would take
    /// their next batches for repeats. Mail that waited has gone out since.
    pub async fn begin_anew(&self) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!("UPDATE instance SET epoch = $1", new_secret()).execute(tx.db()).await?;
        for text in ["DELETE FROM pooled_sessions", "DELETE FROM unused_blobs", "DELETE FROM letters"] {
            sql!(text).execute(tx.db()).await?;
        }
        tx.commit().await
    }
}
