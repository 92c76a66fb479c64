//! Sockets, gateways and the relay.

use std::collections::VecDeque;

use artel_protocol::{ClientMessage, Role, ToGateway, ToOwner, ToRelay, User, client_message};
use artel_sync::{Identity, Reading, Room, RoomConfig, RoomOutput, Writing};
use bytes::Bytes;

use crate::{Event, World, world::Move};

pub(crate) const GATEWAYS: usize = 2;

/// Messages that the network holds for a client. The rest wait in the gateway's queue.
const IN_FLIGHT: usize = 3;

pub(crate) struct Wire {
    pub socket: u64,
    pub gateway: usize,
    /// `None` once the client has given it up.
    pub person: Option<usize>,
    pub up: VecDeque<ClientMessage>,
    pub down: VecDeque<Bytes>,
    /// Nothing moves until then.
    pub stalled_until: u64,
    identity: Identity,
    joined: bool,
    /// The gateway has closed its end.
    ended: bool,
    may_write: bool,
}

impl Wire {
    pub fn new(socket: u64, gateway: usize, person: usize, session: u32, role: Role) -> Wire {
        Wire {
            socket,
            gateway,
            person: Some(person),
            up: VecDeque::new(),
            down: VecDeque::new(),
            stalled_until: 0,
            identity: Identity { session, role, user: User { id: person.to_string(), name: String::new() } },
            joined: false,
            ended: false,
            may_write: false,
        }
    }
}

pub(crate) struct Gateway {
    pub room: Room,
    /// The lock of the owner that it takes for the file's.
    pub route: Option<u64>,
    pub to_owner: VecDeque<ToOwner>,
    to_relay: VecDeque<ToRelay>,
    from_relay: VecDeque<ToGateway>,
}

impl Gateway {
    pub fn new(number: usize, config: RoomConfig) -> Gateway {
        let (to_owner, to_relay, from_relay) = Default::default();
        Gateway { room: Room::new(number as u32, config), route: None, to_owner, to_relay, from_relay }
    }
}

impl World {
    pub(crate) fn network_moves(&self, moves: &mut Vec<Move>) {
        for (index, wire) in self.wires.iter().enumerate() {
            if wire.may_write && !wire.ended && wire.down.len() < IN_FLIGHT {
                moves.push(Move::Write(index));
            }
            if wire.stalled_until > self.now {
                continue;
            }
            let is_read = || {
                !wire.joined
                    || self.gateways[wire.gateway].room.reading(wire.socket, self.now) == Reading::Now
            };
            match wire.up.is_empty() || wire.ended {
                true => moves.extend(wire.person.is_none().then_some(Move::Up(index))),
                false => moves.extend(is_read().then_some(Move::Up(index))),
            }
            moves.extend((!wire.down.is_empty()).then_some(Move::Down(index)));
        }
        for (index, gateway) in self.gateways.iter().enumerate() {
            moves.extend((!gateway.to_owner.is_empty()).then_some(Move::ToOwner(index)));
            moves.extend((!gateway.to_relay.is_empty()).then_some(Move::ToRelay(index)));
            moves.extend((!gateway.from_relay.is_empty()).then_some(Move::FromRelay(index)));
        }
    }

    pub(crate) fn read_socket(&mut self, index: usize) {
        let wire = &mut self.wires[index];
        let (gateway, socket) = (wire.gateway, wire.socket);
        let room = &mut self.gateways[gateway].room;
        match wire.up.pop_front().filter(|_| !wire.ended).map(|message| message.kind) {
            None => {
                room.leave(socket);
                self.wires.swap_remove(index);
            }
            Some(Some(client_message::Kind::Hello(hello))) if !wire.joined => {
                wire.joined = true;
                room.join(socket, wire.identity.clone(), &hello);
            }
            Some(kind) => {
                room.from_client(socket, kind, self.now);
                self.tally.count_if(room.reading(socket, self.now) != Reading::Now, Event::Slowed);
            }
        }
        self.drain_room(gateway);
    }

    pub(crate) fn write_socket(&mut self, index: usize) {
        let wire = &mut self.wires[index];
        let room = &mut self.gateways[wire.gateway].room;
        match room.writing(wire.socket) {
            Writing::Message(message) => wire.down.push_back(message),
            Writing::Last(message) => {
                wire.down.push_back(message);
                wire.ended = true;
                room.leave(wire.socket);
            }
            Writing::Nothing => wire.may_write = false,
        }
    }

    pub(crate) fn deliver_to_client(&mut self, index: usize) {
        if let (Some(message), Some(person)) = (self.wires[index].down.pop_front(), self.wires[index].person)
        {
            self.receive(person, message);
        }
    }

    pub(crate) fn deliver_to_relay(&mut self, gateway: usize) {
        self.gateways[gateway]
            .to_relay
            .pop_front()
            .into_iter()
            .for_each(|message| self.relay.handle(message));
        self.wake_network(false);
    }

    pub(crate) fn deliver_from_relay(&mut self, gateway: usize) {
        if let Some(message) = self.gateways[gateway].from_relay.pop_front() {
            self.tell_gateway(gateway, message);
        }
    }

    pub(crate) fn tell_gateway(&mut self, gateway: usize, message: ToGateway) {
        self.gateways[gateway].room.from_host(message, self.now);
        self.drain_room(gateway);
    }

    pub(crate) fn wake_network(&mut self, new_second: bool) {
        self.relay.flush(self.now);
        while let Some((gateway, message)) = self.relay.poll() {
            self.gateways[gateway as usize].from_relay.push_back(message);
        }
        for gateway in (0..GATEWAYS).filter(|_| new_second) {
            self.gateways[gateway].room.tick(self.now);
            self.drain_room(gateway);
        }
    }

    fn drain_room(&mut self, gateway: usize) {
        let gateway = &mut self.gateways[gateway];
        while let Some(output) = gateway.room.poll() {
            match output {
                RoomOutput::Owner(message) => gateway.to_owner.push_back(message),
                RoomOutput::Relay(message) => gateway.to_relay.push_back(message),
                RoomOutput::Wake(socket) => {
                    self.wires
                        .iter_mut()
                        .filter(|wire| wire.socket == socket)
                        .for_each(|wire| wire.may_write = true);
                }
            }
        }
    }
}
