//! Properties on their way into a document, and the small conversions that all parts share.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::{budget::SMALL_ITEM, warnings::Warnings};

/// Holds only what differs from the default.
#[derive(Clone, Default)]
pub(crate) struct Props(pub BTreeMap<&'static str, Json>);

impl Props {
    /// Leaves out `None` and default values.
    pub fn set(&mut self, key: &'static str, value: impl Into<Json>) {
        let value = value.into();
        if !value.is_null() && value != default_of(key) {
            self.0.insert(key, value);
        }
    }

    pub fn number(&self, key: &str) -> f64 {
        self.0.get(key).and_then(Json::as_f64).unwrap_or(0.0)
    }

    pub fn set_box(&mut self, [left, top, right, bottom]: [f64; 4]) {
        for (key, value) in [("x", left), ("y", top), ("width", right - left), ("height", bottom - top)] {
            self.set(key, tidy(value));
        }
    }

    /// The upright box around the layer: left, top, right and bottom.
    pub fn bounds(&self) -> [f64; 4] {
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| self.number(key));
        let height = if self.0.contains_key("mirrored") { -height } else { height };
        let ((sin, cos), shear) =
            (self.number("rotation").to_radians().sin_cos(), self.number("skew").to_radians().tan());
        [[width, 0.0], [width + height * shear, height], [height * shear, height]].into_iter().fold(
            [x, y, x, y],
            |around, [u, v]| {
                let (x, y) = (x + u * cos - v * sin, y + u * sin + v * cos);
                [around[0].min(x), around[1].min(y), around[2].max(x), around[3].max(y)]
            },
        )
    }

    /// Makes a place on the page relative to an upright parent at `origin`. Returns the place as it was.
    pub fn move_into(&mut self, origin: [f64; 2]) -> [f64; 2] {
        let place = [self.number("x"), self.number("y")];
        for (axis, key) in XY.into_iter().enumerate() {
            self.0.remove(key);
            self.set(key, tidy(place[axis] - origin[axis]));
        }
        place
    }

    /// The settings of a frame's auto layout, of a layer within one, and its constraints.
    pub fn set_layout(&mut self, settings: [Props; 3], warnings: &Warnings) {
        for (key, settings) in ["layout", "layoutItem", "constraints"].into_iter().zip(settings) {
            if let Some(settings) = settings.into_json() {
                warnings.add(
                    "Auto layout and constraints are kept but not applied: layers stay where Figma put them",
                );
                self.set(key, settings);
            }
        }
    }

    /// About the memory that the values take.
    pub fn weight(&self) -> usize {
        fn weight(value: &Json) -> usize {
            SMALL_ITEM
                + match value {
                    Json::String(text) => text.len(),
                    Json::Array(items) => items.iter().map(weight).sum(),
                    Json::Object(fields) => fields.values().map(weight).sum(),
                    _ => 0,
                }
        }
        self.0.values().map(weight).sum()
    }

    /// What turns `before` into this, with `null` for a removal.
    pub fn changes_from(mut self, before: &Props) -> Props {
        let removed = Vec::from_iter(before.0.keys().filter(|key| !self.0.contains_key(*key)));
        self.0.retain(|key, value| before.0.get(key) != Some(value));
        self.0.extend(removed.into_iter().map(|&key| (key, Json::Null)));
        self
    }

    /// `None` if there are no properties.
    pub fn into_json(self) -> Option<Json> {
        (!self.0.is_empty()).then(|| self.0.into_iter().collect())
    }
}

pub(crate) fn default_of(key: &str) -> Json {
    match key {
        "x" | "y" | "width" | "height" | "rotation" | "skew" | "cornerRadius" | "cornerSmoothing"
        | "paragraphSpacing" | "paragraphIndent" => json!(0.0),
        "opacity" | "strokeWidth" => json!(1.0),
        "hidden" | "locked" | "mirrored" | "clip" | "mask" | "evenOdd" | "autoWidth" | "autoHeight" => {
            json!(false)
        }
        "fills" | "strokes" | "effects" | "fillGeometry" | "strokeGeometry" | "strokeDash" | "textRuns" => {
            json!([])
        }
        "blendMode" => json!("normal"),
        "strokeAlign" => json!("center"),
        "strokeJoin" => json!("miter"),
        "strokeCap" | "textDecoration" => json!("none"),
        "maskType" => json!("alpha"),
        "textCase" => json!("original"),
        "textAlign" => json!("left"),
        "verticalAlign" => json!("top"),
        _ => Json::Null,
    }
}

/// Figma's numbers have 32 bits, so 0.1 comes as 0.10000000149.
pub(crate) fn tidy(number: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (number * 1e4).round() / 1e4 + 0.0
}

/// `ROUNDED_RECTANGLE` becomes `roundedRectangle`.
pub(crate) fn camel_case(name: &str) -> String {
    let mut camel = String::new();
    for (index, word) in name.split('_').enumerate() {
        let mut letters = word.chars();
        camel.extend(letters.by_ref().take(usize::from(index > 0)));
        camel.extend(letters.map(|letter| letter.to_ascii_lowercase()));
    }
    camel
}

/// From Figma's name for it.
pub(crate) fn css_blend_mode(name: &str, warnings: &Warnings) -> Option<String> {
    match name {
        "PASS_THROUGH" => None,
        "LINEAR_DODGE" => Some("plus-lighter".into()),
        "LINEAR_BURN" => {
            warnings.add("The blend mode \"plus darker\" became \"multiply\"");
            Some("multiply".into())
        }
        other => Some(other.to_ascii_lowercase().replace('_', "-")),
    }
}

pub(crate) fn color([red, green, blue, alpha]: [f64; 4]) -> String {
    let bytes = [red, green, blue, alpha].map(|part| (part * 255.0).round() as u8);
    format!("#{}", hex::encode(bytes.strip_suffix(&[255]).unwrap_or(&bytes)))
}

pub(crate) const RGBA: [&str; 4] = ["r", "g", "b", "a"];
pub(crate) const XY: [&str; 2] = ["x", "y"];
