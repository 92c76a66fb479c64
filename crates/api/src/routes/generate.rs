//! Makes a seeded file of a given size, for benchmarks and trials.

use artel_document::Document;
use artel_formats::generate::{GenerateError, Generator, Plan, Shape};
use artel_store::Error;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Created, created,
    files::{establish, home},
};
use crate::{
    App,
    auth::{Admin, User},
    extract::{Input, Site},
    problem::Problem,
    text::Name,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(generate_file))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Generation {
    name: Option<Name>,
    /// The file's size in storage, compressed.
    bytes: u64,
    /// Without it, one page for every 10 MB.
    pages: Option<u32>,
    shape: Option<GeneratedShape>,
    /// The same request and seed give the same objects.
    seed: Option<u32>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
enum GeneratedShape {
    Screens,
    DesignSystem,
    OnePage,
}

#[derive(Serialize, ToSchema)]
struct Generated {
    id: String,
    /// Where the editor shows the file.
    url: String,
    objects: usize,
}

impl From<GenerateError> for Problem {
    fn from(error: GenerateError) -> Problem {
        match error {
            GenerateError::Plan(_) => Problem::invalid(error),
            GenerateError::Limit(_) => Problem::too_large(error),
        }
    }
}

/// Generates a realistic file as an administrator's draft. On an error, nothing is created.
#[utoipa::path(post, path = "/generated-files", request_body = Generation,
    responses((status = CREATED, body = Generated)))]
async fn generate_file(
    State(app): State<App>,
    _: Admin,
    User(caller): User,
    Site(site): Site,
    Input(input): Input<Generation>,
) -> Created<Generated> {
    let shape = match input.shape {
        None | Some(GeneratedShape::Screens) => Shape::Screens,
        Some(GeneratedShape::DesignSystem) => Shape::DesignSystem,
        Some(GeneratedShape::OnePage) => Shape::OnePage,
    };
    let plan = Plan { bytes: input.bytes, pages: input.pages, shape, seed: input.seed.unwrap_or(1).into() };
    let generator = Generator::new(plan, app.config.limits.document)?;
    let (home, turn) = (home(&app, &caller, None).await?, app.imports.take().await?);
    let (report, mut outcome) = oneshot::channel();
    let store = async move |app: App, id: String| {
        let _turn = turn;
        let objects = store_pages(&app, &id, generator).await?;
        let stopped = objects.as_ref().err().map(|limit| Error::Missing(format!("a page: {limit}")));
        let _ = report.send(objects);
        stopped.map_or(Ok(()), Err)
    };
    let id = establish(app, input.name.unwrap_or_else(|| Name::fitted("Generated")), home, store).await;
    // A limit is the caller's fault, not that of storage.
    let objects = outcome.try_recv().unwrap_or(Ok(0))?;
    let id = id?;
    created(Generated { url: format!("{site}/files/{id}"), id, objects })
}

/// One page is made while the one before it is stored. Returns the number of objects.
async fn store_pages(
    app: &App,
    id: &str,
    generator: Generator,
) -> Result<Result<usize, GenerateError>, Error> {
    let make = |mut generator: Generator| tokio::task::spawn_blocking(move || (generator.next(), generator));
    let (outline, mut file): (Document, _) = (generator.outline().clone(), app.files.begin(id));
    let (mut making, mut objects) = (make(generator), outline.len());
    while let (Some(page), generator) = making.await.map_err(|error| Error::failed("generator", error))? {
        let page = match page {
            Ok(page) => page,
            Err(limit) => return Ok(Err(limit)),
        };
        making = make(generator);
        objects += page.len() - outline.len();
        file.add_pages(page).await?;
    }
    file.finish(outline).await.map(|()| Ok(objects))
}
