//! Fonts.

use skrifa::{FontRef, MetadataProvider, attribute::Style, string::StringId};

use crate::{MediaError, media_type};

const WOFF_HEADER_BYTES: usize = 44;

/// What a font says of itself.
#[derive(Debug, PartialEq, Eq)]
pub struct Face {
    pub family: String,
    /// As in CSS.
    pub weight: u16,
    pub italic: bool,
}

/// `None` for a font with no name, and for WOFF, whose tables are compressed and are not unpacked here.
pub fn read_font(bytes: &[u8]) -> Result<Option<Face>, MediaError> {
    match media_type(bytes) {
        Some("font/ttf" | "font/otf") => read_tables(bytes),
        Some("font/woff" | "font/woff2") => {
            let declared = bytes.get(8..12).and_then(|length| length.try_into().ok()).map(u32::from_be_bytes);
            match bytes.len() >= WOFF_HEADER_BYTES
                && declared.is_some_and(|length| length as usize == bytes.len())
            {
                true => Ok(None),
                false => Err(MediaError::Damaged("its length is not the one in its header".into())),
            }
        }
        _ => Err(MediaError::Foreign("a TTF, OTF, WOFF or WOFF2 font")),
    }
}

fn read_tables(bytes: &[u8]) -> Result<Option<Face>, MediaError> {
    let font = FontRef::new(bytes).map_err(|error| MediaError::Damaged(error.to_string()))?;
    let tables = font.table_directory().table_records();
    if tables.is_empty()
        || tables
            .iter()
            .any(|table| u64::from(table.offset()) + u64::from(table.length()) > bytes.len() as u64)
    {
        return Err(MediaError::Damaged("some of its tables are missing".into()));
    }
    // The plain family name of a face such as Semibold has the weight in it.
    let names = [StringId::TYPOGRAPHIC_FAMILY_NAME, StringId::FAMILY_NAME];
    let family = names.into_iter().find_map(|name| font.localized_strings(name).english_or_first());
    let attributes = font.attributes();
    Ok(family.map(|family| Face {
        family: family.to_string(),
        weight: attributes.weight.value().clamp(1.0, 1000.0) as u16,
        italic: attributes.style != Style::Normal,
    }))
}
