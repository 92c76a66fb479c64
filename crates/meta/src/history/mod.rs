//! Versions, branches, search, and what retention and backups keep track of.

mod backup;
mod branches;
mod chores;
mod retention;
mod search;
mod versions;

use std::time::Duration;

pub use branches::{Branch, MergeBase};
pub use chores::Chore;
pub use retention::{StoredState, UnusedBlob};
pub use search::{Hit, HitKind, Phrase};
pub use versions::{NewVersion, Version, VersionKind};

use crate::Time;

impl Time {
    pub fn plus(self, time: Duration) -> Time {
        Time(self.0.saturating_add(time.as_millis().try_into().unwrap_or(i64::MAX)))
    }

    pub fn minus(self, time: Duration) -> Time {
        Time(self.0.saturating_sub(time.as_millis().try_into().unwrap_or(i64::MAX)))
    }

    /// Since 1970.
    pub fn millis(self) -> u64 {
        self.0.max(0).unsigned_abs()
    }
}
