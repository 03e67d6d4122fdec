//! A message to start from, and the places in it that can be changed.

use std::sync::Arc;

use netconform_protocols::{Dialect, FieldType, Message, Side};
use serde_json::{Value, json};

use super::rehearsal::{rehearse, variables};
use super::secrets::Secrets;
use crate::scenario::yaml;

/// Of a list, only the first items are places of their own.
const MAX_ITEMS: usize = 2;
const FRAMING_HEADERS: [&str; 4] = ["content-length", "transfer-encoding", "content-type", "host"];

pub struct Sample {
    pub endpoint: String,
    /// The type that the subject reads it as, or on HTTP its method and path.
    pub name: String,
    pub message: Value,
    /// Unless they depend on a capture or hold a secret.
    pub bytes: Option<Vec<u8>>,
    /// Whether our side may send it.
    pub is_valid: bool,
    /// How many samples of its endpoint have its name.
    pub namesakes: usize,
    pub sites: Vec<Site>,
}

#[derive(Clone)]
pub struct Site {
    /// Keys, and the indexes of lists.
    pub path: Vec<String>,
    /// `Any` below the top, except in a query or headers.
    pub field_type: FieldType,
    pub schema: Value,
    /// What the message has there, or what the codec makes of the rest.
    pub usual: Value,
    /// The field is the codec's to fill in, unless it is given.
    pub is_layout: bool,
    /// A wrong value here can leave the reader waiting for more.
    pub is_framing: bool,
    /// It gives as text what the message gives as a list or mapping.
    pub is_json_text: bool,
    /// The fields that cannot be given beside it.
    pub replaces: Vec<String>,
}

impl Site {
    /// `message` with `value` here, or with nothing here.
    pub fn set(&self, message: &Value, value: Option<Value>) -> Value {
        let mut message = message.clone();
        message
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|name, _| !self.replaces.contains(name)));
        let (last, outer) = self.path.split_last().expect("a site is inside its message");
        let parent = outer.iter().fold(&mut message, |value, key| match (value, key.parse::<usize>()) {
            (Value::Array(items), Ok(index)) => &mut items[index],
            (other, _) => &mut other[key],
        });
        match (parent, last.parse::<usize>(), value) {
            (Value::Array(items), Ok(index), Some(value)) => items[index] = value,
            (Value::Array(items), Ok(index), None) => _ = items.remove(index),
            (parent, _, Some(value)) => parent[last] = value,
            (parent, _, None) => _ = parent.as_object_mut().and_then(|fields| fields.shift_remove(last)),
        }
        message
    }

    fn inner(&self, key: &str, schema: &Value, usual: &Value) -> Self {
        let is_text = matches!(self.field_type, FieldType::Query | FieldType::Headers);
        Self {
            path: [&self.path[..], &[key.to_owned()]].concat(),
            field_type: if is_text { FieldType::Text } else { FieldType::Any },
            schema: schema.clone(),
            usual: usual.clone(),
            ..self.clone()
        }
    }

    /// Adds it and all that is inside it, with the fields that only the schema names.
    fn collect(self, into: &mut Vec<Self>) {
        match &self.usual {
            Value::Object(fields) if !yaml::is_operator(&self.usual) => {
                let listed =
                    self.schema["properties"].as_object().into_iter().flat_map(|listed| listed.keys());
                for name in fields.keys().chain(listed.filter(|name| !fields.contains_key(*name))) {
                    self.inner(name, &self.schema["properties"][name], &self.usual[name]).collect(into);
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate().take(MAX_ITEMS) {
                    self.inner(&index.to_string(), &self.schema["items"], item).collect(into);
                }
            }
            _ => {}
        }
        into.push(self);
    }
}

