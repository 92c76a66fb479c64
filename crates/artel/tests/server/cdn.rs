//! Blobs through real nginx, with the configuration that we ship.

use std::{fs, net::TcpListener, path::Path, process::Stdio};

use artel_document::Hash;
use reqwest::{Certificate, Method};
use serde_json::Value;
use tokio::process::{Child, Command};

use crate::{
    harness::{Client, Reply, Server, Socket, eventually, text},
    media::{mp4, png, put},
};

/// `ARTEL_NGINX` names the program, and makes its absence a failure.
fn nginx_program() -> Option<String> {
    let installed = |program: &&str| std::process::Command::new(program).arg("-v").output().is_ok();
    std::env::var("ARTEL_NGINX")
        .ok()
        .or(["nginx", "/usr/sbin/nginx"].into_iter().find(installed).map(String::from))
}

/// One process, with all its files in `folder`. The client trusts its certificate.
fn start_nginx(program: &str, folder: &Path, listen: &str, upstream: &str) -> (Child, reqwest::Client) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    fs::write(folder.join("chain.pem"), made.cert.pem()).unwrap();
    fs::write(folder.join("key.pem"), made.signing_key.serialize_pem()).unwrap();
    let mut site = include_str!("../../../../deploy/nginx.conf").to_owned();
    for (shipped, ours) in [
        ("listen 443", format!("listen {listen}").as_str()),
        ("127.0.0.1:7400", upstream),
        ("/etc/ssl/artel/", ""),
        ("/var/cache/nginx/artel", "cache"),
    ] {
        assert!(site.contains(shipped));
        site = site.replace(shipped, ours);
    }
    let scratch =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {kind};"));
    let main = "daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}";
    fs::write(
        folder.join("nginx.conf"),
        format!("{main} http {{ access_log off; {} {site} }}", scratch.concat()),
    )
    .unwrap();
    let mut command = Command::new(program);
    command
        .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
        .arg(folder)
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let client = Client::builder().tls_certs_only([Certificate::from_der(made.cert.der()).unwrap()]);
    (command.spawn().unwrap(), client.build().unwrap())
}

fn url(opened: &Value, blob: &str, signed: &Value) -> String {
    format!("{}/{blob}?signature={}", text(&opened["blobs"]), text(&signed["signature"]))
}

#[tokio::test]
async fn nginx_shares_its_cache_between_people_and_checks_each_signature() {
    let Some(program) = nginx_program() else {
        return eprintln!("nginx is not installed, so it was not tested");
    };
    // Held until nginx starts, so that nothing else is given the port.
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let listen = port.local_addr().unwrap().to_string();
    let mut server = Server::start(&["--cdn-url", &format!("https://{listen}"), "--token-secs", "1"]).await;
    let (ada, bo, cy) = (server.user("Ada").await, server.user("Bo").await, server.user("Cy").await);
    let file = ada.new_file().await;
    let expired = ada.open(&file).await.ok();
    server.flags.truncate(2);
    server.restart().await;
    drop(port);
    let folder = tempfile::tempdir().unwrap();
    let (_nginx, https) = start_nginx(&program, folder.path(), &listen, &server.url().replace("http://", ""));
    eventually("nginx to start", async || https.get(format!("https://{listen}/readyz")).send().await.ok())
        .await;
    let get = async |url: String| Reply::to(https.get(url).header("origin", server.url())).await;

    ada.give(&format!("files/{file}"), &bo.id, "view").await;
    let (first, second) = (ada.open(&file).await.ok(), bo.open(&file).await.ok());
    let foreign = cy.open(&cy.new_file().await).await.ok();
    let (_, welcome) = Socket::join(&ada, &first).await.unwrap();
    let index = Hash::from_bytes(&welcome.checkpoint.unwrap().partitions[0].index).unwrap();
    let (image, video) = (png(300, 200), mp4(100_000));
    let [asset, film] = [&image, &video].map(|bytes| format!("assets/{}", Hash::of(bytes)));
    get(url(&first, &asset, &first)).await.fails(404, "not-found");
    put(&ada, &file, &image).await.ok();
    put(&ada, &file, &video).await.ok();
    eventually("a signature to expire", async || {
        (get(url(&first, "signature", &expired)).await.status == 403).then_some(())
    })
    .await;

    for blob in [format!("data/{index}"), asset.clone(), format!("{asset}/128"), film.clone()] {
        let (missed, hit) = (get(url(&first, &blob, &first)).await, get(url(&second, &blob, &second)).await);
        assert_eq!((missed.header("x-cache"), hit.header("x-cache")), ("MISS", "HIT"), "{blob}");
        assert_eq!(hit.header("access-control-allow-origin"), "*");
        assert_eq!(missed.ok(), hit.ok());
        let roundabout = format!("..%2F..%2F{file}/blobs/{blob}");
        let unsigned = format!("{}/{blob}", text(&first["blobs"]));
        for refused in [
            url(&first, &blob, &expired),
            url(&first, &blob, &foreign),
            url(&foreign, &roundabout, &foreign),
            unsigned,
        ] {
            let reply = get(refused).await;
            assert_eq!(reply.header("access-control-allow-origin"), "*");
            assert!(matches!(reply.status, 400 | 403 | 404) && reply.body["code"].is_string(), "{reply:?}");
        }
        get(url(&first, &blob, &expired)).await.fails(403, "bad-signature");
    }
    let part = https.get(url(&second, &film, &second)).header("range", "bytes=50-99").send().await.unwrap();
    assert_eq!((part.status().as_u16(), part.headers()["x-cache"].as_bytes()), (206, &b"HIT"[..]));
    assert_eq!(part.bytes().await.unwrap(), video[50..100]);

    ada.delete(&format!("/files/{file}/members/{}", bo.id)).await.ok();
    eventually("the revoke", async || (get(url(&second, &asset, &second)).await.status == 403).then_some(()))
        .await;
    assert_eq!(get(url(&first, &asset, &first)).await.header("x-cache"), "HIT");
    assert_eq!(get(format!("https://{listen}/metrics")).await.status, 403);

    let page = Reply::to(ada.at_root(Method::GET, "/")).await;
    assert!(
        page.header("content-security-policy")
            .contains(&format!("connect-src 'self' blob: data: https://{listen};"))
    );
}
