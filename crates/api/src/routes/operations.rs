//! The JSON form of a batch and of its outcome.

use std::collections::{BTreeSet, HashMap, HashSet};

use artel_document::{Document, Id, Prop, Value, reason_message, reason_name};
use artel_host::Saved;
use artel_meta::Lease;
use artel_protocol::{Operation, operation::Kind};
use artel_sync::Draft;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::problem::{Problem, Result};

const OPERATIONS: usize = 100_000;

/// Properties by name. A value is any JSON.
#[derive(Default, Deserialize, ToSchema)]
#[schema(value_type = HashMap<String, serde_json::Value>)]
pub struct Props(serde_json::Map<String, serde_json::Value>);

impl Props {
    fn encoded(self) -> Vec<Prop> {
        self.0.into_iter().map(|(key, value)| Prop::new(key, Value::from_json(&value))).collect()
    }
}

/// Wherever an object is named, an earlier create's `ref` can stand for its id.
#[derive(Deserialize, ToSchema)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
#[schema(as = Operation)]
enum Step {
    Create {
        /// `0:0` for a page.
        parent: String,
        #[serde(default)]
        props: Props,
        /// The place among the siblings, back to front. In front of all if omitted.
        index: Option<usize>,
        #[serde(rename = "ref")]
        label: Option<String>,
    },
    Set {
        id: String,
        props: Props,
    },
    Unset {
        id: String,
        keys: Vec<String>,
    },
    /// The object keeps its spot on the canvas, unless `props` gives `x` and `y`.
    Move {
        id: String,
        parent: String,
        index: Option<usize>,
        #[serde(default)]
        props: Props,
    },
    Delete {
        id: String,
    },
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    #[schema(max_items = 100_000)]
    operations: Vec<Step>,
}

/// An object, named before the batch has a session.
#[derive(Clone, Copy)]
enum Target {
    Existing(Id),
    /// By its place among the batch's creates.
    Created(u32),
}

enum Action {
    Create { parent: Target, props: Vec<Prop>, index: Option<usize> },
    Set { id: Target, props: Vec<Prop> },
    Move { id: Target, parent: Target, index: Option<usize>, props: Vec<Prop> },
    Delete { id: Target },
}

/// Changes that are well formed, so that drafting them cannot fail.
pub struct Plan {
    actions: Vec<Action>,
    pub creates: u32,
}

impl Plan {
    pub fn new(Changes { operations }: Changes) -> Result<Plan> {
        if operations.len() > OPERATIONS {
            return Err(Problem::too_large(format!("the limit for one request is {OPERATIONS} operations")));
        }
        let (mut plan, mut labels) = (Plan { actions: Vec::new(), creates: 0 }, HashMap::new());
        for (n, step) in operations.into_iter().enumerate() {
            let invalid = |cause: String| Problem::invalid(format!("operations[{n}]: {cause}"));
            let target = |name: String| match (labels.get(&name), name.parse()) {
                (Some(&created), _) => Ok(Target::Created(created)),
                (None, Ok(id)) => Ok(Target::Existing(id)),
                (None, Err(cause)) => Err(invalid(format!("{cause}, nor the ref of an earlier create"))),
            };
            let action = match step {
                Step::Create { parent, props, index, label } => {
                    let parent = target(parent)?;
                    if label.is_some_and(|label| labels.insert(label, plan.creates).is_some()) {
                        return Err(invalid("an earlier create has the same ref".into()));
                    }
                    plan.creates += 1;
                    Action::Create { parent, props: props.encoded(), index }
                }
                Step::Set { id, props } => Action::Set { id: target(id)?, props: props.encoded() },
                Step::Unset { id, keys } => Action::Set {
                    id: target(id)?,
                    props: keys.into_iter().map(|key| Prop::new(key, Bytes::new())).collect(),
                },
                Step::Move { id, parent, index, props } => {
                    Action::Move { id: target(id)?, parent: target(parent)?, index, props: props.encoded() }
                }
                Step::Delete { id } => Action::Delete { id: target(id)? },
            };
            plan.actions.push(action);
        }
        Ok(plan)
    }

    /// The objects that it names and does not create. Drafting needs the pages that they are on.
    pub fn named(&self) -> BTreeSet<Id> {
        let targets = self.actions.iter().flat_map(|action| match *action {
            Action::Create { parent: id, .. } | Action::Set { id, .. } | Action::Delete { id } => [id, id],
            Action::Move { id, parent, .. } => [id, parent],
        });
        let existing = |target| match target {
            Target::Existing(id) => Some(id),
            Target::Created(_) => None,
        };
        targets.filter_map(existing).collect()
    }

    pub fn draft(self, mut document: Document, lease: Lease) -> Vec<Operation> {
        let resolve = |target| match target {
            Target::Existing(id) => id,
            Target::Created(n) => Id::new(lease.session, lease.first_counter + n),
        };
        let mut draft = Draft::new(&mut document, lease.session, lease.first_counter);
        for action in self.actions {
            match action {
                Action::Create { parent, props, index } => drop(draft.create(resolve(parent), props, index)),
                Action::Set { id, props } => draft.set(resolve(id), props),
                Action::Move { id, parent, index, props } => {
                    draft.move_to(resolve(id), resolve(parent), index, props)
                }
                Action::Delete { id } => draft.delete(resolve(id)),
            }
        }
        draft.finish()
    }
}

#[derive(Serialize, ToSchema)]
pub struct Outcome {
    /// A document with this seq or a higher one has the changes.
    seq: u64,
    /// The ids of the new objects, in the order of their operations.
    created: Vec<String>,
    /// All else was applied.
    pub refused: Vec<Refused>,
}

#[derive(Serialize, ToSchema)]
pub struct Refused {
    id: String,
    /// Such as `missing`, `cycle` or `value-limit`.
    reason: String,
    message: &'static str,
}

/// For each operation of a batch, its object and whether it creates it.
pub fn subjects(operations: &[Operation]) -> Vec<(Id, bool)> {
    let subject = |operation: &Operation| {
        (operation.id.unwrap_or_default(), matches!(operation.kind, Some(Kind::Create(_))))
    };
    operations.iter().map(subject).collect()
}

impl Outcome {
    pub fn new(mut subjects: Vec<(Id, bool)>, saved: &Saved) -> Outcome {
        let (mut refused, mut told) = (Vec::new(), HashSet::new());
        for refusal in &saved.refusals {
            let reason = refusal.reason();
            for (id, creates) in subjects.iter_mut().skip(refusal.first as usize).take(refusal.count as usize)
            {
                *creates = false;
                // One set of many properties is many operations.
                if told.insert((*id, reason)) {
                    refused.push(Refused {
                        id: id.to_string(),
                        reason: reason_name(reason),
                        message: reason_message(reason),
                    });
                }
            }
        }
        let created = subjects.iter().filter(|(_, creates)| *creates).map(|(id, _)| id.to_string()).collect();
        Outcome { seq: saved.seq, created, refused }
    }
}
