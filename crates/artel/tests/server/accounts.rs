//! First run, invitations, passwords and keys.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;

use crate::harness::{Client, PASSWORD, Reply, Server, code_of, text};

async fn follow(server: &Server, link: &str) -> Reply {
    Reply::to(server.nobody().at_root(Method::GET, &link[link.find("/sign-in").unwrap()..])).await
}

async fn sign_in(client: &Client, email: &str, password: &str) -> Reply {
    client.post("/auth/sign-in", json!({"email": email, "password": password})).await
}

#[tokio::test]
async fn the_printed_link_signs_in_until_the_first_account_is_set_up() {
    let mut server = Server::start(&[]).await;
    let old_link = server.sign_in.clone().unwrap();
    let other_browser = server.admin.with_cookie_of(&follow(&server, &old_link).await);
    server.restart().await;
    assert_eq!(follow(&server, &old_link).await.header("set-cookie"), "");

    let link = server.sign_in.clone().unwrap();
    let reply = follow(&server, &link).await;
    assert_eq!((reply.status, reply.header("location")), (303, "/"));
    let browser = server.admin.with_cookie_of(&reply);
    let me = browser.get("/me").await.ok();
    assert_eq!((&me["admin"], &me["pending"]), (&json!(true), &json!(true)));
    let imported = server.admin.new_file().await;
    assert_eq!(other_browser.get("/files").await.items()[0]["id"], imported);

    let set_up = json!({"name": "Ada", "email": "ada@example.com", "password": PASSWORD});
    assert_eq!(browser.post("/auth/set-up", set_up.clone()).await.ok()["pending"], false);
    browser.post("/auth/set-up", set_up).await.fails(409, "set-up-done");
    other_browser.get("/me").await.fails(401, "unauthenticated");
    assert_eq!(follow(&server, &link).await.header("set-cookie"), "");

    // Nor does a reset bring the link back.
    server.admin.post(&format!("/users/{}/reset", text(&me["id"])), json!({})).await.ok();
    server.restart().await;
    assert_eq!(server.sign_in, None);
}

#[tokio::test]
async fn an_address_in_another_case_or_with_spaces_is_the_same_account() {
    let server = Server::start(&[]).await;
    let create = async |email| server.admin.post("/users", json!({"name": "Ada", "email": email})).await;
    let id = create(" Ädä@Example.COM\t").await.id();
    create("äDÄ@example.com ").await.fails(409, "email-taken");
    for email in
        ["", "ada", "a@b@c", "a b@example.com", "a@example.com\r\nBcc: b@example.com", "<a>@example.com"]
    {
        assert!(create(email).await.fails(422, "invalid").contains("email"));
    }
    let other = server.user("Bo").await;
    let taken =
        server.admin.patch(&format!("/users/{}", other.id), json!({"email": "ÄDÄ@example.com"})).await;
    taken.fails(409, "email-taken");

    let invitation = server.admin.post(&format!("/users/{id}/invitation"), json!({})).await.ok();
    server
        .nobody()
        .post("/auth/accept", json!({"code": code_of(&invitation), "password": PASSWORD}))
        .await
        .ok();
    assert_eq!(sign_in(&server.nobody(), "  ÄDÄ@EXAMPLE.com ", PASSWORD).await.id(), id);
    assert_eq!(other.get("/users?email=+ÄdÄ@example.COM").await.items()[0]["id"], id);
    assert_eq!(other.get("/users").await.items().len(), 1);
}

