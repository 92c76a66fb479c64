use std::collections::{HashMap, HashSet};

use artel_document::{Document, Hash, Id, Partition, Reason, chunk};
use bytes::Bytes;

use super::{Content, MANIFEST, Manifest, State, VERSION};
use crate::{
    Asset, ImportError, ImportLimits, json, objects,
    unpack::{Unpacker, Zip},
};

const MOST_MANIFEST_BYTES: u64 = 32 << 20;

/// A chunk is about 1 MB, unless one object or one component is larger.
const MOST_CHUNK_BYTES: u64 = 256 << 20;

/// How many times its size in the archive one page may take, beyond [`MOST_CHUNK_BYTES`].
const PAGE_PER_FILE_BYTE: u64 = 100;

/// Entries are found by their hashes and never by a name from the archive, so no path can lead out of it.
pub struct Reader {
    zip: Zip,
    unpacker: Unpacker,
    limits: ImportLimits,
    page_bytes: u64,
    /// Versions name the same chunks again, and only the first use counts against the file's size.
    seen: HashSet<Hash>,
    total_left: u64,
    /// The ids and the size of each page of the document that was read last.
    previous: HashMap<Content, (Vec<Id>, u64)>,
}

pub enum PageContent {
    /// With all the page objects.
    New(Box<Document>),
    /// As in the document that was read before.
    Repeated(Id),
}

fn damaged(fault: impl std::fmt::Display) -> ImportError {
    ImportError::Damaged(fault.to_string())
}

impl Reader {
    /// `None` if the file is no archive of ours.
    pub fn open(file: &Bytes, limits: &ImportLimits) -> Result<Option<(Reader, Manifest)>, ImportError> {
        if !file.starts_with(b"PK") {
            return Ok(None);
        }
        let (mut zip, mut unpacker) = (Zip::open(file.clone())?, Unpacker::new(file.len(), limits));
        let Some(text) = zip.read(MANIFEST, &mut unpacker, MANIFEST, MOST_MANIFEST_BYTES)? else {
            return Ok(None);
        };
        let text = crate::recognise::decode(&text)?;
        let fields = json::fields(&text)?;
        let version = json::field(&fields, "version")?;
        if version != VERSION {
            return Err(ImportError::Foreign(format!(
                "an archive of version {}, from another release",
                version.as_u64().unwrap_or(0)
            )));
        }
        // An anchor can hold anything, and this bounds what it takes in memory.
        json::items(fields.get("threads").copied())?
            .into_iter()
            .try_for_each(|thread| json::value(thread).map(drop))?;
        let manifest = serde_json::from_str(&text)
            .map_err(|error| damaged(format!("{MANIFEST} is malformed: {error}")))?;
        let page_bytes = MOST_CHUNK_BYTES + PAGE_PER_FILE_BYTE * file.len() as u64;
        Ok(Some((
            Reader {
                zip,
                unpacker,
                limits: *limits,
                page_bytes,
                seen: HashSet::new(),
                total_left: limits.unpacked_bytes,
                previous: HashMap::new(),
            },
            manifest,
        )))
    }

