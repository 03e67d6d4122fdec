//! One JSON object while it is being read.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;
use smallvec::SmallVec;

use crate::binary::Fields;
use crate::described::layout::Test;
use crate::described::number::to_json;

/// Fields in their order. Unlike a map, they cost nothing to take back or to pass on.
pub(crate) type Entries<'l> = Vec<(Cow<'l, str>, Value)>;

pub(in crate::described) fn into_fields(kind: Option<&str>, entries: Entries<'_>) -> Fields {
    let mut fields = Fields::with_capacity(entries.len() + 1);
    if let Some(kind) = kind {
        fields.insert("type".into(), kind.into());
    }
    for (name, value) in entries {
        fields.insert(name.into_owned(), value);
    }
    fields
}

pub(super) struct Object<'l> {
    pub entries: Entries<'l>,
    pub slots: SmallVec<[Slot; 12]>,
    /// By slot, the values that tests need and that are no plain integers.
    pub tested: Vec<(usize, Value)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub start: usize,
    pub end: usize,
    /// Whether reading got past it, even if it is not there.
    pub is_passed: bool,
    /// For a plain integer: its lowest 64 bits, and whether it is negative.
    number: Option<(u64, bool)>,
}

impl Slot {
    #[inline]
    pub fn new(bytes: Range<usize>, number: Option<i128>) -> Self {
        let number = number.map(|number| (number as u64, number < 0));
        Self { start: bytes.start, end: bytes.end, is_passed: true, number }
    }

    #[inline]
    pub fn number(&self) -> Option<i128> {
        self.number.map(|(bits, is_negative)| if is_negative { (bits as i64).into() } else { bits.into() })
    }
}

impl<'l> Object<'l> {
    pub fn new(slots: usize) -> Self {
        Self {
            entries: Vec::with_capacity(slots.min(8)),
            slots: SmallVec::from_elem(Slot::default(), slots),
            tested: Vec::new(),
        }
    }

    #[inline]
    pub fn show(&mut self, name: impl Into<Cow<'l, str>>, value: impl Into<Value>) {
        self.entries.push((name.into(), value.into()));
    }

    /// Only of a field that is used.
    pub fn value(&self, slot: usize) -> Cow<'_, Value> {
        match self.tested.iter().find(|(own, _)| *own == slot) {
            Some((_, value)) => Cow::Borrowed(value),
            None => Cow::Owned(self.slots[slot].number().map_or(Value::Null, to_json)),
        }
    }

    #[inline(always)]
    pub fn meets(&self, tests: &[Test]) -> bool {
        tests.iter().all(|test| match self.slots[test.slot].number() {
            Some(number) => test.allows(number),
            None => test.holds(&self.value(test.slot)),
        })
    }
}
