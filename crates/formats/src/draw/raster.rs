//! Renders to PNG. The renderer cannot be stopped, so its time and memory are estimated first.

use resvg::{
    tiny_skia::Pixmap,
    usvg::{Group, Node, Paint, Rect, Transform, Tree},
};

use super::DrawError;

const MOST_PIXELS: f32 = 100e6;

/// The renderer keeps a layer of its own to this many canvases in each direction.
const LAYER_CANVASES: f32 = 5.0;

/// What drawing a node, or one point of a path, costs beside its pixels.
const NODE: f32 = 2_000.0;
const POINT: f32 = 100.0;

/// In pixels.
pub(crate) struct Effort {
    /// All that are touched.
    work: f32,
    /// Those in memory at once, beside the canvas.
    memory: f32,
}

impl Effort {
    pub const SMALL: Effort = Effort { work: 400e6, memory: 40e6 };
    pub const LARGE: Effort = Effort { work: 10e9, memory: 200e6 };
}

pub(crate) fn png(tree: &Tree, scale: f32, effort: &Effort) -> Result<Vec<u8>, DrawError> {
    // Rounding noise must not add a row.
    let [width, height] =
        [tree.size().width(), tree.size().height()].map(|side| (side * scale - 0.01).ceil().max(1.0));
    let too_many = || DrawError::TooManyPixels(width as u64, height as u64);
    if width * height > MOST_PIXELS {
        return Err(too_many());
    }
    let transform = Transform::from_scale(scale, scale);
    let mut estimate = Estimate { canvas: [width, height], work_left: effort.work.into() };
    estimate.group(tree.root(), transform, effort.memory).ok_or(DrawError::TooSlow)?;
    let mut canvas = Pixmap::new(width as u32, height as u32).ok_or_else(too_many)?;
    resvg::render(tree, transform, &mut canvas.as_mut());
    canvas.encode_png().map_err(|error| DrawError::Failed(error.to_string()))
}

struct Estimate {
    canvas: [f32; 2],
    work_left: f64,
}

impl Estimate {
    fn spend(&mut self, work: f32) -> Option<()> {
        self.work_left -= f64::from(NODE + work);
        (self.work_left > 0.0).then_some(())
    }

    fn pixels(&self, area: Option<Rect>, transform: Transform, canvases: f32) -> f32 {
        let area = area.and_then(|area| area.transform(transform));
        area.map_or(0.0, |area| {
            area.width().min(canvases * self.canvas[0]) * area.height().min(canvases * self.canvas[1])
        })
    }

    /// `None` if it would take too much.
    fn group(&mut self, group: &Group, outer: Transform, mut memory: f32) -> Option<()> {
        let transform = outer.pre_concat(group.transform());
        let scale = transform.get_scale().0.max(transform.get_scale().1);
        if group.should_isolate() {
            let pixels =
                self.pixels(group.layer_bounding_box().map(|area| area.to_rect()), transform, LAYER_CANVASES);
            let steps = || group.filters().iter().flat_map(|filter| filter.nodes());
            let passes: f32 = steps()
                .map(|step| match &step.primitive {
                    filtra_types::Primitive::Morphology(shape) => {
                        (2.0 * shape.radius_x * scale + 1.0) * (2.0 * shape.radius_y * scale + 1.0) / 4.0
                    }
                    filtra_types::Primitive::ConvolveMatrix(_) | filtra_types::Primitive::Turbulence(_) => {
                        1000.0
                    }
                    _ => 4.0,
                })
                .sum();
            self.spend(pixels * (2.0 + passes))?;
            memory -= pixels;
            (memory > pixels * (1 + steps().count().min(8)) as f32).then_some(())?;
        }
        group.children().iter().try_for_each(|node| {
            let mut outcome = match node {
                Node::Group(inner) => self.group(inner, transform, memory),
                Node::Path(path) => {
                    let paints =
                        [path.fill().map(|fill| fill.paint()), path.stroke().map(|stroke| stroke.paint())];
                    let tiles = paints.into_iter().flatten().map(|paint| match paint {
                        Paint::Pattern(tile) => self.pixels(
                            Some(tile.rect().to_rect()),
                            transform.pre_concat(tile.transform()),
                            f32::INFINITY,
                        ),
                        _ => 0.0,
                    });
                    let (tiles, is_dashed) = (
                        tiles.sum::<f32>(),
                        path.stroke().is_some_and(|stroke| stroke.dasharray().is_some()),
                    );
                    let points = path.data().points().len() as f32 + if is_dashed { 1000.0 } else { 0.0 };
                    self.spend(
                        self.pixels(path.stroke_bounding_box(), transform, 1.0) + tiles + POINT * points,
                    )
                    .filter(|()| tiles < memory)
                }
                // It is decoded at each use.
                Node::Image(image) => {
                    let pixels = image.size().width() * image.size().height();
                    self.spend(2.0 * pixels + 4.0 * self.pixels(node.bounding_box(), transform, 1.0))
                        .filter(|()| 2.0 * pixels < memory)
                }
                Node::Text(_) => self.spend(0.0),
            };
            node.subroots(|root| outcome = outcome.and_then(|()| self.group(root, transform, memory)));
            outcome
        })
    }
}
