//! Little-endian fields between bytes and JSON, with every read and every value checked.

use std::fmt::Display;

use serde_json::{Map, Value};

use crate::hex_text::hex_field;
use crate::{EncodeError, Finding};

pub(crate) type Fields = Map<String, Value>;

/// How a field lies in the bytes.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// With its width in bytes.
    Unsigned(usize),
    /// Eight bytes, spelt as text since JSON readers round such numbers.
    Id,
    I32,
    F32,
    /// One byte, spelt as its character.
    Letter,
    /// Four bytes, spelt as hex.
    Token,
    /// Ended by a NUL. Bytes that are not UTF-8 are spelt exactly in `NAME_hex`.
    Text,
    /// The same after a length byte.
    Counted,
}

#[derive(Clone)]
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    pub at: usize,
    /// What missing bytes break.
    requirement: &'a str,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], at: usize, requirement: &'a str) -> Self {
        Self { bytes, at, requirement }
    }

    /// A reader of other bytes, under the same requirement.
    pub fn on<'b>(&self, bytes: &'b [u8]) -> Reader<'b>
    where
        'a: 'b,
    {
        Reader::new(bytes, 0, self.requirement)
    }

    /// The same reader under another requirement.
    pub fn citing<'b>(&self, requirement: &'b str) -> Reader<'b>
    where
        'a: 'b,
    {
        Reader::new(self.bytes, self.at, requirement)
    }

    /// A reader that ends after the next `length` bytes, which this one passes.
    #[inline]
    pub fn part(&mut self, name: &str, length: usize) -> Result<Self, Finding> {
        let start = self.at;
        self.take(name, length).map(|_| Self::new(&self.bytes[..self.at], start, self.requirement))
    }

    /// With the bytes that have been read.
    pub fn all(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    #[cold]
    pub fn fault(&self, path: &str, detail: impl Into<String>) -> Finding {
        Finding::new(self.requirement, path, self.at, detail)
    }

    #[inline]
    pub fn take(&mut self, name: &str, length: usize) -> Result<&'a [u8], Finding> {
        let lack = || self.fault(name, format!("needs {length} bytes, and {} are left", self.rest().len()));
        let taken = self.rest().get(..length).ok_or_else(lack)?;
        self.at += length;
        Ok(taken)
    }

    /// `width` is at most 8.
    pub fn unsigned(&mut self, name: &str, width: usize) -> Result<u64, Finding> {
        Ok(self.take(name, width)?.iter().rfold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    pub fn until_nul(&mut self, name: &str) -> Result<&'a [u8], Finding> {
        let length = self.rest().iter().position(|byte| *byte == 0);
        let length = length.ok_or_else(|| self.fault(name, "the message ends before this text's NUL"))?;
        self.take(name, length + 1).map(|text| &text[..length])
    }

    pub fn counted(&mut self, name: &str) -> Result<&'a [u8], Finding> {
        let length = self.unsigned(name, 1)?;
        self.take(name, length as usize)
    }

    pub fn read(&mut self, into: &mut Fields, layout: &[(&str, Shape)]) -> Result<(), Finding> {
        for &(name, shape) in layout {
            let value = match shape {
                Shape::Unsigned(width) => self.unsigned(name, width)?.into(),
                Shape::Id => self.unsigned(name, 8)?.to_string().into(),
                Shape::I32 => (self.unsigned(name, 4)? as i32).into(),
                Shape::F32 => widen(f32::from_bits(self.unsigned(name, 4)? as u32)).into(),
                Shape::Letter => char::from(self.take(name, 1)?[0]).to_string().into(),
                Shape::Token => hex::encode(self.take(name, 4)?).into(),
                Shape::Text | Shape::Counted => {
                    let is_ended = matches!(shape, Shape::Text);
                    insert_text(
                        into,
                        name,
                        if is_ended { self.until_nul(name)? } else { self.counted(name)? },
                    );
                    continue;
                }
            };
            into.insert(name.to_owned(), value);
        }
        Ok(())
    }

    /// Reads a count and that many items, keeping those that are whole.
    pub fn list(
        &mut self,
        into: &mut Fields,
        name: &str,
        count: u64,
        mut item: impl FnMut(&mut Self) -> Result<Value, Finding>,
    ) -> Result<(), Finding> {
        let mut items = Vec::new();
        let read = (0..count).try_for_each(|index| {
            let placed = |fault: Finding| Finding {
                path: format!("{name}[{index}].{}", fault.path).trim_end_matches('.').to_owned(),
                detail: format!("{}; the count is {count}", fault.detail),
                ..fault
            };
            item(self).map(|value| items.push(value)).map_err(placed)
        });
        into.insert(name.to_owned(), items.into());
        read
    }

    pub fn object(&mut self, layout: &[(&str, Shape)]) -> Result<Value, Finding> {
        let mut fields = Fields::new();
        self.read(&mut fields, layout).map(|()| fields.into())
    }

    /// Keeps whatever is left as `extra_hex`, and refuses it.
    pub fn finish(&self, into: &mut Fields) -> Result<(), Finding> {
        if self.rest().is_empty() {
            return Ok(());
        }
        into.insert("extra_hex".into(), hex::encode(self.rest()).into());
        Err(self.excess())
    }

    pub fn excess(&self) -> Finding {
        self.fault("", format!("{} bytes follow the last field", self.rest().len()))
    }
}

