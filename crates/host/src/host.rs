//! Keeps one owner task for each file that is in use, and trims the journal.

use std::{
    collections::HashMap,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use artel_protocol::{Advice, Goodbye, Link, ToGateway, ToOwner, to_gateway, to_owner};
use artel_store::Error;
use artel_sync::OwnerConfig;
use futures_util::FutureExt;
use prometheus_client::{
    metrics::{counter::Counter, gauge::Gauge},
    registry::Registry,
};
use tokio::sync::{Semaphore, mpsc};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Files, chain,
    courier::Courier,
    files::meta_failed,
    gateways::Gateways,
    task::{self, Input},
};

/// After this, what storage has not taken stays in the clients' outboxes.
const SHUTDOWN_TIME: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Copy)]
pub struct HostConfig {
    pub owner: OwnerConfig,
    /// How long entries stay in the journal once a checkpoint covers them.
    pub journal_keep: Duration,
    /// Past this much in decoded pages, those that are not being edited are dropped.
    pub memory_bytes: u64,
}

impl Default for HostConfig {
    fn default() -> HostConfig {
        HostConfig {
            owner: OwnerConfig::default(),
            journal_keep: Duration::from_secs(3600),
            memory_bytes: 2 << 30,
        }
    }
}

#[derive(Default)]
pub(crate) struct Metrics {
    pub open_files: Gauge,
    pub decoded_bytes: Gauge,
    pub loads: Counter,
    pub saved_batches: Counter,
    pub checkpoints: Counter,
    pub storage_failures: Counter,
    pub journal_trims: Counter,
}

pub(crate) struct Shared {
    pub files: Files,
    pub config: HostConfig,
    pub gateways: Gateways,
    pub courier: Arc<Courier>,
    pub metrics: Metrics,
    pub stopping: CancellationToken,
    /// Bounds the memory of checkpoints in the making.
    pub checkpoint_turns: Semaphore,
    /// The gateways' credit bounds what is in each.
    inboxes: Mutex<HashMap<String, mpsc::UnboundedSender<Input>>>,
    tasks: TaskTracker,
}

#[derive(Clone)]
pub struct Host(pub(crate) Arc<Shared>);

impl Host {
    /// It needs a multi-threaded runtime.
    pub fn start(files: Files, config: HostConfig, registry: &mut Registry) -> Host {
        let metrics = Metrics::default();
        registry.register("open_files", "Files that have an owner here", metrics.open_files.clone());
        registry.register(
            "decoded_bytes",
            "Estimated memory of decoded pages",
            metrics.decoded_bytes.clone(),
        );
        registry.register(
            "journal_trims",
            "Times that a file's journal was trimmed",
            metrics.journal_trims.clone(),
        );
        registry.register("file_loads", "Files loaded by an owner", metrics.loads.clone());
        registry.register("saved_batches", "Batches written to the journal", metrics.saved_batches.clone());
        registry.register("checkpoints", "Checkpoints published by owners", metrics.checkpoints.clone());
        registry.register(
            "storage_failures",
            "Failed loads, writes and checkpoints",
            metrics.storage_failures.clone(),
        );
        let host = Host(Arc::new(Shared {
            files,
            config,
            gateways: Gateways::default(),
            courier: Arc::default(),
            metrics,
            stopping: CancellationToken::new(),
            checkpoint_turns: Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from)),
            inboxes: Mutex::default(),
            tasks: TaskTracker::new(),
        }));
        host.attach(Courier::GATEWAY, host.0.courier.clone());
        tokio::spawn(host.0.stopping.clone().run_until_cancelled_owned(trim_forever(host.0.clone())));
        tokio::spawn(host.0.stopping.clone().run_until_cancelled_owned(keep_to_budget(host.0.clone())));
        host
    }

    pub fn attach(&self, gateway: u32, link: Arc<dyn Link<ToGateway>>) {
        self.0.gateways.attach(gateway, link);
    }

    /// Saves what has been sequenced, closes the sockets and takes a checkpoint of every changed file.
    pub async fn shutdown(&self) {
        self.0.stopping.cancel();
        self.0.tasks.close();
        if tokio::time::timeout(SHUTDOWN_TIME, self.0.tasks.wait()).await.is_err() {
            tracing::error!(
                files = self.0.tasks.len(),
                "gave up waiting for storage; clients keep unsaved edits"
            );
        }
    }
}

