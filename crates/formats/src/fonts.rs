//! The fonts for laying out text: those that come with a file, the machine's, and the editor's own.

use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use resvg::usvg::{
    Font, FontData, FontFamily, FontKey, FontResolver, FontStyle, FontdbResolver,
    fontdb::{Database, Family, ID, Query, Source, Style, Weight},
};
use skrifa::{FontRef, MetadataProvider, instance::Size};

/// What the editor draws a missing font with.
const BUNDLED_FAMILY: &str = "Inter Variable";

const BUNDLED: [&[u8]; 2] = [
    include_bytes!("../fonts/InterVariable.ttf.zst"),
    include_bytes!("../fonts/InterVariable-Italic.ttf.zst"),
];

static COMMON: LazyLock<Database> = LazyLock::new(|| {
    let mut database = Database::new();
    BUNDLED
        .iter()
        .filter_map(|packed| zstd::decode_all(*packed).ok())
        .for_each(|font| database.load_font_data(font));
    database.load_system_fonts();
    database
});

pub struct Fonts {
    database: Arc<Database>,
    resolver: FontdbResolver,
    /// In the order that the resolver numbers them.
    ids: Vec<ID>,
}

impl Fonts {
    /// `files` are TrueType or OpenType fonts. Other bytes are passed over.
    pub fn with(files: impl IntoIterator<Item = Bytes>) -> Fonts {
        let mut database = COMMON.clone();
        for file in files {
            database.load_font_source(Source::Binary(Arc::new(file)));
        }
        let (ids, database) = (database.faces().map(|face| face.id).collect(), Arc::new(database));
        let shared = database.clone();
        Fonts { database, resolver: FontdbResolver::new(move || shared), ids }
    }

    fn find(&self, families: &[Family<'_>], weight: u16, italic: bool) -> Option<FontKey> {
        let families = [families, &[Family::Name(BUNDLED_FAMILY)]].concat();
        let style = if italic { Style::Italic } else { Style::Normal };
        let id = self.database.query(&Query {
            families: &families,
            weight: Weight(weight),
            style,
            ..Query::default()
        })?;
        self.ids.iter().position(|&other| other == id).map(|index| FontKey(index as u64))
    }

    /// The advance of each character, in em and without kerning: enough to break lines by.
    pub(crate) fn advances(&self, family: &str, weight: u16, italic: bool, text: &str) -> Vec<f64> {
        let file = self.find(&[Family::Name(family)], weight, italic).and_then(|key| self.load(key));
        let font = file.as_ref().and_then(|file| FontRef::from_index((*file.data).as_ref(), file.index).ok());
        let Some(font) = font else { return text.chars().map(|_| 0.5).collect() };
        let location = font.axes().location([("wght", f32::from(weight))]);
        let (glyphs, metrics) = (font.charmap(), font.glyph_metrics(Size::new(1000.0), &location));
        let advance = |letter: char| glyphs.map(letter).and_then(|glyph| metrics.advance_width(glyph));
        text.chars().map(|letter| advance(letter).map_or(1.0, |width| f64::from(width) / 1000.0)).collect()
    }
}

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let families = font.families().iter().map(|family| match family {
            FontFamily::Named(name) if name == "Inter" => Family::Name(BUNDLED_FAMILY),
            FontFamily::Named(name) => Family::Name(name),
            FontFamily::Serif => Family::Serif,
            FontFamily::SansSerif => Family::SansSerif,
            FontFamily::Cursive => Family::Cursive,
            FontFamily::Fantasy => Family::Fantasy,
            FontFamily::Monospace => Family::Monospace,
        });
        self.find(&Vec::from_iter(families), font.weight(), font.style() != FontStyle::Normal)
    }

    fn select_fallback(&self, letter: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        self.resolver.select_fallback(letter, font, used)
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.resolver.load(key)
    }
}
