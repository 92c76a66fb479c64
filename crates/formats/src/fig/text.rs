//! Text, its styles and its laid-out glyphs. Figma counts characters in code points, and a document
//! in UTF-16 units.

use std::{fmt::Write, rc::Rc};

use foldhash::HashMap;
use serde_json::{Value as Json, json};

use super::{
    drawing::MALFORMED,
    path,
    view::{TEXT_STYLE, View},
};
use crate::{
    budget::ITEM,
    kiwi::Value,
    props::{Props, XY, camel_case, tidy},
};

/// By the name of a face. A name that holds another comes before it.
const WEIGHTS: [(&str, u32); 12] = [
    ("thin", 100),
    ("hairline", 100),
    ("extralight", 200),
    ("ultralight", 200),
    ("light", 300),
    ("medium", 500),
    ("semibold", 600),
    ("demi", 600),
    ("extrabold", 800),
    ("ultrabold", 800),
    ("bold", 700),
    ("black", 900),
];

impl<'a> View<'_, 'a> {
    pub(super) fn add_text(&self, props: &mut Props) {
        let data = self.get("textData").record();
        let text = data.get("characters").text().unwrap_or_default();
        let mut font = self.font();
        props.0.extend(font.0.clone());
        props.set(
            "textAlign",
            self.word("textAlignHorizontal").map(|word| word.replace("justified", "justify")),
        );
        props.set(
            "verticalAlign",
            self.word("textAlignVertical").map(|word| word.replace("center", "middle")),
        );
        props.set("autoWidth", self.get("textAutoResize").name() == Some("WIDTH_AND_HEIGHT"));
        props.set("autoHeight", self.get("textAutoResize").name() == Some("HEIGHT"));
        props.set("textStyle", self.style_id("fontName", TEXT_STYLE));
        for key in ["paragraphSpacing", "paragraphIndent"] {
            props.set(key, self.styled(key, TEXT_STYLE, key).float().map(tidy));
        }
        if self.get("textTruncation").name() == Some("ENDING") {
            props.set("truncate", true);
            props.set("maxLines", self.get("maxLines").uint().filter(|&lines| lines > 0));
        }
        if data
            .get("lines")
            .scan()
            .any(|line| line.get("lineType").name().is_some_and(|kind| kind != "PLAIN"))
        {
            self.warn("Lists keep their bullets and numbers only until the text is edited");
        }
        if !data.get("characterStyleIDs").is_blank() {
            font.set("fills", self.fills());
            props.set(
                "textRuns",
                self.runs(&text, data.get("characterStyleIDs"), data.get("styleOverrideTable"), &font),
            );
        }
        props.set("text", text);
    }

    /// The properties that can differ from one character to the next, but for `fills`.
    fn font(&self) -> Props {
        let field = |name| self.styled(name, TEXT_STYLE, name);
        let (mut props, name) = (Props::default(), field("fontName").record());
        props.set("fontFamily", name.get("family").text());
        props.set("fontStyle", name.get("style").text());
        props.set("fontWeight", name.get("style").text().map(|face| weight(&face)));
        props.set("fontSize", field("fontSize").float().map(tidy));
        props.set("textCase", field("textCase").name().map(camel_case));
        let decoration = self.get("textDecoration").or(field("textDecoration"));
        props.set("textDecoration", decoration.name().map(camel_case));
        props.set("link", self.get("hyperlink").get("url").text().filter(|url| !url.is_empty()));
        // Exactly 100% is how Figma stores the font's own line height.
        props.set(
            "lineHeight",
            length(field("lineHeight"), |value, units| value == 100.0 && units == "PERCENT"),
        );
        props.set("letterSpacing", length(field("letterSpacing"), |value, _| value == 0.0));
        props
    }

    fn runs(&self, text: &str, style_ids: Value<'a>, table: Value<'a>, base: &Props) -> Vec<Json> {
        let mut ranges: Vec<(u32, usize, usize)> = Vec::new();
        let mut end = 0;
        for (character, id) in text.chars().zip(style_ids.scan()) {
            let (id, start) = (id.uint().unwrap_or(0), end);
            end += character.len_utf16();
            match ranges.last_mut() {
                Some(last) if last.0 == id => last.2 = end,
                _ => ranges.push((id, start, end)),
            }
        }
        let mut styles = HashMap::default();
        for style in table.records() {
            let (id, view) = (style.get("styleID").uint(), self.with(style));
            let mut font = view.font();
            font.0.insert("fills", view.fills().into());
            if let Some(changes) = font.changes_from(base).into_json() {
                // Roughly what a copy takes in memory.
                styles.insert(id, (ITEM + 16 * changes.to_string().len(), changes));
            }
        }
        let run = |(id, start, end): (u32, usize, usize)| {
            let mut run = styles.get(&Some(id)).filter(|(cost, _)| self.file.budget.spend(*cost))?.1.clone();
            (run["start"], run["end"]) = (start.into(), end.into());
            Some(run)
        };
        ranges.into_iter().filter_map(run).collect()
    }

    /// The record that holds the glyphs: newer files keep it apart from the characters.
    pub(super) fn text_layout(&self) -> Value<'a> {
        self.find(|record| {
            let in_text =
                || Some(record.get("textData")).filter(|data| data.get("glyphs").present().is_some());
            record.get("derivedTextData").present().or_else(in_text)
        })
    }

    pub(super) fn glyphs(&self) -> Option<Json> {
        let layout = self.text_layout().present()?.record();
        let data = self.get("textData").record();
        let text = data.get("characters").text().unwrap_or_default();
        self.file.budget.spend(size_of::<usize>() * text.len()).then_some(())?;
        let offsets = Vec::from_iter(
            text.chars().scan(0, |end, next| Some(std::mem::replace(end, *end + next.len_utf16()))),
        );
        let (mut outlines, mut placed) = (Vec::<Json>::new(), Vec::new());
        let mut indexes = HashMap::default();
        let mut character = 0;
        for glyph in layout.get("glyphs").records() {
            if !glyph.get("emojiCodePoints").is_blank() || !glyph.get("rotation").is_blank() {
                self.warn("Text with emoji or along a path is laid out anew, and needs its font");
                return None;
            }
            // Bullets and ellipses belong to no character.
            character = glyph
                .get("firstCharacter")
                .uint()
                .and_then(|first| offsets.get(first as usize))
                .map_or(character, |at| *at);
            let Some(blob) = glyph.get("commandsBlob").uint() else { continue };
            let index = *indexes.entry(blob).or_insert_with(|| {
                let outline = self
                    .outline(blob)
                    .filter(|outline| !outline.is_empty() && self.file.budget.spend(outline.len()))?;
                outlines.push((*outline).into());
                Some(outlines.len() - 1)
            });
            if let (Some(index), Some([x, y])) = (index, glyph.get("position").floats(XY)) {
                let size = glyph.get("fontSize").or(self.get("fontSize")).float().map_or(0.0, tidy);
                placed.push(json!([index, tidy(x), tidy(y), size, character]));
            }
        }
        // Underlines are outlines too, at size 1, and take the colour of the first character of their style.
        let mut first_of_style = HashMap::default();
        if !layout.get("decorations").is_blank() {
            for (id, &at) in data.get("characterStyleIDs").scan().zip(&offsets) {
                first_of_style.entry(id.uint()).or_insert(at);
            }
        }
        for decoration in layout.get("decorations").records() {
            let mut outline = String::new();
            for rect in decoration.get("rects").items().filter_map(|rect| rect.floats(["x", "y", "w", "h"])) {
                let [left, top, right, bottom] =
                    [rect[0], rect[1], rect[0] + rect[2], rect[1] + rect[3]].map(tidy);
                write!(outline, "M{left} {top}L{right} {top}L{right} {bottom}L{left} {bottom}Z").ok()?;
            }
            placed.push(json!([
                outlines.len(),
                0,
                0,
                1,
                first_of_style.get(&decoration.get("styleID").uint()).unwrap_or(&0)
            ]));
            outlines.push(outline.into());
        }
        (!placed.is_empty()).then(|| Json::from_iter([("outlines", outlines), ("placed", placed)]))
    }

    fn outline(&self, blob: u32) -> Option<Rc<str>> {
        let convert = || path::glyph(self.file.blobs.get(blob as usize)?, self.file.budget).map(Rc::from);
        let outline = self.file.outlines.borrow_mut().entry(blob).or_insert_with(convert).clone();
        if outline.is_none() {
            self.warn(MALFORMED);
        }
        outline
    }
}

fn weight(face: &str) -> u32 {
    let face = face.to_ascii_lowercase().replace([' ', '-'], "").replace("heavy", "black");
    WEIGHTS.iter().find(|(name, _)| face.contains(name)).map_or(400, |(_, weight)| *weight)
}

fn length(number: Value<'_>, is_default: impl Fn(f64, &str) -> bool) -> Option<Json> {
    let number = number.record();
    let (value, units) = (number.get("value").float()?, number.get("units").name()?);
    (!is_default(value, units)).then(|| match units {
        "PIXELS" => json!({"value": tidy(value), "unit": "px"}),
        "PERCENT" => json!({"value": tidy(value / 100.0), "unit": "em"}),
        _ => json!({"value": tidy(value), "unit": "em"}),
    })
}
