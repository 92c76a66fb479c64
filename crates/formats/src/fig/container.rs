//! The wrapping of a .fig file: a zip around the bare form, or the bare form alone.

use bytes::{Buf, Bytes};

use super::MAGIC;
use crate::{
    ImportError,
    recognise::describe,
    unpack::{Unpacker, Zip},
};

const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

/// Figma's own schema is under 100 KB, and its meta.json under 1 KB.
const MOST_SCHEMA_BYTES: u64 = 4 << 20;
const MOST_META_BYTES: u64 = 1 << 20;

pub(super) struct Container {
    pub name: Option<String>,
    pub schema: Vec<u8>,
    pub message: Vec<u8>,
    /// Holds the images, if there is one.
    pub zip: Option<Zip>,
}

pub(super) fn open(file: Bytes, unpacker: &mut Unpacker) -> Result<Container, ImportError> {
    if !file.starts_with(b"PK") {
        return open_bare(&file, unpacker);
    }
    let mut zip = Zip::open(file)?;
    let canvas = zip.read("canvas.fig", unpacker, "canvas.fig", u64::MAX)?;
    let canvas = canvas.ok_or_else(|| ImportError::Foreign("a zip archive without canvas.fig".into()))?;
    let bare = open_bare(&canvas, unpacker)?;
    let meta = zip.read("meta.json", unpacker, "meta.json", MOST_META_BYTES).ok().flatten();
    Ok(Container { name: meta.and_then(|meta| file_name(&meta)), zip: Some(zip), ..bare })
}

fn file_name(meta: &[u8]) -> Option<String> {
    let meta: serde_json::Value = serde_json::from_slice(meta).ok()?;
    Some(meta["file_name"].as_str()?.trim().to_owned()).filter(|name| !name.is_empty())
}

fn open_bare(file: &[u8], unpacker: &mut Unpacker) -> Result<Container, ImportError> {
    if !file.starts_with(MAGIC) && !MAGIC.starts_with(file) {
        return Err(ImportError::Foreign(describe(file)));
    }
    // The version that follows the magic says nothing that the schema does not.
    let mut rest = file.get(MAGIC.len() + 4..).ok_or(ImportError::Truncated("the header"))?;
    let schema = chunk(&mut rest, "the schema")?;
    let message = chunk(&mut rest, "the design")?;
    while !rest.is_empty() {
        chunk(&mut rest, "the thumbnail")?;
    }
    Ok(Container {
        name: None,
        schema: inflate(schema, unpacker, "the schema", MOST_SCHEMA_BYTES)?,
        message: inflate(message, unpacker, "the design", u64::MAX)?,
        zip: None,
    })
}

fn chunk<'a>(rest: &mut &'a [u8], what: &'static str) -> Result<&'a [u8], ImportError> {
    let len = rest.try_get_u32_le().ok();
    len.and_then(|len| rest.split_off(..len as usize)).ok_or(ImportError::Truncated(what))
}

fn inflate(
    chunk: &[u8],
    unpacker: &mut Unpacker,
    what: &'static str,
    limit: u64,
) -> Result<Vec<u8>, ImportError> {
    if !chunk.starts_with(ZSTD_MAGIC) {
        return unpacker.read(flate2::bufread::DeflateDecoder::new(chunk), what, limit);
    }
    let decoder =
        zstd::Decoder::with_buffer(chunk).map_err(|error| ImportError::Damaged(error.to_string()))?;
    unpacker.read(decoder, what, limit)
}
