//! A version is a manifest that never expires.

use std::collections::{BTreeMap, BTreeSet};

use artel_protocol::main_of;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Error, Event, Meta, Page, Paging, Person, Time, Topic,
    db::{Result, found},
};

const MOST_AUTHORS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum VersionKind {
    Named,
    Automatic,
    BeforeRestore,
    BeforeMerge,
    BeforeUpdate,
    /// From an archive.
    Imported,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    pub id: String,
    #[schema(required)]
    pub name: Option<String>,
    pub kind: VersionKind,
    /// The last change that it holds.
    pub seq: u64,
    pub created_at: Time,
    #[schema(required)]
    pub created_by: Option<Person>,
    /// Up to 100 of those who edited since the version before.
    pub authors: Vec<Person>,
}

pub struct NewVersion<'a> {
    pub id: &'a str,
    pub kind: VersionKind,
    pub name: Option<&'a str>,
    pub created_by: Option<&'a str>,
    pub created_at: Time,
}

type Row = (String, Option<String>, String, i64, i64, Option<String>, String);

impl Meta {
    /// `sessions` are those that have edited since the version before. If the id exists, that version
    /// takes the new content and keeps the rest.
    pub async fn put_version(
        &self,
        file: &str,
        version: &NewVersion<'_>,
        (seq, manifest): (u64, &[u8]),
        sessions: &[u32],
    ) -> Result<()> {
        let mut authors = BTreeSet::new();
        for &session in sessions {
            let row: Option<(Option<String>,)> = rows!(
                "SELECT coalesce(person, author) FROM sessions WHERE file = $1 AND session = $2",
                main_of(file),
                i64::from(session),
            )
            .fetch_optional(&self.readers)
            .await?;
            authors.extend(row.and_then(|(person,)| person));
        }
        let authors = authors.into_iter().take(MOST_AUTHORS).collect::<Vec<_>>().join(" ");
        let kind = serde_json::to_value(version.kind)?;
        let mut tx = self.begin().await?;
        tx.require_file(file).await?;
        sql!(
            "INSERT INTO versions (file, id, seq, kind, name, created_by, created_at, authors, manifest, merge_base)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, (SELECT base FROM branches WHERE file = $1))
             ON CONFLICT (file, id) DO UPDATE SET seq = $3, authors = $8, manifest = $9",
            file,
            version.id,
            seq as i64,
            kind.as_str(),
            version.name,
            version.created_by,
            version.created_at.0,
            authors,
            manifest,
        )
        .execute(tx.db())
        .await?;
        tx.event(file, Event::VersionTaken { version: version.id.into() }).await?;
        tx.stale(&[Topic::History(main_of(file))]).await?;
        tx.commit().await
    }

    pub async fn rename_version(&self, file: &str, id: &str, name: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let renamed = sql!("UPDATE versions SET name = $3 WHERE file = $1 AND id = $2", file, id, name);
        found(renamed.execute(tx.db()).await?, "version")?;
        tx.stale(&[Topic::History(main_of(file))]).await?;
        tx.commit().await
    }

    /// For one that was taken before a change that did not come about.
    pub async fn discard_version(&self, file: &str, id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!("DELETE FROM versions WHERE file = $1 AND id = $2", file, id).execute(tx.db()).await?;
        tx.stale(&[Topic::History(main_of(file))]).await?;
        tx.commit().await
    }

    /// Newest first.
    pub async fn versions(&self, file: &str, paging: &Paging) -> Result<Page<Version>> {
        let rows = rows!(
            "SELECT id, name, kind, seq, created_at, created_by, authors FROM versions
             WHERE file = $1 AND ($2 = '' OR id < $2) ORDER BY id DESC LIMIT $3",
            file,
            &paging.after,
            paging.rows(),
        );
        let versions = self.describe_versions(rows.fetch_all(&self.readers).await?).await?;
        Ok(paging.page(versions, |version| version.id.clone()))
    }

    pub async fn version(&self, file: &str, id: &str) -> Result<Version> {
        let rows = rows!(
            "SELECT id, name, kind, seq, created_at, created_by, authors FROM versions WHERE file = $1 AND id = $2",
            file,
            id,
        );
        self.describe_versions(rows.fetch_all(&self.readers).await?)
            .await?
            .pop()
            .ok_or(Error::Missing("version"))
    }

    pub async fn version_manifest(&self, file: &str, id: &str) -> Result<Option<Vec<u8>>> {
        let row = rows!("SELECT manifest FROM versions WHERE file = $1 AND id = $2", file, id);
        Ok(row.fetch_optional(&self.readers).await?.map(|(manifest,): (Vec<u8>,)| manifest))
    }

    /// The merge base that a branch had when this version of it was taken.
    pub async fn version_merge_base(&self, file: &str, id: &str) -> Result<Option<Vec<u8>>> {
        let row = rows!("SELECT merge_base FROM versions WHERE file = $1 AND id = $2", file, id);
        Ok(row.fetch_optional(&self.readers).await?.and_then(|(base,): (Option<Vec<u8>>,)| base))
    }

    /// The manifest of the latest version that is no later than `seq`, other than `except`.
    pub async fn version_through(&self, file: &str, seq: u64, except: &str) -> Result<Option<Vec<u8>>> {
        let row = rows!(
            "SELECT manifest FROM versions WHERE file = $1 AND seq <= $2 AND id <> $3
             ORDER BY seq DESC, id DESC LIMIT 1",
            file,
            seq as i64,
            except,
        );
        Ok(row.fetch_optional(&self.readers).await?.map(|(manifest,): (Vec<u8>,)| manifest))
    }

    /// The latest checkpoint or version that the journal can take on to `seq`.
    pub async fn state_through(&self, file: &str, seq: u64) -> Result<Option<Vec<u8>>> {
        // An imported version has seq 0 and is no part of this journal's history.
        let row = rows!(
            "SELECT seq, manifest FROM checkpoints WHERE file = $1 AND seq <= $2
             UNION ALL SELECT seq, manifest FROM versions WHERE file = $1 AND seq <= $2 AND seq > 0
             ORDER BY seq DESC LIMIT 1",
            file,
            seq as i64,
        );
        Ok(row.fetch_optional(&self.readers).await?.map(|(_, manifest): (i64, Vec<u8>)| manifest))
    }

    async fn describe_versions(&self, rows: Vec<Row>) -> Result<Vec<Version>> {
        let mut people = BTreeMap::new();
        let ids: BTreeSet<String> =
            rows.iter().flat_map(|row| row.6.split(' ').chain(row.5.as_deref())).map(String::from).collect();
        for id in ids {
            let row: Option<(String, String)> = rows!("SELECT name, kind FROM people WHERE id = $1", &id)
                .fetch_optional(&self.readers)
                .await?;
            people.extend(row.map(|(name, kind)| (id.clone(), Person::from_stored(id, name, &kind))));
        }
        let describe = |(id, name, kind, seq, created_at, created_by, authors): Row| {
            Ok(Version {
                id,
                name,
                kind: serde_json::from_value(kind.into())?,
                seq: seq as u64,
                created_at: Time(created_at),
                created_by: created_by.and_then(|id| people.get(&id).cloned()),
                authors: authors.split(' ').filter_map(|id| people.get(id).cloned()).collect(),
            })
        };
        rows.into_iter().map(describe).collect()
    }
}
