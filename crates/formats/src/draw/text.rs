//! Text: from its stored glyphs while they fit the layer, and otherwise as SVG text, broken into lines.

use std::{collections::BTreeMap, ops::Range};

use resvg::{
    tiny_skia::PathBuilder,
    usvg::{Rect, Transform},
};
use serde_json::Value as Json;

use super::{
    Purpose,
    layer::{Layer, bounded},
    scene::{Scene, own_box},
    shape::Region,
    xml::{Escaped, put},
};
use crate::{
    json::Lenient,
    outline::{self, union},
};

const MOST_CHARACTERS: usize = 100_000;

/// Those of Inter, in em: its line height, and how far its baseline lies below the middle of a line.
const LINE_HEIGHT: f32 = 1.21;
const BASELINE: f32 = 0.364;

/// What a text and each of its runs can say.
const STYLE: [&str; 8] = [
    "fontFamily",
    "fontStyle",
    "fontWeight",
    "fontSize",
    "letterSpacing",
    "textCase",
    "textDecoration",
    "fills",
];

/// A character, its width, and the index of its run.
type Letter = (char, f32, Option<usize>);

struct Styles {
    base: Json,
    /// In order.
    runs: Vec<Json>,
}

impl Styles {
    fn of(layer: &Layer<'_>) -> Styles {
        let runs = if let Json::Array(runs) = layer.json("textRuns") { runs } else { Vec::new() };
        Styles { base: STYLE.into_iter().map(|key| (key, layer.json(key))).collect(), runs }
    }

    /// `unit` counts in UTF-16.
    fn run_at(&self, unit: f64) -> Option<usize> {
        let index = self.runs.partition_point(|run| run["end"].number().is_some_and(|end| end <= unit));
        self.runs.get(index)?["start"].number().filter(|&start| start <= unit).map(|_| index)
    }

    fn get(&self, run: Option<usize>, key: &str) -> &Json {
        run.and_then(|run| self.runs[run].get(key)).unwrap_or(&self.base[key])
    }

    fn size(&self, run: Option<usize>) -> f32 {
        bounded(self.get(run, "fontSize")).unwrap_or(12.0).clamp(0.01, 4096.0)
    }

    /// The family, with only what is safe in CSS, the weight, and whether it is italic.
    fn face(&self, run: Option<usize>) -> (String, u16, bool) {
        let family = self
            .get(run, "fontFamily")
            .word()
            .chars()
            .take(200)
            .filter(|&letter| letter.is_alphanumeric() || " _-".contains(letter));
        let style = String::from_iter(self.get(run, "fontStyle").word().chars().take(200)).to_lowercase();
        let weight = bounded(self.get(run, "fontWeight")).unwrap_or(400.0).clamp(100.0, 900.0);
        (
            family.collect(),
            (weight / 100.0).round() as u16 * 100,
            style.contains("italic") || style.contains("oblique"),
        )
    }

    fn spacing(&self, run: Option<usize>) -> f32 {
        length(self.get(run, "letterSpacing"), self.size(run)).unwrap_or(0.0)
    }
}

fn length(length: &Json, em: f32) -> Option<f32> {
    Some(bounded(&length["value"])? * if length["unit"] == "em" { em } else { 1.0 })
}

impl<'a> Scene<'a> {
    pub(super) fn text(&mut self, layer: &Layer<'a>) -> Option<Rect> {
        let (styles, glyphs) = (Styles::of(layer), layer.json("glyphs"));
        if glyphs["placed"].list().is_empty() || layer.stretch().is_some() {
            return union(own_box(layer), self.lines(layer, &styles, true));
        }
        let outlines =
            Vec::from_iter(glyphs["outlines"].list().iter().map(|data| outline::parse(data.word())));
        let mut by_run = BTreeMap::<Option<usize>, PathBuilder>::new();
        for glyph in glyphs["placed"].list() {
            let [index, x, y, size, unit] = [0, 1, 2, 3, 4].map(|at| bounded(&glyph[at]).unwrap_or(0.0));
            let outline = outlines
                .get(index as usize)
                .and_then(Option::as_ref)
                .filter(|outline| self.spend(8 * outline.len()));
            if let Some(path) = outline.and_then(|outline| {
                outline.clone().transform(Transform::from_row(size, 0.0, 0.0, size, x, y))
            }) {
                by_run
                    .entry(styles.run_at(unit.into()).filter(|&run| styles.runs[run]["fills"].is_array()))
                    .or_default()
                    .push_path(&path);
            }
        }
        let mut area = own_box(layer);
        for (run, path) in by_run.into_iter().filter_map(|(run, builder)| Some((run, builder.finish()?))) {
            area = union(area, Some(path.bounds()));
            self.fill(&Region::plain(path), styles.get(run, "fills"), layer.size());
        }
        if self.purpose == Purpose::File {
            self.lines(layer, &styles, false);
        }
        area
    }