#[tokio::test]
async fn an_invitation_works_once_and_only_as_an_invitation() {
    let server = Server::start(&[]).await;
    let (user, nobody) = (server.user("Ada").await, server.nobody());
    let invite = async || server.admin.post(&format!("/users/{}/invitation", user.id), json!({})).await;
    let accept =
        async |code: &str| nobody.post("/auth/accept", json!({"code": code, "password": PASSWORD})).await;
    let (replaced, code) = (code_of(&invite().await.ok()), code_of(&invite().await.ok()));
    accept(&replaced).await.fails(404, "not-found");
    nobody.with_bearer(&code).get("/me").await.fails(401, "unauthenticated");
    nobody
        .with_header("cookie", &format!("artel_session={code}"))
        .get("/me")
        .await
        .fails(401, "unauthenticated");
    assert_eq!(nobody.post("/auth/invitation", json!({"code": code})).await.ok()["email"], user.email);
    nobody.post("/auth/accept", json!({"code": code, "password": "short"})).await.fails(422, "invalid");

    let racers = join_all([accept(&code), accept(&code), accept(&code)]).await;
    assert_eq!(racers.iter().filter(|reply| reply.status == 200).count(), 1);
    invite().await.fails(409, "has-password");
}

#[tokio::test]
async fn passwords_change_and_accounts_are_suspended() {
    let server = Server::start(&[]).await;
    let (user, nobody) = (server.user("Ada").await, server.nobody());
    let (browser, account) = (server.browser_of(&user).await, format!("/users/{}", user.id));
    browser
        .put("/me/password", json!({"current": "wrong", "password": "new password"}))
        .await
        .fails(422, "wrong-password");
    browser.put("/me/password", json!({"current": PASSWORD, "password": "new password"})).await.ok();
    browser.get("/me").await.ok();
    sign_in(&nobody, &user.email, PASSWORD).await.fails(401, "wrong-password");

    browser.patch(&account, json!({"admin": true})).await.fails(403, "forbidden");
    browser.patch(&account, json!({"email": "boss@example.com"})).await.fails(403, "forbidden");
    assert_eq!(browser.patch(&account, json!({"name": " Ada L "})).await.ok()["name"], "Ada L");

    server.admin.patch(&account, json!({"active": false})).await.ok();
    sign_in(&nobody, &user.email, "new password").await.fails(401, "wrong-password");
    server.admin.patch(&account, json!({"active": true, "admin": true})).await.ok();
    browser.get("/me").await.fails(401, "unauthenticated");
    sign_in(&nobody, &user.email, "new password").await.ok();
    user.patch(&account, json!({"active": false})).await.fails(409, "own-account");
}

#[tokio::test]
async fn guessing_is_throttled_also_when_the_guesses_race() {
    let server = Server::start(&[]).await;
    let (user, other, nobody) = (server.user("Ada").await, server.user("Bo").await, server.nobody());
    server.browser_of(&user).await;
    server.browser_of(&other).await;
    let guesses = join_all((0..14).map(|_| sign_in(&nobody, &user.email, "a guess"))).await;
    assert_eq!(guesses.iter().filter(|reply| reply.status == 401).count(), 10);

    let reply = sign_in(&nobody, &user.email.to_uppercase(), PASSWORD).await;
    assert!(reply.header("retry-after").parse::<u32>().unwrap() <= 300);
    reply.fails(429, "throttled");
    sign_in(&nobody, &other.email, PASSWORD).await.ok();
}

#[tokio::test]
async fn no_secret_is_stored_as_it_is() {
    let mut server = Server::start(&[]).await;
    let user = server.user("Ada").await;
    server.browser_of(&user).await;
    let key = text(&user.post(&format!("/users/{}/keys", user.id), json!({"name": "CI"})).await.ok()["key"]);
    let cookie =
        sign_in(&server.nobody(), &user.email, PASSWORD).await.header("set-cookie")[14..62].to_owned();
    assert!(!user.get(&format!("/users/{}/keys", user.id)).await.ok().to_string().contains(&key));
    server.kill().await;

    let files =
        ["meta.sqlite", "meta.sqlite-wal"].map(|name| std::fs::read(server.data().join(name)).unwrap());
    let stored = String::from_utf8_lossy(&files.concat()).into_owned();
    assert!(stored.contains("$argon2id$"));
    for secret in [PASSWORD, &key, &cookie, server.sign_in.as_ref().unwrap().split_once('=').unwrap().1] {
        assert!(!stored.contains(secret));
    }
}
