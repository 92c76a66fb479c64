//! The objects of a file, or of some of its partitions, and how effects change them.

use std::collections::{BTreeMap, BTreeSet};

use artel_protocol::{Effect, Place, effect};
use foldhash::HashMap;

use crate::{
    Damaged, Id, Partition, Position, Prop, ValueRef,
    props::{KeyId, Keys, Props},
};

/// What an object counts for in [`Document::bytes`], beside its properties.
pub(crate) const OBJECT_BYTES: u64 = 32;

/// An ordinary position is within [`OBJECT_BYTES`]. Of a longer one, the rest counts too.
pub(crate) fn bytes_at(position: &Position) -> u64 {
    OBJECT_BYTES + position.as_str().len().saturating_sub(16) as u64
}

#[derive(Debug, Clone)]
struct Node {
    parent: Id,
    position: Position,
    partition: Partition,
    props: Props,
}

#[derive(Debug, Clone, Default)]
pub struct Document {
    /// Boxed, since up to half of the table is empty.
    nodes: HashMap<Id, Box<Node>>,
    /// In sibling order. It is apart from the nodes because a parent may be in a partition that is not loaded.
    children: HashMap<Id, Vec<Id>>,
    keys: Keys,
    bytes: u64,
    /// The pages whose content is not here.
    pub(crate) absent: BTreeSet<Id>,
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub id: Id,
    node: &'a Node,
    keys: &'a Keys,
}

impl<'a> Object<'a> {
    pub fn parent(self) -> Id {
        self.node.parent
    }

    pub fn position(self) -> &'a Position {
        &self.node.position
    }

    pub fn place(self) -> Place {
        Place::new(self.parent(), self.position().as_str())
    }

    pub fn partition(self) -> Partition {
        self.node.partition
    }

    pub fn get(self, key: &str) -> Option<ValueRef<'a>> {
        self.node.props.get(self.keys.find(key)?).map(ValueRef)
    }

    /// The `type` property.
    pub fn kind(self) -> Option<&'a str> {
        self.get("type")?.as_str()
    }

    pub fn is_visible_page(self) -> bool {
        self.parent() == Id::ROOT && !self.get("hidden").is_some_and(ValueRef::is_true)
    }

    /// `x` and `y`. A page is the origin, whatever it says.
    pub fn offset(self) -> [f64; 2] {
        ["x", "y"].map(|key| match self.parent() {
            Id::ROOT => 0.0,
            _ => self.get(key).and_then(ValueRef::as_f64).unwrap_or_default(),
        })
    }

    pub fn prop_count(self) -> usize {
        self.node.props.len()
    }

    /// In the bytewise order of the keys, so that it does not depend on the object's history.
    pub fn props(self) -> Vec<(&'a str, ValueRef<'a>)> {
        let mut props: Vec<_> =
            self.node.props.iter().map(|(key, value)| (self.keys.name(key), ValueRef(value))).collect();
        props.sort_unstable_by_key(|(key, _)| *key);
        props
    }

    pub fn owned_props(self) -> Vec<Prop> {
        self.props().into_iter().map(|(key, value)| Prop::new(key, value.to_bytes())).collect()
    }

    /// The public form: `{id, parent, position, props}`.
    pub fn to_json(self) -> Result<serde_json::Value, Damaged> {
        let props = self.props().into_iter().map(|(key, value)| Ok((key.to_owned(), value.to_json()?)));
        let mut json = serde_json::json!({
            "id": self.id.to_string(),
            "parent": self.parent().to_string(),
            "position": self.position().as_str(),
        });
        json["props"] = props.collect::<Result<serde_json::Map<_, _>, Damaged>>()?.into();
        Ok(json)
    }
}

