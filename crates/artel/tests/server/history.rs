//! Versions, restores, branches, merges and search, over HTTP.

use serde_json::{Value, json};

use crate::harness::{CARD_FIG, Client, Server, Socket, eventually, text};

pub async fn card(client: &Client) -> String {
    client.upload("/imports", std::fs::read(CARD_FIG).unwrap()).await.id()
}

pub async fn set(client: &Client, file: &str, id: &str, props: Value) -> Value {
    client.change(file, json!([{"op": "set", "id": id, "props": props}])).await.ok()
}

pub async fn name_version(client: &Client, file: &str, name: &str) -> String {
    client.post(&format!("/files/{file}/versions"), json!({"name": name})).await.id()
}

pub async fn branch(client: &Client, file: &str) -> String {
    client.post(&format!("/files/{file}/branches"), json!({"name": "Idea"})).await.id()
}

pub async fn restore(client: &Client, file: &str, version: &str) -> Value {
    client.post(&format!("/files/{file}/versions/{version}/restore"), json!({})).await.ok()
}

async fn props(client: &Client, file: &str, id: &str) -> Value {
    let objects = client.objects(file).await;
    objects
        .into_iter()
        .find(|object| object["id"] == id)
        .map_or(Value::Null, |mut object| object["props"].take())
}

#[tokio::test]
async fn a_restore_is_exact_happens_once_and_is_undone_by_another() {
    let server = Server::start(&[]).await;
    let (ann, bo) = (server.user("Ann").await, server.user("Bo").await);
    let file = card(&ann).await;
    ann.give(&format!("files/{file}"), &bo.id, "edit").await;
    let seq = set(&bo, &file, "1:3", json!({"text": "First"})).await["seq"].take();
    let first = ann.objects(&file).await;
    let edits = json!([
        {"op": "delete", "id": "0:2"},
        {"op": "create", "parent": "0:0", "props": {"type": "page"}, "ref": "page"},
        {"op": "create", "parent": "page", "props": {"type": "component", "name": "New"}},
        {"op": "move", "id": "1:3", "parent": "page"},
    ]);
    ann.change(&file, edits).await.ok();
    let second = ann.objects(&file).await;

    let versions = format!("/files/{file}/versions");
    ann.post(&versions, json!({"name": "Soon", "seq": 99})).await.fails(409, "unknown-seq");
    let version = ann.post(&versions, json!({"name": "One", "seq": seq})).await.ok();
    assert_eq!(
        (&version["createdBy"]["name"], &version["authors"][0]["name"]),
        (&json!("Ann"), &json!("Bo"))
    );
    let id = text(&version["id"]);
    let changes = ann.get(&format!("{versions}/{id}/changes?since=present")).await.items();
    assert!(changes.iter().any(|change| change["object"] == "1:3" && change["moved"] == true), "{changes:?}");

    let keyed = ann.with_header("idempotency-key", "once");
    let restored = restore(&keyed, &file, &id).await;
    assert_eq!(ann.objects(&file).await, first);
    restore(&ann, &file, &text(&restored["before"])).await;
    assert_eq!(ann.objects(&file).await, second);
    assert_eq!(restore(&keyed, &file, &id).await, restored);
    assert_eq!(ann.objects(&file).await, second);
    let kinds: Vec<_> =
        ann.get(&versions).await.items().iter().map(|version| text(&version["kind"])).collect();
    assert_eq!(kinds, ["before-restore", "before-restore", "named"]);
    ann.post(&format!("{versions}/none/restore"), json!({})).await.fails(404, "not-found");
}

#[tokio::test]
async fn whatever_colleagues_make_during_restores_is_in_the_file_or_in_a_version() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, server.admin.new_file().await);
    let empty = name_version(admin, &file, "Empty").await;
    let creating = async {
        let mut made = Vec::new();
        for _ in 0..30 {
            let create = json!([{"op": "create", "parent": "0:1", "props": {"type": "frame"}}]);
            made.push(admin.change(&file, create).await.ok()["created"][0].take());
        }
        made
    };
    let restoring = async {
        let mut versions = Vec::new();
        for _ in 0..8 {
            versions.push(text(&restore(admin, &file, &empty).await["before"]));
        }
        versions
    };
    let (made, versions) = tokio::join!(creating, restoring);
    let mut found: Vec<Value> =
        admin.objects(&file).await.into_iter().map(|mut object| object["id"].take()).collect();
    for version in versions {
        let changes = admin.get(&format!("/files/{file}/versions/{version}/changes?since={empty}")).await;
        found.extend(changes.items().into_iter().map(|mut change| change["object"].take()));
    }
    assert!(made.iter().all(|id| found.contains(id)));
}

