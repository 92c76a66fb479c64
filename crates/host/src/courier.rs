//! Submits a batch for a caller that has no socket. To the owner it is one more gateway.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use artel_protocol::{
    Advice, Goodbye, Join, Leave, Link, Operation, Operations, Refusal, Role, ServerMessage, SocketId,
    Submit, ToGateway, ToOwner, server_message, submit::Body, to_gateway, to_owner,
};
use artel_store::Shelf;
use artel_sync::OwnerConfig;
use prost::Message;
use tokio::sync::mpsc;

use crate::{Files, Host};

const PATIENCE: Duration = Duration::from_secs(60);
const RETRY_PAUSE: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, PartialEq)]
pub struct Saved {
    /// The batch's entry. For a repeat, a later one.
    pub seq: u64,
    pub refusals: Vec<Refusal>,
}

/// The batch may be applied all the same. Submitting it again is safe.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SubmitError(String);

type Callers = HashMap<String, HashMap<u64, mpsc::UnboundedSender<to_gateway::Kind>>>;

pub struct Courier {
    files: Files,
    config: OwnerConfig,
    owners: Arc<dyn Link<ToOwner>>,
    callers: Mutex<Callers>,
    last_socket: AtomicU64,
}

impl Courier {
    const GATEWAY: u32 = 0;

    /// The hosts behind `owners` must be given this courier as their link back.
    pub fn new(files: Files, config: OwnerConfig, owners: Arc<dyn Link<ToOwner>>) -> Arc<Courier> {
        Arc::new(Courier { files, config, owners, callers: Mutex::default(), last_socket: AtomicU64::new(0) })
    }

    /// For a host in the same process.
    pub fn of(host: &Host) -> Arc<Courier> {
        let courier = Courier::new(host.0.files.clone(), host.0.config.owner, Arc::new(host.clone()));
        host.attach(Courier::GATEWAY, courier.clone());
        courier
    }

    fn callers(&self) -> MutexGuard<'_, Callers> {
        self.callers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Link<ToGateway> for Courier {
    fn send(&self, file: &str, message: ToGateway) {
        let Some(kind) = message.kind else { return };
        let addressee = match &kind {
            to_gateway::Kind::Frame(_) | to_gateway::Kind::Closed(_) | to_gateway::Kind::Moved(_) => None,
            to_gateway::Kind::Welcome(welcome) => Some(welcome.socket),
            to_gateway::Kind::Dismiss(dismiss) => Some(dismiss.socket),
            _ => return,
        };
        for (&socket, caller) in self.callers().get(file).into_iter().flatten() {
            if addressee.is_none_or(|addressee| addressee == socket) {
                let _ = caller.send(kind.clone());
            }
        }
    }
}

/// One stay with the owner. It leaves when dropped, also if the caller has gone away.
struct Visit<'a> {
    courier: &'a Courier,
    file: &'a str,
    socket: u64,
    inbox: mpsc::UnboundedReceiver<to_gateway::Kind>,
}

impl Courier {
    /// Applies a batch at most once, and answers when it is saved. A session makes one call at a time.
    pub async fn submit(
        &self,
        file: &str,
        session: u32,
        batch: u64,
        list: Vec<Operation>,
    ) -> Result<Saved, SubmitError> {
        let operations = Operations { list };
        let body = match operations.encoded_len() {
            bytes if bytes as u64 > self.config.limits.batch_bytes => {
                Body::TooLarge(operations.list.len() as u32)
            }
            bytes if bytes > self.config.inline_bytes => {
                let hash =
                    self.files.blobs().put(file, Shelf::Uploads, operations.encode_to_vec().into()).await;
                Body::Blob(hash.map_err(|error| SubmitError(error.to_string()))?.to_bytes())
            }
            _ => Body::Operations(operations),
        };
        let submit = Submit { batch, confirmed: batch.saturating_sub(1), body: Some(body) };
        let tries = async {
            loop {
                match Visit::new(self, file).deliver(session, submit.clone()).await {
                    Err(goodbye) if goodbye.advice() == Advice::Retry => {}
                    ended => return ended.map_err(|goodbye| SubmitError(goodbye.cause)),
                }
                tokio::time::sleep(RETRY_PAUSE).await;
            }
        };
        let late = |_| SubmitError(format!("the change was not saved within {} s", PATIENCE.as_secs()));
        tokio::time::timeout(PATIENCE, tries).await.map_err(late)?
    }
}

