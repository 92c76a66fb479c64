//! Real files of the other formats, from the folder that `ARTEL_SAMPLES` names.

use std::{collections::BTreeMap, path::PathBuf};

use artel_document::Object;
use serde_json::{Value as Json, json};

use crate::{archives, svg::round_trip_difference, try_import};

#[test]
fn every_sample_has_the_expected_layers_and_texts() {
    let Some(folder) = std::env::var_os("ARTEL_SAMPLES").map(PathBuf::from) else { return };
    let expected: Json =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    for (path, facts) in expected.as_object().unwrap().iter().filter(|(_, facts)| facts["kind"] != "fig") {
        let (bytes, format) = (std::fs::read(folder.join(path)).unwrap(), facts["kind"].as_str().unwrap());
        let imported = try_import(bytes.clone()).unwrap();
        let document = &imported.document;
        let layers = || document.visible_pages().flat_map(|page| document.descendants(page.id));
        let mut counts = BTreeMap::<String, u64>::new();
        // The first layer of an SVG is the frame for its root.
        for layer in layers().skip(usize::from(format == "svg")) {
            *counts.entry(source_type(format, layer)).or_default() += 1;
        }
        let totals = facts.get("totals_outside_instances").unwrap_or(&facts["totals"]);
        if format == "excalidraw" {
            assert_eq!(counts.remove("group").unwrap_or(0), totals["groups"], "{path}");
            assert_eq!(imported.assets.len(), facts["distinct_images"], "{path}");
        }
        assert_eq!(json!(counts), totals["by_type"], "{path}");
        // A text inside an instance is stored with its component, and those of SVG are given with white space collapsed.
        for sample in facts["sample_texts"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|sample| !sample["id"].to_string().contains(';'))
        {
            let mut texts = layers().filter_map(|layer| layer.get("text")?.as_str());
            assert!(
                texts.any(|text| sample["text"]
                    == if format == "svg" { text.replace('\n', "").replace("  ", " ") } else { text.into() }),
                "{path}: {sample}"
            );
        }
        if format == "svg" {
            let difference = round_trip_difference(&bytes);
            println!("{path}: {difference} of the pixels differ");
            assert!(difference < 0.01);
        }
        assert!(archives::unpack(archives::pack(&imported)).unwrap().0 == imported.document, "{path}");
    }
}

fn source_type(format: &str, layer: Object<'_>) -> String {
    let name = layer.get("name").and_then(|name| name.as_str()).unwrap_or_default();
    match (format, layer.kind().unwrap()) {
        ("figma-rest", "boolean") => "BOOLEAN_OPERATION".into(),
        ("figma-rest", kind) => kind.to_uppercase(),
        ("excalidraw", "vector" | "rectangle" | "polygon") => {
            name.to_lowercase().replace("drawing", "freedraw")
        }
        ("svg", "group" | "frame") => "g".into(),
        ("svg", "vector") => "path".into(),
        ("svg", "rectangle") => "rect".into(),
        ("svg", "ellipse") => "circle".into(),
        (_, kind) => kind.into(),
    }
}
