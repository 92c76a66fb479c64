//! The release archive and the SDK's tarball.

use std::{env::consts, fs, process::Command};

use anyhow::Result;

use crate::{
    services::install_protoc,
    shell::{cargo, git, npm, run, target},
};

/// The manual, and what it links to.
const BESIDE_THE_BINARY: &str =
    "README.md ARCHITECTURE.md LICENSE-APACHE LICENSE-MIT docs deploy examples proto
    releases/README.md fuzz/README.md crates/formats/fonts/LICENSE.txt";

pub fn dist() -> Result<()> {
    install_protoc()?;
    // It builds the SDK and the editor too.
    run(cargo("build --locked --release --package artel --features cluster").env_remove("ARTEL_EDITOR_DIST"))?;
    let (folder, name) = (
        target().join("dist"),
        format!("artel-{}-{}-{}", env!("CARGO_PKG_VERSION"), consts::ARCH, consts::OS),
    );
    fs::create_dir_all(&folder)?;
    let staging = tempfile::tempdir_in(&folder)?;
    let content = staging.path().join(&name);
    fs::create_dir(&content)?;
    let sources = staging.path().join("sources.tar");
    run(git("archive --output").arg(&sources).arg("HEAD").args(BESIDE_THE_BINARY.split_whitespace()))?;
    run(Command::new("tar").arg("-xf").arg(&sources).current_dir(&content))?;
    fs::copy(target().join("release/artel"), content.join("artel"))?;
    run(Command::new("tar")
        .arg("-czf")
        .arg(folder.join(format!("{name}.tar.gz")))
        .arg(&name)
        .current_dir(&staging))?;
    run(npm("pack --silent --workspace client --pack-destination").arg(&folder))?;
    println!("The archive and the SDK are in {}", folder.display());
    Ok(())
}
