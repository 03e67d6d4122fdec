//! A value with holes for captures.

use std::collections::HashMap;

use netconform_syntax::{Error, Kind, Node, Part, Result, Scope};
use serde_json::Value;

pub type Captures = HashMap<String, Value>;

/// The variables that a file can use at some point in it.
#[derive(Clone, Default)]
pub struct Names {
    /// Known at load time.
    pub scope: Scope,
    /// Certain to have been captured by then.
    pub captured: Vec<String>,
    /// Every name that a capture has set, in case it was captured before as well.
    pub written: Vec<String>,
    /// The alternative just compiled ends its case, so nothing later depends on what it captures.
    pub is_dead_end: bool,
}

impl Names {
    pub fn new(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    pub fn add(&mut self, name: &str) {
        for names in [&mut self.captured, &mut self.written] {
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
    }

    pub fn is_captured(&self, name: &str) -> bool {
        self.captured.iter().any(|captured| captured == name)
    }
}

#[derive(Clone, Debug)]
pub enum Template {
    Fixed(Value),
    Text(Vec<Part>),
    /// Text in which a capture after the start stays one segment.
    Path(Vec<Part>),
    Array(Vec<Template>),
    Object(Vec<(String, Template)>),
}

impl Template {
    /// Compiles an expanded node.
    pub fn compile(node: &Node, names: &Names) -> Result<Self> {
        let template = match &node.kind {
            Kind::Pending(parts) => {
                if let Some(name) =
                    parts.iter().filter_map(Part::variable).find(|name| !names.is_captured(name))
                {
                    let known = names.captured.iter().map(String::as_str).chain(names.scope.names());
                    return Err(Error::unknown("variable", name, known).at(&node.span));
                }
                Self::Text(parts.to_vec())
            }
            Kind::List(items) => {
                Self::Array(items.iter().map(|item| Self::compile(item, names)).collect::<Result<_>>()?)
            }
            Kind::Map(entries) => {
                let fields = entries.iter().map(|(key, value)| match field_name(&key.name) {
                    Some(name) => Ok((name.to_owned(), Self::compile(value, names)?)),
                    None => Err(Error::new(format!("`{}` cannot be used in a value to send", key.name))
                        .at(&key.span)
                        .help("only `$repeat` and `$join` can; write `$$` for a key that starts with `$`")),
                });
                Self::Object(fields.collect::<Result<_>>()?)
            }
            _ => Self::Fixed(node.to_json()?),
        };
        Ok(template.folded())
    }

    /// Marks a top-level field as the path of a URL.
    pub(crate) fn with_path_in(mut self, name: &str) -> Self {
        if let Self::Object(fields) = &mut self
            && let Some((_, field)) = fields.iter_mut().find(|(known, _)| known == name)
            && let Self::Text(parts) = field
        {
            parts.retain(|part| !matches!(part, Part::Text(text) if text.is_empty()));
            *field = Self::Path(std::mem::take(parts));
        }
        self
    }

    fn folded(self) -> Self {
        match self {
            Self::Array(items) if items.iter().all(|item| item.fixed().is_some()) => {
                Self::Fixed(items.into_iter().filter_map(Self::into_fixed).collect())
            }
            Self::Object(fields) if fields.iter().all(|(_, value)| value.fixed().is_some()) => {
                Self::Fixed(Value::Object(
                    fields
                        .into_iter()
                        .filter_map(|(name, value)| Some((name, value.into_fixed()?)))
                        .collect(),
                ))
            }
            open => open,
        }
    }

    fn into_fixed(self) -> Option<Value> {
        if let Self::Fixed(value) = self { Some(value) } else { None }
    }

    /// The value, if it uses no capture.
    pub fn fixed(&self) -> Option<&Value> {
        if let Self::Fixed(value) = self { Some(value) } else { None }
    }

    pub fn fill(&self, captures: &Captures) -> Value {
        self.fill_with(&|name| captures.get(name).cloned().unwrap_or_default())
    }

    pub(crate) fn fill_with(&self, lookup: &dyn Fn(&str) -> Value) -> Value {
        match self {
            Self::Fixed(value) => value.clone(),
            Self::Array(items) => items.iter().map(|item| item.fill_with(lookup)).collect(),
            Self::Object(fields) => Value::Object(
                fields.iter().map(|(name, value)| (name.clone(), value.fill_with(lookup))).collect(),
            ),
            Self::Path(parts) => {
                let spelled = parts.iter().enumerate().map(|(at, part)| match part {
                    Part::Text(text) => text.clone(),
                    Part::Variable(name) if at == 0 => spell(lookup(name)),
                    Part::Variable(name) => crate::http::escape(&spell(lookup(name))),
                });
                Value::String(spelled.collect())
            }
            Self::Text(parts) => match parts.as_slice() {
                // Standing alone, a capture keeps its JSON type.
                [Part::Variable(name)] => lookup(name),
                _ => Value::String(
                    parts
                        .iter()
                        .map(|part| match part {
                            Part::Text(text) => text.clone(),
                            Part::Variable(name) => spell(lookup(name)),
                        })
                        .collect(),
                ),
            },
        }
    }
}

/// A value inside text.
pub(crate) fn spell(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// The field that a key names, or `None` for an operator. `$$` stands for a leading `$`.
pub(crate) fn field_name(key: &str) -> Option<&str> {
    match key.strip_prefix('$') {
        Some(rest) => rest.starts_with('$').then_some(rest),
        None => Some(key),
    }
}
