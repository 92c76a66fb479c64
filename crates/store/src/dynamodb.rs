//! The journal in a DynamoDB table. A file's item 0 is its head, and each other item is a row, under its
//! last seq. A row is written in one transaction with the condition on the head.

use std::{collections::HashMap, time::Duration};

use artel_document::Damaged;
use artel_protocol::Entry;
use async_trait::async_trait;
use aws_config::{BehaviorVersion, timeout::TimeoutConfig};
use aws_sdk_dynamodb::{
    Client,
    client::Waiters,
    config::Credentials,
    operation::{query::builders::QueryFluentBuilder, transact_write_items::TransactWriteItemsError},
    types::{
        AttributeDefinition, AttributeValue, BillingMode, KeySchemaElement, KeyType, Put, ReturnValue,
        ScalarAttributeType, TransactWriteItem, Update,
    },
};
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use futures_util::{StreamExt, TryStreamExt, stream};
use prost::Message;

use crate::{
    Aws, Error, Journal,
    rows::{Reading, Row, no_journal},
};

/// An item holds 400 KB, with its names and keys. One entry is at most 256 KB.
const ROW_BYTES: usize = 350_000;
const HEAD: u64 = 0;
const PARALLEL_DELETES: usize = 16;
/// For a call with the SDK's own retries, which cover throttling.
const PATIENCE: Duration = Duration::from_secs(5);
/// A single write is refused while a transaction has its item, and a query may see one half done.
const TRANSACTION_TIME: Duration = Duration::from_millis(50);
const LOCK_TRIES: usize = 20;
const TABLE_PATIENCE: Duration = Duration::from_secs(120);

type Item = HashMap<String, AttributeValue>;

pub struct DynamoJournal {
    client: Client,
    table: String,
}

fn failed(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::failed("journal", cause)
}

fn number(value: impl ToString) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

fn key(file: &str, seq: u64) -> Option<Item> {
    Some(Item::from([("file_id".into(), AttributeValue::S(file.into())), ("seq".into(), number(seq))]))
}

fn number_in(item: &Item, name: &str) -> Result<u64, Error> {
    let number = item.get(name).and_then(|value| value.as_n().ok()?.parse().ok());
    Ok(number.ok_or_else(|| Damaged(format!("a journal item has no {name}")))?)
}

impl DynamoJournal {
    /// Makes the table if need be.
    pub async fn open(table: &str, aws: Aws) -> Result<DynamoJournal, Error> {
        let http = aws_smithy_http_client::Builder::new().tls_provider(Provider::Rustls(CryptoMode::Ring));
        let timeouts = TimeoutConfig::builder().operation_timeout(PATIENCE).build();
        let mut settings = aws_config::defaults(BehaviorVersion::latest());
        if let Aws::Given { endpoint, key } = aws {
            let credentials = Credentials::new(&key, &key, None, None, "given");
            settings = settings.endpoint_url(endpoint).region("us-east-1").credentials_provider(credentials);
        }
        let settings = settings.http_client(http.build_https()).timeout_config(timeouts).load().await;
        let journal = DynamoJournal { client: Client::new(&settings), table: table.into() };
        match journal.client.describe_table().table_name(table).send().await {
            Err(error)
                if error.as_service_error().is_some_and(|error| error.is_resource_not_found_exception()) =>
            {
                journal.create_table().await?
            }
            described => drop(described.map_err(failed)?),
        }
        journal
            .client
            .wait_until_table_exists()
            .table_name(table)
            .wait(TABLE_PATIENCE)
            .await
            .map_err(failed)?;
        Ok(journal)
    }

