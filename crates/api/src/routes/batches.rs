//! Batches that the server submits for a caller: each in a session leased for it, and once for each key.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use artel_document::{Hash, Id};
use artel_host::Saved;
use artel_meta::{Binding, Hold, Lease, RequestKey};
use artel_protocol::{Operation, Operations};
use axum::{
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use prost::Message;
use serde::Serialize;
use tokio::{
    sync::{Mutex as AsyncMutex, OwnedMutexGuard},
    task::spawn_blocking,
};

use super::operations::subjects;
use crate::{
    App, detached,
    problem::{Problem, Result},
    turns::{Turn, Turns},
};

const KEY_BYTES: usize = 255;
const SAVE_TIME: Duration = Duration::from_secs(60);

/// Requests under way at once, which is also the most sessions that a person's pool in a file comes to hold.
const RUNNING: usize = 16;

/// Of one request, when colleagues' edits keep breaking its batch's conditions.
const MOST_DRAFTS: usize = 8;

pub struct Queue {
    pub requests: Turns,
    /// Drafting holds pages in memory.
    pub drafts: Turns,
    /// So do versions, comparisons and merges.
    pub history: Turns,
    keys: Mutex<HashMap<RequestKey, Weak<AsyncMutex<()>>>>,
}

impl Default for Queue {
    fn default() -> Queue {
        Queue {
            requests: Turns::new("requests for changes", RUNNING, 1024 - RUNNING),
            drafts: Turns::new("drafts", 2, RUNNING),
            history: Turns::new("requests that work on history", 2, 126),
            keys: Mutex::default(),
        }
    }
}

/// In this process, and in a cluster across its nodes.
pub struct Held {
    _here: OwnedMutexGuard<()>,
    _everywhere: Option<Hold>,
}

/// Merges, updates and restores each move a branch's base, so they go one at a time.
pub async fn hold_merge_base(app: &App, branch: &str) -> Result<Held> {
    // No request has an empty key.
    hold(app, &RequestKey { file: branch.into(), person: String::new(), key: String::new() }).await
}

/// Waits for whoever holds the same key.
async fn hold(app: &App, key: &RequestKey) -> Result<Held> {
    let lock = {
        let mut keys = app.changes.keys.lock().unwrap_or_else(PoisonError::into_inner);
        keys.retain(|_, lock| lock.strong_count() > 0);
        let lock = keys.get(key).and_then(Weak::upgrade).unwrap_or_default();
        keys.insert(key.clone(), Arc::downgrade(&lock));
        lock
    };
    let mut held = Held { _here: lock.lock_owned().await, _everywhere: None };
    if app.cluster.is_some() {
        held._everywhere = Some(app.meta.hold(format!("{}/{}/{}", key.file, key.person, key.key)).await?);
    }
    Ok(held)
}

pub struct Drafted {
    pub lease: Lease,
    pub operations: Vec<Operation>,
    /// What [`Errand::conclude`] needs, also after a crash.
    pub note: String,
}

pub struct Submitted {
    pub lease: Lease,
    /// Each operation's object, and whether it creates that.
    pub subjects: Vec<(Id, bool)>,
    pub saved: Saved,
    pub note: String,
}

pub trait Errand: Send + Sync + 'static {
    type Reply: Serialize + Send;

    /// What must be the same when a key is used again.
    fn request(&self) -> Bytes;

    fn draft(&self, app: &App, order: &Order) -> impl Future<Output = Result<Drafted>> + Send;

    /// `None` asks for another draft. A retry may run this a second time.
    fn conclude(
        &self,
        app: &App,
        order: &Order,
        submitted: Submitted,
    ) -> impl Future<Output = Result<Option<Self::Reply>>> + Send;
}

/// Who changes which file.
pub struct Order {
    pub file: String,
    pub person: String,
    key: Option<RequestKey>,
}

impl Order {
    pub fn new(file: &str, person: &str, headers: &HeaderMap) -> Result<Order> {
        let key = match headers.get("idempotency-key").map(|key| key.to_str()) {
            None => None,
            Some(Ok(key)) if (1..=KEY_BYTES).contains(&key.len()) => {
                Some(RequestKey { file: file.into(), person: person.into(), key: key.into() })
            }
            Some(_) => {
                let detail = format!("an Idempotency-Key has 1 to {KEY_BYTES} ASCII characters");
                return Err(Problem::malformed(detail));
            }
        };
        Ok(Order { file: file.into(), person: person.into(), key })
    }

