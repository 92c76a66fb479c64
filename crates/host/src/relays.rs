//! One task for the presence relays of all files.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use artel_protocol::{Link, ToGateway, ToRelay};
use artel_sync::Relay;
use prometheus_client::{metrics::gauge::Gauge, registry::Registry};
use tokio::{sync::mpsc, time::sleep_until};

use crate::{
    clock::{instant_at, now_ms},
    gateways::Gateways,
};

#[derive(Clone)]
pub struct Relays {
    /// Bounded by the rate at which gateways read their sockets.
    inbox: mpsc::UnboundedSender<(String, ToRelay)>,
    gateways: Gateways,
}

impl Relays {
    pub fn start(presence_bytes: usize, registry: &mut Registry) -> Relays {
        let files = Gauge::default();
        registry.register("relayed_files", "Files whose presence is relayed here", files.clone());
        let (inbox, messages) = mpsc::unbounded_channel();
        let gateways = Gateways::default();
        tokio::spawn(run(messages, gateways.clone(), presence_bytes, files));
        Relays { inbox, gateways }
    }

    pub fn attach(&self, gateway: u32, link: Arc<dyn Link<ToGateway>>) {
        self.gateways.attach(gateway, link);
    }

    pub fn detach(&self, gateway: u32) {
        self.gateways.detach(gateway);
    }
}

impl Link<ToRelay> for Relays {
    fn send(&self, file: &str, message: ToRelay) {
        // The task ends only with the runtime.
        let _ = self.inbox.send((file.to_owned(), message));
    }
}

async fn run(
    mut messages: mpsc::UnboundedReceiver<(String, ToRelay)>,
    gateways: Gateways,
    presence_bytes: usize,
    files: Gauge,
) {
    let mut relays = HashMap::<String, Relay>::new();
    let mut ticks = BTreeSet::<(u64, String)>::new();
    let mut timer = std::pin::pin!(sleep_until(instant_at(0)));
    loop {
        files.set(relays.len() as i64);
        let next_tick = ticks.first().map(|(at, _)| instant_at(*at));
        if let Some(at) = next_tick.filter(|&at| at != timer.deadline()) {
            timer.as_mut().reset(at);
        }
        let file = tokio::select! {
            message = messages.recv() => {
                let Some((file, message)) = message else { return };
                relays.entry(file.clone()).or_insert_with(|| Relay::new(presence_bytes)).handle(message);
                file
            }
            () = &mut timer, if next_tick.is_some() => {
                ticks.pop_first().map(|(_, file)| file).unwrap_or_default()
            }
        };
        let Some(relay) = relays.get_mut(&file) else { continue };
        let due = relay.flush(now_ms());
        while let Some((gateway, message)) = relay.poll() {
            gateways.send(gateway, &file, message);
        }
        if relay.is_empty() {
            relays.remove(&file);
        } else if let Some(due) = due {
            ticks.insert((due, file));
        }
    }
}
