//! Runs every scenario of `artel bench`, each on a server that has just started, and prints one table.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use crate::shell::{cargo, run, target};

type Figures = Map<String, Value>;

const MB: f64 = (1 << 20) as f64;

/// A name, and the flags of `artel generate`.
const FILES: [(&str, &str); 5] = [
    ("5 MB", "--size 5MB"),
    ("3 pages", "--size 32MB --pages 3"),
    ("30 pages", "--size 302MB --pages 30"),
    ("design system", "--size 100MB --shape design-system"),
    ("one page", "--size 100MB --shape one-page"),
];

/// A first page's time is short enough for noise to matter, so it is the median of this many.
const OPENINGS: usize = 3;

#[derive(clap::Args)]
pub struct Options {
    /// Use this binary, and build nothing
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Run only the rooms, or only the large files
    #[arg(long, value_parser = ["rooms", "files"])]
    only: Option<String>,
}

struct Site {
    binary: PathBuf,
    /// Removed with this.
    data: tempfile::TempDir,
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // These fail only if it has ended by itself.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn measure(Options { binary, only }: Options) -> Result<()> {
    if binary.is_none() {
        run(&mut cargo("build --locked --release --package artel"))?;
    }
    // The system's temporary folder may be in memory, where a sync costs nothing.
    fs::create_dir_all(target())?;
    let data = tempfile::Builder::new().prefix("measure-").tempdir_in(target())?;
    let site = Site { binary: binary.unwrap_or_else(|| target().join("release/artel")), data };
    println!("| Run | Figures |\n| --- | --- |");
    let mut failures = 0;
    let mut show = |name: String, figures: Result<Figures>| {
        failures += usize::from(figures.is_err());
        let list =
            |figures: Figures| Vec::from_iter(figures.iter().map(|(name, value)| format!("{name} {value}")));
        let text =
            figures.map_or_else(|error| format!("FAILED: {error:#}"), |figures| list(figures).join(", "));
        println!("| {name} | {text} |");
    };
    for (name, flags) in FILES.into_iter().filter(|_| only.as_deref() != Some("rooms")) {
        let (file, figures) = site.generate(flags)?;
        show(format!("generate, {name}"), Ok(figures));
        show(format!("first-page, {name}"), site.first_page(&file));
        for scenario in ["checkpoint", "memory", "neighbour"].into_iter().filter(|_| name == "30 pages") {
            show(
                format!("{scenario}, {name}"),
                site.on_cold_server(&format!("bench {scenario} --file {file}")),
            );
        }
    }
    for people in [200, 1000].into_iter().filter(|_| only.as_deref() != Some("files")) {
        for layout in ["spread", "spread --stalled", "together", "together --stalled"] {
            let room = format!("room --people {people} --layout {layout}");
            show(room.clone(), site.on_cold_server(&format!("bench {room} --secs 8")));
        }
    }
    ensure!(failures == 0, "{failures} of the runs failed");
    Ok(())
}

impl Site {
    fn artel(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.binary);
        // These could change the server's defaults, or aim the load at another server.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("ARTEL_"))
        {
            command.env_remove(name);
        }
        command
            .args(arguments.split_whitespace())
            .env("ARTEL_DATA", self.data.path())
            .env("ARTEL_LOG", "warn");
        command
    }

    fn on_cold_server(&self, arguments: &str) -> Result<Figures> {
        let serve = self.artel("serve --listen 127.0.0.1:0").stdout(Stdio::piped()).spawn();
        let mut server = Running(serve.with_context(|| format!("cannot start {}", self.binary.display()))?);
        let greeting = BufReader::new(server.0.stdout.take().context("no pipe")?).lines().next();
        ensure!(greeting.is_some(), "the server did not start");
        let output = self.artel(arguments).arg("--json").output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    fn generate(&self, flags: &str) -> Result<(String, Figures)> {
        let start = Instant::now();
        let generated = self.on_cold_server(&format!("generate {flags}"))?;
        let (file, seconds) = (generated["id"].as_str().context("no id")?, start.elapsed().as_secs());
        let stored_mb =
            (stored_bytes(&self.data.path().join("blobs").join(file))? as f64 / MB * 10.0).round() / 10.0;
        let figures = json!({"stored_mb": stored_mb, "objects": generated["objects"], "time_s": seconds});
        Ok((file.into(), serde_json::from_value(figures)?))
    }

    fn first_page(&self, file: &str) -> Result<Figures> {
        let runs = (0..OPENINGS).map(|_| self.on_cold_server(&format!("bench first-page --file {file}")));
        let mut runs = runs.collect::<Result<Vec<_>>>()?;
        runs.sort_by_key(|run| run["first_edit_saved_ms"].as_f64().map(|ms| ms as u64));
        Ok(runs.swap_remove(OPENINGS / 2))
    }
}

fn stored_bytes(path: &Path) -> Result<u64> {
    match path.is_dir() {
        true => fs::read_dir(path)?.map(|entry| stored_bytes(&entry?.path())).sum(),
        false => Ok(path.metadata()?.len()),
    }
}
