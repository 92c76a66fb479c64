//! Property values: the JSON-like subset of MessagePack, kept as the bytes that came.

use artel_protocol::Reason;
use bytes::{Buf, Bytes};
use rmp::{Marker, encode};
use serde_json::Value as Json;

use crate::{Damaged, Limits};

/// JavaScript cannot hold this as an ordinary key, so no document may.
pub const FORBIDDEN_KEY: &str = "__proto__";

pub(crate) const LONGEST_NUMBER: usize = 9;

const LARGEST_EXACT_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Value(Bytes);

impl Value {
    pub fn from_json(json: &Json) -> Value {
        let mut bytes = encode::ByteBuf::new();
        write(&mut bytes, json);
        Value(bytes.into_vec().into())
    }

    /// Sums of coordinates can overflow, and values must stay finite.
    pub fn number(number: f64) -> Value {
        Value::from_json(&number.clamp(f64::MIN, f64::MAX).into())
    }

    pub fn text(text: &str) -> Value {
        Value::from_json(&text.into())
    }
}

impl From<Value> for Bytes {
    fn from(value: Value) -> Bytes {
        value.0
    }
}

fn write(out: &mut encode::ByteBuf, json: &Json) {
    // Writing to memory cannot fail.
    let _ = match json {
        Json::Null => encode::write_nil(out).is_ok(),
        Json::Bool(flag) => encode::write_bool(out, *flag).is_ok(),
        Json::Number(number) => match number.as_f64().unwrap_or_default() {
            whole if whole.fract() == 0.0 && whole.abs() <= LARGEST_EXACT_INTEGER => {
                encode::write_sint(out, whole as i64).is_ok()
            }
            other => encode::write_f64(out, other).is_ok(),
        },
        Json::String(text) => encode::write_str(out, text).is_ok(),
        Json::Array(items) => encode::write_array_len(out, items.len() as u32).is_ok(),
        Json::Object(fields) => encode::write_map_len(out, fields.len() as u32).is_ok(),
    };
    for item in json.as_array().into_iter().flatten() {
        write(out, item);
    }
    for (key, field) in json.as_object().into_iter().flatten() {
        let _ = encode::write_str(out, key);
        write(out, field);
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ValueRef<'a>(pub &'a [u8]);

impl<'a> ValueRef<'a> {
    pub fn as_f64(self) -> Option<f64> {
        match token(&mut { self.0 })? {
            Token::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_str(self) -> Option<&'a str> {
        match token(&mut { self.0 })? {
            Token::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_true(self) -> bool {
        self.0 == [Marker::True.to_u8()]
    }

    pub fn to_json(self) -> Result<Json, Damaged> {
        rmp_serde::from_slice(self.0).map_err(|error| Damaged(format!("a value is malformed: {error}")))
    }

    pub fn to_bytes(self) -> Bytes {
        Bytes::copy_from_slice(self.0)
    }

    /// Equality of meaning: a client that decodes a value may encode it otherwise.
    pub fn same_as(self, other: ValueRef<'_>) -> bool {
        // No encoding is longer than another by more than a number's, so a small value never costs the
        // decoding of a huge one.
        let (shorter, longer) = (self.0.len().min(other.0.len()), self.0.len().max(other.0.len()));
        self.0 == other.0
            || (longer <= shorter * LONGEST_NUMBER
                && matches!((self.to_json(), other.to_json()), (Ok(a), Ok(b)) if same(&a, &b)))
    }

    pub fn check(self, limits: &Limits) -> Result<(), Reason> {
        if self.0.len() > limits.value_bytes {
            return Err(Reason::ValueLimit);
        }
        let mut rest = self.0;
        skip(&mut rest, limits.value_nesting)?;
        if rest.is_empty() { Ok(()) } else { Err(Reason::Invalid) }
    }

    /// Takes one value off the front of `values`.
    pub(crate) fn split_off(values: &mut &'a [u8]) -> Option<ValueRef<'a>> {
        let all = *values;
        skip(values, Limits::MOST_NESTING).ok()?;
        Some(ValueRef(&all[..all.len() - values.len()]))
    }
}

fn same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

fn skip(rest: &mut &[u8], nesting_left: usize) -> Result<(), Reason> {
    let (len, keyed) = match token(rest).ok_or(Reason::Invalid)? {
        Token::Array(len) => (len, false),
        Token::Map(len) => (len, true),
        _ => return Ok(()),
    };
    let nesting_left = nesting_left.checked_sub(1).ok_or(Reason::NestingLimit)?;
    for _ in 0..len {
        if keyed && !matches!(token(rest), Some(Token::Text(key)) if key != FORBIDDEN_KEY) {
            return Err(Reason::Invalid);
        }
        skip(rest, nesting_left)?;
    }
    Ok(())
}

enum Token<'a> {
    Constant,
    Number(f64),
    Text(&'a str),
    Array(u32),
    Map(u32),
}

/// `None` for whatever JSON cannot say: binary data, extensions, infinities, broken UTF-8.
fn token<'a>(rest: &mut &'a [u8]) -> Option<Token<'a>> {
    Some(match Marker::from_u8(*rest.first()?) {
        Marker::Null | Marker::True | Marker::False => {
            rest.advance(1);
            Token::Constant
        }
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
            let len = rmp::decode::read_str_len(rest).ok()?;
            Token::Text(str::from_utf8(rest.split_off(..len as usize)?).ok()?)
        }
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            Token::Array(rmp::decode::read_array_len(rest).ok()?)
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
            Token::Map(rmp::decode::read_map_len(rest).ok()?)
        }
        Marker::F32 => Token::Number(rmp::decode::read_f32(rest).ok().filter(|n| n.is_finite())?.into()),
        Marker::F64 => Token::Number(rmp::decode::read_f64(rest).ok().filter(|n| n.is_finite())?),
        _ => Token::Number(rmp::decode::read_int(rest).ok()?),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(bytes: &[u8]) -> Result<(), Reason> {
        ValueRef(bytes).check(&Limits { value_bytes: 100, value_nesting: 3, ..Limits::default() })
    }

    #[test]
    fn json_survives_the_round_trip() {
        let json = json!({"b": [1, -70000, 0.1, null, true], "a": {"é": "\u{0}😀"}, "big": 1e300});
        let value = Value::from_json(&json);
        assert_eq!(check(&value.0), Ok(()));
        assert_eq!(ValueRef(&value.0).to_json().unwrap().to_string(), json.to_string());
    }

    #[test]
    fn what_json_cannot_say_is_refused() {
        let nan = [&[0xcb][..], &f64::NAN.to_be_bytes()].concat();
        let proto = Value::from_json(&json!({"__proto__": 1})).0;
        let cases: [&[u8]; 9] = [
            &[],
            &[0xc1],
            &[0xc4, 0],
            &[0xa1, 0xff],
            &[0x81, 1, 1],
            &[1, 1],
            &[0xdd, 255, 0, 0, 0],
            &nan,
            &proto,
        ];
        for bytes in cases {
            assert_eq!(check(bytes), Err(Reason::Invalid), "{bytes:x?}");
        }
        assert_eq!(check(&[0x91, 0x91, 0x90]), Ok(()));
        assert_eq!(check(&[0x91, 0x91, 0x91, 0x90]), Err(Reason::NestingLimit));
        assert_eq!(check(&Value::text(&"a".repeat(100)).0), Err(Reason::ValueLimit));
    }

    #[test]
    fn sameness_ignores_the_encoding() {
        let two_as_f32 = [0xca, 0x40, 0, 0, 0];
        assert!(ValueRef(&two_as_f32).same_as(ValueRef(&[2])));
        assert!(!ValueRef(&[]).same_as(ValueRef(&[0xc0])));
        let (ab, ba) =
            (Value::from_json(&json!({"a": 1, "b": 2})), Value::from_json(&json!({"b": 2, "a": 1})));
        assert!(ValueRef(&ab.0).same_as(ValueRef(&ba.0)));
    }
}
