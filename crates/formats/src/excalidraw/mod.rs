//! Excalidraw scenes: a flat list of elements, in which groups and frames are references.

mod element;
mod lines;

use artel_document::Id;
use foldhash::HashMap;
use serde_json::Value as Json;

use self::element::Element;
use crate::{
    ImportError, ImportLimits, Imported,
    assembly::{Assembly, IMAGE_MISSING},
    budget::{Budget, ITEM},
    json::{self, Fields, Lenient},
    props::Props,
    recognise, svg,
};

/// Groups within groups. Further ones are merged into the innermost.
const MOST_GROUPS: usize = 64;

/// With its place on the page, until it is written.
struct Node {
    kind: &'static str,
    props: Props,
    children: Vec<usize>,
}

pub(crate) fn import(
    top: &Fields<'_>,
    limits: &ImportLimits,
    budget: &Budget,
) -> Result<Imported, ImportError> {
    let (mut out, state) = (Assembly::new(limits, budget), json::field(top, "appState")?);
    let files = top.get("files").filter(|files| files.get().starts_with('{'));
    let files = files.map(|files| json::fields(files.get())).transpose()?.unwrap_or_default();
    let mut page = Props::default();
    page.set("name", "Page 1");
    page.set("background", element::color_of(&state["viewBackgroundColor"]).unwrap_or("#ffffff".into()));
    let mut nodes = vec![Node { kind: "page", props: page, children: Vec::new() }];

    let (mut images, mut frames, mut members) = (HashMap::default(), HashMap::default(), Vec::new());
    let (mut middles, mut labels) = (HashMap::default(), Vec::new());
    for raw in json::items(top.get("elements").copied())? {
        let source = json::value(raw)?;
        if source["isDeleted"] == true {
            continue;
        }
        if !source["type"].is_string() || ["x", "y"].iter().any(|key| source[key].number().is_none()) {
            return Err(ImportError::Damaged(format!(
                "element {} lacks a type, or numbers for x and y",
                members.len() + 1
            )));
        }
        out.warnings.next_layer();
        let image = (source["type"] == "image").then(|| {
            let id = source["fileId"].word();
            images.entry(id.to_owned()).or_insert_with(|| image(&files, id, &mut out)).clone()
        });
        let (kind, props) = Element { source: &source, warnings: &out.warnings }.convert(image.flatten());
        budget.spend(4 * ITEM + props.weight());
        budget.check()?;
        if kind == "frame" {
            frames.insert(source["id"].word().to_owned(), nodes.len());
        }
        middles.extend(middle_of_arrow(&source).map(|middle| (source["id"].word().to_owned(), middle)));
        labels.extend(source["containerId"].as_str().map(|container| (nodes.len(), container.to_owned())));
        let groups = source["groupIds"].list().iter().rev().filter_map(Json::as_str).take(MOST_GROUPS);
        let frame = source["frameId"].as_str().filter(|_| kind != "frame").map(String::from);
        members.push((nodes.len(), frame, Vec::from_iter(groups.map(String::from))));
        nodes.push(Node { kind, props, children: Vec::new() });
    }

    // Excalidraw draws an arrow's label at its middle, whatever place it has stored for it.
    for (label, [x, y]) in
        labels.iter().filter_map(|(label, container)| Some((*label, *middles.get(container)?)))
    {
        let [left, top, right, bottom] = nodes[label].props.bounds();
        nodes[label].props.move_into([(left + right) / 2.0 - x, (top + bottom) / 2.0 - y]);
    }
    let mut groups = HashMap::default();
    for (index, frame, outermost_first) in members {
        let mut parent = frame.and_then(|frame| frames.get(&frame).copied()).unwrap_or(0);
        for group in outermost_first.into_iter().take_while(|_| budget.spend(ITEM)) {
            parent = *groups.entry((parent, group)).or_insert_with(|| {
                let index = nodes.len();
                nodes[parent].children.push(index);
                nodes.push(Node {
                    kind: "group",
                    props: Props([("name", "Group".into())].into()),
                    children: Vec::new(),
                });
                index
            });
        }
        nodes[parent].children.push(index);
    }
    fit_groups(&mut nodes, 0);
    write(&mut nodes, 0, Id::ROOT, [0.0; 2], &mut out)?;
    Ok(out.finish(state["name"].as_str().map(String::from)))
}

/// On the page: its middle point, or halfway between the two middle ones. `None` for a turned arrow.
fn middle_of_arrow(source: &Json) -> Option<[f64; 2]> {
    let is_upright = source["angle"].number().is_none_or(|angle| angle == 0.0);
    let points = (source["type"] == "arrow" && is_upright).then(|| source["points"].list())?;
    let (a, b) = (points.get(points.len().checked_sub(1)? / 2)?.pair()?, points[points.len() / 2].pair()?);
    Some([source["x"].number()? + (a[0] + b[0]) / 2.0, source["y"].number()? + (a[1] + b[1]) / 2.0])
}

/// The hash of an embedded image. Nothing but a data URL is followed.
fn image(files: &Fields<'_>, id: &str, out: &mut Assembly<'_>) -> Option<String> {
    let file = json::field(files, id).unwrap_or_default();
    let url = data_url::DataUrl::process(file["dataURL"].word()).ok();
    let bytes = url.and_then(|url| {
        let (bytes, _) = url.decode_to_vec().ok()?;
        if url.mime_type().subtype != "svg+xml" {
            return Some(bytes);
        }
        out.warnings.add("SVG images became PNG images");
        svg::to_png(&recognise::decode(&bytes).ok()?, out.budget)
    });
    if bytes.is_none() {
        out.warnings.add(IMAGE_MISSING);
    }
    out.image(bytes?)
}

/// Gives each group the box of its members, and returns this node's as left, top, right and bottom.
fn fit_groups(nodes: &mut [Node], index: usize) -> [f64; 4] {
    let boxes = nodes[index].children.clone().into_iter().map(|child| fit_groups(nodes, child));
    let around = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
    let node = &mut nodes[index];
    match around.filter(|_| node.kind == "group") {
        Some(around) => {
            node.props.set_box(around);
            around
        }
        None => node.props.bounds(),
    }
}

fn write(
    nodes: &mut [Node],
    index: usize,
    parent: Id,
    origin: [f64; 2],
    out: &mut Assembly<'_>,
) -> Result<(), ImportError> {
    let (mut props, children) =
        (std::mem::take(&mut nodes[index].props), std::mem::take(&mut nodes[index].children));
    let place = props.move_into(origin);
    let id = out.add(parent, nodes[index].kind, props)?;
    children.into_iter().try_for_each(|child| write(nodes, child, id, place, out))
}