impl Link<ToOwner> for Host {
    fn send(&self, file: &str, message: ToOwner) {
        let mut inboxes = self.0.inboxes();
        if let Some(inbox) = inboxes.get(file) {
            // A task removes its inbox before it drops the other end.
            let _ = inbox.send(Input::Message(message));
        } else if !matches!(message.kind, Some(to_owner::Kind::Leave(_))) {
            let (inbox, messages) = mpsc::unbounded_channel();
            let _ = inbox.send(Input::Message(message));
            inboxes.insert(file.to_owned(), inbox);
            self.0.tasks.spawn(supervise(self.0.clone(), file.to_owned(), messages));
        }
    }
}

impl Shared {
    fn inboxes(&self) -> MutexGuard<'_, HashMap<String, mpsc::UnboundedSender<Input>>> {
        self.inboxes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn report(&self, file: &str, what: &str, error: &Error) {
        self.metrics.storage_failures.inc();
        tracing::error!(file, cause = chain(error), "{what}");
    }
}

/// A panic or a failed load closes this file's sockets and nothing else.
async fn supervise(shared: Arc<Shared>, file: String, mut messages: mpsc::UnboundedReceiver<Input>) {
    shared.metrics.open_files.inc();
    let goodbye = loop {
        let ended = AssertUnwindSafe(task::own(&shared, &file, &mut messages)).catch_unwind().await;
        let goodbye = match ended {
            Ok(Ok(())) => shared
                .stopping
                .is_cancelled()
                .then(|| Goodbye::new(Advice::Retry, "the server is shutting down")),
            Ok(Err(error)) => {
                shared.report(&file, "cannot load a file", &error);
                Some(Goodbye::new(Advice::Unavailable, format!("the file cannot be loaded: {error}")))
            }
            Err(_) => Some(Goodbye::new(Advice::Retry, "the file's owner has failed")),
        };
        // Someone may have come just as the owner finished.
        let mut inboxes = shared.inboxes();
        if goodbye.is_some() || messages.is_empty() {
            inboxes.remove(&file);
            break goodbye;
        }
    };
    if let Some(goodbye) = goodbye {
        shared.gateways.send_to_all(&file, &to_gateway::Kind::Closed(goodbye).into());
    }
    shared.metrics.open_files.dec();
}

async fn keep_to_budget(shared: Arc<Shared>) {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        if shared.metrics.decoded_bytes.get().unsigned_abs() > shared.config.memory_bytes {
            shared.inboxes().values().for_each(|inbox| _ = inbox.send(Input::Shed));
        }
    }
}

async fn trim_forever(shared: Arc<Shared>) {
    let journal_keep = shared.config.journal_keep;
    loop {
        tokio::time::sleep(journal_keep.clamp(Duration::from_millis(200), Duration::from_secs(10))).await;
        if let Err(error) = trim(&shared).await {
            tracing::warn!(cause = chain(&error), "cannot trim the journal");
        }
    }
}

async fn trim(Shared { files, config, metrics, .. }: &Shared) -> Result<(), Error> {
    let before = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(config.journal_keep);
    for (file, seq) in files.meta.checkpointed_before(before.as_millis() as u64).await.map_err(meta_failed)? {
        files.journal.trim(&file, seq).await?;
        metrics.journal_trims.inc();
        files.meta.mark_trimmed(&file, seq).await.map_err(meta_failed)?;
    }
    Ok(())
}
