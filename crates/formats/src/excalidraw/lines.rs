//! Lines, arrows and freehand drawings as paths.

use resvg::tiny_skia::{LineCap, LineJoin, Path, PathBuilder, Stroke, StrokeDash, Transform};
use serde_json::json;

use super::element::Element;
use crate::{
    json::Lenient,
    outline::{self, can_dash, polyline},
    props::{Props, tidy},
};

type Point = [f64; 2];

/// A line whose ends are this near is a loop, and can be filled.
const LOOP_GAP: f64 = 8.0;

/// The mean width of the pen, in stroke widths.
const PEN: f64 = 2.5;

impl Element<'_> {
    /// Returns the box of the line, relative to the element's x and y.
    pub(super) fn add_line(&self, props: &mut Props) -> Option<[f64; 4]> {
        let (source, is_freehand) = (self.source, self.source["type"] == "freedraw");
        let mut points = Vec::from_iter(source["points"].list().iter().filter_map(Lenient::pair));
        points.dedup();
        let (first, last) = (*points.first()?, *points.last()?);
        if points.len() == 1 {
            points.push([first[0] + 0.01, first[1]]);
        }
        let is_smooth = self.is_round() && source["elbowed"] != true && !is_freehand;
        let line = if is_smooth { curve(&points) } else { polyline(&points, false) }?;
        let area = line.compute_tight_bounds()?;
        let local = |path: &Path| {
            path.clone()
                .transform(Transform::from_translate(-area.x(), -area.y()))
                .map(|path| outline::data(&path))
        };
        let width = source["strokeWidth"].number().unwrap_or(1.0);
        if is_freehand && props.0.contains_key("strokes") {
            self.warnings.add("Freehand strokes have an even width");
            props.set("strokeWidth", tidy(PEN * width));
        }
        match source["type"] != "arrow" && points.len() > 2 && distance(first, last) <= LOOP_GAP {
            true => props.set("fillGeometry", json!([{"path": local(&line)? + "Z"}])),
            false => drop(props.0.remove("fills")),
        }
        if source["startBinding"].is_object() || source["endBinding"].is_object() {
            self.warnings.add("Arrows stay in place, and no longer follow the shapes that they point at");
        }

        // The earliest arrows have one head, and no field for it.
        let end = source
            .get("endArrowhead")
            .map_or(if source["type"] == "arrow" { "arrow" } else { "" }, Lenient::word);
        let ends =
            [(source["startArrowhead"].word(), first, points[1]), (end, last, points[points.len() - 2])];
        let heads =
            Vec::from_iter(ends.into_iter().filter_map(|(kind, tip, before)| head(kind, tip, before, width)));
        props.set(
            "path",
            String::from_iter(
                [&line].into_iter().chain(heads.iter().map(|(head, _)| head)).filter_map(local),
            ),
        );
        let dashes = props
            .0
            .get("strokeDash")
            .and_then(Lenient::pair)
            .map(|dashes| dashes.map(|length| length as f32));
        // A stroke alone cannot fill a head, or leave it undashed.
        if heads.iter().any(|(_, is_filled)| *is_filled || dashes.is_some()) {
            let pen = Stroke {
                width: width as f32,
                line_cap: LineCap::Round,
                line_join: LineJoin::Round,
                ..Stroke::default()
            };
            let dashed = dashes
                .filter(|dashes| can_dash(&line, dashes))
                .and_then(|dashes| line.dash(&StrokeDash::new(dashes.into(), 0.0)?, 1.0));
            let strokes =
                [dashed.as_ref().unwrap_or(&line)].into_iter().chain(heads.iter().map(|(head, _)| head));
            let filled = heads.iter().filter(|(_, is_filled)| *is_filled).map(|(head, _)| head.clone());
            let parts = strokes.filter_map(|path| path.stroke(&pen, 4.0)).chain(filled);
            props.set(
                "strokeGeometry",
                Vec::from_iter(parts.filter_map(|part| Some(json!({"path": local(&part)?})))),
            );
        }
        props.set("geometrySize", [area.width(), area.height()].map(|length| tidy(length.into())));
        Some([area.left(), area.top(), area.right(), area.bottom()].map(f64::from))
    }
}

fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// A Catmull-Rom spline through the points.
fn curve(points: &[Point]) -> Option<Path> {
    let at = |index: usize| points[index.min(points.len() - 1)].map(|number| number as f32);
    let mut builder = PathBuilder::new();
    builder.move_to(at(0)[0], at(0)[1]);
    for index in 1..points.len() {
        let (before, from, to, after) =
            (at(index.saturating_sub(2)), at(index - 1), at(index), at(index + 1));
        let out = [0, 1].map(|axis| from[axis] + (to[axis] - before[axis]) / 6.0);
        let into = [0, 1].map(|axis| to[axis] - (after[axis] - from[axis]) / 6.0);
        builder.cubic_to(out[0], out[1], into[0], into[1], to[0], to[1]);
    }
    builder.finish()
}

/// The head at `tip` of a line that comes from `before`, and whether it is filled.
fn head(kind: &str, tip: Point, before: Point, stroke_width: f64) -> Option<(Path, bool)> {
    let length = Some(distance(tip, before)).filter(|&length| length > 0.0)?;
    let back = [0, 1].map(|axis| (before[axis] - tip[axis]) / length);
    let size = (length / 2.0).min(if kind == "arrow" { 25.0 } else { 15.0 });
    // A point behind the tip and to one side, in sizes.
    let at = |behind: f64, aside: f64| {
        [
            tip[0] + size * (behind * back[0] - aside * back[1]),
            tip[1] + size * (behind * back[1] + aside * back[0]),
        ]
    };
    let shape = kind.trim_end_matches("_outline");
    let path = match shape {
        "" => return None,
        "dot" | "circle" => {
            PathBuilder::from_circle(tip[0] as f32, tip[1] as f32, ((size + stroke_width) / 2.0 - 1.0) as f32)
        }
        "triangle" => polyline(&[tip, at(0.9, 0.42), at(0.9, -0.42)], true),
        "diamond" => polyline(&[tip, at(0.72, 0.34), at(1.44, 0.0), at(0.72, -0.34)], true),
        "bar" => polyline(&[at(0.0, 1.0), at(0.0, -1.0)], false),
        "crowfoot_one" => polyline(&[at(1.0, 0.5), at(1.0, -0.5)], false),
        "crowfoot_many" | "crowfoot_one_or_many" => {
            polyline(&[at(0.0, 0.5), at(1.0, 0.0), at(0.0, -0.5)], false)
        }
        _ => polyline(&[at(0.94, 0.34), tip, at(0.94, -0.34)], false),
    };
    Some((path?, ["dot", "circle", "triangle", "diamond"].contains(&kind)))
}
