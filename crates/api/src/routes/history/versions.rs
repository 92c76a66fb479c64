//! Listing, naming, opening, comparing and restoring versions.

use artel_document::history;
use artel_meta::{MergeBase, NewVersion, Page, Paging, Role, Time, Version, VersionKind, new_id};
use artel_protocol::Manifest;
use axum::{Json, extract::State, http::HeaderMap, response::Response};
use bytes::Bytes;
use prost::Message;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    capture,
    forms::Differences,
    rewrite::{self, Rewritten},
    version_manifest,
};
use crate::{
    App,
    auth::{EDIT, OnFile, VIEW},
    detached,
    extract::{Input, PageQuery, Paged, Path, Query},
    problem::Result,
    routes::{
        Created, Named, Reply,
        batches::{Drafted, Errand, Order, Submitted, hold_merge_base},
        created,
        open::{Peer, blobs_url},
    },
    text::Name,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_versions, create_version))
        .routes(routes!(get_version, rename_version))
        .routes(routes!(open_version))
        .routes(routes!(compare_version))
        .routes(routes!(restore_version))
}

type Ids = Path<(String, String)>;

/// Lists a file's versions, newest first.
#[utoipa::path(get, path = "/files/{id}/versions", params(PageQuery), responses((status = OK, body = Page<Version>)))]
async fn list_versions(
    State(app): State<App>,
    on: OnFile<VIEW>,
    Paged(paging): Paged,
) -> Reply<Page<Version>> {
    Ok(Json(app.meta.versions(on.file(), &paging).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Naming {
    name: Name,
    /// The last change that it is to hold. Without it, all that is saved.
    seq: Option<u64>,
}

/// Takes a version with a name.
#[utoipa::path(post, path = "/files/{id}/versions", request_body = Naming,
    responses((status = CREATED, body = Version)))]
async fn create_version(
    State(app): State<App>,
    on: OnFile<EDIT>,
    Input(input): Input<Naming>,
) -> Created<Version> {
    let turn = app.changes.history.take().await?;
    detached(async move {
        let (_turn, id) = (turn, &new_id());
        let manifest = capture(&app, on.file(), input.seq).await?;
        let (name, created_by) = (Some(input.name.0.as_str()), Some(on.caller.person.id.as_str()));
        let version = NewVersion { id, kind: VersionKind::Named, name, created_by, created_at: Time::now() };
        app.files.pin(on.file(), &version, &manifest).await?;
        created(app.meta.version(on.file(), id).await?)
    })
    .await
}

/// One version's name, time and authors.
#[utoipa::path(get, path = "/files/{id}/versions/{version}", responses((status = OK, body = Version)))]
async fn get_version(State(app): State<App>, on: OnFile<VIEW>, Path((_, version)): Ids) -> Reply<Version> {
    Ok(Json(app.meta.version(on.file(), &version).await?))
}

/// Gives a version a name, or another one.
#[utoipa::path(patch, path = "/files/{id}/versions/{version}", request_body = Named,
    responses((status = OK, body = Version)))]
