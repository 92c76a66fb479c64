//! A client that follows the protocol but keeps no document, so that thousands fit in one process.

use std::{
    collections::VecDeque,
    future::poll_fn,
    task::{Context, Poll, ready},
};

use anyhow::{Context as _, Result, bail, ensure};
use artel_document::reason_message;
use artel_protocol::{
    ClientMessage, Entry, Fetch, Goodbye, Hello, Mark, Operation, Operations, PresenceUpdate, Property,
    Refresh, RefusedBatch, ServerMessage, Submit, WIRE_VERSION, Welcome, client_message,
    server_message::Kind, submit::Body,
};
use futures_util::{SinkExt, StreamExt};
use prost::Message as _;
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Error, Message, protocol::WebSocketConfig},
};

use crate::{Opened, Server};

/// The library clears this much before every read.
const READ_BUFFER_BYTES: usize = 8 << 10;

/// The error when the server says goodbye.
#[derive(Debug, thiserror::Error)]
#[error("the server closed the socket: {}", .0.cause)]
pub struct Dismissed(pub Goodbye);

/// Sending only queues. The queue is written while [`Socket::receive`] is awaited, so a sender that the
/// server holds back goes on reading, as a browser does.
pub struct Socket {
    stream: WebSocketStream<TcpStream>,
    queue: VecDeque<Message>,
    unflushed: bool,
    /// Of messages, without their framing.
    pub received_bytes: u64,
}

impl Socket {
    pub async fn connect(server: &Server, opened: &Opened) -> Result<Socket> {
        let url = server.socket_url(opened)?;
        let tcp =
            TcpStream::connect(&url.socket_addrs(|| Some(80))?[..]).await.context("cannot open a socket")?;
        tcp.set_nodelay(true)?;
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        let (stream, _) =
            tokio_tungstenite::client_async_with_config(url.as_str(), tcp, Some(config)).await?;
        Ok(Socket { stream, queue: VecDeque::new(), unflushed: false, received_bytes: 0 })
    }

    pub fn send(&mut self, kind: client_message::Kind) {
        self.send_raw(Message::binary(ClientMessage { kind: Some(kind) }.encode_to_vec()));
    }

    pub fn send_raw(&mut self, message: Message) {
        self.queue.push_back(message);
    }

    /// The messages that the connection has not taken yet.
    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    /// It may be cancelled, with nothing lost.
    pub async fn receive(&mut self) -> Result<Kind> {
        loop {
            let exchange = poll_fn(|context| {
                // After a failed write, reading finds the goodbye or the same failure.
                let _ = self.poll_write(context);
                self.stream.poll_next_unpin(context)
            });
            let Message::Binary(bytes) = exchange.await.context("the socket has closed")?? else { continue };
            self.received_bytes += bytes.len() as u64;
            match ServerMessage::decode(bytes)?.kind {
                Some(Kind::Goodbye(goodbye)) => bail!(Dismissed(goodbye)),
                Some(kind) => return Ok(kind),
                None => {}
            }
        }
    }

    fn poll_write(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Error>> {
        while !self.queue.is_empty() {
            ready!(self.stream.poll_ready_unpin(context))?;
            self.unflushed = true;
            self.queue.pop_front().map(|message| self.stream.start_send_unpin(message)).transpose()?;
        }
        if self.unflushed {
            ready!(self.stream.poll_flush_unpin(context))?;
            self.unflushed = false;
        }
        Poll::Ready(Ok(()))
    }
}

/// How far a session has come. The default is a new one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Resume {
    /// The last entry that it has seen.
    pub mark: Option<Mark>,
    /// Its last batch that the server has called saved.
    pub saved: u64,
}

pub struct Client {
    pub socket: Socket,
    pub opened: Opened,
    pub welcome: Welcome,
    pub progress: Resume,
    /// The number of the last batch that was sent.
    pub sent: u64,
    pub storage_failing: bool,
    /// Of the session's batches since the welcome, but for those whose entry is a blob.
    pub refused: Vec<RefusedBatch>,
    /// The seq and the number of its batches that are sequenced and not yet saved.
    sequenced: VecDeque<(u64, u64)>,
    head: u64,
    /// To be sent again if the file moves.
    unsaved: VecDeque<Submit>,
    rejoining: bool,
}

fn hello(opened: &Opened, progress: Resume) -> client_message::Kind {
    client_message::Kind::Hello(Hello {
        version: WIRE_VERSION,
        token: opened.token.clone(),
        mark: progress.mark,
        oldest_unsaved: progress.saved + 1,
    })
}

impl Client {
    /// Opens the file in a new session.
    pub async fn open(server: &Server, file: &str) -> Result<Client> {
        Client::join(server, server.open(file, None).await?, Resume::default()).await
    }

