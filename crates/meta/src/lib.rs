//! Everything about files that is not their content: people, teams, access, comments and events.
//! The types that it returns are the ones that the HTTP API shows.

#[macro_use]
mod db;

mod checkpoints;
mod events;
mod feed;
mod gate;
mod values;

pub use db::{Error, Meta};
pub use events::Event;
pub use feed::{Scope, Topic};
pub use gate::{Denied, Gate, Pass, Standing};
pub use values::{Page, Paging, Role, Time, new_id, new_secret};
