//! Knows all that was sent and all that was saved, and checks the guarantees against it.

use std::collections::{BTreeMap, BTreeSet};

use artel_document::{Document, Id, Reason};
use artel_protocol::{Entry, Mark, Operation, effect, operation::Kind};
use artel_sync::Client;

use crate::{Event, Tally, model::Model};

/// Session and batch number.
type BatchId = (u32, u64);

/// The model does not know limits or roles, and takes the owner's word for these.
pub(crate) const NOT_MODELLED: [Reason; 9] = [
    Reason::ReadOnly,
    Reason::KeyLimit,
    Reason::ValueLimit,
    Reason::NestingLimit,
    Reason::PropertyLimit,
    Reason::DepthLimit,
    Reason::PositionLimit,
    Reason::FileLimit,
    Reason::BatchLimit,
];

pub(crate) struct Oracle {
    sent: BTreeMap<BatchId, Vec<Operation>>,
    /// With its seq and what was refused.
    saved: BTreeMap<BatchId, (u64, Vec<(Id, Reason)>)>,
    /// By seq: the lock, and the file.
    history: Vec<(u64, Document)>,
    model: Model,
    last_writers: BTreeMap<(Id, String), u32>,
}

impl Oracle {
    pub fn new(document: Document) -> Oracle {
        let (sent, saved, last_writers) = Default::default();
        Oracle { sent, saved, last_writers, model: Model::of(&document), history: vec![(0, document)] }
    }

    pub fn at(&self, seq: u64) -> &Document {
        &self.history[seq as usize].1
    }

    pub fn latest(&self) -> &Document {
        self.at(self.history.len() as u64 - 1)
    }

    pub fn has_saved(&self, mark: Mark) -> bool {
        self.history.get(mark.seq as usize).is_some_and(|(lock, _)| *lock == mark.lock)
    }

    pub fn sent(&mut self, batch: BatchId, operations: Vec<Operation>, tally: &mut Tally) {
        tally.count_if(self.saved.contains_key(&batch), Event::Duplicate);
        let incomplete = |operation: &Operation| matches!(&operation.kind, Some(Kind::Delete(delete)) if delete.incomplete);
        assert!(!operations.iter().any(incomplete), "batch {batch:?} was sent before its page had loaded");
        if let Some(earlier) = self.sent.insert(batch, operations) {
            assert_eq!(earlier, self.sent[&batch], "batch {batch:?} changed after it was sent");
        }
    }

    pub fn journaled(&mut self, entry: &Entry, tally: &mut Tally) {
        let batch = (entry.session, entry.batch);
        assert!(!self.saved.contains_key(&batch), "batch {batch:?} was applied twice");
        assert!(
            entry.batch == 1 || self.saved.contains_key(&(entry.session, entry.batch - 1)),
            "{batch:?} overtook"
        );
        tally.count(Event::SavedBatch);

        // The model does not know what a condition's digest stands for either.
        let outdated =
            matches!(self.sent[&batch].first().and_then(|first| first.kind.as_ref()), Some(Kind::Expect(_)))
                && entry.refusals.first().is_some_and(|run| run.first == 0);
        assert!(!outdated || entry.effects.is_empty(), "a batch whose conditions failed had effects");
        let mut refused = Vec::new();
        for (index, operation) in (0..).zip(&self.sent[&batch]) {
            let run = entry.refusals.iter().find(|run| run.first <= index && index - run.first < run.count);
            let (id, reason) = (operation.id.unwrap_or_default(), run.map(|run| run.reason()));
            if !outdated && !reason.is_some_and(|reason| NOT_MODELLED.contains(&reason)) {
                assert_eq!(
                    reason,
                    self.model.run(operation, tally).err(),
                    "owner and model differ on {operation:?}"
                );
            }
            match (reason, &operation.kind) {
                (Some(reason), _) => {
                    tally.count_refusal(reason);
                    refused.push((id, reason));
                }
                (None, Some(Kind::Set(set))) => {
                    let before = self.last_writers.insert((id, set.key.clone()), entry.session);
                    tally.count_if(before.is_some_and(|session| session != entry.session), Event::Overwrite);
                }
                _ => {}
            }
        }
        self.saved.insert(batch, (entry.seq, refused));

        let named = named_by_deletes(self.sent[&batch].iter());
        let mut document = self.latest().clone();
        for effect in &entry.effects {
            document.apply(effect).expect("saved effects apply");
            if let (Some(effect::Kind::Remove(remove)), Some(id)) = (&effect.kind, effect.id) {
                tally.count_if(remove.destination.is_some(), Event::CrossedPartitions);
                assert!(
                    remove.destination.is_some() || named.contains(&id),
                    "{id} went, and its deleter never saw it"
                );
            }
        }
        document.check().expect("the saved file is a valid tree");
        self.history.push((entry.lock, document));
    }

    /// The seq of a saved batch, and why operations of it were refused.
    pub fn outcome(&self, batch: BatchId) -> Option<(u64, Vec<Reason>)> {
        self.saved
            .get(&batch)
            .map(|(seq, refused)| (*seq, refused.iter().map(|(_, reason)| *reason).collect()))
    }

    pub fn told_saved(&self, batch: BatchId, refused: &[(Id, Reason)]) {
        let (_, saved) =
            self.saved.get(&batch).unwrap_or_else(|| panic!("batch {batch:?} is called saved, and is not"));
        assert_eq!(saved, refused, "the author of {batch:?} was told other refusals than were journaled");
    }

    pub fn check_view(client: &mut Client) {
        let deleted = named_by_deletes(client.pending());
        let created = client.pending().filter(|operation| match &operation.kind {
            // A page anywhere but in the root is the workload's mistake.
            Some(Kind::Create(create)) => create.props.len() > 1,
            _ => false,
        });
        let Some(confirmed) = client.confirmed() else { return };
        let known = confirmed.document.descendants(Id::ROOT).map(|object| object.id);
        let expected: Vec<Id> = known.chain(created.filter_map(|operation| operation.id)).collect();
        let view = client.view().expect("it has loaded");
        view.check().expect("a view is a valid tree");
        let vanished = expected.into_iter().find(|&id| view.get(id).is_none() && !deleted.contains(&id));
        assert_eq!(vanished, None, "an object has vanished from a view");
    }

    pub fn check_confirmed(&self, client: &Client) {
        if let Some(replica) = client.confirmed().filter(|replica| self.has_saved(replica.mark)) {
            assert!(
                agrees(&replica.document, self.at(replica.mark.seq)),
                "a client differs from the journal"
            );
        }
    }

    pub fn check_final(&self) {
        assert_eq!(self.model, Model::of(self.latest()), "the saved file differs from the model");
        assert!(self.sent.keys().eq(self.saved.keys()), "a batch was sent and never saved");
    }
}

/// The page of deleted components comes and goes by itself.
fn named_by_deletes<'a>(operations: impl Iterator<Item = &'a Operation>) -> BTreeSet<Id> {
    let mut named = BTreeSet::from([Id::ATTIC]);
    for operation in operations {
        if let Some(Kind::Delete(delete) | Kind::Erase(delete)) = &operation.kind {
            named.extend(operation.id.iter().chain(&delete.seen));
        }
    }
    named
}

/// Whether `part` is `whole` without the content of its absent pages.
pub(crate) fn agrees(part: &Document, whole: &Document) -> bool {
    let (mut part, mut whole) = (part.clone(), whole.clone());
    for page in part.absent_pages().collect::<Vec<_>>() {
        // An owner may have some of a page that it is loading.
        part.unload(page);
        whole.unload(page);
    }
    part == whole
}
