//! Batches that came as blobs.

use artel_document::{Hash, Outcome, Reason};
use artel_protocol::{Advice, Operation, Operations, SocketId};
use bytes::{Buf, BufMut, Bytes};
use prost::{
    DecodeError, Message,
    encoding::{DecodeContext, WireType, skip_field},
};

use super::{Owner, OwnerOutput, intake::refuse_all};

/// Operations and their properties, in one batch. Two bytes on the wire can be a hundred in memory.
const MOST_PARTS: usize = 8_000_000;

type Decoded = Result<Vec<Operation>, Reason>;

pub(super) struct Upload {
    socket: SocketId,
    loaded: Option<Decoded>,
}

impl Owner {
    /// `None` if the blob could not be read. Its author then uploads it again.
    pub fn operations_loaded(&mut self, socket: SocketId, operations: Option<Decoded>) {
        self.upload = operations.map(|operations| Upload { socket, loaded: Some(operations) });
        if self.upload.is_none() {
            self.dismiss(socket, Advice::Retry, "an uploaded batch cannot be read");
        }
    }

    /// `None` until it has been loaded, and the pages that it needs.
    pub(super) fn run_upload(&mut self, socket: SocketId, hash: &[u8], now_ms: u64) -> Option<Outcome> {
        let Ok(hash) = Hash::from_bytes(hash) else { return Some(refuse_all(Reason::Invalid)) };
        if self.upload.is_none() {
            self.upload = Some(Upload { socket, loaded: None });
            self.outputs.push_back(OwnerOutput::LoadOperations { socket, hash });
        }
        let upload = self.upload.take_if(|upload| upload.socket == socket && upload.loaded.is_some())?;
        let outcome = match upload.loaded.as_ref()? {
            Ok(operations) => self.run(socket, operations, now_ms),
            Err(reason) => Some(refuse_all(*reason)),
        };
        self.upload = outcome.is_none().then_some(upload);
        outcome
    }

    pub(super) fn forget_abandoned_upload(&mut self) {
        self.upload.take_if(|upload| upload.loaded.is_some() && !self.members.contains_key(&upload.socket));
    }
}

/// Decodes an uploaded `Operations` message, unless it would take too much memory.
pub fn decode_operations(content: Bytes) -> Decoded {
    let operations = Counted::decode(content.clone()).map_err(|_| Reason::Invalid)?.operations.len();
    let merged = Merged::decode(content.clone()).map_err(|_| Reason::Invalid)?.operation.unwrap_or_default();
    let props: usize = [merged.create, merged.move_to].iter().flatten().map(|kind| kind.props.len()).sum();
    if operations + props + merged.expect.map_or(0, |keys| keys.0) > MOST_PARTS {
        return Err(Reason::BatchLimit);
    }
    Operations::decode(content).map(|operations| operations.list).map_err(|_| Reason::Invalid)
}

// These read `Operations` in no memory: `()` takes none, and a field that is not declared repeated
// merges all its occurrences into one.

#[derive(Message)]
struct Counted {
    #[prost(message, repeated, tag = 1)]
    operations: Vec<()>,
}

#[derive(Message)]
struct Merged {
    #[prost(message, optional, tag = 1)]
    operation: Option<MergedOperation>,
}

#[derive(Message)]
struct MergedOperation {
    #[prost(message, optional, tag = 3)]
    create: Option<CountedProps>,
    #[prost(message, optional, tag = 4)]
    move_to: Option<CountedProps>,
    #[prost(message, optional, tag = 6)]
    expect: Option<CountedKeys>,
}

/// By hand, since text cannot be read as `()`.
#[derive(Debug, Default)]
struct CountedKeys(usize);

impl Message for CountedKeys {
    fn merge_field(
        &mut self,
        tag: u32,
        kind: WireType,
        rest: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        self.0 += usize::from(tag == 3);
        skip_field(kind, tag, rest, context)
    }

    fn encode_raw(&self, _: &mut impl BufMut) {}

    fn encoded_len(&self) -> usize {
        0
    }

    fn clear(&mut self) {
        self.0 = 0;
    }
}

#[derive(Message)]
struct CountedProps {
    #[prost(message, repeated, tag = 2)]
    props: Vec<()>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_of_too_many_parts_is_refused_before_it_is_decoded() {
        assert_eq!(decode_operations([0x0a, 0].repeat(3).into()).map(|list| list.len()), Ok(3));
        assert_eq!(decode_operations(Bytes::from_static(&[0x0a, 9])), Err(Reason::Invalid));
        let create_with_49_props = [&[0x0a, 100, 0x1a, 98][..], &[0x12, 0].repeat(49)].concat();
        let expect_with_49_keys = [&[0x0a, 100, 0x32, 98][..], &[0x1a, 0].repeat(49)].concat();
        for operation in [create_with_49_props, expect_with_49_keys] {
            let content = operation.repeat(MOST_PARTS / 50 + 1);
            assert_eq!(decode_operations(content.into()), Err(Reason::BatchLimit));
        }
    }
}
