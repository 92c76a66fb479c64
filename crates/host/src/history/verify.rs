//! Checks all that is stored of a file, a page at a time, and says what is damaged.

use std::collections::{BTreeMap, BTreeSet};

use artel_document::{
    Damaged, Document, Hash, Id, Partition, ValueRef,
    history::{Source, Stored},
    id_runs,
};
use artel_meta::StoredState;
use artel_protocol::{Manifest, main_of};
use artel_store::{Error, Shelf};

use super::decode_manifest;
use crate::{Files, files::meta_failed};

#[derive(Debug, Default)]
pub struct Verified {
    /// Checkpoints, versions and merge bases.
    pub states: usize,
    pub entries: u64,
    pub images: usize,
    /// Each names the place and the cause.
    pub faults: Vec<String>,
}

/// The pages that have been checked, each by its indexes. Most states of a file share most of them.
type Checked = BTreeSet<(Id, Vec<bytes::Bytes>)>;

impl Files {
    /// Damage goes in the result. The error is for metadata that cannot be read at all.
    pub async fn verify(&self, file: &str) -> Result<Verified, Error> {
        let (mut verified, mut checked, mut checkpoints) = (Verified::default(), Checked::new(), Vec::new());
        let mut states = self.meta.stored_states(file).await.map_err(meta_failed)?;
        // The latest first, so that damage is put down to the file as it is, if that has it.
        states.sort_by_key(|state| match state {
            StoredState::Checkpoint(seq) => u64::MAX - seq,
            _ => u64::MAX,
        });
        for state in states {
            let Some(stored) = self.meta.stored_state(file, &state).await.map_err(meta_failed)? else {
                continue;
            };
            let faults = match decode_manifest(stored) {
                Ok(manifest) => {
                    checkpoints.extend(matches!(state, StoredState::Checkpoint(_)).then(|| manifest.seq()));
                    let check = move |chunks: &super::Chunks| {
                        let faults = check_state(chunks, &manifest, &mut checked);
                        Ok((
                            faults.unwrap_or_else(|error| vec![format!("the list of pages: {error}")]),
                            checked,
                        ))
                    };
                    let faults;
                    (faults, checked) = self.with_chunks(file, check).await?;
                    faults
                }
                Err(error) => vec![error.to_string()],
            };
            let place = match state {
                StoredState::Checkpoint(seq) => format!("checkpoint {seq}"),
                StoredState::Version(id) => format!("version {id}"),
                StoredState::MergeBaseOf(id) => format!("merge base of version {id}"),
                StoredState::MergeBase => "merge base".into(),
            };
            verified.states += 1;
            verified.faults.extend(faults.into_iter().map(|fault| format!("{place}, {fault}")));
        }

        checkpoints.reverse();
        for pair in checkpoints.windows(2) {
            match self.check_replay(file, pair[0], pair[1]).await {
                Ok(entries) => verified.entries += entries,
                Err(error) => verified.faults.push(format!("journal after checkpoint {}: {error}", pair[0])),
            }
        }
        match self.check_tail(file).await {
            Ok(entries) => verified.entries += entries,
            Err(error) => verified.faults.push(format!("journal after the latest checkpoint: {error}")),
        }
        if main_of(file) == file {
            self.check_images(file, &mut verified).await?;
        }
        Ok(verified)
    }

    /// Returns how many entries lead from the one checkpoint to the other: none, if they were trimmed.
    async fn check_replay(&self, file: &str, from: u64, to: u64) -> Result<u64, Error> {
        let stored = async |seq| {
            let stored = self.meta.stored_state(file, &StoredState::Checkpoint(seq)).await;
            stored.map_err(meta_failed)?.map(decode_manifest).transpose()
        };
        let (Some(entries), Some(base), Some(next)) =
            (self.entries(file, from, to).await?, stored(from).await?, stored(to).await?)
        else {
            return Ok(0);
        };
        match self.advance(file, base, entries, |_| Ok(())).await? == next {
            true => Ok(to - from),
            false => Err(Damaged(format!("replaying it does not give checkpoint {to}")).into()),
        }
    }

    async fn check_tail(&self, file: &str) -> Result<u64, Error> {
        let snapshot = self.snapshot(file).await?;
        for page in snapshot.touched().into_iter().filter_map(Partition::page).collect::<BTreeSet<_>>() {
            snapshot.page(page).await?;
        }
        Ok(snapshot.entries.len() as u64)
    }

    async fn check_images(&self, file: &str, verified: &mut Verified) -> Result<(), Error> {
        let recorded = self.meta.recorded_images(file).await.map_err(meta_failed)?;
        let mut images: BTreeSet<Hash> = recorded.iter().filter_map(|hash| hash.parse().ok()).collect();
        images.extend(self.images(file).await?);
        for hash in images {
            let fault = self.blobs().content(file, Shelf::Assets, hash).await.err();
            verified.faults.extend(fault.map(|error| format!("an image: {error}")));
            verified.images += 1;
        }
        Ok(())
    }
}

fn check_state<S: Source<Error = Error>>(
    source: &S,
    manifest: &Manifest,
    checked: &mut Checked,
) -> Result<Vec<String>, Error> {
    let stored = Stored::new(source, manifest)?;
    let list = stored.pages(&BTreeSet::new())?;
    let mut pages = BTreeMap::<Id, Vec<bytes::Bytes>>::new();
    for row in &manifest.partitions {
        if let Some(page) = Partition::from_wire(row.partition).page() {
            pages.entry(page).or_default().push(row.index.clone());
        }
    }
    let mut faults = Vec::new();
    for (page, _) in pages.into_iter().filter(|page| checked.insert(page.clone())) {
        if let Err(error) = check_page(&stored, page) {
            faults.push(format!("page {page} {:?}: {error}", name_of(&list, page)));
        }
    }
    // An index that cannot be read has been reported with its page.
    let indexes = stored.partitions().filter_map(|partition| stored.index(partition).ok());
    let mut runs: Vec<_> = indexes.flat_map(|index| index.ids).collect();
    runs.sort_unstable_by_key(|run| *run.start());
    let shared = runs.windows(2).find(|pair| pair[0].end() >= pair[1].start());
    faults.extend(shared.map(|pair| format!("object {}: it is in two partitions", pair[1].start())));
    Ok(faults)
}

fn check_page<S: Source<Error = Error>>(stored: &Stored<'_, S>, page: Id) -> Result<(), Error> {
    let document = stored.pages(&[page].into())?;
    for partition in [false, true].map(|shared| Partition::Content { page, shared }) {
        let ids = document.objects().filter(|object| object.partition() == partition).map(|object| object.id);
        if id_runs(ids.collect()) != stored.index(partition)?.ids {
            return Err(Damaged("its index names other objects than its chunks hold".into()).into());
        }
    }
    Ok(())
}

fn name_of(list: &Document, page: Id) -> &str {
    list.get(page).and_then(|page| page.get("name")).and_then(ValueRef::as_str).unwrap_or_default()
}
