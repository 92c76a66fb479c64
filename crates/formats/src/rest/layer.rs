//! One node's type, place, shape and layout.

use serde_json::{Value as Json, json};

use crate::{
    json::Lenient,
    matrix::Matrix,
    outline::{self, rounded_box},
    props::{Props, camel_case, tidy},
    warnings::Warnings,
};

const NO_GEOMETRY: &str = "Vectors are drawn as their boxes, and rotated layers upright, unless the JSON is requested with geometry=paths";

/// Each warning, with the fields that it is about.
const DROPPED: [(&str, &[&str]); 7] = [
    (
        "Prototype links, overlays and scrolling were dropped",
        &["interactions", "transitionNodeID", "flowStartingPoints"],
    ),
    ("The data of plugins and widgets was dropped", &["pluginData", "sharedPluginData"]),
    ("Export settings were dropped", &["exportSettings"]),
    ("Guides and layout grids were dropped", &["layoutGrids"]),
    ("Variables and shared styles were replaced by their values", &["boundVariables", "styles"]),
    ("Component properties became plain overrides", &["componentPropertyDefinitions", "componentProperties"]),
    (
        "Annotations, statuses and links for developers were dropped",
        &["annotations", "devStatus", "measurements"],
    ),
];

pub(super) struct Layer<'a> {
    pub source: &'a Json,
    pub warnings: &'a Warnings,
}

/// Client libraries that save a reply again may capitalise these names.
pub(super) fn numbers<const N: usize>(source: &Json, names: [&str; N]) -> Option<[f64; N]> {
    let mut numbers = [0.0; N];
    for (number, name) in numbers.iter_mut().zip(names) {
        let (_, value) = source.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        *number = value.number()?;
    }
    Some(numbers)
}

