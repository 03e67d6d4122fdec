//! From a description's YAML to its layouts and schemas, or to an error that points at the mistake.

mod computed;
mod fields;
mod frames;
mod kinds;
mod messages;
mod protocol;
mod scope;
mod sizes;
mod valid;

use std::sync::Arc;

use indexmap::IndexSet;
use netconform_syntax::{Error, Fields, Node, Result};
use serde_json::Value;

use super::layout::{Layout, Structure};
use super::number::Order;
use crate::{Requirement, Side};
use frames::Entry;
pub(crate) use protocol::load;
use sizes::Sizes;

const DEFAULT_MAX_SIZE: usize = 1 << 20;
const MAX_SIZE: usize = 16 << 20;
/// A message's fields count once for each side and endpoint that has it.
const MAX_FIELDS: usize = 20_000;

struct Loader<'n> {
    root: Fields<'n>,
    endian: Option<Order>,
    max_size: usize,
    requirements: &'n [Arc<Requirement>],
    /// What a fault breaks unless its message or field says.
    framing: String,
    /// Those of `types`, which come first among `self.types`.
    type_names: Vec<&'n str>,
    types: Vec<Structure>,
    fields: usize,
    /// In lower case.
    secrets: IndexSet<String>,
    personal: IndexSet<String>,
}

impl<'n> Loader<'n> {
    fn new(root: Fields<'n>, requirements: &'n [Arc<Requirement>]) -> Result<Self> {
        let max_size = root.optional("max_size", |size| {
            let fitting = Some(size.positive_count()?).filter(|size| *size <= MAX_SIZE);
            fitting.ok_or_else(|| size.error(format!("the limit is {MAX_SIZE}")))
        })?;
        let mut loader = Self {
            root,
            endian: root.optional("endian", |order| fields::any_case(order, "byte order", &Order::NAMED))?,
            max_size: max_size.unwrap_or(DEFAULT_MAX_SIZE),
            requirements,
            framing: String::new(),
            type_names: Vec::new(),
            types: Vec::new(),
            fields: 0,
            secrets: ["password".to_owned()].into(),
            personal: IndexSet::new(),
        };
        loader.framing = root.optional("checks", |id| loader.requirement(id))?.unwrap_or_default();
        Ok(loader)
    }

    /// For each endpoint, that of the server and that of the client.
    fn layouts(&mut self, endpoints: &[&str], entries: &[Entry<'_>]) -> Result<Vec<Layout>> {
        let named = self.root.optional("types", Node::entries)?.unwrap_or_default();
        if let Some((key, _)) = named.iter().find(|(key, _)| kinds::is_built_in(&key.name)) {
            return Err(Error::new(format!("`{}` is a built-in type", key.name)).at(&key.span));
        }
        self.type_names = named.iter().map(|(key, _)| &*key.name).collect();
        self.types = named.iter().map(|_| Structure::new(Vec::new(), 0)).collect();
        for (index, (_, node)) in named.iter().enumerate() {
            self.types[index] = self.structure(node.fields(&["doc", "seq"])?.required("seq")?)?;
        }
        let places = endpoints.iter().flat_map(|endpoint| Side::NAMED.map(|(_, from)| (*endpoint, from)));
        let mut layouts = places
            .map(|(endpoint, from)| self.layout(endpoint, from, entries))
            .collect::<Result<Vec<_>>>()?;
        let sizes = Sizes::new(&self.types)?;
        self.types.iter_mut().try_for_each(|structure| sizes.apply(&mut structure.seq, false, false))?;
        let types: Arc<[_]> = std::mem::take(&mut self.types).into();
        for layout in &mut layouts {
            frames::measure(layout, &sizes, entries)?;
            layout.types = types.clone();
        }
        Ok(layouts)
    }

    fn requirement(&self, id: &Node) -> Result<String> {
        self.known_requirement(id.text()?).map_err(|error| error.at(&id.span))
    }

    fn known_requirement(&self, id: &str) -> Result<String> {
        let ids = self.requirements.iter().map(|known| &known.id);
        ids.clone().find(|known| *known == id).cloned().ok_or_else(|| Error::unknown("requirement", id, ids))
    }

    /// A JSON Schema of the user's, fit to stand inside a derived one.
    fn own_schema(&mut self, node: &Node) -> Result<crate::binary::Fields> {
        let (schema, _) = crate::schema_file::read(node)?;
        let (mut pending, mut has_references) = (vec![&schema], false);
        while let Some(value) = pending.pop() {
            if let Some(id) = value.get("x-requirement").and_then(Value::as_str) {
                self.known_requirement(id).map_err(|error| error.at(&node.span))?;
            }
            has_references |= value.get("$ref").is_some();
            pending.extend(value.as_array().into_iter().flatten());
            pending.extend(value.as_object().into_iter().flat_map(|keywords| keywords.values()));
        }
        let Value::Object(mut schema) = schema else { return Err(node.expected("a mapping")) };
        // With an id, `#` is this schema and its `$schema` is heeded.
        if has_references || schema.contains_key("$schema") {
            self.fields += 1;
            schema.entry("$id").or_insert(format!("urn:netconform:{}", self.fields).into());
        }
        Ok(schema)
    }
}

/// A name that can stand in a field's path.
fn identifier(node: &Node) -> Result<&str> {
    let id = node.text()?;
    match id.starts_with(char::is_alphabetic) && id.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
        true => Ok(id),
        false => Err(node.error("a name starts with a letter, and holds only letters, digits, `_` and `-`")),
    }
}
