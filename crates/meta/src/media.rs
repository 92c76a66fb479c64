//! What is known of each file's images and videos, and each team's fonts. The bytes are blobs.

use artel_protocol::main_of;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Access, Caller, Error, Meta, Page, Paging, Time, Topic,
    db::{Result, found},
};

const FONTS_PER_TEAM: i64 = 1_000;
/// Bounds the work of one look-up. Missing a source only costs an upload.
const SOURCES_TRIED: i64 = 8;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Asset {
    /// Hex SHA-256.
    pub hash: String,
    /// The media type that the bytes show.
    pub r#type: String,
    pub bytes: u64,
    /// As it is shown. Null for video, as are `height` and `color`.
    #[schema(required)]
    pub width: Option<u32>,
    #[schema(required)]
    pub height: Option<u32>,
    /// The average, as `#rrggbbaa`, to draw until the image has come.
    #[schema(required)]
    pub color: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Font {
    /// Hex SHA-256.
    pub hash: String,
    pub family: String,
    /// As in CSS.
    pub weight: u16,
    pub italic: bool,
}

impl Meta {
    /// Files that have had these bytes, with their description if one was made: this file, and those
    /// of the same team or owner that the caller can open. So a hash tells nobody anything new.
    pub async fn asset_sources(
        &self,
        caller: &Caller,
        target: &Access,
        hash: &str,
    ) -> Result<Vec<(String, Option<Asset>)>> {
        let main = main_of(&target.file);
        let rows: Vec<(String, Option<String>)> = rows!(
            "SELECT a.file, a.description FROM assets a JOIN files f ON f.id = a.file JOIN files t ON t.id = $1
             WHERE a.hash = $2 AND (f.team = t.team OR f.owner = t.owner)
             ORDER BY CASE WHEN a.file = $1 THEN 0 ELSE 1 END, a.file DESC LIMIT $3",
            main,
            hash,
            SOURCES_TRIED,
        )
        .fetch_all(&self.readers)
        .await?;
        let mut sources = Vec::new();
        for (file, description) in rows {
            if file != main {
                match self.access(caller, &file).await {
                    Err(Error::Missing(_)) => continue,
                    result => result?,
                };
            }
            sources.push((file, description.as_deref().map(serde_json::from_str).transpose()?));
        }
        Ok(sources)
    }

    pub async fn note_asset(&self, file: &str, asset: &Asset) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.require_file(file).await?;
        sql!(
            "INSERT INTO assets VALUES ($1, $2, $3, $4)
             ON CONFLICT (file, hash) DO UPDATE SET description = $3, touched_at = $4",
            main_of(file),
            &asset.hash,
            serde_json::to_string(asset)?,
            Time::now().0,
        )
        .execute(tx.db())
        .await?;
        tx.commit().await
    }

    /// For an import's images, which are described only if someone asks.
    pub async fn note_hashes(&self, file: &str, hashes: &[String]) -> Result<()> {
        let mut tx = self.begin().await?;
        for hash in hashes {
            sql!(
                "INSERT INTO assets VALUES ($1, $2, NULL, $3) ON CONFLICT DO NOTHING",
                file,
                hash,
                Time::now().0
            )
            .execute(tx.db())
            .await?;
        }
        tx.commit().await
    }

    pub async fn fonts(&self, team: &str, paging: &Paging) -> Result<Page<Font>> {
        let rows: Vec<(String, String, i64, i64)> = rows!(
            "SELECT hash, family, weight, italic FROM fonts WHERE team = $1 AND hash > $2 ORDER BY hash LIMIT $3",
            team,
            &paging.after,
            paging.rows(),
        )
        .fetch_all(&self.readers)
        .await?;
        let font = |(hash, family, weight, italic)| Font {
            hash,
            family,
            weight: weight as u16,
            italic: italic != 0,
        };
        Ok(paging.page(rows.into_iter().map(font), |font| font.hash.clone()))
    }

    /// The file's team, if that has the font.
    pub async fn team_with_font(&self, file: &str, hash: &str) -> Result<String> {
        let row = rows!(
            "SELECT o.team FROM fonts o JOIN files f ON f.team = o.team WHERE f.id = $1 AND o.hash = $2",
            main_of(file),
            hash
        );
        row.fetch_optional(&self.readers).await?.map(|(team,)| team).ok_or(Error::Missing("font"))
    }

    /// Adding the same bytes again replaces their names.
    pub async fn add_font(&self, team: &str, font: &Font) -> Result<()> {
        let mut tx = self.begin().await?;
        let added = sql!(
            "INSERT INTO fonts SELECT id, $2, $3, $4, $5 FROM teams WHERE id = $1
             ON CONFLICT (team, hash) DO UPDATE SET family = $3, weight = $4, italic = $5",
            team,
            &font.hash,
            &font.family,
            i64::from(font.weight),
            i64::from(font.italic),
        );
        found(added.execute(tx.db()).await?, "team")?;
        let (fonts,): (i64,) =
            rows!("SELECT count(*) FROM fonts WHERE team = $1", team).fetch_one(tx.db()).await?;
        if fonts > FONTS_PER_TEAM {
            return Err(Error::conflict("font-limit", format!("a team has at most {FONTS_PER_TEAM} fonts")));
        }
        tx.stale(&[Topic::Team(team), Topic::AnyTeam]).await?;
        tx.commit().await
    }

    pub async fn remove_font(&self, team: &str, hash: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        found(
            sql!("DELETE FROM fonts WHERE team = $1 AND hash = $2", team, hash).execute(tx.db()).await?,
            "font",
        )?;
        tx.stale(&[Topic::Team(team), Topic::AnyTeam]).await?;
        tx.commit().await
    }
}
