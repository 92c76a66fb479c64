//! Chunks, images and fonts by signed URL, and batches too large for the socket.

use artel_document::Hash;
use artel_meta::Denied;
use artel_store::Shelf;
use axum::{
    extract::{FromRequestParts, Request, State},
    http::{HeaderMap, StatusCode, request::Parts},
    response::Response,
};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Created, DONE, Done, created, fonts};
use crate::{
    App,
    auth::{EDIT, OnFile},
    detached,
    download::Download,
    extract::{Path, Query, Upload},
    openapi::Binary,
    problem::{Problem, Result},
};

/// The sizes in which images are served. They are few, so that each is made once and cached.
const EDGES: [u32; 3] = [128, 512, 2048];
const MOST_BUNDLED: usize = 16;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(check_signature))
        .routes(routes!(get_data))
        .routes(routes!(get_bundle))
        .routes(routes!(get_asset))
        .routes(routes!(get_smaller_asset))
        .routes(routes!(get_font))
        .routes(routes!(upload_batch))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Signature {
    /// From the open route.
    #[serde(default)]
    #[param(required)]
    signature: String,
}

/// A path whose file the request has a signature for. What is served must follow from the path
/// alone, since a CDN caches by that.
#[derive(Deserialize)]
struct Signed {
    #[serde(rename = "id")]
    file: String,
    #[serde(default)]
    hash: String,
    #[serde(default)]
    edge: String,
    #[serde(default)]
    hashes: String,
}

impl FromRequestParts<App> for Signed {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Signed> {
        let Path(signed) = Path::<Signed>::from_request_parts(parts, app).await?;
        let Query(Signature { signature }) = Query::from_request_parts(parts, app).await?;
        match app.gate.verify_signature(&signed.file, &signature) {
            Ok(()) => Ok(signed),
            Err(denied @ Denied::Stale) => Err(Problem::unavailable("storage", denied)),
            Err(_) => Err(Problem::new(
                StatusCode::FORBIDDEN,
                "bad-signature",
                "the signature is wrong, expired or revoked",
            )),
        }
    }
}

impl Signed {
    fn hash(&self) -> Result<Hash> {
        self.hash.parse().map_err(Problem::malformed)
    }
}

async fn find(app: &App, folder: &str, shelf: Shelf, hash: Hash) -> Result<Download> {
    Download::find(app.files.blobs(), folder, shelf, hash.to_string())
        .await?
        .ok_or_else(|| Problem::missing("blob"))
}

/// Checks a signature, with no database call. A CDN asks this before it answers from its cache.
#[utoipa::path(get, path = "/files/{id}/blobs/signature", security(()), params(Signature),
    responses((status = NO_CONTENT)))]
async fn check_signature(_: Signed) -> Done {
    DONE
}

/// A chunk, an index or a large journal entry, as one zstd frame. The hash is of the bytes inside the frame.
#[utoipa::path(get, path = "/files/{id}/blobs/data/{hash}", security(()), params(Signature),
    responses((status = OK, body = inline(Binary), content_type = "application/zstd")))]
async fn get_data(State(app): State<App>, signed: Signed, headers: HeaderMap) -> Result<Response> {
    find(&app, &signed.file, Shelf::Data, signed.hash()?).await?.respond(&headers).await
}

/// Up to 16 chunks or indexes, whose hashes are joined by dots. Each follows its length, in four bytes with the
/// highest first.
#[utoipa::path(get, path = "/files/{id}/blobs/data/bundle/{hashes}", security(()), params(Signature),
    responses((status = OK, body = inline(Binary), content_type = "application/octet-stream")))]
async fn get_bundle(State(app): State<App>, signed: Signed) -> Result<Response> {
    let hashes = signed.hashes.split('.').map(|hash| hash.parse().map_err(Problem::malformed));
    let hashes = hashes.collect::<Result<Vec<Hash>>>()?;
    if hashes.len() > MOST_BUNDLED {
        return Err(Problem::malformed(format!("a bundle holds at most {MOST_BUNDLED} blobs")));
    }
    let blobs = hashes.into_iter().map(|hash| find(&app, &signed.file, Shelf::Data, hash));
    Ok(Download::respond_bundled(try_join_all(blobs).await?))
}

