//! Keeps one owner task for each file that is in use, and trims the journal.

use std::{
    collections::HashMap,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use artel_meta::Time;
use artel_protocol::{Advice, Goodbye, Link, Rejoin, ToGateway, ToOwner, to_gateway, to_owner};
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
    Files, Placement, chain,
    files::meta_failed,
    gateways::Gateways,
    loading::Loaded,
    task::{self, Ended, Input},
};

/// After this, what storage has not taken stays in the clients' outboxes.
const SHUTDOWN_TIME: Duration = Duration::from_secs(20);
/// Keeps a gateway whose view of the cluster lags from asking in a tight loop.
const REFUSAL_PAUSE: Duration = Duration::from_millis(50);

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
    /// Without it, every file is this host's.
    placement: Option<Arc<dyn Placement>>,
    pub standbys: Mutex<HashMap<String, Loaded>>,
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
    pub fn start(
        files: Files,
        config: HostConfig,
        placement: Option<Arc<dyn Placement>>,
        registry: &mut Registry,
    ) -> Host {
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
            placement,
            standbys: Mutex::default(),
            metrics,
            stopping: CancellationToken::new(),
            checkpoint_turns: Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from)),
            inboxes: Mutex::default(),
            tasks: TaskTracker::new(),
        }));
        tokio::spawn(host.0.stopping.clone().run_until_cancelled_owned(trim_forever(host.0.clone())));
        tokio::spawn(host.0.stopping.clone().run_until_cancelled_owned(keep_to_budget(host.0.clone())));
        host
    }

    pub fn attach(&self, gateway: u32, link: Arc<dyn Link<ToGateway>>) {
        self.0.gateways.attach(gateway, link);
    }

    pub fn detach(&self, gateway: u32) {
        self.0.gateways.detach(gateway);
    }

    /// What is left of the memory budget.
    pub fn headroom_bytes(&self) -> u64 {
        self.0.config.memory_bytes.saturating_sub(self.0.metrics.decoded_bytes.get().unsigned_abs())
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
            self.0.tasks.spawn(supervise(self.clone(), file.to_owned(), messages));
        }
    }
}

impl Shared {
    pub fn inboxes(&self) -> MutexGuard<'_, HashMap<String, mpsc::UnboundedSender<Input>>> {
        self.inboxes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn report(&self, file: &str, what: &str, error: &Error) {
        self.metrics.storage_failures.inc();
        tracing::error!(file, cause = chain(error), "{what}");
    }
}

/// A panic or a failed load closes this file's sockets and nothing else.
async fn supervise(host: Host, file: String, mut messages: mpsc::UnboundedReceiver<Input>) {
    let shared = &host.0;
    shared.metrics.open_files.inc();
    let last_word = loop {
        let last_word = serve(&host, &file, &mut messages).await;
        // Someone may have come just as the owner finished.
        let mut inboxes = shared.inboxes();
        if last_word.is_some() || messages.is_empty() {
            inboxes.remove(&file);
            break last_word;
        }
    };
    if let Some(last_word) = last_word {
        shared.gateways.send_to_all(&file, &last_word.into());
    }
    shared.metrics.open_files.dec();
}

/// Returns what the gateways must hear afterwards. By then the claim is released, so they look elsewhere.
async fn serve(
    host: &Host,
    file: &str,
    messages: &mut mpsc::UnboundedReceiver<Input>,
) -> Option<to_gateway::Kind> {
    let (shared, moved) = (&host.0, to_gateway::Kind::Moved(Rejoin {}));
    let closed = |advice, cause: String| Some(to_gateway::Kind::Closed(Goodbye::new(advice, cause)));
    let mut tenure = None;
    if let Some(placement) = &shared.placement {
        tenure = placement.claim(file).await;
        if tenure.is_none() {
            tokio::time::sleep(REFUSAL_PAUSE).await;
            return Some(moved);
        }
    }
    let owning = task::own(shared, file, messages, tenure.as_deref(), host.swap_standby(file, None));
    let ended = AssertUnwindSafe(owning).catch_unwind().await;
    if let Some(tenure) = tenure {
        let successor = if let Ok(Ok(Ended::Left(successor))) = &ended { successor.as_deref() } else { None };
        tenure.release(successor).await;
    }
    match ended {
        Ok(Ok(Ended::Left(_))) => Some(moved),
        Ok(Ok(_)) if shared.stopping.is_cancelled() => {
            closed(Advice::Retry, "the server is shutting down".into())
        }
        Ok(Ok(Ended::Finished)) => None,
        Ok(Err(error)) => {
            shared.report(file, "cannot load a file", &error);
            closed(Advice::Unavailable, format!("the file cannot be loaded: {error}"))
        }
        Err(_) => closed(Advice::Retry, "the file's owner has failed".into()),
    }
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
    let before = Time::ago(config.journal_keep);
    for (file, seq) in files.meta.checkpointed_before(before).await.map_err(meta_failed)? {
        files.journal.trim(&file, seq).await?;
        metrics.journal_trims.inc();
        files.meta.mark_trimmed(&file, seq).await.map_err(meta_failed)?;
    }
    Ok(())
}