    /// Its next batch is the one after `progress.saved`.
    pub async fn join(server: &Server, opened: Opened, progress: Resume) -> Result<Client> {
        let mut socket = Socket::connect(server, &opened).await?;
        socket.send(hello(&opened, progress));
        let mut client = Client {
            socket,
            opened,
            welcome: Welcome::default(),
            progress,
            sent: progress.saved,
            storage_failing: false,
            refused: Vec::new(),
            sequenced: VecDeque::new(),
            head: 0,
            unsaved: VecDeque::new(),
            rejoining: true,
        };
        while client.rejoining {
            client.receive().await?;
        }
        Ok(client)
    }

    fn welcomed(&mut self, welcome: Welcome) {
        (self.head, self.progress.mark) = (welcome.head.unwrap_or_default().seq, welcome.head);
        self.sequenced = [(self.head, welcome.last_batch)].into();
        (self.storage_failing, self.rejoining) = (welcome.storage_failing, false);
        self.note_saved(welcome.saved);
        self.unsaved.iter().for_each(|submit| self.socket.send(client_message::Kind::Submit(submit.clone())));
        self.welcome = welcome;
    }

    /// Returns the batch's number.
    pub fn submit(&mut self, list: Vec<Operation>) -> u64 {
        self.submit_body(Body::Operations(Operations { list }))
    }

    pub fn submit_body(&mut self, body: Body) -> u64 {
        self.sent += 1;
        let confirmed = self.progress.saved.min(self.sent - 1);
        let submit = Submit { batch: self.sent, confirmed, body: Some(body) };
        if !self.rejoining {
            self.socket.send(client_message::Kind::Submit(submit.clone()));
        }
        self.unsaved.push_back(submit);
        self.sent
    }

    /// `opened` must be for the same session.
    pub fn refresh(&mut self, opened: Opened) {
        self.socket.send(client_message::Kind::Refresh(Refresh { token: opened.token.clone() }));
        self.opened = opened;
    }

    pub fn set_presence(&mut self, props: Vec<Property>) {
        self.socket.send(client_message::Kind::Presence(PresenceUpdate { props }));
    }

    /// Waits until every batch that was submitted is saved.
    pub async fn saved(&mut self) -> Result<()> {
        while self.progress.saved < self.sent {
            self.receive().await?;
        }
        Ok(())
    }

    /// Submits a batch and waits until it is saved. Any refusal so far is an error.
    pub async fn edit(&mut self, list: Vec<Operation>) -> Result<()> {
        self.submit(list);
        self.saved().await?;
        self.check_refusals()
    }

    pub fn check_refusals(&self) -> Result<()> {
        match self.refused.iter().flat_map(|batch| &batch.refusals).next() {
            Some(refusal) => bail!("an edit was refused: {}", reason_message(refusal.reason())),
            None => Ok(()),
        }
    }

    /// It may be cancelled, with nothing lost. A gap in the entries is an error.
    pub async fn receive(&mut self) -> Result<Kind> {
        let message = self.socket.receive().await?;
        match &message {
            Kind::Frame(frame) => {
                frame.entries.iter().try_for_each(|entry| self.follow(entry))?;
                self.storage_failing = frame.storage_failing;
                self.note_saved(frame.saved);
            }
            // It is read only to put a real client's load on the server.
            Kind::Backlog(backlog) => {
                let head = self.welcome.head.unwrap_or_default().seq;
                if let Some(last) = backlog.entries.last().filter(|last| last.seq < head) {
                    self.socket.send(client_message::Kind::Fetch(Fetch { after: last.seq }));
                }
            }
            Kind::Welcome(welcome) => self.welcomed(welcome.clone()),
            Kind::Rejoin(_) => {
                self.rejoining = true;
                self.socket.send(hello(&self.opened, self.progress));
            }
            _ => {}
        }
        Ok(message)
    }

    fn follow(&mut self, entry: &Entry) -> Result<()> {
        if entry.seq <= self.head {
            return Ok(());
        }
        ensure!(entry.seq == self.head + 1, "entry {} came after entry {}", entry.seq, self.head);
        (self.head, self.progress.mark) = (entry.seq, Some(Mark { lock: entry.lock, seq: entry.seq }));
        if entry.session == self.opened.session {
            self.sequenced.push_back((entry.seq, entry.batch));
            if !entry.refusals.is_empty() {
                self.refused.push(RefusedBatch { batch: entry.batch, refusals: entry.refusals.clone() });
            }
        }
        Ok(())
    }

    fn note_saved(&mut self, saved: u64) {
        while let Some((_, batch)) = self.sequenced.pop_front_if(|(seq, _)| *seq <= saved) {
            self.progress.saved = self.progress.saved.max(batch);
        }
        while self.unsaved.pop_front_if(|submit| submit.batch <= self.progress.saved).is_some() {}
    }
}
