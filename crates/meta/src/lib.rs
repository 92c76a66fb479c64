//! Everything about files that is not their content: people, teams, access, comments and events.
//! The types that it returns are the ones that the HTTP API shows.

#[macro_use]
mod db;

mod access;
mod arrivals;
mod checkpoints;
mod credentials;
mod events;
mod feed;
mod files;
mod gate;
mod history;
mod holds;
mod inbox;
mod letters;
mod links;
mod media;
mod members;
mod moving;
mod people;
mod sessions;
mod sweep;
mod teams;
mod threads;
mod thumbnails;
mod values;

pub use access::{Access, Level};
pub use arrivals::{ArrivedComment, ArrivedThread};
pub use credentials::{Caller, Issued, Key, NewGrant, Proof};
pub use db::{Error, Meta};
pub use events::{Delivered, Event, LoggedEvent};
pub use feed::Topic;
pub use files::{File, FileFilter, Home};
pub use gate::{Denied, Gate, Pass, Standing};
pub use history::{
    Branch, Chore, Hit, HitKind, MergeBase, NewVersion, Phrase, StoredState, UnusedBlob, Version, VersionKind,
};
pub use holds::Hold;
pub use inbox::{Notice, Notification, NotificationKind};
pub use letters::{Letter, QueuedLetter};
pub use links::{Link, Redeemer};
pub use media::{Asset, Font};
pub use members::{Member, Via};
pub use people::{Account, AccountChange, Person, PersonKind};
pub use sessions::{Binding, Lease, RequestKey, SESSION_NUMBERS};
pub use teams::{Project, Team, TeamMember, TeamRole};
pub use threads::{Anchor, COMMENTS_PER_THREAD, Comment, NewComment, Point, Thread};
pub use thumbnails::ThumbnailTask;
pub use values::{Page, Paging, Role, Time, new_id, new_secret};
