//! A document may hold only some of its pages' content. It always has the page objects.

use artel_protocol::{Operation, operation::Kind};
use foldhash::HashSet;

use crate::{Damaged, Document, Id, Object, Partition};

impl Object<'_> {
    /// The page that it is on, or is.
    pub fn page(self) -> Id {
        self.partition().page().unwrap_or(self.id)
    }
}

impl Document {
    /// Whether this page exists and its content is not here.
    pub fn is_absent(&self, page: Id) -> bool {
        self.absent.contains(&page)
    }

    pub fn absent_pages(&self) -> impl Iterator<Item = Id> {
        self.absent.iter().copied()
    }

    pub fn loaded_pages(&self) -> impl Iterator<Item = Id> {
        self.children(Id::ROOT).iter().copied().filter(|&page| !self.is_absent(page))
    }

    pub fn set_absent(&mut self, page: Id, absent: bool) {
        match absent && self.get(page).is_some() {
            true => self.absent.insert(page),
            false => self.absent.remove(&page),
        };
    }

    /// Drops a page's content, and returns its ids.
    pub fn unload(&mut self, page: Id) -> Vec<Id> {
        self.set_absent(page, true);
        self.remove_where(|partition| partition.page() == Some(page))
    }

    /// Adds the objects of `other`.
    pub fn absorb(&mut self, other: &Document) -> Result<(), Damaged> {
        for (partition, tops) in other.partition_tops() {
            for object in other.walk(&tops, |object| object.partition() == partition) {
                let props = object.props();
                self.with_keys(props.iter().map(|(key, _)| *key), |document, keys| {
                    let props =
                        Vec::from_iter(keys.iter().zip(&props).map(|(&key, (_, value))| (key, value.0)));
                    document.insert(object.id, object.parent(), object.position().clone(), partition, &props)
                })?;
            }
        }
        Ok(())
    }

    /// Every page whose content `operations` could read or change, and perhaps a few more. `find` says on
    /// which absent page an object is.
    pub fn pages_needed(&self, operations: &[Operation], find: impl Fn(Id) -> Option<Id>) -> Vec<Id> {
        let page_of = |id: Id| match self.get(id) {
            Some(object) => object.partition().page(),
            None => find(id),
        };
        let content_of = |id: Id| self.get(id).map(Object::page).or_else(|| find(id));
        let is_page = |id: Id| self.get(id).is_some_and(|object| object.partition() == Partition::Pages);
        let is_condition = |operation: &Operation| matches!(operation.kind, Some(Kind::Expect(_)));

        let mut needed = HashSet::default();
        // Each change to a page object can make one more page the first visible one.
        let (mut page_changes, mut may_use_first_page, mut deletes) = (0, false, false);
        let mut created = HashSet::default();
        for operation in operations {
            let id = operation.id.unwrap_or_default();
            needed.extend(page_of(id));
            page_changes += usize::from(is_page(id) && !is_condition(operation));
            match &operation.kind {
                Some(Kind::Create(create)) => {
                    let parent = create.place.as_ref().map_or(Id::ROOT, |place| place.parent_id());
                    let fallback =
                        create.fallback.and_then(|fallback| fallback.page).filter(|&page| is_page(page));
                    let parent_page = content_of(parent);
                    needed.extend(parent_page.into_iter().chain(fallback));
                    // The attic goes by itself when something empties it.
                    let may_lack_fallback = fallback.is_none_or(|page| page == Id::ATTIC);
                    may_use_first_page |=
                        parent != Id::ROOT && may_lack_fallback && (deletes || parent_page.is_none());
                    created.insert(id);
                }
                Some(Kind::Move(to)) => {
                    needed.extend(to.place.as_ref().and_then(|place| content_of(place.parent_id())))
                }
                Some(Kind::Delete(_) | Kind::Erase(_)) => {
                    needed.extend([Id::ATTIC].into_iter().chain(content_of(id)));
                    may_use_first_page |= is_page(id) || created.contains(&id);
                    deletes = true;
                }
                Some(Kind::Expect(expect)) => needed.extend(content_of(id).filter(|_| expect.whole)),
                Some(Kind::Set(_) | Kind::PlaceAttic(_)) | None => {}
            }
        }
        if may_use_first_page {
            needed.extend(self.visible_pages().take(page_changes + 1).map(|page| page.id));
            let changes = operations.iter().filter(|operation| !is_condition(operation));
            needed.extend(changes.filter_map(|operation| operation.id).filter(|&id| is_page(id)));
        }
        let mut needed: Vec<Id> = needed.into_iter().collect();
        needed.sort_unstable();
        needed
    }
}
