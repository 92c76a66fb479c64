//! One element as a layer, placed on the page.

use serde_json::{Value as Json, json};

use crate::{
    json::Lenient,
    matrix::Matrix,
    outline,
    props::{Props, color, tidy},
    warnings::Warnings,
};

/// By Excalidraw's numbers for them.
const FONTS: [(u8, &str); 8] = [
    (1, "Virgil"),
    (2, "Helvetica"),
    (3, "Cascadia Code"),
    (5, "Excalifont"),
    (6, "Nunito"),
    (7, "Lilita One"),
    (8, "Comic Shanns"),
    (9, "Liberation Sans"),
];

/// How much of a shape hatching covers.
const HATCHING: f64 = 0.3;
const CROSS_HATCHING: f64 = 0.5;

pub(super) struct Element<'a> {
    pub source: &'a Json,
    pub warnings: &'a Warnings,
}

/// `None` if it is transparent or no colour.
pub(super) fn color_of(source: &Json) -> Option<String> {
    let svgtypes::Color { red, green, blue, alpha } = source.as_str()?.parse().ok()?;
    (alpha > 0).then(|| color([red, green, blue, alpha].map(|part| f64::from(part) / 255.0)))
}

impl Element<'_> {
    pub(super) fn number(&self, field: &str) -> f64 {
        self.source[field].number().unwrap_or(0.0)
    }

    pub(super) fn is_round(&self) -> bool {
        self.source["roundness"].is_object() || self.source["strokeSharpness"] == "round"
    }

    pub fn convert(&self, image: Option<String>) -> (&'static str, Props) {
        let (source, mut props) = (self.source, Props::default());
        let [width, height] = ["width", "height"].map(|field| self.number(field));
        // Relative to the element's x and y, as left, top, right and bottom.
        let mut area = [width.min(0.0), height.min(0.0), width.max(0.0), height.max(0.0)];
        let size = [width.abs(), height.abs()];
        let (kind, name) = match source["type"].word() {
            "text" => ("text", source["text"].word().lines().next().unwrap_or_default()),
            "frame" | "magicframe" => ("frame", source["name"].as_str().unwrap_or("Frame")),
            "image" => ("rectangle", "Image"),
            "rectangle" => ("rectangle", "Rectangle"),
            "ellipse" => ("ellipse", "Ellipse"),
            "diamond" => ("polygon", "Diamond"),
            "arrow" => ("vector", "Arrow"),
            "line" => ("vector", "Line"),
            "freedraw" | "draw" => ("vector", "Drawing"),
            other => {
                self.warnings.add_named("Elements of these kinds became plain rectangles", other);
                ("rectangle", other)
            }
        };
        props.set("name", name.chars().take(100).collect::<String>());
        props.set("opacity", source["opacity"].number().map(|percent| tidy(percent / 100.0)));
        props.set("locked", source["locked"] == true);
        props.set("link", source["link"].as_str().filter(|link| !link.is_empty()));
        match (kind, source["type"].word()) {
            ("text", _) => self.add_text(&mut props, size[1]),
            ("frame", _) => {
                props.set("clip", true);
                props.set("cornerRadius", 8);
                props.set("strokes", json!([{"type": "solid", "color": "#bbbbbb"}]));
            }
            (_, "image") => props.set("fills", [self.image_paint(image)]),
            _ => self.add_paints(&mut props),
        }
        match kind {
            "rectangle" if self.is_round() => {
                // The third kind of roundness stops growing with the shape.
                let most = (source["roundness"]["type"].number() == Some(3.0))
                    .then(|| source["roundness"]["value"].number().unwrap_or(32.0));
                props.set("cornerRadius", tidy((size[0].min(size[1]) / 4.0).min(most.unwrap_or(f64::MAX))));
            }
            "polygon" => {
                let [x, y] = size;
                let diamond =
                    outline::polyline(&[[x / 2.0, 0.0], [x, y / 2.0], [x / 2.0, y], [0.0, y / 2.0]], true);
                props.set("points", 4);
                props.set("fillGeometry", diamond.map(|path| json!([{"path": outline::data(&path)}])));
                props.set("geometrySize", size.map(tidy));
            }
            "vector" => area = self.add_line(&mut props).unwrap_or(area),
            _ => {}
        }
        self.add_place(&mut props, area, kind != "frame");
        (kind, props)
    }

    /// Elements turn and flip about their middle.
    fn add_place(&self, props: &mut Props, [left, top, right, bottom]: [f64; 4], turns: bool) {
        let (sin, cos) = if turns { self.number("angle") } else { 0.0 }.sin_cos();
        let [x, y] =
            self.source["scale"].pair().unwrap_or([1.0; 2]).map(|scale| if scale < 0.0 { -1.0 } else { 1.0 });
        let middle = [self.number("x") + (left + right) / 2.0, self.number("y") + (top + bottom) / 2.0];
        let mut matrix = Matrix([cos * x, sin * x, -sin * y, cos * y, middle[0], middle[1]]);
        [matrix.0[4], matrix.0[5]] = matrix.apply([(left - right) / 2.0, (top - bottom) / 2.0]);
        matrix.parts().place(props, [right - left, bottom - top]);
    }

    fn add_paints(&self, props: &mut Props) {
        if self.number("roughness") > 0.0 && self.source["type"] != "freedraw" {
            self.warnings.add("Hand-drawn outlines became clean ones");
        }
        if let Some(color) = color_of(&self.source["backgroundColor"]) {
            let mut paint = json!({"type": "solid", "color": color});
            if let style @ ("hachure" | "zigzag" | "cross-hatch") = self.source["fillStyle"].word() {
                self.warnings.add("Hatching became a pale, even fill");
                paint["opacity"] = if style == "cross-hatch" { CROSS_HATCHING } else { HATCHING }.into();
            }
            props.set("fills", [paint]);
        }
        if let Some(color) = color_of(&self.source["strokeColor"]) {
            let width = tidy(self.source["strokeWidth"].number().unwrap_or(1.0));
            props.set("strokes", json!([{"type": "solid", "color": color}]));
            props.set("strokeWidth", width);
            props.set("strokeCap", "round");
            props.set("strokeJoin", "round");
            match self.source["strokeStyle"].word() {
                "dashed" => props.set("strokeDash", [8.0, 8.0 + width]),
                "dotted" => props.set("strokeDash", [1.5, 6.0 + width]),
                _ => {}
            }
        }
    }

    fn image_paint(&self, hash: Option<String>) -> Json {
        let part = |of: &str, whole: &str| {
            Some(tidy(
                self.source["crop"][of].number()?
                    / self.source["crop"][whole].number().filter(|&size| size > 0.0)?,
            ))
        };
        let [width, x] = ["width", "x"].map(|field| part(field, "naturalWidth"));
        let [height, y] = ["height", "y"].map(|field| part(field, "naturalHeight"));
        let mut paint = Props::default();
        paint.set("type", "image");
        paint.set("hash", hash);
        paint.set("fit", "crop");
        paint.set(
            "transform",
            [width.unwrap_or(1.0), 0.0, 0.0, height.unwrap_or(1.0), x.unwrap_or(0.0), y.unwrap_or(0.0)],
        );
        paint.into_json().into()
    }

    /// The lines stay as Excalidraw broke them, since its fonts are not at hand to break them again.
    fn add_text(&self, props: &mut Props, height: f64) {
        let (source, text) = (self.source, self.source["text"].word());
        // The earliest files have a CSS font, such as "20px Virgil".
        let early = source["font"].word().split_once("px ");
        let size = source["fontSize"]
            .number()
            .or(early.and_then(|(size, _)| size.parse().ok()))
            .filter(|size| (0.01..1e6).contains(size))
            .unwrap_or(20.0);
        let family = FONTS
            .iter()
            .find(|(number, _)| source["fontFamily"].number() == Some(f64::from(*number)))
            .map(|(_, name)| *name);
        let family = family.or(early.map(|(_, name)| name)).unwrap_or("Virgil");
        self.warnings.add_named("Text is drawn in a stand-in font where these are missing", family);
        let spacing =
            source["lineHeight"].number().unwrap_or(height / text.split('\n').count() as f64 / size);
        props.set("text", text);
        props.set("fontFamily", family);
        props.set("fontSize", tidy(size));
        props.set("lineHeight", (spacing > 0.0).then(|| json!({"value": tidy(spacing), "unit": "em"})));
        props.set(
            "textAlign",
            source["textAlign"].as_str().filter(|align| ["center", "right"].contains(align)),
        );
        props.set("autoWidth", true);
        props.set(
            "fills",
            color_of(&source["strokeColor"]).map(|color| json!([{"type": "solid", "color": color}])),
        );
    }
}