async fn rename_version(
    State(app): State<App>,
    on: OnFile<EDIT>,
    Path((_, version)): Ids,
    Input(input): Input<Named>,
) -> Reply<Version> {
    app.meta.rename_version(on.file(), &version, &input.name.0).await?;
    Ok(Json(app.meta.version(on.file(), &version).await?))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OpenedVersion {
    /// An encoded `Manifest`, in hex.
    manifest: String,
    /// Always `view`.
    role: Role,
    /// A URL reference, below which are `data/{hash}` and `assets/{hash}`.
    blobs: String,
    signature: String,
    /// The seconds that the signature lasts.
    expires_in: u64,
    user: Peer,
    /// The file's name.
    name: String,
}

/// Gives what a client needs to read a version from its chunks. Calling it again gives a fresh signature.
#[utoipa::path(post, path = "/files/{id}/versions/{version}/open", responses((status = OK, body = OpenedVersion)))]
async fn open_version(
    State(app): State<App>,
    on: OnFile<VIEW>,
    Path((_, version)): Ids,
) -> Reply<OpenedVersion> {
    let OnFile { caller, mut access } = on;
    let manifest = version_manifest(&app, &access.file, &version).await?;
    access.standing.end_by(Some(Time::after(app.config.token_lifetime)));
    Ok(Json(OpenedVersion {
        manifest: hex::encode(
            Manifest { sessions: Vec::new(), eras: Vec::new(), ..manifest }.encode_to_vec(),
        ),
        role: Role::View,
        blobs: blobs_url(&app, &access.file),
        signature: app.gate.signature(&access.file, &access.standing),
        expires_in: access.standing.until().map(Time::remaining).unwrap_or_default().as_secs_f64().ceil()
            as u64,
        user: Peer { id: caller.external_id.unwrap_or(caller.person.id), name: caller.person.name },
        name: access.name,
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Comparison {
    /// Another version, or `present` for the file as it is. Without it, the version before, if there is one.
    since: Option<String>,
}

/// Lists what a version has otherwise than another state of the file.
#[utoipa::path(get, path = "/files/{id}/versions/{version}/changes", params(Comparison),
    responses((status = OK, body = Differences)))]
async fn compare_version(
    State(app): State<App>,
    on: OnFile<VIEW>,
    Path((_, version)): Ids,
    Query(Comparison { since }): Query<Comparison>,
) -> Reply<Differences> {
    let turn = app.changes.history.take().await?;
    detached(async move {
        let (_turn, file) = (turn, on.file());
        let after = version_manifest(&app, file, &version).await?;
        let before = match since.as_deref() {
            Some("present") => capture(&app, file, None).await?,
            Some(other) => version_manifest(&app, file, other).await?,
            None => match app.meta.versions(file, &Paging { after: version, limit: 1 }).await?.items.pop() {
                Some(earlier) => version_manifest(&app, file, &earlier.id).await?,
                None => after.clone(),
            },
        };
        let changes =
            app.files.with_chunks(file, move |chunks| history::diff(chunks, &before, &after)).await?;
        Ok(Json(changes.into()))
    })
    .await
}

/// Makes the file what the version holds, as one live edit, and answers once that is saved.
#[utoipa::path(post, path = "/files/{id}/versions/{version}/restore",
    params(("Idempotency-Key" = Option<String>, Header, nullable = false, min_length = 1, max_length = 255,
        description = "For 24 hours, the same key gives the same reply and changes nothing more.")),
    responses((status = OK, body = Rewritten)))]
async fn restore_version(
    State(app): State<App>,
    on: OnFile<EDIT>,
    Path((_, version)): Ids,
    headers: HeaderMap,
) -> Result<Response> {
    let order = Order::new(on.file(), &on.caller.person.id, &headers)?;
    let turn = app.changes.requests.take_as(&on.caller).await?;
    let held = hold_merge_base(&app, on.file()).await?;
    order.carry_out(app, (turn, Some(held)), Restore(version)).await
}

struct Restore(String);

impl Errand for Restore {
    type Reply = Rewritten;

    fn request(&self) -> Bytes {
        format!("restore {}", self.0).into()
    }

    async fn draft(&self, app: &App, order: &Order) -> Result<Drafted> {
        let _turn = app.changes.history.take().await?;
        let version = version_manifest(app, &order.file, &self.0).await?;
        let (present, limits) = (capture(app, &order.file, None).await?, app.config.limits.document);
        let planning = app.files.with_chunks(&order.file, move |chunks| {
            history::restore(chunks, &present, &version, &limits).map(|batch| (batch, present))
        });
        let (batch, present) = planning.await?;
        rewrite::draft(app, order, (VersionKind::BeforeRestore, &present), batch, Vec::new()).await
    }

    async fn conclude(&self, app: &App, order: &Order, submitted: Submitted) -> Result<Option<Rewritten>> {
        let Some((reply, _)) = rewrite::conclude(app, order, submitted).await? else { return Ok(None) };
        // Otherwise the next merge would take what an undone update had brought for deleted on purpose.
        if let Some(manifest) = app.meta.version_merge_base(&order.file, &self.0).await? {
            let base = MergeBase { manifest, main_seq: 0, branch_seq: reply.seq };
            app.meta.move_merge_base(&order.file, &base, false, false).await?;
        }
        Ok(Some(reply))
    }
}
