//! The owners, of which there can be several at once, and the storage calls that they have under way.

use std::collections::{BTreeSet, VecDeque};

use artel_document::{Id, Partition, Reason};
use artel_protocol::{
    Advice, Entry, Goodbye, Manifest, Operation, SocketId, ToGateway, ToOwner, to_gateway, to_owner,
};
use artel_sync::{Owner, OwnerOutput, StorageError, decode_operations};
use bytes::Bytes;
use rand::RngExt;

use crate::{Event, World, network::GATEWAYS, world::Move};

pub(crate) struct Host {
    pub lock: u64,
    /// `None` while it loads, and once it has ended.
    pub owner: Option<Owner>,
    pub ended: bool,
    /// Until when, and how far the journal was trimmed at the start.
    pub paused: Option<(u64, u64)>,
    inbox: VecDeque<ToOwner>,
    outboxes: [VecDeque<ToGateway>; GATEWAYS],
    due: Option<u64>,
}

/// A call takes effect at one moment and is answered at another. It outlives an owner that crashes.
pub(crate) struct Job {
    pub lock: u64,
    pub stage: Stage,
}

pub(crate) enum Stage {
    Load,
    Asked(OwnerOutput),
    Written(Result<(), StorageError>),
    Read(SocketId, Result<Vec<Entry>, StorageError>),
    LockChecked(SocketId, Result<(), StorageError>),
    Loaded(SocketId, Option<Result<Vec<Operation>, Reason>>),
    /// What is left of a page, last first.
    Chunks(Id, Vec<(Partition, Bytes)>),
    /// Its chunks were written at that time, and it is not published yet. True if the owner will not hear of that.
    Encoded(Manifest, u64, bool),
    Checkpointed(Option<Manifest>),
}

impl World {
    pub(crate) fn host_moves(&self, moves: &mut Vec<Move>) {
        for (index, host) in self.hosts.iter().enumerate().filter(|(_, host)| host.paused.is_none()) {
            let busy = (0..GATEWAYS).filter(|&gateway| !host.outboxes[gateway].is_empty());
            moves.extend(busy.map(|gateway| Move::FromOwner(index, gateway)));
        }
        let paused = |job: &Job| self.hosts.iter().any(|host| host.lock == job.lock && host.paused.is_some());
        moves.extend(
            self.jobs.iter().enumerate().filter(|(_, job)| !paused(job)).map(|(index, _)| Move::Job(index)),
        );
    }

    /// Takes the lock now, and reads the file a moment later.
    pub(crate) fn start_host(&mut self) -> u64 {
        let lock = self.next_number().into();
        self.storage.lock = lock;
        let (inbox, outboxes) = Default::default();
        self.hosts.push(Host { lock, owner: None, ended: false, paused: None, inbox, outboxes, due: None });
        self.jobs.push(Job { lock, stage: Stage::Load });
        lock
    }

    pub(crate) fn running_host(&self, lock: u64) -> Option<usize> {
        self.hosts.iter().position(|host| host.lock == lock && !host.ended)
    }

    /// Each gateway hears of the end after the first `delivered` of what was on its way to it.
    pub(crate) fn end_host(&mut self, host: usize, advice: Advice, delivered: usize) {
        let host = &mut self.hosts[host];
        (host.owner, host.ended, host.paused) = (None, true, None);
        for outbox in &mut host.outboxes {
            outbox.truncate(delivered);
            outbox.push_back(to_gateway::Kind::Closed(Goodbye::new(advice, "the owner has ended")).into());
        }
    }

    pub(crate) fn deliver_to_owner(&mut self, gateway: usize) {
        let Some(message) = self.gateways[gateway].to_owner.pop_front() else { return };
        let routed = self.gateways[gateway].route.and_then(|lock| self.running_host(lock));
        let host = match routed.or(self.running_host(self.storage.lock)) {
            Some(host) => host,
            None if matches!(message.kind, Some(to_owner::Kind::Leave(_))) => return,
            None => {
                self.start_host();
                self.hosts.len() - 1
            }
        };
        self.gateways[gateway].route = Some(self.hosts[host].lock);
        self.tell_host(host, message);
    }

