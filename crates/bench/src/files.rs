//! Many small files at once, each with one editor and some who watch.

use std::{ops::Range, time::Duration};

use anyhow::{Context, Result};
use artel_document::{Id, ValueRef};
use artel_protocol::{Entry, effect, server_message::Kind};
use clap::value_parser;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep_until},
};

use crate::{
    Client, Figures, Server,
    figures::Delays,
    operations::{PAGE, create, drag},
};

const PARALLEL_FILES: usize = 16;
const WARM_UP: Duration = Duration::from_secs(5);
/// Editors go on this long after the measured time, so that what was sent in it can arrive.
const COOL_DOWN: Duration = Duration::from_secs(2);
/// Half of a token's default lifetime.
const REFRESH_EVERY: Duration = Duration::from_secs(300);
const MEMORY_READINGS: u32 = 5;

#[derive(clap::Args)]
pub struct Options {
    /// How many are open. They are made for the run, and then deleted
    #[arg(long, env = "ARTEL_FILES", value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(1..=20_000))]
    files: u32,
    /// How many have each file open. One of them edits
    #[arg(long, env = "ARTEL_CLIENTS", value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(2..=10))]
    clients: u32,
    /// The time between two changes to one file
    #[arg(long, env = "ARTEL_EVERY_MS", value_name = "N", default_value_t = 50, value_parser = value_parser!(u64).range(10..=5_000))]
    every_ms: u64,
    /// How long to measure
    #[arg(long, env = "ARTEL_SECS", value_name = "N", default_value_t = 10, value_parser = value_parser!(u64).range(1..=3_600))]
    pub secs: u64,
}

/// One client's part. Its times count from the start, which is when all have joined.
struct Part {
    file: String,
    /// Present for the editor.
    shape: Option<Id>,
    first: Duration,
    every: Duration,
    measured: Range<Duration>,
    refresh: Duration,
}

#[derive(Default)]
struct Tally {
    sent: u64,
    delays: Delays,
    lateness: Delays,
}

pub(crate) async fn run(server: &Server, options: &Options) -> Result<Figures> {
    let &Options { files, clients, every_ms, secs } = options;
    rlimit::increase_nofile_limit(u64::from(files * clients) + 256)?;
    let (every, length) = (Duration::from_millis(every_ms), Duration::from_secs(secs));
    let (start, mut running, mut made) = (watch::Sender::new(None), JoinSet::new(), Vec::new());
    let mut filling = stream::iter(0..files).map(|_| fill(server, clients)).buffered(PARALLEL_FILES);
    while let Some((file, shape, people)) = filling.try_next().await? {
        let number = made.len() as u32;
        for (index, client) in people.into_iter().enumerate() {
            let part = Part {
                file: file.clone(),
                shape: (index == 0).then_some(shape),
                first: every * number / files,
                every,
                measured: WARM_UP..WARM_UP + length,
                refresh: REFRESH_EVERY / 5 + REFRESH_EVERY / 2 * number / files,
            };
            running.spawn(act(server.clone(), client, part, start.subscribe()));
        }
        made.push(file);
    }
    let begin = Instant::now();
    start.send_replace(Some(begin));

    let (mut figures, mut cpu_seconds) = (Figures::default(), Vec::new());
    for reading in 0..=MEMORY_READINGS {
        sleep_until(begin + WARM_UP + length * reading / MEMORY_READINGS).await;
        let metrics = server.metrics().await?;
        let name = format!("memory_at_{}_percent", reading * 100 / MEMORY_READINGS);
        figures.size(&name, metrics.get("resident_bytes")?);
        cpu_seconds.push(metrics.get("cpu_seconds_total")?);
        if reading == MEMORY_READINGS {
            figures.count("open_files", metrics.get("open_files")? as u64);
            figures.count("open_sockets", metrics.get("open_sockets")? as u64);
        }
    }
    let (tallies, sockets): (Vec<Tally>, Vec<Client>) =
        running.join_all().await.into_iter().collect::<Result<_>>()?;
    let mut all = Tally::default();
    for tally in tallies {
        all.sent += tally.sent;
        all.delays.merge(&tally.delays);
        all.lateness.merge(&tally.lateness);
    }
    let cpu = cpu_seconds[MEMORY_READINGS as usize] - cpu_seconds[0];
    figures.number("changes_per_s", all.sent as f64 / secs as f64);
    figures.percentile("edit", 95, &all.delays);
    figures.count("not_delivered", (all.sent * u64::from(clients - 1)).saturating_sub(all.delays.len()));
    figures.percentile("generator_lateness", 95, &all.lateness);
    figures.number("server_cpu_percent", 100.0 * cpu / secs as f64);
    figures.number("server_cpu_per_change_us", 1e6 * cpu / all.sent.max(1) as f64);
    // Each file would get a checkpoint if its editor left first.
    let removals = stream::iter(&made).map(|file| server.remove_file(file));
    removals.buffer_unordered(PARALLEL_FILES).try_collect::<()>().await?;
    drop(sockets);
    Ok(figures)
}

/// Makes a file with one shape. Its editor is the first of the clients.
async fn fill(server: &Server, clients: u32) -> Result<(String, Id, Vec<Client>)> {
    let (file, mut people) = (server.new_file("Benchmark: one of many").await?, Vec::new());
    for _ in 0..clients {
        people.push(Client::open(server, &file).await?);
    }
    let shape = Id::new(people[0].opened.session, 1);
    people[0].edit(vec![create(shape, PAGE, &json!({"type": "rectangle"}))]).await?;
    Ok((file, shape, people))
}

async fn act(
    server: Server,
    mut client: Client,
    part: Part,
    mut start: watch::Receiver<Option<Instant>>,
) -> Result<(Tally, Client)> {
    let start = loop {
        tokio::select! {
            _ = start.changed() => break start.borrow().context("the files were not filled")?,
            message = client.receive() => drop(message?),
        }
    };
    let (mut tally, end) = (Tally::default(), part.measured.end + COOL_DOWN);
    let (mut edit, mut refresh) = (if part.shape.is_some() { part.first } else { end }, part.refresh);
    while let due = edit.min(refresh)
        && due <= end
    {
        let mut timer = std::pin::pin!(sleep_until(start + due));
        loop {
            let message = tokio::select! {
                biased;
                () = &mut timer => break,
                message = client.receive() => message?,
            };
            if let (Kind::Frame(frame), None) = (message, part.shape) {
                for sent in frame.entries.iter().filter_map(stamp).filter(|at| part.measured.contains(at)) {
                    tally.delays.record((start + sent).elapsed());
                }
            }
        }
        if due == refresh {
            client.refresh(server.open(&part.file, Some(client.opened.session)).await?);
            refresh += REFRESH_EVERY;
        } else if let Some(shape) = part.shape {
            client.submit(drag(shape, PAGE, [due.as_secs_f64(), client.sent as f64]));
            if part.measured.contains(&due) {
                tally.sent += 1;
                tally.lateness.record((start + due).elapsed());
            }
            edit += part.every;
        } else {
            break;
        }
    }
    client.check_refusals().map(|()| (tally, client))
}

/// A change's `x` is the time at which it was due.
fn stamp(entry: &Entry) -> Option<Duration> {
    let effect::Kind::Update(update) = entry.effects.first()?.kind.as_ref()? else { return None };
    Duration::try_from_secs_f64(ValueRef(&update.props.first()?.value).as_f64()?).ok()
}
