//! Drives one owner: feeds it messages and the time, and does the I/O that it asks for.

use std::time::Duration;

use artel_document::Reason;
use artel_protocol::{Entry, Manifest, Operation, SocketId, ToOwner};
use artel_store::{Error, Shelf};
use artel_sync::{NUMBER_LIMIT, Owner, OwnerOutput, StorageError, decode_operations};
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{sync::mpsc::UnboundedReceiver, time::Instant};

use crate::{files::compute, host::Shared};

/// Messages that are taken in between two looks at everything else.
const MESSAGES_PER_TURN: usize = 256;

const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

enum Done {
    Write(Result<(), StorageError>),
    Backlog(SocketId, Result<Vec<Entry>, StorageError>),
    LockCheck(SocketId, Result<(), StorageError>),
    Operations(SocketId, Option<Result<Vec<Operation>, Reason>>),
    Checkpoint(Option<Manifest>),
    Nothing,
}

/// Returns when the file is idle, has another owner, or is shut down.
pub(crate) async fn own(
    shared: &Shared,
    file: &str,
    messages: &mut UnboundedReceiver<ToOwner>,
) -> Result<(), Error> {
    if shared.stopping.is_cancelled() {
        return Ok(());
    }
    let (lock, config) = (rand::random_range(1..NUMBER_LIMIT), shared.config.owner);
    let loaded = shared.files.take_over(file, lock).await?;
    let mut owner = compute(move || Ok(Owner::new(config, lock, loaded, 0)?)).await?;
    shared.metrics.loads.inc();

    let start = Instant::now();
    let now_ms = || start.elapsed().as_millis() as u64;
    let mut running = FuturesUnordered::new();
    let mut arrived = Vec::new();
    let mut timer = std::pin::pin!(tokio::time::sleep_until(start));
    let mut stopping = std::pin::pin!(futures_util::FutureExt::fuse(shared.stopping.cancelled()));
    let mut armed = None;
    loop {
        let due = match owner.has_slow_work() {
            true => tokio::task::block_in_place(|| owner.advance(now_ms())),
            false => owner.advance(now_ms()),
        };
        while let Some(output) = owner.poll() {
            match output {
                OwnerOutput::Send { gateway, message } => shared.gateways.send(gateway, file, message),
                work => running.push(perform(shared, file, lock, work)),
            }
        }
        if owner.is_finished(now_ms()) && messages.is_empty() {
            // Freeing a large document takes a while.
            tokio::task::spawn_blocking(move || drop(owner));
            return Ok(());
        }
        if due != armed {
            armed = due;
            let wait = Duration::from_millis(due.unwrap_or_default().saturating_sub(now_ms()));
            timer.as_mut().reset(Instant::now() + wait.min(LONGEST_SLEEP));
        }
        tokio::select! {
            _ = messages.recv_many(&mut arrived, MESSAGES_PER_TURN) => {
                arrived.drain(..).for_each(|message| owner.handle(message));
            }
            Some(done) = running.next() => match done {
                Done::Write(result) => owner.written(result, now_ms()),
                Done::Backlog(socket, entries) => owner.backlog_read(socket, entries),
                Done::LockCheck(socket, result) => owner.lock_checked(socket, result),
                Done::Operations(socket, operations) => owner.operations_loaded(socket, operations),
                Done::Checkpoint(manifest) => owner.checkpointed(manifest, now_ms()),
                Done::Nothing => {}
            },
            () = &mut timer, if armed.is_some() => armed = None,
            () = &mut stopping => owner.shut_down(),
        }
    }
}

async fn perform(shared: &Shared, file: &str, lock: u64, work: OwnerOutput) -> Done {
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
        OwnerOutput::Checkpoint { through } => {
            let _turn = shared.checkpoint_turns.acquire().await;
            let manifest = Box::pin(files.checkpoint(file, through)).await;
            shared.metrics.checkpoints.inc_by(manifest.is_ok().into());
            Done::Checkpoint(manifest.map_err(reported("cannot take a checkpoint")).ok())
        }
        OwnerOutput::Send { .. } => Done::Nothing,
    }
}
