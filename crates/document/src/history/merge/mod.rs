//! The three-way merge. "Ours" is the side that is changed, and "theirs" the one whose changes it takes.
//!
//! Properties and places are merged first, in a tree that still has everything that either side deleted.
//! Then that tree's cycles are undone, and only then does anything leave it.

mod conflict;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

pub use conflict::{Conflict, ConflictKind, Resolutions, Side};

use super::{
    diff::{Difference, differing_keys, has_moved, value_of},
    plan::{State, Target},
};
use crate::{Document, Id, Object};

const COORDINATES: [&str; 2] = ["x", "y"];

struct Merger<'a> {
    difference: &'a Difference,
    ours: &'a Document,
    theirs: &'a Document,
    us: Side,
    resolutions: &'a Resolutions,
    /// The objects that differ from ours.
    states: BTreeMap<Id, State>,
    /// What one side has deleted and the other has, with the side that deleted it.
    deleted: BTreeMap<Id, Side>,
    /// Those of `deleted` that the other side has changed.
    edited: BTreeSet<Id>,
    conflicts: Vec<Conflict>,
}

/// An open conflict goes our way, so that those that follow from it are found too.
pub(super) fn run(
    difference: &Difference,
    ours: &Document,
    theirs: &Document,
    us: Side,
    resolutions: &Resolutions,
) -> (Target, Vec<Conflict>) {
    let (states, deleted, edited, conflicts) = Default::default();
    let mut merger = Merger { difference, ours, theirs, us, resolutions, states, deleted, edited, conflicts };
    for &id in difference.ids.iter().filter(|&&id| id != Id::ATTIC) {
        merger.take_change(id);
    }
    for object in theirs.descendants(Id::ROOT).filter(|object| object.id != Id::ATTIC) {
        if ours.get(object.id).is_none() && !merger.states.contains_key(&object.id) {
            merger.deleted.insert(object.id, us);
        }
    }
    merger.undo_cycles();
    merger.settle_deletions();
    merger.lift_orphans();
    merger.part_positions();

    let Merger { states, deleted, conflicts, .. } = merger;
    let mut target: Target = states.into_iter().map(|(id, state)| (id, Some(state))).collect();
    target.extend(deleted.into_keys().map(|id| (id, None)));
    target.retain(|&id, state| *state != ours.get(id).map(State::of));
    (target, conflicts)
}

/// The first page that is visible on both sides, and so after any merge.
pub(super) fn common_page(ours: &Document, theirs: &Document) -> Option<Id> {
    ours.visible_pages().map(|page| page.id).find(|&id| theirs.get(id).is_some_and(Object::is_visible_page))
}

fn is_same(a: Object<'_>, b: Object<'_>) -> bool {
    !has_moved(a, b) && differing_keys(Some(a), b).is_empty()
}

impl<'a> Merger<'a> {
    fn side(&self, side: Side) -> &'a Document {
        if side == self.us { self.ours } else { self.theirs }
    }

    /// The object as it will be, to be changed. It must be on one of the sides.
    fn state(&mut self, object: Object<'_>) -> &mut State {
        let ours = self.ours.get(object.id);
        self.states.entry(object.id).or_insert_with(|| State::of(ours.unwrap_or(object)))
    }

    /// Coordinates mean nothing under another parent, so they go with it.
    fn take_place(&mut self, from: Object<'_>, with_coordinates: bool) {
        let state = self.state(from);
        (state.parent, state.position) = (from.parent(), from.position().clone());
        for key in COORDINATES.into_iter().filter(|_| with_coordinates) {
            state.set(key, value_of(Some(from), key));
        }
    }

    fn take_change(&mut self, id: Id) {
        let (base, them) = (self.difference.before.get(id), self.us.other());
        match (base, self.ours.get(id), self.difference.after.get(id)) {
            (None, None, Some(theirs)) => _ = self.state(theirs),
            (Some(base), None, Some(theirs)) => self.edited.extend((!is_same(base, theirs)).then_some(id)),
            (Some(base), Some(ours), None) => {
                self.deleted.insert(id, them);
                self.edited.extend((!is_same(base, ours)).then_some(id));
            }
            (_, Some(ours), Some(theirs)) if ours.kind() != theirs.kind() => {
                let untouched = base.is_some_and(|base| is_same(base, ours));
                if untouched || self.decide(ConflictKind::Type, id, &[id]) == them {
                    self.states.insert(id, State::of(theirs));
                }
            }
            (_, Some(ours), Some(theirs)) => self.take_fields(base, ours, theirs),
            (_, _, None) => {}
        }
    }

    fn take_fields(&mut self, base: Option<Object<'_>>, ours: Object<'_>, theirs: Object<'_>) {
        let (id, them) = (ours.id, self.us.other());
        let reparented = ours.parent() != theirs.parent();
        let differ = |a: Option<Object<'_>>, b: Object<'_>| {
            let shifted = |key: &str| !value_of(a, key).same_as(value_of(Some(b), key));
            a.is_none_or(|a| has_moved(a, b)) || (reparented && COORDINATES.into_iter().any(shifted))
        };
        let contested = base.is_some() || reparented;
        if differ(base, theirs)
            && differ(Some(ours), theirs)
            && (!differ(base, ours) || (contested && self.decide(ConflictKind::Place, id, &[id]) == them))
        {
            self.take_place(theirs, reparented);
        }
        for key in differing_keys(base, theirs) {
            let [was, here, there] = [base, Some(ours), Some(theirs)].map(|object| value_of(object, key));
            if here.same_as(there) || (reparented && COORDINATES.contains(&key)) {
                continue;
            }
            if here.same_as(was) || self.decide(ConflictKind::Property(key.into()), id, &[id]) == them {
                self.state(ours).set(key, there);
            }
        }
    }
}
