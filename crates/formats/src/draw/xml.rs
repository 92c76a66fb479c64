//! The SVG text that is being written. Whatever comes from a document goes in as a number, as one of a
//! few known words, or through [`Escaped`].

use std::{collections::HashMap, fmt, sync::Arc};

use artel_document::Hash;
use resvg::usvg::Transform;
use serde_json::Value as Json;

pub(super) struct Picture {
    pub id: usize,
    pub size: [f32; 2],
    pub media_type: &'static str,
    pub bytes: Arc<Vec<u8>>,
}

#[derive(Default)]
pub(super) struct Xml {
    pub text: String,
    pub definitions: String,
    pub images: HashMap<Hash, Option<Arc<Picture>>>,
    last_id: usize,
}

impl Xml {
    pub fn new_id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }
}

/// `write!` to a string, which cannot fail.
macro_rules! put {
    ($to:expr, $($what:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $to, format_args!($($what)*));
    }};
}
pub(super) use put;

/// Safe as text and in a quoted attribute. What XML cannot hold at all is left out.
pub(super) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\t' | '\n' => write!(f, "&#{};", u32::from(letter)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => Ok(()),
            _ => fmt::Write::write_char(f, letter),
        })
    }
}

/// An attribute of this name with a transform, or nothing if that changes nothing.
pub(super) struct Placed(pub &'static str, pub Transform);

impl fmt::Display for Placed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, Transform { sx, ky, kx, sy, tx, ty }) = (self.0, self.1);
        match self.1 {
            same if same.is_identity() || !same.is_finite() => Ok(()),
            shift if shift.is_translate() => write!(f, r#" {name}="translate({tx} {ty})""#),
            _ => write!(f, r#" {name}="matrix({sx} {ky} {kx} {sy} {tx} {ty})""#),
        }
    }
}

/// Red, green, blue and alpha.
#[derive(Clone, Copy)]
pub(super) struct Color(pub [u8; 4]);

impl Color {
    pub fn of(value: &Json) -> Option<Color> {
        let digits = value.as_str()?.strip_prefix('#').filter(|digits| [6, 8].contains(&digits.len()))?;
        let mut bytes = [255; 4];
        hex::decode_to_slice(digits, &mut bytes[..digits.len() / 2]).ok().map(|()| Color(bytes))
    }

    /// The attribute `name` with the colour and, if it is translucent, `opacity_name`.
    pub fn attributes(self, name: &str, opacity_name: &str, opacity: f32) -> String {
        let mut text = format!(r##" {name}="#{}""##, hex::encode(&self.0[..3]));
        let opacity = (f32::from(self.0[3]) / 255.0 * opacity * 1e3).round() / 1e3;
        if opacity < 1.0 {
            put!(text, r#" {opacity_name}="{opacity}""#);
        }
        text
    }
}

/// The `style` attribute for a CSS blend mode, or nothing.
pub(super) fn blending(mode: &str) -> String {
    const MODES: &str = "multiply screen overlay darken lighten color-dodge color-burn hard-light soft-light difference \
        exclusion hue saturation color luminosity plus-lighter";
    MODES
        .split(' ')
        .find(|known| *known == mode)
        .map(|mode| format!(r#" style="mix-blend-mode:{mode}""#))
        .unwrap_or_default()
}
