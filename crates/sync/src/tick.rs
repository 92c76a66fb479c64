//! The beat on which presence and a crowd's changes go out. Where owner and relay share a clock, both then
//! reach a socket in one write.

const TICK_MS: u64 = 50;
const WRITE_LEAD_MS: u64 = 15;

pub(crate) fn next_tick(now_ms: u64) -> u64 {
    (now_ms + 1).next_multiple_of(TICK_MS)
}

/// When a crowd's changes are next written: in time to be saved by the tick that will carry them.
pub(crate) fn next_write(now_ms: u64) -> u64 {
    next_tick(now_ms + WRITE_LEAD_MS) - WRITE_LEAD_MS
}
