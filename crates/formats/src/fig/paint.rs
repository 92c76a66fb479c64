//! Fills, strokes and effects.

use serde_json::{Value as Json, json};

use super::view::{EFFECT_STYLE, FILL_STYLE, STROKE_STYLE, View};
use crate::{
    kiwi::{Record, Value},
    matrix::Matrix,
    props::{Props, RGBA, XY, camel_case, color, css_blend_mode, tidy},
};

impl<'a> View<'_, 'a> {
    pub(super) fn fills(&self) -> Vec<Json> {
        let paints = self.styled("fillPaints", FILL_STYLE, "fillPaints");
        // Frames had a list of backgrounds before they had fills, and before that a single colour.
        let backgrounds = self.get("backgroundPaints");
        if !self.get("containerSupportsFillStrokeAndCorners").is_true()
            && paints.is_blank()
            && !backgrounds.is_blank()
        {
            return self.paints(backgrounds);
        }
        match self.background().filter(|_| paints.or(backgrounds).present().is_none()) {
            Some(color) => vec![json!({"type": "solid", "color": color})],
            None => self.paints(paints),
        }
    }

    pub(super) fn strokes(&self) -> Vec<Json> {
        self.paints(self.styled("strokePaints", STROKE_STYLE, "fillPaints"))
    }

    pub(super) fn background(&self) -> Option<String> {
        let [red, green, blue, alpha] = self.get("backgroundColor").floats(RGBA)?;
        let alpha = alpha * self.get("backgroundOpacity").float().unwrap_or(1.0);
        (self.get("backgroundEnabled").bool() != Some(false)).then(|| color([red, green, blue, alpha]))
    }

    pub(super) fn paints(&self, list: Value<'a>) -> Vec<Json> {
        list.records().filter_map(|paint| self.paint(&paint)).collect()
    }

    fn paint(&self, paint: &Record<'a>) -> Option<Json> {
        let mut props = Props::default();
        let mut opacity = paint.get("opacity").float();
        match paint.get("type").name().unwrap_or("SOLID") {
            "SOLID" => {
                let mut rgba = paint.get("color").floats(RGBA)?;
                // The cached colour keeps the variable's alpha as the paint's opacity.
                let is_news = |bound: &[f64; 4]| {
                    bound[..3] != rgba[..3] || (bound[3] < 1.0 && Some(bound[3]) != opacity)
                };
                if let Some([red, green, blue, alpha]) = self.bound_color(paint).filter(is_news) {
                    (rgba, opacity) = ([red, green, blue, 1.0], Some(alpha));
                }
                props.set("type", "solid");
                props.set("color", color(rgba));
            }
            "GRADIENT_LINEAR" => self.gradient(paint, "linear", &mut props),
            "GRADIENT_RADIAL" => self.gradient(paint, "radial", &mut props),
            "GRADIENT_ANGULAR" => self.gradient(paint, "angular", &mut props),
            "GRADIENT_DIAMOND" => self.gradient(paint, "diamond", &mut props),
            "IMAGE" => self.image(paint, &mut props),
            "VIDEO" => {
                self.warn("Videos and animated images became still images");
                self.image(paint, &mut props);
            }
            other => {
                self.file
                    .warnings
                    .add_named("Fills and strokes of these kinds were dropped", &camel_case(other));
                return None;
            }
        }
        props.set("opacity", opacity.map(tidy));
        props.set("blendMode", self.blend_mode(paint.get("blendMode")));
        props.set("hidden", paint.get("visible").bool() == Some(false));
        props.into_json()
    }

    fn bound_color(&self, holder: &Record<'a>) -> Option<[f64; 4]> {
        self.file.resolve(holder.get("colorVar"), &self.modes)?.get("colorValue").floats(RGBA)
    }

    fn color_of(&self, holder: &Record<'a>) -> Option<String> {
        self.bound_color(holder).or_else(|| holder.get("color").floats(RGBA)).map(color)
    }

    fn gradient(&self, paint: &Record<'a>, kind: &str, props: &mut Props) {
        let stops =
            Some(paint.get("stopsVar")).filter(|stops| !stops.is_blank()).unwrap_or(paint.get("stops"));
        let stops = stops.records().filter_map(|stop| {
            Some(json!({"offset": tidy(stop.get("position").float()?), "color": self.color_of(&stop)?}))
        });
        // The matrix takes the layer's unit square to one in which the gradient runs from left to right,
        // or spreads from the middle.
        let back = Matrix::of(paint.get("transform")).and_then(Matrix::inverse).unwrap_or(Matrix::IDENTITY);
        let start = if kind == "linear" { 0.0 } else { 0.5 };
        props.set("type", kind);
        props.set("stops", Vec::from_iter(stops));
        for (key, point) in [("from", [start, 0.5]), ("to", [1.0, 0.5]), ("across", [start, 1.0])] {
            props.set(key, back.apply(point).map(tidy));
        }
    }

    fn image(&self, paint: &Record<'a>, props: &mut Props) {
        let image = paint.get("image").or(paint.get("imageThumbnail")).record();
        let (name, blob) = (image.get("hash").bytes().unwrap_or_default(), image.get("dataBlob").uint());
        match self.file.images.borrow_mut().find(name, blob, &self.file.blobs) {
            Ok(hash) => props.set("hash", hash.to_string()),
            Err(warning) => self.warn(warning),
        }
        props.set("type", "image");
        props.set("rotation", paint.get("rotation").float().map(tidy));
        match paint.get("imageScaleMode").name() {
            Some("FIT") => props.set("fit", "fit"),
            Some("TILE") => {
                props.set("fit", "tile");
                props.set("scale", paint.get("scale").float().map(tidy));
            }
            Some("STRETCH") => {
                props.set("fit", "crop");
                props.set(
                    "transform",
                    Matrix::of(paint.get("transform")).unwrap_or(Matrix::IDENTITY).0.map(tidy),
                );
            }
            _ => props.set("fit", "fill"),
        }
        if !paint.get("animatedImage").is_blank() {
            self.warn("Videos and animated images became still images");
        }
        let adjusts = |field| paint.get(field).record().0.iter().any(|(_, amount)| !amount.is_blank());
        if adjusts("paintFilter") || adjusts("filterColorAdjust") {
            self.warn("Image adjustments such as exposure and contrast were dropped");
        }
    }

    pub(super) fn effects(&self) -> Vec<Json> {
        self.styled("effects", EFFECT_STYLE, "effects")
            .records()
            .filter_map(|effect| self.effect(&effect))
            .collect()
    }

    fn effect(&self, effect: &Record<'a>) -> Option<Json> {
        let kind = match effect.get("type").name().unwrap_or("UNKNOWN") {
            "DROP_SHADOW" => "dropShadow",
            "INNER_SHADOW" => "innerShadow",
            "FOREGROUND_BLUR" => "blur",
            "BACKGROUND_BLUR" => "backgroundBlur",
            other => {
                self.file.warnings.add_named("Effects of these kinds were dropped", &camel_case(other));
                return None;
            }
        };
        let number = |field| effect.get(field).float().map_or(0.0, tidy);
        let mut json = json!({"type": kind, "blur": number("radius")});
        if kind.ends_with("Shadow") {
            let [x, y] = effect.get("offset").floats(XY).unwrap_or_default().map(tidy);
            json["color"] = self.color_of(effect)?.into();
            (json["x"], json["y"], json["spread"]) = (x.into(), y.into(), number("spread").into());
        }
        if let Some(mode) = self.blend_mode(effect.get("blendMode")).filter(|mode| mode != "normal") {
            json["blendMode"] = mode.into();
        }
        if kind == "dropShadow" && effect.get("showShadowBehindNode").is_true() {
            json["showBehind"] = true.into();
        }
        if effect.get("visible").bool() == Some(false) {
            json["hidden"] = true.into();
        }
        if effect.get("blurOpType").name() == Some("PROGRESSIVE") {
            self.warn("Progressive blurs became even ones");
        }
        Some(json)
    }

    pub(super) fn blend_mode(&self, mode: Value<'a>) -> Option<String> {
        css_blend_mode(mode.name()?, &self.file.warnings)
    }
}
