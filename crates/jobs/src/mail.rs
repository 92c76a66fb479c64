//! Sends queued letters over SMTP, at least once each.

use std::time::Duration;

use artel_meta::{Error, Meta, QueuedLetter};
use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{Mailbox, header::ContentType},
};

const SEND_TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

#[derive(Debug, thiserror::Error)]
pub enum MailError {
    #[error("{0}")]
    Smtp(#[from] lettre::transport::smtp::Error),
    #[error("the mail address is not valid: {0}")]
    Address(#[from] lettre::address::AddressError),
    #[error("the letter cannot be written: {0}")]
    Message(#[from] lettre::error::Error),
    #[error("the mail server took too long")]
    Timeout,
}

impl MailError {
    /// Whether this letter can never be sent. A refused password (53x) is the operator's to mend.
    fn is_final(&self) -> bool {
        match self {
            MailError::Smtp(error) => {
                error.status().is_some_and(|code| (550..560).contains(&u16::from(code)))
            }
            MailError::Address(_) | MailError::Message(_) => true,
            MailError::Timeout => false,
        }
    }
}

#[derive(Clone)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    /// `server` is `host:port`, or an `smtp://` or `smtps://` URL.
    pub fn new(server: &str, from: &str) -> Result<Mailer, MailError> {
        let url = if server.contains("://") { server.to_owned() } else { format!("smtp://{server}") };
        Ok(Mailer {
            transport: AsyncSmtpTransport::<Tokio1Executor>::from_url(&url)?.build(),
            from: from.parse()?,
        })
    }

    /// Returns false if no letter was due.
    pub(crate) async fn send_next(self, meta: Meta) -> Result<bool, Error> {
        let Some(queued) = meta.claim_letter(2 * SEND_TIMEOUT).await? else { return Ok(false) };
        match self.send(&queued).await {
            Ok(()) => meta.delete_letter(&queued.id).await?,
            Err(error) if error.is_final() => {
                tracing::error!(%error, to = queued.email, "a letter was refused");
                meta.delete_letter(&queued.id).await?;
            }
            Err(error) => {
                let wait = Duration::from_secs(1 << queued.attempts.min(12)).min(LONGEST_WAIT);
                tracing::warn!(%error, ?wait, "a letter could not be sent, and will be tried again");
                meta.postpone_letter(&queued.id, wait).await?;
            }
        }
        Ok(true)
    }

    async fn send(&self, queued: &QueuedLetter) -> Result<(), MailError> {
        let message = Message::builder()
            .from(self.from.clone())
            .to(Mailbox::new(None, queued.email.parse()?))
            // The same on every attempt, so that a mail program can drop a second copy.
            .message_id(Some(format!("<{}@{}>", queued.id, self.from.email.domain())))
            .subject(one_line(&queued.letter.subject))
            .header(ContentType::TEXT_PLAIN)
            .body(queued.letter.body.clone())?;
        tokio::time::timeout(SEND_TIMEOUT, self.transport.send(message))
            .await
            .map_err(|_| MailError::Timeout)??;
        Ok(())
    }
}

pub(crate) fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}
