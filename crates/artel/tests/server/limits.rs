//! Each limit on a request refuses it by name, and the next request works.

use futures_util::stream;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

use crate::harness::{CARD_FIG, Server, eventually, soon, text};

/// A body whose length is not declared.
fn chunked(bytes: usize) -> reqwest::Body {
    reqwest::Body::wrap_stream(stream::iter(
        (0..bytes / 1024).map(|_| Ok::<_, std::io::Error>(vec![b' '; 1024])),
    ))
}

#[tokio::test]
async fn a_body_over_its_limit_is_refused_whether_or_not_it_says_its_length() {
    let flags = ["--max-import-bytes", "64KB", "--max-batch-bytes", "32KB", "--max-changes-bytes", "16KB"];
    let server = Server::start(&flags).await;
    let (admin, file) = (&server.admin, server.admin.new_file().await);
    for (path, limit) in [
        ("/imports".into(), 64 << 10),
        (format!("/files/{file}/batches"), 32 << 10),
        (format!("/files/{file}/changes"), 16 << 10),
        ("/files".into(), 256 << 10),
    ] {
        for body in [vec![b' '; limit + 1].into(), chunked(limit + 1024), vec![b' '; 20 << 20].into()] {
            assert!(
                admin.upload(&path, body).await.fails(413, "too-large").contains(&format!("{limit} bytes"))
            );
        }
        assert_ne!(admin.upload(&path, chunked(limit)).await.status, 413);
    }
}

/// Sends the head of an import whose body never comes.
async fn announce_import(server: &Server, bytes: u64) -> BufReader<TcpStream> {
    let key = std::fs::read_to_string(server.data().join("admin-key")).unwrap();
    let head = format!(
        "POST /api/v1/imports HTTP/1.1\r\nHost: artel\r\nAuthorization: Bearer {}\r\nContent-Length: {bytes}\r\n\r\n",
        key.trim()
    );
    let mut connection = TcpStream::connect(server.url().replace("http://", "")).await.unwrap();
    connection.write_all(head.as_bytes()).await.unwrap();
    BufReader::new(connection)
}

async fn status_line(connection: &mut BufReader<TcpStream>) -> String {
    let mut line = String::new();
    soon("a status", connection.read_line(&mut line)).await.unwrap();
    line
}

#[tokio::test]
async fn imports_are_refused_before_their_bytes_come() {
    let server = Server::start(&["--max-imports", "1"]).await;
    assert!(status_line(&mut announce_import(&server, (1 << 30) + 1).await).await.contains("413"));

    // One runs and 32 wait, so one of these is turned away.
    let mut stalled = Vec::new();
    for _ in 0..34 {
        stalled.push(announce_import(&server, 100).await);
    }
    let first_answer =
        futures_util::future::select_all(stalled.iter_mut().map(|one| Box::pin(status_line(one)))).await.0;
    assert!(first_answer.contains("503"), "{first_answer}");
    server.admin.new_file().await;
    drop(stalled);
    let import =
        async || server.admin.upload("/imports", std::fs::read(CARD_FIG).unwrap()).await.status == 201;
    eventually("a turn to import", async || import().await.then_some(())).await;
}

#[tokio::test]
async fn an_import_keeps_to_the_limits_on_what_is_inside_it() {
    for flags in [["--max-unpacked-bytes", "1KB"], ["--max-file-bytes", "500"], ["--max-tree-depth", "2"]] {
        let server = Server::start(&flags).await;
        server.admin.upload("/imports", std::fs::read(CARD_FIG).unwrap()).await.fails(413, "too-large");
        assert!(server.admin.get("/files").await.items().is_empty());
    }
}

#[tokio::test]
async fn the_limits_on_a_document_hold_for_changes() {
    let flags = "--max-key-bytes 8 --max-value-bytes 2KB --max-value-nesting 2 --max-properties 4 \
        --max-tree-depth 3 --max-file-bytes 3KB --max-batch-bytes 16KB";
    let server = Server::start(&flags.split_whitespace().collect::<Vec<_>>()).await;
    let admin = &server.admin;
    let create = |props: Value| json!({"op": "create", "parent": "0:1", "props": props});
    let nested = |parent: &str, name: &str| json!({"op": "create", "parent": parent, "ref": name});
    let large = create(json!({"a": "x".repeat(2000)}));
    for (operations, reason) in [
        (json!([create(json!({"too long a key": 1}))]), "key-limit"),
        (json!([create(json!({"a": "x".repeat(2048)}))]), "value-limit"),
        (json!([create(json!({"a": [[[]]]}))]), "nesting-limit"),
        (json!([create(json!({"a": 1, "b": 1, "c": 1, "d": 1, "e": 1}))]), "property-limit"),
        (json!([nested("0:1", "a"), nested("a", "b"), nested("b", "c")]), "depth-limit"),
        (json!([large, large]), "file-limit"),
        (json!(vec![&large; 10]), "batch-limit"),
    ] {
        let file = admin.new_file().await;
        assert_eq!(admin.change(&file, operations).await.ok()["refused"][0]["reason"], reason);
        assert_eq!(admin.change(&file, json!([create(json!({}))])).await.ok()["refused"], json!([]));
    }

    let path = format!("/files/{}/changes", admin.new_file().await);
    let deep =
        format!(r#"{{"operations": [{{"op": "set", "id": "0:1", "props": {{"a": {}"#, "[".repeat(100_000));
    admin.upload(&path, deep).await.fails(400, "malformed");
    let many =
        format!(r#"{{"operations": [{}]}}"#, vec![r#"{"op": "delete", "id": "1:1"}"#; 100_001].join(","));
    assert!(admin.upload(&path, many).await.fails(413, "too-large").contains("100000 operations"));
}

#[tokio::test]
async fn text_and_lists_have_their_limits() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, server.admin.new_file().await);
    admin.post("/files", json!({"name": "é".repeat(200)})).await.ok();
    for name in ["é".repeat(201), " \n".into()] {
        assert!(admin.post("/files", json!({"name": name})).await.fails(422, "invalid").contains("1 to 200"));
    }
    admin.comment(&file, &"😀".repeat(10_000), &[]).await.ok();
    assert!(admin.comment(&file, &"a".repeat(10_001), &[]).await.fails(422, "invalid").contains("10000"));
    let crowd: Vec<String> = (0..51).map(|n| n.to_string()).collect();
    let reply = admin.comment(&file, "All", &crowd.iter().map(String::as_str).collect::<Vec<_>>()).await;
    assert!(reply.fails(422, "invalid").contains("50"));
    for path in [
        "/files?limit=0",
        "/files?limit=201",
        "/files?limit=x",
        &format!("/live?queries={}", ["me"; 33].join(",")),
    ] {
        admin.get(path).await.fails(400, "malformed");
    }

    let keys = format!("/users/{}/keys", text(&admin.get("/me").await.ok()["id"]));
    for _ in 0..100 {
        admin.link(&file, "view").await;
        admin.post(&keys, json!({"name": "K"})).await.ok();
    }
    admin.post(&format!("/files/{file}/links"), json!({"role": "view"})).await.fails(409, "link-limit");
    admin.post(&keys, json!({"name": "K"})).await.fails(409, "key-limit");
}
