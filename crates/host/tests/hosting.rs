//! The host on real embedded stores, some of them slow or damaged.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use artel_document::{Builder, Id, Limits, Prop, Reason, Value};
use artel_host::{Courier, Files, Host, HostConfig};
use artel_meta::Meta;
use artel_protocol::{CreateOperation, Entry, MoveOperation, Operation, Place, operation::Kind};
use artel_store::{Blobs, Error, Journal, SqliteJournal};
use async_trait::async_trait;
use tokio::sync::Semaphore;

const PAGE: Id = Id::new(0, 1);

/// Lets a load through only while the test says so, and counts them.
struct GatedJournal {
    inner: SqliteJournal,
    gate: Semaphore,
    locks: AtomicUsize,
}

#[async_trait]
impl Journal for GatedJournal {
    async fn lock(&self, file: &str, lock: u64) -> Result<u64, Error> {
        self.locks.fetch_add(1, Ordering::SeqCst);
        drop(self.gate.acquire().await);
        self.inner.lock(file, lock).await
    }
    async fn create(&self, file: &str, after: u64) -> Result<(), Error> {
        self.inner.create(file, after).await
    }
    async fn append(&self, file: &str, lock: u64, entries: Vec<Entry>) -> Result<(), Error> {
        self.inner.append(file, lock, entries).await
    }
    async fn head(&self, file: &str) -> Result<u64, Error> {
        self.inner.head(file).await
    }
    async fn read(&self, file: &str, after: u64, through: u64, bytes: usize) -> Result<Vec<Entry>, Error> {
        self.inner.read(file, after, through, bytes).await
    }
    async fn trim(&self, file: &str, through: u64) -> Result<(), Error> {
        self.inner.trim(file, through).await
    }
    async fn remove(&self, file: &str) -> Result<(), Error> {
        self.inner.remove(file).await
    }
}

struct Stores {
    folder: tempfile::TempDir,
    meta: Meta,
    journal: Arc<GatedJournal>,
    files: Files,
}

impl Stores {
    async fn with_a_file() -> Stores {
        let folder = tempfile::tempdir().unwrap();
        let meta = Meta::open(&folder.path().join("meta")).await.unwrap();
        let inner = SqliteJournal::open(&folder.path().join("journal")).await.unwrap();
        let journal = Arc::new(GatedJournal { inner, gate: Semaphore::new(1), locks: 0.into() });
        let files =
            Files::new(meta.clone(), journal.clone(), Blobs::folder(&folder.path().join("blobs")).unwrap());
        files.create("f", Builder::new(Limits::NONE).finish()).await.unwrap();
        Stores { folder, meta, journal, files }
    }

    fn host(&self, config: HostConfig) -> Arc<Courier> {
        Courier::of(&Host::start(self.files.clone(), config, None, &mut Default::default()))
    }

    fn chunk_paths(&self) -> Vec<PathBuf> {
        let folder = std::fs::read_dir(self.folder.path().join("blobs/f/data")).unwrap();
        folder.map(|entry| entry.unwrap().path()).collect()
    }

    async fn layers(&self) -> usize {
        self.files.snapshot("f").await.unwrap().page(PAGE).await.unwrap().children(PAGE).len()
    }
}

fn create(session: u32, text: &str) -> Vec<Operation> {
    let props = vec![Prop::new("text", Value::text(text))];
    let create = CreateOperation { place: Some(Place::new(PAGE, "O")), props, fallback: None };
    vec![Operation::new(Id::new(session, 1), Kind::Create(create))]
}

fn metric(registry: &prometheus_client::registry::Registry, name: &str) -> u64 {
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, registry).unwrap();
    text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap()
}

