//! The file at a point in its history, with the content of only some pages.
//!
//! It keeps the effects on absent pages since its checkpoint. So a page is loaded from that checkpoint's
//! chunks alone, with no word from the owner, and also offline.

use std::collections::BTreeSet;

use artel_document::{Damaged, Document, Id, Partition};
use artel_protocol::{Effect, Entry, Manifest, Mark};

#[derive(Debug, Clone)]
pub struct Replica {
    pub document: Document,
    pub mark: Mark,
    pub checkpoint: Manifest,
    /// With the seq of each.
    pub tail: Vec<(u64, Effect)>,
    /// Asked for at `checkpoint`, which therefore stays.
    pub(super) loading: BTreeSet<Id>,
}

fn page_of(effect: &Effect) -> Option<Id> {
    Partition::from_wire(effect.partition).page()
}

impl Replica {
    /// `pages` holds the checkpoint's page objects. A page that has no content needs no loading.
    pub fn new(checkpoint: Manifest, mut pages: Document) -> Replica {
        for row in &checkpoint.partitions {
            pages.set_absent(Partition::from_wire(row.partition).page().unwrap_or_default(), true);
        }
        let mark = checkpoint.mark.unwrap_or_default();
        Replica { document: pages, mark, checkpoint, tail: Vec::new(), loading: BTreeSet::new() }
    }

    pub fn checkpoint_seq(&self) -> u64 {
        self.checkpoint.seq()
    }

    /// Returns the document as it was. If the entry does not fit, nothing changes.
    pub(super) fn apply(&mut self, entry: &Entry) -> Result<Document, Damaged> {
        let (mut document, mut deferred) = (self.document.clone(), Vec::new());
        for effect in &entry.effects {
            match page_of(effect).is_some_and(|page| document.is_absent(page)) {
                true => deferred.push((entry.seq, effect.clone())),
                false => document.apply(effect)?,
            }
        }
        self.tail.extend(deferred);
        self.mark = Mark { lock: entry.lock, seq: entry.seq };
        Ok(std::mem::replace(&mut self.document, document))
    }

    /// `content` is the page at the checkpoint.
    pub(super) fn add_page(&mut self, page: Id, mut content: Document) -> Result<(), Damaged> {
        if self.document.is_absent(page) {
            let mut effects =
                self.tail.iter().map(|(_, effect)| effect).filter(|effect| page_of(effect) == Some(page));
            effects.try_for_each(|effect| content.apply(effect))?;
            let mut document = self.document.clone();
            document.absorb(&content)?;
            document.set_absent(page, false);
            self.document = document;
        }
        self.tail.retain(|(_, effect)| page_of(effect) != Some(page));
        Ok(())
    }

    /// Moves on to a later checkpoint of the same history, which shortens the tail.
    pub(super) fn follow(&mut self, checkpoint: &Manifest) {
        let seq = checkpoint.seq();
        if self.checkpoint_seq() < seq && seq <= self.mark.seq && self.loading.is_empty() {
            self.checkpoint = checkpoint.clone();
            self.tail.retain(|(effect_seq, _)| *effect_seq > seq);
        }
    }
}
