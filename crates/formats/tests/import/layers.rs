//! Places, paints, images, effects and geometry.

use artel_document::Hash;
use serde_json::{Value as Json, json};

use crate::{
    assert_warns, card, imported, props, try_import,
    writer::{Design, PAGE, merge, rgba, solid},
};

/// The properties of one layer, added to `design`.
pub fn layer(mut design: Design, kind: &str, fields: Json) -> Json {
    design.add("9:1", PAGE, kind, fields);
    props(&imported(&design).document, "9:1")
}

fn plain(kind: &str, fields: Json) -> Json {
    layer(Design::with_page(), kind, fields)
}

#[test]
fn a_transform_becomes_place_rotation_skew_and_mirror() {
    let place = |matrix: Json| plain("ELLIPSE", json!({"transform": matrix, "size": [10, 20]}));
    let expected = |more| merge(json!({"type": "ellipse", "width": 10, "height": 20}), more);
    assert_eq!(place(json!([0, -1, 0.1, 1, 0, -5])), expected(json!({"x": 0.1, "y": -5, "rotation": 90})));
    assert_eq!(place(json!([1, 0, 0, 0, -1, 0])), expected(json!({"mirrored": true})));
    assert_eq!(place(json!([-1, 0, 0, 0, 1, 0])), expected(json!({"mirrored": true, "rotation": 180})));
    assert_eq!(place(json!([2, 1, 0, 0, 1, 0])), expected(json!({"skew": 45, "width": 20})));
    assert_eq!(place(json!([null, 0, 0, 0, 1, 1e39])), expected(json!({})));
}

#[test]
fn frames_of_all_ages_get_their_type_and_fill() {
    let white = json!([{"type": "solid", "color": "#ffffff"}]);
    assert_eq!(plain("FRAME", json!({"backgroundColor": rgba(0xffffff)}))["fills"], white);
    assert_eq!(
        plain("FRAME", json!({"backgroundColor": rgba(0), "backgroundEnabled": false}))["fills"],
        Json::Null
    );
    assert_eq!(
        plain("FRAME", json!({"resizeToFit": true, "fillPaints": solid(0)})),
        json!({"type": "group"})
    );
    assert_eq!(
        plain("FRAME", json!({"isStateGroup": true, "frameMaskDisabled": true})),
        json!({"type": "componentSet"})
    );
}

#[test]
fn auto_layout_is_kept_and_reported() {
    let mut design = Design::with_page();
    let stack = json!({"stackMode": "VERTICAL", "stackSpacing": 8, "stackCounterSpacing": null});
    design.add("1:1", PAGE, "FRAME", merge(stack, json!({"horizontalConstraint": "MAX"})));
    let imported = imported(&design);
    let frame = props(&imported.document, "1:1");
    let layout =
        json!({"direction": "vertical", "gap": 8, "padding": [0, 0, 0, 0], "hug": true, "crossHug": false});
    assert_eq!((&frame["layout"], &frame["constraints"]), (&layout, &json!({"horizontal": "max"})));
    assert_warns(&imported, "kept but not applied");
}

#[test]
fn gradients_get_their_handles() {
    let stops = json!([[rgba(0xff0000), 0], [[0, 0, 1, 0.5], 1]]);
    let downwards = json!({"type": "GRADIENT_LINEAR", "stops": stops, "transform": [0, 1, 0, -1, 0, 1]});
    let round =
        json!({"type": "GRADIENT_RADIAL", "stops": stops, "transform": [0, 0, 0, 0, 0, 0], "visible": false});
    let stops = json!([{"offset": 0, "color": "#ff0000"}, {"offset": 1, "color": "#0000ff80"}]);
    assert_eq!(
        plain("ELLIPSE", json!({"fillPaints": [downwards, {"type": "NOISE"}, round]}))["fills"],
        json!([
            {"type": "linear", "stops": stops, "from": [0.5, 0], "to": [0.5, 1], "across": [0, 0]},
            {"type": "radial", "stops": stops, "from": [0.5, 0.5], "to": [1, 0.5], "across": [0.5, 1], "hidden": true},
        ])
    );
}

#[test]
fn strokes_corners_effects_and_blending_carry_over() {
    let fields = json!({
        "opacity": 0.3, "blendMode": "COLOR_BURN", "mask": true, "visible": false,
        "strokePaints": solid(0x102030), "strokeWeight": 2, "strokeAlign": "INSIDE", "dashPattern": [4, 2],
        "rectangleCornerRadiiIndependent": true, "rectangleTopLeftCornerRadius": 1, "rectangleTopRightCornerRadius": 2,
        "effects": [{"type": "GLASS"}, {"type": "FOREGROUND_BLUR", "radius": 6, "visible": false}],
    });
    assert_eq!(
        plain("ROUNDED_RECTANGLE", fields),
        json!({
            "type": "rectangle", "opacity": 0.3, "blendMode": "color-burn", "mask": true, "hidden": true,
            "strokes": [{"type": "solid", "color": "#102030"}], "strokeWidth": 2, "strokeAlign": "inside",
            "strokeDash": [4, 2], "cornerRadius": [1, 2, 0, 0], "effects": [{"type": "blur", "blur": 6, "hidden": true}],
        })
    );
}

