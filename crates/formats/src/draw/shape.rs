//! A layer's fills and strokes.

use resvg::{
    tiny_skia::{LineCap, LineJoin, Path, PathBuilder, Stroke, StrokeDash},
    usvg::Rect,
};
use serde_json::{Value as Json, json};

use super::{
    layer::{Layer, bounded},
    scene::{Scene, own_box},
    xml::put,
};
use crate::{
    json::Lenient,
    outline::{self, can_dash, polyline, rounded_box, union},
};

/// Shapes that their size and radius describe. Stretching would distort their corners and strokes.
const PRIMITIVES: [&str; 8] =
    ["frame", "section", "component", "componentSet", "instance", "rectangle", "ellipse", "line"];

pub(super) struct Region {
    pub path: Path,
    pub even_odd: bool,
    /// A list, if it has paints of its own.
    fills: Json,
}

impl Region {
    pub fn plain(path: Path) -> Region {
        Region { path, even_odd: false, fills: Json::Null }
    }
}

pub(super) struct Shape {
    pub regions: Vec<Region>,
    /// The strokes, if they are stored as areas.
    outlines: Vec<Region>,
    /// What is stroked in place of the regions' edges.
    line: Option<Path>,
}

impl Shape {
    pub fn of(layer: &Layer<'_>) -> Shape {
        let (kind, stretch, [width, height]) = (layer.word("type"), layer.stretch(), layer.size());
        let is_stale = stretch.is_some() && PRIMITIVES.contains(&kind);
        let read =
            |data: &str| outline::parse(data).filter(|_| !is_stale)?.transform(stretch.unwrap_or_default());
        let stored = |key| {
            let region = |part: &Json| {
                Some(Region {
                    path: read(part["path"].word())?,
                    even_odd: part["evenOdd"] == true,
                    fills: part["fills"].clone(),
                })
            };
            Vec::from_iter(layer.json(key).list().iter().filter_map(region))
        };
        let mut shape = Shape {
            regions: stored("fillGeometry"),
            outlines: stored("strokeGeometry"),
            line: read(layer.word("path")),
        };
        if shape.regions.is_empty() {
            let radius = layer.json("cornerRadius");
            let radii =
                [0, 1, 2, 3].map(|corner| bounded(radius.get(corner).unwrap_or(&radius)).unwrap_or(0.0));
            let primitive = match kind {
                // A vector's box is not its shape, and painting it would cover its neighbours.
                "vector" | "boolean" | "line" => None,
                "ellipse" => own_box(layer).and_then(PathBuilder::from_oval),
                "polygon" | "star" => spiked(layer),
                _ => rounded_box(width, height, radii),
            };
            shape.regions.extend(primitive.map(Region::plain));
        }
        if kind == "line" {
            shape.line = polyline(&[[0.0, 0.0], [width.into(), 0.0]], false);
        }
        shape
    }
}

/// A polygon or star in the ellipse of its box, with a corner at the top.
fn spiked(layer: &Layer<'_>) -> Option<Path> {
    let is_star = layer.word("type") == "star";
    let corners = layer.number("points", if is_star { 5.0 } else { 3.0 }).clamp(3.0, 100.0) as u32
        * (1 + u32::from(is_star));
    let [width, height] = layer.size().map(f64::from);
    let corner = |index: u32| {
        let (sin, cos) = (std::f64::consts::TAU * f64::from(index) / f64::from(corners)).sin_cos();
        let reach = if is_star && index % 2 == 1 { layer.number("innerRadius", 0.382).into() } else { 1.0 };
        [width / 2.0 * (1.0 + reach * sin), height / 2.0 * (1.0 - reach * cos)]
    };
    polyline(&Vec::from_iter((0..corners).map(corner)), true)
}

