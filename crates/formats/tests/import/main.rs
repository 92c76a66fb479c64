mod archives;
mod card;
mod damaged;
mod fixture;
mod instances;
mod kiwi;
mod layers;
mod limits;
mod other_samples;
mod others;
mod samples;
mod svg;
mod text;
mod tree;
mod writer;

use std::path::Path;

use artel_document::{Document, Hash, Id};
use artel_formats::{ImportError, ImportLimits, Imported, import};
use serde_json::Value as Json;

fn try_import(file: Vec<u8>) -> Result<Imported, ImportError> {
    import(file.into(), &ImportLimits::default()).inspect(|imported| imported.document.check().unwrap())
}

/// The tests' designs use every feature, so `ARTEL_FUZZ_SEEDS` can name a folder to get them for the fuzzer.
fn imported(design: &writer::Design) -> Imported {
    if let Some(folder) = std::env::var_os("ARTEL_FUZZ_SEEDS") {
        let message = design.message();
        std::fs::write(Path::new(&folder).join(Hash::of(&message).to_string()), message).unwrap();
    }
    try_import(design.zipped()).unwrap()
}

fn props(document: &Document, id: &str) -> Json {
    let object = document.get(id.parse().unwrap()).unwrap_or_else(|| panic!("no object {id}"));
    object.to_json().unwrap()["props"].take()
}

/// The names of the children of `parent`, back to front.
fn names(document: &Document, parent: Id) -> Vec<&str> {
    let name = |&id: &Id| document.get(id)?.get("name")?.as_str();
    document.children(parent).iter().map(|id| name(id).unwrap_or_default()).collect()
}

#[track_caller]
fn assert_warns(imported: &Imported, part: &str) {
    assert!(
        imported.warnings.iter().any(|warning| warning.contains(part)),
        "{part:?} in {:#?}",
        imported.warnings
    );
}
