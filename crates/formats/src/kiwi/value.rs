//! Values by field name. Asking for a field or a type that is not there gives nothing, not an error,
//! since schemas differ from file to file.

use std::{borrow::Cow, rc::Rc};

use super::{
    Fault, Schema,
    schema::{Kind, Type},
    wire,
};
use crate::budget::{Budget, ITEM, SMALL_ITEM};

pub(crate) struct Decoder<'a> {
    pub schema: Schema<'a>,
    pub budget: &'a Budget,
}

impl<'a> Decoder<'a> {
    /// Checks all of `bytes` against the schema, so that opening a part of it later cannot fail.
    pub fn decode(&'a self, type_name: &str, bytes: &'a [u8]) -> Result<Record<'a>, Fault> {
        let index = self.schema.definitions.iter().position(|definition| definition.name == type_name);
        self.open(index.ok_or("is of a type that its schema lacks")? as u32, bytes)
    }

    fn open(&'a self, index: u32, mut bytes: &'a [u8]) -> Result<Record<'a>, Fault> {
        let mut fields = Vec::new();
        self.schema.each_field(index, &mut bytes, 0, &mut |field, bytes| {
            fields.push((
                field.name,
                Value(Some(Slice { decoder: self, ty: field.ty, is_list: field.is_list, bytes })),
            ));
        })?;
        Ok(Record(fields))
    }
}

#[derive(Clone, Copy)]
struct Slice<'a> {
    decoder: &'a Decoder<'a>,
    ty: Type,
    is_list: bool,
    bytes: &'a [u8],
}

/// An encoded value, or by default the absence of one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Value<'a>(Option<Slice<'a>>);

impl<'a> Value<'a> {
    pub fn present(self) -> Option<Value<'a>> {
        self.0.map(|_| self)
    }

    pub fn or(self, other: Value<'a>) -> Value<'a> {
        Value(self.0.or(other.0))
    }

    /// Absent, false, zero, empty, or the first of an enum.
    pub fn is_blank(self) -> bool {
        matches!(self.encoded(), [] | [0])
    }

    pub fn same_as(self, other: Value<'_>) -> bool {
        let (ours, theirs) = (self.encoded(), other.encoded());
        std::ptr::eq(ours, theirs) || (self.pay() && ours == theirs)
    }

    pub fn bool(self) -> Option<bool> {
        Some(self.single(Type::Bool)? != [0])
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    pub fn uint(self) -> Option<u32> {
        match self.single(Type::Int) {
            Some(mut bytes) => wire::int(&mut bytes).ok()?.try_into().ok(),
            None => wire::uint(&mut self.single(Type::Uint)?).ok(),
        }
    }

    /// NaN and the infinities, which stand for "not set", count as absent.
    pub fn float(self) -> Option<f64> {
        let number = wire::float(&mut self.single(Type::Float)?).ok()?;
        number.is_finite().then_some(number.into())
    }

    /// A string's bytes, whether or not they are UTF-8.
    pub fn raw_text(self) -> Option<&'a [u8]> {
        self.single(Type::String).filter(|_| self.pay())?.strip_suffix(&[0])
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        self.raw_text().map(String::from_utf8_lossy)
    }

    pub fn bytes(self) -> Option<&'a [u8]> {
        let mut bytes = self.0.filter(|slice| slice.is_list && slice.ty == Type::Byte)?.bytes;
        wire::uint(&mut bytes).ok().map(|_| bytes)
    }

    /// The name of an enum's value.
    pub fn name(self) -> Option<&'a str> {
        let Slice { decoder, ty: Type::Defined(index), is_list: false, mut bytes } = self.0? else {
            return None;
        };
        let definition =
            Some(&decoder.schema.definitions[index as usize]).filter(|found| found.kind == Kind::Enum)?;
        Some(definition.field(wire::uint(&mut bytes).ok()?)?.name)
    }

    pub fn record(self) -> Record<'a> {
        match self.0 {
            Some(Slice { decoder, ty: Type::Defined(index), is_list: false, bytes }) if self.pay() => {
                decoder.open(index, bytes).unwrap_or_default()
            }
            _ => Record::default(),
        }
    }

    /// A record to be kept, which takes many times the memory of its bytes.
    pub fn kept_record(self) -> Rc<Record<'a>> {
        let record = self.record();
        if let Some(slice) = self.0 {
            slice.decoder.budget.spend(size_of_val(&record.0[..]));
        }
        Rc::new(record)
    }

    /// For several fields of one value, [`Value::record`] is quicker.
    pub fn get(self, name: &str) -> Value<'a> {
        self.record().get(name)
    }

    /// The numbers in the fields `names`, if all are there.
    pub fn floats<const N: usize>(self, names: [&str; N]) -> Option<[f64; N]> {
        let (record, mut numbers) = (self.record(), [0.0; N]);
        for (number, name) in numbers.iter_mut().zip(names) {
            *number = record.get(name).float()?;
        }
        Some(numbers)
    }

    /// A list's entries, each paid for as if it were kept.
    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        self.items_costing(ITEM)
    }

    /// A list's entries, for a caller that keeps a few words of each at most.
    pub fn scan(self) -> impl Iterator<Item = Value<'a>> {
        self.items_costing(SMALL_ITEM)
    }

    fn items_costing(self, cost: usize) -> impl Iterator<Item = Value<'a>> {
        let list = self.0.filter(|slice| slice.is_list && self.pay());
        let mut rest = list.map_or(&[][..], |list| list.bytes);
        (0..wire::uint(&mut rest).unwrap_or(0)).map_while(move |_| {
            let (list, start) = (list?, rest);
            list.decoder.schema.skip(list.ty, false, &mut rest, 0).ok()?;
            let item = Slice { is_list: false, bytes: &start[..start.len() - rest.len()], ..list };
            list.decoder.budget.spend(cost).then_some(Value(Some(item)))
        })
    }

    pub fn records(self) -> impl Iterator<Item = Record<'a>> {
        self.items().map(Value::record)
    }

    fn encoded(self) -> &'a [u8] {
        self.0.map_or(&[], |slice| slice.bytes)
    }

    fn single(self, ty: Type) -> Option<&'a [u8]> {
        self.0.filter(|slice| slice.ty == ty && !slice.is_list).map(|slice| slice.bytes)
    }

    fn pay(self) -> bool {
        self.0.is_some_and(|slice| slice.decoder.budget.spend(slice.bytes.len()))
    }
}

/// The fields of one struct or message.
#[derive(Clone, Default)]
pub(crate) struct Record<'a>(pub Vec<(&'a str, Value<'a>)>);

impl<'a> Record<'a> {
    pub fn get(&self, name: &str) -> Value<'a> {
        for (key, value) in &self.0 {
            if key.len() == name.len() && *key == name {
                return *value;
            }
        }
        Value(None)
    }
}
