//! A layer's type, place and appearance.

use serde_json::{Value as Json, json};

use super::view::{EFFECT_STYLE, FILL_STYLE, STROKE_STYLE, View};
use crate::{
    matrix::Matrix,
    props::{Props, XY, camel_case, tidy},
};

const CORNERS: [&str; 4] = [
    "rectangleTopLeftCornerRadius",
    "rectangleTopRightCornerRadius",
    "rectangleBottomRightCornerRadius",
    "rectangleBottomLeftCornerRadius",
];
const SIDES: [&str; 4] = ["borderTopWeight", "borderRightWeight", "borderBottomWeight", "borderLeftWeight"];

impl View<'_, '_> {
    /// The document's name for the type.
    pub(super) fn type_name(&self) -> String {
        let name = match self.kind {
            "CANVAS" => "page",
            "SYMBOL" => "component",
            "INSTANCE" => "instance",
            _ if !self.get("styleType").is_blank() => "style",
            "FRAME" if self.get("isStateGroup").is_true() => "componentSet",
            _ if self.is_group() => "group",
            "FRAME" => "frame",
            "SECTION" => "section",
            "RECTANGLE" | "ROUNDED_RECTANGLE" => "rectangle",
            "ELLIPSE" => "ellipse",
            "LINE" => "line",
            "REGULAR_POLYGON" => "polygon",
            "STAR" => "star",
            "VECTOR" => "vector",
            "BOOLEAN_OPERATION" => "boolean",
            "TEXT" => "text",
            "VARIABLE" | "VARIABLE_SET" | "BRUSH" | "SLICE" => return camel_case(self.kind),
            other => {
                // A type of Figma's must not take on the meaning that a document gives to its name.
                let mut name = camel_case(other);
                if matches!(&*name, "" | "page" | "component" | "instance" | "style") {
                    name = "unknown".into();
                }
                self.file
                    .warnings
                    .add_named("Layers of these kinds keep only their stored shapes and text", &name);
                return name;
            }
        };
        name.into()
    }

    fn is_group(&self) -> bool {
        let hugs = self.get("resizeToFit").is_true() && self.get("stackMode").is_blank();
        self.kind == "GROUP" || (self.kind == "FRAME" && hugs && !self.get("isStateGroup").is_true())
    }

    /// All that an instance can override, but for geometry and glyphs.
    pub(super) fn layer(&self) -> Props {
        let mut props = Props::default();
        props.set("name", self.get("name").text());
        props.set("hidden", self.get("visible").bool() == Some(false));
        props.set("locked", self.get("locked").is_true());
        self.add_place(&mut props);
        props.set("opacity", self.number("opacity"));
        props.set("blendMode", self.blend_mode(self.get("blendMode")));
        props.set("effects", self.effects());
        props.set("effectStyle", self.style_id("effects", EFFECT_STYLE));
        if self.get("mask").is_true() {
            props.set("mask", true);
            props.set(
                "maskType",
                if self.get("maskIsOutline").is_true() {
                    Some("outline".into())
                } else {
                    self.word("maskType")
                },
            );
        }
        if !self.is_group() {
            let is_frame = matches!(self.kind, "FRAME" | "SYMBOL" | "INSTANCE");
            props.set("clip", is_frame && !self.get("frameMaskDisabled").is_true());
            props.set("fills", self.fills());
            props.set("fillStyle", self.style_id("fillPaints", FILL_STYLE));
            self.add_strokes(&mut props);
            self.add_shape(&mut props);
        }
        if self.get("textData").present().is_some() || self.kind == "TEXT" {
            self.add_text(&mut props);
        }
        self.add_layout(&mut props);
        props
    }

    fn add_place(&self, props: &mut Props) {
        let parts = Matrix::of(self.get("transform")).unwrap_or(Matrix::IDENTITY).parts();
        let size = self.get("size").floats(XY).unwrap_or_default();
        parts.place(props, size);
        if parts.scale != [1.0, 1.0]
            && matches!(self.kind, "FRAME" | "GROUP" | "SYMBOL" | "INSTANCE" | "TEXT")
        {
            self.warn("The content of skewed or stretched frames, groups and texts may be out of place");
        }
    }

    fn add_strokes(&self, props: &mut Props) {
        let strokes = self.strokes();
        if strokes.is_empty() {
            return;
        }
        props.set("strokes", strokes);
        props.set("strokeStyle", self.style_id("strokePaints", STROKE_STYLE));
        props.set("strokeWidth", self.number("strokeWeight"));
        for key in ["strokeAlign", "strokeCap", "strokeJoin"] {
            props.set(key, self.word(key));
        }
        props.set(
            "strokeDash",
            Vec::from_iter(self.get("dashPattern").items().filter_map(|dash| dash.float().map(tidy))),
        );
        if self.get("borderStrokeWeightsIndependent").is_true() {
            props.set("strokeWidths", SIDES.map(|side| self.number(side).unwrap_or(0.0)));
        }
    }

    fn add_shape(&self, props: &mut Props) {
        let corners = CORNERS.map(|corner| self.number(corner).unwrap_or(0.0));
        match self.get("rectangleCornerRadiiIndependent").is_true() {
            true if corners != [corners[0]; 4] => props.set("cornerRadius", corners),
            true => props.set("cornerRadius", corners[0]),
            false => props.set("cornerRadius", self.number("cornerRadius")),
        }
        props.set("cornerSmoothing", self.number("cornerSmoothing"));
        match self.kind {
            "REGULAR_POLYGON" => props.set("points", self.get("count").uint()),
            "STAR" => {
                props.set("points", self.get("count").uint());
                props.set("innerRadius", self.number("starInnerScale"));
            }
            "BOOLEAN_OPERATION" => {
                props.set("operation", self.word("booleanOperation").unwrap_or("union".into()))
            }
            "ELLIPSE" => props.set("arc", self.arc()),
            _ => {}
        }
    }

    /// `None` for a whole ellipse.
    fn arc(&self) -> Option<Json> {
        let arc = self.get("arcData").present()?.record();
        let [start, end, hole] = ["startingAngle", "endingAngle", "innerRadius"]
            .map(|field| arc.get(field).float().unwrap_or(0.0));
        let [start, end] = [start, end].map(|angle| tidy(angle.to_degrees()));
        ((end - start).abs() < 359.99 || hole > 0.0)
            .then(|| json!({"start": start, "end": end, "innerRadius": tidy(hole)}))
    }
}
