//! Search across the files that the caller reaches.

use artel_meta::Hit;
use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{App, auth::User, extract::Query, problem::Problem, routes::Reply};

const QUERY_CHARS: usize = 200;
const MOST_HITS: usize = 100;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(search))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SearchQuery {
    /// Up to 16 words, each of which must begin a word of the same name, text or comment.
    #[param(max_length = 200)]
    q: String,
    /// Only in this file.
    file: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Hits {
    /// Up to 100, and without `file` up to 8 for each file.
    items: Vec<Hit>,
}

/// Finds file names, layer names, text and comments.
#[utoipa::path(get, path = "/search", params(SearchQuery), responses((status = OK, body = Hits)))]
async fn search(State(app): State<App>, User(caller): User, Query(query): Query<SearchQuery>) -> Reply<Hits> {
    if query.q.chars().count() > QUERY_CHARS {
        return Err(Problem::malformed(format!("a search has at most {QUERY_CHARS} characters")));
    }
    let _turn = app.searches.take().await?;
    Ok(Json(Hits { items: app.meta.search(&caller, &query.q, query.file.as_deref(), MOST_HITS).await? }))
}
