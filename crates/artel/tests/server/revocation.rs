//! Access that ends, ends everywhere within 5 seconds, and for good.

use std::time::Duration;

use artel_meta::Time;
use artel_protocol::{Advice, Reason, Role};
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::harness::{Client, PASSWORD, Server, Socket, code_of, eventually, text};

const PROMISED: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy)]
enum Loss {
    FileRole,
    TeamRole,
    MovedOutOfTeam,
    Trashed,
    LinkWithdrawn,
    LinkExpired,
    GuestRemoved,
    SignedOut,
    PasswordChangedElsewhere,
    PasswordReset,
    KeyDeleted,
    Deactivated,
    NoLongerAdmin,
    GrantWithdrawn,
    IssuersKeyDeleted,
    IssuerRemoved,
    IssuerDeactivated,
}

use Loss::*;

const LOSSES: [Loss; 17] = [
    FileRole,
    TeamRole,
    MovedOutOfTeam,
    Trashed,
    LinkWithdrawn,
    LinkExpired,
    GuestRemoved,
    SignedOut,
    PasswordChangedElsewhere,
    PasswordReset,
    KeyDeleted,
    Deactivated,
    NoLongerAdmin,
    GrantWithdrawn,
    IssuersKeyDeleted,
    IssuerRemoved,
    IssuerDeactivated,
];

/// Gives someone access, takes it away under an open socket and live query, and returns their token.
async fn lose(server: &Server, loss: Loss) -> Value {
    let (admin, user) = (&server.admin, server.user("Leaver").await);
    let (team, project) = admin.new_project().await;
    let file = admin.post("/files", json!({"name": "Secret", "project": project})).await.id();
    let (in_file, in_team, account) =
        (format!("files/{file}"), format!("teams/{team}"), format!("/users/{}", user.id));
    match loss {
        TeamRole | MovedOutOfTeam => admin.give(&in_team, &user.id, "edit").await,
        NoLongerAdmin => drop(admin.patch(&account, json!({"admin": true})).await.ok()),
        _ => admin.give(&in_file, &user.id, "edit").await,
    }
    let expiry = matches!(loss, LinkExpired).then(|| Time::after(Duration::from_secs(10)));
    let link =
        admin.post(&format!("/{in_file}/links"), json!({"role": "edit", "expiresAt": expiry})).await.ok();
    let client: Client = match loss {
        LinkWithdrawn | LinkExpired | GuestRemoved => server.guest(&link, "Guest").await,
        SignedOut | PasswordChangedElsewhere | PasswordReset => server.browser_of(&user).await,
        GrantWithdrawn | IssuersKeyDeleted | IssuerRemoved | IssuerDeactivated => {
            user.grant(&file, "edit").await
        }
        _ => user.client.clone(),
    };
    let opened = client.open(&file).await.ok();
    let (mut socket, _) = Socket::join(&client, &opened).await.unwrap();
    let mut live = client.live(&format!("threads:{file}")).await;

    let done = match loss {
        FileRole | IssuerRemoved | GuestRemoved => {
            let id = if let GuestRemoved = loss { text(&opened["user"]["id"]) } else { user.id.clone() };
            admin.delete(&format!("/{in_file}/members/{id}")).await
        }
        TeamRole => admin.delete(&format!("/{in_team}/members/{}", user.id)).await,
        MovedOutOfTeam => admin.post(&format!("/{in_file}/move"), json!({"project": null})).await,
        Trashed => admin.post(&format!("/{in_file}/trash"), json!({})).await,
        LinkWithdrawn => admin.delete(&format!("/{in_file}/links/{}", text(&link["id"]))).await,
        LinkExpired => {
            tokio::time::sleep(expiry.unwrap().remaining()).await;
            admin.get("/me").await
        }
        SignedOut => client.post("/auth/sign-out", json!({})).await,
        PasswordChangedElsewhere => {
            user.put("/me/password", json!({"current": PASSWORD, "password": "another one"})).await
        }
        PasswordReset => admin.post(&format!("{account}/reset"), json!({})).await,
        KeyDeleted | IssuersKeyDeleted => admin.delete(&format!("{account}/keys/{}", user.key_id)).await,
        Deactivated | IssuerDeactivated => admin.patch(&account, json!({"active": false})).await,
        NoLongerAdmin => admin.patch(&account, json!({"admin": false})).await,
        GrantWithdrawn => user.delete(&format!("/{in_file}/grants/app-user")).await,
    };
    done.ok();
    let ending = async {
        assert_eq!(socket.goodbye().await.advice(), Advice::Authenticate, "{loss:?}");
        while live.next().await.is_some() {}
    };
    tokio::time::timeout(PROMISED, ending)
        .await
        .unwrap_or_else(|_| panic!("{loss:?} was not felt within 5 s"));
    assert!(matches!(client.open(&file).await.status, 401 | 404), "{loss:?}");
    if let LinkWithdrawn | LinkExpired = loss {
        server
            .nobody()
            .post("/auth/link", json!({"code": code_of(&link), "name": "Late"}))
            .await
            .fails(404, "not-found");
    }
    opened
}

async fn assert_void(server: &Server, opened: &Value, what: impl std::fmt::Debug) {
    let goodbye =
        Socket::join(&server.admin, opened).await.err().unwrap_or_else(|| panic!("{what:?} was let in"));
    assert_eq!(goodbye.advice(), Advice::Authenticate, "{what:?}");
    server.admin.blob(opened, &format!("data/{}", "0".repeat(64))).await.fails(403, "bad-signature");
}

