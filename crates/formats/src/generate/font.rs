//! Text layers with laid-out glyphs, as imported files have them, in a small typeface drawn here.

use artel_document::Id;
use serde_json::{Value as Json, json};

use super::{
    canvas::{Canvas, solid},
    shapes::PathData,
};
use crate::props::tidy;

/// Each character, then its strokes with `|` between them. A stroke is a run of points, each a digit for x
/// and one for y. The baseline is at 2, small letters reach 7 and capitals 9.
const STROKES: &str = "\
    a17374642|451504031242 b0902|073746433202 c471706031242 d4942|471706031242 e044446371706031242 \
    f39291812|0737 g47413010|471706031242 h0902|07374642 i0207|0809 j171100|1819 k0902|370432 l090312 \
    m0207576662|3732 n0207374642 o173746433212030617 p0700|073746433202 q4740|471706031242 r0207|051737 \
    s4717061534433202 t19132232|0737 u0703124247 v072247 w0712355267 x0742|4702 y0722|4710 z07470242 \
    A022942|1434 B020939483606|3645433202 C491908031242 D02093948433202 E49090242|0636 F490902|0636 \
    G4919080312424525 H0209|4249|0646 I0209 J3933221203 K0209|490542 L090242 M0209346962 N02094249 \
    O193948433212030819 P02093948463505 Q193948433212030819|2451 R02093948463505|2542 S4919080744433202 \
    T0949|2922 U090312324349 V092249 W0912375269 X0942|4902 Y092549|2522 Z09490242 0193948433212030819 \
    1072922 208193948460242 30939483616|3645433202 432390444 54909063645433202 639190803123243453606 \
    7094912 8193948361605031232434536|160819 912324348391908061545 .0203 :0203|0607";

/// One step of the grid, in em.
const STEP: f64 = 0.1;
const SPACE: f64 = 0.28;
const LINE_HEIGHT: f64 = 1.3;

struct Glyph {
    outline: String,
    advance: f64,
}

struct Face {
    style: &'static str,
    weight: u32,
    /// By ASCII code.
    glyphs: Vec<Option<Glyph>>,
}

pub(super) struct Fonts([Face; 2]);

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub size: f64,
    pub bold: bool,
    pub color: &'static str,
}

impl Fonts {
    pub fn new() -> Fonts {
        Fonts([Face::new("Regular", 400), Face::new("Semi Bold", 600)])
    }

    /// The `glyphs` of `text`, wrapped at `width`, and the size that they take.
    pub fn lay_out(&self, text: &str, style: Style, width: f64) -> (Json, [f64; 2]) {
        let face = &self.0[usize::from(style.bold)];
        let advance = |code: u8| face.glyph(code).map_or(SPACE, |glyph| glyph.advance) * style.size;
        let (mut used, mut outlines, mut placed) = (Vec::new(), Vec::new(), Vec::new());
        let (mut x, mut line, mut widest, mut character) = (0.0, 0.0, 0.0_f64, 0);
        for word in text.split_inclusive(' ') {
            if x > 0.0 && x + word.trim_end().bytes().map(advance).sum::<f64>() > width {
                (x, line) = (0.0, line + 1.0);
            }
            for code in word.bytes() {
                if let Some(glyph) = face.glyph(code) {
                    let index = used.iter().position(|&other| other == code).unwrap_or_else(|| {
                        used.push(code);
                        outlines.push(glyph.outline.as_str());
                        used.len() - 1
                    });
                    let baseline = (line * LINE_HEIGHT + 1.0) * style.size;
                    placed.push(json!([index, tidy(x), tidy(baseline), style.size, character]));
                }
                (x, character) = (x + advance(code), character + 1);
                widest = widest.max(x);
            }
        }
        let mut glyphs = json!({"outlines": outlines});
        glyphs["placed"] = placed.into();
        (glyphs, [widest.ceil(), ((line + 1.0) * LINE_HEIGHT * style.size).round()])
    }
}

impl Face {
    fn new(style: &'static str, weight: u32) -> Face {
        let mut glyphs: Vec<Option<Glyph>> = (0..128).map(|_| None).collect();
        for (character, strokes) in STROKES.split_whitespace().map(|entry| entry.split_at(1)) {
            glyphs[usize::from(character.as_bytes()[0])] = Some(Glyph::new(strokes, f64::from(weight) / 1e4));
        }
        Face { style, weight, glyphs }
    }

    fn glyph(&self, code: u8) -> Option<&Glyph> {
        self.glyphs.get(usize::from(code))?.as_ref()
    }
}

impl Glyph {
    /// Each stroke becomes an outline that runs up one side of it and down the other.
    fn new(strokes: &str, half_width: f64) -> Glyph {
        let (mut path, mut right) = (PathData::new(4), 0.0_f64);
        for stroke in strokes.split('|') {
            let point = |pair: &[u8]| [f64::from(pair[0] - b'0') + 0.8, 2.0 - f64::from(pair[1] - b'0')];
            let points = stroke.as_bytes().chunks_exact(2).map(|pair| point(pair).map(|at| at * STEP));
            let mut points: Vec<[f64; 2]> = points.collect();
            right = points.iter().fold(right, |right, point| right.max(point[0]));
            for side in 0..2 {
                for index in 0..points.len() {
                    let command = if side + index == 0 { 'M' } else { 'L' };
                    path.push(command, &[beside(&points, index, half_width)]);
                }
                points.reverse();
            }
            path.push('Z', &[]);
        }
        Glyph { outline: path.finish(), advance: right + STEP * 0.4 + half_width }
    }
}

/// The mitred corner to the left of a stroke's point.
fn beside(points: &[[f64; 2]], index: usize, distance: f64) -> [f64; 2] {
    let normal = |segment: usize| {
        let ([x0, y0], [x1, y1]) = (points[segment], points[segment + 1]);
        let length = (x1 - x0).hypot(y1 - y0);
        [(y1 - y0) / length, (x0 - x1) / length]
    };
    let (before, after) = (normal(index.saturating_sub(1)), normal(index.min(points.len() - 2)));
    let reach = distance / (1.0 + before[0] * after[0] + before[1] * after[1]).max(0.5);
    [0, 1].map(|axis| points[index][axis] + (before[axis] + after[axis]) * reach)
}

impl Canvas {
    /// `at` is x, y and the width at which lines wrap.
    pub fn text(&mut self, parent: Id, text: &str, [x, y, width]: [f64; 3], style: Style) -> Id {
        let (glyphs, [_, height]) = self.fonts.lay_out(text, style, width);
        let face = &self.fonts.0[usize::from(style.bold)];
        let mut props = json!({
            "text": text, "fontFamily": "Inter", "fontStyle": face.style, "fontWeight": face.weight,
            "fontSize": style.size, "lineHeight": {"value": LINE_HEIGHT, "unit": "em"}, "autoHeight": true,
            "fills": solid(style.color), "geometrySize": [width, height],
        });
        props["glyphs"] = glyphs;
        self.layer(parent, "text", text, [x, y, width, height], props)
    }
}
