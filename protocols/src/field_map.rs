//! Which bytes of a message hold which field. No codec needs to say: a byte belongs to the field that changes with it.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use crate::{Dialect, Side, Start};

/// The work grows with the square of the length.
const MAX_BYTES: usize = 2048;

/// Each scalar, and each empty list or mapping, by a path such as `payload.data[0].key`.
pub(crate) fn leaves(value: &Value) -> BTreeMap<String, &Value> {
    fn collect<'v>(value: &'v Value, path: String, into: &mut BTreeMap<String, &'v Value>) {
        let dot = if path.is_empty() { "" } else { "." };
        match value {
            Value::Object(fields) if !fields.is_empty() => {
                fields.iter().for_each(|(name, inner)| collect(inner, format!("{path}{dot}{name}"), into));
            }
            Value::Array(items) if !items.is_empty() => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, inner)| collect(inner, format!("{path}[{index}]"), into));
            }
            _ => _ = into.insert(path, value),
        }
    }
    let mut found = BTreeMap::new();
    collect(value, String::new(), &mut found);
    found
}

pub(crate) fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// What a change of one byte does to the decoded message.
struct Effect {
    at: usize,
    changed: Vec<String>,
    /// As when the byte is in a JSON key.
    vanished: Vec<String>,
}

pub struct FieldMap(Vec<Effect>);

impl FieldMap {
    pub fn new(dialect: &Dialect, from: Side, bytes: &[u8]) -> Self {
        let read = |bytes: &[u8]| {
            let mut codec = (dialect.protocol.make_codec)(dialect, Start::Anywhere);
            let frame = codec.decode(from, bytes).ok()?.or_else(|| codec.decode_last(from, bytes))?;
            (frame.length == bytes.len()).then_some(frame.value)
        };
        let Some(original) = Some(bytes).filter(|bytes| bytes.len() <= MAX_BYTES).and_then(read) else {
            return Self(Vec::new());
        };
        let (before, mut altered) = (leaves(&original), bytes.to_vec());
        let effect = |at: usize| {
            altered[at] ^= 1;
            let value = read(&altered);
            altered[at] ^= 1;
            let value = value?;
            let (after, mut effect) =
                (leaves(&value), Effect { at, changed: Vec::new(), vanished: Vec::new() });
            for (path, old) in &before {
                match after.get(path) {
                    None => effect.vanished.push(path.clone()),
                    Some(new) if new != old => effect.changed.push(path.clone()),
                    Some(_) => {}
                }
            }
            Some(effect)
        };
        Self((0..bytes.len()).filter_map(effect).collect())
    }

    /// The bytes of the field at `path`.
    pub fn range(&self, path: &str) -> Option<Range<usize>> {
        self.span(path, |effect| &effect.changed).or_else(|| self.span(path, |effect| &effect.vanished))
    }

    /// A count or a terminator changes the field too, and much else with it. Its own bytes change the least.
    fn span(&self, path: &str, paths: impl Fn(&Effect) -> &Vec<String>) -> Option<Range<usize>> {
        let touching = || self.0.iter().filter(|effect| paths(effect).iter().any(|own| is_within(own, path)));
        let beside = |effect: &Effect| {
            effect.changed.iter().chain(&effect.vanished).filter(|other| !is_within(other, path)).count()
        };
        let least = touching().map(beside).min()?;
        let mut own = touching().filter(|effect| beside(effect) == least).map(|effect| effect.at);
        let first = own.next()?;
        Some(first..own.next_back().unwrap_or(first) + 1)
    }
}