#[tokio::test]
async fn a_merge_is_per_property_and_a_resolution_does_not_outlive_its_review() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, card(&server.admin).await);
    let branch = branch(admin, &file).await;
    assert_eq!(admin.objects(&branch).await, admin.objects(&file).await);
    set(admin, &branch, "1:3", json!({"text": "Branch", "opacity": 0.5})).await;
    set(admin, &branch, "1:4", json!({"text": "Edited"})).await;
    set(admin, &file, "1:3", json!({"text": "Main", "name": "Heading"})).await;
    admin.change(&file, json!([{"op": "delete", "id": "1:4"}])).await.ok();

    let merge = format!("/files/{branch}/merge");
    let review = admin.get(&merge).await.ok();
    let [property, deleted] = &review["conflicts"].as_array().unwrap()[..] else { panic!("{review}") };
    assert_eq!((&property["main"], &property["branch"]), (&json!("Main"), &json!("Branch")));
    assert_eq!((&deleted["kind"], &review["changes"]["total"]), (&json!("deleted-on-main"), &json!(2)));
    let mut resolutions = json!({text(&property["id"]): "branch", text(&deleted["id"]): "branch"});

    set(admin, &file, "1:3", json!({"text": "Main again"})).await;
    let before = admin.objects(&file).await;
    let refused = admin.post(&merge, json!({"resolutions": resolutions})).await;
    let [new] = &refused.body["conflicts"].as_array().unwrap().clone()[..] else { panic!("{refused:?}") };
    refused.fails(409, "conflicts");
    assert_eq!((&new["main"], admin.objects(&file).await), (&json!("Main again"), before.clone()));

    resolutions[text(&new["id"])] = "branch".into();
    let (keyed, body) = (admin.with_header("idempotency-key", "once"), json!({"resolutions": resolutions}));
    let merged = keyed.post(&merge, body.clone()).await.ok();
    assert_eq!(keyed.post(&merge, body.clone()).await.ok(), merged);
    let title = props(admin, &file, "1:3").await;
    assert_eq!(json!([title["text"], title["name"], title["opacity"]]), json!(["Branch", "Heading", 0.5]));
    assert_eq!(props(admin, &file, "1:4").await["text"], "Edited");
    admin.post(&merge, body).await.fails(409, "archived");
    admin.change(&branch, json!([])).await.fails(403, "forbidden");
    restore(admin, &file, &text(&merged["before"])).await;
    assert_eq!(admin.objects(&file).await, before);
}

#[tokio::test]
async fn an_update_moves_the_base_and_later_edits_keep_a_branch_open() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, card(&server.admin).await);
    let branch = branch(admin, &file).await;
    set(admin, &branch, "1:3", json!({"text": "Branch"})).await;
    set(admin, &file, "1:3", json!({"text": "Main", "name": "Heading"})).await;
    let (update, merge) = (format!("/files/{branch}/update"), format!("/files/{branch}/merge"));
    let conflict = text(&admin.get(&update).await.ok()["conflicts"][0]["id"]);
    admin.post(&update, json!({"resolutions": {conflict: "branch"}})).await.ok();
    assert_eq!(props(admin, &branch, "1:3").await["name"], "Heading");

    let review = admin.get(&merge).await.ok();
    assert_eq!(
        (&review["conflicts"], &review["changes"]["items"][0]["keys"]),
        (&json!([]), &json!(["text"]))
    );
    set(admin, &branch, "1:3", json!({"text": "Not reviewed"})).await;
    admin.post(&merge, json!({"seq": review["seq"]})).await.ok();
    assert_eq!(props(admin, &file, "1:3").await["text"], "Branch");
    admin.post(&merge, json!({})).await.ok();
    assert_eq!(admin.objects(&file).await, admin.objects(&branch).await);
    admin.get(&format!("/files/{file}/merge")).await.fails(409, "not-a-branch");
}

