//! Comments. They are rows here, and never pass through a file's owner.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Error, Event, Meta, Page, Paging, Person, Time, Topic,
    access::can_see,
    db::{Result, Tx, found},
    new_id,
};

pub const COMMENTS_PER_THREAD: i64 = 500;
/// A page of threads ends early once it holds this many comments.
const COMMENTS_PER_PAGE: i64 = 1_000;

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// Where a thread is pinned.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    #[schema(pattern = "^[0-9]{1,10}:[0-9]{1,10}$")]
    pub page: String,
    /// The object that the pin follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(pattern = "^[0-9]{1,10}:[0-9]{1,10}$", nullable = false)]
    pub object: Option<String>,
    /// The pin's spot in the object's own coordinates.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub offset: Option<Point>,
    /// The pin's spot on the page, for when it has no object or the object is gone.
    pub point: Point,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub id: String,
    pub anchor: Anchor,
    pub resolved: bool,
    pub created_at: Time,
    /// Oldest first. There is at least one.
    pub comments: Vec<Comment>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    pub id: String,
    pub author: Person,
    /// Plain text.
    pub body: String,
    /// The ids of the users that it mentions.
    pub mentions: Vec<String>,
    pub created_at: Time,
    #[schema(required)]
    pub edited_at: Option<Time>,
}

pub struct NewComment {
    pub author: String,
    pub body: String,
    pub mentions: Vec<String>,
}

impl Tx {
    async fn check_mentions(&mut self, file: &str, mentions: &[String], before: &[String]) -> Result<String> {
        for person in mentions.iter().filter(|person| !before.contains(person)) {
            if !can_see(self.db(), person, file).await? {
                let message = format!("user {person} cannot see this file, and so cannot be mentioned");
                return Err(Error::conflict("cannot-mention", message));
            }
        }
        Ok(mentions.join(" "))
    }

    async fn add_comment(&mut self, file: &str, thread: &str, new: &NewComment) -> Result<String> {
        let (id, mentions) = (new_id(), self.check_mentions(file, &new.mentions, &[]).await?);
        sql!(
            "INSERT INTO comments VALUES ($1, $2, $3, $4, $5, $6, $7, NULL)",
            file,
            thread,
            &id,
            &new.author,
            &new.body,
            mentions,
            Time::now().0,
        )
        .execute(self.db())
        .await?;
        self.event(file, Event::Commented { thread: thread.into(), comment: id.clone() }).await?;
        self.stale(&[Topic::Threads(file)]).await?;
        Ok(id)
    }

    /// Inboxes show the text of comments, so they change with the thread.
    async fn stale_thread(&mut self, file: &str, thread: &str) -> Result<()> {
        let notified: Vec<(String,)> =
            rows!("SELECT DISTINCT person FROM notifications WHERE file = $1 AND thread = $2", file, thread)
                .fetch_all(self.db())
                .await?;
        let inboxes = notified.iter().map(|(person,)| Topic::Inbox(person));
        self.stale(&inboxes.chain([Topic::Threads(file)]).collect::<Vec<_>>()).await
    }
}

impl Meta {
    /// Oldest first.
    pub async fn threads(&self, file: &str, paging: &Paging) -> Result<Page<Thread>> {
        let sizes: Vec<(String, i64)> = rows!(
            "SELECT thread, count(*) FROM comments WHERE file = $1 AND thread > $2
             GROUP BY thread ORDER BY thread LIMIT $3",
            file,
            &paging.after,
            paging.rows(),
        )
        .fetch_all(&self.readers)
        .await?;
        let mut comments = 0;
        let fitting = sizes.iter().take(paging.limit).take_while(|(_, size)| {
            comments += size;
            comments - size < COMMENTS_PER_PAGE
        });
        let limit = fitting.count();
        let Page { items, next } = Paging { limit, ..paging.clone() }.page(sizes, |(id, _)| id.clone());
        let items = match (items.first(), items.last()) {
            (Some((first, _)), Some((last, _))) => self.thread_range(file, first, last).await?,
            _ => Vec::new(),
        };
        Ok(Page { items, next })
    }

    pub async fn thread(&self, file: &str, id: &str) -> Result<Thread> {
        self.thread_range(file, id, id).await?.pop().ok_or(Error::Missing("thread"))
    }

    pub async fn comment(&self, file: &str, thread: &str, id: &str) -> Result<Comment> {
        let comments = self.thread(file, thread).await?.comments;
        comments.into_iter().find(|comment| comment.id == id).ok_or(Error::Missing("comment"))
    }

