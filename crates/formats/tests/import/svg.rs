//! SVG in and out, and PNG.

use artel_document::Id;
use artel_formats::{
    Fonts, ImportError, Imported,
    draw::{DrawError, Drawing},
};
use base64::prelude::{BASE64_STANDARD, Engine};
use resvg::{
    tiny_skia::{Color, Pixmap},
    usvg::{Options, Resolvers, Transform, Tree, roxmltree},
};
use serde_json::{Value as Json, json};

use crate::{assert_warns, card, others::layers, try_import};

fn svg(content: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100" viewBox="0 0 100 50">{content}</svg>"#
    )
}

pub fn draw<T>(imported: &Imported, how: impl FnOnce(&Drawing<'_>) -> T) -> T {
    how(&Drawing {
        document: &imported.document,
        subjects: &imported.document.children(Id::ROOT)[..1],
        images: &|hash| {
            imported.assets.iter().find(|asset| asset.hash == hash).map(|asset| asset.bytes.clone())
        },
        fonts: &Fonts::with([]),
    })
}

/// The part of the pixels that visibly differ once `original` has been imported and exported.
pub fn round_trip_difference(original: &[u8]) -> f64 {
    let fonts = Fonts::with([]);
    let render = |text: &[u8]| {
        let options = Options { font_family: "serif".into(), ..Options::default() };
        let tree =
            Tree::from_data(text, &options, &Resolvers { image_href: Default::default(), font: &fonts })
                .unwrap();
        let mut canvas =
            Pixmap::new(tree.size().width().round() as u32, tree.size().height().round() as u32).unwrap();
        canvas.fill(Color::from_rgba8(128, 128, 128, 255));
        resvg::render(&tree, Transform::identity(), &mut canvas.as_mut());
        canvas
    };
    let exported = draw(&try_import(original.into()).unwrap(), |drawing| drawing.svg()).unwrap();
    let (before, after) = (render(original), render(exported.as_bytes()));
    assert_eq!((before.width(), before.height()), (after.width(), after.height()));
    let pixels = before.data().chunks(4).zip(after.data().chunks(4));
    let differing = pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 16));
    differing.count() as f64 / f64::from(before.width() * before.height())
}

#[test]
fn elements_become_editable_layers() {
    let content = r##"<g id="Logo" transform="translate(10 5)"><rect width="20" height="10" rx="2" fill="#f00" opacity=".5"/>
        <circle cx="40" cy="10" r="5"/></g><text x="5" y="30">one<tspan x="5" y="45">two</tspan></text><g/>"##;
    let layers = layers(&try_import(svg(content).into()).unwrap().document);
    let types = Json::from_iter(layers.iter().map(|layer| layer["type"].clone()));
    assert_eq!(types, json!(["frame", "group", "rectangle", "ellipse", "text", "group"]));
    assert_eq!(
        (&layers[1]["name"], &layers[1]["x"], &layers[4]["text"]),
        (&json!("Logo"), &json!(20), &json!("one\ntwo"))
    );
    let fills = json!([{"type": "solid", "color": "#ff0000"}]);
    assert_eq!(
        layers[2],
        json!({"type": "rectangle", "width": 40, "height": 20, "cornerRadius": 4, "opacity": 0.5, "fills": fills})
    );
}

