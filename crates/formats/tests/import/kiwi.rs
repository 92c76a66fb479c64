//! Writes Kiwi from JSON, by a schema in text. It shares no code with the reader.

use serde_json::Value as Json;

const BUILT_IN: [&str; 8] = ["bool", "byte", "int", "uint", "float", "string", "int64", "uint64"];

struct Definition {
    kind: String,
    name: String,
    /// Names with their types, numbered from 1. An enum's have no type.
    fields: Vec<(String, String)>,
}

pub struct Schema(Vec<Definition>);

impl Schema {
    /// Reads definitions such as `message Image hash:byte[] name:string`, each ended by `;`.
    pub fn parse(text: &str) -> Schema {
        let definition = |text: &str| {
            let mut words = text.split_whitespace();
            let (kind, name) = (words.next()?.into(), words.next()?.into());
            let fields = words.map(|word| word.split_once(':').unwrap_or((word, "")));
            Some(Definition {
                kind,
                name,
                fields: fields.map(|(name, ty)| (name.into(), ty.into())).collect(),
            })
        };
        Schema(text.split(';').filter_map(definition).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        uint(&mut out, self.0.len() as u64);
        for definition in &self.0 {
            string(&mut out, &definition.name);
            out.push(
                ["enum", "struct", "message"].iter().position(|kind| *kind == definition.kind).unwrap() as u8
            );
            uint(&mut out, definition.fields.len() as u64);
            for (index, (name, ty)) in definition.fields.iter().enumerate() {
                let item = ty.trim_end_matches("[]");
                let code = match BUILT_IN.iter().position(|name| *name == item) {
                    Some(index) => !(index as i64),
                    None if item.is_empty() => 0,
                    None => self.index_of(item) as i64,
                };
                string(&mut out, name);
                int(&mut out, code);
                out.push(u8::from(item != ty));
                uint(&mut out, index as u64 + u64::from(definition.kind != "enum"));
            }
        }
        out
    }

    fn index_of(&self, name: &str) -> usize {
        self.0
            .iter()
            .position(|definition| definition.name == name)
            .unwrap_or_else(|| panic!("no type {name}"))
    }

    /// A struct is an array of its fields, or for a GUID a text such as `1:2`. Bytes are hex, and a
    /// float that is `null` is NaN.
    pub fn write(&self, out: &mut Vec<u8>, ty: &str, value: &Json) {
        match (ty, ty.strip_suffix("[]")) {
            ("byte[]", _) => {
                let bytes = hex::decode(value.as_str().unwrap()).unwrap();
                uint(out, bytes.len() as u64);
                out.extend(bytes);
            }
            (_, Some(item)) => {
                uint(out, value.as_array().unwrap().len() as u64);
                value.as_array().unwrap().iter().for_each(|value| self.write(out, item, value));
            }
            ("bool", _) => out.push(value.as_bool().unwrap().into()),
            ("uint" | "uint64", _) => uint(out, value.as_u64().unwrap()),
            ("int" | "int64", _) => int(out, value.as_i64().unwrap()),
            ("string", _) => string(out, value.as_str().unwrap()),
            ("float", _) => {
                match value.as_f64().map_or(f32::NAN, |number| number as f32).to_bits().rotate_right(23) {
                    bits if bits & 0xff == 0 => out.push(0),
                    bits => out.extend(bits.to_le_bytes()),
                }
            }
            ("GUID", _) => {
                value.as_str().unwrap().split(':').for_each(|part| uint(out, part.parse().unwrap()))
            }
            _ => self.write_defined(out, &self.0[self.index_of(ty)], value),
        }
    }

    fn write_defined(&self, out: &mut Vec<u8>, definition: &Definition, value: &Json) {
        let index_of = |name: &str| {
            let index = definition.fields.iter().position(|field| field.0 == name);
            index.unwrap_or_else(|| panic!("{} has no {name}", definition.name))
        };
        match &*definition.kind {
            "enum" => uint(out, index_of(value.as_str().unwrap()) as u64),
            "struct" => {
                for (index, (_, ty)) in definition.fields.iter().enumerate() {
                    self.write(out, ty, &value[index]);
                }
            }
            _ => {
                for (name, value) in value.as_object().unwrap() {
                    uint(out, index_of(name) as u64 + 1);
                    self.write(out, &definition.fields[index_of(name)].1, value);
                }
                out.push(0);
            }
        }
    }
}

/// Right for numbers below 2^63.
pub fn uint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn int(out: &mut Vec<u8>, number: i64) {
    uint(out, (number << 1 ^ number >> 63) as u64);
}

fn string(out: &mut Vec<u8>, text: &str) {
    out.extend(text.as_bytes());
    out.push(0);
}
