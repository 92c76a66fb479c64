//! Clients that send too much or read too little.

use std::time::Duration;

use artel_bench::Client;
use tokio::time::timeout;

use crate::harness::{Server, Writer, applied, eventually, soon, up_to};

const MB: f64 = (1 << 20) as f64;
const FLOOD_PATIENCE: Duration = Duration::from_secs(600);

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_flood_and_a_reader_that_never_reads_leave_memory_bounded_and_others_saving() {
    const BATCHES: u64 = 1_500;
    let server = Server::start(&["--max-batch-rate", "100000", "--journal-keep-secs", "0"]).await;
    let (light, flooded, other) =
        (server.light(), server.admin.new_file().await, server.admin.new_file().await);
    let mut flooder = Writer::new(&server, &flooded, |_| 200 << 10).await;
    let mut neighbour = Writer::new(&server, &other, |_| 10).await;
    let deaf = Client::open(&light, &flooded).await.unwrap();
    // The allocator takes its working memory during the first part, whatever follows.
    let pace = Duration::from_millis(1);
    timeout(FLOOD_PATIENCE, flooder.write(&light, BATCHES / 5, pace)).await.unwrap().unwrap();
    let before = server.metric("peak_resident_bytes").await;

    let keep_saving = async {
        loop {
            let next = neighbour.progress.saved + 5;
            soon("the other file's saves", neighbour.write(&light, next, Duration::from_millis(20)))
                .await
                .unwrap();
        }
    };
    let flood = flooder.write(&light, BATCHES, pace);
    tokio::select! {
        flood = timeout(FLOOD_PATIENCE, flood) => flood.unwrap().unwrap(),
        () = keep_saving => {}
    }
    let growth = (server.metric("peak_resident_bytes").await - before) / MB;
    println!(
        "234 MB more made the server grow by {growth:.0} MB; the other file saved {}",
        neighbour.progress.saved
    );
    assert!(growth < 120.0, "{growth} MB");
    assert!(neighbour.progress.saved > 0);
    assert_eq!(applied(&server, &flooded, &[&flooder]).await, [up_to(BATCHES)]);
    let is_dropped = async || (server.metric("open_sockets").await == 0.0).then_some(());
    eventually("the reader to be dropped", is_dropped).await;
    drop(deaf);
}

#[tokio::test]
async fn batches_past_the_rate_are_slowed_and_not_dropped() {
    let server = Server::start(&["--max-batch-rate", "20"]).await;
    let file = server.admin.new_file().await;
    let writer = Writer::new(&server, &file, |_| 10).await;
    let (start, mut client) = (std::time::Instant::now(), writer.join(&server.light()).await.unwrap());
    (1..=50).for_each(|batch| _ = client.submit(writer.batch(batch)));
    soon("the saves", client.saved()).await.unwrap();
    // A second's worth may come at once. No machine can be too slow for this.
    assert!(start.elapsed() > Duration::from_millis(1400));
    assert_eq!(applied(&server, &file, &[&writer]).await, [up_to(50)]);
}
