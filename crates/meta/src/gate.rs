//! Signs tokens, and checks them against the feed of revocations without a database call.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, PoisonError, RwLock, Weak},
    time::Duration,
};

use artel_protocol::User;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use tokio::{sync::broadcast, time::Instant};

use crate::{Error, Meta, Role, Time, feed::Scope};

const POLL_EVERY: Duration = Duration::from_millis(250);
const STALE_AFTER: Duration = Duration::from_secs(5);
/// Polls that a listener may fall behind before it has to treat everything as stale.
const NEWS_QUEUE: usize = 256;
/// Longer than any token lasts, with room for a clock that is set back.
pub(crate) const REVOCATIONS_KEPT: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Denied {
    #[error("the token is not one of this server's")]
    Invalid,
    #[error("the token has expired")]
    Expired,
    #[error("access has changed since the token was made")]
    Revoked,
    #[error("the server cannot tell at present whether access has changed")]
    Stale,
}

/// What some access rests on, and how long it holds if none of that changes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Standing {
    /// Read no later than the access itself.
    counter: i64,
    scopes: Vec<String>,
    /// Unix milliseconds.
    until: Option<i64>,
}

impl Standing {
    pub(crate) fn new(counter: i64) -> Standing {
        Standing { counter, scopes: Vec::new(), until: None }
    }

    pub(crate) fn rest_on(&mut self, scope: Scope<'_>) {
        self.scopes.push(scope.to_string());
    }

    pub fn end_by(&mut self, deadline: Option<Time>) {
        self.until = Time::sooner(self.until(), deadline).map(|time| time.0);
    }

    pub fn until(&self) -> Option<Time> {
        self.until.map(Time)
    }
}

/// What a token lets a socket do.
#[derive(Debug, Clone)]
pub struct Pass {
    pub file: String,
    pub user: User,
    pub role: artel_protocol::Role,
    pub session: u32,
    standing: Standing,
}

#[derive(Serialize, Deserialize)]
struct TokenClaims {
    file: String,
    user: String,
    name: String,
    role: Role,
    session: u32,
    standing: Standing,
}

#[derive(Serialize, Deserialize)]
struct SignatureClaims {
    file: String,
    standing: Standing,
}

/// Each use has a key of its own, so that what is signed for one is worthless for another.
struct Signer {
    encoding: EncodingKey,
    decoding: DecodingKey,
    validation: Validation,
}

impl Signer {
    fn new(purpose: &str, epoch: &str, secret: &str) -> Signer {
        let key = Sha256::digest(format!("{purpose}\n{epoch}\n{secret}"));
        let mut validation = Validation::new(Algorithm::HS256);
        // The standing has the expiry, which is checked again for as long as a socket is open.
        validation.required_spec_claims.clear();
        validation.validate_exp = false;
        Signer {
            encoding: EncodingKey::from_secret(&key).expect("32 bytes suit HS256"),
            decoding: DecodingKey::from_secret(&key).expect("32 bytes suit HS256"),
            validation,
        }
    }

    fn sign(&self, claims: &impl Serialize) -> String {
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), claims, &self.encoding)
            .expect("claims are plain data")
    }

    fn read<T: DeserializeOwned>(&self, text: &str) -> Result<T, Denied> {
        let data = jsonwebtoken::decode(text, &self.decoding, &self.validation);
        data.map(|data| data.claims).map_err(|_| Denied::Invalid)
    }
}

struct Revocations {
    /// The counter and the time of each scope's latest revocation.
    scopes: HashMap<String, (i64, Time)>,
    counter: i64,
    as_of: Instant,
}

struct Shared {
    tokens: Signer,
    signatures: Signer,
    revocations: RwLock<Revocations>,
    news: broadcast::Sender<Arc<HashSet<String>>>,
}

#[derive(Clone)]
pub struct Gate(Arc<Shared>);

impl Gate {
    /// Reads the revocations, then follows them for as long as a clone of the gate exists.
    pub async fn start(meta: &Meta, secret: &str) -> Result<Gate, Error> {
        let (epoch,): (String,) = rows!("SELECT epoch FROM instance").fetch_one(&meta.feed).await?;
        let gate = Gate(Arc::new(Shared {
            tokens: Signer::new("token", &epoch, secret),
            signatures: Signer::new("signature", &epoch, secret),
            revocations: RwLock::new(Revocations {
                scopes: HashMap::new(),
                counter: 0,
                as_of: Instant::now(),
            }),
            news: broadcast::channel(NEWS_QUEUE).0,
        }));
        gate.poll(meta).await?;
        tokio::spawn(follow(Arc::downgrade(&gate.0), meta.clone()));
        Ok(gate)
    }

