//! Puts load on a running server and measures it, through the routes and the socket that any client has.
//! docs/performance.md says what each figure means.

mod client;
mod figures;
mod files;
mod history;
mod large;
mod neighbour;
pub mod operations;
mod room;
mod server;
mod stored;

use std::time::Duration;

use anyhow::{Context, Result};
pub use client::{Client, Dismissed, Resume, Socket};
pub use figures::Figures;
pub use server::{Opened, Server};

/// Shorter than a token lasts. Only `files` may run longer, so only its clients refresh their tokens.
const LONGEST_RUN: Duration = Duration::from_secs(540);

#[derive(clap::Subcommand)]
pub enum Scenario {
    /// Time opening a file, up to its first page and a saved edit
    FirstPage(LargeFile),
    /// Measure the server's memory with one page being edited, and then every page
    Memory(LargeFile),
    /// Measure what the checkpoint after one edit writes
    Checkpoint(LargeFile),
    /// Time a small file's edits while a large one loads and takes a checkpoint
    Neighbour(LargeFile),
    /// Time a branch and a restore, and measure what 100 versions write
    History(LargeFile),
    /// Fill one file with people who move their cursors, some of them dragging
    Room(room::Options),
    /// Keep many small files open, each with an editor and some who watch
    Files(files::Options),
}

#[derive(clap::Args)]
pub struct LargeFile {
    /// The id of a generated file. It will be edited
    #[arg(long, env = "ARTEL_FILE", value_name = "ID")]
    file: String,
}

impl Scenario {
    pub async fn run(&self, server: &Server) -> Result<Figures> {
        let run = async {
            match self {
                Scenario::FirstPage(LargeFile { file }) => large::first_page(server, file).await,
                Scenario::Memory(LargeFile { file }) => large::memory(server, file).await,
                Scenario::Checkpoint(LargeFile { file }) => large::checkpoint(server, file).await,
                Scenario::Neighbour(LargeFile { file }) => neighbour::run(server, file).await,
                Scenario::History(LargeFile { file }) => history::run(server, file).await,
                Scenario::Room(options) => room::run(server, options).await,
                Scenario::Files(options) => files::run(server, options).await,
            }
        };
        let held = if let Scenario::Files(options) = self { options.secs } else { 0 };
        let longest = LONGEST_RUN + Duration::from_secs(held);
        let late = || format!("the scenario did not end within {} s", longest.as_secs());
        tokio::time::timeout(longest, run).await.ok().with_context(late)?
    }
}
