//! What a seed decides before the first step.

use artel_document::Limits;
use artel_sync::{Broadcast, ClientConfig, OwnerConfig, RoomConfig};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

#[derive(Debug, Clone, Copy)]
pub struct Setup {
    pub seed: u64,
    pub clients: usize,
    pub owner: OwnerConfig,
    pub room: RoomConfig,
    pub client: ClientConfig,
    pub chunk_bytes: u64,
    /// The chance that a step is a fault.
    pub fault_rate: f64,
    /// The chance that a storage call fails.
    pub storage_failure_rate: f64,
    /// The chance that a step also takes a version, restores, merges or collects.
    pub history_rate: f64,
    /// How long the collector spares a blob that nothing needs.
    pub grace_ms: u64,
    /// The most messages that move in one step. With few, there are many races.
    pub pace: usize,
    pub traced: bool,
}

impl Setup {
    /// The product's defaults, and no faults.
    pub fn calm(clients: usize) -> Setup {
        Setup {
            seed: 0,
            clients,
            owner: OwnerConfig::default(),
            room: RoomConfig::default(),
            client: ClientConfig::default(),
            chunk_bytes: artel_document::chunk::TARGET_BYTES,
            fault_rate: 0.0,
            storage_failure_rate: 0.0,
            history_rate: 0.0,
            grace_ms: 10_000,
            pace: 10,
            traced: false,
        }
    }

    pub fn from_seed(seed: u64) -> Setup {
        let random = &mut ChaCha8Rng::seed_from_u64(!seed);
        let Setup { mut owner, mut room, mut client, .. } = Setup::calm(0);
        owner.broadcast = pick(random, &[Broadcast::Saved, Broadcast::Early]);
        owner.inline_bytes = pick(random, &[120, 400, owner.inline_bytes]);
        owner.unsaved_bytes = pick(random, &[1, 600, owner.unsaved_bytes]);
        owner.checkpoint_ms = pick(random, &[1_500, 8_000, owner.checkpoint_ms]);
        owner.checkpoint_bytes = pick(random, &[1_500, owner.checkpoint_bytes]);
        owner.idle_ms = pick(random, &[0, owner.idle_ms]);
        owner.cold_ms = pick(random, &[0, 2_000, owner.cold_ms]);
        owner.crowd = pick(random, &[1, owner.crowd]);
        room.crowd = pick(random, &[1, room.crowd]);
        if random.random_bool(0.3) {
            owner.limits = Limits {
                key_bytes: 12,
                value_bytes: 40,
                value_nesting: 2,
                properties: 5,
                tree_depth: 4,
                position_bytes: 2,
                file_bytes: 1_000,
                batch_bytes: 400,
            };
        }
        room.queue_bytes = pick(random, &[500, room.queue_bytes]);
        room.queue_ms = pick(random, &[1_000, room.queue_ms]);
        room.batches_per_second = pick(random, &[3, room.batches_per_second]);
        room.credit_bytes = pick(random, &[600, room.credit_bytes]);
        client.batch_weight = pick(random, &[250, client.batch_weight]);
        client.window_batches = pick(random, &[2, client.window_batches]);
        client.window_weight = pick(random, &[300, client.window_weight]);
        client.undo_steps = pick(random, &[3, client.undo_steps]);
        client.waiting_entries = pick(random, &[40, client.waiting_entries]);
        Setup {
            seed,
            clients: random.random_range(1..=6),
            owner,
            room,
            client,
            chunk_bytes: pick(random, &[200, 10_000]),
            fault_rate: pick(random, &[0.01, 0.04, 0.1]),
            storage_failure_rate: pick(random, &[0.0, 0.03, 0.2]),
            pace: pick(random, &[5, 12, 30]),
            history_rate: pick(random, &[0.0, 0.03, 0.12]),
            grace_ms: pick(random, &[2_000, 8_000]),
            traced: false,
        }
    }
}

pub(crate) fn pick<T: Clone>(random: &mut ChaCha8Rng, options: &[T]) -> T {
    options.choose(random).expect("there is an option").clone()
}
