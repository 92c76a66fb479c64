//! Turns all the ways in which Figma varies an instance into `override/` and `derived/` properties.
//!
//! Each inner layer is converted twice: *before*, as a reader derives it from the components and the
//! instances nested in them, and *after*, as Figma draws it in this instance. The difference is stored.

use std::{collections::BTreeSet, rc::Rc};

use artel_document::Prop;

use super::{
    File,
    component::{Assignments, Entries, Instance, Layer, MOST_NESTING},
    variables::Modes,
    view::View,
};
use crate::{
    budget::{ITEM, SMALL_ITEM},
    kiwi::{Record, Value},
    overrides::{OWN, add_entries, own_props},
    props::{Props, default_of},
};

pub(super) const UNMATCHED: &str = "Overrides of layers that their component no longer has were dropped";
const NO_COMPONENT: &str = "Instances whose component is not in the file are drawn as placeholders";

/// One instance on the way down from the stored one: itself, or one nested in it.
struct Level<'a> {
    component: usize,
    /// The ids of the nested instances that lead here, each followed by `;`.
    prefix: String,
    depth: usize,
    /// What the instances on the way say about this level, from the innermost to the stored one.
    sources: Vec<Rc<Entries<'a>>>,
    /// How many of `sources` a reader applies by itself.
    inherited: usize,
    before: Setting<'a>,
    after: Setting<'a>,
}

struct Setting<'a> {
    assignments: Assignments<'a>,
    modes: Modes,
    is_scaled: bool,
}

impl<'a> File<'a> {
    /// The properties of a stored instance. It leaves out what its component says, so that later
    /// changes to the component show through.
    pub(super) fn instance(&self, view: &View<'_, 'a>, entries: &mut Vec<Prop>) -> Props {
        let instance = Instance::of(&view.records[0], self);
        let Some(component) = instance.component else {
            self.warnings.add(NO_COMPONENT);
            return Props(view.layer().0.into_iter().chain(view.drawing().0).collect());
        };
        let view = View { is_scaled: instance.is_scaled, ..view.clone() };
        let (own, base) = (view.layer(), self.view(component, self.tree.nodes[component].record().clone()));
        let mut props = own_props(own, &base.layer());
        let drawing = view.drawing_changes_from(&base).0.into_iter();
        props
            .0
            .extend(drawing.map(|(key, value)| (key, if value.is_null() { default_of(key) } else { value })));
        props.set("component", self.tree.nodes[component].id.to_string());

        let assignments = self.assignments(&view.records, &view.modes);
        let level = Level {
            component,
            prefix: String::new(),
            depth: 1,
            sources: vec![instance.entries],
            inherited: 0,
            before: Setting { assignments: Assignments::new(), modes: base.modes, is_scaled: false },
            after: Setting { assignments, modes: view.modes, is_scaled: view.is_scaled },
        };
        self.walk(&level, entries);
        props
    }

    fn walk(&self, level: &Level<'a>, out: &mut Vec<Prop>) {
        let (component, root) = (self.component(level.component), &self.tree.nodes[level.component]);
        let mut touched = BTreeSet::new();
        let named = level.sources[level.inherited..].iter().flat_map(|source| &source.below);
        for (key, entries) in named.take_while(|_| self.budget.spend(SMALL_ITEM)) {
            match component.by_key.get(key) {
                Some(&layer) => drop(touched.insert(layer)),
                // What addresses the component itself is already in the instance's own fields.
                None if [root.key, root.guid].contains(&Some(*key)) => {}
                None if !entries.overrides.is_empty() && level.sources.len() - level.inherited == 1 => {
                    self.warnings.add(UNMATCHED)
                }
                None => {}
            }
        }
        for (property, value) in &level.after.assignments {
            if !level.before.assignments.get(property).is_some_and(|before| before.same_as(*value)) {
                let layers = component.by_property.get(property).into_iter().flatten();
                touched.extend(layers.take_while(|_| self.budget.spend(SMALL_ITEM)));
            }
        }
        if !self.same_modes(&level.before.modes, &level.after.modes) {
            touched.extend((0..component.layers.len()).take_while(|_| self.budget.spend(SMALL_ITEM)));
        }
        for layer in touched.into_iter().take_while(|_| self.budget.spend(ITEM)) {
            self.visit(level, &component.layers[layer], out);
        }
    }

