//! The `.artel` archive: a zip of a manifest, chunks and images. Both ways go a page at a time.

mod read;
mod write;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use self::{
    read::{PageContent, Reader},
    write::Writer,
};

const MANIFEST: &str = "artel.json";
const VERSION: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub name: String,
    pub document: State,
    #[serde(default)]
    pub assets: BTreeSet<String>,
    /// Oldest first.
    #[serde(default)]
    pub versions: Vec<Version>,
    #[serde(default)]
    pub threads: Vec<Thread>,
}

impl Manifest {
    pub fn new(name: String, document: State) -> Manifest {
        Manifest { name, document, ..Manifest::default() }
    }
}

/// A whole document, by the hashes of its chunks.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct State {
    /// The page objects.
    pages: Vec<String>,
    content: Vec<Content>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Content {
    page: String,
    /// Components and styles, with what is in them.
    shared: Vec<String>,
    body: Vec<String>,
}

/// Times are Unix milliseconds.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    pub name: Option<String>,
    pub created_at: i64,
    pub document: State,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    /// As in the HTTP API.
    pub anchor: serde_json::Value,
    pub resolved: bool,
    pub comments: Vec<Comment>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    /// A name. Accounts do not move between servers.
    pub author: String,
    pub body: String,
    pub created_at: i64,
    pub edited_at: Option<i64>,
}
