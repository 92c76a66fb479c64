//! Reads a checkpoint over HTTP, as a client that loads a page does.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicU64, Ordering},
};

use anyhow::{Context, Result};
use artel_document::{Document, Hash, Id, Index, Partition, chunk};
use artel_protocol::{ChunkRef, PartitionIndex, PartitionRef};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use prost::Message;

use crate::{Client, Opened, Server};

/// As many as a browser sends to one host.
const PARALLEL_REQUESTS: usize = 6;

pub(crate) struct Stored<'a> {
    server: &'a Server,
    opened: Opened,
    partitions: Vec<PartitionRef>,
    downloaded: AtomicU64,
}

impl<'a> Stored<'a> {
    pub fn of(server: &'a Server, client: &Client) -> Stored<'a> {
        let partitions = client.welcome.checkpoint.clone().unwrap_or_default().partitions;
        Stored { server, opened: client.opened.clone(), partitions, downloaded: AtomicU64::new(0) }
    }

    /// Compressed.
    pub fn downloaded_bytes(&self) -> u64 {
        self.downloaded.load(Ordering::Relaxed)
    }

    pub fn objects(&self) -> u64 {
        self.partitions.iter().map(|row| row.objects).sum()
    }

    /// The page objects, and the first visible page.
    pub async fn outline(&self) -> Result<(Document, Id)> {
        let mut document = Document::default();
        let chunks = self.chunks_of(|partition| partition == Partition::Pages).await?;
        self.decode(&mut document, chunks, || ()).await?;
        let first = document.visible_pages().next().context("the file has no visible page")?.id;
        Ok((document, first))
    }

    /// An object in the middle of the page's ids, if the page has any.
    pub async fn object_on(&self, page: Id) -> Result<Option<Id>> {
        let rows = self.rows(move |partition| partition.page() == Some(page));
        let Some((_, row)) = rows.max_by_key(|(_, row)| row.bytes) else { return Ok(None) };
        let ids = Index::decode(self.content(&row.index).await?)?.ids;
        Ok(ids.get(ids.len() / 2).map(|run| *run.start()))
    }

    pub async fn chunks_of(&self, wanted: impl Fn(Partition) -> bool) -> Result<Vec<(Partition, ChunkRef)>> {
        let read = async |(partition, row): (Partition, &PartitionRef)| {
            let index = PartitionIndex::decode(self.content(&row.index).await?)?;
            anyhow::Ok(index.chunks.into_iter().map(|chunk| (partition, chunk)).collect::<Vec<_>>())
        };
        stream::iter(self.rows(wanted)).map(read).buffered(PARALLEL_REQUESTS).try_concat().await
    }

    /// In order, and still compressed.
    pub fn download(
        &self,
        chunks: Vec<(Partition, ChunkRef)>,
    ) -> impl Stream<Item = Result<(Partition, Bytes)>> {
        let fetch =
            async |(partition, chunk): (Partition, ChunkRef)| Ok((partition, self.frame(&chunk.hash).await?));
        stream::iter(chunks).map(fetch).buffered(PARALLEL_REQUESTS)
    }

    pub async fn decode(
        &self,
        document: &mut Document,
        chunks: Vec<(Partition, ChunkRef)>,
        mut after_each: impl FnMut(),
    ) -> Result<()> {
        let mut frames = std::pin::pin!(self.download(chunks));
        while let Some((partition, frame)) = frames.try_next().await? {
            chunk::decode(document, partition, zstd::decode_all(&frame[..])?.into())?;
            after_each();
        }
        Ok(())
    }

    /// Adds the chunks that hold the components of the page's instances, and of the instances in those.
    pub async fn add_components(&self, document: &mut Document, page: Id) -> Result<()> {
        let elsewhere = |partition| matches!(partition, Partition::Content { page: other, shared: true } if other != page);
        let mut unread = self.chunks_of(elsewhere).await?;
        let (mut roots, mut seen) = (vec![page], BTreeSet::new());
        while !roots.is_empty() {
            let inside = roots.iter().flat_map(|&root| document.descendants(root));
            let used = inside.filter_map(|object| object.get("component")?.as_str()?.parse().ok());
            let used: BTreeSet<Id> = used.filter(|&component| seen.insert(component)).collect();
            let holds_one = |(_, chunk): &mut (Partition, ChunkRef)| {
                definitions(chunk).into_iter().any(|run| used.range(run).next().is_some())
            };
            self.decode(document, unread.extract_if(.., holds_one).collect(), || ()).await?;
            roots = used.into_iter().collect();
        }
        Ok(())
    }

    fn rows(&self, wanted: impl Fn(Partition) -> bool) -> impl Iterator<Item = (Partition, &PartitionRef)> {
        let rows = self.partitions.iter().map(|row| (Partition::from_wire(row.partition), row));
        rows.filter(move |(partition, _)| wanted(*partition))
    }

    async fn frame(&self, hash: &[u8]) -> Result<Bytes> {
        let frame = self.server.data(&self.opened, Hash::from_bytes(hash)?).await?;
        self.downloaded.fetch_add(frame.len() as u64, Ordering::Relaxed);
        Ok(frame)
    }

    async fn content(&self, hash: &[u8]) -> Result<Bytes> {
        Ok(zstd::decode_all(&self.frame(hash).await?[..])?.into())
    }
}

fn definitions(chunk: &ChunkRef) -> Vec<std::ops::RangeInclusive<Id>> {
    chunk.definitions.as_ref().and_then(artel_document::decode_runs).unwrap_or_default()
}
