//! The state machines of live editing: client, gateway room, owner and presence relay.
//!
//! None has I/O, a clock, a task or randomness. Inputs and the time come in through methods and outputs
//! leave through `poll`, so the server and the simulator drive the same code.

mod client;
mod draft;
mod ledger;
mod owner;
mod relay;
mod replay;
mod room;
mod roster;
mod tick;

pub use client::{Client, ClientConfig, ClientOutput, Presence, Replica, StoredBatch};
pub use draft::Draft;
pub use owner::{Broadcast, Owner, OwnerConfig, OwnerOutput, StorageError, decode_operations};
pub use relay::Relay;
pub use replay::{Replay, indexes_of};
pub use room::{Identity, Reading, Room, RoomConfig, RoomOutput, Writing};
pub use roster::{Roster, State};

/// Lock ids and batch numbers stay below this, so that JavaScript holds them exactly.
pub const NUMBER_LIMIT: u64 = 1 << 53;

fn credit_for(submit: &artel_protocol::Submit) -> u64 {
    prost::Message::encoded_len(submit) as u64 + 256
}
