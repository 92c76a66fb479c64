//! Makes the server's part of a release's folder.

use std::{fs, path::Path, process::Command};

use artel_document::{Id, Value};
use artel_protocol::{
    ClientMessage, CreateOperation, DeleteOperation, Heartbeat, MoveOperation, Operation, Operations, Place,
    PresenceUpdate, Property, SetOperation, Submit, client_message::Kind, operation, submit::Body,
};
use prost::Message;
use serde_json::{Map, json};

use super::{RELEASES, Stored, converse, download};
use crate::{
    harness::{Server, Socket, text},
    history::{branch, card, name_version, set},
};

pub const VERSION: &str = "First draft";
pub const COMMENT: &str = "Bluer, please";
const SESSION: u32 = 0x9e37_79b9;

fn write(path: &Path, value: &impl serde::Serialize) {
    fs::write(path, serde_json::to_string(value).unwrap() + "\n").unwrap();
}

/// Every kind of operation and of value, and one refusal.
fn messages() -> Vec<String> {
    let (page, id) = (Id::new(0, 1), |counter| Id::new(SESSION, counter));
    let property = |key, value| Property::new(key, Value::from_json(&value));
    let create = |counter, parent, kind: &str| {
        let own = json!({"list": [1, -2, 0.5, 1e300, null, true], "text": "é😀"});
        let props = vec![property("own", own), property("type", json!(kind))];
        let create = CreateOperation { place: Some(Place::new(parent, "O")), props, fallback: None };
        Operation::new(id(counter), operation::Kind::Create(create))
    };
    let relocate = |counter, parent| {
        let (place, props) = (Some(Place::new(parent, "a")), vec![property("x", json!(12.5))]);
        Operation::new(id(counter), operation::Kind::Move(MoveOperation { place, props, from: None }))
    };
    let name = SetOperation { key: "name".into(), value: Value::text("Card").into(), ..Default::default() };
    let delete = DeleteOperation { seen: Vec::new(), incomplete: false };
    let batches = [
        vec![create(1, page, "frame"), create(2, id(1), "frame"), create(3, page, "component")],
        vec![Operation::new(id(2), operation::Kind::Set(name)), relocate(1, id(2))],
        vec![relocate(3, id(2)), Operation::new(id(1), operation::Kind::Delete(delete))],
    ];
    let submits = (1..).zip(batches).map(|(batch, list)| {
        Kind::Submit(Submit {
            batch,
            confirmed: batch - 1,
            body: Some(Body::Operations(Operations { list })),
        })
    });
    let presence = PresenceUpdate { props: vec![property("cursor", json!({"x": 1, "y": 2}))] };
    let kinds = [Socket::hello(""), Kind::Presence(presence)].into_iter().chain(submits);
    let kinds = kinds.chain([Kind::Heartbeat(Heartbeat {})]);
    kinds.map(|kind| hex::encode(ClientMessage { kind: Some(kind) }.encode_to_vec())).collect()
}

#[tokio::test]
#[ignore = "it writes to releases/; `cargo xtask record` runs it"]
async fn this_release() {
    let release = Path::new(RELEASES).join(env!("CARGO_PKG_VERSION"));
    let mut server = Server::start(&[]).await;
    write(&release.join("wire.json"), &converse(&server.admin, SESSION, &messages()).await);

    let (owner, colleague) = (server.user("Owner").await, server.user("Colleague").await);
    server.browser_of(&owner).await;
    let key = server.admin.post(&format!("/users/{}/keys", owner.id), json!({"name": "Script"})).await.ok();
    let owner_client = server.admin.with_bearer(&text(&key["key"]));
    let (client, file) = (&owner_client, card(&owner_client).await);
    let (team, project) = client.new_project().await;
    client.post(&format!("/files/{file}/move"), json!({"project": project})).await.ok();
    client.give(&format!("files/{file}"), &colleague.id, "comment").await;
    colleague.comment(&file, COMMENT, &[&owner.id]).await.ok();
    let link = client.link(&file, "view").await;
    let (version, version_objects) =
        (name_version(client, &file, VERSION).await, client.objects(&file).await);
    let branch = branch(client, &file).await;
    set(client, &branch, "1:3", json!({"text": "On a branch"})).await;

    // With someone there, no checkpoint is taken, and so these are only in the journal.
    let _present = Socket::join(client, &client.open(&file).await.ok()).await.unwrap();
    let edits = json!([
        {"op": "delete", "id": "2:1"},
        {"op": "create", "parent": "0:1", "props": {"own": [1.5, null, {"text": "é😀"}]}},
    ]);
    client.change(&file, edits).await.ok();

    let mut answers = Map::new();
    let of_file = ["members", "threads", "links", "branches", &format!("versions/{version}")];
    let others = [format!("/teams/{team}/projects"), format!("/files/{branch}/document"), "/me".into()];
    for path in of_file.map(|path| format!("/files/{file}/{path}")).into_iter().chain(others) {
        answers.insert(path.clone(), client.get(&path).await.ok());
    }
    let export = format!("/files/{file}/export?format=artel&versions=true&comments=true");
    fs::write(release.join("card.artel"), download(client, &export).await).unwrap();
    let (objects, key, email) = (client.objects(&file).await, text(&key["key"]), owner.email);
    let stored = Stored { file, version, email, key, link, answers, objects, version_objects };
    write(&release.join("stored.json"), &stored);

    server.kill().await;
    let mut pack = Command::new("tar");
    pack.args(["--owner=0", "--group=0", "--numeric-owner", "-czf"]).arg(release.join("data.tar.gz"));
    assert!(pack.arg("artel-data").current_dir(&server.folder).status().unwrap().success());
}
