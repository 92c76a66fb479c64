//! The client: a confirmed document, an outbox on top of it, and undo.
//!
//! This is the reference that the SDK is held to, so it prefers the plain way to the quick one: its view
//! is a copy of the confirmed document with the outbox replayed.

mod history;
mod outbox;
mod pages;
mod presence;
mod receive;
mod replica;
mod send;

use std::collections::{BTreeSet, VecDeque};

use artel_document::{Document, Edit, Id, Limits, Reason};
use artel_protocol::{ClientMessage, Goodbye, Hello, Manifest, Operation, WIRE_VERSION, client_message};
use bytes::Bytes;

use self::{
    history::{History, Stack, StepId},
    outbox::{Outbox, Upload},
    receive::Stream,
};
pub use self::{outbox::StoredBatch, presence::Presence, replica::Replica};
use crate::draft::{Draft, Drafted};

#[derive(Debug, Clone, Copy)]
pub struct ClientConfig {
    /// Edits join a batch up to this weight, which is about its size in bytes.
    pub batch_weight: usize,
    /// The most that is sent and not yet saved. One batch may always go.
    pub window_batches: usize,
    pub window_weight: usize,
    pub send_interval_ms: u64,
    pub undo_steps: usize,
    /// Entries that may wait behind a download. Past this the client connects again.
    pub waiting_entries: usize,
}

impl Default for ClientConfig {
    fn default() -> ClientConfig {
        ClientConfig {
            batch_weight: 128 << 10,
            window_batches: 64,
            window_weight: 1 << 20,
            send_interval_ms: 50,
            undo_steps: 200,
            waiting_entries: 100_000,
        }
    }
}

/// What the driver is to do or to report. It drops the loads of a connection that has ended.
#[derive(Debug, Clone, PartialEq)]
pub enum ClientOutput {
    Send(ClientMessage),
    /// Load its page objects. Answered by [`Client::checkpoint_loaded`].
    LoadCheckpoint(Manifest),
    /// Load a page's content. Answered by [`Client::page_loaded`], with or without a connection.
    LoadPage {
        page: Id,
        checkpoint: Manifest,
    },
    /// The hash of a blob. Answered by [`Client::entry_loaded`].
    LoadEntry(Bytes),
    /// Answered by [`Client::uploaded`], on whichever connection.
    Upload {
        session: u32,
        batch: u64,
        operations: Bytes,
    },
    /// The client has left this connection. Close it and make another.
    Reconnect,
    /// The client has left this connection, but the socket can stay: call [`Client::connected`] again.
    Rejoin,
    /// The server has ended this connection.
    Goodbye(Goodbye),
    Saved {
        session: u32,
        batch: u64,
        refused: Vec<(Id, Reason)>,
    },
    /// The file has lost changes that were saved: it was restored from a backup.
    Rewound,
}

struct Connection {
    session: u32,
    /// `None` until the welcome.
    stream: Option<Stream>,
}

pub struct Client {
    config: ClientConfig,
    session: u32,
    next_counter: u32,
    confirmed: Option<Replica>,
    /// `None` when it has to be made again.
    view: Option<Document>,
    /// The confirmed document cannot be caught up, so the next hello asks for a checkpoint.
    must_reload: bool,
    wanted: BTreeSet<Id>,
    outbox: Outbox,
    history: History,
    connection: Option<Connection>,
    next_send_at: u64,
    pub presence: Presence,
    outputs: VecDeque<ClientOutput>,
}

impl Client {
    /// `session` must be new. `cached` is what an earlier client knew of the file.
    pub fn new(session: u32, config: ClientConfig, cached: Option<Replica>) -> Client {
        Client {
            config,
            session,
            next_counter: 1,
            confirmed: cached.map(|cached| Replica { loading: BTreeSet::new(), ..cached }),
            wanted: BTreeSet::new(),
            view: None,
            must_reload: false,
            outbox: Outbox::default(),
            history: History::default(),
            connection: None,
            next_send_at: 0,
            presence: Presence::default(),
            outputs: VecDeque::new(),
        }
    }

    pub fn poll(&mut self) -> Option<ClientOutput> {
        self.outputs.pop_front()
    }

    pub fn confirmed(&self) -> Option<&Replica> {
        self.confirmed.as_ref()
    }

    /// What the user sees. `None` until the file has loaded.
    pub fn view(&mut self) -> Option<&Document> {
        if self.view.is_none() {
            let mut view = self.confirmed.as_ref()?.document.clone();
            for operation in self.pending() {
                Edit::new(&mut view, &Limits::NONE).run(std::slice::from_ref(operation));
            }
            self.view = Some(view);
        }
        self.view.as_ref()
    }

    /// What the view has on top of the confirmed document.
    pub fn pending(&self) -> impl Iterator<Item = &Operation> {
        self.outbox.unacknowledged().flat_map(|batch| batch.operations())
    }

