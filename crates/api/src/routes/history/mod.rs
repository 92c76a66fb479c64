//! Versions, branches, merges and search.

mod branches;
mod forms;
mod merge;
mod rewrite;
mod search;
mod versions;

use artel_host::decode_manifest;
use artel_protocol::Manifest;
use axum::http::StatusCode;
pub use forms::Conflict;
use utoipa_axum::router::OpenApiRouter;

use crate::{
    App,
    problem::{Problem, Result},
};

pub fn routes() -> OpenApiRouter<App> {
    versions::routes().merge(branches::routes()).merge(merge::routes()).merge(search::routes())
}

async fn version_manifest(app: &App, file: &str, version: &str) -> Result<Manifest> {
    let stored = app.meta.version_manifest(file, version).await?;
    Ok(decode_manifest(stored.ok_or_else(|| Problem::missing("version"))?)?)
}

/// The file at `seq`, or as it is.
async fn capture(app: &App, file: &str, seq: Option<u64>) -> Result<Manifest> {
    let Some(seq) = seq else { return Ok(app.files.capture(file).await?) };
    app.files.capture_at(file, seq).await?.ok_or_else(|| {
        let detail = format!("change {seq} has not been saved, or is older than the journal");
        Problem::new(StatusCode::CONFLICT, "unknown-seq", detail)
    })
}
