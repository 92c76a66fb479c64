//! The four changes that the rules are made of. Each records its effects and applies them.

use artel_protocol::{Effect, InsertEffect, Place, RemoveEffect, UpdateEffect, effect::Kind};

use super::{Edit, inverse, rules::type_of};
use crate::{Id, Object, Partition, Position, Prop, Value};

/// Fixed, so that the attic is the same each time it comes back, and high, so that it is the last page.
const ATTIC_POSITION: &str = "~~~~~~~~";

impl Edit<'_> {
    pub(super) fn write(&mut self, id: Id, prop: Prop) {
        let Some(object) = self.document.get(id) else { return };
        if self.wants_inverse {
            self.outcome.inverse.extend(inverse::of_write(object, &prop));
        }
        self.emit(object.partition(), id, Kind::Update(UpdateEffect { place: None, props: vec![prop] }));
    }

    pub(super) fn insert(&mut self, id: Id, parent: Id, position: Position, props: Vec<Prop>) {
        if self.wants_inverse && id != Id::ATTIC {
            self.outcome.inverse.push(inverse::of_insert(id));
        }
        let partition = self.partition_of(parent).below(parent, type_of(&props));
        let place = Some(Place::new(parent, position.as_str()));
        self.emit(partition, id, Kind::Insert(InsertEffect { place, props }));
    }

    pub(super) fn remove(&mut self, id: Id) {
        let Some(object) = self.document.get(id) else { return };
        if self.wants_inverse && id != Id::ATTIC {
            self.outcome.inverse.push(inverse::of_remove(self.document, object));
        }
        self.emit(object.partition(), id, Kind::Remove(RemoveEffect { destination: None }));
    }

    pub(super) fn relocate(&mut self, id: Id, parent: Id, position: Position, props: Vec<Prop>) {
        let Some(object) = self.document.get(id) else { return };
        if self.wants_inverse {
            self.outcome.inverse.extend(inverse::of_relocate(object, parent, &props));
        }
        let place = Place::new(parent, position.as_str());
        let destination = self.partition_of(parent).below(parent, object.kind());
        if destination == object.partition() {
            return self.emit(destination, id, Kind::Update(UpdateEffect { place: Some(place), props }));
        }

        let (mut crossing, mut joined) = (Vec::new(), Vec::new());
        let mut stack = vec![(object, destination)];
        while let Some((mover, to)) = stack.pop() {
            let place = Some(if mover.id == id { place.clone() } else { mover.place() });
            crossing.push((
                mover.id,
                mover.partition(),
                to,
                InsertEffect { place, props: mover.owned_props() },
            ));
            let children =
                self.document.children(mover.id).iter().rev().filter_map(|&id| self.document.get(id));
            let children = children.map(|child| (child, to.below(mover.id, child.kind())));
            for (child, child_to) in children {
                if child.partition() != child_to {
                    stack.push((child, child_to));
                } else if child_to == to {
                    joined.push((child.id, to, child.place()));
                }
            }
        }
        // In these orders each removal and insert is at the end of its list of siblings, which is cheap.
        for &(id, from, to, _) in crossing.iter().rev() {
            self.emit(from, id, Kind::Remove(RemoveEffect { destination: to.to_wire() }));
        }
        for (id, _, to, insert) in crossing {
            self.emit(to, id, Kind::Insert(insert));
        }
        // These stay where they are, but are now part of a subtree that a reader of some chunks may hold.
        for (id, partition, place) in joined {
            self.emit(partition, id, Kind::Update(UpdateEffect { place: Some(place), props: Vec::new() }));
        }
        if !props.is_empty() {
            self.emit(destination, id, Kind::Update(UpdateEffect { place: None, props }));
        }
    }

    /// Makes the attic if it is about to be the `parent` of something.
    pub(super) fn ensure_attic(&mut self, parent: Id) {
        if parent != Id::ATTIC || self.document.get(Id::ATTIC).is_some() {
            return;
        }
        let Some(wanted) = Position::parse(ATTIC_POSITION) else { return };
        let props = vec![
            Prop::new("hidden", Value::from_json(&true.into())),
            Prop::new("name", Value::text("Deleted components")),
            Prop::new("type", Value::text("page")),
        ];
        self.insert(Id::ATTIC, Id::ROOT, self.document.free_position(Id::ROOT, wanted, Id::ATTIC), props);
    }

    /// An empty attic would make a document differ from itself after a delete and its undo.
    pub(super) fn prune_attic(&mut self, left_page: Id) {
        if left_page == Id::ATTIC
            && !self.document.is_absent(Id::ATTIC)
            && self.document.children(Id::ATTIC).is_empty()
        {
            self.remove(Id::ATTIC);
        }
    }

    fn partition_of(&self, id: Id) -> Partition {
        self.document.get(id).map_or(Partition::Pages, Object::partition)
    }

    fn emit(&mut self, partition: Partition, id: Id, kind: Kind) {
        let effect = Effect { partition: partition.to_wire(), id: Some(id), kind: Some(kind) };
        self.document.apply(&effect).expect("the rules have checked this change");
        self.effect_bytes += prost::Message::encoded_len(&effect) as u64;
        // A drag writes x and then y; one effect carries both.
        let earlier = self.outcome.effects.last_mut().filter(|earlier| earlier.id == effect.id);
        match (earlier.and_then(|earlier| earlier.kind.as_mut()), effect) {
            (
                Some(Kind::Update(earlier)),
                Effect { kind: Some(Kind::Update(later @ UpdateEffect { place: None, .. })), .. },
            ) => {
                earlier.props.extend(later.props);
            }
            (_, effect) => self.outcome.effects.push(effect),
        }
    }
}
