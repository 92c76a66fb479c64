//! The owner of one file: it orders batches, has them journaled, and tells the gateways.

mod intake;
mod members;
mod residence;
mod saving;
mod upkeep;
mod uploads;

use std::collections::{BTreeMap, VecDeque};

use artel_document::{Damaged, Document, Hash, Id, Index, Limits, Partition};
use artel_protocol::{
    Advice, Entry, Goodbye, Manifest, PartitionRef, SocketId, ToGateway, ToOwner, to_gateway, to_owner::Kind,
};
use bytes::Bytes;

pub use self::uploads::decode_operations;
use self::{members::Member, residence::Residence, saving::Saving, upkeep::Upkeep};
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
    /// A page that nobody has edited for this long is dropped from memory.
    pub cold_ms: u64,
    /// With more people than this, changes are written and sent once a tick.
    pub crowd: usize,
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
            checkpoint_bytes: 1 << 20,
            idle_ms: 60_000,
            cold_ms: 300_000,
            crowd: 50,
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
    /// Read these partitions' chunks. Answered by [`Owner::chunk_loaded`] and [`Owner::page_loaded`].
    LoadPage {
        page: Id,
        partitions: Vec<PartitionRef>,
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
    residence: Residence,
    saving: Saving,
    upkeep: Upkeep,
    closing: bool,
    fenced: bool,
    outputs: VecDeque<OwnerOutput>,
}

impl Owner {
    /// `loaded` was read after `lock` was written to the journal. It must hold the page objects, and both
    /// parts of every page that the journal has changed. `indexes` are those of the other partitions.
    pub fn new(
        config: OwnerConfig,
        lock: u64,
        mut loaded: Replay,
        indexes: Vec<(Partition, Index)>,
        now_ms: u64,
    ) -> Result<Owner, Damaged> {
        let document = loaded.take_document();
        document.check()?;
        let mut owner = Owner {
            config,
            lock,
            document,
            residence: Residence::default(),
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
        };
        owner.take_up_residence(indexes, now_ms);
        Ok(owner)
    }

    pub fn poll(&mut self) -> Option<OwnerOutput> {
        self.outputs.pop_front()
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn has_members(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn has_saved_all(&self) -> bool {
        self.saving.is_settled()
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
        // Announcing may make room for batches that wait.
        self.announce(now_ms);
        self.run_waiting(now_ms);
        let frame_due = self.announce(now_ms);
        let write_due = self.start_write(now_ms);
        if self.closing && self.saving.is_settled() && !self.members.is_empty() {
            self.close_sockets("the server is shutting down");
        }
        let cold_at = self.drop_pages_unused_for(self.config.cold_ms, now_ms);
        [frame_due, write_due, cold_at, self.keep_up(now_ms)].into_iter().flatten().min()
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
        let seq = manifest.as_ref().map(Manifest::seq);
        // Only a successor can have made a checkpoint of more than this owner has saved.
        if seq.is_some_and(|seq| seq > self.saving.saved) {
            return self.fence();
        }
        self.upkeep.finish(manifest, now_ms);
        if seq.is_some() {
            self.send_frame(Vec::new(), Some(self.upkeep.checkpoint.clone()));
        }
    }

    /// The journal is another owner's, or is gone. This one closes its sockets and is finished.
    pub fn fence(&mut self) {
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
