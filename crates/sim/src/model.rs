//! The conflict rules once more, as plainly as they can be written: a map of objects, searched linearly,
//! with no partitions, effects or indexes. It shares only the arithmetic of positions with the product.

use std::collections::BTreeMap;

use artel_document::{Document, Id, Position, Prop, Reason, ValueRef};
use artel_protocol::{CreateOperation, MoveOperation, Operation, Place, SetOperation, operation::Kind};
use serde_json::{Value as Json, json};

use crate::{Event, Tally};

#[derive(Debug, Clone, PartialEq)]
struct Object {
    parent: Id,
    position: Position,
    props: BTreeMap<String, Json>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Model(BTreeMap<Id, Object>);

fn require(condition: bool, otherwise: Reason) -> Result<(), Reason> {
    condition.then_some(()).ok_or(otherwise)
}

/// Numbers all become floats, so that equal ones compare equal.
fn decode(value: &[u8]) -> Option<Json> {
    let json = (!value.is_empty()).then(|| ValueRef(value).to_json().expect("clients send values"))?;
    Some(json.as_f64().map_or(json, Json::from))
}

impl Model {
    pub fn of(document: &Document) -> Model {
        let objects = document.descendants(Id::ROOT).map(|object| {
            let props =
                object.props().into_iter().filter_map(|(key, value)| Some((key.into(), decode(value.0)?)));
            (
                object.id,
                Object {
                    parent: object.parent(),
                    position: object.position().clone(),
                    props: props.collect(),
                },
            )
        });
        Model(objects.collect())
    }

    pub fn run(&mut self, operation: &Operation, tally: &mut Tally) -> Result<(), Reason> {
        let id = operation.id.unwrap_or_default();
        match operation.kind.as_ref().ok_or(Reason::Invalid)? {
            Kind::Set(set) => self.set(id, set)?,
            Kind::Create(create) => self.create(id, create, tally)?,
            Kind::Move(to) => self.move_to(id, to, tally)?,
            Kind::Delete(delete) => self.delete(id, &delete.seen, true, tally)?,
            Kind::Erase(erase) => self.delete(id, &erase.seen, false, tally)?,
            Kind::PlaceAttic(place) => {
                let position = self.claim(place, id, tally);
                self.place(id, Id::ROOT, position);
            }
            Kind::Expect(expect) => {
                require(self.0.get(&id).map(|object| object.parent) == expect.parent, Reason::ValueChanged)?
            }
        }
        if self.0.values().all(|object| object.parent != Id::ATTIC) {
            self.0.remove(&Id::ATTIC);
        }
        Ok(())
    }

    fn set(&mut self, id: Id, set: &SetOperation) -> Result<(), Reason> {
        let props = [Prop::new(&set.key, set.value.clone())];
        self.check_change(id, set.parent, &props)?;
        let actual = self.0[&id].props.get(&set.key);
        require(
            set.expect.as_ref().is_none_or(|value| decode(value).as_ref() == actual),
            Reason::ValueChanged,
        )?;
        self.write(id, &props);
        Ok(())
    }

    fn create(&mut self, id: Id, create: &CreateOperation, tally: &mut Tally) -> Result<(), Reason> {
        require(!self.0.contains_key(&id), Reason::Exists)?;
        let place = create.place.clone().unwrap_or_default();
        let mut props: BTreeMap<_, _> =
            create.props.iter().filter_map(|prop| Some((prop.key.clone(), decode(&prop.value)?))).collect();
        require((props["type"] == "page") == (place.parent_id() == Id::ROOT), Reason::Misplaced)?;
        let (parent, position) = if self.can_hold(place.parent_id()) {
            (place.parent_id(), self.claim(&place, id, tally))
        } else {
            tally.count(Event::Fallback);
            let named =
                create.fallback.and_then(|fallback| fallback.page).filter(|page| self.0.contains_key(page));
            props.extend(
                create.fallback.iter().flat_map(|at| [("x".into(), json!(at.x)), ("y".into(), json!(at.y))]),
            );
            let page = named.unwrap_or(self.visible_pages()[0]);
            (page, self.on_top(page))
        };
        self.0.insert(id, Object { parent, position, props });
        Ok(())
    }

