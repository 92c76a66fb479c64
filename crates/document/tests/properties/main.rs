//! Seeded runs of arbitrary operations, well-meant or not.

mod history;
mod pages;

use std::{collections::BTreeSet, convert::Infallible};

use artel_document::{Builder, Document, Edit, Hash, Id, Limits, Partition, Prop, Reason, Value, chunk};
use artel_protocol::{
    CreateOperation, DeleteOperation, Fallback, MoveOperation, Operation, Place, SetOperation,
    operation::Kind,
};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

struct Arbitrary(ChaCha8Rng);

impl Arbitrary {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.0).unwrap().clone()
    }

    fn id(&mut self) -> Id {
        match self.0.random_range(0..24) {
            22 => Id::ROOT,
            23 => Id::ATTIC,
            counter => Id::new(0, counter),
        }
    }

    fn guard(&mut self) -> Option<Id> {
        self.0.random_bool(0.1).then(|| self.id())
    }

    fn place(&mut self) -> Option<Place> {
        Some(Place::new(self.id(), self.pick(&["O", "O", "P", "!", "~", "O!", " !", "~~~~~~~~", "O ", ""])))
    }

    fn prop(&mut self) -> Prop {
        let value = self.pick(&[
            json!(1),
            json!(-2.5),
            json!(1e308),
            json!(true),
            json!("page"),
            json!([{"a": null}]),
        ]);
        let value = self.pick(&[
            Value::from_json(&value).into(),
            Value::from_json(&value).into(),
            bytes::Bytes::new(),
        ]);
        Prop::new(self.pick(&["x", "y", "hidden", "name", "name", "fills", "type"]), value)
    }

    fn props(&mut self) -> Vec<Prop> {
        (0..self.0.random_range(0..3)).map(|_| self.prop()).collect()
    }

    fn operation(&mut self) -> Operation {
        let kind = match self.0.random_range(0..10) {
            0..5 => {
                let kind = Prop::new(
                    "type",
                    Value::text(self.pick(&["frame", "frame", "page", "component", "style"])),
                );
                let fallback =
                    self.0.random_bool(0.5).then(|| Fallback { page: Some(self.id()), x: 1.0, y: 2.0 });
                let props = [self.props(), vec![kind]].concat();
                Kind::Create(CreateOperation { place: self.place(), props, fallback })
            }
            5..8 => {
                Kind::Move(MoveOperation { place: self.place(), props: self.props(), from: self.guard() })
            }
            8 => Kind::Delete(DeleteOperation {
                incomplete: false,
                seen: (0..self.0.random_range(0..20)).map(|_| self.id()).collect(),
            }),
            _ => {
                let Prop { key, value } = self.prop();
                let expect = self.0.random_bool(0.2).then(|| self.prop().value);
                Kind::Set(SetOperation { key, value, parent: self.guard(), expect })
            }
        };
        Operation::new(self.id(), kind)
    }
}

fn chunks(document: &Document, target_bytes: u64) -> Vec<(Partition, bytes::Bytes)> {
    let mut chunks = Vec::new();
    let Ok(()) = chunk::encode(document, target_bytes, |chunk| {
        chunks.push((chunk.partition, chunk.bytes));
        Ok::<(), Infallible>(())
    });
    chunks
}

fn decode(chunks: &[(Partition, bytes::Bytes)]) -> Document {
    let mut document = Document::default();
    chunks
        .iter()
        .for_each(|(partition, bytes)| chunk::decode(&mut document, *partition, bytes.clone()).unwrap());
    document
}

/// Calls `check` with the document before and after each batch.
fn run_seeds(mut check: impl FnMut(&Document, &Document, &artel_document::Outcome)) {
    let mut effects = 0;
    for seed in 0..30 {
        let mut arbitrary = Arbitrary(ChaCha8Rng::seed_from_u64(seed));
        let mut document = Builder::new(Limits::NONE).finish();
        for _ in 0..100 {
            let before = document.clone();
            let batch: Vec<_> = (0..4).map(|_| arbitrary.operation()).collect();
            let outcome = Edit::new(&mut document, &Limits::default()).with_inverse().run(&batch);
            effects += outcome.effects.len();
            check(&before, &document, &outcome);
        }
    }
    assert!(effects > 2_000, "only {effects} effects");
}

#[test]
fn any_operations_leave_a_valid_tree() {
    run_seeds(|_, after, _| after.check().unwrap());
}

