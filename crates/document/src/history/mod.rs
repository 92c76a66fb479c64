//! Compares, restores and merges stored states of a file, and tells which blobs they need.
//! A state is a manifest. Its blobs come through [`Source`], so there is no I/O here.

mod diff;
mod merge;
mod needs;
mod plan;
mod stored;

use std::collections::BTreeSet;

use artel_protocol::{Manifest, Operation};
use bytes::Bytes;
pub use diff::{Change, ChangeKind, Changes, diff};
pub use merge::{Conflict, ConflictKind, Resolutions, Side};
pub use needs::{Fate, Needs};
pub use stored::Stored;

use self::{
    diff::Difference,
    plan::{Guard, State, Target},
};
use crate::{Damaged, Document, Hash, Id, Limits, Reason};

/// Gives the content of an index or a chunk.
pub trait Source {
    type Error: From<Damaged>;

    fn read(&self, hash: Hash) -> Result<Bytes, Self::Error>;
}

/// A batch with conditions at its head, or the limit that it would pass. It is empty if nothing is to change.
pub type Batch = Result<Vec<Operation>, Reason>;

/// The batch that makes `present` exactly `version`. Its conditions are on the tree alone, so that
/// someone who keeps dragging or typing cannot hold it up.
pub fn restore<S: Source>(
    source: &S,
    present: &Manifest,
    version: &Manifest,
    limits: &Limits,
) -> Result<Batch, S::Error> {
    let (present, version) = (Stored::new(source, present)?, Stored::new(source, version)?);
    let difference = Difference::between(&present, &version)?;
    let target: Target =
        difference.ids.iter().map(|&id| (id, difference.after.get(id).map(State::of))).collect();
    let document = present.pages(&difference.pages())?;
    Ok(plan::batch(document, target, Guard::Tree, &room_for(limits, &present, &difference.pages())))
}

/// The three states that a merge is between.
#[derive(Clone, Copy)]
pub struct Fork<'a> {
    /// The last state that the other two had in common.
    pub base: &'a Manifest,
    pub main: &'a Manifest,
    pub branch: &'a Manifest,
}

pub struct Merged {
    /// What the other side has done since the base.
    pub changes: Changes,
    pub conflicts: Vec<Conflict>,
    /// `None` while a conflict is open.
    pub batch: Option<Batch>,
}

/// Brings to the side `into` what the other has changed. The batch is refused if anything that it would
/// overwrite has changed by then.
pub fn merge<S: Source>(
    source: &S,
    fork: Fork<'_>,
    into: Side,
    resolutions: &Resolutions,
    limits: &Limits,
) -> Result<Merged, S::Error> {
    let stored = |side| Stored::new(source, if side == Side::Main { fork.main } else { fork.branch });
    let (base, ours, theirs) = (Stored::new(source, fork.base)?, stored(into)?, stored(into.other())?);
    let difference = Difference::between(&base, &theirs)?;

    // A page that we have deleted may have to come back whole.
    let (our_list, their_list) = (ours.pages(&Default::default())?, theirs.pages(&Default::default())?);
    let only_in = |one: &Document, other: &Document| -> Vec<Id> {
        one.children(Id::ROOT).iter().copied().filter(|&page| !is_page(other, page)).collect()
    };
    let mut pages = difference.pages();
    pages.extend(only_in(&their_list, &our_list));
    let their_document = theirs.pages(&pages)?;

    // We may have moved their objects anywhere. What is left of a deleted page needs a page to go to.
    let layers = their_document.objects().filter(|object| object.parent() != Id::ROOT);
    let ids: BTreeSet<Id> = layers.map(|object| object.id).chain(difference.ids.iter().copied()).collect();
    pages.extend(our_list.children(Id::ROOT).iter().filter(|page| ids.contains(page)));
    pages.extend(ours.pages_holding(ids)?);
    let page_changed = difference.ids.iter().any(|&id| is_page(&difference.before, id));
    if page_changed || !only_in(&their_list, &our_list).is_empty() {
        match merge::common_page(&our_list, &their_list) {
            Some(page) => _ = pages.insert(page),
            None => pages.extend(our_list.children(Id::ROOT)),
        }
    }
    let our_document = ours.pages(&pages)?;

    let (target, conflicts) = merge::run(&difference, &our_document, &their_document, into, resolutions);
    let settled = conflicts.iter().all(|conflict| conflict.resolution.is_some());
    let limits = room_for(limits, &ours, &pages);
    let batch = settled.then(|| plan::batch(our_document, target, Guard::Values, &limits));
    Ok(Merged { changes: difference.describe(), conflicts, batch })
}

fn is_page(document: &Document, id: Id) -> bool {
    document.get(id).is_some_and(|object| object.parent() == Id::ROOT)
}

/// The limits for a document that holds only `pages` of the file.
fn room_for<S: Source>(limits: &Limits, file: &Stored<'_, S>, pages: &stored::Pages) -> Limits {
    Limits { file_bytes: limits.file_bytes.saturating_sub(file.bytes_outside(pages)), ..*limits }
}
