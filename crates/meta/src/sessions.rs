//! Session numbers: those of editing tabs, and the pool that carries changes made over HTTP.

use std::ops::RangeInclusive;

use artel_protocol::main_of;
use sqlx::AnyExecutor;

use crate::{
    Error, Meta, Time,
    db::{Result, Tx},
};

/// Lower numbers are left to the ids of imported objects.
pub const SESSION_NUMBERS: RangeInclusive<u32> = 1 << 24..=u32::MAX - 1;

/// A pooled session, held for one batch, with the counters of the objects that it creates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lease {
    pub session: u32,
    pub batch: u64,
    pub first_counter: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct RequestKey {
    pub file: String,
    pub person: String,
    pub key: String,
}

/// What an idempotency key stands for.
#[derive(Debug)]
pub struct Binding {
    pub fingerprint: String,
    pub lease: Lease,
    /// The encoded batch, until there is a reply. A retry must send the same operations, since
    /// refusals are given by their place in the batch.
    pub operations: Vec<u8>,
    /// What else finishing the request takes.
    pub note: String,
    pub reply: Option<String>,
}

impl Tx {
    async fn claim_session(&mut self, file: &str, session: u32, person: &str, pooled: bool) -> Result<bool> {
        let added = sql!(
            "INSERT INTO sessions VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
            main_of(file),
            i64::from(session),
            (!pooled).then_some(person),
            pooled.then_some(person),
            file,
        );
        Ok(added.execute(self.db()).await?.rows_affected() > 0)
    }

    /// Drawn at random, so that a server restored from a backup does not give out a number again.
    async fn draw_session(&mut self, file: &str, person: &str, pooled: bool) -> Result<u32> {
        loop {
            let session = rand::random_range(SESSION_NUMBERS);
            if self.claim_session(file, session, person, pooled).await? {
                return Ok(session);
            }
        }
    }
}

async fn holds_session(db: impl AnyExecutor<'_>, file: &str, session: u32, person: &str) -> Result<bool> {
    let row = sql!(
        "SELECT session FROM sessions WHERE file = $1 AND session = $2 AND person = $3 AND used_in = $4",
        main_of(file),
        i64::from(session),
        person,
        file,
    );
    Ok(row.fetch_optional(db).await?.is_some())
}

impl Meta {
    /// Resumes `wanted` if it is the person's, claims it if it is free, or draws a new number.
    pub async fn open_session(&self, file: &str, person: &str, wanted: Option<u32>) -> Result<u32> {
        // Resuming writes nothing, so that people stay connected while the disk is full.
        if let Some(session) = wanted
            && holds_session(&self.readers, file, session, person).await?
        {
            return Ok(session);
        }
        let mut tx = self.begin().await?;
        tx.require_file(file).await?;
        let session = match wanted {
            None => tx.draw_session(file, person, false).await?,
            Some(session) => {
                tx.claim_session(file, session, person, false).await?;
                if !holds_session(tx.db(), file, session, person).await? {
                    return Err(Error::conflict(
                        "session-taken",
                        format!("session {session} is someone else's"),
                    ));
                }
                session
            }
        };
        tx.commit().await?;
        Ok(session)
    }

    /// Takes a free session from the person's pool in the file, or adds one. It is out until it is given back:
    /// one whose batch is never known to be saved is not used again.
    pub async fn lease_session(&self, file: &str, person: &str, creates: u32) -> Result<Lease> {
        let mut tx = self.begin().await?;
        tx.require_file(file).await?;
        let free: Option<(i64, i64, i64)> = rows!(
            "SELECT session, next_batch, next_counter FROM pooled_sessions
             WHERE file = $1 AND leased_at IS NULL AND next_counter < $2 AND author = $3 ORDER BY session LIMIT 1",
            file,
            i64::from(u32::MAX - creates),
            person,
        )
        .fetch_optional(tx.db())
        .await?;
        let (session, batch, first_counter) = match free {
            Some(row) => row,
            None => (tx.draw_session(file, person, true).await?.into(), 1, 1),
        };
        sql!(
            "INSERT INTO pooled_sessions VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (file, session) DO UPDATE SET next_counter = $4, leased_at = $5",
            file,
            session,
            batch,
            first_counter + i64::from(creates),
            Time::now().0,
            person,
        )
        .execute(tx.db())
        .await?;
        tx.commit().await?;
        Ok(Lease { session: session as u32, batch: batch as u64, first_counter: first_counter as u32 })
    }

    /// Gives back a lease whose batch is saved, and keeps the reply for its idempotency key.
    pub async fn finish_lease(
        &self,
        file: &str,
        lease: Lease,
        reply: Option<(&RequestKey, &str)>,
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!(
            "UPDATE pooled_sessions SET leased_at = NULL, next_batch = $3 + 1
             WHERE file = $1 AND session = $2 AND next_batch = $3",
            file,
            i64::from(lease.session),
            lease.batch as i64,
        )
        .execute(tx.db())
        .await?;
        if let Some((request, reply)) = reply {
            sql!(
                "UPDATE requests SET reply = $4, operations = NULL, note = ''
                 WHERE file = $1 AND person = $2 AND idempotency_key = $3 AND reply IS NULL",
                file,
                &request.person,
                &request.key,
                reply,
            )
            .execute(tx.db())
            .await?;
        }
        tx.commit().await
    }

    pub async fn binding(&self, request: &RequestKey) -> Result<Option<Binding>> {
        type Row = (String, i64, i64, i64, Option<Vec<u8>>, String, Option<String>);
        let row: Option<Row> = rows!(
            "SELECT fingerprint, session, batch, first_counter, operations, note, reply FROM requests
             WHERE file = $1 AND person = $2 AND idempotency_key = $3",
            &request.file,
            &request.person,
            &request.key,
        )
        .fetch_optional(&self.readers)
        .await?;
        Ok(row.map(|(fingerprint, session, batch, first_counter, operations, note, reply)| Binding {
            fingerprint,
            lease: Lease {
                session: session as u32,
                batch: batch as u64,
                first_counter: first_counter as u32,
            },
            operations: operations.unwrap_or_default(),
            note,
            reply,
        }))
    }

    /// Frees a key whose batch has changed nothing.
    pub async fn unbind(&self, request: Option<&RequestKey>, lease: Lease) -> Result<()> {
        let Some(RequestKey { file, person, key }) = request else { return Ok(()) };
        let mut tx = self.begin().await?;
        sql!(
            "DELETE FROM requests
             WHERE file = $1 AND person = $2 AND idempotency_key = $3 AND session = $4 AND batch = $5",
            file,
            person,
            key,
            i64::from(lease.session),
            lease.batch as i64,
        )
        .execute(tx.db())
        .await?;
        tx.commit().await
    }

    /// Fails if the key is bound already.
    pub async fn bind(&self, request: &RequestKey, binding: &Binding) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!(
            "INSERT INTO requests VALUES ($1, $2, $3, $4, $5, $6, $7, $8, NULL, $9, $10)",
            &request.file,
            &request.person,
            &request.key,
            &binding.fingerprint,
            i64::from(binding.lease.session),
            binding.lease.batch as i64,
            i64::from(binding.lease.first_counter),
            &binding.operations,
            Time::now().0,
            &binding.note,
        )
        .execute(tx.db())
        .await?;
        tx.commit().await
    }
}
