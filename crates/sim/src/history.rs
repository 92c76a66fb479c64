//! Versions, a branch, and the restores and merges that the server submits as batches.

use artel_document::{
    Document, Edit, Limits, Reason,
    history::{self, Batch, Fork, Resolutions, Side},
};
use artel_protocol::{
    Join, Leave, Manifest, Operation, Operations, Role, SocketId, Submit, ToOwner, submit::Body, to_owner,
};
use artel_sync::{Draft, Replay};
use rand::RngExt;

use crate::{Event, World, network::GATEWAYS, setup::pick, workload};

/// Older ones are dropped, as with a deleted branch, which leaves the collector something to find.
const MOST_VERSIONS: usize = 3;
const RESEND_MS: u64 = 1_000;

#[derive(Default)]
pub(crate) struct History {
    versions: Vec<Manifest>,
    /// Its chunks were written at that time, and nothing names them yet.
    unpinned: Option<(Manifest, u64)>,
    branch: Option<Branch>,
    errand: Option<Errand>,
}

struct Branch {
    base: Manifest,
    stored: Manifest,
    document: Document,
}

/// A batch in a session of its own, sent until it is saved.
struct Errand {
    session: u32,
    operations: Vec<Operation>,
    planned_at: u64,
    purpose: Purpose,
    resend_at: u64,
}

enum Purpose {
    /// The seq of the version.
    Restore(u64),
    /// The base that follows from it.
    Merge(Manifest),
}

impl History {
    pub fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        let branch = self.branch.iter().flat_map(|branch| [&branch.base, &branch.stored]);
        let next_base = self.errand.iter().filter_map(|errand| match &errand.purpose {
            Purpose::Restore(_) => None,
            Purpose::Merge(base) => Some(base),
        });
        self.versions.iter().chain(branch).chain(next_base)
    }

    pub fn is_settled(&self) -> bool {
        self.errand.is_none()
    }
}

impl World {
    pub(crate) fn use_history(&mut self) {
        if let Some((version, _)) = self.history.unpinned.take().filter(|(_, at)| self.is_within_grace(*at)) {
            self.history.versions.push(version);
            self.history.versions.drain(..self.history.versions.len().saturating_sub(MOST_VERSIONS));
        }
        match self.random.random_range(0..100) {
            0..45 => self.collect(),
            45..55 => self.history.unpinned = Some((self.capture(), self.now)),
            55..75 => self.edit_branch(),
            _ if self.history.errand.is_some() => {}
            75..85 => self.restore(),
            85..95 => self.merge(Side::Main),
            _ => self.merge(Side::Branch),
        }
    }

    fn capture(&mut self) -> Manifest {
        let replay =
            self.storage.replay(self.storage.head(), |partition, touched| touched.contains(&partition));
        self.storage.encode(replay)
    }

    fn edit_branch(&mut self) {
        let mut branch = self.history.branch.take().unwrap_or_else(|| {
            let base = self.capture();
            Branch { stored: base.clone(), base, document: self.oracle.latest().clone() }
        });
        let session = self.next_number();
        let mut draft = Draft::new(&mut branch.document, session, 1);
        (0..3).for_each(|_| _ = workload::edit(&mut self.random, &mut draft));
        branch.stored = self.storage.encode(Replay::starting_with(branch.document.clone(), Vec::new()));
        self.history.branch = Some(branch);
    }

    fn restore(&mut self) {
        if self.history.versions.is_empty() {
            return;
        }
        let (version, present) = (pick(&mut self.random, &self.history.versions), self.capture());
        let batch = history::restore(&self.storage, &present, &version, &self.setup.owner.limits);
        let seq = version.seq();
        self.send_errand(batch.expect("a version's chunks are there"), Purpose::Restore(seq));
    }

