//! Short ways to write operations.

use artel_document::{Id, Prop, Value};
use artel_protocol::{CreateOperation, Operation, Place, SetOperation, operation::Kind};
use serde_json::Value as Json;

/// The page of a new file.
pub const PAGE: Id = Id::new(0, 1);

/// `fields` is a JSON object.
pub fn props(fields: &Json) -> Vec<Prop> {
    let fields = fields.as_object().into_iter().flatten();
    fields.map(|(key, json)| Prop::new(key, Value::from_json(json))).collect()
}

/// In front of its siblings.
pub fn create(id: Id, parent: Id, fields: &Json) -> Operation {
    let place = Some(Place::new(parent, ""));
    Operation::new(id, Kind::Create(CreateOperation { place, props: props(fields), fallback: None }))
}

pub fn set(id: Id, key: &str, json: &Json) -> Operation {
    let value = Value::from_json(json).into();
    Operation::new(id, Kind::Set(SetOperation { key: key.into(), value, ..Default::default() }))
}

/// One step of a drag, as the editor sends it.
pub fn drag(id: Id, parent: Id, to: [f64; 2]) -> Vec<Operation> {
    let set = |(key, at): (&str, f64)| {
        let value = Value::number(at).into();
        Operation::new(
            id,
            Kind::Set(SetOperation { key: key.into(), value, parent: Some(parent), expect: None }),
        )
    };
    ["x", "y"].into_iter().zip(to).map(set).collect()
}
