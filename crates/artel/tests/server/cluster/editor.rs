//! Someone who edits and moves a cursor without pause, comes back by any gateway, and notes all that happens.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use anyhow::Result;
use artel_bench::{Client, Resume, Server};
use artel_document::{Id, Value};
use artel_protocol::{Entry, Operation, Property, server_message::Kind};
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::harness::counted_batch;

const PACE: Duration = Duration::from_millis(100);
/// As the SDK takes a silent link for dead.
const SILENCE: Duration = Duration::from_secs(15);
const MOST_UNSAVED: u64 = 20;

#[derive(Default)]
pub struct Log {
    pub progress: Resume,
    pub sent: u64,
    /// It sends nothing after this batch.
    pub last: Option<u64>,
    pub sockets: u32,
    /// Each entry that it was sent, by seq: its lock, session and batch.
    pub seen: BTreeMap<u64, (u64, u32, u64)>,
    /// For each batch, when it was sent and how long it took to be saved.
    pub waits: Vec<(Instant, Duration)>,
    /// For each move to another owner, the bytes of the welcome and the backlog.
    pub rejoin_bytes: Vec<u64>,
    /// When each other session's cursor last moved.
    pub cursors: HashMap<u32, Instant>,
    unsaved: BTreeMap<u64, Instant>,
}

pub struct Editor {
    pub file: String,
    pub session: u32,
    log: Arc<Mutex<Log>>,
    task: AbortOnDropHandle<()>,
}

impl Editor {
    /// With `moving`, each batch sets a property of that object. Otherwise its batches can be counted.
    pub async fn start(gateways: Vec<Server>, file: &str, moving: Option<Id>) -> Editor {
        let session = gateways[0].open(file, None).await.unwrap().session;
        let (log, id) = (Arc::<Mutex<Log>>::default(), file.to_owned());
        let batch = move |number: u64| match moving {
            Some(object) => vec![artel_bench::operations::set(object, "step", &number.into())],
            None => counted_batch(session, number, 100),
        };
        let shared = log.clone();
        let task = tokio::spawn(async move {
            for gateway in gateways.iter().cycle() {
                let Err(error) = edit(gateway, &id, session, &shared, batch).await;
                assert!(!error.to_string().starts_with("entry"), "{error}");
                sleep(PACE).await;
            }
        });
        Editor { file: file.into(), session, log, task: AbortOnDropHandle::new(task) }
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        assert!(!self.task.is_finished(), "an editor has panicked");
        self.log.lock().unwrap()
    }
}

async fn edit(
    gateway: &Server,
    file: &str,
    session: u32,
    log: &Mutex<Log>,
    batch: impl Fn(u64) -> Vec<Operation>,
) -> Result<std::convert::Infallible> {
    let progress = log.lock().unwrap().progress;
    let joining = async { Client::join(gateway, gateway.open(file, Some(session)).await?, progress).await };
    let mut client = timeout(SILENCE, joining).await??;
    assert!(!client.welcome.rewound, "the cluster lacks batches that it called saved");
    log.lock().unwrap().sockets += 1;
    let (mut ticks, mut heard_at, mut moves) = (interval(PACE), Instant::now(), 0u64);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let before = client.socket.received_bytes;
        let message = tokio::select! {
            message = client.receive() => Some(message?),
            _ = ticks.tick() => None,
        };
        let mut log = log.lock().unwrap();
        log.progress = client.progress;
        while let Some(done) = log.unsaved.first_entry().filter(|first| *first.key() <= client.progress.saved)
        {
            let sent_at = done.remove();
            log.waits.push((sent_at, sent_at.elapsed()));
        }
        let Some(message) = message else {
            anyhow::ensure!(heard_at.elapsed() < SILENCE, "the gateway is silent");
            moves += 1;
            client.set_presence(vec![Property {
                key: "cursor".into(),
                value: Value::text(&moves.to_string()).into(),
            }]);
            if moves % 10 == 0 {
                client.socket.send(artel_protocol::client_message::Kind::Heartbeat(Default::default()));
            }
            if client.sent < log.last.unwrap_or(u64::MAX)
                && client.sent < client.progress.saved + MOST_UNSAVED
            {
                let number = client.submit(batch(client.sent + 1));
                log.sent = log.sent.max(number);
                log.unsaved.entry(number).or_insert_with(Instant::now);
            }
            continue;
        };
        heard_at = Instant::now();
        client.check_refusals().unwrap();
        log.note(message, client.socket.received_bytes - before);
    }
}

impl Log {
    fn note(&mut self, message: Kind, bytes: u64) {
        if let (Kind::Welcome(_) | Kind::Backlog(_), Some(total)) = (&message, self.rejoin_bytes.last_mut()) {
            *total += bytes;
        }
        let entries: Vec<Entry> = match message {
            Kind::Frame(frame) => frame.entries,
            Kind::Backlog(backlog) => backlog.entries,
            Kind::Welcome(welcome) => return assert!(!welcome.rewound, "the cluster lacks saved batches"),
            Kind::Rejoin(_) => return self.rejoin_bytes.push(bytes),
            Kind::Presence(frame) => {
                let moved = frame.peers.iter().filter(|peer| !peer.props.is_empty());
                return self.cursors.extend(moved.map(|peer| (peer.session, Instant::now())));
            }
            _ => return,
        };
        for Entry { seq, lock, session, batch, .. } in entries {
            let earlier = self.seen.insert(seq, (lock, session, batch));
            assert!(
                earlier.is_none_or(|earlier| earlier == (lock, session, batch)),
                "entry {seq} has changed"
            );
        }
    }
}
