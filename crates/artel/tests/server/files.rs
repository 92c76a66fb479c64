//! The file browser, sessions, and the document route.

use artel_document::Hash;
use artel_protocol::PartitionIndex;
use artel_store::Shelf;
use prost::Message;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{CARD_FIG, Client, Server, Socket, code_of, eventually, text};

async fn names(client: &Client, query: &str) -> Vec<String> {
    client.get(&format!("/files{query}")).await.items().iter().map(|file| text(&file["name"])).collect()
}

#[tokio::test]
async fn a_list_comes_in_pages_with_each_item_once() {
    let server = Server::start(&[]).await;
    let user = server.user("Ada").await;
    server.admin.new_file().await;
    for n in 0..7 {
        user.post("/files", json!({"name": n.to_string()})).await.ok();
    }
    let (mut seen, mut after) = (Vec::new(), json!(""));
    while !after.is_null() {
        let mut page = user.get(&format!("/files?limit=3&after={}", text(&after))).await.ok();
        seen.push(
            page["items"].as_array().unwrap().iter().map(|file| text(&file["name"])).collect::<String>(),
        );
        after = page["next"].take();
    }
    assert_eq!(seen, ["654", "321", "0"]);
    user.get("/files?after=nonsense").await.fails(404, "not-found");
}

#[tokio::test]
async fn a_file_is_renamed_moved_copied_trashed_restored_and_deleted() {
    let server = Server::start(&[]).await;
    let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
    let (team, project) = ada.new_project().await;
    ada.give(&format!("teams/{team}"), &bo.id, "view").await;
    let file = ada.upload("/imports", std::fs::read(CARD_FIG).unwrap()).await.id();
    let act = async |action: &str, body| ada.post(&format!("/files/{file}/{action}"), body).await;
    assert_eq!((names(&ada, "").await, names(&bo, "").await), (vec!["Travel card".into()], vec![]));

    ada.patch(&format!("/files/{file}"), json!({"name": "Card"})).await.ok();
    act("move", json!({})).await.fails(422, "invalid");
    act("move", json!({"project": project})).await.ok();
    assert_eq!(names(&bo, &format!("?project={project}")).await, ["Card"]);
    assert!(names(&ada, &format!("?owner={}", ada.id)).await.is_empty());
    let copy = bo.post(&format!("/files/{file}/duplicate"), json!({})).await.id();
    let objects = ada.objects(&file).await;

    ada.delete(&format!("/files/{file}")).await.fails(409, "not-in-trash");
    act("trash", json!({})).await.ok();
    ada.open(&file).await.fails(404, "trashed");
    assert_eq!(
        (names(&ada, "?trashed=true").await, names(&bo, "?trashed=true").await),
        (vec!["Card".into()], vec![])
    );
    assert_eq!(names(&bo, "").await, ["Card (copy)"]);
    act("restore", json!({})).await.ok();
    assert_eq!(bo.objects(&file).await, objects);

    act("trash", json!({})).await.ok();
    ada.delete(&format!("/projects/{project}")).await.fails(409, "not-empty");
    ada.delete(&format!("/files/{file}")).await.ok();
    act("restore", json!({})).await.fails(404, "not-found");
    ada.delete(&format!("/projects/{project}")).await.ok();
    ada.delete(&format!("/teams/{team}")).await.ok();

    assert_eq!(bo.objects(&copy).await, objects);
    let image = json!(objects).to_string().split('"').find_map(|word| word.parse::<Hash>().ok()).unwrap();
    let served = server.nobody().blob(&bo.open(&copy).await.ok(), &format!("assets/{image}")).await;
    assert_eq!(served.header("content-type"), "image/png");
    assert!(
        served.header("cache-control").contains("immutable")
            && served.header("content-security-policy").contains("sandbox")
    );
    bo.blob(&bo.open(&bo.new_file().await).await.ok(), &format!("assets/{image}"))
        .await
        .fails(404, "not-found");
}

