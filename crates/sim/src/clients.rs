//! The clients and their driver.

use std::collections::BTreeMap;

use artel_document::{Document, Id, Partition, Reason};
use artel_protocol::{
    Entry, Manifest, Operations, Role, ServerMessage, client_message, server_message, submit::Body,
};
use artel_sync::{Client, ClientOutput, Replica, StoredBatch};
use bytes::Bytes;
use prost::Message;
use rand::RngExt;
use serde_json::{Value as Json, json};

use crate::{
    Action, Event, World, action::encode_props, network::Wire, setup::pick, trace, workload, world::Move,
};

pub(crate) enum ClientJob {
    LoadCheckpoint(Manifest),
    LoadPage(Id, Manifest),
    LoadEntry(Bytes),
    Upload { session: u32, batch: u64, operations: Bytes },
}

impl ClientJob {
    fn outlives_connection(&self) -> bool {
        matches!(self, ClientJob::Upload { .. } | ClientJob::LoadPage(..))
    }
}

pub(crate) struct Person {
    pub client: Client,
    pub session: u32,
    /// The present connection, and the session that it is for.
    pub socket: Option<(u64, u32)>,
    pub offline_until: u64,
    pub changed: bool,
    pub refused: Vec<(Id, Reason)>,
    /// The view as the trace last gave it.
    pub traced_view: BTreeMap<String, Json>,
    jobs: Vec<ClientJob>,
    flush_at: Option<u64>,
}

impl Person {
    pub fn is_settled(&self, now: u64) -> bool {
        let own_socket = self.socket.is_some_and(|(_, session)| session == self.session);
        self.offline_until > now
            || (own_socket && self.jobs.is_empty() && self.client.is_online() && self.client.unsaved() == 0)
    }
}

impl World {
    pub fn client(&mut self, person: usize) -> &mut Client {
        &mut self.people[person].client
    }

    pub fn view(&mut self, person: usize) -> &Document {
        self.client(person).view().expect("the file has loaded")
    }

    /// What this client has been told was refused.
    pub fn refused(&self, person: usize) -> &[(Id, Reason)] {
        &self.people[person].refused
    }

    /// Returns the last object that the edit created.
    pub fn edit(&mut self, person: usize, actions: &[Action]) -> Option<Id> {
        let created =
            self.client(person).edit(|draft| actions.iter().filter_map(|action| action.run(draft)).last());
        self.edited(person, actions);
        created.expect("the file has loaded")
    }

    pub fn undo(&mut self, person: usize) {
        self.tally.count(Event::Undo);
        self.client(person).undo();
        self.after_input(person, true, || json!({"do": "undo"}));
    }

    pub fn redo(&mut self, person: usize) {
        self.tally.count(Event::Redo);
        self.client(person).redo();
        self.after_input(person, true, || json!({"do": "redo"}));
    }

    pub fn want_page(&mut self, person: usize, page: Id) {
        self.client(person).want_page(page);
        self.after_input(person, true, || json!({"do": "wantPage", "page": page.to_string()}));
    }

    pub fn set_presence(&mut self, person: usize, props: &Json) {
        self.client(person).presence.set(encode_props(props));
        self.flush(person);
    }

    pub(crate) fn act(&mut self, person: usize) {
        match self.random.random_range(0..100) {
            0..10 => (0..self.random.random_range(1..3)).for_each(|_| self.undo(person)),
            10..16 => self.redo(person),
            16..22 => {
                let open = self.random.random_bool(0.4);
                self.client(person).gesture(open);
                self.after_input(person, false, || json!({"do": "gesture", "open": open}));
            }
            22..26 => {
                let (x, page) = (self.now % 100, self.now % 2);
                let states = [
                    json!({"cursor": {"x": x, "y": 0}}),
                    json!({"page": page}),
                    json!({"selection": self.now}),
                ];
                let state = pick(&mut self.random, &states);
                self.set_presence(person, &state);
            }
            26..30 => {
                let pages = self.oracle.latest().children(Id::ROOT);
                let page = pick(&mut self.random, pages);
                self.want_page(person, page);
            }
            _ => {
                let (random, client) = (&mut self.random, &mut self.people[person].client);
                if let Some(actions) = client.edit(|draft| workload::edit(random, draft)) {
                    self.edited(person, &actions);
                }
            }
        }
    }

