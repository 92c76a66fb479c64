//! What instances need to know of a component and of each other, worked out once.

use std::{collections::BTreeMap, rc::Rc};

use foldhash::HashMap;

use super::{File, tree::Guid, variables::Modes};
use crate::{
    budget::ITEM,
    kiwi::{Record, Value},
};

/// Instances within instances. Bounds the recursion over them.
pub(super) const MOST_NESTING: usize = 32;

/// The values of component properties, by their definition.
pub(super) type Assignments<'a> = BTreeMap<Guid, Value<'a>>;

#[derive(Default)]
pub(super) struct Component {
    /// Its descendants, in order.
    pub layers: Vec<Layer>,
    /// Indexes into `layers`, by the ids that overrides use.
    pub by_key: HashMap<Guid, usize>,
    /// The layers that each component property controls.
    pub by_property: HashMap<Guid, Vec<usize>>,
}

pub(super) struct Layer {
    pub node: usize,
    /// The modes that are chosen within the component, down to this layer.
    pub modes: Modes,
    /// Each component property with the field that it sets.
    pub bindings: Vec<(Guid, &'static str)>,
}

/// An instance's overrides and derived data, as a tree with a level for each nested instance.
#[derive(Default)]
pub(super) struct Entries<'a> {
    pub overrides: Vec<Value<'a>>,
    pub derived: Vec<Value<'a>>,
    pub below: BTreeMap<Guid, Rc<Entries<'a>>>,
}

#[derive(Clone)]
pub(super) struct Instance<'a> {
    pub component: Option<usize>,
    pub is_scaled: bool,
    pub entries: Rc<Entries<'a>>,
}

impl<'a> Instance<'a> {
    pub fn of(instance: &Record<'a>, file: &File<'a>) -> Instance<'a> {
        let (mut root, data) = (Entries::default(), instance.get("symbolData").record());
        let overrides = data.get("symbolOverrides").items().map(|entry| (entry, false));
        for (entry, is_derived) in
            overrides.chain(instance.get("derivedSymbolData").items().map(|entry| (entry, true)))
        {
            let path: Option<Vec<Guid>> = entry.get("guidPath").get("guids").items().map(Guid::of).collect();
            let Some(path) = path.filter(|path| path.len() <= MOST_NESTING) else {
                file.warnings.add(super::instance::UNMATCHED);
                continue;
            };
            let place = path
                .into_iter()
                .try_fold(&mut root, |level, key| Rc::get_mut(level.below.entry(key).or_default()));
            if let Some(place) = place {
                if is_derived { &mut place.derived } else { &mut place.overrides }.push(entry);
            }
        }
        Instance {
            component: file.tree.find_component(data.get("symbolID")),
            is_scaled: data
                .get("uniformScaleFactor")
                .float()
                .is_some_and(|factor| (factor - 1.0).abs() > 1e-3),
            entries: Rc::new(root),
        }
    }
}

impl<'a> File<'a> {
    pub(super) fn component(&self, index: usize) -> Rc<Component> {
        self.components.borrow_mut().entry(index).or_insert_with(|| Rc::new(self.survey(index))).clone()
    }

    /// An instance that is inside a component.
    pub(super) fn nested_instance(&self, index: usize) -> Instance<'a> {
        let read = || Instance::of(self.tree.nodes[index].record(), self);
        self.instances.borrow_mut().entry(index).or_insert_with(read).clone()
    }

    fn survey(&self, root: usize) -> Component {
        let mut component = Component::default();
        let below = |index: usize, modes: Modes| {
            self.tree.nodes[index].children.iter().rev().map(move |&child| (child, modes.clone()))
        };
        let mut stack = Vec::from_iter(below(root, Modes::default()));
        while let Some((index, modes)) = stack.pop().filter(|_| self.budget.spend(ITEM)) {
            let (node, at) = (&self.tree.nodes[index], component.layers.len());
            let (modes, bindings) =
                (self.choose_modes(&modes, node.modes), self.bindings(&node.value.record()));
            component.by_key.extend(node.key.map(|key| (key, at)));
            if let Some(guid) = node.guid {
                component.by_key.entry(guid).or_insert(at);
            }
            for (property, _) in &bindings {
                component.by_property.entry(*property).or_default().push(at);
            }
            stack.extend(below(index, modes.clone()));
            component.layers.push(Layer { node: index, modes, bindings });
        }
        component
    }

    /// Files of some versions say this in one way, some in the other, and some in both.
    fn bindings(&self, layer: &Record<'a>) -> Vec<(Guid, &'static str)> {
        let references = layer
            .get("componentPropRefs")
            .scan()
            .map(Value::record)
            .filter(|reference| !reference.get("isDeleted").is_true());
        let older =
            references.map(|reference| (reference.get("defID"), reference.get("componentPropNodeField")));
        let newer =
            layer.get("parameterConsumptionMap").get("entries").scan().map(Value::record).map(|entry| {
                (
                    entry.get("variableData").get("value").get("propRefValue").get("defId"),
                    entry.get("variableField"),
                )
            });
        let binding = |(property, field): (Value<'a>, Value<'a>)| {
            let field = match field.name()? {
                "VISIBLE" => "visible",
                "TEXT_DATA" => "textData",
                "OVERRIDDEN_SYMBOL_ID" => "overriddenSymbolID",
                _ => return None,
            };
            Some((self.property(property)?, field))
        };
        let mut bindings = Vec::from_iter(older.chain(newer).filter_map(binding));
        bindings.sort_unstable();
        bindings.dedup();
        bindings
    }

    /// A variant's property stands for that of its set.
    fn property(&self, id: Value<'a>) -> Option<Guid> {
        Guid::of(id).map(|id| *self.set_properties.get(&id).unwrap_or(&id))
    }

    pub(super) fn properties_of_sets(&self) -> HashMap<Guid, Guid> {
        let components = self.tree.nodes.iter().filter(|node| node.kind == "SYMBOL");
        let definitions =
            components.flat_map(|node| node.value.get("componentPropDefs").scan().map(Value::record));
        definitions
            .filter_map(|definition| {
                Guid::of(definition.get("id")).zip(Guid::of(definition.get("parentPropDefId")))
            })
            .collect()
    }

    /// What `records` assign, the later above the earlier.
    pub(super) fn assignments(&self, records: &[Rc<Record<'a>>], modes: &Modes) -> Assignments<'a> {
        let assignment = |entry: Record<'a>| {
            let (older, data) = (entry.get("value").record(), entry.get("varValue"));
            let newer = self.resolve(data, modes).unwrap_or(data.get("value")).record();
            let value =
                (newer.get("boolValue").or(newer.get("textDataValue")).or(newer.get("symbolIdValue")))
                    .or(older.get("boolValue").or(older.get("textValue")).or(older.get("guidValue")));
            self.property(entry.get("defID")).zip(value.present())
        };
        records
            .iter()
            .flat_map(|record| record.get("componentPropAssignments").scan().map(Value::record))
            .filter_map(assignment)
            .collect()
    }
}