    /// Hands `sink` each page that has content. Returns a document of the page objects alone.
    pub fn read<E: From<ImportError>>(
        &mut self,
        state: &State,
        mut sink: impl FnMut(PageContent) -> Result<(), E>,
    ) -> Result<Document, E> {
        let mut outline = Document::default();
        self.add_chunks(&mut outline, Partition::Pages, &state.pages)?;
        objects::check(&outline, &self.limits.document)?;
        let (mut ids, mut filled, mut bytes) =
            (foldhash::HashSet::default(), HashSet::new(), outline.bytes());
        let mut previous = std::mem::take(&mut self.previous);
        for content in &state.content {
            let page = content
                .page
                .parse::<Id>()
                .ok()
                .filter(|&page| outline.get(page).is_some() && filled.insert(page));
            let page = page.ok_or_else(|| {
                damaged("it lists content for a page twice, or for one that does not exist")
            })?;
            let (read, (page_ids, page_bytes)) = match previous.remove(content) {
                Some(known) => (PageContent::Repeated(page), known),
                None => {
                    let document = self.page(&outline, page, content)?;
                    let page_ids = document.descendants(page).map(|object| object.id).collect();
                    let page_bytes = document.bytes() - outline.bytes();
                    (PageContent::New(document.into()), (page_ids, page_bytes))
                }
            };
            self.spend(page_ids.len() as u64)?;
            if let Some(id) = page_ids.iter().find(|&&id| !ids.insert(id) || outline.get(id).is_some()) {
                return Err(damaged(format!("object {id} is on two pages")).into());
            }
            bytes += page_bytes;
            if bytes > self.limits.document.file_bytes {
                return Err(ImportError::Refused(Reason::FileLimit).into());
            }
            self.previous.insert(content.clone(), (page_ids, page_bytes));
            sink(read)?;
        }
        Ok(outline)
    }

    fn page(&mut self, outline: &Document, page: Id, content: &Content) -> Result<Document, ImportError> {
        self.spend(outline.bytes())?;
        let mut document = outline.clone();
        self.add_chunks(&mut document, Partition::Content { page, shared: false }, &content.body)?;
        self.add_chunks(&mut document, Partition::Content { page, shared: true }, &content.shared)?;
        objects::check(&document, &self.limits.document).map(|()| document)
    }

    pub fn asset(&mut self, hash: &str, limit: u64) -> Result<Asset, ImportError> {
        let hash: Hash = hash.parse().map_err(damaged)?;
        let bytes = self.zip.read(&format!("assets/{hash}"), &mut self.unpacker, "an asset", limit)?;
        let bytes = bytes
            .filter(|bytes| Hash::of(bytes) == hash)
            .ok_or_else(|| damaged(format!("asset {hash} is missing or changed")))?;
        Ok(Asset { hash, bytes: bytes.into() })
    }

    fn add_chunks(
        &mut self,
        document: &mut Document,
        partition: Partition,
        hashes: &[String],
    ) -> Result<(), ImportError> {
        for hash in hashes {
            let bytes = self.chunk(hash.parse().map_err(damaged)?)?;
            chunk::decode(document, partition, bytes).map_err(damaged)?;
            if document.bytes() > self.page_bytes {
                return Err(ImportError::OutOfProportion("a page unpacks"));
            }
        }
        Ok(())
    }

    fn chunk(&mut self, hash: Hash) -> Result<Bytes, ImportError> {
        let (is_new, mut uncounted) = (self.seen.insert(hash), Unpacker::of(2 * MOST_CHUNK_BYTES));
        let unpacker = if is_new { &mut self.unpacker } else { &mut uncounted };
        if !is_new {
            self.zip.allow_another_read();
        }
        let missing = || damaged(format!("chunk {hash} is missing or changed"));
        let packed = self
            .zip
            .read(&format!("chunks/{hash}"), unpacker, "a chunk", MOST_CHUNK_BYTES)?
            .ok_or_else(missing)?;
        let bytes = unpacker.read(
            zstd::Decoder::with_buffer(&packed[..]).map_err(damaged)?,
            "a chunk",
            MOST_CHUNK_BYTES,
        )?;
        self.spend((packed.len() + bytes.len()) as u64)?;
        if Hash::of(&bytes) == hash { Ok(bytes.into()) } else { Err(missing()) }
    }

    /// All that is read, first or again, counts against the configured limit.
    fn spend(&mut self, bytes: u64) -> Result<(), ImportError> {
        let too_large =
            ImportError::TooLarge { what: "its unpacked size", limit: self.limits.unpacked_bytes };
        self.total_left = self.total_left.checked_sub(bytes).ok_or(too_large)?;
        Ok(())
    }
}
