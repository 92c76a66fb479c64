//! The command line.

use std::{fs, path::Path};

use artel_meta::Meta;
use prost::Message;
use serde_json::Value;
use tokio::process::Command;

use crate::harness::{CARD_FIG, Server, Socket, artel, soon, text};

async fn succeeds(command: &mut Command) -> String {
    let output = soon("the command", command.output()).await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

async fn fails_with(cause: &str, command: &mut Command) {
    let output = soon("the command", command.output()).await.unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && output.stdout.is_empty(), "{cause}: {complaint}");
    assert!(complaint.contains(cause) && complaint.lines().count() == 1, "{cause}: {complaint}");
}

fn import(folder: &Path, file: &str) -> Command {
    let mut command = artel(folder);
    command.args(["import", file, "--json"]);
    command
}

#[tokio::test]
async fn a_second_server_on_a_folder_is_refused() {
    let mut server = Server::start(&[]).await;
    let mut second = artel(server.folder.path());
    fails_with("another server is already using", second.args(["--listen", "127.0.0.1:0"])).await;
    let address = server.url().replace("http://", "");
    fails_with(
        "cannot listen on",
        artel(server.folder.path()).args(["--data", "other", "--listen", &address]),
    )
    .await;
    server.admin.get("/me").await.ok();
    server.restart().await;
    server.admin.get("/me").await.ok();
}

#[tokio::test]
async fn a_wrong_setting_gets_one_line_that_names_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plain"), "text").unwrap();
    fs::create_dir(folder.path().join("damaged")).unwrap();
    fs::write(folder.path().join("damaged/meta.sqlite"), "not a database, but long enough to be read as one")
        .unwrap();
    for (flags, cause) in [
        ("--frobnicate", "--frobnicate"),
        ("--max-value-bytes lots", "16MB"),
        ("--max-value-bytes 99999999999GB", "16MB"),
        ("--max-value-nesting 1000", "--max-value-nesting"),
        ("--broadcast never", "saved, early"),
        ("--public-url https://example.com/artel", "no path"),
        ("--tls-cert plain", "--tls-key"),
        ("--tls-cert plain --tls-key plain", "cannot use the certificate plain"),
        ("--smtp ftp://127.0.0.1", "--smtp"),
        ("--data plain", "cannot use plain as the data folder"),
        ("--data damaged", "not a database"),
    ] {
        fails_with(cause, artel(folder.path()).env("ARTEL_LISTEN", "127.0.0.1:0").args(flags.split(' ')))
            .await;
    }
}

#[tokio::test]
async fn the_variable_for_json_may_be_a_digit() {
    let folder = tempfile::tempdir().unwrap();
    for (command, lacking) in [("status", "--etcd"), ("generate", "--size"), ("import", "<FILE>")] {
        fails_with(lacking, artel(folder.path()).env("ARTEL_JSON", "1").arg(command)).await;
    }
}

