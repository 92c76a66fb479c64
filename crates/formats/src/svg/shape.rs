//! Paths and images.

use resvg::{
    tiny_skia::Path as Outline,
    usvg::{
        FillRule, Group, Image, LineCap, LineJoin, Node, Paint, PaintOrder, Path, Rect, Stroke, Transform,
    },
};
use serde_json::{Value as Json, json};

use super::{Converter, Layer};
use crate::{
    matrix::Matrix,
    outline::{self, can_dash},
    props::{Props, tidy},
};

/// A layer's own coordinates, which have the page's scale.
pub(super) struct Space {
    /// From the element's coordinates.
    pub local: Transform,
    pub size: [f64; 2],
}

impl Space {
    /// Places a layer whose content fills `area` in coordinates that `transform` takes to the page.
    pub fn place(area: Rect, transform: Transform, props: &mut Props) -> Option<Space> {
        let at_corner = Some(transform.pre_translate(area.x(), area.y())).filter(Transform::is_finite)?;
        let parts = Matrix::from(at_corner).parts();
        let [x, y] = parts.scale;
        let size = [area.width(), area.height()].map(f64::from);
        parts.place(props, size);
        let local = Transform::from_scale(x as f32, y as f32).pre_translate(-area.x(), -area.y());
        Some(Space { local, size: [size[0] * x, size[1] * y] })
    }

    pub fn data(&self, path: &Outline) -> Option<String> {
        path.clone().transform(self.local).map(|path| outline::data(&path))
    }
}

/// The outlines of the markers of `path`, if `next` holds those and they have the colour of its stroke.
pub(super) fn markers(path: &Path, next: &Node) -> Option<Vec<Outline>> {
    fn gather(group: &Group, transform: Transform, stroke: &Stroke, out: &mut Vec<Outline>) -> Option<()> {
        let transform = transform.pre_concat(group.transform());
        let is_same = |paint: &Paint, opacity| {
            matches!(paint, Paint::Color(_)) && (paint, opacity) == (stroke.paint(), stroke.opacity())
        };
        (group.id().is_empty() && !group.should_isolate()).then_some(())?;
        group.children().iter().try_for_each(|node| match node {
            Node::Group(inner) => gather(inner, transform, stroke, out),
            Node::Path(path) if path.id().is_empty() => {
                if let Some(fill) = path.fill() {
                    out.push(
                        path.data()
                            .clone()
                            .transform(transform)
                            .filter(|_| is_same(fill.paint(), fill.opacity()))?,
                    );
                }
                if let Some(own) = path.stroke() {
                    out.push(
                        stroked(path.data(), own)?
                            .transform(transform)
                            .filter(|_| is_same(own.paint(), own.opacity()))?,
                    );
                }
                Some(())
            }
            _ => None,
        })
    }
    // Markers come as a plain group of one group for each, which is how they are told from other content.
    let Node::Group(group) = next else { return None };
    let is_markers =
        group.transform().is_identity() && group.children().iter().all(|node| matches!(node, Node::Group(_)));
    let mut out = Vec::new();
    gather(Some(&**group).filter(|_| is_markers)?, Transform::identity(), path.stroke()?, &mut out)
        .map(|()| out)
}

fn stroked(path: &Outline, stroke: &Stroke) -> Option<Outline> {
    let (pen, detail) = (stroke.to_tiny_skia(), (16.0 / stroke.width().get()).clamp(1.0, 100.0));
    let dash = pen.dash.as_ref().filter(|_| can_dash(path, stroke.dasharray().unwrap_or_default()));
    dash.and_then(|dash| path.dash(dash, detail)).as_ref().unwrap_or(path).stroke(&pen, detail)
}