    pub fn unsaved(&self) -> usize {
        self.outbox.batches.len()
    }

    /// The outbox, to be kept for the next client.
    pub fn stored(&self) -> Vec<StoredBatch> {
        self.outbox.batches.iter().map(|batch| batch.stored()).collect()
    }

    /// Takes over what a closed client left unsaved.
    pub fn adopt(&mut self, batches: Vec<StoredBatch>) {
        batches.into_iter().for_each(|batch| self.outbox.adopt(batch));
        self.view = None;
        self.advance();
    }

    /// One undo step, or part of the open gesture. `None` until the file has loaded.
    pub fn edit<T>(&mut self, actions: impl FnOnce(&mut Draft<'_>) -> T) -> Option<T> {
        self.view()?;
        let mut draft = Draft::new(self.view.as_mut()?, self.session, self.next_counter);
        let result = actions(&mut draft);
        let operations;
        (operations, self.next_counter) = draft.into_parts();
        if !operations.is_empty() {
            let step = self.history.step_for_edit(self.config.undo_steps);
            self.enqueue(step, operations);
        }
        Some(result)
    }

    /// Edits between `gesture(true)` and `gesture(false)` are one undo step.
    pub fn gesture(&mut self, open: bool) {
        (self.history.in_gesture, self.history.open) = (open, None);
    }

    pub fn undo(&mut self) {
        self.take_back(Stack::Undo, Stack::Redo);
    }

    pub fn redo(&mut self) {
        self.take_back(Stack::Redo, Stack::Undo);
    }

    /// A step that turns out to have nothing left to revert still moves to the other stack, so that
    /// undos and redos pair up.
    fn take_back(&mut self, from: Stack, to: Stack) {
        let Some(Replica { document, .. }) = &self.confirmed else { return };
        let Some(mut step) = self.history.pop(from) else { return };
        // What such a delete takes is not known yet, so it has no inverse. But neither has it been sent.
        let withdrawn = self.outbox.withdraw_incomplete_deletes(step.id);
        let mut view = document.clone();
        for batch in &self.outbox.batches {
            let inverse =
                batch.ack.as_ref().map_or_else(|| batch.replay(&mut view, &[]), |ack| ack.inverse.clone());
            for (id, operation) in inverse {
                if id == step.id {
                    step.push(operation);
                }
            }
        }
        let mut draft = Draft::new(self.view.insert(view), self.session, self.next_counter);
        step.inverse.into_iter().rev().for_each(|operation| draft.run(operation));
        let (operations, _) = draft.into_parts();
        let step = self.history.start(to, self.config.undo_steps);
        withdrawn.into_iter().rev().for_each(|delete| self.history.record(step, delete));
        if !operations.is_empty() {
            self.enqueue(step, operations);
        }
    }

    fn enqueue(&mut self, step: StepId, operations: Vec<Drafted>) {
        self.want_pages_of(operations.iter().map(|drafted| &drafted.operation));
        self.outbox.push(self.session, step, operations, self.config.batch_weight);
        self.complete_deletes();
        self.request_pages();
    }

    /// The session to get a token for. Adopted batches are sent under the session that made them.
    pub fn session_to_connect(&self) -> u32 {
        self.outbox.batches.front().map_or(self.session, |batch| batch.session)
    }

    /// A socket is open, and `token` is for `session`.
    pub fn connected(&mut self, session: u32, token: String) {
        self.disconnected();
        self.connection = Some(Connection { session, stream: None });
        let next = (session == self.session).then_some(self.outbox.last_number + 1);
        self.send(client_message::Kind::Hello(Hello {
            version: WIRE_VERSION,
            token,
            mark: self.confirmed.as_ref().filter(|_| !self.must_reload).map(|replica| replica.mark),
            oldest_unsaved: self.outbox.oldest_unsaved(session).or(next).unwrap_or_default(),
        }));
    }

    pub fn disconnected(&mut self) {
        self.connection = None;
        self.presence.disconnected();
        for batch in self.outbox.batches.iter_mut().filter(|batch| batch.in_flight) {
            // The server may have lost the blob, which would end every connection the same way.
            (batch.in_flight, batch.upload) = (false, Upload::None);
        }
    }

    /// Connected and caught up.
    pub fn is_online(&self) -> bool {
        self.stream().is_some_and(|stream| stream.caught_up)
    }

    pub fn is_storage_failing(&self) -> bool {
        self.stream().is_some_and(|stream| stream.welcome.storage_failing)
    }

    fn stream(&self) -> Option<&Stream> {
        self.connection.as_ref()?.stream.as_ref()
    }

    fn send(&mut self, kind: client_message::Kind) {
        self.outputs.push_back(ClientOutput::Send(ClientMessage { kind: Some(kind) }));
    }

    fn reconnect(&mut self) {
        self.disconnected();
        self.outputs.push_back(ClientOutput::Reconnect);
    }
}
