//! Who reaches a file, and the roles that the file itself gives.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Access, Level, Meta, Page, Paging, Person, Role, Time, Topic,
    db::{Result, Tx},
    feed::Scope,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Owner,
    File,
    Team,
    Link,
    Grant,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub user: Person,
    /// Shown only to those who may share the file.
    #[schema(required)]
    pub email: Option<String>,
    /// The highest that any way gives.
    pub role: Role,
    /// The way that gives `role`.
    pub via: Via,
    /// The role that was given on the file itself, if any.
    #[schema(required)]
    pub file_role: Option<Role>,
}

impl Tx {
    /// The person's role in the file may have gone up or down.
    pub async fn role_changed(&mut self, file: &str, person: &str) -> Result<()> {
        self.revoke(Scope::FileMember { file, person }).await?;
        self.stale(&[Topic::Members(file), Topic::FilesOf(person), Topic::Inbox(person)]).await
    }
}

impl Meta {
    /// Everyone who reaches the file, other than by being an administrator.
    pub async fn members(&self, access: &Access, paging: &Paging) -> Result<Page<Member>> {
        type Row = (String, String, String, Option<String>, i64, String, Option<i64>);
        let rows: Vec<Row> = rows!(
            "SELECT p.id, p.name, p.kind, p.email, CAST(w.level AS BIGINT), w.via, m.role
             FROM (SELECT person, level, via, row_number() OVER (PARTITION BY person ORDER BY level DESC, via) AS n
                   FROM ways WHERE file = $1 AND (expires_at IS NULL OR expires_at > $2)) w
             JOIN people p ON p.id = w.person
             LEFT JOIN file_members m ON m.file = $1 AND m.person = p.id
             WHERE w.n = 1 AND p.active = 1 AND p.id > $3 ORDER BY p.id LIMIT $4",
            artel_protocol::main_of(&access.file),
            Time::now().0,
            &paging.after,
            paging.rows(),
        )
        .fetch_all(&self.readers)
        .await?;
        let members = rows.into_iter().map(|(id, name, kind, email, level, via, file_role)| Member {
            user: Person::from_stored(id, name, &kind),
            email: email.filter(|_| access.level >= Level::Share),
            role: Role::from_stored(level),
            via: match via.as_str() {
                "owner" => Via::Owner,
                "file" => Via::File,
                "team" => Via::Team,
                "link" => Via::Link,
                _ => Via::Grant,
            },
            file_role: file_role.map(Role::from_stored),
        });
        Ok(paging.page(members, |member| member.user.id.clone()))
    }

    pub async fn set_member(&self, file: &str, person: &str, role: Role) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.require_file(file).await?;
        tx.require_account(person).await?;
        let changed = sql!(
            "INSERT INTO file_members VALUES ($1, $2, $3)
             ON CONFLICT (file, person) DO UPDATE SET role = $3 WHERE file_members.role <> $3",
            file,
            person,
            role as i64,
        );
        if changed.execute(tx.db()).await?.rows_affected() > 0 {
            tx.role_changed(file, person).await?;
        }
        tx.commit().await
    }

    /// Takes away what the file and its links gave. A role in the file's team stays.
    pub async fn remove_member(&self, file: &str, person: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let mut removed = 0;
        for text in [
            "DELETE FROM file_members WHERE file = $1 AND person = $2",
            "DELETE FROM link_holders WHERE file = $1 AND person = $2",
        ] {
            removed += sql!(text, file, person).execute(tx.db()).await?.rows_affected();
        }
        if removed > 0 {
            tx.role_changed(file, person).await?;
        }
        tx.commit().await
    }
}
