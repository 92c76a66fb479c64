//! Accounts, and the guests and embedded users who have none.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Caller, Error, Issued, Meta, Page, Paging, Proof, Time, Topic,
    db::{Result, Tx, found},
    feed::Scope,
    new_id,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum PersonKind {
    Account,
    /// Came in by a link, and chose their own name.
    Guest,
    /// A user of an application that embeds Artel.
    Embedded,
    /// The holder of the administrator's key.
    System,
}

/// Someone as others see them.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Person {
    pub id: String,
    pub name: String,
    pub kind: PersonKind,
}

impl Person {
    pub(crate) fn from_stored(id: String, name: String, kind: &str) -> Person {
        let kind = match kind {
            "account" => PersonKind::Account,
            "embedded" => PersonKind::Embedded,
            "system" => PersonKind::System,
            _ => PersonKind::Guest,
        };
        Person { id, name, kind }
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = User)]
pub struct Account {
    pub id: String,
    pub name: String,
    pub kind: PersonKind,
    #[schema(required)]
    pub email: Option<String>,
    pub admin: bool,
    pub active: bool,
    /// An account that has no password yet: it is invited, was reset, or is the first one.
    pub pending: bool,
    pub created_at: Time,
}

macro_rules! select_accounts {
    ($rest:literal) => {
        concat!(
            "SELECT id, name, kind, email, admin, active,
             CAST(CASE WHEN kind = 'account' AND password IS NULL THEN 1 ELSE 0 END AS BIGINT), created_at
             FROM people ",
            $rest
        )
    };
}

type AccountRow = (String, String, String, Option<String>, i64, i64, i64, i64);

fn account((id, name, kind, email, admin, active, pending, created_at): AccountRow) -> Account {
    let Person { id, name, kind } = Person::from_stored(id, name, &kind);
    let (admin, active, pending) = (admin != 0, active != 0, pending != 0);
    Account { id, name, kind, email, admin, active, pending, created_at: Time(created_at) }
}

/// Addresses must be trimmed and in lower case, here and wherever this crate takes one.
#[derive(Debug, Default)]
pub struct AccountChange {
    pub name: Option<String>,
    pub email: Option<String>,
    pub admin: Option<bool>,
    pub active: Option<bool>,
}

fn email_taken(error: sqlx::Error) -> Error {
    match error.as_database_error() {
        Some(cause) if cause.is_unique_violation() => {
            Error::conflict("email-taken", "another account has this email address")
        }
        _ => error.into(),
    }
}

impl Tx {
    pub async fn add_person(&mut self, kind: &str, name: &str, email: Option<&str>) -> Result<String> {
        let id = new_id();
        sql!(
            "INSERT INTO people (id, kind, name, email, created_at) VALUES ($1, $2, $3, $4, $5)",
            &id,
            kind,
            name,
            email,
            Time::now().0,
        )
        .execute(self.db())
        .await
        .map_err(email_taken)?;
        Ok(id)
    }

    pub async fn change_account(&mut self, id: &str, change: &AccountChange) -> Result<()> {
        let changed = sql!(
            "UPDATE people SET name = coalesce($2, name), email = coalesce($3, email),
             admin = coalesce($4, admin), active = coalesce($5, active)
             WHERE id = $1 AND kind IN ('account', 'guest')",
            id,
            change.name.as_deref(),
            change.email.as_deref(),
            change.admin.map(i64::from),
            change.active.map(i64::from),
        )
        .execute(self.db())
        .await;
        found(changed.map_err(email_taken)?, "user")?;
        if change.active == Some(false) {
            self.end_sign_ins(id, "").await?;
        }
        if change.email.is_some() {
            // A code that went to the old address must not open the account.
            sql!("DELETE FROM credentials WHERE person = $1 AND kind IN ('invitation', 'first-run')", id)
                .execute(self.db())
                .await?;
            sql!("DELETE FROM letters WHERE person = $1 AND file IS NULL", id).execute(self.db()).await?;
        }
        if change.admin.is_some() || change.active.is_some() {
            self.revoke(Scope::Person(id)).await?;
        }
        self.stale(&[Topic::Person(id), Topic::People]).await
    }

    /// Ends every sign-in but the one with the credential `keep`.
    pub async fn set_password(&mut self, id: &str, hash: Option<&str>, keep: &str) -> Result<()> {
        let changed = sql!("UPDATE people SET password = $2 WHERE id = $1 AND kind = 'account'", id, hash);
        found(changed.execute(self.db()).await?, "user")?;
        self.end_sign_ins(id, keep).await?;
        self.stale(&[Topic::Person(id), Topic::People]).await
    }

