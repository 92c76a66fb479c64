//! Boards of phone screens: bars, lists, cards, charts and forms.

use artel_document::Id;
use rand::RngExt;
use serde_json::json;

use super::{
    canvas::{Canvas, INK, MUTED, RULE, WHITE, solid},
    components::{Catalogue, Kind},
    font::Style,
    words,
};

const WIDTH: f64 = 390.0;
const HEIGHT: f64 = 844.0;
const BAR: f64 = 72.0;
/// Between the margins.
const INNER: f64 = 358.0;

const TITLE: Style = Style { size: 22.0, bold: true, color: INK };
const LABEL: Style = Style { size: 15.0, bold: true, color: INK };
const NOTE: Style = Style { size: 12.0, bold: false, color: MUTED };

/// Draws into a frame of the height that goes with it.
type Block = (fn(&mut Canvas, &Catalogue, Id), f64);

const BLOCKS: [Block; 7] = [
    (list, 168.0),
    (list, 168.0),
    (card, 196.0),
    (tiles, 132.0),
    (chart, 120.0),
    (form, 112.0),
    (chips, 56.0),
];

pub(super) fn board(canvas: &mut Canvas, catalogue: &Catalogue, page: Id, at: [f64; 2]) {
    let board = canvas.board(page, at);
    for column in 0..6 {
        if !canvas.is_full() {
            screen(canvas, catalogue, board, 80.0 + f64::from(column) * 470.0);
        }
    }
}

fn screen(canvas: &mut Canvas, catalogue: &Catalogue, board: Id, x: f64) {
    let title = words::phrase(&mut canvas.random, 2);
    let look = json!({"fills": solid(WHITE), "clip": true, "cornerRadius": 24});
    let screen = canvas.layer(board, "frame", &title, [x, 80.0, WIDTH, HEIGHT], look);

    let top = canvas.stack(screen, [0.0, 0.0, WIDTH, BAR], "horizontal", json!({}));
    catalogue.instance(canvas, top, Kind::Icon, [16.0, 28.0]);
    canvas.text(top, &title, [52.0, 25.0, 290.0], TITLE);
    catalogue.instance(canvas, top, Kind::Icon, [350.0, 28.0]);

    let room = HEIGHT - 2.0 * BAR;
    let content = canvas.stack(screen, [16.0, BAR, INNER, room], "vertical", json!({"clip": true}));
    let mut y = 0.0;
    while y < room - 56.0 && !canvas.is_full() {
        let (draw, height) = canvas.pick(&BLOCKS);
        let block = canvas.stack(content, [0.0, y, INNER, height], "vertical", json!({}));
        draw(canvas, catalogue, block);
        y += height + 16.0;
    }

    let shadow =
        json!([{"type": "dropShadow", "color": "#00000014", "x": 0, "y": -2, "blur": 8, "spread": 0}]);
    let look = json!({"fills": solid(WHITE), "effects": shadow});
    let tabs = canvas.stack(screen, [0.0, HEIGHT - BAR, WIDTH, BAR], "horizontal", look);
    for index in 0..4 {
        let tab = canvas.stack(tabs, [f64::from(index) * 97.5, 0.0, 97.5, BAR], "vertical", json!({}));
        catalogue.instance(canvas, tab, Kind::Icon, [36.0, 18.0]);
    }
}

fn write(canvas: &mut Canvas, parent: Id, most_words: usize, at: [f64; 3], style: Style) {
    let text = words::phrase(&mut canvas.random, most_words);
    canvas.text(parent, &text, at, style);
}

fn rectangle(canvas: &mut Canvas, parent: Id, area: [f64; 4], color: &str, radius: u32) {
    let name = canvas.numbered("Rectangle");
    canvas.layer(parent, "rectangle", &name, area, json!({"fills": solid(color), "cornerRadius": radius}));
}

/// An icon that was drawn in place, or detached from its component.
fn loose_icon(canvas: &mut Canvas, parent: Id, [x, y, side]: [f64; 3]) {
    let icon = canvas.layer(parent, "frame", "icon", [x, y, side, side], json!({"clip": true}));
    let color = canvas.any_accent();
    canvas.mark(icon, side, color);
}

