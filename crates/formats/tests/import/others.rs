//! Figma's JSON, Excalidraw and our own JSON.

use std::io::Write;

use artel_document::{Document, Id};
use artel_formats::{ImportError, Imported};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

use crate::{assert_warns, card, names, props, try_import, writer::merge};

fn from_json(json: Json) -> Imported {
    try_import(json.to_string().into()).unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The properties of all layers, depth first.
pub fn layers(document: &Document) -> Vec<Json> {
    document.descendants(Id::ROOT).skip(1).map(|object| props(document, &object.id.to_string())).collect()
}

fn node(id: &str, kind: &str, x: i32, fields: Json) -> Json {
    merge(
        json!({"id": id, "type": kind, "absoluteBoundingBox": {"x": x, "y": 0, "width": 10, "height": 10}}),
        fields,
    )
}

fn figma(children: Vec<Json>) -> Json {
    let page = json!({"id": "0:1", "type": "CANVAS", "name": "Page", "children": children});
    json!({"name": "Design", "document": {"type": "DOCUMENT", "children": [page]}, "components": {"7:1": {"name": "Label"}}})
}

#[test]
fn expanded_instances_become_overrides_and_an_absent_component_is_rebuilt() {
    let label = |id: &str, x, text: &str| {
        let inner =
            node(&format!("I{};7:2", id.trim_start_matches('I')), "TEXT", x, json!({"characters": text}));
        node(id, "INSTANCE", x, json!({"componentId": "7:1", "children": [inner]}))
    };
    let imported = from_json(figma(vec![
        label("1:1", 0, "Plain"),
        node(
            "2:1",
            "COMPONENT",
            100,
            json!({"children": [label("2:2", 105, "Button"), node("2:3", "ELLIPSE", 100, json!({}))]}),
        ),
        node(
            "3:1",
            "INSTANCE",
            200,
            json!({"componentId": "2:1", "children": [label("I3:1;2:2", 205, "Save")]}),
        ),
    ]));
    let document = &imported.document;
    let library = document.children(Id::ROOT)[1];
    assert_eq!((names(document, library), document.visible_pages().count()), (vec!["Label"], 1));
    let text = document.descendants(library).last().unwrap().id;
    assert_eq!(props(document, &text.to_string())["text"], "Plain");
    assert_eq!(props(document, "2:2")["x"], 5);
    assert_eq!(props(document, "2:2")[format!("override/{text}/text")], "Button");
    let instance = props(document, "3:1");
    assert_eq!(instance[format!("override/2:2;{text}/text")], "Save");
    assert_eq!((&instance["component"], &instance["override/2:3/hidden"]), (&json!("2:1"), &json!(true)));
    assert!(document.children(Id::new(3, 1)).is_empty());
    assert_warns(&imported, "were rebuilt from an instance");
}

#[test]
fn a_run_can_turn_off_what_the_rest_of_its_text_has() {
    let text = json!({
        "characters": "ab",
        "style": {"fontSize": 12, "textCase": "UPPER", "textDecoration": "UNDERLINE", "letterSpacing": 2, "italic": true},
        "characterStyleOverrides": [0, 1],
        "styleOverrideTable": {"1": {"textCase": "ORIGINAL", "textDecoration": "NONE", "letterSpacing": 0, "italic": false}},
    });
    let imported = from_json(figma(vec![node("1:1", "TEXT", 0, text)]));
    assert_eq!(
        props(&imported.document, "1:1")["textRuns"],
        json!([{"start": 1, "end": 2, "textCase": null, "textDecoration": null, "letterSpacing": null, "fontStyle": null}])
    );
}

#[test]
fn a_mark_another_encoding_or_gzip_makes_no_difference() {
    let text = figma(vec![node("1:1", "TEXT", 0, json!({"characters": "é😀"}))]).to_string();
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for file in [format!("\u{feff}\r\n {text}\r\n").into_bytes(), utf16, gzip(text.as_bytes())] {
        assert_eq!(props(&try_import(file).unwrap().document, "1:1")["text"], "é😀");
    }
    assert_eq!(try_import(text.as_bytes()[..60].into()).unwrap_err(), ImportError::Truncated("the JSON"));
}

#[test]
fn endless_nesting_and_gzip_bombs_are_refused() {
    let nested =
        format!(r#"{{"document":{}{}}}"#, r#"{"type":"FRAME","children":["#.repeat(300), "]}".repeat(300));
    assert_eq!(try_import(nested.into()).unwrap_err(), ImportError::TooDeep(200));
    let lists = format!(r#"{{"elements":[{}{}]}}"#, "[".repeat(100_000), "]".repeat(100_000));
    assert!(try_import(lists.into()).unwrap_err().to_string().contains("recursion limit"));
    assert!(try_import(gzip(&[b' '; 1 << 20]).repeat(200)).unwrap_err().is_too_large());
}

#[test]
fn a_scene_keeps_its_frames_groups_turns_and_images() {
    let element = |kind: &str, x: i32, fields| {
        merge(json!({"type": kind, "x": x, "y": 0, "width": 20, "height": 10}), fields)
    };
    let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(card::photo()));
    let imported = from_json(json!({
        "elements": [
            element("rectangle", 110, json!({"frameId": "f", "groupIds": ["inner", "outer"]})),
            element("text", 130, json!({"frameId": "f", "groupIds": ["outer"], "text": "a\nb", "strokeColor": "#f00"})),
            element("frame", 100, json!({"id": "f"})),
            element("ellipse", 0, json!({"isDeleted": true})),
            element("image", 0, json!({"fileId": "a", "angle": std::f64::consts::FRAC_PI_2})),
            element("image", 0, json!({"fileId": "b"})),
            element("line", 50, json!({"points": [[0, 0], [-20, 10]]})),
        ],
        "files": {"a": {"dataURL": url}, "b": {"dataURL": "file:///photo.png"}},
    }));
    let layers = layers(&imported.document);
    let outline = Json::from_iter(layers.iter().map(|layer| json!([layer["type"], layer["x"]])));
    let expected = json!([
        ["frame", 100],
        ["group", 10],
        ["group", null],
        ["rectangle", null],
        ["text", 20],
        ["rectangle", 15],
        ["rectangle", null],
        ["vector", 30],
    ]);
    assert_eq!(outline, expected);
    assert_eq!((&layers[4]["text"], &layers[4]["fills"][0]["color"]), (&json!("a\nb"), &json!("#ff0000")));
    assert_eq!((&layers[5]["rotation"], &layers[7]["path"]), (&json!(90), &json!("M20 0L0 10")));
    assert_eq!(imported.assets.len(), 1);
    assert_warns(&imported, "does not hold");
}

#[test]
fn our_own_json_gives_an_equal_document_and_is_held_to_the_rules() {
    let document = try_import(card::design().zipped()).unwrap().document;
    let objects = Vec::from_iter(document.descendants(Id::ROOT).map(|object| object.to_json().unwrap()));
    assert!(from_json(json!({"seq": 3, "objects": objects})).document == document);
    for (change, fault) in [
        (json!({"parent": "9:9"}), "comes before its parent"),
        (json!({"id": "0:1"}), "repeats an id"),
        (json!({"position": "a "}), "malformed position"),
        (json!({"props": {"x": "far"}}), "no object may have"),
        (json!({"props": {"type": "page"}}), "outside the root"),
    ] {
        let objects = [objects[0].clone(), merge(objects[1].clone(), change)];
        let error = try_import(json!({"objects": objects}).to_string().into()).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn an_arrows_label_is_at_its_middle_whatever_place_is_stored() {
    for (points, x) in [(json!([[0, 0], [100, 0]]), 50), (json!([[0, 0], [20, 0], [100, 0]]), 20)] {
        let label = json!({"type": "text", "text": "On it", "containerId": "a", "x": 900, "y": 900, "width": 20, "height": 10});
        let arrow = json!({"type": "arrow", "id": "a", "x": 10, "y": 30, "points": points});
        let imported = from_json(json!({"type": "excalidraw", "elements": [label, arrow]}));
        let label = layers(&imported.document).into_iter().find(|layer| layer["type"] == "text").unwrap();
        assert_eq!((label["x"].as_f64(), label["y"].as_f64()), (Some(x.into()), Some(25.0)));
    }
}

#[test]
fn a_gradient_with_no_colours_stays_visible() {
    let fills = json!({"fills": [{"type": "GRADIENT_LINEAR", "gradientStops": [{}, {}]}]});
    let imported = from_json(figma(vec![node("1:1", "RECTANGLE", 0, fills)]));
    assert_warns(&imported, "became grey");
    assert_eq!(layers(&imported.document).pop().unwrap()["fills"][0]["stops"][0]["color"], "#808080");
}

#[test]
fn a_malformed_bounding_box_is_reported() {
    let fields = json!({"absoluteBoundingBox": {"x": "n/a", "y": 0, "width": 10, "height": 10}});
    assert_warns(&from_json(figma(vec![node("1:1", "RECTANGLE", 0, fields)])), "malformed bounding box");
}

#[test]
fn a_whole_number_means_the_same_however_it_is_written() {
    for (font, roundness) in [(json!(5), json!(3)), (json!(5.0), json!(3.0)), (json!("5"), json!("3"))] {
        let text = json!({"type": "text", "text": "a", "x": 0, "y": 0, "height": 20, "fontFamily": font});
        let round = json!({"type": "rectangle", "x": 0, "y": 0, "width": 200, "height": 200, "roundness": {"type": roundness}});
        let layers = layers(&from_json(json!({"type": "excalidraw", "elements": [text, round]})).document);
        assert_eq!(
            (&layers[0]["fontFamily"], &layers[1]["cornerRadius"]),
            (&json!("Excalifont"), &json!(32))
        );
    }
}
