//! The `.artel` archive.

use std::io::{Cursor, Read};

use artel_document::{Document, Id};
use artel_formats::{
    ImportError, ImportLimits, Imported,
    archive::{Manifest, PageContent, Reader, Writer},
};
use zip::CompressionMethod;

use crate::{card, imported, writer::zip};

pub fn pack(imported: &Imported) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), imported.assets.iter().map(|asset| asset.hash).collect());
    writer.add_pages(&imported.document).unwrap();
    let state = writer.take_state();
    for asset in Vec::from_iter(imported.assets.iter().filter(|asset| writer.names(asset.hash))) {
        writer.add_asset(asset.hash, &asset.bytes).unwrap();
    }
    writer.finish(Manifest::new("Name".into(), state)).unwrap()
}

/// The document, and the number of assets.
pub fn unpack(archive: Vec<u8>) -> Result<(Document, usize), ImportError> {
    let (mut reader, manifest) = Reader::open(&archive.into(), &ImportLimits::default())?.unwrap();
    let mut pages = Vec::new();
    let mut document = reader.read(&manifest.document, |page| {
        let PageContent::New(page) = page else { panic!("there was no document before") };
        pages.push(page);
        Ok::<_, ImportError>(())
    })?;
    for page in &pages {
        for object in page.descendants(Id::ROOT).filter(|object| object.parent() != Id::ROOT) {
            let insert =
                artel_protocol::InsertEffect { place: Some(object.place()), props: object.owned_props() };
            let kind = Some(artel_protocol::effect::Kind::Insert(insert));
            document
                .apply(&artel_protocol::Effect {
                    partition: object.partition().to_wire(),
                    id: Some(object.id),
                    kind,
                })
                .unwrap();
        }
    }
    manifest.assets.iter().try_for_each(|hash| reader.asset(hash, u64::MAX).map(drop))?;
    Ok((document, manifest.assets.len()))
}

#[test]
fn an_archive_gives_an_equal_document_and_a_changed_one_is_refused() {
    let card = imported(&card::design());
    assert!(unpack(pack(&card)).unwrap() == (card.document.clone(), 1));

    let mut opened = zip::ZipArchive::new(Cursor::new(pack(&card))).unwrap();
    let entries = Vec::from_iter((0..opened.len()).map(|index| {
        let (name, mut bytes) = (opened.name_for_index(index).unwrap().unwrap().into_owned(), Vec::new());
        opened.by_index(index).unwrap().read_to_end(&mut bytes).unwrap();
        (name, bytes)
    }));
    let with = |start: &str, change: &dyn Fn(&[u8]) -> Vec<u8>| {
        let mut entries = entries.clone();
        let entry = entries.iter_mut().find(|(name, _)| name.starts_with(start)).unwrap();
        entry.1 = change(&entry.1);
        unpack(zip(&entries, CompressionMethod::Stored)).map(drop).unwrap_err().to_string()
    };
    let in_manifest = |from: &str, to: &str| {
        with("artel.json", &|text| String::from_utf8_lossy(text).replace(from, to).into())
    };
    assert!(with("assets/", &|_| vec![1]).contains("missing or changed"));
    assert!(
        with("chunks/", &|_| zstd::encode_all(std::io::repeat(0).take(100 << 20), 1).unwrap())
            .contains("it unpacks")
    );
    assert!(in_manifest("\"assets\": [", "\"assets\": [\"../../secret\",").contains("not hex"));
    assert!(in_manifest("\"page\": \"0:2\"", "\"page\": \"0:1\"").contains("for a page twice"));
    assert!(in_manifest("\"version\": 1", "\"version\": 2").contains("version 2"));
}
