//! A file as an archive or a picture, its thumbnails, and SVG as objects to paste.

use std::{
    collections::BTreeSet,
    io::{self, BufWriter, Write},
};

use artel_document::{Document, Id};
use artel_formats::{
    Fonts, Imported,
    draw::{DrawError, Drawing, components_of, font_families_of},
};
use artel_host::Snapshot;
use artel_store::Shelf;
use axum::{
    Json,
    body::Body,
    extract::{Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use tokio::{runtime::Handle, sync::mpsc};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Reply, archive,
    document::{DocumentObject, PIECE_BYTES, PIECE_TIME},
    files::record_images,
    fonts,
};
use crate::{
    App,
    auth::{EDIT, OnFile, VIEW},
    extract::{Query, Upload},
    footing::Footing,
    openapi::Binary,
    problem::{Problem, Result},
};

/// The most of a document that is loaded for one picture.
const PICTURE_BYTES: u64 = 256 << 20;
const PASTE_BYTES: u64 = 32 << 20;
const MOST_FONTS: usize = 32;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(export_file))
        .routes(routes!(get_thumbnail))
        .routes(routes!(convert_drawing))
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ExportFormat {
    Artel,
    Svg,
    Png,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ExportQuery {
    #[param(inline)]
    format: ExportFormat,
    /// For a picture: one page, in place of all visible ones.
    page: Option<String>,
    /// For a picture: only these layers, with commas between their ids.
    objects: Option<String>,
    /// For PNG: pixels for each unit, from 0.001 to 16. Without it 1, or less for a very large picture.
    scale: Option<f32>,
    /// For an archive: with the file's versions.
    versions: Option<bool>,
    /// For an archive: with the file's comments.
    comments: Option<bool>,
}

impl From<DrawError> for Problem {
    fn from(error: DrawError) -> Problem {
        match error {
            DrawError::Failed(_) => Problem::invalid(error),
            _ => Problem::too_large(error),
        }
    }
}

/// Downloads a file as an `.artel` archive, or a file, page or selection as SVG or PNG.
///
/// An archive is streamed. If it fails once the reply has begun, the connection is cut.
#[utoipa::path(get, path = "/files/{id}/export", params(ExportQuery),
    responses((status = OK, body = inline(Binary), content_type = "*/*")))]
async fn export_file(
    State(app): State<App>,
    on: OnFile<VIEW>,
    Query(query): Query<ExportQuery>,
) -> Result<Response> {
    if query.scale.is_some_and(|scale| !(0.001..=16.0).contains(&scale)) {
        return Err(Problem::malformed("scale must be from 0.001 to 16"));
    }
    let name = app.meta.file(&on.access).await?.name;
    let (extension, media_type) = match query.format {
        ExportFormat::Artel => ("artel", "application/zip"),
        ExportFormat::Svg => ("svg", "image/svg+xml"),
        ExportFormat::Png => ("png", "image/png"),
    };
    let headers = [
        (header::CONTENT_TYPE, media_type.to_owned()),
        (header::CONTENT_DISPOSITION, attachment(&name, extension)),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox".to_owned()),
    ];
    let body = match query.format {
        ExportFormat::Artel if query.page.is_some() || query.objects.is_some() => {
            return Err(Problem::malformed("an archive holds the whole file, not a page or a selection"));
        }
        ExportFormat::Artel => stream_archive(app, on, name, &query).await?,
        _ => Body::from(picture(app, on.file().to_owned(), on.access.team.clone(), query).await?),
    };
    Ok((headers, body).into_response())
}

/// The name is text, whatever it holds: every byte but letters and digits is escaped.
fn attachment(name: &str, extension: &str) -> String {
    let name = name.replace(|letter: char| letter.is_control() || "/\\".contains(letter), "_");
    let plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !" -".contains(letter), "_");
    let escaped = utf8_percent_encode(&name, NON_ALPHANUMERIC);
    format!("attachment; filename=\"{plain}.{extension}\"; filename*=UTF-8''{escaped}.{extension}")
}

