//! Reads what an owner starts from.

use std::collections::BTreeSet;

use artel_document::{Id, Index, Partition};
use artel_protocol::Mark;
use artel_store::Error;
use artel_sync::Replay;

use crate::{Files, Snapshot, files::compute, snapshot::read_indexes};

pub(crate) struct Loaded {
    pub replay: Replay,
    /// Of the pages that are not decoded.
    pub indexes: Vec<(Partition, Index)>,
    decoded: BTreeSet<Id>,
    checkpoint: Option<Mark>,
}

fn changed_pages(snapshot: &Snapshot) -> BTreeSet<Id> {
    snapshot.touched().into_iter().filter_map(Partition::page).collect()
}

impl Files {
    /// Decodes `pages` and those that the journal has changed, and reads only the indexes of the others.
    pub(crate) async fn load(&self, file: &str, pages: BTreeSet<Id>) -> Result<Loaded, Error> {
        Loaded::read(&self.read(file, None).await?, pages).await
    }

    /// Takes the file from any other owner. `standby` was loaded earlier, and is used if the journal alone
    /// brings it up to date.
    pub(crate) async fn take_over(
        &self,
        file: &str,
        lock: u64,
        standby: Option<Loaded>,
    ) -> Result<Loaded, Error> {
        self.journal.lock(file, lock).await?;
        let snapshot = self.read(file, None).await?;
        let fits = |standby: &Loaded| {
            standby.checkpoint == snapshot.manifest.mark
                && changed_pages(&snapshot).is_subset(&standby.decoded)
        };
        match standby.filter(fits) {
            Some(standby) => compute(move || standby.catch_up(&snapshot)).await,
            None => Loaded::read(&snapshot, BTreeSet::new()).await,
        }
    }
}

impl Loaded {
    async fn read(snapshot: &Snapshot, mut decoded: BTreeSet<Id>) -> Result<Loaded, Error> {
        decoded.extend(changed_pages(snapshot));
        let wanted = |partition: Partition| partition.page().is_none_or(|page| decoded.contains(&page));
        let others =
            read_indexes(&snapshot.blobs, &snapshot.file, &snapshot.manifest, |partition| !wanted(partition));
        let (replay, others) = tokio::try_join!(snapshot.replay(wanted), others)?;
        let indexes = others.into_iter().map(|(partition, _, index)| (partition, index)).collect();
        Ok(Loaded { replay, indexes, decoded, checkpoint: snapshot.manifest.mark })
    }

    fn catch_up(mut self, snapshot: &Snapshot) -> Result<Loaded, Error> {
        // Those that are not included yet were empty until now.
        snapshot.touched().into_iter().for_each(|partition| self.replay.include(partition, None));
        let seen = self.replay.mark().seq;
        snapshot
            .entries
            .iter()
            .filter(|entry| entry.seq > seen)
            .try_for_each(|entry| self.replay.apply(entry))?;
        Ok(self)
    }
}
