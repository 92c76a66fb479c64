//! Chunks and images by signed URL, and batches too large for the socket.

use artel_document::Hash;
use artel_meta::Denied;
use artel_store::Shelf;
use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Created, created};
use crate::{
    App,
    auth::{EDIT, OnFile},
    detached,
    extract::{Path, Query, Upload},
    openapi::Binary,
    problem::{Problem, Result},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_data)).routes(routes!(get_asset)).routes(routes!(upload_batch))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Signed {
    /// From the open route.
    #[serde(default)]
    #[param(required)]
    signature: String,
}

async fn read(app: &App, shelf: Shelf, (file, hash): (String, String), signed: Signed) -> Result<Bytes> {
    app.gate.verify_signature(&file, &signed.signature).map_err(|denied| match denied {
        Denied::Stale => Problem::unavailable("storage", denied),
        _ => {
            Problem::new(StatusCode::FORBIDDEN, "bad-signature", "the signature is wrong, expired or revoked")
        }
    })?;
    let hash: Hash = hash.parse().map_err(Problem::malformed)?;
    match app.files.blobs().stored(&file, shelf, hash).await {
        Err(error) if error.is_missing() => Err(Problem::missing("blob")),
        result => Ok(result?),
    }
}

fn immutable(media_type: &'static str, bytes: Bytes) -> Response {
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        // These are users' bytes, served from the editor's origin.
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
    ];
    (headers, bytes).into_response()
}

/// A chunk or a large journal entry, as one zstd frame. The hash is of the bytes inside the frame.
#[utoipa::path(get, path = "/files/{id}/blobs/data/{hash}", security(()), params(Signed),
    responses((status = OK, body = inline(Binary), content_type = "application/zstd")))]
async fn get_data(
    State(app): State<App>,
    Path(ids): Path<(String, String)>,
    Query(signed): Query<Signed>,
) -> Result<Response> {
    Ok(immutable("application/zstd", read(&app, Shelf::Data, ids, signed).await?))
}

/// An image, with the type that its bytes show.
#[utoipa::path(get, path = "/files/{id}/blobs/assets/{hash}", security(()), params(Signed),
    responses((status = OK, body = inline(Binary), content_type = "*/*")))]
async fn get_asset(
    State(app): State<App>,
    Path(ids): Path<(String, String)>,
    Query(signed): Query<Signed>,
) -> Result<Response> {
    let bytes = read(&app, Shelf::Assets, ids, signed).await?;
    let image = infer::get(&bytes).filter(|kind| kind.matcher_type() == infer::MatcherType::Image);
    Ok(immutable(image.map_or("application/octet-stream", |kind| kind.mime_type()), bytes))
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
    let turn = app.uploads.take().await?;
    let bytes = upload.read().await?;
    detached(async move {
        let _turn = turn;
        created(Uploaded { hash: app.files.blobs().put(on.file(), Shelf::Uploads, bytes).await?.to_string() })
    })
    .await
}
