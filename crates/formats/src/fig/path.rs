//! Figma's two binary forms of a shape, as SVG path data. Both give `None` for malformed bytes.

use std::fmt::Write;

use bytes::Buf;

use crate::budget::Budget;

type Point = [f64; 2];

struct Writer<'b> {
    data: String,
    scale: Point,
    /// Coordinates are rounded to one part in this many.
    precision: f64,
    budget: &'b Budget,
}

impl Writer<'_> {
    fn push(&mut self, command: char, points: &[Point]) -> Option<()> {
        let start = self.data.len();
        self.data.push(command);
        for (index, number) in points.iter().flatten().enumerate() {
            let number = (number * self.scale[index % 2] * self.precision).round() / self.precision + 0.0;
            let gap = if index == 0 || number < 0.0 { "" } else { " " };
            write!(self.data, "{gap}{number}").ok().filter(|()| number.is_finite())?;
        }
        self.budget.spend(self.data.len() - start).then_some(())
    }
}

fn point(rest: &mut &[u8]) -> Option<Point> {
    Some([rest.try_get_f32_le().ok()?.into(), rest.try_get_f32_le().ok()?.into()])
}

pub(super) fn shape(blob: &[u8], budget: &Budget) -> Option<String> {
    commands(blob, Writer { data: String::new(), scale: [1.0, 1.0], precision: 1e3, budget })
}

/// Fonts have y up, and a document has it down.
pub(super) fn glyph(blob: &[u8], budget: &Budget) -> Option<String> {
    commands(blob, Writer { data: String::new(), scale: [1.0, -1.0], precision: 1e4, budget })
}

fn commands(mut rest: &[u8], mut writer: Writer<'_>) -> Option<String> {
    writer.budget.spend(rest.len()).then_some(())?;
    while let Ok(code) = rest.try_get_u8() {
        let (command, count) = *[('Z', 0), ('M', 1), ('L', 1), ('Q', 2), ('C', 3)].get(usize::from(code))?;
        let mut points = [[0.0; 2]; 3];
        for slot in &mut points[..count] {
            *slot = point(&mut rest)?;
        }
        // Path data must start with a move, and Figma's often starts with a close.
        if command == 'M' || !writer.data.is_empty() {
            writer.push(command, &points[..count])?;
        }
    }
    Some(writer.data)
}

/// A graph of curves, in which some loops bound regions.
pub(super) struct Network {
    /// Every curve, whether in a region or not.
    pub lines: String,
    pub regions: Vec<Region>,
}

pub(super) struct Region {
    pub path: String,
    pub even_odd: bool,
    pub style: u32,
}

#[derive(Clone, Copy)]
struct Segment {
    vertices: [u32; 2],
    /// The start, the two control points and the end.
    points: [Point; 4],
}

impl Segment {
    fn reversed(mut self) -> Segment {
        self.vertices.reverse();
        self.points.reverse();
        self
    }
}

pub(super) fn network(mut blob: &[u8], scale: Point, budget: &Budget) -> Option<Network> {
    budget.spend(8 * blob.len()).then_some(())?;
    let rest = &mut blob;
    let uint = |rest: &mut &[u8]| rest.try_get_u32_le().ok();
    let (vertex_count, segment_count, region_count) = (uint(rest)?, uint(rest)?, uint(rest)?);
    // Each vertex and segment starts with a style, for its cap or corner.
    let vertices: Vec<Point> =
        (0..vertex_count).map(|_| uint(rest).and_then(|_| point(rest))).collect::<Option<_>>()?;
    let end = |rest: &mut &[u8]| {
        let (index, tangent) = (uint(rest)?, point(rest)?);
        let at = *vertices.get(index as usize)?;
        Some((index, at, [at[0] + tangent[0], at[1] + tangent[1]]))
    };
    let mut segments = Vec::new();
    for _ in 0..segment_count {
        let (_, from, to) = (uint(rest)?, end(rest)?, end(rest)?);
        segments.push(Segment { vertices: [from.0, to.0], points: [from.1, from.2, to.2, to.1] });
    }
    let new_writer = || Writer { data: String::new(), scale, precision: 1e3, budget };
    let mut regions = Vec::new();
    for _ in 0..region_count {
        let (flags, mut writer) = (uint(rest)?, new_writer());
        for _ in 0..uint(rest)? {
            let ring: Option<Vec<&Segment>> =
                (0..uint(rest)?).map(|_| segments.get(uint(rest)? as usize)).collect();
            trace(&ring?, &mut writer)?;
        }
        regions.push(Region { path: writer.data, even_odd: flags & 1 == 0, style: flags >> 1 });
    }
    let mut writer = new_writer();
    trace(&Vec::from_iter(&segments), &mut writer)?;
    Some(Network { lines: writer.data, regions })
}

/// Joins each segment to the one before it where they share a vertex. Either may run backwards.
fn trace(segments: &[&Segment], writer: &mut Writer<'_>) -> Option<()> {
    // The vertices at which the open subpath starts and ends.
    let mut open: Option<[u32; 2]> = None;
    for (index, &&segment) in segments.iter().enumerate() {
        let [from, to] = segment.vertices;
        let joined = open.filter(|&[_, at]| at == from || at == to);
        let leads_on = |vertex| segments.get(index + 1).is_some_and(|next| next.vertices.contains(&vertex));
        let backwards = joined.map_or(leads_on(from) && !leads_on(to), |[_, at]| at != from);
        let Segment { vertices: [from, to], points } = if backwards { segment.reversed() } else { segment };
        if joined.is_none() {
            writer.push('M', &points[..1])?;
        }
        match points[0] == points[1] && points[2] == points[3] {
            true => writer.push('L', &points[3..])?,
            false => writer.push('C', &points[1..])?,
        }
        let start = joined.map_or(from, |[start, _]| start);
        open = (start != to).then_some([start, to]);
        if open.is_none() {
            writer.push('Z', &[])?;
        }
    }
    Some(())
}
