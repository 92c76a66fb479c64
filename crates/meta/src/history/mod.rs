//! Versions, branches, search, and what retention and backups keep track of.

mod backup;
mod branches;
mod chores;
mod retention;
mod search;
mod versions;

pub use branches::{Branch, MergeBase};
pub use chores::Chore;
pub use retention::{StoredState, UnusedBlob};
pub use search::{Hit, HitKind, Phrase};
pub use versions::{NewVersion, Version, VersionKind};
