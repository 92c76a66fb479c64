//! Removes the blobs of a file and its branches that nothing has needed for a whole period.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use artel_document::{
    Hash,
    history::{Fate, Needs},
};
use artel_meta::{Meta, StoredState, Time, UnusedBlob};
use artel_protocol::main_of;
use artel_store::{Claims, Error, Shelf};
use async_trait::async_trait;

use super::decode_manifest;
use crate::{
    Files,
    files::{JOURNAL_PAGE_BYTES, meta_failed},
};

const SHELVES: [Shelf; 3] = [Shelf::Data, Shelf::Uploads, Shelf::Assets];

pub(crate) struct MetaClaims(pub Meta);

#[async_trait]
impl Claims for MetaClaims {
    async fn is_claimed(&self, file: &str, shelf: Shelf, hash: Hash) -> Result<bool, Error> {
        self.0.is_claimed(main_of(file), &record(shelf, hash)).await.map_err(meta_failed)
    }
}

fn record(shelf: Shelf, hash: Hash) -> UnusedBlob {
    UnusedBlob { shelf: shelf.name().into(), hash: hash.to_string() }
}

impl Files {
    /// Returns how many blobs went. If anything that names blobs cannot be read, none does.
    /// Only one call may run at a time.
    pub async fn collect(&self, main: &str, now: Time, grace: Duration) -> Result<usize, Error> {
        let mut stored = Vec::new();
        for shelf in SHELVES {
            stored.extend(
                self.blobs().list(main, shelf).await?.into_iter().map(|(hash, at)| (shelf, hash, at)),
            );
        }
        let images = stored.iter().filter(|blob| blob.0 == Shelf::Assets).map(|blob| blob.1);
        let mut images: BTreeSet<Hash> = images.collect();
        let mut needs = Needs::among(images.clone());
        let mut family = self.meta.stored_branches(main).await.map_err(meta_failed)?;
        family.push(main.into());
        for file in family {
            needs = self.add_needs(&file, needs).await?;
        }

        let mut noted = BTreeMap::from_iter(self.meta.unused_blobs(main).await.map_err(meta_failed)?);
        let (now_ms, grace_ms) = (now.unix_ms().max(0).unsigned_abs(), grace.as_millis() as u64);
        let (mut notes, mut garbage) = (Vec::new(), Vec::new());
        for (shelf, hash, written_at) in stored {
            // An upload is of use only until its batch is in the journal.
            let needed = (shelf == Shelf::Data && needs.has_data(hash))
                || (shelf == Shelf::Assets && needs.has_image(hash));
            let before = noted.remove(&record(shelf, hash));
            let since = match Fate::of(needed, written_at, before, now_ms, grace_ms) {
                Fate::Needed => None,
                Fate::Unused { since } => Some(since),
                Fate::Garbage => {
                    garbage.push((shelf, hash, written_at));
                    before
                }
            };
            notes.extend((since != before).then(|| (record(shelf, hash), since)));
        }
        notes.extend(noted.into_keys().map(|gone| (gone, None)));
        self.meta.note_unused(main, &notes).await.map_err(meta_failed)?;

        let mut removed = 0;
        for (shelf, hash, written_at) in garbage {
            let blob = record(shelf, hash);
            let claimed = self.meta.claim_blob(main, &blob, shelf == Shelf::Assets, now.minus(grace)).await;
            if claimed.map_err(meta_failed)?
                && self.blobs().written_at(main, shelf, hash).await? == Some(written_at)
            {
                self.blobs().remove(main, shelf, hash).await?;
                images.retain(|&image| shelf != Shelf::Assets || image != hash);
                removed += 1;
            }
            self.meta.note_unused(main, &[(blob, None)]).await.map_err(meta_failed)?;
        }
        // A size that goes by mistake is made again on demand.
        self.blobs().remove_sizes(main, |hash| !images.contains(&hash)).await?;
        Ok(removed)
    }

    async fn add_needs(&self, file: &str, mut needs: Needs) -> Result<Needs, Error> {
        let mut checkpoints = Vec::new();
        for state in self.meta.stored_states(file).await.map_err(meta_failed)? {
            if let StoredState::Checkpoint(seq) = state {
                checkpoints.push(seq);
            }
            let Some(manifest) = self.meta.stored_state(file, &state).await.map_err(meta_failed)? else {
                continue;
            };
            let manifest = decode_manifest(manifest)?;
            needs = self
                .with_chunks(file, move |chunks| needs.add_manifest(chunks, &manifest).map(|()| needs))
                .await?;
        }
        let (mut after, head) = (0, self.head(file).await?);
        while after < head {
            let page = self.journal.read(file, after, head, JOURNAL_PAGE_BYTES).await?;
            // The journal is trimmed up to a checkpoint, so it goes on after one.
            let next =
                page.last().map(|entry| entry.seq).or(checkpoints.iter().copied().find(|&seq| seq > after));
            after = next.ok_or_else(|| Error::Missing(format!("journal entry {}", after + 1)))?;
            let add = move |chunks: &super::Chunks| {
                page.iter().try_for_each(|entry| needs.add_entry(chunks, entry)).map(|()| needs)
            };
            needs = self.with_chunks(file, add).await?;
        }
        Ok(needs)
    }
}
