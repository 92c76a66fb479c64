//! Work that follows from events or from time passing: the inbox, mail, thumbnails, automatic versions,
//! the search index and retention.

mod history;
#[cfg(feature = "cluster")]
mod kafka;
mod mail;
mod thumbnails;

use std::{sync::Arc, time::Duration};

use artel_meta::{Error, Gate, Letter, Meta, Notice, NotificationKind};
pub use history::{History, Periods};
pub use mail::{MailError, Mailer};
use prometheus_client::{
    metrics::{counter::Counter, family::Family},
    registry::Registry,
};
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// How long a job waits when no news wakes it, and after it has failed.
const PAUSE: Duration = Duration::from_secs(2);
const SWEEP_EVERY: Duration = Duration::from_secs(600);

type ByJob = Family<[(&'static str, &'static str); 1], Counter>;

/// They outlast the jobs, which in a cluster come and go.
#[derive(Clone, Default)]
pub struct Metrics {
    steps: ByJob,
    failures: ByJob,
}

impl Metrics {
    pub fn new(registry: &mut Registry) -> Metrics {
        let metrics = Metrics::default();
        registry.register("job_steps", "Steps in which a job found work", metrics.steps.clone());
        registry.register("job_failures", "Steps that failed, and are tried again", metrics.failures.clone());
        metrics
    }
}

#[derive(Clone)]
pub struct Setup {
    pub history: History,
    pub gate: Gate,
    pub mailer: Option<Mailer>,
    /// Where the links in mail lead.
    pub public_url: String,
    pub metrics: Metrics,
}

pub struct Jobs {
    stop: CancellationToken,
    tasks: TaskTracker,
    gate: Gate,
    /// Events have come back from the broker.
    delivered: Arc<Notify>,
    metrics: Metrics,
}

impl Jobs {
    /// Only one node of a cluster may run them.
    pub fn start(Setup { history, gate, mailer, public_url, metrics }: Setup) -> Jobs {
        let (stop, tasks, delivered) = Default::default();
        let (jobs, meta) = (Jobs { stop, tasks, gate, delivered, metrics }, &history.meta);
        let links = mailer.is_some().then_some(public_url);
        jobs.repeat("inbox", {
            let meta = meta.clone();
            move || fill_inboxes(meta.clone(), links.clone())
        });
        if let Some(mailer) = mailer {
            let meta = meta.clone();
            jobs.repeat("mail", move || mailer.clone().send_next(meta.clone()));
        }
        jobs.tasks.spawn(jobs.stop.clone().run_until_cancelled_owned(sweep(meta.clone())));
        jobs.draw_thumbnails(meta.clone(), history.files.clone());
        jobs.keep_history(history);
        jobs
    }

    /// Runs `step` for as long as it finds work, then waits for news. A step is never cut short,
    /// so that a letter that went out is not sent again after a restart.
    fn repeat<F>(&self, job: &'static str, step: impl Fn() -> F + Send + 'static)
    where
        F: Future<Output = Result<bool, Error>> + Send,
    {
        let (stop, gate, delivered) = (self.stop.clone(), self.gate.clone(), self.delivered.clone());
        let [steps, failures] = [&self.metrics.steps, &self.metrics.failures]
            .map(|family| family.get_or_create(&[("job", job)]).clone());
        self.tasks.spawn(async move {
            while !stop.is_cancelled() {
                let (mut news, delivery) = (gate.news(), delivered.notified());
                match step().await {
                    Ok(true) => _ = steps.inc(),
                    Ok(false) => tokio::select! {
                        _ = timeout(PAUSE, news.recv()) => {}
                        () = delivery => {}
                        () = stop.cancelled() => {}
                    },
                    Err(error) => {
                        failures.inc();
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
