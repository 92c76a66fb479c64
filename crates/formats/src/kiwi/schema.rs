//! The binary form of a schema, and how to step over a value by it.

use super::{Fault, wire};

const MOST_NAME_BYTES: usize = 200;

/// Fields are searched by name. Figma's largest type has about 600.
const MOST_FIELDS: usize = 4096;

/// Bounds the recursion of [`Schema::skip`].
const MOST_NESTING: u32 = 128;

/// A struct takes no bytes of its own, so many levels of them would make each byte slow to read.
const STRUCT_NESTING: u32 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Bool,
    Byte,
    Int,
    Uint,
    Float,
    String,
    /// Signed or not, of 64 bits. Nothing that is imported has this type.
    Wide,
    Defined(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Enum,
    /// All its fields, in order and without numbers.
    Struct,
    /// Some of its fields, each after its number, and then a zero.
    Message,
}

pub(super) struct Field<'a> {
    pub name: &'a str,
    pub ty: Type,
    pub is_list: bool,
    number: u32,
}

pub(super) struct Definition<'a> {
    pub name: &'a str,
    pub kind: Kind,
    fields: Vec<Field<'a>>,
}

impl<'a> Definition<'a> {
    pub fn field(&self, number: u32) -> Option<&Field<'a>> {
        // Numbers usually run from 1 without gaps.
        match self.fields.get(number.wrapping_sub(1) as usize) {
            Some(field) if field.number == number => Some(field),
            _ => self.fields.get(self.fields.binary_search_by_key(&number, |field| field.number).ok()?),
        }
    }
}

pub(crate) struct Schema<'a> {
    pub(super) definitions: Vec<Definition<'a>>,
}

impl<'a> Schema<'a> {
    pub fn parse(mut bytes: &'a [u8]) -> Result<Schema<'a>, Fault> {
        let rest = &mut bytes;
        let count = wire::uint(rest)?;
        let mut definitions = Vec::new();
        for _ in 0..count {
            let name = read_name(rest)?;
            let kinds = [Kind::Enum, Kind::Struct, Kind::Message];
            let kind =
                *kinds.get(usize::from(wire::byte(rest)?)).ok_or("defines something of an unknown kind")?;
            let mut fields = Vec::new();
            for _ in 0..wire::uint(rest)? {
                let (name, code) = (read_name(rest)?, wire::int(rest)?);
                let ty = if kind == Kind::Enum { Type::Uint } else { type_of(code, count)? };
                fields.push(Field {
                    name,
                    ty,
                    is_list: wire::byte(rest)? & 1 == 1,
                    number: wire::uint(rest)?,
                });
            }
            if kind != Kind::Enum && fields.len() > MOST_FIELDS {
                return Err("defines a type with too many fields");
            }
            if kind != Kind::Struct {
                fields.sort_by_key(|field| field.number);
            }
            definitions.push(Definition { name, kind, fields });
        }
        Ok(Schema { definitions })
    }

    /// Steps over one value. Every value takes at least a byte, so no count can make this slow.
    pub(super) fn skip(&self, ty: Type, is_list: bool, rest: &mut &[u8], depth: u32) -> Result<(), Fault> {
        if is_list {
            let len = wire::uint(rest)?;
            return match ty {
                Type::Byte => wire::take(rest, len as usize).map(drop),
                _ => (0..len).try_for_each(|_| self.skip(ty, false, rest, depth)),
            };
        }
        match ty {
            Type::Bool | Type::Byte => drop(wire::byte(rest)?),
            Type::Int | Type::Uint => drop(wire::uint(rest)?),
            Type::Float => drop(wire::float(rest)?),
            Type::String => drop(wire::string(rest)?),
            Type::Wide => wire::skip_wide(rest)?,
            Type::Defined(index) => self.each_field(index, rest, depth, &mut |_, _| {})?,
        }
        Ok(())
    }

    /// Steps over one value of a defined type, and hands `visit` each of its fields with its bytes.
    pub(super) fn each_field<'b>(
        &self,
        index: u32,
        rest: &mut &'b [u8],
        depth: u32,
        visit: &mut dyn FnMut(&Field<'a>, &'b [u8]),
    ) -> Result<(), Fault> {
        if depth > MOST_NESTING {
            return Err("is nested too deeply");
        }
        let definition = &self.definitions[index as usize];
        let depth = depth + if definition.kind == Kind::Struct { STRUCT_NESTING } else { 1 };
        let mut step = |field: &Field<'a>, rest: &mut &'b [u8]| {
            let start = *rest;
            self.skip(field.ty, field.is_list, rest, depth)?;
            visit(field, &start[..start.len() - rest.len()]);
            Ok(())
        };
        match definition.kind {
            Kind::Enum => wire::uint(rest).map(drop),
            Kind::Struct if definition.fields.is_empty() => Err("uses a type that has no content"),
            Kind::Struct => definition.fields.iter().try_for_each(|field| step(field, rest)),
            Kind::Message => {
                for _ in 0..=definition.fields.len() {
                    match wire::uint(rest)? {
                        0 => return Ok(()),
                        number => {
                            step(definition.field(number).ok_or("has a field that its schema lacks")?, rest)?
                        }
                    }
                }
                Err("repeats a field")
            }
        }
    }
}

fn read_name<'a>(rest: &mut &'a [u8]) -> Result<&'a str, Fault> {
    let name = str::from_utf8(wire::string(rest)?).ok();
    name.filter(|name| name.len() <= MOST_NAME_BYTES).ok_or("has a malformed name")
}

fn type_of(code: i32, definitions: u32) -> Result<Type, Fault> {
    Ok(match code {
        -1 => Type::Bool,
        -2 => Type::Byte,
        -3 => Type::Int,
        -4 => Type::Uint,
        -5 => Type::Float,
        -6 => Type::String,
        -7 | -8 => Type::Wide,
        0.. if (code as u32) < definitions => Type::Defined(code as u32),
        _ => return Err("names a type that does not exist"),
    })
}
