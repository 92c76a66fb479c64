//! What was called saved outlives a kill and a failing disk. If a restored copy lacks it, the client is told.

use std::{fs, path::Path, time::Duration};

use futures_util::future::join_all;
use tokio::time::sleep;

use crate::harness::{Server, Writer, applied, soon, up_to};

const PACE: Duration = Duration::from_millis(10);

/// A checkpoint is due after every megabyte, and is followed by a trim. Entries over 32KB are blobs.
const RESTLESS: &str = "--checkpoint-secs 1 --journal-keep-secs 0 --max-message-bytes 128KB";

fn ballast(batch: u64) -> usize {
    if batch.is_multiple_of(20) { 40_000 } else { 10_000 }
}

/// `ARTEL_KILLS` sets how often.
async fn survives_kills(mode: &str) {
    let kills: u32 = std::env::var("ARTEL_KILLS").map_or(10, |kills| kills.parse().unwrap());
    let mut server = Server::start(&Vec::from_iter(RESTLESS.split(' ').chain(["--broadcast", mode]))).await;
    let files = [server.admin.new_file().await, server.admin.new_file().await];
    let mut writers = Vec::new();
    for file in [0, 0, 0, 1] {
        writers.push(Writer::new(&server, &files[file], ballast).await);
    }
    let (mut done, mut trims, mut in_doubt) = (0, 0.0, 0);
    // A slow machine needs more rounds to get as far as a trim.
    while done < kills || trims == 0.0 {
        assert!(done < kills + 100, "the journal was never trimmed");
        let light = server.light();
        let writing = join_all(writers.iter_mut().map(|writer| writer.write(&light, u64::MAX, PACE)));
        let killing = async {
            // Some kills hit the recovery from the one before. The rest must hit writing, however slow the machine.
            if rand::random_bool(0.75) {
                while server.metric("saved_batches_total").await == 0.0 {
                    sleep(PACE).await;
                }
            }
            sleep(Duration::from_millis(rand::random_range(0..800))).await;
            trims += server.metric("journal_trims_total").await;
            server.kill().await;
        };
        let (ends, ()) = soon("the writers to notice", async { tokio::join!(writing, killing) }).await;
        for error in ends.into_iter().map(|end| format!("{:#}", end.unwrap_err())) {
            assert!(!error.starts_with("the server closed the socket"), "{error}");
        }
        server.restart().await;
        done += 1;
        // Nobody has resent anything yet.
        for file in &files {
            let writers = Vec::from_iter(writers.iter().filter(|writer| writer.file == *file));
            for (writer, numbers) in writers.iter().zip(applied(&server, file, &writers).await) {
                let last = numbers.len() as u64;
                assert_eq!(numbers, up_to(last), "after kill {done}");
                assert!((writer.progress.saved..=writer.sent).contains(&last), "after kill {done}");
                in_doubt += last - writer.progress.saved;
            }
        }
    }
    for writer in &mut writers {
        soon("the rest to be saved", writer.write(&server.light(), writer.sent, PACE)).await.unwrap();
    }
    for writer in &writers {
        assert_eq!(applied(&server, &writer.file, &[writer]).await, [up_to(writer.sent)]);
    }
    let batches: u64 = writers.iter().map(|writer| writer.sent).sum();
    println!(
        "{mode}: {done} kills, {batches} batches, {trims} trims; {in_doubt} stored but not yet called saved"
    );
}

#[tokio::test]
async fn kills_lose_nothing_saved_when_broadcasting_saved() {
    survives_kills("saved").await;
}

#[tokio::test]
async fn kills_lose_nothing_saved_when_broadcasting_early() {
    survives_kills("early").await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_failing_disk_is_shown_and_saves_nothing_until_it_works_again() {
    use rlimit::{INFINITY, Resource, prlimit};

    for mode in ["saved", "early"] {
        // Its log is on the failing disk too.
        let mut server = Server::start_after("trap '' XFSZ; exec 2>log", &["--broadcast", mode]).await;
        let (file, process) = (server.admin.new_file().await, server.process.id().unwrap() as i32);
        let limit_files = |bytes| prlimit(process, Resource::FSIZE, Some((bytes, INFINITY)), None).unwrap();
        // The last is large enough to be stored as a blob.
        let writer = Writer::new(&server, &file, |batch| if batch == 4 { 400_000 } else { 10 }).await;
        let mut client = writer.join(&server.light()).await.unwrap();
        soon("a save", client.edit(writer.batch(1))).await.unwrap();

        limit_files(0);
        (2..=4).for_each(|batch| _ = client.submit(writer.batch(batch)));
        while !client.storage_failing {
            soon("the failure to be shown", client.receive()).await.unwrap();
        }
        let failures = server.metric("storage_failures_total").await;
        let retried = async {
            while server.metric("storage_failures_total").await == failures {
                if let Ok(message) = tokio::time::timeout(PACE, client.receive()).await {
                    message.unwrap();
                }
            }
        };
        soon("another try", retried).await;
        assert!(client.storage_failing && client.progress.saved == 1, "{mode}");
        assert_eq!(applied(&server, &file, &[&writer]).await, [[1]]);

        limit_files(INFINITY);
        soon("the recovery", client.saved()).await.unwrap();
        assert!(!client.storage_failing);
        server.restart().await;
        assert_eq!(applied(&server, &file, &[&writer]).await, [up_to(4)]);
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

#[tokio::test]
async fn a_client_is_told_of_a_restored_copy_and_goes_on() {
    let mut server = Server::start(&[]).await;
    let (file, copy) = (server.admin.new_file().await, server.folder.path().join("copy"));
    let mut writer = Writer::new(&server, &file, |_| 10).await;
    soon("saves", writer.write(&server.light(), 3, PACE)).await.unwrap();
    server.kill().await;
    copy_folder(&server.data(), &copy);
    server.restart().await;
    soon("saves", writer.write(&server.light(), 6, PACE)).await.unwrap();
    server.kill().await;
    fs::remove_dir_all(server.data()).unwrap();
    fs::rename(copy, server.data()).unwrap();
    server.restart().await;

    let mut client = soon("a welcome", writer.join(&server.light())).await.unwrap();
    let welcome = &client.welcome;
    assert_eq!((welcome.rewound, welcome.reload, welcome.last_batch), (true, true, 3));
    soon("a save", client.edit(writer.batch(7))).await.unwrap();
    writer.progress = client.progress;
    drop(client);
    // This fails if it is told a second time.
    soon("a save", writer.write(&server.light(), 8, PACE)).await.unwrap();
    assert_eq!(applied(&server, &file, &[&writer]).await, [[1, 2, 3, 7, 8]]);
}
