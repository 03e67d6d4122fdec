//! A field's `valid` and `schema`, as JSON Schema.

use netconform_syntax::{Kind as Yaml, Node, Result};
use serde_json::Value;

use super::scope::literal;
use crate::binary::Fields;
use crate::described::layout::{Field, Kind, Spelling};
use crate::described::number::from_json;
use crate::described::schema::tighten;

const OF_NUMBERS: [&str; 5] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const OF_TEXT: [&str; 4] = ["minLength", "maxLength", "pattern", "format"];
const OF_LISTS: [&str; 9] = [
    "items",
    "prefixItems",
    "unevaluatedItems",
    "minItems",
    "maxItems",
    "uniqueItems",
    "contains",
    "minContains",
    "maxContains",
];
const OF_OBJECTS: [&str; 10] = [
    "properties",
    "patternProperties",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "required",
    "dependentRequired",
    "dependentSchemas",
    "minProperties",
    "maxProperties",
];

/// Adds `own`, which was read from `node`, to what the field's type and `valid` allow.
pub(super) fn add_schema(field: &mut Field, mut own: Fields, node: &Node) -> Result<()> {
    let fitting: &[&str] = match field.kind {
        Kind::Json => {
            tighten(&mut field.schema, own);
            return Ok(());
        }
        Kind::Integer(_, Spelling::Number) | Kind::Float(_) => &OF_NUMBERS,
        Kind::Integer(_, Spelling::Enum(_)) | Kind::Text(_) | Kind::Bytes => &OF_TEXT,
        Kind::Integer(_, Spelling::Flags(_)) | Kind::Structure(_) => &OF_OBJECTS,
        _ => &[],
    };
    if field.repeat.is_some() {
        let is_of_list = |(keyword, value): &(String, Value)| {
            OF_LISTS.contains(&keyword.as_str()) || (keyword == "type" && value == "array")
        };
        (field.list_schema, own) = own.into_iter().partition(is_of_list);
    }
    // The one way to widen a type: `NaN` and `inf` are text.
    let wider = own.get("type").filter(|_| matches!(field.kind, Kind::Float(_)));
    field.schema.extend(wider.map(|types| ("type".into(), types.clone())));
    let mut typed = [&OF_NUMBERS[..], &OF_LISTS, &OF_OBJECTS].concat();
    typed.extend(OF_TEXT.iter().filter(|_| wider.is_none()));
    if let Some(idle) = typed.iter().find(|keyword| own.contains_key(**keyword) && !fitting.contains(keyword))
    {
        return Err(node.error(format!("`{idle}` says nothing of a value of this type")));
    }
    tighten(&mut field.schema, own);
    Ok(())
}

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
