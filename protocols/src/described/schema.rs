//! A message's JSON Schema, from its fields.

use std::cmp::Ordering;

use netconform_syntax::{Error, Result};
use serde_json::{Value, json};

use super::layout::{
    Amount, Field, Kind, Layout, MAX_DEPTH, MAX_VALUES, MessageType, OTHER_BITS, Spelling, Test, flattened,
};
use super::number::{from_json, to_json};
use crate::binary::Fields;
use crate::pattern::equal;
use crate::schema::Schema;

/// For one message, with its types written out.
const MAX_PROPERTIES: usize = 10_000;

fn object(value: Value) -> Fields {
    if let Value::Object(fields) = value { fields } else { Fields::new() }
}

/// What the type and the size of a field allow one value. A type's own fields are added later.
pub(super) fn of_value(field: &Field, max_size: usize) -> Fields {
    let size = match &field.process {
        Some(process) => process
            .unpacked_size
            .clone()
            .filter(|_| process.condition.is_empty())
            .map(|size| Amount::Field(size).most()),
        None => field.size.as_ref().map(Amount::most),
    };
    let most = size.filter(|most| *most <= max_size);
    let mut schema = object(match &field.kind {
        Kind::Integer(_, Spelling::Number) => {
            json!({"type": "integer", "minimum": to_json(*field.bounds.start()), "maximum": to_json(*field.bounds.end())})
        }
        Kind::Integer(_, Spelling::Enum(names)) => json!({"enum": names.values().collect::<Vec<_>>()}),
        Kind::Integer(_, Spelling::Flags(flags)) => {
            let of = |mask| {
                if mask == 1 {
                    json!({"type": "boolean"})
                } else {
                    json!({"type": "integer", "minimum": 0, "maximum": mask})
                }
            };
            let mut properties: Fields =
                flags.iter().map(|flag| (flag.name.clone(), of(flag.mask))).collect();
            properties.insert(OTHER_BITS.into(), json!({"const": 0}));
            json!({"type": "object", "properties": properties})
        }
        Kind::Float(float) => json!({"type": "number", "minimum": -float.max(), "maximum": float.max()}),
        Kind::Boolean => json!({"type": "boolean"}),
        Kind::Text(_) => json!({"type": "string"}),
        Kind::Bytes => json!({"type": "string", "pattern": "^([0-9a-f]{2})*$"}),
        _ => json!({}),
    });
    match (&field.kind, most) {
        (Kind::Text(_), Some(most)) => {
            let end = field.terminator.as_ref().filter(|_| field.is_padded()).map_or(0, Vec::len);
            schema.insert("maxLength".into(), most.saturating_sub(end).into());
        }
        (Kind::Bytes, Some(most)) => {
            schema.extend(field.is_padded().then(|| ("minLength".into(), (2 * most).into())));
            schema.insert("maxLength".into(), (2 * most).into());
        }
        _ => {}
    }
    schema
}

/// Makes `schema` allow only what `more` does too. Bounds stay at the top, where samples are made from them.
pub(super) fn tighten(schema: &mut Fields, more: Fields) {
    let mut colliding = Fields::new();
    for (keyword, theirs) in more {
        let Some(own) = schema.get_mut(&keyword) else {
            schema.insert(keyword, theirs);
            continue;
        };
        let order = match from_json(&theirs).zip(from_json(own)) {
            Some((theirs, own)) => theirs.partial_cmp(&own),
            None => theirs.as_f64().partial_cmp(&own.as_f64()),
        };
        let is_shared =
            |value: &Value| theirs.as_array().into_iter().flatten().any(|other| equal(value, other));
        match (keyword.as_str(), own) {
            ("minimum" | "minLength" | "minItems", own) if order == Some(Ordering::Greater) => *own = theirs,
            ("maximum" | "maxLength" | "maxItems", own) if order == Some(Ordering::Less) => *own = theirs,
            ("minimum" | "minLength" | "minItems" | "maximum" | "maxLength" | "maxItems", _) => {}
            ("enum", Value::Array(own)) if own.iter().any(is_shared) => own.retain(is_shared),
            (_, own) if *own == theirs => {}
            _ => _ = colliding.insert(keyword, theirs),
        }
    }
    if !colliding.is_empty()
        && let Value::Array(all) = schema.entry("allOf").or_insert(json!([]))
    {
        all.push(colliding.into());
    }
}

