use std::process::Command;

use anyhow::Result;

use crate::{
    bench::install_peers,
    release, services,
    shell::{cargo, git, npm, require, root, run, target},
};

pub const SIMULATE: &str = "run --quiet --profile simulate --package artel-sim --";

/// The server's tests that run again on PostgreSQL. The rest open SQLite's files, or hardly use the metadata.
const ON_POSTGRES: &str =
    "accounts:: browsers:: changes:: comments:: files:: history:: live:: mail:: matrix:: media::
    revocation:: transfer:: --skip no_secret_is_stored --skip a_crash_cut_short --skip a_token_ends_with";

pub fn lint() -> Result<()> {
    build_web()?;
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("fmt --check --manifest-path fuzz/Cargo.toml"))?;
    services::install_protoc()?;
    for features in ["", "--all-features"] {
        run(&mut with_editor(cargo(&format!(
            "clippy --locked --workspace --all-targets {features} -- --deny warnings"
        ))))?;
    }
    run(&mut cargo("clippy --locked --manifest-path fuzz/Cargo.toml -- --deny warnings"))?;
    run(&mut npm("run lint"))?;
    run(&mut npm("run typecheck"))?;
    release::check_schema()?;
    install_peers()?;
    run(&mut npm("run typecheck --prefix peers"))?;
    run(&mut npm("run generate --workspace client"))?;
    run(&mut git("diff --exit-code --stat -- web/client/src/gen"))
}

pub fn test(cluster: bool) -> Result<()> {
    let mut programs = vec![
        ("ARTEL_CHROMIUM", require("chromium", "chromium", "ARTEL_CHROMIUM")?),
        ("ARTEL_NGINX", require("nginx", "nginx-light", "ARTEL_NGINX")?),
        ("ARTEL_BIN", target().join("debug/artel")),
        ("ARTEL_SIM", target().join("simulate/artel-sim")),
    ];
    build_web()?;
    if cluster {
        services::install_protoc()?;
        programs.push(("ARTEL_SERVICES", services::install()?.into()));
    }
    let tests = |arguments: &str| {
        let features = if cluster { "--all-features" } else { "" };
        let mut command = with_editor(cargo(&format!("test --locked --workspace {features} {arguments}")));
        command.envs(programs.clone());
        command
    };
    run(&mut tests(""))?;
    if cluster {
        run(tests(&format!("--test server -- {ON_POSTGRES}")).env("ARTEL_TEST_POSTGRES", "1"))?;
    }
    run(&mut cargo(SIMULATE))?;
    run(npm("test --if-present --workspaces").envs(programs))
}

pub fn long_cluster_tests() -> Result<()> {
    services::install_protoc()?;
    run(&mut cargo("build --locked --release --package artel --features cluster"))?;
    let tests =
        "test --locked --workspace --all-features --test server -- cluster:: --nocapture --test-threads=1";
    let mut tests = with_editor(cargo(tests));
    run(tests.env("ARTEL_SERVICES", services::install()?).env("ARTEL_LONG", target().join("release/artel")))
}

pub fn install_web() -> Result<()> {
    run(&mut npm("ci --no-audit --no-fund"))
}

pub fn build_web() -> Result<()> {
    install_web()?;
    run(&mut npm("run build"))
}

/// Keeps the server's build script from building the editor again.
pub fn with_editor(mut command: Command) -> Command {
    command.env("ARTEL_EDITOR_DIST", root().join("web/editor/dist"));
    command
}
