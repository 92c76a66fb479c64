//! Which nodes are alive, and which of them owns each file. etcd keeps both, under each node's lease.
//!
//! None of this keeps data safe: the journal's lock does. It only keeps two owners from taking turns at
//! shutting each other out.

#![cfg(feature = "cluster")]

mod directory;
mod node;
mod router;

pub use directory::{Directory, Error};
pub use node::{Node, Nodes, Phase, Role};
pub use router::{Claim, Router};
