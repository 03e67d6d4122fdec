//! Bodies as named fields. A word that is not of its field's kind stays text, for the schema to refuse.

use serde_json::Value;

use crate::binary::{Fields, Given};
use crate::{EncodeError, Finding};

pub(super) struct Form {
    pub kind: &'static str,
    pub action: &'static str,
    pub fields: &'static [(&'static str, Word)],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Word {
    /// The field's own name.
    Literal,
    Token,
    Integer,
    Number,
    /// A number with six decimals.
    Fixed,
    /// A number after `p`.
    Prefixed,
    /// A number, with or without that prefix.
    Player,
    /// As many words as the other fields leave.
    Text,
    /// The same, read as JSON. It is left out if it is none.
    Json,
}

impl Word {
    fn number(self, word: &str) -> Option<Value> {
        let is_plain = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit() || b"-.".contains(&byte));
        let integer = |word| Some(word).filter(is_plain)?.parse::<i64>().ok().map(Value::from);
        match self {
            Self::Integer => integer(word),
            Self::Prefixed => integer(word.strip_prefix('p')?),
            Self::Player => integer(word.strip_prefix('p').unwrap_or(word)),
            _ => {
                integer(word).or_else(|| serde_json::Number::from_f64(word.parse().ok()?).map(Value::Number))
            }
        }
    }

    fn is_number(self) -> bool {
        !matches!(self, Self::Literal | Self::Token | Self::Text | Self::Json)
    }
}

/// The first form that fits the whole body, or else the last whose opening word does.
pub(super) fn choose(
    candidates: impl Iterator<Item = &'static Form> + Clone,
    body: &str,
) -> Option<&'static Form> {
    let opening = body.split(' ').next();
    let mut opened = candidates.filter(|form| {
        form.fields.first().is_none_or(|(name, word)| *word != Word::Literal || opening == Some(name))
    });
    let fits = |form: &&Form| {
        let mut words = form.words(body);
        form.fields.iter().all(|(_, kind)| {
            words.next().is_some_and(|word| !kind.is_number() || kind.number(word).is_some())
        }) && words.next().is_none()
    };
    let last = opened.clone().last()?;
    Some(opened.find(|form| std::ptr::eq(*form, last) || fits(form)).unwrap_or(last))
}

impl Form {
    /// A word for each field while they last, and then all the rest as one.
    fn words<'a>(&self, body: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let (mut rest, mut fields) = (Some(body).filter(|body| !body.is_empty()), self.fields.iter());
        std::iter::from_fn(move || {
            let text = rest.take()?;
            let end = match fields.next().map(|(_, word)| word) {
                None => None,
                Some(Word::Text | Word::Json) => fields
                    .len()
                    .checked_sub(1)
                    .and_then(|later| text.rmatch_indices(' ').nth(later))
                    .map(|(at, _)| at),
                Some(_) => text.bytes().position(|byte| byte == b' '),
            };
            rest = end.map(|end| &text[end + 1..]);
            Some(&text[..end.unwrap_or(text.len())])
        })
    }

    pub fn read(&self, body: &str, into: &mut Fields, findings: &mut Vec<Finding>) {
        let mut words = self.words(body);
        for (&(name, kind), word) in self.fields.iter().zip(&mut words) {
            let value = match kind {
                Word::Literal => None,
                Word::Json => serde_json::from_str(word).ok(),
                Word::Token | Word::Text => Some(word.into()),
                _ => Some(kind.number(word).unwrap_or_else(|| word.into())),
            };
            let has_six_decimals = word.rsplit_once('.').is_some_and(|(_, decimals)| decimals.len() == 6);
            if kind == Word::Fixed && !has_six_decimals && value.as_ref().is_some_and(Value::is_number) {
                findings.push(Finding::unplaced(
                    "RTYPE-38",
                    name,
                    format!("{word} does not have six decimals"),
                ));
            }
            into.extend(value.map(|value| (name.to_owned(), value)));
        }
        into.extend(words.next().map(|extra| ("extra".to_owned(), extra.into())));
    }

    /// A field that is left out takes its value from `example`, or ends the body if that has none.
    pub fn write(&self, message: Given<'_>, example: &Value) -> Result<String, EncodeError> {
        let mut words = Vec::with_capacity(self.fields.len());
        for &(name, kind) in self.fields {
            words.push(match (kind, message.get(name).or_else(|| example.get(name))) {
                (Word::Literal, _) => name.to_owned(),
                (_, None) => break,
                (Word::Json, Some(value)) => value.to_string(),
                (Word::Text, Some(Value::String(text))) => text.clone(),
                (_, Some(Value::String(text))) if !text.contains(' ') => text.clone(),
                (Word::Fixed, Some(Value::Number(number))) => {
                    format!("{:.6}", number.as_f64().unwrap_or_default())
                }
                (Word::Prefixed, Some(Value::Number(number))) => format!("p{number}"),
                (_, Some(Value::Number(number))) => number.to_string(),
                _ => {
                    return Err(EncodeError::new(
                        name,
                        "must be a number or one word; write anything else as `body`",
                    ));
                }
            });
        }
        words.extend(message.text("extra")?.map(str::to_owned));
        Ok(words.join(" "))
    }

    /// Refuses a field that was changed beside a `body` that was not.
    pub fn check_agreement(&self, body: &str, message: Given<'_>) -> Result<(), EncodeError> {
        let mut read = Fields::new();
        self.read(body, &mut read, &mut Vec::new());
        let differs = |name: &&str| {
            message
                .get(name)
                .is_some_and(|given| read.get(*name).is_none_or(|read| !crate::pattern::equal(given, read)))
        };
        match self.fields.iter().map(|(name, _)| *name).chain(["extra"]).find(differs) {
            Some(name) => Err(EncodeError::new(name, "differs from `body`; give one")),
            None => Ok(()),
        }
    }
}
