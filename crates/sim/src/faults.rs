//! What goes wrong, and how it is all put right at the end.

use artel_document::Id;
use artel_protocol::{Advice, Rejoin, to_gateway};
use artel_sync::OwnerOutput;
use rand::RngExt;

use crate::{Event, World, hosts::Stage, network::GATEWAYS, setup::pick};

impl World {
    pub(crate) fn fault(&mut self, person: usize) {
        let until = self.now + pick(&mut self.random, &[0, 100, 1_500, 8_000]);
        match self.random.random_range(0..100) {
            0..15 => self.go_offline(person, until),
            15..23 => {
                self.lose_link_silently(person, until + 3_000);
                self.people[person].offline_until = self.now;
            }
            23..38 => self.delay(person, until),
            38..48 => {
                let cached = self.random.random_bool(0.5);
                self.reopen(person, cached);
            }
            48..53 => self.orphans.pop().into_iter().for_each(|batches| self.adopt(person, batches)),
            53..68 => self.crash_owner(),
            68..80 => self.replace_owner(until),
            80..84 => self.shut_owner_down(),
            84..90 => self.press_owner(),
            _ => self.trim(),
        }
    }

    /// Some of what the client has sent may still arrive.
    pub fn go_offline(&mut self, person: usize, until: u64) {
        self.tally.count(Event::Dropped);
        for wire in self.wires.iter_mut().filter(|wire| wire.person == Some(person)) {
            wire.up.truncate(self.random.random_range(0..=wire.up.len()));
        }
        self.people[person].offline_until = until;
        self.hang_up(person);
    }

    pub fn go_online(&mut self, person: usize) {
        self.people[person].offline_until = 0;
    }

    /// The gateway holds on to the socket until `noticed_at`, and gets what was on its way only then.
    pub fn lose_link_silently(&mut self, person: usize, noticed_at: u64) {
        self.tally.count(Event::HalfOpen);
        self.wires
            .iter_mut()
            .filter(|wire| wire.person == Some(person))
            .for_each(|wire| wire.stalled_until = noticed_at);
        self.hang_up(person);
    }

    pub fn delay(&mut self, person: usize, until: u64) {
        self.tally.count(Event::Delayed);
        self.wires
            .iter_mut()
            .filter(|wire| wire.person == Some(person))
            .for_each(|wire| wire.stalled_until = until);
    }

    /// The tab closes, and a new one opens with or without its cache. Its outbox goes to the new tab, or waits.
    pub fn reopen(&mut self, person: usize, cached: bool) {
        self.tally.count(Event::ClientRestart);
        let offline_until = self.people[person].offline_until;
        self.go_offline(person, offline_until);
        let cached = self.client(person).confirmed().cloned().filter(|_| cached);
        let outbox = self.client(person).stored();
        self.people[person] = self.new_person(cached);
        self.people[person].offline_until = offline_until;
        if !outbox.is_empty() && self.random.random_bool(self.setup.fault_rate * 4.0) {
            self.tally.count(Event::Orphan);
            self.orphans.push(outbox);
        } else {
            self.adopt(person, outbox);
        }
    }

    pub fn crash_owner(&mut self) {
        let lock = self.storage.lock;
        let Some(host) = self.running_host(lock) else { return };
        let is_write =
            |stage: &Stage| matches!(stage, Stage::Asked(OwnerOutput::Write { .. }) | Stage::Written(_));
        self.tally.count(Event::OwnerCrash);
        self.tally.count_if(
            self.jobs.iter().any(|job| job.lock == lock && is_write(&job.stage)),
            Event::CrashUnsaved,
        );
        self.jobs.retain(|job| job.lock != lock || self.random.random_bool(0.5));
        let delivered = self.random.random_range(0..4);
        self.end_host(host, Advice::Retry, delivered);
    }

    /// A gateway may go on sending to the old owner, which knows nothing of this when it wakes.
    pub fn replace_owner(&mut self, paused_until: u64) {
        let Some(host) = self.running_host(self.storage.lock) else { return };
        self.tally.count(Event::Takeover);
        self.hosts[host].paused = Some((paused_until, self.storage.trimmed));
        self.start_host();
        let misled = self.random.random_range(0..=GATEWAYS);
        (0..GATEWAYS).filter(|&gateway| gateway != misled).for_each(|gateway| self.reroute(gateway));
    }

    pub fn shut_owner_down(&mut self) {
        let Some(host) = self.running_host(self.storage.lock) else { return };
        self.tally.count(Event::Shutdown);
        self.hosts[host].owner.iter_mut().for_each(|owner| owner.shut_down());
        self.advance_host(host);
    }

    fn press_owner(&mut self) {
        let Some(host) = self.running_host(self.storage.lock) else { return };
        self.tally.count(Event::Pressure);
        self.hosts[host].owner.iter_mut().for_each(|owner| owner.shed(self.now));
        self.advance_host(host);
    }

    pub fn trim(&mut self) {
        self.tally.count_if(self.storage.trimmed < self.storage.checkpoint_seq(), Event::Trim);
        self.storage.trimmed = self.storage.checkpoint_seq();
    }

    pub fn set_storage_failure_rate(&mut self, rate: f64) {
        self.setup.storage_failure_rate = rate;
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// Lifts every fault, and lets the system settle.
    pub fn heal(&mut self) {
        (self.setup.fault_rate, self.setup.storage_failure_rate) = (0.0, 0.0);
        (0..self.people.len()).for_each(|person| self.go_online(person));
        self.wires.iter_mut().for_each(|wire| wire.stalled_until = 0);
        self.hosts.iter_mut().flat_map(|host| &mut host.paused).for_each(|(until, _)| *until = 0);
        while let Some(batches) = self.orphans.pop() {
            self.adopt(0, batches);
        }
        self.pass_time(1);
        self.make_moves(200);
        for gateway in 0..GATEWAYS {
            if self.gateways[gateway].route.is_some_and(|lock| lock != self.storage.lock) {
                self.reroute(gateway);
            }
        }
        self.settle();
        // Partly loaded clients have converged on what they have. The rest must be right too.
        self.check_loaded_pages();
        for page in self.saved_file().children(Id::ROOT).to_vec() {
            (0..self.people.len()).for_each(|person| self.want_page(person, page));
        }
        self.settle();
    }

    fn reroute(&mut self, gateway: usize) {
        self.gateways[gateway].route = None;
        self.tell_gateway(gateway, to_gateway::Kind::Moved(Rejoin {}).into());
    }
}
