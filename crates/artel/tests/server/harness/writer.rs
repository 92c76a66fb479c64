//! A session whose batches can be counted in the document, and which resends what is not saved.

use std::time::Duration;

use anyhow::Result;
use artel_bench::{
    Client, Dismissed, Resume,
    operations::{PAGE, create, set},
};
use artel_document::Id;
use artel_protocol::{Advice, Operation};
use serde_json::json;
use tokio::time::{MissedTickBehavior, interval};

use super::{Server, text};

/// Keeps the test's own memory small. The server's pace is what empties the queue.
const QUEUED_BATCHES: usize = 16;

pub struct Writer {
    pub file: String,
    pub session: u32,
    pub progress: Resume,
    /// The last batch that may have reached the server.
    pub sent: u64,
    /// The size of the value that each batch overwrites.
    ballast: fn(u64) -> usize,
}

impl Writer {
    pub async fn new(server: &Server, file: &str, ballast: fn(u64) -> usize) -> Writer {
        let session = server.light().open(file, None).await.unwrap().session;
        Writer { file: file.into(), session, progress: Resume::default(), sent: 0, ballast }
    }

    pub fn batch(&self, number: u64) -> Vec<Operation> {
        counted_batch(self.session, number, (self.ballast)(number))
    }

    pub async fn join(&self, server: &artel_bench::Server) -> Result<Client> {
        Client::join(server, server.open(&self.file, Some(self.session)).await?, self.progress).await
    }

    /// Sends one batch each `pace` until `last` is saved. It resends even those that the welcome shows to
    /// be applied, which the server must skip.
    pub async fn write(&mut self, server: &artel_bench::Server, last: u64, pace: Duration) -> Result<()> {
        loop {
            let client = self.join(server).await?;
            assert!(!client.welcome.rewound, "the server lacks batches that it called saved");
            let Err(error) = self.write_on(client, last, pace).await else { return Ok(()) };
            // On a busy machine, any reader can fall behind.
            match error.downcast_ref::<Dismissed>() {
                Some(Dismissed(goodbye)) => assert_eq!(goodbye.advice(), Advice::Retry, "{goodbye:?}"),
                None if error.to_string().starts_with("entry") => panic!("{error}"),
                None => {}
            }
        }
    }

    async fn write_on(&mut self, mut client: Client, last: u64, pace: Duration) -> Result<()> {
        let mut ticks = interval(pace);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        self.progress = client.progress;
        while self.progress.saved < last {
            tokio::select! {
                message = client.receive() => drop(message?),
                _ = ticks.tick() => if client.sent < last && client.socket.queued() < QUEUED_BATCHES {
                    self.sent = self.sent.max(client.submit(self.batch(client.sent + 1)));
                },
            }
            client.check_refusals().unwrap();
            self.progress = client.progress;
        }
        Ok(())
    }
}

/// Batch n creates the object `session:n`, and notes n on the page.
pub fn counted_batch(session: u32, number: u64, ballast: usize) -> Vec<Operation> {
    vec![
        create(Id::new(session, number as u32), PAGE, &json!({"type": "rectangle"})),
        set(PAGE, &format!("last of {session}"), &number.into()),
        set(PAGE, "ballast", &"b".repeat(ballast).into()),
    ]
}

/// The numbers of each writer's batches that are in the file, which no other may have changed. It checks
/// that each was applied whole, and once.
pub async fn applied(server: &Server, file: &str, writers: &[&Writer]) -> Vec<Vec<u64>> {
    applied_in(&server.admin, file, &Vec::from_iter(writers.iter().map(|writer| writer.session))).await
}

pub async fn applied_in(admin: &super::Client, file: &str, sessions: &[u32]) -> Vec<Vec<u64>> {
    let document = admin.get(&format!("/files/{file}/document")).await.ok();
    let (page, objects) = document["objects"].as_array().unwrap().split_first().unwrap();
    assert_eq!(document["seq"], objects.len(), "every entry has made one object");
    let ids: Vec<Id> = objects.iter().map(|object| text(&object["id"]).parse().unwrap()).collect();
    let of = |&session: &u32| {
        let own = ids.iter().filter(|id| id.session == session);
        let numbers: Vec<u64> = own.map(|id| id.counter.into()).collect();
        assert_eq!(page["props"][format!("last of {session}")].as_u64(), numbers.last().copied());
        numbers
    };
    sessions.iter().map(of).collect()
}

pub fn up_to(last: u64) -> Vec<u64> {
    (1..=last).collect()
}
