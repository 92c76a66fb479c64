//! Artel's own JSON, as the document route writes it, and the checks for any document that comes whole.

use artel_document::{Document, FORBIDDEN_KEY, Id, Limits, Partition, Position, Reason};
use artel_protocol::{Effect, InsertEffect, Place, effect::Kind};
use serde_json::value::RawValue;

use crate::{
    ImportError, ImportLimits, Imported,
    assembly::encode,
    budget::{Budget, ITEM},
    json::{self, Fields, Lenient},
};

/// Ids and positions are kept, so the document equals the one that was exported.
pub(crate) fn import(
    top: &Fields<'_>,
    limits: &ImportLimits,
    budget: &Budget,
) -> Result<Imported, ImportError> {
    let mut document = Document::default();
    for (index, object) in json::items(top.get("objects").copied())?.into_iter().enumerate() {
        budget.spend(ITEM);
        budget.check()?;
        let damaged = |fault| ImportError::Damaged(format!("entry {} of \"objects\" {fault}", index + 1));
        let effect = insertion(&document, object)?.map_err(damaged)?;
        document.apply(&effect).map_err(|_| damaged("repeats an id"))?;
    }
    if document.is_empty() {
        return Err(ImportError::Damaged("it has no objects".into()));
    }
    check(&document, &limits.document)?;
    let warning = "JSON holds no images, so they are left blank. An .artel archive has them.";
    let warnings = Vec::from_iter(names_a_hash(&document).then(|| warning.into()));
    Ok(Imported { name: None, document, assets: Vec::new(), warnings })
}

fn insertion(document: &Document, object: &RawValue) -> Result<Result<Effect, &'static str>, ImportError> {
    let fields = json::fields(object.get())?;
    let id_in = |name| json::field(&fields, name).map(|id| id.word().parse::<Id>().ok());
    let (Some(id), Some(parent), Some(props)) = (id_in("id")?, id_in("parent")?, fields.get("props")) else {
        return Ok(Err("lacks an id, a parent or props"));
    };
    let (props, position) = (json::fields(props.get())?, json::field(&fields, "position")?);
    let position = if position.is_null() {
        Some(document.position_on_top(parent))
    } else {
        Position::parse(position.word())
    };
    let Some(position) = position else { return Ok(Err("has a malformed position")) };
    let kind = json::field(&props, "type")?;
    let partition = match document.get(parent) {
        None if parent == Id::ROOT => Partition::Pages,
        None => return Ok(Err("comes before its parent")),
        Some(above) => above.partition().below(parent, kind.as_str()),
    };
    let props = props.iter().map(|(key, raw)| json::value(raw).map(|value| encode((key, value))));
    let insert = InsertEffect {
        place: Some(Place::new(parent, position.as_str())),
        props: props.collect::<Result<_, _>>()?,
    };
    Ok(Ok(Effect { partition: partition.to_wire(), id: Some(id), kind: Some(Kind::Insert(insert)) }))
}

/// Holds a document that no edits have made to the rules and limits of editing.
pub(crate) fn check(document: &Document, limits: &Limits) -> Result<(), ImportError> {
    document.check().map_err(|damaged| ImportError::Damaged(damaged.0))?;
    let refuse_if = |broken: bool, reason| if broken { Err(ImportError::Refused(reason)) } else { Ok(()) };
    refuse_if(document.bytes() > limits.file_bytes, Reason::FileLimit)?;
    let mut ancestors = Vec::new();
    for object in document.descendants(Id::ROOT) {
        while ancestors.pop_if(|above| *above != object.parent()).is_some() {}
        ancestors.push(object.id);
        refuse_if(ancestors.len() > limits.tree_depth, Reason::DepthLimit)?;
        refuse_if(object.position().as_str().len() > limits.position_bytes, Reason::PositionLimit)?;
        refuse_if(object.prop_count() > limits.properties, Reason::PropertyLimit)?;
        let mut is_sound =
            object.id != Id::ATTIC || (object.parent() == Id::ROOT && !object.is_visible_page());
        for (key, value) in object.props() {
            refuse_if(key.len() > limits.key_bytes, Reason::KeyLimit)?;
            is_sound &= match (key, value.check(limits)) {
                (FORBIDDEN_KEY, _) | (_, Err(Reason::Invalid)) => false,
                (_, Err(limit)) => return Err(ImportError::Refused(limit)),
                ("x" | "y", _) => value.as_f64().is_some(),
                ("type", _) => value.as_str().is_some(),
                _ => true,
            };
        }
        if !is_sound {
            return Err(ImportError::Damaged(format!(
                "object {} has a property that no object may have",
                object.id
            )));
        }
    }
    Ok(())
}

/// Whether a text of 64 hex digits is at any depth of any property.
fn names_a_hash(document: &Document) -> bool {
    // In MessagePack, a text comes right after its length.
    let is_hash = |bytes: &[u8]| bytes[0] == 64 && bytes[1..].iter().all(u8::is_ascii_hexdigit);
    let mut props = document.descendants(Id::ROOT).flat_map(|object| object.props());
    props.any(|(_, value)| value.0.windows(65).any(is_hash))
}
