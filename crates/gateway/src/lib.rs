//! Holds the clients' sockets: checks their tokens, passes their messages to owners and relays, and
//! copies frames back. The rules are in [`artel_sync::Room`].

mod rooms;
mod socket;

use std::{
    sync::{Arc, atomic::AtomicU64},
    time::Duration,
};

use artel_meta::Gate;
use artel_protocol::{Link, ToGateway, ToOwner, ToRelay};
pub use artel_sync::RoomConfig;
use axum::{extract::WebSocketUpgrade, response::Response};
use prometheus_client::{metrics::gauge::Gauge, registry::Registry};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::rooms::Rooms;

/// The library's default of 128 KiB would be most of an idle socket's memory.
const READ_BUFFER_BYTES: usize = 512;
const WRITE_BUFFER_BYTES: usize = 16 << 10;

const DRAIN_STEPS: u64 = 20;
const DRAIN_STEP: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Copy)]
pub struct GatewayConfig {
    /// Tells this gateway from the courier, which is 0. In a cluster, each host numbers its links itself.
    pub number: u32,
    /// One message from a client.
    pub message_bytes: usize,
    pub room: RoomConfig,
}

impl Default for GatewayConfig {
    fn default() -> GatewayConfig {
        GatewayConfig { number: 1, message_bytes: 1 << 20, room: RoomConfig::default() }
    }
}

struct Shared {
    gate: Gate,
    config: GatewayConfig,
    rooms: Rooms,
    last_socket: AtomicU64,
    open_sockets: Gauge,
    sockets: TaskTracker,
    stopping: CancellationToken,
}

#[derive(Clone)]
pub struct Gateway(Arc<Shared>);

impl Gateway {
    /// The hosts behind `owners` and `relays` must be given this gateway as their link back.
    pub fn start(
        gate: Gate,
        owners: Arc<dyn Link<ToOwner>>,
        relays: Arc<dyn Link<ToRelay>>,
        config: GatewayConfig,
        registry: &mut Registry,
    ) -> Gateway {
        let shared = Arc::new(Shared {
            gate,
            config,
            rooms: Rooms::new(owners, relays, config),
            last_socket: AtomicU64::new(0),
            open_sockets: Gauge::default(),
            sockets: TaskTracker::new(),
            stopping: CancellationToken::new(),
        });
        registry.register("open_sockets", "Sockets that have said hello", shared.open_sockets.clone());
        let gateway = Gateway(shared.clone());
        tokio::spawn(shared.stopping.clone().run_until_cancelled_owned(async move {
            loop {
                tokio::time::sleep(Duration::from_secs(1)).await;
                shared.rooms.sweep(&shared.gate);
            }
        }));
        gateway
    }

    pub fn upgrade(&self, request: WebSocketUpgrade) -> Response {
        let shared = self.0.clone();
        request
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(WRITE_BUFFER_BYTES)
            .max_message_size(shared.config.message_bytes)
            .max_frame_size(shared.config.message_bytes)
            .on_upgrade(move |socket| {
                shared.sockets.clone().track_future(socket::serve(shared, socket.into()))
            })
    }

    pub fn open_sockets(&self) -> u64 {
        self.0.open_sockets.get().unsigned_abs()
    }

    /// Closes the sockets a share at a time, so that their clients do not all reach the next gateway at once.
    pub async fn drain(&self) {
        self.0.stopping.cancel();
        for step in 0..DRAIN_STEPS {
            self.0.rooms.close(|socket| socket % DRAIN_STEPS == step);
            tokio::time::sleep(DRAIN_STEP).await;
        }
        self.shutdown().await;
    }

    /// Call it after the owners have shut down, so that clients hear what was saved.
    pub async fn shutdown(&self) {
        self.0.stopping.cancel();
        self.0.rooms.close(|_| true);
        self.0.sockets.close();
        self.0.sockets.wait().await;
    }
}

impl Link<ToGateway> for Gateway {
    fn send(&self, file: &str, message: ToGateway) {
        if let Some(room) = self.0.rooms.get(file) {
            room.with(|state, now_ms| state.room.from_host(message, now_ms));
        }
    }
}
