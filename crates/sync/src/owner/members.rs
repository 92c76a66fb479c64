//! Welcomes sockets and catches them up.

use std::collections::VecDeque;

use artel_protocol::{
    Advice, Backlog, Direct, Dismiss, Entry, Goodbye, Join, Role, SocketId, Submit, WIRE_VERSION, Welcome,
    server_message, to_gateway,
};

use super::{Owner, OwnerOutput, StorageError};

pub(super) struct Member {
    pub join: Join,
    /// The head in its welcome. `None` until then.
    pub head: Option<u64>,
    pub waiting: VecDeque<Submit>,
    /// Taken in, and not yet reported to the gateway.
    pub credit: u64,
    reading_backlog: bool,
}

impl Member {
    pub fn may_edit(&self) -> bool {
        self.join.role() == Role::Edit
    }
}

impl Owner {
    pub(super) fn join(&mut self, socket: SocketId, join: Join) {
        self.remove_member(socket);
        if let Some(&older) = self.sockets_by_session.get(&join.session) {
            self.dismiss(older, Advice::Retry, "this session has connected again");
        }
        if self.members.len() >= self.config.people {
            let cause = format!("the file has reached its limit of {} people", self.config.people);
            return self.dismiss(socket, Advice::Stop, cause);
        }
        let member = Member { join, head: None, waiting: VecDeque::new(), credit: 0, reading_backlog: false };
        self.upkeep.joined(member.may_edit());
        self.members.insert(socket, member);
        self.sockets_by_session.insert(join.session, socket);
        *self.gateways.entry(socket.gateway).or_default() += 1;
        // A client that knows more than the owner may have it from this owner's successor. It must not
        // be sent back to an older file unless that is the true one.
        match join.mark.is_some_and(|mark| !self.announced.contains(mark)) || self.is_rewound(&join) {
            true => self.outputs.push_back(OwnerOutput::CheckLock { socket }),
            false => self.welcome(socket),
        }
    }

    pub fn lock_checked(&mut self, socket: SocketId, result: Result<(), StorageError>) {
        match result {
            Ok(()) => self.welcome(socket),
            Err(StorageError::Fenced) => self.fence(),
            Err(StorageError::Failed) => self.dismiss(socket, Advice::Retry, "the journal cannot be read"),
        }
    }

    fn is_rewound(&self, join: &Join) -> bool {
        join.oldest_unsaved > self.announced.last_batch(join.session) + 1
    }

    fn welcome(&mut self, socket: SocketId) {
        let head = self.announced.mark;
        let Some(member) = self.members.get_mut(&socket) else { return };
        member.head = Some(head.seq);
        let join = member.join;
        let resumed = join.mark.filter(|&mark| self.announced.contains(mark));
        let start = resumed.or(self.upkeep.checkpoint.mark).unwrap_or_default().seq;
        let welcome = Welcome {
            version: WIRE_VERSION,
            lock: self.lock,
            head: Some(head),
            saved: self.saving.reported.saved,
            checkpoint: Some(self.upkeep.checkpoint.clone()),
            reload: resumed.is_none(),
            last_batch: self.announced.last_batch(join.session),
            refused: self.announced.refused(join.session).to_vec(),
            rewound: self.is_rewound(&join),
            role: join.role,
            inline_bytes: self.config.inline_bytes.try_into().unwrap_or(u32::MAX),
            presence_bytes: self.config.presence_bytes.try_into().unwrap_or(u32::MAX),
            storage_failing: self.saving.reported.failing,
        };
        let message = server_message::Kind::Welcome(welcome).to_bytes();
        self.send(socket.gateway, to_gateway::Kind::Welcome(Direct { socket: socket.socket, message }));
        if start < head.seq {
            self.fetch(socket, start);
        }
    }

    pub(super) fn fetch(&mut self, socket: SocketId, after: u64) {
        let Some(member) = self.members.get_mut(&socket) else { return self.dismiss_stranger(socket) };
        let Some(head) = member.head.filter(|&head| after < head && !member.reading_backlog) else {
            return self.dismiss(socket, Advice::Stop, "a fetch came out of turn");
        };
        member.reading_backlog = true;
        match after < self.saving.retired {
            true => {
                let through = head.min(self.saving.retired);
                self.outputs.push_back(OwnerOutput::ReadBacklog { socket, after, through });
            }
            false => self.backlog_read(socket, Ok(self.saving.page(after, head, self.config.inline_bytes))),
        }
    }

    /// No entries means that the journal has been trimmed past them.
    pub fn backlog_read(&mut self, socket: SocketId, entries: Result<Vec<Entry>, StorageError>) {
        let Some(member) = self.members.get_mut(&socket) else { return };
        member.reading_backlog = false;
        // Entries that cannot be read may lie behind the checkpoint, so the client starts from there.
        let entries = entries.unwrap_or_default();
        let message = server_message::Kind::Backlog(Backlog { gone: entries.is_empty(), entries }).to_bytes();
        self.send(socket.gateway, to_gateway::Kind::Backlog(Direct { socket: socket.socket, message }));
    }

    /// The socket was welcomed by an earlier owner, or has been dismissed already.
    pub(super) fn dismiss_stranger(&mut self, socket: SocketId) {
        self.dismiss(socket, Advice::Retry, "the file has been opened anew");
    }

    pub(super) fn dismiss(&mut self, socket: SocketId, advice: Advice, cause: impl Into<String>) {
        self.remove_member(socket);
        let dismiss = Dismiss { socket: socket.socket, goodbye: Some(Goodbye::new(advice, cause)) };
        self.send(socket.gateway, to_gateway::Kind::Dismiss(dismiss));
    }

    pub(super) fn remove_member(&mut self, socket: SocketId) {
        let Some(member) = self.members.remove(&socket) else { return };
        self.upkeep.left(member.may_edit());
        self.sockets_by_session.remove(&member.join.session);
        self.ready.retain(|&other| other != socket);
        self.gateways.retain(|&gateway, members| {
            *members -= usize::from(gateway == socket.gateway);
            *members > 0
        });
    }
}
