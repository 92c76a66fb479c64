//! The rule for delete: it takes only what its author saw, and never destroys a component.

use foldhash::{HashMap, HashSet};

use super::Edit;
use crate::{Id, Object, Prop, Reason, Value};

/// An unbroken chain of deleted ancestors.
#[derive(Clone, Copy)]
struct Gap {
    /// The highest of them. Survivors take its place.
    top: Id,
    /// The sum of their `x` and `y`.
    offset: [f64; 2],
}

enum Survivor {
    Unseen(Id, Gap),
    Component(Id),
}

impl Edit<'_> {
    pub(super) fn delete(&mut self, id: Id, seen: &[Id], keep_components: bool) -> Result<(), Reason> {
        let object = self.editable(id, None)?;
        self.check_not_last_page(object)?;
        if keep_components && object.parent() == Id::ATTIC && object.kind() == Some("component") {
            return Ok(());
        }

        let (page, (deleted, survivors)) = (object.page(), self.sort_out(id, seen, keep_components));
        // A rescue can copy a subtree to another page, so it is limited as a move is.
        if !survivors.is_empty()
            && self.would_pass_batch_limit((survivors.len() * self.longest_neighbour(&deleted)) as u64)
        {
            return Err(Reason::BatchLimit);
        }
        let mut last_rescued = HashMap::default();
        for survivor in survivors {
            match survivor {
                Survivor::Component(id) => {
                    self.ensure_attic(Id::ATTIC);
                    self.relocate(id, Id::ATTIC, self.document.position_on_top(Id::ATTIC), Vec::new());
                }
                Survivor::Unseen(id, gap) => {
                    let behind = last_rescued.insert(gap.top, id).unwrap_or(gap.top);
                    self.rescue(id, gap, behind);
                }
            }
        }
        for id in deleted.into_iter().rev() {
            self.remove(id);
        }
        self.prune_attic(page);
        Ok(())
    }

    /// The length of the longest position that a survivor's could be made from.
    fn longest_neighbour(&self, deleted: &[Id]) -> usize {
        let document = &*self.document;
        let pages = document.visible_pages().take(2).map(|page| page.id).chain([Id::ATTIC]);
        let neighbours = pages.filter_map(|page| document.children(page).last()).chain(deleted);
        neighbours
            .filter_map(|&id| document.get(id))
            .map(|object| object.position().as_str().len())
            .max()
            .unwrap_or(0)
    }

    /// What goes and what must be moved out of the way, each depth first.
    fn sort_out(&self, root: Id, seen: &[Id], keep_components: bool) -> (Vec<Id>, Vec<Survivor>) {
        let seen: HashSet<Id> = seen.iter().copied().collect();
        let (mut deleted, mut survivors) = (Vec::new(), Vec::new());
        let mut stack: Vec<(Id, Option<Gap>)> = vec![(root, None)];
        while let Some((id, gap)) = stack.pop() {
            let Some(object) = self.document.get(id) else { continue };
            let gap_below = if id != root && !seen.contains(&id) {
                survivors.extend(gap.map(|gap| Survivor::Unseen(id, gap)));
                None
            } else if keep_components && object.kind() == Some("component") {
                survivors.push(Survivor::Component(id));
                continue;
            } else {
                deleted.push(id);
                let Gap { top, offset } = gap.unwrap_or(Gap { top: id, offset: [0.0; 2] });
                let [x, y] = object.offset();
                Some(Gap { top, offset: [offset[0] + x, offset[1] + y] })
            };
            stack.extend(self.document.children(id).iter().rev().map(|&child| (child, gap_below)));
        }
        (deleted, survivors)
    }

    /// Lifts `id` across the gap to just in front of `behind`, keeping its spot on the canvas.
    fn rescue(&mut self, id: Id, gap: Gap, behind: Id) {
        let document = &*self.document;
        let (Some(object), Some(top), Some(behind)) =
            (document.get(id), document.get(gap.top), document.get(behind))
        else {
            return;
        };
        let other_page =
            || document.visible_pages().find(|page| page.id != top.id).map(|page: Object| page.id);
        let (parent, position) = match top.parent() {
            Id::ROOT => match other_page() {
                Some(page) => (page, document.position_on_top(page)),
                None => return,
            },
            parent => (parent, document.position_after(parent, behind.position())),
        };
        let shifted = (0..2).filter(|&axis| gap.offset[axis] != 0.0);
        let props = shifted
            .map(|axis| Prop::new(["x", "y"][axis], Value::number(gap.offset[axis] + object.offset()[axis])))
            .collect();
        self.relocate(id, parent, position, props);
    }
}
