//! Real files from Figma, against the counts of an independent reader. They are not ours to publish,
//! so they are read from the folder that `ARTEL_SAMPLES` names, if it is set.

use std::{collections::BTreeMap, path::PathBuf};

use artel_document::{Document, Hash, Id, Object};
use serde_json::{Value as Json, json};

use crate::{archives, props, try_import};

#[test]
fn every_sample_has_the_expected_pages_counts_and_texts() {
    let Some(folder) = std::env::var_os("ARTEL_SAMPLES").map(PathBuf::from) else { return };
    let expected: Json =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let samples =
        Vec::from_iter(expected.as_object().unwrap().iter().filter(|(_, facts)| facts["kind"] == "fig"));
    assert!(!samples.is_empty());
    for (path, facts) in samples {
        println!("{path}");
        let imported = try_import(std::fs::read(folder.join(path)).unwrap()).unwrap();
        check_pages(&imported.document, facts);
        check_texts(&imported.document, facts);
        check_instances(&imported.document);
        assert!(archives::unpack(archives::pack(&imported)).unwrap().0 == imported.document);
        assert_eq!(imported.assets.len(), facts["whole_file"]["distinct_images_with_bytes"]);
        assert!(imported.assets.iter().all(|asset| asset.hash == Hash::of(&asset.bytes)));
        let is_trouble = |warning: &&String| warning.contains("damaged") || warning.contains("does not know");
        assert_eq!(imported.warnings.iter().find(is_trouble), None);
    }
}

fn check_pages(document: &Document, facts: &Json) {
    let describe = |page: Object<'_>| {
        json!({
            "name": page.get("name").and_then(|name| name.as_str()),
            "id": page.id.to_string(),
            "top_level": document.children(page.id).len(),
            "nodes": document.descendants(page.id).count(),
            "by_type": by_type(document.descendants(page.id)),
        })
    };
    assert_eq!(Json::from_iter(document.visible_pages().map(describe)), facts["pages"]);
    assert_eq!(document.len() + 1, facts["whole_file"]["node_changes"]);

    let visible = || document.visible_pages().flat_map(|page| document.descendants(page.id));
    let has_image = |object: &Object<'_>| {
        let lists = ["fills", "strokes"].into_iter().filter_map(|key| inherited(document, *object, key));
        lists.flat_map(|list| list.as_array().unwrap().clone()).any(|paint| paint["hash"].is_string())
    };
    let totals = &facts["totals"];
    assert_eq!(
        visible().filter(|object| object.kind() == Some("componentSet")).count(),
        totals["component_sets"]
    );
    assert_eq!(visible().filter(has_image).count(), totals["image_nodes"]);
    assert_eq!(
        visible().map(|object| document.ancestry(object.id).count() - 1).max().unwrap(),
        totals["max_depth"]
    );

    let hidden =
        document.children(Id::ROOT).iter().filter(|&&id| !document.get(id).unwrap().is_visible_page());
    let counts = Vec::from_iter(hidden.map(|&page| document.descendants(page).count() as u64));
    assert_eq!(counts, Vec::from_iter(facts["internal_canvas"]["nodes"].as_u64()));
}

fn inherited(document: &Document, object: Object<'_>, key: &str) -> Option<Json> {
    let component = || document.get(object.get("component")?.as_str()?.parse().ok()?)?.get(key);
    object.get(key).or_else(component).map(|value| value.to_json().unwrap())
}

/// By Figma's names for the types.
fn by_type<'a>(objects: impl Iterator<Item = Object<'a>>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for object in objects {
        let name = match object.kind().unwrap() {
            "group" | "componentSet" => "frame",
            "component" => "symbol",
            "rectangle" => "rounded_rectangle",
            "polygon" => "regular_polygon",
            "boolean" => "boolean_operation",
            other => other,
        };
        *counts.entry(name.to_uppercase()).or_default() += 1;
    }
    counts
}

/// The samples are the first, middle and last of the short, distinct texts, so they check the order too.
fn check_texts(document: &Document, facts: &Json) {
    let mut texts: Vec<(Id, &str)> = Vec::new();
    for object in document.visible_pages().flat_map(|page| document.descendants(page.id)) {
        let text = object.get("text").and_then(|text| text.as_str()).unwrap_or_default();
        if !text.trim().is_empty()
            && text.encode_utf16().count() <= 200
            && texts.iter().all(|seen| seen.1 != text)
        {
            texts.push((object.id, text));
        }
    }
    let mut picked =
        Vec::from_iter([0, texts.len() / 2, texts.len().max(1) - 1].iter().filter_map(|&at| texts.get(at)));
    picked.dedup();
    let picked = picked.iter().map(|(id, text)| json!({"id": id.to_string(), "text": text}));
    assert_eq!(Json::from_iter(picked), facts["sample_texts"]);
}

/// Every entry names a layer that exists, and overridden text comes with a glyph for each letter. Figma
/// laid those out, so they agree only if properties, swaps and overrides were resolved as it does.
fn check_instances(document: &Document) {
    for instance in document.descendants(Id::ROOT).filter(|object| object.kind() == Some("instance")) {
        let all = props(document, &instance.id.to_string());
        assert_eq!(props(document, all["component"].as_str().unwrap())["type"], "component");
        for (key, value) in all.as_object().unwrap() {
            let [_, path, field] = key.split('/').collect::<Vec<_>>()[..] else { continue };
            assert!(path.split(';').all(|id| document.get(id.parse().unwrap()).is_some()), "{key}");
            if let ("text", Some(placed)) =
                (field, all[format!("derived/{path}/glyphs")]["placed"].as_array())
            {
                let letters =
                    value.as_str().unwrap().chars().filter(|letter| !letter.is_whitespace()).count();
                let glyphs = placed.iter().filter(|glyph| glyph[3] != 1).count();
                // Ligatures make the odd difference.
                assert!(
                    glyphs.abs_diff(letters) <= letters / 20,
                    "{} {key}: {glyphs} glyphs for {value}",
                    instance.id
                );
            }
        }
    }
}