/// By way of its shortest spelling, so that 0.1 is not 0.10000000149.
pub(crate) fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::NAN)
}

pub(crate) fn insert_text(into: &mut Fields, name: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let is_exact = matches!(text, std::borrow::Cow::Borrowed(_));
    into.insert(name.to_owned(), text.into());
    if !is_exact {
        into.insert(format!("{name}_hex"), hex::encode(bytes).into());
    }
}

/// The fields of a message to be written. One that is left out is zero or empty.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a>(Option<&'a Fields>);

impl<'a> From<&'a Fields> for Given<'a> {
    fn from(fields: &'a Fields) -> Self {
        Self(Some(fields))
    }
}

impl<'a> Given<'a> {
    pub fn of(name: &str, value: &'a Value) -> Result<Self, EncodeError> {
        value.as_object().map(Self::from).ok_or_else(|| EncodeError::new(name, "needs a mapping"))
    }

    pub fn get(self, name: &str) -> Option<&'a Value> {
        self.0?.get(name).filter(|value| !value.is_null())
    }

    fn typed<T>(
        self,
        name: &str,
        wanted: impl Display,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, EncodeError> {
        let unfit =
            |value| EncodeError::new(name, format!("must be {wanted}, not {}", crate::pattern::brief(value)));
        self.get(name).map(|value| read(value).ok_or_else(|| unfit(value))).transpose()
    }

    pub fn at_most(self, name: &str, max: u64) -> Result<Option<u64>, EncodeError> {
        self.typed(name, format_args!("a whole number from 0 to {max}"), |value| {
            value.as_u64().filter(|number| *number <= max)
        })
    }

    pub fn signed(self, name: &str) -> Result<Option<i32>, EncodeError> {
        self.typed(name, "a whole number of 32 bits with a sign", |value| value.as_i64()?.try_into().ok())
    }

    pub fn flag(self, name: &str) -> Result<Option<bool>, EncodeError> {
        self.typed(name, "`true` or `false`", Value::as_bool)
    }

    pub fn text(self, name: &str) -> Result<Option<&'a str>, EncodeError> {
        self.typed(name, "text", Value::as_str)
    }

    pub fn hex(self, name: &str) -> Result<Option<Vec<u8>>, EncodeError> {
        self.get(name).map(|hex| hex_field(name, hex)).transpose()
    }

    pub fn list(self, name: &str) -> Result<&'a [Value], EncodeError> {
        Ok(self.typed(name, "a list", Value::as_array)?.map_or(&[], Vec::as_slice))
    }

    pub fn nested(self, name: &str) -> Result<Self, EncodeError> {
        self.typed(name, "a mapping", Value::as_object).map(Self)
    }

    /// Text, or the exact bytes of `NAME_hex`.
    pub fn bytes(self, name: &str) -> Result<Vec<u8>, EncodeError> {
        match self.get(&format!("{name}_hex")) {
            Some(hex) => hex_field(name, hex),
            None => Ok(self.text(name)?.unwrap_or_default().into()),
        }
    }

    pub fn write(self, out: &mut Vec<u8>, layout: &[(&str, Shape)]) -> Result<(), EncodeError> {
        for &(name, shape) in layout {
            match shape {
                Shape::Unsigned(width) => {
                    let number =
                        self.at_most(name, u64::MAX.checked_shr(64 - 8 * width as u32).unwrap_or(0))?;
                    out.extend(&number.unwrap_or(0).to_le_bytes()[..width]);
                }
                Shape::Id => {
                    let id = |id: &Value| id.as_u64().or_else(|| id.as_str()?.parse().ok());
                    out.extend(
                        self.typed(name, "a decimal number of 64 bits", id)?.unwrap_or(0).to_le_bytes(),
                    );
                }
                Shape::I32 => out.extend(self.signed(name)?.unwrap_or(0).to_le_bytes()),
                Shape::F32 => {
                    let narrow =
                        |value: &Value| Some(value.as_f64()? as f32).filter(|number| number.is_finite());
                    out.extend(
                        self.typed(name, "a number that fits 32 bits", narrow)?.unwrap_or(0.0).to_le_bytes(),
                    );
                }
                Shape::Letter => {
                    let letter = |value: &Value| u8::try_from(value.as_str()?.parse::<char>().ok()?).ok();
                    out.push(self.typed(name, "one letter", letter)?.unwrap_or(0));
                }
                Shape::Token => match self.hex(name)?.unwrap_or(vec![0xff; 4]) {
                    token if token.len() == 4 => out.extend(token),
                    _ => return Err(EncodeError::new(name, "must be 4 bytes of hex")),
                },
                Shape::Text => put_text(out, name, &self.bytes(name)?)?,
                Shape::Counted => put_counted(out, name, &self.bytes(name)?)?,
            }
        }
        Ok(())
    }

    /// Appends `extra_hex`, and takes off the last `cut` bytes.
    pub fn spoil(self, out: &mut Vec<u8>) -> Result<(), EncodeError> {
        out.extend(self.hex("extra_hex")?.unwrap_or_default());
        let cut = self.at_most("cut", out.len() as u64)?.unwrap_or(0);
        out.truncate(out.len() - cut as usize);
        Ok(())
    }
}

pub(crate) fn put_text(out: &mut Vec<u8>, name: &str, bytes: &[u8]) -> Result<(), EncodeError> {
    if bytes.contains(&0) {
        return Err(EncodeError::new(name, "cannot hold a NUL, which would end it"));
    }
    out.extend(bytes.iter().chain(&[0]));
    Ok(())
}

pub(crate) fn put_counted(out: &mut Vec<u8>, name: &str, bytes: &[u8]) -> Result<(), EncodeError> {
    put_count(out, name, bytes.len() as u64, 1)?;
    out.extend(bytes);
    Ok(())
}

/// Refuses a count that would wrap.
pub(crate) fn put_count(out: &mut Vec<u8>, name: &str, count: u64, width: usize) -> Result<(), EncodeError> {
    let max = (1 << (8 * width)) - 1;
    if count > max {
        return Err(EncodeError::new(
            name,
            format!("has a length of {count}, and the wire holds at most {max}"),
        ));
    }
    out.extend(&count.to_le_bytes()[..width]);
    Ok(())
}
