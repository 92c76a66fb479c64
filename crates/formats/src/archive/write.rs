use std::{
    collections::{BTreeSet, HashSet},
    io::{self, Write},
};

use artel_document::{Document, Hash, Id, Partition, chunk, history::Needs};
use zip::{
    CompressionMethod, ZipWriter,
    write::{SimpleFileOptions, StreamWriter},
};

use super::{Content, MANIFEST, Manifest, State, VERSION};

const ZSTD_LEVEL: i32 = 3;

/// Writes without seeking, so an archive can be sent while it is made.
pub struct Writer<W: Write> {
    zip: ZipWriter<StreamWriter<W>>,
    /// Versions share most of their chunks.
    chunks: HashSet<Hash>,
    state: State,
    previous: State,
    needs: Needs,
    assets: BTreeSet<String>,
}

impl<W: Write> Writer<W> {
    /// `images` are those that the pages may name.
    pub fn new(out: W, images: BTreeSet<Hash>) -> Writer<W> {
        let (chunks, state, previous, assets) = Default::default();
        Writer {
            zip: ZipWriter::new_stream(out),
            chunks,
            state,
            previous,
            needs: Needs::among(images),
            assets,
        }
    }

    /// `document` has all the page objects, and the content of some pages that have not been added.
    pub fn add_pages(&mut self, document: &Document) -> io::Result<()> {
        self.state.pages.clear();
        chunk::encode(document, chunk::TARGET_BYTES, |chunk| {
            let hash = Hash::of(&chunk.bytes);
            if self.chunks.insert(hash) {
                self.needs.scan(&chunk.bytes);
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

    /// Adds a page that is as in the document before.
    pub fn repeat_page(&mut self, page: Id) {
        let page = page.to_string();
        self.state.content.extend(self.previous.content.iter().find(|content| content.page == page).cloned());
    }

    /// The document whose pages have been added. Further pages begin another.
    pub fn take_state(&mut self) -> State {
        self.previous = std::mem::take(&mut self.state);
        self.previous.clone()
    }

    /// Whether the pages so far name this one of the images.
    pub fn names(&self, image: Hash) -> bool {
        self.needs.has_image(image)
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
