//! What a supervisor and Prometheus ask.

use axum::{
    extract::{Request, State},
    http::header,
    middleware::Next,
    response::{IntoResponse, Response},
};
use prometheus_client::{
    metrics::{counter::Counter, family::Family},
    registry::Registry,
};

use crate::{
    App,
    problem::{Problem, Result},
};

pub struct Metrics {
    registry: Registry,
    requests: Family<[(&'static str, u16); 1], Counter>,
}

impl Metrics {
    pub fn new(mut registry: Registry) -> Metrics {
        let requests = Family::default();
        registry.register("http_requests", "HTTP requests answered", requests.clone());
        Metrics { registry, requests }
    }
}

pub async fn count(State(app): State<App>, request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    app.metrics.requests.get_or_create(&[("status", response.status().as_u16())]).inc();
    response
}

pub async fn alive() -> &'static str {
    "ok\n"
}

pub async fn ready(State(app): State<App>) -> Result<&'static str> {
    if app.stopping.is_cancelled() {
        Err(Problem::unavailable("stopping", "the server is shutting down"))
    } else if !app.gate.is_current() {
        Err(Problem::unavailable("storage", "the metadata database cannot be read"))
    } else if let Some(cause) = app.cluster.as_ref().and_then(|cluster| cluster.unready()) {
        Err(Problem::unavailable("cluster", cause))
    } else {
        Ok("ok\n")
    }
}

pub async fn metrics(State(app): State<App>) -> Result<impl IntoResponse> {
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &app.metrics.registry)
        .map_err(|error| Problem::internal(&error))?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}
