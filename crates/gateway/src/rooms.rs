//! The rooms of this gateway, shared between the sockets' tasks and the links from the hosts.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, RwLock},
};

use artel_meta::{Denied, Gate, Pass};
use artel_protocol::{Advice, Goodbye, Hello, Link, ToOwner, ToRelay};
use artel_sync::{Identity, Reading, Room, RoomOutput};
use tokio::{sync::Notify, time::Instant};

use crate::GatewayConfig;

/// Browsers answer a ping even in a hidden tab, whose timers may not run.
const PING_AFTER_MS: u64 = 10_000;
const DEAD_AFTER_MS: u64 = 25_000;

#[derive(Default)]
pub(crate) struct Signals {
    pub wake: Notify,
    /// Apart from `wake`, since the task may be stuck in a write.
    pub closing: Notify,
}

pub(crate) struct Seat {
    pub pass: Pass,
    pub heard_at: u64,
    pub owes_ping: bool,
    signals: Arc<Signals>,
}

pub(crate) struct State {
    pub room: Room,
    /// Boxed, since up to half of the table is empty.
    pub seats: HashMap<u64, Box<Seat>>,
}

struct Links {
    owners: Arc<dyn Link<ToOwner>>,
    relays: Arc<dyn Link<ToRelay>>,
    start: Instant,
}

pub(crate) struct SharedRoom {
    file: String,
    links: Arc<Links>,
    state: Mutex<State>,
}

pub(crate) struct Rooms {
    config: GatewayConfig,
    links: Arc<Links>,
    by_file: RwLock<HashMap<String, Arc<SharedRoom>>>,
}

impl SharedRoom {
    /// Gives the room an input and the time, and passes its outputs on in order.
    pub fn with<T>(&self, input: impl FnOnce(&mut State, u64) -> T) -> T {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let result = input(&mut state, self.links.start.elapsed().as_millis() as u64);
        while let Some(output) = state.room.poll() {
            match output {
                RoomOutput::Owner(message) => self.links.owners.send(&self.file, message),
                RoomOutput::Relay(message) => self.links.relays.send(&self.file, message),
                RoomOutput::Wake(id) => {
                    let Some(signals) = state.seats.get(&id).map(|seat| &seat.signals) else { continue };
                    signals.wake.notify_one();
                    if state.room.is_closing(id) {
                        signals.closing.notify_one();
                    }
                }
            }
        }
        result
    }
}

impl Rooms {
    pub fn new(
        owners: Arc<dyn Link<ToOwner>>,
        relays: Arc<dyn Link<ToRelay>>,
        config: GatewayConfig,
    ) -> Rooms {
        Rooms {
            config,
            links: Arc::new(Links { owners, relays, start: Instant::now() }),
            by_file: RwLock::default(),
        }
    }

    pub fn get(&self, file: &str) -> Option<Arc<SharedRoom>> {
        self.by_file.read().unwrap_or_else(PoisonError::into_inner).get(file).cloned()
    }

    pub fn join(&self, id: u64, pass: Pass, hello: &Hello, signals: Arc<Signals>) -> Arc<SharedRoom> {
        let mut by_file = self.by_file.write().unwrap_or_else(PoisonError::into_inner);
        let room = by_file.entry(pass.file.clone()).or_insert_with_key(|file| {
            let state =
                State { room: Room::new(self.config.number, self.config.room), seats: HashMap::new() };
            Arc::new(SharedRoom { file: file.clone(), links: self.links.clone(), state: Mutex::new(state) })
        });
        room.with(|state, now_ms| {
            state.room.join(
                id,
                Identity { session: pass.session, role: pass.role, user: pass.user.clone() },
                hello,
            );
            state.seats.insert(id, Seat { pass, heard_at: now_ms, owes_ping: false, signals }.into());
        });
        room.clone()
    }

    pub fn leave(&self, room: &SharedRoom, id: u64) {
        let mut by_file = self.by_file.write().unwrap_or_else(PoisonError::into_inner);
        let empty = room.with(|state, _| {
            state.seats.remove(&id);
            state.room.leave(id);
            state.room.is_empty()
        });
        if empty {
            by_file.remove(&room.file);
        }
    }

    /// Closes the sockets that have lost their access, are dead or are behind.
    pub fn sweep(&self, gate: &Gate) {
        self.each(|State { room, seats }, now_ms| {
            room.tick(now_ms);
            for (&id, seat) in seats {
                if room.reading(id, now_ms) != Reading::Now {
                    seat.heard_at = now_ms;
                }
                if let Err(denied) = gate.check(&seat.pass) {
                    room.close(id, goodbye_for(&denied));
                } else if now_ms - seat.heard_at > DEAD_AFTER_MS {
                    room.close(id, Goodbye::new(Advice::Retry, "this connection has gone silent"));
                } else if now_ms - seat.heard_at > PING_AFTER_MS {
                    seat.owes_ping = true;
                    seat.signals.wake.notify_one();
                }
            }
        });
    }

    pub fn close(&self, picks: impl Fn(u64) -> bool) {
        let goodbye = Goodbye::new(Advice::Retry, "the server is shutting down");
        self.each(|State { room, seats }, _| {
            seats.keys().filter(|&&id| picks(id)).for_each(|&id| room.close(id, goodbye.clone()))
        });
    }

    fn each(&self, input: impl Fn(&mut State, u64)) {
        let rooms: Vec<_> =
            self.by_file.read().unwrap_or_else(PoisonError::into_inner).values().cloned().collect();
        rooms.iter().for_each(|room| room.with(&input));
    }
}

pub(crate) fn goodbye_for(denied: &Denied) -> Goodbye {
    let advice = if matches!(denied, Denied::Stale) { Advice::Retry } else { Advice::Authenticate };
    Goodbye::new(advice, denied.to_string())
}
