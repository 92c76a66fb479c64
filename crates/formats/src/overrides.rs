//! How an instance and its entries are stored, whichever format they come from.

use artel_document::Prop;
use serde_json::Value as Json;

use crate::{
    assembly::encode,
    budget::{Budget, ITEM},
    props::{Props, default_of},
};

const DERIVED: [&str; 11] = [
    "x",
    "y",
    "width",
    "height",
    "rotation",
    "skew",
    "mirrored",
    "fillGeometry",
    "strokeGeometry",
    "geometrySize",
    "glyphs",
];

/// What an instance states even where its component has the same.
pub(crate) const OWN: [&str; 13] = [
    "name",
    "x",
    "y",
    "width",
    "height",
    "rotation",
    "skew",
    "mirrored",
    "hidden",
    "locked",
    "mask",
    "constraints",
    "layoutItem",
];

/// An instance leaves out what its component says, so that later changes to the component show through.
pub(crate) fn own_props(instance: Props, component: &Props) -> Props {
    let stated = Vec::from_iter(OWN.iter().filter_map(|&key| Some((key, instance.0.get(key)?.clone()))));
    let mut props = instance.changes_from(component);
    for (key, value) in props.0.iter_mut().filter(|(_, value)| value.is_null()) {
        *value = default_of(key);
    }
    props.0.extend(stated);
    props
}

/// Stores `changes` to the inner layer at `path`, which has the text runs `runs` after them.
pub(crate) fn add_entries(
    out: &mut Vec<Prop>,
    path: &str,
    mut changes: Props,
    runs: Option<Json>,
    budget: &Budget,
) {
    // Other text brings its own runs, and must not show in the glyphs of the old.
    if changes.0.contains_key("text") {
        changes.set("textRuns", runs);
        changes.0.entry("glyphs").or_insert(Json::Null);
    }
    for (field, value) in changes.0 {
        let group = if DERIVED.contains(&field) { "derived" } else { "override" };
        let prop = encode((&format!("{group}/{path}/{field}"), value));
        budget.spend(ITEM + prop.key.len());
        out.push(prop);
    }
}
