//! The tree of a YAML file, and typed access to its values.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use crate::{Error, Result, Span};

/// The most that one value may hold once aliases, variables and `$repeat` are written out.
pub(crate) const MAX_WEIGHT: usize = 64 << 20;
pub(crate) const MAX_DEPTH: usize = 64;
/// What a value counts toward `MAX_WEIGHT` beside its text.
const NODE_WEIGHT: usize = 32;
const MAX_DURATION: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
    pub(crate) weight: usize,
    depth: u8,
    /// Whether it holds a variable, `$repeat` or `$join`.
    pub(crate) expands: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null,
    /// A number or boolean, with its spelling: `0010` is ten as a number but two bytes as hex.
    Plain(Arc<(Value, String)>),
    Text(Arc<str>),
    /// Text that holds variables whose values are known only at run time.
    Pending(Arc<[Part]>),
    List(Arc<[Node]>),
    Map(Arc<[(Key, Node)]>),
}

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Variable(String),
}

#[derive(Clone, Debug)]
pub struct Key {
    pub name: Arc<str>,
    pub span: Span,
}

impl Node {
    pub(crate) fn new(kind: Kind, span: Span) -> Result<Self> {
        let add = |(weight, depth): (usize, usize), child: &Node| {
            (weight + child.weight, depth.max(child.depth.into()))
        };
        let (weight, depth) = match &kind {
            Kind::Null | Kind::Plain(_) => (0, 0),
            Kind::Text(text) => (text.len(), 0),
            Kind::Pending(parts) => (parts.iter().map(Part::weight).sum(), 0),
            Kind::List(items) => items.iter().fold((0, 0), add),
            Kind::Map(entries) => entries.iter().map(|(_, value)| value).fold((0, 0), add),
        };
        check_weight(weight, &span)?;
        if depth > MAX_DEPTH {
            return Err(too_deep(&span));
        }
        let expands = match &kind {
            Kind::Text(text) => text.contains("${"),
            Kind::List(items) => items.iter().any(|item| item.expands),
            Kind::Map(entries) => {
                entries.iter().any(|(key, value)| value.expands || matches!(&*key.name, "$repeat" | "$join"))
            }
            _ => false,
        };
        Ok(Self { kind, span, weight: weight + NODE_WEIGHT, depth: depth as u8 + 1, expands })
    }

    /// About how many bytes the value holds when written out.
    pub fn weight(&self) -> usize {
        self.weight
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(&self.span)
    }

    /// The error for a value of the wrong type.
    pub fn expected(&self, wanted: &str) -> Error {
        let found = match &self.kind {
            Kind::Null => "nothing",
            Kind::Plain(plain) if plain.0.is_boolean() => "a boolean",
            Kind::Plain(_) => "a number",
            Kind::Text(_) => "text",
            Kind::List(_) => "a list",
            Kind::Map(_) => "a mapping",
            Kind::Pending(parts) => {
                let name = parts.iter().find_map(Part::variable).unwrap_or_default();
                return self
                    .error(format!("variable `{name}` has no value here"))
                    .help("only settings, `vars`, table rows and `with` can be used in this place");
            }
        };
        self.error(format!("expected {wanted}, found {found}"))
    }

    /// Any scalar, as it was written.
    pub fn text(&self) -> Result<&str> {
        match &self.kind {
            Kind::Text(text) => Ok(text),
            Kind::Plain(plain) => Ok(&plain.1),
            _ => Err(self.expected("text")),
        }
    }

    fn plain(&self) -> Option<&Value> {
        match &self.kind {
            Kind::Plain(plain) => Some(&plain.0),
            _ => None,
        }
    }

    pub fn boolean(&self) -> Result<bool> {
        self.plain().and_then(Value::as_bool).ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub fn count(&self) -> Result<usize> {
        let count = self.plain().and_then(Value::as_u64).and_then(|count| usize::try_from(count).ok());
        count.ok_or_else(|| self.expected("a whole number of 0 or more"))
    }

    pub fn positive_count(&self) -> Result<usize> {
        Some(self.count()?)
            .filter(|count| *count > 0)
            .ok_or_else(|| self.error("expected a number of 1 or more"))
    }

    pub fn duration(&self) -> Result<Duration> {
        let text = self.text().map_err(|_| self.expected("a duration such as `2s`"))?;
        parse_duration(text).map_err(|message| self.error(message))
    }

    /// The value that `choices` gives for this word.
    pub fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        let word = self.text()?;
        let found = choices.iter().find(|(name, _)| *name == word).map(|(_, value)| *value);
        found.ok_or_else(|| Error::unknown(what, word, choices.iter().map(|(name, _)| name)).at(&self.span))
    }

