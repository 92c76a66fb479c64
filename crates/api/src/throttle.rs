//! Slows down guessing. Attempts are counted before they are judged, so that racing them gains nothing.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use axum::http::StatusCode;

use crate::problem::{Problem, Result};

const WINDOW: Duration = Duration::from_secs(300);
const SUBJECTS: usize = 100_000;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Passwords tried for one email address.
    Account(String),
    /// Passwords tried from one network address.
    Client(IpAddr),
    /// Guests let in from one network address, which may be a whole office.
    Guests(IpAddr),
}

impl Subject {
    fn allowance(&self) -> (u32, &'static str) {
        match self {
            Subject::Account(_) => (10, "wrong passwords for one account"),
            Subject::Client(_) => (100, "wrong passwords from one address"),
            Subject::Guests(_) => (500, "new guests from one address"),
        }
    }
}

/// For each subject, when its window ends and the attempts within it.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<Subject, (Instant, u32)>>);

impl Throttle {
    fn windows(&self) -> MutexGuard<'_, HashMap<Subject, (Instant, u32)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn attempt(&self, subject: &Subject, now: Instant) -> Result<()> {
        let mut windows = self.windows();
        if windows.len() >= SUBJECTS && !windows.contains_key(subject) {
            windows.retain(|_, (ends, _)| *ends > now);
            if windows.len() >= SUBJECTS {
                return Err(Problem::unavailable("busy", "too many people are trying to sign in"));
            }
        }
        let (ends, attempts) = windows.entry(subject.clone()).or_insert((now, 0));
        if *ends <= now {
            (*ends, *attempts) = (now + WINDOW, 0);
        }
        let (allowed, what) = subject.allowance();
        if *attempts >= allowed {
            let wait = *ends - now;
            let detail =
                format!("the limit is {allowed} {what} in 5 minutes; try again in {} s", wait.as_secs() + 1);
            return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, "throttled", detail).retry_after(wait));
        }
        *attempts += 1;
        Ok(())
    }

    /// Takes back an attempt that proved right.
    pub fn forgive(&self, subject: &Subject) {
        if let Some((_, attempts)) = self.windows().get_mut(subject) {
            *attempts = attempts.saturating_sub(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_comes_back_when_its_window_ends() {
        let (throttle, start, ada) = (Throttle::default(), Instant::now(), Subject::Account("ada".into()));
        assert!((0..10).all(|_| throttle.attempt(&ada, start).is_ok()));
        assert!(throttle.attempt(&ada, start + WINDOW / 2).is_err());
        assert!(throttle.attempt(&Subject::Account("bo".into()), start).is_ok());
        assert!(throttle.attempt(&ada, start + WINDOW).is_ok());
    }
}
