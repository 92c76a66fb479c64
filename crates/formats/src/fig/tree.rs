//! Makes a tree of the file's flat, unordered list of nodes, whatever their references say.

use std::{cell::OnceCell, rc::Rc};

use artel_document::Id;
use foldhash::HashMap;

use super::losses;
use crate::{
    assembly::FIRST_EDITING_SESSION,
    kiwi::{Record, Value},
    warnings::Warnings,
};

/// Figma's id of a node, or of anything else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Guid(u32, u32);

impl Guid {
    pub fn of(value: Value<'_>) -> Option<Guid> {
        let record = value.record();
        let guid = Guid(record.get("sessionID").uint()?, record.get("localID").uint()?);
        (guid != Guid(u32::MAX, u32::MAX)).then_some(guid)
    }
}

pub(super) struct Node<'a> {
    pub id: Id,
    /// Figma's name for the type.
    pub kind: &'a str,
    /// What overrides call this node.
    pub key: Option<Guid>,
    pub guid: Option<Guid>,
    /// `None` for a page, and for a node that has no place.
    pub parent: Option<usize>,
    /// Back to front.
    pub children: Vec<usize>,
    /// Its choice of modes for variables.
    pub modes: Value<'a>,
    pub value: Value<'a>,
    record: OnceCell<Rc<Record<'a>>>,
}

impl<'a> Node<'a> {
    /// For a node that others refer to, and that is therefore read many times.
    pub fn record(&self) -> &Rc<Record<'a>> {
        self.record.get_or_init(|| self.value.kept_record())
    }
}

#[derive(Default)]
pub(super) struct Tree<'a> {
    pub nodes: Vec<Node<'a>>,
    /// Every node once: pages in order, each node before its children, and last those without a place.
    pub order: Vec<usize>,
    by_guid: HashMap<Guid, usize>,
    /// Styles, variables and components from libraries are named by key and version.
    by_asset: HashMap<(&'a [u8], Option<&'a [u8]>), usize>,
    last_counter: u32,
}

impl<'a> Tree<'a> {
    pub fn new(changes: Value<'a>, warnings: &Warnings) -> Tree<'a> {
        let mut tree = Tree::default();
        let mut places = Vec::new();
        for value in changes.items() {
            let record = value.record();
            let kind = record.get("type").name().unwrap_or("UNKNOWN");
            if kind == "DOCUMENT" {
                losses::report(&record, warnings);
            } else if record.get("phase").name() != Some("REMOVED") {
                let place = record.get("parentIndex").record();
                places.push((
                    place.get("position").raw_text(),
                    tree.nodes.len(),
                    Guid::of(place.get("guid")),
                ));
                tree.add(value, &record, kind, warnings);
            }
        }
        places.sort_unstable();
        let mut pages = Vec::new();
        for (_, index, parent) in places {
            if tree.nodes[index].kind == "CANVAS" {
                pages.push(index);
            } else if let Some(&parent) = parent.and_then(|parent| tree.by_guid.get(&parent)) {
                tree.nodes[index].parent = Some(parent);
                tree.nodes[parent].children.push(index);
            }
        }
        tree.put_in_order(pages);
        for index in 0..tree.nodes.len() {
            if tree.nodes[index].id == Id::ROOT {
                tree.nodes[index].id = tree.fresh_id();
            }
        }
        tree
    }

    fn add(&mut self, value: Value<'a>, record: &Record<'a>, kind: &'a str, warnings: &Warnings) {
        let (index, guid) = (self.nodes.len(), Guid::of(record.get("guid")));
        let own = guid.filter(|&guid| *self.by_guid.entry(guid).or_insert(index) == index);
        if own.is_none() {
            warnings.next_layer();
            warnings.add("Layers without an id of their own were given one");
        }
        if let Some(key) = record.get("key").or(record.get("componentKey")).raw_text() {
            self.by_asset.insert((key, record.get("version").raw_text()), index);
            self.by_asset.insert((key, None), index);
        }
        let id = own.map(|Guid(session, counter)| Id::new(session, counter));
        self.nodes.push(Node {
            // The root's id stands for "none yet".
            id: id.filter(|&id| id.session < FIRST_EDITING_SESSION && id != Id::ATTIC).unwrap_or(Id::ROOT),
            kind,
            key: Guid::of(record.get("overrideKey")).or(guid),
            guid,
            parent: None,
            children: Vec::new(),
            modes: record.get("variableModeBySetMap"),
            value,
            record: OnceCell::new(),
        });
    }

    fn put_in_order(&mut self, pages: Vec<usize>) {
        let mut reached = vec![false; self.nodes.len()];
        for start in pages.into_iter().chain(0..self.nodes.len()) {
            if reached[start] {
                continue;
            }
            // Going up ends at a node without a parent, or comes round a cycle, which is cut there.
            let mut top = start;
            while !std::mem::replace(&mut reached[top], true) {
                top = self.nodes[top].parent.unwrap_or(top);
            }
            if let Some(parent) = self.nodes[top].parent.take() {
                self.nodes[parent].children.retain(|&child| child != top);
            }
            let mut stack = vec![top];
            while let Some(index) = stack.pop() {
                reached[index] = true;
                self.order.push(index);
                stack.extend(self.nodes[index].children.iter().rev());
            }
        }
    }

    /// An id that no node has, in the last session that no editor gets.
    pub fn fresh_id(&mut self) -> Id {
        loop {
            self.last_counter += 1;
            if !self.by_guid.contains_key(&Guid(FIRST_EDITING_SESSION - 1, self.last_counter)) {
                return Id::new(FIRST_EDITING_SESSION - 1, self.last_counter);
            }
        }
    }

    /// The node that `reference` names: a guid, or a record that holds a guid or a library key.
    pub fn find(&self, reference: Value<'a>) -> Option<usize> {
        let record = reference.present()?.record();
        if let Some(guid) = Guid::of(record.get("guid").or(reference)) {
            return self.by_guid.get(&guid).copied();
        }
        let asset = record.get("assetRef").record();
        let key = asset.get("key").raw_text()?;
        self.by_asset
            .get(&(key, asset.get("version").raw_text()))
            .or(self.by_asset.get(&(key, None)))
            .copied()
    }

    pub fn find_component(&self, reference: Value<'a>) -> Option<usize> {
        self.find(reference).filter(|&index| self.nodes[index].kind == "SYMBOL")
    }
}
