//! Comments that come with an archive, from people who have no account here.

use std::collections::HashMap;

use crate::{Anchor, Meta, Time, Topic, db::Result, new_id};

pub struct ArrivedThread {
    pub anchor: Anchor,
    pub resolved: bool,
    pub comments: Vec<ArrivedComment>,
}

pub struct ArrivedComment {
    pub author: String,
    pub body: String,
    pub created_at: Time,
    pub edited_at: Option<Time>,
}

/// Ids in the order of their making, which is the order in which threads and comments are listed.
fn ordered_ids(count: usize) -> Vec<String> {
    let mut ids = Vec::from_iter((0..count).map(|_| new_id()));
    ids.sort_unstable();
    ids
}

impl Meta {
    /// Each author becomes a guest who cannot sign in, so a name never passes for an account. Nobody
    /// is notified.
    pub async fn add_arrived_threads(&self, file: &str, threads: &[ArrivedThread]) -> Result<()> {
        let mut authors = HashMap::<&str, String>::new();
        for (thread, id) in threads.iter().zip(ordered_ids(threads.len())) {
            let Some(first) = thread.comments.first() else { continue };
            let mut tx = self.begin().await?;
            sql!(
                "INSERT INTO threads (file, id, anchor, resolved_at, created_at) VALUES ($1, $2, $3, $4, $5)",
                file,
                &id,
                serde_json::to_string(&thread.anchor)?,
                thread.resolved.then(|| Time::now().0),
                first.created_at.0,
            )
            .execute(tx.db())
            .await?;
            for (comment, comment_id) in thread.comments.iter().zip(ordered_ids(thread.comments.len())) {
                let author = match authors.get(comment.author.as_str()) {
                    Some(known) => known.clone(),
                    None => tx.add_person("guest", &comment.author, None).await?,
                };
                authors.insert(&comment.author, author.clone());
                sql!(
                    "INSERT INTO comments VALUES ($1, $2, $3, $4, $5, '', $6, $7)",
                    file,
                    &id,
                    comment_id,
                    author,
                    &comment.body,
                    comment.created_at.0,
                    comment.edited_at.map(|time| time.0),
                )
                .execute(tx.db())
                .await?;
            }
            tx.stale(&[Topic::Threads(file)]).await?;
            tx.commit().await?;
        }
        Ok(())
    }
}
