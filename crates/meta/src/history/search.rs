//! Full-text search. Triggers index names and comments as they are written. Layers come a chunk at a time.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Caller, Meta, Time,
    db::{Dialect, Result},
};

const MOST_WORDS: usize = 16;
const HITS_PER_FILE: i64 = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum HitKind {
    /// Its name.
    File,
    /// The name of a layer or a page.
    Layer,
    Text,
    Comment,
}

#[derive(Debug, Serialize)]
pub struct Phrase {
    pub kind: HitKind,
    pub page: String,
    pub object: String,
    #[serde(serialize_with = "without_nul")]
    pub text: String,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub file: String,
    pub file_name: String,
    pub kind: HitKind,
    /// Plain text around the match.
    pub text: String,
    #[schema(required)]
    pub page: Option<String>,
    #[schema(required)]
    pub object: Option<String>,
    #[schema(required)]
    pub thread: Option<String>,
}

/// What the two databases do differently.
struct Engine {
    /// Quotes a word so that it is no operator, and matches the start of a word.
    prefix: fn(&str) -> String,
    search: &'static str,
    snippet: &'static str,
    insert: &'static str,
}

macro_rules! search_in {
    ($matching:expr) => {
        concat!(
            "SELECT id, file, name, kind, page, object FROM (
                SELECT e.id, e.file, f.name, e.kind, e.page, e.object, m.updated_at, row_number() OVER
                    (PARTITION BY e.file ORDER BY e.kind <> 'file', length(e.text), e.id) AS n
                FROM ",
            $matching,
            " JOIN files f ON f.id = e.file JOIN files m ON m.id = coalesce(f.main, f.id)
                WHERE m.trashed_at IS NULL AND ($2 IS NULL OR e.file = $2)
                AND ($3 = 1 OR m.id IN
                    (SELECT file FROM ways WHERE person = $4 AND (expires_at IS NULL OR expires_at > $5)))) hits
             WHERE n <= $6 OR $2 IS NOT NULL ORDER BY kind <> 'file', updated_at DESC, file, n LIMIT $7"
        )
    };
}

const SQLITE: Engine = Engine {
    prefix: |word| format!("\"{}\"*", word.replace('"', "\"\"")),
    search: search_in!("search_words CROSS JOIN search_entries e ON e.id = search_words.rowid AND search_words MATCH $1"),
    snippet: "SELECT snippet(search_words, 0, '', '', '…', 24) FROM search_words WHERE search_words MATCH $1 AND rowid = $2",
    insert: "INSERT INTO search_entries (file, source, kind, page, object, text)
             SELECT $1, $2, value ->> 'kind', value ->> 'page', value ->> 'object', value ->> 'text' FROM json_each($3)",
};

/// `search_text` takes out all punctuation, so the words are quoted after it.
macro_rules! tsquery {
    () => {
        "to_tsquery('simple', (SELECT string_agg(quote_literal(word) || ':*', ' & ')
            FROM regexp_split_to_table(search_text($1), ' +') word WHERE word <> ''))"
    };
}

const POSTGRES: Engine = Engine {
    prefix: |word| word.into(),
    search: search_in!(concat!("(SELECT * FROM search_entries WHERE words @@ ", tsquery!(), ") e")),
    // The headline function of PostgreSQL would drop what looks like markup.
    snippet: "SELECT CASE WHEN start > 1 THEN '…' ELSE '' END || substr(text, start, 160)
                || CASE WHEN length(text) >= start + 160 THEN '…' ELSE '' END
              FROM search_entries, LATERAL (SELECT greatest(1, least(length(text) - 159,
                strpos(search_text(text), split_part(trim(search_text($1)), ' ', 1)) - 60)) AS start) s
              WHERE id = $2",
    insert: "INSERT INTO search_entries (file, source, kind, page, object, text)
             SELECT $1, $2, value ->> 'kind', value ->> 'page', value ->> 'object', value ->> 'text'
             FROM json_array_elements(CAST($3 AS json))",
};

/// PostgreSQL's texts cannot hold a NUL.
fn without_nul<S: serde::Serializer>(text: &str, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_str(&text.replace('\0', " "))
}

impl Meta {
    fn engine(&self) -> &'static Engine {
        if self.dialect == Dialect::Sqlite { &SQLITE } else { &POSTGRES }
    }

    /// Names of files first, then by when the file was changed. `file` narrows it to one, and lifts the
    /// limit for each.
    pub async fn search(
        &self,
        caller: &Caller,
        query: &str,
        file: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Hit>> {
        let words = query.split(|c: char| c.is_whitespace() || c.is_control());
        let words = words.filter(|word| word.chars().any(char::is_alphanumeric)).take(MOST_WORDS);
        let words = Vec::from_iter(words.map(self.engine().prefix)).join(" ");
        if words.is_empty() {
            return Ok(Vec::new());
        }
        type Row = (i64, String, String, String, Option<String>, Option<String>);
        let rows: Vec<Row> = rows!(
            self.engine().search,
            &words,
            file,
            i64::from(caller.admin),
            &caller.person.id,
            Time::now().0,
            HITS_PER_FILE,
            limit as i64,
        )
        .fetch_all(&self.readers)
        .await?;
        let mut hits = Vec::new();
        for (id, file, file_name, kind, page, object) in rows {
            // A row's id is not used again, so this is the same entry or none.
            let text: Option<(String,)> =
                rows!(self.engine().snippet, &words, id,).fetch_optional(&self.readers).await?;
            let kind: HitKind = serde_json::from_value(kind.into())?;
            let (thread, object) = if kind == HitKind::Comment { (object, None) } else { (None, object) };
            hits.extend(text.map(|(text,)| Hit { file, file_name, kind, text, page, object, thread }));
        }
        Ok(hits)
    }

    pub async fn indexed_chunks(&self, file: &str) -> Result<Vec<String>> {
        let rows = rows!("SELECT source FROM search_chunks WHERE file = $1", file);
        Ok(rows.fetch_all(&self.readers).await?.into_iter().map(|(source,): (String,)| source).collect())
    }

    /// `None` takes the chunk out of the index.
    pub async fn index_chunk(&self, file: &str, source: &str, phrases: Option<&[Phrase]>) -> Result<()> {
        let json = phrases.map(serde_json::to_string).transpose()?;
        let mut tx = self.begin().await?;
        for text in [
            "DELETE FROM search_entries WHERE file = $1 AND source = $2",
            "DELETE FROM search_chunks WHERE file = $1 AND source = $2",
        ] {
            sql!(text, file, source).execute(tx.db()).await?;
        }
        if let Some(json) = json {
            sql!("INSERT INTO search_chunks VALUES ($1, $2)", file, source).execute(tx.db()).await?;
            sql!(self.engine().insert, file, source, json,).execute(tx.db()).await?;
        }
        tx.commit().await
    }
}
