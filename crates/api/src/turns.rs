//! Bounds how much of one kind of work runs at once, and how much waits.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::problem::{Problem, Result};

pub struct Turns {
    what: &'static str,
    admitted: Arc<Semaphore>,
    running: Arc<Semaphore>,
    limit: usize,
}

/// The turn ends when this is dropped.
pub struct Turn {
    _permits: [OwnedSemaphorePermit; 2],
}

impl Turns {
    pub fn new(what: &'static str, running: usize, waiting: usize) -> Turns {
        let limit = running + waiting;
        Turns {
            what,
            admitted: Arc::new(Semaphore::new(limit)),
            running: Arc::new(Semaphore::new(running)),
            limit,
        }
    }

    pub async fn take(&self) -> Result<Turn> {
        let busy = || {
            Problem::unavailable(
                "busy",
                format!("the server is at its limit of {} {}", self.limit, self.what),
            )
        };
        let admitted = self.admitted.clone().try_acquire_owned().map_err(|_| busy())?;
        Ok(Turn { _permits: [admitted, self.running.clone().acquire_owned().await.map_err(|_| busy())?] })
    }
}

#[cfg(test)]
mod tests {
    use futures_util::{FutureExt, poll};

    use super::*;

    #[tokio::test]
    async fn work_runs_then_waits_then_is_refused() {
        let turns = Turns::new("jobs", 1, 1);
        let first = turns.take().await.unwrap();
        let mut second = Box::pin(turns.take());
        assert!(poll!(&mut second).is_pending());
        assert!(turns.take().now_or_never().unwrap().is_err());
        drop(first);
        assert!(second.await.is_ok());
    }
}
