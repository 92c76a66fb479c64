//! An input is a series of socket messages, which are read as a client's and then as a server's.

#![no_main]

use artel_document::{Document, Edit, Id};
use artel_fuzz::{
    LIMITS, assert_sound, document, mutate, parts,
    session::{Session, WATCHER, client},
};
use artel_protocol::{
    ClientMessage, Entry, ServerMessage, Submit, client_message, server_message, submit::Body,
};
use artel_sync::{Client, ClientOutput};
use prost::Message;
use rand::{RngExt, SeedableRng, rngs::SmallRng};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    from_a_client(parts(input).filter_map(|bytes| ClientMessage::decode(bytes).ok()));
    from_a_server(parts(input).filter_map(|bytes| ServerMessage::decode(bytes).ok()));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = SmallRng::seed_from_u64(seed.into());
    let longer = random.random_bool(0.3).then(|| mutate::add_operation(&data[..size], &mut random));
    match longer.filter(|longer| longer.len() <= max_size) {
        Some(longer) => {
            data[..longer.len()].copy_from_slice(&longer);
            longer.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

fn from_a_client(messages: impl Iterator<Item = ClientMessage>) {
    let (mut edited, mut replica, mut session) = (document(), document(), Session::default());
    for message in messages {
        // Every batch runs here, also one that the owner turns away for its number.
        if let Some(client_message::Kind::Submit(Submit { body: Some(Body::Operations(batch)), .. })) =
            &message.kind
        {
            for effect in Edit::new(&mut edited, &LIMITS).with_inverse().run(&batch.list).effects {
                replica.apply(&effect).unwrap();
            }
            edited.check().unwrap();
            assert!(replica == edited, "the effects give another document");
        }
        session.forge(message).check().unwrap();
    }
    assert_sound(&edited);
}

fn from_a_server(messages: impl Iterator<Item = ServerMessage>) {
    let (mut replica, mut idle, mut busy) = (document(), client(WATCHER), client(WATCHER));
    busy.edit(|draft| draft.move_to(Id::new(0, 4), Id::new(0, 6), None, Vec::new()));
    let mut is_tree = true;
    for (now_ms, message) in (0..).step_by(100).zip(messages) {
        for entry in entries(&message) {
            let applied = entry.effects.iter().try_for_each(|effect| replica.apply(effect));
            is_tree &= applied.and_then(|()| replica.check()).is_ok();
        }
        // A client trusts its server for a valid tree, and runs its own edits on that without a check.
        if is_tree {
            receive(&mut busy, message.clone(), now_ms);
        }
        receive(&mut idle, message, now_ms);
    }
}

fn entries(message: &ServerMessage) -> &[Entry] {
    match &message.kind {
        Some(server_message::Kind::Frame(frame)) => &frame.entries,
        Some(server_message::Kind::Backlog(backlog)) => &backlog.entries,
        _ => &[],
    }
}

fn receive(client: &mut Client, message: ServerMessage, now_ms: u64) {
    client.receive(message);
    client.flush(now_ms);
    while let Some(output) = client.poll() {
        match output {
            ClientOutput::LoadCheckpoint(_) => client.checkpoint_loaded(document()),
            ClientOutput::LoadPage { page, checkpoint } => {
                client.page_loaded(page, checkpoint.seq(), Some(Document::default()))
            }
            ClientOutput::Reconnect | ClientOutput::Rejoin | ClientOutput::Goodbye(_) => {
                client.connected(WATCHER, String::new())
            }
            ClientOutput::Upload { session, batch, .. } => client.uploaded(session, batch, None),
            _ => {}
        }
    }
    if client.confirmed().is_some_and(|confirmed| confirmed.document.check().is_ok()) {
        client.view().unwrap().check().unwrap();
    }
}
