//! Seeded design files of any size, a page at a time. Their statistics follow those of real Figma files;
//! docs/performance.md compares the two.

mod canvas;
mod components;
mod font;
mod screens;
mod shapes;
mod words;

use artel_document::{Document, Id, Limits, Reason, encode_partitions, reason_message};
use serde_json::json;

use self::{canvas::Canvas, components::Catalogue};

const MB: u64 = 1 << 20;
const USUAL_PAGE_BYTES: u64 = 10 * MB;
const LEAST_PAGE_BYTES: u64 = 64 << 10;
/// A page is in memory whole, at about five times this.
const MOST_PAGE_BYTES: u64 = 512 * MB;
const MOST_BYTES: u64 = 2048 * MB;
const MOST_PAGES: u32 = 1_000;

/// A team's library does not grow with the files that use it. This is the size of a real one.
const LIBRARY_BYTES: u64 = 2 * MB;

/// As the blob store compresses.
const ZSTD_LEVEL: i32 = 5;

/// What a board adds to a page, roughly. It only decides how wide the page's grid is.
const BOARD_BYTES: u64 = 100 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Pages of app screens, with some components of their own.
    Screens,
    /// Pages that are mostly components.
    DesignSystem,
    /// The same as `Screens`, on one page.
    OnePage,
}

#[derive(Debug, Clone, Copy)]
pub struct Plan {
    /// Compressed.
    pub bytes: u64,
    /// The visible ones. Without it, one for every 10 MB.
    pub pages: Option<u32>,
    pub shape: Shape,
    pub seed: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum GenerateError {
    #[error("{0}")]
    Plan(String),
    #[error("{}", reason_message(*.0))]
    Limit(Reason),
}

/// Yields a document for each page, with that page's content and every page object.
pub struct Generator {
    canvas: Canvas,
    catalogue: Catalogue,
    outline: Document,
    /// The pages to come, the next one last.
    ahead: Vec<Page>,
}

struct Page {
    id: Id,
    bytes: u64,
    /// The share of its boards that hold components.
    components: f64,
    is_library: bool,
}

impl Generator {
    pub fn new(plan: Plan, limits: Limits) -> Result<Generator, GenerateError> {
        let count = page_count(plan).map_err(GenerateError::Plan)?;
        let library_bytes = LIBRARY_BYTES.min(plan.bytes / 8);
        let components = if plan.shape == Shape::DesignSystem { 0.85 } else { 0.25 };
        let mut canvas = Canvas::new(plan.seed, limits);
        let mut ahead = Vec::new();
        for number in 1..=count {
            let name = format!("{number} · {}", words::phrase(&mut canvas.random, 2));
            let id = canvas.add(Id::ROOT, "page", &name, json!({"background": "#f0f0f3"}));
            let bytes = (plan.bytes - library_bytes) / u64::from(count);
            ahead.push(Page { id, bytes, components, is_library: false });
        }
        // Pages are made last to first, so the first can use the components of all the others.
        let id = canvas.add(Id::ROOT, "page", "Library", json!({"hidden": true}));
        ahead.push(Page { id, bytes: library_bytes, components: 1.0, is_library: true });
        canvas.check()?;
        Ok(Generator { outline: canvas.document.clone(), canvas, catalogue: Catalogue::default(), ahead })
    }

    /// The page objects alone.
    pub fn outline(&self) -> &Document {
        &self.outline
    }

    fn fill(&mut self, page: &Page) -> Result<Document, GenerateError> {
        let Generator { canvas, catalogue, .. } = self;
        let columns = (page.bytes / BOARD_BYTES / 3).isqrt().max(1);
        let mut boards = 0;
        // Compressing is most of the work, so a large page is judged by its first eighth.
        let shares: &[f64] = if page.bytes > 4 * MB { &[0.125, 1.0] } else { &[0.25, 0.6, 0.9, 1.0] };
        let mut expansion = 3.0;
        for &share in shares {
            canvas.full_at = (page.bytes as f64 * share * expansion) as u64;
            while !canvas.is_full() {
                let at = [boards % columns * 3100, boards / columns * 1150].map(|at| at as f64);
                // Spread evenly, since a few boards too many of one kind would upset the estimate.
                let due = |boards: u64| (boards as f64 * page.components + 0.7).floor();
                match due(boards + 1) > due(boards) {
                    true => components::board(canvas, catalogue, page.id, at),
                    false => screens::board(canvas, catalogue, page.id, at),
                }
                canvas.check()?;
                boards += 1;
            }
            if share < 1.0 {
                expansion = canvas.document.bytes() as f64 / compressed_bytes(&canvas.document) as f64;
            }
        }
        catalogue.next_page(&mut canvas.random, page.is_library);
        Ok(canvas.next_page(self.outline.clone()))
    }
}

impl Iterator for Generator {
    type Item = Result<Document, GenerateError>;

    fn next(&mut self) -> Option<Self::Item> {
        let page = self.ahead.pop()?;
        Some(self.fill(&page))
    }
}

fn page_count(Plan { bytes, pages, shape, .. }: Plan) -> Result<u32, String> {
    if bytes > MOST_BYTES {
        return Err("a generated file holds at most 2GB".into());
    }
    let count = match (shape, pages) {
        (Shape::OnePage, None | Some(1)) => 1,
        (Shape::OnePage, _) => return Err("the shape one-page has one page".into()),
        (_, Some(count)) => count,
        (_, None) => ((bytes + USUAL_PAGE_BYTES / 2) / USUAL_PAGE_BYTES).max(1) as u32,
    };
    if !(1..=MOST_PAGES).contains(&count) {
        return Err(format!("a generated file has 1 to {MOST_PAGES} pages"));
    }
    match (LEAST_PAGE_BYTES..=MOST_PAGE_BYTES).contains(&(bytes / u64::from(count))) {
        true => Ok(count),
        false => Err("a generated page holds 64KB to 512MB; change the size or the number of pages".into()),
    }
}

/// What the document's chunks and indexes take in storage.
pub fn compressed_bytes(document: &Document) -> u64 {
    let mut total = 0;
    let Ok(_) = encode_partitions(document, artel_document::chunk::TARGET_BYTES, |_, content| {
        total += zstd::bulk::compress(&content, ZSTD_LEVEL).map_or(content.len(), |frame| frame.len()) as u64;
        Ok::<(), std::convert::Infallible>(())
    });
    total
}
