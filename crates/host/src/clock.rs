//! One clock for all owners and relays, so that their ticks fall together.

use std::{sync::LazyLock, time::Duration};

use tokio::time::Instant;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

pub(crate) fn now_ms() -> u64 {
    START.elapsed().as_millis() as u64
}

pub(crate) fn instant_at(ms: u64) -> Instant {
    *START + Duration::from_millis(ms)
}
