//! Each message type's schema and example, and the spelling of its fields.

use indexmap::IndexMap;
use netconform_syntax::{Error, Node, Result};
use serde_json::{Value, json};

use super::Loader;
use super::frames::Entry;
use crate::binary::Fields;
use crate::described::cursor::Stop;
use crate::described::layout::{Computed, Field, Kind, Layout, MessageType, Spelling, flattened};
use crate::described::schema::{self, Extent};
use crate::protocol::FieldType;
use crate::schema::Schema;

impl Loader<'_> {
    /// Gives the frame and each message the schema that judges what has been read.
    pub(super) fn add_checks(
        &mut self,
        layout: &mut Layout,
        entries: &[Entry<'_>],
        file: &Node,
    ) -> Result<()> {
        let compile =
            |derived: Fields| match derived["properties"] == json!({}) && !derived.contains_key("allOf") {
                true => Ok(None),
                false => Schema::checking(derived.into()).map(Some).map_err(|problem| file.error(problem)),
            };
        layout.check = compile(schema::of_message(layout, None, Extent::Unread)?)?;
        for entry in entries {
            if let Some(index) = layout.messages.iter().position(|message| message.name == *entry.key.name) {
                let derived = schema::of_message(layout, Some(&layout.messages[index]), Extent::Unread)?;
                layout.messages[index].check = compile(self.with_own_schema(derived, entry)?)?;
            }
        }
        Ok(())
    }

    fn with_own_schema(&mut self, mut derived: Fields, entry: &Entry<'_>) -> Result<Fields> {
        let own = entry.fields.optional("schema", |own| self.own_schema(own))?;
        derived.extend(own.map(|own| ("allOf".into(), json!([own]))));
        Ok(derived)
    }

    /// With an example that has been written and read back in each frame that carries it.
    pub(super) fn schema(&mut self, entry: &Entry<'_>, layouts: &[Layout]) -> Result<Schema> {
        let carriers: Vec<_> =
            layouts.iter().filter_map(|layout| Some((layout, layout.message(&entry.key.name)?))).collect();
        let whole = |(layout, message): &(&Layout, &MessageType)| {
            schema::of_message(layout, Some(message), Extent::Whole)
        };
        let mut derived = self.with_own_schema(whole(&carriers[0])?, entry)?;
        for carrier in &carriers[1..] {
            schema::merge(&mut derived, whole(carrier)?);
        }
        derived.extend(entry.fields.optional("doc", Node::text)?.map(|doc| ("title".into(), doc.into())));
        let given = entry.fields.get("example");
        let place = given.map_or(&entry.key.span, |example| &example.span);
        let unfit = |problem: String| {
            Error::new(format!("the example of `{}` is not valid: {problem}", entry.key.name))
                .at(place)
                .help("give the message an `example`, or the field a `default`, that is")
        };
        let mut wanted = Fields::from_iter([("type".into(), (*entry.key.name).into())]);
        for (key, value) in given.map(Node::entries).transpose()?.unwrap_or_default() {
            wanted.insert(key.name.to_string(), value.to_json()?);
        }
        let examples =
            carriers.iter().map(|(layout, message)| read_back(layout, message, &wanted).map_err(unfit));
        let examples = examples.collect::<Result<Vec<_>>>()?;
        let is_everywhere = |name: &String| {
            carriers.iter().all(|(layout, message)| layout.names(Some(message)).any(|known| known == name))
        };
        let is_free = |name: &String| name == "type" || derived["properties"].get(name).is_some();
        let mut example = examples[0].clone();
        example.retain(|name, _| is_everywhere(name) && is_free(name));
        derived.insert("examples".into(), json!([example]));
        Ok(Schema::telling(derived.into()))
    }
}

fn read_back(layout: &Layout, message: &MessageType, wanted: &Fields) -> std::result::Result<Fields, String> {
    let bytes = layout.write(Some(message), wanted).map_err(|error| error.to_string())?;
    let read = layout.read(&bytes).map_err(|stop| match stop {
        Stop::Fault(fault) => fault.to_string(),
        _ => "its bytes are read as the start of another message".into(),
    })?;
    let (other, frame) = (read.message.filter(|other| other.name != message.name), read.into_frame());
    match (frame.findings.first(), other, frame.value) {
        (_, Some(other), _) => Err(format!("its bytes are read as `{}`", other.name)),
        (Some(fault), ..) => Err(fault.to_string()),
        (.., Value::Object(fields)) if frame.length == bytes.len() => Ok(fields),
        _ => Err("its bytes are read as more than one message".into()),
    }
}

/// Every field of these layouts that is not inside a type.
pub(super) fn top_fields(layouts: &[Layout]) -> impl Iterator<Item = &Field> {
    layouts.iter().flat_map(|layout| {
        let own = layout.messages.iter().flat_map(|message| flattened(&message.seq));
        flattened(&layout.frame.seq).into_iter().chain(own).filter(|field| !field.id.is_empty())
    })
}

/// How files spell each top-level field of these layouts.
pub(super) fn field_types(layouts: &[Layout]) -> IndexMap<String, FieldType> {
    let mut types = IndexMap::from([("type".to_owned(), FieldType::Text)]);
    for field in top_fields(layouts) {
        let own = match (&field.kind, &field.computed) {
            _ if field.repeat.is_some() => FieldType::Any,
            (_, Some(Computed::Checksum(..))) => FieldType::Any,
            (Kind::Integer(_, Spelling::Number), _) => FieldType::Integer,
            (Kind::Text(_), _) => FieldType::Text,
            (Kind::Bytes | Kind::Contents(_) | Kind::Padding, _) => FieldType::Hex,
            _ => FieldType::Any,
        };
        let known = types.entry(field.id.clone()).or_insert(own);
        *known = if *known == own { own } else { FieldType::Any };
        if field.has_exact_form() {
            types.entry(format!("{}_hex", field.id)).or_insert(FieldType::Hex);
        }
    }
    types.extend([("extra_hex".to_owned(), FieldType::Hex), ("cut".to_owned(), FieldType::Integer)]);
    types
}