    /// Answers once the batch is saved. `held` is kept until then, also if the caller hangs up.
    pub async fn carry_out(
        self,
        app: App,
        held: (Turn, Option<Held>),
        errand: impl Errand,
    ) -> Result<Response> {
        let saving = detached(async move {
            let _held = held;
            self.apply_once(&app, &errand).await
        });
        let reply =
            tokio::time::timeout(SAVE_TIME, saving).await.map_err(|_| not_saved("storage is too slow"))??;
        Ok(([(header::CONTENT_TYPE, "application/json")], reply).into_response())
    }

    /// The key is bound to a session and batch before they are submitted. The owner applies that pair at
    /// most once, so whichever step a crash cuts short, a retry finishes the same batch.
    async fn apply_once(&self, app: &App, errand: &impl Errand) -> Result<String> {
        let (mut unfinished, mut fingerprint, mut _held) = (None, String::new(), None);
        if let Some(key) = &self.key {
            _held = Some(hold(app, key).await?);
            let request = errand.request();
            fingerprint = spawn_blocking(move || Hash::of(&request).to_string()).await?;
            match app.meta.binding(key).await? {
                Some(binding) if binding.fingerprint != fingerprint => {
                    let detail = "this Idempotency-Key was used with another body";
                    return Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "key-reused", detail));
                }
                Some(Binding { reply: Some(reply), .. }) => return Ok(reply),
                Some(Binding { lease, operations, note, .. }) => {
                    let decoded = spawn_blocking(move || Operations::decode(Bytes::from(operations))).await?;
                    let operations = decoded.map_err(|error| Problem::internal(&error))?.list;
                    unfinished = Some(Drafted { lease, operations, note });
                }
                None => {}
            }
        }
        for _ in 0..MOST_DRAFTS {
            let Drafted { lease, operations, note } = match unfinished.take() {
                Some(drafted) => drafted,
                None => self.bind(app, &fingerprint, errand.draft(app, self).await?).await?,
            };
            let subjects = subjects(&operations);
            let saved = app.courier.submit(&self.file, lease.session, lease.batch, operations).await;
            let submitted = Submitted { lease, subjects, saved: saved.map_err(not_saved)?, note };
            let Some(reply) = errand.conclude(app, self, submitted).await? else {
                app.meta.unbind(self.key.as_ref(), lease).await?;
                app.meta.finish_lease(&self.file, lease, None).await?;
                continue;
            };
            let reply = serde_json::to_string(&reply).map_err(|error| Problem::internal(&error))?;
            let kept = self.key.as_ref().map(|key| (key, reply.as_str()));
            if let Err(error) = app.meta.finish_lease(&self.file, lease, kept).await {
                // The batch is saved all the same. The session stays out, so a retry gets its outcome from the owner.
                tracing::warn!(file = self.file, %error, "cannot give a session back to its pool");
            }
            return Ok(reply);
        }
        let detail = "nothing was changed, because others keep editing the same objects; try again";
        Err(Problem::new(StatusCode::CONFLICT, "contended", detail))
    }

    async fn bind(&self, app: &App, fingerprint: &str, drafted: Drafted) -> Result<Drafted> {
        let Some(key) = &self.key else { return Ok(drafted) };
        let (lease, note, batch) = (drafted.lease, drafted.note, Operations { list: drafted.operations });
        let (operations, batch) = spawn_blocking(move || (batch.encode_to_vec(), batch)).await?;
        let binding = Binding { fingerprint: fingerprint.into(), lease, operations, note, reply: None };
        app.meta.bind(key, &binding).await?;
        Ok(Drafted { lease, operations: batch.list, note: binding.note })
    }
}

fn not_saved(cause: impl std::fmt::Display) -> Problem {
    let detail = format!(
        "the changes may or may not be saved ({cause}); send them again with the same Idempotency-Key"
    );
    Problem::unavailable("not-saved", detail)
}
