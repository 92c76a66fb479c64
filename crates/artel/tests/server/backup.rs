//! `artel backup`, `artel restore` and `artel verify`.

use std::{fs, path::Path};

use artel_document::{Hash, Id, Index, Partition};
use artel_protocol::{Advice, Hello, WIRE_VERSION, client_message, server_message::Kind};
use artel_store::{Blobs, Shelf};
use serde_json::json;

use crate::{
    harness::{Server, Socket, artel, soon, text},
    history::{branch, card, name_version, set},
};

/// What it printed, or its complaint after that.
async fn run(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = soon("a command", artel(folder).args(arguments).output()).await.unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(out) } else { Err(out + &error) }
}

#[tokio::test]
async fn a_backup_under_load_restores_and_verifies_and_a_client_that_was_ahead_carries_on() {
    let mut server = Server::start(&["--checkpoint-secs", "1", "--journal-keep-secs", "0"]).await;
    let (admin, file, folder) =
        (server.admin.clone(), card(&server.admin).await, server.folder.path().to_owned());
    name_version(&admin, &file, "One").await;
    branch(&admin, &file).await;
    let opened = admin.open(&file).await.ok();
    let (mut socket, _) = Socket::join(&admin, &opened).await.unwrap();
    let (mut batch, mut mark) = (0, None);
    let mut edit = async || {
        batch += 1;
        socket.send(Socket::naming(batch, &format!("Name {batch}"))).await;
        let entry = socket.own_entry(&opened).await.unwrap();
        mark = Some(artel_protocol::Mark { lock: entry.lock, seq: entry.seq });
        set(&admin, &file, "1:3", json!({"text": batch})).await;
    };
    edit().await;
    let backing_up = tokio::spawn({
        let folder = folder.clone();
        async move { run(&folder, &["backup", "copy"]).await }
    });
    while !backing_up.is_finished() {
        edit().await;
    }
    assert_eq!(backing_up.await.unwrap(), Ok("Backed up 2 files to copy\n".into()));
    edit().await;
    run(&folder, &["verify"]).await.unwrap();
    server.kill().await;

    assert!(run(&folder, &["restore", "copy"]).await.unwrap_err().contains("is not empty"));
    assert!(run(&folder, &["backup", "copy"]).await.unwrap_err().contains("is not empty"));
    let unmarked = run(&folder, &["restore", "artel-data", "--data", "other"]).await;
    assert!(unmarked.unwrap_err().contains("is not a backup"));
    fs::remove_dir_all(server.data()).unwrap();
    assert!(run(&folder, &["verify"]).await.unwrap_err().contains("is not a data folder"));
    run(&folder, &["restore", "copy"]).await.unwrap();
    assert!(run(&folder, &["verify"]).await.unwrap().starts_with("Checked 2 files"));
    server.restart().await;
    assert_eq!(Socket::join(&admin, &opened).await.err().unwrap().advice(), Advice::Authenticate);

    let reopened =
        admin.post(&format!("/files/{file}/open"), json!({"session": opened["session"]})).await.ok();
    let mut socket = Socket::connect(&admin, None).await.unwrap();
    let hello =
        Hello { version: WIRE_VERSION, token: text(&reopened["token"]), mark, oldest_unsaved: batch + 1 };
    socket.send(client_message::Kind::Hello(hello)).await;
    let welcome =
        socket.until(|message| if let Kind::Welcome(welcome) = message { Some(welcome) } else { None });
    let welcome = welcome.await.unwrap();
    assert!(welcome.reload && welcome.rewound && welcome.last_batch >= 1);
    socket.send(Socket::naming(batch + 1, "After")).await;
    socket.own_entry(&reopened).await.unwrap();
    set(&admin, &file, "0:1", json!({"background": "#ffffff"})).await;
    let page = admin.objects(&file).await.remove(0)["props"].take();
    assert_eq!((&page["name"], &page["background"]), (&json!("After"), &json!("#ffffff")));
}

#[tokio::test]
async fn one_flipped_byte_in_a_chunk_is_reported_by_file_and_page() {
    let server = Server::start(&[]).await;
    let (file, folder) = (card(&server.admin).await, server.folder.path());
    let (_, welcome) = Socket::join(&server.admin, &server.admin.open(&file).await.ok()).await.unwrap();
    let rows = welcome.checkpoint.unwrap().partitions;
    let row =
        rows.iter().find(|row| Partition::from_wire(row.partition).page() == Some(Id::new(0, 2))).unwrap();
    let blobs = Blobs::folder(&server.data().join("blobs")).unwrap();
    let index = blobs.content(&file, Shelf::Data, Hash::from_bytes(&row.index).unwrap()).await.unwrap();
    let chunk = Index::decode(index).unwrap().chunks[0];
    let path = server.data().join(format!("blobs/{file}/data/{chunk}"));
    let mut bytes = fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(path, bytes).unwrap();

    let report = run(folder, &["verify"]).await.unwrap_err();
    let place = format!("Damaged: file {file} \"Travel card\", checkpoint 0, page 0:2 \"Components\": ");
    assert!(report.starts_with(&place) && report.contains(&chunk.to_string()), "{report}");
    assert_eq!(report.matches("Damaged:").count(), 1);
}
