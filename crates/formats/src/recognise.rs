//! Tells the formats apart by their content. Names and extensions count for nothing.

use std::borrow::Cow;

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};

use crate::{
    ImportError, ImportLimits, Imported, budget::Budget, excalidraw, fig, json, objects, rest, svg,
    unpack::Unpacker, with_deep_stack,
};

pub(crate) fn import(mut file: Bytes, limits: &ImportLimits) -> Result<Imported, ImportError> {
    let (budget, mut unpacker) = (Budget::for_file(file.len()), Unpacker::new(file.len(), limits));
    if file.starts_with(&[0x1f, 0x8b]) {
        file =
            unpacker.read(flate2::bufread::MultiGzDecoder::new(&file[..]), "the gzip data", u64::MAX)?.into();
    }
    if file.starts_with(b"PK") || file.starts_with(fig::MAGIC) || fig::MAGIC.starts_with(&file) {
        return fig::import(file, limits, &budget, unpacker);
    }
    let foreign = || ImportError::Foreign(describe(&file));
    let is_text = Encoding::for_bom(&file).is_some() || matches!(file.trim_ascii_start(), [b'{' | b'<', ..]);
    let text = decode(Some(&file[..]).filter(|_| is_text).ok_or_else(foreign)?)?;
    match text.trim_start().bytes().next() {
        Some(b'<') => with_deep_stack(move || svg::import(text.trim_start(), limits, &budget)),
        Some(b'{') => from_json(&text, limits, &budget),
        _ => Err(foreign()),
    }
}

fn from_json(text: &str, limits: &ImportLimits, budget: &Budget) -> Result<Imported, ImportError> {
    let top = json::fields(text)?;
    let has = |key: &str, opening: char| top.get(key).is_some_and(|value| value.get().starts_with(opening));
    if has("document", '{') || has("nodes", '{') {
        rest::import(&top, limits, budget)
    } else if has("elements", '[') {
        excalidraw::import(&top, limits, budget)
    } else if has("objects", '[') {
        objects::import(&top, limits, budget)
    } else if top.contains_key("libraryItems") || top.contains_key("library") {
        Err(ImportError::Foreign("an Excalidraw library".into()))
    } else if top.contains_key("err") {
        Err(ImportError::Foreign("an error reply of Figma's API".into()))
    } else {
        Err(ImportError::Foreign("JSON of an unknown kind".into()))
    }
}

/// By its byte-order mark, else by the encoding that an XML declaration names, else as UTF-8.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ImportError> {
    let declared = || {
        let declaration =
            bytes.trim_ascii_start().strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
        let start = declaration.windows(8).position(|word| word == b"encoding")?;
        let label = declaration[start..].split(|byte| b"\"'".contains(byte)).nth(1)?;
        // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
        Some(Encoding::for_label(label)?.output_encoding())
    };
    match declared().unwrap_or(UTF_8).decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => {
            Err(ImportError::Damaged(format!("its text is not valid {}; save it as UTF-8", encoding.name())))
        }
    }
}

/// MATLAB and Xfig use the extension .fig too.
pub(crate) fn describe(file: &[u8]) -> String {
    let known = [
        ("fig-jam.", "a FigJam board"),
        ("fig-deck", "a Figma Slides deck"),
        ("fig-", "a file of another Figma product"),
        ("MATLAB", "a MATLAB figure"),
        ("#FIG", "an Xfig drawing"),
        ("version https://git-lfs", "a Git LFS pointer"),
    ];
    match (known.iter().find(|(magic, _)| file.starts_with(magic.as_bytes())), infer::get(file)) {
        (Some((_, kind)), _) => (*kind).into(),
        (None, Some(kind)) => format!("a file of type {}", kind.extension().to_uppercase()),
        (None, None) => "a file of an unknown kind".into(),
    }
}
