//! Which blobs a file needs, and what becomes of the others.

use std::collections::BTreeSet;

use artel_protocol::{Entry, Manifest};
use prost::Message;

use super::Source;
use crate::{Hash, Index};

const HASH_DIGITS: usize = 64;

#[derive(Default)]
pub struct Needs {
    data: BTreeSet<Hash>,
    /// The stored images that nothing has named so far.
    unnamed: BTreeSet<Hash>,
}

impl Needs {
    pub fn among(images: BTreeSet<Hash>) -> Needs {
        Needs { data: BTreeSet::new(), unnamed: images }
    }

    /// Chunks are read only for as long as some image is unaccounted for, and each once.
    pub fn add_manifest<S: Source>(&mut self, source: &S, manifest: &Manifest) -> Result<(), S::Error> {
        crate::check_format_version("a checkpoint", manifest.version)?;
        for row in &manifest.partitions {
            let index = Hash::from_bytes(&row.index)?;
            if !self.data.insert(index) {
                continue;
            }
            for chunk in Index::decode(source.read(index)?)?.chunks {
                if self.data.insert(chunk) && !self.unnamed.is_empty() {
                    self.scan(&source.read(chunk)?);
                }
            }
        }
        Ok(())
    }

    /// `entry` is as the journal has it.
    pub fn add_entry<S: Source>(&mut self, source: &S, entry: &Entry) -> Result<(), S::Error> {
        let blob = (!entry.blob.is_empty()).then(|| Hash::from_bytes(&entry.blob)).transpose()?;
        self.data.extend(blob);
        match blob {
            _ if self.unnamed.is_empty() => {}
            Some(blob) => self.scan(&source.read(blob)?),
            None => self.scan(&entry.encode_to_vec()),
        }
        Ok(())
    }

    pub fn has_data(&self, hash: Hash) -> bool {
        self.data.contains(&hash)
    }

    pub fn has_image(&self, hash: Hash) -> bool {
        !self.unnamed.contains(&hash)
    }

    /// An application may put a hash in any key or value, or inside a longer text, so no schema is assumed.
    pub fn scan(&mut self, bytes: &[u8]) {
        if self.unnamed.is_empty() {
            return;
        }
        for digits in bytes.split(|byte| !byte.is_ascii_hexdigit()).flat_map(|run| run.windows(HASH_DIGITS)) {
            if let Some(hash) = str::from_utf8(digits).ok().and_then(|text| text.parse().ok()) {
                self.unnamed.remove(&hash);
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Needed,
    /// Nothing needs it, and nothing has since this time.
    Unused {
        since: u64,
    },
    Garbage,
}

impl Fate {
    /// A blob goes only once it has been neither needed nor written for all of `grace`. That covers whoever
    /// is about to name it: a checkpoint in the making, an offline client, an undo. Times share any unit.
    pub fn of(needed: bool, written_at: u64, unused_since: Option<u64>, now: u64, grace: u64) -> Fate {
        // After a write it may have been needed for a while, with nobody looking.
        let since = unused_since.filter(|&since| since > written_at).unwrap_or(now.max(written_at));
        match needed {
            true => Fate::Needed,
            false if since.saturating_add(grace) <= now => Fate::Garbage,
            false => Fate::Unused { since },
        }
    }
}
