//! Makes a seeded file of a given size, for benchmarks and trials.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use artel_formats::generate::{GenerateError, Generator, Plan, Shape};
use axum::extract::State;
use serde::{Deserialize, Serialize};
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
    problem::{Problem, Result},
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
    let objects = Arc::new(AtomicUsize::new(generator.outline().len()));
    let counted = objects.clone();
    let store = async move |app: App, id: String| {
        let _turn = turn;
        store_pages(&app, &id, generator, &counted).await
    };
    let id = establish(app, input.name.unwrap_or_else(|| Name::fitted("Generated")), home, store).await?;
    created(Generated { url: format!("{site}/files/{id}"), id, objects: objects.load(Ordering::Relaxed) })
}

/// One page is made while the one before it is stored.
async fn store_pages(app: &App, id: &str, generator: Generator, objects: &AtomicUsize) -> Result<()> {
    let make = |mut generator: Generator| tokio::task::spawn_blocking(move || (generator.next(), generator));
    let (outline, mut file) = (generator.outline().clone(), app.files.begin(id));
    let mut making = make(generator);
    while let (Some(page), generator) = making.await? {
        let page = page?;
        making = make(generator);
        objects.fetch_add(page.len() - outline.len(), Ordering::Relaxed);
        file.add_pages(page).await?;
    }
    Ok(file.finish(outline).await?)
}
