//! Races and faults that other multiplayer systems have got wrong, each played out on the real state machines.

use artel_document::{Id, Reason};
use artel_sim::{Action, Event, Setup, World, simulate};
use artel_sync::Broadcast;
use serde_json::{Value, json};

const A: usize = 0;
const B: usize = 1;
const FOREVER: u64 = u64::MAX;

fn start(setup: Setup) -> (World, Id) {
    let mut world = World::new(setup);
    world.settle();
    let page = world.first_page();
    (world, page)
}

fn create(world: &mut World, who: usize, parent: Id, props: Value) -> Id {
    world.edit(who, &[Action::Create { parent, props, index: None }]).unwrap()
}

fn frame(world: &mut World, who: usize, parent: Id, x: i32) -> Id {
    create(world, who, parent, json!({"type": "frame", "x": x, "y": x}))
}

fn set(world: &mut World, who: usize, id: Id, props: Value) {
    world.edit(who, &[Action::Set { id, props }]);
}

fn move_into(id: Id, parent: Id) -> Action {
    Action::Move { id, parent, index: None, props: json!({}) }
}

fn x_of(world: &mut World, who: usize, id: Id) -> Option<f64> {
    world.view(who).get(id)?.get("x")?.as_f64()
}

/// Both edit without knowing of the other, and `first`'s edits arrive first.
fn race(world: &mut World, first: usize, edits: impl FnOnce(&mut World)) {
    world.settle();
    world.go_offline(A, FOREVER);
    world.go_offline(B, FOREVER);
    edits(world);
    world.go_online(first);
    world.settle();
    finish(world);
}

fn finish(world: &mut World) {
    world.heal();
    world.check_converged();
}

#[test]
fn of_two_crossing_moves_the_first_stands_and_neither_frame_vanishes() {
    for first in [A, B] {
        let (mut world, page) = start(Setup::calm(2));
        let frames = [frame(&mut world, A, page, 0), frame(&mut world, A, page, 9)];
        race(&mut world, first, |world| {
            world.edit(A, &[move_into(frames[A], frames[B])]);
            world.edit(B, &[move_into(frames[B], frames[A])]);
        });
        let second = 1 - first;
        assert_eq!(world.saved_file().children(page), [frames[second]]);
        assert_eq!(world.saved_file().children(frames[second]), [frames[first]]);
        assert_eq!(world.refused(second), [(frames[second], Reason::Cycle)]);
    }
}

#[test]
fn a_drag_that_races_a_regroup_does_not_fling_the_shape() {
    for first in [A, B] {
        let (mut world, page) = start(Setup::calm(2));
        let shape = frame(&mut world, A, page, 1000);
        race(&mut world, first, |world| {
            set(world, A, shape, json!({"x": 1020, "y": 1000}));
            let wrapper = frame(world, B, page, 900);
            world.edit(B, &[move_into(shape, wrapper)]);
        });
        assert_eq!(world.saved_file().origin_of(shape), [1000.0, 1000.0]);
    }
}

#[test]
fn a_shape_moved_into_a_group_that_goes_keeps_its_spot() {
    for (first, ungroup) in [(A, true), (A, false), (B, true), (B, false)] {
        let (mut world, page) = start(Setup::calm(2));
        let (group, shape) = (frame(&mut world, A, page, 100), frame(&mut world, A, page, 30));
        let member = frame(&mut world, A, group, 1);
        race(&mut world, first, |world| {
            world.edit(A, &[move_into(shape, group)]);
            let lift = ungroup.then(|| move_into(member, page));
            world.edit(B, &lift.into_iter().chain([Action::Delete { id: group }]).collect::<Vec<_>>());
        });
        let file = world.saved_file();
        assert_eq!((file.get(shape).unwrap().parent(), file.origin_of(shape)), (page, [30.0, 30.0]));
        assert_eq!(file.get(member).is_some(), ungroup);
    }
}

