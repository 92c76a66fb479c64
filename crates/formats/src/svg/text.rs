//! Text, with the outlines of its layout as its glyphs.

use resvg::usvg::{FontFamily, FontStyle, Group, Node, Path, Text, TextAnchor, TextSpan, Transform};
use serde_json::{Value as Json, json};

use super::{Converter, Layer, shape::Space};
use crate::props::{Props, tidy};

impl Converter<'_> {
    pub(super) fn text(&mut self, text: &Text, transform: Transform) -> Option<Layer> {
        let mut props = Props::default();
        let space = Space::place(text.bounding_box(), transform, &mut props)?;
        let first = text.chunks().first()?;
        let base = self.font(text.chunks().iter().flat_map(|chunk| chunk.spans()).next()?, &space);

        let (mut characters, mut units, mut runs, mut starts) = (String::new(), 0, Vec::new(), Vec::new());
        let mut baselines = vec![first.y().unwrap_or(0.0)];
        for chunk in text.chunks() {
            // SVG has no lines, only pieces of text with a place of their own.
            if let Some(y) = chunk.y().filter(|y| Some(y) != baselines.last()) {
                baselines.push(y);
                characters.push('\n');
                units += 1;
            }
            for span in chunk.spans() {
                let part = chunk.text().get(span.start()..span.end()).unwrap_or_default();
                let start = units;
                units += part.encode_utf16().count();
                characters.push_str(part);
                if let Some(fill) = span.fill().filter(|fill| {
                    starts.len() < 64 && starts.iter().all(|(paint, _)| *paint != fill.paint())
                }) {
                    starts.push((fill.paint(), start));
                }
                if let Some(mut run) = self.font(span, &space).changes_from(&base).into_json() {
                    (run["start"], run["end"]) = (start.into(), units.into());
                    runs.push(run);
                }
            }
        }
        props.0.extend(base.0);
        props.set("name", characters.lines().next().map(|line| line.chars().take(100).collect::<String>()));
        props.set("text", characters);
        props.set("textRuns", runs);
        props.set("autoWidth", true);
        match first.anchor() {
            TextAnchor::Start => {}
            TextAnchor::Middle => props.set("textAlign", "center"),
            TextAnchor::End => props.set("textAlign", "right"),
        }
        if let [first, second, ..] = baselines[..] {
            props.set(
                "lineHeight",
                json!({"value": tidy(((second - first) * space.local.sy).abs().into()), "unit": "px"}),
            );
        }

        let (mut outlines, mut placed) = (Vec::new(), Vec::new());
        each_path(text.flattened(), Transform::identity(), &mut |path, inner| {
            let Some(data) = path.data().clone().transform(inner).and_then(|outline| space.data(&outline))
            else {
                return;
            };
            // An outline takes the colour of the character that it names.
            let start =
                starts.iter().find(|(paint, _)| path.fill().is_some_and(|fill| fill.paint() == *paint));
            placed.push(json!([outlines.len(), 0, 0, 1, start.map_or(0, |(_, start)| *start)]));
            outlines.push(Json::from(data));
        });
        if !placed.is_empty() {
            props.set("glyphs", Json::from_iter([("outlines", outlines), ("placed", placed)]));
            props.set("geometrySize", space.size.map(tidy));
        }
        Some(self.layer("text", "", props))
    }

    fn font(&mut self, span: &TextSpan, space: &Space) -> Props {
        let (mut props, font, scale) = (Props::default(), span.font(), space.local.sy);
        if span.stroke().is_some() {
            self.out.warnings.add("The strokes of text were dropped");
        }
        props.set(
            "fontFamily",
            font.families().first().map(|family| match family {
                FontFamily::Named(name) => name.clone(),
                generic => generic.to_string(),
            }),
        );
        props.set("fontWeight", font.weight());
        props.set("fontStyle", (font.style() != FontStyle::Normal).then_some("Italic"));
        props.set("fontSize", tidy((span.font_size().get() * scale).into()));
        let spacing = tidy((span.letter_spacing() * scale).into());
        props.set("letterSpacing", (spacing != 0.0).then(|| json!({"value": spacing, "unit": "px"})));
        props.set("textDecoration", span.decoration().line_through().map(|_| "strikethrough"));
        props.set("textDecoration", span.decoration().underline().map(|_| "underline"));
        props.set(
            "fills",
            span.fill().and_then(|fill| self.paint(fill.paint(), fill.opacity(), space)).map(|paint| [paint]),
        );
        props
    }
}

fn each_path(group: &Group, transform: Transform, visit: &mut impl FnMut(&Path, Transform)) {
    for node in group.children() {
        match node {
            Node::Group(inner) => each_path(inner, transform.pre_concat(inner.transform()), visit),
            Node::Path(path) if path.is_visible() => visit(path, transform),
            _ => {}
        }
    }
}
