//! A design file: a tree of objects, the rules that turn operations into effects, and its chunks.
//! Nothing here knows of users or connections.

mod builder;
mod check;
pub mod chunk;
mod edit;
mod hash;
pub mod history;
mod index;
mod limits;
mod pages;
mod partition;
mod position;
mod props;
mod reason;
mod siblings;
mod tree;
mod value;

pub use artel_protocol::{Id, Property as Prop, Reason};
pub use builder::Builder;
pub use edit::{Edit, Outcome};
pub use hash::Hash;
pub use index::{Index, decode_runs, encode_partitions, id_runs};
pub use limits::Limits;
pub use partition::Partition;
pub use position::Position;
pub use reason::{reason_message, reason_name};
pub use tree::{Document, Object};
pub use value::{FORBIDDEN_KEY, Value, ValueRef};

/// Stored or received data that contradicts itself.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Damaged(pub String);

impl From<prost::DecodeError> for Damaged {
    fn from(error: prost::DecodeError) -> Damaged {
        Damaged(error.to_string())
    }
}

/// Refuses what a later release wrote, which this one would misread.
pub fn check_format_version(what: &str, version: u32) -> Result<(), Damaged> {
    match version {
        artel_protocol::FORMAT_VERSION => Ok(()),
        _ => Err(Damaged(format!(
            "{what} has format version {version}, and this release reads version {}",
            artel_protocol::FORMAT_VERSION
        ))),
    }
}
