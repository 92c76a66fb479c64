//! Secrets that say who is calling. Only their hashes are stored.

use std::time::Duration;

use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::{
    Account, AccountChange, Error, Letter, Meta, Page, Paging, Person, Role, Standing, Time, Topic,
    db::{Result, Tx},
    feed::Scope,
    new_id, new_secret,
};

const HOUR: u64 = 3600;
const KEYS_PER_ACCOUNT: i64 = 100;

/// The kinds of credential.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    Cookie,
    Key,
    AdminKey,
    Grant,
    Invitation,
    FirstRun,
}

impl Proof {
    fn stored(self) -> &'static str {
        match self {
            Proof::Cookie => "cookie",
            Proof::Key => "key",
            Proof::AdminKey => "admin-key",
            Proof::Grant => "grant",
            Proof::Invitation => "invitation",
            Proof::FirstRun => "first-run",
        }
    }

    fn lifetime(self) -> Option<Duration> {
        let hours = match self {
            Proof::Key | Proof::AdminKey => return None,
            Proof::Cookie => 30 * 24,
            Proof::Invitation | Proof::FirstRun => 7 * 24,
            Proof::Grant => 1,
        };
        Some(Duration::from_secs(hours * HOUR))
    }
}

#[derive(Debug, Clone)]
pub struct Caller {
    pub person: Person,
    /// An embedded user's id in their own application.
    pub external_id: Option<String>,
    pub admin: bool,
    pub proof: Proof,
    pub standing: Standing,
    pub(crate) credential: String,
    pub(crate) grant: Option<Box<Grant>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Grant {
    pub file: String,
    pub role: Role,
    pub issuer: Caller,
}

pub struct NewGrant<'a> {
    pub file: &'a str,
    pub external_id: &'a str,
    pub name: &'a str,
    pub role: Role,
}

/// A new credential. This is the only time that its secret is known.
pub struct Issued {
    pub id: String,
    pub secret: String,
    pub expires_at: Option<Time>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub id: String,
    pub name: String,
    pub created_at: Time,
}

fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

impl Tx {
    pub async fn issue(&mut self, person: &str, proof: Proof, name: Option<&str>) -> Result<Issued> {
        let issued =
            Issued { id: new_id(), secret: new_secret(), expires_at: proof.lifetime().map(Time::after) };
        sql!(
            "INSERT INTO credentials (id, hash, kind, person, name, created_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            &issued.id,
            hash(&issued.secret),
            proof.stored(),
            person,
            name,
            Time::now().0,
            issued.expires_at.map(|time| time.0),
        )
        .execute(self.db())
        .await?;
        Ok(issued)
    }

    async fn revoke_credentials(&mut self, deleted: &[(String,)]) -> Result<()> {
        for (id,) in deleted {
            self.revoke(Scope::Credential(id)).await?;
        }
        Ok(())
    }

    /// Deletes the person's cookies, except `keep`, and the codes that would give them a new one.
    pub async fn end_sign_ins(&mut self, person: &str, keep: &str) -> Result<()> {
        let deleted = rows!(
            "DELETE FROM credentials WHERE person = $1 AND id <> $2
             AND kind IN ('cookie', 'invitation', 'first-run') RETURNING id",
            person,
            keep,
        );
        let deleted = deleted.fetch_all(self.db()).await?;
        self.revoke_credentials(&deleted).await
    }
}

impl Meta {
    /// Who holds this secret, if it is of one of the `accepted` kinds and still good.
    pub async fn authenticate(&self, secret: &str, accepted: &[Proof]) -> Result<Option<Caller>> {
        let Some((mut caller, grant)) = self.holder(&hash(secret), "", accepted).await? else {
            return Ok(None);
        };
        if let Some((file, role, parent)) = grant {
            let parents = [Proof::Cookie, Proof::Key, Proof::AdminKey];
            let Some((issuer, _)) = self.holder("", &parent, &parents).await? else { return Ok(None) };
            caller.standing.rest_on(Scope::Credential(&issuer.credential));
            caller.standing.rest_on(Scope::Person(&issuer.person.id));
            caller.standing.end_by(issuer.standing.until());
            caller.grant = Some(Box::new(Grant { file, role, issuer }));
        }
        Ok(Some(caller))
    }

