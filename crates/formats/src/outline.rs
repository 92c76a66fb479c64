//! Paths, between SVG path data and the geometry library.

use std::fmt::Write;

use resvg::tiny_skia::{Path, PathBuilder, PathSegment, Rect};
use svgtypes::{SimplePathSegment, SimplifyingPathParser};

/// Reads as far as the data is well formed, as browsers do.
pub(crate) fn parse(data: &str) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for segment in SimplifyingPathParser::from(data).map_while(Result::ok) {
        match segment {
            SimplePathSegment::MoveTo { x, y } => builder.move_to(x as f32, y as f32),
            SimplePathSegment::LineTo { x, y } => builder.line_to(x as f32, y as f32),
            SimplePathSegment::Quadratic { x1, y1, x, y } => {
                builder.quad_to(x1 as f32, y1 as f32, x as f32, y as f32)
            }
            SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
                builder.cubic_to(x1 as f32, y1 as f32, x2 as f32, y2 as f32, x as f32, y as f32)
            }
            SimplePathSegment::ClosePath => builder.close(),
        }
    }
    builder.finish()
}

pub(crate) fn data(path: &Path) -> String {
    let mut data = String::new();
    for segment in path.segments() {
        let (command, points) = match &segment {
            PathSegment::MoveTo(to) => ('M', &[to][..]),
            PathSegment::LineTo(to) => ('L', &[to][..]),
            PathSegment::QuadTo(control, to) => ('Q', &[control, to][..]),
            PathSegment::CubicTo(first, second, to) => ('C', &[first, second, to][..]),
            PathSegment::Close => ('Z', &[][..]),
        };
        data.push(command);
        for (index, number) in points.iter().flat_map(|point| [point.x, point.y]).enumerate() {
            let number = (f64::from(number) * 1e3).round() / 1e3 + 0.0;
            let _ = write!(data, "{}{number}", if index == 0 || number < 0.0 { "" } else { " " });
        }
    }
    data
}

/// `radii` run clockwise from the top left.
pub(crate) fn rounded_box(width: f32, height: f32, radii: [f32; 4]) -> Option<Path> {
    /// How far a quarter circle's control points lie from the corner, in radii.
    const INSET: f32 = 0.447_715;
    let [a, b, c, d] = radii.map(|radius| radius.min(width.min(height) / 2.0).max(0.0));
    if [a, b, c, d] == [0.0; 4] {
        return Rect::from_xywh(0.0, 0.0, width, height).map(PathBuilder::from_rect);
    }
    let mut builder = PathBuilder::new();
    builder.move_to(a, 0.0);
    builder.line_to(width - b, 0.0);
    builder.cubic_to(width - b * INSET, 0.0, width, b * INSET, width, b);
    builder.line_to(width, height - c);
    builder.cubic_to(width, height - c * INSET, width - c * INSET, height, width - c, height);
    builder.line_to(d, height);
    builder.cubic_to(d * INSET, height, 0.0, height - d * INSET, 0.0, height - d);
    builder.line_to(0.0, a);
    builder.cubic_to(0.0, a * INSET, a * INSET, 0.0, a, 0.0);
    builder.close();
    builder.finish()
}

pub(crate) fn polyline(points: &[[f64; 2]], closed: bool) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for (index, &[x, y]) in points.iter().enumerate() {
        match index {
            0 => builder.move_to(x as f32, y as f32),
            _ => builder.line_to(x as f32, y as f32),
        }
    }
    if closed {
        builder.close();
    }
    builder.finish()
}

/// Whether cutting `path` into `dashes` gives a number of pieces that is worth drawing.
pub(crate) fn can_dash(path: &Path, dashes: &[f32]) -> bool {
    const MOST_DASHES: f32 = 5_000.0;
    let length: f32 = path.points().windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    !dashes.is_empty() && length * (dashes.len() as f32) < MOST_DASHES * dashes.iter().sum::<f32>()
}

pub(crate) fn union(a: Option<Rect>, b: Option<Rect>) -> Option<Rect> {
    let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
    Rect::from_ltrb(
        a.left().min(b.left()),
        a.top().min(b.top()),
        a.right().max(b.right()),
        a.bottom().max(b.bottom()),
    )
}
