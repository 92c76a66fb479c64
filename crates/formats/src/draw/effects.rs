//! Shadows and blurs as SVG filters.

use resvg::usvg::{Rect, Transform};
use serde_json::Value as Json;

use super::{
    Purpose,
    layer::{Layer, bounded},
    scene::{Scene, area_attributes},
    xml::{Color, put},
};
use crate::{json::Lenient, outline::union};

const MOST_EFFECTS: usize = 16;
const WIDEST: f32 = 1000.0;

/// The shape of the layer, opaque wherever it has any paint.
const SOLID: &str =
    r#"<feColorMatrix in="SourceAlpha" values="0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 127 0" result="solid"/>"#;

/// For a layer whose shape is that of its content, which has soft shadows of its own.
const AS_IT_IS: &str = r#"<feOffset in="SourceAlpha" result="solid"/>"#;

pub(super) struct Filter {
    is_soft: bool,
    pub id: usize,
    effects: Vec<Json>,
}

impl Scene<'_> {
    pub(super) fn filter(&mut self, layer: &Layer<'_>) -> Option<Filter> {
        let Json::Array(mut effects) = layer.json("effects") else { return None };
        let shows = |effect: &Json| match self.purpose {
            Purpose::Thumbnail { scale, is_plain } => {
                !is_plain
                    && ["blur", "x", "y", "spread"].iter().any(|key| length(effect, key).abs() * scale > 1.0)
            }
            _ => true,
        };
        effects.retain(|effect| {
            effect["hidden"] != true
                && ["dropShadow", "innerShadow", "blur"].contains(&effect["type"].word())
                && shows(effect)
        });
        effects.truncate(MOST_EFFECTS);
        let (document, has_fill) =
            (self.drawing.document, layer.json("fills").list().iter().any(|fill| fill["hidden"] != true));
        let mut children = document.children(layer.object.id).iter().filter_map(|&child| document.get(child));
        let is_soft = !has_fill && children.any(|child| child.get("effects").is_some());
        (!effects.is_empty()).then(|| Filter { is_soft, id: self.xml.new_id(), effects })
    }

    /// Returns `area`, which the layer covers by itself, with what the effects add.
    pub(super) fn define_filter(
        &mut self,
        Filter { is_soft, id, effects }: Filter,
        area: Option<Rect>,
    ) -> Option<Rect> {
        let shape = if is_soft { AS_IT_IS } else { SOLID };
        let of_kind = |kind: &'static str| effects.iter().filter(move |effect| effect["type"] == kind);
        let (mut steps, mut shown, mut region) =
            (String::from(r#"<feFlood flood-opacity="0" result="all"/>"#), area, area);
        let reach_of = |effect: &Json| {
            let reach = (length(effect, "blur").max(0.0) + length(effect, "spread")).max(0.0);
            area?
                .outset(reach, reach)?
                .transform(Transform::from_translate(length(effect, "x"), length(effect, "y")))
        };
        for shadow in of_kind("dropShadow") {
            let cut = if is_soft || shadow["showBehind"] == true {
                ""
            } else {
                r#"<feComposite in2="solid" operator="out"/>"#
            };
            add_shadow(&mut steps, shape, shadow, length(shadow, "spread"), cut);
            shown = union(shown, reach_of(shadow));
        }
        steps.push_str(r#"<feBlend in="SourceGraphic" in2="all" result="all"/>"#);
        for shadow in of_kind("innerShadow") {
            let cut = r#"<feComposite in2="solid" operator="arithmetic" k2="-1" k3="1"/>"#;
            add_shadow(&mut steps, shape, shadow, -length(shadow, "spread"), cut);
            region = union(region, reach_of(shadow));
        }
        if let Some(blur) = of_kind("blur").next_back().map(|effect| length(effect, "blur").max(0.0)) {
            put!(steps, "<feGaussianBlur stdDeviation=\"{}\"/>", blur / 2.0);
            shown = shown.and_then(|shown| shown.outset(blur, blur));
        }
        let region = union(region, shown)
            .and_then(|region| region.outset(1.0, 1.0))
            .map(area_attributes)
            .unwrap_or_default();
        put!(
            self.xml.definitions,
            "<filter id=\"f{id}\" filterUnits=\"userSpaceOnUse\" color-interpolation-filters=\"sRGB\" {region}>{steps}</filter>\n"
        );
        shown
    }
}

fn length(effect: &Json, key: &str) -> f32 {
    bounded(&effect[key]).unwrap_or(0.0).clamp(-WIDEST, WIDEST)
}

/// `cut` takes the layer's shape out of the shadow, or the shadow out of the shape.
fn add_shadow(steps: &mut String, shape: &str, shadow: &Json, growth: f32, cut: &str) {
    steps.push_str(shape);
    if growth != 0.0 {
        let operator = if growth > 0.0 { "dilate" } else { "erode" };
        put!(*steps, "<feMorphology operator=\"{operator}\" radius=\"{}\"/>", growth.abs());
    }
    let [x, y, blur] = ["x", "y", "blur"].map(|key| length(shadow, key));
    let [red, green, blue, alpha] =
        Color::of(&shadow["color"]).unwrap_or(Color([0, 0, 0, 64])).0.map(|part| f32::from(part) / 255.0);
    put!(
        *steps,
        "<feOffset dx=\"{x}\" dy=\"{y}\"/><feGaussianBlur stdDeviation=\"{}\"/>{cut}",
        blur.max(0.0) / 2.0
    );
    put!(*steps, "<feColorMatrix values=\"0 0 0 0 {red} 0 0 0 0 {green} 0 0 0 0 {blue} 0 0 0 {alpha} 0\"/>");
    steps.push_str(r#"<feBlend in2="all" result="all"/>"#);
}