    async fn create_table(&self) -> Result<(), Error> {
        let mut create =
            self.client.create_table().table_name(&self.table).billing_mode(BillingMode::PayPerRequest);
        for (name, kind, role) in [
            ("file_id", ScalarAttributeType::S, KeyType::Hash),
            ("seq", ScalarAttributeType::N, KeyType::Range),
        ] {
            let attribute = AttributeDefinition::builder().attribute_name(name).attribute_type(kind).build();
            let key = KeySchemaElement::builder().attribute_name(name).key_type(role).build();
            create =
                create.attribute_definitions(attribute.map_err(failed)?).key_schema(key.map_err(failed)?);
        }
        match create.send().await {
            // Another node has been quicker.
            Err(error)
                if error.as_service_error().is_some_and(|error| error.is_resource_in_use_exception()) =>
            {
                Ok(())
            }
            created => created.map(drop).map_err(failed),
        }
    }

    /// The lock and the last seq.
    async fn read_head(&self, file: &str) -> Result<Option<(u64, u64)>, Error> {
        let get =
            self.client.get_item().table_name(&self.table).set_key(key(file, HEAD)).consistent_read(true);
        let head = get.send().await.map_err(failed)?.item;
        head.map(|head| Ok((number_in(&head, "lock_id")?, number_in(&head, "last_seq")?))).transpose()
    }

    async fn check(&self, file: &str, lock: u64, holds: u64) -> Result<(), Error> {
        let head = self.read_head(file).await?;
        head.filter(|head| head.0 == lock && head.1 >= holds).map(drop).ok_or(Error::Fenced)
    }

    async fn put_row(&self, file: &str, lock: u64, entries: Vec<Entry>) -> Result<(), Error> {
        let before = entries.first().map_or(0, |entry| entry.seq.saturating_sub(1));
        let Row { last_seq, crc, content } = Row::of(entries);
        let head = Update::builder()
            .table_name(&self.table)
            .set_key(key(file, HEAD))
            .update_expression("SET last_seq = :last")
            .condition_expression("lock_id = :lock AND last_seq >= :before AND last_seq < :last")
            .expression_attribute_values(":lock", number(lock))
            .expression_attribute_values(":before", number(before))
            .expression_attribute_values(":last", number(last_seq));
        let row = Put::builder()
            .table_name(&self.table)
            .set_item(key(file, last_seq))
            .item("crc", number(crc))
            .item("entries", AttributeValue::B(content.into()));
        let write = self
            .client
            .transact_write_items()
            .transact_items(TransactWriteItem::builder().update(head.build().map_err(failed)?).build())
            .transact_items(TransactWriteItem::builder().put(row.build().map_err(failed)?).build());
        let Err(error) = write.send().await else { return Ok(()) };
        // A conflict or throttling cancels a transaction too, and says nothing about the lock.
        if let Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) =
            error.as_service_error()
            && cancelled
                .cancellation_reasons()
                .iter()
                .any(|reason| reason.code() == Some("ConditionalCheckFailed"))
        {
            return self.check(file, lock, last_seq).await;
        }
        Err(failed(error))
    }

    fn rows(&self, file: &str, first: u64, last: u64) -> QueryFluentBuilder {
        self.client
            .query()
            .table_name(&self.table)
            .consistent_read(true)
            .key_condition_expression("file_id = :file AND seq BETWEEN :first AND :last")
            .expression_attribute_values(":file", AttributeValue::S(file.into()))
            .expression_attribute_values(":first", number(first))
            .expression_attribute_values(":last", number(last))
    }

    async fn read_rows(
        &self,
        file: &str,
        after: u64,
        through: u64,
        bytes: usize,
    ) -> Result<Vec<Entry>, Error> {
        let mut items = self.rows(file, after + 1, u64::MAX).into_paginator().items().send();
        let mut reading = Reading::new(after, through, bytes);
        while let Some(mut item) = items.try_next().await.map_err(failed)? {
            let Some(AttributeValue::B(content)) = item.remove("entries") else {
                return Err(Damaged("a journal item has no entries".into()).into());
            };
            if !reading.take(number_in(&item, "crc")? as i64, content.into_inner())? {
                break;
            }
        }
        Ok(reading.found)
    }

    async fn delete(&self, file: &str, seq: u64) -> Result<(), Error> {
        let delete = self.client.delete_item().table_name(&self.table).set_key(key(file, seq));
        delete.send().await.map(drop).map_err(failed)
    }
}