#[test]
fn undoing_a_move_out_of_a_deleted_frame_leaves_the_shape_on_the_page() {
    let (mut world, page) = start(Setup::calm(2));
    let holder = frame(&mut world, A, page, 100);
    let shape = frame(&mut world, A, holder, 5);
    world.edit(A, &[move_into(shape, page)]);
    world.settle();
    world.edit(B, &[Action::Delete { id: holder }]);
    world.settle();
    world.undo(A);
    finish(&mut world);
    assert_eq!(world.saved_file().children(page), [shape]);
    assert_eq!(world.saved_file().origin_of(shape), [105.0, 105.0]);
}

#[test]
fn a_colleagues_object_survives_undoing_its_frame_and_redo_restores_all() {
    let (mut world, page) = start(Setup::calm(2));
    let holder = frame(&mut world, B, page, 100);
    set(&mut world, B, holder, json!({"x": 150, "name": "holder"}));
    world.settle();
    let shape = frame(&mut world, A, holder, 5);
    world.settle();
    let before = world.saved_file().clone();
    for step in [World::undo, World::undo, World::redo, World::redo] {
        step(&mut world, B);
        assert!(world.view(B).get(shape).is_some());
        world.settle();
        assert!(world.view(A).get(shape).is_some());
    }
    finish(&mut world);
    assert!(*world.saved_file() == before);
}

#[test]
fn undo_leaves_a_colleagues_later_value() {
    let (mut world, page) = start(Setup::calm(2));
    let shape = frame(&mut world, A, page, 1);
    race(&mut world, A, |world| {
        set(world, A, shape, json!({"x": 2}));
        set(world, B, shape, json!({"x": 3}));
    });
    for (who, undone) in [(A, 3.0), (B, 2.0)] {
        world.undo(who);
        world.settle();
        assert_eq!(x_of(&mut world, 1 - who, shape), Some(undone));
        world.redo(who);
        world.settle();
        assert_eq!(x_of(&mut world, 1 - who, shape), Some(3.0));
    }
}

#[test]
fn a_change_undone_on_a_slow_link_does_not_come_back() {
    let (mut world, page) = start(Setup::calm(1));
    let shape = frame(&mut world, A, page, 1);
    world.settle();
    world.delay(A, world.now() + 500);
    set(&mut world, A, shape, json!({"x": 2}));
    assert_eq!(x_of(&mut world, A, shape), Some(2.0));
    world.undo(A);
    for _ in 0..200 {
        assert_eq!(x_of(&mut world, A, shape), Some(1.0));
        world.make_moves(1);
        world.pass_time(10);
    }
    assert_eq!(world.client(A).unsaved(), 0);
}

#[test]
fn any_undos_followed_by_as_many_redos_change_nothing() {
    for seed in 0..40 {
        let setup = Setup::from_seed(seed);
        let calm = Setup::calm(2);
        let mut world = World::new(Setup { seed, pace: setup.pace, client: setup.client, ..calm });
        (0..200).for_each(|_| world.step());
        world.settle();
        // A new edit empties the redo stack, so that spare redos find nothing.
        let page = world.saved_file().visible_pages().next().unwrap().id;
        frame(&mut world, A, page, 0);
        world.settle();
        let before = world.saved_file().clone();
        for step in [World::undo, World::redo] {
            for _ in 0..1 + seed % 12 {
                step(&mut world, A);
                world.make_moves(seed as usize % 20);
            }
        }
        finish(&mut world);
        assert!(*world.saved_file() == before, "seed {seed}");
    }
}

#[test]
fn a_batch_whose_acknowledgement_was_lost_is_applied_once() {
    let (mut world, page) = start(Setup::calm(2));
    world.go_offline(A, FOREVER);
    let theirs = frame(&mut world, B, page, 2);
    world.settle();
    let ours = frame(&mut world, A, page, 1);
    world.go_online(A);
    while world.saved_file().get(ours).is_none() {
        world.make_moves(1);
    }
    assert_eq!(world.client(A).unsaved(), 1);
    world.go_offline(A, 0);
    finish(&mut world);
    assert_eq!(world.view(A).children(page), [theirs, ours]);
    assert_eq!(world.tally.of(Event::PositionTaken), 1);
}

