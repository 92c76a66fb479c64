//! Automatic versions, expiry and collection, run on a stopped server's folder with the clock moved on.

use std::{path::PathBuf, sync::Arc, time::Duration};

use artel_document::Hash;
use artel_host::Files;
use artel_jobs::{History, Periods};
use artel_meta::{Chore, Meta, Paging, StoredState, Time, UnusedBlob};
use artel_store::{Blobs, Journal, Shelf, SqliteJournal};
use futures_util::poll;
use serde_json::json;

use crate::{
    harness::Server,
    history::{branch, card, name_version, restore, set},
};

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

struct Folder {
    history: History,
    journal: Arc<SqliteJournal>,
    blobs: PathBuf,
}

impl Folder {
    async fn of(server: &mut Server) -> Folder {
        assert!(server.terminate().await.success());
        let (meta, blobs) =
            (Meta::open(&server.data().join("meta.sqlite")).await.unwrap(), server.data().join("blobs"));
        let journal = Arc::new(SqliteJournal::open(&server.data().join("journal.sqlite")).await.unwrap());
        let files = Files::new(meta.clone(), journal.clone(), Blobs::folder(&blobs).unwrap());
        Folder { history: History { meta, files, periods: Periods::default() }, journal, blobs }
    }

    async fn run(&self, chore: Chore, later: Duration) {
        while self.history.step(chore, Time::after(later)).await.unwrap() {}
    }

    async fn tidy(&self, later: Duration) {
        let meta = &self.history.meta;
        for (file, seq) in meta.checkpointed_before(Time(i64::MAX)).await.unwrap() {
            self.journal.trim(&file, seq).await.unwrap();
            meta.mark_trimmed(&file, seq).await.unwrap();
        }
        self.history.expire(Time::after(later)).await.unwrap();
        self.run(Chore::Collect, later).await;
    }

    async fn versions(&self, file: &str) -> usize {
        self.history
            .meta
            .versions(file, &Paging { after: String::new(), limit: 9 })
            .await
            .unwrap()
            .items
            .len()
    }

    async fn count(&self, file: &str, shelf: Shelf) -> usize {
        self.history.files.blobs().list(file, shelf).await.unwrap().len()
    }
}

#[tokio::test]
async fn a_version_is_taken_after_thirty_minutes_and_one_bad_file_holds_up_no_other() {
    let mut server = Server::start(&[]).await;
    let (admin, bad, good) = (server.admin.clone(), card(&server.admin).await, card(&server.admin).await);
    set(&admin, &bad, "1:3", json!({"text": "One"})).await;
    set(&admin, &good, "1:3", json!({"text": "One"})).await;
    let folder = Folder::of(&mut server).await;
    folder.journal.remove(&bad).await.unwrap();
    folder.run(Chore::Version, 20 * MINUTE).await;
    assert_eq!(folder.versions(&good).await, 0);
    folder.run(Chore::Version, 31 * MINUTE).await;
    assert_eq!(folder.versions(&good).await, 1);

    // Editing goes on, and no checkpoint covers it.
    server.restart().await;
    set(&admin, &good, "1:3", json!({"text": "Two"})).await;
    server.kill().await;
    folder.run(Chore::Version, 62 * MINUTE).await;
    assert_eq!(folder.versions(&good).await, 2);
    folder.run(Chore::Version, DAY).await;
    assert_eq!((folder.versions(&good).await, folder.versions(&bad).await), (2, 0));
    let due = folder.history.meta.due_chore(Chore::Version, Time::after(9 * DAY)).await.unwrap();
    assert_eq!(due.map(|(file, _)| file), Some(bad));
}

