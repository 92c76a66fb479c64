//! Images and video. An image's size is checked from its header, before any pixel is decoded.

use std::io::Cursor;

use fast_image_resize::{PixelType, Resizer, images::Image};
use image::{
    DynamicImage, GenericImageView, ImageDecoder, ImageEncoder, ImageFormat, ImageReader, Limits, RgbaImage,
    codecs::{jpeg::JpegEncoder, png::PngEncoder},
    metadata::Orientation,
};

use crate::{MediaError, media_type};

const JPEG_QUALITY: u8 = 88;
/// The average colour is taken on a grid with this many points a side.
const SAMPLES: u64 = 64;
/// JPEG's own limit. Resizing needs memory for each column and row, whatever the number of pixels.
const LONGEST_SIDE: u32 = 65_535;
/// For what a decoder holds beside the pixels, such as a compressed colour profile.
const DECODER_BYTES: u64 = 64 << 20;

#[derive(Debug, PartialEq, Eq)]
pub struct Description {
    pub media_type: &'static str,
    /// Width and height as it is shown, after any rotation that it asks for. `None` for video.
    pub size: Option<(u32, u32)>,
    /// The average, as RGBA. `None` for video.
    pub color: Option<[u8; 4]>,
}

fn damaged(cause: impl ToString) -> MediaError {
    MediaError::Damaged(cause.to_string())
}

fn open(bytes: &[u8], pixel_limit: u64) -> Result<impl ImageDecoder, MediaError> {
    let format = media_type(bytes).and_then(ImageFormat::from_mime_type);
    let format =
        format.ok_or(MediaError::Foreign("a PNG, JPEG, GIF or WebP image, or an MP4 or WebM video"))?;
    let size = imagesize::blob_size(bytes).map_err(damaged)?;
    let [width, height] = [size.width, size.height].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    let pixels = admit((width, height), pixel_limit)?;

    // The budget follows the declared size, so that a frame larger than its header cannot pass it.
    let mut limits = Limits::default();
    limits.max_alloc = Some(DECODER_BYTES + 8 * pixels);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(damaged)?;
    admit(decoder.dimensions(), pixel_limit).map(|_| decoder)
}

fn admit((width, height): (u32, u32), limit: u64) -> Result<u64, MediaError> {
    match u64::from(width) * u64::from(height) {
        0 => Err(damaged("the image has no pixels")),
        pixels if pixels > limit => Err(MediaError::TooManyPixels { width, height, limit }),
        _ if width.max(height) > LONGEST_SIDE => Err(MediaError::TooLong { limit: LONGEST_SIDE }),
        pixels => Ok(pixels),
    }
}

/// Decodes an image, or the first frame of an animated one. Of a video, only the type is checked.
pub fn describe(bytes: &[u8], pixel_limit: u64) -> Result<Description, MediaError> {
    let media_type = media_type(bytes).unwrap_or_default();
    if media_type.starts_with("video/") {
        return Ok(Description { media_type, size: None, color: None });
    }
    let mut decoder = open(bytes, pixel_limit)?;
    let (width, height) = decoder.dimensions();
    let size = match decoder.orientation().unwrap_or(Orientation::NoTransforms) {
        Orientation::Rotate90
        | Orientation::Rotate270
        | Orientation::Rotate90FlipH
        | Orientation::Rotate270FlipH => (height, width),
        _ => (width, height),
    };
    let image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    Ok(Description { media_type, size: Some(size), color: Some(average(&image)) })
}

/// Weighted by alpha, since the colour of a transparent pixel is not seen.
fn average(image: &DynamicImage) -> [u8; 4] {
    let along = |side: u32| (0..SAMPLES).map(move |n| ((2 * n + 1) * u64::from(side) / (2 * SAMPLES)) as u32);
    let mut sums = [0; 4];
    for (x, y) in along(image.height()).flat_map(|y| along(image.width()).map(move |x| (x, y))) {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u64::from);
        sums = [sums[0] + red * alpha, sums[1] + green * alpha, sums[2] + blue * alpha, sums[3] + alpha];
    }
    let [red, green, blue, _] = sums.map(|sum| (sum / sums[3].max(1)) as u8);
    [red, green, blue, (sums[3] / (SAMPLES * SAMPLES)) as u8]
}