#[test]
fn someone_who_reconnects_is_shown_once_even_after_the_old_socket_times_out() {
    let (mut world, _) = start(Setup::calm(2));
    world.set_presence(A, &json!({"selection": ["1:1"]}));
    world.settle();
    world.lose_link_silently(A, world.now() + 20_000);
    for elapsed in [0, 30_000] {
        world.pass_time(elapsed);
        world.settle();
        world.check_converged();
        assert_eq!(world.client(B).presence.others().iter().count(), 1);
    }
}

#[test]
fn a_paste_past_the_size_limit_is_refused_whole_and_deleting_makes_room() {
    let mut setup = Setup::calm(1);
    setup.owner.limits.file_bytes = 1_000;
    let (mut world, page) = start(setup);
    let paste =
        vec![Action::Create { parent: page, props: json!({"type": "frame", "x": 0}), index: None }; 15];
    world.edit(A, &paste);
    world.settle();
    world.edit(A, &paste);
    world.settle();
    assert_eq!(
        world.refused(A).iter().map(|(_, reason)| *reason).collect::<Vec<_>>(),
        [Reason::FileLimit; 15]
    );
    let deletes: Vec<_> = world.view(A).children(page).iter().map(|&id| Action::Delete { id }).collect();
    world.edit(A, &deletes);
    world.edit(A, &paste);
    finish(&mut world);
    assert_eq!((world.saved_file().children(page).len(), world.refused(A).len()), (15, 15));
}

#[test]
fn a_deleted_component_stays_for_its_instances_and_undo_brings_it_back() {
    let (mut world, page) = start(Setup::calm(2));
    let component = create(&mut world, A, page, json!({"type": "component", "x": 4}));
    race(&mut world, A, |world| {
        world.edit(A, &[Action::Delete { id: component }]);
        create(world, B, page, json!({"type": "instance", "component": component.to_string()}));
    });
    assert_eq!(world.saved_file().children(Id::ATTIC), [component]);
    world.undo(A);
    finish(&mut world);
    assert_eq!(world.saved_file().get(component).unwrap().parent(), page);
}

#[test]
fn failing_storage_is_shown_and_nothing_is_called_saved_until_it_recovers() {
    for (broadcast, seen_meanwhile) in [(Broadcast::Saved, false), (Broadcast::Early, true)] {
        let mut setup = Setup::calm(2);
        setup.owner.broadcast = broadcast;
        let (mut world, page) = start(setup);
        world.set_storage_failure_rate(1.0);
        let shape = frame(&mut world, A, page, 1);
        for _ in 0..20 {
            world.make_moves(100);
            world.pass_time(300);
        }
        assert!(world.client(A).is_storage_failing() && world.client(A).unsaved() == 1);
        assert_eq!(world.view(B).get(shape).is_some(), seen_meanwhile);
        finish(&mut world);
        assert!(!world.client(A).is_storage_failing() && world.saved_file().get(shape).is_some());
    }
}

#[test]
fn an_old_owner_may_wake_at_any_step_of_a_takeover() {
    for broadcast in [Broadcast::Saved, Broadcast::Early] {
        for (before, between) in (0..8).flat_map(|before| (0..30).map(move |between| (before, between))) {
            let mut setup = Setup { seed: between as u64, ..Setup::calm(2) };
            setup.owner.broadcast = broadcast;
            let (mut world, page) = start(setup);
            let ours = frame(&mut world, A, page, 1);
            world.make_moves(before);
            world.replace_owner(FOREVER);
            let theirs = frame(&mut world, B, page, 2);
            world.make_moves(between);
            finish(&mut world);
            assert!([ours, theirs].iter().all(|&id| world.saved_file().get(id).is_some()));
        }
    }
}

