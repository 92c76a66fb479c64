//! Many people in one file. Each one both moves and watches.

mod motion;
mod person;

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use artel_document::Id;
use clap::{ValueEnum, builder::FalseyValueParser, value_parser};
use foldhash::HashMap;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep, sleep_until},
};

use self::{motion::Motion, person::Seen};
use crate::{
    Client, Figures, Server,
    operations::{PAGE, create},
};

const PARALLEL_JOINS: usize = 8;

/// For the news of the joins to pass.
const SETTLE_TIME: Duration = Duration::from_secs(1);

/// The gateway needs one digest to learn who is near whom.
const WARM_UP_MS: u64 = 2_000;

/// People go on this long after the measured time, so that what was sent in it can arrive.
const COOL_DOWN_MS: u64 = 2_000;

#[derive(clap::Args)]
pub struct Options {
    /// How many move their cursors, ten times a second
    #[arg(long, env = "ARTEL_PEOPLE", value_name = "N", default_value_t = 200, value_parser = value_parser!(u16).range(2..=5_000))]
    people: u16,
    /// How many of them also drag a shape, twenty steps a second
    #[arg(long, env = "ARTEL_DRAGGING", value_name = "N", default_value_t = 3)]
    dragging: u16,
    /// Where they look
    #[arg(long, env = "ARTEL_LAYOUT", value_enum, default_value = "spread")]
    layout: Layout,
    /// Add a viewer who never reads
    #[arg(long, env = "ARTEL_STALLED", value_parser = FalseyValueParser::new())]
    stalled: bool,
    /// How long to measure
    #[arg(long, env = "ARTEL_SECS", value_name = "N", default_value_t = 10, value_parser = value_parser!(u64).range(1..=300))]
    secs: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Layout {
    /// All at the same screenful
    Together,
    /// All over a canvas, about ten to a screenful
    Spread,
}

/// What everyone knows once all have joined. Times are in milliseconds from `start`.
struct Script {
    start: Instant,
    measured: std::ops::Range<u64>,
    /// By session. The first `dragging` drag.
    numbers: HashMap<u32, usize>,
    dragging: usize,
}

impl Script {
    fn at(&self, ms: u64) -> Instant {
        self.start + Duration::from_millis(ms)
    }
}

pub(crate) async fn run(server: &Server, options: &Options) -> Result<Figures> {
    let (people, dragging) = (usize::from(options.people), usize::from(options.dragging));
    ensure!(dragging <= people, "more cannot drag than there are people");
    rlimit::increase_nofile_limit(u64::from(options.people) + 256)?;
    let file = server.new_file("Benchmark: a full room").await?;
    let mut host = Client::open(server, &file).await?;
    let shapes = Vec::from_iter((1..=u32::from(options.dragging)).map(|n| Id::new(host.opened.session, n)));
    let look = json!({"type": "rectangle", "width": 120, "height": 80});
    host.edit(shapes.iter().map(|&shape| create(shape, PAGE, &look)).collect()).await?;
    let _stalled = options.stalled.then_some(host);

    let (script, mut numbers, mut running) = (watch::Sender::new(None), HashMap::default(), JoinSet::new());
    let mut joins = stream::iter(0..people).map(|_| Client::open(server, &file)).buffered(PARALLEL_JOINS);
    while let Some(client) = joins.try_next().await? {
        let number = numbers.len();
        numbers.insert(client.opened.session, number);
        let motion = Motion::new(number, people, options.layout);
        running.spawn(person::act(client, motion, shapes.get(number).copied(), script.subscribe()));
    }
    sleep(SETTLE_TIME).await;
    let measured = WARM_UP_MS..WARM_UP_MS + options.secs * 1000;
    let shared = Arc::new(Script { start: Instant::now(), measured, numbers, dragging });
    script.send_replace(Some(shared.clone()));

    let cpu_at = async |ms| {
        sleep_until(shared.at(ms)).await;
        anyhow::Ok((server.metrics().await?.get("cpu_seconds_total")?, Instant::now()))
    };
    let (before, after) = (cpu_at(shared.measured.start).await?, cpu_at(shared.measured.end).await?);
    let resident = server.metrics().await?.get("resident_bytes")?;
    // Their sockets stay open until all are done, since each one's leaving is news for the rest.
    let (seen, clients): (Vec<Seen>, Vec<Client>) =
        running.join_all().await.into_iter().collect::<Result<_>>()?;
    drop(clients);

    let mut figures = report(&seen, options.secs as f64);
    figures.number("server_cpu_percent", 100.0 * (after.0 - before.0) / (after.1 - before.1).as_secs_f64());
    figures.size("server_memory", resident);
    server.remove_file(&file).await?;
    Ok(figures)
}

fn report(viewers: &[Seen], secs: f64) -> Figures {
    let (mut figures, mut all) = (Figures::default(), Seen::default());
    for viewer in viewers {
        all.edits.merge(&viewer.edits);
        all.cursors_in_view.merge(&viewer.cursors_in_view);
        all.nearest_cursors.merge(&viewer.nearest_cursors);
        all.lateness.merge(&viewer.lateness);
    }
    figures.percentile("edit", 95, &all.edits);
    figures.percentile("nearest_cursor", 95, &all.nearest_cursors);
    figures.percentile("cursor_in_view", 95, &all.cursors_in_view);
    let most = |count: fn(&Seen) -> u64| viewers.iter().map(count).max().unwrap_or_default() as f64 / secs;
    figures.number("most_presence_messages_per_s", most(|seen| seen.presence_messages));
    figures.number("most_kb_per_s", most(|seen| seen.bytes) / 1024.0);
    let bytes: u64 = viewers.iter().map(|seen| seen.bytes).sum();
    figures.number("mean_kb_per_s", bytes as f64 / viewers.len() as f64 / secs / 1024.0);
    figures.count("not_delivered", viewers.iter().map(|seen| seen.not_delivered).sum());
    figures.percentile("generator_lateness", 95, &all.lateness);
    figures
}
