//! Live queries.

use serde_json::json;

use crate::harness::{Client, Server, text};

/// Whatever earlier writes had to say has been said once a later one is heard.
async fn settle(server: &Server) {
    let mut live = server.admin.live("teams").await;
    let team = server.admin.post("/teams", json!({"name": "Marker"})).await.id();
    live.until("stale teams").await;
    server.admin.delete(&format!("/teams/{team}")).await.ok();
}

/// Checks that `change` makes `query` stale on a stream that has nothing else to say.
async fn assert_stales<T>(
    server: &Server,
    client: &Client,
    query: &str,
    change: impl Future<Output = T>,
) -> T {
    settle(server).await;
    let mut live = client.live(query).await;
    let result = change.await;
    assert_eq!(live.next().await, Some(format!("stale {query}")));
    result
}

#[tokio::test]
async fn each_change_makes_the_queries_that_show_it_stale() {
    let server = Server::start(&[]).await;
    let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
    let (browser, (team, project)) = (server.browser_of(&bo).await, ada.new_project().await);
    let (s, b, name) = (&server, &browser, json!({"name": "New"}));

    assert_stales(s, b, "teams", ada.give(&format!("teams/{team}"), &bo.id, "comment")).await;
    assert_stales(s, b, "teams", ada.patch(&format!("/projects/{project}"), name.clone())).await.ok();
    let file =
        assert_stales(s, b, "files", ada.post("/files", json!({"name": "N", "project": project}))).await.id();
    let (path, [details, members, threads]) =
        (format!("/files/{file}"), ["file", "members", "threads"].map(|kind| format!("{kind}:{file}")));
    assert_stales(s, b, &details, ada.patch(&path, name.clone())).await.ok();
    let link = assert_stales(s, b, &members, ada.link(&file, "view")).await;
    let guest = assert_stales(s, b, &members, server.guest(&link, "Guest")).await;
    let thread = assert_stales(s, &guest, &threads, ada.comment(&file, "Hi", &[])).await.id();
    assert_stales(s, b, &threads, ada.patch(&format!("{path}/threads/{thread}"), json!({"resolved": true})))
        .await
        .ok();
    let mention = assert_stales(s, b, "inbox", ada.comment(&file, "Hi", &[&bo.id])).await.id();
    assert_stales(s, b, "inbox", ada.delete(&format!("{path}/threads/{mention}"))).await.ok();
    assert_stales(s, b, "files", ada.post(&format!("{path}/move"), json!({"project": null}))).await.ok();
    assert_stales(s, b, "files", ada.give(&path[1..], &bo.id, "view")).await;
    assert_stales(s, b, "files", ada.post(&format!("{path}/trash"), json!({}))).await.ok();
    assert_stales(s, b, "me", bo.patch(&format!("/users/{}", bo.id), name)).await.ok();
    assert_stales(s, &server.admin, "users", server.user("Cy")).await;
    assert_stales(s, &server.admin, "files", ada.new_file()).await;
}

#[tokio::test]
async fn a_stream_says_nothing_of_other_peoples_work() {
    let server = Server::start(&[]).await;
    let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
    let own = bo.new_file().await;
    settle(&server).await;
    let mut live = bo.live(&format!("me,teams,files,inbox,threads:{own}")).await;

    let (_, project) = ada.new_project().await;
    let file = ada.post("/files", json!({"name": "Secret", "project": project})).await.id();
    ada.comment(&file, "Secret", &[]).await.ok();
    bo.comment(&own, "Mine", &[]).await.ok();
    assert_eq!(live.next().await, Some(format!("stale threads:{own}")));
}

#[tokio::test]
async fn a_stream_follows_changes_of_access_and_a_new_one_catches_up() {
    let mut server = Server::start(&[]).await;
    let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
    let (file, (team, project)) = (ada.new_file().await, ada.new_project().await);
    ada.give(&format!("files/{file}"), &bo.id, "view").await;
    let mut live = bo.live(&format!("threads:{file},teams")).await;

    ada.delete(&format!("/files/{file}/members/{}", bo.id)).await.ok();
    live.until(&format!("denied threads:{file}")).await;
    live.until("stale teams").await;
    ada.give(&format!("teams/{team}"), &bo.id, "view").await;
    live.until("stale teams").await;
    ada.patch(&format!("/projects/{project}"), json!({"name": "Seen by a new member"})).await.ok();
    live.until("stale teams").await;

    server.restart().await;
    while live.next().await.is_some() {}
    ada.patch(&format!("/teams/{team}"), json!({"name": "Renamed meanwhile"})).await.ok();
    bo.live("teams").await;
    assert_eq!(text(&bo.get("/teams").await.items()[0]["name"]), "Renamed meanwhile");
}