/// What judges a field that has been read, each of whose values must fit `item`.
fn of_read(field: &Field, item: Fields) -> Fields {
    if field.repeat.is_none() {
        return item;
    }
    let mut list = object(json!({"items": item}));
    tighten(&mut list, field.list_schema.clone());
    list
}

/// For a field that its message's schema leaves out. It is of no type of the description's own.
pub(super) fn own_check(field: &Field) -> Result<Box<Schema>> {
    let check = Schema::checking(of_read(field, field.schema.clone()).into());
    check.map(Box::new).map_err(|problem| Error::new(problem).at(&field.span))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// All that holds of a message, for whoever makes one.
    Whole,
    /// Only what reading its bytes has not made sure of.
    Unread,
}

/// Without a `message`, that of the frame alone.
pub(super) fn of_message(layout: &Layout, message: Option<&MessageType>, extent: Extent) -> Result<Fields> {
    let mut deriver =
        Deriver { layout, extent, open: Vec::new(), recursive: Vec::new(), room: MAX_PROPERTIES };
    let mut shape = Shape::default();
    deriver.add(&layout.frame.seq, true, &mut shape)?;
    for property in shape.properties.values_mut().filter_map(Value::as_object_mut) {
        property.entry("x-requirement").or_insert(layout.requirement.as_str().into());
    }
    if let Some(message) = message {
        deriver.add(&message.seq, true, &mut shape)?;
        for test in message.opcodes.iter().chain(&message.marks).filter(|_| extent == Extent::Whole) {
            shape
                .properties
                .get_mut(&test.id)
                .into_iter()
                .for_each(|schema| require(schema, &test.path, &test.values));
        }
    }
    let mut schema = shape.into_schema(extent);
    let mut definitions = Fields::new();
    while let Some(&index) = deriver.recursive.get(definitions.len()) {
        definitions.insert(index.to_string(), deriver.structure(index)?.into());
    }
    schema.extend((!definitions.is_empty()).then(|| ("$defs".into(), definitions.into())));
    schema.insert(
        "x-requirement".into(),
        message.map_or(&layout.requirement, |message| &message.requirement).as_str().into(),
    );
    Ok(schema)
}

/// What allows a message in either of two frames.
pub(super) fn merge(schema: &mut Fields, mut other: Fields) {
    let [Value::Array(required), Value::Object(properties)] =
        ["required", "properties"].map(|key| other[key].take())
    else {
        return;
    };
    schema["required"].as_array_mut().into_iter().for_each(|own| own.retain(|name| required.contains(name)));
    for (name, theirs) in properties {
        let own = &mut schema["properties"][&name];
        *own = if own.is_null() || *own == theirs { theirs } else { json!({"anyOf": [own, theirs]}) };
    }
    if other.get("dependentSchemas") != schema.get("dependentSchemas") {
        schema.remove("dependentSchemas");
    }
}

/// Narrows `schema` to what has one of `values` at `path`, or with none, anything but zero and `false`.
fn require(schema: &mut Value, path: &[String], values: &[Value]) {
    if !schema.is_object() {
        *schema = json!({});
    }
    match (path.split_first(), values) {
        (None, []) => schema["not"] = json!({"enum": [0, false]}),
        (None, _) => schema["enum"] = values.into(),
        (Some((key, rest)), _) => {
            let mut required = schema["required"].as_array().cloned().unwrap_or_default();
            required.extend(Some(key.as_str().into()).filter(|key| !required.contains(key)));
            schema["required"] = required.into();
            require(&mut schema["properties"][key], rest, values);
        }
    }
}