    pub(crate) fn tell_host(&mut self, host: usize, message: ToOwner) {
        self.hosts[host].inbox.push_back(message);
        self.advance_host(host);
    }

    pub(crate) fn deliver_from_owner(&mut self, host: usize, gateway: usize) {
        if let Some(message) = self.hosts[host].outboxes[gateway].pop_front() {
            self.tell_gateway(gateway, message);
        }
        self.hosts.retain(|host| !host.ended || host.outboxes.iter().any(|outbox| !outbox.is_empty()));
    }

    pub(crate) fn wake_host(&mut self, index: usize) {
        let host = &mut self.hosts[index];
        let woken = host.paused.take_if(|(until, _)| *until <= self.now);
        self.tally
            .count_if(woken.is_some_and(|(_, trimmed)| trimmed < self.storage.trimmed), Event::WokeAfterTrim);
        if woken.is_some() || host.due.is_some_and(|due| due <= self.now) {
            self.advance_host(index);
        }
    }

    pub(crate) fn advance_host(&mut self, index: usize) {
        let host = &mut self.hosts[index];
        let Some(owner) = host.owner.as_mut().filter(|_| host.paused.is_none()) else { return };
        host.inbox.drain(..).for_each(|message| owner.handle(message));
        host.due = owner.advance(self.now);
        while let Some(output) = owner.poll() {
            match output {
                OwnerOutput::Send { gateway, message } => {
                    // Errands learn their outcome from the journal.
                    if let Some(outbox) = host.outboxes.get_mut(gateway as usize) {
                        outbox.push_back(message);
                    }
                }
                output => self.jobs.push(Job { lock: host.lock, stage: Stage::Asked(output) }),
            }
        }
        if owner.is_finished(self.now) {
            self.tally.count_if(host.lock == self.storage.lock, Event::Unloaded);
            (host.owner, host.ended) = (None, true);
        }
    }

    pub(crate) fn run_job(&mut self, index: usize) {
        let Job { lock, stage } = self.jobs.swap_remove(index);
        let fails = self.random.random_bool(self.setup.storage_failure_rate);
        if let Stage::Asked(output) = stage {
            let stage = self.perform(lock, output, fails);
            return self.jobs.push(Job { lock, stage });
        }
        if let Stage::Encoded(manifest, at, unheard) = stage {
            let in_time = self.is_within_grace(at);
            if in_time {
                self.storage.publish(manifest);
            }
            let stage = Stage::Checkpointed((in_time && !unheard).then(|| self.storage.checkpoint.clone()));
            return self.jobs.push(Job { lock, stage });
        }
        let Some(host) = self.running_host(lock) else { return };
        match (stage, &mut self.hosts[host].owner) {
            (Stage::Load, _) if fails => {
                self.tally.count(Event::FailedRead);
                return self.end_host(host, Advice::Unavailable, 0);
            }
            (Stage::Load, owner) => {
                let of_touched_page = |partition: Partition, touched: &BTreeSet<Partition>| {
                    partition.page().is_none_or(|page| touched.iter().any(|other| other.page() == Some(page)))
                };
                let loaded = self.storage.replay(self.storage.head(), of_touched_page);
                let indexes =
                    self.storage.indexes(&self.storage.checkpoint, |partition| !loaded.includes(partition));
                let indexes = indexes.into_iter().map(|(partition, _, index)| (partition, index)).collect();
                let started = Owner::new(self.setup.owner, lock, loaded, indexes, self.now);
                *owner = Some(started.expect("a saved file loads"));
            }
            (Stage::Chunks(page, _), Some(owner)) if fails => {
                owner.page_loaded(page, Err("it failed".into()), self.now)
            }
            (Stage::Chunks(page, mut chunks), Some(owner)) => match chunks.pop() {
                Some((partition, content)) => {
                    owner.chunk_loaded(partition, content).expect("a stored chunk");
                    self.jobs.push(Job { lock, stage: Stage::Chunks(page, chunks) });
                }
                None => {
                    self.tally.count(Event::OwnerLoadedPage);
                    owner.page_loaded(page, Ok(()), self.now);
                }
            },
            (Stage::Written(result), Some(owner)) => owner.written(result, self.now),
            (Stage::Read(socket, entries), Some(owner)) => owner.backlog_read(socket, entries),
            (Stage::LockChecked(socket, result), Some(owner)) => owner.lock_checked(socket, result),
            (Stage::Loaded(socket, operations), Some(owner)) => owner.operations_loaded(socket, operations),
            (Stage::Checkpointed(manifest), Some(owner)) => owner.checkpointed(manifest, self.now),
            (Stage::Asked(_) | Stage::Encoded(..), _) | (_, None) => {
                unreachable!("only an owner asks, and that was handled")
            }
        }
        self.advance_host(host);
    }

