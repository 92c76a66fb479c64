//! Walks the tree: instances, clips and masks. Each step returns the area that it covers.

use artel_document::{Id, Object};
use resvg::usvg::{Rect, Transform};

use super::{
    DrawError, Drawing, Purpose,
    layer::{Layer, Scope},
    shape::Shape,
    xml::{Color, Escaped, Placed, Xml, blending, put},
};
use crate::outline::{self, union};

/// Of layers, counting those inside instances.
pub(super) const MOST_DEPTH: usize = 1_100;
const PAGE_GAP: f32 = 200.0;

/// In a thumbnail's pixels.
const SMALLEST: f32 = 0.75;

/// Images are drawn only while this much is left for the layers.
pub(super) const THUMBNAIL_LAYER_BYTES: usize = 12 << 20;
const THUMBNAIL_IMAGE_BYTES: usize = 8 << 20;

pub(super) struct Scene<'a> {
    pub drawing: &'a Drawing<'a>,
    pub purpose: Purpose,
    pub xml: Xml,
    layers_left: usize,
    /// Of properties and images that are read, and of text that is written.
    bytes_left: usize,
    /// The components that are being drawn, none of which may be drawn again inside itself.
    open: Vec<Id>,
    depth: usize,
}

impl<'a> Scene<'a> {
    pub fn draw(drawing: &'a Drawing<'a>, purpose: Purpose) -> Result<(Xml, Rect), DrawError> {
        let (layers_left, bytes_left) = match purpose {
            Purpose::File => (1_000_000, 512 << 20),
            Purpose::Pixels => (200_000, 256 << 20),
            Purpose::Thumbnail { is_plain: false, .. } => {
                (20_000, THUMBNAIL_LAYER_BYTES + THUMBNAIL_IMAGE_BYTES)
            }
            Purpose::Thumbnail { is_plain: true, .. } => (2_000, 4 << 20),
        };
        let mut scene = Scene {
            drawing,
            purpose,
            xml: Xml::default(),
            layers_left,
            bytes_left,
            open: Vec::new(),
            depth: 0,
        };
        let mut area = None;
        for subject in drawing.subjects.iter().filter_map(|&id| drawing.document.get(id)) {
            area = union(
                area,
                if subject.parent() == Id::ROOT {
                    scene.page(subject, area)
                } else {
                    scene.in_place(subject)
                },
            );
        }
        match purpose {
            Purpose::Thumbnail { .. } => {}
            _ if scene.layers_left == 0 => return Err(DrawError::TooMuch("too many layers")),
            _ if scene.room() == 0 => return Err(DrawError::TooMuch("too many bytes")),
            _ => {}
        }
        let [x, y, width, height] =
            area.map_or([0.0; 4], |area| [area.x(), area.y(), area.width(), area.height()]);
        let area =
            Rect::from_xywh(x, y, width.max(1.0), height.max(1.0)).ok_or(DrawError::TooMuch("no end"))?;
        let (width, height, mut xml) = (area.width(), area.height(), scene.xml);
        let head = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"{x} {y} {width} {height}\" fill=\"none\">\n"
        );
        xml.text.insert_str(0, &head);
        put!(xml.text, "<defs>\n{}</defs>\n</svg>\n", std::mem::take(&mut xml.definitions));
        Ok((xml, area))
    }

    /// The boxes of the pages' own children, without drawing them.
    pub fn rough_area(drawing: &Drawing<'_>) -> Option<Rect> {
        let children = drawing.subjects.iter().flat_map(|&page| drawing.document.children(page));
        let layers =
            children.filter_map(|&id| drawing.document.get(id)).map(|object| Layer::new(object, &[]));
        layers
            .filter(|layer| !layer.flag("hidden"))
            .map(|layer| own_box(&layer)?.transform(layer.transform()))
            .fold(None, union)
    }

    /// The bytes that may still be read or written.
    pub fn room(&self) -> usize {
        self.bytes_left.saturating_sub(self.xml.text.len() + self.xml.definitions.len())
    }

    /// Returns whether there was room.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        self.room() > 0
    }

    /// Draws a page below `above`.
    fn page(&mut self, page: Object<'a>, above: Option<Rect>) -> Option<Rect> {
        let (start, layer) = (self.xml.text.len(), Layer::new(page, &[]));
        let area = self.children(page.id, &[])?;
        let shift =
            above.map_or([0.0; 2], |above| [above.x() - area.x(), above.bottom() + PAGE_GAP - area.y()]);
        let shift = Transform::from_translate(shift[0], shift[1]);
        let mut opening =
            format!("<g data-name=\"{}\"{}>\n", Escaped(layer.word("name")), Placed("transform", shift));
        if let Some(color) = Color::of(&layer.json("background")) {
            put!(
                opening,
                "<rect {}{}/>\n",
                area_attributes(area),
                color.attributes("fill", "fill-opacity", 1.0)
            );
        }
        self.xml.text.insert_str(start, &opening);
        self.xml.text.push_str("</g>\n");
        area.transform(shift)
    }

    fn in_place(&mut self, object: Object<'a>) -> Option<Rect> {
        let above = self
            .drawing
            .document
            .ancestry(object.parent())
            .take(MOST_DEPTH)
            .filter(|above| above.parent() != Id::ROOT);
        let outer = above
            .fold(Transform::identity(), |inner, above| Layer::new(above, &[]).transform().pre_concat(inner));
        self.layer(Layer::new(object, &[]), outer, &[])
    }

    /// A mask holds for the siblings in front of it, up to the next mask.
    fn children(&mut self, parent: Id, scopes: &[Scope<'a>]) -> Option<Rect> {
        let (document, mut area, mut mask) = (self.drawing.document, None, None);
        for object in document.children(parent).iter().filter_map(|&id| document.get(id)) {
            if self.layers_left == 0 || !self.spend(256 * scopes.len()) {
                break;
            }
            let layer = Layer::new(object, scopes);
            if !layer.flag("mask") || layer.flag("hidden") {
                let covered = self.layer(layer, Transform::identity(), scopes);
                area = union(area, mask.map_or(covered, |mask: Option<Rect>| covered?.intersect(&mask?)));
                continue;
            }
            let kind = if layer.word("maskType") == "luminance" { "luminance" } else { "alpha" };
            self.xml.text.push_str(if mask.is_some() { "</g>\n" } else { "" });
            let (start, id) = (self.xml.text.len(), self.xml.new_id());
            let covered = self.layer(layer, Transform::identity(), scopes);
            let content = self.xml.text.split_off(start);
            let region =
                covered.and_then(|area| area.outset(1.0, 1.0)).map(area_attributes).unwrap_or_default();
            put!(
                self.xml.definitions,
                "<mask id=\"m{id}\" maskUnits=\"userSpaceOnUse\" style=\"mask-type:{kind}\" {region}>{content}</mask>\n"
            );
            put!(self.xml.text, "<g mask=\"url(#m{id})\">\n");
            mask = Some(covered);
        }
        self.xml.text.push_str(if mask.is_some() { "</g>\n" } else { "" });
        area
    }

    /// The area is in the coordinates that `outer` leads to.
    fn layer(&mut self, mut layer: Layer<'a>, outer: Transform, scopes: &[Scope<'a>]) -> Option<Rect> {
        let kind = layer.word("type");
        let may_overflow = kind != "instance"
            && !layer.flag("clip")
            && !self.drawing.document.children(layer.object.id).is_empty();
        // An instance may have its size from its component.
        let component = layer.word("component").parse().ok().and_then(|id| self.drawing.document.get(id));
        let component = component.filter(|found| {
            kind == "instance" && found.kind() == Some("component") && !self.open.contains(&found.id)
        });
        let inner_scopes = component.map(|component| layer.enter(component, scopes));
        let is_speck = matches!(self.purpose, Purpose::Thumbnail { scale, .. } if layer.size().iter().all(|side| side * scale < SMALLEST));
        if layer.flag("hidden") || kind == "slice" || (is_speck && !may_overflow) || self.depth >= MOST_DEPTH
        {
            self.spend(64);
            return None;
        }
        self.layers_left = self.layers_left.checked_sub(1)?;
        self.spend(layer.bytes()).then_some(())?;

        let (transform, filter) = (outer.pre_concat(layer.transform()), self.filter(&layer));
        put!(
            self.xml.text,
            "<g data-name=\"{}\"{}{}",
            Escaped(layer.word("name")),
            Placed("transform", transform),
            blending(layer.word("blendMode"))
        );
        let opacity = layer.number("opacity", 1.0).max(0.0);
        if opacity < 1.0 {
            put!(self.xml.text, " opacity=\"{opacity}\"");
        }
        filter.iter().for_each(|filter| put!(self.xml.text, " filter=\"url(#f{})\"", filter.id));
        self.xml.text.push('>');
        self.open.extend(component.map(|component| component.id));
        self.depth += 1;
        let area = match (kind, component) {
            ("instance", None) => self.placeholder(&layer),
            ("group", _) => self.children(layer.object.id, scopes),
            ("text", _) => self.text(&layer),
            _ => self.body(
                &layer,
                component.unwrap_or(layer.object).id,
                inner_scopes.as_deref().unwrap_or(scopes),
            ),
        };
        self.depth -= 1;
        self.open.pop_if(|_| component.is_some());
        self.xml.text.push_str("</g>\n");
        filter.map_or(area, |filter| self.define_filter(filter, area))?.transform(transform)
    }

    /// Fills lie behind the children, and strokes in front.
    fn body(&mut self, layer: &Layer<'a>, parent: Id, scopes: &[Scope<'a>]) -> Option<Rect> {
        let shape = Shape::of(layer);
        let mut area = self.fills(layer, &shape);
        let is_flattened = layer.word("type") == "boolean" && !shape.regions.is_empty();
        if !is_flattened && !self.drawing.document.children(parent).is_empty() {
            let clip = layer.flag("clip").then(|| {
                self.define_clip(
                    &String::from_iter(shape.regions.iter().map(|region| outline::data(&region.path))),
                    false,
                )
            });
            clip.iter().for_each(|id| put!(self.xml.text, "<g clip-path=\"url(#c{id})\">"));
            self.xml.text.push('\n');
            let inside = self.children(parent, scopes);
            self.xml.text.push_str(if clip.is_some() { "</g>" } else { "" });
            area = union(area, inside.filter(|_| clip.is_none()));
        }
        union(area, self.strokes(layer, &shape))
    }

    pub fn define_clip(&mut self, data: &str, even_odd: bool) -> usize {
        let (id, rule) = (self.xml.new_id(), if even_odd { " clip-rule=\"evenodd\"" } else { "" });
        put!(self.xml.definitions, "<clipPath id=\"c{id}\"><path d=\"{data}\"{rule}/></clipPath>\n");
        id
    }

    fn placeholder(&mut self, layer: &Layer<'a>) -> Option<Rect> {
        let [width, height] = layer.size().map(|side| if side > 0.0 { side } else { 100.0 });
        put!(
            self.xml.text,
            "<path d=\"M0 0H{width}V{height}H0ZL{width} {height}M{width} 0L0 {height}\" fill=\"#9747ff\" \
             fill-opacity=\"0.1\" stroke=\"#9747ff\" stroke-dasharray=\"4 4\"/>"
        );
        Rect::from_xywh(0.0, 0.0, width, height)
    }
}

pub(super) fn own_box(layer: &Layer<'_>) -> Option<Rect> {
    let [width, height] = layer.size();
    Rect::from_xywh(0.0, 0.0, width, height)
}

pub(super) fn area_attributes(area: Rect) -> String {
    format!("x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\"", area.x(), area.y(), area.width(), area.height())
}
