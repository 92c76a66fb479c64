//! Where files are kept: the journal of their changes, and blobs named by their content.

mod blobs;
#[cfg(feature = "cluster")]
mod dynamodb;
#[cfg(feature = "cluster")]
mod postgres;
mod rows;
#[cfg(feature = "cluster")]
mod s3;
mod sqlite;
mod sweeping;

use artel_document::Damaged;
use artel_protocol::Entry;
use async_trait::async_trait;
pub use blobs::{Blobs, Shelf};
pub use sqlite::SqliteJournal;
pub use sweeping::Claims;
#[cfg(feature = "cluster")]
pub use {dynamodb::DynamoJournal, postgres::PostgresJournal};

/// The text is fit for users. Paths and addresses are only in the source, for the log.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("the file has another owner")]
    Fenced,
    #[error("{0} is missing")]
    Missing(String),
    #[error("stored data is damaged: {0}")]
    Damaged(#[from] Damaged),
    #[error("the {0} failed")]
    Failed(&'static str, #[source] std::sync::Arc<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub fn is_missing(&self) -> bool {
        matches!(self, Error::Missing(_))
    }

    pub fn failed(store: &'static str, cause: impl std::error::Error + Send + Sync + 'static) -> Error {
        Error::Failed(store, std::sync::Arc::new(cause))
    }
}

/// How an AWS service is reached.
#[cfg(feature = "cluster")]
pub enum Aws {
    /// Keys, region and endpoint come from AWS's usual settings.
    Environment,
    /// A local stand-in. `key` is both the key's id and its secret.
    Given { endpoint: String, key: String },
}

/// Each file's entries, in order. A call that has returned `Ok` is durable.
#[async_trait]
pub trait Journal: Send + Sync {
    /// Starts a file whose first entry will follow `after`. A file that was never started cannot be locked,
    /// so a journal that has been lost is not taken for an empty one.
    async fn create(&self, file: &str, after: u64) -> Result<(), Error>;

    /// Shuts out every earlier lock, and returns the last entry's seq.
    async fn lock(&self, file: &str, lock: u64) -> Result<u64, Error>;

    /// Adds entries that follow the last, if `lock` is still the file's. Those that an earlier try has
    /// written are skipped. With no entries, it only checks the lock.
    async fn append(&self, file: &str, lock: u64, entries: Vec<Entry>) -> Result<(), Error>;

    /// The last entry's seq.
    async fn head(&self, file: &str) -> Result<u64, Error>;

    /// Entries from `after + 1` on, until they reach `bytes` or `through`, or fewer.
    /// Empty only if that one was trimmed.
    async fn read(&self, file: &str, after: u64, through: u64, bytes: usize) -> Result<Vec<Entry>, Error>;

    /// May forget the entries up to `through`.
    async fn trim(&self, file: &str, through: u64) -> Result<(), Error>;

    async fn remove(&self, file: &str) -> Result<(), Error>;
}
