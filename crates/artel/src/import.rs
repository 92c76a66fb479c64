//! `artel import`: sends a file to a server.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Parser, builder::FalseyValueParser};
use serde::{Deserialize, Serialize};

use crate::{
    data::{self, DataFolder},
    options::{DEFAULT_DATA, ServeOptions, origin},
    server::Server,
};

const CONNECT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct ImportOptions {
    /// The file to import
    file: PathBuf,
    /// The new file's name, in place of that of FILE
    #[arg(long, env = "ARTEL_NAME")]
    name: Option<String>,
    /// The id of the project to put it in
    #[arg(long, env = "ARTEL_PROJECT", value_name = "ID")]
    project: Option<String>,
    /// Print {"id", "url", "warnings"} as JSON
    #[arg(long, env = "ARTEL_JSON", value_parser = FalseyValueParser::new())]
    json: bool,
    /// The server's address. Without it, the server of the data folder
    #[arg(long, env = "ARTEL_SERVER", value_name = "URL", value_parser = origin)]
    server: Option<String>,
    /// An API key. Without it, the administrator's key of the data folder
    #[arg(long, env = "ARTEL_KEY", hide_env_values = true)]
    key: Option<String>,
    /// The data folder of a server on this machine
    #[arg(long, env = "ARTEL_DATA", value_name = "DIR", default_value = DEFAULT_DATA)]
    data: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Imported {
    id: String,
    url: String,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct Problem {
    detail: String,
}

pub async fn run(options: &ImportOptions) -> Result<()> {
    let imported =
        import(options).await.with_context(|| format!("cannot import {}", options.file.display()))?;
    let result = match options.json {
        true => serde_json::to_string(&imported)?,
        false => {
            imported.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
            imported.url
        }
    };
    Ok(writeln!(std::io::stdout(), "{result}")?)
}

async fn import(options: &ImportOptions) -> Result<Imported> {
    let file = tokio::fs::File::open(&options.file).await?;
    ensure!(!file.metadata().await?.is_dir(), "it is a folder");
    if let (Some(server), Some(key)) = (&options.server, &options.key) {
        return send(options, file, server, key).await;
    }
    let address = data::read(&options.data, data::ADDRESS)?;
    let address = match (&options.server, address) {
        (None, Some(address)) => address,
        // The folder's key goes to the folder's server, and to no other.
        (Some(server), Some(address)) if server.replace("//localhost:", "//127.0.0.1:") == address => address,
        (Some(_), _) => bail!("set ARTEL_KEY to a key for that server"),
        (None, None) => bail!(
            "no server has run on the data folder {}; start one, or set ARTEL_SERVER and ARTEL_KEY",
            options.data.display()
        ),
    };
    let Some(folder) = DataFolder::try_lock(&options.data)? else {
        let key = options.key.clone().map_or_else(|| admin_key(&options.data), Ok)?;
        return send(options, file, &address, &key).await;
    };
    // The folder's server is not running, so one runs here for as long as the import takes.
    let mut serve = ServeOptions::try_parse_from(["artel", "--listen", "127.0.0.1:0"])?;
    (serve.tls_cert, serve.tls_key) = (None, None);
    serve.public_url.get_or_insert(address);
    let server = Server::start(&serve, &folder).await?;
    let imported =
        send(options, file, &server.listen_url, options.key.as_ref().unwrap_or(&server.admin_key)).await;
    server.stop().await.and(imported)
}

fn admin_key(folder: &Path) -> Result<String> {
    match data::from_environment("ARTEL_ADMIN_KEY")? {
        Some(key) => Ok(key),
        None => data::read(folder, data::ADMIN_KEY)?.context("the data folder has no key; set ARTEL_KEY"),
    }
}

async fn send(options: &ImportOptions, file: tokio::fs::File, server: &str, key: &str) -> Result<Imported> {
    let mut client = reqwest::Client::builder().connect_timeout(CONNECT_TIME);
    if server.starts_with("http:") {
        // A proxy would see the key, and a machine that only speaks HTTP may have no root certificates.
        client = client.no_proxy().tls_certs_only([]);
    }
    let stem = options.file.file_stem().map(|stem| stem.to_string_lossy().into_owned());
    let mut request = (client.build()?.post(format!("{server}/api/v1/imports")))
        .bearer_auth(key)
        .query(&[("name", options.name.clone().or(stem)), ("project", options.project.clone())]);
    // With the length, a file that is too large is refused before it is sent. A pipe has none.
    if let Some(regular) = Some(file.metadata().await?).filter(|metadata| metadata.is_file()) {
        request = request.header("content-length", regular.len());
    }
    let body = reqwest::Body::wrap_stream(tokio_util::io::ReaderStream::with_capacity(file, 256 << 10));
    let response = (request.body(body).send().await)
        .map_err(|error| anyhow!("no answer from {server}: {}", anyhow!(error).root_cause()))?;
    match response.status() {
        status if status.is_success() => response.json().await.context("the answer is not an Artel server's"),
        status => match response.json::<Problem>().await {
            Ok(problem) => bail!("{}", problem.detail),
            Err(_) => bail!("{server} answered {status}"),
        },
    }
}
