//! Uploads of images and video, by the hash of their content.

use artel_document::Hash;
use artel_media::MediaError;
use artel_meta::Asset;
use artel_store::Shelf;
use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::Reply;
use crate::{
    App,
    auth::{EDIT, OnFile},
    detached,
    extract::{Input, Path, Upload},
    openapi::Binary,
    problem::{Problem, Result},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(reuse_asset)).routes(routes!(upload_asset))
}

impl From<MediaError> for Problem {
    fn from(error: MediaError) -> Problem {
        match error {
            MediaError::TooManyPixels { .. } | MediaError::TooLong { .. } => Problem::too_large(error),
            _ => Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "unreadable-file", error),
        }
    }
}

async fn describe(app: &App, hash: Hash, bytes: Bytes) -> Result<Asset> {
    let (_turn, length, pixel_limit) =
        (app.decodings.take().await?, bytes.len() as u64, app.config.image_pixels);
    let described = spawn_blocking(move || artel_media::describe(&bytes, pixel_limit)).await??;
    let (width, height) = described.size.unzip();
    let color = described.color.map(|rgba| format!("#{:08x}", u32::from_be_bytes(rgba)));
    Ok(Asset {
        hash: hash.to_string(),
        r#type: described.media_type.into(),
        bytes: length,
        width,
        height,
        color,
    })
}

/// The blob is written even if the file has it: the collector spares what was written lately.
async fn keep(app: &App, file: &str, asset: Asset, bytes: Bytes) -> Result<Asset> {
    app.files.blobs().put(file, Shelf::Assets, bytes).await?;
    app.meta.note_asset(file, &asset).await?;
    Ok(asset)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct WantedAsset {
    #[schema(pattern = "^[0-9a-f]{64}$")]
    hash: String,
}

#[derive(Serialize, ToSchema)]
struct ReusedAsset {
    /// Null if the bytes must be uploaded.
    #[schema(required)]
    asset: Option<Asset>,
}

/// Gives a file an image or video with no upload, from a file of the same team or owner that the caller can open.
#[utoipa::path(post, path = "/files/{id}/assets", request_body = WantedAsset,
    responses((status = OK, body = ReusedAsset)))]
async fn reuse_asset(
    State(app): State<App>,
    on: OnFile<EDIT>,
    Input(input): Input<WantedAsset>,
) -> Reply<ReusedAsset> {
    let hash: Hash = input.hash.parse().map_err(Problem::invalid)?;
    let sources = app.meta.asset_sources(&on.caller, &on.access, &hash.to_string()).await?;
    detached(async move {
        for (source, known) in sources {
            let _turn = app.media_uploads.take().await?;
            // A source that was collected or damaged is made good by the upload.
            let Ok(bytes) = app.files.blobs().content(&source, Shelf::Assets, hash).await else { continue };
            let asset = match known {
                Some(asset) => asset,
                None => describe(&app, hash, bytes.clone()).await?,
            };
            return Ok(Json(ReusedAsset { asset: Some(keep(&app, on.file(), asset, bytes).await?) }));
        }
        Ok(Json(ReusedAsset { asset: None }))
    })
    .await
}

/// Stores a PNG, JPEG, GIF, WebP, MP4 or WebM file, and answers once it is durable.
#[utoipa::path(put, path = "/files/{id}/assets/{hash}",
    request_body(content = inline(Binary), content_type = "application/octet-stream"),
    responses((status = OK, body = Asset)))]
async fn upload_asset(
    State(app): State<App>,
    on: OnFile<EDIT>,
    Path((_, hash)): Path<(String, String)>,
    request: Request,
) -> Reply<Asset> {
    let hash: Hash = hash.parse().map_err(Problem::malformed)?;
    let upload = Upload::new(request, "an image or video", app.config.limits.image_bytes)?;
    let turn = app.media_uploads.take_as(&on.caller).await?;
    let bytes = upload.read().await?;
    detached(async move {
        let _turn = turn;
        let (actual, bytes) = spawn_blocking(move || (Hash::of(&bytes), bytes)).await?;
        if actual != hash {
            return Err(Problem::invalid(format!("the hash of these bytes is {actual}")));
        }
        let asset = describe(&app, hash, bytes.clone()).await?;
        keep(&app, on.file(), asset, bytes).await.map(Json)
    })
    .await
}
