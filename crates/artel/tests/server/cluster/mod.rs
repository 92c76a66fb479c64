//! Two fronts, three owners and two relays as real processes on the real services, under continuous editing.
//!
//! The tests print times and assert none. `ARTEL_LONG` names a release build, and gives them their full
//! length and a 300 MB file.

mod chaos;
mod editor;
mod failures;
mod operating;
mod outages;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    path::Path,
    time::{Duration, Instant},
};

use artel_testbed::{ADMIN_KEY, Cluster, Kind, Process, Services};
use serde_json::Value;
use tokio::{process::Command, sync::Semaphore, task::block_in_place};

use self::editor::Editor;
use crate::harness::{Client, applied_in, eventually, up_to};

const FRONTS: Range<usize> = 0..2;
const OWNERS: Range<usize> = 2..5;
const RELAYS: Range<usize> = 5..7;

/// More clusters than this at once would starve each other's leases on a small machine.
static TURNS: Semaphore = Semaphore::const_new(2);

fn is_long() -> bool {
    std::env::var_os("ARTEL_LONG").is_some()
}

struct Site {
    editors: Vec<Editor>,
    cluster: Cluster,
    /// Those whose batches can be counted.
    files: Vec<String>,
    _turn: tokio::sync::SemaphorePermit<'static>,
}

impl Site {
    async fn empty(with: &[Kind], layout: &[&str], flags: &[&str]) -> Site {
        Site::on(block_in_place(|| Services::start(with)).unwrap(), layout, flags).await
    }

    async fn on(services: Services, layout: &[&str], flags: &[&str]) -> Site {
        let turn = TURNS.acquire().await.unwrap();
        // The load generator's client needs a provider for TLS.
        drop(Client::builder());
        let binary = std::env::var_os("ARTEL_LONG").unwrap_or(env!("CARGO_BIN_EXE_artel").into());
        let cluster = block_in_place(|| Cluster::start(Path::new(&binary), services, layout, flags));
        Site { editors: Vec::new(), cluster: cluster.unwrap(), files: Vec::new(), _turn: turn }
    }

    /// Each file has an editor on each front.
    async fn busy(with: &[Kind], files: usize, flags: &[&str]) -> Site {
        let mut site = Site::empty(with, &Cluster::LAYOUT, flags).await;
        for _ in 0..files {
            let file = site.admin(0).new_file().await;
            site.edit(&file, None).await;
            site.files.push(file);
        }
        site.saving().await;
        site
    }

    async fn edit(&mut self, file: &str, moving: Option<artel_document::Id>) {
        for order in [[0, 1], [1, 0]] {
            self.editors.push(Editor::start(order.map(|node| self.light(node)).into(), file, moving).await);
        }
    }

    fn admin(&self, node: usize) -> Client {
        Client::new(self.cluster.nodes[node].url.clone()).with_bearer(ADMIN_KEY)
    }

    fn light(&self, node: usize) -> artel_bench::Server {
        artel_bench::Server::new(&self.cluster.nodes[node].url, ADMIN_KEY).unwrap()
    }

    async fn metric(&self, node: usize, name: &str) -> f64 {
        self.light(node).metrics().await.unwrap().get(name).unwrap()
    }

    /// The one of these nodes whose gauge is highest.
    async fn busiest(&self, nodes: Range<usize>, gauge: &str) -> usize {
        let mut loads = Vec::new();
        for node in nodes {
            loads.push((self.metric(node, gauge).await as u64, node));
        }
        loads.into_iter().max().unwrap().1
    }

    fn with<T>(&mut self, node: usize, action: impl FnOnce(&mut Process) -> anyhow::Result<T>) -> T {
        block_in_place(|| action(&mut self.cluster.nodes[node].process)).unwrap()
    }

    async fn artel(&self, arguments: &[&str]) -> String {
        let mut command = Command::from(self.cluster.artel());
        command.env("ARTEL_SERVER", &self.cluster.nodes[0].url).env("ARTEL_KEY", ADMIN_KEY);
        let output = command.args(arguments).kill_on_drop(true).output().await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    async fn owner_of(&self, file: &str) -> usize {
        let status: Value =
            serde_json::from_str(&self.artel(&["status", "--json", "--file", file]).await).unwrap();
        self.cluster.nodes.iter().position(|node| status["owner"] == node.address).unwrap()
    }

    /// Waits until every editor has had a batch saved that it sent after now, and returns how long that took.
    async fn saving(&self) -> Duration {
        let start = Instant::now();
        let sent = Vec::from_iter(self.editors.iter().map(|editor| editor.log().sent));
        let is_saving = |(editor, sent): (&Editor, &u64)| editor.log().progress.saved > *sent;
        eventually("every editor to save", async || {
            self.editors.iter().zip(&sent).all(is_saving).then_some(())
        })
        .await;
        start.elapsed()
    }

    fn assert_no_socket_closed(&self) {
        assert!(self.editors.iter().all(|editor| editor.log().sockets == 1));
    }

    /// Stops the editors, and holds all that they were told against each other and against the files.
    async fn check(&self) {
        self.saving().await;
        for mut log in self.editors.iter().map(Editor::log) {
            log.last = Some(log.sent);
        }
        for file in &self.files {
            let editors = Vec::from_iter(self.editors.iter().filter(|editor| editor.file == *file));
            let batches = Vec::from_iter(editors.iter().map(|editor| editor.log().sent));
            let has_all = |editor: &&Editor| {
                let log = editor.log();
                log.progress.saved == log.sent
                    && log.progress.mark.unwrap().seq == batches.iter().sum::<u64>()
            };
            eventually("the editors to converge", async || editors.iter().all(has_all).then_some(())).await;

            let mut history = BTreeMap::new();
            for editor in &editors {
                for (&seq, &entry) in &editor.log().seen {
                    assert_eq!(
                        *history.entry(seq).or_insert(entry),
                        entry,
                        "editors disagree on entry {seq}"
                    );
                }
            }
            let distinct = BTreeSet::from_iter(history.values().map(|&(_, session, batch)| (session, batch)));
            assert_eq!(distinct.len(), history.len(), "a batch was applied twice");
            let sessions = Vec::from_iter(editors.iter().map(|editor| editor.session));
            let expected = Vec::from_iter(batches.into_iter().map(up_to));
            assert_eq!(applied_in(&self.admin(0), file, &sessions).await, expected);
        }
    }
}
