//! Copies an embedded database into PostgreSQL.

use futures_util::TryStreamExt;
use serde_json::{Map, Value};
use sqlx::{AssertSqlSafe, Column, Row, any::AnyRow};

use crate::{
    Error, Meta,
    db::{Result, Tx},
};

/// Each comes after those that it refers to. The search index is made anew, and the rest only matters to
/// running servers.
const TABLES: &str = "people credentials teams team_members projects files file_members links link_holders
    checkpoints sessions pooled_sessions requests assets fonts threads comments notifications events consumers
    letters versions branches chores thumbnails";

const STATEMENT_BYTES: usize = 4 << 20;

impl Meta {
    pub async fn is_empty(&self) -> Result<bool> {
        let (rows,): (i64,) = rows!("SELECT count(*) FROM people").fetch_one(&self.readers).await?;
        Ok(rows == 0)
    }

    /// It is one transaction, so a failure leaves `to` empty.
    pub async fn copy_into(&self, to: &Meta) -> Result<()> {
        let mut tx = to.begin().await?;
        if !to.is_empty().await? {
            return Err(Error::conflict("not-empty", "the database is in use already"));
        }
        sql!("DELETE FROM consumers").execute(tx.db()).await?;
        for table in TABLES.split_whitespace() {
            // A main file's id sorts before its branches'.
            let mut rows =
                sql!(AssertSqlSafe(format!("SELECT * FROM {table} ORDER BY 1"))).fetch(&self.readers);
            let (mut group, mut bytes) = (Vec::new(), 0);
            while let Some(row) = rows.try_next().await? {
                let row = as_json(&row)?.to_string();
                bytes += row.len();
                group.push(row);
                if bytes >= STATEMENT_BYTES {
                    insert(&mut tx, table, &std::mem::take(&mut group)).await?;
                    bytes = 0;
                }
            }
            insert(&mut tx, table, &group).await?;
        }
        let (counter,): (i64,) = rows!("SELECT counter FROM instance").fetch_one(&self.readers).await?;
        sql!("UPDATE instance SET counter = $1", counter).execute(tx.db()).await?;
        sql!("INSERT INTO chores SELECT id, 'search', 0, 0 FROM files WHERE main IS NULL ON CONFLICT DO NOTHING")
            .execute(tx.db())
            .await?;
        tx.commit().await
    }
}

/// SQLite does not say of what type a NULL is, and as JSON it needs none.
fn as_json(row: &AnyRow) -> Result<Value> {
    let mut fields = Map::new();
    for column in row.columns() {
        let at = column.ordinal();
        let value = row
            .try_get::<Option<i64>, _>(at)
            .map(Value::from)
            .or_else(|_| row.try_get::<String, _>(at).map(Value::from))
            .or_else(|_| {
                row.try_get::<Vec<u8>, _>(at).map(|bytes| format!("\\x{}", hex::encode(bytes)).into())
            })?;
        fields.insert(column.name().into(), value);
    }
    Ok(fields.into())
}

async fn insert(tx: &mut Tx, table: &str, rows: &[String]) -> Result<()> {
    let text = format!("INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, $1::json)");
    sql!(AssertSqlSafe(text), format!("[{}]", rows.join(","))).execute(tx.db()).await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn every_table_is_copied_or_known_to_be_left() {
        let folder = tempfile::tempdir().unwrap();
        let meta = Meta::open(&folder.path().join("meta")).await.unwrap();
        let tables = rows!("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name");
        let mut left: Vec<(String,)> = tables.fetch_all(&meta.readers).await.unwrap();
        let is_copied = |name: &str| TABLES.split_whitespace().any(|table| table == name);
        left.retain(|(name,)| !is_copied(name) && !name.starts_with("search_") && !name.contains("sql"));
        let left = Vec::from_iter(left.iter().map(|(name,)| name));
        assert_eq!(left, ["holds", "instance", "revocations", "stale_topics", "unused_blobs"]);
    }
}
