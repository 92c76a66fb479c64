//! Everything in one simulation, and the loop that picks what happens next.

use artel_document::{Builder, Document, Id, Limits};
use artel_sync::{Broadcast, Relay};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{
    Event, Setup, Tally,
    clients::Person,
    collector::Collector,
    history::History,
    hosts::{Host, Job},
    network::{GATEWAYS, Gateway, Wire},
    oracle::{Oracle, agrees},
    setup::pick,
    storage::Storage,
};

/// A system that has not settled after this much simulated time never will.
const SETTLING_MS: u64 = 600_000;

/// Together longer than the slowest timer, which is that of a crowd's presence.
const QUIET_ROUNDS: usize = 12;

/// Something that can happen now. Each link is in order; nothing else is.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Move {
    Connect(usize),
    ClientJob(usize),
    Up(usize),
    Write(usize),
    Down(usize),
    ToOwner(usize),
    FromOwner(usize, usize),
    ToRelay(usize),
    FromRelay(usize),
    Job(usize),
}

pub struct World {
    pub tally: Tally,
    pub(crate) setup: Setup,
    pub(crate) random: ChaCha8Rng,
    pub(crate) now: u64,
    /// For sessions, sockets and locks.
    pub(crate) last_number: u32,
    pub(crate) people: Vec<Person>,
    pub(crate) orphans: Vec<Vec<artel_sync::StoredBatch>>,
    pub(crate) wires: Vec<Wire>,
    pub(crate) gateways: [Gateway; GATEWAYS],
    pub(crate) relay: Relay,
    pub(crate) hosts: Vec<Host>,
    pub(crate) jobs: Vec<Job>,
    pub(crate) storage: Storage,
    pub(crate) history: History,
    pub(crate) collector: Collector,
    pub(crate) oracle: Oracle,
    pub(crate) trace: Option<Vec<String>>,
    moves: Vec<Move>,
}

impl World {
    pub fn new(setup: Setup) -> World {
        let document = Builder::new(Limits::NONE).finish();
        let mut world = World {
            tally: Tally::default(),
            setup,
            random: ChaCha8Rng::seed_from_u64(setup.seed),
            now: 0,
            last_number: 100,
            people: Vec::new(),
            orphans: Vec::new(),
            wires: Vec::new(),
            gateways: std::array::from_fn(|number| Gateway::new(number, setup.room)),
            relay: Relay::new(setup.owner.presence_bytes),
            hosts: Vec::new(),
            jobs: Vec::new(),
            storage: Storage::new(document.clone(), setup.chunk_bytes),
            history: History::default(),
            collector: Collector::default(),
            oracle: Oracle::new(document),
            trace: setup.traced.then(Vec::new),
            moves: Vec::new(),
        };
        let early = setup.owner.broadcast == Broadcast::Early;
        world.tally.count(if early { Event::EarlyMode } else { Event::SavedMode });
        for _ in 0..setup.clients {
            let person = world.new_person(None);
            world.people.push(person);
        }
        world
    }

    /// Someone acts, something fails or time passes. Then some messages move.
    pub fn step(&mut self) {
        let person = self.random.random_range(0..self.people.len());
        if self.random.random_bool(self.setup.fault_rate) {
            self.fault(person);
        } else if self.random.random_bool(0.4) {
            self.act(person);
        } else {
            let elapsed = pick(&mut self.random, &[1, 10, 30, 60, 200, 600]);
            self.pass_time(elapsed);
        }
        if self.random.random_bool(self.setup.history_rate) {
            self.use_history();
        }
        let moves = self.random.random_range(0..=self.setup.pace);
        self.make_moves(moves);
        self.check_views();
    }

