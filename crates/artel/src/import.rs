//! `artel import`: sends a file to a server.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::FalseyValueParser;
use serde::{Deserialize, Serialize};

use crate::remote::{Remote, RemoteOptions};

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
    #[command(flatten)]
    remote: RemoteOptions,
}

#[derive(Serialize, Deserialize)]
struct Imported {
    id: String,
    url: String,
    warnings: Vec<String>,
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
    options.remote.with(async |remote| send(options, file, remote).await).await
}

async fn send(options: &ImportOptions, file: tokio::fs::File, remote: &Remote) -> Result<Imported> {
    let stem = options.file.file_stem().map(|stem| stem.to_string_lossy().into_owned());
    let mut request = remote
        .post("/imports")?
        .query(&[("name", options.name.clone().or(stem)), ("project", options.project.clone())]);
    // With the length, a file that is too large is refused before it is sent. A pipe has none.
    if let Some(regular) = Some(file.metadata().await?).filter(|metadata| metadata.is_file()) {
        request = request.header("content-length", regular.len());
    }
    let body = reqwest::Body::wrap_stream(tokio_util::io::ReaderStream::with_capacity(file, 256 << 10));
    remote.answer(request.body(body)).await
}