/// An upright copy whose longer side is `edge`: a JPEG, or a PNG if it is not opaque.
/// `None` if the image is no larger than that.
pub fn shrink(bytes: &[u8], edge: u32, pixel_limit: u64) -> Result<Option<Vec<u8>>, MediaError> {
    if media_type(bytes).is_some_and(|kind| kind.starts_with("video/")) {
        return Err(MediaError::Foreign("an image"));
    }
    let mut decoder = open(bytes, pixel_limit)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) <= edge {
        return Ok(None);
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    // The copy is RGB, so a profile for grey or CMYK would be wrong for it.
    let profile = decoder.icc_profile().ok().flatten().filter(|profile| profile.get(16..20) == Some(b"RGB "));
    let pixels = DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8().into_raw();
    let source = Image::from_vec_u8(width, height, pixels, PixelType::U8x4).map_err(damaged)?;

    let scale = f64::from(edge) / f64::from(width.max(height));
    let [width, height] = [width, height].map(|side| ((f64::from(side) * scale).round() as u32).max(1));
    let mut target = Image::new(width, height, PixelType::U8x4);
    Resizer::new().resize(&source, &mut target, None).map_err(damaged)?;
    drop(source);

    let opaque = target.buffer().chunks_exact(4).all(|pixel| pixel[3] == u8::MAX);
    let copy = RgbaImage::from_raw(width, height, target.into_vec())
        .ok_or_else(|| damaged("it cannot be resized"))?;
    let (mut copy, mut encoded) = (DynamicImage::from(copy), Vec::new());
    copy.apply_orientation(orientation);
    match opaque {
        true => encode(
            &copy.into_rgb8().into(),
            profile,
            JpegEncoder::new_with_quality(&mut encoded, JPEG_QUALITY),
        )?,
        false => encode(&copy, profile, PngEncoder::new(&mut encoded))?,
    }
    Ok(Some(encoded))
}

fn encode(
    image: &DynamicImage,
    profile: Option<Vec<u8>>,
    mut encoder: impl ImageEncoder,
) -> Result<(), MediaError> {
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile).map_err(damaged)?;
    }
    image.write_with_encoder(encoder).map_err(damaged)
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    const LIMIT: u64 = 1_000_000;

    /// Red on the left, and transparent green on the right.
    fn halves(format: ImageFormat) -> Vec<u8> {
        let image =
            RgbaImage::from_fn(64, 32, |x, _| Rgba(if x < 32 { [255, 0, 0, 255] } else { [0, 255, 0, 0] }));
        let mut bytes = Cursor::new(Vec::new());
        DynamicImage::from(image).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn a_transparent_colour_shows_neither_in_the_average_nor_in_a_copy() {
        for format in [ImageFormat::Png, ImageFormat::Gif, ImageFormat::WebP] {
            let (bytes, media_type) = (halves(format), format.to_mime_type());
            let expected = Description { media_type, size: Some((64, 32)), color: Some([255, 0, 0, 127]) };
            assert_eq!(describe(&bytes, LIMIT).unwrap(), expected);
            let copy = image::load_from_memory(&shrink(&bytes, 16, LIMIT).unwrap().unwrap()).unwrap();
            assert_eq!(copy.dimensions(), (16, 8));
            assert!(copy.pixels().all(|(.., Rgba([_, green, _, alpha]))| green == 0 || alpha == 0));
            assert_eq!(shrink(&bytes, 64, LIMIT).unwrap(), None);
        }
    }

    #[test]
    fn a_photo_is_turned_as_its_camera_asks() {
        let exif =
            b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        let mut photo = halves(ImageFormat::Jpeg);
        photo.splice(2..2, *exif);
        assert_eq!(describe(&photo, LIMIT).unwrap().size, Some((32, 64)));
        let copy = shrink(&photo, 32, LIMIT).unwrap().unwrap();
        assert_eq!(media_type(&copy), Some("image/jpeg"));
        let copy = image::load_from_memory(&copy).unwrap();
        assert!(
            copy.dimensions() == (16, 32) && copy.get_pixel(8, 2)[0] > 200 && copy.get_pixel(8, 29)[1] > 200
        );
    }

    #[test]
    fn a_frame_cannot_hide_its_size_behind_a_small_header() {
        let gif =
            b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\xff\xff\xff\xff\0\x02\x02\x44\x01\0;";
        assert!(describe(gif, LIMIT).is_err());
    }

    #[test]
    fn damaged_bytes_never_panic() {
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
            let sound = halves(format);
            for at in 0..sound.len().min(300) {
                let mut flipped = sound.clone();
                flipped[at] ^= 0x81;
                for bytes in [&sound[..at], &flipped] {
                    let _ = shrink(bytes, 16, 10_000);
                }
            }
        }
    }
}