/// An image or video as it came, with the type that its bytes show. It takes a `Range` header.
#[utoipa::path(get, path = "/files/{id}/blobs/assets/{hash}", security(()), params(Signature),
    responses((status = OK, body = inline(Binary), content_type = "*/*")))]
async fn get_asset(State(app): State<App>, signed: Signed, headers: HeaderMap) -> Result<Response> {
    find(&app, &signed.file, Shelf::Assets, signed.hash()?).await?.respond(&headers).await
}

/// An image whose longer side is at most `edge`, which is 128, 512 or 2048.
#[utoipa::path(get, path = "/files/{id}/blobs/assets/{hash}/{edge}", security(()), params(Signature),
    responses((status = OK, body = inline(Binary), content_type = "*/*")))]
async fn get_smaller_asset(State(app): State<App>, signed: Signed, headers: HeaderMap) -> Result<Response> {
    let edge = EDGES.into_iter().find(|edge| edge.to_string() == signed.edge);
    let edge = edge.ok_or_else(|| Problem::malformed(format!("an image's edge is one of {EDGES:?}")))?;
    let (hash, file) = (signed.hash()?, signed.file);
    let original = find(&app, &file, Shelf::Assets, hash).await?;
    let copy = match find_copy(&app, &file, hash, edge).await? {
        Some(copy) => copy,
        None => detached(make_copy(app, file, hash, edge)).await?,
    };
    // An empty copy records that the original is small enough.
    if copy.size == 0 { original } else { copy }.respond(&headers).await
}

/// Its name starts with the original's, so that the two are collected together.
fn copy_name(hash: Hash, edge: u32) -> String {
    format!("{hash}-{edge}")
}

async fn find_copy(app: &App, file: &str, hash: Hash, edge: u32) -> Result<Option<Download>> {
    Download::find(app.files.blobs(), file, Shelf::Assets, copy_name(hash, edge)).await
}

async fn make_copy(app: App, file: String, hash: Hash, edge: u32) -> Result<Download> {
    let _turn = app.decodings.take().await?;
    // Someone ahead in the queue may have made it.
    if let Some(copy) = find_copy(&app, &file, hash, edge).await? {
        return Ok(copy);
    }
    let (blobs, pixel_limit) = (app.files.blobs(), app.config.image_pixels);
    let original = blobs.content(&file, Shelf::Assets, hash).await?;
    let copy =
        tokio::task::spawn_blocking(move || artel_media::shrink(&original, edge, pixel_limit)).await??;
    blobs.put_named(&file, Shelf::Assets, &copy_name(hash, edge), copy.unwrap_or_default().into()).await?;
    find_copy(&app, &file, hash, edge).await?.ok_or_else(|| Problem::missing("blob"))
}

/// One of the fonts of the file's team.
#[utoipa::path(get, path = "/files/{id}/blobs/fonts/{hash}", security(()), params(Signature),
    responses((status = OK, body = inline(Binary), content_type = "*/*")))]
async fn get_font(State(app): State<App>, signed: Signed, headers: HeaderMap) -> Result<Response> {
    let hash = signed.hash()?;
    let team = app.meta.team_with_font(&signed.file, &hash.to_string()).await?;
    find(&app, &fonts::folder(&team), Shelf::Assets, hash).await?.respond(&headers).await
}

#[derive(Serialize, ToSchema)]
struct Uploaded {
    /// Hex SHA-256, to name in a `Submit`.
    hash: String,
}

/// Stores an encoded `Operations` message. It changes nothing until the socket submits its hash.
#[utoipa::path(post, path = "/files/{id}/batches",
    request_body(content = inline(Binary), content_type = "application/octet-stream"),
    responses((status = CREATED, body = Uploaded)))]
async fn upload_batch(State(app): State<App>, on: OnFile<EDIT>, request: Request) -> Created<Uploaded> {
    let upload = Upload::new(request, "one batch", app.config.limits.document.batch_bytes)?;
    let turn = app.uploads.take_as(&on.caller).await?;
    let bytes = upload.read().await?;
    detached(async move {
        let _turn = turn;
        created(Uploaded { hash: app.files.blobs().put(on.file(), Shelf::Uploads, bytes).await?.to_string() })
    })
    .await
}
