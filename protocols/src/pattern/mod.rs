//! What a message should look like. Objects match as subsets and arrays exactly.

mod compile;
mod index;
mod matching;

use std::sync::Arc;

use netconform_syntax::Span;
use regex::Regex;
use serde_json::{Number, Value};

pub use compile::OPERATORS;
pub use index::PatternIndex;
pub use matching::Mismatch;
pub(crate) use matching::equal;

use crate::{Captures, Template};

/// How an explanation says that a field is not there.
pub(crate) const MISSING: &str = "missing";
/// How much of a value an explanation quotes.
const BRIEF_BYTES: usize = 200;

#[derive(Clone, Debug)]
pub struct Pattern {
    test: Arc<Test>,
    pub span: Span,
}

#[derive(Debug)]
enum Test {
    Equals(Template),
    Object(Vec<(String, Pattern)>),
    Array(Vec<Pattern>),
    All(Vec<Pattern>),
    OneOf(Vec<Pattern>),
    Not(Pattern),
    Capture(String),
    Regex(Regex),
    Compare(Comparison, Template),
    Type(&'static str),
    Present(bool),
    Len(Pattern),
    /// With the operand as it was written, if it is a scalar.
    Contains(Pattern, Option<String>),
    Each(Pattern),
}

#[derive(Clone, Copy, Debug)]
enum Comparison {
    Greater,
    AtLeast,
    Less,
    AtMost,
}

impl Pattern {
    /// The exact value that this pattern demands of a top-level field, if it demands one.
    pub fn literal(&self, field: &str) -> Option<&Value> {
        let Test::Object(fields) = &*self.test else { return None };
        match &*fields.iter().find(|(name, _)| name == field)?.1.test {
            Test::Equals(template) => template.fixed(),
            _ => None,
        }
    }

    /// This pattern with the known captures written into its top-level fields, and `$one_of` taken apart.
    pub fn alternatives(&self, captures: &Captures) -> Vec<Self> {
        let with = |place: &Self, test| Self { test: Arc::new(test), span: place.span.clone() };
        match &*self.test {
            Test::OneOf(options) => options.iter().flat_map(|option| option.alternatives(captures)).collect(),
            Test::Equals(template) => {
                vec![with(self, Test::Equals(Template::Fixed(template.fill(captures))))]
            }
            Test::Object(fields) => match fields.as_slice() {
                [(name, only)] => (only.alternatives(captures).into_iter())
                    .map(|option| with(self, Test::Object(vec![(name.clone(), option)])))
                    .collect(),
                _ => {
                    let filled = |field: &Self| match &*field.test {
                        Test::Equals(_) => field.alternatives(captures).remove(0),
                        _ => field.clone(),
                    };
                    vec![with(
                        self,
                        Test::Object(
                            fields.iter().map(|(name, field)| (name.clone(), filled(field))).collect(),
                        ),
                    )]
                }
            },
            _ => vec![self.clone()],
        }
    }

    /// What the pattern asks for, in words.
    pub fn describe(&self, captures: &Captures) -> String {
        let list = |patterns: &[Self], joint: &str| {
            patterns.iter().map(|pattern| pattern.describe(captures)).collect::<Vec<_>>().join(joint)
        };
        match &*self.test {
            Test::Equals(template) => brief(&template.fill(captures)),
            Test::Object(fields) => {
                let fields =
                    fields.iter().map(|(name, field)| format!("{name}: {}", field.describe(captures)));
                format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
            Test::Array(items) => format!("[{}]", list(items, ", ")),
            Test::All(parts) => list(parts, " and "),
            Test::OneOf(options) => list(options, " or "),
            Test::Not(inner) => format!("not {}", inner.describe(captures)),
            Test::Capture(_) | Test::Present(true) => "any value".into(),
            Test::Present(false) => MISSING.into(),
            Test::Regex(regex) => format!("text matching /{regex}/"),
            Test::Compare(comparison, bound) => {
                let words = ["over", "of at least", "under", "of at most"][*comparison as usize];
                format!("a number {words} {}", bound.fill(captures))
            }
            Test::Type(name) => format!("a value of type {name}"),
            Test::Len(inner) => format!("length {}", inner.describe(captures)),
            Test::Contains(inner, _) => format!("something that contains {}", inner.describe(captures)),
            Test::Each(inner) => format!("an array in which each item is {}", inner.describe(captures)),
        }
    }
}

/// A value as JSON, cut short if it is long.
pub(crate) fn brief(value: &Value) -> String {
    let mut text = value.to_string();
    if text.len() > BRIEF_BYTES {
        text.truncate(text.floor_char_boundary(BRIEF_BYTES));
        text.push('…');
    }
    text
}

/// Exact for integers, where `f64` would call large neighbours equal.
fn compare_numbers(left: &Number, right: &Number) -> Option<std::cmp::Ordering> {
    let whole = |number: &Number| {
        let float = || number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 1e38);
        number.as_i128().or_else(|| float().map(|float| float as i128))
    };
    match (whole(left), whole(right)) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}
