//! What a socket's client may not send, on a server whose memory is capped. The limits are the defaults
//! wherever a test can reach those.

use artel_bench::{
    Client, Dismissed, Socket,
    operations::{PAGE, create, props, set},
};
use artel_document::{Hash, Id, Prop, Reason};
use artel_protocol::{
    Advice, CreateOperation, Fetch, Hello, Operation, Operations, Place, SetOperation, WIRE_VERSION,
    client_message::Kind, operation, submit::Body,
};
use prost::Message as _;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::harness::{Reply, Server, soon, text};

/// 768 MB of data. The allocator is kept from setting aside more than that at its start.
const CAP: &str = "ulimit -d 786432; export MIMALLOC_ARENA_RESERVE=32MiB";

struct Capped {
    server: Server,
    file: String,
}

impl Capped {
    async fn start(flags: &[&str]) -> Capped {
        let server = Server::start_after(CAP, flags).await;
        Capped { file: server.admin.new_file().await, server }
    }

    async fn client(&self) -> Client {
        soon("a welcome", Client::open(&self.server.light(), &self.file)).await.unwrap()
    }

    async fn upload(&self, content: Vec<u8>) -> Reply {
        self.server.admin.upload(&format!("/files/{}/batches", self.file), content).await
    }

    async fn blob(&self, content: Vec<u8>) -> Body {
        Body::Blob(text(&self.upload(content).await.ok()["hash"]).parse::<Hash>().unwrap().to_bytes())
    }

    /// Sends them as a client does: as a blob if they are large.
    async fn refusal_of(&self, client: &mut Client, list: Vec<Operation>) -> (u32, Reason) {
        let operations = Operations { list };
        match operations.encoded_len() > client.welcome.inline_bytes as usize {
            true => refusal_of(client, self.blob(operations.encode_to_vec()).await).await,
            false => refusal_of(client, Body::Operations(operations)).await,
        }
    }

    async fn still_saves(&self) {
        small_edit(&mut self.client().await).await;
    }
}

async fn small_edit(client: &mut Client) {
    soon("a small edit", client.edit(vec![set(PAGE, "name", &json!("Fine"))])).await.unwrap();
}

/// The first operation that was refused, and why. The same socket must then save a small edit.
async fn refusal_of(client: &mut Client, body: Body) -> (u32, Reason) {
    client.submit_body(body);
    soon("a refusal", client.saved()).await.unwrap();
    let refusal = client.refused.pop().expect("nothing was refused").refusals[0];
    small_edit(client).await;
    (refusal.first, refusal.reason())
}

async fn is_dismissed(socket: &mut Socket, advice: Advice, cause: &str) {
    let error = loop {
        if let Err(error) = soon("a goodbye", socket.receive()).await {
            break error;
        }
    };
    let Dismissed(goodbye) =
        error.downcast().unwrap_or_else(|error| panic!("no goodbye for {cause}: {error}"));
    assert!(goodbye.advice() == advice && goodbye.cause.contains(cause), "{goodbye:?}, not {cause}");
}

fn set_bytes(value: Vec<u8>) -> Operation {
    let set = SetOperation { key: "raw".into(), value: value.into(), ..Default::default() };
    Operation::new(PAGE, operation::Kind::Set(set))
}

fn create_at(id: Id, place: Place, props: Vec<Prop>) -> Operation {
    Operation::new(id, operation::Kind::Create(CreateOperation { place: Some(place), props, fallback: None }))
}

#[tokio::test]
async fn each_limit_of_a_document_refuses_its_operation_by_name() {
    let capped = Capped::start(&[]).await;
    let mut client = capped.client().await;
    let session = client.opened.session;
    let id = |counter| Id::new(session, counter);
    let nested = |levels| [vec![0x91; levels], vec![0]].concat();
    let many = Vec::from_iter((0..=65_536).map(|number| Prop::new(format!("k{number}"), vec![1])));
    let chain = (1..=1_024).map(|n| create(id(n), if n == 1 { PAGE } else { id(n - 1) }, &json!({})));
    let cases = [
        (
            vec![set(PAGE, &"k".repeat(4096), &json!(1)), set(PAGE, &"k".repeat(4097), &json!(1))],
            1,
            Reason::KeyLimit,
        ),
        (vec![set(PAGE, "text", &Value::from("v".repeat(16 << 20)))], 0, Reason::ValueLimit),
        (vec![set_bytes(nested(64)), set_bytes(nested(65))], 1, Reason::NestingLimit),
        (vec![set_bytes(nested(5_000_000))], 0, Reason::NestingLimit),
        (vec![create_at(id(5_000), Place::new(PAGE, "O"), many)], 0, Reason::PropertyLimit),
        (chain.collect(), 1_023, Reason::DepthLimit),
        (vec![create_at(id(5_001), Place::new(PAGE, "O".repeat(16_385)), vec![])], 0, Reason::PositionLimit),
        // An array that claims four billion items.
        (vec![set_bytes(vec![0xdd, 0xff, 0xff, 0xff, 0xff])], 0, Reason::Invalid),
        (vec![Operation::default()], 0, Reason::Invalid),
    ];
    for (operations, index, reason) in cases {
        assert_eq!(capped.refusal_of(&mut client, operations).await, (index, reason));
    }
}

