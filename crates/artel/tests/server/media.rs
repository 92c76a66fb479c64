//! Images, video and fonts.

use std::io::Cursor;

use artel_document::Hash;
use image::{GenericImageView, ImageFormat, Rgb, RgbImage};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{CARD_FIG, Client, Reply, Server, text};

const FONT: &[u8] = include_bytes!("../../../formats/fonts/InterVariable-Italic.ttf.zst");

pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, height, Rgb([16, 32, 255])).write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Only its start is that of a video.
pub fn mp4(length: usize) -> Vec<u8> {
    b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom"
        .iter()
        .copied()
        .chain((0..).map(|n: u32| (n % 251) as u8))
        .take(length)
        .collect()
}

/// Only its header is that of a font.
pub fn woff2() -> Vec<u8> {
    [&b"wOF2\0\x01\0\0\0\0\0\x30"[..], &[0; 36]].concat()
}

pub async fn put(client: &Client, file: &str, bytes: &[u8]) -> Reply {
    let path = format!("/files/{file}/assets/{}", Hash::of(bytes));
    Reply::to(client.request(Method::PUT, &path).body(bytes.to_vec())).await
}

async fn reuse(client: &Client, file: &str, hash: Hash) -> Value {
    client.post(&format!("/files/{file}/assets"), json!({"hash": hash.to_string()})).await.ok()["asset"]
        .take()
}

async fn bytes_of(client: &Client, opened: &Value, blob: &str) -> Vec<u8> {
    let path = format!("{}/{blob}?signature={}", text(&opened["blobs"]), text(&opened["signature"]));
    let response = client.at_root(Method::GET, &path).send().await.unwrap();
    response.error_for_status().unwrap().bytes().await.unwrap().into()
}

#[tokio::test]
async fn an_image_is_described_and_served_in_several_sizes() {
    let server = Server::start(&[]).await;
    let (admin, file, original) = (&server.admin, server.admin.new_file().await, png(600, 150));
    let (opened, hash) = (admin.open(&file).await.ok(), Hash::of(&original));
    let early = admin.blob(&opened, &format!("assets/{hash}/128")).await;
    assert_eq!((early.status, early.header("cache-control")), (404, "no-store"));

    let described = json!({
        "hash": hash.to_string(), "type": "image/png", "bytes": original.len(),
        "width": 600, "height": 150, "color": "#1020ffff",
    });
    assert_eq!(put(admin, &file, &original).await.ok(), described);
    assert_eq!(put(admin, &file, &original).await.ok(), described);
    for (edge, size) in [(128, (128, 32)), (512, (512, 128))] {
        let copy = bytes_of(admin, &opened, &format!("assets/{hash}/{edge}")).await;
        assert_eq!(image::load_from_memory(&copy).unwrap().dimensions(), size);
    }
    for blob in [format!("assets/{hash}"), format!("assets/{hash}/2048")] {
        assert_eq!(bytes_of(admin, &opened, &blob).await, original);
    }
    admin.blob(&opened, &format!("assets/{hash}/129")).await.fails(400, "malformed");

    // A size is made once: it is served without another look at the original.
    std::fs::write(server.data().join(format!("blobs/{file}/assets/{hash}")), "damaged").unwrap();
    assert_eq!(admin.blob(&opened, &format!("assets/{hash}/128")).await.header("content-type"), "image/jpeg");
    assert_eq!(reuse(admin, &file, hash).await, Value::Null);
}

#[tokio::test]
async fn what_is_not_a_sound_image_of_a_fair_size_is_refused() {
    let server = Server::start(&["--max-image-bytes", "64KB"]).await;
    let (admin, file, sound) = (&server.admin, server.admin.new_file().await, png(40, 40));
    let svg = br#"<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>"#;
    for bytes in [&svg[..], b"<!doctype html><script></script>", b"", &woff2()] {
        assert!(put(admin, &file, bytes).await.fails(422, "unreadable-file").contains("not a PNG"));
    }
    assert!(
        put(admin, &file, &sound[..sound.len() / 2]).await.fails(422, "unreadable-file").contains("damaged")
    );
    assert!(put(admin, &file, &mp4(65 << 10)).await.fails(413, "too-large").contains("65536 bytes"));
    let misnamed = admin.request(Method::PUT, &format!("/files/{file}/assets/{}", Hash::of(b"other")));
    Reply::to(misnamed.body(sound.clone())).await.fails(422, "invalid");

    // Their pixels are not there to decode, so only the header can have been read.
    let mut wide_png = sound.clone();
    wide_png[16..24].copy_from_slice(&[0, 0, 0xff, 0xff, 0, 0, 0xff, 0xff]);
    for bomb in [&wide_png[..], b"GIF89a\xff\xff\xff\xff\0\0\0;\0\0\0\0\0\0\0\0"] {
        let detail = put(admin, &file, bomb).await.fails(413, "too-large");
        assert!(detail.contains("65535 by 65535") && detail.contains("100000000 pixels"), "{detail}");
    }
    assert!(!server.data().join(format!("blobs/{file}/assets")).exists());
    put(admin, &file, &sound).await.ok();
}

