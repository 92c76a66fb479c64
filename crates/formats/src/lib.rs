//! Turns the files of other tools into documents, and documents into pictures and archives. Nothing here
//! reads a file or an address that its input names.

pub mod archive;
mod assembly;
mod budget;
pub mod draw;
mod error;
mod excalidraw;
mod fig;
mod fonts;
pub mod generate;
mod json;
mod kiwi;
mod matrix;
mod objects;
mod outline;
mod overrides;
mod props;
mod recognise;
mod rest;
mod svg;
mod unpack;
mod warnings;

use artel_document::{Document, Hash, Limits};
use bytes::Bytes;
pub use error::ImportError;
pub use fonts::Fonts;

#[derive(Debug, Clone, Copy)]
pub struct ImportLimits {
    pub file_bytes: u64,
    /// All that comes out of the file's compressed parts, together.
    pub unpacked_bytes: u64,
    /// One image.
    pub image_bytes: u64,
    pub document: Limits,
}

impl Default for ImportLimits {
    fn default() -> ImportLimits {
        ImportLimits {
            file_bytes: 1 << 30,
            unpacked_bytes: 8 << 30,
            image_bytes: 50 << 20,
            document: Limits::default(),
        }
    }
}

#[derive(Debug)]
pub struct Imported {
    /// The name that the file gives itself.
    pub name: Option<String>,
    pub document: Document,
    /// The images that the document's paints name, each once.
    pub assets: Vec<Asset>,
    /// What was dropped or changed, one sentence for each kind of thing.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Asset {
    pub hash: Hash,
    pub bytes: Bytes,
}

/// Reads a Figma .fig file or its REST JSON, an Excalidraw scene, SVG or Artel's JSON, gzipped or not.
/// This is seconds of computation for a large one. Archives have their own [`archive::Reader`].
pub fn import(file: Bytes, limits: &ImportLimits) -> Result<Imported, ImportError> {
    if file.len() as u64 > limits.file_bytes {
        return Err(ImportError::TooLarge { what: "its size", limit: limits.file_bytes });
    }
    if file.is_empty() {
        return Err(ImportError::Empty);
    }
    recognise::import(file, limits)
}

/// For work that recurses, within a limit, further than the caller's stack may allow.
fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(128 << 20).spawn_scoped(scope, work);
        thread
            .expect("a thread can be started")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
