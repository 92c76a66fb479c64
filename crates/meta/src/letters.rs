//! Mail that waits to be sent. It is queued by the transaction that causes it.

use std::time::Duration;

use crate::{
    Meta, Time,
    access::can_see,
    db::{Result, Tx},
    new_id,
};

/// Plain text.
#[derive(Debug)]
pub struct Letter {
    pub subject: String,
    pub body: String,
}

#[derive(Debug)]
pub struct QueuedLetter {
    pub id: String,
    pub email: String,
    pub letter: Letter,
    /// Those before this one.
    pub attempts: u32,
}

impl Tx {
    /// Does nothing for someone with no address.
    pub async fn queue_letter(&mut self, person: &str, file: Option<&str>, letter: &Letter) -> Result<()> {
        sql!(
            "INSERT INTO letters (id, person, file, subject, body, due_at, created_at)
             SELECT $1, id, $3, $4, $5, $6, $6 FROM people WHERE id = $2 AND email IS NOT NULL",
            new_id(),
            person,
            file,
            &letter.subject,
            &letter.body,
            Time::now().0,
        )
        .execute(self.db())
        .await?;
        Ok(())
    }
}

impl Meta {
    /// Takes the letter that has been due longest. Unless it is deleted, it is due again after `hold`.
    /// Letters to people who have lost access meanwhile are dropped.
    pub async fn claim_letter(&self, hold: Duration) -> Result<Option<QueuedLetter>> {
        type Row = (String, Option<String>, String, String, i64, i64, String, String, i64);
        loop {
            let row: Option<Row> = rows!(
                "SELECT l.id, l.file, l.subject, l.body, l.attempts, l.due_at, p.id, p.email, p.active
                 FROM letters l JOIN people p ON p.id = l.person WHERE l.due_at <= $1 ORDER BY l.due_at, l.id LIMIT 1",
                Time::now().0,
            )
            .fetch_optional(&self.readers)
            .await?;
            let Some((id, file, subject, body, attempts, due_at, person, email, active)) = row else {
                return Ok(None);
            };
            let wanted = match &file {
                Some(file) => can_see(&self.readers, &person, file).await?,
                None => active != 0,
            };
            if !wanted {
                self.delete_letter(&id).await?;
                continue;
            }
            let mut tx = self.begin().await?;
            let claimed = sql!(
                "UPDATE letters SET due_at = $3, attempts = attempts + 1 WHERE id = $1 AND due_at = $2",
                &id,
                due_at,
                Time::after(hold).0,
            );
            if claimed.execute(tx.db()).await?.rows_affected() > 0 {
                tx.commit().await?;
                let letter = Letter { subject, body };
                return Ok(Some(QueuedLetter { id, email, letter, attempts: attempts as u32 }));
            }
        }
    }

    pub async fn postpone_letter(&self, id: &str, wait: Duration) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!("UPDATE letters SET due_at = $2 WHERE id = $1", id, Time::after(wait).0)
            .execute(tx.db())
            .await?;
        tx.commit().await
    }

    pub async fn delete_letter(&self, id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!("DELETE FROM letters WHERE id = $1", id).execute(tx.db()).await?;
        tx.commit().await
    }
}
