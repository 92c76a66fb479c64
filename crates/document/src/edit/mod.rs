//! Turns operations into effects. The owner runs this to decide; a client runs it to predict.
//!
//! Each rule makes all its checks first and then calls the changes in [`change`], so a refused
//! operation leaves no trace.

mod change;
mod delete;
mod expect;
mod inverse;
mod rules;

use artel_protocol::{Effect, Operation, Refusal, operation::Kind};

pub(crate) use self::expect::digest;
use crate::{Document, Limits, Prop, Reason, tree::OBJECT_BYTES, value::LONGEST_NUMBER};

pub struct Edit<'a> {
    document: &'a mut Document,
    limits: &'a Limits,
    outcome: Outcome,
    effect_bytes: u64,
    wants_inverse: bool,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub effects: Vec<Effect>,
    pub refusals: Vec<Refusal>,
    /// Operations that take the changes back when run last to first. Empty unless asked for.
    pub inverse: Vec<Operation>,
}

impl<'a> Edit<'a> {
    pub fn new(document: &'a mut Document, limits: &'a Limits) -> Edit<'a> {
        Edit { document, limits, outcome: Outcome::default(), effect_bytes: 0, wants_inverse: false }
    }

    pub fn with_inverse(self) -> Edit<'a> {
        Edit { wants_inverse: true, ..self }
    }

    /// For the rest of a batch whose effects so far have this size.
    pub(crate) fn after(self, effect_bytes: u64) -> Edit<'a> {
        Edit { effect_bytes, ..self }
    }

    /// Applies a batch to the document.
    pub fn run(mut self, operations: &[Operation]) -> Outcome {
        let conditions = match expect::check(self.document, operations) {
            Ok(conditions) => conditions,
            Err(reason) => {
                self.outcome.refusals.push(Refusal { first: 0, count: u32::MAX, reason: reason.into() });
                return self.outcome;
            }
        };
        // All that adds to the file is judged together, so that a paste is not cut off half way.
        // A delete may have made room, so what follows it is judged again.
        let mut index = conditions as u32;
        let deletes =
            |operation: &Operation| matches!(operation.kind, Some(Kind::Delete(_) | Kind::Erase(_)));
        for stretch in operations[conditions..].split_inclusive(deletes) {
            let growth: u64 = stretch.iter().map(|operation| self.growth(operation)).sum();
            let full = self.document.bytes().saturating_add(growth) > self.limits.file_bytes;
            for operation in stretch {
                let result = match full && self.growth(operation) > 0 {
                    true => Err(Reason::FileLimit),
                    false => self.run_one(operation),
                };
                if let Err(reason) = result {
                    self.refuse(index, reason);
                }
                index += 1;
            }
        }
        self.outcome
    }

    fn run_one(&mut self, operation: &Operation) -> Result<(), Reason> {
        let id = operation.id.unwrap_or_default();
        match operation.kind.as_ref().ok_or(Reason::Invalid)? {
            // A set makes about as much as it weighs, which was limited when it came.
            Kind::Create(_) | Kind::Move(_) if self.would_pass_batch_limit(0) => Err(Reason::BatchLimit),
            Kind::Set(set) => self.set(id, set),
            Kind::Create(create) => self.create(id, create),
            Kind::Move(to) => self.move_object(id, to),
            Kind::Delete(delete) => self.delete(id, &delete.seen, true),
            Kind::Erase(erase) => self.delete(id, &erase.seen, false),
            Kind::PlaceAttic(place) => self.place_attic(id, place),
            Kind::Expect(_) => Err(Reason::Invalid),
        }
    }

    fn would_pass_batch_limit(&self, bytes: u64) -> bool {
        self.effect_bytes.saturating_add(bytes) > self.limits.batch_bytes
    }

    /// What an operation adds to the file. A number that replaces another counts for nothing, so a
    /// full file can still be rearranged.
    fn growth(&self, operation: &Operation) -> u64 {
        let added = |key: &str, value: &[u8]| {
            let old = self.document.get(operation.id.unwrap_or_default()).and_then(|object| object.get(key));
            match old {
                _ if value.is_empty() => 0,
                Some(old) => value.len().saturating_sub(old.0.len().max(LONGEST_NUMBER)) as u64,
                None => (key.len() + value.len()) as u64,
            }
        };
        let all = |props: &[Prop]| props.iter().map(|prop| added(&prop.key, &prop.value)).sum::<u64>();
        match &operation.kind {
            Some(Kind::Set(set)) => added(&set.key, &set.value),
            Some(Kind::Create(create)) => OBJECT_BYTES + all(&create.props),
            Some(Kind::Move(to)) => all(&to.props),
            _ => 0,
        }
    }

    fn refuse(&mut self, index: u32, reason: Reason) {
        match self.outcome.refusals.last_mut() {
            Some(run) if run.reason() == reason && run.first + run.count == index => run.count += 1,
            _ => self.outcome.refusals.push(Refusal { first: index, count: 1, reason: reason.into() }),
        }
    }
}
