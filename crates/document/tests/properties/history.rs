//! Restores and merges between arbitrary states.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
};

use artel_document::{
    Builder, Damaged, Document, Edit, Hash, Id, Limits, Object, Prop, Reason, Value, ValueRef,
    encode_partitions,
    history::{self, Conflict, ConflictKind, Fork, Resolutions, Side, Source},
};
use artel_protocol::{FORMAT_VERSION, Manifest, Operation, SetOperation, operation::Kind};
use bytes::Bytes;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Arbitrary;

#[derive(Default)]
struct Shelf {
    blobs: RefCell<BTreeMap<Hash, Bytes>>,
    bytes_read: Cell<usize>,
}

impl Source for Shelf {
    type Error = Damaged;

    fn read(&self, hash: Hash) -> Result<Bytes, Damaged> {
        let content = self.blobs.borrow()[&hash].clone();
        self.bytes_read.update(|bytes| bytes + content.len());
        Ok(content)
    }
}

impl Shelf {
    fn store(&self, document: &Document, chunk_bytes: u64) -> Manifest {
        let Ok(rows) = encode_partitions(document, chunk_bytes, |hash, content| {
            self.blobs.borrow_mut().insert(hash, content);
            Ok::<(), Infallible>(())
        });
        let partitions = rows.into_iter().map(|(_, row)| row).collect();
        Manifest { version: FORMAT_VERSION, partitions, ..Manifest::default() }
    }

    fn restore(&self, present: &Document, version: &Document) -> Vec<Operation> {
        let (present, version) = (self.store(present, 150), self.store(version, 150));
        history::restore(self, &present, &version, &Limits::default()).unwrap().unwrap()
    }

    /// Resolves conflicts at random until there are no more.
    fn merge(
        &self,
        states: [&Document; 3],
        into: Side,
        random: &mut ChaCha8Rng,
    ) -> (Vec<Operation>, Vec<Conflict>) {
        let [base, main, branch] = &states.map(|document| self.store(document, 150));
        let mut resolutions = Resolutions::new();
        loop {
            let fork = Fork { base, main, branch };
            let merged = history::merge(self, fork, into, &resolutions, &Limits::default()).unwrap();
            if let Some(batch) = merged.batch {
                return (batch.unwrap(), merged.conflicts);
            }
            for conflict in merged.conflicts {
                resolutions
                    .entry(conflict.id)
                    .or_insert([Side::Main, Side::Branch][random.random_range(0..2)]);
            }
        }
    }
}

impl Arbitrary {
    fn edited(&mut self, document: &Document, most: usize) -> Document {
        let batch: Vec<_> = (0..self.0.random_range(1..most)).map(|_| self.operation()).collect();
        let mut document = document.clone();
        Edit::new(&mut document, &Limits::default()).run(&batch);
        document
    }
}

fn start(seed: u64) -> (Shelf, Arbitrary, Document) {
    let mut arbitrary = Arbitrary(ChaCha8Rng::seed_from_u64(seed));
    let document = arbitrary.edited(&Builder::new(Limits::NONE).finish(), 300);
    (Shelf::default(), arbitrary, document)
}

/// `ARTEL_SEEDS` makes the run longer.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("ARTEL_SEEDS").map_or(300, |count| count.parse().unwrap())
}

fn applied(document: &Document, batch: &[Operation]) -> Document {
    let mut document = document.clone();
    assert_eq!(Edit::new(&mut document, &Limits::default()).run(batch).refusals, [], "{batch:#?}");
    document.check().unwrap();
    document
}

#[test]
fn restoring_any_version_from_any_state_gives_exactly_that_version() {
    let (mut attics, mut retyped) = (0, 0);
    for seed in seeds() {
        let (shelf, mut arbitrary, first) = start(seed);
        let states = [arbitrary.edited(&first, 10), arbitrary.edited(&first, 200), start(!seed).2];
        for (one, other) in states.iter().flat_map(|state| [(state, &first), (&first, state)]) {
            assert!(applied(one, &shelf.restore(one, other)) == *other, "seed {seed}");
            attics += usize::from(one.get(Id::ATTIC).is_some() && other.get(Id::ATTIC).is_none());
            retyped +=
                one.objects().filter(|a| other.get(a.id).is_some_and(|b| a.kind() != b.kind())).count();
        }
        assert_eq!(shelf.restore(&first, &first), []);
    }
    assert!(attics > 0 && retyped > 0);
}

