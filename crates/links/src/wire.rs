//! One connection: messages in order both ways, a bounded queue, and a sign of life every second.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use prost::Message;
use tokio::{sync::mpsc, time::timeout};
use tokio_util::{codec::LengthDelimitedCodec, sync::CancellationToken};

use crate::tls::Stream;

const PING_AFTER: Duration = Duration::from_secs(1);
const DEAD_AFTER: Duration = Duration::from_secs(5);
/// With more than this still to be written, the link is closed. It is also the most for one message.
const QUEUE_BYTES: usize = 256 << 20;

#[derive(Default)]
struct Queue {
    bytes: AtomicUsize,
    overflowed: CancellationToken,
}

/// The end at which messages are put in.
#[derive(Clone)]
pub(crate) struct Wire(mpsc::UnboundedSender<Bytes>, Arc<Queue>);

pub(crate) struct Pump(mpsc::UnboundedReceiver<Bytes>, Arc<Queue>);

pub(crate) fn wire() -> (Wire, Pump) {
    let ((sender, receiver), queue) = (mpsc::unbounded_channel(), Arc::<Queue>::default());
    (Wire(sender, queue.clone()), Pump(receiver, queue))
}

impl Wire {
    /// After one message is dropped, none gets through, and both ends learn that the link has ended.
    pub fn send(&self, message: &impl Message) {
        let bytes = Bytes::from(message.encode_to_vec());
        if self.1.bytes.fetch_add(bytes.len(), Ordering::Relaxed) > QUEUE_BYTES {
            self.1.overflowed.cancel();
        }
        if !self.1.overflowed.is_cancelled() {
            let _ = self.0.send(bytes);
        }
    }
}

impl Pump {
    /// Returns why the connection has ended.
    pub async fn run<M: Message + Default>(self, stream: Stream, mut receive: impl FnMut(M)) -> io::Error {
        let Pump(mut outgoing, queue) = self;
        let framed = LengthDelimitedCodec::builder().max_frame_length(QUEUE_BYTES).new_framed(stream);
        let (mut writer, mut reader) = framed.split();
        let writing = async {
            loop {
                let message = timeout(PING_AFTER, outgoing.recv()).await.unwrap_or(Some(Bytes::new()));
                let message = message.ok_or(io::ErrorKind::ConnectionAborted)?;
                queue.bytes.fetch_sub(message.len(), Ordering::Relaxed);
                writer.feed(message).await?;
                if outgoing.is_empty() {
                    writer.flush().await?;
                }
            }
        };
        let reading = async {
            loop {
                let message =
                    timeout(DEAD_AFTER, reader.next()).await?.ok_or(io::ErrorKind::UnexpectedEof)??;
                if !message.is_empty() {
                    receive(M::decode(message.freeze())?);
                }
            }
        };
        let Err(cause): io::Result<std::convert::Infallible> = tokio::select! {
            ended = writing => ended,
            ended = reading => ended,
            () = queue.overflowed.cancelled() => Err(io::Error::other("the other node has fallen too far behind")),
        };
        cause
    }
}
