//! Puts a document together, for importers whose formats have no ids that can be kept.

use artel_document::{Builder, Hash, Id, Limits, Prop, Value};
use foldhash::HashSet;
use serde_json::Value as Json;

use crate::{
    Asset, ImportError, ImportLimits, Imported,
    budget::{Budget, ITEM},
    props::Props,
    warnings::Warnings,
};

/// Sessions from here up belong to editors.
pub(crate) const FIRST_EDITING_SESSION: u32 = 1 << 24;

pub(crate) const IMAGE_MISSING: &str = "Images that the file does not hold, or holds damaged, are left blank";
pub(crate) const IMAGE_TOO_LARGE: &str = "Images that pass the size limit for one image are left blank";
const IMAGE_FOREIGN: &str = "Images that are not PNG, JPEG, GIF or WebP are left blank";

/// Images, each once.
#[derive(Default)]
pub(crate) struct Assets {
    hashes: HashSet<Hash>,
    pub list: Vec<Asset>,
}

impl Assets {
    /// The image's hash, or the warning that says why it is not kept.
    pub fn keep(&mut self, bytes: Vec<u8>, limit: u64) -> Result<Hash, &'static str> {
        use infer::image::{is_gif, is_jpeg, is_png, is_webp};
        if bytes.len() as u64 > limit {
            return Err(IMAGE_TOO_LARGE);
        }
        if ![is_png, is_jpeg, is_gif, is_webp].iter().any(|is_kind| is_kind(&bytes)) {
            return Err(IMAGE_FOREIGN);
        }
        let hash = Hash::of(&bytes);
        if self.hashes.insert(hash) {
            self.list.push(Asset { hash, bytes: bytes.into() });
        }
        Ok(hash)
    }
}

pub(crate) struct Assembly<'a> {
    builder: Builder,
    last_counter: u32,
    assets: Assets,
    pub limits: &'a ImportLimits,
    pub budget: &'a Budget,
    pub warnings: Warnings,
}

impl<'a> Assembly<'a> {
    pub fn new(limits: &'a ImportLimits, budget: &'a Budget) -> Assembly<'a> {
        let (assets, warnings) = Default::default();
        Assembly { builder: Builder::new(limits.document), last_counter: 0, assets, limits, budget, warnings }
    }

    /// In the last session that no editor gets.
    pub fn fresh_id(&mut self) -> Id {
        self.last_counter += 1;
        Id::new(FIRST_EDITING_SESSION - 1, self.last_counter)
    }

    /// Adds an object in front of its siblings.
    pub fn add(&mut self, parent: Id, kind: &str, props: Props) -> Result<Id, ImportError> {
        let id = self.fresh_id();
        self.put(id, parent, encode_object(kind, props, Vec::new())).map(|()| id)
    }

    pub fn put(&mut self, id: Id, parent: Id, props: Vec<Prop>) -> Result<(), ImportError> {
        let props = within(&self.limits.document, props, &self.warnings);
        self.warnings.next_layer();
        self.budget.spend(ITEM + props.iter().map(|prop| prop.key.len() + prop.value.len()).sum::<usize>());
        self.budget.check()?;
        self.builder.push(id, parent, props).map_err(ImportError::Refused)
    }

    /// The `hash` for a paint, or else a warning.
    pub fn image(&mut self, bytes: Vec<u8>) -> Option<String> {
        self.budget.spend(bytes.len());
        let kept = self.assets.keep(bytes, self.limits.image_bytes);
        kept.inspect_err(|warning| self.warnings.add(warning)).ok().map(|hash| hash.to_string())
    }

    pub fn finish(self, name: Option<String>) -> Imported {
        Imported {
            name,
            document: self.builder.finish(),
            assets: self.assets.list,
            warnings: self.warnings.sentences(),
        }
    }
}

pub(crate) fn encode((key, value): (&str, Json)) -> Prop {
    Prop::new(key, Value::from_json(&value))
}

/// In the order of their worth: the type, the layer's own properties, and an instance's `entries`, with
/// the derived ones last.
pub(crate) fn encode_object(kind: &str, props: Props, mut entries: Vec<Prop>) -> Vec<Prop> {
    entries.sort_by_key(|prop| prop.key.starts_with("derived/"));
    [("type", kind.into())].into_iter().chain(props.0).map(encode).chain(entries).collect()
}

/// One outsize layer should not cost the whole file.
pub(crate) fn within(limits: &Limits, mut props: Vec<Prop>, warnings: &Warnings) -> Vec<Prop> {
    let count = props.len();
    let fits = |prop: &Prop| prop.value.len() <= limits.value_bytes && prop.key.len() <= limits.key_bytes;
    props.retain(|prop| fits(prop) || prop.key == "type");
    props.truncate(limits.properties.max(1));
    if props.len() < count {
        warnings.add("Properties that pass the limits on their size or number were dropped");
    }
    props
}
