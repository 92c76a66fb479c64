use crate::{Damaged, Document, Id, Object, Partition};

impl Document {
    /// Checks that this is a valid tree. A document from storage must pass before it is edited,
    /// because the rules walk up parents and would not end on a cycle.
    pub fn check(&self) -> Result<(), Damaged> {
        let mut reached = 0;
        for &page in self.children(Id::ROOT) {
            reached += 1 + self.check_page(page)?;
        }
        self.check_order(Id::ROOT)?;
        if reached != self.len() {
            return Err(Damaged(format!("{} objects are not connected to a page", self.len() - reached)));
        }
        match self.visible_pages().next() {
            Some(_) => Ok(()),
            None => Err(Damaged("there is no visible page".into())),
        }
    }

    /// Returns how many objects are connected to the page.
    pub fn check_page(&self, page: Id) -> Result<usize, Damaged> {
        let mut reached = 0;
        for object in self.get(page).into_iter().chain(self.descendants(page)) {
            reached += usize::from(object.id != page);
            let fault = |what: &str| Err(Damaged(format!("object {} {what}", object.id)));
            let kind = object.kind();
            if (kind == Some("page")) != (object.parent() == Id::ROOT) {
                return fault("is a page outside the root, or something else in it");
            }
            let above = self.get(object.parent()).map_or(Partition::Pages, Object::partition);
            if object.partition() != above.below(object.parent(), kind) {
                return fault("is in the wrong partition");
            }
            self.check_order(object.id)?;
        }
        Ok(reached)
    }

    fn check_order(&self, parent: Id) -> Result<(), Damaged> {
        let positions = self.children(parent).iter().map(|&id| self.get(id).map(Object::position));
        match positions.is_sorted_by(|a, b| a < b) {
            true => Ok(()),
            false => Err(Damaged(format!("two children of {parent} have one position"))),
        }
    }
}
