//! Fonts, runs and glyphs.

use serde_json::{Value as Json, json};

use crate::{
    layers::layer,
    writer::{Design, PAGE, solid},
};

#[test]
fn a_text_style_gives_the_font() {
    let mut design = Design::with_page();
    let style = json!({
        "styleType": "TEXT", "fontName": ["Lato", "ExtraBold Italic", ""], "fontSize": 16,
        "lineHeight": [1.5, "RAW"], "letterSpacing": [-2, "PERCENT"],
    });
    design.add("1:1", PAGE, "TEXT", style);
    let fields = json!({
        "textData": {"characters": " a\nb "}, "fontSize": 18, "styleIdForText": {"guid": "1:1"},
        "textAlignHorizontal": "JUSTIFIED", "textAlignVertical": "CENTER",
    });
    assert_eq!(
        layer(design, "TEXT", fields),
        json!({
            "type": "text", "text": " a\nb ", "textStyle": "1:1", "textAlign": "justify", "verticalAlign": "middle",
            "fontFamily": "Lato", "fontStyle": "ExtraBold Italic", "fontWeight": 800, "fontSize": 16,
            "lineHeight": {"value": 1.5, "unit": "em"}, "letterSpacing": {"value": -0.02, "unit": "em"},
        })
    );
}

#[test]
fn runs_count_in_utf16_and_hold_only_what_differs() {
    let styles = json!([{"styleID": 1, "fontSize": 20, "lineHeight": [100, "PERCENT"]}, {"styleID": 2, "fillPaints": []}]);
    let data =
        json!({"characters": "𝒜bcde", "characterStyleIDs": [0, 1, 1, 2], "styleOverrideTable": styles});
    let text =
        layer(Design::with_page(), "TEXT", json!({"textData": data, "fontSize": 10, "fillPaints": solid(0)}));
    assert_eq!(
        text["textRuns"],
        json!([{"start": 2, "end": 4, "fontSize": 20}, {"start": 4, "end": 5, "fills": []}])
    );
}

#[test]
fn glyphs_are_turned_upright_wherever_the_version_keeps_them() {
    let mut design = Design::with_page();
    let (letter, space) = (design.path("M 0 0 L 0.5 0.7 Z"), design.path("Z"));
    let glyph = |blob, at: u32| json!({"commandsBlob": blob, "position": [at * 6, 9], "fontSize": 10, "firstCharacter": at});
    let glyphs = [glyph(letter, 0), glyph(space, 1), glyph(letter, 2)];
    let underline = json!([{"rects": [[0, 10, 18, 1]]}]);
    let older = json!({"textData": {"characters": "𝒜 𝒜", "glyphs": glyphs, "decorations": underline}});
    let newer = json!({"textData": {"characters": "𝒜 𝒜"}, "derivedTextData": {"glyphs": glyphs, "decorations": underline}});
    for fields in [older, newer] {
        assert_eq!(
            layer(design.clone(), "TEXT", fields)["glyphs"],
            json!({
                "outlines": ["M0 0L0.5-0.7Z", "M0 10L18 10L18 11L0 11Z"],
                "placed": [[0, 0, 9, 10, 0], [0, 12, 9, 10, 3], [1, 0, 0, 1, 0]],
            })
        );
    }
    // An emoji has no outline, and would be missing among the others.
    let emoji = json!({"textData": {"characters": "a😀", "glyphs": [glyph(letter, 0), {"emojiCodePoints": [0x1f600]}]}});
    assert_eq!(layer(design, "TEXT", emoji)["glyphs"], Json::Null);
}
