//! Cuts partitions into chunks and reads them back. Equal partitions give equal bytes.

use artel_protocol::{Chunk, Column, FORMAT_VERSION, Shape};
use bytes::Bytes;
use foldhash::HashMap;
use prost::Message;

use crate::{
    Damaged, Document, Id, Object, Partition, Position, ValueRef, check_format_version,
    partition::is_definition, props::KeyId, tree::bytes_at,
};

/// The mean size of a chunk, as [`Document::bytes`] counts.
pub const TARGET_BYTES: u64 = 1 << 20;

/// Chunks of a shared part are this many times smaller, since they are fetched for single components.
const SHARED_DIVISOR: u64 = 8;

/// A chunk is cut at this many times the target even if no object asks for it.
const MOST_TARGETS: u64 = 4;

pub struct Encoded {
    pub partition: Partition,
    pub bytes: Bytes,
    pub ids: Vec<Id>,
    /// The components and styles among them.
    pub definitions: Vec<Id>,
    /// As [`Document::bytes`] counts.
    pub document_bytes: u64,
    /// Of its partition.
    pub is_last: bool,
}

/// Hands `sink` the chunks of every partition in `document`, in order.
pub fn encode<E>(
    document: &Document,
    target_bytes: u64,
    mut sink: impl FnMut(Encoded) -> Result<(), E>,
) -> Result<(), E> {
    for (partition, tops) in document.partition_tops() {
        let shared = matches!(partition, Partition::Content { shared: true, .. });
        let target_bytes = if shared { target_bytes / SHARED_DIVISOR } else { target_bytes }.max(1);
        let (mut writer, mut cut_due) = (Writer::default(), false);
        let mut objects = document.walk(&tops, |object| object.partition() == partition).peekable();
        while let Some(object) = objects.next() {
            let bytes = writer.push(object);
            // Each object decides alone, with a chance that follows its size. An edit elsewhere
            // cannot move the cut, and the other chunks keep their hashes.
            cut_due |=
                scatter(object.id) % target_bytes < bytes || writer.bytes > MOST_TARGETS * target_bytes;
            let next = objects.peek();
            let inside_subtree =
                || shared && next.is_some_and(|next| writer.indexes.contains_key(&next.parent()));
            if next.is_none() || (cut_due && !inside_subtree()) {
                sink(std::mem::take(&mut writer).finish(partition, next.is_none()))?;
                cut_due = false;
            }
        }
    }
    Ok(())
}