    fn merge(&mut self, into: Side) {
        let Some(mut branch) = self.history.branch.take() else { return };
        let (main, mut resolutions) = (self.capture(), Resolutions::new());
        let limits = if into == Side::Main { self.setup.owner.limits } else { Limits::NONE };
        let batch = loop {
            let fork = Fork { base: &branch.base, main: &main, branch: &branch.stored };
            let merged = history::merge(&self.storage, fork, into, &resolutions, &limits);
            let merged = merged.expect("a branch's chunks are there");
            if let Some(batch) = merged.batch {
                break batch;
            }
            for conflict in merged.conflicts {
                self.tally.count(Event::MergeConflict);
                resolutions.entry(conflict.id).or_insert(pick(&mut self.random, &[Side::Main, Side::Branch]));
            }
        };
        if into == Side::Main {
            self.send_errand(batch, Purpose::Merge(branch.stored.clone()));
        } else {
            self.tally.count(Event::Updated);
            let outcome = Edit::new(&mut branch.document, &limits).run(&batch.expect("there are no limits"));
            assert_eq!(outcome.refusals, [], "an update was refused");
            branch.stored = self.storage.encode(Replay::starting_with(branch.document.clone(), Vec::new()));
            branch.base = main;
        }
        self.history.branch = Some(branch);
    }

    fn send_errand(&mut self, batch: Batch, purpose: Purpose) {
        let operations = match batch {
            Ok(operations) => operations,
            Err(reason) => return assert!(crate::oracle::NOT_MODELLED.contains(&reason), "{reason:?}"),
        };
        let (session, planned_at) = (self.next_number(), self.storage.head());
        self.oracle.sent((session, 1), operations.clone(), &mut self.tally);
        self.history.errand = Some(Errand { session, operations, planned_at, purpose, resend_at: 0 });
        self.run_errand();
    }

    /// As the server's courier does, it comes to the owner as one more gateway.
    pub(crate) fn run_errand(&mut self) {
        let Some(mut errand) = self.history.errand.take() else { return };
        let (session, from) = (errand.session, Some(SocketId { gateway: GATEWAYS as u32, socket: 0 }));
        let message = |kind| ToOwner { from, kind: Some(kind) };
        if let Some((seq, reasons)) = self.oracle.outcome((session, 1)) {
            (0..self.hosts.len())
                .for_each(|host| self.tell_host(host, message(to_owner::Kind::Leave(Leave {}))));
            return self.check_errand(errand, seq, &reasons);
        }
        if errand.resend_at <= self.now {
            errand.resend_at = self.now + RESEND_MS;
            let host = self.running_host(self.storage.lock).unwrap_or_else(|| {
                self.start_host();
                self.hosts.len() - 1
            });
            let join = Join {
                session,
                role: Role::Edit.into(),
                mark: None,
                oldest_unsaved: 1,
                credit_bytes: 0,
                is_server: true,
            };
            let body = Some(Body::Operations(Operations { list: errand.operations.clone() }));
            self.tell_host(host, message(to_owner::Kind::Join(join)));
            self.tell_host(host, message(to_owner::Kind::Submit(Submit { batch: 1, confirmed: 0, body })));
        }
        self.history.errand = Some(errand);
    }

    fn check_errand(&mut self, errand: Errand, seq: u64, reasons: &[Reason]) {
        let raced = seq > errand.planned_at + 1;
        if !reasons.is_empty() {
            assert!(raced, "a restore or merge was refused with nobody in its way: {reasons:?}");
            let whole = reasons.len() == errand.operations.len() && reasons[0] == Reason::ValueChanged;
            let over_limit = reasons.iter().any(|reason| crate::oracle::NOT_MODELLED.contains(reason));
            assert!(whole || over_limit, "a restore or merge was half applied: {reasons:?}");
            return self.tally.count_if(whole, Event::Outdated);
        }
        self.tally.count_if(raced, Event::Raced);
        match errand.purpose {
            Purpose::Restore(version) => {
                self.tally.count(Event::Restored);
                assert!(raced || self.oracle.at(seq) == self.oracle.at(version), "a restore is not exact");
            }
            Purpose::Merge(base) => {
                self.tally.count(Event::Merged);
                self.history.branch.iter_mut().for_each(|branch| branch.base = base.clone());
                self.history.branch.take_if(|_| self.random.random_bool(0.5));
            }
        }
    }
}