fn moved() -> Goodbye {
    Goodbye::new(Advice::Retry, "the file has another owner now")
}

impl<'a> Visit<'a> {
    fn new(courier: &'a Courier, file: &'a str) -> Visit<'a> {
        let socket = courier.last_socket.fetch_add(1, Ordering::Relaxed);
        let (caller, inbox) = mpsc::unbounded_channel();
        courier.callers().entry(file.to_owned()).or_default().insert(socket, caller);
        Visit { courier, file, socket, inbox }
    }

    async fn deliver(&mut self, session: u32, submit: Submit) -> Result<Saved, Goodbye> {
        let batch = submit.batch;
        self.tell(to_owner::Kind::Join(Join {
            session,
            role: Role::Edit.into(),
            mark: None,
            oldest_unsaved: batch,
            credit_bytes: 0,
            is_server: true,
        }));
        let welcome = loop {
            if let server_message::Kind::Welcome(welcome) = self.next().await? {
                break welcome;
            }
        };
        let mut saved = welcome.saved;
        let mut outcome = (welcome.last_batch >= batch).then(|| {
            let refused =
                welcome.refused.into_iter().find(|refused| refused.batch == batch).unwrap_or_default();
            Saved { seq: welcome.head.unwrap_or_default().seq, refusals: refused.refusals }
        });
        if outcome.is_none() {
            self.tell(to_owner::Kind::Submit(submit));
        }
        loop {
            if let Some(outcome) = outcome.take_if(|outcome| outcome.seq <= saved) {
                return Ok(outcome);
            }
            let server_message::Kind::Frame(frame) = self.next().await? else { continue };
            if frame.lock != welcome.lock {
                return Err(moved());
            }
            saved = frame.saved;
            if let Some(entry) =
                frame.entries.into_iter().find(|entry| (entry.session, entry.batch) == (session, batch))
            {
                let entry = self.courier.files.whole_entry(self.file, entry).await;
                let entry = entry.map_err(|error| Goodbye::new(Advice::Retry, error.to_string()))?;
                outcome = Some(Saved { seq: entry.seq, refusals: entry.refusals });
            }
        }
    }

    async fn next(&mut self) -> Result<server_message::Kind, Goodbye> {
        let encoded = match self.inbox.recv().await {
            Some(to_gateway::Kind::Frame(frame)) => frame,
            Some(to_gateway::Kind::Welcome(welcome)) => welcome.message,
            Some(to_gateway::Kind::Dismiss(dismiss)) => return Err(dismiss.goodbye.unwrap_or_default()),
            Some(to_gateway::Kind::Closed(goodbye)) => return Err(goodbye),
            Some(to_gateway::Kind::Moved(_)) => return Err(moved()),
            _ => Default::default(),
        };
        let message = ServerMessage::decode(encoded).ok().and_then(|message| message.kind);
        message.ok_or_else(|| Goodbye::new(Advice::Stop, "the owner's answer is malformed"))
    }

    fn tell(&self, kind: to_owner::Kind) {
        let from = Some(SocketId { gateway: Courier::GATEWAY, socket: self.socket });
        self.courier.owners.send(self.file, ToOwner { from, kind: Some(kind) });
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.tell(to_owner::Kind::Leave(Leave {}));
        let mut callers = self.courier.callers();
        if let Some(of_file) = callers.get_mut(self.file) {
            of_file.remove(&self.socket);
            if of_file.is_empty() {
                callers.remove(self.file);
            }
        }
    }
}
