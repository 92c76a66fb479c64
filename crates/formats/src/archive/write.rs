use std::{
    collections::{BTreeSet, HashSet},
    io::{self, Write},
};

use artel_document::{Document, Hash, Partition, chunk};
use zip::{
    CompressionMethod, ZipWriter,
    write::{SimpleFileOptions, StreamWriter},
};

use super::{Content, MANIFEST, Manifest, State, VERSION, named_hashes};

const ZSTD_LEVEL: i32 = 3;

/// Writes without seeking, so an archive can be sent while it is made.
pub struct Writer<W: Write> {
    zip: ZipWriter<StreamWriter<W>>,
    /// Versions share most of their chunks.
    chunks: HashSet<Hash>,
    state: State,
    named: BTreeSet<Hash>,
    assets: BTreeSet<String>,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> Writer<W> {
        let (chunks, state, named, assets) = Default::default();
        Writer { zip: ZipWriter::new_stream(out), chunks, state, named, assets }
    }

    /// `document` has all the page objects, and the content of some pages that have not been added.
    pub fn add_pages(&mut self, document: &Document) -> io::Result<()> {
        self.named.extend(named_hashes(document));
        self.state.pages.clear();
        chunk::encode(document, chunk::TARGET_BYTES, |chunk| {
            let hash = Hash::of(&chunk.bytes);
            if self.chunks.insert(hash) {
                self.put(&format!("chunks/{hash}"), &zstd::bulk::compress(&chunk.bytes, ZSTD_LEVEL)?)?;
            }
            let list = match chunk.partition {
                Partition::Pages => &mut self.state.pages,
                Partition::Content { page, shared } => {
                    let (page, all) = (page.to_string(), &mut self.state.content);
                    if all.last().is_none_or(|last| last.page != page) {
                        all.push(Content { page, ..Content::default() });
                    }
                    let last = all.len() - 1;
                    if shared { &mut all[last].shared } else { &mut all[last].body }
                }
            };
            list.push(hash.to_string());
            Ok(())
        })
    }

    /// The document whose pages have been added. Further pages begin another.
    pub fn take_state(&mut self) -> State {
        std::mem::take(&mut self.state)
    }

    /// What the pages so far name that may be an asset.
    pub fn take_named_hashes(&mut self) -> BTreeSet<Hash> {
        std::mem::take(&mut self.named)
    }

    pub fn add_asset(&mut self, hash: Hash, bytes: &[u8]) -> io::Result<()> {
        match self.assets.insert(hash.to_string()) {
            true => self.put(&format!("assets/{hash}"), bytes),
            false => Ok(()),
        }
    }

    pub fn finish(mut self, manifest: Manifest) -> io::Result<W> {
        let manifest = Manifest { version: VERSION, assets: std::mem::take(&mut self.assets), ..manifest };
        self.put(MANIFEST, &serde_json::to_vec_pretty(&manifest)?)?;
        Ok(self.zip.finish()?.into_inner())
    }

    fn put(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.zip
            .start_file(name, SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored))?;
        self.zip.write_all(bytes)
    }
}
