//! Merging a branch into its main file, and the main file into the branch.

use std::collections::BTreeMap;

use artel_document::history::{self, Fork, Merged, Resolutions};
use artel_host::decode_manifest;
use artel_meta::{MergeBase, VersionKind};
use artel_protocol::{Manifest, main_of};
use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
    response::Response,
};
use bytes::Bytes;
use prost::Message;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    capture,
    forms::{Conflict, Differences, Side, open_conflicts},
    rewrite::{self, Rewritten},
};
use crate::{
    App,
    auth::{EDIT, OnFile, VIEW, reach},
    detached,
    extract::{Upload, parse_json},
    problem::{Problem, Result},
    routes::{
        Reply,
        batches::{Drafted, Errand, Order, Submitted, hold_merge_base},
    },
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(review_merge, merge_branch))
        .routes(routes!(review_update, update_branch))
}

#[derive(Serialize, ToSchema)]
struct Review {
    /// The last change of the side whose changes these are.
    seq: u64,
    changes: Differences,
    /// Up to 2,000. Resolving them may bring others to light.
    conflicts: Vec<Conflict>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Decisions {
    /// The side that wins, by the conflict's id.
    #[serde(default)]
    resolutions: BTreeMap<String, Side>,
    /// From the review. Later changes of that side are then left for another time.
    seq: Option<u64>,
}

/// Lists what a merge would bring to the main file, and the conflicts.
#[utoipa::path(get, path = "/files/{id}/merge", responses((status = OK, body = Review)))]
async fn review_merge(State(app): State<App>, on: OnFile<VIEW>) -> Reply<Review> {
    review(app, on, history::Side::Main).await
}

/// Lists what an update would bring to the branch, and the conflicts.
#[utoipa::path(get, path = "/files/{id}/update", responses((status = OK, body = Review)))]
async fn review_update(State(app): State<App>, on: OnFile<VIEW>) -> Reply<Review> {
    review(app, on, history::Side::Branch).await
}

/// Merges a branch into its main file as one batch, and archives it unless it has changed meanwhile.
///
/// While conflicts are open nothing changes, and the problem `conflicts` lists them.
#[utoipa::path(post, path = "/files/{id}/merge", request_body = Decisions,
    params(("Idempotency-Key" = Option<String>, Header, nullable = false, min_length = 1, max_length = 255,
        description = "For 24 hours, the same key and body give the same reply and change nothing more.")),
    responses((status = OK, body = Rewritten)))]
async fn merge_branch(State(app): State<App>, on: OnFile<VIEW>, request: Request) -> Result<Response> {
    apply(app, on, history::Side::Main, request).await
}

/// Brings the main file's changes to a branch as one batch.
///
/// While conflicts are open nothing changes, and the problem `conflicts` lists them.
#[utoipa::path(post, path = "/files/{id}/update", request_body = Decisions,
    params(("Idempotency-Key" = Option<String>, Header, nullable = false, min_length = 1, max_length = 255,
        description = "For 24 hours, the same key and body give the same reply and change nothing more.")),
    responses((status = OK, body = Rewritten)))]
async fn update_branch(State(app): State<App>, on: OnFile<VIEW>, request: Request) -> Result<Response> {
    apply(app, on, history::Side::Branch, request).await
}

async fn review(app: App, on: OnFile<VIEW>, into: history::Side) -> Reply<Review> {
    let merge = Merge::new(on.file(), into, Bytes::new())?;
    let turn = app.changes.history.take().await?;
    detached(async move {
        let (_turn, (merged, _, theirs)) = (turn, merge.work_out(&app).await?);
        let (changes, conflicts) = (merged.changes.into(), open_conflicts(merged.conflicts));
        Ok(Json(Review { seq: theirs.seq(), changes, conflicts }))
    })
    .await
}

async fn apply(app: App, on: OnFile<VIEW>, into: history::Side, request: Request) -> Result<Response> {
    // Nobody has the edit role in an archived branch, and a retry must still get its reply.
    reach(&app, &on.caller, main_of(on.file()), EDIT, false).await?;
    let file = if into == history::Side::Main { main_of(on.file()) } else { on.file() };
    let order = Order::new(file, &on.caller.person.id, request.headers())?;
    let upload = Upload::new(request, "a merge's resolutions", app.config.changes_bytes)?;
    let turn = app.changes.requests.take_as(&on.caller).await?;
    let merge = Merge::new(on.file(), into, upload.read().await?)?;
    let held = hold_merge_base(&app, &merge.branch).await?;
    order.carry_out(app, (turn, Some(held)), merge).await
}

