//! What a caller may do with a file: the most that any way of reaching it gives.

use artel_protocol::main_of;
use sqlx::AnyExecutor;

use crate::{Caller, Error, Meta, Role, Standing, Time, db::Result, feed::Scope};

/// Each level includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    View,
    Comment,
    /// By a link or a grant, which cannot be passed on.
    Edit,
    /// An editor who is a member of the file.
    Share,
    /// The owner of a draft, an editor in the file's team, or an administrator.
    Manage,
}

impl Level {
    pub(crate) fn from_stored(level: i64) -> Level {
        match level {
            ..=0 => Level::View,
            1 => Level::Comment,
            2 => Level::Edit,
            3 => Level::Share,
            4.. => Level::Manage,
        }
    }

    pub fn role(self) -> Role {
        Role::from_stored(self as i64)
    }
}

#[derive(Debug, Clone)]
pub struct Access {
    pub file: String,
    pub name: String,
    pub team: Option<String>,
    pub level: Level,
    pub trashed: bool,
    pub standing: Standing,
}

impl Meta {
    /// To a caller with no access the file is missing. A trashed one exists only for those who manage it.
    /// A branch has its main file's access, short of sharing and managing it, and of editing once archived.
    pub async fn access(&self, caller: &Caller, file: &str) -> Result<Access> {
        let main = main_of(file);
        type Row = (String, Option<String>, Option<i64>, Option<i64>);
        let row: Option<Row> = rows!(
            "SELECT f.name, m.team, m.trashed_at, b.archived_at
             FROM files f JOIN files m ON m.id = $2 LEFT JOIN branches b ON b.file = f.id WHERE f.id = $1",
            file,
            main,
        )
        .fetch_optional(&self.readers)
        .await?;
        let (name, team, trashed_at, archived_at) = row.ok_or(Error::Missing("file"))?;
        // A grant is worth no more than what its issuer may give now.
        let holder = caller.grant.as_ref().map_or(caller, |grant| &grant.issuer);
        let (held, until) = self.best_way(holder, main).await?.ok_or(Error::Missing("file"))?;
        let level = match &caller.grant {
            Some(grant) if grant.file == main && held >= Level::Share => {
                Level::from_stored(grant.role as i64)
            }
            Some(_) => return Err(Error::Missing("file")),
            None => held,
        };
        let level = match archived_at {
            Some(_) => level.min(Level::Comment),
            None if main != file => level.min(Level::Edit),
            None => level,
        };
        if trashed_at.is_some() && level < Level::Manage {
            return Err(Error::Missing("file"));
        }
        let (mut standing, person) = (caller.standing.clone(), &holder.person.id);
        standing.end_by(until);
        standing.rest_on(Scope::File(file));
        if main != file {
            standing.rest_on(Scope::File(main));
        }
        standing.rest_on(Scope::FileMember { file: main, person });
        if let Some(team) = &team {
            standing.rest_on(Scope::TeamMember { team, person });
        }
        Ok(Access { file: file.into(), name, team, level, trashed: trashed_at.is_some(), standing })
    }

    /// The highest level, and when the last way that gives it expires.
    async fn best_way(&self, caller: &Caller, file: &str) -> Result<Option<(Level, Option<Time>)>> {
        if caller.admin {
            return Ok(Some((Level::Manage, None)));
        }
        let row: Option<(i64, Option<i64>)> = rows!(
            "SELECT CAST(level AS BIGINT), expires_at FROM ways
             WHERE file = $1 AND person = $2 AND (expires_at IS NULL OR expires_at > $3)
             ORDER BY level DESC, expires_at DESC NULLS FIRST LIMIT 1",
            file,
            &caller.person.id,
            Time::now().0,
        )
        .fetch_optional(&self.readers)
        .await?;
        Ok(row.map(|(level, until)| (Level::from_stored(level), until.map(Time))))
    }
}

/// For someone other than the caller: who may be mentioned, notified or written to.
pub(crate) async fn can_see(db: impl AnyExecutor<'_>, person: &str, file: &str) -> Result<bool> {
    let row = sql!(
        "SELECT p.id FROM people p, files f WHERE p.id = $1 AND p.active = 1 AND f.id = $2 AND f.trashed_at IS NULL
         AND (p.admin = 1 OR EXISTS
            (SELECT 1 FROM ways WHERE file = $2 AND person = $1 AND (expires_at IS NULL OR expires_at > $3)))",
        person,
        main_of(file),
        Time::now().0,
    );
    Ok(row.fetch_optional(db).await?.is_some())
}
