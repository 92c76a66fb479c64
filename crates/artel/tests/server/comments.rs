//! Threads, and the inbox that their events fill.

use serde_json::{Value, json};

use crate::harness::{Client, Server, User, eventually, text};

/// The inbox as `kind: body` lines, once it has the comment with this text.
async fn inbox_after(client: &Client, body: &str) -> Vec<String> {
    let lines = async || {
        let items = client.get("/inbox").await.items();
        let line = |item: &Value| format!("{}: {}", text(&item["kind"]), text(&item["body"]));
        items.iter().any(|item| item["body"] == body).then(|| items.iter().map(line).collect())
    };
    eventually("a notification", lines).await
}

async fn shared_file(server: &Server) -> (String, [User; 3]) {
    let users = [server.user("Ada").await, server.user("Bo").await, server.user("Cy").await];
    let file = users[0].new_file().await;
    for user in &users[1..] {
        users[0].give(&format!("files/{file}"), &user.id, "comment").await;
    }
    (file, users)
}

#[tokio::test]
async fn a_thread_is_pinned_answered_edited_resolved_and_deleted() {
    let server = Server::start(&[]).await;
    let (file, [ada, bo, cy]) = shared_file(&server).await;
    let threads = format!("/files/{file}/threads");
    let anchor = json!({"page": "0:1", "object": "7:8", "offset": {"x": 0.5, "y": -2.0}, "point": {"x": 1e300, "y": 4.0}});
    let started = bo.post(&threads, json!({"body": "Line one\nline two", "anchor": anchor})).await.ok();
    let thread = format!("{threads}/{}", text(&started["id"]));
    let first = format!("{thread}/comments/{}", text(&started["comments"][0]["id"]));
    let reply = cy.post(&format!("{thread}/comments"), json!({"body": "Why?"})).await.id();

    bo.put(&first, json!({"body": "Edited"})).await.ok();
    cy.patch(&thread, json!({"resolved": true})).await.ok();
    let listed = ada.get(&threads).await.items().remove(0);
    assert_eq!((&listed["anchor"], &listed["resolved"]), (&anchor, &json!(true)));
    let line = |comment: &Value| {
        json!([comment["author"]["name"], comment["body"], comment["editedAt"].is_string()])
    };
    let lines: Value = listed["comments"].as_array().unwrap().iter().map(line).collect();
    assert_eq!(lines, json!([["Bo", "Edited", true], ["Cy", "Why?", false]]));
    let moved = bo.patch(&thread, json!({"anchor": {"page": "0:1", "point": {"x": 0, "y": 0}}})).await.ok();
    assert_eq!((&moved["anchor"]["object"], &moved["resolved"]), (&Value::Null, &json!(true)));

    // A thread is reached only through its own file.
    bo.delete(&thread.replace(&file, &bo.new_file().await)).await.fails(404, "not-found");
    bo.delete(&thread).await.fails(403, "forbidden");
    bo.delete(&first).await.ok();
    cy.delete(&format!("{thread}/comments/{reply}")).await.ok();
    assert!(ada.get(&threads).await.items().is_empty());
    cy.post(&format!("{thread}/comments"), json!({"body": "Late"})).await.fails(404, "not-found");
    assert_eq!(ada.get(&format!("/files/{file}/document")).await.ok()["seq"], 0);
}

#[tokio::test]
async fn threads_come_in_pages() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, server.admin.new_file().await);
    for n in 0..5 {
        admin.comment(&file, &n.to_string(), &[]).await.ok();
    }
    let (mut seen, mut after) = (Vec::new(), json!(""));
    while !after.is_null() {
        let mut page = admin.get(&format!("/files/{file}/threads?limit=2&after={}", text(&after))).await.ok();
        let bodies =
            page["items"].as_array().unwrap().iter().map(|thread| text(&thread["comments"][0]["body"]));
        seen.push(bodies.collect::<String>());
        after = page["next"].take();
    }
    assert_eq!(seen, ["01", "23", "4"]);
}

#[tokio::test]
async fn mentions_and_replies_reach_an_inbox_once() {
    let mut server = Server::start(&[]).await;
    let (file, [ada, bo, cy]) = shared_file(&server).await;
    let stranger = server.user("Stranger").await;
    ada.comment(&file, "Psst", &[&stranger.id]).await.fails(409, "cannot-mention");
    assert!(ada.get(&format!("/files/{file}/threads")).await.items().is_empty());

    let started = ada.comment(&file, "Look", &[&bo.id, &bo.id, &ada.id]).await.ok();
    let comments = format!("/files/{file}/threads/{}/comments", text(&started["id"]));
    bo.post(&comments, json!({"body": "Both", "mentions": [ada.id]})).await.ok();
    let first = format!("{comments}/{}", text(&started["comments"][0]["id"]));
    ada.put(&first, json!({"body": "Look here", "mentions": [bo.id, cy.id]})).await.ok();
    cy.post(&comments, json!({"body": "Last"})).await.ok();
    server.restart().await;

    assert_eq!(inbox_after(&ada, "Last").await, ["reply: Last", "mention: Both"]);
    assert_eq!(inbox_after(&bo, "Last").await, ["reply: Last", "mention: Look here"]);
    assert_eq!(inbox_after(&cy, "Look here").await, ["mention: Look here"]);

    let read =
        async || bo.get("/inbox").await.items().iter().map(|item| item["read"] == true).collect::<Vec<_>>();
    let newest = json!({"id": bo.get("/inbox").await.items()[0]["id"]});
    ada.post("/inbox/read", newest.clone()).await.ok();
    assert_eq!(read().await, [false, false]);
    bo.post("/inbox/read", newest).await.ok();
    assert_eq!(read().await, [true, false]);
    bo.post("/inbox/read", json!({})).await.ok();
    assert_eq!(read().await, [true, true]);
}

#[tokio::test]
async fn an_inbox_shows_only_what_can_still_be_seen() {
    let server = Server::start(&[]).await;
    let (file, [ada, bo, cy]) = shared_file(&server).await;
    let embedded = ada.grant(&file, "comment").await;
    let thread = ada.comment(&file, "Secret", &[&bo.id, &cy.id, &embedded.get("/me").await.id()]).await.id();
    inbox_after(&embedded, "Secret").await;
    let other_file = ada.new_file().await;
    assert!(ada.grant(&other_file, "edit").await.get("/inbox").await.items().is_empty());

    ada.delete(&format!("/files/{file}/members/{}", bo.id)).await.ok();
    assert_eq!((bo.get("/inbox").await.items().len(), cy.get("/inbox").await.items().len()), (0, 1));
    ada.delete(&format!("/files/{file}/threads/{thread}")).await.ok();
    assert!(cy.get("/inbox").await.items().is_empty());
}
