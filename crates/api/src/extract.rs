//! Reads the parts of a request, within limits, and says what is wrong with them as a problem.

use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use artel_meta::Paging;
use axum::{
    body::{Body, BodyDataStream},
    extract::{ConnectInfo, FromRequest, FromRequestParts, Request},
    http::{StatusCode, header, request::Parts},
    middleware::Next,
    response::Response,
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::time::{Instant, timeout, timeout_at};
use utoipa::IntoParams;

use crate::{
    App,
    footing::Footing,
    problem::{Problem, Result},
};

const JSON_BYTES: u64 = 256 << 10;
const PAGE_ITEMS: usize = 200;

/// A body may pause this long, and must otherwise keep up `SLOWEST_BYTES_PER_SECOND` on average.
const BODY_PATIENCE: Duration = Duration::from_secs(30);
const SLOWEST_BYTES_PER_SECOND: u64 = 16 << 10;
const LINGER: Duration = Duration::from_secs(5);

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Path), rejection(Problem))]
pub struct Path<T>(pub T);

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Query), rejection(Problem))]
pub struct Query<T>(pub T);

/// A small JSON body. An empty one counts as `{}`.
pub struct Input<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for Input<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &App) -> Result<Input<T>> {
        parse_json(&Upload::new(request, "a JSON body", JSON_BYTES)?.read().await?).map(Input)
    }
}

pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match bytes.trim_ascii_start() {
        [] => parse_json(b"{}"),
        // Serde would take it for the fields in order.
        [b'[', ..] => Err(Problem::invalid("the body must be a JSON object")),
        _ => Ok(axum::Json::from_bytes(bytes)?.0),
    }
}

/// A body that has not been read, and that does not declare itself too large.
pub struct Upload {
    body: BodyDataStream,
    what: &'static str,
    limit: u64,
    footing: Option<Footing>,
}

fn declared_length(request: &Request) -> Option<u64> {
    request.headers().get(header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}

impl Upload {
    pub fn new(request: Request, what: &'static str, limit: u64) -> Result<Upload> {
        let declared = declared_length(&request).unwrap_or_default();
        let footing = request.extensions().get().cloned();
        let upload = Upload { body: request.into_body().into_data_stream(), what, limit, footing };
        upload.admit(declared).map(|()| upload)
    }

    fn admit(&self, bytes: u64) -> Result<()> {
        match bytes <= self.limit {
            true => Ok(()),
            false => Err(Problem::too_large(format!(
                "too large: the limit for {} is {} bytes",
                self.what, self.limit
            ))),
        }
    }

    pub async fn read(mut self) -> Result<Bytes> {
        let (started, mut all) = (Instant::now(), Vec::new());
        loop {
            let earned = Duration::from_secs(all.len() as u64 / SLOWEST_BYTES_PER_SECOND);
            let deadline = Instant::now().min(started + earned) + BODY_PATIENCE;
            match timeout_at(deadline, self.body.next()).await {
                Ok(None) => return self.footing.as_ref().map_or(Ok(()), Footing::check).map(|()| all.into()),
                Ok(Some(Ok(piece))) => {
                    self.admit((all.len() + piece.len()) as u64)?;
                    all.extend_from_slice(&piece);
                }
                Ok(Some(Err(error))) => {
                    return Err(Problem::malformed(format!("the body was cut short: {error}")));
                }
                Err(_) => {
                    return Err(Problem::new(
                        StatusCode::REQUEST_TIMEOUT,
                        "too-slow",
                        "the body came too slowly",
                    ));
                }
            }
        }
    }
}

/// What is left of a body. Closing a connection with unread input resets it, and a client that is
/// still sending would then never see why it was refused.
struct Unread(Option<BodyDataStream>);

impl Drop for Unread {
    fn drop(&mut self) {
        if let (Some(mut rest), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(timeout(LINGER, async move { while let Some(Ok(_)) = rest.next().await {} }));
        }
    }
}

pub async fn linger(request: Request, next: Next) -> Response {
    if request.method().is_safe() || declared_length(&request) == Some(0) {
        return next.run(request).await;
    }
    let lingering = |body: Body| {
        stream::unfold(Unread(Some(body.into_data_stream())), async |mut unread| {
            let piece = unread.0.as_mut()?.next().await;
            unread.0.take_if(|_| piece.is_none());
            Some((piece?, unread))
        })
    };
    next.run(request.map(|body| Body::from_stream(lingering(body).fuse()))).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageQuery {
    /// The `next` of the page before.
    after: Option<String>,
    #[param(minimum = 1, maximum = 200, default = 100)]
    limit: Option<usize>,
}

pub struct Paged(pub Paging);

impl FromRequestParts<App> for Paged {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Paged> {
        let Query(PageQuery { after, limit }) = Query::from_request_parts(parts, app).await?;
        match limit.unwrap_or(100) {
            limit @ 1..=PAGE_ITEMS => Ok(Paged(Paging { after: after.unwrap_or_default(), limit })),
            _ => Err(Problem::malformed(format!("limit must be from 1 to {PAGE_ITEMS}"))),
        }
    }
}

/// The host and port that the request was sent to.
pub fn authority(parts: &Parts) -> Option<&str> {
    let header = parts.headers.get(header::HOST).and_then(|host| host.to_str().ok());
    header.or(parts.uri.authority().map(|authority| authority.as_str()))
}

/// The origin for links in a reply.
pub struct Site(pub String);

impl FromRequestParts<App> for Site {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Site> {
        let asked = || {
            let (scheme, _) = app.config.listen_url.split_once("://")?;
            let url = url::Url::parse(&format!("{scheme}://{}", authority(parts)?)).ok()?;
            Some(url.origin().ascii_serialization())
        };
        Ok(Site(
            app.config.public_url.clone().or_else(asked).unwrap_or_else(|| app.config.listen_url.clone()),
        ))
    }
}

/// The caller's network address, for throttling.
pub struct Client(pub IpAddr);

impl FromRequestParts<App> for Client {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Client> {
        // The last entry is the proxy's own word. Those before it are the client's.
        let forwarded = || {
            let header = parts.headers.get_all("x-forwarded-for").iter().next_back()?;
            header.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()
        };
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
        let address: IpAddr = (app.config.behind_proxy.then(forwarded).flatten().or(peer))
            .ok_or_else(|| Problem::internal(&"the router is served without the peer's address"))?;
        Ok(Client(match address.to_canonical() {
            // One subscriber has a whole /64.
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        }))
    }
}
