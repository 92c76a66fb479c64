//! Changes over HTTP, and their idempotency keys.

use std::collections::BTreeSet;

use artel_document::{Hash, Id};
use artel_meta::{Binding, Meta, RequestKey};
use artel_protocol::{CreateOperation, Operation, Operations, Place, operation::Kind};
use futures_util::future::join_all;
use prost::Message;
use serde_json::{Value, json};

use crate::harness::{Server, text};

fn one_create() -> Value {
    json!([{"op": "create", "parent": "0:1"}])
}

#[tokio::test]
async fn operations_build_on_one_another_and_a_refusal_costs_only_one() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, server.admin.new_file().await);
    let operations = json!([
        {"op": "create", "parent": "0:1", "ref": "frame", "props": {"type": "frame", "x": 100, "y": 100}},
        {"op": "create", "parent": "0:1", "ref": "dot", "index": 0, "props": {"x": 110, "y": 120, "old": 1}},
        {"op": "create", "parent": "0:1", "ref": "gone"},
        {"op": "create", "parent": "0:1", "props": {"type": "page"}},
        {"op": "move", "id": "dot", "parent": "frame"},
        {"op": "move", "id": "frame", "parent": "dot"},
        {"op": "set", "id": "dot", "props": {"fills": [{"color": null}]}},
        {"op": "set", "id": "9:9", "props": {"a": 1, "b": 2}},
        {"op": "unset", "id": "dot", "keys": ["old"]},
        {"op": "delete", "id": "gone"},
    ]);
    let outcome = admin.change(&file, operations).await.ok();
    let reasons: Vec<_> =
        outcome["refused"].as_array().unwrap().iter().map(|refused| text(&refused["reason"])).collect();
    assert_eq!(reasons, ["misplaced", "cycle", "missing"]);
    let [frame, dot, _gone] = &outcome["created"].as_array().unwrap()[..] else { panic!("{outcome}") };

    let objects = admin.objects(&file).await;
    assert_eq!(objects.iter().map(|object| &object["id"]).collect::<Vec<_>>(), [&json!("0:1"), frame, dot]);
    assert_eq!(objects[2]["props"], json!({"fills": [{"color": null}], "x": 10, "y": 20}));
}

#[tokio::test]
async fn a_malformed_request_changes_nothing_and_says_where() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, server.admin.new_file().await);
    for second in [
        json!({"op": "delete", "id": "later"}),
        json!({"op": "create", "parent": "0:1", "ref": "first"}),
        json!({"op": "explode"}),
        json!({"op": "set", "id": "0:1", "prop": {}}),
        json!({"op": "move", "id": "first", "parent": "0:1", "index": -1}),
    ] {
        let reply =
            admin.change(&file, json!([{"op": "create", "parent": "0:1", "ref": "first"}, second])).await;
        assert!(reply.fails(422, "invalid").contains("operations[1]"));
    }
    admin.upload(&format!("/files/{file}/changes"), "{\"operations\": [").await.fails(400, "malformed");
    admin
        .with_header("idempotency-key", &"k".repeat(256))
        .change(&file, one_create())
        .await
        .fails(400, "malformed");
    assert_eq!(admin.objects(&file).await.len(), 1);
}

#[tokio::test]
async fn a_key_applies_its_batch_once() {
    let mut server = Server::start(&[]).await;
    let (user, file) = (server.user("Ada").await, server.admin.new_file().await);
    let keyed = server.admin.with_header("idempotency-key", "once");
    let replies = join_all((0..8).map(async |_| keyed.change(&file, one_create()).await.ok())).await;
    assert!(replies.iter().all(|reply| *reply == replies[0]));
    server.admin.change(&file, one_create()).await.ok();
    server.restart().await;
    assert_eq!(keyed.change(&file, one_create()).await.ok(), replies[0]);
    keyed.change(&file, json!([])).await.fails(422, "key-reused");
    assert_eq!(server.admin.objects(&file).await.len(), 3);

    server.admin.give(&format!("files/{file}"), &user.id, "edit").await;
    assert_ne!(
        user.with_header("idempotency-key", "once").change(&file, one_create()).await.ok(),
        replies[0]
    );
}

#[tokio::test]
async fn a_retry_finishes_a_request_that_a_crash_cut_short() {
    let mut server = Server::start(&[]).await;
    let (person, file) = (server.admin.get("/me").await.id(), server.admin.new_file().await);
    server.kill().await;

    // Two keys for one batch leave both states that a crash can: bound and not applied, and then,
    // for the second, applied with no reply kept.
    let meta = Meta::open(&server.data().join("meta.sqlite")).await.unwrap();
    let lease = meta.lease_session(&file, "", 1).await.unwrap();
    let id = Id::new(lease.session, lease.first_counter);
    let create = CreateOperation { place: Some(Place::new(Id::new(0, 1), "O")), ..Default::default() };
    let list = vec![
        Operation::new(id, Kind::Create(create)),
        Operation::new(Id::new(9, 9), Kind::Delete(Default::default())),
    ];
    let fingerprint = Hash::of(json!({"operations": one_create()}).to_string().as_bytes()).to_string();
    let binding = Binding {
        fingerprint,
        lease,
        operations: Operations { list }.encode_to_vec(),
        note: String::new(),
        reply: None,
    };
    for key in ["unsent", "unanswered"] {
        meta.bind(&RequestKey { file: file.clone(), person: person.clone(), key: key.into() }, &binding)
            .await
            .unwrap();
    }

    for key in ["unsent", "unanswered"] {
        server.restart().await;
        let outcome = server.admin.with_header("idempotency-key", key).change(&file, one_create()).await.ok();
        assert_eq!(
            (&outcome["created"], &outcome["refused"][0]["id"]),
            (&json!([id.to_string()]), &json!("9:9"))
        );
        assert_eq!(server.admin.objects(&file).await.len(), 2);
    }
}

#[tokio::test]
async fn sessions_are_used_again_and_ids_are_not() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, server.admin.new_file().await);
    let writer = async |_| {
        let mut ids = Vec::new();
        for _ in 0..10 {
            ids.push(
                text(&admin.change(&file, one_create()).await.ok()["created"][0]).parse::<Id>().unwrap(),
            );
        }
        ids
    };
    let ids: BTreeSet<Id> = join_all((0..3).map(writer)).await.into_iter().flatten().collect();
    assert_eq!((ids.len(), admin.objects(&file).await.len()), (30, 31));
    let sessions: BTreeSet<u32> = ids.iter().map(|id| id.session).collect();
    assert!(sessions.len() <= 3);
    admin
        .post(&format!("/files/{file}/open"), json!({"session": sessions.first()}))
        .await
        .fails(409, "session-taken");
}
