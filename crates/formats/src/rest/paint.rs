//! Fills, strokes and effects.

use serde_json::{Value as Json, json};

use super::layer::{Layer, numbers};
use crate::{
    json::Lenient,
    props::{Props, RGBA, XY, camel_case, color, css_blend_mode, tidy},
};

/// Regions and runs repeat the paints that they refer to, so those lists must be short.
pub(super) const MOST_REPEATED: usize = 16;
const MOST_STOPS: usize = 64;

pub(super) fn color_of(source: &Json) -> Option<String> {
    numbers(source, RGBA).map(color)
}

impl Layer<'_> {
    /// Frames had a list of backgrounds before they had fills, and before that a single colour.
    pub(super) fn fills(&self) -> Vec<Json> {
        match [&self.source["fills"], &self.source["background"]].into_iter().find(|list| list.is_array()) {
            Some(list) => self.paints(list),
            None => Vec::from_iter(
                color_of(&self.source["backgroundColor"])
                    .map(|color| json!({"type": "solid", "color": color})),
            ),
        }
    }

    pub(super) fn paints(&self, list: &Json) -> Vec<Json> {
        list.list().iter().filter_map(|paint| self.paint(paint)).collect()
    }

    fn paint(&self, paint: &Json) -> Option<Json> {
        let mut props = Props::default();
        match paint["type"].word() {
            "SOLID" => {
                props.set("type", "solid");
                let Some(color) = color_of(&paint["color"]) else {
                    self.warnings.add("Fills and strokes with a malformed colour were dropped");
                    return None;
                };
                props.set("color", color);
            }
            kind @ ("GRADIENT_LINEAR" | "GRADIENT_RADIAL" | "GRADIENT_ANGULAR" | "GRADIENT_DIAMOND") => {
                let stops = paint["gradientStops"].list().iter().take(MOST_STOPS).filter_map(|stop| {
                    Some(json!({"offset": tidy(stop["position"].number()?), "color": color_of(&stop["color"])?}))
                });
                let mut stops = Vec::from_iter(stops);
                if stops.is_empty() {
                    self.warnings.add("Gradients whose colours are missing became grey");
                    stops.extend([0, 1].map(|offset| json!({"offset": offset, "color": "#808080"})));
                }
                props.set("type", kind["GRADIENT_".len()..].to_lowercase());
                props.set("stops", stops);
                for (key, handle) in
                    ["from", "to", "across"].into_iter().zip(paint["gradientHandlePositions"].list())
                {
                    props.set(key, numbers(handle, XY).map(|point| point.map(tidy)));
                }
            }
            "IMAGE" => {
                self.warnings
                    .add("Images are left blank, because Figma's JSON holds none. A .fig file has them");
                props.set("type", "image");
                props.set(
                    "fit",
                    paint["scaleMode"]
                        .as_str()
                        .filter(|mode| ["FILL", "FIT", "TILE"].contains(mode))
                        .map(camel_case),
                );
            }
            other => {
                self.warnings.add_named("Fills and strokes of these kinds were dropped", &camel_case(other));
                return None;
            }
        }
        props.set("opacity", paint["opacity"].number().map(tidy));
        props.set("blendMode", self.blend_mode(&paint["blendMode"]));
        props.set("hidden", paint["visible"] == false);
        props.into_json()
    }

    pub(super) fn effects(&self) -> Vec<Json> {
        let effect = |effect: &Json| {
            let kind = match effect["type"].word() {
                "LAYER_BLUR" => "blur".into(),
                kind @ ("DROP_SHADOW" | "INNER_SHADOW" | "BACKGROUND_BLUR") => camel_case(kind),
                other => {
                    self.warnings.add_named("Effects of these kinds were dropped", &camel_case(other));
                    return None;
                }
            };
            let number = |field| effect[field].number().map_or(0.0, tidy);
            let mut json = json!({"type": kind, "blur": number("radius")});
            if kind.ends_with("Shadow") {
                let [x, y] = numbers(&effect["offset"], XY).unwrap_or_default().map(tidy);
                json["color"] = color_of(&effect["color"])?.into();
                (json["x"], json["y"], json["spread"]) = (x.into(), y.into(), number("spread").into());
            }
            if effect["visible"] == false {
                json["hidden"] = true.into();
            }
            Some(json)
        };
        self.source["effects"].list().iter().filter_map(effect).collect()
    }

    pub(super) fn blend_mode(&self, mode: &Json) -> Option<String> {
        css_blend_mode(mode.as_str().filter(|mode| mode.len() < 20)?, self.warnings)
    }
}
