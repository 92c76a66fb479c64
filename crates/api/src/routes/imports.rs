//! Makes a file from another tool's.

use artel_formats::{ImportError, Imported, archive::Reader};
use artel_store::Shelf;
use axum::{
    extract::{Request, State},
    http::StatusCode,
};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Created, archive, created,
    files::{establish, home},
};
use crate::{
    App,
    auth::User,
    extract::{Query, Site, Upload},
    openapi::Binary,
    problem::Problem,
    text::Name,
};

const PARALLEL_WRITES: usize = 4;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(import_file))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ImportQuery {
    /// In place of the name that the file gives itself. It is cut to 200 characters.
    name: Option<String>,
    /// Without it, the file is the caller's draft.
    project: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Import {
    id: String,
    /// Where the editor shows the file.
    url: String,
    /// What was dropped or changed.
    warnings: Vec<String>,
}

impl From<ImportError> for Problem {
    fn from(error: ImportError) -> Problem {
        match error.is_too_large() {
            true => Problem::too_large(error),
            false => Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "unreadable-file", error),
        }
    }
}

/// Imports a Figma, Excalidraw, SVG or Artel file, which is told by its content. On an error, nothing is created.
#[utoipa::path(post, path = "/imports", params(ImportQuery),
    request_body(content = inline(Binary), content_type = "application/octet-stream"),
    responses((status = CREATED, body = Import)))]
async fn import_file(
    State(app): State<App>,
    User(caller): User,
    Site(site): Site,
    Query(query): Query<ImportQuery>,
    request: Request,
) -> Created<Import> {
    let (limits, home) = (app.config.limits, home(&app, &caller, query.project.as_deref()).await?);
    let upload = Upload::new(request, "an imported file", limits.file_bytes)?;
    let turn = app.imports.take_as(&caller).await?;
    let bytes = upload.read().await?;
    let asked = query.name.filter(|name| !name.trim().is_empty());
    let opening = tokio::task::spawn_blocking(move || (Reader::open(&bytes, &limits), bytes));
    let (opened, bytes) = opening.await?;
    if let Some((reader, manifest)) = opened? {
        let name = Name::fitted(asked.as_ref().unwrap_or(&manifest.name));
        let (id, warnings) = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            archive::read(&app, reader, &manifest, &name, &home)
        })
        .await??;
        return created(Import { url: format!("{site}/files/{id}"), id, warnings });
    }
    // The turn goes with the work, which does not stop if the caller hangs up.
    let (imported, turn) =
        tokio::task::spawn_blocking(move || (artel_formats::import(bytes, &limits), turn)).await?;
    let Imported { name, document, assets, warnings } = imported?;
    let name = Name::fitted(&asked.or(name).unwrap_or_default());
    let store = async move |app: App, id: String| {
        let _turn = turn;
        let writes = stream::iter(assets).map(|asset| app.files.blobs().put(&id, Shelf::Assets, asset.bytes));
        writes.buffer_unordered(PARALLEL_WRITES).boxed().try_collect::<Vec<_>>().await?;
        app.files.create(&id, document).await
    };
    let id = establish(app.clone(), name, home, store).await?;
    created(Import { url: format!("{site}/files/{id}"), id, warnings })
}