    fn visit(&self, level: &Level<'a>, layer: &Layer, out: &mut Vec<Prop>) {
        let node = &self.tree.nodes[layer.node];
        let at_layer = |source: &Rc<Entries<'a>>| {
            [node.key, node.guid].iter().find_map(|key| source.below.get(&(*key)?)).cloned()
        };
        let sources = Vec::from_iter(level.sources.iter().map(|source| at_layer(source).unwrap_or_default()));
        let before = self.inner_view(layer, &sources[..level.inherited], level.inherited, &level.before);
        let after = self.inner_view(layer, &sources, level.inherited, &level.after);

        let changed = after.layer();
        let runs = changed.0.get("textRuns").cloned();
        let mut changes = changed.changes_from(&before.layer());
        changes.0.extend(after.drawing_changes_from(&before).0);
        let nested = (node.kind == "INSTANCE").then(|| self.nested_instance(layer.node));
        let component_of = |view: &View<'_, 'a>| {
            let swapped = self.tree.find_component(view.find(|record| {
                Some(record.get("overriddenSymbolID")).filter(|&id| self.tree.find_component(id).is_some())
            }));
            nested.as_ref().and_then(|nested| swapped.or(nested.component))
        };
        let component = component_of(&after);
        let is_swapped = component != component_of(&before);
        if let Some(component) = component.filter(|_| is_swapped) {
            // An override that equals the old component's value can still differ from the new one's.
            let new = self.view(component, self.tree.nodes[component].record().clone());
            let records = [&new.records[..], &after.records[1..]].concat();
            let overrides = View { records, ..after.clone() }.layer().changes_from(&new.layer());
            changes.0.extend(overrides.0.into_iter().filter(|(key, _)| !OWN.contains(key)));
            changes.set("component", self.tree.nodes[component].id.to_string());
        }

        let path = format!("{}{}", level.prefix, node.id);
        add_entries(out, &path, changes, runs, self.budget);

        let Some((component, nested)) = component.zip(nested).filter(|_| level.depth < MOST_NESTING) else {
            return;
        };
        let setting = |view: &View<'_, 'a>| Setting {
            assignments: self.assignments(&view.records, &view.modes),
            modes: view.modes.clone(),
            is_scaled: view.is_scaled || nested.is_scaled,
        };
        // What the nested instance stores is about its old component, so after a swap none of it applies.
        let (inherited, before) = match is_swapped {
            true => (
                0,
                Setting {
                    assignments: Assignments::new(),
                    modes: self.modes[component].clone(),
                    is_scaled: false,
                },
            ),
            false => (level.inherited + 1, setting(&before)),
        };
        let sources = [nested.entries].into_iter().chain(sources).collect();
        let (prefix, depth) = (path + ";", level.depth + 1);
        self.walk(
            &Level { component, prefix, depth, sources, inherited, before, after: setting(&after) },
            out,
        );
    }

    fn inner_view(
        &self,
        layer: &Layer,
        sources: &[Rc<Entries<'a>>],
        inherited: usize,
        setting: &Setting<'a>,
    ) -> View<'_, 'a> {
        let mut view = self.view(layer.node, self.tree.nodes[layer.node].record().clone());
        let open = |entries: &[Value<'a>]| {
            let affordable = entries.iter().take_while(|_| self.budget.spend(ITEM));
            Vec::from_iter(affordable.map(|entry| entry.kept_record()))
        };
        // The stored instance's derived data is the last word. That of the others holds until a swap.
        let outermost = sources.last().filter(|_| sources.len() > inherited);
        for (index, source) in sources.iter().enumerate() {
            view.records.extend(open(&source.overrides));
            if index < inherited {
                view.records.extend(open(&source.derived));
            }
        }
        let bindings = layer.bindings.iter().take_while(|_| self.budget.spend(SMALL_ITEM));
        let assigned =
            bindings.filter_map(|(property, field)| Some((*field, *setting.assignments.get(property)?)));
        view.records.push(Rc::new(Record(assigned.collect())));
        view.records.extend(outermost.map(|source| open(&source.derived)).unwrap_or_default());

        view.modes = self.merge_modes(&setting.modes, &layer.modes);
        for record in &view.records[1..] {
            view.modes = self.choose_modes(&view.modes, record.get("variableModeBySetMap"));
        }
        view.is_scaled = setting.is_scaled;
        view
    }
}
