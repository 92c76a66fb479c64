//! Looks an SVG over before the parser gets it, which recurses, and copies whatever is referred to.

use foldhash::HashMap;
use resvg::usvg::roxmltree::{Document, Node, NodeId};
use xmlparser::{ElementEnd, EntityDefinition, Token, Tokenizer};

use crate::ImportError;

pub(super) const MOST_DEPTH: usize = 256;

/// What an element takes once it is converted, beside its attributes.
const ELEMENT_BYTES: u64 = 1000;

/// The parser forgets which element a shape was, but keeps its id. One that has none gets this and its tag.
pub(super) const TAG_ID: &str = "artel-tag:";

/// Returns the text with the ids of [`TAG_ID`] and, if it was cut from a web page, its namespaces.
pub(super) fn prepare(text: &str) -> Result<String, ImportError> {
    let (mut out, mut copied, mut depth) = (String::with_capacity(text.len()), 0, 0usize);
    let (mut tag, mut missing, mut longest_entity) = ("", Vec::new(), 0);
    for token in Tokenizer::from(text) {
        match token.map_err(|error| malformed(text, error))? {
            Token::EntityDeclaration { definition: EntityDefinition::EntityValue(value), .. } => {
                if value.contains('<')
                    || value.contains("&#")
                    || value.matches('&').count() > value.matches("&amp;").count()
                {
                    return Err(ImportError::Damaged(
                        "it defines entities that hold markup or other entities".into(),
                    ));
                }
                longest_entity = longest_entity.max(value.len());
            }
            Token::ElementStart { local, .. } if depth == 0 && local != "svg" => {
                let kind = if local.eq_ignore_ascii_case("html") {
                    "a web page"
                } else {
                    "XML of another kind than SVG"
                };
                return Err(ImportError::Foreign(kind.into()));
            }
            Token::ElementStart { local, .. } => {
                (tag, depth) = (local.as_str(), depth + 1);
                missing = match (depth, tag) {
                    (1, _) => vec!["xmlns", "xlink"],
                    (_, "rect" | "circle" | "ellipse" | "g" | "use") => vec!["id"],
                    _ => Vec::new(),
                };
                if depth > MOST_DEPTH {
                    return Err(ImportError::TooDeep(MOST_DEPTH));
                }
            }
            Token::Attribute { prefix, local, .. } if prefix.is_empty() || prefix == "xmlns" => {
                missing.retain(|name| local != *name)
            }
            Token::ElementEnd { end, span } => {
                depth = depth.saturating_sub(usize::from(end != ElementEnd::Open));
                out.push_str(&text[copied..span.start()]);
                copied = span.start();
                out.extend(missing.drain(..).map(|name| match name {
                    "xmlns" => r#" xmlns="http://www.w3.org/2000/svg""#.into(),
                    "xlink" => r#" xmlns:xlink="http://www.w3.org/1999/xlink""#.into(),
                    _ => format!(r#" id="{TAG_ID}{tag}""#),
                }));
            }
            _ => {}
        }
    }
    if depth > 0 {
        return Err(ImportError::Truncated("the SVG"));
    }
    if longest_entity.saturating_mul(text.matches('&').count()) > (16 << 20) + 8 * text.len() {
        return Err(ImportError::OutOfProportion("its entities expand"));
    }
    Ok(out + &text[copied..])
}

fn malformed(text: &str, error: xmlparser::Error) -> ImportError {
    match text.trim_end().ends_with('>') {
        true => ImportError::Damaged(format!("the XML is malformed: {error}")),
        false => ImportError::Truncated("the SVG"),
    }
}

#[derive(Clone, Copy, Default)]
struct Weight {
    bytes: u64,
    /// Each can get its own copy of a gradient or pattern that it inherits.
    shapes: u64,
    /// Each can get a copy of a marker.
    vertices: u64,
    is_marker: bool,
}

/// About how many bytes the drawing takes once every reference is replaced by a copy.
pub(super) fn expanded_bytes(document: &Document<'_>) -> Result<u64, ImportError> {
    let mut ids = HashMap::<&str, Vec<Node<'_, '_>>>::default();
    for (id, node) in document.descendants().filter_map(|node| Some((node.attribute("id")?, node))) {
        ids.entry(id).or_default().push(node);
    }
    let mut scale = Scale { ids, of_nodes: HashMap::default(), of_ids: HashMap::default() };
    let mut whole = scale.weigh(document.root_element(), 0)?;
    // Any rule of a style sheet is matched against, and may apply to, any element.
    for sheet in document
        .descendants()
        .filter(|node| node.tag_name().name() == "style")
        .flat_map(|style| style.children())
    {
        let sheet = sheet.text().unwrap_or_default();
        let rules = (sheet.matches(['{', ',', ';']).count() as u64).saturating_mul(whole.shapes);
        let heaviest = scale.references(sheet, whole, 0)?.into_iter().max().unwrap_or(0);
        whole.bytes = whole.bytes.saturating_add(rules).saturating_add(heaviest);
    }
    Ok(whole.bytes)
}

struct Scale<'a, 'i> {
    ids: HashMap<&'a str, Vec<Node<'a, 'i>>>,
    of_nodes: HashMap<NodeId, Weight>,
    of_ids: HashMap<&'a str, Weight>,
}

impl<'a, 'i> Scale<'a, 'i> {
    fn weigh(&mut self, node: Node<'a, 'i>, depth: usize) -> Result<Weight, ImportError> {
        if depth > 2 * MOST_DEPTH {
            return Err(ImportError::TooDeep(MOST_DEPTH));
        }
        if let Some(&known) = self.of_nodes.get(&node.id()) {
            return Ok(known);
        }
        let own = node.attributes().map(|attribute| attribute.value().len() as u64).sum::<u64>();
        let letters = node
            .text()
            .filter(|_| node.is_text() && node.ancestors().any(|above| above.tag_name().name() == "text"));
        let points =
            ["d", "points"].iter().filter_map(|name| node.attribute(*name)).map(str::len).sum::<usize>();
        let mut weight = Weight {
            bytes: 4 * own
                + ELEMENT_BYTES
                    * (u64::from(node.is_element()) + letters.map_or(0, |text| text.trim().len() as u64)),
            shapes: node.is_element().into(),
            vertices: points as u64 + 4,
            is_marker: node.tag_name().name() == "marker",
        };
        let mut add = |other: Weight| {
            weight.bytes = weight.bytes.saturating_add(other.bytes);
            weight.shapes = weight.shapes.saturating_add(other.shapes);
            weight.vertices = weight.vertices.saturating_add(other.vertices);
        };
        for child in node.children() {
            add(self.weigh(child, depth + 1)?);
        }
        for link in
            node.attributes().filter(|attribute| attribute.name() == "href" && node.tag_name().name() != "a")
        {
            add(self.weigh_id(link.value().trim().trim_start_matches('#'), depth)?);
        }
        for attribute in node.attributes().filter(|attribute| attribute.value().contains("url(")) {
            let copies = match attribute.name() {
                "style" => self.references(attribute.value(), weight, depth)?,
                name => self.references(&format!("{name}:{}", attribute.value()), weight, depth)?,
            };
            weight.bytes = copies.into_iter().fold(weight.bytes, u64::saturating_add);
        }
        self.of_nodes.insert(node.id(), weight);
        Ok(weight)
    }

    /// The size of the copies that each `url(#…)` in `declarations` makes when they apply to `subject`.
    fn references(
        &mut self,
        declarations: &str,
        subject: Weight,
        depth: usize,
    ) -> Result<Vec<u64>, ImportError> {
        let mut sizes = Vec::new();
        for (property, value) in
            declarations.split([';', '{', '}']).filter_map(|declaration| declaration.split_once(':'))
        {
            // A comment may hide which property it is.
            let property = if value.contains("*/") { "" } else { property.trim() };
            for url in value.split("url(").skip(1) {
                let id = url.split(')').next().unwrap_or_default().trim_matches(['#', '"', '\'', ' ']);
                let target = self.weigh_id(id, depth)?;
                let copies = match property {
                    "marker-start" | "marker-end" => subject.shapes,
                    _ if target.is_marker => subject.vertices,
                    "clip-path" | "mask" | "filter" if depth > 0 => 1,
                    _ => subject.shapes,
                };
                sizes.push(target.bytes.saturating_mul(copies));
            }
        }
        Ok(sizes)
    }

    /// The heaviest of the elements with this id. A reference that leads back to itself is not followed.
    fn weigh_id(&mut self, id: &str, depth: usize) -> Result<Weight, ImportError> {
        if let Some((id, nodes)) = self.ids.remove_entry(id) {
            let weights: Vec<Weight> =
                nodes.into_iter().map(|node| self.weigh(node, depth + 1)).collect::<Result<_, _>>()?;
            let is_marker = weights.iter().any(|weight| weight.is_marker);
            let heaviest = weights.into_iter().max_by_key(|weight| weight.bytes);
            self.of_ids.extend(heaviest.map(|weight| (id, Weight { is_marker, ..weight })));
        }
        Ok(self.of_ids.get(id).copied().unwrap_or_default())
    }
}
