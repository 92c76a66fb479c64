//! The server's HTTP side.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use artel_document::Hash;
use bytes::Bytes;
use reqwest::{Method, RequestBuilder, Response};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use url::Url;

const CONNECT_TIME: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Server {
    http: reqwest::Client,
    url: Url,
    key: String,
}

/// What the open route answers.
#[derive(Clone, Deserialize)]
pub struct Opened {
    pub token: String,
    pub session: u32,
    socket: String,
    blobs: String,
    signature: String,
}

/// The samples of `/metrics` at one moment.
pub struct Metrics(HashMap<String, f64>);

impl Metrics {
    /// `name` is without the prefix `artel_`.
    pub fn get(&self, name: &str) -> Result<f64> {
        self.0.get(name).copied().with_context(|| format!("the server's /metrics has no artel_{name}"))
    }
}

impl Server {
    /// The process must have installed a provider for rustls.
    pub fn new(url: &str, key: &str) -> Result<Server> {
        let url = Url::parse(url)?;
        ensure!(url.scheme() == "http", "the load generator has no TLS; give it an http:// address");
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).connect_timeout(CONNECT_TIME);
        Ok(Server { http: http.build()?, url, key: key.into() })
    }

    /// Its one page is `0:1`.
    pub async fn new_file(&self, name: &str) -> Result<String> {
        let file: Json =
            self.send(self.api(Method::POST, "files")?.json(&json!({"name": name}))).await?.json().await?;
        Ok(file["id"].as_str().context("the new file has no id")?.into())
    }

    pub async fn remove_file(&self, file: &str) -> Result<()> {
        self.send(self.api(Method::POST, &format!("files/{file}/trash"))?).await?;
        self.send(self.api(Method::DELETE, &format!("files/{file}"))?).await.map(drop)
    }

    /// The same server, for someone who may only view the file.
    pub(crate) async fn as_viewer_of(&self, file: &str) -> Result<Server> {
        let body = json!({"user": {"id": "benchmark", "name": "Benchmark"}, "role": "view"});
        let request = self.api(Method::POST, &format!("files/{file}/grants"))?.json(&body);
        let reply: Json = self.send(request).await?.json().await?;
        Ok(Server { key: reply["grant"].as_str().context("the reply has no grant")?.into(), ..self.clone() })
    }

    /// Without `session`, it starts a new one.
    pub async fn open(&self, file: &str, session: Option<u32>) -> Result<Opened> {
        let request = self.api(Method::POST, &format!("files/{file}/open"))?;
        Ok(self.send(request.json(&json!({"session": session}))).await?.json().await?)
    }

    /// A chunk, an index or an entry, still compressed.
    pub async fn data(&self, opened: &Opened, hash: Hash) -> Result<Bytes> {
        let url = self.url.join(&format!("{}/data/{hash}", opened.blobs))?;
        Ok(self.send(self.http.get(url).query(&[("signature", &opened.signature)])).await?.bytes().await?)
    }

    pub async fn metrics(&self) -> Result<Metrics> {
        let text = self.send(self.http.get(self.url.join("/metrics")?)).await?.text().await?;
        let sample = |line: &str| {
            let (name, value) = line.strip_prefix("artel_")?.rsplit_once(' ')?;
            Some((name.to_owned(), value.parse().ok()?))
        };
        Ok(Metrics(text.lines().filter_map(sample).collect()))
    }

    pub(crate) fn socket_url(&self, opened: &Opened) -> Result<Url> {
        let mut url = self.url.join(&opened.socket)?;
        ensure!(matches!(url.scheme(), "http" | "ws"), "the socket at {url} needs TLS");
        url.set_scheme("ws").map_err(|()| anyhow!("{url} is no address for a socket"))?;
        Ok(url)
    }

    pub(crate) fn api(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        Ok(self.http.request(method, self.url.join(&format!("/api/v1/{path}"))?).bearer_auth(&self.key))
    }

    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let silent =
            |error: reqwest::Error| anyhow!("no answer from {}: {}", self.url, anyhow!(error).root_cause());
        let response = request.send().await.map_err(silent)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        match response.json::<Json>().await.unwrap_or_default()["detail"].as_str() {
            Some(detail) => bail!("{detail}"),
            None => bail!("{} answered {status}", self.url),
        }
    }
}