#[tokio::test]
async fn the_highest_role_counts_and_the_members_say_which_way_gives_it() {
    let server = Server::start(&[]).await;
    let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
    let (team, project) = ada.new_project().await;
    let file = ada.post("/files", json!({"name": "N", "project": project})).await.id();
    let seen_by = async |client: &Client| {
        let member = client.get(&format!("/files/{file}/members")).await.items().remove(1);
        assert_eq!(bo.open(&file).await.ok()["role"], member["role"]);
        json!([member["role"], member["via"], member["fileRole"], member["email"]])
    };
    ada.give(&format!("files/{file}"), &bo.id, "view").await;
    ada.give(&format!("teams/{team}"), &bo.id, "comment").await;
    assert_eq!(seen_by(&ada).await, json!(["comment", "team", "view", bo.email]));
    for (client, shared) in [(&bo.client, 1), (&ada.client, 0), (&server.admin, 0)] {
        assert_eq!(names(client, "?shared=true").await.len(), shared);
    }

    let link = ada.link(&file, "edit").await;
    server.nobody().post("/auth/link", json!({"code": code_of(&link)})).await.fails(401, "name-required");
    let redeemed = bo.post("/auth/link", json!({"code": code_of(&link), "name": "Ignored"})).await;
    assert_eq!((redeemed.header("set-cookie"), &redeemed.body["file"]), ("", &json!(file)));
    assert_eq!(seen_by(&bo).await, json!(["edit", "link", "view", null]));
    bo.delete(&format!("/files/{file}/members/{}", bo.id)).await.ok();
    assert_eq!(seen_by(&ada).await, json!(["comment", "team", null, bo.email]));

    let leave = async || ada.delete(&format!("/teams/{team}/members/{}", ada.id)).await;
    leave().await.fails(409, "last-admin");
    ada.give(&format!("teams/{team}"), &bo.id, "admin").await;
    leave().await.ok();
    ada.open(&file).await.fails(404, "not-found");
}

#[tokio::test]
async fn only_its_user_resumes_a_session() {
    let mut server = Server::start(&[]).await;
    let ada = server.user("Ada").await;
    let file = ada.new_file().await;
    let session = ada.open(&file).await.ok()["session"].take();
    server.restart().await;
    let open = async |client: &Client, session: &Value| {
        client.post(&format!("/files/{file}/open"), json!({"session": session})).await
    };
    assert_eq!(open(&ada, &session).await.ok()["session"], session);
    open(&server.admin, &session).await.fails(409, "session-taken");
    assert_eq!(open(&server.admin, &json!(1 << 24)).await.ok()["session"], 1 << 24);
    for reserved in [0, (1 << 24) - 1, i64::from(u32::MAX), 1 << 32, -1] {
        open(&ada, &json!(reserved)).await.fails(422, "invalid");
    }
}

#[tokio::test]
async fn a_document_that_cannot_be_read_is_never_short() {
    let mut server = Server::start(&[]).await;
    let (admin, file) = (server.admin.clone(), server.admin.new_file().await);
    // The first page is long enough for the reply to begin before the second is read.
    let mut operations =
        vec![json!({"op": "create", "parent": "0:1", "props": {"text": "x".repeat(200_000)}}); 4];
    operations.push(json!({"op": "create", "parent": "0:0", "ref": "page", "props": {"type": "page"}}));
    operations.push(json!({"op": "create", "parent": "page"}));
    let page = text(&admin.change(&file, json!(operations)).await.ok()["created"][4]);
    let (whole, second) = (admin.objects(&file).await, format!("/files/{file}/document?page={page}"));
    assert_eq!((whole.len(), admin.get(&second).await.ok()["objects"].take()), (7, json!(whole[5..])));
    admin.get(&format!("/files/{file}/document?page=9:9")).await.fails(404, "not-found");

    server.terminate().await;
    server.restart().await;
    let (_, welcome) = Socket::join(&admin, &admin.open(&file).await.ok()).await.unwrap();
    let hash = Hash::from_bytes(&welcome.checkpoint.unwrap().partitions.last().unwrap().index).unwrap();
    let blobs = artel_store::Blobs::folder(&server.data().join("blobs")).unwrap();
    let index = PartitionIndex::decode(blobs.content(&file, Shelf::Data, hash).await.unwrap()).unwrap();
    let hash = Hash::from_bytes(&index.chunks[0].hash).unwrap();
    let chunk = server.data().join(format!("blobs/{file}/data/{hash}"));
    let sound = std::fs::read(&chunk).unwrap();
    std::fs::write(&chunk, "damaged").unwrap();

    assert!(admin.get(&second).await.fails(503, "storage").contains("damaged"));
    let reading =
        async { admin.request(Method::GET, &format!("/files/{file}/document")).send().await?.bytes().await };
    assert!(reading.await.is_err());
    admin.post(&format!("/files/{file}/duplicate"), json!({})).await.fails(503, "storage");
    assert_eq!(admin.get("/files").await.items().len(), 1);

    std::fs::write(&chunk, sound).unwrap();
    eventually("the whole document", async || (admin.objects(&file).await == whole).then_some(())).await;
}

