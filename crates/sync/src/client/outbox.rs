//! The batches that are not known to be saved, and how edits are packed into them.

use std::collections::{HashMap, VecDeque};

use artel_document::{Document, Edit, Id, Limits, Reason};
use artel_protocol::{Operation, Refusal, operation::Kind, submit::Body};

use super::history::StepId;
use crate::draft::Drafted;

/// A batch as it is kept across restarts.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredBatch {
    pub session: u32,
    pub number: u64,
    pub operations: Vec<Operation>,
}

pub(super) struct Pending {
    pub operation: Operation,
    /// `None` in a batch that another client left behind.
    pub step: Option<StepId>,
    /// Replaced by a set of a later step. It is not sent, but undo needs the value in between.
    pub superseded: bool,
}

/// The batch is part of the confirmed document.
pub(super) struct Ack {
    /// Its entry, or a later one.
    pub seq: u64,
    pub refusals: Vec<Refusal>,
    pub inverse: Vec<(StepId, Operation)>,
}

#[derive(Default)]
pub(super) enum Upload {
    #[default]
    None,
    Running,
    Done(Body),
}

#[derive(Default)]
pub(super) struct Batch {
    pub session: u32,
    pub number: u64,
    pub pending: Vec<Pending>,
    pub weight: usize,
    /// It may have been sent, so it never changes.
    pub sealed: bool,
    /// Sent on the present connection.
    pub in_flight: bool,
    pub upload: Upload,
    pub ack: Option<Ack>,
}

/// Object, key and assumed parent.
pub(super) type SetKey = (Id, String, Option<Id>);

#[derive(Default)]
pub(super) struct Outbox {
    pub batches: VecDeque<Batch>,
    /// The number of this client's own latest batch.
    pub last_number: u64,
    /// Where the last batch has the sets that a later one may replace.
    replaceable: HashMap<SetKey, usize>,
}

impl Outbox {
    /// An edit is never split, and a heavy one gets a batch to itself, so that its refusal costs no other.
    pub fn push(&mut self, session: u32, step: StepId, edit: Vec<Drafted>, batch_weight: usize) {
        let added: usize = edit.iter().map(|drafted| weight(&drafted.operation)).sum();
        if self.batches.back().is_none_or(|last| last.sealed || last.weight + added > batch_weight) {
            self.last_number += 1;
            self.batches.push_back(Batch { session, number: self.last_number, ..Batch::default() });
            self.replaceable.clear();
        }
        let Some(batch) = self.batches.back_mut() else { return };
        for Drafted { operation, applied } in edit {
            batch.weight += weight(&operation);
            match replaceable_key(&operation).filter(|_| applied) {
                None => self.replaceable.clear(),
                Some(key) => {
                    if let Some(earlier) = self.replaceable.get(&key).map(|&index| &mut batch.pending[index])
                    {
                        if earlier.step == Some(step) {
                            batch.weight -= weight(&earlier.operation);
                            earlier.operation = operation;
                            continue;
                        }
                        earlier.superseded = true;
                    }
                    self.replaceable.insert(key, batch.pending.len());
                }
            }
            batch.pending.push(Pending { operation, step: Some(step), superseded: false });
        }
    }

    pub fn adopt(&mut self, StoredBatch { session, number, operations }: StoredBatch) {
        let weight = operations.iter().map(weight).sum();
        let pending =
            operations.into_iter().map(|operation| Pending { operation, step: None, superseded: false });
        let pending = pending.collect();
        self.batches.push_back(Batch { session, number, pending, weight, sealed: true, ..Batch::default() });
    }

    pub fn withdraw_incomplete_deletes(&mut self, step: StepId) -> Vec<Operation> {
        let is_one = |pending: &mut Pending| {
            pending.step == Some(step) && incomplete_delete(&pending.operation).is_some()
        };
        let withdrawn = self.batches.iter_mut().flat_map(|batch| batch.pending.extract_if(.., is_one));
        let withdrawn: Vec<_> = withdrawn.map(|pending| pending.operation).collect();
        if !withdrawn.is_empty() {
            self.replaceable.clear();
        }
        withdrawn
    }

    pub fn oldest_unsaved(&self, session: u32) -> Option<u64> {
        self.batches.iter().find(|batch| batch.session == session).map(|batch| batch.number)
    }

    pub fn unacknowledged(&self) -> impl Iterator<Item = &Batch> {
        self.batches.iter().filter(|batch| batch.ack.is_none())
    }
}

impl Batch {
    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.pending.iter().filter(|pending| !pending.superseded).map(|pending| &pending.operation)
    }

    pub fn stored(&self) -> StoredBatch {
        StoredBatch {
            session: self.session,
            number: self.number,
            operations: self.operations().cloned().collect(),
        }
    }

    /// Runs what was not refused on `document`, and returns the inverse with the step of each part.
    pub fn replay(&self, document: &mut Document, refusals: &[Refusal]) -> Vec<(StepId, Operation)> {
        let mut inverse = Vec::new();
        let mut sent = 0;
        for Pending { operation, step, superseded } in &self.pending {
            if *superseded || reason_for(refusals, sent).is_none() {
                let outcome =
                    Edit::new(document, &Limits::NONE).with_inverse().run(std::slice::from_ref(operation));
                inverse
                    .extend(outcome.inverse.into_iter().filter_map(|operation| Some(((*step)?, operation))));
            }
            sent += u32::from(!superseded);
        }
        inverse
    }

    pub fn refused(&self, refusals: &[Refusal]) -> Vec<(Id, Reason)> {
        let refused =
            |(index, operation): (u32, &Operation)| Some((operation.id?, reason_for(refusals, index)?));
        (0..).zip(self.operations()).filter_map(refused).collect()
    }
}

/// The page, if this deletes one whose content is still to be named.
pub(super) fn incomplete_delete(operation: &Operation) -> Option<Id> {
    operation.id.filter(|_| matches!(&operation.kind, Some(Kind::Delete(delete)) if delete.incomplete))
}

fn reason_for(refusals: &[Refusal], index: u32) -> Option<Reason> {
    let run = refusals[..refusals.partition_point(|run| run.first <= index)].last()?;
    (index.checked_sub(run.first)? < run.count).then(|| run.reason())
}

/// Hiding a page depends on the other pages, so its order matters as a structural operation's does.
fn replaceable_key(operation: &Operation) -> Option<SetKey> {
    match &operation.kind {
        Some(Kind::Set(set)) if set.expect.is_none() && set.key != "hidden" => {
            Some((operation.id?, set.key.clone(), set.parent))
        }
        _ => None,
    }
}

/// Roughly the encoded size, without the cost of encoding.
fn weight(operation: &Operation) -> usize {
    let props =
        |props: &[artel_document::Prop]| props.iter().map(|prop| 16 + prop.value.len()).sum::<usize>();
    32 + match &operation.kind {
        Some(Kind::Set(set)) => set.value.len() + set.expect.as_ref().map_or(0, |expect| expect.len()),
        Some(Kind::Create(create)) => props(&create.props),
        Some(Kind::Move(to)) => props(&to.props),
        Some(Kind::Delete(delete)) => 10 * delete.seen.len(),
        _ => 0,
    }
}
