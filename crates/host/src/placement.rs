//! What a host in a cluster does before it takes a file, and as it gives one up.

use std::{sync::PoisonError, time::Duration};

use artel_document::Id;
use async_trait::async_trait;
use tokio::sync::oneshot;

use crate::{Error, Host, loading::Loaded, task::Input};

/// A file that has not been handed over by then is dropped again.
const STANDBY_TIME: Duration = Duration::from_secs(30);

#[async_trait]
pub trait Placement: Send + Sync {
    /// `None` if the file is not this host's to take.
    async fn claim(&self, file: &str) -> Option<Box<dyn Tenure>>;
}

#[async_trait]
pub trait Tenure: Send + Sync {
    /// Ends if the cluster takes this host for dead.
    async fn lost(&self);

    async fn release(self: Box<Self>, successor: Option<&str>);
}

impl Host {
    pub fn open_files(&self) -> Vec<String> {
        self.0.inboxes().keys().cloned().collect()
    }

    /// The pages that the file's owner has decoded. `None` if nobody has the file open.
    pub async fn pages_in_use(&self, file: &str) -> Option<Vec<Id>> {
        let (reply, pages) = oneshot::channel();
        self.0.inboxes().get(file)?.send(Input::NamePages(reply)).ok()?;
        pages.await.ok()
    }

    /// Loads a file that another host still owns, so that taking it over is quick.
    pub async fn stand_by(&self, file: &str, pages: Vec<Id>) -> Result<(), Error> {
        let loaded = self.0.files.load(file, pages.into_iter().collect()).await;
        self.swap_standby(
            file,
            Some(loaded.inspect_err(|error| self.0.report(file, "cannot stand by for a file", error))?),
        );
        let (host, file) = (self.clone(), file.to_owned());
        tokio::spawn(async move {
            tokio::time::sleep(STANDBY_TIME).await;
            host.swap_standby(&file, None);
        });
        Ok(())
    }

    pub(crate) fn swap_standby(&self, file: &str, loaded: Option<Loaded>) -> Option<Loaded> {
        let mut standbys = self.0.standbys.lock().unwrap_or_else(PoisonError::into_inner);
        match loaded {
            Some(loaded) => standbys.insert(file.into(), loaded),
            None => standbys.remove(file),
        }
    }

    /// Saves what has been sequenced, passes the file on, and tells the gateways.
    pub async fn hand_over(&self, file: &str, successor: Option<String>) {
        let Some(inbox) = self.0.inboxes().get(file).cloned() else { return };
        let _ = inbox.send(Input::HandOver(successor));
        inbox.closed().await;
    }
}