#[tokio::test]
async fn opening_names_the_first_pages_blobs_when_asked() {
    let server = Server::start(&[]).await;
    let (admin, file) = (
        &server.admin,
        server.admin.upload("/imports", std::fs::read(crate::harness::CARD_FIG).unwrap()).await.id(),
    );
    assert!(admin.open(&file).await.ok().get("prefetch").is_none());
    let open =
        async |page: &str| admin.post(&format!("/files/{file}/open"), json!({"prefetch": page})).await.ok();
    let (opened, of_no_page) = (open("").await, open("9:9").await);
    for kind in ["indexes", "chunks"] {
        let hashes = opened["prefetch"][kind].as_array().unwrap();
        assert!(hashes.len() > 1);
        assert_eq!(of_no_page["prefetch"][kind], json!([hashes[0]]));
        for hash in hashes {
            admin.blob(&opened, &format!("data/{}", hash.as_str().unwrap())).await.ok();
        }
    }
}

#[tokio::test]
async fn a_bundle_holds_its_blobs_in_the_order_asked_for() {
    let server = Server::start(&[]).await;
    let admin = &server.admin;
    let file = admin.upload("/imports", std::fs::read(crate::harness::CARD_FIG).unwrap()).await.id();
    let opened = admin.post(&format!("/files/{file}/open"), json!({"prefetch": ""})).await.ok();
    let [first, second] = [0, 1].map(|index| text(&opened["prefetch"]["chunks"][index]));
    let hashes = [&*second, &first, &second];
    let expected = hashes.map(|hash| {
        let stored = std::fs::read(server.data().join(format!("blobs/{file}/data/{hash}"))).unwrap();
        [&(stored.len() as u32).to_be_bytes()[..], &stored].concat()
    });
    let signature = text(&opened["signature"]);
    let path = format!("/files/{file}/blobs/data/bundle/{}?signature={signature}", hashes.join("."));
    let reply = admin.request(Method::GET, &path).send().await.unwrap();
    assert_eq!(reply.bytes().await.unwrap(), expected.concat());

    let bundle =
        async |hashes: &[&str]| admin.blob(&opened, &format!("data/bundle/{}", hashes.join("."))).await;
    bundle(&[&first, &"0".repeat(64)]).await.fails(404, "not-found");
    assert_eq!(bundle(&[&first, "x"]).await.status, 400);
    assert_eq!([bundle(&[&*first; 16]).await.status, bundle(&[&*first; 17]).await.status], [200, 400]);
}

#[tokio::test]
async fn the_sdk_is_typed_from_the_document_that_is_served() {
    let served = Server::start(&[]).await.admin.get("/openapi.json").await.ok();
    let kept: serde_json::Value =
        serde_json::from_str(include_str!("../../../../web/client/openapi.json")).unwrap();
    assert!(served == kept, "web/client/openapi.json is out of date; docs/sdk-api.md says how to renew it");
}
