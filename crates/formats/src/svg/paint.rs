//! Colours, gradients, and patterns that hold one image.

use resvg::usvg::{
    BaseGradient, Color, Image, ImageKind, Node, Opacity, Paint, Pattern, SpreadMethod, Transform,
};
use serde_json::{Value as Json, json};

use super::{Converter, shape::Space};
use crate::{
    matrix::Matrix,
    props::{Props, color, tidy},
};

fn hex(Color { red, green, blue }: Color, alpha: f32) -> String {
    let [red, green, blue] = [red, green, blue].map(|part| f64::from(part) / 255.0);
    color([red, green, blue, alpha.into()])
}

impl Converter<'_> {
    pub(super) fn paint(&mut self, paint: &Paint, opacity: Opacity, space: &Space) -> Option<Json> {
        let mut props = match paint {
            Paint::Color(color) => {
                Props([("type", "solid".into()), ("color", hex(*color, 1.0).into())].into())
            }
            Paint::LinearGradient(line) => {
                let (from, to) = ([line.x1(), line.y1()], [line.x2(), line.y2()]);
                self.gradient(
                    "linear",
                    line,
                    [from, to, [from[0] - (to[1] - from[1]), from[1] + (to[0] - from[0])]],
                    space,
                )
            }
            Paint::RadialGradient(round) => {
                let (x, y, radius) = (round.cx(), round.cy(), round.r().get());
                if (round.fx() - x).hypot(round.fy() - y) + round.fr().get() > radius / 100.0 {
                    self.out
                        .warnings
                        .add("Radial gradients spread from their centre, not from another focus");
                }
                self.gradient("radial", round, [[x, y], [x + radius, y], [x, y + radius]], space)
            }
            Paint::Pattern(pattern) => self.pattern(pattern, space).or_else(|| {
                self.out.warnings.add("Patterns that are more than one image were dropped");
                None
            })?,
        };
        props.set("opacity", tidy(opacity.get().into()));
        props.into_json()
    }

    fn gradient(&self, kind: &str, gradient: &BaseGradient, handles: [[f32; 2]; 3], space: &Space) -> Props {
        if gradient.spread_method() != SpreadMethod::Pad {
            self.out.warnings.add("Gradients that repeat are drawn once");
        }
        let stops = gradient.stops().iter().map(|stop| {
            json!({"offset": tidy(stop.offset().get().into()), "color": hex(stop.color(), stop.opacity().get())})
        });
        let (mut props, matrix) =
            (Props::default(), Matrix::from(space.local.pre_concat(gradient.transform())));
        props.set("type", kind);
        props.set("stops", Json::from_iter(stops));
        for (key, handle) in ["from", "to", "across"].into_iter().zip(handles) {
            let point = matrix.apply(handle.map(f64::from));
            // Finer than other numbers, since these are multiplied by the size.
            props.set(key, [0, 1].map(|axis| tidy(100.0 * point[axis] / space.size[axis].max(1e-6)) / 100.0));
        }
        props
    }

    /// This is how Figma and others write an image fill.
    fn pattern(&mut self, pattern: &Pattern, space: &Space) -> Option<Props> {
        let cell =
            space.local.pre_concat(pattern.transform()).pre_translate(pattern.rect().x(), pattern.rect().y());
        let (mut nodes, mut transform) = (pattern.root().children(), cell);
        while let [Node::Group(inner)] = nodes {
            (nodes, transform) = (inner.children(), transform.pre_concat(inner.transform()));
        }
        let [Node::Image(image)] = nodes else { return None };
        let covered =
            [pattern.rect().width() * cell.get_scale().0, pattern.rect().height() * cell.get_scale().1];
        if (0..2).any(|axis| f64::from(covered[axis]) < 0.99 * space.size[axis]) {
            let mut props = self.image_paint(image, Matrix::IDENTITY);
            props.0.remove("transform");
            props.set("fit", "tile");
            props.set("scale", tidy(transform.get_scale().0.into()));
            return Some(props);
        }
        let of_image = transform.pre_scale(image.size().width(), image.size().height());
        let of_layer = Transform::from_scale(space.size[0] as f32, space.size[1] as f32);
        Some(self.image_paint(image, of_image.invert()?.pre_concat(of_layer).into()))
    }

    /// `crop` takes the layer's unit square to the image's.
    pub(super) fn image_paint(&mut self, image: &Image, crop: Matrix) -> Props {
        let mut props = Props::default();
        if let ImageKind::PNG(bytes)
        | ImageKind::JPEG(bytes)
        | ImageKind::GIF(bytes)
        | ImageKind::WEBP(bytes) = image.kind()
        {
            props.set("hash", self.out.image(bytes.to_vec()));
        }
        props.set("type", "image");
        props.set("fit", "crop");
        props.set("transform", crop.0.map(tidy));
        props
    }
}
