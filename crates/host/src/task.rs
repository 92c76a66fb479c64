//! Drives one owner: feeds it messages and the time, and does the I/O that it asks for.

use artel_document::{Id, Partition, Reason};
use artel_protocol::{Entry, Manifest, Operation, SocketId, ToGateway, ToOwner, to_gateway, to_owner};
use artel_store::{Error, Shelf};
use artel_sync::{NUMBER_LIMIT, Owner, OwnerOutput, StorageError, decode_operations};
use bytes::Bytes;
use futures_util::{
    FutureExt, StreamExt,
    stream::{BoxStream, FuturesUnordered},
};
use prometheus_client::metrics::gauge::Gauge;
use tokio::{
    sync::{mpsc::UnboundedReceiver, oneshot},
    task::block_in_place,
};

use crate::{
    Tenure,
    clock::{instant_at, now_ms},
    files::compute,
    host::Shared,
    loading::Loaded,
    snapshot::{read_chunks, read_indexes},
};

/// Messages that are taken in between two looks at everything else.
const MESSAGES_PER_TURN: usize = 256;

const LONGEST_SLEEP_MS: u64 = 3_600_000;

/// What an object takes in memory beyond the size that the file limit counts.
const OBJECT_OVERHEAD_BYTES: u64 = 100;

/// With this much decoded, dropping a page takes long enough to hold up other files.
const LARGE_BYTES: i64 = 4 << 20;

pub(crate) enum Input {
    Message(ToOwner),
    /// The host is over its memory budget.
    Shed,
    /// It goes unanswered if nobody has the file open.
    NamePages(oneshot::Sender<Vec<Id>>),
    /// To the host at this address, or to any.
    HandOver(Option<String>),
}

pub(crate) enum Ended {
    Finished,
    /// In a cluster, sockets outlive an owner: they go on with this successor, or with any.
    Left(Option<String>),
}

type Chunks<'a> = BoxStream<'a, Result<(Partition, Bytes), Error>>;

enum Work<'a> {
    Asked(OwnerOutput),
    NextChunk(Id, Chunks<'a>),
}

enum Done<'a> {
    Write(Result<(), StorageError>),
    Backlog(SocketId, Result<Vec<Entry>, StorageError>),
    LockCheck(SocketId, Result<(), StorageError>),
    Operations(SocketId, Option<Result<Vec<Operation>, Reason>>),
    Chunk(Id, (Partition, Bytes), Chunks<'a>),
    Page(Id, Result<(), Error>),
    Checkpoint(Option<Manifest>),
    Fenced,
    Nothing,
}

/// One owner's share of the host's gauge.
struct Share<'a>(&'a Gauge, i64);

impl Share<'_> {
    fn set(&mut self, bytes: i64) {
        if bytes != self.1 {
            self.0.inc_by(bytes - std::mem::replace(&mut self.1, bytes));
        }
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.set(0);
    }
}

/// Returns when the file is idle, has another owner, or is shut down.
pub(crate) async fn own(
    shared: &Shared,
    file: &str,
    inbox: &mut UnboundedReceiver<Input>,
    tenure: Option<&dyn Tenure>,
    standby: Option<Loaded>,
) -> Result<Ended, Error> {
    if shared.stopping.is_cancelled() {
        return Ok(Ended::Finished);
    }
    let (lock, config) = (rand::random_range(1..NUMBER_LIMIT), shared.config.owner);
    let Loaded { replay, indexes, .. } = Box::pin(shared.files.take_over(file, lock, standby)).await?;
    let mut owner = compute(move || Ok(Owner::new(config, lock, replay, indexes, now_ms())?)).await?;
    shared.metrics.loads.inc();

    let mut memory = Share(&shared.metrics.decoded_bytes, 0);
    let (mut running, mut arrived) = (FuturesUnordered::new(), Vec::new());
    let mut timer = std::pin::pin!(tokio::time::sleep_until(instant_at(0)));
    let stopping = shared.stopping.run_until_cancelled(async {
        match tenure {
            Some(tenure) => tenure.lost().await,
            None => std::future::pending().await,
        }
    });
    let mut stopping = std::pin::pin!(stopping.fuse());
    let (mut leaving, mut successor, mut closed, mut must_hurry) = (false, None, false, false);
    let (mut armed, mut may_drop_pages) = (None, false);
    loop {
        let due =
            match owner.has_slow_work() || (std::mem::take(&mut may_drop_pages) && memory.1 > LARGE_BYTES) {
                true => block_in_place(|| owner.advance(now_ms())),
                false => owner.advance(now_ms()),
            };
        while let Some(output) = owner.poll() {
            match output {
                OwnerOutput::Send {
                    message: ToGateway { kind: Some(to_gateway::Kind::Closed(_)) }, ..
                } if tenure.is_some() => closed = true,
                OwnerOutput::Send { gateway, message } => shared.gateways.send(gateway, file, message),
                asked => running.push(perform(shared, file, lock, Work::Asked(asked))),
            }
        }
        // A successor takes the checkpoint, so that edits need not wait for it.
        closed |= leaving && must_hurry && owner.has_saved_all();
        if closed || (owner.is_finished(now_ms()) && inbox.is_empty()) {
            // Freeing a large document takes a while.
            tokio::task::spawn_blocking(move || drop(owner));
            return Ok(if closed || leaving { Ended::Left(successor) } else { Ended::Finished });
        }
        memory.set((owner.document().bytes() + owner.document().len() as u64 * OBJECT_OVERHEAD_BYTES) as i64);
        if due != armed {
            armed = due;
            timer.as_mut().reset(instant_at(due.unwrap_or_default().min(now_ms() + LONGEST_SLEEP_MS)));
        }
        tokio::select! {
            _ = inbox.recv_many(&mut arrived, MESSAGES_PER_TURN) => arrived.drain(..).for_each(|input| match input {
                // The client sends it again, once it has joined the successor.
                Input::Message(message) if leaving && !matches!(message.kind, Some(to_owner::Kind::Leave(_))) => must_hurry = true,
                Input::Message(message) => owner.handle(message),
                Input::NamePages(reply) if owner.has_members() => _ = reply.send(owner.document().loaded_pages().collect()),
                Input::NamePages(_) => {}
                Input::HandOver(to) => {
                    (leaving, successor) = (true, to);
                    owner.shut_down();
                }
                Input::Shed if memory.1 > LARGE_BYTES => block_in_place(|| owner.shed(now_ms())),
                Input::Shed => owner.shed(now_ms()),
            }),
            Some(done) = running.next() => {
                may_drop_pages = matches!(done, Done::Checkpoint(_));
                must_hurry |= matches!(done, Done::Checkpoint(None));
                let next = finish(shared, file, &mut owner, done, now_ms());
                running.extend(next.map(|work| perform(shared, file, lock, work)));
            }
            () = &mut timer, if armed.is_some() => (armed, may_drop_pages) = (None, true),
            _ = &mut stopping => {
                leaving = tenure.is_some();
                owner.shut_down();
            }
        }
    }
}

