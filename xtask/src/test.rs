use std::process::Command;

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
    let programs = [
        ("ARTEL_CHROMIUM", require("chromium", "chromium", "ARTEL_CHROMIUM")?),
        ("ARTEL_NGINX", require("nginx", "nginx-light", "ARTEL_NGINX")?),
        ("ARTEL_BIN", target().join("debug/artel")),
        ("ARTEL_SIM", target().join("simulate/artel-sim")),
    ];
    build_web()?;
    run(with_editor(cargo("test --locked --workspace")).envs(programs.clone()))?;
    run(&mut cargo(SIMULATE))?;
    run(npm("test --if-present --workspaces").envs(programs))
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