#[test]
fn each_feature_survives_the_round_trip() {
    let photo = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(card::photo()));
    let stops = r#"<stop stop-color="red"/><stop offset="1" stop-color="blue" stop-opacity=".5"/>"#;
    for content in [
        format!(r#"<linearGradient id="a" x2="1" y2="1">{stops}</linearGradient><path d="M5 5H90L70 45Z" fill="url(#a)" transform="skewX(10)"/>"#),
        format!(r#"<radialGradient id="a">{stops}</radialGradient><ellipse cx="50" rx="40" ry="20" fill="url(#a)" transform="scale(1 -1) rotate(-20)"/>"#),
        format!(r#"<image x="10" width="80" height="45" href="{photo}"/>"#),
        format!(r#"<pattern id="a" width="1" height="1"><image width="96" height="54" href="{photo}"/></pattern><circle cx="40" cy="25" r="24" fill="url(#a)"/>"#),
        r#"<clipPath id="a"><circle cx="50" cy="25" r="20"/></clipPath><rect width="60" height="50" clip-path="url(#a)"/>"#.into(),
        r##"<mask id="a"><rect width="50" height="40" fill="#aaa"/></mask><rect width="90" height="30" mask="url(#a)"/>"##.into(),
        r#"<rect x="5" y="9" width="20" height="30" rx="8" fill="none" stroke="red" stroke-width="4" transform="scale(3 1)"/>"#.into(),
        r#"<marker id="a" overflow="visible"><path d="M0-4L5 0 0 4Z"/></marker><path d="M5 25H70" stroke="black" stroke-width="4" stroke-dasharray="6 3" marker-end="url(#a)"/>"#.into(),
        r#"<filter id="a" x="-1" y="-1" width="3" height="3"><feDropShadow dx="5" dy="5" stdDeviation="2"/></filter><rect x="20" y="9" width="40" height="20" fill="white" filter="url(#a)"/>"#.into(),
        r#"<text x="5" y="35" font-size="30">Ab<tspan fill="red">cd</tspan></text>"#.into(),
    ] {
        let difference = round_trip_difference(svg(&content).as_bytes());
        assert!(difference < 0.01, "{difference} of the pixels differ for {content:.200}");
    }
}

#[test]
fn a_declared_encoding_and_small_entities_are_ordinary() {
    let head = r#"<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE svg [<!ENTITY end "!">]>"#;
    let latin = format!("{head}{}", svg("<text y='20'>café&end;</text>"))
        .chars()
        .map(|letter| letter as u8)
        .collect();
    assert_eq!(layers(&try_import(latin).unwrap().document)[1]["text"], "café!");
}

#[test]
fn a_file_that_the_input_names_is_not_read() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/editor.png");
    let imported =
        try_import(svg(&format!(r#"<image width="9" height="9" href="{path}"/><script>1</script>"#)).into())
            .unwrap();
    assert!(imported.assets.is_empty());
    assert_warns(&imported, "not inside the file");
    assert_warns(&imported, "dropped: script");
}

#[test]
fn what_would_expand_without_end_is_refused() {
    let refusal = |text: String| try_import(text.into()).map(drop).unwrap_err();
    assert_eq!(refusal(svg(&"<g>".repeat(100_000))), ImportError::TooDeep(256));
    let laughs =
        format!(r#"<!DOCTYPE svg [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>{}"#, svg("<text>&b;</text>"));
    assert!(refusal(laughs).to_string().contains("entities"));
    let long =
        format!(r#"<!DOCTYPE svg [<!ENTITY a "{}">]>{}"#, "a".repeat(50_000), svg(&"&a;".repeat(50_000)));
    assert!(refusal(long).is_too_large());
    let doubling = (1..40)
        .map(|level| format!(r##"<g id="a{level}"><use href="#a{0}"/><use href="#a{0}"/></g>"##, level - 1));
    assert!(refusal(svg(&String::from_iter(doubling))).is_too_large());
    let marker = format!(r#"<marker id="m">{}</marker>"#, r#"<path d="M0 0h1v1"/>"#.repeat(1_000));
    for way in [r#"marker-mid="url(#m)""#, r#"style="marker-mid:url(#m)""#, r#"style="/**/marker:url(#m)""#] {
        let path = format!(r#"<path stroke="red" {way} d="M0 0{}"/>"#, "h1".repeat(100_000));
        assert!(refusal(svg(&format!("{marker}{path}"))).is_too_large(), "{way}");
    }
}

#[test]
fn text_and_names_stay_text_and_malformed_properties_do_no_harm() {
    let evil = "\"><script>alert(1)</script>\u{0}&";
    let object = |id: &str, parent: &str, props: Json| json!({"id": id, "parent": parent, "props": props});
    let paints =
        json!([{"type": "solid", "color": evil}, {"type": "linear", "from": evil, "stops": [1]}, null]);
    let objects = [
        object("0:1", "0:0", json!({"type": "page", "name": evil, "background": evil})),
        object(
            "1:1",
            "0:1",
            json!({"type": "text", "name": evil, "text": evil, "fontFamily": evil, "blendMode": evil}),
        ),
        object(
            "1:2",
            "0:1",
            json!({"type": "vector", "fillGeometry": [{"path": format!("M0 0L9 9{evil}")}], "fills": paints, "strokeCap": evil}),
        ),
        object(
            "1:3",
            "0:1",
            json!({"type": "component", "width": 1e300, "effects": [{"type": "blur", "blur": evil}]}),
        ),
        object("1:4", "1:3", json!({"type": "instance", "component": "1:3"})),
    ];
    let imported = try_import(json!({"objects": objects}).to_string().into()).unwrap();
    let text = draw(&imported, |drawing| drawing.svg()).unwrap();
    let parsed = roxmltree::Document::parse(&text).unwrap();
    assert!(parsed.descendants().all(|node| node.tag_name().name() != "script"));
    assert!(parsed.descendants().any(|node| node.text() == Some("\"><script>alert(1)</script>&")));
    assert!(matches!(draw(&imported, |drawing| drawing.png(Some(16.0))), Err(DrawError::TooManyPixels(..))));
    draw(&imported, |drawing| drawing.thumbnail()).unwrap();
}

#[test]
fn a_thumbnail_shows_images() {
    let photo = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(card::photo()));
    let imported = try_import(svg(&format!(r#"<image width="96" height="54" href="{photo}"/>"#)).into());
    let png = draw(&imported.unwrap(), |drawing| drawing.thumbnail()).unwrap();
    let is_sun = |pixel: &[u8]| pixel == [0xff, 0xd6, 0x5a, 0xff];
    assert!(Pixmap::decode_png(&png).unwrap().data().chunks(4).any(is_sun));
}