#[tokio::test]
async fn a_batch_that_is_too_large_or_malformed_uses_up_its_number() {
    let capped = Capped::start(&["--max-batch-bytes", "17MB"]).await;
    let mut client = capped.client().await;
    assert!(capped.upload(vec![0; 18 << 20]).await.fails(413, "too-large").contains("one batch"));
    assert_eq!(refusal_of(&mut client, Body::TooLarge(3)).await, (0, Reason::BatchLimit));
    // Decoded, these empty operations would pass the cap.
    let swarm = capped.blob([0x0a, 0].repeat(8_100_000)).await;
    assert_eq!(refusal_of(&mut client, swarm).await, (0, Reason::BatchLimit));
    assert_eq!(refusal_of(&mut client, capped.blob(vec![0xff; 100]).await).await, (0, Reason::Invalid));
    assert_eq!(refusal_of(&mut client, Body::Blob("no hash".into())).await, (0, Reason::Invalid));
}

#[tokio::test]
async fn a_full_file_refuses_growth_and_allows_deleting() {
    let capped = Capped::start(&["--max-file-bytes", "1MB"]).await;
    let mut client = capped.client().await;
    let session = client.opened.session;
    let heavy =
        |counter| vec![create(Id::new(session, counter), PAGE, &json!({"text": "t".repeat(200 << 10)}))];
    for counter in 1..=5 {
        soon("a save", client.edit(heavy(counter))).await.unwrap();
    }
    assert_eq!(capped.refusal_of(&mut client, heavy(6)).await, (0, Reason::FileLimit));
    let delete = Operation::new(Id::new(session, 1), operation::Kind::Delete(Default::default()));
    soon("a save", client.edit([vec![delete], heavy(6)].concat())).await.unwrap();
}

#[tokio::test]
async fn a_full_room_turns_people_away_until_one_leaves() {
    let capped = Capped::start(&["--max-people", "2"]).await;
    let (mut first, second) = (capped.client().await, capped.client().await);
    let Err(error) = Client::open(&capped.server.light(), &capped.file).await else {
        panic!("a third came in")
    };
    assert!(error.to_string().contains("limit of 2 people"), "{error}");
    small_edit(&mut first).await;
    drop(second);
    let light = capped.server.light();
    let mut third =
        crate::harness::eventually("a seat", async || Client::open(&light, &capped.file).await.ok()).await;
    small_edit(&mut third).await;
}

#[tokio::test]
async fn a_socket_that_breaks_the_protocol_is_told_why_and_closed() {
    type Misstep = fn(&mut Client);
    let cases: [(Misstep, &str); 9] = [
        (
            |client| client.socket.send_raw(Message::binary(vec![0; (1 << 20) + 1])),
            "the limit for one is 1048576",
        ),
        (|client| client.socket.send_raw(Message::binary(vec![0; 8 << 20])), "the limit for one is 1048576"),
        (|client| client.socket.send_raw(Message::binary(vec![0xff; 9])), "malformed"),
        (|client| client.socket.send_raw(Message::text("{}")), "must be binary"),
        (|client| client.socket.send(hello(&client.opened.token, WIRE_VERSION)), "a second hello"),
        (|client| client.socket.send(Kind::Fetch(Fetch { after: u64::MAX })), "out of turn"),
        (|client| client.set_presence(props(&json!({"note": "p".repeat(16 << 10)}))), "limit of 16384 bytes"),
        (|client| client.set_presence(vec![Prop::new("cursor", vec![0xc1])]), "cursor is malformed"),
        (skip_a_batch, "batch 2 came where 1 was due"),
    ];
    let capped = Capped::start(&[]).await;
    let mut bystander = capped.client().await;
    for (misstep, cause) in cases {
        let mut client = capped.client().await;
        misstep(&mut client);
        is_dismissed(&mut client.socket, Advice::Stop, cause).await;
        small_edit(&mut bystander).await;
    }
    // A kind of message from a later version is no fault.
    bystander.socket.send_raw(Message::binary(vec![0xfa, 0x07, 0]));
    small_edit(&mut bystander).await;
}

fn skip_a_batch(client: &mut Client) {
    client.sent += 1;
    client.submit(Vec::new());
}

fn hello(token: &str, version: u32) -> Kind {
    Kind::Hello(Hello { version, token: token.into(), mark: None, oldest_unsaved: 1 })
}

#[tokio::test]
async fn the_first_message_must_be_a_hello_of_this_version() {
    let capped = Capped::start(&[]).await;
    let light = capped.server.light();
    let opened = light.open(&capped.file, None).await.unwrap();
    let cases = [
        (hello(&opened.token, WIRE_VERSION + 1), Advice::Upgrade, "protocol version"),
        (hello("not a token", WIRE_VERSION), Advice::Authenticate, "token"),
        (hello(&"t".repeat(100_000), WIRE_VERSION), Advice::Stop, "must be a hello"),
        (Kind::Fetch(Fetch { after: 0 }), Advice::Stop, "must be a hello"),
    ];
    for (first, advice, cause) in cases {
        let mut socket = Socket::connect(&light, &opened).await.unwrap();
        socket.send(first);
        is_dismissed(&mut socket, advice, cause).await;
    }
    capped.still_saves().await;
}

#[tokio::test]
async fn the_operations_of_restores_are_not_for_clients() {
    use operation::Kind::{Erase, Expect, PlaceAttic};

    let capped = Capped::start(&[]).await;
    let mut client = capped.client().await;
    for kind in [Erase(Default::default()), Expect(Default::default()), PlaceAttic(Place::new(Id::ROOT, "O"))]
    {
        let batch = vec![set(PAGE, "name", &json!("Never")), Operation::new(Id::ATTIC, kind)];
        assert_eq!(capped.refusal_of(&mut client, batch).await, (0, Reason::Invalid));
    }
}
