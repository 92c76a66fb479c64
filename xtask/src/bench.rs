//! Runs `web/peers`, which measures Artel and its peers in turn.

use std::{env, fs, path::PathBuf, process::Command};

use anyhow::Result;

use crate::{
    services::{cache, conda_create},
    shell::{cargo, npm, root, run, target},
    test::install_web,
};

/// The peers need its SQLite and zstd.
const NODE: &str = "nodejs=24";
const Y_SWEET: &str = "y-sweet@0.9.1";

#[derive(clap::Args)]
pub struct Options {
    /// Print the figures as one line of JSON
    #[arg(long)]
    json: bool,
    /// Run only what matches, as in "idle", "Artel" or "cold tldraw"
    #[arg(long, value_name = "PATTERN", default_value = "")]
    only: String,
    /// Use this binary of Artel, and build none
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

pub fn install_peers() -> Result<()> {
    run(&mut npm("ci --prefix peers --ignore-scripts --no-audit --no-fund --loglevel error"))
}

pub fn bench(Options { json, only, binary }: Options) -> Result<()> {
    let (cache, output) = (cache()?, target().join("peers"));
    let node = env::var_os("ARTEL_NODE").map_or(cache.join("node/bin/node"), PathBuf::from);
    if !node.exists() {
        conda_create(NODE, &cache.join("node"))?;
    }
    let y_sweet = cache.join("bin/y-sweet");
    if !y_sweet.exists() {
        run(cargo(&format!("install --locked {Y_SWEET} --root")).arg(&cache).env_remove("CARGO_TARGET_DIR"))?;
    }
    install_web()?;
    install_peers()?;
    run(&mut npm("run build --prefix peers"))?;
    if binary.is_none() {
        run(&mut cargo("build --locked --release --package artel"))?;
    }
    fs::create_dir_all(&output)?;
    run(Command::new(node)
        .arg(root().join("web/peers/dist/main.js"))
        .args(json.then_some("--json"))
        .args(["--only", &only, "--output"])
        .arg(output)
        .env("ARTEL_BIN", binary.unwrap_or_else(|| target().join("release/artel")))
        .env("Y_SWEET", y_sweet))
}
