//! Cookies, origins, headers, proxies and TLS.

use std::io::Read;

use reqwest::{Certificate, Method};
use serde_json::json;

use crate::harness::{Client, PASSWORD, Reply, Server, Socket, text};

const APP: &str = "https://app.example";
const FOREIGN: &str = "https://other.example";

#[tokio::test]
async fn another_site_cannot_write_with_the_cookie_or_open_a_socket() {
    let server = Server::start(&["--allowed-origins", APP]).await;
    let (user, own) = (server.user("Ada").await, server.url());
    let browser = server.browser_of(&user).await;
    let write = async |client: Client| client.post("/files", json!({"name": "N"})).await;
    write(browser.with_header("origin", &own)).await.ok();
    for origin in [FOREIGN, APP, "null", "http://127.0.0.1:1", &format!("{own}.other.example")] {
        write(browser.with_header("origin", origin)).await.fails(403, "foreign-origin");
    }
    write(browser.with_header("sec-fetch-site", "same-site")).await.fails(403, "foreign-origin");
    let with_both = browser.with_header("origin", FOREIGN).with_header("authorization", "Bearer wrong");
    write(with_both).await.fails(401, "unauthenticated");
    let planted = json!({"email": user.email, "password": PASSWORD});
    server
        .nobody()
        .with_header("origin", FOREIGN)
        .post("/auth/sign-in", planted)
        .await
        .fails(403, "foreign-origin");

    for (origin, refusal) in [(own.as_str(), None), (APP, None), (FOREIGN, Some(403)), ("null", Some(403))] {
        assert_eq!(Socket::connect(&browser, Some(origin)).await.err(), refusal, "{origin}");
    }
}

#[tokio::test]
async fn an_allowed_origin_reads_with_a_grant_and_never_with_the_cookie() {
    let server = Server::start(&["--allowed-origins", &format!("https://first.example,{APP}/")]).await;
    let file = server.admin.new_file().await;
    for (origin, allowed) in [(APP, APP), (FOREIGN, "")] {
        let asking = server
            .nobody()
            .with_header("origin", origin)
            .with_header("access-control-request-method", "POST");
        let preflight = Reply::to(asking.request(Method::OPTIONS, &format!("/files/{file}/open"))).await;
        assert!(preflight.header("access-control-allow-headers").contains("authorization"));
        let opened = server.admin.grant(&file, "view").await.with_header("origin", origin).open(&file).await;
        let refused = server.nobody().with_header("origin", origin).get("/me").await;
        for reply in [&preflight, &opened, &refused] {
            assert_eq!(reply.header("access-control-allow-origin"), allowed);
            assert_eq!(
                (reply.header("access-control-allow-credentials"), reply.header("vary")),
                ("", "origin")
            );
        }
        assert_eq!(opened.ok()["user"], json!({"id": "app-user", "name": "Embedded"}));
    }
}

#[tokio::test]
async fn names_stay_text_in_replies_and_never_reach_a_header() {
    let server = Server::start(&[]).await;
    let name = "<img src=x onerror=alert(1)> \"'; --\r\nSet-Cookie: planted=1 $1 %00 😀";
    let user = server.user(name).await;
    let file = user.post("/files", json!({"name": name})).await.id();
    let link = user.link(&file, "comment").await;
    server.guest(&link, name).await.comment(&file, name, &[&user.id]).await.ok();
    let page = Reply::to(user.at_root(Method::GET, &format!("/files/{file}"))).await;
    assert!(!page.body.to_string().contains("onerror"));
    assert!(page.header("content-security-policy").starts_with("default-src 'self';"));

    for (reply, field) in [
        (user.get("/me").await, "/name"),
        (user.get("/files").await, "/items/0/name"),
        (user.open(&file).await, "/user/name"),
        (user.post("/teams", json!({"name": name})).await, "/name"),
        (user.get(&format!("/files/{file}/members")).await, "/items/1/user/name"),
        (user.get(&format!("/files/{file}/threads")).await, "/items/0/comments/0/body"),
    ] {
        assert_eq!(reply.header("content-type"), "application/json");
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
        assert!(!format!("{:?}", reply.headers).contains("planted"));
        assert_eq!(reply.ok().pointer(field).unwrap(), name);
    }
    user.get("/live?queries=threads:a%0A%0Aevent:x").await.fails(400, "malformed");
    user.post("/files", json!({"name": "a\0b"})).await.fails(422, "invalid");
}

