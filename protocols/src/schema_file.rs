//! A JSON Schema that a user wrote, in place or in a file.

use std::path::Path;

use netconform_syntax::{Error, Kind, Node, Result, closest, is_yaml};
use serde_json::Value;

use crate::OwnSchema;

/// The keywords whose value is a schema or a list of them.
const NESTING: [&str; 15] = [
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];
/// Those that give a schema for each name.
const NAMING: [&str; 5] = ["$defs", "definitions", "dependentSchemas", "patternProperties", "properties"];
const OTHERS: [&str; 26] = [
    "$id",
    "$ref",
    "const",
    "dependencies",
    "dependentRequired",
    "enum",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "format",
    "id",
    "maxContains",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minContains",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "pattern",
    "required",
    "title",
    "type",
    "uniqueItems",
];

impl OwnSchema {
    /// A schema given in place, or as the name of a file beside the one that names it.
    pub fn read(node: &Node) -> Result<Self> {
        read(node).map(|(_, compiled)| compiled)
    }
}

pub(crate) fn read(node: &Node) -> Result<(Value, OwnSchema)> {
    let schema = match node.text().map(|name| Path::new(node.span.file()).with_file_name(name)) {
        Ok(path) if is_yaml(&path) || path.extension().is_some_and(|extension| extension == "json") => {
            netconform_syntax::read(&path).map_err(|error| error.or_at(&node.span))?
        }
        Ok(_) => return Err(node.error("a schema is a mapping, or the name of a `.json` or `.yaml` file")),
        Err(_) => node.clone(),
    };
    refuse_slips(&schema)?;
    let document = schema.to_json()?;
    let compiled = OwnSchema::new(&document).map_err(|problem| node.error(problem))?;
    Ok((document, compiled))
}

/// JSON Schema ignores a keyword that it does not know, so a misspelt one would check nothing.
fn refuse_slips(schema: &Node) -> Result<()> {
    let entries = match &schema.kind {
        Kind::List(schemas) => return schemas.iter().try_for_each(refuse_slips),
        _ => schema.entries().unwrap_or_default(),
    };
    entries.iter().try_for_each(|(key, value)| match &*key.name {
        name if NESTING.contains(&name) => refuse_slips(value),
        name if NAMING.contains(&name) => {
            value.entries()?.iter().try_for_each(|(_, inner)| refuse_slips(inner))
        }
        name if OTHERS.contains(&name) || name.starts_with("x-") => Ok(()),
        name => closest(name, NESTING.iter().chain(&NAMING).chain(&OTHERS)).map_or(Ok(()), |meant| {
            Err(Error::new(format!("unknown keyword `{name}`"))
                .at(&key.span)
                .help(format!("did you mean `{meant}`?")))
        }),
    })
}
