//! SVG. usvg resolves styles, units, references and text; this makes layers of its tree.
//!
//! A document has no scale, so every transform is carried down to the shapes and groups stay upright.

mod filter;
mod paint;
mod shape;
mod source;
mod text;

use std::sync::atomic::{AtomicBool, Ordering};

use artel_document::Id;
use foldhash::HashMap;
use resvg::usvg::{
    self, BlendMode, ClipPath, Group, ImageHrefResolver, MaskType, Node, Options, Rect, Resolvers, Transform,
    Tree,
    roxmltree::{Document, ParsingOptions},
};

use self::source::TAG_ID;
use crate::{
    Fonts, ImportError, ImportLimits, Imported,
    assembly::Assembly,
    budget::{Budget, ITEM},
    draw::raster,
    outline::union,
    props::{Props, tidy},
    with_deep_stack,
};

/// Elements that draw or do something that a document cannot hold.
const UNSUPPORTED: [&str; 8] = [
    "script",
    "foreignObject",
    "flowRoot",
    "animate",
    "animateTransform",
    "animateMotion",
    "set",
    "meshgradient",
];

/// The longer side of an SVG that becomes an image.
const RASTER_PIXELS: f32 = 1024.0;

/// With its place on the page, until it is written.
struct Layer {
    kind: &'static str,
    props: Props,
    children: Vec<Layer>,
}

struct Converter<'a> {
    out: Assembly<'a>,
    /// The tag and label of each element that has an id.
    elements: HashMap<String, (String, Option<String>)>,
}

pub(crate) fn import(text: &str, limits: &ImportLimits, budget: &Budget) -> Result<Imported, ImportError> {
    let mut converter = Converter { out: Assembly::new(limits, budget), elements: HashMap::default() };
    let mut title = None;
    let (tree, has_links) = parse(text, budget, |document| title = converter.survey(document))?;
    if has_links {
        converter
            .out
            .warnings
            .add("Images that are not inside the file, or are SVG themselves, were dropped");
    }
    let mut frame = Props::default();
    frame.set("name", title.as_deref().unwrap_or("SVG"));
    frame.set("clip", true);
    frame.set_box([0.0, 0.0, tree.size().width().into(), tree.size().height().into()]);
    let children = converter.children(tree.root(), Transform::identity());
    budget.check()?;
    let mut out = converter.out;
    let page = out.add(Id::ROOT, "page", Props([("name", "Page 1".into())].into()))?;
    write(Layer { kind: "frame", props: frame, children }, page, [0.0; 2], &mut out)?;
    Ok(out.finish(title))
}

pub(crate) fn to_png(text: &str, budget: &Budget) -> Option<Vec<u8>> {
    // The picture's pixels count whether or not it can be drawn.
    budget.spend(4 * RASTER_PIXELS.powi(2) as usize).then_some(())?;
    with_deep_stack(|| {
        let (tree, _) = parse(text.trim_start(), &Budget::for_file(0), |_| {}).ok()?;
        let scale = RASTER_PIXELS / tree.size().width().max(tree.size().height());
        raster::png(&tree, scale, &raster::Effort::SMALL).ok()
    })
}

