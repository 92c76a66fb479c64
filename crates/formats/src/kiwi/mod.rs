//! Reads Kiwi, the binary encoding inside .fig files, by the schema that comes with the data.
//!
//! A value is a slice of the message and is opened one level at a time. The published decoders build
//! the whole tree instead, which takes about 60 times the message's size.

mod schema;
mod value;
mod wire;

pub(crate) use schema::Schema;
pub(crate) use value::{Decoder, Record, Value};

/// What is wrong with the bytes, as the end of a sentence.
type Fault = &'static str;
