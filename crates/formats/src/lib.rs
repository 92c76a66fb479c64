//! Turns the files of other tools into documents. Nothing here touches a disk or a network.

mod budget;
mod error;
mod fig;
pub mod generate;
mod kiwi;
mod unpack;
mod warnings;

use artel_document::{Document, Hash, Limits};
use bytes::Bytes;
pub use error::ImportError;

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

/// Reads a Figma .fig file. This is seconds of computation for a large one.
pub fn import(file: Bytes, limits: &ImportLimits) -> Result<Imported, ImportError> {
    if file.len() as u64 > limits.file_bytes {
        return Err(ImportError::TooLarge { what: "its size", limit: limits.file_bytes });
    }
    if file.is_empty() {
        return Err(ImportError::Empty);
    }
    fig::import(file, limits)
}
