//! Notifications of mentions and replies, and the step that makes them from events.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Caller, Event, Letter, Meta, Page, Paging, Person, Time, Topic,
    access::can_see,
    db::{Result, Tx},
    new_id,
};

/// Bounds how long the consumer holds the write lock.
const EVENTS_PER_STEP: i64 = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum NotificationKind {
    Mention,
    Reply,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    pub id: String,
    pub kind: NotificationKind,
    pub file: String,
    pub file_name: String,
    pub thread: String,
    pub comment: String,
    pub author: Person,
    /// The comment's text as it is now.
    pub body: String,
    pub read: bool,
    pub created_at: Time,
}

/// What a letter about a new notification is written from.
pub struct Notice<'a> {
    pub kind: NotificationKind,
    pub file: &'a str,
    pub file_name: &'a str,
    pub thread: &'a str,
    pub author: &'a str,
    pub body: &'a str,
}

type Compose<'a> = &'a (dyn Fn(Notice<'_>) -> Option<Letter> + Sync);

impl Tx {
    /// Each person hears of a comment once, however often it is edited or its event is delivered.
    async fn notify(
        &mut self,
        file: &str,
        thread: &str,
        comment: &str,
        new: bool,
        compose: Compose<'_>,
    ) -> Result<()> {
        let row: Option<(String, String, String, String, String)> = rows!(
            "SELECT c.author, p.name, f.name, c.body, c.mentions
             FROM comments c JOIN people p ON p.id = c.author JOIN files f ON f.id = c.file
             WHERE c.file = $1 AND c.thread = $2 AND c.id = $3",
            file,
            thread,
            comment,
        )
        .fetch_optional(self.db())
        .await?;
        let Some((author_id, author, file_name, body, mentions)) = &row else { return Ok(()) };
        let mut recipients = BTreeMap::new();
        if new {
            let earlier: Vec<(String,)> = rows!(
                "SELECT DISTINCT author FROM comments WHERE file = $1 AND thread = $2 AND id < $3",
                file,
                thread,
                comment
            )
            .fetch_all(self.db())
            .await?;
            recipients.extend(earlier.into_iter().map(|(person,)| (person, NotificationKind::Reply)));
        }
        recipients
            .extend(mentions.split_whitespace().map(|person| (person.into(), NotificationKind::Mention)));
        recipients.remove(author_id);
        for (person, kind) in recipients {
            if !can_see(self.db(), &person, file).await? {
                continue;
            }
            let added = sql!(
                "INSERT INTO notifications VALUES ($1, $2, $3, $4, $5, $6, $7, NULL) ON CONFLICT DO NOTHING",
                file,
                thread,
                comment,
                &person,
                new_id(),
                if kind == NotificationKind::Mention { "mention" } else { "reply" },
                Time::now().0,
            );
            if added.execute(self.db()).await?.rows_affected() > 0 {
                self.stale(&[Topic::Inbox(&person)]).await?;
                if let Some(letter) = compose(Notice { kind, file, file_name, thread, author, body }) {
                    self.queue_letter(&person, Some(file), &letter).await?;
                }
            }
        }
        Ok(())
    }
}

impl Meta {
    /// Turns the next events into notifications and letters, in the transaction that moves the
    /// consumer past them. Returns false if there were none.
    pub async fn fill_inboxes(&self, compose: Compose<'_>) -> Result<bool> {
        let events = self.unread_events("inbox", EVENTS_PER_STEP).await?;
        let Some(last) = events.last() else { return Ok(false) };
        let mut tx = self.begin().await?;
        for logged in &events {
            let file = &logged.file;
            match logged.event() {
                Event::Commented { thread, comment } => {
                    tx.notify(file, &thread, &comment, true, compose).await?
                }
                Event::CommentEdited { thread, comment } => {
                    tx.notify(file, &thread, &comment, false, compose).await?
                }
                _ => {}
            }
        }
        tx.mark_consumed("inbox", last.counter).await?;
        tx.commit().await?;
        Ok(true)
    }

    /// Newest first, and only from files that the caller can see now.
    pub async fn inbox(&self, caller: &Caller, paging: &Paging) -> Result<Page<Notification>> {
        // A grant reaches its one file, and only while its issuer does.
        let granted = match &caller.grant {
            Some(grant) => Some(self.access(caller, &grant.file).await?.file),
            None => None,
        };
        type Row = (
            String,
            String,
            String,
            String,
            String,
            String,
            String,
            Option<i64>,
            i64,
            String,
            String,
            String,
        );
        let rows: Vec<Row> = rows!(
            "SELECT n.id, n.kind, n.file, f.name, n.thread, n.comment, c.body, n.read_at, n.created_at,
                    p.id, p.name, p.kind
             FROM notifications n JOIN files f ON f.id = n.file JOIN files m ON m.id = coalesce(f.main, f.id)
             JOIN comments c ON c.file = n.file AND c.thread = n.thread AND c.id = n.comment
             JOIN people p ON p.id = c.author
             WHERE n.person = $1 AND m.trashed_at IS NULL AND ($4 IS NULL OR m.id = $4) AND ($5 = '' OR n.id < $5)
             AND ($2 = 1 OR m.id IN
                (SELECT file FROM ways WHERE person = $1 AND (expires_at IS NULL OR expires_at > $3)))
             ORDER BY n.id DESC LIMIT $6",
            &caller.person.id,
            i64::from(caller.admin),
            Time::now().0,
            granted,
            &paging.after,
            paging.rows(),
        )
        .fetch_all(&self.readers)
        .await?;
        let notifications = rows.into_iter().map(|row| {
            let (
                id,
                kind,
                file,
                file_name,
                thread,
                comment,
                body,
                read_at,
                created_at,
                author,
                name,
                author_kind,
            ) = row;
            Notification {
                id,
                kind: if kind == "mention" { NotificationKind::Mention } else { NotificationKind::Reply },
                file,
                file_name,
                thread,
                comment,
                author: Person::from_stored(author, name, &author_kind),
                body,
                read: read_at.is_some(),
                created_at: Time(created_at),
            }
        });
        Ok(paging.page(notifications, |notification| notification.id.clone()))
    }

    /// One notification, or all of the caller's.
    pub async fn mark_read(&self, caller: &Caller, notification: Option<&str>) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!(
            "UPDATE notifications SET read_at = $4
             WHERE person = $1 AND read_at IS NULL AND ($2 IS NULL OR id = $2) 
             AND ($3 IS NULL OR file = $3 OR file IN (SELECT id FROM files WHERE main = $3))",
            &caller.person.id,
            notification,
            caller.grant.as_ref().map(|grant| grant.file.as_str()),
            Time::now().0,
        )
        .execute(tx.db())
        .await?;
        tx.stale(&[Topic::Inbox(&caller.person.id)]).await?;
        tx.commit().await
    }
}
