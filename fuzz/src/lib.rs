//! What the targets and the maker of their seeds share.

#[path = "../../crates/formats/tests/import/card.rs"]
pub mod card;
#[path = "../../crates/formats/tests/import/kiwi.rs"]
pub mod kiwi;
pub mod mutate;
pub mod session;
#[path = "../../crates/formats/tests/import/writer.rs"]
pub mod writer;

use std::convert::Infallible;

use artel_document::{Builder, Document, Id, Limits, Partition, Prop, Value, chunk};
use bytes::Bytes;

/// Stands between the parts of one input. Unlike a length, it survives a change to the part.
pub const SEPARATOR: &[u8] = b"\n~~\n";

pub fn parts(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(input);
    std::iter::from_fn(move || {
        let all = rest?;
        let end = all.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
        rest = end.map(|end| &all[end + SEPARATOR.len()..]);
        Some(&all[..end.unwrap_or(all.len())])
    })
}

/// Small enough for a short input to reach each of them.
pub const LIMITS: Limits = Limits {
    key_bytes: 16,
    value_bytes: 64,
    value_nesting: 4,
    properties: 8,
    tree_depth: 6,
    position_bytes: 8,
    file_bytes: 1200,
    batch_bytes: 600,
};

/// The types and parents of the objects `0:1`, `0:2` and so on.
pub const OBJECTS: [(&str, u32); 9] = [
    ("page", 0),
    ("page", 0),
    ("frame", 1),
    ("group", 3),
    ("rectangle", 4),
    ("component", 3),
    ("text", 6),
    ("instance", 2),
    ("style", 2),
];

pub fn document() -> Document {
    let mut builder = Builder::new(LIMITS);
    for (counter, (kind, parent)) in (1..).zip(OBJECTS) {
        let props = vec![Prop::new("type", Value::text(kind)), Prop::new("x", Value::number(counter.into()))];
        builder.push(Id::new(0, counter), Id::new(0, parent), props).unwrap();
    }
    builder.finish()
}

pub fn chunks(document: &Document, target_bytes: u64) -> Vec<(Partition, Bytes)> {
    let mut chunks = Vec::new();
    let Ok(()) = chunk::encode(document, target_bytes, |chunk| {
        chunks.push((chunk.partition, chunk.bytes));
        Ok::<_, Infallible>(())
    });
    chunks
}

/// Asserts that `document` is a valid tree, can be shown as JSON, and comes back from its chunks.
pub fn assert_sound(document: &Document) {
    document.check().unwrap();
    for object in document.descendants(Id::ROOT) {
        object.to_json().unwrap();
    }
    let (stored, mut loaded) = (chunks(document, 200), Document::default());
    for (partition, bytes) in &stored {
        chunk::decode(&mut loaded, *partition, bytes.clone()).unwrap();
    }
    assert!(loaded == *document, "the chunks give another document");
    assert_eq!(loaded.bytes(), document.bytes());
    assert_eq!(chunks(&loaded, 200), stored);
}
