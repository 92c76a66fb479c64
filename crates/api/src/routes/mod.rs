//! The routes under `/api/v1`. Each is declared once, for the router and the OpenAPI document alike.

mod archive;
mod assets;
pub mod batches;
mod blobs;
mod changes;
mod document;
mod exports;
mod files;
mod fonts;
mod generate;
pub mod history;
mod imports;
mod inbox;
mod live;
pub mod open;
mod operations;
mod sharing;
pub mod sign_in;
mod teams;
mod threads;
mod users;

use axum::{Json, http::StatusCode};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{App, problem::Result, text::Name};

pub fn all() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(crate::openapi::get_open_api))
        .merge(assets::routes())
        .merge(blobs::routes())
        .merge(changes::routes())
        .merge(document::routes())
        .merge(exports::routes())
        .merge(files::routes())
        .merge(fonts::routes())
        .merge(generate::routes())
        .merge(history::routes())
        .merge(imports::routes())
        .merge(inbox::routes())
        .merge(live::routes())
        .merge(open::routes())
        .merge(sharing::routes())
        .merge(sign_in::routes())
        .merge(teams::routes())
        .merge(threads::routes())
        .merge(users::routes())
}

type Reply<T> = Result<Json<T>>;
type Created<T> = Result<(StatusCode, Json<T>)>;
type Done = Result<StatusCode>;

const DONE: Done = Ok(StatusCode::NO_CONTENT);

fn created<T>(value: T) -> Created<T> {
    Ok((StatusCode::CREATED, Json(value)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Named {
    name: Name,
}
