//! A partition's index: its chunks, and which objects it holds, so that they can be found undecoded.

use std::ops::RangeInclusive;

use artel_protocol::{ChunkRef, FORMAT_VERSION, IdRuns, PartitionIndex, PartitionRef};
use bytes::Bytes;
use prost::Message;

use crate::{Damaged, Document, Hash, Id, Partition, check_format_version, chunk};

#[derive(Debug, Clone, Default)]
pub struct Index {
    pub chunks: Vec<Hash>,
    /// In order, each within one session.
    pub ids: Vec<RangeInclusive<Id>>,
}

impl Index {
    pub fn decode(content: Bytes) -> Result<Index, Damaged> {
        let index = PartitionIndex::decode(content)?;
        check_format_version("a partition's index", index.version)?;
        let chunks =
            index.chunks.iter().map(|chunk| Hash::from_bytes(&chunk.hash)).collect::<Result<_, _>>()?;
        let ids = decode_runs(&index.ids.unwrap_or_default());
        Ok(Index { chunks, ids: ids.ok_or_else(|| Damaged("a partition's index has malformed ids".into()))? })
    }

    pub fn contains(&self, id: Id) -> bool {
        self.ids.get(self.ids.partition_point(|run| *run.end() < id)).is_some_and(|run| run.contains(&id))
    }
}

/// Hands `store` the chunks and then the index of every partition in `document`, each with its hash.
pub fn encode_partitions<E>(
    document: &Document,
    chunk_bytes: u64,
    mut store: impl FnMut(Hash, Bytes) -> Result<(), E>,
) -> Result<Vec<(Partition, PartitionRef)>, E> {
    let mut put = |content: Bytes| {
        let hash = Hash::of(&content);
        store(hash, content).map(|()| hash.to_bytes())
    };
    let mut partitions = Vec::new();
    let (mut chunks, mut ids, mut bytes) = (Vec::new(), Vec::new(), 0);
    chunk::encode(document, chunk_bytes, |chunk| {
        let (objects, size) = (chunk.ids.len() as u32, chunk.bytes.len() as u64);
        let definitions = (!chunk.definitions.is_empty()).then(|| encode_runs(chunk.definitions));
        chunks.push(ChunkRef { hash: put(chunk.bytes)?, objects, bytes: size, definitions });
        ids.extend(chunk.ids);
        bytes += chunk.document_bytes;
        if chunk.is_last {
            let (objects, ids) = (ids.len() as u64, Some(encode_runs(std::mem::take(&mut ids))));
            let index = PartitionIndex { version: FORMAT_VERSION, chunks: std::mem::take(&mut chunks), ids };
            let (partition, index) = (chunk.partition.to_wire(), put(index.encode_to_vec().into())?);
            partitions.push((
                chunk.partition,
                PartitionRef { partition, index, objects, bytes: std::mem::take(&mut bytes) },
            ));
        }
        Ok(())
    })?;
    Ok(partitions)
}

pub fn id_runs(mut ids: Vec<Id>) -> Vec<RangeInclusive<Id>> {
    ids.sort_unstable();
    let runs = ids.chunk_by(|a, b| a.session == b.session && a.counter + 1 == b.counter);
    runs.map(|run| run[0]..=run[run.len() - 1]).collect()
}

fn encode_runs(ids: Vec<Id>) -> IdRuns {
    let (mut runs, mut previous) = (IdRuns::default(), Id::ROOT);
    for (first, last) in id_runs(ids).into_iter().map(RangeInclusive::into_inner) {
        let from = if first.session == previous.session { previous.counter } else { 0 };
        runs.session_steps.push(first.session - previous.session);
        runs.counter_steps.push(first.counter - from);
        runs.spans.push(last.counter - first.counter);
        previous = last;
    }
    runs
}

pub fn decode_runs(runs: &IdRuns) -> Option<Vec<RangeInclusive<Id>>> {
    let mut previous = Id::ROOT;
    let decode = |(index, &session_step): (usize, &u32)| {
        let from = if session_step == 0 { previous.counter } else { 0 };
        let first = Id::new(
            previous.session.checked_add(session_step)?,
            from.checked_add(*runs.counter_steps.get(index)?)?,
        );
        previous = Id::new(first.session, first.counter.checked_add(*runs.spans.get(index)?)?);
        Some(first..=previous)
    };
    runs.session_steps.iter().enumerate().map(decode).collect()
}
