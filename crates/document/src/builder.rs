use artel_protocol::{CreateOperation, Operation, Place, operation::Kind};

use crate::{Document, Edit, Id, Limits, Prop, Reason, Value};

/// Makes a new document, under the same rules and limits as editing one.
pub struct Builder {
    document: Document,
    limits: Limits,
}

impl Builder {
    pub fn new(limits: Limits) -> Builder {
        Builder { document: Document::default(), limits }
    }

    /// Adds an object in front of its siblings. Its parent must have been added.
    pub fn push(&mut self, id: Id, parent: Id, props: Vec<Prop>) -> Result<(), Reason> {
        if parent != Id::ROOT && self.document.get(parent).is_none() {
            return Err(Reason::ParentMissing);
        }
        let place = Some(Place::new(parent, self.document.position_on_top(parent).as_str()));
        let create = Operation::new(id, Kind::Create(CreateOperation { place, props, fallback: None }));
        let outcome = Edit::new(&mut self.document, &self.limits).run(&[create]);
        outcome.refusals.first().map_or(Ok(()), |refusal| Err(refusal.reason()))
    }

    /// Adds an empty page if none is visible.
    pub fn finish(mut self) -> Document {
        self.limits = Limits::NONE;
        let page = vec![Prop::new("type", Value::text("page")), Prop::new("name", Value::text("Page 1"))];
        let mut counter = 0;
        while self.document.visible_pages().next().is_none() {
            counter += 1;
            // Refused only while the id is taken.
            let _ = self.push(Id::new(0, counter), Id::ROOT, page.clone());
        }
        self.document
    }
}
