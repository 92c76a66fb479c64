//! The folder that each release leaves in `releases/`, which later ones are tested against.

use std::{fs, path::PathBuf, process::Command};

use anyhow::{Result, ensure};

use crate::{
    shell::{cargo, npm, root, run, target},
    test::{build_web, with_editor},
};

const SCHEMA: &str = "proto.binpb";

fn buf(arguments: &str) -> Command {
    npm(&format!("exec --no -- buf {arguments} ../proto"))
}

pub fn record() -> Result<()> {
    let release = root().join("releases").join(env!("CARGO_PKG_VERSION"));
    ensure!(!release.exists(), "{} exists; a release is recorded once", release.display());
    build_web()?;
    fs::create_dir_all(&release)?;
    fs::copy(root().join("web/client/openapi.json"), release.join("openapi.json"))?;
    run(buf("build --exclude-source-info").arg("--output").arg(release.join(SCHEMA)))?;
    run(&mut with_editor(cargo("test --locked --workspace --test server -- --ignored releases::record")))?;
    run(npm("test --workspace client -- releases --testNamePattern records")
        .env("ARTEL_BIN", target().join("debug/artel"))
        .env("ARTEL_RECORD", release))
}

/// Fails if `proto/` has changed in a way that a release could not read.
pub fn check_schema() -> Result<()> {
    let releases = fs::read_dir(root().join("releases"))?.map(|entry| Ok(entry?.path()));
    for release in releases.collect::<Result<Vec<PathBuf>>>()?.iter().filter(|path| path.is_dir()) {
        run(buf("breaking").arg("--against").arg(release.join(SCHEMA)))?;
    }
    Ok(())
}
