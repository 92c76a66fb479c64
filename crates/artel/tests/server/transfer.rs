//! Taking work out and bringing it in: archives, pictures, thumbnails, and many files at once.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{CARD_FIG, Server, artel, eventually, soon, text};

const SVG: &str =
    r#"<svg xmlns="http://www.w3.org/2000/svg" width="8" height="6"><rect width="4" height="3"/></svg>"#;

async fn download(server: &Server, path: &str) -> Vec<u8> {
    let response = server.admin.request(Method::GET, path).send().await.unwrap();
    assert!(response.status().is_success(), "{path}: {}", response.text().await.unwrap());
    response.bytes().await.unwrap().into()
}

async fn card(server: &Server) -> String {
    server.admin.upload("/imports", fs::read(CARD_FIG).unwrap()).await.id()
}

fn size_of_png(png: &[u8]) -> (u32, u32) {
    image::load_from_memory(png).unwrap().into_rgba8().dimensions()
}

#[tokio::test]
async fn an_archive_carries_a_file_with_its_images_versions_and_comments() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, card(&server).await);
    let before = admin.objects(&file).await;
    admin.post(&format!("/files/{file}/versions"), json!({"name": "First"})).await.ok();
    let edits = json!([{"op": "delete", "id": "2:1"}, {"op": "create", "parent": "0:1", "props": {"own": [1.5, null]}}]);
    admin.change(&file, edits).await.ok();
    admin.comment(&file, "Bluer, please", &[]).await.ok();

    let archive =
        download(&server, &format!("/files/{file}/export?format=artel&versions=true&comments=true")).await;
    let copy = admin.upload("/imports", archive.clone()).await.id();
    assert_eq!(admin.objects(&copy).await, admin.objects(&file).await);
    assert_eq!(admin.get(&format!("/files/{copy}")).await.ok()["name"], "Travel card");
    let picture = async |id: &str| download(&server, &format!("/files/{id}/export?format=svg")).await;
    assert_eq!(picture(&copy).await, picture(&file).await);
    assert!(String::from_utf8(picture(&copy).await).unwrap().contains("data:image/png"));
    let threads = admin.get(&format!("/files/{copy}/threads")).await.items();
    assert_eq!(threads[0]["comments"][0]["body"], "Bluer, please");

    let json = download(&server, &format!("/files/{file}/document")).await;
    assert!(json.split(|&byte| byte == b'\n').count() > before.len());
    assert_eq!(admin.objects(&admin.upload("/imports", json).await.id()).await, admin.objects(&file).await);

    let versions = admin.get(&format!("/files/{copy}/versions")).await.items();
    let first = text(&versions.iter().find(|version| version["name"] == "First").unwrap()["id"]);
    admin.post(&format!("/files/{copy}/versions/{first}/restore"), json!({})).await.ok();
    let ids = |objects: Vec<Value>| Vec::from_iter(objects.iter().map(|object| text(&object["id"])));
    assert_eq!(ids(admin.objects(&copy).await), ids(before));

    let (files, mut damaged) = (admin.get("/files").await.items().len(), archive);
    damaged[200] ^= 1;
    admin.upload("/imports", damaged).await.fails(422, "unreadable-file");
    assert_eq!(admin.get("/files").await.items().len(), files);
}

#[tokio::test]
async fn a_page_or_a_selection_becomes_a_picture_with_components_from_other_pages() {
    let server = Server::start(&[]).await;
    let (admin, file) = (&server.admin, card(&server).await);
    let export = format!("/files/{file}/export?format");
    let svg = String::from_utf8(download(&server, &format!("{export}=svg&page=0:1")).await).unwrap();
    assert!(svg.contains(">Book now<") && !svg.contains(">Button<"));
    assert_eq!(
        size_of_png(&download(&server, &format!("{export}=png&objects=1:6&scale=2")).await),
        (280, 80)
    );
    admin.get(&format!("{export}=png&page=9:9")).await.fails(404, "not-found");
    assert_eq!(admin.get(&format!("{export}=png&scale=0")).await.status, 400);

    admin.patch(&format!("/files/{file}"), json!({"name": "a\"; b=\r\n../é"})).await.ok();
    let response = admin.request(Method::GET, &format!("{export}=svg")).send().await.unwrap();
    assert_eq!(
        response.headers()["content-disposition"],
        "attachment; filename=\"a__ b_______.svg\"; filename*=UTF-8''a%22%3B%20b%3D%5F%5F%2E%2E%5F%C3%A9.svg"
    );
}

