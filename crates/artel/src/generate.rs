//! `artel generate`: has a server make a seeded file.

use std::io::Write;

use anyhow::{Context, Result};
use clap::{ValueEnum, builder::FalseyValueParser};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{options::Size, remote::RemoteOptions};

#[derive(clap::Args)]
pub struct GenerateOptions {
    /// The file's size in storage, compressed, such as 300MB
    #[arg(long, env = "ARTEL_SIZE", value_name = "SIZE")]
    size: Size,
    /// Without it, one page for every 10MB
    #[arg(long, env = "ARTEL_PAGES", value_name = "N")]
    pages: Option<u32>,
    /// What the pages hold
    #[arg(long, env = "ARTEL_SHAPE", value_enum, default_value = "screens")]
    shape: Shape,
    /// The same flags and seed give the same objects
    #[arg(long, env = "ARTEL_SEED", value_name = "N", default_value_t = 1)]
    seed: u32,
    /// The new file's name
    #[arg(long, env = "ARTEL_NAME")]
    name: Option<String>,
    /// Print {"id", "url", "objects"} as JSON
    #[arg(long, env = "ARTEL_JSON", value_parser = FalseyValueParser::new())]
    json: bool,
    #[command(flatten)]
    remote: RemoteOptions,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Shape {
    /// App screens, with some components
    Screens,
    /// Mostly components
    DesignSystem,
    /// App screens, all on one page
    OnePage,
}

#[derive(Serialize, Deserialize)]
struct Generated {
    id: String,
    url: String,
    objects: u64,
}

pub async fn run(options: &GenerateOptions) -> Result<()> {
    let GenerateOptions { size, pages, shape, seed, name, json, remote } = options;
    let name = name.clone().unwrap_or_else(|| format!("Generated, {size}"));
    let body = json!({"name": name, "bytes": size.0, "pages": pages, "shape": shape, "seed": seed});
    let generated =
        remote.with(async |remote| remote.answer(remote.post("/generated-files")?.json(&body)).await);
    let generated: Generated = generated.await.context("cannot generate the file")?;
    let result = if *json { serde_json::to_string(&generated)? } else { generated.url };
    Ok(writeln!(std::io::stdout(), "{result}")?)
}
