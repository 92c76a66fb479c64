//! Folds expanded instances back into a component and overrides.

use artel_document::Prop;
use foldhash::HashMap;
use serde_json::{Map, Value as Json};

use super::{Node, Reader};
use crate::{
    budget::{ITEM, SMALL_ITEM},
    overrides::{OWN, add_entries, own_props},
    props::Props,
};

/// The gap between rebuilt components on their page.
const GAP: f64 = 100.0;

impl Reader<'_> {
    /// Makes each component that is not in the file from one of its instances. That instance is
    /// stored without its layers, so they can serve the component.
    pub(super) fn rebuild_components(&mut self, described: &Map<String, Json>) -> Vec<usize> {
        let absent = self.models.iter().filter(|(id, _)| !self.components.contains_key(*id));
        let mut absent = Vec::from_iter(absent.map(|(id, &(_, model))| (model, id.clone())));
        absent.sort_unstable();
        let (mut rebuilt, mut y) = (Vec::new(), 0.0);
        for (model, component) in absent {
            self.out.warnings.next_layer();
            self.out
                .warnings
                .add("Components from other files were rebuilt from an instance, on a hidden page");
            let (mut props, children) = (self.nodes[model].props.clone(), self.nodes[model].children.clone());
            props.0.retain(|key, _| !OWN.contains(key) || ["name", "width", "height"].contains(key));
            props.set("name", described.get(&component).and_then(|about| about["name"].as_str()));
            props.set("y", y);
            y += props.0.get("height").and_then(Json::as_f64).unwrap_or(0.0) + GAP;
            self.components.insert(component, self.nodes.len());
            rebuilt.push(self.nodes.len());
            let id = self.out.fresh_id();
            self.nodes.push(Node {
                id,
                key: String::new(),
                kind: "component".into(),
                props,
                children,
                component: None,
            });
        }
        rebuilt
    }

    fn component_of(&self, node: &Node) -> Option<&Node> {
        self.components.get(node.component.as_ref()?).map(|&index| &self.nodes[index])
    }

    /// `None` if the node is no instance.
    pub(super) fn instance(&self, index: usize, entries: &mut Vec<Prop>) -> Option<Props> {
        let (node, component) = (&self.nodes[index], self.component_of(&self.nodes[index])?);
        let mut props = own_props(node.props.clone(), &component.props);
        props.set("component", component.id.to_string());
        self.compare(node, component, component, "", entries);
        Some(props)
    }

    /// Walks three lists of children together: those `wanted`, those that a reader would derive without
    /// further entries (`before`), and those `stored` in the component, whose ids make the paths.
    fn compare(&self, wanted: &Node, before: &Node, stored: &Node, prefix: &str, out: &mut Vec<Prop>) {
        let budget = self.out.budget;
        if !budget.spend(
            ITEM * stored.children.len() + SMALL_ITEM * (wanted.children.len() + before.children.len()),
        ) {
            return;
        }
        let (wanted_layers, before_layers) =
            (self.counterparts(stored, wanted), self.counterparts(stored, before));
        if wanted_layers.iter().flatten().count() < wanted.children.len() {
            self.out.warnings.add("Layers of an instance that its component does not have were dropped");
        }
        for (at, stored) in stored.children.iter().map(|&child| &self.nodes[child]).enumerate() {
            let (path, before) = (format!("{prefix}{}", stored.id), before_layers[at].unwrap_or(stored));
            let Some(wanted) = wanted_layers[at] else {
                add_entries(out, &path, Props([("hidden", true.into())].into()), None, budget);
                continue;
            };
            if !budget.spend(wanted.props.weight()) {
                return;
            }
            let mut changes = wanted.props.clone().changes_from(&before.props);
            let component = self.component_of(wanted);
            let swapped = component.filter(|_| wanted.component != before.component);
            if let Some(component) = swapped {
                let differences = wanted.props.clone().changes_from(&component.props).0.into_iter();
                changes.0.extend(differences.filter(|(key, _)| !OWN.contains(key)));
                changes.set("component", component.id.to_string());
            }
            add_entries(out, &path, changes, wanted.props.0.get("textRuns").cloned(), budget);
            match component {
                Some(component) => {
                    self.compare(wanted, swapped.unwrap_or(before), component, &format!("{path};"), out)
                }
                None => self.compare(wanted, before, stored, prefix, out),
            }
        }
    }

    /// For each child of `stored`, the child of `other` that stands for it: by its key or, where the
    /// ids are of another version of a library, by its place.
    fn counterparts(&self, stored: &Node, other: &Node) -> Vec<Option<&Node>> {
        let others = Vec::from_iter(other.children.iter().map(|&child| &self.nodes[child]));
        let by_key: HashMap<&str, &Node> = others.iter().map(|&child| (&*child.key, child)).collect();
        let layers = stored.children.iter().map(|&child| &self.nodes[child]);
        let is_keyed =
            by_key.len() == others.len() && layers.clone().any(|layer| by_key.contains_key(&*layer.key));
        let find = |(at, layer): (usize, &Node)| {
            let found = if is_keyed { by_key.get(&*layer.key) } else { others.get(at) };
            found.copied().filter(|found| found.kind == layer.kind)
        };
        layers.enumerate().map(find).collect()
    }
}