/// Also returns whether images were left out. No file or address is ever read.
fn parse(text: &str, budget: &Budget, look: impl FnOnce(&Document<'_>)) -> Result<(Tree, bool), ImportError> {
    let damaged =
        |error: &dyn std::fmt::Display| ImportError::Damaged(format!("the SVG cannot be read: {error}"));
    budget.spend(ITEM * text.matches('<').count());
    budget.check()?;
    let text = source::prepare(text)?;
    let document =
        Document::parse_with_options(&text, ParsingOptions { allow_dtd: true, ..Default::default() })
            .map_err(|error| damaged(&error))?;
    budget.spend(source::expanded_bytes(&document)?.try_into().unwrap_or(usize::MAX));
    budget.check()?;
    look(&document);

    let (has_links, embedded) = (AtomicBool::new(false), ImageHrefResolver::default_data_resolver());
    let left_out = || {
        has_links.store(true, Ordering::Relaxed);
        None
    };
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, data, options, resolvers| {
            match infer::get(&data).map(|kind| kind.mime_type()) {
                Some(mime @ ("image/png" | "image/jpeg" | "image/gif" | "image/webp")) => {
                    embedded(mime, data, options, resolvers)
                }
                _ => left_out(),
            }
        }),
        resolve_string: Box::new(|_, _, _| left_out()),
    };
    // Markers on markers would multiply without the references showing it.
    let style_sheet = Some("marker * { marker: none !important }".into());
    let options = Options { font_size: 16.0, font_family: "serif".into(), style_sheet, ..Options::default() };
    let tree = Tree::from_xmltree(&document, &options, &Resolvers { image_href, font: &Fonts::with([]) });
    match tree {
        Ok(tree) => Ok((tree, has_links.load(Ordering::Relaxed))),
        Err(usvg::Error::ElementsLimitReached) => Err(ImportError::OutOfProportion("its layers expand")),
        Err(error) => Err(damaged(&error)),
    }
}

fn write(layer: Layer, parent: Id, origin: [f64; 2], out: &mut Assembly<'_>) -> Result<(), ImportError> {
    let Layer { kind, mut props, children } = layer;
    let place = props.move_into(origin);
    let id = out.add(parent, kind, props)?;
    children.into_iter().try_for_each(|child| write(child, id, place, out))
}