    fn perform(&mut self, lock: u64, output: OwnerOutput, fails: bool) -> Stage {
        let happens_anyway = self.random.random_bool(0.5);
        let reads = !matches!(output, OwnerOutput::Write { .. } | OwnerOutput::Checkpoint { .. });
        self.tally.count_if(fails && reads, Event::FailedRead);
        let outcome = if fails { Err(StorageError::Failed) } else { Ok(()) };
        match output {
            OwnerOutput::Write { .. } if fails && !happens_anyway => {
                self.tally.count(Event::FailedWrite);
                Stage::Written(outcome)
            }
            OwnerOutput::Write { blobs, entries } => {
                blobs.into_iter().for_each(|content| _ = self.storage.put(content));
                let appended = self.storage.append(lock, entries);
                appended.iter().flatten().for_each(|entry| self.oracle.journaled(entry, &mut self.tally));
                self.tally.count_if(appended.is_err(), Event::Fenced);
                self.tally.count_if(fails, Event::LostReply);
                Stage::Written(outcome.and(appended.map(drop)))
            }
            OwnerOutput::ReadBacklog { socket, after, through } => Stage::Read(
                socket,
                outcome.map(|()| self.storage.read(after, through, self.setup.owner.inline_bytes)),
            ),
            OwnerOutput::CheckLock { socket } => {
                Stage::LockChecked(socket, outcome.and(self.storage.append(lock, Vec::new()).map(drop)))
            }
            OwnerOutput::LoadOperations { socket, hash } => Stage::Loaded(
                socket,
                (!fails && self.storage.written.contains_key(&hash))
                    .then(|| decode_operations(self.storage.blob(&hash.to_bytes()))),
            ),
            OwnerOutput::LoadPage { page, partitions } => {
                let manifest = Manifest { partitions, ..Manifest::default() };
                if lock == self.storage.lock {
                    self.storage.assert_complete(&manifest);
                }
                let indexes = self.storage.indexes(&manifest, |_| true);
                let chunks = indexes.into_iter().flat_map(|(partition, _, index)| {
                    index.chunks.into_iter().map(move |hash| (partition, hash))
                });
                let chunks =
                    chunks.rev().map(|(partition, hash)| (partition, self.storage.blob(&hash.to_bytes())));
                Stage::Chunks(page, chunks.collect())
            }
            OwnerOutput::Checkpoint { through } => {
                self.tally.count(if fails { Event::FailedCheckpoint } else { Event::Checkpoint });
                if through > self.storage.checkpoint_seq() && (!fails || happens_anyway) {
                    let manifest = self.storage.encode(
                        self.storage.replay(through, |partition, touched| touched.contains(&partition)),
                    );
                    let afresh = self.storage.partitions_of(self.oracle.at(through));
                    assert_eq!(manifest.partitions, afresh, "equal files have unequal chunks");
                    return Stage::Encoded(manifest, self.now, fails);
                }
                Stage::Checkpointed((!fails).then(|| self.storage.checkpoint.clone()))
            }
            OwnerOutput::Send { .. } => unreachable!("a message is not a job"),
        }
    }
}