    /// Text that is not painted can still be found, selected and read aloud.
    fn lines(&mut self, layer: &Layer<'a>, styles: &Styles, is_painted: bool) -> Option<Rect> {
        let ([width, height], size) = (layer.size(), styles.size(None));
        let letters = self.measure(layer.word("text"), styles)?;
        let lines =
            break_lines(&letters, if layer.flag("autoWidth") || width == 0.0 { f32::MAX } else { width });
        let line_height =
            length(&layer.json("lineHeight"), size).unwrap_or((size * LINE_HEIGHT).round()).max(0.01);
        let total = line_height * lines.len() as f32;
        let top = match layer.word("verticalAlign") {
            "middle" => (height - total) / 2.0,
            "bottom" => height - total,
            _ => 0.0,
        };
        let (anchor, part) = match layer.word("textAlign") {
            "center" => ("middle", 0.5),
            "right" => ("end", 1.0),
            _ => ("start", 0.0),
        };
        let font = self.text_attributes(styles, None, layer, is_painted);
        put!(self.xml.text, "<text xml:space=\"preserve\" text-anchor=\"{anchor}\"{font}>");
        let mut widest = 0.0f32;
        for (index, line) in lines.into_iter().map(|line| &letters[line]).enumerate() {
            widest = widest.max(line.iter().map(|letter| letter.1).sum());
            let baseline = top + line_height * (index as f32 + 0.5) + BASELINE * size;
            put!(self.xml.text, "<tspan x=\"{}\" y=\"{baseline}\">", width * part);
            for stretch in line.chunk_by(|a, b| a.2 == b.2) {
                let text = String::from_iter(stretch.iter().map(|letter| letter.0));
                match stretch[0].2.filter(|_| is_painted && self.room() > 0) {
                    None => put!(self.xml.text, "{}", Escaped(&text)),
                    run => {
                        let font = self.text_attributes(styles, run, layer, true);
                        put!(self.xml.text, "<tspan{font}>{}</tspan>", Escaped(&text));
                    }
                }
            }
            self.xml.text.push_str("</tspan>");
        }
        self.xml.text.push_str("</text>");
        Rect::from_xywh((width - widest) * part, top, widest, total)
    }

    fn measure(&mut self, text: &str, styles: &Styles) -> Option<Vec<Letter>> {
        let mut unit = 0;
        let with_runs = Vec::from_iter(text.chars().take(MOST_CHARACTERS).map(|letter| {
            unit += letter.len_utf16();
            (letter, styles.run_at((unit - letter.len_utf16()) as f64))
        }));
        let mut letters = Vec::new();
        for stretch in with_runs.chunk_by(|a, b| a.1 == b.1) {
            // The renderer makes an outline of each letter.
            self.spend(1000 + stretch.len() * if self.purpose == Purpose::File { 1 } else { 300 })
                .then_some(())?;
            let (run, text) = (stretch[0].1, String::from_iter(stretch.iter().map(|letter| letter.0)));
            let text = match styles.get(run, "textCase").word() {
                "upper" => text.to_uppercase(),
                "lower" => text.to_lowercase(),
                "title" => text
                    .split_inclusive(char::is_whitespace)
                    .flat_map(|word| {
                        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1))
                    })
                    .collect(),
                _ => text,
            };
            let ((family, weight, italic), size, spacing) =
                (styles.face(run), styles.size(run), styles.spacing(run));
            let advances = self.drawing.fonts.advances(&family, weight, italic, &text);
            letters.extend(
                text.chars()
                    .zip(advances)
                    .map(|(letter, advance)| (letter, advance as f32 * size + spacing, run)),
            );
        }
        Some(letters)
    }

    /// SVG text has one fill, so it gets the frontmost.
    fn text_attributes(
        &mut self,
        styles: &Styles,
        run: Option<usize>,
        layer: &Layer<'a>,
        is_painted: bool,
    ) -> String {
        let (family, weight, italic) = styles.face(run);
        let family = match &*family {
            "" | "Inter" => String::new(),
            "serif" | "sans-serif" | "monospace" => format!("{family}, "),
            _ => format!("'{family}', "),
        };
        let (style, size, spacing) =
            (if italic { "italic" } else { "normal" }, styles.size(run), styles.spacing(run));
        let mut text = format!(
            " font-family=\"{family}Inter, sans-serif\" font-size=\"{size}\" font-weight=\"{weight}\" font-style=\"{style}\" letter-spacing=\"{spacing}\""
        );
        match styles.get(run, "textDecoration").word() {
            "underline" => text.push_str(" text-decoration=\"underline\""),
            "strikethrough" => text.push_str(" text-decoration=\"line-through\""),
            _ => {}
        }
        let paint = styles
            .get(run, "fills")
            .list()
            .iter()
            .rev()
            .take(16)
            .find(|paint| paint["hidden"] != true)
            .filter(|_| is_painted);
        let fill = paint.and_then(|paint| self.paint("fill", paint, layer.size()));
        text + fill.as_deref().unwrap_or(" fill=\"none\"")
    }
}

/// Breaks after the last space or hyphen that fits, or else inside a word.
fn break_lines(letters: &[Letter], width: f32) -> Vec<Range<usize>> {
    let (mut lines, mut start, mut used) = (Vec::new(), 0, 0.0);
    // Where the next line could start, and the width before that.
    let mut chance: Option<(usize, f32)> = None;
    for (index, &(letter, advance, _)) in letters.iter().enumerate() {
        if matches!(letter, '\n' | '\u{2028}' | '\u{2029}') {
            lines.push(start..index);
            (start, used, chance) = (index + 1, 0.0, None);
            continue;
        }
        // These widths lack kerning, so a line that just fitted in the editor can seem a little too long.
        if used + advance > width * 1.02 && index > start && letter != ' ' {
            let (next, before) = chance.take().unwrap_or((index, used));
            lines.push(start..next - usize::from(letters[next - 1].0 == ' '));
            (start, used) = (next, used - before);
        }
        used += advance;
        if matches!(letter, ' ' | '-') {
            chance = Some((index + 1, used));
        }
    }
    lines.push(start..letters.len());
    lines
}
