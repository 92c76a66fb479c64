//! How a host comes by a file, and how it passes it on.

use std::{io, time::Duration};

use artel_host::{Host, Placement, Tenure};
use artel_protocol::{Down, Id, Standby, Up, up};
use artel_router::{Claim, Role, Router};
use async_trait::async_trait;
use futures_util::{StreamExt, stream};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

use crate::{Tls, wire::wire};

const PARALLEL_HANDOVERS: usize = 16;
/// After this, the file is handed over all the same.
const STANDBY_TIME: Duration = Duration::from_secs(20);
const RETRY_AFTER: Duration = Duration::from_secs(1);

pub struct Claims(pub Router);

struct Held(Router, Claim);

#[async_trait]
impl Placement for Claims {
    async fn claim(&self, file: &str) -> Option<Box<dyn Tenure>> {
        let claim = self.0.claim_file(file).await;
        let claim = claim.inspect_err(|error| tracing::warn!(file, %error, "cannot claim a file")).ok()??;
        tracing::debug!(file, epoch = claim.epoch, "claimed a file");
        Some(Box::new(Held(self.0.clone(), claim)))
    }
}

#[async_trait]
impl Tenure for Held {
    async fn lost(&self) {
        self.0.lost(self.1.lease).await;
    }

    async fn release(self: Box<Self>, successor: Option<&str>) {
        // A claim that stays only brings the file back to this host.
        if let Err(error) = self.0.release(self.1, successor).await {
            tracing::warn!(%error, "cannot release a file");
        }
    }
}

/// Each file's successor loads it while this host goes on serving it. Only then do edits pause.
pub async fn hand_over_files(host: &Host, router: &Router, tls: &Tls) {
    let own = &router.own().address.clone();
    let hand_over = |file: String| async move {
        let best = router.nodes().borrow().choose(Role::Owner, &file, |node| node.address != *own).cloned();
        let mut successor = None;
        if let (Some(node), Some(pages)) = (best, host.pages_in_use(&file).await) {
            if let Ok(Err(error)) =
                timeout(STANDBY_TIME, ask_to_stand_by(tls, &node.address, &file, pages)).await
            {
                // It works here, and would not there.
                tracing::warn!(file, node = node.address, %error, "cannot hand a file over yet");
                return sleep(RETRY_AFTER).await;
            }
            successor = Some(node.address);
        }
        host.hand_over(&file, successor).await;
    };
    loop {
        let files = host.open_files();
        if files.is_empty() {
            return;
        }
        stream::iter(files).for_each_concurrent(PARALLEL_HANDOVERS, hand_over).await;
    }
}

async fn ask_to_stand_by(tls: &Tls, address: &str, file: &str, pages: Vec<Id>) -> io::Result<()> {
    let (stream, (wire, pump), (answer, mut answers)) =
        (tls.connect(address).await?, wire(), mpsc::channel(1));
    wire.send(&Up { file: file.into(), kind: Some(up::Kind::Standby(Standby { pages })) });
    let receive = |down: Down| down.stands_by.into_iter().for_each(|is_ready| _ = answer.try_send(is_ready));
    tokio::select! {
        cause = pump.run(stream, receive) => Err(cause),
        Some(is_ready) = answers.recv() => if is_ready { Ok(()) } else { Err(io::Error::other("it cannot load the file")) },
    }
}
