//! Order, ids, and references that do not make a tree.

use artel_document::Id;
use serde_json::json;

use crate::{
    assert_warns, imported, names, props,
    writer::{Design, PAGE},
};

#[test]
fn siblings_are_ordered_by_the_bytes_of_their_positions() {
    let mut design = Design::with_page();
    for (index, position) in ["b", "B", " ~", "b ", "!"].into_iter().enumerate() {
        let fields = json!({"name": position, "parentIndex": ["2:1", position]});
        design.add(&format!("1:{index}"), "2:1", "ELLIPSE", fields);
    }
    design.add("2:1", PAGE, "FRAME", json!({}));
    design.add("0:2", "0:0", "CANVAS", json!({"name": "  First", "parentIndex": ["0:0", " "]}));
    design.add("3:1", PAGE, "FRAME", json!({"phase": "REMOVED"}));
    let document = imported(&design).document;
    assert_eq!(names(&document, Id::new(2, 1)), [" ~", "!", "B", "b", "b "]);
    assert_eq!(names(&document, Id::ROOT), ["  First", "Page 1"]);
    assert_eq!(document.len(), 8);
}

#[test]
fn ids_stay_clear_of_editing_sessions_and_reserved_ids() {
    let mut design = Design::with_page();
    design.add("16777216:7", PAGE, "SYMBOL", json!({"name": "a"}));
    design.add("0:4294967295", "16777216:7", "ELLIPSE", json!({"name": "b"}));
    design.add("0:0", PAGE, "ELLIPSE", json!({"name": "c"}));
    design.add("16777215:1", PAGE, "ELLIPSE", json!({"name": "d"}));
    let entry = json!({"guidPath": {"guids": ["0:4294967295"]}, "visible": false});
    design.add(
        "1:1",
        PAGE,
        "INSTANCE",
        json!({"symbolData": {"symbolID": "16777216:7", "symbolOverrides": [entry]}}),
    );
    let document = imported(&design).document;

    assert_eq!(document.len(), 6);
    assert!(
        document.descendants(Id::ROOT).all(|object| object.id.session < 1 << 24 && object.id != Id::ATTIC)
    );
    assert_eq!(props(&document, "16777215:1")["name"], "d");
    let component = document.children(Id::new(0, 1))[0];
    let instance = props(&document, "1:1");
    assert_eq!(instance["component"], component.to_string());
    assert_eq!(instance[format!("override/{}/hidden", document.children(component)[0])], true);
}

#[test]
fn a_repeated_id_keeps_both_layers() {
    let mut design = Design::with_page();
    design.add("1:1", PAGE, "FRAME", json!({"name": "first"}));
    design.add("1:1", PAGE, "FRAME", json!({"name": "second"}));
    let imported = imported(&design);
    assert_eq!(names(&imported.document, Id::new(0, 1)), ["first", "second"]);
    assert_warns(&imported, "without an id of their own were given one (1 layer).");
}

#[test]
fn orphans_and_cycles_go_to_a_hidden_page() {
    let mut design = Design::with_page();
    design.add("1:1", "1:2", "FRAME", json!({"name": "below the orphan"}));
    design.add("1:2", "9:9", "FRAME", json!({"name": "orphan"}));
    design.add("1:3", "1:4", "FRAME", json!({"name": "below the ring"}));
    design.add("1:4", "1:5", "FRAME", json!({"name": "ring"}));
    design.add("1:5", "1:4", "FRAME", json!({}));
    design.add("1:6", "1:6", "FRAME", json!({"name": "its own parent"}));
    design.add("1:7", "0:0", "FRAME", json!({"name": "in the root"}));
    design.add("1:8", "1:7", "CANVAS", json!({"name": "misplaced page"}));
    let imported = imported(&design);
    let document = &imported.document;
    assert_eq!(names(document, Id::ROOT), ["Page 1", "misplaced page", "Layers without a page"]);
    assert_eq!(document.visible_pages().count(), 2);
    assert_eq!(
        names(document, document.children(Id::ROOT)[2]),
        ["orphan", "ring", "its own parent", "in the root"]
    );
    assert_eq!(document.len(), 10);
    assert_warns(&imported, "belong to no page were put on a hidden one (4 layers).");
}

#[test]
fn unknown_types_and_fields_are_reported_and_cost_nothing_else() {
    let mut design = Design::with_page();
    design.add("1:1", PAGE, "HOLOGRAM", json!({"sparkle": -(1i64 << 50), "size": [3, 4], "pluginData": "x"}));
    design.add("1:2", "1:1", "PAGE", json!({"name": "inside", "sparkle": 0}));
    let imported = imported(&design);
    assert_eq!(props(&imported.document, "1:1"), json!({"type": "hologram", "width": 3, "height": 4}));
    assert_eq!(props(&imported.document, "1:2"), json!({"type": "unknown", "name": "inside"}));
    assert_eq!(
        imported.warnings,
        [
            "Layers of these kinds keep only their stored shapes and text: hologram, unknown (2 layers).",
            "Settings that Artel does not know were dropped: sparkle (1 layer).",
            "The data of plugins and widgets was dropped (1 layer).",
        ]
    );
}