#[tokio::test]
async fn a_branch_has_its_files_access_images_and_session_numbers() {
    let server = Server::start(&[]).await;
    let (ann, bo) = (server.user("Ann").await, server.user("Bo").await);
    let file = card(&ann).await;
    let branch = branch(&ann, &file).await;
    bo.open(&branch).await.fails(404, "not-found");
    ann.give(&format!("files/{file}"), &bo.id, "edit").await;
    assert_eq!(bo.get("/files").await.items().len(), 1);
    assert_eq!(bo.get(&format!("/files/{branch}")).await.ok()["main"], file);
    ann.post(&format!("/files/{branch}/links"), json!({"role": "edit"})).await.fails(403, "forbidden");
    ann.post(&format!("/files/{branch}/branches"), json!({"name": "N"})).await.fails(409, "is-a-branch");

    let opened = bo.open(&branch).await.ok();
    let image = text(&props(&bo, &branch, "1:2").await["fills"][0]["hash"]);
    assert_eq!(bo.blob(&opened, &format!("assets/{image}")).await.status, 200);
    let resumed = bo.post(&format!("/files/{file}/open"), json!({"session": opened["session"]})).await;
    resumed.fails(409, "session-taken");
    let (mut socket, _) = Socket::join(&bo, &opened).await.unwrap();
    ann.delete(&format!("/files/{file}/members/{}", bo.id)).await.ok();
    assert_eq!(socket.goodbye().await.advice(), artel_protocol::Advice::Authenticate);

    ann.post(&format!("/files/{file}/trash"), json!({})).await.ok();
    ann.open(&branch).await.fails(404, "not-found");
}

#[tokio::test]
async fn search_finds_names_text_and_comments_in_what_the_person_may_see() {
    let server = Server::start(&["--checkpoint-secs", "1"]).await;
    let (ann, bo) = (server.user("Ann").await, server.user("Bo").await);
    let search = async |client: &Client, words: &str| {
        let hits =
            crate::harness::Reply::to(client.request(reqwest::Method::GET, "/search").query(&[("q", words)]));
        hits.await
            .items()
            .iter()
            .map(|hit| format!("{} {}", text(&hit["kind"]), text(&hit["text"])))
            .collect::<Vec<_>>()
    };
    let file = card(&ann).await;
    let thread = ann.comment(&file, "Is Baïkal <b>cold</b>?", &[]).await.id();
    let both = ["text Lake Baikal", "comment Is Baïkal <b>cold</b>?"];
    eventually("the index", async || (search(&ann, "baik").await == both).then_some(())).await;
    assert_eq!(search(&ann, "TRAVEL car").await, ["file Travel card"]);
    assert_eq!(search(&ann, "summary").await, ["layer Summary"]);
    assert_eq!(search(&ann, "book now").await, ["text Book now"]);
    for words in ["lake OR summary", "text:lake", "NEAR(lake baikal)", "\"", "*", "' --", "zz\0\"", ""] {
        assert_eq!(search(&ann, words).await, [""; 0], "{words}");
    }

    assert_eq!(search(&bo, "baik").await, [""; 0]);
    ann.give(&format!("files/{file}"), &bo.id, "view").await;
    assert_eq!(search(&bo, "baik").await, both);
    ann.delete(&format!("/files/{file}/threads/{thread}")).await.ok();
    set(&ann, &file, "1:3", json!({"text": "Lake Ladoga"})).await;
    eventually("the index", async || search(&bo, "baik").await.is_empty().then_some(())).await;
    assert_eq!(search(&bo, "lado").await, ["text Lake Ladoga"]);
    ann.post(&format!("/files/{file}/trash"), json!({})).await.ok();
    assert_eq!(search(&ann, "lado").await, [""; 0]);
}

#[tokio::test]
async fn neither_an_old_review_nor_an_undone_update_deletes_work_on_main() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, server.admin.new_file().await);
    let branch = branch(admin, &file).await;
    set(admin, &branch, "0:1", json!({"name": "Branch"})).await;
    admin.change(&file, json!([{"op": "create", "parent": "0:1", "props": {"name": "Main's"}}])).await.ok();

    let merge = format!("/files/{branch}/merge");
    let review = admin.get(&merge).await.ok();
    let updated = admin.post(&format!("/files/{branch}/update"), json!({})).await.ok();
    admin.post(&merge, json!({"seq": review["seq"]})).await.fails(409, "review-outdated");

    restore(admin, &branch, &text(&updated["before"])).await;
    assert_eq!(admin.objects(&branch).await.len(), 1);
    admin.post(&merge, json!({})).await.ok();
    let names =
        Vec::from_iter(admin.objects(&file).await.iter().map(|object| text(&object["props"]["name"])));
    assert_eq!(names, ["Branch", "Main's"]);
}

#[tokio::test]
async fn leaving_a_branch_leaves_its_file() {
    let server = Server::start(&[]).await;
    let (ann, bo) = (server.user("Ann").await, server.user("Bo").await);
    let file = card(&ann).await;
    ann.give(&format!("files/{file}"), &bo.id, "edit").await;
    let idea = branch(&ann, &file).await;
    bo.delete(&format!("/files/{idea}/members/{}", bo.id)).await.ok();
    assert_eq!(bo.get(&format!("/files/{file}")).await.status, 404);
}
