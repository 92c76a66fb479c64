//! The way to a file's socket.

use artel_meta::{Role, SESSION_NUMBERS, Time};
use axum::{
    Json,
    extract::{State, WebSocketUpgrade, ws::rejection::WebSocketUpgradeRejection},
    http::request::Parts,
    response::Response,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::Reply;
use crate::{
    App, PREFIX,
    auth::{OnFile, VIEW},
    browser::check_socket_origin,
    extract::Input,
    lacks_role, names_gateways,
    problem::{Problem, Result},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(open_file)).merge(socket_route())
}

pub fn socket_route() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(open_socket))
}

#[derive(Deserialize, ToSchema)]
struct Opening {
    /// Resumed if it is the caller's, and claimed if it is free. Without it, a new one is drawn.
    #[schema(value_type = Option<u64>, minimum = 16_777_216, maximum = 4_294_967_294u32)]
    session: Option<u32>,
    /// Asks for `prefetch`: for the page with this id, or with any other text for the first visible one.
    prefetch: Option<String>,
}

/// Hashes that a client with no copy of the file can fetch while it connects. They are only a hint.
#[derive(Serialize, ToSchema)]
struct Prefetch {
    indexes: Vec<String>,
    chunks: Vec<String>,
}

/// The caller as others in the file see them. An embedded user has their application's id.
#[derive(Serialize, ToSchema)]
pub struct Peer {
    pub id: String,
    pub name: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Opened {
    /// For the socket's hello.
    token: String,
    #[schema(value_type = u64)]
    session: u32,
    role: Role,
    /// A URL reference, to resolve against the server's address.
    socket: String,
    /// A URL reference, below which are `data/{hash}`, `assets/{hash}` and `fonts/{hash}`.
    blobs: String,
    /// For the URLs of blobs.
    signature: String,
    /// The seconds that the token and the signature last.
    expires_in: u64,
    user: Peer,
    /// The file's name.
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    prefetch: Option<Prefetch>,
}

/// If the file cannot be read, the socket says why.
async fn prefetch(app: &App, file: &str, page: Option<String>) -> Option<Prefetch> {
    let first = app.files.first_blobs(file, page?.parse().ok()).await.ok()?;
    let [indexes, chunks] =
        [first.indexes, first.chunks].map(|hashes| hashes.iter().map(ToString::to_string).collect());
    Some(Prefetch { indexes, chunks })
}

pub fn blobs_url(app: &App, file: &str) -> String {
    format!("{}{PREFIX}/files/{}/blobs", app.config.cdn_url.as_deref().unwrap_or_default(), file)
}

fn socket_url(app: &App, file: &str) -> Result<String> {
    let origin = match app.cluster.as_ref().filter(|_| names_gateways(&app.config, app)) {
        Some(cluster) => {
            cluster.gateway_for(file).ok_or_else(|| Problem::unavailable("cluster", "no gateway is up"))?
        }
        None => String::new(),
    };
    Ok(format!("{origin}{PREFIX}/socket"))
}

/// Gives what a client needs to load a file and join its socket. Calling it again gives a fresh token.
#[utoipa::path(post, path = "/files/{id}/open", request_body = Opening, responses((status = OK, body = Opened)))]
async fn open_file(State(app): State<App>, on: OnFile<VIEW>, Input(input): Input<Opening>) -> Reply<Opened> {
    let OnFile { caller, mut access } = on;
    if input.session.is_some_and(|session| !SESSION_NUMBERS.contains(&session)) {
        let (least, most) = SESSION_NUMBERS.into_inner();
        return Err(Problem::invalid(format!("a session is a number from {least} to {most}")));
    }
    let session = app.meta.open_session(&access.file, &caller.person.id, input.session);
    let (session, prefetch) = tokio::join!(session, prefetch(&app, &access.file, input.prefetch));
    let session = session?;
    access.standing.end_by(Some(Time::after(app.config.token_lifetime)));
    let remaining = access.standing.until().map(Time::remaining).unwrap_or_default();
    let user =
        artel_protocol::User { id: caller.external_id.unwrap_or(caller.person.id), name: caller.person.name };
    Ok(Json(Opened {
        token: app.gate.token(&access.file, &user, access.level.role(), session, &access.standing),
        session,
        role: access.level.role(),
        socket: socket_url(&app, &access.file)?,
        blobs: blobs_url(&app, &access.file),
        signature: app.gate.signature(&access.file, &access.standing),
        expires_in: remaining.as_secs_f64().ceil() as u64,
        user: Peer { id: user.id, name: user.name },
        name: access.name,
        prefetch,
    }))
}

/// The WebSocket. Its first message carries the token.
#[utoipa::path(get, path = "/socket", security(()), responses((status = SWITCHING_PROTOCOLS)))]
async fn open_socket(
    State(app): State<App>,
    upgrade: std::result::Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
    request: Parts,
) -> Result<Response> {
    check_socket_origin(&app, &request)?;
    let gateway = app.upgrade.as_ref().ok_or_else(|| lacks_role("gateway"))?;
    Ok(gateway(upgrade.map_err(|rejection| Problem::malformed(rejection.body_text()))?))
}
