//! What a large file costs to open, to hold and to checkpoint.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use artel_document::Id;
use artel_protocol::{Operation, server_message::Kind};
use futures_util::TryStreamExt;

use crate::{Client, Figures, Server, operations::set, stored::Stored};

/// Two seconds of a drag.
const EDITS: u32 = 40;
const EDIT_INTERVAL: Duration = Duration::from_millis(50);

/// Changes the object without changing how it looks.
pub(crate) fn touch(object: Id) -> Vec<Operation> {
    vec![set(object, "benchmark", &rand::random::<u32>().into())]
}

pub(crate) async fn first_page(server: &Server, file: &str) -> Result<Figures> {
    let (mut figures, start) = (Figures::default(), Instant::now());
    let mut client = Client::open(server, file).await?;
    figures.time("welcome", start.elapsed());

    let stored = Stored::of(server, &client);
    let (mut document, page) = stored.outline().await?;
    let chunks = stored.chunks_of(|partition| partition.page() == Some(page)).await?;
    let mut first_chunk = None;
    stored.decode(&mut document, chunks, || _ = first_chunk.get_or_insert_with(|| start.elapsed())).await?;
    figures.time("first_chunk", first_chunk.context("the first page is empty")?);
    figures.time("page", start.elapsed());
    let (page_objects, page_bytes) = (document.descendants(page).count(), stored.downloaded_bytes());

    let object = document.descendants(page).last().context("the first page is empty")?.id;
    client.edit(touch(object)).await?;
    let edit_saved = start.elapsed();
    figures.time("first_edit_saved", edit_saved);
    stored.add_components(&mut document, page).await?;
    figures.time("components", start.elapsed() - edit_saved);

    figures.size("page", page_bytes as f64);
    figures.size("components", (stored.downloaded_bytes() - page_bytes) as f64);
    figures.count("page_objects", page_objects as u64);
    figures.count("file_objects", stored.objects());
    leave(server, file, client).await?;
    Ok(figures)
}

pub(crate) async fn memory(server: &Server, file: &str) -> Result<Figures> {
    let mut figures = Figures::default();
    figures.size("before", server.metrics().await?.get("resident_bytes")?);
    let (mut client, objects) = visit(server, file).await?;
    for _ in 0..EDITS {
        tokio::join!(client.edit(touch(objects[0])), tokio::time::sleep(EDIT_INTERVAL)).0?;
    }
    figures.size("one_page", server.metrics().await?.get("resident_bytes")?);

    edit_each(&mut client, &objects).await?;
    let metrics = server.metrics().await?;
    figures.size("every_page", metrics.get("resident_bytes")?);
    figures.size("every_page_decoded", metrics.get("decoded_bytes")?);
    leave(server, file, client).await?;
    figures.size("peak_with_checkpoint", server.metrics().await?.get("peak_resident_bytes")?);
    Ok(figures)
}

pub(crate) async fn checkpoint(server: &Server, file: &str) -> Result<Figures> {
    let (mut client, objects) = visit(server, file).await?;
    let covered =
        client.welcome.checkpoint.as_ref().and_then(|checkpoint| checkpoint.mark).unwrap_or_default();
    ensure!(
        covered.seq == client.welcome.head.unwrap_or_default().seq,
        "the file has changes that no checkpoint covers yet; close it everywhere and try again"
    );
    client.edit(touch(objects[0])).await?;
    let before = server.metrics().await?;
    leave(server, file, client).await?;
    let after = server.metrics().await?;
    let growth = |name| anyhow::Ok(after.get(name)? - before.get(name)?);
    let mut figures = Figures::default();
    figures.size("written", growth("blob_written_bytes_total")?);
    figures.time("server_cpu", Duration::from_secs_f64(growth("cpu_seconds_total")?));
    Ok(figures)
}

/// Opens the file and downloads its first page. Returns an object of each page, that one's first.
pub(crate) async fn visit(server: &Server, file: &str) -> Result<(Client, Vec<Id>)> {
    let client = Client::open(server, file).await?;
    let stored = Stored::of(server, &client);
    let (outline, first) = stored.outline().await?;
    let chunks = stored.chunks_of(|partition| partition.page() == Some(first)).await?;
    stored.download(chunks).try_for_each(async |_| Ok(())).await?;
    let mut objects = vec![stored.object_on(first).await?.context("the first page is empty")?];
    for &page in outline.children(Id::ROOT).iter().filter(|&&page| page != first) {
        objects.extend(stored.object_on(page).await?);
    }
    Ok((client, objects))
}

/// An edit makes the owner decode the object's page.
pub(crate) async fn edit_each(client: &mut Client, objects: &[Id]) -> Result<()> {
    for &object in objects {
        client.edit(touch(object)).await?;
    }
    Ok(())
}

/// Closes the socket of the file's last editor, and waits for the checkpoint that this brings.
pub(crate) async fn leave(server: &Server, file: &str, client: Client) -> Result<()> {
    let mut viewer = Client::open(&server.as_viewer_of(file).await?, file).await?;
    let (last, mut checkpoint) =
        (client.progress.mark.unwrap_or_default().seq, viewer.welcome.checkpoint.take());
    drop(client);
    while checkpoint.as_ref().and_then(|checkpoint| checkpoint.mark).unwrap_or_default().seq < last {
        if let Kind::Frame(frame) = viewer.receive().await? {
            checkpoint = frame.checkpoint;
        }
    }
    Ok(())
}
