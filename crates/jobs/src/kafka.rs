//! Sends the event table to a Kafka topic, keyed by file, and gives the consumers what comes back.
//!
//! The table stays the record. Each event names the one before it, so order across partitions is restored
//! and a loss shows. After any failure, all that some consumer still lacks is sent again.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use artel_meta::{Delivered, Gate, LoggedEvent, Meta, Time};
use futures_util::future::try_join_all;
use rskafka::{
    chrono::DateTime,
    client::{
        ClientBuilder,
        partition::{Compression, OffsetAt, PartitionClient, UnknownTopicHandling},
    },
    record::Record,
};
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

use crate::{Jobs, PAUSE, Setup};

const TOPIC: &str = "artel-events";
/// For a topic that has to be made.
const PARTITIONS: i32 = 8;
const REPLICAS: i16 = 1;

const EVENTS_PER_STEP: i64 = 500;
/// With this many that the slowest consumer lacks, sending waits.
const MOST_DELIVERED: usize = 100_000;
const FETCH_BYTES: i32 = 1 << 20;
const FETCH_WAIT_MS: i32 = 250;
/// The client would retry for ever.
const PATIENCE: Duration = Duration::from_secs(10);

type Failure = Box<dyn std::error::Error + Send + Sync>;

struct Relay {
    brokers: Vec<String>,
    meta: Meta,
    gate: Gate,
    delivered: Delivered,
    arrived: Arc<Notify>,
}

/// Puts events back in order.
struct Chain {
    last: i64,
    /// By the counter of the event before.
    early: HashMap<i64, LoggedEvent>,
}

impl Jobs {
    pub fn start_on_kafka(mut setup: Setup, brokers: Vec<String>) -> Jobs {
        let (meta, gate, delivered) = (setup.history.meta.clone(), setup.gate.clone(), Delivered::default());
        setup.history.meta = meta.consuming(delivered.clone());
        let jobs = Jobs::start(setup);
        let relay = Relay { brokers, meta, gate, delivered, arrived: jobs.delivered.clone() };
        let failures = jobs.metrics.failures.get_or_create(&[("job", "kafka")]).clone();
        jobs.tasks.spawn(jobs.stop.clone().run_until_cancelled_owned(async move {
            loop {
                if let Err(error) = relay.run().await {
                    failures.inc();
                    tracing::error!(%error, "events cannot pass through Kafka, and wait in the database");
                }
                sleep(PAUSE).await;
            }
        }));
        jobs
    }
}

impl Relay {
    async fn run(&self) -> Result<(), Failure> {
        let partitions = timeout(PATIENCE, self.connect()).await??;
        let chain = Mutex::new(Chain { last: self.meta.consumed().await?, early: HashMap::new() });
        let reading = partitions.iter().map(|(partition, offset)| self.read(partition, *offset, &chain));
        tokio::try_join!(self.send(&partitions, &chain), try_join_all(reading)).map(drop)
    }

    /// Each partition, with the offset at its end.
    async fn connect(&self) -> Result<Vec<(PartitionClient, i64)>, Failure> {
        let client = ClientBuilder::new(self.brokers.clone()).client_id("artel").build().await?;
        let find = async || {
            client.list_topics().await.map(|topics| topics.into_iter().find(|topic| topic.name == TOPIC))
        };
        if find().await?.is_none() {
            client
                .controller_client()?
                .create_topic(TOPIC, PARTITIONS, REPLICAS, PATIENCE.as_millis() as i32)
                .await?;
        }
        let topic =
            find().await?.filter(|topic| !topic.partitions.is_empty()).ok_or("the topic is not ready")?;
        let open = async |number: i32| {
            // A broker answers a connection's requests in turn, so a fetch that waits needs one of its own.
            let client = ClientBuilder::new(self.brokers.clone()).client_id("artel").build().await?;
            let partition = client.partition_client(TOPIC, number, UnknownTopicHandling::Retry).await?;
            partition.get_offset(OffsetAt::Latest).await.map(|offset| (partition, offset))
        };
        Ok(try_join_all(topic.partitions.into_iter().map(open)).await?)
    }

    async fn send(&self, partitions: &[(PartitionClient, i64)], chain: &Mutex<Chain>) -> Result<(), Failure> {
        let last = || chain.lock().unwrap_or_else(PoisonError::into_inner).last;
        loop {
            let (mut news, consumed) = (self.gate.news(), self.meta.consumed().await?);
            self.delivered.events().retain(|&counter, _| counter > consumed);
            let (mut previous, is_full) = (last(), self.delivered.events().len() >= MOST_DELIVERED);
            let events =
                if is_full { Vec::new() } else { self.meta.events_after(previous, EVENTS_PER_STEP).await? };
            if events.is_empty() {
                let _ = timeout(PAUSE, news.recv()).await;
            }
            let mut records = BTreeMap::<usize, Vec<Record>>::new();
            for event in events {
                let partition = crc32fast::hash(event.file.as_bytes()) as usize % partitions.len();
                records
                    .entry(partition)
                    .or_default()
                    .push(record(std::mem::replace(&mut previous, event.counter), event));
            }
            let round_trip = async {
                let produce = |(number, records): (usize, _)| {
                    partitions[number].0.produce(records, Compression::NoCompression)
                };
                try_join_all(records.into_iter().map(produce)).await?;
                loop {
                    let arrival = self.arrived.notified();
                    if last() >= previous {
                        return Ok::<_, Failure>(());
                    }
                    arrival.await;
                }
            };
            timeout(PATIENCE, round_trip).await??;
        }
    }

    async fn read(
        &self,
        partition: &PartitionClient,
        mut offset: i64,
        chain: &Mutex<Chain>,
    ) -> Result<(), Failure> {
        loop {
            let (records, _) =
                timeout(PATIENCE, partition.fetch_records(offset, 1..FETCH_BYTES, FETCH_WAIT_MS)).await??;
            let mut chain = chain.lock().unwrap_or_else(PoisonError::into_inner);
            for found in records {
                offset = offset.max(found.offset + 1);
                let event = event_in(found.record).filter(|(previous, _)| *previous >= chain.last);
                chain.early.extend(event);
            }
            let Chain { last, early } = &mut *chain;
            while let Some(event) = early.remove(last) {
                *last = event.counter;
                self.delivered.events().insert(event.counter, event);
                self.arrived.notify_waiters();
            }
        }
    }
}

fn record(previous: i64, event: LoggedEvent) -> Record {
    let header = |(name, counter): (&str, i64)| (name.to_owned(), counter.to_string().into_bytes());
    Record {
        key: Some(event.file.into()),
        value: Some(event.body.into()),
        headers: [("counter", event.counter), ("previous", previous)].map(header).into(),
        timestamp: DateTime::from_timestamp_millis(event.at.0).unwrap_or_default(),
    }
}

/// `None` for a record that is not Artel's.
fn event_in(Record { key, value, headers, timestamp }: Record) -> Option<(i64, LoggedEvent)> {
    let number = |name: &str| str::from_utf8(headers.get(name)?).ok()?.parse().ok();
    let (file, body) = (String::from_utf8(key?).ok()?, String::from_utf8(value?).ok()?);
    Some((
        number("previous")?,
        LoggedEvent { counter: number("counter")?, file, body, at: Time(timestamp.timestamp_millis()) },
    ))
}
