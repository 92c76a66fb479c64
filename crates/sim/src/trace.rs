//! Writes down each client's inputs and what came of them, for the SDK to be held to.
//!
//! A trace is JSON lines. Each has `client` (a session), `do` (the input, with its arguments beside it),
//! `out` (the outputs), `online`, `unsaved` (batches), and `view`: the objects that changed, by id, with
//! `null` for those that went. Messages are protobuf in hex. Presence that a client sends is left out.
//! The first line has every blob of the run, by hash.

use std::{collections::BTreeMap, convert::Infallible};

use artel_document::{Document, Id, chunk, reason_name};
use artel_protocol::{Operations, client_message};
use artel_sync::{ClientConfig, ClientOutput, Replica, StoredBatch};
use prost::Message;
use serde_json::{Value as Json, json};

use crate::{clients::Person, storage::Storage};

pub(crate) fn start(session: u32, config: &ClientConfig, cached: Option<&Replica>) -> Json {
    let cached = cached.map(|Replica { document, mark, checkpoint, tail, .. }| {
        let tail = tail
            .iter()
            .map(|(seq, effect)| json!({"seq": seq, "effect": hex::encode(effect.encode_to_vec())}));
        json!({
            "mark": {"lock": mark.lock, "seq": mark.seq},
            "checkpoint": hex::encode(checkpoint.encode_to_vec()),
            "chunks": chunks(document),
            "absent": Json::from_iter(document.absent_pages().map(|page| page.to_string())),
            "tail": Json::from_iter(tail),
        })
    });
    let config = json!({
        "batchWeight": config.batch_weight,
        "windowBatches": config.window_batches,
        "windowWeight": config.window_weight,
        "sendIntervalMs": config.send_interval_ms,
        "undoSteps": config.undo_steps,
        "waitingEntries": config.waiting_entries,
    });
    json!({"client": session, "do": "start", "config": config, "cached": cached})
}

pub(crate) fn adopt(batches: &[StoredBatch]) -> Json {
    let batches = batches.iter().map(|StoredBatch { session, number, operations }| {
        let operations = hex::encode(Operations { list: operations.clone() }.encode_to_vec());
        json!({"session": session, "number": number, "operations": operations})
    });
    json!({"do": "adopt", "batches": Json::from_iter(batches)})
}

pub(crate) fn blobs(storage: &Storage) -> Json {
    let blobs = storage.all_blobs().map(|(hash, content)| (hash.to_string(), hex::encode(content)));
    json!({"do": "blobs", "blobs": Json::from_iter(blobs)})
}

fn chunks(document: &Document) -> Vec<Json> {
    let mut chunks = Vec::new();
    let Ok(()) =
        chunk::encode(document, chunk::TARGET_BYTES, |chunk::Encoded { partition, bytes, .. }| {
            let partition = partition.to_wire().map(|partition| hex::encode(partition.encode_to_vec()));
            chunks.push(json!({"partition": partition, "chunk": hex::encode(bytes)}));
            Ok::<(), Infallible>(())
        });
    chunks
}

pub(crate) fn step(mut line: Json, outputs: &[ClientOutput], person: &mut Person) -> Json {
    let objects = person.client.view().into_iter().flat_map(|view| view.descendants(Id::ROOT));
    let view: BTreeMap<_, _> =
        objects.map(|object| (object.id.to_string(), object.to_json().expect("JSON"))).collect();
    let before = std::mem::replace(&mut person.traced_view, view);
    let changed = person.traced_view.iter().filter(|(id, object)| before.get(*id) != Some(object));
    let gone = before.keys().filter(|id| !person.traced_view.contains_key(*id)).map(|id| (id, &Json::Null));
    line["view"] = changed.chain(gone).map(|(id, object)| (id.clone(), object.clone())).collect();
    line["client"] = person.session.into();
    line["out"] = outputs.iter().filter_map(output).collect();
    line["online"] = person.client.is_online().into();
    line["unsaved"] = person.client.unsaved().into();
    line
}

fn output(output: &ClientOutput) -> Option<Json> {
    Some(match output {
        ClientOutput::Send(message) if matches!(message.kind, Some(client_message::Kind::Presence(_))) => {
            return None;
        }
        ClientOutput::Send(message) => {
            json!({"kind": "send", "message": hex::encode(message.encode_to_vec())})
        }
        ClientOutput::LoadCheckpoint(_) => json!({"kind": "loadCheckpoint"}),
        ClientOutput::LoadPage { page, checkpoint } => {
            json!({"kind": "loadPage", "page": page.to_string(), "checkpoint": checkpoint.seq()})
        }
        ClientOutput::Rejoin => json!({"kind": "rejoin"}),
        ClientOutput::LoadEntry(hash) => json!({"kind": "loadEntry", "hash": hex::encode(hash)}),
        ClientOutput::Upload { session, batch, operations } => {
            json!({"kind": "upload", "session": session, "batch": batch, "operations": hex::encode(operations)})
        }
        ClientOutput::Reconnect => json!({"kind": "reconnect"}),
        ClientOutput::Goodbye(_) => json!({"kind": "goodbye"}),
        ClientOutput::Saved { session, batch, refused } => {
            let refused = refused
                .iter()
                .map(|(id, reason)| json!({"id": id.to_string(), "reason": reason_name(*reason)}));
            json!({"kind": "saved", "session": session, "batch": batch, "refused": Json::from_iter(refused)})
        }
        ClientOutput::Rewound => json!({"kind": "rewound"}),
    })
}