impl Sample {
    pub fn new(
        dialect: &Arc<Dialect>,
        from: Side,
        message: &Value,
        sent: Message,
        secrets: &Secrets,
    ) -> Self {
        let schema = sent.kind().and_then(|kind| dialect.schema(kind)).unwrap_or(&Value::Null);
        let is_plain = variables(message).is_empty() && secrets.is_free_of(message, &sent.bytes);
        let mut sites = Vec::new();
        for (name, field_type) in dialect.field_types().filter(|(name, _)| *name != "type") {
            let site = Site {
                path: vec![name.to_owned()],
                field_type,
                schema: schema["properties"][name].clone(),
                usual: message[name].clone(),
                is_layout: false,
                is_framing: false,
                is_json_text: false,
                replaces: Vec::new(),
            };
            match field_type {
                FieldType::Headers => {
                    let header = |name| Site {
                        is_layout: true,
                        is_framing: true,
                        ..site.inner(name, &Value::Null, &Value::Null)
                    };
                    sites.extend(FRAMING_HEADERS.map(header));
                    site.collect(&mut sites);
                }
                FieldType::Query => site.collect(&mut sites),
                _ if message.get(name).is_some() => site.collect(&mut sites),
                _ => sites.extend(left_out(dialect, from, message, site).map(|site| {
                    let replaced =
                        site.replaces.first().map(|name| &message[name]).filter(|value| {
                            (value.is_object() && !yaml::is_operator(value)) || value.is_array()
                        });
                    let is_json_text = field_type == FieldType::Text && replaced.is_some();
                    let usual =
                        sent.value.get(name).cloned().or(replaced.map(|json| json.to_string().into()));
                    let usual = usual.filter(|_| is_plain).as_ref().map(yaml::escaped).unwrap_or_default();
                    let is_framing = field_type == FieldType::Integer
                        || (field_type == FieldType::Hex && !is_content(dialect, name));
                    Site { is_layout: field_type != FieldType::Any, is_framing, is_json_text, usual, ..site }
                })),
            }
        }
        let route =
            message["path"].as_str().and_then(|path| path.split('?').next()).filter(|_| dialect.is_http());
        let route = route.map(|path| format!("{} {path}", message["method"].as_str().unwrap_or("GET")));
        Self {
            endpoint: dialect.endpoint.clone(),
            name: route
                .or(sent.kind().or(message["type"].as_str()).map(str::to_owned))
                .unwrap_or("message".to_owned()),
            message: message.clone(),
            is_valid: sent.findings.is_empty(),
            bytes: is_plain.then_some(sent.bytes),
            namesakes: 1,
            sites,
        }
    }
}

/// Whether a field such as `body_hex` is another way to give a field such as `body`.
fn is_content(dialect: &Dialect, name: &str) -> bool {
    name.strip_suffix("_hex").is_some_and(|stem| dialect.field_types().any(|(other, _)| other == stem))
}

/// Finds out whether a field that `message` leaves out has any effect on its bytes, and in place of which others.
fn left_out(dialect: &Arc<Dialect>, from: Side, message: &Value, site: Site) -> Option<Site> {
    let trials = match site.field_type {
        FieldType::Integer => json!([1, 7, 404]),
        FieldType::Hex => json!(["41", "414243", "41424344"]),
        FieldType::Text => json!(["x"]),
        _ => json!([7, "x", false]),
    };
    let bytes = |message: &Value| rehearse(dialect, from, message).map(|sent| sent.bytes);
    let original = bytes(message);
    let others: Vec<_> = message.as_object()?.keys().filter(|name| *name != "type").cloned().collect();
    let each_alone = others.iter().map(|name| vec![name.clone()]);
    for replaces in [Vec::new()].into_iter().chain(each_alone).chain([others.clone()]) {
        let site = Site { replaces, ..site.clone() };
        let written =
            trials.as_array()?.iter().filter_map(|trial| bytes(&site.set(message, Some(trial.clone()))));
        match written.collect::<Vec<_>>() {
            written if written.is_empty() => {}
            written => return written.iter().any(|bytes| Some(bytes) != original.as_ref()).then_some(site),
        }
    }
    None
}
