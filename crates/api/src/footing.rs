//! A client decides how long its request and its reply take, so access is checked again on the way.

use std::io;

use artel_meta::{Denied, Gate, Standing};
use axum::body::Body;
use bytes::Bytes;
use futures_util::{Stream, StreamExt};

use crate::{
    App,
    problem::{Problem, Result},
};

/// The access that a request was let in with.
#[derive(Clone)]
pub struct Footing {
    gate: Gate,
    standing: Standing,
}

impl Footing {
    pub fn new(app: &App, standing: &Standing) -> Footing {
        Footing { gate: app.gate.clone(), standing: standing.clone() }
    }

    /// The access may only have changed, so the answer is to try again.
    pub fn check(&self) -> Result<()> {
        match self.gate.holds(&self.standing) {
            Err(Denied::Revoked | Denied::Expired) => Err(Problem::unavailable(
                "access-changed",
                "access changed during the request; send it again",
            )),
            _ => Ok(()),
        }
    }

    /// A body that is cut off when the access ends.
    pub fn guard(self, pieces: impl Stream<Item = io::Result<Bytes>> + Send + 'static) -> Body {
        Body::from_stream(
            pieces.map(move |piece| {
                self.check().map_err(|_| io::Error::other("access has changed")).and(piece)
            }),
        )
    }
}
