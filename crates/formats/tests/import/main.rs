mod card;
mod damaged;
mod fixture;
mod instances;
mod kiwi;
mod layers;
mod limits;
mod samples;
mod text;
mod tree;
mod writer;

use artel_document::{Document, Id};
use artel_formats::{ImportError, ImportLimits, Imported, import};
use serde_json::Value as Json;

fn try_import(file: Vec<u8>) -> Result<Imported, ImportError> {
    import(file.into(), &ImportLimits::default()).inspect(|imported| imported.document.check().unwrap())
}

fn imported(design: &writer::Design) -> Imported {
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
