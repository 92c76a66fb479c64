//! Keeps time and memory in proportion to the file.
//!
//! A few bytes of a file can refer to a megabyte of it, again and again. So whatever reads or makes
//! data pays for it here. Once the budget is spent, reads come back empty and loops end, and the
//! importer, which checks after each object, refuses the file.

use std::cell::Cell;

use crate::ImportError;

const BASE_BYTES: u64 = 256 << 20;
const PER_FILE_BYTE: u64 = 1000;

/// What one entry of a list or map costs: about the memory that it takes as a JSON value.
pub(crate) const ITEM: usize = 512;

/// The same for an entry that is only looked at, or kept as a few words.
pub(crate) const SMALL_ITEM: usize = 64;

pub(crate) struct Budget {
    limit: u64,
    spent: Cell<u64>,
}

impl Budget {
    pub fn for_file(bytes: usize) -> Budget {
        Budget { limit: BASE_BYTES + PER_FILE_BYTE * bytes as u64, spent: Cell::new(0) }
    }

    /// Returns whether the work may be done.
    pub fn spend(&self, bytes: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(bytes as u64));
        self.spent.get() <= self.limit
    }

    pub fn check(&self) -> Result<(), ImportError> {
        match self.spend(0) {
            true => Ok(()),
            false => Err(ImportError::OutOfProportion("its layers expand")),
        }
    }
}
