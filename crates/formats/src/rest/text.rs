//! Text and its styles.

use foldhash::HashMap;
use serde_json::{Value as Json, json};

use super::{layer::Layer, paint::MOST_REPEATED};
use crate::{
    json::Lenient,
    props::{Props, camel_case, tidy},
};

/// Each run repeats its style, so their number and size are bounded.
const MOST_RUNS: usize = 5_000;
const MOST_STYLE_BYTES: usize = 4_000;

impl Layer<'_> {
    pub(super) fn add_text(&self, props: &mut Props) {
        let (style, text) = (&self.source["style"], self.source["characters"].word());
        let word = |field: &str| style[field].as_str().map(camel_case);
        let base = font(style, Props::default());
        props.set("text", text);
        props.set("textAlign", word("textAlignHorizontal").map(|word| word.replace("justified", "justify")));
        props.set("verticalAlign", word("textAlignVertical").map(|word| word.replace("center", "middle")));
        props.set("autoWidth", style["textAutoResize"] == "WIDTH_AND_HEIGHT");
        props.set("autoHeight", style["textAutoResize"] == "HEIGHT");
        for key in ["paragraphSpacing", "paragraphIndent"] {
            props.set(key, style[key].number().map(tidy));
        }
        props.set("textRuns", self.runs(&base));
        props.0.extend(base.0);
    }

    /// Here the styles are listed for each UTF-16 unit.
    fn runs(&self, base: &Props) -> Vec<Json> {
        let (mut runs, mut styles, mut start) = (Vec::new(), HashMap::default(), 0);
        for stretch in self.source["characterStyleOverrides"].list().chunk_by(|a, b| a == b) {
            let changes = styles.entry(stretch[0].to_string()).or_insert_with_key(|id| {
                let style = &self.source["styleOverrideTable"][id];
                let mut changes = font(style, base.clone()).changes_from(base);
                if style["fills"].as_array().is_some_and(|paints| paints.len() <= MOST_REPEATED) {
                    changes.0.insert("fills", self.paints(&style["fills"]).into());
                }
                changes.into_json().filter(|changes| changes.to_string().len() <= MOST_STYLE_BYTES)
            });
            if let Some(mut run) = changes.clone() {
                (run["start"], run["end"]) = (start.into(), (start + stretch.len()).into());
                runs.push(run);
            }
            start += stretch.len();
            if runs.len().max(styles.len()) >= MOST_RUNS {
                self.warnings.add("Text with thousands of changes of style keeps only the first of them");
                break;
            }
        }
        runs
    }
}

/// `props` with what `style` says on top.
fn font(style: &Json, mut props: Props) -> Props {
    let name = |field: &str| style[field].as_str().filter(|name| name.len() <= 2_000);
    // A default value is not set, and must still take the place of what is there.
    for key in ["textCase", "textDecoration", "letterSpacing"] {
        if !style[key].is_null() {
            props.0.remove(key);
        }
    }
    if style["italic"] == false && props.0.get("fontStyle").is_some_and(|known| known == "Italic") {
        props.0.remove("fontStyle");
    }
    props.set("fontFamily", name("fontFamily"));
    props.set("fontStyle", name("fontStyle").or((style["italic"] == true).then_some("Italic")));
    props.set("fontWeight", style["fontWeight"].number());
    props.set("fontSize", style["fontSize"].number().map(tidy));
    props.set("textCase", name("textCase").map(camel_case));
    props.set("textDecoration", name("textDecoration").map(camel_case));
    props.set("link", style["hyperlink"]["url"].as_str().filter(|url| url.len() <= 2_000));
    let pixels = |field: &str| {
        style[field]
            .number()
            .filter(|&value| value != 0.0)
            .map(|value| json!({"value": tidy(value), "unit": "px"}))
    };
    props.set("lineHeight", pixels("lineHeightPx"));
    props.set("letterSpacing", pixels("letterSpacing"));
    props
}
