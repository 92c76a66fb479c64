//! A branch is a file with no home or members of its own, and a merge base.

use artel_protocol::main_of;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Error, Event, Meta, Page, Paging, Person, Time, Topic,
    db::{Result, Tx, found},
    feed::Scope,
};

/// Of one file, archived ones included.
const MOST_BRANCHES: i64 = 1_000;

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Branch {
    /// A file's id.
    pub id: String,
    pub main: String,
    pub name: String,
    pub created_at: Time,
    pub created_by: Person,
    pub updated_at: Time,
    /// Of the last merge.
    #[schema(required)]
    pub merged_at: Option<Time>,
    /// An archived branch cannot be edited.
    #[schema(required)]
    pub archived_at: Option<Time>,
}

/// The last state that a branch had in common with its main file.
pub struct MergeBase {
    pub manifest: Vec<u8>,
    /// From these changes on, each side has all of it.
    pub main_seq: u64,
    pub branch_seq: u64,
}

type Row = (String, String, i64, i64, Option<i64>, Option<i64>, String, String, String);

macro_rules! select_branches {
    ($rest:literal) => {
        concat!(
            "SELECT f.id, f.name, f.created_at, f.updated_at, b.merged_at, b.archived_at, p.id, p.name, p.kind
             FROM files f JOIN branches b ON b.file = f.id JOIN people p ON p.id = b.created_by ",
            $rest
        )
    };
}

fn branch((id, name, created_at, updated_at, merged_at, archived_at, by, by_name, by_kind): Row) -> Branch {
    Branch {
        main: main_of(&id).into(),
        id,
        name,
        created_at: Time(created_at),
        created_by: Person::from_stored(by, by_name, &by_kind),
        updated_at: Time(updated_at),
        merged_at: merged_at.map(Time),
        archived_at: archived_at.map(Time),
    }
}

impl Tx {
    async fn archive(&mut self, id: &str, archived: bool) -> Result<()> {
        let at = archived.then(|| Time::now().0);
        let changed = sql!("UPDATE branches SET archived_at = $2 WHERE file = $1", id, at);
        found(changed.execute(self.db()).await?, "branch")?;
        self.revoke(Scope::File(id)).await?;
        self.stale(&[Topic::History(main_of(id)), Topic::File(id)]).await
    }
}

impl Meta {
    /// Its first checkpoint must have been published.
    pub async fn create_branch(&self, id: &str, name: &str, person: &str, base: &MergeBase) -> Result<()> {
        let (mut tx, main) = (self.begin().await?, main_of(id));
        tx.require_file(main).await?;
        let (count,): (i64,) =
            rows!("SELECT count(*) FROM files WHERE main = $1", main).fetch_one(tx.db()).await?;
        if count >= MOST_BRANCHES {
            let message = format!("the file has reached its limit of {MOST_BRANCHES} branches; delete one");
            return Err(Error::conflict("too-many-branches", message));
        }
        sql!(
            "INSERT INTO files (id, name, main, created_at, updated_at) VALUES ($1, $2, $3, $4, $4)",
            id,
            name,
            main,
            Time::now().0,
        )
        .execute(tx.db())
        .await?;
        sql!(
            "INSERT INTO branches (file, created_by, base, main_seq, branch_seq) VALUES ($1, $2, $3, $4, $5)",
            id,
            person,
            &base.manifest,
            base.main_seq as i64,
            base.branch_seq as i64
        )
        .execute(tx.db())
        .await?;
        tx.event(id, Event::Created).await?;
        tx.stale(&[Topic::History(main)]).await?;
        tx.commit().await
    }

    /// Newest first.
    pub async fn branches(&self, main: &str, paging: &Paging) -> Result<Page<Branch>> {
        let rows = rows!(
            select_branches!("WHERE f.main = $1 AND ($2 = '' OR f.id < $2) ORDER BY f.id DESC LIMIT $3"),
            main,
            &paging.after,
            paging.rows(),
        );
        Ok(paging
            .page(rows.fetch_all(&self.readers).await?.into_iter().map(branch), |branch| branch.id.clone()))
    }

    pub async fn branch(&self, id: &str) -> Result<Branch> {
        let row = rows!(select_branches!("WHERE f.id = $1"), id).fetch_optional(&self.readers).await?;
        row.map(branch).ok_or(Error::Missing("branch"))
    }

    pub async fn merge_base(&self, id: &str) -> Result<Option<MergeBase>> {
        let row = rows!("SELECT base, main_seq, branch_seq FROM branches WHERE file = $1", id);
        let row: Option<(Vec<u8>, i64, i64)> = row.fetch_optional(&self.readers).await?;
        Ok(row.map(|(manifest, main, branch)| MergeBase {
            manifest,
            main_seq: main as u64,
            branch_seq: branch as u64,
        }))
    }

    /// After a merge in either direction, the base is the state whose changes were taken. The seqs never go back.
    pub async fn move_merge_base(
        &self,
        id: &str,
        base: &MergeBase,
        merged: bool,
        archive: bool,
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        let moved = sql!(
            "UPDATE branches SET base = $2, merged_at = coalesce($5, merged_at),
                main_seq = CASE WHEN main_seq > $3 THEN main_seq ELSE $3 END,
                branch_seq = CASE WHEN branch_seq > $4 THEN branch_seq ELSE $4 END
             WHERE file = $1",
            id,
            &base.manifest,
            base.main_seq as i64,
            base.branch_seq as i64,
            merged.then(|| Time::now().0),
        );
        if moved.execute(tx.db()).await?.rows_affected() > 0 && archive {
            tx.archive(id, true).await?;
        }
        tx.stale(&[Topic::History(main_of(id))]).await?;
        tx.commit().await
    }

    pub async fn set_archived(&self, id: &str, archived: bool) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.archive(id, archived).await?;
        tx.commit().await
    }

    /// Its journal and checkpoints are for the caller to remove.
    pub async fn delete_branch(&self, id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let deleted = sql!(
            "DELETE FROM files WHERE id IN (SELECT file FROM branches WHERE file = $1 AND archived_at IS NOT NULL)",
            id,
        );
        if deleted.execute(tx.db()).await?.rows_affected() == 0 {
            return Err(Error::conflict("not-archived", "only an archived branch can be deleted"));
        }
        tx.revoke(Scope::File(id)).await?;
        tx.event(id, Event::Deleted).await?;
        tx.stale(&[Topic::History(main_of(id))]).await?;
        tx.commit().await
    }
}