struct Pieces(mpsc::Sender<Bytes>);

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = Bytes::copy_from_slice(&bytes[..bytes.len().min(PIECE_BYTES)]);
        let len = piece.len();
        let sent = Handle::current().block_on(self.0.send_timeout(piece, PIECE_TIME));
        sent.map(|()| len).map_err(|_| io::Error::other("the reader has gone"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn stream_archive(app: App, on: OnFile<VIEW>, name: String, query: &ExportQuery) -> Result<Body> {
    let (turn, (sender, mut pieces)) = (app.readings.take_as(&on.caller).await?, mpsc::channel(2));
    let mut contents = archive::Contents { versions: Vec::new(), comments: query.comments == Some(true) };
    if query.versions == Some(true) {
        let (app, file) = (app.clone(), on.file().to_owned());
        contents.versions =
            tokio::task::spawn_blocking(move || archive::exportable_versions(&app, &file)).await??;
    }
    let footing = Footing::new(&app, &on.access.standing);
    let writing = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        archive::write(&app, on.file(), name, contents, BufWriter::with_capacity(PIECE_BYTES, Pieces(sender)))
    });
    let ending = stream::once(writing).filter_map(async |result| match result {
        Ok(Ok(())) => None,
        _ => Some(Err(io::Error::other("the archive could not be written to its end"))),
    });
    Ok(footing.guard(stream::poll_fn(move |cx| pieces.poll_recv(cx)).map(Ok).chain(ending)))
}

async fn picture(app: App, file: String, team: Option<String>, query: ExportQuery) -> Result<Vec<u8>> {
    // A picture takes memory and a core as an import does, so they take turns together.
    let turn = app.imports.take().await?;
    let snapshot = app.files.snapshot(&file).await?;
    let (document, subjects) = load(&snapshot, &query).await?;
    let wanted = subjects.clone();
    let needs = move |document: &Document| components_of(document, &wanted);
    let (document, true) = snapshot.add_components(document, needs, PICTURE_BYTES).await? else {
        return Err(DrawError::TooMuch("too many components").into());
    };
    let runtime = Handle::current();
    tokio::task::spawn_blocking(move || -> Result<Vec<u8>> {
        let (_turn, blobs) = (turn, app.files.blobs());
        let mut font_files = Vec::new();
        if let Some(team) = &team {
            let families = font_families_of(&document, &subjects);
            let listed = archive::all(|paging| runtime.block_on(app.meta.fonts(team, &paging)))?;
            let used = listed.iter().filter(|font| families.contains(&font.family)).take(MOST_FONTS);
            for hash in used.filter_map(|font| font.hash.parse().ok()) {
                font_files.push(runtime.block_on(blobs.stored(&fonts::folder(team), Shelf::Assets, hash))?);
            }
        }
        let images = |hash| runtime.block_on(blobs.stored(&file, Shelf::Assets, hash)).ok();
        let fonts = Fonts::with(font_files);
        let drawing = Drawing { document: &document, subjects: &subjects, images: &images, fonts: &fonts };
        Ok(if query.format == ExportFormat::Svg {
            drawing.svg()?.into_bytes()
        } else {
            drawing.png(query.scale)?
        })
    })
    .await?
}

