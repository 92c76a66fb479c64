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
    journal.create("f", 0).await.unwrap();
    journal.create("other", 0).await.unwrap();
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

    check_large_appends(journal).await;
    check_races(journal).await;
}

/// They pass DynamoDB's limits for an item and for a page of a query.
async fn check_large_appends(journal: &dyn Journal) {
    journal.create("large", 10).await.unwrap();
    journal.create("large", 0).await.unwrap();
    assert_eq!(journal.lock("large", 1).await.unwrap(), 10);
    let entry = |seq| Entry { lock: 1, seq, blob: vec![seq as u8; 262_000].into(), ..Entry::default() };
    let written = Vec::from_iter((11..=22).map(entry));
    for pair in written.chunks(2) {
        journal.append("large", 1, pair.to_vec()).await.unwrap();
    }
    // A try that was given up arrives late.
    journal.append("large", 1, written[..1].to_vec()).await.unwrap();
    assert_eq!(journal.head("large").await.unwrap(), 22);
    assert!(journal.read("large", 10, 22, usize::MAX).await.unwrap() == written);
    let page = journal.read("large", 11, 22, 300_000).await.unwrap();
    assert!(!page.is_empty() && written[1..3].starts_with(&page));
    journal.trim("large", 20).await.unwrap();
    assert!(journal.read("large", 18, 22, usize::MAX).await.unwrap().is_empty());
}

/// An append that races a new lock is either in the head that the lock returns, or refused.
async fn check_races(journal: &dyn Journal) {
    let race = async |number: u32| {
        let file = &format!("race {number}");
        journal.create(file, 0).await.unwrap();
        journal.lock(file, 1).await.unwrap();
        let writing = async {
            for seq in 1.. {
                match journal.append(file, 1, entries(1, seq..=seq)).await {
                    Ok(()) => {}
                    Err(Error::Fenced) => return seq - 1,
                    Err(error) => panic!("{error:?}"),
                }
            }
            unreachable!()
        };
        let locking = async {
            while journal.head(file).await.unwrap() < u64::from(number % 4) {}
            journal.lock(file, 2).await.unwrap()
        };
        let (saved, head) = tokio::join!(writing, locking);
        assert_eq!(saved, head);
        assert_eq!(journal.read(file, 0, u64::MAX, usize::MAX).await.unwrap(), entries(1, 1..=head));
    };
    futures_util::future::join_all((0..8).map(race)).await;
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
    journal.create("f", 0).await.unwrap();
    journal.append("f", 0, entries(0, 1..=1)).await.unwrap();
    let db = sqlx::SqlitePool::connect_with(sqlx::sqlite::SqliteConnectOptions::new().filename(path))
        .await
        .unwrap();
    sqlx::query("UPDATE recent_appends SET entries = x''").execute(&db).await.unwrap();
    assert!(matches!(journal.read("f", 0, 1, 1).await, Err(Error::Damaged(_))));
}

#[tokio::test]
async fn small_and_large_appends_stay_in_order_when_thousands_have_gathered() {
    let folder = tempfile::tempdir().unwrap();
    let journal = SqliteJournal::open(&folder.path().join("journal")).await.unwrap();
    let entry = |seq| {
        let blob = vec![7; if seq % 5 == 0 { 2000 } else { 0 }].into();
        Entry { seq, blob, ..Entry::default() }
    };
    let fill = async |file: u32| {
        let file = file.to_string();
        journal.create(&file, 0).await.unwrap();
        for seq in 1..=30 {
            journal.append(&file, 0, vec![entry(seq)]).await.unwrap();
        }
        assert_eq!(
            journal.read(&file, 0, 30, usize::MAX).await.unwrap(),
            Vec::from_iter((1..=30).map(entry))
        );
        journal.trim(&file, 28).await.unwrap();
        assert_eq!(journal.read(&file, 27, 30, usize::MAX).await.unwrap(), []);
        assert_eq!(journal.read(&file, 28, 30, usize::MAX).await.unwrap(), [entry(29), entry(30)]);
    };
    futures_util::future::join_all((0..200).map(fill)).await;
}

async fn check_blobs(blobs: &Blobs) {
    let content = Bytes::from("chunk ".repeat(100));
    let hash = Hash::of(&content);
    for shelf in [Shelf::Data, Shelf::Assets] {
        assert_eq!(blobs.put("f", shelf, content.clone()).await.unwrap(), hash);
        assert_eq!(blobs.content("f", shelf, hash).await.unwrap(), content);
        assert!(blobs.stored("g", shelf, hash).await.unwrap_err().is_missing());
        blobs.copy_shelf("f", "g", shelf).await.unwrap();
        assert_eq!(blobs.content("g", shelf, hash).await.unwrap(), content);
    }
    let name = &hash.to_string();
    assert_eq!(blobs.size("f", Shelf::Assets, name).await.unwrap(), 600);
    assert_eq!(blobs.part("f", Shelf::Assets, name, 1..5).await.unwrap(), "hunk");
    blobs.put_named("g", Shelf::Data, name, "rot".into()).await.unwrap();
    assert!(matches!(blobs.content("g", Shelf::Data, hash).await, Err(Error::Damaged(_))));
    assert_eq!(Vec::from_iter(blobs.list("g", Shelf::Data).await.unwrap().iter().map(|blob| blob.0)), [hash]);
    for _ in 0..2 {
        blobs.remove("g", Shelf::Data, hash).await.unwrap();
    }
    assert_eq!(blobs.written_at("g", Shelf::Data, hash).await.unwrap(), None);
    blobs.remove_file("f").await.unwrap();
    assert!(blobs.stored("f", Shelf::Data, hash).await.unwrap_err().is_missing());
    assert_eq!(blobs.stored("g", Shelf::Assets, hash).await.unwrap(), content);
}

#[tokio::test]
async fn blobs_in_a_folder_are_kept_by_file_and_checked_against_their_hash() {
    let folder = tempfile::tempdir().unwrap();
    check_blobs(&Blobs::folder(folder.path()).unwrap()).await;
}

#[cfg(feature = "cluster")]
mod cluster {
    use artel_store::{Aws, DynamoJournal, PostgresJournal};
    use artel_testbed::{Kind, Service};

    use super::*;

    fn aws(service: &Service) -> Aws {
        #[allow(deprecated, reason = "it is the provider that the server uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Aws::Given { endpoint: service.url(), key: artel_testbed::AWS_KEY.into() }
    }

    #[tokio::test]
    async fn the_postgres_journal_is_fenced_and_ordered() {
        let postgres = Service::start(Kind::Postgres).unwrap();
        let url = &postgres.url();
        let (journal, _) = tokio::try_join!(PostgresJournal::open(url), PostgresJournal::open(url)).unwrap();
        check_journal(&journal).await;
    }

    #[tokio::test]
    async fn the_dynamodb_journal_is_fenced_and_ordered() {
        let dynamodb = Service::start(Kind::DynamoDb).unwrap();
        let open = || DynamoJournal::open("journal", aws(&dynamodb));
        check_journal(&tokio::try_join!(open(), open()).unwrap().0).await;
    }

    #[tokio::test]
    async fn blobs_in_a_bucket_are_kept_by_file_and_checked_against_their_hash() {
        let s3 = Service::start(Kind::S3).unwrap();
        let open = async |url: &str| Blobs::bucket(&url.parse().unwrap(), aws(&s3)).await;
        assert!(open("s3://absent").await.is_err());
        check_blobs(&open(&format!("s3://{}/a/prefix", artel_testbed::BUCKET)).await.unwrap()).await;
    }
}
