//! Share links. Opening one makes a person its holder, who has its role for as long as it lasts.

use crate::{
    Caller, Error, Issued, Meta, Page, Paging, Proof, Role, Time, Topic,
    db::{Result, found},
    new_id, new_secret,
};

const LINKS_PER_FILE: i64 = 100;
const HOLDERS_PER_LINK: i64 = 10_000;

#[derive(Debug)]
pub struct Link {
    pub file: String,
    pub id: String,
    pub code: String,
    pub role: Role,
    pub created_at: Time,
    pub expires_at: Option<Time>,
}

fn link(
    (file, id, code, role, created_at, expires_at): (String, String, String, i64, i64, Option<i64>),
) -> Link {
    let (role, created_at, expires_at) = (Role::from_stored(role), Time(created_at), expires_at.map(Time));
    Link { file, id, code, role, created_at, expires_at }
}

pub enum Redeemer<'a> {
    Known(&'a Caller),
    Guest { name: &'a str },
}

impl Meta {
    pub async fn create_link(&self, file: &str, role: Role, expires_at: Option<Time>) -> Result<Link> {
        let mut tx = self.begin().await?;
        tx.require_file(file).await?;
        let (links,): (i64,) =
            rows!("SELECT count(*) FROM links WHERE file = $1", file).fetch_one(tx.db()).await?;
        if links >= LINKS_PER_FILE {
            return Err(Error::conflict("link-limit", format!("a file has at most {LINKS_PER_FILE} links")));
        }
        let link = Link {
            file: file.into(),
            id: new_id(),
            code: new_secret(),
            role,
            created_at: Time::now(),
            expires_at,
        };
        sql!(
            "INSERT INTO links VALUES ($1, $2, $3, $4, $5, $6)",
            file,
            &link.id,
            &link.code,
            role as i64,
            link.created_at.0,
            expires_at.map(|time| time.0),
        )
        .execute(tx.db())
        .await?;
        tx.stale(&[Topic::Members(file)]).await?;
        tx.commit().await?;
        Ok(link)
    }

    pub async fn links(&self, file: &str, paging: &Paging) -> Result<Page<Link>> {
        let rows = rows!(
            "SELECT file, id, code, role, created_at, expires_at FROM links WHERE file = $1 AND id > $2
             ORDER BY id LIMIT $3",
            file,
            &paging.after,
            paging.rows(),
        );
        Ok(paging.page(rows.fetch_all(&self.readers).await?.into_iter().map(link), |link| link.id.clone()))
    }

    pub async fn withdraw_link(&self, file: &str, id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let holders: Vec<(String,)> =
            rows!("SELECT person FROM link_holders WHERE file = $1 AND link = $2", file, id)
                .fetch_all(tx.db())
                .await?;
        found(
            sql!("DELETE FROM links WHERE file = $1 AND id = $2", file, id).execute(tx.db()).await?,
            "link",
        )?;
        for (person,) in &holders {
            tx.role_changed(file, person).await?;
        }
        tx.stale(&[Topic::Members(file)]).await?;
        tx.commit().await
    }

    /// The link with this code, unless it has expired or its file is in the trash.
    pub async fn find_link(&self, code: &str) -> Result<Link> {
        let row = rows!(
            "SELECT l.file, l.id, l.code, l.role, l.created_at, l.expires_at FROM links l JOIN files f ON f.id = l.file
             WHERE l.code = $1 AND f.trashed_at IS NULL AND (l.expires_at IS NULL OR l.expires_at > $2)",
            code,
            Time::now().0,
        );
        row.fetch_optional(&self.readers).await?.map(link).ok_or(Error::Missing("link"))
    }

    /// A guest gets a cookie.
    pub async fn redeem(&self, link: &Link, redeemer: Redeemer<'_>) -> Result<Option<Issued>> {
        let mut tx = self.begin().await?;
        let row: Option<(i64,)> = rows!(
            "SELECT (SELECT count(*) FROM link_holders WHERE file = $1 AND link = $2)
             FROM links WHERE file = $1 AND id = $2",
            &link.file,
            &link.id,
        )
        .fetch_optional(tx.db())
        .await?;
        let (holders,) = row.ok_or(Error::Missing("link"))?;
        let (person, cookie) = match redeemer {
            Redeemer::Known(caller) => (caller.person.id.clone(), None),
            Redeemer::Guest { name } => {
                let guest = tx.add_person("guest", name, None).await?;
                let cookie = tx.issue(&guest, Proof::Cookie, None).await?;
                (guest, Some(cookie))
            }
        };
        let added = sql!(
            "INSERT INTO link_holders VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            &link.file,
            &link.id,
            &person
        );
        if added.execute(tx.db()).await?.rows_affected() > 0 {
            if holders >= HOLDERS_PER_LINK {
                let message = format!("a link lets in at most {HOLDERS_PER_LINK} people");
                return Err(Error::conflict("holder-limit", message));
            }
            tx.role_changed(&link.file, &person).await?;
        }
        tx.commit().await?;
        Ok(cookie)
    }
}
