//! The file that the tests of the server and the editor import too.

use artel_document::{Hash, Id};
use serde_json::json;

use crate::{card, imported, names, props};

#[test]
fn the_fixture_is_what_the_writer_makes() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/card.fig");
    if std::env::var_os("ARTEL_UPDATE_FIXTURES").is_some() {
        std::fs::write(path, card::design().zipped()).unwrap();
    }
    assert!(
        std::fs::read(path).unwrap() == card::design().zipped(),
        "set ARTEL_UPDATE_FIXTURES=1 to write it anew"
    );
}

#[test]
fn the_card_arrives_whole() {
    let imported = imported(&card::design());
    let document = &imported.document;
    assert_eq!(imported.name.as_deref(), Some("Travel card"));
    assert_eq!(imported.warnings, [""; 0]);
    assert_eq!(names(document, Id::ROOT), ["Card", "Components", "Internal Only Canvas"]);
    assert_eq!(names(document, Id::new(1, 1)), ["Photo", "Title", "Summary", "Star", "Book button"]);
    assert_eq!(props(document, "0:1"), json!({"type": "page", "name": "Card", "background": "#e8ebf0"}));
    assert_eq!(props(document, "0:3")["hidden"], true);
    assert_eq!(
        props(document, "1:1"),
        json!({
            "type": "frame", "name": "Card", "width": 320, "height": 360, "clip": true, "cornerRadius": 16,
            "fills": [{"type": "solid", "color": "#ffffff"}],
            "effects": [{"type": "dropShadow", "color": "#00000033", "x": 0, "y": 8, "blur": 24, "spread": 0}],
        })
    );
    assert_eq!(
        props(document, "1:3"),
        json!({
            "type": "text", "name": "Title", "x": 24, "y": 200, "width": 232, "height": 30, "text": "Lake Baikal",
            "fontFamily": "Inter", "fontStyle": "Bold", "fontWeight": 700, "fontSize": 24,
            "fills": [{"type": "solid", "color": "#1b2330"}],
        })
    );
    assert_eq!(
        props(document, "1:6"),
        json!({
            "type": "instance", "name": "Book button", "x": 24, "y": 296, "width": 140, "height": 40,
            "component": "2:1", "override/2:2/text": "Book now", "derived/2:2/glyphs": null,
        })
    );

    let [asset] = &imported.assets[..] else { panic!("{} images", imported.assets.len()) };
    assert_eq!((asset.hash, &asset.bytes[..]), (Hash::of(&card::photo()), &card::photo()[..]));
    assert_eq!(
        props(document, "1:2")["fills"],
        json!([{"type": "image", "hash": asset.hash.to_string(), "fit": "fill"}])
    );
}
