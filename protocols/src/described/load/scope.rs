//! The fields that a later one can refer to.

use netconform_syntax::{Error, Key, Kind as Yaml, Node, Result, Span};
use serde_json::Value;

use crate::described::layout::{Computed, Field, Kind, Measure, Spelling, Test};
use crate::described::number::from_json;
use crate::described::schema::own_check;
use crate::{OwnSchema, parse_hex};

/// The fields of one JSON object, by slot.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub slots: Vec<Known>,
    /// The ids that have been seen ahead, for errors about them.
    pub upcoming: Vec<String>,
    /// Whether it is a frame with its message, whose `type` is the message's name.
    pub is_top: bool,
    /// The slot of a frame's `type: message`.
    pub message_at: Option<usize>,
}

#[derive(Clone, Default)]
pub(super) struct Known {
    pub id: String,
    /// Set once the field is complete, and only if later ones can depend on it.
    pub shape: Option<Shape>,
    pub show: Option<bool>,
    pub is_computed: bool,
    pub is_measure: bool,
    pub is_used: bool,
    /// The slot after the innermost group that holds it, once that is complete.
    pub group_end: Option<usize>,
    /// Where an `if` or a `when` names it.
    pub tested_at: Option<Span>,
    /// Where it has a `plus` that only a later `size` or `repeat` can give a use.
    pub plus_at: Option<Span>,
}

#[derive(Clone)]
pub(super) struct Shape {
    schema: Value,
    is_hex: bool,
    is_closed: bool,
    /// For a plain integer.
    measure: Option<Measure>,
}

impl Shape {
    pub fn of(field: &Field, plus: i128) -> Option<Self> {
        let measure = match &field.kind {
            _ if field.repeat.is_some() => return None,
            Kind::Integer(integer, Spelling::Number) => {
                // A bound with a requirement of its own is reported under that one alone.
                let range = if field.requirement.is_some() { integer.range() } else { field.bounds.clone() };
                let (least, most) = ((range.start() - plus).max(0), (range.end() - plus).max(0));
                Some(Measure { slot: field.slot, id: field.id.clone(), plus, least, most })
            }
            Kind::Integer(..) | Kind::Boolean | Kind::Text(_) | Kind::Bytes | Kind::Json => None,
            _ => return None,
        };
        Some(Self {
            schema: field.schema.clone().into(),
            is_hex: matches!(field.kind, Kind::Bytes),
            is_closed: !matches!(field.kind, Kind::Json),
            measure,
        })
    }
}

impl Scope {
    fn find(&mut self, id: &str, own: &str, span: &Span) -> Result<(usize, &mut Known)> {
        let error = |message: String, help: &str| Err(Error::new(message).at(span).help(help));
        match self.slots.iter().position(|known| known.id == id) {
            _ if id == own => error(format!("`{id}` refers to itself"), "name a field that comes before it"),
            Some(slot) if self.slots[slot].shape.is_some() => Ok((slot, &mut self.slots[slot])),
            Some(_) => error(
                format!("nothing can depend on `{id}` here"),
                "name an earlier integer, boolean, text, bytes or JSON field that is not repeated",
            ),
            None if self.upcoming.iter().any(|later| later == id) => error(
                format!("`{id}` comes later, so it is not known yet"),
                &format!("move `{id}` before this field"),
            ),
            None => {
                let earlier = self.slots.iter().filter(|known| known.shape.is_some());
                Err(Error::unknown("field", id, earlier.map(|known| &known.id)).at(span))
            }
        }
    }

    /// The earlier integer that `name` names for the field `own`.
    pub fn number(&mut self, name: &Node, own: &str) -> Result<Measure> {
        let (_, known) = self.find(name.text()?, own, &name.span)?;
        known.is_used = true;
        let measure = known.shape.as_ref().and_then(|shape| shape.measure.clone());
        measure.ok_or_else(|| name.error(format!("`{}` is not a plain integer", known.id)))
    }

    /// The same, which from now on is computed.
    pub fn measure(&mut self, name: &Node, own: &str) -> Result<Measure> {
        let measure = self.number(name, own)?;
        let known = &mut self.slots[measure.slot];
        known.is_measure = true;
        // A group is written whole before what follows it is measured.
        if known.group_end.is_some() {
            return Err(name
                .error(format!("`{}` is in a group that this field is not in", known.id))
                .help("move the length out of its group, or this field into it"));
        }
        match known.is_computed {
            true => Err(name
                .error(format!("`{}` is computed from something else already", known.id))
                .help("after a field that `counts`, write `size: eos`")),
            false => Ok(measure),
        }
    }

