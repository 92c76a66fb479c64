//! Work that follows from events or from time passing: the inbox, mail and sweeping.

mod history;
mod mail;
mod thumbnails;

use std::time::Duration;

use artel_meta::{Error, Gate, Letter, Meta, Notice, NotificationKind};
pub use history::{History, Periods};
pub use mail::{MailError, Mailer};
use tokio::time::{sleep, timeout};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// How long a job waits when no news wakes it, and after it has failed.
const PAUSE: Duration = Duration::from_secs(2);
const SWEEP_EVERY: Duration = Duration::from_secs(600);

pub struct Jobs {
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl Jobs {
    /// `public_url` is where the links in mail lead.
    pub fn start(meta: &Meta, gate: &Gate, mailer: Option<Mailer>, public_url: String) -> Jobs {
        let jobs = Jobs { stop: CancellationToken::new(), tasks: TaskTracker::new() };
        let links = mailer.is_some().then_some(public_url);
        jobs.repeat("inbox", gate, {
            let meta = meta.clone();
            move || fill_inboxes(meta.clone(), links.clone())
        });
        if let Some(mailer) = mailer {
            let meta = meta.clone();
            jobs.repeat("mail", gate, move || mailer.clone().send_next(meta.clone()));
        }
        jobs.tasks.spawn(jobs.stop.clone().run_until_cancelled_owned(sweep(meta.clone())));
        jobs
    }

    /// Runs `step` for as long as it finds work, then waits for news. A step is never cut short,
    /// so that a letter that went out is not sent again after a restart.
    fn repeat<F>(&self, job: &'static str, gate: &Gate, step: impl Fn() -> F + Send + 'static)
    where
        F: Future<Output = Result<bool, Error>> + Send,
    {
        let (stop, gate) = (self.stop.clone(), gate.clone());
        self.tasks.spawn(async move {
            while !stop.is_cancelled() {
                let mut news = gate.news();
                match step().await {
                    Ok(true) => {}
                    Ok(false) => drop(stop.run_until_cancelled(timeout(PAUSE, news.recv())).await),
                    Err(error) => {
                        tracing::error!(job, %error, "a job failed, and will be tried again");
                        stop.run_until_cancelled(sleep(PAUSE)).await;
                    }
                }
            }
        });
    }

    /// Gives the steps under way a moment to end. What is left is done after the next start.
    pub async fn shutdown(&self) {
        self.stop.cancel();
        self.tasks.close();
        let _ = timeout(PAUSE, self.tasks.wait()).await;
    }
}

async fn fill_inboxes(meta: Meta, public_url: Option<String>) -> Result<bool, Error> {
    meta.fill_inboxes(&|notice| public_url.as_deref().map(|url| letter(&notice, url))).await
}

fn letter(notice: &Notice<'_>, public_url: &str) -> Letter {
    let Notice { author, file_name, file, thread, .. } = notice;
    let what = match notice.kind {
        NotificationKind::Mention => "mentioned you",
        NotificationKind::Reply => "replied",
    };
    let subject = mail::one_line(&format!("{author} {what} in {file_name}"));
    // Quoted, so that no line of a comment can pass for one of ours.
    let quote: String = notice.body.lines().map(|line| format!("> {}\n", mail::one_line(line))).collect();
    Letter { body: format!("{subject}:\n\n{quote}\n{public_url}/files/{file}?thread={thread}\n"), subject }
}

async fn sweep(meta: Meta) {
    loop {
        sleep(SWEEP_EVERY).await;
        if let Err(error) = meta.sweep().await {
            tracing::error!(%error, "old metadata could not be swept");
        }
    }
}
