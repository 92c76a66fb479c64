//! Whether work on a large file holds up a small one.

use std::{collections::VecDeque, time::Duration};

use anyhow::Result;
use artel_document::Id;
use serde_json::json;
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep, sleep_until},
};

use crate::{
    Client, Figures, Server,
    figures::Delays,
    large::{edit_each, leave, visit},
    operations::{PAGE, create, drag},
};

const EDITORS: u32 = 3;
const EDIT_INTERVAL: Duration = Duration::from_millis(50);
const QUIET_TIME: Duration = Duration::from_secs(3);

const PHASES: [&str; 3] = ["quiet", "loading", "checkpointing"];

pub(crate) async fn run(server: &Server, file: &str) -> Result<Figures> {
    let small = server.new_file("Benchmark: the small neighbour").await?;
    let (phase, mut editors) = (watch::Sender::new(0), JoinSet::new());
    for number in 0..EDITORS {
        let mut client = Client::open(server, &small).await?;
        let shape = Id::new(client.opened.session, 1);
        client.edit(vec![create(shape, PAGE, &json!({"type": "rectangle"}))]).await?;
        let first = Instant::now() + EDIT_INTERVAL * number / EDITORS;
        editors.spawn(keep_dragging(client, shape, first, phase.subscribe()));
    }
    let mut figures = Figures::default();
    sleep(QUIET_TIME).await;

    let start = Instant::now();
    phase.send_replace(1);
    let (mut client, objects) = visit(server, file).await?;
    edit_each(&mut client, &objects).await?;
    let loaded = start.elapsed();
    phase.send_replace(2);
    leave(server, file, client).await?;
    phase.send_replace(PHASES.len());
    figures.time("loading", loaded);
    figures.time("checkpointing", start.elapsed() - loaded);

    let mut delays = <[Delays; 3]>::default();
    for editor in editors.join_all().await {
        delays.iter_mut().zip(&editor?).for_each(|(all, one)| all.merge(one));
    }
    for (name, delays) in PHASES.into_iter().zip(&delays) {
        figures.percentile(name, 50, delays);
        figures.percentile(name, 99, delays);
        figures.count(&format!("{name}_edits"), delays.len());
    }
    server.remove_file(&small).await?;
    Ok(figures)
}

/// Sends on time whatever the server does. Returns the times from due to saved, by phase.
async fn keep_dragging(
    mut client: Client,
    shape: Id,
    mut due: Instant,
    phase: watch::Receiver<usize>,
) -> Result<[Delays; 3]> {
    let (mut delays, mut unsaved) = (<[Delays; 3]>::default(), VecDeque::new());
    loop {
        let now_in = *phase.borrow();
        if now_in == PHASES.len() && unsaved.is_empty() {
            return client.check_refusals().map(|()| delays);
        }
        tokio::select! {
            () = sleep_until(due), if now_in < PHASES.len() => {
                let batch = client.submit(drag(shape, PAGE, [client.sent as f64 * 1.37; 2]));
                unsaved.push_back((batch, due, now_in));
                due += EDIT_INTERVAL;
            }
            message = client.receive() => drop(message?),
        }
        while let Some((_, due, phase)) = unsaved.pop_front_if(|(batch, ..)| *batch <= client.progress.saved)
        {
            delays[phase].record(due.elapsed());
        }
    }
}
