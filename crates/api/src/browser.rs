//! What keeps other sites from acting as the person in the browser.

use std::time::Duration;

use axum::{
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::{
    App, Config, PREFIX,
    extract::authority,
    problem::{Problem, Result},
};

/// Styles may be inline because the editor's menus and dialogs are placed that way. Scripts may not.
pub fn content_policy(config: &Config, names_gateways: bool) -> HeaderValue {
    let cdn = config.cdn_url.as_ref().map(|url| format!(" {url}")).unwrap_or_default();
    let gateways = if names_gateways { " ws: wss:" } else { "" };
    let fetched = [("img", ""), ("media", ""), ("font", ""), ("connect", gateways)]
        .map(|(kind, more)| format!("{kind}-src 'self' blob: data:{cdn}{more}; "));
    let policy = format!(
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; \
         {}worker-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'self'; \
         frame-ancestors 'self'",
        fetched.concat()
    );
    HeaderValue::try_from(policy).expect("an origin is ASCII")
}

fn is_allowed(config: &Config, origin: &HeaderValue) -> bool {
    config.allowed_origins.iter().any(|allowed| allowed == "*" || origin == allowed)
}

fn is_own(config: &Config, origin: &HeaderValue, request: &Parts) -> bool {
    match &config.public_url {
        Some(public_url) if origin == public_url => true,
        // The same host under another scheme is another site.
        Some(public_url) if origin.as_bytes().ends_with(host_of(public_url).as_bytes()) => false,
        _ => origin.to_str().is_ok_and(|origin| Some(host_of(origin)) == authority(request)),
    }
}

fn host_of(origin: &str) -> &str {
    origin.split_once("://").map_or("", |(_, host)| host)
}

fn foreign() -> Problem {
    let detail = "the request comes from another site; see --public-url and --allowed-origins";
    Problem::new(StatusCode::FORBIDDEN, "foreign-origin", detail)
}

/// A socket is signed in by its token and never by a cookie, so allowed origins may open one.
pub fn check_socket_origin(app: &App, request: &Parts) -> Result<()> {
    let is_of_cluster = |origin: &HeaderValue| {
        app.cluster
            .as_ref()
            .zip(origin.to_str().ok())
            .is_some_and(|(cluster, origin)| cluster.has_api_at(origin))
    };
    match request.headers.get(header::ORIGIN) {
        Some(origin)
            if !is_own(&app.config, origin, request)
                && !is_allowed(&app.config, origin)
                && !is_of_cluster(origin) =>
        {
            Err(foreign())
        }
        _ => Ok(()),
    }
}

/// Whether a page on another site may have sent this write, with the person's cookie or to plant one.
fn is_forged(config: &Config, request: &Parts) -> bool {
    if request.method.is_safe() || request.headers.contains_key(header::AUTHORIZATION) {
        return false;
    }
    match request.headers.get(header::ORIGIN) {
        Some(origin) => !is_own(config, origin, request),
        // With neither header, it is not a browser.
        None => request.headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin"),
    }
}

pub async fn guard(State(app): State<App>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let mut response = match is_forged(&app.config, &parts) {
        true => foreign().into_response(),
        false => next.run(Request::from_parts(parts, body)).await,
    };
    response.headers_mut().entry(header::CONTENT_SECURITY_POLICY).or_insert(app.content_policy.clone());
    for (name, value) in [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Credentials are never allowed, so another origin reads only what its own grant reaches.
pub fn cors(app: App) -> CorsLayer {
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, _| is_allowed(&app.config, origin)))
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
        .allow_headers([
            header::AUTHORIZATION,
            header::CONTENT_TYPE,
            HeaderName::from_static("idempotency-key"),
        ])
        .expose_headers([header::RETRY_AFTER])
        .vary([header::ORIGIN])
        .max_age(Duration::from_secs(3600))
}

/// A blob is reached by its signature and never by a cookie, so any origin may read it. One reply then
/// suits everyone, and a CDN keeps one copy.
pub async fn share_blobs(request: Request, next: Next) -> Response {
    let in_file = request.uri().path().strip_prefix(PREFIX).and_then(|path| path.strip_prefix("/files/"));
    let is_blob = in_file.is_some_and(|path| path.split('/').nth(1) == Some("blobs"));
    let mut response = next.run(request).await;
    if is_blob {
        response.headers_mut().remove(header::VARY);
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    }
    response
}