/// The pages that are asked for, and what to draw of them, back to front.
async fn load(snapshot: &Snapshot, query: &ExportQuery) -> Result<(Document, Vec<Id>)> {
    let parse = |id: &str| id.trim().parse::<Id>().map_err(Problem::malformed);
    let page = query.page.as_deref().map(parse).transpose()?;
    let objects: BTreeSet<Id> =
        query.objects.iter().flat_map(|list| list.split(',')).map(parse).collect::<Result<_>>()?;
    let pages = match page {
        Some(page) if !snapshot.pages().contains(&page) => return Err(Problem::missing("page")),
        Some(page) => vec![page],
        None => snapshot.with_pages(|_| false).await?.visible_pages().map(|page| page.id).collect(),
    };
    if snapshot.bytes_of(&pages) > PICTURE_BYTES {
        return Err(DrawError::TooMuch("too many layers").into());
    }
    let document = snapshot.with_pages(|page| pages.contains(&page)).await?;
    if objects.is_empty() {
        return Ok((document, pages));
    }
    if let Some(id) =
        objects.iter().find(|&&id| document.get(id).is_none_or(|object| object.parent() == Id::ROOT))
    {
        return Err(Problem::missing(&format!("layer as {id}")));
    }
    let is_outermost = |id: Id| {
        objects.contains(&id) && !document.ancestry(id).skip(1).any(|above| objects.contains(&above.id))
    };
    let subjects: Vec<Id> =
        document.descendants(Id::ROOT).map(|object| object.id).filter(|&id| is_outermost(id)).collect();
    Ok((document, subjects))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ThumbnailQuery {
    /// That of a version, in place of the file's latest.
    version: Option<String>,
}

/// A PNG of a file's first page, at most 480 by 300 pixels. It is drawn a moment after editing has gone idle.
#[utoipa::path(get, path = "/files/{id}/thumbnail", params(ThumbnailQuery),
    responses((status = OK, body = inline(Binary), content_type = "image/png"),
        (status = NO_CONTENT, description = "There is none yet, or nothing to show")))]
async fn get_thumbnail(
    State(app): State<App>,
    on: OnFile<VIEW>,
    Query(query): Query<ThumbnailQuery>,
) -> Result<Response> {
    Ok(match app.meta.thumbnail(on.file(), query.version.as_deref()).await? {
        Some((_, png)) if !png.is_empty() => ([(header::CONTENT_TYPE, "image/png")], png).into_response(),
        _ => StatusCode::NO_CONTENT.into_response(),
    })
}

#[derive(Serialize, ToSchema)]
struct Converted {
    /// Depth first. The first is the page that the others are on, and the ids mean nothing outside this list.
    #[schema(value_type = Vec<DocumentObject>)]
    objects: Vec<serde_json::Value>,
    /// What was dropped or changed.
    warnings: Vec<String>,
}

/// Turns SVG or an Excalidraw scene into objects for the caller to create, and stores its images with the file.
#[utoipa::path(post, path = "/files/{id}/conversions",
    request_body(content = inline(Binary), content_type = "application/octet-stream"),
    responses((status = OK, body = Converted)))]
async fn convert_drawing(State(app): State<App>, on: OnFile<EDIT>, request: Request) -> Reply<Converted> {
    let mut limits = app.config.limits;
    limits.document.file_bytes = limits.document.file_bytes.min(PASTE_BYTES);
    let upload = Upload::new(request, "a pasted drawing", limits.file_bytes.min(PASTE_BYTES))?;
    let turn = app.imports.take_as(&on.caller).await?;
    let bytes = upload.read().await?;
    let converting = tokio::task::spawn_blocking(move || -> Result<_> {
        let Imported { document, assets, warnings, .. } = artel_formats::import(bytes, &limits)?;
        if document.children(Id::ROOT).len() > 1
            || document.descendants(Id::ROOT).any(|object| object.kind() == Some("instance"))
        {
            return Err(Problem::invalid(
                "this has several pages or instances; import it as a file of its own",
            ));
        }
        let objects = document
            .descendants(Id::ROOT)
            .map(|object| object.to_json().map_err(|error| Problem::internal(&error)));
        Ok((Converted { objects: objects.collect::<Result<_>>()?, warnings }, assets, turn))
    });
    let (converted, assets, _turn) = converting.await??;
    for asset in assets {
        app.files.blobs().put(on.file(), Shelf::Assets, asset.bytes).await?;
    }
    record_images(&app, on.file()).await;
    Ok(Json(converted))
}