fn list(canvas: &mut Canvas, catalogue: &Catalogue, block: Id) {
    let (avatars, notes) = (canvas.random.random_bool(0.4), canvas.random.random_bool(0.7));
    for index in 0..3 {
        let row = canvas.stack(block, [0.0, f64::from(index) * 56.0, INNER, 56.0], "horizontal", json!({}));
        if avatars {
            let look = json!({"fills": solid(canvas.any_accent())});
            canvas.layer(row, "ellipse", "Avatar", [0.0, 8.0, 40.0, 40.0], look);
        } else {
            loose_icon(canvas, row, [2.0, 10.0, 36.0]);
        }
        let y = if notes { 9.0 } else { 18.0 };
        let lines = canvas.stack(row, [52.0, y, 270.0, 56.0 - 2.0 * y], "vertical", json!({}));
        write(canvas, lines, 2, [0.0, 0.0, 270.0], LABEL);
        if notes {
            let figure = words::figure(&mut canvas.random);
            canvas.text(lines, &figure, [0.0, 22.0, 270.0], NOTE);
        }
        catalogue.instance(canvas, row, Kind::Icon, [334.0, 16.0]);
        rectangle(canvas, row, [52.0, 55.0, 306.0, 1.0], RULE, 0);
    }
}

fn picture(canvas: &mut Canvas, parent: Id, area: [f64; 4], levels: u32) {
    let stops = [0, 1].map(|offset| json!({"offset": offset, "color": format!("{}30", canvas.any_accent())}));
    let fill = json!({"type": "linear", "stops": stops, "from": [0, 0], "to": [1, 1], "across": [-1, 1]});
    let look = json!({"fills": [fill], "clip": true, "cornerRadius": 12});
    let frame = canvas.layer(parent, "frame", "Illustration", area, look);
    canvas.illustration(frame, [area[2], area[3]], levels);
}

fn card(canvas: &mut Canvas, catalogue: &Catalogue, block: Id) {
    picture(canvas, block, [0.0, 0.0, INNER, 140.0], 5);
    let foot = canvas.stack(block, [0.0, 152.0, INNER, 44.0], "horizontal", json!({}));
    write(canvas, foot, 5, [0.0, 4.0, 180.0], NOTE);
    catalogue.instance(canvas, foot, Kind::Button, [190.0, 0.0]);
}

fn tiles(canvas: &mut Canvas, _: &Catalogue, block: Id) {
    for index in 0..3 {
        let tile = canvas.stack(block, [f64::from(index) * 123.0, 0.0, 112.0, 132.0], "vertical", json!({}));
        picture(canvas, tile, [0.0, 0.0, 112.0, 108.0], 1);
        write(canvas, tile, 1, [0.0, 114.0, 112.0], NOTE);
    }
}

fn chart(canvas: &mut Canvas, _: &Catalogue, block: Id) {
    let figure = words::figure(&mut canvas.random);
    canvas.text(block, &figure, [0.0, 0.0, 200.0], TITLE);
    let bars = canvas.stack(block, [0.0, 36.0, INNER, 84.0], "horizontal", json!({}));
    let count = canvas.random.random_range(7..=16);
    let step = INNER / f64::from(count);
    for index in 0..count {
        let height = f64::from(canvas.random.random_range(12..84));
        rectangle(
            canvas,
            bars,
            [f64::from(index) * step, 84.0 - height, step - 8.0, height],
            canvas.accent,
            4,
        );
    }
}

fn form(canvas: &mut Canvas, catalogue: &Catalogue, block: Id) {
    catalogue.instance(canvas, block, Kind::Field, [0.0, 0.0]);
    let buttons = canvas.stack(block, [0.0, 68.0, INNER, 44.0], "horizontal", json!({}));
    for x in [0.0, 190.0] {
        catalogue.instance(canvas, buttons, Kind::Button, [x, 0.0]);
    }
}

fn chips(canvas: &mut Canvas, _: &Catalogue, block: Id) {
    for index in 0..5 {
        let look = json!({"fills": solid("#f3f4f6"), "cornerRadius": 16});
        let chip = canvas.stack(block, [f64::from(index) * 75.5, 0.0, 56.0, 56.0], "vertical", look);
        loose_icon(canvas, chip, [12.0, 12.0, 32.0]);
    }
}
