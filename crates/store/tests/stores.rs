//! What every journal and blob store promises.

use artel_document::Hash;
use artel_protocol::Entry;
use artel_store::{Blobs, Error, Journal, Shelf, SqliteJournal};
use bytes::Bytes;

fn entries(lock: u64, seqs: std::ops::RangeInclusive<u64>) -> Vec<Entry> {
    seqs.map(|seq| Entry { lock, seq, blob: vec![7; 32].into(), ..Entry::default() }).collect()
}

async fn check_journal(journal: &dyn Journal) {
    let all = usize::MAX;
    assert!(journal.lock("f", 1).await.unwrap_err().is_missing());
    journal.create("f").await.unwrap();
    journal.create("other").await.unwrap();
    assert_eq!(journal.lock("f", 1).await.unwrap(), 0);
    journal.append("f", 1, entries(1, 1..=2)).await.unwrap();

    // A retry, after a lost reply, with what has come since.
    journal.append("f", 1, entries(1, 1..=4)).await.unwrap();
    assert_eq!(journal.read("f", 0, 9, all).await.unwrap(), entries(1, 1..=4));
    assert_eq!(journal.read("f", 1, 3, all).await.unwrap(), entries(1, 2..=3));
    assert_eq!(journal.read("f", 0, 9, 1).await.unwrap(), entries(1, 1..=1));
    assert!(matches!(journal.append("f", 1, entries(1, 6..=6)).await, Err(Error::Fenced)));

    assert_eq!(journal.lock("f", 2).await.unwrap(), 4);
    journal.append("f", 2, entries(2, 5..=5)).await.unwrap();
    journal.trim("f", 4).await.unwrap();
    assert_eq!(journal.read("f", 0, 9, all).await.unwrap(), []);
    assert_eq!(journal.read("f", 4, 9, all).await.unwrap(), entries(2, 5..=5));
    journal.trim("f", 5).await.unwrap();
    for stale in [entries(1, 5..=5), entries(1, 6..=6), Vec::new()] {
        assert!(matches!(journal.append("f", 1, stale).await, Err(Error::Fenced)));
    }
    journal.append("f", 2, Vec::new()).await.unwrap();
    assert_eq!((journal.head("f").await.unwrap(), journal.head("other").await.unwrap()), (5, 0));

    journal.remove("f").await.unwrap();
    assert!(matches!(journal.append("f", 2, entries(2, 6..=6)).await, Err(Error::Fenced)));
    assert!(journal.head("f").await.unwrap_err().is_missing());
}

#[tokio::test]
async fn the_sqlite_journal_is_fenced_and_ordered() {
    let folder = tempfile::tempdir().unwrap();
    check_journal(&SqliteJournal::open(&folder.path().join("journal")).await.unwrap()).await;
}

#[tokio::test]
async fn a_damaged_journal_row_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    let journal = SqliteJournal::open(&path).await.unwrap();
    journal.create("f").await.unwrap();
    journal.append("f", 0, entries(0, 1..=1)).await.unwrap();
    let db = sqlx::SqlitePool::connect_with(sqlx::sqlite::SqliteConnectOptions::new().filename(path))
        .await
        .unwrap();
    sqlx::query("UPDATE appends SET entries = x''").execute(&db).await.unwrap();
    assert!(matches!(journal.read("f", 0, 1, 1).await, Err(Error::Damaged(_))));
}

#[tokio::test]
async fn blobs_are_kept_by_file_and_checked_against_their_hash() {
    let folder = tempfile::tempdir().unwrap();
    let blobs = Blobs::folder(folder.path()).unwrap();
    let content = Bytes::from("chunk ".repeat(100));
    for shelf in [Shelf::Data, Shelf::Assets] {
        let hash = blobs.put("f", shelf, content.clone()).await.unwrap();
        assert_eq!(
            (hash, blobs.content("f", shelf, hash).await.unwrap()),
            (Hash::of(&content), content.clone())
        );
        assert!(blobs.stored("g", shelf, hash).await.unwrap_err().is_missing());
        blobs.copy_shelf("f", "g", shelf).await.unwrap();
        assert_eq!(blobs.content("g", shelf, hash).await.unwrap(), content);
    }
    let hash = Hash::of(&content);
    std::fs::write(folder.path().join(format!("g/data/{hash}")), "rot").unwrap();
    assert!(matches!(blobs.content("g", Shelf::Data, hash).await, Err(Error::Damaged(_))));
    blobs.remove_file("f").await.unwrap();
    assert!(blobs.stored("f", Shelf::Data, hash).await.unwrap_err().is_missing());
    assert_eq!(blobs.stored("g", Shelf::Assets, hash).await.unwrap(), content);
}
