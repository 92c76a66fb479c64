//! A batch does on the pages that it is said to need just what it does on the whole file.

use super::*;

fn check_on_needed_pages(whole: &mut Document, batch: &[Operation]) {
    let mut part = whole.clone();
    let pages = whole.children(Id::ROOT).to_vec();
    pages.iter().for_each(|&page| _ = part.unload(page));
    let needed = part.pages_needed(batch, |id| whole.get(id)?.partition().page());

    let mut part = whole.clone();
    pages.iter().filter(|page| !needed.contains(page)).for_each(|&page| _ = part.unload(page));
    let [on_part, on_whole] =
        [&mut part, whole].map(|document| Edit::new(document, &Limits::NONE).run(batch));
    assert_eq!((&on_part.effects, on_part.refusals), (&on_whole.effects, on_whole.refusals), "{batch:?}");
    let mut touched =
        on_part.effects.iter().filter_map(|effect| Partition::from_wire(effect.partition).page());
    assert_eq!(touched.find(|page| pages.contains(page) && !needed.contains(page)), None, "{batch:?}");
}

#[test]
fn any_batch_needs_no_other_pages() {
    for seed in 0..60 {
        let mut arbitrary = Arbitrary(ChaCha8Rng::seed_from_u64(seed));
        let mut document = Builder::new(Limits::NONE).finish();
        for _ in 0..100 {
            let mut batch: Vec<_> = (0..3).map(|_| arbitrary.operation()).collect();
            let place = Some(Place::new(Id::ROOT, "O"));
            let props = vec![Prop::new("type", Value::text("page"))];
            let page = Kind::Create(CreateOperation { place, props, fallback: None });
            if arbitrary.0.random_bool(0.2) {
                batch[0] = Operation::new(arbitrary.id(), page);
            }
            check_on_needed_pages(&mut document, &batch);
        }
    }
}

#[test]
fn a_create_that_falls_back_on_an_attic_which_the_batch_has_emptied_needs_the_first_page() {
    let mut document = Builder::new(Limits::NONE).finish();
    let (frame, child) = (Id::new(1, 1), Id::new(1, 2));
    let create = |id, parent| {
        let fallback = Some(Fallback { page: Some(Id::ATTIC), x: 0.0, y: 0.0 });
        let create = CreateOperation { place: Some(Place::new(parent, "O")), props: Vec::new(), fallback };
        Operation::new(id, Kind::Create(create))
    };
    check_on_needed_pages(&mut document, &[create(frame, Id::ATTIC)]);
    let delete = Operation::new(frame, Kind::Delete(DeleteOperation::default()));
    check_on_needed_pages(&mut document, &[delete, create(child, frame)]);
    assert_eq!(document.get(child).unwrap().parent(), Id::new(0, 1));
}
