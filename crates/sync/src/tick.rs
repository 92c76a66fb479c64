//! The beat on which presence and a crowd's changes go out. Where owner and relay share a clock, both then
//! reach a socket in one write.

const TICK_MS: u64 = 50;

pub(crate) fn next_tick(now_ms: u64) -> u64 {
    (now_ms + 1).next_multiple_of(TICK_MS)
}
