//! What each release stored and sent, as kept in `releases/`, still works.

mod record;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use artel_protocol::{ClientMessage, Entry, Hello, ServerMessage, client_message, server_message::Kind};
use futures_util::SinkExt;
use prost::Message as _;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::harness::{Client, PASSWORD, Server, Socket, artel, text};

const RELEASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../releases");

/// What the recorded data folder held.
#[derive(Serialize, Deserialize)]
struct Stored {
    file: String,
    version: String,
    email: String,
    key: String,
    link: Value,
    /// By path, for the owner of `key`.
    answers: Map<String, Value>,
    objects: Vec<Value>,
    version_objects: Vec<Value>,
}

/// One session on a new file. Messages are in hex.
#[derive(Serialize, Deserialize)]
struct Wire {
    session: u32,
    /// The first is a hello that lacks its token.
    sent: Vec<String>,
    received: Vec<String>,
    objects: Vec<Value>,
}

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(RELEASES).unwrap().map(|entry| entry.unwrap().path());
    let folders = Vec::from_iter(entries.filter(|path| path.is_dir()));
    assert!(!folders.is_empty());
    folders
}

fn read<T: serde::de::DeserializeOwned>(release: &Path, name: &str) -> T {
    serde_json::from_slice(&fs::read(release.join(name)).unwrap()).unwrap()
}

/// A later release may add fields.
fn includes(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| includes(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| includes(now, then))
        }
        // A link begins with the server's address of the day.
        (Value::String(now), Value::String(then)) => {
            now.rsplit("/link#").next() == then.rsplit("/link#").next()
        }
        _ => now == then,
    }
}

async fn download(client: &Client, path: &str) -> Vec<u8> {
    let response = client.request(Method::GET, path).send().await.unwrap();
    response.error_for_status().unwrap().bytes().await.unwrap().into()
}

async fn assert_has_its_image(client: &Client, file: &str) {
    let svg = download(client, &format!("/files/{file}/export?format=svg&page=0:1")).await;
    assert!(String::from_utf8(svg).unwrap().contains("data:image/png"));
}

/// Sends the messages on a new file, and gives what came until the last, a heartbeat, was answered and every
/// batch was saved.
async fn converse(client: &Client, session: u32, sent: &[String]) -> Wire {
    let file = client.new_file().await;
    let opened = client.post(&format!("/files/{file}/open"), json!({"session": session})).await.ok();
    // Protobuf merges messages that follow one another.
    let token = Hello { token: text(&opened["token"]), ..Hello::default() };
    let token = ClientMessage { kind: Some(client_message::Kind::Hello(token)) }.encode_to_vec();
    let (mut socket, mut received) = (Socket::connect(client, None).await.unwrap(), Vec::new());
    for message in sent {
        let mut bytes = hex::decode(message).unwrap();
        let kind = ClientMessage::decode(&*bytes).unwrap().kind.unwrap();
        if matches!(kind, client_message::Kind::Hello(_)) {
            bytes.extend(&token);
        }
        socket.0.send(Message::binary(bytes)).await.unwrap();
        let answered = socket.until(|answer| {
            received.push(hex::encode(answer.clone().to_bytes()));
            match (&kind, answer) {
                (client_message::Kind::Hello(_), Kind::Welcome(_))
                | (client_message::Kind::Heartbeat(_), Kind::Heartbeat(_))
                | (client_message::Kind::Presence(_), Kind::Presence(_)) => Some(()),
                (client_message::Kind::Submit(submit), Kind::Frame(frame)) => {
                    frame.entries.iter().find(|entry| entry.batch == submit.batch).map(|_| ())
                }
                _ => None,
            }
        });
        answered.await.unwrap();
    }
    Wire { session, sent: sent.into(), received, objects: client.objects(&file).await }
}

fn entries(wire: &Wire) -> Vec<Entry> {
    let kinds = wire.received.iter().map(|message| ServerMessage::decode(&*hex::decode(message).unwrap()));
    let frames = kinds.filter_map(|message| match message.unwrap().kind {
        Some(Kind::Frame(frame)) => Some(frame),
        _ => None,
    });
    frames.flat_map(|frame| frame.entries).map(|entry| Entry { lock: 0, ..entry }).collect()
}

#[tokio::test]
async fn a_released_data_folder_opens_whole() {
    for release in releases() {
        let stored: Stored = read(&release, "stored.json");
        let mut server = Server::start(&[]).await;
        server.kill().await;
        fs::remove_dir_all(server.data()).unwrap();
        let mut unpack = Command::new("tar");
        unpack.arg("-xzf").arg(release.join("data.tar.gz")).current_dir(&server.folder);
        assert!(unpack.status().unwrap().success());
        server.restart().await;

        let (owner, file) = (server.admin.with_bearer(&stored.key), &stored.file);
        for (path, then) in &stored.answers {
            let now = owner.get(path).await.ok();
            assert!(includes(&now, then), "{path} answers {now}, and answered {then}");
        }
        assert_eq!(owner.objects(file).await, stored.objects);
        assert_has_its_image(&owner, file).await;
        server
            .nobody()
            .post("/auth/sign-in", json!({"email": stored.email, "password": PASSWORD}))
            .await
            .ok();
        server.guest(&stored.link, "Guest").await.open(file).await.ok();
        crate::history::restore(&owner, file, &stored.version).await;
        assert_eq!(owner.objects(file).await, stored.version_objects);
        assert!(artel(server.folder.path()).arg("verify").output().await.unwrap().status.success());
    }
}

#[tokio::test]
async fn a_released_archive_opens_whole() {
    let server = Server::start(&[]).await;
    for release in releases() {
        let (admin, stored) = (&server.admin, read::<Stored>(&release, "stored.json"));
        let file = admin.upload("/imports", fs::read(release.join("card.artel")).unwrap()).await.id();
        assert_eq!(admin.objects(&file).await, stored.objects);
        assert_has_its_image(admin, &file).await;
        let threads = admin.get(&format!("/files/{file}/threads")).await.items();
        assert_eq!(threads[0]["comments"][0]["body"], record::COMMENT);
        let versions = admin.get(&format!("/files/{file}/versions")).await.items();
        let version = versions.iter().find(|version| version["name"] == record::VERSION).unwrap();
        crate::history::restore(admin, &file, &text(&version["id"])).await;
        assert_eq!(admin.objects(&file).await, stored.version_objects);
    }
}

#[tokio::test]
async fn a_released_clients_messages_have_the_same_outcome() {
    let server = Server::start(&[]).await;
    for release in releases() {
        let then: Wire = read(&release, "wire.json");
        let now = converse(&server.admin, then.session, &then.sent).await;
        assert!(entries(&then).iter().any(|entry| !entry.refusals.is_empty()));
        assert_eq!((entries(&now), now.objects), (entries(&then), then.objects));
    }
}
