//! Runs owners and presence relays, and gives them storage, time and links to the gateways.

mod clock;
mod courier;
mod drawing;
mod files;
mod first_page;
mod gateways;
mod history;
mod host;
mod loading;
mod placement;
mod relays;
mod snapshot;
mod task;

pub use artel_store::Error;
pub use artel_sync::{Broadcast, OwnerConfig};
pub use courier::{Courier, Saved, SubmitError};
pub use files::{Files, NewFile};
pub use history::{Chunks, Verified, decode_manifest, without_history};
pub use host::{Host, HostConfig};
pub use placement::{Placement, Tenure};
pub use relays::Relays;
pub use snapshot::Snapshot;

/// An error with its sources, which name paths and so belong only in the log.
fn chain(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