fn value<'a>(object: Object<'a>, key: &str) -> ValueRef<'a> {
    object.get(key).unwrap_or(ValueRef(&[]))
}

fn assert_changes_kept(seed: u64, [base, one, other, result]: [&Document; 4], conflicts: &[Conflict]) {
    let mut contested = BTreeSet::from([Id::ATTIC]);
    for conflict in conflicts.iter().filter(|conflict| !matches!(conflict.kind, ConflictKind::Property(_))) {
        contested.extend(conflict.involved.iter().chain([&conflict.object]));
        if matches!(conflict.kind, ConflictKind::DeletedBy(_) | ConflictKind::LastPage) {
            for &top in conflict.involved.iter().chain([&conflict.object]) {
                contested
                    .extend([one, other].iter().flat_map(|side| side.descendants(top)).map(|found| found.id));
            }
        }
    }
    for was in base.objects().filter(|was| !contested.contains(&was.id) && one.get(was.id).is_none()) {
        assert!(result.get(was.id).is_none(), "seed {seed}: {} is back", was.id);
    }
    for object in one.objects().filter(|object| !contested.contains(&object.id)) {
        let (id, was, there) = (object.id, base.get(object.id), other.get(object.id));
        let Some(now) = result.get(id) else {
            let same = |was: Object<'_>| (was.place(), was.props()) == (object.place(), object.props());
            assert!(there.is_none() && was.is_some_and(same), "seed {seed}: {id} is lost");
            continue;
        };
        if was.is_none_or(|was| was.parent() != object.parent()) {
            assert_eq!(now.parent(), object.parent(), "seed {seed}: the move of {id} is lost");
        }
        if was.is_some_and(|was| was.place() != object.place()) && now.position() != object.position() {
            let mut siblings = result.children(now.parent()).iter().filter_map(|&id| result.get(id));
            let taken = siblings.any(|sibling| sibling.position() == object.position());
            assert!(taken, "seed {seed}: the position of {id} is lost");
        }
        for key in ["x", "y", "hidden", "name", "fills", "type"] {
            let changed =
                |side: Object<'_>| was.map_or(ValueRef(&[]), |was| value(was, key)) != value(side, key);
            let is_conflict = |c: &Conflict| c.object == id && c.kind == ConflictKind::Property(key.into());
            if (changed(object) || !there.is_some_and(changed)) && !conflicts.iter().any(is_conflict) {
                assert_eq!(value(now, key), value(object, key), "seed {seed}: {key} of {id} is wrong");
            }
        }
    }
}

#[test]
fn any_merge_gives_a_valid_tree_and_keeps_every_change_that_did_not_conflict() {
    let mut kinds = BTreeSet::new();
    for (seed, most) in seeds().flat_map(|seed| [(seed, 30), (seed, 120)]) {
        let (shelf, mut arbitrary, base) = start(seed);
        let (main, branch) = (arbitrary.edited(&base, most), arbitrary.edited(&base, most));
        for (into, ours) in [(Side::Main, &main), (Side::Branch, &branch)] {
            let (batch, conflicts) = shelf.merge([&base, &main, &branch], into, &mut arbitrary.0);
            let result = applied(ours, &batch);
            assert_changes_kept(seed, [&base, &main, &branch, &result], &conflicts);
            assert_changes_kept(seed, [&base, &branch, &main, &result], &conflicts);
            for conflict in conflicts {
                if let (ConflictKind::Property(key), Some(now)) =
                    (&conflict.kind, result.get(conflict.object))
                {
                    let chosen = &conflict.values[usize::from(conflict.resolution == Some(Side::Branch))];
                    let may_be_lifted = ["x", "y", "hidden"].contains(&key.as_str());
                    assert!(may_be_lifted || value(now, key).0 == chosen, "seed {seed}: {conflict:?}");
                }
                kinds.insert(format!("{:?}", conflict.kind).chars().take(11).collect::<String>());
            }
            if into == Side::Branch {
                // After an update, main is the base, and a merge brings it all that the branch has.
                let (batch, conflicts) = shelf.merge([&main, &main, &result], Side::Main, &mut arbitrary.0);
                let merged = applied(&main, &batch);
                assert_eq!(conflicts, [], "seed {seed}");
                let rest = shelf.restore(&merged, &result);
                assert!(rest.iter().all(|operation| operation.id == Some(Id::ATTIC)), "seed {seed}");
            }
        }
    }
    for kind in ["Property", "Place", "DeletedBy(M", "DeletedBy(B", "Cycle", "Type", "LastPage"] {
        assert!(kinds.iter().any(|seen| seen.starts_with(kind)), "no conflict was of the kind {kind}");
    }
}

