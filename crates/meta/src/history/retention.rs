//! What has outlived its period, and the collector's records.

use artel_protocol::{BRANCH_SEPARATOR, main_of};

use crate::{Meta, Time, db::Result};

/// Rows that one call deletes or returns.
const AT_ONCE: i64 = 1_000;

/// Where a manifest is kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StoredState {
    Checkpoint(u64),
    Version(String),
    MergeBase,
    MergeBaseOf(String),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnusedBlob {
    pub shelf: String,
    pub hash: String,
}

impl Meta {
    /// Deletes checkpoints that were superseded before then. The journal must have been trimmed past them
    /// too, so that it always begins at one that is kept. Returns false if there were none.
    pub async fn expire_checkpoints(&self, before: Time) -> Result<bool> {
        let doomed: Vec<(String, i64)> = rows!(
            "SELECT file, seq FROM checkpoints c WHERE created_at < $1 AND EXISTS (SELECT 1 FROM checkpoints later
                WHERE later.file = c.file AND later.seq > c.seq AND later.trimmed = 1 AND later.created_at < $1)
             LIMIT $2",
            before.0,
            AT_ONCE,
        )
        .fetch_all(&self.readers)
        .await?;
        let mut tx = self.begin().await?;
        for (file, seq) in &doomed {
            sql!("DELETE FROM checkpoints WHERE file = $1 AND seq = $2", file, seq).execute(tx.db()).await?;
        }
        tx.commit().await.map(|()| !doomed.is_empty())
    }

    pub async fn trashed_before(&self, before: Time) -> Result<Vec<String>> {
        let rows = rows!("SELECT id FROM files WHERE trashed_at < $1 LIMIT $2", before.0, AT_ONCE);
        Ok(rows.fetch_all(&self.readers).await?.into_iter().map(|(id,): (String,)| id).collect())
    }

    /// Files with checkpoints from before then and no row: a crash cut their making or their removal short.
    pub async fn abandoned_before(&self, before: Time) -> Result<Vec<String>> {
        let rows = rows!(
            "SELECT file FROM checkpoints c WHERE NOT EXISTS (SELECT 1 FROM files WHERE id = c.file)
             GROUP BY file HAVING max(created_at) < $1 LIMIT $2",
            before.0,
            AT_ONCE,
        );
        Ok(rows.fetch_all(&self.readers).await?.into_iter().map(|(id,): (String,)| id).collect())
    }

    /// Those of a file's branches that have checkpoints, whether they have a row or not.
    pub async fn stored_branches(&self, main: &str) -> Result<Vec<String>> {
        let rows = rows!(
            "SELECT DISTINCT file FROM checkpoints WHERE file > $1 AND file < $2",
            format!("{main}{BRANCH_SEPARATOR}"),
            format!("{main}{BRANCH_SEPARATOR}z"),
        );
        Ok(rows.fetch_all(&self.readers).await?.into_iter().map(|(id,): (String,)| id).collect())
    }

    /// The checkpoints in order, the versions, and the merge bases if it is a branch.
    pub async fn stored_states(&self, file: &str) -> Result<Vec<StoredState>> {
        let checkpoints: Vec<(i64,)> =
            rows!("SELECT seq FROM checkpoints WHERE file = $1 ORDER BY seq", file)
                .fetch_all(&self.readers)
                .await?;
        let versions: Vec<(String,)> = rows!("SELECT id FROM versions WHERE file = $1 ORDER BY id", file)
            .fetch_all(&self.readers)
            .await?;
        let checkpoints = checkpoints.into_iter().map(|(seq,)| StoredState::Checkpoint(seq as u64));
        let mut states =
            Vec::from_iter(checkpoints.chain(versions.iter().map(|(id,)| StoredState::Version(id.clone()))));
        if main_of(file) != file {
            states.push(StoredState::MergeBase);
            states.extend(versions.into_iter().map(|(id,)| StoredState::MergeBaseOf(id)));
        }
        Ok(states)
    }

    /// `None` if it has gone since it was listed.
    pub async fn stored_state(&self, file: &str, state: &StoredState) -> Result<Option<Vec<u8>>> {
        match state {
            StoredState::Version(id) => self.version_manifest(file, id).await,
            StoredState::MergeBase => Ok(self.merge_base(file).await?.map(|base| base.manifest)),
            StoredState::MergeBaseOf(id) => self.version_merge_base(file, id).await,
            StoredState::Checkpoint(seq) => {
                let row =
                    rows!("SELECT manifest FROM checkpoints WHERE file = $1 AND seq = $2", file, *seq as i64);
                Ok(row.fetch_optional(&self.readers).await?.map(|(manifest,): (Vec<u8>,)| manifest))
            }
        }
    }

    /// Each with the Unix milliseconds since which nothing has needed it.
    pub async fn unused_blobs(&self, main: &str) -> Result<Vec<(UnusedBlob, u64)>> {
        let rows = rows!("SELECT shelf, hash, since FROM unused_blobs WHERE file = $1", main);
        let unused = |(shelf, hash, since): (String, String, i64)| (UnusedBlob { shelf, hash }, since as u64);
        Ok(rows.fetch_all(&self.readers).await?.into_iter().map(unused).collect())
    }

    /// `None` forgets the blob, and any claim on it.
    pub async fn note_unused(&self, main: &str, changes: &[(UnusedBlob, Option<u64>)]) -> Result<()> {
        for changes in changes.chunks(AT_ONCE as usize) {
            let mut tx = self.begin().await?;
            for (UnusedBlob { shelf, hash }, since) in changes {
                let text = match since {
                    None => {
                        "DELETE FROM unused_blobs WHERE file = $1 AND shelf = $2 AND hash = $3 AND $4 = 0"
                    }
                    Some(_) => {
                        "INSERT INTO unused_blobs VALUES ($1, $2, $3, $4, 0)
                         ON CONFLICT (file, shelf, hash) DO UPDATE SET since = $4"
                    }
                };
                sql!(text, main, shelf, hash, since.unwrap_or_default() as i64).execute(tx.db()).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }

    /// Until the blob is forgotten, whoever writes it waits. An image loses its record first, and is not
    /// claimed if someone has asked for it since `cutoff`.
    pub async fn claim_blob(
        &self,
        main: &str,
        blob: &UnusedBlob,
        is_image: bool,
        cutoff: Time,
    ) -> Result<bool> {
        let mut tx = self.begin().await?;
        if is_image {
            let touched: Option<(i64,)> = rows!(
                "DELETE FROM assets WHERE file = $1 AND hash = $2 RETURNING touched_at",
                main,
                &blob.hash
            )
            .fetch_optional(tx.db())
            .await?;
            if touched.is_some_and(|(at,)| at > cutoff.0) {
                return Ok(false);
            }
        }
        let claimed = sql!(
            "UPDATE unused_blobs SET claimed = 1 WHERE file = $1 AND shelf = $2 AND hash = $3",
            main,
            &blob.shelf,
            &blob.hash,
        );
        let claimed = claimed.execute(tx.db()).await?.rows_affected() > 0;
        tx.commit().await.map(|()| claimed)
    }

    pub async fn is_claimed(&self, main: &str, blob: &UnusedBlob) -> Result<bool> {
        let row = sql!(
            "SELECT since FROM unused_blobs WHERE file = $1 AND shelf = $2 AND hash = $3 AND claimed = 1",
            main,
            &blob.shelf,
            &blob.hash,
        );
        Ok(row.fetch_optional(&self.readers).await?.is_some())
    }

    /// For the one collector, between two files: any claim is then left over from a crash or a failure.
    pub async fn release_claims(&self) -> Result<()> {
        if sql!("SELECT since FROM unused_blobs WHERE claimed = 1")
            .fetch_optional(&self.readers)
            .await?
            .is_none()
        {
            return Ok(());
        }
        let mut tx = self.begin().await?;
        sql!("DELETE FROM unused_blobs WHERE claimed = 1").execute(tx.db()).await?;
        tx.commit().await
    }
}