    /// Returns how many moves there were to make.
    pub fn make_moves(&mut self, most: usize) -> usize {
        for made in 0..most {
            let mut moves = std::mem::take(&mut self.moves);
            moves.clear();
            self.client_moves(&mut moves);
            self.network_moves(&mut moves);
            self.host_moves(&mut moves);
            let chosen = (!moves.is_empty()).then(|| pick(&mut self.random, &moves));
            self.moves = moves;
            match chosen {
                None => return made,
                Some(Move::Connect(person)) => self.connect(person),
                Some(Move::ClientJob(person)) => self.run_client_job(person),
                Some(Move::Up(wire)) => self.read_socket(wire),
                Some(Move::Write(wire)) => self.write_socket(wire),
                Some(Move::Down(wire)) => self.deliver_to_client(wire),
                Some(Move::ToOwner(gateway)) => self.deliver_to_owner(gateway),
                Some(Move::FromOwner(host, gateway)) => self.deliver_from_owner(host, gateway),
                Some(Move::ToRelay(gateway)) => self.deliver_to_relay(gateway),
                Some(Move::FromRelay(gateway)) => self.deliver_from_relay(gateway),
                Some(Move::Job(job)) => self.run_job(job),
            }
        }
        most
    }

    pub fn pass_time(&mut self, elapsed_ms: u64) {
        let new_second = (self.now + elapsed_ms) / 1000 > self.now / 1000;
        self.now += elapsed_ms;
        self.storage.now = self.now;
        self.run_errand();
        self.wake_clients();
        self.wake_network(new_second);
        (0..self.hosts.len()).for_each(|host| self.wake_host(host));
    }

    /// Runs until everyone who is not held offline is caught up and has nothing unsaved.
    pub fn settle(&mut self) {
        let (deadline, mut quiet_rounds) = (self.now + SETTLING_MS, 0);
        while quiet_rounds < QUIET_ROUNDS {
            assert!(self.now < deadline, "the system does not settle");
            let moved = self.make_moves(1_000);
            self.check_views();
            let settled =
                self.history.is_settled() && self.people.iter().all(|person| person.is_settled(self.now));
            quiet_rounds = if moved == 0 && settled { quiet_rounds + 1 } else { 0 };
            self.pass_time(110);
        }
    }

    /// Every client, the owner, storage and the model hold the same file, and everyone sees everyone.
    pub fn check_converged(&mut self) {
        self.oracle.check_final();
        self.check_kept_blobs();
        let file = self.oracle.latest();
        let stored = self.storage.replay(self.storage.head(), |_, _| true).take_document();
        assert!(stored == *file, "checkpoint plus journal differs from the file");
        let owners = self
            .hosts
            .iter()
            .filter_map(|host| host.owner.as_ref().filter(|_| host.lock == self.storage.lock));
        assert!(
            owners.into_iter().all(|owner| agrees(owner.document(), file)),
            "the owner differs from the journal"
        );
        for person in &mut self.people {
            assert!(person.client.view() == Some(file), "session {} differs from the server", person.session);
        }
        for person in &self.people {
            let mut others: Vec<_> =
                self.people.iter().filter(|other| other.session != person.session).collect();
            others.sort_by_key(|other| other.session);
            let expected: Vec<_> =
                others.iter().map(|other| (other.session, other.client.presence.own())).collect();
            let shown = person.client.presence.others().iter().map(|(session, _, state)| (session, state));
            assert_eq!(
                shown.collect::<Vec<_>>(),
                expected,
                "session {} shows other presence",
                person.session
            );
        }
    }

    pub(crate) fn check_loaded_pages(&mut self) {
        for person in &mut self.people {
            let view = person.client.view().expect("it has loaded");
            assert!(agrees(view, self.oracle.latest()), "session {} differs from the server", person.session);
        }
    }

    /// What the journal holds.
    pub fn saved_file(&self) -> &Document {
        self.oracle.latest()
    }

    pub fn first_page(&self) -> Id {
        self.oracle.at(0).children(Id::ROOT)[0]
    }

    pub fn take_trace(&mut self) -> Vec<String> {
        let Some(lines) = self.trace.take() else { return Vec::new() };
        [crate::trace::blobs(&self.storage).to_string()].into_iter().chain(lines).collect()
    }

    pub(crate) fn next_number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    fn check_views(&mut self) {
        for person in self.people.iter_mut().filter(|person| person.changed) {
            person.changed = false;
            Oracle::check_view(&mut person.client);
            if self.random.random_bool(0.05) {
                self.oracle.check_confirmed(&person.client);
            }
        }
    }
}
