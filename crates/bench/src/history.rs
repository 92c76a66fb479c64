//! What branches, restores and versions of a large file cost.

use std::time::Instant;

use anyhow::{Context, Result};
use artel_document::Id;
use reqwest::Method;
use serde_json::{Value as Json, json};

use crate::{
    Client, Figures, Server,
    large::{leave, touch},
    stored::Stored,
};

const VERSIONS: usize = 100;

async fn post(server: &Server, path: String, body: Json) -> Result<Json> {
    Ok(server.send(server.api(Method::POST, &format!("files/{path}"))?.json(&body)).await?.json().await?)
}

/// An object of each page that has any.
async fn objects(server: &Server, client: &Client) -> Result<Vec<Id>> {
    let (stored, mut objects) = (Stored::of(server, client), Vec::new());
    for &page in stored.outline().await?.0.children(Id::ROOT) {
        objects.extend(stored.object_on(page).await?);
    }
    Ok(objects)
}

pub(crate) async fn run(server: &Server, file: &str) -> Result<Figures> {
    let (mut figures, name) = (Figures::default(), json!({"name": "Benchmark"}));
    let mut client = Client::open(server, file).await?;
    let objects = objects(server, &client).await?;
    let first = *objects.first().context("the file is empty")?;
    let mut timed = async |figure: &str, path: String, body: Json| {
        let start = Instant::now();
        post(server, path, body).await.inspect(|_| figures.time(figure, start.elapsed()))
    };

    timed("branch", format!("{file}/branches"), name.clone()).await?;
    let version = post(server, format!("{file}/versions"), name.clone()).await?;
    let version = version["id"].as_str().context("the version has no id")?;
    client.edit(touch(first)).await?;
    timed("restore", format!("{file}/versions/{version}/restore"), json!({})).await?;
    client.edit(touch(first)).await?;
    timed("branch_after_edit", format!("{file}/branches"), name.clone()).await?;

    // Each edit is on the next page, so that each version has a chunk of its own.
    let (before, start) = (server.metrics().await?.get("blob_written_bytes_total")?, Instant::now());
    for &object in objects.iter().cycle().take(VERSIONS) {
        client.edit(touch(object)).await?;
        post(server, format!("{file}/versions"), name.clone()).await?;
    }
    figures.time("edit_and_version", start.elapsed() / VERSIONS as u32);
    figures.size("hundred_versions", server.metrics().await?.get("blob_written_bytes_total")? - before);
    leave(server, file, client).await?;
    Ok(figures)
}
