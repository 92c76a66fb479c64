//! Variables, which have a value for each mode of their set. A paint caches its variable's colour, but
//! the cache can be stale, and inside an instance it is that of the component's modes.

use std::{collections::BTreeMap, rc::Rc};

use super::{File, tree::Guid};
use crate::{
    budget::{ITEM, SMALL_ITEM},
    kiwi::Value,
};

const MOST_ALIASES: usize = 32;

/// The mode that is chosen for each set, by the set's node.
#[derive(Clone, Default)]
pub(super) struct Modes(Rc<BTreeMap<usize, Guid>>);

impl<'a> File<'a> {
    /// The modes in force at each node.
    pub(super) fn modes_of_nodes(&self) -> Vec<Modes> {
        let none = Modes::default();
        let mut modes = vec![none.clone(); self.tree.nodes.len()];
        for &index in &self.tree.order {
            let node = &self.tree.nodes[index];
            modes[index] = self.choose_modes(node.parent.map_or(&none, |parent| &modes[parent]), node.modes);
        }
        modes
    }

    /// `modes` with the choices of a `variableModeBySetMap` on top.
    pub(super) fn choose_modes(&self, modes: &Modes, choices: Value<'a>) -> Modes {
        let choices = choices.get("entries").scan().map(Value::record).filter_map(|entry| {
            Some((self.tree.find(entry.get("variableSetID"))?, Guid::of(entry.get("variableModeID"))?))
        });
        self.merge_modes(modes, &Modes(Rc::new(choices.collect())))
    }

    pub(super) fn merge_modes(&self, below: &Modes, above: &Modes) -> Modes {
        let mut merged = below.clone();
        if !above.0.is_empty() && self.budget.spend(ITEM + SMALL_ITEM * (below.0.len() + above.0.len())) {
            Rc::make_mut(&mut merged.0).extend(above.0.iter());
        }
        merged
    }

    pub(super) fn same_modes(&self, a: &Modes, b: &Modes) -> bool {
        let agree = |&set: &usize| self.budget.spend(SMALL_ITEM) && self.mode(a, set) == self.mode(b, set);
        Rc::ptr_eq(&a.0, &b.0) || a.0.keys().chain(b.0.keys()).all(agree)
    }

    /// Without a choice, a set is in its first mode.
    fn mode(&self, modes: &Modes, set: usize) -> Option<Guid> {
        modes.0.get(&set).copied().or_else(|| {
            *self.first_modes.borrow_mut().entry(set).or_insert_with(|| {
                let all = self.tree.nodes[set].record().get("variableSetModes").scan().map(Value::record);
                Guid::of(all.min_by_key(|mode| mode.get("sortPosition").raw_text())?.get("id"))
            })
        })
    }

    /// Follows a `VariableData` that is an alias to the `VariableAnyValue` at its end.
    pub(super) fn resolve(&self, data: Value<'a>, modes: &Modes) -> Option<Value<'a>> {
        self.value_of(self.tree.find(data.get("value").get("alias"))?, modes)
    }

    pub(super) fn value_of(&self, mut variable: usize, modes: &Modes) -> Option<Value<'a>> {
        for _ in 0..MOST_ALIASES {
            let record = self.tree.nodes[variable].record();
            let mode = self.mode(modes, self.tree.find(record.get("variableSetID"))?);
            let mut entries = record.get("variableDataValues").get("entries").scan().map(Value::record);
            let value =
                entries.find(|entry| Guid::of(entry.get("modeID")) == mode)?.get("variableData").get("value");
            match value.get("alias").present() {
                Some(alias) => variable = self.tree.find(alias)?,
                None => return Some(value),
            }
        }
        None
    }
}