struct Merge {
    branch: String,
    into: history::Side,
    body: Bytes,
}

impl Merge {
    fn new(branch: &str, into: history::Side, body: Bytes) -> Result<Merge> {
        match main_of(branch) == branch {
            true => Err(Problem::new(StatusCode::CONFLICT, "not-a-branch", "this file is not a branch")),
            false => Ok(Merge { branch: branch.into(), into, body }),
        }
    }

    /// Also returns the state that is to change, and the one whose changes it takes.
    async fn work_out(&self, app: &App) -> Result<(Merged, Manifest, Manifest)> {
        let (body, into, limits) = (self.body.clone(), self.into, app.config.limits.document);
        let decisions: Decisions = tokio::task::spawn_blocking(move || parse_json(&body)).await??;
        let base = app.meta.merge_base(&self.branch).await?.ok_or_else(|| Problem::missing("branch"))?;
        // What the base has gained since would pass for something that this side has deleted.
        let oldest = if into == history::Side::Main { base.branch_seq } else { base.main_seq };
        if decisions.seq.is_some_and(|seq| seq < oldest) {
            let detail = "the branch has been merged, updated or restored since the review; review it again";
            return Err(Problem::new(StatusCode::CONFLICT, "review-outdated", detail));
        }
        let base = decode_manifest(base.manifest)?;
        let seq = |side| decisions.seq.filter(|_| side != into);
        let main = capture(app, main_of(&self.branch), seq(history::Side::Main)).await?;
        let branch = capture(app, &self.branch, seq(history::Side::Branch)).await?;
        let merging = app.files.with_chunks(&self.branch, move |chunks| {
            let resolutions: Resolutions =
                decisions.resolutions.into_iter().map(|(id, side)| (id, side.into())).collect();
            let fork = Fork { base: &base, main: &main, branch: &branch };
            let merged = history::merge(chunks, fork, into, &resolutions, &limits)?;
            Ok(if into == history::Side::Main { (merged, main, branch) } else { (merged, branch, main) })
        });
        Ok(merging.await?)
    }
}

impl Errand for Merge {
    type Reply = Rewritten;

    fn request(&self) -> Bytes {
        [format!("merge {} ", self.branch).as_bytes(), &self.body].concat().into()
    }

    async fn draft(&self, app: &App, order: &Order) -> Result<Drafted> {
        if app.meta.branch(&self.branch).await?.archived_at.is_some() {
            return Err(Problem::new(StatusCode::CONFLICT, "archived", "the branch is archived"));
        }
        let _turn = app.changes.history.take().await?;
        let (merged, ours, theirs) = self.work_out(app).await?;
        let Some(batch) = merged.batch else {
            let problem =
                Problem::new(StatusCode::CONFLICT, "conflicts", "some conflicts have no resolution");
            return Err(problem.with_conflicts(open_conflicts(merged.conflicts)));
        };
        let kind = match self.into {
            history::Side::Main => VersionKind::BeforeMerge,
            history::Side::Branch => VersionKind::BeforeUpdate,
        };
        let taken = Manifest { sessions: Vec::new(), eras: Vec::new(), ..theirs };
        rewrite::draft(app, order, (kind, &ours), batch, taken.encode_to_vec()).await
    }

    async fn conclude(&self, app: &App, order: &Order, submitted: Submitted) -> Result<Option<Rewritten>> {
        let Some((reply, taken)) = rewrite::conclude(app, order, submitted).await? else { return Ok(None) };
        // What was refused is then still a change, which the next merge takes.
        if reply.is_whole() {
            let merged = self.into == history::Side::Main;
            let taken_seq = decode_manifest(taken.clone())?.seq();
            let archive = merged && app.files.head(&self.branch).await? == taken_seq;
            let (main_seq, branch_seq) = if merged { (reply.seq, taken_seq) } else { (taken_seq, reply.seq) };
            let base = MergeBase { manifest: taken, main_seq, branch_seq };
            app.meta.move_merge_base(&self.branch, &base, merged, archive).await?;
        }
        Ok(Some(reply))
    }
}
