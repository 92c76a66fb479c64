//! A team's fonts. Whoever can open one of the team's files can draw it with them.

use artel_meta::{Font, Page, TeamRole};
use artel_store::Shelf;
use axum::{
    Json,
    extract::{Request, State},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Created, DONE, Done, Reply, created, teams::team};
use crate::{
    App,
    auth::{OnFile, User, VIEW},
    extract::{PageQuery, Paged, Path, Query, Upload},
    openapi::Binary,
    problem::Problem,
    text::Name,
};

const FONT_BYTES: u64 = 32 << 20;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_file_fonts))
        .routes(routes!(list_team_fonts, upload_font))
        .routes(routes!(delete_font))
}

/// Where the blobs of a team's fonts are, beside those of files.
pub fn folder(team: &str) -> String {
    format!("team-{team}")
}

/// Lists the fonts of a file's team. A draft has none.
#[utoipa::path(get, path = "/files/{id}/fonts", params(PageQuery), responses((status = OK, body = Page<Font>)))]
async fn list_file_fonts(
    State(app): State<App>,
    on: OnFile<VIEW>,
    Paged(paging): Paged,
) -> Reply<Page<Font>> {
    Ok(Json(match &on.access.team {
        Some(team) => app.meta.fonts(team, &paging).await?,
        None => Page { items: Vec::new(), next: None },
    }))
}

/// Lists a team's fonts.
#[utoipa::path(get, path = "/teams/{id}/fonts", params(PageQuery), responses((status = OK, body = Page<Font>)))]
async fn list_team_fonts(
    State(app): State<App>,
    User(caller): User,
    Path(id): Path<String>,
    Paged(paging): Paged,
) -> Reply<Page<Font>> {
    team(&app, &caller, &id, TeamRole::View).await?;
    Ok(Json(app.meta.fonts(&id, &paging).await?))
}

/// Each stands in place of what the font says of itself.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FontQuery {
    /// Needed for WOFF and WOFF2.
    #[param(inline)]
    family: Option<Name>,
    #[param(minimum = 1, maximum = 1000)]
    weight: Option<u16>,
    italic: Option<bool>,
}

/// Adds a TTF, OTF, WOFF or WOFF2 font to a team.
#[utoipa::path(post, path = "/teams/{id}/fonts", params(FontQuery),
    request_body(content = inline(Binary), content_type = "application/octet-stream"),
    responses((status = CREATED, body = Font)))]
async fn upload_font(
    State(app): State<App>,
    User(caller): User,
    Path(id): Path<String>,
    Query(query): Query<FontQuery>,
    request: Request,
) -> Created<Font> {
    team(&app, &caller, &id, TeamRole::Edit).await?;
    if query.weight.is_some_and(|weight| !(1..=1000).contains(&weight)) {
        return Err(Problem::malformed("a font's weight is from 1 to 1000"));
    }
    let upload = Upload::new(request, "a font", FONT_BYTES)?;
    let _turn = app.media_uploads.take_as(&caller).await?;
    let bytes = upload.read().await?;
    let (face, bytes) = tokio::task::spawn_blocking(move || (artel_media::read_font(&bytes), bytes)).await?;
    let face = face?;
    let family = query.family.or_else(|| face.as_ref().map(|face| Name::fitted(&face.family)));
    let font = Font {
        family: family
            .ok_or_else(|| Problem::invalid("this font's name cannot be read; give it as `family`"))?
            .0,
        weight: query.weight.or(face.as_ref().map(|face| face.weight)).unwrap_or(400),
        italic: query.italic.or(face.map(|face| face.italic)).unwrap_or_default(),
        hash: app.files.blobs().put(&folder(&id), Shelf::Assets, bytes).await?.to_string(),
    };
    app.meta.add_font(&id, &font).await?;
    created(font)
}

/// Removes a font from a team. Text that names it is drawn in another.
#[utoipa::path(delete, path = "/teams/{id}/fonts/{hash}", responses((status = NO_CONTENT)))]
async fn delete_font(
    State(app): State<App>,
    User(caller): User,
    Path((id, hash)): Path<(String, String)>,
) -> Done {
    team(&app, &caller, &id, TeamRole::Edit).await?;
    app.meta.remove_font(&id, &hash).await?;
    DONE
}