    fn move_to(&mut self, id: Id, to: &MoveOperation, tally: &mut Tally) -> Result<(), Reason> {
        self.check_change(id, to.from, &to.props)?;
        let place = to.place.clone().unwrap_or_default();
        let parent = place.parent_id();
        require((self.0[&id].parent == Id::ROOT) == (parent == Id::ROOT), Reason::Misplaced)?;
        require(self.can_hold(parent), Reason::ParentMissing)?;
        require(!self.is_within(parent, id), Reason::Cycle)?;
        let position = self.claim(&place, id, tally);
        self.place(id, parent, position);
        self.write(id, &to.props);
        Ok(())
    }

    fn delete(
        &mut self,
        id: Id,
        seen: &[Id],
        keep_components: bool,
        tally: &mut Tally,
    ) -> Result<(), Reason> {
        self.check_change(id, None, &[])?;
        require(self.visible_pages() != [id], Reason::LastPage)?;
        if keep_components && self.0[&id].parent == Id::ATTIC && self.0[&id].props["type"] == "component" {
            return Ok(());
        }
        tally.count_if(
            seen.iter().any(|&seen| self.0.contains_key(&seen) && !self.is_within(seen, id)),
            Event::Escaped,
        );
        let named = [&[id], seen].concat();
        if !keep_components {
            // They are about to go, and go like anything else.
            for doomed in named.iter().filter(|&&other| self.is_within(other, id)).collect::<Vec<_>>() {
                self.0.entry(*doomed).and_modify(|object| _ = object.props.insert("type".into(), json!("")));
            }
        }
        let mut doomed = Vec::new();
        self.visit(id, &named, None, &mut doomed, tally);
        self.0.retain(|id, _| !doomed.contains(id));
        Ok(())
    }

    /// `gap` describes the deleted ancestors right above: the highest, the object that a survivor goes in
    /// front of, and their offset. Returns that object as it is afterwards.
    fn visit(
        &mut self,
        id: Id,
        named: &[Id],
        gap: Option<(Id, Id, [f64; 2])>,
        doomed: &mut Vec<Id>,
        tally: &mut Tally,
    ) -> Option<Id> {
        let children = self.children(id);
        if !named.contains(&id) {
            gap.inspect(|&(top, behind, offset)| self.rescue(id, top, behind, offset, tally));
            children.into_iter().for_each(|child| _ = self.visit(child, named, None, doomed, tally));
            return Some(id);
        }
        if self.0[&id].props["type"] == "component" {
            tally.count(Event::ComponentKept);
            self.make_attic(Id::ATTIC, tally);
            self.place(id, Id::ATTIC, self.on_top(Id::ATTIC));
            return gap.map(|(_, behind, _)| behind);
        }
        doomed.push(id);
        let (top, mut behind, [x, y]) = gap.unwrap_or((id, id, [0.0; 2]));
        let offset = [x + self.coordinate(id, "x"), y + self.coordinate(id, "y")];
        for child in children {
            behind = self.visit(child, named, Some((top, behind, offset)), doomed, tally).unwrap_or(behind);
        }
        Some(behind)
    }

    fn rescue(&mut self, id: Id, top: Id, behind: Id, offset: [f64; 2], tally: &mut Tally) {
        match self.0[&top].parent {
            Id::ROOT => {
                tally.count(Event::RescuedFromPage);
                let page = *self.visible_pages().iter().find(|&&page| page != top).expect("a page stays");
                self.place(id, page, self.on_top(page));
            }
            parent => {
                tally.count(Event::Rescued);
                self.place(id, parent, self.just_above(parent, &self.0[&behind].position));
            }
        }
        for (key, offset) in ["x", "y"].into_iter().zip(offset).filter(|(_, offset)| *offset != 0.0) {
            let moved = json!(offset + self.coordinate(id, key));
            self.0.entry(id).and_modify(|object| _ = object.props.insert(key.into(), moved));
        }
    }

