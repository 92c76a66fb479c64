//! What comes from the owner and the relay, and where it goes.

use artel_protocol::{
    Advice, Direct, Goodbye, Peer, Rejoin, ToGateway, server_message, to_gateway::Kind, to_relay,
};
use bytes::Bytes;

use super::{
    Identity, Room, RoomOutput,
    crowd::Tick,
    socket::{Pending, Phase, Socket},
};

impl Room {
    pub fn from_host(&mut self, message: ToGateway, now_ms: u64) {
        match message.kind {
            Some(Kind::Frame(frame)) => {
                for id in self.ids(|socket| socket.phase == Phase::Welcomed) {
                    self.queue(id, frame.clone(), now_ms);
                }
            }
            Some(Kind::Welcome(Direct { socket: ticket, message })) => {
                let Some((id, socket)) = self.holder_of(ticket) else { return };
                (socket.phase, socket.presence) = (Phase::Welcomed, Pending::Everything);
                let Identity { session, user, .. } = socket.identity.clone();
                self.tell_relay(
                    ticket,
                    to_relay::Kind::Join(Peer { session, user: Some(user), props: Vec::new() }),
                );
                self.queue(id, message, now_ms);
            }
            Some(Kind::Backlog(backlog)) => {
                let Some((id, _)) = self.holder_of(backlog.socket) else { return };
                self.queue(id, backlog.message, now_ms);
            }
            Some(Kind::Credit(credit)) => {
                let Some((id, socket)) = self.holder_of(credit.socket) else { return };
                socket.uncredited = socket.uncredited.saturating_sub(credit.bytes);
                self.outputs.push_back(RoomOutput::Wake(id));
            }
            Some(Kind::Presence(frame)) => {
                let tick = self.crowd.take_frame(frame, self.config.crowd, now_ms);
                self.share_presence(&tick);
            }
            Some(Kind::Dismiss(dismiss)) => {
                let Some((id, _)) = self.holder_of(dismiss.socket) else { return };
                self.close(id, dismiss.goodbye.unwrap_or_default());
            }
            Some(Kind::Closed(goodbye)) => {
                self.ids(|_| true).into_iter().for_each(|id| self.close(id, goodbye.clone()))
            }
            Some(Kind::Moved(_)) => {
                for id in self.ids(Socket::has_joined) {
                    self.withdraw(id, Phase::AwaitingHello);
                    self.queue(id, server_message::Kind::Rejoin(Rejoin {}).to_bytes(), now_ms);
                }
            }
            None => {}
        }
    }

    pub(super) fn share_presence(&mut self, tick: &Tick) {
        for (&id, socket) in self.sockets.iter_mut().filter(|(_, socket)| socket.phase == Phase::Welcomed) {
            let Some(message) = self.crowd.message_for(socket.identity.session, tick) else { continue };
            socket.presence = match socket.presence {
                Pending::UpToDate => Pending::Changes(message),
                _ => Pending::Everything,
            };
            self.outputs.push_back(RoomOutput::Wake(id));
        }
    }

    pub(super) fn drop_slow_reader(&mut self, id: u64) {
        self.sockets.entry(id).and_modify(|socket| socket.clear());
        self.close(id, Goodbye::new(Advice::Retry, "this connection has fallen too far behind"));
    }

    fn queue(&mut self, id: u64, message: Bytes, now_ms: u64) {
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        if socket.is_behind(&self.config, now_ms) {
            return self.drop_slow_reader(id);
        }
        socket.push(message, now_ms);
        self.outputs.push_back(RoomOutput::Wake(id));
    }

    /// `None` if the message is meant for an earlier hello, or the socket has gone.
    fn holder_of(&mut self, ticket: u64) -> Option<(u64, &mut Socket)> {
        let id = Socket::id_in(ticket);
        let socket =
            self.sockets.get_mut(&id).filter(|socket| socket.ticket == ticket && socket.has_joined())?;
        Some((id, socket))
    }
}
