//! Generated files have the size asked for, repeat with their seed, and are shaped like real ones.

use std::collections::{BTreeMap, BTreeSet};

use artel_document::{Document, Id, Limits, Object, Reason};
use artel_formats::generate::{GenerateError, Generator, Plan, Shape, compressed_bytes};

const MB: u64 = 1 << 20;

fn plan(bytes: u64, pages: u32, shape: Shape) -> Plan {
    Plan { bytes, pages: Some(pages), shape, seed: 7 }
}

fn pages(plan: Plan) -> Vec<Document> {
    Generator::new(plan, Limits::default()).unwrap().map(Result::unwrap).collect()
}

fn content(page: &Document) -> impl Iterator<Item = Object<'_>> {
    page.descendants(Id::ROOT).filter(|object| object.parent() != Id::ROOT)
}

/// The share of each type, in percent.
fn shares(pages: &[Document]) -> BTreeMap<&str, f64> {
    let (mut shares, total) = (BTreeMap::new(), pages.iter().flat_map(content).count() as f64);
    for object in pages.iter().flat_map(content) {
        *shares.entry(object.kind().unwrap()).or_default() += 100.0 / total;
    }
    shares
}

#[test]
fn a_file_has_the_size_and_the_statistics_of_a_real_one() {
    let pages = pages(plan(3 * MB, 3, Shape::Screens));
    pages.iter().for_each(|page| page.check().unwrap());
    let objects: Vec<Object<'_>> = pages.iter().flat_map(content).collect();
    let stored = pages.iter().map(compressed_bytes).sum::<u64>() as f64;
    let each = stored / objects.len() as f64;
    let raw = pages.iter().map(Document::bytes).sum::<u64>() / objects.len() as u64;
    let depths =
        pages.iter().flat_map(|page| content(page).map(|object| page.ancestry(object.id).count() - 1));
    let mut depths: Vec<usize> = depths.collect();
    depths.sort_unstable();
    let (median, deepest, shares) = (depths[depths.len() / 2], depths[depths.len() - 1], shares(&pages));
    println!("{each:.0} bytes each, {raw} raw; depth {median}, at most {deepest}; {shares:.1?}");

    assert!((0.9..1.1).contains(&(stored / (3 * MB) as f64)), "{stored}");
    assert!((205.0..275.0).contains(&each));
    assert!((5..=7).contains(&median) && deepest >= 10);
    let real = [("frame", 24.5), ("vector", 24.3), ("instance", 12.6), ("text", 12.2), ("component", 8.2)];
    for (kind, share) in real {
        assert!((0.7..1.3).contains(&(shares[kind] / share)), "{kind}");
    }

    let page_of: BTreeMap<Id, Id> = objects.iter().map(|object| (object.id, object.page())).collect();
    assert_eq!(page_of.len(), objects.len(), "no id is used twice");
    assert!(page_of.keys().map(|id| id.session).collect::<BTreeSet<_>>().len() > 20);
    let mut uses = BTreeMap::<Id, usize>::new();
    for object in content(&pages[pages.len() - 1]).filter(|object| object.kind() == Some("instance")) {
        *uses.entry(object.get("component").unwrap().as_str().unwrap().parse().unwrap()).or_default() += 1;
    }
    assert_eq!(uses.keys().map(|component| page_of[component]).collect::<BTreeSet<_>>().len(), pages.len());
    assert!(uses.values().max().unwrap() > &20 && uses.values().filter(|&&uses| uses == 1).count() > 20);
}

#[test]
fn a_design_system_is_mostly_components() {
    let pages = pages(plan(MB, 1, Shape::DesignSystem));
    let in_component =
        |object: &Object<'_>| pages[1].ancestry(object.id).any(|at| at.kind() == Some("component"));
    assert!(content(&pages[1]).filter(in_component).count() > pages[1].len() / 2);
}

#[test]
fn the_seed_decides_everything() {
    let dump = |seed| {
        let pages = pages(Plan { seed, ..plan(MB / 8, 1, Shape::OnePage) });
        pages.iter().flat_map(content).map(|object| object.to_json().unwrap()).collect::<Vec<_>>()
    };
    assert!(dump(1) == dump(1) && dump(1) != dump(2));
}

#[test]
fn plans_and_pages_past_a_limit_are_refused() {
    let plans = [(4096 * MB, 400), (MB, 0), (MB, 100), (1024 * MB, 1), (1024 * MB, 1001)];
    let plans = plans.map(|(bytes, pages)| plan(bytes, pages, Shape::Screens));
    for plan in plans.into_iter().chain([plan(MB, 2, Shape::OnePage)]) {
        assert!(matches!(Generator::new(plan, Limits::default()), Err(GenerateError::Plan(_))), "{plan:?}");
    }
    let limits = Limits { file_bytes: MB, ..Limits::default() };
    let error = Generator::new(plan(MB / 2, 4, Shape::Screens), limits).unwrap().find_map(Result::err);
    assert!(matches!(error, Some(GenerateError::Limit(Reason::FileLimit))));
}
