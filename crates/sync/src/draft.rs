//! Turns what a person does into operations, with the guards that the conflict rules need.

use artel_document::{Document, Edit, Id, Limits, Object, Prop, Value};
use artel_protocol::{
    CreateOperation, DeleteOperation, Fallback, MoveOperation, Operation, Place, SetOperation,
    operation::Kind,
};

/// One edit in the making. Each action shows in the view at once, so the next can build on it.
pub struct Draft<'a> {
    view: &'a mut Document,
    next_id: Id,
    operations: Vec<Drafted>,
}

/// An operation is sent even if the view refused it: the owner decides, and tells its author.
pub(crate) struct Drafted {
    pub operation: Operation,
    pub applied: bool,
}

impl<'a> Draft<'a> {
    pub fn new(view: &'a mut Document, session: u32, first_counter: u32) -> Draft<'a> {
        Draft { view, next_id: Id::new(session, first_counter), operations: Vec::new() }
    }

    pub fn view(&self) -> &Document {
        self.view
    }

    /// `index` is the place among the siblings, in front of all if `None`.
    pub fn create(&mut self, parent: Id, props: Vec<Prop>, index: Option<usize>) -> Id {
        let id = self.next_id;
        self.next_id.counter = id.counter.wrapping_add(1);
        // Directly on a page, the object's own coordinates serve on any other page too.
        let fallback = self.view.get(parent).and_then(|parent| parent.partition().page()).map(|page| {
            let own = |key: &str| Some(props.iter().rfind(|prop| prop.key == key)?.value.as_ref());
            let own = |key: &str| own(key).and_then(|value| artel_document::ValueRef(value).as_f64());
            let [x, y] = self.view.origin_of(parent);
            let finite = |sum: f64| sum.clamp(f64::MIN, f64::MAX);
            Fallback {
                page: Some(page),
                x: finite(x + own("x").unwrap_or_default()),
                y: finite(y + own("y").unwrap_or_default()),
            }
        });
        let place = Some(self.place(id, parent, index));
        self.run(Operation::new(id, Kind::Create(CreateOperation { place, props, fallback })));
        id
    }

    /// An empty value unsets.
    pub fn set(&mut self, id: Id, props: Vec<Prop>) {
        for Prop { key, value } in props {
            let parent = self.view.get(id).map(Object::parent).filter(|_| key == "x" || key == "y");
            self.run(Operation::new(id, Kind::Set(SetOperation { key, value, parent, expect: None })));
        }
    }

    /// Under a new parent the object keeps its spot on the canvas, unless `props` gives another.
    pub fn move_to(&mut self, id: Id, parent: Id, index: Option<usize>, mut props: Vec<Prop>) {
        let from = self.view.get(id).map(Object::parent).filter(|&from| from == parent);
        if from.is_none() && self.view.get(id).is_some() {
            let (spot, origin) = (self.view.origin_of(id), self.view.origin_of(parent));
            for (axis, key) in ["x", "y"].into_iter().enumerate() {
                if props.iter().all(|prop| prop.key != key) {
                    props.push(Prop::new(key, Value::number(spot[axis] - origin[axis])));
                }
            }
        }
        let place = Some(self.place(id, parent, index));
        self.run(Operation::new(id, Kind::Move(MoveOperation { place, props, from })));
    }

    pub fn delete(&mut self, id: Id) {
        let seen = self.view.descendants(id).map(|object| object.id).collect();
        let incomplete = self.view.is_absent(id);
        self.run(Operation::new(id, Kind::Delete(DeleteOperation { seen, incomplete })));
    }

    pub fn finish(self) -> Vec<Operation> {
        self.operations.into_iter().map(|drafted| drafted.operation).collect()
    }

    /// The operations and the next unused counter.
    pub(crate) fn into_parts(self) -> (Vec<Drafted>, u32) {
        (self.operations, self.next_id.counter)
    }

    pub(crate) fn run(&mut self, operation: Operation) {
        let outcome = Edit::new(self.view, &Limits::NONE).run(std::slice::from_ref(&operation));
        self.operations.push(Drafted { operation, applied: outcome.refusals.is_empty() });
    }

    /// Where the siblings are not known, the owner finds the position.
    fn place(&self, id: Id, parent: Id, index: Option<usize>) -> Place {
        match self.view.is_absent(parent) || (parent != Id::ROOT && self.view.get(parent).is_none()) {
            true => Place {
                index: index.map(|index| index.try_into().unwrap_or(u32::MAX)),
                ..Place::new(parent, "")
            },
            false => Place::new(parent, self.view.position_at(parent, index, id).as_str()),
        }
    }
}
