//! An input is the chunks of a checkpoint, each after one byte that names its partition. Each is
//! also read as a partition's index.

#![no_main]

use artel_document::{Document, Id, Index, Partition, chunk};
use artel_fuzz::{assert_sound, parts};
use bytes::Bytes;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for index in parts(input).filter_map(|bytes| Index::decode(Bytes::copy_from_slice(bytes)).ok()) {
        assert!(index.ids.iter().all(|run| index.contains(*run.start()) && index.contains(*run.end())));
    }
    let mut document = Document::default();
    let loaded = parts(input).filter_map(<[u8]>::split_first).try_for_each(|(&code, bytes)| {
        let partition = match code {
            0 => Partition::Pages,
            _ => Partition::Content { page: Id::new(0, (code >> 1).into()), shared: code & 1 == 1 },
        };
        chunk::decode(&mut document, partition, Bytes::copy_from_slice(bytes))
    });
    if loaded.and_then(|()| document.check()).is_ok() {
        assert_sound(&document);
    }
});
