//! Which objects differ between two states. A chunk that both have holds none, and is not read.

use std::collections::BTreeSet;

use artel_protocol::Manifest;

use super::{
    Source,
    stored::{Pages, Stored},
};
use crate::{Document, Id, Object, Partition, ValueRef};

/// Past this, changes are counted and not described.
const MOST_DESCRIBED: usize = 2_000;
const MOST_KEYS: usize = 32;
const NAME_CHARS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub id: Id,
    pub kind: ChangeKind,
    pub page: Id,
    pub page_name: String,
    pub name: String,
    pub object_type: String,
    /// It has another parent or position.
    pub moved: bool,
    /// The first of the properties that differ.
    pub keys: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Changes {
    /// What was added or removed along with its parent is left out.
    pub list: Vec<Change>,
    /// How long the list would be with no limit.
    pub total: usize,
}

pub fn diff<S: Source>(source: &S, before: &Manifest, after: &Manifest) -> Result<Changes, S::Error> {
    Ok(Difference::between(&Stored::new(source, before)?, &Stored::new(source, after)?)?.describe())
}

pub(super) struct Difference {
    /// The page objects, and the objects of the chunks that differ. They need not be connected.
    pub before: Document,
    pub after: Document,
    pub ids: BTreeSet<Id>,
}

impl Difference {
    pub fn between<S: Source>(old: &Stored<'_, S>, new: &Stored<'_, S>) -> Result<Difference, S::Error> {
        let (mut before, mut after) = (old.pages(&Pages::new())?, new.pages(&Pages::new())?);
        for partition in old.partitions().chain(new.partitions()).collect::<BTreeSet<_>>() {
            if partition == Partition::Pages || old.rows.get(&partition) == new.rows.get(&partition) {
                continue;
            }
            let (old_chunks, new_chunks) = (old.index(partition)?.chunks, new.index(partition)?.chunks);
            for &chunk in old_chunks.iter().filter(|chunk| !new_chunks.contains(chunk)) {
                old.add_chunk(&mut before, partition, chunk)?;
            }
            for &chunk in new_chunks.iter().filter(|chunk| !old_chunks.contains(chunk)) {
                new.add_chunk(&mut after, partition, chunk)?;
            }
        }
        let differs = |&id: &Id| match (before.get(id), after.get(id)) {
            (Some(old), Some(new)) => has_moved(old, new) || old.props() != new.props(),
            _ => true,
        };
        let ids = before.objects().chain(after.objects()).map(|object| object.id).filter(differs).collect();
        Ok(Difference { before, after, ids })
    }

    /// The pages that the objects are or were on. A page that was only renamed or moved is among them too.
    pub fn pages(&self) -> Pages {
        let sides = |&id: &Id| self.before.get(id).into_iter().chain(self.after.get(id));
        self.ids.iter().flat_map(sides).map(Object::page).collect()
    }

    pub fn describe(&self) -> Changes {
        let mut all = self.ids.iter().filter_map(|&id| self.classify(id));
        let describe = |(kind, object): (ChangeKind, Object<'_>)| {
            let pair = self.before.get(object.id).zip(self.after.get(object.id));
            let pair = pair.filter(|_| kind == ChangeKind::Changed);
            let keys = pair.map(|(old, new)| differing_keys(Some(old), new)).unwrap_or_default();
            let page = self.after.get(object.page()).or(self.before.get(object.page()));
            Change {
                id: object.id,
                kind,
                page: object.page(),
                page_name: page.map(name_of).unwrap_or_default(),
                name: name_of(object),
                object_type: object.kind().unwrap_or_default().chars().take(NAME_CHARS).collect(),
                moved: pair.is_some_and(|(old, new)| has_moved(old, new)),
                keys: keys.into_iter().take(MOST_KEYS).map(String::from).collect(),
            }
        };
        let mut list: Vec<Change> = all.by_ref().take(MOST_DESCRIBED).map(describe).collect();
        list.sort_by_key(|change| change.page);
        Changes { total: list.len() + all.count(), list }
    }

    /// To people, a component that has gone to the hidden page is deleted.
    fn classify(&self, id: Id) -> Option<(ChangeKind, Object<'_>)> {
        let shown = |object: &Object<'_>| object.id != Id::ATTIC && object.parent() != Id::ATTIC;
        let alone = |object: Object<'_>, own: &Document, other: &Document| {
            let parent = object.parent();
            object.page() != Id::ATTIC && (own.get(parent).is_none() || other.get(parent).is_some())
        };
        match (self.before.get(id).filter(shown), self.after.get(id).filter(shown)) {
            (Some(old), Some(new)) => (has_moved(old, new) || !differing_keys(Some(old), new).is_empty())
                .then_some((ChangeKind::Changed, new)),
            (None, Some(new)) => alone(new, &self.after, &self.before).then_some((ChangeKind::Added, new)),
            (Some(old), None) => alone(old, &self.before, &self.after).then_some((ChangeKind::Removed, old)),
            (None, None) => None,
        }
    }
}

pub(super) fn name_of(object: Object<'_>) -> String {
    object.get("name").and_then(ValueRef::as_str).unwrap_or_default().chars().take(NAME_CHARS).collect()
}

pub(super) fn has_moved(old: Object<'_>, new: Object<'_>) -> bool {
    (old.parent(), old.position()) != (new.parent(), new.position())
}

pub(super) fn value_of<'a>(object: Option<Object<'a>>, key: &str) -> ValueRef<'a> {
    object.and_then(|object| object.get(key)).unwrap_or(ValueRef(&[]))
}

/// By meaning, not by encoding.
pub(super) fn differing_keys<'a>(old: Option<Object<'a>>, new: Object<'a>) -> BTreeSet<&'a str> {
    let keys = old.into_iter().chain([new]).flat_map(Object::props).map(|(key, _)| key);
    keys.filter(|key| !value_of(old, key).same_as(value_of(Some(new), key))).collect()
}
