//! From YAML to a pattern.

use std::sync::Arc;

use netconform_syntax::{Error, Key, Kind, Node, Result};
use regex::Regex;

use super::{Comparison, Pattern, Test};
use crate::template::field_name;
use crate::{Names, Template};

pub const OPERATORS: [&str; 14] = [
    "$capture",
    "$regex",
    "$gt",
    "$gte",
    "$lt",
    "$lte",
    "$type",
    "$absent",
    "$len",
    "$contains",
    "$each",
    "$one_of",
    "$not",
    "$exactly",
];

const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "null"];

impl Pattern {
    /// Compiles an expanded node, and adds to `names` what a match is certain to capture.
    pub fn compile(node: &Node, names: &mut Names) -> Result<Self> {
        let test = match &node.kind {
            Kind::List(items) => {
                Test::Array(items.iter().map(|item| Self::compile(item, names)).collect::<Result<_>>()?)
            }
            Kind::Map(entries) => return Self::mapping(node, entries, names),
            _ => Test::Equals(Template::compile(node, names)?),
        };
        Ok(Self::at(node, test))
    }

    fn at(node: &Node, test: Test) -> Self {
        Self { test: Arc::new(test), span: node.span.clone() }
    }

    fn mapping(node: &Node, entries: &[(Key, Node)], names: &mut Names) -> Result<Self> {
        let mut fields = Vec::new();
        let mut parts = Vec::new();
        for (key, value) in entries {
            match field_name(&key.name) {
                Some(name) => fields.push((name.to_owned(), Self::compile(value, names)?)),
                None => parts.push(Self::at(node, operator(key, value, names)?)),
            }
        }
        if parts.is_empty() || !fields.is_empty() {
            parts.insert(0, Self::at(node, Test::Object(fields)));
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Self::at(node, Test::All(parts)) })
    }
}

fn operator(key: &Key, value: &Node, names: &mut Names) -> Result<Test> {
    // These may match without looking at any value, so what they capture cannot be relied on.
    let uncertain = |names: &Names| Pattern::compile(value, &mut names.clone());
    Ok(match &*key.name {
        "$capture" if matches!(value.kind, Kind::List(_)) => Test::All(
            value
                .items()?
                .iter()
                .map(|name| Ok(Pattern::at(name, capture(name, names)?)))
                .collect::<Result<_>>()?,
        ),
        "$capture" => capture(value, names)?,
        "$regex" => Test::Regex(Regex::new(value.text()?).map_err(|error| {
            let reason = error.to_string();
            value.error(format!("invalid regex: {}", reason.rsplit("error: ").next().unwrap_or_default()))
        })?),
        "$gt" => compare(Comparison::Greater, value, names)?,
        "$gte" => compare(Comparison::AtLeast, value, names)?,
        "$lt" => compare(Comparison::Less, value, names)?,
        "$lte" => compare(Comparison::AtMost, value, names)?,
        "$type" if matches!(value.kind, Kind::Null) => Test::Type("null"),
        "$type" => Test::Type(value.choice("type", &TYPES.map(|name| (name, name)))?),
        "$absent" => Test::Present(!value.boolean()?),
        "$len" => Test::Len(Pattern::compile(value, names)?),
        "$contains" => Test::Contains(Pattern::compile(value, names)?, value.text().ok().map(str::to_owned)),
        "$each" => Test::Each(uncertain(names)?),
        "$not" => Test::Not(uncertain(names)?),
        "$one_of" => Test::OneOf(names.branch(value.items()?, Pattern::compile)?),
        "$exactly" => Test::Equals(Template::compile(value, names)?),
        other => return Err(Error::unknown("operator", other, OPERATORS).at(&key.span)),
    })
}

fn capture(value: &Node, names: &mut Names) -> Result<Test> {
    let name = &names.scope.qualified(value.text()?);
    if names.scope.names().any(|taken| taken == name) {
        return Err(value
            .error(format!("`{name}` is already a setting or variable"))
            .help("capture under another name"));
    }
    names.add(name);
    Ok(Test::Capture(name.to_owned()))
}

fn compare(comparison: Comparison, bound: &Node, names: &Names) -> Result<Test> {
    let template = Template::compile(bound, names)?;
    match template.fixed() {
        Some(value) if !value.is_number() => Err(bound.expected("a number")),
        _ => Ok(Test::Compare(comparison, template)),
    }
}

impl Names {
    /// Compiles alternatives, after which only what all of them capture is certain.
    pub fn branch<T>(
        &mut self,
        options: &[Node],
        mut compile: impl FnMut(&Node, &mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let before = self.captured.len();
        let mut common: Option<Vec<String>> = None;
        let mut compiled = Vec::new();
        for option in options {
            compiled.push(compile(option, self)?);
            let own = self.captured.split_off(before);
            if !std::mem::take(&mut self.is_dead_end) {
                common.get_or_insert_with(|| own.clone()).retain(|name| own.contains(name));
            }
        }
        self.captured.extend(common.unwrap_or_default());
        Ok(compiled)
    }
}
