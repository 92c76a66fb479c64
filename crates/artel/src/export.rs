//! `artel export`: downloads a file from a server.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use clap::{ValueEnum, builder::FalseyValueParser};
use reqwest::Method;

use crate::remote::{Remote, RemoteOptions};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// An archive with all of the file, to import on another server
    Artel,
    /// The objects, one on each line
    Json,
    Svg,
    Png,
}

#[derive(clap::Args)]
pub struct ExportOptions {
    /// The file's id, or its address in the editor
    id: String,
    /// Without it, the extension of the output decides
    #[arg(long, env = "ARTEL_FORMAT", ignore_case = true)]
    format: Option<Format>,
    /// Where to write. Without it, or with -, to standard output
    #[arg(long, short, env = "ARTEL_OUTPUT", value_name = "PATH")]
    output: Option<PathBuf>,
    /// For JSON and pictures: only the page with this id
    #[arg(long, env = "ARTEL_PAGE", value_name = "ID")]
    page: Option<String>,
    /// For pictures: only these layers
    #[arg(long, env = "ARTEL_OBJECTS", value_name = "ID,ID")]
    objects: Option<String>,
    /// For PNG: pixels for each unit
    #[arg(long, env = "ARTEL_SCALE")]
    scale: Option<f32>,
    /// For an archive: with the file's versions
    #[arg(long, env = "ARTEL_VERSIONS", value_parser = FalseyValueParser::new())]
    versions: bool,
    /// For an archive: with the file's comments
    #[arg(long, env = "ARTEL_COMMENTS", value_parser = FalseyValueParser::new())]
    comments: bool,
    #[command(flatten)]
    remote: RemoteOptions,
}

pub async fn run(options: &ExportOptions) -> Result<()> {
    let output = options.output.as_deref().filter(|path| *path != Path::new("-"));
    let by_extension = || Format::from_str(output?.extension()?.to_str()?, true).ok();
    let format =
        options.format.or_else(by_extension).context("choose a --format: artel, json, svg or png")?;
    ensure!(format != Format::Json || options.objects.is_none(), "--objects is for SVG and PNG");
    let exported =
        options.remote.with(async |remote| save(request(options, format, remote).await?, output).await);
    exported.await.with_context(|| format!("cannot export {}", options.id))
}

async fn request(options: &ExportOptions, format: Format, remote: &Remote) -> Result<reqwest::Response> {
    let id = options
        .id
        .split(['?', '#'])
        .next()
        .and_then(|address| address.rsplit('/').next())
        .unwrap_or_default();
    let name = match format {
        Format::Json => None,
        Format::Artel => Some("artel"),
        Format::Svg => Some("svg"),
        Format::Png => Some("png"),
    };
    let path = format!("/files/{id}/{}", if name.is_some() { "export" } else { "document" });
    let flag = |is_set: bool| is_set.then(|| "true".to_owned());
    let query = [
        ("format", name.map(String::from)),
        ("page", options.page.clone()),
        ("objects", options.objects.clone()),
        ("scale", options.scale.map(|scale| scale.to_string())),
        ("versions", flag(options.versions)),
        ("comments", flag(options.comments)),
    ];
    remote.success(remote.request(Method::GET, &path)?.query(&query)).await
}

/// A download that fails leaves what was at `output` as it was.
async fn save(response: reqwest::Response, output: Option<&Path>) -> Result<()> {
    let Some(output) = output else { return copy(response, std::io::stdout()).await };
    let create =
        |path: &Path| fs::File::create(path).with_context(|| format!("cannot write {}", output.display()));
    match fs::symlink_metadata(output) {
        Ok(found) if found.is_dir() => bail!("{} is a folder", output.display()),
        // A device, a pipe or a link must not be replaced.
        Ok(found) if !found.is_file() => return copy(response, create(output)?).await,
        _ => {}
    }
    let partial = output.with_added_extension(format!("{}.part", std::process::id()));
    if let Err(error) = copy(response, create(&partial)?).await {
        let _ = fs::remove_file(&partial);
        return Err(error);
    }
    Ok(fs::rename(&partial, output)?)
}

async fn copy(mut response: reqwest::Response, mut out: impl Write) -> Result<()> {
    let progress =
        indicatif::ProgressBar::no_length().with_style(indicatif::ProgressStyle::with_template("{bytes}")?);
    while let Some(piece) = response.chunk().await.context("the download was cut short")? {
        out.write_all(&piece)?;
        progress.inc(piece.len() as u64);
    }
    progress.finish_and_clear();
    Ok(out.flush()?)
}
