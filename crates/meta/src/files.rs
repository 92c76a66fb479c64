//! Files as the file browser sees them.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Access, Caller, Error, Event, Level, Meta, Page, Paging, Role, Time, Topic,
    db::{Result, Tx, found},
    feed::Scope,
};

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct File {
    pub id: String,
    pub name: String,
    /// The file of which it is a branch.
    #[schema(required)]
    pub main: Option<String>,
    /// The user whose draft it is. Null for a file in a project, and for a branch.
    #[schema(required)]
    pub owner: Option<String>,
    #[schema(required)]
    pub team: Option<String>,
    #[schema(required)]
    pub project: Option<String>,
    pub created_at: Time,
    /// The last checkpoint or change of name.
    pub updated_at: Time,
    #[schema(required)]
    pub trashed_at: Option<Time>,
    /// The caller's role.
    pub role: Role,
    /// The caller may rename the file, and change its members, links and grants.
    pub can_share: bool,
    /// The caller may move, trash, restore and delete the file.
    pub can_manage: bool,
}

type Text = Option<String>;
type FileRow = (String, String, Text, Text, Text, i64, i64, Option<i64>, i64);

fn file((id, name, owner, team, project, created_at, updated_at, trashed_at, level): FileRow) -> File {
    let level = Level::from_stored(level);
    File {
        main: Some(artel_protocol::main_of(&id)).filter(|main| *main != id).map(String::from),
        id,
        name,
        owner,
        team,
        project,
        created_at: Time(created_at),
        updated_at: Time(updated_at),
        trashed_at: trashed_at.map(Time),
        role: level.role(),
        can_share: level >= Level::Share,
        can_manage: level >= Level::Manage,
    }
}

/// Where a file is kept.
#[derive(Debug, Clone)]
pub enum Home {
    Drafts { owner: String },
    Project { team: String, project: String },
}

#[derive(Debug, Default)]
pub struct FileFilter {
    pub owner: Option<String>,
    pub team: Option<String>,
    pub project: Option<String>,
    pub shared: bool,
    pub trashed: bool,
}

/// `$ways` gives `w.level` for the person `$1` at the time `$2`.
macro_rules! list_files {
    ($ways:literal) => {
        concat!(
            "SELECT id, name, owner, team, project, created_at, updated_at, trashed_at, CAST(w.level AS BIGINT)
             FROM files ",
            $ways,
            " WHERE main IS NULL
              AND ($3 IS NULL OR owner = $3) AND ($4 IS NULL OR team = $4) AND ($5 IS NULL OR project = $5)
              AND ($6 = 0 AND trashed_at IS NULL OR $6 = 1 AND trashed_at IS NOT NULL AND w.level = 4)
              AND ($10 = 0 OR id IN (SELECT file FROM ways WHERE person = $1 AND via IN ('file', 'link')
                                     AND (expires_at IS NULL OR expires_at > $2)))
              AND (updated_at, id) < ($7, $8)
              ORDER BY updated_at DESC, id DESC LIMIT $9"
        )
    };
}

impl Tx {
    /// The `owner`, `team` and `project` columns. The project may have gone since the caller looked.
    async fn home_columns<'a>(&mut self, home: &'a Home) -> Result<[Option<&'a str>; 3]> {
        match home {
            Home::Drafts { owner } => Ok([Some(owner), None, None]),
            Home::Project { team, project } => {
                let row = sql!("SELECT id FROM projects WHERE team = $1 AND id = $2", team, project);
                row.fetch_optional(self.db()).await?.ok_or(Error::Missing("project"))?;
                Ok([None, Some(team), Some(project)])
            }
        }
    }

    /// So that a file deleted since the caller's access was read is missing, and not a broken foreign key.
    pub async fn require_file(&mut self, file: &str) -> Result<()> {
        let row = sql!("SELECT id FROM files WHERE id = $1", file).fetch_optional(self.db()).await?;
        row.map(drop).ok_or(Error::Missing("file"))
    }
}

impl Meta {
    pub async fn file(&self, access: &Access) -> Result<File> {
        let row = rows!(
            "SELECT id, name, owner, team, project, created_at, updated_at, trashed_at, CAST($2 AS BIGINT)
             FROM files WHERE id = $1",
            &access.file,
            access.level as i64,
        );
        row.fetch_optional(&self.readers).await?.map(file).ok_or(Error::Missing("file"))
    }

