//! Conflicts, and the ids by which they are resolved.

use std::collections::BTreeMap;

use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::{COORDINATES, Merger};
use crate::{
    Id, Object,
    history::diff::{name_of, value_of},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Main,
    Branch,
}

impl Side {
    pub fn other(self) -> Side {
        if self == Side::Main { Side::Branch } else { Side::Main }
    }
}

/// The side that wins, by the conflict's id. An id that names no conflict is ignored.
pub type Resolutions = BTreeMap<String, Side>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ConflictKind {
    /// Both gave this property another value.
    Property(String),
    /// Both moved the object, or one gave it another parent and the other changed its coordinates.
    Place,
    /// This side deleted the object, and the other changed it or something in it.
    DeletedBy(Side),
    /// The two sides' moves would put the object inside itself.
    Cycle,
    /// The sides have objects of different types under one id.
    Type,
    /// Between them, the sides have deleted or hidden every page.
    LastPage,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Conflict {
    /// It changes with what is at stake on either side, so that a choice does not outlive its review.
    pub id: String,
    pub kind: ConflictKind,
    pub object: Id,
    pub name: String,
    pub object_type: String,
    pub page: Id,
    /// The objects whose changes collide.
    pub involved: Vec<Id>,
    /// The property on main and on the branch. For a place or a cycle, the parent's name; for a type, that.
    pub values: [Bytes; 2],
    pub resolution: Option<Side>,
}

impl Merger<'_> {
    /// Records a conflict, and returns the side that wins it. `object` must be on one of the sides.
    pub(super) fn decide(&mut self, kind: ConflictKind, object: Id, involved: &[Id]) -> Side {
        let sides = [Side::Main, Side::Branch].map(|side| self.side(side));
        let mut hasher = Sha256::new();
        let mut add = |part: &[u8]| {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        };
        let (tag, keys) = match &kind {
            ConflictKind::Property(key) => ("property", Some(vec![key.as_str()])),
            ConflictKind::Place => ("place", Some(COORDINATES.into())),
            ConflictKind::Cycle => ("cycle", Some(Vec::new())),
            ConflictKind::LastPage => ("last-page", Some(Vec::new())),
            ConflictKind::DeletedBy(_) => ("deleted", None),
            ConflictKind::Type => ("type", None),
        };
        add(format!("{tag} {object}").as_bytes());
        for (id, side) in involved.iter().flat_map(|&id| sides.map(|side| (id, side))) {
            add(id.to_string().as_bytes());
            let Some(found) = side.get(id) else { continue };
            if !matches!(kind, ConflictKind::Property(_)) {
                add(format!("{} {}", found.parent(), found.position().as_str()).as_bytes());
            }
            let all = || found.props().into_iter().map(|(key, _)| key).collect();
            for key in keys.clone().unwrap_or_else(all) {
                add(key.as_bytes());
                add(value_of(Some(found), key).0);
            }
        }
        let id = hex::encode(&hasher.finalize()[..12]);

        let values = sides.map(|side| match &kind {
            ConflictKind::Property(key) => value_of(side.get(object), key).to_bytes(),
            ConflictKind::Type => value_of(side.get(object), "type").to_bytes(),
            ConflictKind::Place | ConflictKind::Cycle => {
                value_of(side.get(object).and_then(|object| side.get(object.parent())), "name").to_bytes()
            }
            ConflictKind::DeletedBy(_) | ConflictKind::LastPage => Bytes::new(),
        });
        let (shown, resolution) = (sides[1].get(object).or(sides[0].get(object)), self.resolutions.get(&id));
        self.conflicts.push(Conflict {
            id,
            kind,
            object,
            name: shown.map(name_of).unwrap_or_default(),
            object_type: shown.and_then(Object::kind).unwrap_or_default().into(),
            page: shown.map_or(object, Object::page),
            involved: involved.to_vec(),
            values,
            resolution: resolution.copied(),
        });
        resolution.copied().unwrap_or(self.us)
    }
}
