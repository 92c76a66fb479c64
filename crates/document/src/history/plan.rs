//! Finds operations that give objects exactly the wanted places and properties. Each is tried on the
//! document as it is made, so a batch that comes out of here is one that the rules accept.

use std::collections::{BTreeMap, BTreeSet};

use artel_protocol::{
    CreateOperation, DeleteOperation, ExpectOperation, MoveOperation, Operation, Place, SetOperation,
    operation::Kind,
};
use bytes::Bytes;
use foldhash::HashMap;
use prost::Message;

use super::Batch;
use crate::{Document, Edit, Id, Limits, Object, Position, Prop, Reason, Value, ValueRef, edit::digest};

/// A page that exists only within a batch. No session has this number.
const SCRATCH: Id = Id::new(u32::MAX, u32::MAX);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct State {
    pub parent: Id,
    pub position: Position,
    pub props: BTreeMap<String, Bytes>,
}

impl State {
    pub fn of(object: Object<'_>) -> State {
        let props = object.props().into_iter().map(|(key, value)| (key.to_owned(), value.to_bytes()));
        State { parent: object.parent(), position: object.position().clone(), props: props.collect() }
    }

    pub fn get(&self, key: &str) -> ValueRef<'_> {
        ValueRef(self.props.get(key).map_or(&[], |value| value))
    }

    /// An empty value unsets.
    pub fn set(&mut self, key: &str, value: ValueRef<'_>) {
        match value.0 {
            [] => self.props.remove(key),
            _ => self.props.insert(key.to_owned(), value.to_bytes()),
        };
    }

    fn writes_to(&self, object: Object<'_>) -> Vec<Prop> {
        let unset = object.props().into_iter().filter(|(key, _)| !self.props.contains_key(*key));
        let set = self.props.iter().filter(|(key, value)| object.get(key) != Some(ValueRef(value)));
        let set = set.map(|(key, value)| Prop::new(key, value.clone()));
        unset.map(|(key, _)| Prop::new(key, Bytes::new())).chain(set).collect()
    }
}

/// The objects that are to differ, with `None` for those that are to go. With the rest, a valid tree.
pub(super) type Target = BTreeMap<Id, Option<State>>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guard {
    /// What keeps every operation from being refused.
    Tree,
    /// Also whatever is overwritten or deleted.
    Values,
}

pub(super) fn batch(document: Document, mut target: Target, guard: Guard, limits: &Limits) -> Batch {
    let attic = target.remove(&Id::ATTIC).flatten().map(|state| state.position);
    let attic = attic.or(document.get(Id::ATTIC).map(|attic| attic.position().clone()));
    let conditions = conditions(&document, &target, guard);
    // The rules judge growth by the stretch, more strictly than one operation at a time.
    let sizes =
        target.values().flatten().flat_map(|state| &state.props).map(|(key, value)| key.len() + value.len());
    let most_growth = (sizes.sum::<usize>() + 64 * (target.len() + 1)) as u64;
    let nearly_full = (document.bytes() + 2 * most_growth > limits.file_bytes).then(|| document.clone());
    let mut planner = Planner { document, target, limits, operations: Vec::new(), effect_bytes: 0 };
    planner.clear_retyped()?;
    planner.erase(false)?;
    planner.place_all()?;
    planner.write_all()?;
    planner.erase(true)?;
    let attic_now = planner.document.get(Id::ATTIC).map(|attic| attic.position().clone());
    if let Some(position) = attic.filter(|wanted| attic_now.is_some_and(|now| now != *wanted)) {
        planner.run(Id::ATTIC, Kind::PlaceAttic(Place::new(Id::ROOT, position.as_str())))?;
    }
    if planner.operations.is_empty() {
        return Ok(Vec::new());
    }
    let batch: Vec<Operation> = conditions.into_iter().chain(planner.operations).collect();
    if let Some(mut document) = nearly_full
        && let Some(refusal) = Edit::new(&mut document, limits).run(&batch).refusals.first()
    {
        return Err(refusal.reason());
    }
    let bytes: usize = batch.iter().map(|operation| operation.encoded_len() + 6).sum();
    if bytes as u64 > limits.batch_bytes { Err(Reason::BatchLimit) } else { Ok(batch) }
}