    /// By the credential's hash or id. A grant comes with its file, role and parent.
    async fn holder(
        &self,
        hash: &str,
        id: &str,
        accepted: &[Proof],
    ) -> Result<Option<(Caller, Option<(String, Role, String)>)>> {
        type Text = Option<String>;
        type Row =
            (i64, String, String, Option<i64>, Text, Option<i64>, Text, String, String, String, Text, i64);
        // The counter is read with the credential, and so before any role that is read for this caller.
        let row: Option<Row> = rows!(
            "SELECT (SELECT counter FROM instance), c.id, c.kind, c.expires_at, c.file, c.role, c.parent,
                    p.id, p.name, p.kind, p.external_id, p.admin
             FROM credentials c JOIN people p ON p.id = c.person
             WHERE (c.hash = $1 OR c.id = $2) AND p.active = 1 AND (c.expires_at IS NULL OR c.expires_at > $3)",
            hash,
            id,
            Time::now().0,
        )
        .fetch_optional(&self.readers)
        .await?;
        Ok(
            row.and_then(|row| {
                let (
                    counter,
                    credential,
                    proof,
                    expires,
                    file,
                    role,
                    parent,
                    id,
                    name,
                    kind,
                    external_id,
                    admin,
                ) = row;
                let proof = *accepted.iter().find(|accepted| accepted.stored() == proof)?;
                let mut standing = Standing::new(counter);
                standing.rest_on(Scope::Credential(&credential));
                standing.rest_on(Scope::Person(&id));
                standing.end_by(expires.map(Time));
                let grant = match proof {
                    Proof::Grant => Some((file?, Role::from_stored(role?), parent?)),
                    _ => None,
                };
                let (person, admin) = (Person::from_stored(id, name, &kind), admin != 0);
                Some((Caller { person, external_id, admin, proof, standing, credential, grant: None }, grant))
            }),
        )
    }

    /// Gives a cookie, unless the password is no longer the one with the hash that was checked.
    pub async fn sign_in(&self, person: &str, password: Option<&str>) -> Result<Option<Issued>> {
        let mut tx = self.begin().await?;
        let same = sql!(
            "SELECT id FROM people WHERE id = $1 AND active = 1 AND password IS NOT DISTINCT FROM $2",
            person,
            password
        );
        if same.fetch_optional(tx.db()).await?.is_none() {
            return Ok(None);
        }
        let cookie = tx.issue(person, Proof::Cookie, None).await?;
        tx.commit().await?;
        Ok(Some(cookie))
    }

    /// Does nothing for a caller who came with a key or a grant.
    pub async fn sign_out(&self, caller: &Caller) -> Result<()> {
        let mut tx = self.begin().await?;
        let deleted = rows!(
            "DELETE FROM credentials WHERE id = $1 AND kind = 'cookie' RETURNING id",
            &caller.credential
        );
        let deleted = deleted.fetch_all(tx.db()).await?;
        tx.revoke_credentials(&deleted).await?;
        tx.commit().await
    }

    /// Makes `key` the administrator's key, in place of any other.
    pub async fn install_admin_key(&self, key: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let system = rows!("SELECT id FROM people WHERE kind = 'system'").fetch_optional(tx.db()).await?;
        let (person,): (String,) = match system {
            Some(row) => row,
            None => (tx.add_person("system", "Administrator", None).await?,),
        };
        sql!("UPDATE people SET admin = 1 WHERE id = $1", &person).execute(tx.db()).await?;
        let replaced = rows!(
            "DELETE FROM credentials WHERE person = $1 AND kind = 'admin-key' AND hash <> $2 RETURNING id",
            &person,
            hash(key),
        );
        let replaced = replaced.fetch_all(tx.db()).await?;
        tx.revoke_credentials(&replaced).await?;
        sql!(
            "INSERT INTO credentials (id, hash, kind, person, created_at) VALUES ($1, $2, 'admin-key', $3, $4)
             ON CONFLICT DO NOTHING",
            new_id(),
            hash(key),
            &person,
            Time::now().0,
        )
        .execute(tx.db())
        .await?;
        tx.commit().await
    }

    pub async fn create_key(&self, person: &str, name: &str) -> Result<Issued> {
        let mut tx = self.begin().await?;
        tx.require_account(person).await?;
        let (keys,): (i64,) =
            rows!("SELECT count(*) FROM credentials WHERE person = $1 AND kind = 'key'", person)
                .fetch_one(tx.db())
                .await?;
        if keys >= KEYS_PER_ACCOUNT {
            return Err(Error::conflict(
                "key-limit",
                format!("an account has at most {KEYS_PER_ACCOUNT} keys"),
            ));
        }
        let key = tx.issue(person, Proof::Key, Some(name)).await?;
        tx.stale(&[Topic::Person(person)]).await?;
        tx.commit().await?;
        Ok(key)
    }