#[tokio::test]
async fn each_loss_ends_sockets_and_live_queries_and_outlasts_a_restart() {
    let mut server = Server::start(&[]).await;
    let untouched = server.admin.open(&server.admin.new_file().await).await.ok();
    let mut tokens = Vec::new();
    for losses in LOSSES.chunks(6) {
        tokens.extend(join_all(losses.iter().map(|&loss| lose(&server, loss))).await);
    }
    server.restart().await;
    for (loss, opened) in LOSSES.iter().zip(&tokens) {
        assert_void(&server, opened, loss).await;
    }
    assert!(Socket::join(&server.admin, &untouched).await.is_ok());
}

#[tokio::test]
async fn a_new_role_voids_the_old_token_and_leaves_colleagues_alone() {
    let server = Server::start(&[]).await;
    let (owner, user) = (server.user("Owner").await, server.user("Member").await);
    let file = owner.new_file().await;
    let owners = owner.open(&file).await.ok();
    let (mut colleague, _) = Socket::join(&owner, &owners).await.unwrap();

    owner.give(&format!("files/{file}"), &user.id, "edit").await;
    let mut opened = user.open(&file).await.ok();
    let (mut socket, _) = Socket::join(&user, &opened).await.unwrap();
    for (name, role) in [("view", Role::View), ("edit", Role::Edit)] {
        owner.give(&format!("files/{file}"), &user.id, name).await;
        assert_eq!(socket.goodbye().await.advice(), Advice::Authenticate);
        assert_void(&server, &opened, name).await;

        opened = user.open(&file).await.ok();
        let welcome;
        (socket, welcome) = Socket::join(&user, &opened).await.unwrap();
        assert_eq!(welcome.role(), role);
        socket.send(Socket::naming(1, name)).await;
        let refusal =
            socket.own_entry(&opened).await.unwrap().refusals.first().map(|refusal| refusal.reason());
        assert_eq!(refusal, (role == Role::View).then_some(Reason::ReadOnly));
    }
    colleague.send(Socket::naming(1, "Still here")).await;
    assert!(colleague.own_entry(&owners).await.is_ok());
}

#[tokio::test]
async fn a_token_ends_with_its_time_its_key_and_its_secret() {
    let mut server = Server::start(&["--token-secs", "1"]).await;
    let file = server.admin.new_file().await;
    let brief = server.admin.open(&file).await.ok();
    assert_eq!(brief["expiresIn"], 1);
    eventually("the token to expire", async || Socket::join(&server.admin, &brief).await.err()).await;
    assert_void(&server, &brief, "an expired token").await;

    server.flags.clear();
    server.restart().await;
    let by_old_key = server.admin.open(&file).await.ok();
    server.env = vec![("ARTEL_ADMIN_KEY", "a new key of some length".into())];
    server.restart().await;
    server.admin.get("/me").await.fails(401, "unauthenticated");
    assert_void(&server, &by_old_key, "a replaced key's token").await;

    let by_old_secret = server.admin.with_bearer("a new key of some length").open(&file).await.ok();
    server.env.push(("ARTEL_SECRET", "a new secret of some length".into()));
    server.restart().await;
    assert_void(&server, &by_old_secret, "a replaced secret's token").await;
}

#[tokio::test]
async fn a_token_and_a_signature_cannot_stand_for_each_other() {
    let server = Server::start(&[]).await;
    let mut opened = server.admin.open(&server.admin.new_file().await).await.ok();
    server.admin.with_bearer(&text(&opened["token"])).get("/me").await.fails(401, "unauthenticated");
    (opened["token"], opened["signature"]) = (opened["signature"].clone(), opened["token"].clone());
    assert_void(&server, &opened, "a swapped token").await;
}

#[tokio::test]
async fn a_request_whose_body_is_held_back_does_not_outlive_its_access() {
    let server = Server::start(&[]).await;
    let (admin, file, ann) = (&server.admin, server.admin.new_file().await, server.user("Ann").await);
    admin.give(&format!("files/{file}"), &ann.id, "edit").await;
    let (mut socket, _) = Socket::join(&ann, &ann.open(&file).await.ok()).await.unwrap();
    let membership = format!("/files/{file}/members/{}", ann.id);
    let (release, released) = tokio::sync::oneshot::channel::<()>();
    let body = futures_util::stream::once(async { released.await.map(|()| r#"{"role": "edit"}"#) });
    let request = ann.request(reqwest::Method::PUT, &membership).body(reqwest::Body::wrap_stream(body));
    let removing = async {
        // If the request has not been let in by then, it is refused all the same.
        tokio::time::sleep(Duration::from_millis(300)).await;
        admin.delete(&membership).await.ok();
        socket.goodbye().await;
        let _ = release.send(());
    };
    let (reply, ()) = tokio::join!(request.send(), removing);
    assert!(!reply.unwrap().status().is_success());
    ann.get(&format!("/files/{file}")).await.fails(404, "not-found");
}

#[tokio::test]
async fn a_download_is_cut_off_when_access_ends() {
    let server = Server::start(&[]).await;
    let (admin, file, ann) = (&server.admin, server.admin.new_file().await, server.user("Ann").await);
    // More than the system's buffers hold.
    for _ in 0..8 {
        let create = json!([{"op": "create", "parent": "0:1", "props": {"text": "a".repeat(4 << 20)}}]);
        admin.change(&file, create).await.ok();
    }
    admin.give(&format!("files/{file}"), &ann.id, "view").await;
    let (mut socket, _) = Socket::join(&ann, &ann.open(&file).await.ok()).await.unwrap();
    let download =
        ann.request(reqwest::Method::GET, &format!("/files/{file}/document")).send().await.unwrap();
    admin.delete(&format!("/files/{file}/members/{}", ann.id)).await.ok();
    socket.goodbye().await;
    assert!(download.status().is_success() && download.bytes().await.is_err());
}
