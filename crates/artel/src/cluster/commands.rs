//! `artel status` and `artel drain`. Both need only etcd.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use artel_router::{Directory, Node, Phase};
use serde_json::json;

use super::{DrainOptions, StatusOptions};

const DRAIN_TIME: Duration = Duration::from_secs(600);
const POLL_EVERY: Duration = Duration::from_millis(100);

fn word(value: impl serde::Serialize) -> String {
    json!(value).as_str().unwrap_or_default().into()
}

pub async fn status(options: &StatusOptions) -> Result<()> {
    let directory = Directory::connect(&options.cluster.etcd).await?;
    let nodes = Vec::from_iter(directory.nodes().await?.live.into_values());
    let owner = match &options.file {
        Some(file) => Some(directory.owner_of(file).await?),
        None => None,
    };
    if options.json {
        let mut status = json!({"nodes": nodes});
        owner.into_iter().for_each(|owner| status["owner"] = owner.into());
        println!("{status}");
        return Ok(());
    }
    let row = |node: Node| {
        let roles = Vec::from_iter(node.roles.iter().map(word)).join(",");
        let [files, sockets, headroom] =
            [node.files, node.sockets, node.headroom_bytes >> 20].map(|n| n.to_string());
        [node.address, roles, word(node.phase), files, sockets, headroom, node.version, node.url]
    };
    let heading =
        ["NODE", "ROLES", "PHASE", "FILES", "SOCKETS", "HEADROOM MB", "VERSION", "URL"].map(String::from);
    let rows = Vec::from_iter([heading].into_iter().chain(nodes.into_iter().map(row)));
    let widths: [usize; 8] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    for row in rows {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        println!("{}", cells.trim_end());
    }
    if let Some(owner) = owner {
        println!("\nThe file's owner: {}", owner.as_deref().unwrap_or("none, as nobody has it open"));
    }
    Ok(())
}

pub async fn drain(DrainOptions { host, cluster }: &DrainOptions) -> Result<()> {
    let directory = Directory::connect(&cluster.etcd).await?;
    let is_named = |node: &Node| {
        node.address == *host
            || node.url == *host
            || node.url.split_once("://").is_some_and(|(_, rest)| rest == host)
    };
    let node = directory.nodes().await?.live.into_values().find(is_named);
    let node = node.with_context(|| format!("the cluster has no node {host}; `artel status` lists them"))?;
    directory.ask_to_drain(&node).await?;
    let waiting = async {
        loop {
            match directory.nodes().await?.live.get(&node.address) {
                Some(now) if now.phase == Phase::Drained => return Ok(()),
                Some(now) if now.lease == node.lease || now.phase == Phase::Draining => {
                    tokio::time::sleep(POLL_EVERY).await
                }
                _ => bail!("{host} left the cluster before it had drained"),
            }
        }
    };
    let late = || format!("{host} has not drained within {} s; its log says why", DRAIN_TIME.as_secs());
    tokio::time::timeout(DRAIN_TIME, waiting).await.ok().with_context(late)??;
    println!("{} has drained, and can be stopped", node.address);
    Ok(())
}