/// The finaliser of SplitMix64. Changing it would rewrite every chunk.
fn scatter(id: Id) -> u64 {
    let mut bits = (u64::from(id.session) << 32 | u64::from(id.counter)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[derive(Default)]
struct Writer<'a> {
    chunk: Chunk,
    ids: Vec<Id>,
    definitions: Vec<Id>,
    indexes: HashMap<Id, u32>,
    columns: Vec<(&'a str, Vec<u8>)>,
    column_indexes: HashMap<&'a str, u32>,
    shape_indexes: HashMap<Vec<u32>, u32>,
    bytes: u64,
}

impl<'a> Writer<'a> {
    /// Returns the object's size.
    fn push(&mut self, object: Object<'a>) -> u64 {
        let chunk = &mut self.chunk;
        let (index, previous) = (self.ids.len() as u32, self.ids.last().copied().unwrap_or_default());
        chunk.session_steps.push(i64::from(object.id.session) - i64::from(previous.session));
        chunk.counter_steps.push(i64::from(object.id.counter) - i64::from(previous.counter));
        let distance = self.indexes.get(&object.parent()).map_or(0, |parent| index - parent);
        chunk.parent_distances.push(distance);
        if distance == 0 {
            chunk.outside_parents.push(object.parent());
        }
        chunk.positions.push(object.position().as_str().to_owned());
        self.ids.push(object.id);
        self.definitions.extend(is_definition(object.kind()).then_some(object.id));
        self.indexes.insert(object.id, index);

        let mut bytes = bytes_at(object.position());
        let mut shape = Vec::new();
        for (key, value) in object.props() {
            let column = *self.column_indexes.entry(key).or_insert_with(|| {
                self.columns.push((key, Vec::new()));
                self.columns.len() as u32 - 1
            });
            self.columns[column as usize].1.extend_from_slice(value.0);
            shape.push(column);
            bytes += (key.len() + value.0.len()) as u64;
        }
        let shape_index = *self.shape_indexes.entry(shape).or_insert_with_key(|shape| {
            chunk.shapes.push(Shape { columns: shape.clone() });
            chunk.shapes.len() as u32 - 1
        });
        chunk.shape_indexes.push(shape_index);
        self.bytes += bytes;
        bytes
    }

    fn finish(self, partition: Partition, is_last: bool) -> Encoded {
        let columns =
            self.columns.into_iter().map(|(key, values)| Column { key: key.into(), values: values.into() });
        let chunk = Chunk { version: FORMAT_VERSION, columns: columns.collect(), ..self.chunk };
        let Writer { ids, definitions, bytes: document_bytes, .. } = self;
        Encoded { partition, bytes: chunk.encode_to_vec().into(), ids, definitions, document_bytes, is_last }
    }
}

/// Adds a chunk's objects to `document`.
pub fn decode(document: &mut Document, partition: Partition, bytes: Bytes) -> Result<(), Damaged> {
    let chunk = Chunk::decode(bytes)?;
    check_format_version("a chunk", chunk.version)?;
    let mut reader = Reader {
        chunk: &chunk,
        ids: Vec::new(),
        outside_parents: chunk.outside_parents.iter(),
        columns: chunk.columns.iter().map(|column| &column.values[..]).collect(),
    };
    check_shapes(&chunk)?;
    document.with_keys(chunk.columns.iter().map(|column| column.key.as_str()), |document, keys| {
        let mut props = Vec::new();
        (0..chunk.positions.len()).try_for_each(|index| {
            let (id, parent, position) = reader
                .read(index, keys, &mut props)
                .ok_or_else(|| Damaged(format!("a chunk is malformed at its object {index}")))?;
            document.insert(id, parent, position, partition, &props)
        })
    })?;
    match reader.columns.iter().all(|rest| rest.is_empty()) {
        true => Ok(()),
        false => Err(Damaged("a chunk holds values that belong to no object".into())),
    }
}

/// Each shape must name its keys in order. They are compared by rank, so that long ones cost nothing more.
fn check_shapes(chunk: &Chunk) -> Result<(), Damaged> {
    let mut sorted: Vec<&str> = chunk.columns.iter().map(|column| column.key.as_str()).collect();
    sorted.sort_unstable();
    let rank_of = |column: &Column| sorted.partition_point(|&key| key < column.key.as_str());
    let ranks: Vec<usize> = chunk.columns.iter().map(rank_of).collect();
    let in_order = |shape: &Shape| {
        shape.columns.iter().map(|&column| ranks.get(column as usize)).is_sorted_by(|a, b| a < b)
    };
    match chunk.shapes.iter().all(in_order) {
        true => Ok(()),
        false => Err(Damaged("a chunk is malformed: an object's keys are out of order".into())),
    }
}

struct Reader<'a> {
    chunk: &'a Chunk,
    ids: Vec<Id>,
    outside_parents: std::slice::Iter<'a, Id>,
    columns: Vec<&'a [u8]>,
}

impl<'a> Reader<'a> {
    fn read(
        &mut self,
        index: usize,
        keys: &[KeyId],
        props: &mut Vec<(KeyId, &'a [u8])>,
    ) -> Option<(Id, Id, Position)> {
        let chunk = self.chunk;
        let previous = self.ids.last().copied().unwrap_or_default();
        let step =
            |from: u32, steps: &[i64]| u32::try_from(i64::from(from).checked_add(*steps.get(index)?)?).ok();
        let id = Id::new(
            step(previous.session, &chunk.session_steps)?,
            step(previous.counter, &chunk.counter_steps)?,
        );
        let parent = match *chunk.parent_distances.get(index)? {
            0 => *self.outside_parents.next()?,
            distance => self.ids[index.checked_sub(distance as usize)?],
        };
        self.ids.push(id);
        props.clear();
        for &column in &chunk.shapes.get(*chunk.shape_indexes.get(index)? as usize)?.columns {
            let key = *keys.get(column as usize)?;
            props.push((key, ValueRef::split_off(&mut self.columns[column as usize])?.0));
        }
        Some((id, parent, Position::parse(&chunk.positions[index])?))
    }
}
