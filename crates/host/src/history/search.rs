//! Keeps the search index at a file's latest checkpoint. Only chunks that it lacks are read, one at a time.

use std::collections::{BTreeMap, BTreeSet};

use artel_document::{Document, Hash, Id, Object, Partition, chunk, history::Source, history::Stored};
use artel_meta::{HitKind, Phrase};
use artel_protocol::Manifest;
use artel_store::Error;

use super::{Chunks, decode_manifest};
use crate::{Files, files::meta_failed};

/// After this many, other files have their turn.
const CHUNKS_PER_TURN: usize = 64;
/// Of one name or text.
const INDEXED_CHARS: usize = 10_000;

impl Files {
    /// Returns false if there is more to do.
    pub async fn index_for_search(&self, file: &str) -> Result<bool, Error> {
        let exists = self.meta.file_name(file).await.map_err(meta_failed)?.is_some();
        let latest = self.meta.latest_checkpoint(file).await.map_err(meta_failed)?.filter(|_| exists);
        let mut wanted = match latest.map(decode_manifest).transpose()? {
            Some(manifest) => self.with_chunks(file, move |chunks| visible_chunks(chunks, &manifest)).await?,
            None => BTreeMap::new(),
        };
        let mut outdated = self.meta.indexed_chunks(file).await.map_err(meta_failed)?;
        outdated.retain(|source| wanted.remove(source).is_none());
        let is_all = wanted.len().max(outdated.len()) <= CHUNKS_PER_TURN;
        for (source, (partition, hash)) in wanted.into_iter().take(CHUNKS_PER_TURN) {
            let phrases = self.with_chunks(file, move |chunks| phrases(chunks, partition, hash)).await?;
            self.meta.index_chunk(file, &source, Some(&phrases)).await.map_err(meta_failed)?;
        }
        for source in outdated.into_iter().take(CHUNKS_PER_TURN) {
            self.meta.index_chunk(file, &source, None).await.map_err(meta_failed)?;
        }
        Ok(is_all)
    }
}

/// By the name that the index has for them. The page is part of it, as a chunk can move to another.
fn visible_chunks(
    chunks: &Chunks,
    manifest: &Manifest,
) -> Result<BTreeMap<String, (Partition, Hash)>, Error> {
    let stored = Stored::new(chunks, manifest)?;
    let pages = stored.pages(&BTreeSet::new())?;
    let mut visible = BTreeMap::new();
    for partition in stored.partitions() {
        if partition.page().is_none_or(|page| pages.get(page).is_some_and(Object::is_visible_page)) {
            for hash in stored.index(partition)?.chunks {
                let name = format!("{} {:.16}", partition.page().unwrap_or_default(), hash.to_string());
                visible.insert(name, (partition, hash));
            }
        }
    }
    Ok(visible)
}

/// Where many objects of the chunk have the same words, one stands for all.
fn phrases(chunks: &Chunks, partition: Partition, hash: Hash) -> Result<Vec<Phrase>, Error> {
    let mut document = Document::default();
    chunk::decode(&mut document, partition, chunks.read(hash)?)?;
    let mut found = BTreeMap::<&str, (bool, Id, Id)>::new();
    for object in document.objects().filter(|object| object.parent() != Id::ROOT || object.is_visible_page())
    {
        for (key, value) in object.props() {
            let is_text = key == "text" || (key.starts_with("override/") && key.ends_with("/text"));
            if (is_text || key == "name")
                && let Some(text) = value.as_str()
            {
                let this = (!is_text, object.id, object.page());
                found.entry(text).and_modify(|other| *other = this.min(*other)).or_insert(this);
            }
        }
    }
    let phrase = |(text, (is_name, object, page)): (&str, (bool, Id, Id))| Phrase {
        kind: if is_name { HitKind::Layer } else { HitKind::Text },
        page: page.to_string(),
        object: object.to_string(),
        text: text.chars().take(INDEXED_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect(),
    };
    Ok(found.into_iter().map(phrase).collect())
}
