//! Writes .fig files. Nothing is really compressed unless a test asks for it, so the bytes do not
//! depend on the version of a compressor.

use std::io::{Cursor, Write};

use artel_document::Hash;
use serde_json::{Value as Json, json};
use zip::{CompressionMethod, System, ZipWriter, write::SimpleFileOptions};

use crate::kiwi::Schema;

pub const PAGE: &str = "0:1";

#[derive(Clone)]
pub struct Design {
    pub nodes: Vec<Json>,
    pub blobs: Vec<Vec<u8>>,
    /// Entries of the zip, beside canvas.fig.
    pub entries: Vec<(String, Vec<u8>)>,
}

impl Design {
    /// A document with the one page [`PAGE`].
    pub fn with_page() -> Design {
        let root = json!({"guid": "0:0", "type": "DOCUMENT"});
        let mut design = Design { nodes: vec![root], blobs: Vec::new(), entries: Vec::new() };
        design.add(PAGE, "0:0", "CANVAS", json!({"name": "Page 1"}));
        design
    }

    /// Adds a node in front of its siblings, unless `fields` gives it another place.
    pub fn add(&mut self, id: &str, parent: &str, kind: &str, fields: Json) {
        let place = json!([parent, format!("{:06}", self.nodes.len())]);
        self.nodes.push(merge(json!({"guid": id, "type": kind, "parentIndex": place}), fields));
    }

    pub fn blob(&mut self, bytes: Vec<u8>) -> usize {
        self.blobs.push(bytes);
        self.blobs.len() - 1
    }

    /// Adds a blob of path commands, written as in SVG with spaces between all parts.
    pub fn path(&mut self, data: &str) -> usize {
        let part = |word: &str| match "ZMLQC".find(word) {
            Some(code) => vec![code as u8],
            None => word.parse::<f32>().unwrap().to_le_bytes().into(),
        };
        self.blob(data.split_whitespace().flat_map(part).collect())
    }

    /// Adds an image to the zip and returns a paint of it. Any 20 bytes do for its SHA-1.
    pub fn image(&mut self, bytes: Vec<u8>) -> Json {
        let name = Hash::of(&bytes).to_string()[..40].to_owned();
        self.entries.push((format!("images/{name}"), bytes));
        json!({"type": "IMAGE", "image": {"hash": name}, "imageScaleMode": "FILL"})
    }

    pub fn message(&self) -> Vec<u8> {
        let blobs = Vec::from_iter(self.blobs.iter().map(|blob| [hex::encode(blob)]));
        let message = json!({"sentTimestamp": 1u64 << 60, "nodeChanges": self.nodes, "blobs": blobs});
        let mut bytes = Vec::new();
        schema().write(&mut bytes, "Message", &message);
        bytes
    }

    pub fn bare(&self) -> Vec<u8> {
        bare(&[&deflate(&schema().to_bytes()), &deflate(&self.message())])
    }

    pub fn zipped(&self) -> Vec<u8> {
        let entries = [vec![("canvas.fig".to_owned(), self.bare())], self.entries.clone()].concat();
        zip(&entries, CompressionMethod::Stored)
    }
}

/// The part of Figma's schema that the tests use, and a few things that Figma does not have.
pub fn schema() -> Schema {
    Schema::parse(include_str!("schema.txt"))
}

pub fn merge(mut fields: Json, more: Json) -> Json {
    fields.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    fields
}

/// The fields of a named node at `[x, y, width, height]`.
pub fn boxed(name: &str, [x, y, width, height]: [i32; 4], fields: Json) -> Json {
    merge(json!({"name": name, "transform": [1, 0, x, 0, 1, y], "size": [width, height]}), fields)
}

pub fn rgba(rgb: u32) -> Json {
    let [_, red, green, blue] = rgb.to_be_bytes().map(|part| f64::from(part) / 255.0);
    json!([red, green, blue, 1])
}

pub fn solid(rgb: u32) -> Json {
    json!([{"type": "SOLID", "color": rgba(rgb)}])
}

pub fn bare(chunks: &[&[u8]]) -> Vec<u8> {
    let mut file = [&b"fig-kiwi"[..], &52u32.to_le_bytes()].concat();
    for chunk in chunks {
        file.extend((chunk.len() as u32).to_le_bytes());
        file.extend(*chunk);
    }
    file
}

/// Raw deflate, in stored blocks.
pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    for block in bytes.chunks(0xffff).chain([&[][..]]) {
        out.push(block.is_empty().into());
        out.extend([block.len() as u16, !(block.len() as u16)].map(u16::to_le_bytes).concat());
        out.extend(block);
    }
    out
}

pub fn zip(entries: &[(String, Vec<u8>)], method: CompressionMethod) -> Vec<u8> {
    let options = SimpleFileOptions::DEFAULT.compression_method(method).system(System::Unix);
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A PNG whose `pixel` gives an index into `palette`.
pub fn png([width, height]: [u32; 2], palette: &[u32], pixel: impl Fn(u32, u32) -> u8) -> Vec<u8> {
    let mut rows = Vec::new();
    for y in 0..height {
        rows.push(0);
        rows.extend((0..width).map(|x| pixel(x, y)));
    }
    let (low, high) = rows.iter().fold((1, 0), |(low, high), &byte| {
        let low = (low + u32::from(byte)) % 65521;
        (low, (high + low) % 65521)
    });
    let header = [&width.to_be_bytes()[..], &height.to_be_bytes(), &[8, 3, 0, 0, 0]].concat();
    let colors = palette.iter().flat_map(|color| color.to_be_bytes().into_iter().skip(1)).collect();
    let data = [&[0x78, 0x01][..], &deflate(&rows), &(high << 16 | low).to_be_bytes()].concat();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, content) in [(b"IHDR", header), (b"PLTE", colors), (b"IDAT", data), (b"IEND", Vec::new())] {
        let named = [&name[..], &content].concat();
        file.extend(
            [&(content.len() as u32).to_be_bytes()[..], &named, &crc32fast::hash(&named).to_be_bytes()]
                .concat(),
        );
    }
    file
}
