//! Changes over HTTP. Each request is one ordinary batch.

use axum::{
    extract::{Request, State},
    response::Response,
};
use bytes::Bytes;
use tokio::task::spawn_blocking;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    batches::{Drafted, Errand, Order, Submitted},
    operations::{Changes, Outcome, Plan},
};
use crate::{
    App,
    auth::{EDIT, OnFile},
    extract::{Upload, parse_json},
    problem::Result,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(change_file))
}

/// Applies operations as one batch, and answers once it is saved.
#[utoipa::path(post, path = "/files/{id}/changes", request_body = Changes,
    params(("Idempotency-Key" = Option<String>, Header, nullable = false, min_length = 1, max_length = 255,
        description = "For 24 hours, the same key and body give the same reply and change nothing more.")),
    responses((status = OK, body = Outcome)))]
async fn change_file(State(app): State<App>, on: OnFile<EDIT>, request: Request) -> Result<Response> {
    let order = Order::new(on.file(), &on.caller.person.id, request.headers())?;
    let upload = Upload::new(request, "one request for changes", app.config.changes_bytes)?;
    let turn = app.changes.requests.take_as(&on.caller).await?;
    order.carry_out(app, (turn, None), Body(upload.read().await?)).await
}

struct Body(Bytes);

impl Errand for Body {
    type Reply = Outcome;

    fn request(&self) -> Bytes {
        self.0.clone()
    }

    async fn draft(&self, app: &App, order: &Order) -> Result<Drafted> {
        let (_turn, body) = (app.changes.drafts.take().await?, self.0.clone());
        let plan = spawn_blocking(move || Plan::new(parse_json(&body)?)).await??;
        let document = app.files.snapshot(&order.file).await?.around(&plan.named()).await?;
        let lease = app.meta.lease_session(&order.file, &order.person, plan.creates).await?;
        let operations = spawn_blocking(move || plan.draft(document, lease)).await?;
        Ok(Drafted { lease, operations, note: String::new() })
    }

    async fn conclude(&self, _: &App, _: &Order, submitted: Submitted) -> Result<Option<Outcome>> {
        Ok(Some(Outcome::new(submitted.subjects, &submitted.saved)))
    }
}
