//! Boards of components, and the choice of which one an instance shows.

use artel_document::Id;
use rand::{RngExt, seq::SliceRandom};
use serde_json::json;

use super::{
    canvas::{Canvas, INK, MUTED, RULE, Random, WHITE, solid},
    font::Style,
    words::{self, zipf},
};

/// How many components of each kind a page takes from other visible pages, anywhere in the file.
const BORROWED: usize = 8;

const STATES: [&str; 6] = ["Default", "Hover", "Pressed", "Focus", "Selected", "Disabled"];

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Icon,
    Button,
    Field,
}

impl Kind {
    fn size(self) -> [f64; 2] {
        match self {
            Kind::Icon => [24.0, 24.0],
            Kind::Button => [168.0, 44.0],
            Kind::Field => [358.0, 52.0],
        }
    }

    fn name(self) -> &'static str {
        ["Icon", "Button", "Field"][self as usize]
    }
}

#[derive(Clone, Copy)]
struct Component {
    id: Id,
    /// The text that instances override.
    label: Option<(Id, Style)>,
}

/// The components so far, by kind. Within a list, the first are the most used.
#[derive(Default)]
pub(super) struct Catalogue {
    library: [Vec<Component>; 3],
    on_page: [Vec<Component>; 3],
    borrowed: [Vec<Component>; 3],
    elsewhere: [Vec<Component>; 3],
}

impl Catalogue {
    pub fn next_page(&mut self, random: &mut Random, was_library: bool) {
        for kind in 0..3 {
            let mut made = std::mem::take(&mut self.on_page[kind]);
            if was_library {
                // The popular ones lie all over it.
                made.shuffle(random);
                self.library[kind] = made;
            } else {
                let all = &mut self.elsewhere[kind];
                all.extend(made);
                let count = BORROWED.min(all.len());
                self.borrowed[kind] = (0..count).map(|_| all[random.random_range(0..all.len())]).collect();
            }
        }
    }

    fn choose(&self, random: &mut Random, kind: Kind) -> Option<Component> {
        let first = match random.random_range(0..100) {
            0..65 => &self.library,
            65..95 => &self.on_page,
            _ => &self.borrowed,
        };
        let lists = [first, &self.library, &self.on_page].map(|lists| &lists[kind as usize]);
        let list = lists.into_iter().find(|list| !list.is_empty())?;
        Some(list[zipf(random, list.len())])
    }

    /// Adds nothing if there is no such component yet.
    pub fn instance(&self, canvas: &mut Canvas, parent: Id, kind: Kind, [x, y]: [f64; 2]) {
        let Some(Component { id, label }) = self.choose(&mut canvas.random, kind) else { return };
        let [width, height] = kind.size();
        let mut props = json!({"component": id.to_string()});
        if let Some((label, style)) = label.filter(|_| canvas.random.random_bool(0.5)) {
            let text = words::phrase(&mut canvas.random, 1);
            props[format!("derived/{label}/glyphs")] = canvas.fonts.lay_out(&text, style, width).0;
            props[format!("override/{label}/text")] = text.into();
        }
        canvas.layer(parent, "instance", kind.name(), [x, y, width, height], props);
    }
}

/// Columns of component sets.
pub(super) fn board(canvas: &mut Canvas, catalogue: &mut Catalogue, page: Id, at: [f64; 2]) {
    let board = canvas.board(page, at);
    for (column, row) in (0..6).flat_map(|column| (0..4).map(move |row| (column, row))) {
        if canvas.is_full() {
            return;
        }
        let kind = [Kind::Icon, Kind::Button, Kind::Icon, Kind::Field][row];
        let name = format!("{} / {}", kind.name(), words::phrase(&mut canvas.random, 2));
        let area = [80.0 + f64::from(column) * 470.0, 80.0 + row as f64 * 216.0, 390.0, 196.0];
        let look = json!({
            "fills": solid(WHITE), "strokes": solid("#9747ff"), "strokeDash": [10, 5], "cornerRadius": 5,
        });
        let set = canvas.layer(board, "componentSet", &name, area, look);
        let [width, height] = kind.size();
        let (across, most) = [(8, 11), (2, 6), (1, 3)][kind as usize];
        let label = words::phrase(&mut canvas.random, 1);
        for index in 0..canvas.random.random_range(2..=most) {
            let [x, y] = [(index % across) as f64 * (width + 20.0), (index / across) as f64 * (height + 6.0)];
            let name = format!("State={}, Size={}", STATES[index % STATES.len()], index / STATES.len() + 1);
            let variant = variant(canvas, catalogue, set, kind, [&name, &label], [16.0 + x, 14.0 + y]);
            catalogue.on_page[kind as usize].push(variant);
        }
    }
}

fn variant(
    canvas: &mut Canvas,
    catalogue: &Catalogue,
    set: Id,
    kind: Kind,
    [name, label]: [&str; 2],
    [x, y]: [f64; 2],
) -> Component {
    let [width, height] = kind.size();
    let (look, color) = match kind {
        Kind::Icon => (json!({"clip": true}), canvas.pick(&[INK, MUTED, canvas.accent])),
        Kind::Button => {
            (json!({"fills": solid(canvas.accent), "cornerRadius": canvas.pick(&[6, 10, 22])}), WHITE)
        }
        Kind::Field => (json!({"fills": solid(WHITE), "strokes": solid(RULE), "cornerRadius": 8}), MUTED),
    };
    let id = canvas.layer(set, "component", name, [x, y, width, height], look);
    if let Kind::Icon = kind {
        canvas.mark(id, width, color);
        return Component { id, label: None };
    }
    let row = canvas.stack(id, [12.0, height / 2.0 - 12.0, width - 24.0, 24.0], "horizontal", json!({}));
    catalogue.instance(canvas, row, Kind::Icon, [0.0, 0.0]);
    let style = Style { size: 15.0, bold: matches!(kind, Kind::Button), color };
    Component { id, label: Some((canvas.text(row, label, [32.0, 2.0, width - 56.0], style), style)) }
}
