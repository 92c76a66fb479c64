//! Wire and stored messages, generated from `proto/`.

mod shorthand;

include!(concat!(env!("OUT_DIR"), "/artel.rs"));

/// Sent in every hello and welcome.
pub const WIRE_VERSION: u32 = 1;

/// Written into every journal entry, manifest and chunk.
pub const FORMAT_VERSION: u32 = 1;

/// Carries one role's messages about a file to another role, in order. Sending never waits: what
/// may be in flight is bounded by the gateway's credit and queues.
pub trait Link<M>: Send + Sync {
    fn send(&self, file: &str, message: M);
}
