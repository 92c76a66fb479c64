//! A room, an owner and a relay, with one socket for forged messages and one for an honest client.

use artel_document::Document;
use artel_protocol::{ClientMessage, Hello, Manifest, Role, ServerMessage, User, client_message::Kind};
use artel_sync::{
    Client, ClientConfig, ClientOutput, Identity, Owner, OwnerConfig, OwnerOutput, Relay, Replay, Replica,
    Room, RoomConfig, RoomOutput, Writing,
};
use bytes::Bytes;
use prost::Message;

use crate::{LIMITS, document};

pub const FORGER: u32 = 1;
pub const WATCHER: u32 = 2;

/// A client that has the first state of the file, and has said hello.
pub fn client(session: u32) -> Client {
    let cached = Replica::new(Manifest::default(), document());
    let mut client = Client::new(session, ClientConfig::default(), Some(cached));
    client.connected(session, String::new());
    client
}

/// Each socket has the number of its session.
pub struct Session {
    room: Room,
    owner: Owner,
    relay: Relay,
    watcher: Client,
    now_ms: u64,
    /// What the server has sent to the watcher.
    pub heard: Vec<Bytes>,
}

impl Default for Session {
    fn default() -> Session {
        // Without blobs, all effects reach the watcher through its socket.
        let config = OwnerConfig { limits: LIMITS, inline_bytes: usize::MAX, ..OwnerConfig::default() };
        let mut session = Session {
            room: Room::new(0, RoomConfig::default()),
            owner: Owner::new(config, 1, Replay::starting_with(document(), Vec::new()), Vec::new(), 0)
                .unwrap(),
            relay: Relay::new(64),
            watcher: client(WATCHER),
            now_ms: 0,
            heard: Vec::new(),
        };
        session.forge(ClientMessage { kind: Some(Kind::Hello(Hello::default())) });
        session
    }
}

impl Session {
    /// Whatever the forger sends, the watcher must stay connected and see what the owner has.
    pub fn forge(&mut self, message: ClientMessage) -> &Document {
        self.deliver(FORGER, message);
        while self.step() {}
        assert!(self.watcher.is_online());
        assert!(self.watcher.view() == Some(self.owner.document()), "the watcher differs from the owner");
        self.owner.document()
    }

    fn deliver(&mut self, session: u32, message: ClientMessage) {
        match message.kind {
            Some(Kind::Hello(hello)) if self.room.is_closing(session.into()) => self.room.join(
                session.into(),
                Identity { session, role: Role::Edit, user: User::default() },
                &hello,
            ),
            kind => self.room.from_client(session.into(), kind, self.now_ms),
        }
    }

    /// Returns whether anything happened.
    fn step(&mut self) -> bool {
        self.now_ms += 1;
        self.owner.advance(self.now_ms);
        let presence_due = self.relay.flush(self.now_ms);
        if let Some(output) = self.watcher.poll() {
            let ClientOutput::Send(message) = output else { panic!("the watcher was disturbed: {output:?}") };
            self.deliver(WATCHER, message);
        } else if let Some(output) = self.room.poll() {
            match output {
                RoomOutput::Owner(message) => self.owner.handle(message),
                RoomOutput::Relay(message) => self.relay.handle(message),
                RoomOutput::Wake(socket) => self.write(socket),
            }
        } else if let Some(output) = self.owner.poll() {
            self.answer(output);
        } else if let Some((_, message)) = self.relay.poll() {
            self.room.from_host(message, self.now_ms);
        } else if let Some(due) = presence_due {
            self.now_ms = due;
        } else {
            return false;
        }
        true
    }

    fn write(&mut self, socket: u64) {
        loop {
            match self.room.writing(socket) {
                Writing::Message(bytes) if socket == u64::from(WATCHER) => {
                    self.watcher.receive(ServerMessage::decode(bytes.clone()).unwrap());
                    self.heard.push(bytes);
                }
                Writing::Message(_) => {}
                Writing::Last(_) => return self.room.leave(socket),
                Writing::Nothing => return,
            }
        }
    }

    /// The store takes every write and keeps nothing.
    fn answer(&mut self, output: OwnerOutput) {
        match output {
            OwnerOutput::Send { message, .. } => self.room.from_host(message, self.now_ms),
            OwnerOutput::Write { .. } => self.owner.written(Ok(()), self.now_ms),
            OwnerOutput::ReadBacklog { socket, .. } => self.owner.backlog_read(socket, Ok(Vec::new())),
            OwnerOutput::CheckLock { socket } => self.owner.lock_checked(socket, Ok(())),
            OwnerOutput::LoadOperations { socket, .. } => self.owner.operations_loaded(socket, None),
            OwnerOutput::LoadPage { page, .. } => panic!("page {page} was dropped with no checkpoint"),
            OwnerOutput::Checkpoint { .. } => self.owner.checkpointed(None, self.now_ms),
        }
    }
}
