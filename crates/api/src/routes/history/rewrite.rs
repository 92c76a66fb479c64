//! What restores and merges have in common: a version is taken, and one batch with conditions follows.

use artel_document::{Reason, history::Batch, reason_message};
use artel_meta::{NewVersion, Time, VersionKind, new_id};
use artel_protocol::Manifest;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    App,
    problem::{Problem, Result},
    routes::{
        batches::{Drafted, Order, Submitted},
        operations::{Outcome, Refused},
    },
};

#[derive(Serialize, Deserialize)]
struct Note {
    before: String,
    kind: VersionKind,
    seq: u64,
    /// The encoded manifest whose changes a merge takes.
    taken: Vec<u8>,
}

#[derive(Serialize, ToSchema)]
pub struct Rewritten {
    /// A document with this seq or a higher one has the changes.
    pub seq: u64,
    /// The version that holds the file as it was. Restoring that undoes this.
    before: String,
    /// Empty, unless a colleague took the file to one of its limits in the same moment.
    refused: Vec<Refused>,
}

impl Rewritten {
    pub fn is_whole(&self) -> bool {
        self.refused.is_empty()
    }
}

fn version<'a>(note: &'a Note, order: &'a Order) -> NewVersion<'a> {
    let (id, created_by) = (note.before.as_str(), Some(order.person.as_str()));
    NewVersion { id, kind: note.kind, name: None, created_by, created_at: Time::now() }
}

pub async fn draft(
    app: &App,
    order: &Order,
    (kind, present): (VersionKind, &Manifest),
    batch: Batch,
    taken: Vec<u8>,
) -> Result<Drafted> {
    let operations = batch.map_err(|reason| {
        let detail = format!("nothing was changed, because {}", reason_message(reason));
        Problem::new(StatusCode::CONFLICT, "over-limit", detail)
    })?;
    let note = Note { before: new_id(), kind, seq: present.seq(), taken };
    app.files.pin(&order.file, &version(&note, order), present).await?;
    let lease = app.meta.lease_session(&order.file, &order.person, 0).await?;
    Ok(Drafted { lease, operations, note: serde_json::to_string(&note).map_err(|e| Problem::internal(&e))? })
}

/// The reply, and what `draft` was given as taken. `None` if the batch's conditions did not hold.
pub async fn conclude(
    app: &App,
    order: &Order,
    submitted: Submitted,
) -> Result<Option<(Rewritten, Vec<u8>)>> {
    let Submitted { lease, subjects, saved, note } = submitted;
    let note: Note = serde_json::from_str(&note).map_err(|error| Problem::internal(&error))?;
    if saved.refusals.first().is_some_and(|run| run.first == 0 && run.reason() == Reason::ValueChanged) {
        app.meta.discard_version(&order.file, &note.before).await?;
        return Ok(None);
    }
    // Edits that came between the version and the batch may have been overwritten, so it takes them in.
    if saved.seq > note.seq + 1
        && let Some(state) =
            app.files.state_before(&order.file, saved.seq, (lease.session, lease.batch)).await?
    {
        app.files.pin(&order.file, &version(&note, order), &state).await?;
    }
    let refused = Outcome::new(subjects, &saved).refused;
    Ok(Some((Rewritten { seq: saved.seq, before: note.before, refused }, note.taken)))
}
