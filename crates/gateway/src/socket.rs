//! The task of one socket.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use artel_meta::Pass;
use artel_protocol::{
    Advice, ClientMessage, Goodbye, Hello, WIRE_VERSION, client_message::Kind, server_message,
};
use artel_sync::{Reading, Writing};
use axum::extract::ws::{Message, WebSocket};
use bytes::Bytes;
use futures_util::SinkExt;
use prost::Message as _;
use tokio::time::{sleep, timeout};

use crate::{
    Shared,
    rooms::{SharedRoom, Signals, goodbye_for},
};

const HELLO_TIME: Duration = Duration::from_secs(10);
const HELLO_BYTES: usize = 16 << 10;

/// How long a socket that is being closed has to take its last messages.
const GOODBYE_TIME: Duration = Duration::from_secs(1);

/// So that a busy room does not keep a socket from being read.
const WRITES_PER_TURN: usize = 64;

struct Connection<'a> {
    shared: &'a Shared,
    room: Arc<SharedRoom>,
    id: u64,
}

/// The future lasts as long as the socket, so its rare steps are boxed to keep it small.
#[allow(clippy::manual_async_fn, reason = "an async fn would hold the socket twice")]
pub(crate) fn serve(shared: Arc<Shared>, mut socket: Box<WebSocket>) -> impl Future<Output = ()> {
    async move {
        let signals = Arc::<Signals>::default();
        let Some(connection) = Box::pin(admit(&shared, &mut socket, &signals)).await else { return };
        tokio::select! {
            _ = connection.run(&mut socket, &signals) => {}
            () = async { signals.closing.notified().await; Box::pin(sleep(GOODBYE_TIME)).await } => {}
        }
    }
}

async fn admit<'a>(
    shared: &'a Shared,
    socket: &mut WebSocket,
    signals: &Arc<Signals>,
) -> Option<Connection<'a>> {
    match shared.stopping.run_until_cancelled(timeout(HELLO_TIME, greet(shared, socket))).await?.ok()? {
        Ok((pass, hello)) => {
            let id = shared.last_socket.fetch_add(1, Ordering::Relaxed);
            shared.open_sockets.inc();
            Some(Connection { room: shared.rooms.join(id, pass, &hello, signals.clone()), shared, id })
        }
        Err(goodbye) => {
            let goodbye = server_message::Kind::Goodbye(goodbye).to_bytes();
            let _ = timeout(GOODBYE_TIME, say_last(socket, goodbye)).await;
            None
        }
    }
}

async fn greet(shared: &Shared, socket: &mut WebSocket) -> Result<(Pass, Hello), Goodbye> {
    let first = loop {
        match socket.recv().await {
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
            Some(Ok(Message::Binary(bytes))) if bytes.len() <= HELLO_BYTES => break decode(bytes)?,
            _ => break None,
        }
    };
    let Some(Kind::Hello(hello)) = first else {
        return Err(Goodbye::new(Advice::Stop, "the first message must be a hello"));
    };
    if hello.version != WIRE_VERSION {
        let cause =
            format!("the client speaks protocol version {}, and the server {WIRE_VERSION}", hello.version);
        return Err(Goodbye::new(Advice::Upgrade, cause));
    }
    let pass = shared.gate.verify(&hello.token).map_err(|denied| goodbye_for(&denied))?;
    Ok((pass, hello))
}

fn decode(bytes: Bytes) -> Result<Option<Kind>, Goodbye> {
    let malformed = |error| Goodbye::new(Advice::Stop, format!("a message is malformed: {error}"));
    Ok(ClientMessage::decode(bytes).map_err(malformed)?.kind)
}

async fn say_last(socket: &mut WebSocket, message: Bytes) -> Result<(), axum::Error> {
    socket.send(Message::Binary(message)).await?;
    socket.send(Message::Close(None)).await?;
    // Closing with unread input resets the connection, which could take the goodbye with it.
    while socket.recv().await.transpose()?.is_some() {}
    Ok(())
}

impl Connection<'_> {
    async fn run(&self, socket: &mut WebSocket, signals: &Signals) -> Result<(), axum::Error> {
        loop {
            let mut written = 0;
            while written < WRITES_PER_TURN {
                match self.room.with(|state, _| state.room.writing(self.id)) {
                    Writing::Message(message) => socket.feed(Message::Binary(message)).await?,
                    Writing::Last(message) => return Box::pin(say_last(socket, message)).await,
                    Writing::Nothing => break,
                }
                written += 1;
            }
            let (reading, now_ms, owes_ping) = self.room.with(|state, now_ms| {
                let owes_ping =
                    state.seats.get_mut(&self.id).is_some_and(|seat| std::mem::take(&mut seat.owes_ping));
                (state.room.reading(self.id, now_ms), now_ms, owes_ping)
            });
            if owes_ping {
                socket.send(Message::Ping(Bytes::new())).await?;
            } else if written > 0 {
                socket.flush().await?;
            }
            if written == WRITES_PER_TURN {
                signals.wake.notify_one();
            }
            match reading {
                Reading::Paused => signals.wake.notified().await,
                Reading::At(at) => {
                    drop(Box::pin(timeout(Duration::from_millis(at - now_ms), signals.wake.notified())).await)
                }
                Reading::Now => tokio::select! {
                    () = signals.wake.notified() => {}
                    message = socket.recv() => {
                        let Some(message) = message else { return Ok(()) };
                        if let Err(goodbye) = self.receive(message) {
                            self.room.with(|state, _| state.room.close(self.id, goodbye));
                        }
                    }
                },
            }
        }
    }

    fn receive(&self, message: Result<Message, axum::Error>) -> Result<(), Goodbye> {
        let kind = match message {
            Ok(Message::Binary(bytes)) => decode(bytes)?,
            Ok(Message::Text(_)) => return Err(Goodbye::new(Advice::Stop, "messages must be binary")),
            Ok(_) => None,
            // Only a client that is still there gets this, so it has broken the protocol or the limit.
            Err(error) => {
                let limit = self.shared.config.message_bytes;
                let cause = format!("a message cannot be read (the limit for one is {limit} bytes): {error}");
                return Err(Goodbye::new(Advice::Stop, cause));
            }
        };
        let newer = match &kind {
            Some(Kind::Refresh(refresh)) => {
                Some(self.shared.gate.verify(&refresh.token).map_err(|denied| goodbye_for(&denied))?)
            }
            _ => None,
        };
        self.room.with(|state, now_ms| {
            let Some(seat) = state.seats.get_mut(&self.id) else { return Ok(()) };
            seat.heard_at = now_ms;
            if let Some(newer) = newer {
                let old = &seat.pass;
                if (&newer.file, newer.session, &newer.user.id, newer.role)
                    != (&old.file, old.session, &old.user.id, old.role)
                {
                    return Err(Goodbye::new(Advice::Authenticate, "the new token gives other access"));
                }
                seat.pass = newer;
            }
            state.room.from_client(self.id, kind, now_ms);
            Ok(())
        })
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.shared.open_sockets.dec();
        self.shared.rooms.leave(&self.room, self.id);
    }
}
