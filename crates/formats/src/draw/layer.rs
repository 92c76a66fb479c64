//! A layer's properties, with those of the instances around it on top. One of the wrong form counts as absent.

use std::rc::Rc;

use artel_document::{Object, ValueRef};
use foldhash::HashMap;
use resvg::usvg::Transform;
use serde_json::Value as Json;

use crate::json::Lenient;

const NOT_INHERITED: [&str; 9] =
    ["x", "y", "rotation", "skew", "mirrored", "hidden", "locked", "mask", "name"];

/// Far beyond any design, and safe to multiply as 32-bit numbers.
pub(super) const FARTHEST: f32 = 1e7;

/// The bytes of `null`.
const NULL: ValueRef<'static> = ValueRef(&[0xc0]);

type Entries<'a> = HashMap<&'a str, Vec<(&'a str, ValueRef<'a>)>>;

/// One instance's entries by path, and the way from it to the layers that are being drawn.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    entries: Rc<Entries<'a>>,
    prefix: String,
}

pub(super) struct Layer<'a> {
    pub object: Object<'a>,
    props: HashMap<&'a str, ValueRef<'a>>,
}

pub(super) fn bounded(value: &Json) -> Option<f32> {
    value.number().map(|number| (number as f32).clamp(-FARTHEST, FARTHEST))
}

impl<'a> Layer<'a> {
    /// `scopes` run from the innermost instance to the outermost, which has the last word.
    pub fn new(object: Object<'a>, scopes: &[Scope<'a>]) -> Layer<'a> {
        let mut props = HashMap::from_iter(object.props());
        for Scope { entries, prefix } in scopes {
            let fields = entries.get(&*format!("{prefix}{}", object.id)).map_or(&[][..], Vec::as_slice);
            if fields.iter().any(|&(key, value)| key == "text" && props.get(key) != Some(&value)) {
                props.extend([("glyphs", NULL), ("textRuns", NULL)]);
            }
            props.extend(fields.iter().copied().filter(|(key, _)| *key != "type"));
        }
        Layer { object, props }
    }

    /// Makes an instance show what its component says. Returns the scopes for its inner layers.
    pub fn enter(&mut self, component: Object<'a>, outer: &[Scope<'a>]) -> Vec<Scope<'a>> {
        let mut entries = Entries::default();
        for group in ["derived/", "override/"] {
            for (key, &value) in &self.props {
                if let Some((path, field)) = key.strip_prefix(group).and_then(|rest| rest.split_once('/')) {
                    entries.entry(path).or_default().push((field, value));
                }
            }
        }
        for (key, value) in component.props().into_iter().filter(|(key, _)| !NOT_INHERITED.contains(key)) {
            self.props.entry(key).or_insert(value);
        }
        let deeper = |scope: &Scope<'a>| Scope {
            prefix: format!("{}{};", scope.prefix, self.object.id),
            ..scope.clone()
        };
        [Scope { entries: entries.into(), prefix: String::new() }]
            .into_iter()
            .chain(outer.iter().map(deeper))
            .collect()
    }

    /// About how long it takes to read all of it.
    pub fn bytes(&self) -> usize {
        self.props.values().map(|value| 32 + value.0.len()).sum()
    }

    pub fn json(&self, key: &str) -> Json {
        self.props.get(key).and_then(|value| value.to_json().ok()).unwrap_or_default()
    }

    pub fn word(&self, key: &str) -> &'a str {
        self.props.get(key).and_then(|value| value.as_str()).unwrap_or_default()
    }

    pub fn flag(&self, key: &str) -> bool {
        self.props.get(key).is_some_and(|value| value.is_true())
    }

    pub fn number(&self, key: &str, default: f32) -> f32 {
        self.props.get(key).and_then(|value| bounded(&value.as_f64().into())).unwrap_or(default)
    }

    pub fn size(&self) -> [f32; 2] {
        ["width", "height"].map(|key| self.number(key, 0.0).max(0.0))
    }

    /// From its own coordinates to its parent's.
    pub fn transform(&self) -> Transform {
        let skew = self.number("skew", 0.0).clamp(-89.0, 89.0).to_radians().tan();
        let placed = Transform::from_translate(self.number("x", 0.0), self.number("y", 0.0));
        (placed.pre_rotate(self.number("rotation", 0.0)).pre_concat(Transform::from_skew(skew, 0.0)))
            .pre_scale(1.0, if self.flag("mirrored") { -1.0 } else { 1.0 })
    }

    /// How far it has been stretched since its geometry and glyphs were made, if at all.
    pub fn stretch(&self) -> Option<Transform> {
        let (made, size) = (self.json("geometrySize").pair()?.map(|length| length as f32), self.size());
        let [x, y] = [0, 1].map(|axis| if made[axis] > 0.0 { size[axis] / made[axis] } else { 1.0 });
        (0..2).any(|axis| (made[axis] - size[axis]).abs() > 0.05).then(|| Transform::from_scale(x, y))
    }
}
