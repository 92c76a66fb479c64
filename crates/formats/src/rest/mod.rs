//! The JSON of Figma's REST API: a nested tree in which instances are expanded.

mod instances;
mod layer;
mod paint;
mod text;

use artel_document::Id;
use foldhash::{HashMap, HashSet};
use serde_json::{Value as Json, value::RawValue};

use crate::{
    ImportError, ImportLimits, Imported,
    assembly::{Assembly, FIRST_EDITING_SESSION, encode_object},
    budget::{Budget, ITEM},
    json::{self, Fields, Lenient},
    props::Props,
};

/// Each level reads the text of those below it again. Real files stay under 40.
const MOST_DEPTH: usize = 200;

/// Large, and said again by the geometry.
const UNREAD: [&str; 2] = ["children", "vectorNetwork"];

struct Node {
    id: Id,
    /// The last part of Figma's id, which an instance's inner layer shares with its component's layer.
    key: String,
    kind: String,
    props: Props,
    children: Vec<usize>,
    /// Figma's id of an instance's component.
    component: Option<String>,
}

struct Reader<'a> {
    out: Assembly<'a>,
    nodes: Vec<Node>,
    taken: HashSet<Id>,
    components: HashMap<String, usize>,
    /// For each component, the instance that is likely to be most like it, and how unlike that is.
    models: HashMap<String, ((usize, usize), usize)>,
}

/// What a node needs to know of those above it.
#[derive(Clone, Copy, Default)]
struct Above {
    depth: usize,
    instances: usize,
    /// Nothing below a page or a layer can be a page.
    is_layer: bool,
    /// The parent's place on the page, for files that give only bounding boxes.
    origin: [f64; 2],
}

pub(crate) fn import(
    top: &Fields<'_>,
    limits: &ImportLimits,
    budget: &Budget,
) -> Result<Imported, ImportError> {
    let (nodes, taken, components, models) = Default::default();
    let mut reader = Reader { out: Assembly::new(limits, budget), nodes, taken, components, models };
    // A reply for some nodes of a file has a document and a list of components for each.
    let mut replies = vec![top.clone()];
    if let Some(nodes) = top.get("nodes").filter(|_| !top.contains_key("document")) {
        let found = json::fields(nodes.get())?.into_values().filter(|reply| reply.get().starts_with('{'));
        replies = found.map(|reply| json::fields(reply.get())).collect::<Result<_, _>>()?;
    }
    let (mut tops, mut described) = (Vec::new(), serde_json::Map::new());
    for reply in &replies {
        let Some(document) = reply.get("document") else { continue };
        let root = reader.read(document, Above::default())?;
        match &*reader.nodes[root].kind {
            "document" => tops.extend(&reader.nodes[root].children),
            _ => tops.push(root),
        }
        if let Json::Object(components) = json::field(reply, "components")? {
            described.extend(components);
        }
    }
    if tops.is_empty() {
        return Err(ImportError::Damaged("the design has no pages".into()));
    }
    let rebuilt = reader.rebuild_components(&described);
    let (pages, loose): (Vec<usize>, _) = tops.iter().partition(|&&top| reader.nodes[top].kind == "page");
    pages.into_iter().try_for_each(|page| reader.write(page, Id::ROOT))?;
    reader.write_page("Page 1", false, &loose)?;
    reader.write_page("Components from libraries", true, &rebuilt)?;
    Ok(reader.out.finish(json::field(top, "name")?.as_str().map(String::from)))
}

impl Reader<'_> {
    fn read(&mut self, raw: &RawValue, above: Above) -> Result<usize, ImportError> {
        if above.depth > MOST_DEPTH {
            return Err(ImportError::TooDeep(MOST_DEPTH));
        }
        self.out.budget.spend(4 * ITEM);
        self.out.budget.check()?;
        let fields = json::fields(raw.get())?;
        let own = fields.iter().filter(|(key, _)| !UNREAD.contains(&&***key));
        let source: Json = own
            .map(|(key, raw)| Ok((key.to_string(), json::value(raw)?)))
            .collect::<Result<_, ImportError>>()?;
        if !source["type"].is_string() {
            return Err(ImportError::Damaged("a node has no type".into()));
        }
        self.out.warnings.next_layer();
        let layer = layer::Layer { source: &source, warnings: &self.out.warnings };
        let (kind, props, origin) = (layer.kind(above.is_layer), layer.props(above.origin), layer.origin());
        self.out.budget.spend(props.weight());

        let (index, name) = (self.nodes.len(), source["id"].word());
        let component = source["componentId"].as_str().filter(|_| kind == "instance").map(String::from);
        if let Some(component) = &component {
            let unlike = (above.instances, source["overrides"].list().len());
            let model = self.models.entry(component.clone()).or_insert((unlike, index));
            *model = (unlike, index).min(*model);
        } else if kind == "component" && above.instances == 0 {
            self.components.entry(name.into()).or_insert(index);
        }
        let is_free = |id: &Id| id.session < FIRST_EDITING_SESSION - 1 && ![Id::ROOT, Id::ATTIC].contains(id);
        let id = name
            .parse()
            .ok()
            .filter(|id| is_free(id) && self.taken.insert(*id))
            .unwrap_or_else(|| self.out.fresh_id());
        let key = name.rsplit(';').next().unwrap_or_default().into();
        let below = Above {
            depth: above.depth + 1,
            is_layer: kind != "document",
            instances: above.instances + usize::from(component.is_some()),
            origin,
        };
        self.nodes.push(Node { id, key, kind, props, children: Vec::new(), component });
        drop(source);
        for child in json::items(fields.get("children").copied())? {
            let child = self.read(child, below)?;
            self.nodes[index].children.push(child);
        }
        Ok(index)
    }

    fn write_page(&mut self, name: &str, hidden: bool, nodes: &[usize]) -> Result<(), ImportError> {
        if nodes.is_empty() {
            return Ok(());
        }
        let mut props = Props::default();
        props.set("name", name);
        props.set("hidden", hidden);
        let page = self.out.add(Id::ROOT, "page", props)?;
        nodes.iter().try_for_each(|&node| self.write(node, page))
    }

    fn write(&mut self, index: usize, parent: Id) -> Result<(), ImportError> {
        let (node, mut entries) = (&self.nodes[index], Vec::new());
        let (id, children) =
            (node.id, if node.component.is_some() { Vec::new() } else { node.children.clone() });
        let props = self.instance(index, &mut entries).unwrap_or_else(|| node.props.clone());
        let object = encode_object(&node.kind, props, entries);
        self.out.put(id, parent, object)?;
        children.into_iter().try_for_each(|child| self.write(child, id))
    }
}
