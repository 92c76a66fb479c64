//! Vector layers. Their geometry is most of a real file's bytes.

use std::{f64::consts::TAU, fmt::Write};

use artel_document::Id;
use rand::RngExt;
use serde_json::json;

use super::canvas::{Area, Canvas, Random, solid};
use crate::props::tidy;

/// The curves of a path are log-normal, as in real files: this median, and a tenth over six times it.
const MEDIAN_CURVES: f64 = 20.0;
const CURVES_SPREAD: f64 = 1.45;
const MOST_CURVES: f64 = 1500.0;

/// SVG path data, written as the importer writes it.
pub(super) struct PathData {
    text: String,
    precision: f64,
}

impl PathData {
    pub fn new(decimals: i32) -> PathData {
        PathData { text: String::new(), precision: 10_f64.powi(decimals) }
    }

    pub fn push(&mut self, command: char, points: &[[f64; 2]]) {
        self.text.push(command);
        for (index, number) in points.iter().flatten().enumerate() {
            let number = (number * self.precision).round() / self.precision + 0.0;
            let gap = if index == 0 || number < 0.0 { "" } else { " " };
            // Writing to memory cannot fail.
            let _ = write!(self.text, "{gap}{number}");
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}

fn curve_count(random: &mut Random) -> usize {
    // A sum of three uniform numbers is near enough to normal.
    let normal: f64 = (0..3).map(|_| random.random_range(-1.0..1.0)).sum();
    (MEDIAN_CURVES * (normal * CURVES_SPREAD).exp()).clamp(3.0, MOST_CURVES) as usize
}

/// A closed, smooth shape with a few lobes, such as a leaf, a cloud or a cog.
fn outline(random: &mut Random, [width, height]: [f64; 2]) -> String {
    let count = curve_count(random);
    let (lobes, depth) = (f64::from(random.random_range(2..9)), random.random_range(0.02..0.2));
    let turn = random.random_range(0.0..TAU);
    let mut point = |index: usize| {
        let angle = (index as f64 + random.random_range(-0.25..0.25)) / count as f64 * TAU;
        let radius = 0.5 * (1.0 - depth + depth * (angle * lobes).sin() - random.random_range(0.0..0.04));
        [width * (0.5 + radius * (angle + turn).cos()), height * (0.5 + radius * (angle + turn).sin())]
    };
    let points: Vec<[f64; 2]> = (0..count).map(&mut point).collect();
    let mut path = PathData::new(3);
    path.push('M', &points[..1]);
    for index in 0..count {
        let [before, from, to, after] = [count - 1, 0, 1, 2].map(|step| points[(index + step) % count]);
        let leaving = [0, 1].map(|axis| from[axis] + (to[axis] - before[axis]) / 6.0);
        let arriving = [0, 1].map(|axis| to[axis] - (after[axis] - from[axis]) / 6.0);
        path.push('C', &[leaving, arriving, to]);
    }
    path.push('Z', &[]);
    path.finish()
}

impl Canvas {
    pub fn vector(&mut self, parent: Id, area: Area, color: &str) -> Id {
        let size = [tidy(area[2]), tidy(area[3])];
        let mut props = json!({"fills": solid(color), "geometrySize": size, "fillGeometry": [{}]});
        props["fillGeometry"][0]["path"] = outline(&mut self.random, size).into();
        self.layer(parent, "vector", "Vector", area, props)
    }

    /// A mark of one or two shapes, in a square of that side.
    pub fn mark(&mut self, parent: Id, side: f64, color: &str) {
        let inset = side * self.random.random_range(0.04..0.14);
        self.vector(parent, [inset, inset, side - 2.0 * inset, side - 2.0 * inset], color);
        if self.random.random_bool(0.4) {
            let inset = side * self.random.random_range(0.3..0.38);
            self.vector(parent, [inset, inset, side - 2.0 * inset, side - 2.0 * inset], "#ffffff");
        }
    }

    /// Shapes in nested groups, as they come from a drawing program.
    pub fn illustration(&mut self, parent: Id, [width, height]: [f64; 2], levels: u32) {
        for _ in 0..self.random.random_range(2..5) {
            let scale = self.random.random_range(0.45..0.85);
            let size = [width.min(height * 1.6) * scale, height * scale];
            let [x, y] = [width - size[0], height - size[1]].map(|room| room * self.random.random::<f64>());
            let area = [x, y, size[0], size[1]];
            if levels > 0 && self.random.random_bool(0.3) {
                let name = self.numbered("Group");
                let group = self.layer(parent, "group", &name, area, json!({}));
                self.illustration(group, size, levels - 1);
            } else {
                let color = format!("{}{:02x}", self.any_accent(), self.random.random_range(0x70..0xff));
                self.vector(parent, area, &color);
            }
        }
    }
}
