//! The caller's notifications.

use artel_meta::{Notification, Page};
use axum::{Json, extract::State};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{DONE, Done, Reply};
use crate::{
    App,
    auth::Anyone,
    extract::{Input, PageQuery, Paged},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_inbox)).routes(routes!(mark_read))
}

/// Lists mentions and replies, newest first, from the files that the caller can see now.
#[utoipa::path(get, path = "/inbox", params(PageQuery), responses((status = OK, body = Page<Notification>)))]
async fn list_inbox(
    State(app): State<App>,
    Anyone(caller): Anyone,
    Paged(paging): Paged,
) -> Reply<Page<Notification>> {
    Ok(Json(app.meta.inbox(&caller, &paging).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Reading {
    /// One notification. Without it, all are marked.
    id: Option<String>,
}

/// Marks notifications as read.
#[utoipa::path(post, path = "/inbox/read", request_body = Reading, responses((status = NO_CONTENT)))]
async fn mark_read(State(app): State<App>, Anyone(caller): Anyone, Input(input): Input<Reading>) -> Done {
    app.meta.mark_read(&caller, input.id.as_deref()).await?;
    DONE
}
