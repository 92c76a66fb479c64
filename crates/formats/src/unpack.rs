//! Decompression within the limits.

use std::{
    io::{self, Cursor, Read, Seek, SeekFrom},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use bytes::Bytes;
use zip::{
    ZipArchive,
    read::{ArchiveOffset, Config},
    result::ZipError,
};

use crate::{ImportError, ImportLimits};

/// Designs shrink to between a half and a tenth. These refuse a bomb long before the configured limit.
const BASE_BYTES: u64 = 64 << 20;
const PER_FILE_BYTE: u64 = 100;

/// Counts all that comes out of one file.
pub(crate) struct Unpacker {
    left: u64,
    refusal: ImportError,
}

impl Unpacker {
    pub fn new(file_bytes: usize, limits: &ImportLimits) -> Unpacker {
        let (limit, in_proportion) = (limits.unpacked_bytes, BASE_BYTES + PER_FILE_BYTE * file_bytes as u64);
        let refusal = match limit <= in_proportion {
            true => ImportError::TooLarge { what: "its unpacked size", limit },
            false => ImportError::OutOfProportion("it unpacks"),
        };
        Unpacker { left: limit.min(in_proportion), refusal }
    }

    /// For one part on its own.
    pub fn of(limit: u64) -> Unpacker {
        Unpacker { left: limit, refusal: ImportError::TooLarge { what: "one of its parts", limit } }
    }

    /// Reads `source` to its end, which must come within `limit` bytes. `what` names it in errors.
    pub fn read(
        &mut self,
        source: impl Read,
        what: &'static str,
        limit: u64,
    ) -> Result<Vec<u8>, ImportError> {
        let mut bytes = Vec::new();
        let outcome = source.take(limit.min(self.left).saturating_add(1)).read_to_end(&mut bytes);
        self.left = self.left.checked_sub(bytes.len() as u64).ok_or_else(|| self.refusal.clone())?;
        match outcome {
            Ok(len) if len as u64 > limit => Err(ImportError::TooLarge { what, limit }),
            Ok(_) => {
                bytes.shrink_to_fit();
                Ok(bytes)
            }
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(ImportError::Truncated(what)),
            Err(error) => Err(ImportError::Damaged(format!("{what} cannot be unpacked ({error})"))),
        }
    }

    /// Whether `error` is about the file as a whole, so that going on without one part is no use.
    pub fn is_exhausted(&self, error: &ImportError) -> bool {
        *error == self.refusal
    }
}

pub(crate) struct Zip {
    archive: ZipArchive<Metered>,
    read: Arc<AtomicU64>,
}

impl Zip {
    pub fn open(file: Bytes) -> Result<Zip, ImportError> {
        // The record that ends every zip is followed by a comment of at most 64 KB.
        let tail = &file[file.len().saturating_sub(22 + 0xffff)..];
        if !tail.windows(22).any(|record| record.starts_with(b"PK\x05\x06")) {
            return Err(ImportError::Truncated("the zip archive"));
        }
        let read = Arc::new(AtomicU64::new(0));
        let reader = Metered { file: Cursor::new(file), read: read.clone() };
        ZipArchive::with_config(Config { archive_offset: ArchiveOffset::Known(0) }, reader)
            .map(|archive| Zip { archive, read })
            .map_err(|error| ImportError::Damaged(format!("the zip archive cannot be read ({error})")))
    }

    /// For a caller that reads an entry again, and bounds that itself.
    pub fn allow_another_read(&mut self) {
        self.read.store(0, Ordering::Relaxed);
    }

    /// `None` if there is no entry of this name.
    pub fn read(
        &mut self,
        name: &str,
        unpacker: &mut Unpacker,
        what: &'static str,
        limit: u64,
    ) -> Result<Option<Vec<u8>>, ImportError> {
        match self.archive.by_name(name) {
            Ok(entry) if entry.size() > limit => Err(ImportError::TooLarge { what, limit }),
            Ok(entry) => unpacker.read(entry, what, limit).map(Some),
            Err(ZipError::FileNotFound) => Ok(None),
            Err(error) => Err(ImportError::Damaged(format!("{what} cannot be unpacked ({error})"))),
        }
    }
}

/// Fails once the file has been read several times over, as false directories and overlapping
/// entries would have it.
struct Metered {
    file: Cursor<Bytes>,
    read: Arc<AtomicU64>,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.file.read(buffer)?;
        let read = self.read.fetch_add(len as u64, Ordering::Relaxed);
        if read > (1 << 20) + 8 * self.file.get_ref().len() as u64 {
            Err(io::Error::other("its parts overlap"))
        } else {
            Ok(len)
        }
    }
}

impl Seek for Metered {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
