//! Wire and stored messages, generated from `proto/`.

mod shorthand;

include!(concat!(env!("OUT_DIR"), "/artel.rs"));

/// Sent in every hello and welcome.
pub const WIRE_VERSION: u32 = 1;

/// Written into every journal entry, manifest, index and chunk.
pub const FORMAT_VERSION: u32 = 1;

/// A branch's id is that of its main file, this, and a part of its own. So the blobs, session numbers and
/// access that the two share are found without a look-up.
pub const BRANCH_SEPARATOR: char = '_';

/// The id of a branch's main file. Any other file is its own.
pub fn main_of(file: &str) -> &str {
    file.split_once(BRANCH_SEPARATOR).map_or(file, |(main, _)| main)
}

/// Carries one role's messages about a file to another role, in order. Sending never waits: what
/// may be in flight is bounded by the gateway's credit and queues.
pub trait Link<M>: Send + Sync {
    fn send(&self, file: &str, message: M);
}