    fn edited(&mut self, person: usize, actions: &[Action]) {
        self.tally.count(Event::Edit);
        let client = &self.people[person].client;
        let absent = |action: &Action| match action {
            Action::Create { parent: page, .. }
            | Action::Move { parent: page, .. }
            | Action::Delete { id: page } => {
                client.confirmed().is_some_and(|replica| replica.document.is_absent(*page))
            }
            _ => false,
        };
        self.tally.count_if(actions.iter().any(absent), Event::EditedAbsentPage);
        self.after_input(
            person,
            true,
            || json!({"do": "edit", "actions": Json::from_iter(actions.iter().map(Action::to_json))}),
        );
    }

    pub(crate) fn new_person(&mut self, cached: Option<Replica>) -> Person {
        let session = self.next_number();
        if let Some(lines) = &mut self.trace {
            lines.push(trace::start(session, &self.setup.client, cached.as_ref()).to_string());
        }
        Person {
            client: Client::new(session, self.setup.client, cached),
            session,
            socket: None,
            offline_until: 0,
            changed: true,
            refused: Vec::new(),
            traced_view: BTreeMap::new(),
            jobs: Vec::new(),
            flush_at: None,
        }
    }

    pub(crate) fn adopt(&mut self, person: usize, batches: Vec<StoredBatch>) {
        let line = self.trace.as_ref().map(|_| trace::adopt(&batches));
        self.client(person).adopt(batches);
        self.after_input(person, true, || line.unwrap_or_default());
    }

    pub(crate) fn client_moves(&self, moves: &mut Vec<Move>) {
        for (index, person) in
            self.people.iter().enumerate().filter(|(_, person)| person.offline_until <= self.now)
        {
            moves.extend(person.socket.is_none().then_some(Move::Connect(index)));
            moves.extend((!person.jobs.is_empty()).then_some(Move::ClientJob(index)));
        }
    }

    pub(crate) fn wake_clients(&mut self) {
        for person in 0..self.people.len() {
            if self.people[person].flush_at.is_some_and(|at| at <= self.now) {
                self.flush(person);
            }
        }
    }

    pub(crate) fn connect(&mut self, person: usize) {
        let (socket, session) = (self.next_number().into(), self.client(person).session_to_connect());
        let demoted = self.random.random_bool(self.setup.fault_rate / 4.0);
        let role = if demoted { Role::View } else { Role::Edit };
        let gateway = self.random.random_range(0..self.gateways.len());
        self.wires.push(Wire::new(socket, gateway, person, session, role));
        self.people[person].socket = Some((socket, session));
        self.say_hello(person, session);
    }

    fn say_hello(&mut self, person: usize, session: u32) {
        self.client(person).connected(session, "token".into());
        self.after_input(person, false, || json!({"do": "connected", "session": session, "token": "token"}));
    }

    /// The client gives its socket up. The gateway learns of it once it has read what was sent.
    pub(crate) fn hang_up(&mut self, person: usize) {
        self.forget_socket(person);
        self.client(person).disconnected();
        self.after_input(person, false, || json!({"do": "disconnected"}));
    }

    fn forget_socket(&mut self, person: usize) {
        self.people[person].socket = None;
        self.people[person].jobs.retain(|job| job.outlives_connection());
        self.wires.iter_mut().for_each(|wire| _ = wire.person.take_if(|&mut other| other == person));
    }

    pub(crate) fn receive(&mut self, person: usize, bytes: Bytes) {
        let message = ServerMessage::decode(bytes.clone()).expect("the server's message decodes");
        let client = &mut self.people[person].client;
        match &message.kind {
            Some(server_message::Kind::Welcome(welcome)) => {
                let (mark, reloads) = (client.confirmed().map(|replica| replica.mark), welcome.reload);
                self.tally.count_if(!reloads && mark != welcome.head, Event::CatchUp);
                self.tally.count_if(reloads && client.unsaved() > 0, Event::Reload);
                self.tally.count_if(
                    reloads && mark.is_some_and(|mark| !self.oracle.has_saved(mark)),
                    Event::LostHistory,
                );
            }
            Some(server_message::Kind::Backlog(backlog)) => {
                self.tally.count_if(backlog.gone, Event::BacklogGone)
            }
            _ => {}
        }
        let changes = !matches!(message.kind, Some(server_message::Kind::Presence(_)));
        client.receive(message);
        self.after_input(person, changes, || json!({"do": "receive", "message": hex::encode(bytes)}));
    }