impl<'a> Scene<'a> {
    pub(super) fn fills(&mut self, layer: &Layer<'a>, shape: &Shape) -> Option<Rect> {
        let mut fills = layer.json("fills");
        if layer.flag("mask") && (layer.word("maskType") == "outline" || fills.list().is_empty()) {
            fills = json!([{"type": "solid", "color": "#ffffff"}]);
        }
        let areas = shape.regions.iter().map(|region| {
            self.fill(region, if region.fills.is_array() { &region.fills } else { &fills }, layer.size());
            region.path.compute_tight_bounds()
        });
        areas.fold(None, union)
    }

    pub(super) fn strokes(&mut self, layer: &Layer<'a>, shape: &Shape) -> Option<Rect> {
        let (paints, width) = (layer.json("strokes"), layer.number("strokeWidth", 1.0));
        if paints.list().iter().all(|paint| paint["hidden"] == true)
            || (width <= 0.0 && shape.outlines.is_empty())
        {
            return None;
        }
        // An inside or outside stroke is half of one that is twice as wide.
        let has_sides = !shape.regions.is_empty() && (shape.line.is_none() || !shape.outlines.is_empty());
        let side =
            Some(layer.word("strokeAlign")).filter(|side| has_sides && ["inside", "outside"].contains(side));
        let width = if side.is_some() { 2.0 * width } else { width };
        let lines = shape.line.as_ref().map_or_else(
            || Vec::from_iter(shape.regions.iter().map(|region| &region.path)),
            |line| vec![line],
        );
        let area = match shape.outlines.is_empty() {
            true => lines
                .iter()
                .map(|line| line.compute_tight_bounds()?.outset(width / 2.0, width / 2.0))
                .fold(None, union),
            false => {
                shape.outlines.iter().map(|outline| outline.path.compute_tight_bounds()).fold(None, union)
            }
        };
        if let Some(side) = side {
            let around = area
                .and_then(|area| area.outset(width, width))
                .filter(|_| side == "outside")
                .map(PathBuilder::from_rect);
            let data = String::from_iter(
                around.iter().chain(shape.regions.iter().map(|region| &region.path)).map(outline::data),
            );
            let clip = self
                .define_clip(&data, side == "outside" || shape.regions.iter().any(|region| region.even_odd));
            put!(self.xml.text, "<g clip-path=\"url(#c{clip})\">");
        }
        shape.outlines.iter().for_each(|outline| self.fill(outline, &paints, layer.size()));
        for line in lines.into_iter().filter(|_| shape.outlines.is_empty()) {
            let (pen, attributes) = pen(layer, line, width);
            for paint in paints.list() {
                self.stroke(line, &pen, &attributes, paint, layer.size());
            }
        }
        self.xml.text.push_str(if side.is_some() { "</g>" } else { "" });
        area.filter(|_| side != Some("inside"))
    }
}

/// The stroke, for the geometry library and as SVG attributes.
fn pen(layer: &Layer<'_>, line: &Path, width: f32) -> (Stroke, String) {
    let (mut pen, mut attributes) =
        (Stroke { width, ..Stroke::default() }, format!(" stroke-width=\"{width}\""));
    if let cap @ ("round" | "square") = layer.word("strokeCap") {
        pen.line_cap = if cap == "round" { LineCap::Round } else { LineCap::Square };
        put!(attributes, " stroke-linecap=\"{cap}\"");
    }
    if let join @ ("round" | "bevel") = layer.word("strokeJoin") {
        pen.line_join = if join == "round" { LineJoin::Round } else { LineJoin::Bevel };
        put!(attributes, " stroke-linejoin=\"{join}\"");
    }
    let dashes = Vec::from_iter(
        layer.json("strokeDash").list().iter().take(32).map(|dash| bounded(dash).unwrap_or(1.0).max(0.0)),
    );
    if can_dash(line, &dashes) {
        put!(
            attributes,
            " stroke-dasharray=\"{}\"",
            Vec::from_iter(dashes.iter().map(f32::to_string)).join(" ")
        );
        pen.dash = StrokeDash::new(dashes.repeat(2), 0.0);
    }
    (pen, attributes)
}
