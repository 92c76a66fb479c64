//! The design of `fixtures/card.fig`: a travel card with a photo, a star and a button.

use serde_json::{Value as Json, json};

use crate::writer::{Design, PAGE, boxed, merge, png, rgba, solid};

pub fn design() -> Design {
    let mut design = Design::with_page();
    design.nodes[1] =
        merge(design.nodes[1].clone(), json!({"name": "Card", "backgroundColor": rgba(0xe8ebf0)}));
    design.entries.push(("meta.json".into(), json!({"file_name": "Travel card"}).to_string().into()));

    let shadow = json!({"type": "DROP_SHADOW", "color": [0, 0, 0, 0.2], "offset": [0, 8], "radius": 24});
    let card = json!({"fillPaints": solid(0xffffff), "cornerRadius": 16, "effects": [shadow]});
    design.add("1:1", PAGE, "FRAME", boxed("Card", [0, 0, 320, 360], card));
    let photo = json!({"fillPaints": [design.image(photo())]});
    design.add("1:2", "1:1", "ROUNDED_RECTANGLE", boxed("Photo", [0, 0, 320, 180], photo));
    design.add(
        "1:3",
        "1:1",
        "TEXT",
        boxed("Title", [24, 200, 232, 30], text("Lake Baikal", "Bold", 24, 0x1b2330)),
    );
    let summary = text("Three days on the ice of the deepest lake in the world.", "Regular", 14, 0x5b6575);
    design.add("1:4", "1:1", "TEXT", boxed("Summary", [24, 236, 272, 40], summary));
    let outline = design.path("M 14 0 L 18 9 L 28 10 L 21 17 L 23 27 L 14 22 L 5 27 L 7 17 L 0 10 L 10 9 Z");
    let star = json!({"fillPaints": solid(0xffb020), "fillGeometry": [{"commandsBlob": outline}]});
    design.add("1:5", "1:1", "VECTOR", boxed("Star", [268, 201, 28, 27], star));

    let button = json!({"fillPaints": solid(0x2563eb), "cornerRadius": 8});
    let label = json!({"guidPath": {"guids": ["2:2"]}, "textData": {"characters": "Book now"}});
    let instance =
        merge(button.clone(), json!({"symbolData": {"symbolID": "2:1", "symbolOverrides": [label]}}));
    design.add("1:6", "1:1", "INSTANCE", boxed("Book button", [24, 296, 140, 40], instance));

    design.add("0:2", "0:0", "CANVAS", json!({"name": "Components", "backgroundColor": rgba(0xe8ebf0)}));
    design.add("2:1", "0:2", "SYMBOL", boxed("Button", [0, 0, 140, 40], button));
    let centred = json!({"textAlignHorizontal": "CENTER", "textAlignVertical": "CENTER"});
    let label = merge(text("Button", "Semi Bold", 15, 0xffffff), centred);
    design.add("2:2", "2:1", "TEXT", boxed("Label", [0, 0, 140, 40], label));
    design.add("0:3", "0:0", "CANVAS", json!({"name": "Internal Only Canvas", "internalOnly": true}));
    design
}

fn text(characters: &str, face: &str, size: u32, rgb: u32) -> Json {
    json!({
        "textData": {"characters": characters},
        "fontName": ["Inter", face, ""],
        "fontSize": size,
        "fillPaints": solid(rgb),
    })
}

/// The sun over two mountains and a lake.
pub fn photo() -> Vec<u8> {
    png([96, 54], &[0x9fd4f5, 0xffd65a, 0x4a6785, 0xffffff, 0x1f7ab8], |x, y| {
        let ridge = (10 + x.abs_diff(28)).min(19 + x.abs_diff(58));
        match y {
            40.. => 4,
            ..17 if y >= ridge => 3,
            _ if y >= ridge => 2,
            _ => u8::from(x.abs_diff(78).pow(2) + y.abs_diff(13).pow(2) < 45),
        }
    })
}