    pub async fn keys(&self, person: &str, paging: &Paging) -> Result<Page<Key>> {
        let rows = rows!(
            "SELECT id, name, created_at FROM credentials WHERE person = $1 AND kind = 'key' AND id > $2
             ORDER BY id LIMIT $3",
            person,
            &paging.after,
            paging.rows(),
        );
        let keys = rows.fetch_all(&self.readers).await?.into_iter();
        Ok(paging
            .page(keys.map(|(id, name, at)| Key { id, name, created_at: Time(at) }), |key| key.id.clone()))
    }

    pub async fn delete_key(&self, person: &str, key: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let deleted = rows!(
            "DELETE FROM credentials WHERE id = $1 AND person = $2 AND kind = 'key' RETURNING id",
            key,
            person
        );
        let deleted = deleted.fetch_optional(tx.db()).await?.ok_or(Error::Missing("key"))?;
        tx.revoke_credentials(&[deleted]).await?;
        tx.stale(&[Topic::Person(person)]).await?;
        tx.commit().await
    }

    /// Takes away the account's password and sign-ins, and gives a code with which to set a new one.
    pub async fn invite(&self, person: &str, letter: impl FnOnce(&str) -> Option<Letter>) -> Result<Issued> {
        let mut tx = self.begin().await?;
        tx.set_password(person, None, "").await?;
        let code = tx.issue(person, Proof::Invitation, None).await?;
        if let Some(letter) = letter(&code.secret) {
            tx.queue_letter(person, None, &letter).await?;
        }
        tx.commit().await?;
        Ok(code)
    }

    /// Uses up the invitation that `invited` came with, and gives a cookie.
    pub async fn accept(
        &self,
        invited: &Caller,
        name: Option<String>,
        password: &str,
    ) -> Result<(Account, Issued)> {
        let (id, mut tx) = (&invited.person.id, self.begin().await?);
        let unused =
            sql!("SELECT id FROM credentials WHERE id = $1 AND kind = 'invitation'", &invited.credential);
        unused.fetch_optional(tx.db()).await?.ok_or(Error::Missing("invitation"))?;
        tx.change_account(id, &AccountChange { name, ..Default::default() }).await?;
        tx.set_password(id, Some(password), "").await?;
        let cookie = tx.issue(id, Proof::Cookie, None).await?;
        tx.commit().await?;
        Ok((self.account(id).await?, cookie))
    }

    pub async fn create_grant(&self, issuer: &Caller, grant: NewGrant<'_>) -> Result<Issued> {
        let mut tx = self.begin().await?;
        let (person,): (String,) = rows!(
            "INSERT INTO people (id, kind, name, issuer, external_id, created_at)
             VALUES ($1, 'embedded', $2, $3, $4, $5)
             ON CONFLICT (issuer, external_id) DO UPDATE SET name = $2 RETURNING id",
            new_id(),
            grant.name,
            &issuer.person.id,
            grant.external_id,
            Time::now().0,
        )
        .fetch_one(tx.db())
        .await?;
        let issued = tx.issue(&person, Proof::Grant, None).await?;
        sql!(
            "UPDATE credentials SET file = $2, role = $3, parent = $4 WHERE id = $1",
            &issued.id,
            grant.file,
            grant.role as i64,
            &issuer.credential,
        )
        .execute(tx.db())
        .await?;
        tx.stale(&[Topic::Members(grant.file)]).await?;
        tx.commit().await?;
        Ok(issued)
    }

    /// Ends the grants that `issuer` has given to one of its users for one file.
    pub async fn withdraw_grants(&self, issuer: &Caller, file: &str, external_id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let deleted = rows!(
            "DELETE FROM credentials WHERE kind = 'grant' AND file = $1
             AND person = (SELECT id FROM people WHERE issuer = $2 AND external_id = $3) RETURNING id",
            file,
            &issuer.person.id,
            external_id,
        );
        let deleted = deleted.fetch_all(tx.db()).await?;
        tx.revoke_credentials(&deleted).await?;
        tx.stale(&[Topic::Members(file)]).await?;
        tx.commit().await
    }
}
