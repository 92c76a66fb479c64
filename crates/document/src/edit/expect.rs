//! Conditions at the head of a batch, which make it take effect whole or not at all.

use artel_protocol::{ExpectOperation, Operation, operation::Kind};
use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::{Document, Id, Object, Reason, ValueRef};

/// Returns how many conditions there are. Their order keeps a batch from having anything hashed twice.
pub(super) fn check(document: &Document, operations: &[Operation]) -> Result<usize, Reason> {
    let mut previous = None;
    for (index, operation) in operations.iter().enumerate() {
        let Some(Kind::Expect(expect)) = &operation.kind else { return Ok(index) };
        let id = operation.id.unwrap_or_default();
        if previous.replace(id) >= Some(id) || !expect.keys.is_sorted_by(|a, b| a < b) {
            return Err(Reason::Invalid);
        }
        if !holds(document, id, expect) {
            return Err(Reason::ValueChanged);
        }
    }
    Ok(operations.len())
}

fn holds(document: &Document, id: Id, expect: &ExpectOperation) -> bool {
    let Some(object) = document.get(id) else { return expect.parent.is_none() };
    expect.parent == Some(object.parent())
        && (expect.position.is_empty() || expect.position == object.position().as_str())
        && expect.digest == digest(document, object, expect)
}

pub(crate) fn digest(document: &Document, object: Object<'_>, expect: &ExpectOperation) -> Bytes {
    let named = || expect.keys.iter().map(|key| (key.as_str(), object.get(key).unwrap_or(ValueRef(&[]))));
    let (props, children) = match expect.whole {
        true => (object.props(), document.children(object.id)),
        false if expect.keys.is_empty() => return Bytes::new(),
        false => (named().collect(), &[][..]),
    };
    let mut hasher = Sha256::new();
    for part in props.iter().flat_map(|(key, value)| [key.as_bytes(), value.0]) {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    for child in children {
        hasher.update(child.session.to_le_bytes());
        hasher.update(child.counter.to_le_bytes());
    }
    Bytes::copy_from_slice(&hasher.finalize())
}
