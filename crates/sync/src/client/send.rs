//! Decides which batches go out, and when.

use artel_protocol::{Operations, Submit, client_message::Kind, submit::Body};
use bytes::Bytes;
use prost::Message;

use super::{
    Client, ClientOutput,
    outbox::{Upload, incomplete_delete},
};

impl Client {
    /// Sends what is due. The driver calls it after every input, and at the time that it returns.
    pub fn flush(&mut self, now_ms: u64) -> Option<u64> {
        let session = self.connection.as_ref().filter(|_| self.is_online())?.session;
        if session != self.session_to_connect() {
            self.reconnect();
            return None;
        }
        let batches_due = self.send_batches(session, now_ms);
        if let Some(update) = self.presence.take_update(now_ms) {
            self.send(Kind::Presence(update));
        }
        batches_due.into_iter().chain(self.presence.due_at()).min()
    }

    /// `hash` is `None` if the server refused the upload as too large.
    pub fn uploaded(&mut self, session: u32, number: u64, hash: Option<Bytes>) {
        let mut batches = self.outbox.batches.iter_mut();
        if let Some(batch) = batches.find(|batch| (batch.session, batch.number) == (session, number)) {
            let count = batch.operations().count() as u32;
            batch.upload = Upload::Done(hash.map_or(Body::TooLarge(count), Body::Blob));
        }
    }

    fn send_batches(&mut self, session: u32, now_ms: u64) -> Option<u64> {
        let inline_bytes = self.stream()?.welcome.inline_bytes as usize;
        let confirmed = self.outbox.oldest_unsaved(session)?.saturating_sub(1);
        let mut weight = 0;
        for index in 0..self.config.window_batches {
            let batch = self.outbox.batches.get_mut(index).filter(|batch| batch.session == session)?;
            weight += batch.weight;
            if batch.in_flight || batch.ack.is_some() {
                continue;
            }
            let incomplete = batch.operations().any(|operation| incomplete_delete(operation).is_some());
            if incomplete || (index > 0 && weight > self.config.window_weight) {
                return None;
            }
            if !batch.sealed {
                if now_ms < self.next_send_at {
                    return Some(self.next_send_at);
                }
                self.next_send_at = now_ms + self.config.send_interval_ms;
                batch.sealed = true;
            }
            let body = match &batch.upload {
                Upload::Running => return None,
                Upload::Done(body) => body.clone(),
                Upload::None => {
                    let operations = Operations { list: batch.operations().cloned().collect() };
                    if operations.encoded_len() > inline_bytes {
                        batch.upload = Upload::Running;
                        let operations = operations.encode_to_vec().into();
                        self.outputs.push_back(ClientOutput::Upload {
                            session,
                            batch: batch.number,
                            operations,
                        });
                        return None;
                    }
                    Body::Operations(operations)
                }
            };
            batch.in_flight = true;
            let submit = Submit { batch: batch.number, confirmed, body: Some(body) };
            self.send(Kind::Submit(submit));
        }
        None
    }
}