    pub(crate) fn run_client_job(&mut self, person: usize) {
        let jobs = &mut self.people[person].jobs;
        match jobs.swap_remove(self.random.random_range(0..jobs.len())) {
            ClientJob::LoadCheckpoint(manifest) => {
                let pages =
                    self.storage.open(&manifest, |partition| partition == Partition::Pages).take_document();
                self.client(person).checkpoint_loaded(pages);
                self.after_input(person, true, || json!({"do": "checkpointLoaded"}));
            }
            ClientJob::LoadPage(page, manifest) => {
                self.tally.count(Event::ClientLoadedPage);
                let (seq, read) = (manifest.seq(), !self.random.random_bool(self.setup.storage_failure_rate));
                let content =
                    read.then(|| self.storage.open(&manifest, |partition| partition.page() == Some(page)));
                self.client(person).page_loaded(page, seq, content.map(|mut replay| replay.take_document()));
                let line =
                    || json!({"do": "pageLoaded", "page": page.to_string(), "checkpoint": seq, "read": read});
                self.after_input(person, true, line);
            }
            ClientJob::LoadEntry(hash) => {
                self.tally.count(Event::EntryBlob);
                let content = self.storage.blob(&hash);
                self.client(person)
                    .entry_loaded(Entry::decode(content.clone()).expect("a blob holds its entry"));
                self.after_input(
                    person,
                    true,
                    || json!({"do": "entryLoaded", "entry": hex::encode(content)}),
                );
            }
            ClientJob::Upload { session, batch, operations } => {
                self.tally.count(Event::BatchBlob);
                let fits = operations.len() as u64 <= self.setup.owner.limits.batch_bytes;
                let hash = fits.then(|| self.storage.put(operations));
                self.client(person).uploaded(session, batch, hash.clone());
                let line = || json!({"do": "uploaded", "session": session, "batch": batch, "hash": hash.map(hex::encode)});
                self.after_input(person, false, line);
            }
        }
    }

    fn after_input(&mut self, person: usize, may_change_view: bool, line: impl FnOnce() -> Json) {
        self.people[person].changed |= may_change_view;
        self.take_outputs(person, line);
        self.flush(person);
    }

    fn flush(&mut self, person: usize) {
        let now = self.now;
        self.people[person].flush_at = self.client(person).flush(now);
        self.take_outputs(person, || json!({"do": "flush", "now": now}));
    }

    fn take_outputs(&mut self, person: usize, line: impl FnOnce() -> Json) {
        let outputs: Vec<_> = std::iter::from_fn(|| self.client(person).poll()).collect();
        if let Some(lines) = &mut self.trace {
            lines.push(trace::step(line(), &outputs, &mut self.people[person]).to_string());
        }
        for output in outputs {
            match output {
                ClientOutput::Send(message) => {
                    let Some((socket, session)) = self.people[person].socket else { continue };
                    if let Some(client_message::Kind::Submit(submit)) = &message.kind
                        && let Some(Body::Operations(operations)) = &submit.body
                    {
                        self.oracle.sent((session, submit.batch), operations.list.clone(), &mut self.tally);
                    }
                    let wire = self.wires.iter_mut().find(|wire| wire.socket == socket);
                    wire.expect("a connected client has a wire").up.push_back(message);
                }
                ClientOutput::LoadCheckpoint(manifest) => {
                    self.people[person].jobs.push(ClientJob::LoadCheckpoint(manifest))
                }
                ClientOutput::LoadPage { page, checkpoint } => {
                    self.people[person].jobs.push(ClientJob::LoadPage(page, checkpoint))
                }
                ClientOutput::LoadEntry(hash) => self.people[person].jobs.push(ClientJob::LoadEntry(hash)),
                ClientOutput::Upload { session, batch, operations } => {
                    let list = Operations::decode(operations.clone()).expect("an upload decodes").list;
                    self.oracle.sent((session, batch), list, &mut self.tally);
                    self.people[person].jobs.push(ClientJob::Upload { session, batch, operations });
                }
                ClientOutput::Reconnect => self.forget_socket(person),
                ClientOutput::Rejoin => {
                    self.tally.count(Event::Rejoined);
                    self.people[person].jobs.retain(ClientJob::outlives_connection);
                    self.people[person]
                        .socket
                        .into_iter()
                        .for_each(|(_, session)| self.say_hello(person, session));
                }
                ClientOutput::Goodbye(goodbye) => {
                    assert_ne!(goodbye.advice(), artel_protocol::Advice::Stop, "{}", goodbye.cause);
                    self.tally.count_if(goodbye.cause.contains("too far behind"), Event::SlowReader);
                    self.forget_socket(person);
                }
                ClientOutput::Saved { session, batch, refused } => {
                    self.oracle.told_saved((session, batch), &refused);
                    self.people[person].refused.extend(refused);
                }
                ClientOutput::Rewound => panic!("a client was told that saved changes are lost"),
            }
        }
    }
}