    async fn thread_range(&self, file: &str, first: &str, last: &str) -> Result<Vec<Thread>> {
        type Row = (
            String,
            String,
            Option<i64>,
            i64,
            String,
            String,
            String,
            i64,
            Option<i64>,
            String,
            String,
            String,
        );
        let rows: Vec<Row> = rows!(
            "SELECT t.id, t.anchor, t.resolved_at, t.created_at,
                    c.id, c.body, c.mentions, c.created_at, c.edited_at, p.id, p.name, p.kind
             FROM threads t JOIN comments c ON c.file = t.file AND c.thread = t.id JOIN people p ON p.id = c.author
             WHERE t.file = $1 AND t.id BETWEEN $2 AND $3 ORDER BY t.id, c.id",
            file,
            first,
            last,
        )
        .fetch_all(&self.readers)
        .await?;
        let mut threads = Vec::<Thread>::new();
        for (thread, anchor, resolved, started, id, body, mentions, created, edited, author, name, kind) in
            rows
        {
            let comment = Comment {
                id,
                author: Person::from_stored(author, name, &kind),
                body,
                mentions: mentions.split_whitespace().map(String::from).collect(),
                created_at: Time(created),
                edited_at: edited.map(Time),
            };
            match threads.last_mut().filter(|last| last.id == thread) {
                Some(last) => last.comments.push(comment),
                None => threads.push(Thread {
                    id: thread,
                    anchor: serde_json::from_str(&anchor)?,
                    resolved: resolved.is_some(),
                    created_at: Time(started),
                    comments: vec![comment],
                }),
            }
        }
        Ok(threads)
    }

    pub async fn create_thread(&self, file: &str, anchor: &Anchor, first: &NewComment) -> Result<Thread> {
        let (id, mut tx) = (new_id(), self.begin().await?);
        tx.require_file(file).await?;
        sql!(
            "INSERT INTO threads VALUES ($1, $2, $3, NULL, $4)",
            file,
            &id,
            serde_json::to_string(anchor)?,
            Time::now().0
        )
        .execute(tx.db())
        .await?;
        tx.add_comment(file, &id, first).await?;
        tx.commit().await?;
        self.thread(file, &id).await
    }

    pub async fn change_thread(
        &self,
        file: &str,
        id: &str,
        resolved: Option<bool>,
        anchor: Option<&Anchor>,
    ) -> Result<Thread> {
        let mut tx = self.begin().await?;
        let changed = sql!(
            "UPDATE threads SET anchor = coalesce($3, anchor),
             resolved_at = CASE $4 WHEN 1 THEN coalesce(resolved_at, $5) WHEN 0 THEN NULL ELSE resolved_at END
             WHERE file = $1 AND id = $2",
            file,
            id,
            anchor.map(serde_json::to_string).transpose()?,
            resolved.map(i64::from),
            Time::now().0,
        );
        found(changed.execute(tx.db()).await?, "thread")?;
        tx.stale(&[Topic::Threads(file)]).await?;
        tx.commit().await?;
        self.thread(file, id).await
    }

    pub async fn delete_thread(&self, file: &str, id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.stale_thread(file, id).await?;
        found(
            sql!("DELETE FROM threads WHERE file = $1 AND id = $2", file, id).execute(tx.db()).await?,
            "thread",
        )?;
        tx.commit().await
    }

    pub async fn reply(&self, file: &str, thread: &str, new: &NewComment) -> Result<Comment> {
        let mut tx = self.begin().await?;
        let size = rows!("SELECT count(*) FROM comments WHERE file = $1 AND thread = $2", file, thread);
        match size.fetch_one(tx.db()).await? {
            (0,) => return Err(Error::Missing("thread")),
            (COMMENTS_PER_THREAD..,) => {
                let message = format!("a thread has at most {COMMENTS_PER_THREAD} comments");
                return Err(Error::conflict("comment-limit", message));
            }
            _ => {}
        }
        let id = tx.add_comment(file, thread, new).await?;
        tx.commit().await?;
        self.comment(file, thread, &id).await
    }

    /// Someone who was mentioned in `old` may stay mentioned after losing access.
    pub async fn edit_comment(
        &self,
        file: &str,
        thread: &str,
        old: &Comment,
        new: &NewComment,
    ) -> Result<Comment> {
        let mut tx = self.begin().await?;
        let mentions = tx.check_mentions(file, &new.mentions, &old.mentions).await?;
        let changed = sql!(
            "UPDATE comments SET body = $4, mentions = $5, edited_at = $6 WHERE file = $1 AND thread = $2 AND id = $3",
            file,
            thread,
            &old.id,
            &new.body,
            mentions,
            Time::now().0,
        );
        found(changed.execute(tx.db()).await?, "comment")?;
        tx.event(file, Event::CommentEdited { thread: thread.into(), comment: old.id.clone() }).await?;
        tx.stale_thread(file, thread).await?;
        tx.commit().await?;
        self.comment(file, thread, &old.id).await
    }

    /// A thread goes with its last comment.
    pub async fn delete_comment(&self, file: &str, thread: &str, id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.stale_thread(file, thread).await?;
        let deleted =
            sql!("DELETE FROM comments WHERE file = $1 AND thread = $2 AND id = $3", file, thread, id);
        found(deleted.execute(tx.db()).await?, "comment")?;
        sql!(
            "DELETE FROM threads WHERE file = $1 AND id = $2
             AND NOT EXISTS (SELECT 1 FROM comments WHERE file = $1 AND thread = $2)",
            file,
            thread,
        )
        .execute(tx.db())
        .await?;
        tx.commit().await
    }
}