impl Converter<'_> {
    /// Notes what the parser is going to forget. Returns the drawing's title.
    fn survey(&mut self, document: &Document<'_>) -> Option<String> {
        for node in document.descendants().filter(|node| node.is_element()) {
            let tag = node.tag_name().name();
            self.out.warnings.next_layer();
            if UNSUPPORTED.contains(&tag) {
                self.out.warnings.add_named("These elements were dropped", tag);
            }
            let style = node.attribute("style").unwrap_or_default().replace(' ', "");
            if node.attribute("display") == Some("none") || style.contains("display:none") {
                self.out.warnings.add("Elements that are not displayed were dropped");
            }
            if let Some(id) = node.attribute("id") {
                let label =
                    node.attributes().find(|attribute| ["label", "data-name"].contains(&attribute.name()));
                self.elements.insert(id.into(), (tag.into(), label.map(|label| label.value().into())));
            }
        }
        let title = document.root_element().children().find(|child| child.tag_name().name() == "title");
        title?.text().map(|title| title.trim().to_owned()).filter(|title| !title.is_empty())
    }

    fn tag(&self, id: &str) -> &str {
        self.elements.get(id).map_or("", |(tag, _)| tag)
    }

    fn layer(&self, kind: &'static str, id: &str, mut props: Props) -> Layer {
        let label = self.elements.get(id).and_then(|(_, label)| label.as_deref());
        props.set("name", label.or(Some(id).filter(|id| !id.is_empty() && !id.starts_with(TAG_ID))));
        self.out.budget.spend(ITEM + props.weight());
        self.out.warnings.next_layer();
        Layer { kind, props, children: Vec::new() }
    }

    /// `transform` takes the group's own coordinates to the page.
    fn children(&mut self, group: &Group, transform: Transform) -> Vec<Layer> {
        let (mut layers, mut nodes) = (Vec::new(), group.children().iter().peekable());
        while let Some(node) = nodes.next().filter(|_| self.out.budget.spend(0)) {
            match node {
                Node::Group(group) => {
                    layers.extend(self.group(group, transform.pre_concat(group.transform())))
                }
                Node::Path(path) => {
                    let markers = nodes.peek().and_then(|next| shape::markers(path, next));
                    let markers =
                        markers.and_then(|markers| nodes.next().map(|_| markers)).unwrap_or_default();
                    layers.extend(self.shape(path, &markers, transform));
                }
                Node::Image(image) => layers.extend(self.image(image, transform)),
                Node::Text(text) => layers.extend(self.text(text, transform)),
            }
        }
        layers
    }

    /// The parser makes groups of its own for transforms and effects. Those are dissolved where they can be.
    fn group(&mut self, group: &Group, transform: Transform) -> Vec<Layer> {
        let mut children = self.children(group, transform);
        let mut props = Props::default();
        props.set("opacity", tidy(group.opacity().get().into()));
        props.set(
            "blendMode",
            (group.blend_mode() != BlendMode::Normal).then(|| group.blend_mode().to_string()),
        );
        props.set("effects", self.effects(group, transform));
        let frame = group
            .clip_path()
            .and_then(|clip| upright_box(clip, transform))
            .filter(|_| group.filters().is_empty());
        for clip in
            std::iter::successors(group.clip_path().filter(|_| frame.is_none()), |clip| clip.clip_path())
        {
            children = self.masked(children, clip.root(), transform.pre_concat(clip.transform()), "alpha");
        }
        for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
            let kind = if mask.kind() == MaskType::Luminance { "luminance" } else { "alpha" };
            children = self.masked(children, mask.root(), transform, kind);
        }
        if let Some(frame) = frame {
            props.set("clip", true);
            props.set_box([frame.left(), frame.top(), frame.right(), frame.bottom()].map(f64::from));
            return vec![Layer { children, ..self.layer("frame", group.id(), props) }];
        }
        let has_mask = children.first().is_some_and(|first| first.props.0.contains_key("mask"));
        match &mut children[..] {
            _ if !group.id().is_empty() || has_mask => {}
            _ if props.0.is_empty() => return children,
            [only] if props.0.keys().all(|key| !only.props.0.contains_key(key)) => {
                only.props.0.extend(props.0);
                return children;
            }
            _ => {}
        }
        vec![self.grouped(children, group.id(), props)]
    }

    fn grouped(&self, children: Vec<Layer>, id: &str, mut props: Props) -> Layer {
        let rect_of = |child: &Layer| {
            let [left, top, right, bottom] = child.props.bounds().map(|edge| edge as f32);
            Rect::from_ltrb(left, top, right, bottom)
        };
        if let Some(area) = children.iter().map(rect_of).fold(None, union) {
            props.set_box([area.left(), area.top(), area.right(), area.bottom()].map(f64::from));
        }
        Layer { children, ..self.layer("group", id, props) }
    }

    /// A mask is a layer behind those that it masks.
    fn masked(
        &mut self,
        mut content: Vec<Layer>,
        shapes: &Group,
        transform: Transform,
        kind: &str,
    ) -> Vec<Layer> {
        let mut mask = match <[Layer; 1]>::try_from(self.children(shapes, transform)) {
            Ok([only]) => only,
            Err(shapes) => self.grouped(shapes, "", Props::default()),
        };
        mask.props.set("name", "Mask");
        mask.props.set("mask", true);
        mask.props.set("maskType", kind);
        if content.first().is_some_and(|first| first.props.0.contains_key("mask")) {
            content = vec![self.grouped(content, "", Props::default())];
        }
        content.insert(0, mask);
        content
    }
}

/// The box on the page, if the clip is nothing more. Such a group can be a frame.
fn upright_box(clip: &ClipPath, transform: Transform) -> Option<Rect> {
    let (mut nodes, mut transform) = (clip.root().children(), transform.pre_concat(clip.transform()));
    while let [Node::Group(inner)] = nodes {
        (nodes, transform) = (inner.children(), transform.pre_concat(inner.transform()));
        inner.clip_path().is_none().then_some(())?;
    }
    let ([Node::Path(path)], None) = (nodes, clip.clip_path()) else { return None };
    let path = path.data().clone().transform(transform)?;
    let (area, points) = (path.bounds(), path.points());
    let corners = [
        (area.left(), area.top()),
        (area.right(), area.top()),
        (area.right(), area.bottom()),
        (area.left(), area.bottom()),
    ];
    let is_upright = points.windows(2).all(|pair| pair[0].x == pair[1].x || pair[0].y == pair[1].y);
    let has_corners = corners.iter().all(|&corner| points.iter().any(|point| (point.x, point.y) == corner));
    (points.len() <= 5 && is_upright && has_corners).then_some(area)
}
