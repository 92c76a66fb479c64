//! Files that are too large, or that would become so.

use std::io::Read;

use artel_document::{Limits, Reason};
use artel_formats::{ImportError, ImportLimits, Imported, import};
use serde_json::json;
use zip::CompressionMethod;

use crate::{
    assert_warns, card, props, try_import,
    writer::{Design, PAGE, bare, deflate, schema, zip},
};

fn card_within(change: impl Fn(&mut ImportLimits)) -> Result<Imported, ImportError> {
    let mut limits = ImportLimits::default();
    change(&mut limits);
    import(card::design().zipped().into(), &limits)
}

fn message_of(outcome: Result<Imported, ImportError>) -> String {
    let error = outcome.map(drop).unwrap_err();
    assert!(error.is_too_large(), "{error}");
    error.to_string()
}

fn with_zstd(message: impl Read) -> Vec<u8> {
    bare(&[&deflate(&schema().to_bytes()), &zstd::encode_all(message, 1).unwrap()])
}

#[test]
fn each_limit_is_named() {
    let message = message_of(card_within(|limits| limits.file_bytes = 1000));
    assert_eq!(message, "the file is too large: its size passes the limit of 1000 bytes");
    // The first is passed by canvas.fig, and the second only by the image.
    for limit in [1000, 2 * card::design().bare().len() as u64 + 100] {
        let message = message_of(card_within(|limits| limits.unpacked_bytes = limit));
        assert_eq!(
            message,
            format!("the file is too large: its unpacked size passes the limit of {limit} bytes")
        );
    }
    let message = message_of(card_within(|limits| limits.document.file_bytes = 500));
    assert_eq!(message, "the design is too large: the file would pass the size limit");
}

#[test]
fn an_outsize_image_or_property_does_not_cost_the_file() {
    let imported = card_within(|limits| limits.image_bytes = 1000).unwrap();
    assert!(imported.assets.is_empty());
    assert_warns(&imported, "pass the size limit for one image are left blank (1 layer).");

    let imported = card_within(|limits| limits.document.value_bytes = 50).unwrap();
    let summary = props(&imported.document, "1:4");
    assert!(summary["text"].is_null() && summary["name"] == "Summary");
    assert_warns(&imported, "pass the limits on their size or number");
}

#[test]
fn a_deep_tree_is_refused_at_the_limit() {
    let nested = |depth: usize| {
        let mut design = Design::with_page();
        (2..=depth).for_each(|level| {
            design.add(&format!("0:{level}"), &format!("0:{}", level - 1), "FRAME", json!({}))
        });
        try_import(design.bare()).map(|imported| imported.document.len())
    };
    let limit = Limits::default().tree_depth;
    assert_eq!(nested(limit), Ok(limit));
    assert_eq!(nested(20_000), Err(ImportError::Refused(Reason::DepthLimit)));
}

#[test]
fn compression_bombs_are_refused_far_below_the_unpacked_limit() {
    let zipped = zip(&[("canvas.fig".into(), vec![0; 80 << 20])], CompressionMethod::Deflated);
    for file in [with_zstd(std::io::repeat(0).take(100 << 20)), zipped] {
        let message = message_of(try_import(file));
        assert_eq!(message, "the file is too large: it unpacks to far more than a design of this size does");
    }
}

#[test]
fn millions_of_empty_nodes_are_refused() {
    let mut message = vec![1];
    crate::kiwi::uint(&mut message, 2_000_000);
    message.resize(message.len() + 2_000_001, 0);
    assert!(message_of(try_import(with_zstd(&message[..]))).contains("its layers expand"));
}

#[test]
fn a_large_value_that_is_used_over_and_over_is_refused() {
    let mut design = Design::with_page();
    design.add("1:0", PAGE, "TEXT", json!({"styleType": "TEXT", "fontName": ["x".repeat(4 << 20), "", ""]}));
    for index in 1..1000 {
        design.add(&format!("1:{index}"), PAGE, "TEXT", json!({"styleIdForText": {"guid": "1:0"}}));
    }
    assert!(message_of(try_import(with_zstd(&design.message()[..]))).contains("its layers expand"));
}
