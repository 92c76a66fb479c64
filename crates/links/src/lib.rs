//! Carries the messages between gateways and hosts when they are on different nodes, and moves files from
//! one host to another.

#![cfg(feature = "cluster")]

mod downlinks;
mod handover;
mod routes;
mod tls;
mod uplinks;
mod wire;

pub use downlinks::Downlinks;
pub use handover::{Claims, hand_over_files};
pub use tls::Tls;
pub use uplinks::Uplinks;
