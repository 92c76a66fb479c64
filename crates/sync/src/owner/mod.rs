//! The owner of one file: it orders batches, has them journaled, and tells the gateways.

mod intake;
mod members;
mod saving;
mod upkeep;
mod uploads;

use std::collections::{BTreeMap, VecDeque};

use artel_document::{Damaged, Document, Hash, Limits};
use artel_protocol::{
    Advice, Entry, Goodbye, Manifest, SocketId, ToGateway, ToOwner, to_gateway, to_owner::Kind,
};
use bytes::Bytes;

pub use self::uploads::decode_operations;
use self::{members::Member, saving::Saving, upkeep::Upkeep};
use crate::{Replay, ledger::Ledger};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Broadcast {
    /// Nobody hears of a batch before the journal has it.
    Saved,
    /// Effects go out at once, and the journal is written every `early_write_ms`.
    Early,
}

#[derive(Debug, Clone, Copy)]
pub struct OwnerConfig {
    pub limits: Limits,
    pub broadcast: Broadcast,
    pub early_write_ms: u64,
    /// Larger batches and entries travel as blobs. It is also the size of a journal write and of a backlog.
    pub inline_bytes: usize,
    /// With this much unsaved, batches wait.
    pub unsaved_bytes: usize,
    pub people: usize,
    pub presence_bytes: usize,
    /// A checkpoint is taken this long after the first change that none covers,
    pub checkpoint_ms: u64,
    /// or when such changes have reached this size.
    pub checkpoint_bytes: u64,
    /// A file that nobody has open for this long is unloaded.
    pub idle_ms: u64,
}

impl Default for OwnerConfig {
    fn default() -> OwnerConfig {
        OwnerConfig {
            limits: Limits::default(),
            broadcast: Broadcast::Saved,
            early_write_ms: 500,
            inline_bytes: 256 << 10,
            unsaved_bytes: 4 << 20,
            people: 2_000,
            presence_bytes: 16 << 10,
            checkpoint_ms: 600_000,
            checkpoint_bytes: 4 << 20,
            idle_ms: 60_000,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum OwnerOutput {
    Send {
        gateway: u32,
        message: ToGateway,
    },
    /// Store the blobs, then append the entries. Answered by [`Owner::written`].
    Write {
        blobs: Vec<Bytes>,
        entries: Vec<Entry>,
    },
    /// Read about `inline_bytes` of the journal. Answered by [`Owner::backlog_read`].
    ReadBacklog {
        socket: SocketId,
        after: u64,
        through: u64,
    },
    /// Ask the journal whether this is still the owner. Answered by [`Owner::lock_checked`].
    CheckLock {
        socket: SocketId,
    },
    /// Answered by [`Owner::operations_loaded`].
    LoadOperations {
        socket: SocketId,
        hash: Hash,
    },
    /// Publish a checkpoint of the saved entries. Answered by [`Owner::checkpointed`].
    Checkpoint {
        through: u64,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StorageError {
    /// Another owner has the lock.
    Fenced,
    /// It may work later, and a write may even have happened.
    Failed,
}

pub struct Owner {
    config: OwnerConfig,
    lock: u64,
    /// With every sequenced entry.
    document: Document,
    /// With the entries that the gateways have been told.
    announced: Ledger,
    members: BTreeMap<SocketId, Member>,
    sockets_by_session: BTreeMap<u32, SocketId>,
    /// How many members each gateway has.
    gateways: BTreeMap<u32, usize>,
    /// Members with a batch to run, served in turn.
    ready: VecDeque<SocketId>,
    /// Whose upload is in memory or on its way there. One at a time bounds that memory.
    upload: Option<uploads::Upload>,
    saving: Saving,
    upkeep: Upkeep,
    closing: bool,
    fenced: bool,
    outputs: VecDeque<OwnerOutput>,
}

impl Owner {
    /// `loaded` must hold the whole file, read after `lock` was written to the journal.
    pub fn new(config: OwnerConfig, lock: u64, loaded: Replay, now_ms: u64) -> Result<Owner, Damaged> {
        loaded.document.check()?;
        Ok(Owner {
            config,
            lock,
            document: loaded.document,
            saving: Saving::new(loaded.ledger.mark.seq),
            announced: loaded.ledger,
            members: BTreeMap::new(),
            sockets_by_session: BTreeMap::new(),
            gateways: BTreeMap::new(),
            ready: VecDeque::new(),
            upload: None,
            upkeep: Upkeep::new(loaded.base, loaded.tail_bytes, now_ms),
            closing: false,
            fenced: false,
            outputs: VecDeque::new(),
        })
    }

    pub fn poll(&mut self) -> Option<OwnerOutput> {
        self.outputs.pop_front()
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn handle(&mut self, message: ToOwner) {
        let socket = message.from.unwrap_or_default();
        match message.kind {
            Some(Kind::Leave(_)) => self.remove_member(socket),
            _ if self.closing || self.fenced => {
                self.dismiss(socket, Advice::Retry, "the file is being closed")
            }
            Some(Kind::Join(join)) => self.join(socket, join),
            Some(Kind::Submit(submit)) => self.queue(socket, submit),
            Some(Kind::Fetch(fetch)) => self.fetch(socket, fetch.after),
            None => {}
        }
    }

    /// Runs waiting batches and starts what is due. The driver calls it after inputs, and at the time
    /// that it returns.
    pub fn advance(&mut self, now_ms: u64) -> Option<u64> {
        if self.fenced {
            return None;
        }
        self.run_waiting();
        self.announce();
        let write_due = self.start_write(now_ms);
        if self.closing && self.saving.is_settled() {
            self.close_sockets("the server is shutting down");
        }
        write_due.into_iter().chain(self.keep_up(now_ms)).min()
    }

    /// Stops taking batches, saves those that were taken, and makes a checkpoint.
    pub fn shut_down(&mut self) {
        self.closing = true;
    }

    /// The driver may drop this owner, once it has passed on the outputs.
    pub fn is_finished(&self, now_ms: u64) -> bool {
        let unused = self.members.is_empty() && (self.closing || self.upkeep.is_idle(&self.config, now_ms));
        self.fenced || (unused && self.saving.is_settled() && self.upkeep.is_settled())
    }

    /// The driver has published a checkpoint, or has failed to.
    pub fn checkpointed(&mut self, manifest: Option<Manifest>, now_ms: u64) {
        self.upkeep.finish(manifest, now_ms);
    }

    fn fence(&mut self) {
        self.fenced = true;
        self.close_sockets("the file has another owner now");
    }

    fn close_sockets(&mut self, cause: &str) {
        self.send_to_all(to_gateway::Kind::Closed(Goodbye::new(Advice::Retry, cause)));
        while let Some((&socket, _)) = self.members.first_key_value() {
            self.remove_member(socket);
        }
    }

    fn send(&mut self, gateway: u32, kind: to_gateway::Kind) {
        self.outputs.push_back(OwnerOutput::Send { gateway, message: kind.into() });
    }

    fn send_to_all(&mut self, kind: to_gateway::Kind) {
        let send = |&gateway: &u32| OwnerOutput::Send { gateway, message: kind.clone().into() };
        self.outputs.extend(self.gateways.keys().map(send));
    }
}