#[test]
fn chunks_plus_effects_give_each_partition_byte_for_byte_whatever_else_is_loaded() {
    run_seeds(|before, after, outcome| {
        let (old, new) = (chunks(before, 100), chunks(after, 100));
        assert!(decode(&new) == *after && decode(&new).bytes() == after.bytes());
        for partition in outcome
            .effects
            .iter()
            .map(|effect| Partition::from_wire(effect.partition))
            .collect::<BTreeSet<_>>()
        {
            let of_partition = |chunks: &[(Partition, bytes::Bytes)]| -> Vec<_> {
                chunks.iter().filter(|(other, _)| *other == partition).cloned().collect()
            };
            let mut alone = decode(&of_partition(&old));
            let effects =
                outcome.effects.iter().filter(|effect| Partition::from_wire(effect.partition) == partition);
            effects.for_each(|effect| alone.apply(effect).unwrap());
            assert_eq!(chunks(&alone, 100), of_partition(&new));
        }
    });
}

#[test]
fn an_edit_changes_only_the_chunk_that_it_is_in() {
    let mut builder = Builder::new(Limits::NONE);
    builder.push(Id::new(1, 0), Id::ROOT, vec![Prop::new("type", Value::text("page"))]).unwrap();
    (1..3_000).for_each(|counter| builder.push(Id::new(1, counter), Id::new(1, 0), Vec::new()).unwrap());
    let mut document = builder.finish();
    let hashes = |document: &Document| {
        chunks(document, 4_000).iter().map(|(_, bytes)| Hash::of(bytes)).collect::<BTreeSet<_>>()
    };
    let before = hashes(&document);
    Edit::new(&mut document, &Limits::NONE)
        .run(&[Operation::new(Id::new(1, 7), Kind::Delete(Default::default()))]);
    assert!(before.len() > 10);
    assert_eq!(hashes(&document).difference(&before).count(), 1);
}

fn two_pages_and_a_large_frame() -> (Document, [Id; 2], Id) {
    let mut builder = Builder::new(Limits::NONE);
    let (pages, frame) = ([Id::new(1, 0), Id::new(1, 1)], Id::new(1, 2));
    pages
        .iter()
        .for_each(|&id| builder.push(id, Id::ROOT, vec![Prop::new("type", Value::text("page"))]).unwrap());
    builder.push(frame, pages[0], vec![Prop::new("text", Value::text(&"a".repeat(1_000)))]).unwrap();
    (builder.finish(), pages, frame)
}

fn first_refusal(document: &mut Document, limits: Limits, batch: &[Operation]) -> (u32, Reason) {
    let refusal = Edit::new(document, &limits).run(batch).refusals[0];
    (refusal.first, refusal.reason())
}

fn create(id: Id, parent: Id, position: &str, kind: &str) -> Operation {
    let (place, props) = (Some(Place::new(parent, position)), vec![Prop::new("type", Value::text(kind))]);
    Operation::new(id, Kind::Create(CreateOperation { place, props, fallback: None }))
}

#[test]
fn moves_across_pages_stop_at_the_limit_on_a_batchs_effects() {
    let (mut document, pages, frame) = two_pages_and_a_large_frame();
    let to = |page| Kind::Move(MoveOperation { place: Some(Place::new(page, "O")), ..Default::default() });
    let batch: Vec<_> = (1..100).map(|turn| Operation::new(frame, to(pages[turn % 2]))).collect();
    let limits = Limits { batch_bytes: 2_500, ..Limits::NONE };
    assert_eq!(first_refusal(&mut document, limits, &batch), (3, Reason::BatchLimit));
}

#[test]
fn so_do_deletes_that_rescue_to_another_page() {
    let (mut document, _, frame) = two_pages_and_a_large_frame();
    let mut pages = vec![Id::new(1, 0), Id::new(1, 1)];
    pages.extend((0..50).map(|counter| Id::new(2, counter)));
    let mut batch = Vec::from_iter(pages[2..].iter().map(|&page| create(page, Id::ROOT, "", "page")));
    batch.extend(pages.iter().map(|&page| Operation::new(page, Kind::Delete(Default::default()))));
    let limits = Limits { batch_bytes: 5_000, ..Limits::NONE };
    let (first, reason) = first_refusal(&mut document, limits, &batch);
    assert!((51..56).contains(&first) && reason == Reason::BatchLimit && document.get(frame).is_some());
}

#[test]
fn positions_that_the_owner_chooses_are_limited_and_counted() {
    let (mut document, [page, _], _) = two_pages_and_a_large_frame();
    let mut batch = vec![create(Id::new(2, 0), page, &"~".repeat(1_000), "frame")];
    batch.extend((1..100).map(|counter| create(Id::new(2, counter), page, "", "frame")));
    let short = Limits { position_bytes: 1_000, ..Limits::NONE };
    assert_eq!(first_refusal(&mut document.clone(), short, &batch), (1, Reason::PositionLimit));
    let (before, small) = (document.bytes(), Limits { batch_bytes: 4_500, ..Limits::NONE });
    assert_eq!(first_refusal(&mut document, small, &batch), (5, Reason::BatchLimit));
    assert!(document.bytes() > before + 5_000);
}