impl Converter<'_> {
    pub(super) fn shape(&mut self, path: &Path, markers: &[Outline], transform: Transform) -> Option<Layer> {
        let (mut props, mut area) = (Props::default(), path.data().compute_tight_bounds()?);
        // A gradient is in fractions of the size, which a straight line lacks in one direction.
        if path.stroke().is_some_and(|stroke| !matches!(stroke.paint(), Paint::Color(_))) {
            area = Rect::from_xywh(area.x(), area.y(), area.width().max(1.0), area.height().max(1.0))?;
        }
        let space = Space::place(area, transform, &mut props)?;
        props.set("hidden", !path.is_visible() && (path.fill().is_some() || path.stroke().is_some()));
        props.set(
            "fills",
            path.fill()
                .and_then(|fill| self.paint(fill.paint(), fill.opacity(), &space))
                .map(|paint| [paint]),
        );
        if let Some(stroke) = path.stroke() {
            self.add_stroke(path, stroke, markers, &space, &mut props);
        }

        let kind = match self.tag(path.id()) {
            "rect" => "rectangle",
            "circle" | "ellipse" => "ellipse",
            _ => "vector",
        };
        // A rounded rectangle's path runs along the top, then round one corner in a single curve.
        let radii = match path.data().points() {
            [start, _, _, _, side, _, ..] => {
                [(start.x - area.left()) * space.local.sx, (side.y - area.top()) * space.local.sy]
            }
            _ => [0.0; 2],
        };
        let is_even = (radii[0] - radii[1]).abs() < 0.01;
        if kind == "rectangle" {
            props.set("cornerRadius", tidy(radii[0].min(radii[1]).into()));
        }
        if kind == "vector" || (kind == "rectangle" && !is_even) || props.0.contains_key("strokeDash") {
            let data = space.data(path.data())?;
            match path.fill().map(|fill| fill.rule()) {
                None if kind == "vector" && !data.ends_with('Z') => props.set("path", data),
                Some(FillRule::EvenOdd) => {
                    props.set("fillGeometry", json!([{"path": data, "evenOdd": true}]))
                }
                _ => props.set("fillGeometry", json!([{"path": data}])),
            }
        }
        if ["path", "fillGeometry", "strokeGeometry"].iter().any(|key| props.0.contains_key(key)) {
            props.set("geometrySize", space.size.map(tidy));
        }
        Some(self.layer(kind, path.id(), props))
    }

    fn add_stroke(
        &mut self,
        path: &Path,
        stroke: &Stroke,
        markers: &[Outline],
        space: &Space,
        props: &mut Props,
    ) {
        let Some(paint) = self.paint(stroke.paint(), stroke.opacity(), space) else { return };
        let [x, y] = [space.local.sx, space.local.sy].map(f64::from);
        let scaled = |length: f32| tidy(f64::from(length) * (x * y).sqrt());
        // Behind a fill, only the outer half of a stroke shows.
        let is_behind = path.paint_order() == PaintOrder::StrokeAndFill && path.fill().is_some();
        props.set("strokes", [paint]);
        props.set("strokeWidth", scaled(stroke.width().get() / if is_behind { 2.0 } else { 1.0 }));
        props.set("strokeAlign", is_behind.then_some("outside"));
        props.set(
            "strokeDash",
            stroke.dasharray().map(|dashes| Vec::from_iter(dashes.iter().copied().map(scaled))),
        );
        match stroke.linecap() {
            LineCap::Butt => {}
            LineCap::Round => props.set("strokeCap", "round"),
            LineCap::Square => props.set("strokeCap", "square"),
        }
        match stroke.linejoin() {
            LineJoin::Miter | LineJoin::MiterClip => {}
            LineJoin::Round => props.set("strokeJoin", "round"),
            LineJoin::Bevel => props.set("strokeJoin", "bevel"),
        }
        // What these properties cannot say is kept as an outline.
        let is_shifted = stroke.dasharray().is_some() && stroke.dashoffset() != 0.0;
        if (x - y).abs() > 0.01 * x || is_shifted || !markers.is_empty() {
            let outline = stroked(path.data(), stroke);
            let parts =
                outline.iter().chain(markers).filter_map(|part| Some(json!({"path": space.data(part)?})));
            props.set("strokeGeometry", Json::from_iter(parts));
        }
    }

    pub(super) fn image(&mut self, image: &Image, transform: Transform) -> Option<Layer> {
        let mut props = Props::default();
        Space::place(image.size().to_rect(0.0, 0.0)?, transform, &mut props)?;
        props.set("hidden", !image.is_visible());
        props.set("fills", [self.image_paint(image, Matrix::IDENTITY).into_json()]);
        props.set("name", "Image");
        Some(self.layer("rectangle", image.id(), props))
    }
}
