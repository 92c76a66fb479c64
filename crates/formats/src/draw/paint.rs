//! Paints. Those that SVG has are attributes; images and angular gradients are drawn, and clipped.

use std::{f32::consts::TAU, sync::Arc};

use artel_document::Hash;
use base64::prelude::{BASE64_STANDARD, Engine};
use resvg::{
    tiny_skia::{Path, Point, Stroke},
    usvg::Transform,
};
use serde_json::Value as Json;

use super::{
    Purpose,
    layer::bounded,
    scene::{Scene, THUMBNAIL_LAYER_BYTES, area_attributes},
    shape::Region,
    xml::{Color, Picture, Placed, blending, put},
};
use crate::{json::Lenient, outline};

const MISSING_IMAGE: Color = Color([0x8c, 0x8c, 0x8c, 0x33]);
const WEDGES: u16 = 180;

impl Scene<'_> {
    /// `size` is the layer's, of which gradients and crops are fractions.
    pub(super) fn fill(&mut self, region: &Region, paints: &Json, size: [f32; 2]) {
        let visible = Vec::from_iter(paints.list().iter().filter(|paint| paint["hidden"] != true));
        let data = if visible.is_empty() { String::new() } else { outline::data(&region.path) };
        let rule = if region.even_odd { " fill-rule=\"evenodd\"" } else { "" };
        for paint in visible {
            if !self.spend(64) {
                return;
            }
            let (blend, picture) = (blending(paint["blendMode"].word()), self.picture(paint));
            if picture.is_none() && paint["type"] != "angular" {
                if let Some(attributes) = self.paint("fill", paint, size) {
                    put!(self.xml.text, "<path d=\"{data}\"{attributes}{rule}{blend}/>");
                }
                continue;
            }
            let clip = self.define_clip(&data, region.even_odd);
            put!(self.xml.text, "<g clip-path=\"url(#c{clip})\" opacity=\"{}\"{blend}>", opacity(paint));
            match picture {
                Some(picture) => self.image(&picture, paint, region, size),
                None => self.angular(paint, region, size),
            }
            self.xml.text.push_str("</g>");
        }
    }

    pub(super) fn stroke(
        &mut self,
        line: &Path,
        pen: &Stroke,
        pen_attributes: &str,
        paint: &Json,
        size: [f32; 2],
    ) {
        if paint["hidden"] == true || !self.spend(16 * line.len()) {
            return;
        }
        if matches!(paint["type"].word(), "image" | "angular") {
            let dashed = pen.dash.as_ref().and_then(|dash| line.dash(dash, 1.0));
            if let Some(outline) = dashed.as_ref().unwrap_or(line).stroke(pen, 2.0) {
                self.fill(&Region::plain(outline), &Json::from([paint.clone()]), size);
            }
        } else if let Some(attributes) = self.paint("stroke", paint, size) {
            let blend = blending(paint["blendMode"].word());
            put!(self.xml.text, "<path d=\"{}\"{attributes}{pen_attributes}{blend}/>", outline::data(line));
        }
    }

    /// The attributes that give `role`, which is `fill` or `stroke`, this paint.
    pub(super) fn paint(&mut self, role: &str, paint: &Json, size: [f32; 2]) -> Option<String> {
        let opacity_name = format!("{role}-opacity");
        let (element, place) = match paint["type"].word() {
            "solid" => {
                return Some(Color::of(&paint["color"])?.attributes(role, &opacity_name, opacity(paint)));
            }
            "image" | "video" => return Some(MISSING_IMAGE.attributes(role, &opacity_name, 1.0)),
            "linear" => ("linearGradient", r#"x1="0" y1="0" x2="1" y2="0""#),
            "radial" | "diamond" | "angular" => ("radialGradient", r#"cx="0" cy="0" r="1""#),
            _ => return None,
        };
        let (id, basis) = (self.xml.new_id(), Placed("gradientTransform", basis(paint, size)));
        put!(
            self.xml.definitions,
            "<{element} id=\"g{id}\" gradientUnits=\"userSpaceOnUse\" {place}{basis}>"
        );
        for (offset, color) in stops(paint) {
            put!(
                self.xml.definitions,
                "<stop offset=\"{offset}\"{}/>",
                color.attributes("stop-color", "stop-opacity", opacity(paint))
            );
        }
        put!(self.xml.definitions, "</{element}>\n");
        Some(format!(" {role}=\"url(#g{id})\""))
    }

    fn angular(&mut self, paint: &Json, region: &Region, size: [f32; 2]) {
        let (basis, stops) = (basis(paint, size), stops(paint));
        let around = basis.invert().and_then(|back| region.path.bounds().transform(back));
        let (Some(around), Some(&first), Some(&last)) = (around, stops.first(), stops.last()) else { return };
        let reach = 2.0
            * [around.left(), around.top(), around.right(), around.bottom()]
                .map(f32::abs)
                .into_iter()
                .fold(1.0, f32::max);
        let ring = [&[(last.0 - 1.0, last.1)][..], &stops, &[(first.0 + 1.0, first.1)]].concat();
        // Without smoothing, the wedges meet with no seam.
        put!(self.xml.text, "<g shape-rendering=\"crispEdges\"{}>", Placed("transform", basis));
        for wedge in (0..WEDGES).map(f32::from) {
            let at = (wedge + 0.5) / f32::from(WEDGES);
            let next = ring.partition_point(|(offset, _)| *offset <= at).clamp(1, ring.len() - 1);
            let ((start, from), (end, to)) = (ring[next - 1], ring[next]);
            let part = (at - start) / (end - start).max(1e-6);
            let color = Color([0, 1, 2, 3].map(|index| {
                (f32::from(from.0[index]) * (1.0 - part) + f32::from(to.0[index]) * part) as u8
            }));
            let [(y1, x1), (y2, x2)] =
                [wedge, wedge + 1.0].map(|edge| (TAU * edge / f32::from(WEDGES)).sin_cos());
            let [x1, y1, x2, y2] = [x1, y1, x2, y2].map(|part| part * reach);
            put!(
                self.xml.text,
                "<path d=\"M0 0L{x1} {y1}L{x2} {y2}Z\"{}/>",
                color.attributes("fill", "fill-opacity", 1.0)
            );
        }
        self.xml.text.push_str("</g>");
    }

    fn image(&mut self, picture: &Picture, paint: &Json, region: &Region, [width, height]: [f32; 2]) {
        let (id, [wide, high]) = (picture.id, picture.size);
        let turn = (bounded(&paint["rotation"]).unwrap_or(0.0) / 90.0).round();
        let turned = if turn % 2.0 == 0.0 { [wide, high] } else { [high, wide] };
        let centred = |scale: f32| {
            let at_middle = Transform::from_translate(width / 2.0, height / 2.0).pre_scale(scale, scale);
            at_middle.pre_rotate(90.0 * turn).pre_translate(-wide / 2.0, -high / 2.0)
        };
        let transform = match paint["fit"].word() {
            "fit" => centred((width / turned[0]).min(height / turned[1])),
            "crop" => {
                let [a, b, c, d, e, f] = [0, 1, 2, 3, 4, 5]
                    .map(|at| bounded(&paint["transform"][at]).unwrap_or([1.0, 0.0, 0.0, 1.0, 0.0, 0.0][at]));
                let back = Transform::from_row(a, b, c, d, e, f).invert().unwrap_or_default();
                Transform::from_scale(width, height).pre_concat(back).pre_scale(1.0 / wide, 1.0 / high)
            }
            "tile" => {
                let (pattern, scale) =
                    (self.xml.new_id(), bounded(&paint["scale"]).unwrap_or(1.0).clamp(0.01, 100.0));
                let placed =
                    Placed("patternTransform", Transform::from_scale(scale, scale).pre_rotate(90.0 * turn));
                put!(
                    self.xml.definitions,
                    "<pattern id=\"p{pattern}\" patternUnits=\"userSpaceOnUse\" width=\"{wide}\" height=\"{high}\"{placed}>\
                     <use xlink:href=\"#i{id}\"/></pattern>\n"
                );
                return put!(
                    self.xml.text,
                    "<rect {} fill=\"url(#p{pattern})\"/>",
                    area_attributes(region.path.bounds())
                );
            }
            _ => centred((width / turned[0]).max(height / turned[1])),
        };
        put!(self.xml.text, "<use xlink:href=\"#i{id}\"{}/>", Placed("transform", transform));
    }

    /// The image of a paint, defined at its first use.
    fn picture(&mut self, paint: &Json) -> Option<Arc<Picture>> {
        let is_plain = matches!(self.purpose, Purpose::Thumbnail { is_plain: true, .. });
        let hash: Hash =
            paint["hash"].as_str().filter(|_| paint["type"] == "image" && !is_plain)?.parse().ok()?;
        if !self.xml.images.contains_key(&hash) {
            let picture = self.load(hash).map(Arc::new);
            self.xml.images.insert(hash, picture);
        }
        self.xml.images[&hash].clone()
    }

    fn load(&mut self, hash: Hash) -> Option<Picture> {
        // A thumbnail does without an image rather than without the layers after it.
        let is_thumbnail = matches!(self.purpose, Purpose::Thumbnail { .. });
        let has_room =
            |scene: &Scene<'_>, bytes: usize| !is_thumbnail || bytes + THUMBNAIL_LAYER_BYTES < scene.room();
        let bytes = (self.spend(64 << 10) && has_room(self, 0)).then(|| (self.drawing.images)(hash))??;
        (has_room(self, bytes.len()) && self.spend(bytes.len())).then_some(())?;
        let media_type = infer::get(&bytes)?.mime_type();
        ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&media_type).then_some(())?;
        let size = imagesize::blob_size(&bytes).ok().filter(|size| size.width > 0 && size.height > 0)?;
        let (id, [width, height]) = (self.xml.new_id(), [size.width as f32, size.height as f32]);
        let href = match self.purpose {
            Purpose::File => format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(&bytes)),
            _ => hash.to_string(),
        };
        put!(
            self.xml.definitions,
            "<image id=\"i{id}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" xlink:href=\"{href}\"/>\n"
        );
        Some(Picture { id, size: [width, height], media_type, bytes: Arc::new(bytes.into()) })
    }
}

fn opacity(paint: &Json) -> f32 {
    bounded(&paint["opacity"]).unwrap_or(1.0).clamp(0.0, 1.0)
}

fn stops(paint: &Json) -> Vec<(f32, Color)> {
    let stop = |stop: &Json| Some((bounded(&stop["offset"])?.clamp(0.0, 1.0), Color::of(&stop["color"])?));
    let mut stops = Vec::from_iter(paint["stops"].list().iter().take(256).filter_map(stop));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    stops
}

/// Takes the origin to the gradient's start, and the two unit steps to the ends of its axes.
fn basis(paint: &Json, [width, height]: [f32; 2]) -> Transform {
    let point = |key: &str| Some(Point::from_xy(bounded(&paint[key][0])?, bounded(&paint[key][1])?));
    let from =
        point("from").unwrap_or(Point::from_xy(0.5, if paint["type"] == "linear" { 0.0 } else { 0.5 }));
    let along = point("to").unwrap_or(Point::from_xy(0.5, 1.0)) - from;
    let across = point("across").map_or(Point::from_xy(-along.y, along.x), |across| across - from);
    let unit = Transform::from_row(along.x, along.y, across.x, across.y, from.x, from.y);
    unit.post_scale(width.max(1e-3), height.max(1e-3))
}
