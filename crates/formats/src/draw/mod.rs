//! Draws pages and layers as SVG, and through that as PNG. It follows the editor's rules.

mod effects;
mod layer;
mod paint;
pub(crate) mod raster;
mod scene;
mod shape;
mod text;
mod xml;

use std::{collections::BTreeSet, sync::Arc};

use artel_document::{Document, Hash, Id};
use bytes::Bytes;
use resvg::usvg::{ImageHrefResolver, Options, Rect, Resolvers, Tree};

use self::{raster::Effort, scene::Scene, xml::Xml};
use crate::{Fonts, with_deep_stack};

/// The most that a thumbnail measures.
const THUMBNAIL: [f32; 2] = [480.0, 300.0];

/// What a PNG is reduced to if no scale is asked for.
const DEFAULT_PIXELS: f32 = 32e6;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DrawError {
    #[error("the picture would have {0}; export a page or a selection")]
    TooMuch(&'static str),
    #[error("the picture would be {0} by {1} pixels, and the limit is 100 million; choose a smaller scale")]
    TooManyPixels(u64, u64),
    #[error("the picture would take too long to draw; choose a smaller scale, a page or a selection")]
    TooSlow,
    #[error("the picture cannot be drawn: {0}")]
    Failed(String),
}

pub struct Drawing<'a> {
    /// It must hold the `subjects` and their components.
    pub document: &'a Document,
    /// Pages, which are drawn one below the other, or layers, which keep their places.
    pub subjects: &'a [Id],
    /// An image that is not to be had is drawn as a grey area.
    pub images: &'a (dyn Fn(Hash) -> Option<Bytes> + Sync),
    pub fonts: &'a Fonts,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Images are embedded, and text that is drawn as outlines can still be searched.
    File,
    Pixels,
    /// What would not show at this scale is left out, and so is what passes the limits.
    Thumbnail {
        scale: f32,
        is_plain: bool,
    },
}

impl Drawing<'_> {
    pub fn svg(&self) -> Result<String, DrawError> {
        with_deep_stack(|| Scene::draw(self, Purpose::File).map(|(xml, _)| xml.text))
    }

    /// `scale` is in pixels for each unit. Without one it is 1, or less for a very large picture.
    pub fn png(&self, scale: Option<f32>) -> Result<Vec<u8>, DrawError> {
        with_deep_stack(|| {
            let (tree, area) = self.tree(Purpose::Pixels)?;
            let fitting = (DEFAULT_PIXELS / area.width() / area.height()).sqrt().min(1.0);
            raster::png(&tree, scale.unwrap_or(fitting), &Effort::LARGE)
        })
    }

    /// A small PNG, in bounded time and memory whatever the page holds.
    pub fn thumbnail(&self) -> Result<Vec<u8>, DrawError> {
        let fitting = |area: Rect| (THUMBNAIL[0] / area.width()).min(THUMBNAIL[1] / area.height()).min(2.0);
        let attempt = |is_plain| {
            let scale = Scene::rough_area(self).map_or(1.0, fitting);
            let (tree, area) = self.tree(Purpose::Thumbnail { scale, is_plain })?;
            raster::png(&tree, fitting(area), &Effort::SMALL)
        };
        with_deep_stack(|| attempt(false).or_else(|_| attempt(true)))
    }

    fn tree(&self, purpose: Purpose) -> Result<(Tree, Rect), DrawError> {
        let (Xml { text, images, .. }, area) = Scene::draw(self, purpose)?;
        let decode = ImageHrefResolver::default_data_resolver();
        let image_href = ImageHrefResolver {
            resolve_data: Box::new(|_, _, _, _| None),
            resolve_string: Box::new(|hash, options, resolvers| {
                let image = images.get(&hash.parse().ok()?)?.as_ref()?;
                decode(image.media_type, Arc::clone(&image.bytes), options, resolvers)
            }),
        };
        let options = Options { max_depth: 8 * scene::MOST_DEPTH as u32, ..Options::default() };
        let tree = Tree::from_str(&text, &options, &Resolvers { image_href, font: self.fonts });
        Ok((tree.map_err(|error| DrawError::Failed(error.to_string()))?, area))
    }
}

/// The values of `field`, also where an instance overrides it.
fn texts_of<'a>(document: &'a Document, field: &'a str, tops: &'a [Id]) -> impl Iterator<Item = &'a str> {
    let objects = tops.iter().flat_map(|&top| document.get(top).into_iter().chain(document.descendants(top)));
    objects.flat_map(move |object| {
        let entries = if object.kind() == Some("instance") { object.props() } else { Vec::new() };
        let entries = entries
            .into_iter()
            .filter(move |(key, _)| key.rsplit_once('/').is_some_and(|(_, last)| last == field));
        entries.map(|(_, value)| value).chain(object.get(field)).filter_map(|value| value.as_str())
    })
}

/// The components that drawing `subjects` takes, as far as `document` can tell. It may lack some of them.
pub fn components_of(document: &Document, subjects: &[Id]) -> BTreeSet<Id> {
    let (mut all, mut new) = (BTreeSet::new(), subjects.to_vec());
    while !new.is_empty() {
        new = texts_of(document, "component", &new)
            .filter_map(|id| id.parse().ok())
            .filter(|&id| all.insert(id))
            .collect();
    }
    all
}

pub fn font_families_of(document: &Document, subjects: &[Id]) -> BTreeSet<String> {
    let tops = Vec::from_iter(components_of(document, subjects).into_iter().chain(subjects.iter().copied()));
    texts_of(document, "fontFamily", &tops).collect::<BTreeSet<_>>().into_iter().map(String::from).collect()
}
