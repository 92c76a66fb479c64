//! Teams, their members and their projects.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Caller, Error, Meta, Page, Paging, Person, Time, Topic,
    db::{Result, Tx, found},
    feed::Scope,
    new_id,
};

/// Bounds what a live query watches.
const TEAMS_PER_ACCOUNT: i64 = 1_000;

/// The role in each of the team's files. `admin` edits them, and also runs the team.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum TeamRole {
    View,
    Comment,
    Edit,
    Admin,
}

impl TeamRole {
    fn from_stored(role: i64) -> TeamRole {
        match role {
            ..=0 => TeamRole::View,
            1 => TeamRole::Comment,
            2 => TeamRole::Edit,
            3.. => TeamRole::Admin,
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Team {
    pub id: String,
    pub name: String,
    /// The caller's role. An administrator of the server is `admin` in every team.
    pub role: TeamRole,
    pub created_at: Time,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TeamMember {
    pub user: Person,
    #[schema(required)]
    pub email: Option<String>,
    pub role: TeamRole,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    pub id: String,
    pub team: String,
    pub name: String,
    pub created_at: Time,
}

fn project((id, team, name, created_at): (String, String, String, i64)) -> Project {
    Project { id, team, name, created_at: Time(created_at) }
}

/// The teams of the person `$1`, who is an administrator if `$2` is 1.
macro_rules! select_teams {
    ($rest:literal) => {
        concat!(
            "SELECT t.id, t.name, CASE WHEN $2 = 1 THEN 3 ELSE m.role END, t.created_at
             FROM teams t LEFT JOIN team_members m ON m.team = t.id AND m.person = $1
             WHERE ($2 = 1 OR m.role IS NOT NULL) AND ",
            $rest
        )
    };
}

fn team((id, name, role, created_at): (String, String, i64, i64)) -> Team {
    Team { id, name, role: TeamRole::from_stored(role), created_at: Time(created_at) }
}

impl Tx {
    async fn team_changed(&mut self, team: &str) -> Result<()> {
        self.stale(&[Topic::Team(team), Topic::AnyTeam]).await
    }

    async fn team_role_changed(&mut self, team: &str, person: &str) -> Result<()> {
        self.revoke(Scope::TeamMember { team, person }).await?;
        self.stale(&[Topic::Person(person), Topic::Team(team), Topic::AnyTeam]).await
    }

    async fn require_team(&mut self, team: &str) -> Result<()> {
        let row = sql!("SELECT id FROM teams WHERE id = $1", team).fetch_optional(self.db()).await?;
        row.map(drop).ok_or(Error::Missing("team"))
    }

    /// `None` removes the member.
    async fn set_team_member(&mut self, team: &str, person: &str, role: Option<TeamRole>) -> Result<()> {
        let changed = match role {
            Some(role) => sql!(
                "INSERT INTO team_members VALUES ($1, $2, $3)
                 ON CONFLICT (team, person) DO UPDATE SET role = $3 WHERE team_members.role <> $3",
                team,
                person,
                role as i64,
            ),
            None => sql!("DELETE FROM team_members WHERE team = $1 AND person = $2", team, person),
        };
        if changed.execute(self.db()).await?.rows_affected() == 0 {
            return Ok(());
        }
        let (admins, teams): (i64, i64) = rows!(
            "SELECT (SELECT count(*) FROM team_members WHERE team = $1 AND role = 3),
                    (SELECT count(*) FROM team_members WHERE person = $2)",
            team,
            person,
        )
        .fetch_one(self.db())
        .await?;
        if admins == 0 {
            return Err(Error::conflict("last-admin", "a team needs one member with the admin role"));
        }
        if teams > TEAMS_PER_ACCOUNT {
            return Err(Error::conflict(
                "team-limit",
                format!("an account is in at most {TEAMS_PER_ACCOUNT} teams"),
            ));
        }
        self.team_role_changed(team, person).await
    }

    /// Of one project, or of all the team's.
    async fn require_no_files(&mut self, team: &str, project: Option<&str>) -> Result<()> {
        let file = sql!(
            "SELECT id FROM files WHERE team = $1 AND ($2 IS NULL OR project = $2) LIMIT 1",
            team,
            project
        );
        match file.fetch_optional(self.db()).await? {
            Some(_) => {
                Err(Error::conflict("not-empty", "move or delete its files first, also those in the trash"))
            }
            None => Ok(()),
        }
    }
}

impl Meta {
    /// To a caller who is not in it, a team is missing.
    pub async fn team(&self, caller: &Caller, id: &str) -> Result<Team> {
        let row = rows!(select_teams!("t.id = $3"), &caller.person.id, i64::from(caller.admin), id);
        row.fetch_optional(&self.readers).await?.map(team).ok_or(Error::Missing("team"))
    }

    pub async fn teams(&self, caller: &Caller, paging: &Paging) -> Result<Page<Team>> {
        let rows = rows!(
            select_teams!("t.id > $3 ORDER BY t.id LIMIT $4"),
            &caller.person.id,
            i64::from(caller.admin),
            &paging.after,
            paging.rows(),
        );
        Ok(paging.page(rows.fetch_all(&self.readers).await?.into_iter().map(team), |team| team.id.clone()))
    }

    /// The ids of the teams that the person is a member of.
    pub async fn memberships(&self, person: &str) -> Result<Vec<String>> {
        let rows: Vec<(String,)> =
            rows!("SELECT team FROM team_members WHERE person = $1", person).fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|(team,)| team).collect())
    }

    pub async fn create_team(&self, founder: &str, name: &str) -> Result<Team> {
        let team = Team { id: new_id(), name: name.into(), role: TeamRole::Admin, created_at: Time::now() };
        let mut tx = self.begin().await?;
        sql!("INSERT INTO teams VALUES ($1, $2, $3)", &team.id, name, team.created_at.0)
            .execute(tx.db())
            .await?;
        tx.set_team_member(&team.id, founder, Some(TeamRole::Admin)).await?;
        tx.commit().await?;
        Ok(team)
    }

    pub async fn rename_team(&self, team: &str, name: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        found(sql!("UPDATE teams SET name = $2 WHERE id = $1", team, name).execute(tx.db()).await?, "team")?;
        tx.team_changed(team).await?;
        tx.commit().await
    }

    pub async fn delete_team(&self, team: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.require_no_files(team, None).await?;
        let members: Vec<(String,)> =
            rows!("SELECT person FROM team_members WHERE team = $1", team).fetch_all(tx.db()).await?;
        found(sql!("DELETE FROM teams WHERE id = $1", team).execute(tx.db()).await?, "team")?;
        for (person,) in &members {
            tx.team_role_changed(team, person).await?;
        }
        tx.commit().await
    }

    pub async fn team_members(&self, team: &str, paging: &Paging) -> Result<Page<TeamMember>> {
        let rows: Vec<(String, String, String, Option<String>, i64)> = rows!(
            "SELECT p.id, p.name, p.kind, p.email, m.role FROM team_members m JOIN people p ON p.id = m.person
             WHERE m.team = $1 AND m.person > $2 ORDER BY m.person LIMIT $3",
            team,
            &paging.after,
            paging.rows(),
        )
        .fetch_all(&self.readers)
        .await?;
        let members = rows.into_iter().map(|(id, name, kind, email, role)| TeamMember {
            user: Person::from_stored(id, name, &kind),
            email,
            role: TeamRole::from_stored(role),
        });
        Ok(paging.page(members, |member| member.user.id.clone()))
    }

    /// `None` removes the member.
    pub async fn set_team_member(&self, team: &str, person: &str, role: Option<TeamRole>) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.require_team(team).await?;
        tx.require_account(person).await?;
        tx.set_team_member(team, person, role).await?;
        tx.commit().await
    }

    /// With the caller's role in its team.
    pub async fn project(&self, caller: &Caller, id: &str) -> Result<(Project, TeamRole)> {
        let row = rows!("SELECT id, team, name, created_at FROM projects WHERE id = $1", id);
        let project =
            row.fetch_optional(&self.readers).await?.map(project).ok_or(Error::Missing("project"))?;
        match self.team(caller, &project.team).await {
            Ok(team) => Ok((project, team.role)),
            Err(Error::Missing(_)) => Err(Error::Missing("project")),
            Err(error) => Err(error),
        }
    }

    pub async fn projects(&self, team: &str, paging: &Paging) -> Result<Page<Project>> {
        let rows = rows!(
            "SELECT id, team, name, created_at FROM projects WHERE team = $1 AND id > $2 ORDER BY id LIMIT $3",
            team,
            &paging.after,
            paging.rows(),
        );
        Ok(paging.page(rows.fetch_all(&self.readers).await?.into_iter().map(project), |project| {
            project.id.clone()
        }))
    }

    pub async fn create_project(&self, team: &str, name: &str) -> Result<Project> {
        let project = Project { id: new_id(), team: team.into(), name: name.into(), created_at: Time::now() };
        let mut tx = self.begin().await?;
        tx.require_team(team).await?;
        sql!("INSERT INTO projects VALUES ($1, $2, $3, $4)", team, &project.id, name, project.created_at.0)
            .execute(tx.db())
            .await?;
        tx.team_changed(team).await?;
        tx.commit().await?;
        Ok(project)
    }

    pub async fn rename_project(&self, project: &Project, name: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let renamed = sql!(
            "UPDATE projects SET name = $3 WHERE team = $1 AND id = $2",
            &project.team,
            &project.id,
            name
        );
        found(renamed.execute(tx.db()).await?, "project")?;
        tx.team_changed(&project.team).await?;
        tx.commit().await
    }

    pub async fn delete_project(&self, project: &Project) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.require_no_files(&project.team, Some(&project.id)).await?;
        let deleted = sql!("DELETE FROM projects WHERE team = $1 AND id = $2", &project.team, &project.id);
        found(deleted.execute(tx.db()).await?, "project")?;
        tx.team_changed(&project.team).await?;
        tx.commit().await
    }
}
