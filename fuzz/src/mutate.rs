//! Makes whole operations. Changing bytes alone seldom gives one that names an object that exists.

use artel_document::{Id, Prop, Value};
use artel_protocol::{
    ClientMessage, CreateOperation, DeleteOperation, Fallback, MoveOperation, Operation, Operations, Place,
    SetOperation, Submit, client_message, operation::Kind, submit::Body,
};
use prost::Message;
use rand::{RngExt, rngs::SmallRng, seq::IndexedRandom};
use serde_json::json;

use crate::{OBJECTS, SEPARATOR, parts};

/// `input` with one more operation, in one of its batches or in a new one.
pub fn add_operation(input: &[u8], random: &mut SmallRng) -> Vec<u8> {
    let mut messages = Vec::from_iter(parts(input).map(<[u8]>::to_vec));
    let batches = Vec::from_iter(messages.iter().enumerate().filter_map(|(index, bytes)| {
        match ClientMessage::decode(&bytes[..]).ok()?.kind? {
            client_message::Kind::Submit(Submit { batch, body: Some(Body::Operations(body)), .. }) => {
                Some((index, batch, body.list))
            }
            _ => None,
        }
    }));
    let new = (messages.len(), batches.len() as u64 + 1, Vec::new());
    let (index, batch, mut list) =
        batches.get(random.random_range(0..=batches.len())).cloned().unwrap_or(new);
    list.insert(random.random_range(0..=list.len()), operation(random));
    messages.resize(messages.len().max(index + 1), Vec::new());
    let submit = Submit { batch, confirmed: 0, body: Some(Body::Operations(Operations { list })) };
    messages[index] = ClientMessage { kind: Some(client_message::Kind::Submit(submit)) }.encode_to_vec();
    messages.join(SEPARATOR)
}

fn operation(random: &mut SmallRng) -> Operation {
    let guard = random.random_bool(0.3).then(|| id(random));
    let place =
        Some(Place::new(id(random), *["O", "P", "!", "~~~~~~~~", "       !"].choose(random).unwrap()));
    let place = match random.random_bool(0.2) {
        true => Some(Place { index: Some(random.random_range(0..4)), ..Place::new(id(random), "") }),
        false => place,
    };
    let mut props = Vec::from_iter((0..random.random_range(0..3)).map(|_| prop(random)));
    let kind = match random.random_range(0..4) {
        0 => {
            let (Prop { key, value }, expect) =
                (prop(random), random.random_bool(0.2).then(|| prop(random).value));
            Kind::Set(SetOperation { key, value, parent: guard, expect })
        }
        1 => {
            props.push(Prop::new("type", Value::text(OBJECTS.choose(random).unwrap().0)));
            let fallback = guard.map(|page| Fallback { page: Some(page), x: 1.0, y: f64::MAX });
            Kind::Create(CreateOperation { place, props, fallback })
        }
        2 => Kind::Move(MoveOperation { place, props, from: guard }),
        _ => Kind::Delete(DeleteOperation {
            incomplete: random.random_bool(0.05),
            seen: (0..random.random_range(0..12)).map(|_| id(random)).collect(),
        }),
    };
    Operation::new(id(random), kind)
}

/// The root, an object, one of a few free ids, or the page of deleted components.
fn id(random: &mut SmallRng) -> Id {
    Id::new(0, random.random_range(0..OBJECTS.len() as u32 + 6).wrapping_sub(1))
}

fn prop(random: &mut SmallRng) -> Prop {
    let key = *["x", "y", "hidden", "type", "name", "component"].choose(random).unwrap();
    let values =
        [json!(true), json!(2), json!(f64::MAX), json!("page"), json!("0:6"), json!([{"a": [null]}])];
    let value = values.get(random.random_range(0..=values.len())).map(|value| Value::from_json(value).into());
    Prop { key: key.into(), value: value.unwrap_or_default() }
}
