//! Serves the editor's files from inside the binary.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    io::Read,
    sync::{Mutex, PoisonError},
};

use axum::{
    body::Bytes,
    extract::Request,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use flate2::{Compression, read::GzEncoder};
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "$ARTEL_EDITOR_FOLDER"]
#[allow_missing = true]
struct Dist;

pub fn serve(request: &Request) -> Response {
    let path = request.uri().path().trim_start_matches('/');
    // The names in assets/ hold a hash of their content. Any other path may be one of the editor's screens.
    let is_asset = path.starts_with("assets/");
    let exact = Some(path).filter(|path| !path.contains("..")).and_then(Dist::get);
    let Some(file) = exact.or_else(|| Dist::get("index.html").filter(|_| !is_asset)) else {
        let cause = if is_asset { "There is no such file.\n" } else { "This build has no editor.\n" };
        return (StatusCode::NOT_FOUND, cause).into_response();
    };
    let hash = hex::encode(&file.metadata.sha256_hash()[..12]);
    let tag = format!("W/\"{hash}\"");
    let media_type = match file.metadata.mimetype() {
        text if text.starts_with("text/") => format!("{text}; charset=utf-8"),
        other => other.to_owned(),
    };
    let caching = if is_asset { "public, max-age=31536000, immutable" } else { "no-cache" };
    let headers = [
        (header::CONTENT_TYPE, media_type.as_str()),
        (header::CACHE_CONTROL, caching),
        (header::ETAG, &tag),
        (header::VARY, "accept-encoding"),
    ];
    if request.headers().get(header::IF_NONE_MATCH).is_some_and(|known| known == &tag) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let is_text = ["text/", "javascript", "json", "svg"].iter().any(|kind| media_type.contains(kind));
    if is_text
        && takes_gzip(request)
        && let Some(packed) = gzipped(hash, &file.data)
    {
        return (headers, [(header::CONTENT_ENCODING, "gzip")], packed).into_response();
    }
    let body = match file.data {
        Cow::Borrowed(embedded) => Bytes::from_static(embedded),
        Cow::Owned(read) => read.into(),
    };
    (headers, body).into_response()
}

/// Browsers name it with no weight. One that gives a weight gets plain bytes, which are always right.
fn takes_gzip(request: &Request) -> bool {
    let accepted = request.headers().get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    accepted.is_some_and(|accepted| accepted.split(',').any(|coding| coding.trim() == "gzip"))
}

/// Each of the editor's files is compressed once, at its first request.
fn gzipped(hash: String, plain: &[u8]) -> Option<Bytes> {
    static PACKED: Mutex<BTreeMap<String, Bytes>> = Mutex::new(BTreeMap::new());
    let known = || PACKED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(packed) = known().get(&hash) {
        return Some(packed.clone());
    }
    let mut packed = Vec::new();
    tokio::task::block_in_place(|| GzEncoder::new(plain, Compression::new(4)).read_to_end(&mut packed))
        .ok()?;
    Some(known().entry(hash).or_insert(packed.into()).clone())
}
