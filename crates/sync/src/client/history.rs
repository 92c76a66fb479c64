//! The undo and redo stacks. An undo is a step like any other, whose own inverse is the redo.

use std::collections::{HashMap, VecDeque};

use artel_document::ValueRef;
use artel_protocol::{Operation, operation::Kind};

use super::outbox::SetKey;

pub(super) type StepId = u64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stack {
    Undo,
    Redo,
}

#[derive(Default)]
pub(super) struct Step {
    pub id: StepId,
    /// Of the step's saved batches. It is run last to first.
    pub inverse: Vec<Operation>,
    /// The sets since the last structural operation.
    latest_sets: HashMap<SetKey, usize>,
}

impl Step {
    /// A drag's many writes become one, unless a colleague's value came between them.
    pub fn push(&mut self, operation: Operation) {
        if let Some(Kind::Set(set)) = &operation.kind {
            let key = (operation.id.unwrap_or_default(), set.key.clone(), set.parent);
            if let Some(&index) = self.latest_sets.get(&key)
                && let Some(Kind::Set(earlier)) = &mut self.inverse[index].kind
                && earlier.expect.as_ref().is_some_and(|wrote| ValueRef(wrote).same_as(ValueRef(&set.value)))
            {
                earlier.expect = set.expect.clone();
                return;
            }
            self.latest_sets.insert(key, self.inverse.len());
        } else {
            self.latest_sets.clear();
        }
        self.inverse.push(operation);
    }
}

#[derive(Default)]
pub(super) struct History {
    stacks: [VecDeque<Step>; 2],
    last_id: StepId,
    pub in_gesture: bool,
    /// The step that the gesture's next edit joins.
    pub open: Option<StepId>,
}

impl History {
    pub fn step_for_edit(&mut self, most_steps: usize) -> StepId {
        self.stacks[Stack::Redo as usize].clear();
        let step = self.open.unwrap_or_else(|| self.start(Stack::Undo, most_steps));
        self.open = self.in_gesture.then_some(step);
        step
    }

    pub fn start(&mut self, stack: Stack, most_steps: usize) -> StepId {
        self.last_id += 1;
        let stack = &mut self.stacks[stack as usize];
        stack.push_back(Step { id: self.last_id, ..Step::default() });
        if stack.len() > most_steps {
            stack.pop_front();
        }
        self.last_id
    }

    pub fn pop(&mut self, stack: Stack) -> Option<Step> {
        self.open = None;
        self.stacks[stack as usize].pop_back()
    }

    /// Adds to a step's inverse, if the step can still be taken back.
    pub fn record(&mut self, id: StepId, operation: Operation) {
        if let Some(step) =
            self.stacks.iter_mut().flat_map(|stack| stack.iter_mut().rev()).find(|step| step.id == id)
        {
            step.push(operation);
        }
    }
}
