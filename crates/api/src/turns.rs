//! Bounds how much of one kind of work runs at once, and how much waits.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use artel_meta::Caller;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::problem::{Problem, Result};

pub struct Turns {
    what: &'static str,
    admitted: Arc<Semaphore>,
    running: Arc<Semaphore>,
    limit: usize,
    /// By person.
    shares: Mutex<HashMap<String, Weak<Semaphore>>>,
    share: usize,
}

/// The turn ends when this is dropped.
pub struct Turn {
    _permits: Vec<OwnedSemaphorePermit>,
}

impl Turns {
    pub fn new(what: &'static str, running: usize, waiting: usize) -> Turns {
        let limit = running + waiting;
        Turns {
            what,
            admitted: Arc::new(Semaphore::new(limit)),
            running: Arc::new(Semaphore::new(running)),
            limit,
            shares: Mutex::default(),
            share: running.div_ceil(2),
        }
    }

    pub async fn take(&self) -> Result<Turn> {
        self.wait(None).await
    }

    /// For work that goes at its client's pace. One person gets at most half of the turns.
    pub async fn take_as(&self, caller: &Caller) -> Result<Turn> {
        self.wait(Some(self.share_of(&caller.person.id))).await
    }

    fn share_of(&self, person: &str) -> Arc<Semaphore> {
        let mut shares = self.shares.lock().unwrap_or_else(PoisonError::into_inner);
        shares.retain(|_, share| share.strong_count() > 0);
        let share = shares
            .get(person)
            .and_then(Weak::upgrade)
            .unwrap_or_else(|| Arc::new(Semaphore::new(self.share)));
        shares.insert(person.into(), Arc::downgrade(&share));
        share
    }

    async fn wait(&self, share: Option<Arc<Semaphore>>) -> Result<Turn> {
        let busy = || {
            Problem::unavailable(
                "busy",
                format!("the server is at its limit of {} {}", self.limit, self.what),
            )
        };
        let mut permits = vec![self.admitted.clone().try_acquire_owned().map_err(|_| busy())?];
        for turns in share.into_iter().chain([self.running.clone()]) {
            permits.push(turns.acquire_owned().await.map_err(|_| busy())?);
        }
        Ok(Turn { _permits: permits })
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

    #[tokio::test]
    async fn one_person_leaves_turns_for_the_others() {
        let turns = Turns::new("jobs", 2, 9);
        let take = |person| Box::pin(turns.wait(Some(turns.share_of(person))));
        let _first = take("slow").await.unwrap();
        let mut second = take("slow");
        assert!(poll!(&mut second).is_pending());
        assert!(take("other").now_or_never().unwrap().is_ok());
    }
}
