//! A file's objects as JSON, with one page in memory at a time.

use std::{io, time::Duration};

use artel_document::{Damaged, Document, Id};
use artel_host::Snapshot;
use artel_store::Error;
use axum::{
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use tokio::sync::mpsc;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::operations::Props;
use crate::{
    App,
    auth::{OnFile, VIEW},
    extract::Query,
    footing::Footing,
    problem::{Problem, Result},
};

pub const PIECE_BYTES: usize = 256 << 10;
/// A reader that takes longer over one piece is cut off, so that it does not keep its turn.
pub const PIECE_TIME: Duration = Duration::from_secs(30);

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_document))
}

#[derive(ToSchema)]
#[schema(as = Document)]
#[expect(dead_code, reason = "it describes the stream")]
struct DocumentForm {
    /// The last change that it holds.
    seq: u64,
    /// Depth first in sibling order, without the root, whose id is `0:0`.
    objects: Vec<DocumentObject>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes the stream")]
pub struct DocumentObject {
    id: String,
    parent: String,
    position: String,
    props: Props,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct DocumentQuery {
    /// Only this page and what is on it.
    page: Option<String>,
}

/// Streams a file's objects, with every change that was saved before the request.
///
/// If a page cannot be read once the reply has begun, the connection is cut inside the JSON.
#[utoipa::path(get, path = "/files/{id}/document", params(DocumentQuery),
    responses((status = OK, body = DocumentForm)))]
async fn get_document(
    State(app): State<App>,
    on: OnFile<VIEW>,
    Query(query): Query<DocumentQuery>,
) -> Result<Response> {
    let wanted: Option<Id> = query.page.map(|page| page.parse()).transpose().map_err(Problem::malformed)?;
    let turn = app.readings.take_as(&on.caller).await?;
    let snapshot = app.files.snapshot(on.file()).await?;
    let mut pages = snapshot.pages();
    pages.retain(|&page| wanted.is_none_or(|wanted| page == wanted));
    if pages.is_empty() {
        return Err(Problem::missing("page"));
    }
    let (sender, mut pieces) = mpsc::channel(1);
    let writing = tokio::spawn(async move {
        let _turn = turn;
        write(snapshot, pages, sender).await
    });
    // Until the first piece, a failure can still have a status of its own.
    let Some(first) = pieces.recv().await else {
        return Err(writing.await?.err().unwrap_or_else(|| Problem::internal(&"a document had no pieces")));
    };
    let ending = stream::once(writing).filter_map(async |result| match result {
        Ok(Ok(())) => None,
        _ => Some(Err(io::Error::other("the document could not be written to its end"))),
    });
    let body =
        stream::iter([first]).chain(stream::poll_fn(move |cx| pieces.poll_recv(cx))).map(Ok).chain(ending);
    Ok(([(header::CONTENT_TYPE, "application/json")], Footing::new(&app, &on.access.standing).guard(body))
        .into_response())
}

async fn write(snapshot: Snapshot, pages: Vec<Id>, pieces: mpsc::Sender<Bytes>) -> Result<()> {
    let send = async |piece: Vec<u8>| {
        let sent = pieces.send_timeout(piece.into(), PIECE_TIME).await;
        sent.map_err(|_| Problem::malformed("the reader has gone"))
    };
    let mut piece = format!(r#"{{"seq":{},"objects":["#, snapshot.seq()).into_bytes();
    for page in pages {
        let mut rest = Some(Walk { document: snapshot.page(page).await?, stack: vec![page] });
        while let Some(walk) = rest {
            if piece.len() >= PIECE_BYTES {
                // The last comma stays behind, in case no object follows it.
                let comma = piece.split_off(piece.len() - 1);
                send(std::mem::replace(&mut piece, comma)).await?;
            }
            (rest, piece) =
                tokio::task::spawn_blocking(move || walk.fill(piece)).await?.map_err(Error::from)?;
        }
    }
    piece.pop();
    piece.extend(b"\n]}\n");
    send(piece).await
}

/// The objects of a page that are still to be written.
struct Walk {
    document: Document,
    stack: Vec<Id>,
}

impl Walk {
    /// Adds objects, each with a comma after it. A walk that has ended is dropped here, off the async threads.
    fn fill(mut self, mut piece: Vec<u8>) -> std::result::Result<(Option<Walk>, Vec<u8>), Damaged> {
        while piece.len() < PIECE_BYTES {
            let Some(id) = self.stack.pop() else { return Ok((None, piece)) };
            let object = self.document.get(id).ok_or_else(|| Damaged(format!("object {id} is missing")))?;
            // A line for each object, so that two exports can be compared.
            piece.push(b'\n');
            serde_json::to_writer(&mut piece, &object.to_json()?)
                .map_err(|error| Damaged(error.to_string()))?;
            piece.push(b',');
            self.stack.extend(self.document.children(id).iter().rev());
        }
        Ok((Some(self), piece))
    }
}