#[derive(Default)]
struct Shape<'l> {
    properties: Fields,
    required: Vec<&'l str>,
    conditions: Vec<(&'l str, &'l Test)>,
}

impl Shape<'_> {
    fn into_schema(self, extent: Extent) -> Fields {
        let mut dependent = Value::Null;
        for (id, test) in self.conditions.iter().filter(|(_, test)| self.properties.contains_key(&test.id)) {
            require(&mut dependent[id], &[std::slice::from_ref(&test.id), &test.path].concat(), &test.values);
        }
        let mut schema =
            object(json!({"type": "object", "required": self.required, "properties": self.properties}));
        schema.retain(|keyword, _| extent == Extent::Whole || keyword == "properties");
        schema.extend(dependent.is_object().then(|| ("dependentSchemas".into(), dependent)));
        schema
    }
}

struct Deriver<'l> {
    layout: &'l Layout,
    extent: Extent,
    /// The types that are being written out.
    open: Vec<usize>,
    /// Those that hold themselves, and are referred to.
    recursive: Vec<usize>,
    room: usize,
}

impl<'l> Deriver<'l> {
    /// Computed fields are left out: the codec checks them, and a message needs none.
    fn add(&mut self, seq: &'l [Field], is_required: bool, shape: &mut Shape<'l>) -> Result<()> {
        let is_whole = self.extent == Extent::Whole;
        for field in seq {
            let is_required = is_whole && is_required && field.is_always_there();
            if let Kind::Group(inner) = &field.kind {
                self.add(inner, is_required, shape)?;
            } else if field.is_shown && field.computed.is_none() && (is_whole || field.can_be_wrong()) {
                shape.properties.insert(field.id.clone(), self.field(field)?);
                shape.required.extend(is_required.then_some(field.id.as_str()));
            }
            for inner in
                flattened(std::slice::from_ref(field)).into_iter().filter(|inner| is_whole && inner.is_shown)
            {
                shape.conditions.extend(field.condition.iter().map(|test| (inner.id.as_str(), test)));
            }
        }
        Ok(())
    }

    fn field(&mut self, field: &Field) -> Result<Value> {
        let too_many = || {
            let message = format!(
                "with its types written out, a message has over {MAX_PROPERTIES} fields or {MAX_DEPTH} levels"
            );
            Error::new(message).at(&field.span)
        };
        self.room = self.room.checked_sub(1).filter(|_| self.open.len() <= MAX_DEPTH).ok_or_else(too_many)?;
        let mut item = match field.kind {
            Kind::Structure(index) if self.open.contains(&index) => {
                self.recursive.extend(Some(index).filter(|index| !self.recursive.contains(index)));
                object(json!({"$ref": format!("#/$defs/{index}")}))
            }
            Kind::Structure(index) => self.structure(index)?,
            _ => Fields::new(),
        };
        if matches!(field.kind, Kind::Structure(_)) && field.is_narrowed {
            // Kept whole, so that its `properties` neither replace the type's nor part from their neighbours.
            item.insert("allOf".into(), json!([field.schema]));
            item.extend(field.requirement.clone().map(|id| ("x-requirement".into(), id.into())));
        } else {
            item.extend(field.schema.clone());
        }
        let Some(count) = field.repeat.as_ref().filter(|_| self.extent == Extent::Whole) else {
            return Ok(of_read(field, item).into());
        };
        let most = count.most().min(self.layout.max_size / field.least.max(1)).min(MAX_VALUES);
        let mut list =
            object(json!({"type": "array", "minItems": count.least(), "maxItems": most, "items": item}));
        tighten(&mut list, field.list_schema.clone());
        Ok(list.into())
    }

    fn structure(&mut self, index: usize) -> Result<Fields> {
        let mut shape = Shape::default();
        self.open.push(index);
        self.add(&self.layout.types[index].seq, true, &mut shape)?;
        self.open.pop();
        Ok(shape.into_schema(self.extent))
    }
}
