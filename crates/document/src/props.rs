//! An object's properties in little memory: one allocation, with keys interned per document.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use foldhash::HashMap;
use prost::encoding::{decode_varint, encode_varint};

pub(crate) type KeyId = u32;

/// Keys are counted and forgotten with their last use, since overrides make many that are used once.
#[derive(Debug, Clone, Default)]
pub(crate) struct Keys {
    ids: HashMap<Arc<str>, KeyId>,
    slots: Vec<(Arc<str>, u32)>,
    free: Vec<KeyId>,
}

impl Keys {
    pub fn find(&self, key: &str) -> Option<KeyId> {
        self.ids.get(key).copied()
    }

    pub fn name(&self, id: KeyId) -> &str {
        &self.slots[id as usize].0
    }

    pub fn retain(&mut self, key: &str) -> KeyId {
        let id = self.find(key).unwrap_or_else(|| {
            let name = Arc::<str>::from(key);
            let id = self.free.pop().unwrap_or_else(|| {
                self.slots.push(Default::default());
                self.slots.len() as KeyId - 1
            });
            self.slots[id as usize].0 = name.clone();
            self.ids.insert(name, id);
            id
        });
        self.retain_again(id);
        id
    }

    pub fn retain_again(&mut self, id: KeyId) {
        self.slots[id as usize].1 += 1;
    }

    pub fn release(&mut self, id: KeyId) {
        let (name, uses) = &mut self.slots[id as usize];
        *uses -= 1;
        if *uses == 0 {
            self.ids.remove(&std::mem::take(name));
            self.free.push(id);
        }
    }
}

/// Bounds what a write scans and copies, however large the object is.
const PACKED_BYTES: usize = 2048;

type Overflow = BTreeMap<KeyId, Box<[u8]>>;

#[derive(Debug, Clone, Default)]
pub(crate) struct Props {
    /// Key, length and value, repeated.
    packed: Box<[u8]>,
    /// What does not fit there. Boxed, as few objects have any.
    overflow: Option<Box<Overflow>>,
}

struct Slot {
    key: KeyId,
    start: usize,
    value: Range<usize>,
}

impl Props {
    pub fn get(&self, key: KeyId) -> Option<&[u8]> {
        match self.slots().find(|slot| slot.key == key) {
            Some(slot) => Some(&self.packed[slot.value]),
            None => self.overflow.as_ref()?.get(&key).map(|value| &**value),
        }
    }

    pub fn len(&self) -> usize {
        self.slots().count() + self.overflow.as_ref().map_or(0, |overflow| overflow.len())
    }

    pub fn iter(&self) -> impl Iterator<Item = (KeyId, &[u8])> {
        let overflow = self.overflow.iter().flat_map(|map| map.iter().map(|(key, value)| (*key, &**value)));
        self.slots().map(|slot| (slot.key, &self.packed[slot.value])).chain(overflow)
    }

    /// Adds keys that are not present.
    pub fn extend<'a>(&mut self, props: impl IntoIterator<Item = (KeyId, &'a [u8])>) {
        // A vector that has grown keeps its spare room when it is boxed, so the box is a copy.
        let mut packed = Vec::with_capacity(PACKED_BYTES + 16);
        packed.extend_from_slice(&self.packed);
        for (key, value) in props {
            if packed.len() + value.len() > PACKED_BYTES {
                self.overflow.get_or_insert_default().insert(key, value.into());
            } else {
                encode_varint(key.into(), &mut packed);
                encode_varint(value.len() as u64, &mut packed);
                packed.extend_from_slice(value);
            }
        }
        self.packed = packed.as_slice().into();
    }

    /// Replaces the value, or removes it if `value` is empty. Returns the length of the old one.
    pub fn write(&mut self, key: KeyId, value: &[u8]) -> Option<usize> {
        let slot = self.slots().find(|slot| slot.key == key);
        let old_len = match slot {
            Some(slot) if slot.value.len() == value.len() => {
                self.packed[slot.value].copy_from_slice(value);
                return Some(value.len());
            }
            Some(slot) => {
                self.packed = [&self.packed[..slot.start], &self.packed[slot.value.end..]].concat().into();
                Some(slot.value.len())
            }
            None => self.overflow.as_mut().and_then(|overflow| overflow.remove(&key)).map(|old| old.len()),
        };
        if !value.is_empty() {
            self.extend([(key, value)]);
        }
        old_len
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        let mut rest = &*self.packed;
        std::iter::from_fn(move || {
            let start = self.packed.len() - rest.len();
            let key = decode_varint(&mut rest).ok()? as KeyId;
            let len = decode_varint(&mut rest).ok()? as usize;
            let value_start = self.packed.len() - rest.len();
            rest = &rest[len..];
            Some(Slot { key, start, value: value_start..value_start + len })
        })
    }
}
