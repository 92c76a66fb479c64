//! What the simulated people do. The file is kept small, so that they keep running into one another.

use artel_document::{Document, Id, Object};
use artel_sync::Draft;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value as Json, json};

use crate::{Action, setup::pick};

const CROWDED_OBJECTS: usize = 16;

/// Makes one edit, and returns its actions.
pub(crate) fn edit(random: &mut ChaCha8Rng, draft: &mut Draft<'_>) -> Vec<Action> {
    let mut actions = Vec::new();
    for _ in 0..pick(random, &[1, 1, 1, 1, 2, 4]) {
        let action = choose(random, draft.view());
        let created = action.run(draft);
        // Grouping: something moves into what was just made.
        let grouping = created.filter(|_| random.random_bool(0.3)).map(|parent| {
            let id = any(random, draft.view(), |object| object.parent() != Id::ROOT && object.id != parent);
            Action::Move { id, parent, index: None, props: json!({}) }
        });
        grouping.iter().for_each(|action| _ = action.run(draft));
        actions.extend([action].into_iter().chain(grouping));
    }
    actions
}

fn choose(random: &mut ChaCha8Rng, view: &Document) -> Action {
    let id = any(random, view, |_| true);
    let layer = any(random, view, |object| object.parent() != Id::ROOT);
    let index = random.random_bool(0.5).then(|| random.random_range(0..4));
    match random.random_range(0..100) {
        0..30 if view.len() > CROWDED_OBJECTS && random.random_bool(0.8) => Action::Delete { id: layer },
        0..25 => {
            let kind =
                pick(random, &["frame", "frame", "frame", "frame", "text", "text", "instance", "style"]);
            // Components are never destroyed, so they would come to fill the file.
            let kind =
                if view.len() < CROWDED_OBJECTS && random.random_bool(0.1) { "component" } else { kind };
            let props = json!({"type": kind, "x": coordinate(random), "y": coordinate(random)});
            Action::Create { parent: id, props, index }
        }
        25..30 => Action::Create { parent: Id::ROOT, props: json!({"type": "page"}), index },
        30..45 => Action::Set { id: layer, props: json!({"x": coordinate(random), "y": coordinate(random)}) },
        45..60 => Action::Set { id, props: json!({pick(random, &["name", "fills", "text"]): value(random)}) },
        60..63 => Action::Unset { id, key: pick(random, &["name", "fills", "x", "hidden"]) },
        63..80 => {
            let props =
                pick(random, &[json!({}), json!({}), json!({"x": 5, "y": 6}), json!({"name": "moved"})]);
            Action::Move { id: layer, parent: id, index, props }
        }
        80..86 => Action::Move {
            id,
            parent: view.get(id).map_or(Id::ROOT, Object::parent),
            index,
            props: json!({}),
        },
        86..94 => Action::Delete { id },
        94..96 => {
            let page = any(random, view, |object| object.parent() == Id::ROOT);
            Action::Set { id: page, props: json!({"hidden": random.random_bool(0.5)}) }
        }
        _ => mistake(random, id, layer),
    }
}

/// What an application gets wrong, and what passes the tiny limits.
fn mistake(random: &mut ChaCha8Rng, id: Id, layer: Id) -> Action {
    let set = |props| Action::Set { id, props };
    match random.random_range(0..8) {
        0 => set(json!({"type": "ellipse"})),
        1 => set(json!({"x": "left"})),
        2 => set(json!({"a-key-that-is-long": 1})),
        3 => set(json!({"text": "long ".repeat(pick(random, &[10, 100]))})),
        4 => set(json!({"fills": [[[1]]]})),
        5 => Action::Create { parent: layer, props: json!({"type": "page"}), index: None },
        6 => Action::Move { id: layer, parent: Id::ROOT, index: None, props: json!({}) },
        _ => Action::Delete { id: Id::new(9, 9) },
    }
}

/// An object that is `wanted`, or failing that the first page.
fn any(random: &mut ChaCha8Rng, view: &Document, wanted: impl Fn(&Object<'_>) -> bool) -> Id {
    let ids: Vec<Id> = view.descendants(Id::ROOT).filter(wanted).map(|object| object.id).collect();
    if ids.is_empty() { view.children(Id::ROOT)[0] } else { pick(random, &ids) }
}

fn coordinate(random: &mut ChaCha8Rng) -> f64 {
    f64::from(random.random_range(-40..40)) * pick(random, &[1.0, 1.0, 0.1])
}

fn value(random: &mut ChaCha8Rng) -> Json {
    match random.random_range(0..5) {
        0 => json!([{"color": random.random_range(0..3)}]),
        1 => json!(pick(random, &["", "é😀", "card"])),
        2 => Json::Null,
        _ => json!(random.random_range(0..4)),
    }
}
