//! Constructors and text forms for the generated messages.

use std::{fmt, str::FromStr};

use bytes::Bytes;
use prost::Message;

use crate::{
    Advice, Goodbye, Id, Manifest, Operation, Place, Property, ServerMessage, ToGateway, operation,
    server_message, to_gateway,
};

impl Id {
    /// The parent of the pages. It is not an object and has no properties.
    pub const ROOT: Id = Id::new(0, 0);
    /// The hidden page that holds deleted components. It exists only while it holds something.
    pub const ATTIC: Id = Id::new(0, u32::MAX);

    pub const fn new(session: u32, counter: u32) -> Id {
        Id { session, counter }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.session, self.counter)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Id {
    type Err = String;

    fn from_str(text: &str) -> Result<Id, String> {
        text.split_once(':')
            .and_then(|(session, counter)| Some(Id::new(session.parse().ok()?, counter.parse().ok()?)))
            .ok_or_else(|| format!("{text:?} is not an object id such as \"12:34\""))
    }
}

impl Property {
    pub fn new(key: impl Into<String>, value: impl Into<Bytes>) -> Property {
        Property { key: key.into(), value: value.into() }
    }
}

impl Place {
    pub fn new(parent: Id, position: impl Into<String>) -> Place {
        Place { parent: Some(parent), position: position.into(), index: None }
    }

    pub fn parent_id(&self) -> Id {
        self.parent.unwrap_or_default()
    }
}

impl Operation {
    pub fn new(id: Id, kind: operation::Kind) -> Operation {
        Operation { id: Some(id), kind: Some(kind) }
    }
}

impl Manifest {
    /// The last entry that it covers.
    pub fn seq(&self) -> u64 {
        self.mark.unwrap_or_default().seq
    }
}

impl Goodbye {
    pub fn new(advice: Advice, cause: impl Into<String>) -> Goodbye {
        Goodbye { advice: advice.into(), cause: cause.into() }
    }
}

impl server_message::Kind {
    /// The bytes of the socket message.
    pub fn to_bytes(self) -> Bytes {
        ServerMessage { kind: Some(self) }.encode_to_vec().into()
    }
}

impl From<to_gateway::Kind> for ToGateway {
    fn from(kind: to_gateway::Kind) -> ToGateway {
        ToGateway { kind: Some(kind) }
    }
}
