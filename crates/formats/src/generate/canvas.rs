//! Adds layers to a page, with the ids and positions that many people's editing leaves behind.

use artel_document::{Document, Edit, Id, Limits, Position, Prop, Reason, Value};
use artel_protocol::{CreateOperation, Operation, Place, operation::Kind};
use rand::{RngExt, SeedableRng};
use serde_json::{Value as Json, json};

use super::{GenerateError, font::Fonts, words};
use crate::{assembly::FIRST_EDITING_SESSION, props::tidy};

pub(super) type Random = rand_chacha::ChaCha8Rng;

/// x, y, width and height.
pub(super) type Area = [f64; 4];

/// Those whose layers are mixed on one board.
const AUTHORS: usize = 4;

const ACCENTS: [&str; 10] = [
    "#4f46e5", "#0ea5e9", "#10b981", "#f59e0b", "#ef4444", "#ec4899", "#8b5cf6", "#14b8a6", "#f97316",
    "#2563eb",
];
pub(super) const INK: &str = "#1f2430";
pub(super) const MUTED: &str = "#6b7280";
pub(super) const RULE: &str = "#e5e7eb";
pub(super) const WHITE: &str = "#ffffff";

pub(super) struct Canvas {
    pub random: Random,
    pub document: Document,
    /// As [`Document::bytes`] counts.
    pub full_at: u64,
    /// The colour of the present board.
    pub accent: &'static str,
    pub fonts: Fonts,
    limits: Limits,
    refused: Option<Reason>,
    /// Each one's last id. The first is at work.
    authors: Vec<Id>,
    last_session: u32,
}

impl Canvas {
    pub fn new(seed: u64, limits: Limits) -> Canvas {
        let mut canvas = Canvas {
            random: Random::seed_from_u64(seed),
            document: Document::default(),
            full_at: 0,
            accent: ACCENTS[0],
            fonts: Fonts::new(),
            limits,
            refused: None,
            authors: Vec::new(),
            last_session: 0,
        };
        (0..AUTHORS).for_each(|_| canvas.next_author());
        canvas
    }

    pub fn is_full(&self) -> bool {
        self.refused.is_some() || self.document.bytes() >= self.full_at
    }

    pub fn check(&self) -> Result<(), GenerateError> {
        self.refused.map_or(Ok(()), |reason| Err(GenerateError::Limit(reason)))
    }

    /// Returns the page that is done.
    pub fn next_page(&mut self, blank: Document) -> Document {
        let content = self.document.bytes() - blank.bytes();
        self.limits.file_bytes = self.limits.file_bytes.saturating_sub(content);
        std::mem::replace(&mut self.document, blank)
    }

    /// A section of the page, in a colour of its own and begun by a new session.
    pub fn board(&mut self, page: Id, [x, y]: [f64; 2]) -> Id {
        self.next_author();
        self.accent = self.pick(&ACCENTS);
        let name = words::phrase(&mut self.random, 2);
        self.layer(page, "section", &name, [x, y, 2900.0, 1004.0], json!({"fills": solid("#e2e4ea")}))
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.random_range(0..choices.len())]
    }

    pub fn any_accent(&mut self) -> &'static str {
        self.pick(&ACCENTS)
    }

    /// A name as an editor gives it, such as `Frame 1204`.
    pub fn numbered(&mut self, name: &str) -> String {
        format!("{name} {}", self.random.random_range(1..3000))
    }

    /// A frame that stacks its children in `direction`, with the record of that layout.
    pub fn stack(&mut self, parent: Id, area: Area, direction: &str, mut props: Json) -> Id {
        let (gap, padding) = (self.pick(&[0, 4, 8, 8, 12, 16]), self.pick(&[0, 0, 8, 12, 16]));
        let align = self.pick(&["start", "start", "center", "end"]);
        props["layout"] = json!({"direction": direction, "gap": gap, "padding": padding, "align": align});
        let name = self.numbered("Frame");
        self.layer(parent, "frame", &name, area, props)
    }

    pub fn layer(&mut self, parent: Id, kind: &str, name: &str, area: Area, mut props: Json) -> Id {
        for (key, number) in ["x", "y", "width", "height"].into_iter().zip(area) {
            if number != 0.0 {
                props[key] = tidy(number).into();
            }
        }
        self.add(parent, kind, name, props)
    }

    pub fn add(&mut self, parent: Id, kind: &str, name: &str, props: Json) -> Id {
        let named = [Prop::new("type", Value::text(kind)), Prop::new("name", Value::text(name))];
        let others = props.as_object().into_iter().flatten();
        let props = named.into_iter().chain(others.map(|(key, json)| Prop::new(key, Value::from_json(json))));
        let (id, place) = (self.next_id(), Some(Place::new(parent, self.position_on_top(parent))));
        let create = Kind::Create(CreateOperation { place, props: props.collect(), fallback: None });
        let outcome = Edit::new(&mut self.document, &self.limits).run(&[Operation::new(id, create)]);
        self.refused = self.refused.or(outcome.refusals.first().map(|refusal| refusal.reason()));
        id
    }

    fn next_author(&mut self) {
        self.last_session =
            (self.last_session + self.random.random_range(1..300)).min(FIRST_EDITING_SESSION - 1);
        self.authors.truncate(AUTHORS - 1);
        self.authors.insert(0, Id::new(self.last_session, self.random.random_range(0..30_000)));
    }

    fn next_id(&mut self) -> Id {
        if self.random.random_bool(0.04) {
            let other = self.random.random_range(0..AUTHORS);
            self.authors.swap(0, other);
        }
        // Layers that were deleted leave gaps.
        let gap = if self.random.random_bool(0.1) { self.random.random_range(1..40) } else { 0 };
        self.authors[0].counter += 1 + gap;
        self.authors[0]
    }

    fn position_on_top(&mut self, parent: Id) -> String {
        let last = self.document.children(parent).last().and_then(|&last| self.document.get(last));
        let mut position = Position::between(last.map(|last| last.position()), None).as_str().to_owned();
        // As if it had been dragged between its neighbours many times.
        if self.random.random_bool(0.08) {
            let digits = self.random.random_range(1..30);
            position.extend((0..digits).map(|_| self.pick(&['!', 'O', 'g', '7', '~', '~'])));
        }
        position
    }
}

pub(super) fn solid(color: &str) -> Json {
    json!([{"type": "solid", "color": color}])
}
