//! Figma's .fig files: a Kiwi schema, and one message that lists every node.

mod component;
mod container;
mod drawing;
mod images;
mod instance;
mod layer;
mod layout;
mod losses;
mod paint;
mod path;
mod text;
mod tree;
mod variables;
mod view;

use std::{cell::RefCell, rc::Rc};

use artel_document::{Builder, Document, Id, Limits, Prop};
use bytes::Bytes;
use foldhash::HashMap;
use serde_json::Value as Json;

use self::{
    component::{Component, Instance},
    images::Images,
    tree::{Guid, Tree},
    variables::Modes,
    view::View,
};
use crate::{
    ImportError, ImportLimits, Imported,
    assembly::{encode, encode_object, within},
    budget::Budget,
    kiwi::{Decoder, Record, Schema, Value},
    props::{Props, RGBA, color, tidy},
    unpack::Unpacker,
    warnings::Warnings,
};

pub(crate) const MAGIC: &[u8] = b"fig-kiwi";

pub(crate) fn import(
    bytes: Bytes,
    limits: &ImportLimits,
    budget: &Budget,
    mut unpacker: Unpacker,
) -> Result<Imported, ImportError> {
    let container = container::open(bytes, &mut unpacker)?;
    let damaged = |part: &'static str| move |fault| ImportError::Damaged(format!("{part} {fault}"));
    let decoder =
        Decoder { schema: Schema::parse(&container.schema).map_err(damaged("the schema"))?, budget };
    let message = decoder.decode("Message", &container.message).map_err(damaged("the design"))?;

    let warnings = Warnings::default();
    let mut tree = Tree::new(message.get("nodeChanges"), &warnings);
    budget.check()?;
    if !tree.nodes.iter().any(|node| node.kind == "CANVAS") {
        return Err(ImportError::Damaged("the design has no pages".into()));
    }
    let mut file = File {
        spare_page: tree.fresh_id(),
        tree,
        blobs: message
            .get("blobs")
            .items()
            .map(|blob| blob.get("bytes").bytes().unwrap_or_default())
            .collect(),
        budget,
        warnings,
        images: RefCell::new(Images::new(container.zip, unpacker, limits.image_bytes)),
        modes: Vec::new(),
        set_properties: HashMap::default(),
        first_modes: RefCell::default(),
        outlines: RefCell::default(),
        components: RefCell::default(),
        instances: RefCell::default(),
    };
    (file.modes, file.set_properties) = (file.modes_of_nodes(), file.properties_of_sets());
    let document = file.build(&limits.document)?;
    Ok(Imported {
        name: container.name,
        document,
        warnings: file.warnings.sentences(),
        assets: file.images.into_inner().assets.list,
    })
}

/// A decoded file, with what is worked out once and used for many nodes.
struct File<'a> {
    tree: Tree<'a>,
    blobs: Vec<&'a [u8]>,
    /// The id for a page of the nodes that have no place.
    spare_page: Id,
    budget: &'a Budget,
    warnings: Warnings,
    images: RefCell<Images<'a>>,
    /// By node.
    modes: Vec<Modes>,
    /// For each property of a variant, that of its component set.
    set_properties: HashMap<Guid, Guid>,
    first_modes: RefCell<HashMap<usize, Option<Guid>>>,
    /// Glyphs, by blob.
    outlines: RefCell<HashMap<u32, Option<Rc<str>>>>,
    components: RefCell<HashMap<usize, Rc<Component>>>,
    instances: RefCell<HashMap<usize, Instance<'a>>>,
}

impl<'a> File<'a> {
    fn blob(&self, index: Value<'a>) -> Option<&'a [u8]> {
        self.blobs.get(index.uint()? as usize).copied()
    }

    fn view(&self, index: usize, record: Rc<Record<'a>>) -> View<'_, 'a> {
        let (kind, modes) = (self.tree.nodes[index].kind, self.modes[index].clone());
        View { file: self, kind, records: vec![record], modes, is_scaled: false }
    }

    fn build(&self, limits: &Limits) -> Result<Document, ImportError> {
        let mut builder = Builder::new(*limits);
        let mut has_spare_page = false;
        for &index in &self.tree.order {
            self.warnings.next_layer();
            let node = &self.tree.nodes[index];
            let parent = match node.parent {
                Some(parent) => self.tree.nodes[parent].id,
                None if node.kind == "CANVAS" => Id::ROOT,
                None => {
                    self.warnings.add("Layers that belong to no page were put on a hidden one");
                    if !std::mem::replace(&mut has_spare_page, true) {
                        let page = [
                            ("type", "page".into()),
                            ("name", "Layers without a page".into()),
                            ("hidden", true.into()),
                        ];
                        builder
                            .push(self.spare_page, Id::ROOT, page.map(encode).into())
                            .map_err(ImportError::Refused)?;
                    }
                    self.spare_page
                }
            };
            let props = within(limits, self.object(index), &self.warnings);
            self.budget.check()?;
            self.images.borrow_mut().refusal.take().map_or(Ok(()), Err)?;
            builder.push(node.id, parent, props).map_err(ImportError::Refused)?;
        }
        Ok(builder.finish())
    }

    fn object(&self, index: usize) -> Vec<Prop> {
        let view = self.view(index, Rc::new(self.tree.nodes[index].value.record()));
        losses::report(&view.records[0], &self.warnings);
        let mut entries = Vec::new();
        let mut props = Props::default();
        match view.kind {
            "CANVAS" => {
                props.set("hidden", view.get("internalOnly").is_true());
                props.set("background", view.background());
            }
            "VARIABLE_SET" => {}
            "VARIABLE" => {
                props.set(
                    "set",
                    self.tree.find(view.get("variableSetID")).map(|set| self.tree.nodes[set].id.to_string()),
                );
                props.set("value", self.value_of(index, &Modes::default()).and_then(literal));
            }
            "INSTANCE" => {
                for entry in view.get("symbolData").get("symbolOverrides").scan().map(Value::record) {
                    losses::report(&entry, &self.warnings);
                }
                props = self.instance(&view, &mut entries);
            }
            _ => props.0.extend(view.layer().0.into_iter().chain(view.drawing().0)),
        }
        props.set("name", view.get("name").text());
        props.set("styleType", view.word("styleType").filter(|kind| kind != "none"));
        let mut descriptions =
            ["description", "symbolDescription", "styleDescription"].into_iter().map(|field| view.get(field));
        props.set("description", descriptions.find(|text| !text.is_blank()).and_then(Value::text));
        encode_object(&view.type_name(), props, entries)
    }
}

fn literal(value: Value<'_>) -> Option<Json> {
    let value = value.record();
    let number = value.get("floatValue").float().map(|number| tidy(number).into());
    let text = value.get("textValue").text().map(Json::from);
    let color = value.get("colorValue").floats(RGBA).map(|rgba| color(rgba).into());
    number.or(text).or(color).or(value.get("boolValue").bool().map(Json::from))
}
