//! Makes a valid tree of merged places: no cycle, no orphan, a visible page, and no position used twice.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{COORDINATES, ConflictKind, Merger, Side, common_page};
use crate::{
    Id, Object, Position, Value, ValueRef,
    history::{diff::value_of, plan::State},
};

/// Deleted objects that hang together, under the highest of them.
type Groups = BTreeMap<Id, Vec<Id>>;

impl<'a> Merger<'a> {
    fn object(&self, id: Id) -> Option<Object<'a>> {
        self.ours.get(id).or(self.theirs.get(id))
    }

    fn parent(&self, id: Id) -> Id {
        let state = self.states.get(&id).map(|state| state.parent);
        state.or(self.object(id).map(Object::parent)).unwrap_or(Id::ROOT)
    }

    fn value(&self, id: Id, key: &str) -> ValueRef<'_> {
        self.states.get(&id).map_or(value_of(self.object(id), key), |state| state.get(key))
    }

    /// Our tree has no cycle, so each passes through an object that has its place from them.
    fn cycles(&self) -> Vec<Vec<Id>> {
        let (mut reached_from, mut cycles) = (HashMap::default(), Vec::new());
        for &start in self.states.keys().chain(self.deleted.keys()) {
            let (mut path, mut at) = (Vec::new(), start);
            while at != Id::ROOT && !reached_from.contains_key(&at) {
                reached_from.insert(at, start);
                path.push(at);
                at = self.parent(at);
            }
            cycles.extend(path.iter().position(|&id| id == at).map(|index| path.split_off(index)));
        }
        cycles
    }

    pub(super) fn undo_cycles(&mut self) {
        // An object is put back once at most, or resolutions that disagree could go on for ever.
        let mut settled = BTreeSet::new();
        loop {
            let cycles = self.cycles();
            if cycles.is_empty() {
                return;
            }
            for mut cycle in cycles {
                cycle.sort_unstable();
                let winner = self.decide(ConflictKind::Cycle, cycle[0], &cycle);
                let there = cycle.iter().filter_map(|&id| self.side(winner).get(id));
                let there = there.filter(|object| object.parent() != Id::ROOT);
                let astray: Vec<_> = there
                    .filter(|object| object.parent() != self.parent(object.id) && settled.insert(object.id))
                    .collect();
                if let Some(object) = self.object(cycle[0]).filter(|_| astray.is_empty()) {
                    self.state(object).parent = common_page(self.ours, self.theirs).unwrap_or(Id::ATTIC);
                }
                astray.into_iter().for_each(|object| self.take_place(object, true));
            }
        }
    }

    /// The objects that stay, and whose parent is deleted.
    fn orphans(&self) -> BTreeSet<Id> {
        let children = self.deleted.keys().flat_map(|&id| self.ours.children(id));
        let is_orphan =
            |id: &Id| !self.deleted.contains_key(id) && self.deleted.contains_key(&self.parent(*id));
        children.chain(self.states.keys()).copied().filter(is_orphan).collect()
    }

    fn top_of(&self, mut id: Id) -> Id {
        while self.deleted.get(&self.parent(id)) == self.deleted.get(&id) {
            id = self.parent(id);
        }
        id
    }

    /// A deleted subtree goes or stays as a whole.
    pub(super) fn settle_deletions(&mut self) {
        let (mut groups, mut touched) = (Groups::new(), Groups::new());
        for &id in self.deleted.keys() {
            let top = self.top_of(id);
            groups.entry(top).or_default().push(id);
            if self.edited.contains(&id) {
                touched.entry(top).or_default().push(id);
            }
        }
        for orphan in self.orphans() {
            touched.entry(self.top_of(self.parent(orphan))).or_default().push(orphan);
        }
        for (top, involved) in touched {
            let by = self.deleted[&top];
            if self.decide(ConflictKind::DeletedBy(by), top, &involved) != by {
                self.keep(&groups[&top], by.other());
            }
        }
        if self.first_visible_page().is_none() {
            let first = |side| self.side(side).visible_pages().next();
            let pages: Vec<Id> =
                [Side::Main, Side::Branch].into_iter().filter_map(first).map(|p| p.id).collect();
            let winner = self.decide(ConflictKind::LastPage, pages[0], &pages);
            let Some(page) = self.side(winner).visible_pages().next() else { return };
            self.keep(groups.get(&page.id).map_or(&[], Vec::as_slice), winner);
            match self.parent(page.id) {
                Id::ROOT => self.state(page).set("hidden", value_of(Some(page), "hidden")),
                // The other side had made a layer of it.
                _ => _ = self.states.insert(page.id, State::of(page)),
            }
        }
    }

    /// Deleting had sent the components among their children to the hidden page. They come back too.
    fn keep(&mut self, group: &[Id], keeper: Side) {
        let document = self.side(keeper);
        for object in group.iter().filter_map(|&id| document.get(id)) {
            self.deleted.remove(&object.id);
            self.state(object);
            for child in document.children(object.id).iter().filter_map(|&id| document.get(id)) {
                let above = std::iter::successors(Some(object.id), |&id| Some(self.parent(id)));
                let is_above = above.take_while(|&id| id != Id::ROOT).any(|id| id == child.id);
                if self.parent(child.id) == Id::ATTIC && !is_above {
                    self.take_place(child, true);
                }
            }
        }
    }

    fn first_visible_page(&self) -> Option<Id> {
        let pages = self.ours.children(Id::ROOT).iter().chain(self.theirs.children(Id::ROOT));
        common_page(self.ours, self.theirs).into_iter().chain(pages.copied()).find(|&id| {
            self.parent(id) == Id::ROOT
                && !self.deleted.contains_key(&id)
                && !self.value(id, "hidden").is_true()
        })
    }

    /// As in live editing, what was put into something deleted moves up and keeps its spot on the canvas.
    pub(super) fn lift_orphans(&mut self) {
        for id in self.orphans() {
            let (mut parent, mut offset) = (self.parent(id), [0.0; 2]);
            while self.deleted.contains_key(&parent) {
                let [x, y] = self.object(parent).map_or([0.0; 2], Object::offset);
                (parent, offset) = (self.parent(parent), [offset[0] + x, offset[1] + y]);
            }
            let parent = if parent == Id::ROOT { self.first_visible_page() } else { Some(parent) };
            let (Some(parent), Some(object)) = (parent, self.object(id)) else { continue };
            let state = self.state(object);
            state.parent = parent;
            for (key, offset) in COORDINATES.into_iter().zip(offset).filter(|(_, offset)| *offset != 0.0) {
                let sum = Value::number(offset + state.get(key).as_f64().unwrap_or_default());
                state.props.insert(key.into(), sum.into());
            }
        }
    }

    /// Where two objects have one position, main's keeps it. So an update leaves the branch with no
    /// changes but its own.
    pub(super) fn part_positions(&mut self) {
        let mut families = BTreeMap::<Id, Vec<Id>>::new();
        for (&id, state) in self.states.iter().filter(|(id, _)| !self.deleted.contains_key(id)) {
            families.entry(state.parent).or_default().push(id);
        }
        for (parent, mut children) in families {
            let stays = |id: &&Id| !self.states.contains_key(id) && !self.deleted.contains_key(id);
            children.extend(self.ours.children(parent).iter().filter(stays).filter(|&&id| id != Id::ATTIC));
            let rank = |object: Object<'a>| {
                let position = self.states.get(&object.id).map_or(object.position(), |state| &state.position);
                let on_main = self.side(Side::Main).get(object.id);
                let yields =
                    on_main.is_none_or(|main| (main.parent(), main.position()) != (parent, position));
                (position.clone(), yields, object.id)
            };
            let mut order: Vec<_> = children.iter().filter_map(|&id| self.object(id)).map(rank).collect();
            order.sort_unstable();
            let mut runs = order.chunk_by(|a, b| a.0 == b.0).peekable();
            while let Some(run) = runs.next() {
                let (mut low, high) = (run[0].0.clone(), runs.peek().map(|next| &next[0].0));
                for object in run[1..].iter().filter_map(|&(_, _, id)| self.object(id)).collect::<Vec<_>>() {
                    low = Position::between(Some(&low), high);
                    self.state(object).position = low.clone();
                }
            }
        }
    }
}
