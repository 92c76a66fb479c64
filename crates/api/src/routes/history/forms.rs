//! Changes and conflicts as JSON.

use artel_document::{ValueRef, history};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use utoipa::ToSchema;

const MOST_CONFLICTS: usize = 2_000;
const SHOWN_VALUE_BYTES: usize = 4 << 10;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum DifferenceKind {
    Added,
    Removed,
    Changed,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Difference {
    object: String,
    kind: DifferenceKind,
    name: String,
    r#type: String,
    page: String,
    page_name: String,
    /// It has another parent, or another place among its siblings.
    moved: bool,
    /// Up to 32 of the properties that differ.
    keys: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Differences {
    /// Up to 2,000. What was added or removed along with its parent is left out.
    items: Vec<Difference>,
    total: usize,
}

impl From<history::Changes> for Differences {
    fn from(changes: history::Changes) -> Differences {
        let difference = |change: history::Change| Difference {
            object: change.id.to_string(),
            kind: match change.kind {
                history::ChangeKind::Added => DifferenceKind::Added,
                history::ChangeKind::Removed => DifferenceKind::Removed,
                history::ChangeKind::Changed => DifferenceKind::Changed,
            },
            name: change.name,
            r#type: change.object_type,
            page: change.page.to_string(),
            page_name: change.page_name,
            moved: change.moved,
            keys: change.keys,
        };
        Differences { items: changes.list.into_iter().map(difference).collect(), total: changes.total }
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Main,
    Branch,
}

impl From<Side> for history::Side {
    fn from(side: Side) -> history::Side {
        match side {
            Side::Main => history::Side::Main,
            Side::Branch => history::Side::Branch,
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
enum ConflictKind {
    Property,
    Place,
    DeletedOnMain,
    DeletedOnBranch,
    Cycle,
    Type,
    LastPage,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Conflict {
    /// The key for its resolution. It changes when what is at stake on either side does.
    id: String,
    kind: ConflictKind,
    object: String,
    name: String,
    r#type: String,
    page: String,
    /// The property, for a conflict of that kind.
    #[schema(required)]
    key: Option<String>,
    /// The property's value, or the parent's name for a place or a cycle. Absent if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    main: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<Json>,
    /// A value is over 4 KB, and both are left out.
    large: bool,
}

/// The first of those that have no resolution.
pub fn open_conflicts(conflicts: Vec<history::Conflict>) -> Vec<Conflict> {
    let form = |conflict: history::Conflict| {
        let large = conflict.values.iter().any(|value| value.len() > SHOWN_VALUE_BYTES);
        let [main, branch] =
            conflict.values.map(|value| (!large).then(|| ValueRef(&value).to_json().ok())?);
        let (kind, key) = match conflict.kind {
            history::ConflictKind::Property(key) => (ConflictKind::Property, Some(key)),
            history::ConflictKind::Place => (ConflictKind::Place, None),
            history::ConflictKind::DeletedBy(history::Side::Main) => (ConflictKind::DeletedOnMain, None),
            history::ConflictKind::DeletedBy(history::Side::Branch) => (ConflictKind::DeletedOnBranch, None),
            history::ConflictKind::Cycle => (ConflictKind::Cycle, None),
            history::ConflictKind::Type => (ConflictKind::Type, None),
            history::ConflictKind::LastPage => (ConflictKind::LastPage, None),
        };
        let (object, page) = (conflict.object.to_string(), conflict.page.to_string());
        let history::Conflict { id, name, object_type: r#type, .. } = conflict;
        Conflict { id, kind, object, name, r#type, page, key, main, branch, large }
    };
    conflicts
        .into_iter()
        .filter(|conflict| conflict.resolution.is_none())
        .take(MOST_CONFLICTS)
        .map(form)
        .collect()
}