#[tokio::test]
async fn the_collector_takes_only_what_nothing_has_needed_for_thirty_days() {
    let mut server = Server::start(&[]).await;
    let (admin, file) = (server.admin.clone(), card(&server.admin).await);
    let blobs = Blobs::folder(&server.data().join("blobs")).unwrap();
    let image = async |name: &'static str| blobs.put(&file, Shelf::Assets, name.into()).await.unwrap();
    let (in_version, in_branch, in_journal) = (image("a").await, image("b").await, image("c").await);
    let (dropped, pasted_offline) = (image("d").await, image("e").await);
    blobs.put_named(&file, Shelf::Assets, &format!("{dropped}-256"), "small".into()).await.unwrap();
    blobs.put(&file, Shelf::Uploads, "a batch".into()).await.unwrap();
    let overridden =
        |hash: Hash| json!({"override/2:2/fills": [{"type": "image", "hash": hash.to_string()}]});

    set(&admin, &file, "1:6", overridden(in_version)).await;
    let (version, objects) = (name_version(&admin, &file, "One").await, admin.objects(&file).await);
    set(&admin, &file, "1:6", json!({"override/2:2/fills": 0})).await;
    let branch = branch(&admin, &file).await;
    set(&admin, &branch, "1:6", overridden(in_branch)).await;
    set(&admin, &file, "1:6", overridden(dropped)).await;
    server.terminate().await;
    server.restart().await;
    set(&admin, &file, "1:6", json!({"override/2:2/fills": 1})).await;
    let folder = Folder::of(&mut server).await;
    let entry = |hash: Hash| {
        let props =
            vec![artel_document::Prop::new("cover", artel_document::Value::text(&format!("/{hash}0")))];
        let update =
            artel_protocol::effect::Kind::Update(artel_protocol::UpdateEffect { place: None, props });
        let id = Some(artel_document::Id::new(0, 1));
        let effects = vec![artel_protocol::Effect { partition: None, id, kind: Some(update) }];
        artel_protocol::Entry { version: 1, lock: 1, session: 1, batch: 1, effects, ..Default::default() }
    };
    let seq = folder.journal.lock(&file, 1).await.unwrap() + 1;
    folder.journal.append(&file, 1, vec![artel_protocol::Entry { seq, ..entry(in_journal) }]).await.unwrap();

    let chunks = folder.count(&file, Shelf::Data).await;
    folder.tidy(8 * DAY).await;
    let states = folder.history.meta.stored_states(&file).await.unwrap();
    assert_eq!(states, [StoredState::Checkpoint(seq - 1), StoredState::Version(version.clone())]);
    folder.tidy(30 * DAY).await;
    assert_eq!(
        (folder.count(&file, Shelf::Data).await, folder.count(&file, Shelf::Assets).await),
        (chunks, 6)
    );

    // It is uploaded again on day 31.
    let path = folder.blobs.join(&file).join("assets").join(pasted_offline.to_string());
    std::fs::File::open(path).unwrap().set_modified(std::time::SystemTime::now() + 31 * DAY).unwrap();
    folder.tidy(39 * DAY).await;
    let left: Vec<Hash> =
        blobs.list(&file, Shelf::Assets).await.unwrap().into_iter().map(|blob| blob.0).collect();
    assert!([in_version, in_branch, in_journal, pasted_offline].iter().all(|hash| left.contains(hash)));
    assert!(left.len() == 5 && folder.count(&file, Shelf::Data).await < chunks);
    assert!(blobs.size(&file, Shelf::Assets, &format!("{dropped}-256")).await.is_err());
    assert_eq!(folder.count(&file, Shelf::Uploads).await, 0);
    for file in [&file, &branch] {
        assert_eq!(folder.history.files.verify(file).await.unwrap().faults, [""; 0]);
    }
    server.restart().await;
    restore(&admin, &file, &version).await;
    assert_eq!(admin.objects(&file).await, objects);
}

#[tokio::test]
async fn a_writer_that_meets_a_claim_waits_and_writes_again_and_the_trash_is_emptied() {
    let mut server = Server::start(&[]).await;
    let file = card(&server.admin).await;
    let branch = branch(&server.admin, &file).await;
    server.admin.post(&format!("/files/{file}/trash"), json!({})).await.ok();
    let folder = Folder::of(&mut server).await;
    let (meta, blobs, hash) = (&folder.history.meta, folder.history.files.blobs(), Hash::of(b"chunk"));

    let blob = UnusedBlob { shelf: "data".into(), hash: hash.to_string() };
    meta.note_unused(&file, &[(blob.clone(), Some(0))]).await.unwrap();
    assert!(meta.claim_blob(&file, &blob, false, Time::now()).await.unwrap());
    let mut writing = Box::pin(blobs.put(&branch, Shelf::Data, "chunk".into()));
    while blobs.written_at(&file, Shelf::Data, hash).await.unwrap().is_none() {
        assert!(poll!(&mut writing).is_pending());
    }
    blobs.remove(&file, Shelf::Data, hash).await.unwrap();
    meta.release_claims().await.unwrap();
    writing.await.unwrap();
    assert_eq!(blobs.content(&file, Shelf::Data, hash).await.unwrap(), "chunk");

    folder.tidy(29 * DAY).await;
    assert_eq!(meta.all_files().await.unwrap().len(), 2);
    folder.tidy(31 * DAY).await;
    assert_eq!((meta.all_files().await.unwrap().len(), folder.count(&file, Shelf::Data).await), (0, 0));
    assert!(
        folder.journal.head(&branch).await.is_err()
            && meta.latest_checkpoint(&branch).await.unwrap().is_none()
    );
}
