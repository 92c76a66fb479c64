//! `artel generate` and `artel bench`, at sizes that show that they work and measure nothing.

use serde_json::Value;

use crate::harness::{Server, artel, soon, text};

async fn run(server: &Server, arguments: &str) -> Result<Value, String> {
    let mut command = artel(server.folder.path());
    let output = soon(arguments, command.args(arguments.split(' ')).arg("--json").output()).await.unwrap();
    match output.status.success() {
        true => Ok(serde_json::from_slice(&output.stdout).unwrap()),
        false => Err(String::from_utf8(output.stderr).unwrap()),
    }
}

fn is_positive(figures: &Value, name: &str) -> bool {
    figures[name].as_f64().is_some_and(|figure| figure > 0.0)
}

#[tokio::test]
async fn a_generated_file_has_its_size_and_can_be_measured() {
    let server = Server::start(&["--checkpoint-secs", "1"]).await;
    let generated = run(&server, "generate --size 512KB --pages 2").await.unwrap();
    let file = text(&generated["id"]);
    let share = server.metric("blob_written_bytes_total").await / f64::from(512 << 10);
    assert!((0.9..1.1).contains(&share), "{share}");
    assert_eq!(generated["objects"], server.admin.objects(&file).await.len());

    let figures = run(&server, &format!("bench first-page --file {file}")).await.unwrap();
    assert_eq!(figures["file_objects"], generated["objects"]);
    assert!(
        is_positive(&figures, "first_edit_saved_ms") && is_positive(&figures, "components_mb"),
        "{figures}"
    );
}

#[tokio::test]
async fn generating_past_a_limit_makes_nothing() {
    let server = Server::start(&["--max-file-bytes", "400KB"]).await;
    assert!(run(&server, "generate --size 3GB").await.unwrap_err().contains("at most 2GB"));
    assert!(run(&server, "generate --size 256KB --pages 2").await.unwrap_err().contains("size limit"));
    assert!(server.admin.get("/files").await.items().is_empty());
}

#[tokio::test]
async fn a_room_reports_what_its_people_saw_and_leaves_no_file() {
    let server = Server::start(&[]).await;
    let figures =
        run(&server, "bench room --people 4 --dragging 1 --layout together --stalled --secs 1").await;
    let figures = figures.unwrap();
    assert!(
        is_positive(&figures, "edit_p95_ms") && is_positive(&figures, "cursor_in_view_p95_ms"),
        "{figures}"
    );
    assert!(server.admin.get("/files").await.items().is_empty());
}

#[tokio::test]
async fn many_files_report_their_changes_and_leave_nothing() {
    let server = Server::start(&[]).await;
    let figures = run(&server, "bench files --files 3 --every-ms 100 --secs 1").await.unwrap();
    assert_eq!((&figures["open_files"], &figures["open_sockets"]), (&3.into(), &9.into()));
    assert_eq!(figures["changes_per_s"], 30.0);
    assert!(is_positive(&figures, "edit_p95_ms"), "{figures}");
    assert!(server.admin.get("/files").await.items().is_empty());
}
