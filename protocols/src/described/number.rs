//! Integers and floats as they lie in bytes.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::binary::widen;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Little,
    Big,
}

impl Order {
    pub const NAMED: [(&str, Self); 2] = [("le", Self::Little), ("be", Self::Big)];

    #[inline]
    pub fn read(self, bytes: &[u8]) -> u64 {
        let shift_in = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self == Self::Big { bytes.iter().fold(0, shift_in) } else { bytes.iter().rfold(0, shift_in) }
    }

    fn write(self, bits: u64, width: usize) -> Vec<u8> {
        match self {
            Self::Little => bits.to_le_bytes()[..width].to_vec(),
            Self::Big => bits.to_be_bytes()[8 - width..].to_vec(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Unsigned,
    TwosComplement,
    Zigzag,
}

#[derive(Clone, Copy)]
pub(super) struct Integer {
    /// In bytes, of the value.
    pub width: usize,
    pub sign: Sign,
    /// `None` for a varint: seven bits a byte, the lowest first.
    pub order: Option<Order>,
}

pub(super) const VARINTS: [(&str, usize, Sign); 6] = [
    ("uvarint32", 4, Sign::Unsigned),
    ("uvarint64", 8, Sign::Unsigned),
    ("varint32", 4, Sign::TwosComplement),
    ("varint64", 8, Sign::TwosComplement),
    ("zigzag32", 4, Sign::Zigzag),
    ("zigzag64", 8, Sign::Zigzag),
];

impl Integer {
    pub fn bits(self) -> u32 {
        8 * self.width as u32
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub fn range(self) -> RangeInclusive<i128> {
        let max = i128::from(self.mask());
        if self.sign == Sign::Unsigned { 0..=max } else { -(max / 2) - 1..=max / 2 }
    }

    pub fn least_bytes(self) -> usize {
        if self.order.is_some() { self.width } else { 1 }
    }

    pub fn value_of(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        match self.sign {
            Sign::Unsigned => bits.into(),
            Sign::TwosComplement => ((bits << unused) as i64 >> unused).into(),
            Sign::Zigzag => i128::from(bits >> 1) ^ -i128::from(bits & 1),
        }
    }

    /// `number` is in range.
    pub fn write(self, number: i128) -> Vec<u8> {
        let spread = if self.sign == Sign::Zigzag { (number << 1) ^ (number >> 127) } else { number };
        let mut bits = spread as u64 & self.mask();
        if let Some(order) = self.order {
            return order.write(bits, self.width);
        }
        let mut bytes = Vec::new();
        while bits > 0x7f {
            bytes.push(bits as u8 | 0x80);
            bits >>= 7;
        }
        bytes.push(bits as u8);
        bytes
    }
}

#[derive(Clone, Copy)]
pub(super) struct Float {
    pub width: usize,
    pub order: Order,
}

impl Float {
    pub fn max(self) -> f64 {
        if self.width == 4 { widen(f32::MAX) } else { f64::MAX }
    }

    /// What JSON has no number for is text: `NaN`, `inf` or `-inf`.
    pub fn read(self, bytes: &[u8]) -> Value {
        let bits = self.order.read(bytes);
        let number = if self.width == 4 { widen(f32::from_bits(bits as u32)) } else { f64::from_bits(bits) };
        if number.is_finite() { number.into() } else { number.to_string().into() }
    }

    pub fn write(self, value: &Value) -> Option<Vec<u8>> {
        let number = match value {
            Value::String(text) => text.parse().ok().filter(|number: &f64| !number.is_finite())?,
            _ => value.as_f64().filter(|number| number.abs() <= self.max())?,
        };
        let bits = if self.width == 4 { (number as f32).to_bits().into() } else { number.to_bits() };
        Some(self.order.write(bits, self.width))
    }
}

/// `number` fits 64 bits, with a sign or without.
pub(super) fn to_json(number: i128) -> Value {
    u64::try_from(number).map_or_else(|_| (number as i64).into(), Value::from)
}

pub(super) fn from_json(value: &Value) -> Option<i128> {
    value.as_number()?.as_i128()
}
