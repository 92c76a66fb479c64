//! Properties on their way into a document, and the small conversions that all parts share.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

/// Holds only what differs from the default.
#[derive(Clone, Default)]
pub(super) struct Props(pub BTreeMap<&'static str, Json>);

impl Props {
    /// Leaves out `None` and default values.
    pub fn set(&mut self, key: &'static str, value: impl Into<Json>) {
        let value = value.into();
        if !value.is_null() && value != default_of(key) {
            self.0.insert(key, value);
        }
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

pub(super) fn default_of(key: &str) -> Json {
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
pub(super) fn tidy(number: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (number * 1e4).round() / 1e4 + 0.0
}

/// `ROUNDED_RECTANGLE` becomes `roundedRectangle`.
pub(super) fn camel_case(name: &str) -> String {
    let mut camel = String::new();
    for (index, word) in name.split('_').enumerate() {
        let mut letters = word.chars();
        camel.extend(letters.by_ref().take(usize::from(index > 0)));
        camel.extend(letters.map(|letter| letter.to_ascii_lowercase()));
    }
    camel
}

pub(super) fn color([red, green, blue, alpha]: [f64; 4]) -> String {
    let bytes = [red, green, blue, alpha].map(|part| (part * 255.0).round() as u8);
    format!("#{}", hex::encode(bytes.strip_suffix(&[255]).unwrap_or(&bytes)))
}

pub(super) const RGBA: [&str; 4] = ["r", "g", "b", "a"];
pub(super) const XY: [&str; 2] = ["x", "y"];
