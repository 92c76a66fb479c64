//! Recognises the filters that are shadows and blurs, as design tools write them.

use filtra_types::{Color, ColorMatrix, CompositeOperator, Input, MorphologyOperator, Primitive};
use resvg::usvg::{Group, Transform, filter::Filter};
use serde_json::{Value as Json, json};

use super::Converter;
use crate::props::{color, tidy};

#[derive(Clone, Copy, Default)]
struct Shadow {
    offset: [f32; 2],
    deviation: f32,
    spread: f32,
    rgba: [f32; 4],
    is_inner: bool,
}

impl Converter<'_> {
    pub(super) fn effects(&self, group: &Group, transform: Transform) -> Vec<Json> {
        let mut effects = Vec::new();
        for filter in group.filters() {
            match recognise(filter, transform) {
                Some(found) => effects.extend(found),
                None => self.out.warnings.add("Filters other than shadows and blurs were dropped"),
            }
        }
        effects
    }
}

/// Reads the primitives in order. A shadow is a run of them that shifts, blurs and colours a copy of
/// the shape, and ends where that is merged with the rest.
fn recognise(filter: &Filter, transform: Transform) -> Option<Vec<Json>> {
    let scale = (transform.get_scale().0 * transform.get_scale().1).sqrt();
    let length = |length: f32| tidy((length * scale).into());
    let shadow_json = |shadow: Shadow| {
        let [x, y] = shadow.offset;
        json!({
            "type": if shadow.is_inner { "innerShadow" } else { "dropShadow" },
            "color": color(shadow.rgba.map(f64::from)),
            "x": tidy((transform.sx * x + transform.kx * y).into()),
            "y": tidy((transform.ky * x + transform.sy * y).into()),
            "blur": length(2.0 * shadow.deviation),
            "spread": length(if shadow.is_inner { -shadow.spread } else { shadow.spread }),
        })
    };
    let rgba = |color: Color, opacity: f32| [color.r, color.g, color.b, color.a * opacity];
    let black = Shadow { rgba: [0.0, 0.0, 0.0, 1.0], ..Shadow::default() };
    let (mut effects, mut open, mut is_copy) = (Vec::new(), None::<Shadow>, false);
    for node in filter.nodes() {
        is_copy |= node.inputs.contains(&Input::SourceAlpha);
        match &node.primitive {
            Primitive::DropShadow(drop) => effects.push(shadow_json(Shadow {
                offset: [drop.dx, drop.dy],
                deviation: drop.std_dev_x,
                rgba: rgba(drop.color, drop.opacity),
                ..black
            })),
            // Figma starts with an empty picture.
            Primitive::Flood(flood) if flood.opacity * flood.color.a == 0.0 => {}
            Primitive::Flood(flood) => {
                (open.get_or_insert(black).rgba, is_copy) = (rgba(flood.color, flood.opacity), true)
            }
            Primitive::Offset(offset) => open.get_or_insert(black).offset = [offset.dx, offset.dy],
            Primitive::GaussianBlur(blur) => {
                open.get_or_insert(black).deviation = (blur.std_dev_x + blur.std_dev_y) / 2.0
            }
            Primitive::Morphology(shape) => {
                let sign = if shape.operator == MorphologyOperator::Erode { -1.0 } else { 1.0 };
                open.get_or_insert(black).spread = sign * shape.radius_x;
            }
            Primitive::ColorMatrix(ColorMatrix::Matrix(matrix))
                if (0..3).all(|row| matrix[5 * row..][..4] == [0.0; 4]) =>
            {
                (open.get_or_insert(black).rgba, is_copy) =
                    ([matrix[4], matrix[9], matrix[14], matrix[18].min(1.0)], true);
            }
            Primitive::Composite(composite) if composite.operator != CompositeOperator::Over => {
                open.get_or_insert(black).is_inner |=
                    matches!(composite.operator, CompositeOperator::Arithmetic { .. });
            }
            Primitive::Blend(_) | Primitive::Merge(_) | Primitive::Composite(_) => {
                let shadow = open.take();
                if shadow.is_some() && !std::mem::take(&mut is_copy) {
                    return None;
                }
                effects.extend(shadow.map(shadow_json));
            }
            _ => return None,
        }
    }
    match open {
        Some(rest) if is_copy || rest.offset != [0.0; 2] || rest.spread != 0.0 => return None,
        Some(rest) => effects.push(json!({"type": "blur", "blur": length(2.0 * rest.deviation)})),
        None => {}
    }
    Some(effects)
}