    async fn poll(&self, meta: &Meta) -> Result<(), Error> {
        let started = Instant::now();
        let after = self.0.revocations.read().unwrap_or_else(PoisonError::into_inner).counter;
        let news = meta.news(after).await?;
        let mut known = self.0.revocations.write().unwrap_or_else(PoisonError::into_inner);
        if !news.revocations.is_empty() {
            let oldest = Time::ago(REVOCATIONS_KEPT);
            known.scopes.retain(|_, (_, time)| *time > oldest);
        }
        known
            .scopes
            .extend(news.revocations.into_iter().map(|(scope, counter, at)| (scope, (counter, Time(at)))));
        (known.counter, known.as_of) = (news.counter, started);
        drop(known);
        if news.counter != after {
            // Fails only while nobody listens.
            let _ = self.0.news.send(Arc::new(news.topics.into_iter().collect()));
        }
        Ok(())
    }

    /// One message whenever a revocation, an event or a stale topic was written, with the topics.
    pub fn news(&self) -> broadcast::Receiver<Arc<HashSet<String>>> {
        self.0.news.subscribe()
    }

    /// A token for the socket.
    pub fn token(&self, file: &str, user: &User, role: Role, session: u32, standing: &Standing) -> String {
        let User { id: user, name } = user.clone();
        self.0.tokens.sign(&TokenClaims {
            file: file.into(),
            user,
            name,
            role,
            session,
            standing: standing.clone(),
        })
    }

    pub fn verify(&self, token: &str) -> Result<Pass, Denied> {
        let TokenClaims { file, user, name, role, session, standing } = self.0.tokens.read(token)?;
        self.holds(&standing)?;
        Ok(Pass { file, user: User { id: user, name }, role: role.into(), session, standing })
    }

    pub fn check(&self, pass: &Pass) -> Result<(), Denied> {
        self.holds(&pass.standing)
    }

    /// What a URL needs to reach the blobs of one file.
    pub fn signature(&self, file: &str, standing: &Standing) -> String {
        self.0.signatures.sign(&SignatureClaims { file: file.into(), standing: standing.clone() })
    }

    pub fn verify_signature(&self, file: &str, signature: &str) -> Result<(), Denied> {
        let claims: SignatureClaims = self.0.signatures.read(signature)?;
        if claims.file == file { self.holds(&claims.standing) } else { Err(Denied::Invalid) }
    }

    pub fn holds(&self, standing: &Standing) -> Result<(), Denied> {
        let known = self.0.revocations.read().unwrap_or_else(PoisonError::into_inner);
        let revoked = |scope| known.scopes.get(scope).is_some_and(|&(counter, _)| counter > standing.counter);
        if standing.scopes.iter().any(revoked) {
            Err(Denied::Revoked)
        } else if standing.until().is_some_and(|until| until <= Time::now()) {
            Err(Denied::Expired)
        } else if known.as_of.elapsed() >= STALE_AFTER {
            Err(Denied::Stale)
        } else {
            Ok(())
        }
    }

    /// Whether the feed of revocations is recent enough to serve by.
    pub fn is_current(&self) -> bool {
        self.holds(&Standing::new(0)).is_ok()
    }
}

async fn follow(gate: Weak<Shared>, meta: Meta) {
    let mut failing = false;
    loop {
        let _ = tokio::time::timeout(POLL_EVERY, meta.counter_raised.notified()).await;
        let Some(gate) = gate.upgrade() else { return };
        // A connection to a server that has vanished would wait for many minutes.
        let result = tokio::time::timeout(STALE_AFTER, Gate(gate).poll(&meta)).await;
        let result = result.unwrap_or_else(|late| Err(sqlx::Error::Io(late.into()).into()));
        if let (Err(error), false) = (&result, failing) {
            tracing::error!(%error, "cannot read revocations");
        }
        failing = result.is_err();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_gate_that_cannot_read_revocations_stops_serving() {
        let folder = tempfile::tempdir().unwrap();
        let meta = Meta::open(&folder.path().join("a name with ? and %.sqlite")).await.unwrap();
        let gate = Gate::start(&meta, "secret").await.unwrap();
        let token = gate.token("file", &User::default(), Role::View, 1, &Standing::new(0));
        let pass = gate.verify(&token).unwrap();

        meta.feed.close().await;
        assert!(gate.poll(&meta).await.is_err());
        gate.0.revocations.write().unwrap().as_of -= STALE_AFTER;
        assert_eq!((gate.check(&pass), gate.is_current()), (Err(Denied::Stale), false));
    }
}
