//! Writes the first inputs of each target to `corpus/`.

use std::{convert::Infallible, path::Path};

use artel_document::{Hash, Partition, Prop, Value, encode_partitions};
use artel_fuzz::{SEPARATOR, card, chunks, document, mutate, parts, session::Session, writer};
use artel_protocol::{
    Backlog, ClientMessage, Fetch, Heartbeat, Hello, Mark, PresenceUpdate, Submit, client_message::Kind,
    server_message, submit::Body,
};
use prost::Message;
use rand::{SeedableRng, rngs::SmallRng};

fn main() {
    let card = card::design();
    for input in [
        card.zipped(),
        card.bare(),
        card.message(),
        [writer::schema().to_bytes(), card.message()].join(SEPARATOR),
    ] {
        write("fig", &input);
    }

    let imported = artel_formats::import(card.zipped().into(), &Default::default()).unwrap();
    for (document, target_bytes) in [(document(), 60), (document(), 1000), (imported.document, 1000)] {
        let named = chunks(&document, target_bytes).into_iter().map(|(partition, bytes)| match partition {
            Partition::Pages => [&[0], &bytes[..]].concat(),
            Partition::Content { page, shared } => {
                [&[(page.counter as u8) << 1 | u8::from(shared)], &bytes[..]].concat()
            }
        });
        write("chunk", &Vec::from_iter(named).join(SEPARATOR));
    }

    let Ok(_) = encode_partitions(&document(), 60, |_, blob| {
        write("chunk", &blob);
        Ok::<_, Infallible>(())
    });

    let others = [
        Kind::Presence(PresenceUpdate { props: vec![Prop::new("cursor", Value::number(1.5))] }),
        Kind::Heartbeat(Heartbeat {}),
        Kind::Fetch(Fetch { after: 0 }),
        Kind::Hello(Hello { mark: Some(Mark { lock: 1, seq: 1 }), oldest_unsaved: 9, ..Hello::default() }),
        Kind::Submit(Submit { batch: 9, confirmed: 1, body: Some(Body::Blob(Hash::of(b"").to_bytes())) }),
    ];
    let others = others.map(|kind| ClientMessage { kind: Some(kind) }.encode_to_vec()).join(SEPARATOR);
    for seed in 0..20 {
        let mut random = SmallRng::seed_from_u64(seed);
        let batches = (0..seed).fold(Vec::new(), |input, _| mutate::add_operation(&input, &mut random));
        let sent = [&batches[..], &others].join(SEPARATOR);
        // What an honest server says to these is the seed for the other direction.
        let mut session = Session::default();
        for bytes in parts(&sent) {
            session.forge(ClientMessage::decode(bytes).unwrap());
        }
        session.heard.push(
            server_message::Kind::Backlog(Backlog { entries: vec![Default::default()], gone: false })
                .to_bytes(),
        );
        write("message", &sent);
        write("message", &session.heard.join(SEPARATOR));
    }
}

fn write(target: &str, input: &[u8]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(Hash::of(input).to_string()), input).unwrap();
}
