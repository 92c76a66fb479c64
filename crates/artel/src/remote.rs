//! How a command reaches its server: by address and key, or through the data folder.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use clap::Parser;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    data::{self, DataFolder},
    options::{DEFAULT_DATA, ServeOptions, origin},
    server::Server,
};

const CONNECT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct RemoteOptions {
    /// The server's address. Without it, the server of the data folder
    #[arg(long, global = true, env = "ARTEL_SERVER", value_name = "URL", value_parser = origin)]
    server: Option<String>,
    /// An API key. Without it, the administrator's key of the data folder
    #[arg(long, global = true, env = "ARTEL_KEY", hide_env_values = true)]
    key: Option<String>,
    /// The data folder of a server on this machine
    #[arg(long, global = true, env = "ARTEL_DATA", value_name = "DIR", default_value = DEFAULT_DATA)]
    data: PathBuf,
}

pub struct Remote {
    pub server: String,
    pub key: String,
}

#[derive(Deserialize)]
struct Problem {
    detail: String,
}

enum Found {
    Running(Remote),
    /// The folder, and where its server last listened.
    Stopped(DataFolder, String),
}

impl RemoteOptions {
    fn find(&self) -> Result<Found> {
        if let (Some(server), Some(key)) = (self.server.clone(), self.key.clone()) {
            return Ok(Found::Running(Remote { server, key }));
        }
        let address = match (&self.server, data::read(&self.data, data::ADDRESS)?) {
            (None, Some(address)) => address,
            // The folder's key goes to the folder's server, and to no other.
            (Some(server), Some(address)) if server.replace("//localhost:", "//127.0.0.1:") == address => {
                address
            }
            (Some(_), _) => bail!("set ARTEL_KEY to a key for that server"),
            (None, None) => bail!(
                "no server has run on the data folder {}; start one, or set ARTEL_SERVER and ARTEL_KEY",
                self.data.display()
            ),
        };
        if let Some(folder) = DataFolder::try_lock(&self.data)? {
            return Ok(Found::Stopped(folder, address));
        }
        let key = self.key.clone().map_or_else(|| admin_key(&self.data), Ok)?;
        Ok(Found::Running(Remote { server: address, key }))
    }

    pub fn running(&self) -> Result<Remote> {
        match self.find()? {
            Found::Running(remote) => Ok(remote),
            Found::Stopped(..) => {
                bail!("the server of the data folder {} is not running", self.data.display())
            }
        }
    }

    pub async fn with<T>(&self, work: impl AsyncFnOnce(&Remote) -> Result<T>) -> Result<T> {
        let (folder, address) = match self.find()? {
            Found::Running(remote) => return work(&remote).await,
            Found::Stopped(folder, address) => (folder, address),
        };
        // The folder's server is not running, so one runs here for as long as the work takes.
        let mut serve = ServeOptions::try_parse_from(["artel", "--listen", "127.0.0.1:0"])?;
        (serve.tls_cert, serve.tls_key) = (None, None);
        serve.public_url.get_or_insert(address);
        let server = Server::start(&serve, &folder).await?;
        let key = self.key.clone().unwrap_or_else(|| server.admin_key.clone());
        let result = work(&Remote { server: server.http.url.clone(), key }).await;
        server.stop().await.and(result)
    }
}

fn admin_key(folder: &Path) -> Result<String> {
    match data::from_environment("ARTEL_ADMIN_KEY")? {
        Some(key) => Ok(key),
        None => data::read(folder, data::ADMIN_KEY)?.context("the data folder has no key; set ARTEL_KEY"),
    }
}

impl Remote {
    /// `path` follows `/api/v1`.
    pub fn post(&self, path: &str) -> Result<reqwest::RequestBuilder> {
        self.request(reqwest::Method::POST, path)
    }

    pub fn request(&self, method: reqwest::Method, path: &str) -> Result<reqwest::RequestBuilder> {
        let mut client = reqwest::Client::builder().connect_timeout(CONNECT_TIME);
        if self.server.starts_with("http:") {
            // A proxy would see the key, and a machine that only speaks HTTP may have no root certificates.
            client = client.no_proxy().tls_certs_only([]);
        }
        Ok(client.build()?.request(method, format!("{}/api/v1{path}", self.server)).bearer_auth(&self.key))
    }

    pub async fn answer<T: DeserializeOwned>(&self, request: reqwest::RequestBuilder) -> Result<T> {
        self.success(request).await?.json().await.context("the answer is not an Artel server's")
    }

    pub async fn success(&self, request: reqwest::RequestBuilder) -> Result<reqwest::Response> {
        let server = &self.server;
        let response = (request.send().await)
            .map_err(|error| anyhow!("no answer from {server}: {}", anyhow!(error).root_cause()))?;
        match response.status() {
            status if status.is_success() => Ok(response),
            status => match response.json::<Problem>().await {
                Ok(problem) => bail!("{}", problem.detail),
                Err(_) => bail!("{server} answered {status}"),
            },
        }
    }
}
