//! Sends a blob, or the range of it that is asked for, a piece at a time.

use std::ops::Range;

use artel_store::{Blobs, Shelf};
use axum::{
    body::{Body, Bytes},
    http::{HeaderMap, HeaderName, StatusCode, header},
    response::{AppendHeaders, IntoResponse, Response},
};
use futures_util::{Stream, StreamExt, stream};

use crate::problem::{Problem, Result};

const PIECE_BYTES: u64 = 512 << 10;

const SHARED_HEADERS: [(HeaderName, &str); 2] = [
    (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
    // These are users' bytes, and may be served from the editor's origin.
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
];

#[derive(Clone)]
pub struct Download {
    blobs: Blobs,
    folder: String,
    shelf: Shelf,
    name: String,
    pub size: u64,
}

impl Download {
    /// `None` if there is no such blob.
    pub async fn find(blobs: &Blobs, folder: &str, shelf: Shelf, name: String) -> Result<Option<Download>> {
        match blobs.size(folder, shelf, &name).await {
            Ok(size) => Ok(Some(Download { blobs: blobs.clone(), folder: folder.into(), shelf, name, size })),
            Err(error) if error.is_missing() => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    async fn media_type(&self) -> Result<&'static str> {
        let sniffed = match (self.shelf, self.size.min(artel_media::HEAD_BYTES as u64)) {
            (Shelf::Data, _) => Some("application/zstd"),
            (_, 0) => None,
            (_, end) => {
                artel_media::media_type(&self.blobs.part(&self.folder, self.shelf, &self.name, 0..end).await?)
            }
        };
        Ok(sniffed.unwrap_or("application/octet-stream"))
    }

    pub async fn respond(self, request: &HeaderMap) -> Result<Response> {
        let size = self.size;
        let asked = request.get(header::RANGE).and_then(|range| parse_range(range.to_str().ok()?, size));
        if asked.as_ref().is_some_and(Range::is_empty) {
            let problem = Problem::new(
                StatusCode::RANGE_NOT_SATISFIABLE,
                "bad-range",
                format!("the blob has {size} bytes"),
            );
            return Ok(([(header::CONTENT_RANGE, format!("bytes */{size}"))], problem).into_response());
        }
        let status = if asked.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
        let part = asked
            .as_ref()
            .map(|part| (header::CONTENT_RANGE, format!("bytes {}-{}/{size}", part.start, part.end - 1)));
        let Range { start, end } = asked.unwrap_or(0..size);
        let headers = [
            (header::CONTENT_TYPE, self.media_type().await?),
            (header::CONTENT_LENGTH, &(end - start).to_string()),
            (header::ETAG, &format!("\"{}\"", self.name)),
            (header::ACCEPT_RANGES, "bytes"),
        ];
        Ok((status, headers, SHARED_HEADERS, AppendHeaders(part), Body::from_stream(self.pieces(start..end)))
            .into_response())
    }

    /// Each blob follows its length, in four bytes with the highest first.
    pub fn respond_bundled(blobs: Vec<Download>) -> Response {
        let length: u64 = blobs.iter().map(|blob| 4 + blob.size).sum();
        let headers = [
            (header::CONTENT_TYPE, "application/octet-stream"),
            (header::CONTENT_LENGTH, &length.to_string()),
        ];
        let pieces = stream::iter(blobs).flat_map(|blob @ Download { size, .. }| {
            stream::iter([Ok(Bytes::copy_from_slice(&(size as u32).to_be_bytes()))])
                .chain(blob.pieces(0..size))
        });
        (headers, SHARED_HEADERS, Body::from_stream(pieces)).into_response()
    }

    fn pieces(
        self,
        Range { start, end }: Range<u64>,
    ) -> impl Stream<Item = std::result::Result<Bytes, artel_store::Error>> {
        stream::iter((start..end).step_by(PIECE_BYTES as usize)).then(move |at| {
            let Download { blobs, folder, shelf, name, .. } = self.clone();
            async move { blobs.part(&folder, shelf, &name, at..end.min(at + PIECE_BYTES)).await }
        })
    }
}

/// One range of bytes, cut to `size`. Anything else is `None`, to which HTTP lets the whole be the answer.
fn parse_range(header: &str, size: u64) -> Option<Range<u64>> {
    match header.strip_prefix("bytes=")?.split_once('-')? {
        ("", last) => Some(size.saturating_sub(last.parse().ok()?)..size),
        (first, "") => Some(first.parse().ok()?..size),
        (first, last) => {
            let (first, last): (u64, u64) = (first.parse().ok()?, last.parse().ok()?);
            (first <= last).then(|| first..size.min(last.saturating_add(1)))
        }
    }
}
