//! What the journals share: an append is kept as a row with a checksum, found by its last seq.

use artel_document::Damaged;
use artel_protocol::{Entries, Entry};
use bytes::Bytes;
use prost::Message;

use crate::Error;

pub(crate) struct Row {
    pub last_seq: u64,
    pub crc: i64,
    pub content: Vec<u8>,
}

impl Row {
    pub fn of(list: Vec<Entry>) -> Row {
        let last_seq = list.last().map_or(0, |entry| entry.seq);
        let content = Entries { list }.encode_to_vec();
        Row { last_seq, crc: crc32fast::hash(&content).into(), content }
    }
}

/// Gathers what [`crate::Journal::read`] returns, from rows in order. Rows may overlap, after a retry.
pub(crate) struct Reading {
    pub found: Vec<Entry>,
    next: u64,
    through: u64,
    bytes_left: usize,
}

impl Reading {
    pub fn new(after: u64, through: u64, bytes: usize) -> Reading {
        Reading { found: Vec::new(), next: after + 1, through, bytes_left: bytes }
    }

    /// Returns whether a further row could add to it.
    pub fn take(&mut self, crc: i64, content: Vec<u8>) -> Result<bool, Error> {
        if i64::from(crc32fast::hash(&content)) != crc {
            let after = self.next - 1;
            return Err(Damaged(format!("a journal entry after {after} does not match its checksum")).into());
        }
        for entry in Entries::decode(Bytes::from(content)).map_err(Damaged::from)?.list {
            if entry.seq > self.next || self.is_full() {
                return Ok(false);
            }
            if entry.seq == self.next {
                self.next += 1;
                self.bytes_left = self.bytes_left.saturating_sub(entry.encoded_len());
                self.found.push(entry);
            }
        }
        Ok(!self.is_full())
    }

    fn is_full(&self) -> bool {
        self.next > self.through || self.bytes_left == 0
    }
}

pub(crate) fn no_journal() -> Error {
    Error::Missing("the file's journal".into())
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Error {
        Error::failed("journal", error)
    }
}