fn conditions(document: &Document, target: &Target, guard: Guard) -> Vec<Operation> {
    let mut all = BTreeMap::<Id, ExpectOperation>::new();
    let mut anchors = BTreeSet::new();
    let mut page_goes = false;
    for (&id, state) in target {
        let (object, values) = (document.get(id), guard == Guard::Values);
        let expect = all.entry(id).or_default();
        let is_page = object.is_some_and(|object| object.parent() == Id::ROOT);
        match (object, state) {
            (Some(object), Some(state)) if !is_retyped(object, state) => {
                page_goes |= is_page && state.get("hidden").is_true();
                let mut keys: BTreeSet<String> = state.writes_to(object).into_iter().map(|p| p.key).collect();
                if (object.parent(), object.position()) != (state.parent, &state.position) {
                    expect.position.extend(values.then(|| object.position().as_str()));
                }
                if object.parent() != state.parent {
                    keys.extend(["x".into(), "y".into()]);
                    anchors.insert(state.parent);
                }
                expect.keys.extend(keys.into_iter().filter(|_| values));
            }
            (Some(object), state) => {
                page_goes |= is_page;
                expect.whole = values || state.is_some();
                expect.position.extend(values.then(|| object.position().as_str()));
                anchors.extend(state.as_ref().map(|state| state.parent));
            }
            (None, state) => anchors.extend(state.as_ref().map(|state| state.parent)),
        }
    }
    // While the new parents keep their own ancestors, no move makes a cycle.
    for object in anchors.into_iter().flat_map(|anchor| document.ancestry(anchor)) {
        all.entry(object.id).or_default();
    }
    for page in document.visible_pages().filter(|_| page_goes) {
        let keys = &mut all.entry(page.id).or_default().keys;
        if let Err(index) = keys.binary_search(&"hidden".into()) {
            keys.insert(index, "hidden".into());
        }
    }
    // It comes and goes by itself.
    all.remove(&Id::ATTIC);
    let complete = |(id, mut expect): (Id, ExpectOperation)| {
        if let Some(object) = document.get(id) {
            (expect.parent, expect.digest) = (Some(object.parent()), digest(document, object, &expect));
        }
        Operation::new(id, Kind::Expect(expect))
    };
    all.into_iter().map(complete).collect()
}

/// An id can be deleted and then created with another type, which no write can change.
fn is_retyped(object: Object<'_>, state: &State) -> bool {
    object.get("type").unwrap_or(ValueRef(&[])) != state.get("type")
}

struct Planner<'a> {
    document: Document,
    target: Target,
    limits: &'a Limits,
    operations: Vec<Operation>,
    effect_bytes: u64,
}