#[async_trait]
impl Journal for DynamoJournal {
    async fn create(&self, file: &str, after: u64) -> Result<(), Error> {
        let update = self
            .client
            .update_item()
            .table_name(&self.table)
            .set_key(key(file, HEAD))
            .update_expression(
                "SET lock_id = if_not_exists(lock_id, :none), last_seq = if_not_exists(last_seq, :after)",
            )
            .expression_attribute_values(":none", number(0))
            .expression_attribute_values(":after", number(after));
        update.send().await.map(drop).map_err(failed)
    }

    async fn lock(&self, file: &str, lock: u64) -> Result<u64, Error> {
        let update = self
            .client
            .update_item()
            .table_name(&self.table)
            .set_key(key(file, HEAD))
            .update_expression("SET lock_id = :lock")
            .condition_expression("attribute_exists(lock_id)")
            .expression_attribute_values(":lock", number(lock))
            .return_values(ReturnValue::AllNew);
        let mut locked = update.clone().send().await;
        for _ in 1..LOCK_TRIES {
            let refusal = locked.as_ref().err().and_then(|error| error.as_service_error());
            if !refusal.is_some_and(|error| error.is_transaction_conflict_exception()) {
                break;
            }
            tokio::time::sleep(TRANSACTION_TIME).await;
            locked = update.clone().send().await;
        }
        match locked {
            Ok(updated) => number_in(&updated.attributes.unwrap_or_default(), "last_seq"),
            Err(error)
                if error
                    .as_service_error()
                    .is_some_and(|error| error.is_conditional_check_failed_exception()) =>
            {
                Err(no_journal())
            }
            Err(error) => Err(failed(error)),
        }
    }

    async fn append(&self, file: &str, lock: u64, entries: Vec<Entry>) -> Result<(), Error> {
        if entries.is_empty() {
            return self.check(file, lock, 0).await;
        }
        let (mut row, mut bytes) = (Vec::new(), 0);
        for entry in entries {
            let size = entry.encoded_len() + 4;
            if bytes + size > ROW_BYTES && !row.is_empty() {
                self.put_row(file, lock, std::mem::take(&mut row)).await?;
                bytes = 0;
            }
            bytes += size;
            row.push(entry);
        }
        self.put_row(file, lock, row).await
    }

    async fn head(&self, file: &str) -> Result<u64, Error> {
        self.read_head(file).await?.map(|(_, seq)| seq).ok_or_else(no_journal)
    }

    async fn read(&self, file: &str, after: u64, through: u64, bytes: usize) -> Result<Vec<Entry>, Error> {
        let found = self.read_rows(file, after, through, bytes).await?;
        if !found.is_empty() || after >= through {
            return Ok(found);
        }
        tokio::time::sleep(TRANSACTION_TIME).await;
        self.read_rows(file, after, through, bytes).await
    }

    async fn trim(&self, file: &str, through: u64) -> Result<(), Error> {
        if through == HEAD {
            return Ok(());
        }
        let mut pages =
            self.rows(file, HEAD + 1, through).projection_expression("seq").into_paginator().send();
        while let Some(page) = pages.try_next().await.map_err(failed)? {
            let delete = |item: Item| async move { self.delete(file, number_in(&item, "seq")?).await };
            let deletes = stream::iter(page.items.unwrap_or_default()).map(delete);
            deletes.buffered(PARALLEL_DELETES).try_collect::<()>().await?;
        }
        Ok(())
    }

    async fn remove(&self, file: &str) -> Result<(), Error> {
        // The head goes first, so that no append can follow the rest.
        self.delete(file, HEAD).await?;
        self.trim(file, u64::MAX).await
    }
}
