//! Reads JSON a piece at a time. As one tree of values it would take up to 40 times its size.

use std::{borrow::Cow, collections::BTreeMap};

use serde::Deserialize;
use serde_json::{Value as Json, error::Category, value::RawValue};

use crate::ImportError;

/// In one object, not counting the objects below it.
const MOST_VALUES: usize = 2 << 20;

pub(crate) type Fields<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

/// The fields of the object that `text` is.
pub(crate) fn fields(text: &str) -> Result<Fields<'_>, ImportError> {
    struct Visitor;
    impl<'a> serde::de::Visitor<'a> for Visitor {
        type Value = Fields<'a>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: serde::de::MapAccess<'a>>(self, mut map: M) -> Result<Fields<'a>, M::Error> {
            let mut fields = Fields::new();
            while let Some((key, value)) = map.next_entry()? {
                fields.insert(key, value);
                if fields.len() > MOST_VALUES {
                    return Err(serde::de::Error::custom("an object has too many fields"));
                }
            }
            Ok(fields)
        }
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    let fields = serde::Deserializer::deserialize_map(&mut reader, Visitor).map_err(malformed)?;
    reader.end().map(|()| fields).map_err(malformed)
}

/// The items of a list. An absent or null one has none.
pub(crate) fn items(list: Option<&RawValue>) -> Result<Vec<&RawValue>, ImportError> {
    let items = list.map(|list| Option::<Vec<_>>::deserialize(list).map_err(malformed));
    Ok(items.transpose()?.flatten().unwrap_or_default())
}

pub(crate) fn value(raw: &RawValue) -> Result<Json, ImportError> {
    let text = raw.get();
    if !text.starts_with('"')
        && text.len() > MOST_VALUES
        && text.bytes().filter(|byte| b",[{".contains(byte)).count() > MOST_VALUES
    {
        return Err(ImportError::OutOfProportion("one of its values comes"));
    }
    serde_json::from_str(text).map_err(malformed)
}

/// The value of one field, or null.
pub(crate) fn field(fields: &Fields<'_>, name: &str) -> Result<Json, ImportError> {
    fields.get(name).map_or(Ok(Json::Null), |raw| value(raw))
}

fn malformed(error: serde_json::Error) -> ImportError {
    match error.classify() {
        Category::Eof => ImportError::Truncated("the JSON"),
        _ => ImportError::Damaged(format!("the JSON is malformed: {error}")),
    }
}

/// Lenient readers: a value of another type counts as absent.
pub(crate) trait Lenient {
    /// Also one that is written as text. Bounded, so that sums and products of such numbers stay finite.
    fn number(&self) -> Option<f64>;
    fn list(&self) -> &[Json];
    fn word(&self) -> &str;
    fn pair(&self) -> Option<[f64; 2]>;
}

impl Lenient for Json {
    fn number(&self) -> Option<f64> {
        let written = || self.as_str()?.trim().parse().ok().filter(|number: &f64| number.is_finite());
        self.as_f64().or_else(written).map(|number| number.clamp(-1e12, 1e12))
    }

    fn list(&self) -> &[Json] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn word(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn pair(&self) -> Option<[f64; 2]> {
        Some([self[0].number()?, self[1].number()?])
    }
}
