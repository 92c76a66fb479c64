//! The command line, and the wiring of the server's parts.

mod backup;
mod bench;
mod cluster;
mod data;
mod editor;
mod export;
mod generate;
mod import;
mod listen;
mod migrate;
mod options;
mod remote;
mod server;
mod stores;
mod usage;

use std::{io::IsTerminal, process::ExitCode, time::Duration};

use clap::{
    Parser, Subcommand,
    error::{ContextKind, ContextValue, ErrorKind},
};
use tracing_subscriber::EnvFilter;

use crate::{
    import::ImportOptions,
    options::{LogFormat, ServeOptions},
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A thread keeps megabytes of freed memory until it ends. Idle ones get work in turn, so with a longer life
/// one steady job would keep all those of a burst.
const IDLE_THREAD_LIFE: Duration = Duration::from_millis(15);

#[derive(Parser)]
#[command(name = "artel", version, about, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: ServeOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server. This is also what `artel` does with no command
    Serve(Box<ServeOptions>),
    /// Import Figma, Excalidraw, SVG or Artel files
    Import(ImportOptions),
    /// Download a file as an archive, JSON, SVG or PNG
    Export(export::ExportOptions),
    /// Copy a data folder, also while its server runs
    Backup(backup::BackupOptions),
    /// Make a data folder from a backup
    Restore(backup::RestoreOptions),
    /// Check all that a data folder or a backup holds, and name what is damaged
    Verify(backup::DataOption),
    /// Copy a data folder into a cluster's stores
    Migrate(Box<migrate::MigrateOptions>),
    /// List the nodes of a cluster
    Status(cluster::StatusOptions),
    /// Move a node's files, sockets and jobs to the others
    Drain(cluster::DrainOptions),
    /// Make a seeded, realistic file of a given size
    Generate(generate::GenerateOptions),
    /// Put load on a running server, and print what was measured
    Bench(bench::BenchOptions),
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(help) if matches!(help.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => help.exit(),
        Err(error) => {
            let mut text = error.to_string();
            if let Some(ContextValue::String(value)) = error.get(ContextKind::InvalidValue)
                && (value.contains('@') || value.contains("password="))
            {
                text = text.replace(value, "(not shown, as it may hold a password)");
            }
            complain(text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "));
            return ExitCode::from(2);
        }
    };
    match run(cli.command.unwrap_or(Command::Serve(Box::new(cli.serve)))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            complain(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn complain(cause: &str) {
    eprintln!("artel: {}", cause.split_whitespace().collect::<Vec<_>>().join(" "));
}

/// By itself the allocator does this only while it is in use, so a quiet server would stay at its peak.
fn return_memory() {
    loop {
        std::thread::sleep(Duration::from_secs(1));
        mimalloc::collect(false);
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    let filter = EnvFilter::try_from_env("ARTEL_LOG")
        .unwrap_or_else(|_| "info,sqlx=error,rskafka=off,aws=warn,object_store=warn".into());
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    // Reporting that the log cannot be written, as on a full disk, would panic.
    let log = log.log_internal_errors(false);
    match &command {
        Command::Serve(options) if options.log_format == LogFormat::Json => {
            log.json().flatten_event(true).init()
        }
        _ => log.with_ansi(std::io::stderr().is_terminal()).init(),
    }
    // Fails only if one is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    if matches!(command, Command::Serve(_)) {
        // The journal and all heavy work run on other threads, which need a core too.
        runtime.worker_threads((std::thread::available_parallelism()?.get() - 1).max(1));
        std::thread::Builder::new().name("memory".into()).spawn(return_memory)?;
    }
    let runtime = runtime.thread_keep_alive(IDLE_THREAD_LIFE).enable_all().build()?;
    let result = runtime.block_on(async {
        match command {
            Command::Serve(options) => server::serve(&options).await,
            Command::Import(options) => import::run(&options).await,
            Command::Export(options) => export::run(&options).await,
            Command::Backup(options) => backup::backup(&options).await,
            Command::Restore(options) => backup::restore(&options).await,
            Command::Verify(options) => backup::verify(&options).await,
            Command::Migrate(options) => migrate::run(&options).await,
            Command::Status(options) => cluster::status(&options).await,
            Command::Drain(options) => cluster::drain(&options).await,
            Command::Generate(options) => generate::run(&options).await,
            Command::Bench(options) => bench::run(&options).await,
        }
    });
    // All that matters has been flushed. An import that is still computing must not delay the exit.
    runtime.shutdown_background();
    result
}