impl Document {
    pub fn get(&self, id: Id) -> Option<Object<'_>> {
        self.nodes.get(&id).map(|node| Object { id, node, keys: &self.keys })
    }

    /// In no order, connected to a page or not.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_>> {
        self.nodes.iter().map(|(&id, node)| Object { id, node, keys: &self.keys })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The size that the file limit counts: keys, values, long positions, and 32 bytes for each object.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Back to front.
    pub fn children(&self, parent: Id) -> &[Id] {
        self.children.get(&parent).map_or(&[], Vec::as_slice)
    }

    pub fn visible_pages(&self) -> impl Iterator<Item = Object<'_>> {
        self.children(Id::ROOT).iter().filter_map(|&id| self.get(id)).filter(|page| page.is_visible_page())
    }

    /// The object, then its parent, and so on up to its page.
    pub fn ancestry(&self, id: Id) -> impl Iterator<Item = Object<'_>> {
        std::iter::successors(self.get(id), |object| self.get(object.parent()))
    }

    /// Where the object's own coordinates begin, on its page.
    pub fn origin_of(&self, id: Id) -> [f64; 2] {
        let sum = self.ancestry(id).map(Object::offset).fold([0.0; 2], |[x, y], [dx, dy]| [x + dx, y + dy]);
        sum.map(|sum: f64| sum.clamp(f64::MIN, f64::MAX))
    }

    /// Everything below `parent`, depth first in sibling order.
    pub fn descendants(&self, parent: Id) -> impl Iterator<Item = Object<'_>> {
        self.walk(self.children(parent), |_| true)
    }

    /// Depth first from `tops`, leaving out the subtrees of objects that `include` turns down.
    pub(crate) fn walk<'a>(
        &'a self,
        tops: &'a [Id],
        include: impl Fn(Object<'a>) -> bool,
    ) -> impl Iterator<Item = Object<'a>> {
        let mut stack = vec![tops.iter()];
        std::iter::from_fn(move || {
            loop {
                let Some(&id) = stack.last_mut()?.next() else {
                    stack.pop();
                    continue;
                };
                if let Some(object) = self.get(id).filter(|&object| include(object)) {
                    stack.push(self.children(id).iter());
                    return Some(object);
                }
            }
        })
    }

    /// For each partition, its objects whose parent is not in it, by parent and position.
    pub(crate) fn partition_tops(&self) -> BTreeMap<Partition, Vec<Id>> {
        let mut parents: Vec<Id> = self.children.keys().copied().collect();
        parents.sort_unstable();
        let mut tops = BTreeMap::<Partition, Vec<Id>>::new();
        for parent in parents {
            let above = self.get(parent).map(Object::partition);
            for child in self.children(parent).iter().filter_map(|&id| self.get(id)) {
                if above != Some(child.partition()) {
                    tops.entry(child.partition()).or_default().push(child.id);
                }
            }
        }
        tops
    }

    pub fn apply(&mut self, effect: &Effect) -> Result<(), Damaged> {
        let id = effect.id.unwrap_or_default();
        let parse = |place: &Place| match Position::parse(&place.position) {
            Some(position) => Ok((place.parent_id(), position)),
            None => Err(Damaged(format!("object {id} is given a malformed position"))),
        };
        let props = match &effect.kind {
            Some(effect::Kind::Insert(insert)) => {
                let (parent, position) = parse(insert.place.as_ref().unwrap_or(&Place::default()))?;
                self.insert(id, parent, position, Partition::from_wire(effect.partition), &[])?;
                &insert.props[..]
            }
            _ if !self.nodes.contains_key(&id) => {
                return Err(Damaged(format!("an effect names object {id}, which does not exist")));
            }
            Some(effect::Kind::Update(update)) => {
                if let Some((parent, position)) = update.place.as_ref().map(parse).transpose()? {
                    self.unlink(id);
                    if let Some(node) = self.nodes.get_mut(&id) {
                        self.bytes = self.bytes + bytes_at(&position) - bytes_at(&node.position);
                        (node.parent, node.position) = (parent, position);
                    }
                    self.link(id);
                }
                &update.props[..]
            }
            Some(effect::Kind::Remove(_)) => {
                self.remove(id);
                &[]
            }
            None => return Err(Damaged(format!("an effect on object {id} is of an unknown kind"))),
        };
        for prop in props {
            self.write(id, &prop.key, &prop.value);
        }
        Ok(())
    }

    /// Runs `work` with these keys interned, so that objects can be inserted without looking at their text.
    pub(crate) fn with_keys<'a, T>(
        &mut self,
        keys: impl Iterator<Item = &'a str>,
        work: impl FnOnce(&mut Document, &[KeyId]) -> T,
    ) -> T {
        let ids: Vec<KeyId> = keys.map(|key| self.keys.retain(key)).collect();
        let result = work(self, &ids);
        ids.into_iter().for_each(|id| self.keys.release(id));
        result
    }

    /// `props` must not repeat a key.
    pub(crate) fn insert(
        &mut self,
        id: Id,
        parent: Id,
        position: Position,
        partition: Partition,
        props: &[(KeyId, &[u8])],
    ) -> Result<(), Damaged> {
        if id == Id::ROOT || self.nodes.contains_key(&id) {
            return Err(Damaged(format!("object {id} is inserted twice")));
        }
        let mut node = Node { parent, position, partition, props: Props::default() };
        self.bytes += bytes_at(&node.position);
        for &(key, value) in props {
            self.bytes += (self.keys.name(key).len() + value.len()) as u64;
            self.keys.retain_again(key);
        }
        node.props.extend(props.iter().copied());
        self.nodes.insert(id, node.into());
        self.link(id);
        Ok(())
    }

    fn remove(&mut self, id: Id) {
        self.unlink(id);
        self.absent.remove(&id);
        if let Some(node) = self.nodes.remove(&id) {
            self.release(*node);
        }
    }

    /// Removes whole pages' partitions, and returns their objects' ids.
    pub(crate) fn remove_where(&mut self, doomed: impl Fn(Partition) -> bool) -> Vec<Id> {
        let removed: Vec<_> = self.nodes.extract_if(|_, node| doomed(node.partition)).collect();
        let release = |(id, node): (Id, Box<Node>)| {
            self.children.remove(&node.parent);
            self.release(*node);
            id
        };
        let ids = removed.into_iter().map(release).collect();
        self.nodes.shrink_to_fit();
        self.children.shrink_to_fit();
        ids
    }

    fn release(&mut self, node: Node) {
        self.bytes -= bytes_at(&node.position);
        for (key, value) in node.props.iter() {
            self.bytes -= (self.keys.name(key).len() + value.len()) as u64;
            self.keys.release(key);
        }
    }

    fn write(&mut self, id: Id, key: &str, value: &[u8]) {
        let Some(node) = self.nodes.get_mut(&id) else { return };
        let key_id = self.keys.retain(key);
        if let Some(old_len) = node.props.write(key_id, value) {
            self.bytes -= (key.len() + old_len) as u64;
            self.keys.release(key_id);
        }
        match value {
            [] => self.keys.release(key_id),
            _ => self.bytes += (key.len() + value.len()) as u64,
        }
    }

    /// Where `id` is or belongs among its siblings. Ids break ties, which arise only when a
    /// partition is replayed without its neighbour.
    fn sibling_index(&self, id: Id) -> (Id, usize) {
        let node = &self.nodes[&id];
        let below = |other: &Id| (&self.nodes[other].position, *other) < (&node.position, id);
        let siblings = self.children(node.parent);
        let index =
            if siblings.last().is_none_or(below) { siblings.len() } else { siblings.partition_point(below) };
        (node.parent, index)
    }

    fn link(&mut self, id: Id) {
        let (parent, index) = self.sibling_index(id);
        self.children.entry(parent).or_default().insert(index, id);
    }

    fn unlink(&mut self, id: Id) {
        let (parent, index) = self.sibling_index(id);
        if let Some(siblings) = self.children.get_mut(&parent) {
            siblings.remove(index);
            if siblings.is_empty() {
                self.children.remove(&parent);
            }
        }
    }
}

impl PartialEq for Document {
    fn eq(&self, other: &Document) -> bool {
        self.len() == other.len()
            && self.nodes.keys().filter_map(|&id| self.get(id)).all(|ours| {
                other.get(ours.id).is_some_and(|theirs| {
                    (ours.parent(), ours.position(), ours.partition(), ours.props())
                        == (theirs.parent(), theirs.position(), theirs.partition(), theirs.props())
                })
            })
    }
}
