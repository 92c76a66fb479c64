//! Files that are packed otherwise, cut short, corrupt or of another kind.

use artel_formats::ImportError;
use serde_json::json;
use zip::CompressionMethod;

use crate::{
    card, imported,
    kiwi::Schema,
    try_import,
    writer::{Design, bare, deflate, schema, zip},
};

fn message_of(file: Vec<u8>) -> String {
    let error = try_import(file).unwrap_err();
    assert!(!error.is_too_large());
    error.to_string()
}

fn with_schema(text: &str, message: &[u8]) -> Vec<u8> {
    bare(&[&deflate(&Schema::parse(text).to_bytes()), &deflate(message)])
}

#[test]
fn zstd_and_a_compressed_zip_give_the_same_document() {
    let design = card::design();
    let message = zstd::encode_all(&design.message()[..], 3).unwrap();
    let canvas = bare(&[&deflate(&schema().to_bytes()), &message, b"a thumbnail"]);
    let entries = [design.entries.clone(), vec![("canvas.fig".into(), canvas)]].concat();
    assert!(
        try_import(zip(&entries, CompressionMethod::Deflated)).unwrap().document
            == imported(&design).document
    );
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    for file in [card::design().zipped(), card::design().bare()] {
        for len in (2..file.len()).filter(|len| len % 7 == 0 || *len < 20 || file.len() - len < 30) {
            let error = try_import(file[..len].into()).unwrap_err();
            assert!(matches!(error, ImportError::Truncated(_)), "at {len}: {error}");
        }
    }
    let mut file =
        bare(&[&deflate(&schema().to_bytes()), &deflate(&card::design().message()), b"a thumbnail"]);
    file.pop();
    assert_eq!(message_of(file), "the file is truncated: it ends inside the thumbnail");
}

#[test]
fn a_cut_inside_the_wrapping_is_an_error_too() {
    let (schema, message) = (deflate(&schema().to_bytes()), card::design().message());
    let half = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
    for chunk in [half(deflate(&message)), half(zstd::encode_all(&message[..], 3).unwrap())] {
        assert_eq!(message_of(bare(&[&schema, &chunk])), "the file is truncated: it ends inside the design");
    }
    assert_eq!(
        message_of(bare(&[&schema, &deflate(&half(message))])),
        "the file is damaged: the design ends too early"
    );
}

#[test]
fn a_foreign_file_is_called_what_it_is() {
    let other_zip = zip(&[("word/document.xml".into(), Vec::new())], CompressionMethod::Stored);
    for (file, kind) in [
        (&b"MATLAB 5.0 MAT-file"[..], "a MATLAB figure"),
        (b"#FIG 3.2", "an Xfig drawing"),
        (b"fig-jam.\x01\0\0\0", "a FigJam board"),
        (b"version https://git-lfs.github.com/spec/v1", "a Git LFS pointer"),
        ("\u{feff} {\"name\": {}}".as_bytes(), "JSON of an unknown kind"),
        (b"<!DOCTYPE html><html></html>", "a web page"),
        (&card::photo(), "a file of type PNG"),
        (&other_zip, "a zip archive without canvas.fig"),
        (b"hello", "a file of an unknown kind"),
    ] {
        assert_eq!(
            message_of(file.into()),
            format!("this is {kind}, not a Figma, Excalidraw, SVG or Artel file that can be imported")
        );
    }
    assert_eq!(message_of(Vec::new()), "the file is empty");
}

#[test]
fn a_changed_byte_in_a_zip_is_noticed() {
    let mut file = card::design().zipped();
    file[1000] ^= 1;
    assert!(message_of(file).starts_with("the file is damaged: canvas.fig cannot be unpacked"));
}

#[test]
fn no_changed_byte_of_a_bare_file_causes_a_panic_or_an_invalid_tree() {
    let file = card::design().bare();
    for at in (0..file.len()).step_by(7) {
        let mut changed = file.clone();
        changed[at] = [0, 0xff, file[at] ^ 1][at % 3];
        let _ = try_import(changed);
    }
}

#[test]
fn schemas_and_counts_that_would_never_end_are_refused() {
    let billions = [1, 0xff, 0xff, 0xff, 0xff, 0x0f, 0];
    for (file, fault) in [
        (with_schema("message Message blobs:uint[]", &billions), "the design ends too early"),
        (with_schema("message Message blobs:byte[]", &billions), "the design ends too early"),
        (
            with_schema("message Message blobs:Void[]; struct Void", &billions),
            "the design uses a type that has no content",
        ),
        (with_schema("struct Message again:Message", &[0]), "the design is nested too deeply"),
        (with_schema("message Message again:Message", &[1; 100_000]), "the design is nested too deeply"),
        (with_schema("message Message flag:bool", &[1; 100]), "the design repeats a field"),
        (with_schema("message Message flag:bool", &[2, 0]), "the design has a field that its schema lacks"),
        (with_schema("message Other", &[0]), "the design is of a type that its schema lacks"),
        (bare(&[&deflate(&billions[1..]), &deflate(&[0])]), "the schema ends too early"),
    ] {
        assert_eq!(message_of(file), format!("the file is damaged: {fault}"));
    }
}

#[test]
fn a_design_without_pages_is_refused() {
    let mut design = Design::with_page();
    design.nodes[1] = json!({"guid": "0:1", "type": "FRAME"});
    assert_eq!(message_of(design.bare()), "the file is damaged: the design has no pages");
}
