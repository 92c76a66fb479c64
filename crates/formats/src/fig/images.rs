//! Finds the images that paints name, and names them again by SHA-256.

use artel_document::Hash;
use foldhash::{HashMap, HashSet};

use crate::{
    Asset, ImportError,
    unpack::{Unpacker, Zip},
};

const MISSING: &str = "Images that the file does not hold, or holds damaged, are left blank";
const TOO_LARGE: &str = "Images that pass the size limit for one image are left blank";
const FOREIGN: &str = "Images that are not PNG, JPEG, GIF or WebP are left blank";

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
    hashes: HashSet<Hash>,
    pub assets: Vec<Asset>,
    /// Set once the images have used up what the file may unpack to.
    pub refusal: Option<ImportError>,
}

impl<'a> Images<'a> {
    pub fn new(zip: Option<Zip>, unpacker: Unpacker, limit: u64) -> Images<'a> {
        let (blobs_by_name, looked_up, hashes) = Default::default();
        Images { zip, unpacker, limit, blobs_by_name, looked_up, hashes, assets: Vec::new(), refusal: None }
    }

    /// The image's hash, or the warning that says why there is none.
    pub fn find(&mut self, name: &'a [u8], blob: Option<u32>, blobs: &[&[u8]]) -> Result<Hash, &'static str> {
        let name = Some(name).filter(|name| name.len() == SHA1_BYTES);
        let blob = blob.filter(|&blob| blobs.get(blob as usize).is_some_and(|bytes| !bytes.is_empty()));
        self.blobs_by_name.extend(name.zip(blob));
        let blob = blob.or_else(|| self.blobs_by_name.get(name?).copied());
        let source = blob.map(Source::Blob).or(name.map(Source::Entry)).ok_or(MISSING)?;
        if let Some(&known) = self.looked_up.get(&source) {
            return known;
        }
        let found = self.read(source, blobs).and_then(|bytes| self.keep(bytes));
        self.looked_up.insert(source, found);
        found
    }

    fn read(&mut self, source: Source<'a>, blobs: &[&[u8]]) -> Result<Vec<u8>, &'static str> {
        let name = match source {
            Source::Blob(index) if blobs[index as usize].len() as u64 > self.limit => return Err(TOO_LARGE),
            Source::Blob(index) => return Ok(blobs[index as usize].to_vec()),
            Source::Entry(sha1) => format!("images/{}", hex::encode(sha1)),
        };
        let zip = self.zip.as_mut().filter(|_| self.refusal.is_none()).ok_or(MISSING)?;
        match zip.read(&name, &mut self.unpacker, "an image", self.limit) {
            Ok(bytes) => bytes.ok_or(MISSING),
            Err(error) => {
                let warning = if error.is_too_large() { TOO_LARGE } else { MISSING };
                self.refusal = self.unpacker.is_exhausted(&error).then_some(error);
                Err(warning)
            }
        }
    }

    fn keep(&mut self, bytes: Vec<u8>) -> Result<Hash, &'static str> {
        use infer::image::{is_gif, is_jpeg, is_png, is_webp};
        if ![is_png, is_jpeg, is_gif, is_webp].iter().any(|is_kind| is_kind(&bytes)) {
            return Err(FOREIGN);
        }
        let hash = Hash::of(&bytes);
        if self.hashes.insert(hash) {
            self.assets.push(Asset { hash, bytes: bytes.into() });
        }
        Ok(hash)
    }
}
