//! Tells what an uploaded image, video or font is, and makes smaller copies of images.
//! Nothing here touches a disk or a network. All of it is computation on untrusted bytes.

mod font;
mod picture;

pub use font::{Face, read_font};
pub use picture::{Description, describe, shrink};

/// How much of a file's start `media_type` needs.
pub const HEAD_BYTES: usize = 512;

/// The message is written for the person who sent the file.
#[derive(Debug, thiserror::Error)]
pub enum MediaError {
    #[error("this is not {0}")]
    Foreign(&'static str),
    #[error("the file is damaged: {0}")]
    Damaged(String),
    #[error("the image is too large: {width} by {height} passes the limit of {limit} pixels")]
    TooManyPixels { width: u32, height: u32, limit: u64 },
    #[error("the image is too large: a side passes the limit of {limit} pixels")]
    TooLong { limit: u32 },
}

/// The type that a file's first bytes show. It is never one in which a browser would run scripts.
pub fn media_type(head: &[u8]) -> Option<&'static str> {
    let sniffed = infer::get(head).map(|kind| kind.mime_type());
    match (head.get(..4), sniffed) {
        (_, Some(kind @ ("image/png" | "image/jpeg" | "image/gif" | "image/webp"))) => Some(kind),
        (_, Some(kind @ ("video/mp4" | "video/webm"))) => Some(kind),
        (Some(b"\0\x01\0\0"), _) => Some("font/ttf"),
        (Some(b"OTTO"), _) => Some("font/otf"),
        (Some(b"wOFF"), _) => Some("font/woff"),
        (Some(b"wOF2"), _) => Some("font/woff2"),
        _ => None,
    }
}
