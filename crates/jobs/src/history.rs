//! Automatic versions, the search index, and retention. Every step takes the time as an argument.

use std::time::Duration;

use artel_host::Files;
use artel_meta::{Chore, Error, Meta, Time};

use crate::Jobs;

const DAY: Duration = Duration::from_secs(24 * 3600);
const EXPIRE_EVERY: Duration = Duration::from_secs(3600);
/// A file's blobs are looked through at least this many times in one period of grace.
const PASSES: u32 = 4;

#[derive(Debug, Clone, Copy)]
pub struct Periods {
    /// From a checkpoint that no version holds to the automatic version, and between those while editing goes on.
    pub version: Duration,
    /// How long a checkpoint stays once it is superseded.
    pub checkpoints: Duration,
    /// How long a blob stays once it is neither needed nor written.
    pub unused_blobs: Duration,
    pub trash: Duration,
}

impl Default for Periods {
    fn default() -> Periods {
        Periods {
            version: Duration::from_secs(1800),
            checkpoints: 7 * DAY,
            unused_blobs: 30 * DAY,
            trash: 30 * DAY,
        }
    }
}

#[derive(Clone)]
pub struct History {
    pub meta: Meta,
    pub files: Files,
    pub periods: Periods,
}

impl Jobs {
    pub(crate) fn keep_history(&self, history: History) {
        for chore in [Chore::Version, Chore::Search, Chore::Collect] {
            let history = history.clone();
            self.repeat(chore.name(), move || {
                let history = history.clone();
                async move { history.step(chore, Time::now()).await }
            });
        }
        self.tasks.spawn(self.stop.clone().run_until_cancelled_owned(async move {
            loop {
                if let Err(error) = history.expire(Time::now()).await {
                    tracing::error!(%error, "old checkpoints and the trash could not be cleared");
                }
                tokio::time::sleep(EXPIRE_EVERY).await;
            }
        }));
    }
}

impl History {
    /// Takes in events, and does the chore for one file. Returns false if there was nothing to do.
    /// Doing a chore twice does no harm, so a crash needs no repair.
    pub async fn step(&self, chore: Chore, now: Time) -> Result<bool, Error> {
        let delay = match chore {
            Chore::Version => self.periods.version,
            Chore::Search => Duration::ZERO,
            Chore::Collect => {
                self.meta.release_claims().await?;
                // No checkpoint may come and go unseen.
                (self.periods.unused_blobs / PASSES).min(self.periods.checkpoints)
            }
        };
        let had_events = self.meta.plan_chores(chore, delay).await?;
        let Some((file, failures)) = self.meta.due_chore(chore, now).await? else { return Ok(had_events) };
        let exists = self.meta.file_name(&file).await?.is_some();
        let again = match chore {
            Chore::Search => self.files.index_for_search(&file).await.map(|done| !done),
            _ if !exists => Ok(false),
            Chore::Version => self.files.take_automatic_version(&file, now).await,
            Chore::Collect => self.files.collect(&file, now, self.periods.unused_blobs).await.map(|_| true),
        };
        match again {
            Ok(again) => self.meta.finish_chore(chore, &file, again.then(|| now.plus(delay))).await?,
            Err(error) => {
                let cause = std::error::Error::source(&error).map(ToString::to_string);
                tracing::error!(job = chore.name(), file, %error, cause, "a job failed for one file");
                self.meta.put_off_chore(chore, &file, failures, now).await?;
            }
        }
        Ok(true)
    }

    /// Drops superseded checkpoints, empties the trash, and removes what a crash has left of files.
    pub async fn expire(&self, now: Time) -> Result<(), Error> {
        while self.meta.expire_checkpoints(now.minus(self.periods.checkpoints)).await? {}
        for file in self.meta.trashed_before(now.minus(self.periods.trash)).await? {
            match self.meta.delete_file(&file).await {
                Ok(()) => self.purge(&file).await?,
                // Someone has just taken it out of the trash.
                Err(Error::Conflict { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        for file in self.meta.abandoned_before(now.minus(DAY)).await? {
            self.purge(&file).await?;
        }
        Ok(())
    }

    /// While a file has checkpoints, it is found again as abandoned.
    async fn purge(&self, file: &str) -> Result<(), Error> {
        match self.files.purge(file).await {
            Ok(()) => self.meta.forget_checkpoints(file).await?,
            Err(error) => tracing::warn!(file, %error, "cannot remove a file's content"),
        }
        Ok(())
    }
}