impl Layer<'_> {
    pub fn kind(&self, is_in_layer: bool) -> String {
        match self.source["type"].word() {
            "CANVAS" if !is_in_layer => "page".into(),
            "DOCUMENT" if !is_in_layer => "document".into(),
            "INSTANCE" if self.source["componentId"].is_string() => "instance".into(),
            "REGULAR_POLYGON" => "polygon".into(),
            "BOOLEAN_OPERATION" | "BOOLEAN" => "boolean".into(),
            known @ ("FRAME" | "GROUP" | "SECTION" | "COMPONENT" | "COMPONENT_SET" | "RECTANGLE"
            | "ELLIPSE" | "LINE" | "STAR" | "VECTOR" | "TEXT" | "SLICE") => camel_case(known),
            other => {
                let mut name = camel_case(&other.chars().take(100).collect::<String>());
                if matches!(&*name, "" | "page" | "document" | "component" | "instance" | "style") {
                    name = "frame".into();
                }
                self.warnings
                    .add_named("Layers of these kinds keep only their stored shapes and text", &name);
                name
            }
        }
    }

    fn bounding_box(&self) -> [f64; 4] {
        let stored = &self.source["absoluteBoundingBox"];
        let found = numbers(stored, ["x", "y", "width", "height"]);
        // Figma gives null, or a box of nulls, for a layer that shows nothing.
        let has_values =
            stored.as_object().is_some_and(|fields| fields.values().any(|value| !value.is_null()));
        if found.is_none() && has_values {
            self.warnings.add("Layers with a malformed bounding box may have lost their place and size");
        }
        found.unwrap_or_default()
    }

    pub fn origin(&self) -> [f64; 2] {
        [self.bounding_box()[0], self.bounding_box()[1]]
    }

    pub(super) fn number(&self, field: &str) -> Option<f64> {
        self.source[field].number().map(tidy)
    }

    fn word(&self, field: &str) -> Option<String> {
        self.source[field].as_str().map(camel_case)
    }

    pub fn props(&self, parent_origin: [f64; 2]) -> Props {
        let (source, mut props) = (self.source, Props::default());
        for (warning, fields) in DROPPED {
            let is_set = |value: &Json| {
                value.is_string()
                    || !value.list().is_empty()
                    || value.as_object().is_some_and(|map| !map.is_empty())
            };
            if fields.iter().any(|field| is_set(&source[field])) {
                self.warnings.add(warning);
            }
        }
        props.set("name", source["name"].as_str());
        if matches!(source["type"].word(), "CANVAS" | "DOCUMENT") {
            props.set("background", super::paint::color_of(&source["backgroundColor"]));
            return props;
        }
        props.set("hidden", source["visible"] == false);
        props.set("locked", source["locked"] == true);
        props.set("opacity", self.number("opacity"));
        props.set("blendMode", self.blend_mode(&source["blendMode"]));
        props.set("effects", self.effects());
        if source["isMask"] == true {
            let is_outline = source["isMaskOutline"] == true || source["maskType"] == "VECTOR";
            props.set("mask", true);
            props.set("maskType", if is_outline { Some("outline".into()) } else { self.word("maskType") });
        }
        let size = self.add_place(&mut props, parent_origin);
        if source["type"] != "GROUP" {
            props.set("clip", source["clipsContent"] == true);
            props.set("fills", self.fills());
            self.add_strokes(&mut props);
            self.add_shape(&mut props, size);
        }
        if source["characters"].is_string() {
            self.add_text(&mut props);
        }
        self.add_layout(&mut props);
        props
    }

    /// Returns the size for which the geometry was made.
    fn add_place(&self, props: &mut Props, parent_origin: [f64; 2]) -> [f64; 2] {
        let rows = &self.source["relativeTransform"];
        let cells =
            [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2)].map(|(row, column)| rows[row][column].number());
        let [x, y, width, height] = self.bounding_box();
        let [x, y] = [x - parent_origin[0], y - parent_origin[1]];
        let (matrix, size) = match (cells, numbers(&self.source["size"], ["x", "y"])) {
            ([Some(a), Some(b), Some(c), Some(d), Some(e), Some(f)], Some(size)) => {
                ([a, b, c, d, e, f], size)
            }
            _ if self.source["type"] == "LINE" => {
                let (sin, cos) = height.atan2(width).sin_cos();
                ([cos, sin, -sin, cos, x, y], [width.hypot(height), 0.0])
            }
            _ => ([1.0, 0.0, 0.0, 1.0, x, y], [width, height]),
        };
        Matrix(matrix).parts().place(props, size);
        size
    }

    fn add_strokes(&self, props: &mut Props) {
        let strokes = self.paints(&self.source["strokes"]);
        if strokes.is_empty() {
            return;
        }
        props.set("strokes", strokes);
        props.set("strokeWidth", self.number("strokeWeight"));
        for key in ["strokeAlign", "strokeCap", "strokeJoin"] {
            props.set(key, self.word(key));
        }
        props.set(
            "strokeDash",
            Vec::from_iter(
                self.source["strokeDashes"].list().iter().filter_map(|dash| dash.number().map(tidy)),
            ),
        );
        props.set(
            "strokeWidths",
            numbers(&self.source["individualStrokeWeights"], ["top", "right", "bottom", "left"]),
        );
    }

    fn add_shape(&self, props: &mut Props, size: [f64; 2]) {
        let (source, kind) = (self.source, self.source["type"].word());
        let corners = Vec::from_iter(
            source["rectangleCornerRadii"].list().iter().filter_map(|radius| radius.number().map(tidy)),
        );
        match corners[..] {
            [a, b, c, d] if [b, c, d] != [a; 3] => props.set("cornerRadius", corners),
            _ => props.set("cornerRadius", self.number("cornerRadius").or(corners.first().copied())),
        }
        props.set("cornerSmoothing", self.number("cornerSmoothing"));
        props.set("points", source["count"].number().map(|count| count as u64));
        props.set("innerRadius", self.number("starInnerScale"));
        props.set("operation", self.word("booleanOperation").map(|word| word.replace("exclude", "xor")));

        let is_box =
            matches!(kind, "FRAME" | "COMPONENT" | "COMPONENT_SET" | "INSTANCE" | "SECTION" | "RECTANGLE");
        if is_box
            && ["cornerSmoothing", "strokeDash", "strokeWidths", "strokeJoin"]
                .iter()
                .all(|key| !props.0.contains_key(key))
        {
            return;
        }
        if !source["fillGeometry"].is_array()
            && matches!(kind, "VECTOR" | "BOOLEAN_OPERATION" | "STAR" | "REGULAR_POLYGON")
        {
            self.warnings.add(NO_GEOMETRY);
            let radii = [props.number("cornerRadius") as f32; 4];
            if let Some(path) =
                rounded_box(size[0] as f32, size[1] as f32, radii).filter(|_| kind == "VECTOR")
            {
                props.set("fillGeometry", json!([{"path": outline::data(&path)}]));
                props.set("geometrySize", size.map(tidy));
            }
        }
        for key in ["fillGeometry", "strokeGeometry"] {
            let part = |part: &Json| {
                let mut json = json!({"path": part["path"].as_str().filter(|path| !path.is_empty())?});
                if part["windingRule"] == "EVENODD" {
                    json["evenOdd"] = true.into();
                }
                let style = &source["fillOverrideTable"][part["overrideID"].to_string()]["fills"];
                if style.as_array().is_some_and(|paints| paints.len() <= super::paint::MOST_REPEATED) {
                    json["fills"] = self.paints(style).into();
                }
                Some(json)
            };
            let parts = Vec::from_iter(source[key].list().iter().filter_map(part));
            if !parts.is_empty() {
                props.set("geometrySize", size.map(tidy));
                match (kind, key) {
                    ("TEXT", "fillGeometry") => {
                        let outline = String::from_iter(parts.iter().map(|part| part["path"].word()));
                        props.set("glyphs", json!({"outlines": [outline], "placed": [[0, 0, 0, 1, 0]]}));
                    }
                    _ => props.set(key, parts),
                }
            }
        }
    }

    fn add_layout(&self, props: &mut Props) {
        let source = self.source;
        let chosen = |field, default: &str| self.word(field).filter(|word| word != default);
        let (mut constraints, mut stack, mut item) = <(Props, Props, Props)>::default();
        for axis in ["horizontal", "vertical"] {
            let name = match source["constraints"][axis].word() {
                "RIGHT" | "BOTTOM" => "max",
                "CENTER" => "center",
                "LEFT_RIGHT" | "TOP_BOTTOM" => "stretch",
                "SCALE" => "scale",
                _ => continue,
            };
            constraints.set(axis, name);
        }
        if let Some(direction) = chosen("layoutMode", "none") {
            stack.set("direction", direction);
            stack.set("gap", self.number("itemSpacing"));
            stack.set("crossGap", self.number("counterAxisSpacing"));
            stack.set(
                "padding",
                ["paddingTop", "paddingRight", "paddingBottom", "paddingLeft"]
                    .map(|side| self.number(side).unwrap_or(0.0)),
            );
            stack.set("justify", chosen("primaryAxisAlignItems", "min"));
            stack.set("align", chosen("counterAxisAlignItems", "min"));
            stack.set("wrap", (source["layoutWrap"] == "WRAP").then_some(true));
            stack.set("reverseOrder", (source["itemReverseZIndex"] == true).then_some(true));
            stack.set("hug", source["primaryAxisSizingMode"] != "FIXED");
            stack.set("crossHug", source["counterAxisSizingMode"] != "FIXED");
        }
        item.set("grow", self.number("layoutGrow").filter(|&grow| grow != 0.0));
        item.set("align", chosen("layoutAlign", "inherit"));
        item.set("absolute", (source["layoutPositioning"] == "ABSOLUTE").then_some(true));
        for key in ["minWidth", "minHeight", "maxWidth", "maxHeight"] {
            item.set(key, self.number(key));
        }
        props.set_layout([stack, item, constraints], self.warnings);
    }
}