    /// An `if` or a `when`: a field that must be set, or a mapping from fields to their values.
    pub fn tests(&mut self, node: &Node, own: &str) -> Result<Vec<Test>> {
        match node.text() {
            Ok(name) => {
                Ok(vec![self.test(&Key { name: name.into(), span: node.span.clone() }, None, own)?])
            }
            Err(_) => node.entries()?.iter().map(|(key, values)| self.test(key, Some(values), own)).collect(),
        }
    }

    fn test(&mut self, key: &Key, values: Option<&Node>, own: &str) -> Result<Test> {
        if key.name.contains([' ', '=', '<', '>', '&', '!']) {
            return Err(Error::new("a description has no expressions")
                .at(&key.span)
                .help("write `FIELD`, or `{FIELD: VALUE}` with one value or a list"));
        }
        let mut path = key.name.split('.').map(str::to_owned);
        let (id, path) = (path.next().unwrap_or_default(), path.collect::<Vec<_>>());
        let (slot, known) = self.find(&id, own, &key.span)?;
        (known.is_used, known.tested_at) = (true, Some(key.span.clone()));
        let shape = known.shape.as_ref().expect("it was found by its shape");
        let mut schema = &shape.schema;
        for part in &path {
            let properties = &schema["properties"];
            if shape.is_closed && properties.get(part).is_none() {
                let names = properties.as_object().into_iter().flat_map(|names| names.keys());
                return Err(Error::unknown(&format!("part of `{id}`:"), part, names).at(&key.span));
            }
            schema = &properties[part];
        }
        let is_truth = schema["type"] == "integer" || schema["type"] == "boolean" || !shape.is_closed;
        if values.is_none() && !is_truth {
            let help = format!("write `{{{}: VALUE}}`", key.name);
            return Err(Error::new(format!("`{}` is no number or flag", key.name)).at(&key.span).help(help));
        }
        let values = values.map(Node::one_or_more).transpose()?.unwrap_or_default();
        let values =
            values.iter().map(|value| literal(value, schema, shape.is_hex)).collect::<Result<Vec<_>>>()?;
        let only = values.first().filter(|_| values.len() == 1).and_then(from_json);
        Ok(Test { slot, id, path, values, only })
    }

    /// Tells each field what later ones made of it.
    pub fn settle(&self, seq: &mut [Field]) -> Result<()> {
        for field in seq {
            let known = &self.slots[field.slot];
            field.computed = field.computed.take().or(known.is_measure.then_some(Computed::Measure));
            if let (Some(span), Some(_)) = (&known.tested_at, &field.computed) {
                return Err(
                    Error::new(format!("`{}` is computed, so nothing can test it", field.id)).at(span)
                );
            }
            if let Some(span) = known.plus_at.as_ref().filter(|_| !known.is_measure) {
                return Err(Error::new("`plus` needs `counts`, or a later field of this size").at(span));
            }
            field.is_used = known.is_used || field.computed.is_some();
            // Reports know a message with a secret by the field's name. A copy has its origin for that.
            let must_show = field.is_secret && !matches!(field.computed, Some(Computed::Copy { .. }));
            field.is_shown &= must_show || known.show.unwrap_or(field.computed.is_none());
            if field.computed.is_some() {
                field.check = field.is_narrowed.then(|| own_check(field)).transpose()?;
            }
            if let Kind::Group(inner) = &mut field.kind {
                self.settle(inner)?;
            }
        }
        Ok(())
    }
}

/// A value that a field with this schema can have.
pub(super) fn literal(node: &Node, schema: &Value, is_hex: bool) -> Result<Value> {
    let value = match &node.kind {
        _ if is_hex => hex::encode(parse_hex(node.text()?).map_err(|problem| node.error(problem))?).into(),
        Yaml::Plain(_) if schema["type"] == "string" => node.text()?.into(),
        _ => node.to_json()?,
    };
    // Part of a user's schema may refer to the rest, and then says nothing by itself.
    let fault = OwnSchema::new(schema).ok().and_then(|schema| schema.first_fault(&value, true));
    fault.map_or(Ok(value), |fault| Err(node.error(fault.to_string())))
}