#[tokio::test]
async fn an_upload_is_skipped_only_for_those_who_could_see_the_image_anyway() {
    let server = Server::start(&[]).await;
    let (ada, bo, image) = (server.user("Ada").await, server.user("Bo").await, png(8, 8));
    let ((team, project), (_, other_project)) = (ada.new_project().await, ada.new_project().await);
    let file_in = async |project| ada.post("/files", json!({"name": "N", "project": project})).await.id();
    let (source, target, elsewhere) =
        (file_in(&project).await, file_in(&project).await, file_in(&other_project).await);
    let (described, hash) = (put(&ada, &source, &image).await.ok(), Hash::of(&image));

    ada.give(&format!("files/{target}"), &bo.id, "edit").await;
    let (guest, embedded) =
        (server.guest(&ada.link(&target, "edit").await, "Guest").await, ada.grant(&target, "edit").await);
    for (client, file) in
        [(&bo.client, &target), (&guest, &target), (&embedded, &target), (&ada.client, &elsewhere)]
    {
        assert_eq!(reuse(client, file, hash).await, Value::Null);
    }
    ada.give(&format!("teams/{team}"), &bo.id, "view").await;
    assert_eq!(reuse(&bo, &target, hash).await, described);
    assert_eq!(reuse(&guest, &target, hash).await, described);
    assert_eq!(bytes_of(&guest, &guest.open(&target).await.ok(), &format!("assets/{hash}")).await, image);

    let imported =
        ada.upload(&format!("/imports?project={project}"), std::fs::read(CARD_FIG).unwrap()).await.id();
    let photo = json!(ada.objects(&imported).await)
        .to_string()
        .split('"')
        .find_map(|word| word.parse().ok())
        .unwrap();
    assert_eq!(reuse(&bo, &target, photo).await["type"], "image/png");
    ada.blob(&ada.open(&imported).await.ok(), &format!("assets/{photo}/128")).await.ok();
}

#[tokio::test]
async fn a_video_is_served_in_ranges() {
    let server = Server::start(&[]).await;
    let (admin, file, video) = (&server.admin, server.admin.new_file().await, mp4(1_500_000));
    let described = put(admin, &file, &video).await.ok();
    assert_eq!((&described["type"], &described["width"]), (&json!("video/mp4"), &Value::Null));
    let (opened, blob) = (admin.open(&file).await.ok(), format!("assets/{}", Hash::of(&video)));
    for (range, part) in [
        ("0-0", 0..1),
        ("100-1200000", 100..1_200_001),
        ("1499990-", 1_499_990..1_500_000),
        ("-10", 1_499_990..1_500_000),
        ("5-18446744073709551615", 5..1_500_000),
    ] {
        let asking = admin.with_header("range", &format!("bytes={range}"));
        let reply = asking.blob(&opened, &blob).await;
        assert_eq!((reply.status, reply.header("content-type")), (206, "video/mp4"));
        assert_eq!(reply.header("content-range"), format!("bytes {}-{}/1500000", part.start, part.end - 1));
        assert!(bytes_of(&asking, &opened, &blob).await == video[part]);
    }
    for (range, status) in [("1500000-", 416), ("-0", 416), ("9-1", 200), ("0-1,5-6", 200), ("x", 200)] {
        assert_eq!(
            admin.with_header("range", &format!("bytes={range}")).blob(&opened, &blob).await.status,
            status
        );
    }
    admin.blob(&opened, &format!("{blob}/128")).await.fails(422, "unreadable-file");
}

#[tokio::test]
async fn a_teams_fonts_reach_those_who_open_its_files() {
    let server = Server::start(&[]).await;
    let (ada, ttf) = (server.user("Ada").await, zstd::decode_all(FONT).unwrap());
    let (team, project) = ada.new_project().await;
    let (fonts, file) = (
        format!("/teams/{team}/fonts"),
        ada.post("/files", json!({"name": "N", "project": project})).await.id(),
    );
    let font = ada.upload(&fonts, ttf.clone()).await.ok();
    assert_eq!(
        font,
        json!({"hash": Hash::of(&ttf).to_string(), "family": "Inter Variable", "weight": 400, "italic": true})
    );
    assert!(ada.upload(&fonts, woff2()).await.fails(422, "invalid").contains("family"));
    for bytes in [png(1, 1), ttf[..ttf.len() / 2].into(), woff2()[..46].into()] {
        ada.upload(&format!("{fonts}?family=Bad"), bytes).await.fails(422, "unreadable-file");
    }
    assert_eq!(ada.upload(&format!("{fonts}?family=Own&weight=700"), woff2()).await.ok()["weight"], 700);

    let guest = server.guest(&ada.link(&file, "view").await, "Guest").await;
    let (opened, blob) = (guest.open(&file).await.ok(), format!("fonts/{}", Hash::of(&ttf)));
    assert!(guest.get(&format!("/files/{file}/fonts")).await.items().contains(&font));
    assert_eq!(guest.blob(&opened, &blob).await.header("content-type"), "font/ttf");
    assert!(bytes_of(&guest, &opened, &blob).await == ttf);
    ada.blob(&ada.open(&ada.new_file().await).await.ok(), &blob).await.fails(404, "not-found");
    ada.delete(&format!("/teams/{team}/{blob}")).await.ok();
    guest.blob(&opened, &blob).await.fails(404, "not-found");
}