impl Planner<'_> {
    fn run(&mut self, id: Id, kind: Kind) -> Result<(), Reason> {
        let operation = Operation::new(id, kind);
        let edit = Edit::new(&mut self.document, self.limits).after(self.effect_bytes);
        let outcome = edit.run(std::slice::from_ref(&operation));
        self.effect_bytes += outcome.effects.iter().map(|effect| effect.encoded_len() as u64).sum::<u64>();
        self.operations.push(operation);
        outcome.refusals.first().map_or(Ok(()), |refusal| Err(refusal.reason()))
    }

    fn put(&mut self, id: Id, parent: Id, position: &Position, props: Vec<Prop>) -> Result<(), Reason> {
        let place = Place::new(parent, position.as_str());
        let kind = match self.document.get(id) {
            _ if id == Id::ATTIC => Kind::PlaceAttic(place),
            Some(_) => Kind::Move(MoveOperation { place: Some(place), props, from: None }),
            None => Kind::Create(CreateOperation { place: Some(place), props, fallback: None }),
        };
        self.run(id, kind)
    }

    /// Removes the objects that must be created again, and parks their children meanwhile.
    fn clear_retyped(&mut self) -> Result<(), Reason> {
        let retyped = |(&id, state): (&Id, &Option<State>)| {
            is_retyped(self.document.get(id)?, state.as_ref()?).then_some(id)
        };
        for id in self.target.iter().filter_map(retyped).collect::<Vec<_>>() {
            if self.target.insert(SCRATCH, None).is_none() {
                let props = vec![Prop::new("type", Value::text("page"))];
                self.put(SCRATCH, Id::ROOT, &self.document.position_on_top(Id::ROOT), props)?;
            }
            for child in self.document.children(id).to_vec() {
                self.target.entry(child).or_insert_with(|| self.document.get(child).map(State::of));
                self.put(child, SCRATCH, &self.document.position_on_top(SCRATCH), Vec::new())?;
            }
            self.run(id, Kind::Erase(DeleteOperation::default()))?;
        }
        Ok(())
    }

    /// At first only what holds nothing that stays, which makes room. A visible page may be the last one.
    fn erase(&mut self, the_rest: bool) -> Result<(), Reason> {
        let goes = |target: &Target, id: Id| matches!(target.get(&id), Some(None));
        let is_top = |&id: &Id| {
            let object = self.document.get(id).filter(|_| goes(&self.target, id));
            object.is_some_and(|object| !goes(&self.target, object.parent()))
        };
        for id in self.target.keys().copied().filter(is_top).collect::<Vec<_>>() {
            let seen: Vec<Id> = self.document.descendants(id).map(|object| object.id).collect();
            let is_visible_page = self.document.get(id).is_some_and(Object::is_visible_page);
            let can_go = || !is_visible_page && seen.iter().all(|&id| goes(&self.target, id));
            if self.document.get(id).is_some() && (the_rest || can_go()) {
                self.run(id, Kind::Erase(DeleteOperation { seen, incomplete: false }))?;
            }
        }
        Ok(())
    }

    /// From the top down, so that a new parent's own ancestors are final and no move makes a cycle.
    fn place_all(&mut self) -> Result<(), Reason> {
        let mut depths = HashMap::default();
        let mut order: Vec<(usize, Id, Position, Id)> = Vec::new();
        for (&id, state) in &self.target {
            let Some(state) = state else { continue };
            order.push((self.depth(id, &mut depths)?, state.parent, state.position.clone(), id));
        }
        order.sort_unstable();
        for (_, parent, position, id) in order {
            let occupant = self.document.search(parent, &position).ok();
            match occupant.map(|index| self.document.children(parent)[index]) {
                Some(other) if other == id => continue,
                // It is on its way to somewhere else.
                Some(other) => {
                    self.put(other, parent, &self.document.position_after(parent, &position), Vec::new())?
                }
                None => {}
            }
            let Some(Some(state)) = self.target.get(&id) else { continue };
            let props = match self.document.get(id) {
                Some(_) if parent == Id::ROOT => Vec::new(),
                Some(object) => state.writes_to(object),
                None => state.props.iter().map(|(key, value)| Prop::new(key, value.clone())).collect(),
            };
            self.put(id, parent, &position, props)?;
        }
        Ok(())
    }

    /// In the tree that is wanted.
    fn depth(&self, id: Id, known: &mut HashMap<Id, usize>) -> Result<usize, Reason> {
        let (mut path, mut at) = (Vec::new(), id);
        while at != Id::ROOT && !known.contains_key(&at) {
            path.push(at);
            if path.len() > self.document.len() + self.target.len() + 1 {
                return Err(Reason::Cycle);
            }
            at = match self.target.get(&at) {
                _ if at == Id::ATTIC => Id::ROOT,
                Some(state) => state.as_ref().ok_or(Reason::ParentMissing)?.parent,
                None => self.document.get(at).ok_or(Reason::ParentMissing)?.parent(),
            };
        }
        let above = known.get(&at).copied().unwrap_or_default();
        known.extend(path.iter().rev().copied().zip(above + 1..));
        Ok(above + path.len())
    }

    /// Pages are hidden last, when those that are to be visible have become so.
    fn write_all(&mut self) -> Result<(), Reason> {
        let mut writes = Vec::new();
        for (&id, state) in &self.target {
            if let (Some(object), Some(state)) = (self.document.get(id), state) {
                writes.extend(state.writes_to(object).into_iter().map(|prop| (id, prop)));
            }
        }
        writes.sort_by_key(|(_, prop)| prop.key == "hidden" && ValueRef(&prop.value).is_true());
        writes.into_iter().try_for_each(|(id, Prop { key, value })| {
            self.run(id, Kind::Set(SetOperation { key, value, parent: None, expect: None }))
        })
    }
}
