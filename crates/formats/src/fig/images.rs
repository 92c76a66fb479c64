//! Finds the images that paints name, and names them again by SHA-256.

use artel_document::Hash;
use foldhash::HashMap;

use crate::{
    ImportError,
    assembly::{Assets, IMAGE_MISSING, IMAGE_TOO_LARGE},
    unpack::{Unpacker, Zip},
};

const SHA1_BYTES: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source<'a> {
    /// The SHA-1 that names an entry of the zip.
    Entry(&'a [u8]),
    Blob(u32),
}

pub(super) struct Images<'a> {
    zip: Option<Zip>,
    unpacker: Unpacker,
    limit: u64,
    /// The blobs that hold images, by SHA-1: not every paint repeats the blob's index.
    blobs_by_name: HashMap<&'a [u8], u32>,
    looked_up: HashMap<Source<'a>, Result<Hash, &'static str>>,
    pub assets: Assets,
    /// Set once the images have used up what the file may unpack to.
    pub refusal: Option<ImportError>,
}

impl<'a> Images<'a> {
    pub fn new(zip: Option<Zip>, unpacker: Unpacker, limit: u64) -> Images<'a> {
        let (blobs_by_name, looked_up, assets) = Default::default();
        Images { zip, unpacker, limit, blobs_by_name, looked_up, assets, refusal: None }
    }

    /// The image's hash, or the warning that says why there is none.
    pub fn find(&mut self, name: &'a [u8], blob: Option<u32>, blobs: &[&[u8]]) -> Result<Hash, &'static str> {
        let name = Some(name).filter(|name| name.len() == SHA1_BYTES);
        let blob = blob.filter(|&blob| blobs.get(blob as usize).is_some_and(|bytes| !bytes.is_empty()));
        self.blobs_by_name.extend(name.zip(blob));
        let blob = blob.or_else(|| self.blobs_by_name.get(name?).copied());
        let source = blob.map(Source::Blob).or(name.map(Source::Entry)).ok_or(IMAGE_MISSING)?;
        if let Some(&known) = self.looked_up.get(&source) {
            return known;
        }
        let found = self.read(source, blobs).and_then(|bytes| self.assets.keep(bytes, self.limit));
        self.looked_up.insert(source, found);
        found
    }

    fn read(&mut self, source: Source<'a>, blobs: &[&[u8]]) -> Result<Vec<u8>, &'static str> {
        let name = match source {
            Source::Blob(index) if blobs[index as usize].len() as u64 > self.limit => {
                return Err(IMAGE_TOO_LARGE);
            }
            Source::Blob(index) => return Ok(blobs[index as usize].to_vec()),
            Source::Entry(sha1) => format!("images/{}", hex::encode(sha1)),
        };
        let zip = self.zip.as_mut().filter(|_| self.refusal.is_none()).ok_or(IMAGE_MISSING)?;
        match zip.read(&name, &mut self.unpacker, "an image", self.limit) {
            Ok(bytes) => bytes.ok_or(IMAGE_MISSING),
            Err(error) => {
                let warning = if error.is_too_large() { IMAGE_TOO_LARGE } else { IMAGE_MISSING };
                self.refusal = self.unpacker.is_exhausted(&error).then_some(error);
                Err(warning)
            }
        }
    }
}
