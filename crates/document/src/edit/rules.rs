//! The rules for set, create and move.

use artel_protocol::{CreateOperation, MoveOperation, Place, SetOperation};

use super::Edit;
use crate::{Id, Object, Position, Prop, Reason, Value, ValueRef, value::FORBIDDEN_KEY};

fn refuse_if(condition: bool, reason: Reason) -> Result<(), Reason> {
    if condition { Err(reason) } else { Ok(()) }
}

impl Edit<'_> {
    pub(super) fn set(&mut self, id: Id, set: &SetOperation) -> Result<(), Reason> {
        let object = self.editable(id, set.parent)?;
        let props = [Prop::new(&set.key, set.value.clone())];
        self.check_writes(object, &props)?;
        if let Some(expected) = &set.expect {
            let actual = object.get(&set.key).unwrap_or(ValueRef(&[]));
            let expected = ValueRef(expected);
            // Comparing decodes both, so the expected value is held to the limits too.
            let same =
                expected == actual || (expected.check(self.limits).is_ok() && expected.same_as(actual));
            refuse_if(!same, Reason::ValueChanged)?;
        }
        let [prop] = props;
        self.write(id, prop);
        Ok(())
    }

    pub(super) fn create(&mut self, id: Id, create: &CreateOperation) -> Result<(), Reason> {
        refuse_if(id == Id::ROOT || id == Id::ATTIC, Reason::Invalid)?;
        refuse_if(self.document.get(id).is_some(), Reason::Exists)?;
        refuse_if(create.props.len() > self.limits.properties, Reason::PropertyLimit)?;
        for prop in &create.props {
            refuse_if(prop.value.is_empty(), Reason::Invalid)?;
            self.check_prop(prop)?;
        }
        let (parent, position) = self.check_place(id, create.place.as_ref())?;
        refuse_if((type_of(&create.props) == Some("page")) != (parent == Id::ROOT), Reason::Misplaced)?;

        let mut props = create.props.clone();
        if let Some(depth) = self.depth_of(parent) {
            refuse_if(depth >= self.limits.tree_depth, Reason::DepthLimit)?;
            let position = self.within_limit(self.document.free_position(parent, position, id))?;
            self.ensure_attic(parent);
            self.insert(id, parent, position, props);
            return Ok(());
        }

        let fallback = create.fallback.as_ref();
        let named = fallback.and_then(|fallback| self.document.get(fallback.page?));
        let page = named.filter(|page| page.parent() == Id::ROOT).or(self.document.visible_pages().next());
        let page = page.ok_or(Reason::ParentMissing)?.id;
        if let Some(fallback) = fallback {
            refuse_if(!fallback.x.is_finite() || !fallback.y.is_finite(), Reason::Invalid)?;
            props.retain(|prop| !is_coordinate(&prop.key));
            props.extend([
                Prop::new("x", Value::number(fallback.x)),
                Prop::new("y", Value::number(fallback.y)),
            ]);
        }
        self.insert(id, page, self.within_limit(self.document.position_on_top(page))?, props);
        Ok(())
    }

    pub(super) fn move_object(&mut self, id: Id, to: &MoveOperation) -> Result<(), Reason> {
        let object = self.editable(id, to.from)?;
        self.check_writes(object, &to.props)?;
        let (parent, position) = self.check_place(id, to.place.as_ref())?;
        refuse_if((object.parent() == Id::ROOT) != (parent == Id::ROOT), Reason::Misplaced)?;
        let depth = self.depth_of(parent).ok_or(Reason::ParentMissing)?;
        refuse_if(self.document.ancestry(parent).any(|above| above.id == id), Reason::Cycle)?;
        if Some(depth) > self.depth_of(object.parent()) {
            refuse_if(depth + self.height_of(id) > self.limits.tree_depth, Reason::DepthLimit)?;
        }
        let page = object.page();
        let position = self.within_limit(self.document.free_position(parent, position, id))?;
        self.ensure_attic(parent);
        self.relocate(id, parent, position, to.props.clone());
        self.prune_attic(page);
        Ok(())
    }

    pub(super) fn place_attic(&mut self, id: Id, place: &Place) -> Result<(), Reason> {
        let (parent, position) = self.check_place(id, Some(place))?;
        refuse_if(id != Id::ATTIC || parent != Id::ROOT, Reason::Invalid)?;
        // If it has just gone, there is nothing to do.
        self.relocate(id, parent, self.document.free_position(parent, position, id), Vec::new());
        Ok(())
    }

    pub(super) fn editable(&self, id: Id, assumed_parent: Option<Id>) -> Result<Object<'_>, Reason> {
        let object = self.document.get(id).ok_or(Reason::Missing)?;
        refuse_if(id == Id::ATTIC, Reason::Fixed)?;
        refuse_if(assumed_parent.is_some_and(|parent| parent != object.parent()), Reason::ParentChanged)?;
        Ok(object)
    }

    pub(super) fn check_not_last_page(&self, object: Object<'_>) -> Result<(), Reason> {
        refuse_if(
            object.is_visible_page() && self.document.visible_pages().nth(1).is_none(),
            Reason::LastPage,
        )
    }

    fn check_writes(&self, object: Object<'_>, props: &[Prop]) -> Result<(), Reason> {
        let mut added = 0;
        for prop in props {
            refuse_if(prop.key == "type", Reason::Fixed)?;
            self.check_prop(prop)?;
            if prop.key == "hidden" && ValueRef(&prop.value).is_true() {
                self.check_not_last_page(object)?;
            }
            added += usize::from(!prop.value.is_empty() && object.get(&prop.key).is_none());
        }
        refuse_if(added > 0 && object.prop_count() + added > self.limits.properties, Reason::PropertyLimit)
    }

    fn check_prop(&self, prop: &Prop) -> Result<(), Reason> {
        refuse_if(prop.key == FORBIDDEN_KEY, Reason::Invalid)?;
        if prop.value.is_empty() {
            return Ok(());
        }
        refuse_if(prop.key.len() > self.limits.key_bytes, Reason::KeyLimit)?;
        let value = ValueRef(&prop.value);
        value.check(self.limits)?;
        refuse_if(is_coordinate(&prop.key) && value.as_f64().is_none(), Reason::Invalid)?;
        refuse_if(prop.key == "type" && value.as_str().is_none(), Reason::Invalid)
    }

    fn check_place(&self, id: Id, place: Option<&Place>) -> Result<(Id, Position), Reason> {
        let place = place.ok_or(Reason::Invalid)?;
        refuse_if(place.position.len() > self.limits.position_bytes, Reason::PositionLimit)?;
        let position = match place.position.as_str() {
            "" => self.document.position_at(place.parent_id(), place.index.map(|index| index as usize), id),
            given => Position::parse(given).ok_or(Reason::Invalid)?,
        };
        Ok((place.parent_id(), position))
    }

    /// A position that the owner chooses is about as long as its neighbour, whatever was sent.
    fn within_limit(&self, position: Position) -> Result<Position, Reason> {
        refuse_if(position.as_str().len() > self.limits.position_bytes, Reason::PositionLimit)
            .map(|()| position)
    }

    /// `None` if `id` cannot be a parent. The attic always can: it is made on demand.
    fn depth_of(&self, id: Id) -> Option<usize> {
        match id {
            Id::ROOT => Some(0),
            Id::ATTIC => Some(1),
            _ => Some(self.document.ancestry(id).count()).filter(|&depth| depth > 0),
        }
    }

    /// The levels in the subtree of `id`, itself included.
    fn height_of(&self, id: Id) -> usize {
        let below = |level: &Vec<Id>| {
            let next: Vec<Id> = level.iter().flat_map(|&id| self.document.children(id)).copied().collect();
            (!next.is_empty()).then_some(next)
        };
        std::iter::successors(Some(vec![id]), below).count()
    }
}

pub(super) fn is_coordinate(key: &str) -> bool {
    matches!(key, "x" | "y")
}

pub(super) fn type_of(props: &[Prop]) -> Option<&str> {
    ValueRef(&props.iter().rfind(|prop| prop.key == "type")?.value).as_str()
}
