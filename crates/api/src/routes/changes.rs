//! Changes over HTTP. Each request is one ordinary batch, in a session leased for it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use artel_document::Hash;
use artel_meta::{Binding, Lease, RequestKey};
use artel_protocol::{Operation, Operations};
use axum::{
    extract::{Request, State},
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
};
use bytes::Bytes;
use prost::Message;
use tokio::{
    sync::{Mutex as AsyncMutex, OwnedMutexGuard},
    task::spawn_blocking,
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::operations::{Changes, Outcome, Plan, subjects};
use crate::{
    App,
    auth::{EDIT, OnFile},
    detached,
    extract::{Upload, parse_json},
    problem::{Problem, Result},
    turns::Turns,
};

const KEY_BYTES: usize = 255;
const SAVE_TIME: Duration = Duration::from_secs(60);

/// Requests under way at once, which is also the most sessions that a file's pool comes to hold.
const RUNNING: usize = 16;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(change_file))
}

pub struct Queue {
    requests: Turns,
    /// Drafting holds pages in memory.
    drafts: Turns,
    keys: Mutex<HashMap<RequestKey, Weak<AsyncMutex<()>>>>,
}

impl Default for Queue {
    fn default() -> Queue {
        Queue {
            requests: Turns::new("requests for changes", RUNNING, 1024 - RUNNING),
            drafts: Turns::new("drafts", 2, RUNNING),
            keys: Mutex::default(),
        }
    }
}

impl Queue {
    /// Makes a retry wait for the request that it repeats.
    async fn hold(&self, key: &RequestKey) -> OwnedMutexGuard<()> {
        let lock = {
            let mut keys = self.keys.lock().unwrap_or_else(PoisonError::into_inner);
            keys.retain(|_, lock| lock.strong_count() > 0);
            let lock = keys.get(key).and_then(Weak::upgrade).unwrap_or_default();
            keys.insert(key.clone(), Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }
}

fn idempotency_key(headers: &HeaderMap) -> Result<Option<String>> {
    match headers.get("idempotency-key").map(|key| key.to_str()) {
        None => Ok(None),
        Some(Ok(key)) if (1..=KEY_BYTES).contains(&key.len()) => Ok(Some(key.into())),
        Some(_) => {
            Err(Problem::malformed(format!("an Idempotency-Key has 1 to {KEY_BYTES} ASCII characters")))
        }
    }
}

fn not_saved(cause: impl std::fmt::Display) -> Problem {
    let detail = format!(
        "the changes may or may not be saved ({cause}); send them again with the same Idempotency-Key"
    );
    Problem::unavailable("not-saved", detail)
}

/// Applies operations as one batch, and answers once it is saved.
#[utoipa::path(post, path = "/files/{id}/changes", request_body = Changes,
    params(("Idempotency-Key" = Option<String>, Header, nullable = false, min_length = 1, max_length = 255,
        description = "For 24 hours, the same key and body give the same reply and change nothing more.")),
    responses((status = OK, body = Outcome)))]
async fn change_file(
    State(app): State<App>,
    on: OnFile<EDIT>,
    request: Request,
) -> Result<impl IntoResponse> {
    let (file, person) = (on.access.file, on.caller.person.id);
    let key = idempotency_key(request.headers())?.map(|key| RequestKey { file: file.clone(), person, key });
    let upload = Upload::new(request, "one request for changes", app.config.changes_bytes)?;
    let turn = app.changes.requests.take().await?;
    let body = upload.read().await?;
    let saving = detached(async move {
        let _turn = turn;
        match key {
            Some(key) => apply_once(&app, &key, body).await,
            None => {
                let (lease, operations) = draft(&app, &file, body).await?;
                submit(&app, &file, lease, operations, None).await
            }
        }
    });
    let reply =
        tokio::time::timeout(SAVE_TIME, saving).await.map_err(|_| not_saved("storage is too slow"))??;
    Ok(([(header::CONTENT_TYPE, "application/json")], reply))
}

/// The key is bound to a session and batch before they are submitted. The owner applies that pair at
/// most once, so whichever step a crash cuts short, a retry finishes the same batch.
async fn apply_once(app: &App, key: &RequestKey, body: Bytes) -> Result<String> {
    let _held = app.changes.hold(key).await;
    let (fingerprint, body) = spawn_blocking(move || (Hash::of(&body).to_string(), body)).await?;
    let (lease, operations) = match app.meta.binding(key).await? {
        Some(binding) if binding.fingerprint != fingerprint => {
            let detail = "this Idempotency-Key was used with another body";
            return Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "key-reused", detail));
        }
        Some(Binding { reply: Some(reply), .. }) => return Ok(reply),
        Some(Binding { lease, operations, .. }) => {
            let decoded = spawn_blocking(move || Operations::decode(Bytes::from(operations))).await?;
            (lease, decoded.map_err(|error| Problem::internal(&error))?.list)
        }
        None => {
            let (lease, list) = draft(app, &key.file, body).await?;
            let batch = Operations { list };
            let (operations, batch) = spawn_blocking(move || (batch.encode_to_vec(), batch)).await?;
            app.meta.bind(key, &Binding { fingerprint, lease, operations, reply: None }).await?;
            (lease, batch.list)
        }
    };
    submit(app, &key.file, lease, operations, Some(key)).await
}

async fn draft(app: &App, file: &str, body: Bytes) -> Result<(Lease, Vec<Operation>)> {
    let _turn = app.changes.drafts.take().await?;
    let plan = spawn_blocking(move || Plan::new(parse_json(&body)?)).await??;
    let document = app.files.snapshot(file).await?.around(&plan.named()).await?;
    let lease = app.meta.lease_session(file, plan.creates).await?;
    Ok((lease, spawn_blocking(move || plan.draft(document, lease)).await?))
}

/// Returns the reply as JSON.
async fn submit(
    app: &App,
    file: &str,
    lease: Lease,
    operations: Vec<Operation>,
    key: Option<&RequestKey>,
) -> Result<String> {
    let subjects = subjects(&operations);
    let saved = app.host.submit(file, lease.session, lease.batch, operations).await.map_err(not_saved)?;
    let reply =
        serde_json::to_string(&Outcome::new(subjects, &saved)).map_err(|error| Problem::internal(&error))?;
    if let Err(error) = app.meta.finish_lease(file, lease, key.map(|key| (key, reply.as_str()))).await {
        // The batch is saved all the same. The session stays out, so a retry gets its outcome from the owner.
        tracing::warn!(file, %error, "cannot give a session back to its pool");
    }
    Ok(reply)
}