/// B has reopened the file, and has loaded only the first of its two pages.
fn with_an_absent_page() -> (World, [Id; 2], [Id; 2]) {
    let (mut world, first) = start(Setup::calm(2));
    let second = create(&mut world, A, Id::ROOT, json!({"type": "page"}));
    let shapes = [frame(&mut world, A, second, 1), frame(&mut world, A, second, 2)];
    world.settle();
    world.shut_owner_down();
    world.settle();
    world.reopen(B, false);
    world.settle();
    assert!(world.view(B).is_absent(second) && world.view(B).get(shapes[0]).is_none());
    (world, [first, second], shapes)
}

#[test]
fn a_move_to_an_absent_page_lands_at_its_index_and_can_be_undone() {
    let (mut world, [first, second], [back, front]) = with_an_absent_page();
    let id = frame(&mut world, B, first, 7);
    world.edit(B, &[Action::Move { id, parent: second, index: Some(1), props: json!({}) }]);
    world.settle();
    assert_eq!(world.saved_file().children(second), [back, id, front]);
    world.undo(B);
    finish(&mut world);
    assert_eq!(world.saved_file().children(first), [id]);
}

#[test]
fn deleting_an_absent_page_takes_its_content_and_undo_brings_it_back_whenever_it_comes() {
    for moves in 0..25 {
        let (mut world, [first, second], shapes) = with_an_absent_page();
        world.edit(B, &[Action::Delete { id: second }]);
        world.make_moves(moves);
        world.undo(B);
        world.settle();
        assert_eq!(world.saved_file().children(second), shapes);
        world.redo(B);
        finish(&mut world);
        assert_eq!((world.saved_file().len(), world.saved_file().children(Id::ROOT)), (1, &[first][..]));
    }
}

#[test]
fn an_edit_to_an_object_that_has_gone_to_an_absent_page_can_be_undone() {
    let (mut world, [first, second], _) = with_an_absent_page();
    let id = frame(&mut world, B, first, 7);
    race(&mut world, A, |world| {
        world.edit(A, &[move_into(id, second)]);
        set(world, B, id, json!({"name": "late"}));
    });
    assert!(world.saved_file().get(id).unwrap().get("name").is_some());
    world.undo(B);
    finish(&mut world);
    assert!(world.saved_file().get(id).unwrap().get("name").is_none());
}

#[test]
fn a_seed_replays_exactly() {
    for seed in 0..3 {
        let (first, second) = (simulate(seed, 200, true), simulate(seed, 200, true));
        assert!(first.trace.len() > 200 && first.trace == second.trace);
        assert_eq!(first.tally, simulate(seed, 200, false).tally);
    }
}

#[test]
fn some_seeds_pass() {
    let saved: u64 = (0..20).map(|seed| simulate(seed, 500, false).tally.of(Event::SavedBatch)).sum();
    assert!(saved > 500);
}

/// Its restore has creates that pass the limit for a batch's effects.
#[test]
fn a_restore_that_the_owner_would_cut_short_is_not_sent() {
    assert!(simulate(10_417, 500, false).tally.of(Event::SavedBatch) > 0);
}

#[test]
fn a_crowds_changes_are_written_once_a_tick() {
    let writes_in_a_second = |crowd| {
        let mut setup = Setup::calm(5);
        (setup.owner.crowd, setup.owner.broadcast) = (crowd, Broadcast::Saved);
        let (mut world, page) = start(setup);
        let shape = frame(&mut world, A, page, 0);
        world.settle();
        let mut saved = Vec::new();
        for step in 1..=100 {
            set(&mut world, step % 5, shape, json!({"x": step}));
            world.pass_time(10);
            while world.make_moves(100) > 0 {}
            saved.push(world.saved_file().origin_of(shape));
        }
        finish(&mut world);
        saved.dedup();
        saved.len()
    };
    assert_eq!(writes_in_a_second(5), 100);
    assert_eq!(writes_in_a_second(4), 20);
}