#[test]
fn a_shared_style_stands_above_the_layers_stale_copy() {
    let mut design = Design::with_page();
    let style = json!({"styleType": "FILL", "key": "brand", "fillPaints": solid(0x00ff00)});
    design.add("1:1", PAGE, "ROUNDED_RECTANGLE", style);
    assert_eq!(props(&imported(&design).document, "1:1")["type"], "style");
    for reference in [
        json!({"inheritFillStyleID": "1:1"}),
        json!({"styleIdForFill": {"guid": "1:1"}}),
        json!({"styleIdForFill": {"assetRef": {"key": "brand", "version": "3:4"}}}),
    ] {
        let ellipse = layer(design.clone(), "ELLIPSE", merge(reference, json!({"fillPaints": solid(0)})));
        assert_eq!(
            (&ellipse["fills"][0]["color"], &ellipse["fillStyle"]),
            (&json!("#00ff00"), &json!("1:1"))
        );
    }
    let gone = json!({"inheritFillStyleID": "7:7", "fillPaints": solid(0)});
    assert_eq!(layer(design, "ELLIPSE", gone)["fills"][0]["color"], "#000000");
}

#[test]
fn images_come_from_blobs_too_and_are_kept_once() {
    let mut design = Design::with_page();
    let (first, second) = (design.blob(card::photo()), design.blob(card::photo()));
    let crop = json!({"type": "IMAGE", "image": {"dataBlob": first}, "imageScaleMode": "STRETCH", "transform": [0.5, 0, 0.25, 0, 1, 0]});
    let tile = json!({"type": "IMAGE", "image": {"dataBlob": second}, "imageScaleMode": "TILE", "scale": 2});
    design.add("1:1", PAGE, "ELLIPSE", json!({"fillPaints": [crop, tile]}));
    let imported = try_import(design.bare()).unwrap();
    let hash = Hash::of(&card::photo()).to_string();
    assert_eq!(imported.assets.len(), 1);
    assert_eq!(
        props(&imported.document, "1:1")["fills"],
        json!([
            {"type": "image", "hash": hash, "fit": "crop", "transform": [0.5, 0, 0, 1, 0.25, 0]},
            {"type": "image", "hash": hash, "fit": "tile", "scale": 2},
        ])
    );
}

#[test]
fn missing_and_foreign_images_are_left_blank() {
    let mut design = Design::with_page();
    let paints = [design.image(b"<svg onload='alert(1)'/>".into()), design.image(card::photo())];
    design.entries.pop();
    design.add("1:1", PAGE, "ELLIPSE", json!({"fillPaints": paints}));
    let imported = imported(&design);
    assert!(imported.assets.is_empty());
    assert_eq!(
        props(&imported.document, "1:1")["fills"],
        json!(vec![json!({"type": "image", "fit": "fill"}); 2])
    );
    assert_warns(&imported, "does not hold");
    assert_warns(&imported, "not PNG, JPEG, GIF or WebP");
}

#[test]
fn geometry_becomes_path_data_with_the_fills_of_its_regions() {
    let mut design = Design::with_page();
    let curve = design.path("Z M 0 0 L 1.23456 -2 Q 1 2 3 4 C 1 2 3 4 5 6 Z");
    let (empty, cut) = (design.path(""), design.path("M 0 0 L 1"));
    let fields = json!({
        "size": [5, 6],
        "fillGeometry": [{"commandsBlob": curve, "windingRule": "ODD", "styleID": 2}, {"commandsBlob": empty}],
        "strokeGeometry": [{"commandsBlob": cut}, {"commandsBlob": 99}],
        "vectorData": {"styleOverrideTable": [{"styleID": 2, "fillPaints": []}]},
    });
    design.add("1:1", PAGE, "VECTOR", fields);
    design.add("1:2", PAGE, "ROUNDED_RECTANGLE", json!({"fillGeometry": [{"commandsBlob": curve}]}));
    let imported = imported(&design);
    assert_eq!(
        props(&imported.document, "1:1"),
        json!({
            "type": "vector", "width": 5, "height": 6, "geometrySize": [5, 6],
            "fillGeometry": [{"path": "M0 0L1.235-2Q1 2 3 4C1 2 3 4 5 6Z", "evenOdd": true, "fills": []}],
        })
    );
    assert_eq!(props(&imported.document, "1:2"), json!({"type": "rectangle"}));
    assert_warns(&imported, "outlines are damaged were dropped (1 layer).");
}

#[test]
fn a_vector_without_geometry_is_drawn_from_its_network() {
    let float = |number: u8| f32::from(number).to_bits();
    let vertices = [0, float(0), float(0), 0, float(4), float(0), 0, float(0), float(3)];
    // The first and last run against the loop, and the second is curved.
    let segments =
        [[0, 1, 0, 0, 0, 0, 0], [0, 1, 0, float(1), 2, float(1), 0], [0, 0, 0, 0, 2, 0, 0]].concat();
    let words = [&[3, 3, 1][..], &vertices, &segments, &[1, 1, 3, 0, 1, 2]].concat();
    let mut design = Design::with_page();
    let blob = design.blob(words.into_iter().flat_map(u32::to_le_bytes).collect());
    let fields = json!({"size": [8, 3], "vectorData": {"vectorNetworkBlob": blob, "normalizedSize": [4, 3]}});
    assert_eq!(
        layer(design, "VECTOR", fields)["fillGeometry"],
        json!([{"path": "M0 0L8 0C8 1 2 3 0 3L0 0Z"}])
    );
}