#[tokio::test]
async fn behind_a_proxy_links_and_cookies_follow_the_public_url() {
    let public = "https://design.example";
    let server = Server::start(&["--public-url", public]).await;
    assert!(server.sign_in.as_ref().unwrap().starts_with(&format!("{public}/sign-in?code=")));
    let user = server.user("Ada").await;
    let browser = server.browser_of(&user).await.with_header("origin", public);
    let file = browser.new_file().await;
    let link = browser.with_header("host", "other.example").link(&file, "view").await;
    assert!(text(&link["url"]).starts_with(&format!("{public}/link#")));
    assert!(Socket::connect(&browser, Some(public)).await.is_ok());
    let plain = browser.with_header("origin", "http://design.example").with_header("host", "design.example");
    plain.open(&file).await.fails(403, "foreign-origin");

    let reply =
        server.nobody().post("/auth/sign-in", json!({"email": user.email, "password": PASSWORD})).await;
    for attribute in ["HttpOnly", "SameSite=Lax", "Secure"] {
        assert!(reply.header("set-cookie").split("; ").any(|part| part == attribute), "{attribute}");
    }
}

#[tokio::test]
async fn with_a_certificate_it_serves_https() {
    let (folder, made) =
        (tempfile::tempdir().unwrap(), rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let [cert, key] =
        [("cert.pem", made.cert.pem()), ("key.pem", made.signing_key.serialize_pem())].map(|(name, pem)| {
            std::fs::write(folder.path().join(name), pem).unwrap();
            folder.path().join(name).display().to_string()
        });
    let server = Server::start(&["--tls-cert", &cert, "--tls-key", &key]).await;
    let link = server.sign_in.as_ref().unwrap();
    assert!(link.starts_with("https://127.0.0.1:"));
    let https =
        Client::builder().tls_certs_only([Certificate::from_der(made.cert.der()).unwrap()]).build().unwrap();
    assert!(Reply::to(https.get(link)).await.header("set-cookie").contains("; Secure"));
    assert!(https.get(link.replacen("https", "http", 1)).send().await.is_err());
}

#[tokio::test]
async fn paths_outside_the_api_answer_as_they_should() {
    let server = Server::start(&[]).await;
    let get = async |path| Reply::to(server.nobody().at_root(Method::GET, path)).await;
    assert_eq!(get("/healthz").await.ok(), "ok\n");
    assert_eq!(get("/readyz").await.ok(), "ok\n");
    assert!(text(&get("/metrics").await.ok()).contains("artel_http_requests_total{status=\"200\"} 2"));
    get("/api/v1/nothing").await.fails(404, "not-found");
    server.admin.delete("/me").await.fails(405, "wrong-method");
    let missing = get("/assets/missing.js").await;
    assert_eq!((missing.status, missing.header("cache-control")), (404, "no-store"));
    assert_eq!(get("/files/anything").await.body, get("/").await.body);

    let (plain, asking) = (get("/").await, server.nobody().with_header("accept-encoding", "br, gzip"));
    let page = asking.at_root(Method::GET, "/").send().await.unwrap();
    // A build may be given an empty folder for the editor.
    if plain.status == 200 {
        assert_eq!(page.headers()["content-encoding"], "gzip");
        assert!(page.headers().get_all("vary").iter().any(|name| name == "accept-encoding"));
        let unpacked =
            flate2::read::GzDecoder::new(&page.bytes().await.unwrap()[..]).read_to_end(&mut Vec::new());
        assert_eq!(unpacked.unwrap(), text(&plain.body).len());
    }
}
