//! The operations that take a change back. Their guards leave a colleague's later work alone.

use artel_protocol::{
    CreateOperation, DeleteOperation, Fallback, MoveOperation, Operation, SetOperation, operation::Kind,
};

use super::rules::is_coordinate;
use crate::{Document, Id, Object, Prop, ValueRef};

fn old_value<'a>(object: Object<'a>, key: &str) -> ValueRef<'a> {
    object.get(key).unwrap_or(ValueRef(&[]))
}

fn set_back(object: Object<'_>, prop: &Prop, parent: Option<Id>) -> Option<Operation> {
    let old = old_value(object, &prop.key);
    let set = SetOperation {
        key: prop.key.clone(),
        value: old.to_bytes(),
        parent,
        expect: Some(prop.value.clone()),
    };
    (!old.same_as(ValueRef(&prop.value))).then(|| Operation::new(object.id, Kind::Set(set)))
}

pub(super) fn of_write(object: Object<'_>, prop: &Prop) -> Option<Operation> {
    set_back(object, prop, is_coordinate(&prop.key).then(|| object.parent()))
}

/// It names no descendants: the author's own have inverses of their own, and a colleague's must survive.
pub(super) fn of_insert(id: Id) -> Operation {
    Operation::new(id, Kind::Delete(DeleteOperation::default()))
}

pub(super) fn of_remove(document: &Document, object: Object<'_>) -> Operation {
    let fallback = object.partition().page().map(|page| {
        let [x, y] = document.origin_of(object.id);
        Fallback { page: Some(page), x, y }
    });
    let create = CreateOperation { place: Some(object.place()), props: object.owned_props(), fallback };
    Operation::new(object.id, Kind::Create(create))
}

/// Coordinates mean nothing under another parent, so both go back with the move, written or not.
/// Other properties go back after it, if it succeeded and nobody has changed them.
pub(super) fn of_relocate(object: Object<'_>, parent: Id, props: &[Prop]) -> Vec<Operation> {
    let goes_with_move = |key: &str| is_coordinate(key) && parent != object.parent();
    let others = props.iter().filter(|prop| !goes_with_move(&prop.key));
    let mut inverse: Vec<_> =
        others.filter_map(|prop| set_back(object, prop, Some(object.parent()))).collect();
    let coordinates = ["x", "y"].into_iter().filter(|key| goes_with_move(key));
    let props = coordinates.map(|key| Prop::new(key, old_value(object, key).to_bytes())).collect();
    let back = MoveOperation { place: Some(object.place()), props, from: Some(parent) };
    inverse.push(Operation::new(object.id, Kind::Move(back)));
    inverse
}
