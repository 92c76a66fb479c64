//! The HTTP API: who may call what, the JSON forms, and the headers that browsers act on.

mod auth;
mod browser;
mod download;
mod extract;
mod footing;
mod health;
mod openapi;
mod passwords;
mod problem;
mod routes;
mod text;
mod throttle;
mod turns;

use std::{sync::Arc, time::Duration};

use artel_formats::ImportLimits;
use artel_host::{Courier, Files};
use artel_meta::{Gate, Meta};
use axum::{
    Router,
    extract::{Request, State, WebSocketUpgrade},
    http::{HeaderValue, Method, StatusCode},
    middleware::{from_fn, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::get,
};
use prometheus_client::registry::Registry;
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;

use crate::{passwords::Passwords, problem::Problem, throttle::Throttle, turns::Turns};

const PREFIX: &str = "/api/v1";

pub struct Config {
    /// Otherwise the node answers only for its health, its metrics and its sockets.
    pub serves_api: bool,
    /// The origin at which the server listens.
    pub listen_url: String,
    /// The origin at which people reach it, if that is another.
    pub public_url: Option<String>,
    /// The origin from which clients fetch blobs, if that is another.
    pub cdn_url: Option<String>,
    /// A proxy in front names the client in `X-Forwarded-For`.
    pub behind_proxy: bool,
    /// The origins of applications that embed Artel. `*` stands for all.
    pub allowed_origins: Vec<String>,
    pub sends_mail: bool,
    pub token_lifetime: Duration,
    /// `limits.document` holds for changes too.
    pub limits: ImportLimits,
    pub image_pixels: u64,
    /// Imports that run at once.
    pub imports: usize,
    /// The body of one request to the changes route.
    pub changes_bytes: u64,
}

impl Config {
    /// For links in mail, which must never follow a request's `Host` header.
    pub fn own_url(&self) -> &str {
        self.public_url.as_deref().unwrap_or(&self.listen_url)
    }
}

/// The other nodes, as this one knows them.
pub trait Cluster: Send + Sync {
    /// Why this node should get no requests at present.
    fn unready(&self) -> Option<&'static str>;
    /// The origin of a gateway for this file's sockets.
    fn gateway_for(&self, file: &str) -> Option<String>;
    fn has_api_at(&self, origin: &str) -> bool;
}

/// The rest of the server.
pub struct Services {
    pub meta: Meta,
    pub gate: Gate,
    pub files: Files,
    pub courier: Arc<Courier>,
    /// Hands a socket to the gateway, if this node has one.
    pub upgrade: Option<Box<dyn Fn(WebSocketUpgrade) -> Response + Send + Sync>>,
    pub cluster: Option<Arc<dyn Cluster>>,
    /// Serves the editor at every path that is not the API's.
    pub editor: fn(&Request) -> Response,
    /// Ends live queries, and makes `/readyz` fail.
    pub stopping: CancellationToken,
}

struct Shared {
    config: Config,
    services: Services,
    metrics: health::Metrics,
    content_policy: HeaderValue,
    passwords: Passwords,
    throttle: Throttle,
    imports: Turns,
    uploads: Turns,
    media_uploads: Turns,
    /// For work that holds an image's pixels in memory.
    decodings: Turns,
    /// For work that holds a page or a whole file in memory.
    readings: Turns,
    changes: routes::batches::Queue,
    searches: Turns,
    live_streams: Turns,
}

impl std::ops::Deref for Shared {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.services
    }
}

type App = Arc<Shared>;

/// It must be served with `ConnectInfo<SocketAddr>`. `/metrics` shows `registry`.
pub fn router(config: Config, services: Services, registry: Registry) -> Router {
    let app = Arc::new(Shared {
        metrics: health::Metrics::new(registry),
        content_policy: browser::content_policy(&config, names_gateways(&config, &services)),
        passwords: Passwords::default(),
        throttle: Throttle::default(),
        imports: Turns::new("imports", config.imports, 32),
        uploads: Turns::new("uploads", 4, 256),
        media_uploads: Turns::new("uploads of images and fonts", 8, 256),
        decodings: Turns::new("images being read", 2, 1022),
        readings: Turns::new("reads of whole files", 8, 256),
        changes: routes::batches::Queue::default(),
        searches: Turns::new("searches", 2, 254),
        live_streams: Turns::new("live queries", 20_000, 0),
        config,
        services,
    });
    let router = Router::new()
        .route("/healthz", get(health::alive))
        .route("/readyz", get(health::ready))
        .route("/metrics", get(health::metrics));
    let router = match app.config.serves_api {
        true => router.route("/sign-in", get(routes::sign_in::first_run)).nest(PREFIX, routes::all().into()),
        false => router.nest(PREFIX, routes::open::socket_route().into()),
    };
    router
        .fallback(elsewhere)
        .method_not_allowed_fallback(async || wrong_method())
        .layer(CatchPanicLayer::custom(|_| {
            Problem::internal(&"a request's handler panicked").into_response()
        }))
        .layer(from_fn_with_state(app.clone(), browser::guard))
        .layer(browser::cors(app.clone()))
        .layer(from_fn(browser::share_blobs))
        .layer(from_fn(extract::linger))
        .layer(from_fn_with_state(app.clone(), health::count))
        .with_state(app)
}

/// Behind a public address, it is the proxy that finds a gateway.
fn names_gateways(config: &Config, services: &Services) -> bool {
    services.upgrade.is_none() && config.public_url.is_none()
}

fn lacks_role(role: &str) -> Problem {
    Problem::new(
        StatusCode::MISDIRECTED_REQUEST,
        "wrong-node",
        format!("this node does not have the role {role}"),
    )
}

async fn elsewhere(State(app): State<App>, request: Request) -> Response {
    if !app.config.serves_api {
        lacks_role("api").into_response()
    } else if request.uri().path().starts_with("/api/") {
        Problem::missing("route").into_response()
    } else if matches!(*request.method(), Method::GET | Method::HEAD) {
        (app.editor)(&request)
    } else {
        ([("allow", "GET,HEAD")], wrong_method()).into_response()
    }
}

fn wrong_method() -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, "wrong-method", "this route does not take that method")
}

/// Runs work that must not stop halfway when its caller hangs up.
async fn detached<T: Send + 'static>(
    work: impl Future<Output = problem::Result<T>> + Send + 'static,
) -> problem::Result<T> {
    tokio::spawn(work).await?
}
