//! Random kills and freezes. `ARTEL_SEED` picks them.

use std::time::{Duration, Instant};

use artel_testbed::{Cluster, Kind};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IteratorRandom};
use tokio::time::sleep;

use super::{Site, is_long};

/// Checkpoints and trims race the takeovers.
const RESTLESS: [&str; 4] = ["--checkpoint-secs", "2", "--journal-keep-secs", "1"];

#[tokio::test(flavor = "multi_thread")]
async fn random_kills_and_freezes_lose_nothing_and_apply_nothing_twice() {
    let seed = std::env::var("ARTEL_SEED").map_or(1, |seed| seed.parse().unwrap());
    run(seed, if is_long() { 600 } else { 15 }).await;
    run(seed + 1, if is_long() { 60 } else { 15 }).await;
}

/// An even seed has its journal in DynamoDB.
async fn run(seed: u64, secs: u64) {
    let with: &[Kind] = if seed.is_multiple_of(2) { &[Kind::DynamoDb] } else { &[] };
    let (mut site, mut random) = (Site::busy(with, 4, &RESTLESS).await, StdRng::seed_from_u64(seed));
    let end = Instant::now() + Duration::from_secs(secs);
    let (mut kills, mut freezes) = (0, 0);
    while Instant::now() < end {
        let count = random.random_range(1..=3);
        let victims = (0..Cluster::LAYOUT.len()).sample(&mut random, count);
        let victims = Vec::from_iter(victims.into_iter().map(|node| (node, random.random_bool(0.5))));
        for &(node, is_killed) in &victims {
            site.with(node, |node| if is_killed { node.kill() } else { node.freeze() });
            *(if is_killed { &mut kills } else { &mut freezes }) += 1;
        }
        // Some come back within their lease, and some after it.
        sleep(Duration::from_millis(random.random_range(200..8_000))).await;
        for (node, is_killed) in victims {
            site.with(node, |node| if is_killed { node.restart() } else { node.wake() });
        }
        sleep(Duration::from_millis(random.random_range(0..2_000))).await;
    }
    site.check().await;
    let batches: u64 = site.editors.iter().map(|editor| editor.log().sent).sum();
    println!("seed {seed}: {kills} kills, {freezes} freezes, {batches} batches");
}