    /// Roles are given to accounts only.
    pub async fn require_account(&mut self, id: &str) -> Result<()> {
        let row = sql!("SELECT id FROM people WHERE id = $1 AND kind IN ('account', 'system')", id);
        row.fetch_optional(self.db()).await?.map(drop).ok_or(Error::Missing("user"))
    }
}

impl Meta {
    pub async fn account(&self, id: &str) -> Result<Account> {
        let row = rows!(select_accounts!("WHERE id = $1"), id).fetch_optional(&self.readers).await?;
        row.map(account).ok_or(Error::Missing("user"))
    }

    /// The account with that address. With no address: all for an administrator, else teammates.
    pub async fn accounts(
        &self,
        caller: &Caller,
        email: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<Account>> {
        let rows = rows!(
            select_accounts!(
                "WHERE kind = 'account' AND id > $4 AND (email = $3 OR $3 IS NULL AND ($2 = 1 OR id = $1 OR id IN
                    (SELECT b.person FROM team_members a JOIN team_members b ON b.team = a.team
                     WHERE a.person = $1)))
                 ORDER BY id LIMIT $5"
            ),
            &caller.person.id,
            i64::from(caller.admin),
            email,
            &paging.after,
            paging.rows(),
        );
        Ok(paging.page(rows.fetch_all(&self.readers).await?.into_iter().map(account), |user| user.id.clone()))
    }

    pub async fn create_account(&self, name: &str, email: &str) -> Result<Account> {
        let mut tx = self.begin().await?;
        let id = tx.add_person("account", name, Some(email)).await?;
        tx.stale(&[Topic::People]).await?;
        tx.commit().await?;
        self.account(&id).await
    }

    pub async fn change_account(&self, id: &str, change: &AccountChange) -> Result<Account> {
        let mut tx = self.begin().await?;
        tx.change_account(id, change).await?;
        tx.commit().await?;
        self.account(id).await
    }

    /// The id and password hash of the active account with this address.
    pub async fn password_of(&self, email: &str) -> Result<Option<(String, String)>> {
        let row = rows!(
            "SELECT id, password FROM people WHERE email = $1 AND active = 1 AND password IS NOT NULL",
            email
        );
        Ok(row.fetch_optional(&self.readers).await?)
    }

    /// Ends the caller's other sign-ins.
    pub async fn change_password(&self, caller: &Caller, hash: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.set_password(&caller.person.id, Some(hash), &caller.credential).await?;
        tx.commit().await
    }

    /// Makes the first account if there is none. Until that is set up, gives a new code that signs it in.
    pub async fn first_run(&self) -> Result<Option<Issued>> {
        let mut tx = self.begin().await?;
        let founder: Option<(String, Option<String>, i64)> =
            rows!("SELECT id, email, active FROM people WHERE founder = 1").fetch_optional(tx.db()).await?;
        let id = match founder {
            Some((id, None, 1)) => id,
            Some(_) => return Ok(None),
            None => {
                let id = tx.add_person("account", "First user", None).await?;
                sql!("UPDATE people SET founder = 1, admin = 1 WHERE id = $1", &id).execute(tx.db()).await?;
                id
            }
        };
        sql!("DELETE FROM credentials WHERE kind = 'first-run' AND person = $1", &id)
            .execute(tx.db())
            .await?;
        let code = tx.issue(&id, Proof::FirstRun, None).await?;
        tx.commit().await?;
        Ok(Some(code))
    }

    /// Gives the first account its address and password, which ends the code of `first_run`.
    pub async fn set_up(&self, caller: &Caller, name: String, email: String, hash: &str) -> Result<Account> {
        let (id, mut tx) = (&caller.person.id, self.begin().await?);
        let waiting = sql!("SELECT id FROM people WHERE id = $1 AND founder = 1 AND email IS NULL", id);
        if waiting.fetch_optional(tx.db()).await?.is_none() {
            return Err(Error::conflict(
                "set-up-done",
                "only the first account is set up this way, and only once",
            ));
        }
        tx.change_account(id, &AccountChange { name: Some(name), email: Some(email), ..Default::default() })
            .await?;
        tx.set_password(id, Some(hash), &caller.credential).await?;
        tx.commit().await?;
        self.account(id).await
    }
}
