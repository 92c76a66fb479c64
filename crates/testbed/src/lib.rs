//! A cluster on this machine, for tests and for trying it: the services and the nodes as real processes on
//! 127.0.0.1, with their data in temporary folders. `ARTEL_SERVICES` lists the folders that hold the services'
//! programs, as `PATH` does. `cargo xtask test --cluster` installs them and sets it.

#![cfg(unix)]

mod cluster;
mod process;
mod service;

pub use cluster::{ADMIN_KEY, Cluster, Node, Services};
pub use process::Process;
pub use service::{AWS_KEY, BUCKET, Kind, Service};
