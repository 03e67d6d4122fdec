//! A field's `valid`, as JSON Schema.

use netconform_syntax::{Kind as Yaml, Node, Result};
use serde_json::Value;

use super::scope::literal;
use crate::described::layout::{Field, Kind, Spelling};
use crate::described::number::from_json;

pub(super) fn narrow(field: &mut Field, valid: &Node) -> Result<()> {
    let (allowed, is_hex) = (Value::from(field.schema.clone()), matches!(field.kind, Kind::Bytes));
    let value = |node: &Node| literal(node, &allowed, is_hex);
    if !matches!(valid.kind, Yaml::Map(_)) {
        let values = valid.one_or_more()?.iter().map(value).collect::<Result<Vec<_>>>()?;
        if let [Some(only)] = values.iter().map(from_json).collect::<Vec<_>>()[..] {
            field.bounds = only..=only;
        }
        field.schema.insert("enum".into(), values.into());
        return Ok(());
    }
    let fields = valid.fields(&["min", "max", "eq", "any-of"])?;
    if let Some((key, values)) = fields.at_most_one(&["eq", "any-of"])? {
        ["min", "max"].into_iter().try_for_each(|bound| fields.at_most_one(&[key, bound]).map(drop))?;
        return narrow(field, values);
    }
    let mut given = Vec::new();
    for (key, of_number, of_length) in [("min", "minimum", "minLength"), ("max", "maximum", "maxLength")] {
        let Some(node) = fields.get(key) else { continue };
        let (keyword, bound) = match field.kind {
            Kind::Integer(_, Spelling::Number) | Kind::Float(_) => (of_number, value(node)?),
            Kind::Text(_) => (of_length, node.count()?.into()),
            Kind::Bytes => (of_length, node.count()?.saturating_mul(2).into()),
            _ => return Err(node.error(format!("`{key}` needs a number, text or bytes"))),
        };
        given.extend(bound.as_f64());
        field.schema.insert(keyword.into(), bound);
    }
    if let [Some(min), Some(max)] = ["minimum", "maximum"].map(|key| from_json(field.schema.get(key)?)) {
        field.bounds = min..=max;
    }
    if given.is_sorted() { Ok(()) } else { Err(valid.error("`min` is over `max`")) }
}
