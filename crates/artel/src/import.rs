//! `artel import`: sends files to a server.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::builder::FalseyValueParser;
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Deserialize, Serialize};

use crate::remote::{Remote, RemoteOptions};

/// What is taken from a folder. A file that is named is taken whatever its name.
const EXTENSIONS: [&str; 6] = ["fig", "json", "excalidraw", "svg", "svgz", "artel"];

#[derive(clap::Args)]
pub struct ImportOptions {
    /// Figma (.fig or JSON), Excalidraw, SVG or Artel files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The new file's name, in place of that of FILE
    #[arg(long, env = "ARTEL_NAME")]
    name: Option<String>,
    /// The id of the project to put it in
    #[arg(long, env = "ARTEL_PROJECT", value_name = "ID")]
    project: Option<String>,
    /// Print {"id", "url", "warnings"} as a line of JSON for each file, with "file" if there are several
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
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
}

pub async fn run(options: &ImportOptions) -> Result<()> {
    let failed = |path: &Path| format!("cannot import {}", path.display());
    if let [path] = &options.files[..]
        && !path.is_dir()
    {
        let file = tokio::fs::File::open(path).await.with_context(|| failed(path))?;
        let imported = options.remote.with(async |remote| send(options, path, file, remote).await).await;
        return print(options, &imported.with_context(|| failed(path))?);
    }
    let mut paths = Vec::new();
    for path in &options.files {
        gather(path, &mut paths).with_context(|| failed(path))?;
    }
    ensure!(
        !paths.is_empty(),
        "there is no file to import in the folder; it takes .{}",
        EXTENSIONS.join(", .")
    );
    ensure!(options.name.is_none() || paths.len() == 1, "--name is for a single file");
    let progress = ProgressBar::new(paths.len() as u64)
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?);
    // One bad file does not keep the others out.
    let import_all = async |remote: &Remote| {
        let mut failures = 0;
        for path in &paths {
            progress.set_message(path.display().to_string());
            let imported =
                async { send(options, path, tokio::fs::File::open(path).await?, remote).await }.await;
            match imported {
                Ok(imported) => progress.suspend(|| {
                    print(options, &Imported { file: Some(path.display().to_string()), ..imported })
                })?,
                Err(error) => {
                    failures += 1;
                    progress.suspend(|| crate::complain(&format!("{}: {error:#}", failed(path))));
                }
            }
            progress.inc(1);
        }
        progress.finish_and_clear();
        ensure!(failures == 0, "{failures} of {} files were not imported", paths.len());
        Ok(())
    };
    options.remote.with(import_all).await
}

/// In the order of their names. Hidden files are passed over, and links to folders, which can go round.
fn gather(path: &Path, paths: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if !path.is_dir() {
        paths.push(path.into());
        return Ok(());
    }
    let mut entries = std::fs::read_dir(path)?.collect::<std::io::Result<Vec<_>>>()?;
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries {
        let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), entry.path());
        let is_known =
            name.trim_end_matches(".gz").rsplit_once('.').is_some_and(|(_, last)| EXTENSIONS.contains(&last));
        if !name.starts_with('.') && (entry.file_type()?.is_dir() || (is_known && path.is_file())) {
            gather(&path, paths)?;
        }
    }
    Ok(())
}

fn print(options: &ImportOptions, imported: &Imported) -> Result<()> {
    let line = match options.json {
        true => serde_json::to_string(imported)?,
        false => {
            let of = imported.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
            imported.warnings.iter().for_each(|warning| eprintln!("warning: {of}{warning}"));
            format!("{of}{}", imported.url)
        }
    };
    Ok(writeln!(std::io::stdout(), "{line}")?)
}

async fn send(
    options: &ImportOptions,
    path: &Path,
    file: tokio::fs::File,
    remote: &Remote,
) -> Result<Imported> {
    let has = |extension: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let unzipped = if has("gz") { path.with_extension("") } else { path.to_owned() };
    // An archive knows its name.
    let stem = unzipped.file_stem().filter(|_| !has("artel")).map(|stem| stem.to_string_lossy().into_owned());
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