#[tokio::test]
async fn every_flag_has_a_variable_and_is_in_the_manual() {
    let manual = include_str!("../../../../docs/configuration.md");
    for command in ["serve", "generate", "import", "export", "migrate", "status", "drain"] {
        let help = succeeds(artel(Path::new(".")).args([command, "--help"])).await;
        for flag in help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next()) {
            assert!(help.contains(&format!("ARTEL_{}", flag.to_uppercase().replace('-', "_"))), "{flag}");
            assert!(manual.contains(&format!("`--{flag}`")), "{flag}");
        }
    }
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_servers_user_can_read_its_secrets() {
    use std::os::unix::fs::PermissionsExt;
    let server = Server::start(&[]).await;
    for name in ["", "admin-key", "secret", "meta.sqlite", "meta.sqlite-wal", "journal.sqlite"] {
        assert_eq!(fs::metadata(server.data().join(name)).unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}

#[tokio::test]
async fn sigterm_saves_what_was_sequenced_and_takes_a_checkpoint() {
    let mut server = Server::start(&["--broadcast", "early"]).await;
    let file = server.admin.new_file().await;
    let opened = server.admin.open(&file).await.ok();
    let (mut socket, _) = Socket::join(&server.admin, &opened).await.unwrap();
    let mut live = server.admin.live("me").await;
    socket.send(Socket::naming(1, "Flushed")).await;
    let seq = socket.own_entry(&opened).await.unwrap().seq;

    let (status, goodbye) = tokio::join!(server.terminate(), socket.goodbye());
    assert!(status.success() && goodbye.cause.contains("shutting down"));
    assert_eq!(live.next().await, None);
    let meta = Meta::open(&server.data().join("meta.sqlite")).await.unwrap();
    let manifest =
        artel_protocol::Manifest::decode(&meta.latest_checkpoint(&file).await.unwrap().unwrap()[..]);
    assert_eq!(manifest.unwrap().mark.unwrap().seq, seq);
    server.restart().await;
    assert_eq!(server.admin.objects(&file).await[0]["props"]["name"], "Flushed");
}

#[tokio::test]
async fn import_needs_no_settings_beside_the_data_folder() {
    let mut server = Server::start(&[]).await;
    let running: Value =
        serde_json::from_str(&succeeds(&mut import(server.folder.path(), CARD_FIG)).await).unwrap();
    assert_eq!(running["url"], format!("{}/files/{}", server.url(), text(&running["id"])));
    assert_eq!(running["warnings"], Value::Array(Vec::new()));

    server.kill().await;
    let stopped: Value =
        serde_json::from_str(&succeeds(&mut import(server.folder.path(), CARD_FIG)).await).unwrap();
    server.restart().await;
    for imported in [running, stopped] {
        let objects = server.admin.objects(&text(&imported["id"])).await;
        assert!(objects.iter().any(|object| object["props"]["text"] == "Lake Baikal"));
    }
}

#[tokio::test]
async fn a_folder_whose_stores_are_elsewhere_gets_no_second_database() {
    let elsewhere = tempfile::tempdir().unwrap();
    let database = format!("file://{}/meta.sqlite", elsewhere.path().display());
    let mut server = Server::start(&["--database", &database]).await;
    server.kill().await;
    let folder = server.folder.path();
    fails_with("keeps its data elsewhere", &mut import(folder, CARD_FIG)).await;
    fails_with("keeps its data elsewhere", artel(folder).args(["--listen", "127.0.0.1:0"])).await;
    succeeds(import(folder, CARD_FIG).env("ARTEL_DATABASE", &database)).await;
    server.restart().await;
    assert_eq!(server.admin.get("/files").await.ok()["items"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_secret_that_could_be_guessed_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for variable in ["ARTEL_SECRET", "ARTEL_ADMIN_KEY"] {
        let mut serve = artel(folder.path());
        serve.env(variable, "short").args(["--listen", "127.0.0.1:0"]);
        fails_with(&format!("{variable} needs at least 16"), &mut serve).await;
    }
}

#[tokio::test]
async fn import_reaches_a_server_by_its_address_and_a_key() {
    let (server, elsewhere) = (Server::start(&[]).await, Server::start(&[]).await);
    let user = server.user("Ada").await;
    let key = user.post(&format!("/users/{}/keys", user.id), serde_json::json!({"name": "CLI"})).await.ok();
    let mut command = import(elsewhere.folder.path(), CARD_FIG);
    fails_with("set ARTEL_KEY", command.env("ARTEL_SERVER", server.url())).await;
    fails_with("the key or sign-in is wrong", command.env("ARTEL_KEY", "wrong")).await;
    succeeds(command.env("ARTEL_KEY", text(&key["key"]))).await;
    assert_eq!(user.get("/files").await.items()[0]["name"], "card");
    fails_with("no server has run", &mut import(tempfile::tempdir().unwrap().path(), CARD_FIG)).await;
}

#[tokio::test]
async fn a_bad_import_names_its_cause_and_creates_nothing() {
    let server = Server::start(&["--max-import-bytes", "1MB"]).await;
    let (folder, card) = (server.folder.path(), fs::read(CARD_FIG).unwrap());
    for (bytes, cause) in [
        (card[..card.len() / 2].to_vec(), "truncated"),
        (b"%PDF-1.7\n and so on".to_vec(), "not a Figma"),
        (Vec::new(), "empty"),
        (vec![0; 40 << 20], "the limit for an imported file is 1048576 bytes"),
    ] {
        fs::write(folder.join("bad.fig"), bytes).unwrap();
        fails_with(cause, &mut import(folder, "bad.fig")).await;
    }
    fails_with("missing.fig", &mut import(folder, "missing.fig")).await;
    fs::create_dir(folder.join("empty")).unwrap();
    fails_with("no file to import", &mut import(folder, "empty")).await;
    assert!(server.admin.get("/files").await.items().is_empty());
    assert_eq!(fs::read_dir(server.data().join("blobs")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_stores_password_is_in_no_error() {
    let folder = tempfile::tempdir().unwrap();
    for url in ["postgres://artel:hunter2#x@127.0.0.1/artel", "mysql://artel:hunter2@127.0.0.1/artel"] {
        let output =
            artel(folder.path()).args(["--listen", "127.0.0.1:0", "--database", url]).output().await.unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && error.contains("--database") && !error.contains("hunter2"),
            "{error}"
        );
    }
}
