//! Ids, times, roles and pages of lists.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use utoipa::ToSchema;

/// The end of the year 9998, which can still be written as a date.
const LATEST_MS: i64 = 253_370_764_799_999;

fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// 24 hex digits that sort by age, so that an id is also a list's cursor. Ids are not secrets.
pub fn new_id() -> String {
    static LAST: AtomicU64 = AtomicU64::new(0);
    let micros = since_epoch().as_micros() as u64;
    LAST.fetch_max(micros, Ordering::Relaxed);
    format!("{:014x}{}", LAST.fetch_add(1, Ordering::Relaxed), hex::encode(rand::random::<[u8; 5]>()))
}

/// 192 random bits, as text that is safe in a URL, a header and a cookie.
pub fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

/// An RFC 3339 time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Time(pub i64);

impl Time {
    pub fn now() -> Time {
        Time(since_epoch().as_millis() as i64)
    }

    pub fn from_unix_ms(ms: i64) -> Time {
        Time(ms.clamp(0, LATEST_MS))
    }

    pub fn unix_ms(self) -> i64 {
        self.0
    }

    pub fn plus(self, time: Duration) -> Time {
        Time(self.0.saturating_add(time.as_millis().try_into().unwrap_or(i64::MAX)))
    }

    pub fn minus(self, time: Duration) -> Time {
        Time(self.0.saturating_sub(time.as_millis().try_into().unwrap_or(i64::MAX)))
    }

    pub fn after(wait: Duration) -> Time {
        Time::now().plus(wait)
    }

    pub fn ago(age: Duration) -> Time {
        Time::now().minus(age)
    }

    /// Zero once it has passed.
    pub fn remaining(self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(Time::now().0).max(0) as u64)
    }

    /// The earlier of two deadlines, either of which may be never.
    pub(crate) fn sooner(a: Option<Time>, b: Option<Time>) -> Option<Time> {
        a.into_iter().chain(b).min()
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let time = jiff::Timestamp::from_millisecond(self.0).map_err(serde::ser::Error::custom)?;
        serializer.collect_str(&format_args!("{time:.3}"))
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Time, D::Error> {
        let time: jiff::Timestamp = String::deserialize(deserializer)?.parse().map_err(de::Error::custom)?;
        // The last second that can be parsed cannot be built again from milliseconds.
        jiff::Timestamp::from_millisecond(time.as_millisecond()).map_err(de::Error::custom)?;
        Ok(Time(time.as_millisecond()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    View,
    Comment,
    Edit,
}

impl Role {
    pub(crate) fn from_stored(role: i64) -> Role {
        match role {
            ..=0 => Role::View,
            1 => Role::Comment,
            2.. => Role::Edit,
        }
    }
}

impl From<Role> for artel_protocol::Role {
    fn from(role: Role) -> artel_protocol::Role {
        match role {
            Role::View => artel_protocol::Role::View,
            Role::Comment => artel_protocol::Role::Comment,
            Role::Edit => artel_protocol::Role::Edit,
        }
    }
}

/// Which part of a list is wanted.
#[derive(Debug, Clone)]
pub struct Paging {
    /// The `next` of the page before, or empty.
    pub after: String,
    pub limit: usize,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `after` for the next page. It is null on the last one.
    #[schema(required)]
    pub next: Option<String>,
}

impl Paging {
    /// One more than the limit, to learn whether another page follows.
    pub(crate) fn rows(&self) -> i64 {
        self.limit as i64 + 1
    }

    pub(crate) fn page<T>(
        &self,
        rows: impl IntoIterator<Item = T>,
        cursor: impl Fn(&T) -> String,
    ) -> Page<T> {
        let mut items: Vec<T> = rows.into_iter().collect();
        let more = items.len() > self.limit;
        items.truncate(self.limit);
        Page { next: items.last().filter(|_| more).map(cursor), items }
    }
}

impl<T> Page<T> {
    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(change).collect(), next: self.next }
    }
}