    pub fn list(&self) -> Result<&[Node]> {
        match &self.kind {
            Kind::List(items) => Ok(items),
            _ => Err(self.expected("a list")),
        }
    }

    /// A list with at least one item.
    pub fn items(&self) -> Result<&[Node]> {
        Some(self.list()?).filter(|items| !items.is_empty()).ok_or_else(|| self.error("this list is empty"))
    }

    /// The items of a list that is not empty, or a lone value as a list of one.
    pub fn one_or_more(&self) -> Result<&[Node]> {
        match &self.kind {
            Kind::List(_) => self.items(),
            _ => Ok(std::slice::from_ref(self)),
        }
    }

    /// One text or a list of them.
    pub fn texts(&self) -> Result<Vec<String>> {
        self.one_or_more()?.iter().map(|node| node.text().map(str::to_owned)).collect()
    }

    pub fn entries(&self) -> Result<&[(Key, Node)]> {
        match &self.kind {
            Kind::Map(entries) => Ok(entries),
            _ => Err(self.expected("a mapping")),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        let Kind::Map(entries) = &self.kind else { return None };
        entries.iter().find(|(key, _)| &*key.name == name).map(|(_, value)| value)
    }

    /// The same place in the file, holding something else.
    pub fn replaced(&self, kind: Kind) -> Result<Self> {
        Self::new(kind, self.span.clone())
    }

    /// A value from outside any file, at this place.
    pub(crate) fn replaced_by_json(&self, value: &Value) -> Result<Self> {
        self.replaced(match value {
            Value::Null => Kind::Null,
            Value::String(text) => Kind::Text(text.as_str().into()),
            Value::Array(items) => {
                Kind::List(items.iter().map(|item| self.replaced_by_json(item)).collect::<Result<_>>()?)
            }
            Value::Object(fields) => {
                let key = |name: &String| Key { name: name.as_str().into(), span: self.span.clone() };
                Kind::Map(
                    fields
                        .iter()
                        .map(|(name, value)| Ok((key(name), self.replaced_by_json(value)?)))
                        .collect::<Result<_>>()?,
                )
            }
            plain => Kind::Plain(Arc::new((plain.clone(), plain.to_string()))),
        })
    }

    pub fn to_json(&self) -> Result<Value> {
        Ok(match &self.kind {
            Kind::Null => Value::Null,
            Kind::Plain(plain) => plain.0.clone(),
            Kind::Text(text) => Value::from(&**text),
            Kind::Pending(_) => return Err(self.expected("a value")),
            Kind::List(items) => items.iter().map(Self::to_json).collect::<Result<_>>()?,
            Kind::Map(entries) => Value::Object(
                entries
                    .iter()
                    .map(|(key, value)| Ok((key.name.to_string(), value.to_json()?)))
                    .collect::<Result<_>>()?,
            ),
        })
    }
}

impl Part {
    pub fn variable(&self) -> Option<&str> {
        match self {
            Self::Variable(name) => Some(name),
            Self::Text(_) => None,
        }
    }

    pub(crate) fn weight(&self) -> usize {
        let (Self::Text(text) | Self::Variable(text)) = self;
        text.len() + NODE_WEIGHT
    }
}

pub(crate) fn check_weight(weight: usize, span: &Span) -> Result<()> {
    match weight > MAX_WEIGHT {
        true => Err(Error::new(format!("this value expands to over {} MiB", MAX_WEIGHT >> 20)).at(span)),
        false => Ok(()),
    }
}

pub(crate) fn too_deep(span: &Span) -> Error {
    Error::new(format!("values nest more than {MAX_DEPTH} deep")).at(span)
}

/// Reads a duration from a file, a setting or the command line.
pub fn parse_duration(text: &str) -> std::result::Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(duration) if duration <= MAX_DURATION => Ok(duration),
        Ok(_) => Err(format!("`{text}` is longer than the limit of 24h")),
        Err(_) => {
            Err(format!("`{text}` is not a duration; write a number and a unit, such as `500ms` or `2s`"))
        }
    }
}
