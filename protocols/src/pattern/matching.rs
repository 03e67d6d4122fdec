//! Holding a value against a pattern.

use std::cmp::Ordering;

use netconform_syntax::Span;
use serde_json::Value;

use super::{BRIEF_BYTES, Comparison, Pattern, Test, brief, compare_numbers};
use crate::Captures;
use crate::template::spell;

/// The first place in which a value departs from a pattern.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub path: String,
    pub expected: String,
    pub actual: String,
    pub span: Span,
}

impl Pattern {
    /// On a match, adds what was captured to `captures`.
    pub fn matches(&self, value: &Value, captures: &mut Captures) -> bool {
        let mut attempt = Attempt { known: captures, fresh: Vec::new(), explain: false };
        let matched = attempt.check(self, Some(value)).is_ok();
        if matched {
            let fresh = attempt.fresh;
            captures.extend(fresh);
        }
        matched
    }

    /// As `matches`, capturing nothing.
    pub fn accepts(&self, value: &Value, captures: &Captures) -> bool {
        Attempt { known: captures, fresh: Vec::new(), explain: false }.check(self, Some(value)).is_ok()
    }

    pub fn mismatch(&self, value: &Value, captures: &Captures) -> Option<Mismatch> {
        let mut attempt = Attempt { known: captures, fresh: Vec::new(), explain: true };
        let mut mismatch = *attempt.check(self, Some(value)).err()??;
        mismatch.path = mismatch.path.trim_start_matches('.').to_owned();
        Some(mismatch)
    }
}

/// The error holds a reason only when one was asked for, since most rules fail to match most messages.
type Checked = Result<(), Option<Box<Mismatch>>>;

struct Attempt<'a> {
    known: &'a Captures,
    fresh: Vec<(String, Value)>,
    explain: bool,
}

impl Attempt<'_> {
    /// `value` is `None` for a field that is not there.
    fn check(&mut self, pattern: &Pattern, value: Option<&Value>) -> Checked {
        let holds = match (&*pattern.test, value) {
            (Test::Present(wanted), _) => *wanted == value.is_some(),
            (Test::All(parts), _) => return parts.iter().try_for_each(|part| self.check(part, value)),
            (Test::OneOf(options), _) => options.iter().any(|option| self.try_out(option, value)),
            (_, None) => false,
            (Test::Not(inner), _) => !self.try_out(inner, value),
            (Test::Object(fields), Some(Value::Object(object))) => {
                return fields.iter().try_for_each(|(name, field)| {
                    within(self.check(field, object.get(name)), || format!(".{name}"))
                });
            }
            (Test::Array(patterns), Some(Value::Array(items))) if patterns.len() == items.len() => {
                return self.check_items(patterns.iter().zip(items));
            }
            (Test::Each(inner), Some(Value::Array(items))) => {
                return self.check_items(items.iter().map(|item| (inner, item)));
            }
            (Test::Capture(name), Some(value)) => {
                self.fresh.push((name.clone(), value.clone()));
                true
            }
            (Test::Equals(template), Some(value)) => match template.fixed() {
                Some(wanted) => equal(wanted, value),
                None => equal(&self.fill(template), value),
            },
            (Test::Regex(regex), Some(Value::String(text))) => regex.is_match(text),
            (Test::Compare(comparison, bound), Some(Value::Number(number))) => {
                let order = self.fill(bound).as_number().and_then(|bound| compare_numbers(number, bound));
                order.is_some_and(|order| comparison.allows(order))
            }
            (Test::Type(name), Some(value)) => has_type(value, name),
            (Test::Len(inner), Some(value)) => {
                length(value).is_some_and(|n| self.try_out(inner, Some(&n.into())))
            }
            (Test::Contains(inner, _), Some(Value::Array(items))) => {
                items.iter().any(|item| self.try_out(inner, Some(item)))
            }
            (Test::Contains(_, Some(part)), Some(Value::String(text))) => text.contains(part),
            (Test::Contains(inner, None), Some(Value::String(text))) => match &*inner.test {
                Test::Equals(captured) => text.contains(&spell(self.fill(captured))),
                _ => self.try_out(inner, value),
            },
            _ => false,
        };
        if holds { Ok(()) } else { Err(self.explain.then(|| self.reason(pattern, value))) }
    }

    fn check_items<'p>(&mut self, pairs: impl Iterator<Item = (&'p Pattern, &'p Value)>) -> Checked {
        pairs.enumerate().try_for_each(|(index, (pattern, item))| {
            within(self.check(pattern, Some(item)), || format!("[{index}]"))
        })
    }

    /// Checks an alternative, and forgets its captures if it fails.
    fn try_out(&mut self, pattern: &Pattern, value: Option<&Value>) -> bool {
        let (captured, explain) = (self.fresh.len(), std::mem::take(&mut self.explain));
        let matched = self.check(pattern, value).is_ok();
        self.explain = explain;
        if !matched {
            self.fresh.truncate(captured);
        }
        matched
    }

    fn fill(&self, template: &crate::Template) -> Value {
        template.fill_with(&|name| {
            let fresh = self.fresh.iter().rfind(|(captured, _)| captured == name).map(|(_, value)| value);
            fresh.or_else(|| self.known.get(name)).cloned().unwrap_or_default()
        })
    }

    fn reason(&self, pattern: &Pattern, value: Option<&Value>) -> Box<Mismatch> {
        let mut captures = self.known.clone();
        captures.extend(self.fresh.iter().cloned());
        let actual = match (&*pattern.test, value, value.and_then(length)) {
            (_, None, _) => super::MISSING.to_owned(),
            (Test::Len(_) | Test::Array(_), Some(value), Some(length)) => {
                format!("length {length}: {}", brief(value))
            }
            (Test::Equals(wanted), Some(Value::String(text)), _)
                if let Some(difference) =
                    self.fill(wanted).as_str().and_then(|wanted| far_difference(wanted, text)) =>
            {
                difference
            }
            (_, Some(value), _) => brief(value),
        };
        Box::new(Mismatch {
            path: String::new(),
            expected: pattern.describe(&captures),
            actual,
            span: pattern.span.clone(),
        })
    }
}

/// Where `text` leaves `wanted`, if that is further in than a quotation of both would show.
fn far_difference(wanted: &str, text: &str) -> Option<String> {
    let same = wanted.bytes().zip(text.bytes()).take_while(|(wanted, byte)| wanted == byte).count();
    let (start, rest) = text.split_at(text.floor_char_boundary(same));
    let [same, length, wanted] = [start, text, wanted].map(|text| text.chars().count());
    (start.len() > BRIEF_BYTES / 2).then(|| match rest {
        "" => format!("only the first {length} of those {wanted} characters"),
        rest => {
            format!("{length} characters for {wanted}; after the first {same} comes {}", brief(&rest.into()))
        }
    })
}

fn within(mut checked: Checked, segment: impl FnOnce() -> String) -> Checked {
    if let Err(Some(mismatch)) = &mut checked {
        mismatch.path.insert_str(0, &segment());
    }
    checked
}

impl Comparison {
    fn allows(self, order: Ordering) -> bool {
        match self {
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
        }
    }
}

/// JSON equality, in which `1` and `1.0` are the same number.
pub(crate) fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => compare_numbers(left, right) == Some(Ordering::Equal),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| equal(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(name, left)| right.get(name).is_some_and(|right| equal(left, right)))
        }
        _ => left == right,
    }
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && !number.is_f64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::String(text) => Some(text.chars().count()),
        Value::Array(items) => Some(items.len()),
        Value::Object(fields) => Some(fields.len()),
        _ => None,
    }
}
