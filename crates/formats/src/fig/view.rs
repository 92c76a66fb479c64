//! A node as it is seen: its stored fields, with the overrides of instances and shared styles on top.

use std::rc::Rc;

use super::{File, variables::Modes};
use crate::{
    kiwi::{Record, Value},
    props::{camel_case, tidy},
};

/// The fields that name a shared style: in newer files, and in older ones.
pub(super) type StyleFields = [&'static str; 2];

pub(super) const FILL_STYLE: StyleFields = ["styleIdForFill", "inheritFillStyleID"];
pub(super) const STROKE_STYLE: StyleFields = ["styleIdForStrokeFill", "inheritFillStyleIDForStroke"];
pub(super) const TEXT_STYLE: StyleFields = ["styleIdForText", "inheritTextStyleID"];
pub(super) const EFFECT_STYLE: StyleFields = ["styleIdForEffect", "inheritEffectStyleID"];

#[derive(Clone)]
pub(super) struct View<'f, 'a> {
    pub file: &'f File<'a>,
    /// Figma's name for the type.
    pub kind: &'a str,
    /// The stored node first. A later record's field stands above an earlier one's.
    pub records: Vec<Rc<Record<'a>>>,
    pub modes: Modes,
    /// Inside an instance that was scaled as a whole, only the geometry has the scaled strokes and corners.
    pub is_scaled: bool,
}

impl<'f, 'a> View<'f, 'a> {
    pub fn with(&self, record: Record<'a>) -> View<'f, 'a> {
        self.file.budget.spend(size_of_val(&self.records[..]));
        let mut view = self.clone();
        view.records.push(Rc::new(record));
        view
    }

    pub fn get(&self, field: &str) -> Value<'a> {
        self.find(|record| record.get(field).present())
    }

    /// What `pick` finds in the topmost record in which it finds anything.
    pub fn find(&self, pick: impl Fn(&Record<'a>) -> Option<Value<'a>>) -> Value<'a> {
        // Records are kept and searched again and again, and a forged one can have very many fields.
        let affordable = |record: &&Rc<Record<'a>>| self.file.budget.spend(1 + record.0.len() / 16);
        self.records.iter().rev().take_while(affordable).find_map(|record| pick(record)).unwrap_or_default()
    }

    pub fn number(&self, field: &str) -> Option<f64> {
        self.get(field).float().map(tidy)
    }

    /// An enum's value, in camel case.
    pub fn word(&self, field: &str) -> Option<String> {
        self.get(field).name().map(camel_case)
    }

    /// A field that a shared style can give, where it is `in_style`. The node's own copy may be
    /// stale or absent, so the style stands above it.
    pub fn styled(&self, field: &str, style: StyleFields, in_style: &str) -> Value<'a> {
        self.find(|record| {
            let own = record.get(field);
            let shared = self.file.tree.find(record.get(style[0]).or(record.get(style[1])));
            match shared.map(|index| self.file.tree.nodes[index].record().get(in_style)) {
                Some(shared) if record.get("isOverrideOverTextStyle").is_true() => own.or(shared),
                Some(shared) => shared.or(own),
                None => own,
            }
            .present()
        })
    }

    /// The id of the shared style that gives `field`.
    pub fn style_id(&self, field: &str, style: StyleFields) -> Option<String> {
        let reference = self.find(|record| {
            let named = record.get(style[0]).or(record.get(style[1]));
            named.or(record.get(field)).present().map(|_| named)
        });
        self.file.tree.find(reference).map(|index| self.file.tree.nodes[index].id.to_string())
    }

    pub fn warn(&self, loss: &'static str) {
        self.file.warnings.add(loss);
    }
}
