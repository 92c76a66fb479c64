//! Finds positions among a parent's children.

use crate::{Document, Id, Position};

impl Document {
    /// A position in front of all of `parent`'s children.
    pub fn position_on_top(&self, parent: Id) -> Position {
        Position::between(self.position_of(self.children(parent).last()), None)
    }

    /// The position at which `mover` is the child of `parent` with that index, or the last if `None`.
    pub fn position_at(&self, parent: Id, index: Option<usize>, mover: Id) -> Position {
        let siblings = self.children(parent);
        let own = self.get(mover).filter(|object| object.parent() == parent);
        let own_index = own.and_then(|own| self.search(parent, own.position()).ok());
        let others = siblings.len() - usize::from(own_index.is_some());
        let index = index.map_or(others, |index| index.min(others));
        if let Some(own) = own.filter(|_| own_index == Some(index)) {
            return own.position().clone();
        }
        let other = |index: usize| {
            self.position_of(siblings.get(index + usize::from(own_index.is_some_and(|own| own <= index))))
        };
        Position::between(index.checked_sub(1).and_then(other), other(index))
    }

    /// A free position right in front of `position`.
    pub(crate) fn position_after(&self, parent: Id, position: &Position) -> Position {
        let next = self.search(parent, position).map_or_else(|index| index, |index| index + 1);
        Position::between(Some(position), self.position_of(self.children(parent).get(next)))
    }

    /// `wanted`, unless an object other than `mover` is there.
    pub(crate) fn free_position(&self, parent: Id, wanted: Position, mover: Id) -> Position {
        match self.search(parent, &wanted) {
            Ok(index) if self.children(parent)[index] != mover => self.position_after(parent, &wanted),
            _ => wanted,
        }
    }

    pub(crate) fn search(&self, parent: Id, position: &Position) -> Result<usize, usize> {
        self.children(parent).binary_search_by(|id| self.position_of(Some(id)).cmp(&Some(position)))
    }

    fn position_of(&self, id: Option<&Id>) -> Option<&Position> {
        Some(self.get(*id?)?.position())
    }
}
