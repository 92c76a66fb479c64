//! A lock across the nodes of a cluster, which a node that dies gives up by not renewing it.

use std::time::Duration;

use tokio::{
    sync::oneshot,
    time::{sleep, timeout},
};

use crate::{Meta, Time, db::Result, new_id};

const HOLD_TIME: Duration = Duration::from_secs(15);
const RENEW_EVERY: Duration = Duration::from_secs(3);
const ASK_EVERY: Duration = Duration::from_millis(100);

/// Dropping it lets go.
pub struct Hold {
    _kept: oneshot::Sender<()>,
}

impl Meta {
    /// Waits for whoever holds the same name.
    pub async fn hold(&self, name: String) -> Result<Hold> {
        let (meta, holder) = (self.clone(), new_id());
        while !meta.take_hold(&name, &holder).await? {
            sleep(ASK_EVERY).await;
        }
        let (kept, mut dropped) = oneshot::channel();
        tokio::spawn(async move {
            // After a failure of either, it runs out.
            while timeout(RENEW_EVERY, &mut dropped).await.is_err() {
                let _ = meta.take_hold(&name, &holder).await;
            }
            let _ = meta.let_go(&name, &holder).await;
        });
        Ok(Hold { _kept: kept })
    }

    async fn take_hold(&self, name: &str, holder: &str) -> Result<bool> {
        let mut tx = self.begin().await?;
        let take = sql!(
            "INSERT INTO holds VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET holder = $2, expires_at = $3
             WHERE holds.holder = $2 OR holds.expires_at < $4",
            name,
            holder,
            Time::after(HOLD_TIME).0,
            Time::now().0,
        );
        let is_taken = take.execute(tx.db()).await?.rows_affected() > 0;
        tx.commit().await.map(|()| is_taken)
    }

    async fn let_go(&self, name: &str, holder: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!("DELETE FROM holds WHERE name = $1 AND holder = $2", name, holder).execute(tx.db()).await?;
        tx.commit().await
    }
}