#[test]
fn after_a_colleagues_edit_a_batch_is_taken_whole_or_refused_whole() {
    let (mut taken, mut refused) = (0, 0);
    for seed in seeds() {
        let (shelf, mut arbitrary, base) = start(seed);
        let (main, branch) = (arbitrary.edited(&base, 40), arbitrary.edited(&base, 40));
        let (merge, _) = shelf.merge([&base, &main, &branch], Side::Main, &mut arbitrary.0);
        for (batch, is_merge) in [(shelf.restore(&main, &base), false), (merge, true)] {
            let raced = arbitrary.edited(&main, 12);
            let mut result = raced.clone();
            let outcome = Edit::new(&mut result, &Limits::default()).run(&batch);
            if let [refusal] = outcome.refusals[..] {
                assert_eq!((refusal.first, refusal.reason()), (0, Reason::ValueChanged), "seed {seed}");
                assert!(result == raced);
                refused += 1;
                continue;
            }
            assert_eq!(outcome.refusals, [], "seed {seed}");
            result.check().unwrap();
            taken += 1;
            for object in raced.objects().filter(|object| object.id != Id::ATTIC) {
                let (was, now) = (main.get(object.id), result.get(object.id));
                assert!(was.is_some() || now.is_some(), "seed {seed}: a new object is lost");
                if is_merge && was.is_some_and(|was| value(was, "name") != value(object, "name")) {
                    assert_eq!(now.map(|now| value(now, "name")), Some(value(object, "name")), "seed {seed}");
                }
            }
        }
    }
    assert!(taken > 20 && refused > 20, "{taken} taken and {refused} refused");
}

#[test]
fn only_what_differs_is_read() {
    let mut builder = Builder::new(Limits::NONE);
    for page in 1..=20 {
        builder.push(Id::new(page, 0), Id::ROOT, vec![Prop::new("type", Value::text("page"))]).unwrap();
        for counter in 1..500 {
            let props = vec![Prop::new("name", Value::text("A layer with a name"))];
            builder.push(Id::new(page, counter), Id::new(page, 0), props).unwrap();
        }
    }
    let (shelf, before) = (Shelf::default(), builder.finish());
    let set = SetOperation { key: "name".into(), value: Value::text("New").into(), ..Default::default() };
    let after = applied(&before, &[Operation::new(Id::new(7, 7), Kind::Set(set))]);
    let (before, after) = (shelf.store(&before, 2_000), shelf.store(&after, 2_000));
    let all: usize = shelf.blobs.borrow().values().map(Bytes::len).sum();

    let changes = history::diff(&shelf, &before, &after).unwrap();
    assert_eq!((changes.total, &changes.list[0].keys[..]), (1, &["name".to_owned()][..]));
    assert!(shelf.bytes_read.take() < all / 40);
    assert_eq!(history::restore(&shelf, &after, &before, &Limits::NONE).unwrap().unwrap().len(), 2);
    assert!(shelf.bytes_read.take() < all / 10);
    let tight = Limits { file_bytes: 100_000, ..Limits::NONE };
    assert_eq!(history::restore(&shelf, &after, &before, &tight).unwrap(), Err(Reason::FileLimit));
}
