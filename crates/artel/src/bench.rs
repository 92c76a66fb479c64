//! `artel bench`: runs one scenario against a server.

use std::io::Write;

use anyhow::Result;
use artel_bench::{Scenario, Server};
use clap::builder::FalseyValueParser;

use crate::remote::RemoteOptions;

#[derive(clap::Args)]
#[command(subcommand_value_name = "SCENARIO", subcommand_help_heading = "Scenarios")]
pub struct BenchOptions {
    #[command(subcommand)]
    scenario: Scenario,
    /// Print the figures as one JSON object
    #[arg(long, global = true, env = "ARTEL_JSON", value_parser = FalseyValueParser::new())]
    json: bool,
    #[command(flatten)]
    remote: RemoteOptions,
}

pub async fn run(BenchOptions { scenario, json, remote }: &BenchOptions) -> Result<()> {
    // A server inside this process would be measured together with its load.
    let remote = remote.running()?;
    let figures = scenario.run(&Server::new(&remote.server, &remote.key)?).await?;
    let text = if *json { serde_json::to_string(&figures)? + "\n" } else { figures.to_string() };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
