//! Turns batches into entries: each at most once, in its session's order, and no faster than they are saved.

use artel_document::{Edit, Limits, Outcome, Reason};
use artel_protocol::{
    Advice, Credit, Entry, FORMAT_VERSION, Operation, Refusal, SocketId, Submit, operation, submit::Body,
    to_gateway,
};

use super::Owner;
use crate::{NUMBER_LIMIT, credit_for};

/// Moving or deleting costs as much as the subtree, which in a file smaller than this is still quick.
const LARGE_FILE_OBJECTS: usize = 2_000;
const LARGE_BATCH_OPERATIONS: usize = 200;

impl Owner {
    pub(super) fn queue(&mut self, socket: SocketId, submit: Submit) {
        let Some(member) = self.members.get_mut(&socket) else { return self.dismiss_stranger(socket) };
        if member.head.is_none() {
            return self.dismiss(socket, Advice::Stop, "a batch came before the welcome");
        }
        member.waiting.push_back(submit);
        if member.waiting.len() == 1 {
            self.ready.push_back(socket);
        }
    }

    /// Whether the next [`Owner::advance`] may take long enough to hold up other files on its thread.
    pub fn has_slow_work(&self) -> bool {
        let structural = |operation: &Operation| {
            matches!(
                operation.kind,
                Some(operation::Kind::Move(_) | operation::Kind::Delete(_) | operation::Kind::Erase(_))
            )
        };
        let mut waiting =
            self.ready.iter().filter_map(|socket| self.members.get(socket)).flat_map(|m| &m.waiting);
        self.upload.is_some()
            || waiting.any(|submit| match &submit.body {
                Some(Body::Operations(operations)) => {
                    operations.list.len() > LARGE_BATCH_OPERATIONS
                        || (self.document.len() > LARGE_FILE_OBJECTS
                            && operations.list.iter().any(structural))
                }
                _ => false,
            })
    }

    pub(super) fn run_waiting(&mut self, now_ms: u64) {
        self.forget_abandoned_upload();
        let mut passed_over = 0;
        while passed_over < self.ready.len() && self.saving.bytes < self.config.unsaved_bytes && !self.closing
        {
            let Some(socket) = self.ready.pop_front() else { break };
            passed_over = if self.run_next(socket, now_ms) { 0 } else { passed_over + 1 };
            if self.members.get(&socket).is_some_and(|member| !member.waiting.is_empty()) {
                self.ready.push_back(socket);
            }
        }
    }

    /// False if the member's next batch has to wait for an upload or a page.
    fn run_next(&mut self, socket: SocketId, now_ms: u64) -> bool {
        let Some(member) = self.members.get_mut(&socket) else { return true };
        let Some(submit) = member.waiting.pop_front() else { return true };
        let (join, may_edit) = (member.join, member.may_edit());
        let last = self.saving.last_batch(join.session).unwrap_or(self.announced.last_batch(join.session));
        if submit.batch <= last {
            self.give_credit(socket, &submit);
            return true;
        }
        let expected = join.oldest_unsaved.max(last + 1);
        if submit.batch != expected || expected >= NUMBER_LIMIT {
            self.dismiss(
                socket,
                Advice::Stop,
                format!("batch {} came where {expected} was due", submit.batch),
            );
            return true;
        }
        let outcome = match &submit.body {
            _ if !may_edit => Some(refuse_all(Reason::ReadOnly)),
            Some(Body::Operations(operations)) => self.run(socket, &operations.list, now_ms),
            Some(Body::TooLarge(_)) => Some(refuse_all(Reason::BatchLimit)),
            None => Some(refuse_all(Reason::Invalid)),
            Some(Body::Blob(hash)) => self.run_upload(socket, hash, now_ms),
        };
        let Some(outcome) = outcome else {
            self.members.entry(socket).and_modify(|member| member.waiting.push_front(submit));
            return false;
        };
        self.note_changes(&outcome.effects, self.saving.sequenced() + 1, now_ms);
        let entry = Entry {
            version: FORMAT_VERSION,
            lock: self.lock,
            seq: self.saving.sequenced() + 1,
            session: join.session,
            batch: submit.batch,
            confirmed: submit.confirmed.min(submit.batch - 1),
            effects: outcome.effects,
            refusals: outcome.refusals,
            blob: Default::default(),
        };
        self.saving.push(entry, self.config.inline_bytes);
        self.give_credit(socket, &submit);
        true
    }

    /// `None` until the pages that they need have been loaded.
    pub(super) fn run(&mut self, socket: SocketId, operations: &[Operation], now_ms: u64) -> Option<Outcome> {
        let is_server = self.members.get(&socket).is_some_and(|member| member.join.is_server);
        if !is_server && operations.iter().any(is_for_server) {
            return Some(refuse_all(Reason::Invalid));
        }
        let file_bytes = self.config.limits.file_bytes.saturating_sub(self.residence.absent_bytes());
        let limits = Limits { file_bytes, ..self.config.limits };
        self.has_pages_for(socket, operations, now_ms)
            .then(|| Edit::new(&mut self.document, &limits).run(operations))
    }

    fn give_credit(&mut self, socket: SocketId, submit: &Submit) {
        let Some(member) = self.members.get_mut(&socket) else { return };
        member.credit += credit_for(submit);
        if member.credit >= member.join.credit_bytes / 4 {
            let credit = Credit { socket: socket.socket, bytes: std::mem::take(&mut member.credit) };
            self.send(socket.gateway, to_gateway::Kind::Credit(credit));
        }
    }
}

fn is_for_server(operation: &Operation) -> bool {
    use operation::Kind::{Erase, Expect, PlaceAttic};
    matches!(operation.kind, Some(Expect(_) | Erase(_) | PlaceAttic(_)))
}

pub(super) fn refuse_all(reason: Reason) -> Outcome {
    Outcome {
        refusals: vec![Refusal { first: 0, count: u32::MAX, reason: reason.into() }],
        ..Outcome::default()
    }
}