    fn check_change(&self, id: Id, assumed_parent: Option<Id>, props: &[Prop]) -> Result<(), Reason> {
        let object = self.0.get(&id).ok_or(Reason::Missing)?;
        require(id != Id::ATTIC, Reason::Fixed)?;
        require(assumed_parent.is_none_or(|parent| parent == object.parent), Reason::ParentChanged)?;
        props.iter().try_for_each(|prop| match (prop.key.as_str(), decode(&prop.value)) {
            ("type", _) => Err(Reason::Fixed),
            ("x" | "y", Some(value)) => require(value.is_number(), Reason::Invalid),
            ("hidden", Some(Json::Bool(true))) => require(self.visible_pages() != [id], Reason::LastPage),
            _ => Ok(()),
        })
    }

    fn write(&mut self, id: Id, props: &[Prop]) {
        let object = self.0.get_mut(&id).expect("it was checked");
        for prop in props {
            object.props.remove(&prop.key);
            object.props.extend(decode(&prop.value).map(|value| (prop.key.clone(), value)));
        }
    }

    fn place(&mut self, id: Id, parent: Id, position: Position) {
        self.0.entry(id).and_modify(|object| (object.parent, object.position) = (parent, position));
    }

    fn make_attic(&mut self, parent: Id, tally: &mut Tally) {
        if parent == Id::ATTIC && !self.0.contains_key(&parent) {
            let props =
                [("hidden", json!(true)), ("name", json!("Deleted components")), ("type", json!("page"))];
            let position = self.claim(&Place::new(Id::ROOT, "~~~~~~~~"), parent, tally);
            self.0.insert(
                parent,
                Object { parent: Id::ROOT, position, props: props.map(|(k, v)| (k.into(), v)).into() },
            );
        }
    }

    fn claim(&mut self, place: &Place, id: Id, tally: &mut Tally) -> Position {
        let parent = place.parent_id();
        self.make_attic(parent, tally);
        let Some(wanted) = Position::parse(&place.position) else {
            let mut others = self.children(parent);
            let own_index =
                others.iter().position(|&other| other == id).inspect(|&index| _ = others.remove(index));
            let index = place.index.map_or(others.len(), |index| others.len().min(index as usize));
            let position = |index: usize| others.get(index).map(|other| &self.0[other].position);
            return match own_index == Some(index) {
                true => self.0[&id].position.clone(),
                false => Position::between(index.checked_sub(1).and_then(position), position(index)),
            };
        };
        let taken =
            self.children(parent).iter().any(|other| *other != id && self.0[other].position == wanted);
        tally.count_if(taken, Event::PositionTaken);
        if taken { self.just_above(parent, &wanted) } else { wanted }
    }

    fn just_above(&self, parent: Id, position: &Position) -> Position {
        let siblings =
            self.0.values().filter(|object| object.parent == parent).map(|object| &object.position);
        Position::between(Some(position), siblings.filter(|&other| other > position).min())
    }

    fn on_top(&self, parent: Id) -> Position {
        Position::between(self.children(parent).last().map(|id| &self.0[id].position), None)
    }

    fn children(&self, parent: Id) -> Vec<Id> {
        let mut children: Vec<Id> =
            self.0.iter().filter(|(_, object)| object.parent == parent).map(|(id, _)| *id).collect();
        children.sort_by_key(|id| &self.0[id].position);
        children
    }

    fn visible_pages(&self) -> Vec<Id> {
        let visible = |id: &Id| self.0[id].props.get("hidden") != Some(&json!(true));
        self.children(Id::ROOT).into_iter().filter(visible).collect()
    }

    fn can_hold(&self, id: Id) -> bool {
        id == Id::ROOT || id == Id::ATTIC || self.0.contains_key(&id)
    }

    fn is_within(&self, id: Id, ancestor: Id) -> bool {
        id == ancestor || self.0.get(&id).is_some_and(|object| self.is_within(object.parent, ancestor))
    }

    fn coordinate(&self, id: Id, key: &str) -> f64 {
        let object = &self.0[&id];
        object.props.get(key).and_then(Json::as_f64).filter(|_| object.parent != Id::ROOT).unwrap_or_default()
    }
}