    /// The files that the caller reaches, the most recently changed first.
    pub async fn files(&self, caller: &Caller, filter: &FileFilter, paging: &Paging) -> Result<Page<File>> {
        let text = match caller.admin {
            true => list_files!("CROSS JOIN (SELECT 4 AS level, $1 AS person, $2 AS now) w"),
            false => list_files!(
                "JOIN (SELECT file, max(level) AS level FROM ways
                       WHERE person = $1 AND (expires_at IS NULL OR expires_at > $2) GROUP BY file) w ON w.file = id"
            ),
        };
        let cursor = paging.after.split_once('-').and_then(|(time, id)| Some((time.parse().ok()?, id)));
        let (before, before_id) = match cursor {
            Some(cursor) => cursor,
            None if paging.after.is_empty() => (i64::MAX, ""),
            None => return Err(Error::Missing("page of this list")),
        };
        let rows = rows!(
            text,
            &caller.person.id,
            Time::now().0,
            filter.owner.as_deref(),
            filter.team.as_deref(),
            filter.project.as_deref(),
            i64::from(filter.trashed),
            before,
            before_id,
            paging.rows(),
            i64::from(filter.shared),
        );
        let files = rows.fetch_all(&self.readers).await?.into_iter().map(file);
        Ok(paging.page(files, |file| format!("{}-{}", file.updated_at.0, file.id)))
    }

    /// Makes a file exist. Its first checkpoint must have been published.
    pub async fn create_file(&self, id: &str, name: &str, home: &Home) -> Result<()> {
        let mut tx = self.begin().await?;
        let [owner, team, project] = tx.home_columns(home).await?;
        sql!(
            "INSERT INTO files (id, name, owner, team, project, created_at, updated_at)
             VALUES ($1, $2, $3, $4, $5, $6, $6)",
            id,
            name,
            owner,
            team,
            project,
            Time::now().0,
        )
        .execute(tx.db())
        .await?;
        tx.event(id, Event::Created).await?;
        tx.stale_file(id).await?;
        tx.commit().await
    }

    pub async fn rename_file(&self, id: &str, name: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let renamed =
            sql!("UPDATE files SET name = $2, updated_at = $3 WHERE id = $1", id, name, Time::now().0);
        found(renamed.execute(tx.db()).await?, "file")?;
        tx.event(id, Event::Renamed { name: name.into() }).await?;
        tx.stale_file(id).await?;
        tx.commit().await
    }

    pub async fn move_file(&self, id: &str, home: &Home) -> Result<()> {
        let mut tx = self.begin().await?;
        let [owner, team, project] = tx.home_columns(home).await?;
        // Once for the lists that it leaves, and once for those that it enters.
        tx.stale_file(id).await?;
        let moved = sql!(
            "UPDATE files SET owner = $2, team = $3, project = $4 WHERE id = $1",
            id,
            owner,
            team,
            project
        );
        found(moved.execute(tx.db()).await?, "file")?;
        tx.stale_file(id).await?;
        tx.revoke(Scope::File(id)).await?;
        tx.event(id, Event::Moved).await?;
        tx.commit().await
    }

    pub async fn set_trashed(&self, id: &str, trashed: bool) -> Result<()> {
        let mut tx = self.begin().await?;
        let changed = match trashed {
            true => sql!(
                "UPDATE files SET trashed_at = $2 WHERE id = $1 AND trashed_at IS NULL",
                id,
                Time::now().0
            ),
            false => sql!("UPDATE files SET trashed_at = NULL WHERE id = $1 AND trashed_at IS NOT NULL", id),
        };
        if changed.execute(tx.db()).await?.rows_affected() > 0 {
            tx.revoke(Scope::File(id)).await?;
            tx.stale_file(id).await?;
            let notified: Vec<(String,)> =
                rows!("SELECT DISTINCT person FROM notifications WHERE file = $1", id)
                    .fetch_all(tx.db())
                    .await?;
            tx.stale(&notified.iter().map(|(person,)| Topic::Inbox(person)).collect::<Vec<_>>()).await?;
            tx.event(id, if trashed { Event::Trashed } else { Event::Restored }).await?;
        }
        tx.commit().await
    }

    /// Deletes a trashed file's rows for good. Its blobs and journal are for the caller to remove.
    pub async fn delete_file(&self, id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.stale_file(id).await?;
        let deleted =
            sql!("DELETE FROM files WHERE id = $1 AND trashed_at IS NOT NULL", id).execute(tx.db()).await?;
        if deleted.rows_affected() == 0 {
            return Err(Error::conflict("not-in-trash", "only a file in the trash can be deleted for good"));
        }
        sql!("DELETE FROM credentials WHERE file = $1", id).execute(tx.db()).await?;
        tx.revoke(Scope::File(id)).await?;
        tx.event(id, Event::Deleted).await?;
        tx.commit().await
    }
}