#[tokio::test]
async fn files_and_versions_get_thumbnails() {
    let server = Server::start(&[]).await;
    let file = card(&server).await;
    let version = server.admin.post(&format!("/files/{file}/versions"), json!({"name": "First"})).await.id();
    for path in [format!("/files/{file}/thumbnail"), format!("/files/{file}/thumbnail?version={version}")] {
        let png = eventually("a thumbnail", async || {
            Some(download(&server, &path).await).filter(|png| !png.is_empty())
        });
        assert_eq!(size_of_png(&png.await).1, 300);
    }
}

#[tokio::test]
async fn svg_becomes_objects_to_paste() {
    let server = Server::start(&[]).await;
    let file = server.admin.new_file().await;
    let reply = server.admin.upload(&format!("/files/{file}/conversions"), SVG).await.ok();
    let types = reply["objects"].as_array().unwrap().iter().map(|object| text(&object["props"]["type"]));
    assert_eq!(Vec::from_iter(types), ["page", "frame", "rectangle"]);
}

#[tokio::test]
async fn a_folder_is_imported_past_a_bad_file_and_a_file_exported_again() {
    let server = Server::start(&[]).await;
    let folder = server.folder.path();
    fs::create_dir_all(folder.join("work/inner")).unwrap();
    for (name, content) in [("a.SVG", SVG), ("b.svg", "<svg"), ("inner/c.svg", SVG), ("notes.txt", "")] {
        fs::write(folder.join("work").join(name), content).unwrap();
    }
    let run = async |arguments: &[&str]| {
        let mut command = artel(folder);
        command.arg(arguments[0]).arg("--data").arg(server.data()).args(&arguments[1..]);
        soon("the command", command.output()).await.unwrap()
    };
    let output = run(&["import", "work", "--json"]).await;
    let (lines, complaints) =
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(!output.status.success() && complaints.contains("b.svg: the file is truncated"), "{complaints}");
    let imported: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(imported.len(), 2);

    let id = text(&imported[0]["id"]);
    assert!(run(&["export", &id, "--output", "out.PNG", "--scale", "3"]).await.status.success());
    assert!(!run(&["export", "nothing", "--output", "out.PNG"]).await.status.success());
    assert_eq!(size_of_png(&fs::read(folder.join("out.PNG")).unwrap()), (24, 18));
}

#[tokio::test]
async fn versions_that_share_pages_count_once_and_an_image_may_be_named_inside_a_text() {
    let server = Server::start(&["--max-unpacked-bytes", "1MB"]).await;
    let (admin, file) = (&server.admin, server.admin.new_file().await);
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(2, 2).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let hash = artel_document::Hash::of(png.get_ref());
    let upload = admin.request(Method::PUT, &format!("/files/{file}/assets/{hash}")).body(png.into_inner());
    assert!(upload.send().await.unwrap().status().is_success());
    let props = json!({"src": format!("asset:{hash}"), "text": "large ".repeat(50_000)});
    admin.change(&file, json!([{"op": "create", "parent": "0:1", "props": props}])).await.ok();
    for number in 0..6 {
        admin
            .change(&file, json!([{"op": "set", "id": "0:1", "props": {"name": number.to_string()}}]))
            .await
            .ok();
        admin.post(&format!("/files/{file}/versions"), json!({"name": "Step"})).await.ok();
    }
    let archive = download(&server, &format!("/files/{file}/export?format=artel&versions=true")).await;
    let copy = admin.upload("/imports", archive).await.id();
    let reused = admin.post(&format!("/files/{copy}/assets"), json!({"hash": hash.to_string()})).await.ok();
    assert_eq!(reused["asset"]["width"], 2);
    let mut expected = admin.objects(&file).await;
    expected[0]["props"]["name"] = "0".into();
    let oldest = admin.get(&format!("/files/{copy}/versions")).await.items().pop().unwrap();
    crate::history::restore(admin, &copy, &text(&oldest["id"])).await;
    assert_eq!(admin.objects(&copy).await, expected);
}
