//! A host's end of the links. Each connection counts as a gateway of its own, so when one ends, all its
//! sockets leave.

use std::{collections::HashSet, sync::Arc, time::Duration};

use artel_host::{Host, Relays};
use artel_protocol::{Down, Leave, Link, SocketId, ToGateway, ToOwner, ToRelay, Up, to_owner, to_relay, up};
use prometheus_client::metrics::gauge::Gauge;
use tokio::net::{TcpListener, TcpStream};

use crate::{
    Tls,
    wire::{Wire, wire},
};

/// Accepting fails when the process is out of descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Downlinks {
    pub tls: Tls,
    pub host: Option<Host>,
    pub relays: Option<Relays>,
    pub connected: Gauge,
}

impl Link<ToGateway> for Wire {
    fn send(&self, file: &str, message: ToGateway) {
        Wire::send(self, &Down { file: file.into(), message: Some(message), stands_by: None });
    }
}

/// The sockets that have joined and not left, each with its file.
#[derive(Default)]
struct Seats(HashSet<(String, u64)>);

impl Seats {
    fn note(&mut self, file: &str, socket: u64, joins: bool, leaves: bool) {
        if joins {
            self.0.insert((file.into(), socket));
        } else if leaves {
            self.0.remove(&(file.into(), socket));
        }
    }
}

impl Downlinks {
    pub async fn serve(self, listener: TcpListener) {
        for gateway in (1..=u32::MAX).cycle() {
            match listener.accept().await {
                Ok((socket, _)) => drop(tokio::spawn(self.clone().serve_one(socket, gateway))),
                Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
            }
        }
    }

    async fn serve_one(self, socket: TcpStream, gateway: u32) {
        let peer = socket.peer_addr().ok();
        let stream = match self.tls.accept(socket).await {
            Ok(stream) => stream,
            Err(error) => {
                return tracing::warn!(?peer, %error, "refused a link; has it the same ARTEL_SECRET?");
            }
        };
        let (wire, pump) = wire();
        self.host.iter().for_each(|host| host.attach(gateway, Arc::new(wire.clone())));
        self.relays.iter().for_each(|relays| relays.attach(gateway, Arc::new(wire.clone())));
        self.connected.inc();

        let (mut with_owners, mut with_relays) = (Seats::default(), Seats::default());
        let from = |socket| Some(SocketId { gateway, socket });
        let receive = |Up { file, kind }| match (kind, &self.host, &self.relays) {
            (Some(up::Kind::Owner(ToOwner { from: sender, kind })), Some(host), _) => {
                use to_owner::Kind::{Join, Leave};
                let socket = sender.unwrap_or_default().socket;
                with_owners.note(
                    &file,
                    socket,
                    matches!(kind, Some(Join(_))),
                    matches!(kind, Some(Leave(_))),
                );
                host.send(&file, ToOwner { from: from(socket), kind });
            }
            (Some(up::Kind::Relay(ToRelay { from: sender, kind })), _, Some(relays)) => {
                use to_relay::Kind::{Join, Leave};
                let socket = sender.unwrap_or_default().socket;
                with_relays.note(
                    &file,
                    socket,
                    matches!(kind, Some(Join(_))),
                    matches!(kind, Some(Leave(_))),
                );
                relays.send(&file, ToRelay { from: from(socket), kind });
            }
            (Some(up::Kind::Standby(standby)), Some(host), _) => {
                let (host, wire) = (host.clone(), wire.clone());
                tokio::spawn(async move {
                    let stands_by = Some(host.stand_by(&file, standby.pages).await.is_ok());
                    wire.send(&Down { file, message: None, stands_by });
                });
            }
            _ => {}
        };
        let cause = pump.run(stream, receive).await;
        tracing::debug!(?peer, %cause, "a link has ended");

        self.connected.dec();
        if let Some(host) = &self.host {
            host.detach(gateway);
            for (file, socket) in with_owners.0 {
                host.send(&file, ToOwner { from: from(socket), kind: Some(to_owner::Kind::Leave(Leave {})) });
            }
        }
        if let Some(relays) = &self.relays {
            relays.detach(gateway);
            for (file, socket) in with_relays.0 {
                relays
                    .send(&file, ToRelay { from: from(socket), kind: Some(to_relay::Kind::Leave(Leave {})) });
            }
        }
    }
}
