//! Every route and socket message, crossed with every kind of caller.

mod callers;

use std::collections::BTreeSet;

use artel_document::{Hash, Value as Packed};
use artel_meta::{Level, TeamRole};
use artel_protocol::{
    Advice, Fetch, Goodbye, Heartbeat, PresenceUpdate, Property, Reason, Refresh, client_message,
    server_message::Kind,
};
use callers::{Caller, Way, World};
use futures_util::{StreamExt, stream};
use reqwest::Method;
use serde_json::Value;

use crate::harness::{CARD_FIG, Server, Socket, text};

#[derive(Clone, Copy)]
enum Need {
    Nothing,
    Credential,
    Account,
    Admin,
    File(Level),
    AccountAndFile(Level),
    Team(TeamRole),
    /// A signature from the open route.
    Signature,
}

use Level::{Comment, Edit, Manage, Share, View};
use Need::{Account, AccountAndFile, Admin, Credential, File, Nothing, Signature, Team};

const NAME: &str = r#"{"name": "N"}"#;
const ROLE: &str = r#"{"role": "view"}"#;
const TEXT: &str = r#"{"body": "B"}"#;

/// A route, its body, what it needs, and the status for those who have that. `{user}`, `{thread}` and
/// `{comment}` are someone else and theirs. Each caller goes down the table in a world of their own,
/// so what destroys comes last.
#[rustfmt::skip]
const ROUTES: &[(&str, &str, Need, u16)] = &[
    ("GET /openapi.json", "", Nothing, 200),
    ("GET /socket", "", Nothing, 400),
    ("POST /auth/sign-in", r#"{"email": "{user}@example.com", "password": "wrong"}"#, Nothing, 401),
    ("POST /auth/invitation", r#"{"code": "wrong"}"#, Nothing, 404),
    ("POST /auth/accept", r#"{"code": "wrong", "password": "long enough"}"#, Nothing, 404),
    ("POST /auth/link", r#"{"code": "wrong"}"#, Nothing, 404),
    ("POST /auth/set-up", r#"{"name": "N", "email": "a@example.com", "password": "long enough"}"#, Admin, 409),
    ("GET /me", "", Credential, 200),
    ("PUT /me/password", "{}", Account, 422),
    ("GET /inbox", "", Credential, 200),
    ("POST /inbox/read", "", Credential, 204),
    ("GET /users", "", Account, 200),
    ("POST /users", r#"{"name": "N", "email": "{file}@example.com"}"#, Admin, 201),
    ("PATCH /users/{user}", NAME, Admin, 200),
    ("POST /users/{user}/invitation", "", Admin, 201),
    ("POST /users/{user}/reset", "", Admin, 201),
    ("GET /users/{user}/keys", "", Admin, 200),
    ("POST /users/{user}/keys", NAME, Admin, 201),
    ("DELETE /users/{user}/keys/{key}", "", Admin, 204),
    ("GET /teams", "", Account, 200),
    ("POST /teams", NAME, Account, 201),
    ("PATCH /teams/{team}", NAME, Team(TeamRole::Admin), 200),
    ("GET /teams/{team}/members", "", Team(TeamRole::View), 200),
    ("PUT /teams/{team}/members/{user}", ROLE, Team(TeamRole::Admin), 204),
    ("DELETE /teams/{team}/members/{user}", "", Team(TeamRole::Admin), 204),
    ("GET /teams/{team}/projects", "", Team(TeamRole::View), 200),
    ("POST /teams/{team}/projects", NAME, Team(TeamRole::Edit), 201),
    ("PATCH /projects/{project}", NAME, Team(TeamRole::Edit), 200),
    ("GET /files", "", Account, 200),
    ("POST /files", NAME, Account, 201),
    ("POST /files", r#"{"name": "N", "project": "{project}"}"#, Team(TeamRole::Edit), 201),
    ("POST /generated-files", r#"{"bytes": 65536}"#, Admin, 201),
    ("POST /imports", "{card.fig}", Account, 201),
    ("POST /imports?project={project}", "{card.fig}", Team(TeamRole::Edit), 201),
    ("POST /generated-files", "{}", Admin, 422),
    ("GET /files/{file}", "", File(View), 200),
    ("PATCH /files/{file}", NAME, File(Share), 200),
    ("GET /files/{file}/document", "", File(View), 200),
    ("GET /files/{file}/export?format=artel", "", File(View), 200),
    ("GET /files/{file}/thumbnail?version=none", "", File(View), 204),
    ("POST /files/{file}/conversions", r#"{"elements": []}"#, File(Edit), 200),
    ("POST /files/{file}/open", "", File(View), 200),
    ("POST /files/{file}/duplicate", "", AccountAndFile(View), 201),
    ("POST /files/{file}/changes", r#"{"operations": []}"#, File(Edit), 200),
    ("POST /files/{file}/batches", "", File(Edit), 201),
    ("GET /files/{file}/blobs/data/{chunk}?signature={signature}", "", Signature, 200),
    ("GET /files/{file}/blobs/data/bundle/{chunk}?signature={signature}", "", Signature, 200),
    ("GET /files/{file}/blobs/assets/{image}?signature={signature}", "", Signature, 200),
    ("GET /files/{file}/blobs/assets/{image}/{edge}?signature={signature}", "", Signature, 200),
    ("GET /files/{file}/blobs/fonts/{font}?signature={signature}", "", Signature, 200),
    ("GET /files/{file}/blobs/signature?signature={signature}", "", Signature, 204),
    ("POST /files/{file}/assets", r#"{"hash": "{image}"}"#, File(Edit), 200),
    ("PUT /files/{file}/assets/{image}", "other bytes", File(Edit), 422),
    ("GET /files/{file}/fonts", "", File(View), 200),
    ("GET /teams/{team}/fonts", "", Team(TeamRole::View), 200),
    ("POST /teams/{team}/fonts", "not a font", Team(TeamRole::Edit), 422),
    ("DELETE /teams/{team}/fonts/{font}", "", Team(TeamRole::Edit), 204),
    ("GET /live?queries=me,inbox", "", Credential, 200),
    ("GET /live?queries=files,teams", "", Account, 200),
    ("GET /live?queries=users", "", Admin, 200),
    ("GET /live?queries=file:{file},threads:{file}", "", File(View), 200),
    ("GET /live?queries=members:{file}", "", File(Comment), 200),
    ("GET /live?queries=history:{file},history:{branch}", "", File(View), 200),
    ("GET /search?q=lake", "", Account, 200),
    ("GET /files/{file}/versions", "", File(View), 200),
    ("POST /files/{file}/versions", NAME, File(Edit), 201),
    ("GET /files/{file}/versions/{version}", "", File(View), 200),
    ("PATCH /files/{file}/versions/{version}", NAME, File(Edit), 200),
    ("POST /files/{file}/versions/{version}/open", "", File(View), 200),
    ("GET /files/{file}/versions/{version}/changes", "", File(View), 200),
    ("POST /files/{file}/versions/{version}/restore", "", File(Edit), 200),
    ("GET /files/{file}/branches", "", File(View), 200),
    ("POST /files/{file}/branches", NAME, File(Edit), 201),
    ("GET /files/{file}/branches/{branch}", "", File(View), 200),
    ("PATCH /files/{file}/branches/{branch}", NAME, File(Edit), 200),
    ("GET /files/{branch}/document", "", File(View), 200),
    ("POST /files/{branch}/changes", r#"{"operations": []}"#, File(Edit), 200),
    ("GET /files/{branch}/update", "", File(View), 200),
    ("POST /files/{branch}/update", "", File(Edit), 200),
    ("GET /files/{branch}/merge", "", File(View), 200),
    ("POST /files/{branch}/merge", "", File(Edit), 200),
    ("DELETE /files/{file}/branches/{branch}", "", File(Share), 204),
    ("GET /files/{file}/members", "", File(Comment), 200),
    ("PUT /files/{file}/members/{user}", ROLE, File(Share), 204),
    ("DELETE /files/{file}/members/{user}", "", File(Share), 204),
    ("GET /files/{file}/links", "", File(Share), 200),
    ("POST /files/{file}/links", ROLE, File(Share), 201),
    ("DELETE /files/{file}/links/{link}", "", File(Share), 204),
    ("POST /files/{file}/grants", r#"{"user": {"id": "u", "name": "N"}, "role": "edit"}"#, File(Share), 201),
    ("DELETE /files/{file}/grants/{user}", "", File(Share), 204),
    ("GET /files/{file}/threads", "", File(View), 200),
    ("POST /files/{file}/threads", r#"{"body": "B", "anchor": {"page": "0:1", "point": {"x": 0, "y": 0}}}"#, File(Comment), 201),
    ("PATCH /files/{file}/threads/{thread}", r#"{"resolved": true}"#, File(Comment), 200),
    ("PATCH /files/{file}/threads/{thread}", r#"{"anchor": {"page": "0:1", "point": {"x": 0, "y": 0}}}"#, File(Share), 200),
    ("POST /files/{file}/threads/{thread}/comments", TEXT, File(Comment), 201),
    ("PUT /files/{file}/threads/{thread}/comments/{comment}", TEXT, File(View), 403),
    ("DELETE /files/{file}/threads/{thread}/comments/{reply}", "", File(Share), 204),
    ("DELETE /files/{file}/threads/{thread}", "", File(Share), 204),
    ("DELETE /projects/{project}", "", Team(TeamRole::Edit), 409),
    ("DELETE /teams/{team}", "", Team(TeamRole::Admin), 409),
    ("POST /files/{file}/move", r#"{"project": null}"#, File(Manage), 200),
    ("POST /files/{file}/restore", "", File(Manage), 200),
    ("POST /files/{file}/trash", "", File(Manage), 200),
    ("DELETE /files/{file}", "", File(Manage), 204),
    ("POST /auth/sign-out", "", Credential, 204),
];

/// A socket message, and the level at which it has its effect.
const MESSAGES: &[(&str, Level)] = &[
    ("hello", View),
    ("submit", Edit),
    ("fetch", View),
    ("presence", View),
    ("heartbeat", View),
    ("refresh", View),
];

/// The status that turns the caller away, if one should. What they may not see is 404, never 403.
fn refusal(need: Need, caller: &Caller) -> Option<u16> {
    let unless = |allowed: bool, status| (!allowed).then_some(status);
    match need {
        Nothing => None,
        Signature => unless(caller.level.is_some(), 403),
        _ if !caller.signed_in => Some(401),
        Credential => None,
        Account => unless(caller.account, 403),
        Admin => unless(caller.admin, 403),
        File(level) => caller.level.map_or(Some(404), |held| unless(held >= level, 403)),
        AccountAndFile(level) => refusal(File(level), caller).or(refusal(Account, caller)),
        Team(role) => {
            refusal(Account, caller).or(caller.team.map_or(Some(404), |held| unless(held >= role, 403)))
        }
    }
}

#[tokio::test]
async fn every_caller_gets_exactly_what_their_access_gives() {
    let server = Server::start(&[]).await;
    assert_tables_are_complete(&server).await;
    let faults = stream::iter(Way::all()).map(|way| cross(&server, way)).buffer_unordered(4).concat().await;
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

async fn assert_tables_are_complete(server: &Server) {
    let shape = |route: &str| {
        let parts = route.split('?').next().unwrap().split('/');
        parts.map(|part| if part.starts_with('{') { "*" } else { part }).collect::<Vec<_>>().join("/")
    };
    let document = server.admin.get("/openapi.json").await.ok();
    let served = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        let path = path.strip_prefix("/api/v1").unwrap();
        methods
            .as_object()
            .unwrap()
            .keys()
            .map(move |method| shape(&format!("{} {path}", method.to_uppercase())))
    });
    assert_eq!(served.collect::<BTreeSet<_>>(), ROUTES.iter().map(|(route, ..)| shape(route)).collect());

    let schema = include_str!("../../../../proto/artel/socket.proto");
    let kinds = schema.split_once("message ClientMessage").unwrap().1.split_once('}').unwrap().0;
    let kinds = kinds.lines().filter_map(|line| line.split_once(" = ")?.0.split_whitespace().last());
    assert_eq!(kinds.collect::<BTreeSet<_>>(), MESSAGES.iter().map(|(name, _)| *name).collect());
}

async fn cross(server: &Server, way: Way) -> Vec<String> {
    let world = World::new(server).await;
    let caller = world.caller(server, way).await;
    let mut faults = Vec::new();

    let watcher = server.admin.open(&world.file).await.ok();
    let (mut watcher, welcome) = Socket::join(&server.admin, &watcher).await.unwrap();
    for &(message, needed) in MESSAGES {
        let outcome = try_message(server, &caller, message, &mut watcher).await;
        let expected = caller.level.map(|held| held >= needed).ok_or(Advice::Authenticate);
        if outcome.clone().map_err(|goodbye| goodbye.advice()) != expected {
            faults.push(format!("{way:?}: {message} gave {outcome:?}, not {expected:?}"));
        }
    }
    let renamed = server.admin.objects(&world.file).await[0]["props"]["name"] == "Renamed";
    if renamed != (caller.level >= Some(Edit)) {
        faults.push(format!("{way:?}: the batch was applied: {renamed}"));
    }

    let chunk = Hash::from_bytes(&welcome.checkpoint.unwrap().partitions[0].index).unwrap();
    let mut ids = world.ids();
    ids.extend([("{chunk}", chunk.to_string()), ("{signature}", text(&caller.opened["signature"]))]);
    let filled =
        |template: &str| ids.iter().fold(template.to_owned(), |text, (name, id)| text.replace(name, id));
    for &(route, body, need, allowed) in ROUTES {
        let (method, path) = route.split_once(' ').unwrap();
        let body = if body == "{card.fig}" { std::fs::read(CARD_FIG).unwrap() } else { filled(body).into() };
        let request = caller.client.request(Method::from_bytes(method.as_bytes()).unwrap(), &filled(path));
        let status = request.body(body).send().await.unwrap().status().as_u16();
        // A key that has ended is an error here, where a cookie that has ended makes a guest.
        let ended_key = route == "POST /auth/link" && caller.has_ended_key;
        let expected = if ended_key { 401 } else { refusal(need, &caller).unwrap_or(allowed) };
        // An owner's file is a draft, which has no team and so no fonts.
        let expected =
            if matches!(way, Way::Owner) && route.contains("blobs/fonts") { 404 } else { expected };
        if status != expected {
            faults.push(format!("{way:?}: {route} gave {status}, not {expected}"));
        }
    }
    faults
}

/// Sends a hello and the message on a new socket, and says whether the message had its effect.
async fn try_message(
    server: &Server,
    caller: &Caller,
    message: &str,
    watcher: &mut Socket,
) -> Result<bool, Goodbye> {
    let (token, opened): (_, &Value) = (text(&caller.opened["token"]), &caller.opened);
    let sent = match message {
        "hello" => None,
        "submit" => Some(Socket::naming(1, "Renamed")),
        "fetch" => Some(client_message::Kind::Fetch(Fetch { after: 0 })),
        "presence" => {
            let props = vec![Property::new("cursor", Packed::text("here"))];
            Some(client_message::Kind::Presence(PresenceUpdate { props }))
        }
        "heartbeat" => Some(client_message::Kind::Heartbeat(Heartbeat {})),
        "refresh" => Some(client_message::Kind::Refresh(Refresh { token: token.clone() })),
        _ => panic!("the table has no way to send {message}"),
    };
    let mut socket = Socket::connect(&server.admin, None).await.unwrap();
    socket.send(Socket::hello(&token)).await;
    let is_short = |message: Kind| match message {
        Kind::Welcome(welcome) => {
            let start = welcome.checkpoint.and_then(|checkpoint| checkpoint.mark).unwrap_or_default();
            Some(start.seq < welcome.head.unwrap_or_default().seq)
        }
        _ => None,
    };
    let welcomed = socket.until(is_short).await;
    if message == "fetch" && matches!(welcomed, Ok(true)) {
        // The first page comes unasked, and a fetch before it would be out of turn.
        socket.until(|message| matches!(message, Kind::Backlog(_)).then_some(())).await?;
    }
    // Someone who was turned away sends it all the same.
    if let Some(sent) = sent {
        socket.send(sent).await;
    }
    welcomed?;
    match message {
        "hello" => Ok(true),
        "submit" => Ok(socket
            .own_entry(opened)
            .await?
            .refusals
            .iter()
            .all(|refusal| refusal.reason() != Reason::ReadOnly)),
        "fetch" => socket.until(|message| matches!(message, Kind::Backlog(_)).then_some(true)).await,
        "presence" => {
            let is_seen =
                |peer: &artel_protocol::Peer| opened["session"] == peer.session && !peer.props.is_empty();
            let seen = |message| matches!(message, Kind::Presence(frame) if frame.peers.iter().any(is_seen));
            watcher.until(|message| seen(message).then_some(true)).await
        }
        _ => {
            if message == "refresh" {
                socket.send(client_message::Kind::Heartbeat(Heartbeat {})).await;
            }
            socket.until(|message| matches!(message, Kind::Heartbeat(_)).then_some(true)).await
        }
    }
}
