//! An input is a whole file, or what lies beneath its compression: a message alone, which is read by
//! the tests' schema, or a schema and a message.

#![no_main]

use std::sync::LazyLock;

use artel_formats::{ImportError, ImportLimits, import};
use artel_fuzz::{
    assert_sound, parts,
    writer::{bare, deflate, schema},
};

static SCHEMA: LazyLock<Vec<u8>> = LazyLock::new(|| deflate(&schema().to_bytes()));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let file = match parts(input).collect::<Vec<_>>()[..] {
        _ if input.starts_with(b"PK") || input.starts_with(b"fig-") => input.to_vec(),
        [schema, message] => bare(&[&deflate(schema), &deflate(message)]),
        _ => bare(&[&SCHEMA, &deflate(input)]),
    };
    match import(file.into(), &ImportLimits::default()) {
        Ok(imported) => assert_sound(&imported.document),
        // Of a document's rules, only its limits may stop an import.
        Err(ImportError::Refused(reason)) => assert!(reason.as_str_name().ends_with("LIMIT"), "{reason:?}"),
        Err(_) => {}
    }
});
