//! A deterministic simulator. From one seed it drives the real client, room, owner and relay state machines
//! through a workload and faults, checks the guarantees throughout, then heals everything and compares.

mod action;
mod clients;
mod collector;
mod faults;
mod history;
mod hosts;
mod model;
mod network;
mod oracle;
mod setup;
mod storage;
mod tally;
mod trace;
mod workload;
mod world;

pub use action::Action;
pub use setup::Setup;
pub use tally::{Event, Tally};
pub use world::World;

pub struct Run {
    pub tally: Tally,
    /// JSON lines, if they were asked for.
    pub trace: Vec<String>,
}

/// Panics if a guarantee is broken.
pub fn simulate(seed: u64, steps: usize, traced: bool) -> Run {
    let mut world = World::new(Setup { traced, ..Setup::from_seed(seed) });
    (0..steps).for_each(|_| world.step());
    world.heal();
    world.check_converged();
    Run { trace: world.take_trace(), tally: world.tally }
}