fn finish<'a>(
    shared: &Shared,
    file: &str,
    owner: &mut Owner,
    done: Done<'a>,
    now_ms: u64,
) -> Option<Work<'a>> {
    match done {
        Done::Write(result) => owner.written(result, now_ms),
        Done::Backlog(socket, entries) => owner.backlog_read(socket, entries),
        Done::LockCheck(socket, result) => owner.lock_checked(socket, result),
        Done::Operations(socket, operations) => owner.operations_loaded(socket, operations),
        Done::Chunk(page, (partition, content), rest) => {
            return match block_in_place(|| owner.chunk_loaded(partition, content)) {
                Ok(()) => Some(Work::NextChunk(page, rest)),
                Err(damaged) => finish(shared, file, owner, Done::Page(page, Err(damaged.into())), now_ms),
            };
        }
        Done::Page(page, result) => {
            let result = result.inspect_err(|error| shared.report(file, "cannot load a page", error));
            block_in_place(|| owner.page_loaded(page, result.map_err(|error| error.to_string()), now_ms));
        }
        Done::Checkpoint(manifest) => owner.checkpointed(manifest, now_ms),
        Done::Fenced => owner.fence(),
        Done::Nothing => {}
    }
    None
}

async fn next_chunk(page: Id, mut chunks: Chunks<'_>) -> Done<'_> {
    match chunks.next().await {
        Some(Ok(chunk)) => Done::Chunk(page, chunk, chunks),
        Some(Err(error)) => Done::Page(page, Err(error)),
        None => Done::Page(page, Ok(())),
    }
}

async fn perform<'a>(shared: &'a Shared, file: &'a str, lock: u64, work: Work<'a>) -> Done<'a> {
    let work = match work {
        Work::Asked(output) => output,
        Work::NextChunk(page, chunks) => return next_chunk(page, chunks).await,
    };
    let (files, journal) = (&shared.files, &shared.files.journal);
    let reported = |what: &'static str| {
        move |error: Error| match error {
            Error::Fenced => StorageError::Fenced,
            error => {
                shared.report(file, what, &error);
                StorageError::Failed
            }
        }
    };
    match work {
        OwnerOutput::Write { blobs, entries } => {
            let write = async {
                for content in blobs {
                    files.blobs().put(file, Shelf::Data, content).await?;
                }
                let count = entries.len() as u64;
                journal.append(file, lock, entries).await?;
                shared.metrics.saved_batches.inc_by(count);
                Ok(())
            };
            Done::Write(write.await.map_err(reported("cannot save changes")))
        }
        OwnerOutput::ReadBacklog { socket, after, through } => {
            let entries = journal.read(file, after, through, shared.config.owner.inline_bytes).await;
            Done::Backlog(socket, entries.map_err(reported("cannot read the journal")))
        }
        OwnerOutput::CheckLock { socket } => {
            let held = journal.append(file, lock, Vec::new()).await;
            Done::LockCheck(socket, held.map_err(reported("cannot read the journal")))
        }
        OwnerOutput::LoadOperations { socket, hash } => {
            let load = Box::pin(async {
                let content = files.blobs().content(file, Shelf::Uploads, hash).await?;
                compute(move || Ok(decode_operations(content))).await
            });
            Done::Operations(socket, load.await.map_err(reported("cannot read an uploaded batch")).ok())
        }
        OwnerOutput::LoadPage { page, partitions } => {
            let manifest = Manifest { partitions, ..Manifest::default() };
            match Box::pin(read_indexes(files.blobs(), file, &manifest, |_| true)).await {
                Ok(indexes) => next_chunk(page, read_chunks(files.blobs(), file, indexes).boxed()).await,
                Err(error) => Done::Page(page, Err(error)),
            }
        }
        OwnerOutput::Checkpoint { through } => {
            let _turn = shared.checkpoint_turns.acquire().await;
            let manifest = Box::pin(files.checkpoint(file, through)).await;
            // For a file that has been deleted, no retry could succeed.
            if manifest.is_err() && matches!(journal.append(file, lock, Vec::new()).await, Err(Error::Fenced))
            {
                return Done::Fenced;
            }
            shared.metrics.checkpoints.inc_by(manifest.is_ok().into());
            Done::Checkpoint(manifest.map_err(reported("cannot take a checkpoint")).ok())
        }
        OwnerOutput::Send { .. } => Done::Nothing,
    }
}
