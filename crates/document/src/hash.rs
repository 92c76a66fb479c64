use std::{fmt, str::FromStr};

use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::Damaged;

/// The SHA-256 that names a blob.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash([u8; 32]);

impl Hash {
    pub fn of(content: &[u8]) -> Hash {
        Hash(Sha256::digest(content).into())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Hash, Damaged> {
        bytes.try_into().map(Hash).map_err(|_| Damaged(format!("a hash has {} bytes, not 32", bytes.len())))
    }

    pub fn to_bytes(self) -> Bytes {
        Bytes::copy_from_slice(&self.0)
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Hash {
    type Err = Damaged;

    fn from_str(text: &str) -> Result<Hash, Damaged> {
        Hash::from_bytes(&hex::decode(text).map_err(|error| Damaged(format!("a hash is not hex: {error}")))?)
    }
}
