use artel_document::{Id, Prop, Value};
use artel_sync::Draft;
use serde_json::{Value as Json, json};

/// One call on the SDK's transaction. `props` is a JSON object.
#[derive(Debug, Clone)]
pub enum Action {
    Create { parent: Id, props: Json, index: Option<usize> },
    Set { id: Id, props: Json },
    Unset { id: Id, key: &'static str },
    Move { id: Id, parent: Id, index: Option<usize>, props: Json },
    Delete { id: Id },
}

pub(crate) fn encode_props(props: &Json) -> Vec<Prop> {
    props
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| Prop::new(key, Value::from_json(value)))
        .collect()
}

impl Action {
    /// Returns the object that it has created, if any.
    pub(crate) fn run(&self, draft: &mut Draft<'_>) -> Option<Id> {
        match *self {
            Action::Create { parent, ref props, index } => {
                return Some(draft.create(parent, encode_props(props), index));
            }
            Action::Set { id, ref props } => draft.set(id, encode_props(props)),
            Action::Unset { id, key } => draft.set(id, vec![Prop::new(key, Vec::new())]),
            Action::Move { id, parent, index, ref props } => {
                draft.move_to(id, parent, index, encode_props(props))
            }
            Action::Delete { id } => draft.delete(id),
        }
        None
    }

    pub(crate) fn to_json(&self) -> Json {
        match self {
            Action::Create { parent, props, index } => {
                json!({"op": "create", "parent": parent.to_string(), "props": props, "index": index})
            }
            Action::Set { id, props } => json!({"op": "set", "id": id.to_string(), "props": props}),
            Action::Unset { id, key } => json!({"op": "unset", "id": id.to_string(), "keys": [key]}),
            Action::Move { id, parent, index, props } => {
                json!({"op": "move", "id": id.to_string(), "parent": parent.to_string(), "index": index, "props": props})
            }
            Action::Delete { id } => json!({"op": "delete", "id": id.to_string()}),
        }
    }
}