async fn eventually(mut condition: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), wait).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn ten_who_come_during_a_slow_load_share_one_owner() {
    let stores = Stores::with_a_file().await;
    let host = stores.host(HostConfig::default());
    let slow = stores.journal.gate.acquire().await.unwrap();
    let visits = (1..=10).map(|session| host.submit("f", session, 1, create(session, "")));
    let mut visits = std::pin::pin!(futures_util::future::try_join_all(visits));
    assert!(tokio::time::timeout(Duration::from_millis(300), &mut visits).await.is_err());
    drop(slow);
    assert!(visits.await.unwrap().iter().all(|saved| saved.refusals.is_empty()));
    assert_eq!((stores.journal.locks.load(Ordering::SeqCst), stores.layers().await), (1, 10));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_or_damaged_chunk_is_an_error_until_storage_heals() {
    let stores = Stores::with_a_file().await;
    let host = Host::start(stores.files.clone(), HostConfig::default(), None, &mut Default::default());
    Courier::of(&host).submit("f", 1, 1, create(1, "kept")).await.unwrap();
    host.shutdown().await;
    let checkpoint = stores.meta.latest_checkpoint("f").await.unwrap();

    let open = async || stores.host(HostConfig::default()).submit("f", 2, 1, create(2, "")).await;
    for path in stores.chunk_paths() {
        let content = std::fs::read(&path).unwrap();
        std::fs::remove_file(&path).unwrap();
        let missing = open().await.unwrap_err().to_string();
        assert!(missing.contains("cannot be loaded") && missing.contains("is missing"), "{missing}");
        std::fs::write(&path, &content[..content.len() - 1]).unwrap();
        let damaged = open().await.unwrap_err().to_string();
        assert!(damaged.contains("does not match its hash"), "{damaged}");
        std::fs::write(&path, content).unwrap();
    }
    assert_eq!(stores.meta.latest_checkpoint("f").await.unwrap(), checkpoint);
    open().await.unwrap();
    assert_eq!(stores.layers().await, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_journal_with_a_hole_is_an_error_and_not_an_older_file() {
    let stores = Stores::with_a_file().await;
    stores.journal.append("f", 0, vec![Entry { version: 1, seq: 1, ..Entry::default() }]).await.unwrap();
    stores.journal.trim("f", 1).await.unwrap();
    let error = stores.host(HostConfig::default()).submit("f", 1, 1, create(1, "")).await.unwrap_err();
    assert_eq!(error.to_string(), "the file cannot be loaded: journal entry 1 is missing");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_batch_is_applied_once_even_after_the_file_was_unloaded_and_its_journal_trimmed() {
    let stores = Stores::with_a_file().await;
    let mut config = HostConfig { journal_keep: Duration::ZERO, ..HostConfig::default() };
    config.owner.idle_ms = 0;
    let host = stores.host(config);
    let large_and_twice = [create(1, &"a".repeat(400_000)), create(1, "")].concat();
    let first = host.submit("f", 1, 1, large_and_twice.clone()).await.unwrap();
    assert_eq!(
        first.refusals.iter().map(|run| (run.first, run.reason())).collect::<Vec<_>>(),
        [(1, Reason::Exists)]
    );
    eventually(async || stores.journal.read("f", 0, 1, 1).await.unwrap().is_empty()).await;
    assert_eq!(host.submit("f", 1, 1, large_and_twice).await.unwrap(), first);
    assert_eq!((stores.journal.locks.load(Ordering::SeqCst), stores.layers().await), (2, 1));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_checkpoint_holds_the_changes_to_every_page_and_a_page_that_was_emptied() {
    let stores = Stores::with_a_file().await;
    let mut config = HostConfig { journal_keep: Duration::ZERO, ..HostConfig::default() };
    config.owner.idle_ms = 0;
    let host = stores.host(config);
    let save = async |batch: u64, operations: Vec<Operation>| {
        assert_eq!(host.submit("f", 1, batch, operations).await.unwrap().refusals, []);
        eventually(async || stores.journal.read("f", 0, batch, 1).await.unwrap().is_empty()).await;
        stores.files.snapshot("f").await.unwrap().with_pages(|_| true).await.unwrap()
    };
    let [layer, second, third, other] = [1, 2, 3, 4].map(|counter| Id::new(1, counter));
    let add = |id, parent, kind| {
        let props = vec![Prop::new("type", Value::text(kind))];
        let create = CreateOperation { place: Some(Place::new(parent, "a")), props, fallback: None };
        Operation::new(id, Kind::Create(create))
    };
    let pages = [second, third].map(|page| add(page, Id::ROOT, "page"));
    let layers = [add(layer, PAGE, "frame"), add(other, third, "frame")];
    let document = save(1, [pages, layers].concat()).await;
    assert_eq!([PAGE, second, third].map(|page| document.children(page)), [&[layer][..], &[], &[other]]);

    let away = MoveOperation { place: Some(Place::new(second, "a")), ..MoveOperation::default() };
    let document = save(2, vec![Operation::new(layer, Kind::Move(away))]).await;
    assert_eq!([PAGE, second, third].map(|page| document.children(page)), [&[][..], &[layer], &[other]]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_host_over_its_memory_budget_drops_pages_and_loads_them_again() {
    let stores = Stores::with_a_file().await;
    let mut registry = Default::default();
    let config = HostConfig { memory_bytes: 50_000, ..HostConfig::default() };
    let host = Courier::of(&Host::start(stores.files.clone(), config, None, &mut registry));
    let decoded_bytes = || metric(&registry, "decoded_bytes");
    host.submit("f", 1, 1, create(1, &"a".repeat(100_000))).await.unwrap();
    eventually(async || decoded_bytes() > 100_000).await;
    eventually(async || decoded_bytes() < 1_000).await;
    assert_eq!(host.submit("f", 2, 1, create(1, "")).await.unwrap().refusals[0].reason(), Reason::Exists);
    assert_eq!(stores.journal.locks.load(Ordering::SeqCst), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_owner_of_a_deleted_file_stops() {
    let stores = Stores::with_a_file().await;
    let mut registry = Default::default();
    let host = Courier::of(&Host::start(stores.files.clone(), HostConfig::default(), None, &mut registry));
    host.submit("f", 1, 1, create(1, "")).await.unwrap();
    stores.files.purge("f").await.unwrap();
    eventually(async || metric(&registry, "open_files") == 0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_hosts_that_take_a_file_from_each_other_lose_nothing() {
    let stores = Stores::with_a_file().await;
    let hosts = [stores.host(HostConfig::default()), stores.host(HostConfig::default())];
    for session in 1..=6 {
        hosts[session as usize % 2].submit("f", session, 1, create(session, "")).await.unwrap();
    }
    assert_eq!((stores.journal.head("f").await.unwrap(), stores.layers().await), (6, 6));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_host_that_stood_by_takes_over_without_reading_a_chunk_and_misses_nothing() {
    let stores = Stores::with_a_file().await;
    let old = Host::start(stores.files.clone(), HostConfig::default(), None, &mut Default::default());
    let new = Host::start(stores.files.clone(), HostConfig::default(), None, &mut Default::default());
    let entry = |seq| Entry { version: 1, seq, session: 9, batch: seq, ..Entry::default() };
    stores.journal.append("f", 0, vec![entry(1)]).await.unwrap();
    new.stand_by("f", vec![Id::new(0, 1)]).await.unwrap();
    stores.journal.append("f", 0, vec![entry(2)]).await.unwrap();
    let (data, aside) = (stores.folder.path().join("blobs/f/data"), stores.folder.path().join("aside"));
    std::fs::rename(&data, &aside).unwrap();
    assert_eq!(Courier::of(&new).submit("f", 1, 1, create(1, "")).await.unwrap().seq, 3);
    std::fs::rename(&aside, &data).unwrap();

    // A checkpoint that came meanwhile makes the copy useless, and does no harm.
    old.stand_by("f", Vec::new()).await.unwrap();
    new.shutdown().await;
    assert_eq!(Courier::of(&old).submit("f", 2, 1, create(2, "")).await.unwrap().seq, 4);
    assert_eq!(stores.layers().await, 2);
}
