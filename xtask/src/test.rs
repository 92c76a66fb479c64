use std::{env, process::Command};

use anyhow::Result;

use crate::shell::{cargo, git, npm, require, root, run, target};

pub const SIMULATE: &str = "run --quiet --profile simulate --package artel-sim --";

pub fn lint() -> Result<()> {
    build_web()?;
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("fmt --check --manifest-path fuzz/Cargo.toml"))?;
    run(&mut with_editor(cargo("clippy --locked --workspace --all-targets -- --deny warnings")))?;
    run(&mut cargo("clippy --locked --manifest-path fuzz/Cargo.toml -- --deny warnings"))?;
    run(&mut npm("run lint"))?;
    run(&mut npm("run typecheck"))?;
    run(&mut npm("run generate --workspace client"))?;
    run(&mut git("diff --exit-code --stat -- web/client/src/gen"))
}

pub fn test() -> Result<()> {
    if env::var_os("ARTEL_CHROMIUM").is_none() {
        require("chromium", "chromium")?;
    }
    build_web()?;
    run(&mut with_editor(cargo("test --locked --workspace")))?;
    run(&mut cargo(SIMULATE))?;
    for workspace in ["client", "editor", "e2e"] {
        run(npm("test --if-present --workspace")
            .arg(workspace)
            .env("ARTEL_BIN", target().join("debug/artel"))
            .env("ARTEL_SIM", target().join("simulate/artel-sim")))?;
    }
    Ok(())
}

fn build_web() -> Result<()> {
    run(&mut npm("ci --no-audit --no-fund"))?;
    run(&mut npm("run build"))
}

/// Keeps the server's build script from building the editor again.
fn with_editor(mut command: Command) -> Command {
    command.env("ARTEL_EDITOR_DIST", root().join("web/editor/dist"));
    command
}
