//! Messages and patterns as files write them, checked against the dialect's fields before anything runs.
//! Every node given here has had its variables expanded.

use std::sync::Arc;

use netconform_syntax::{Error, Key, Kind, Node, Result, Span, closest};
use serde_json::Value;

use crate::protocol::FieldType;
use crate::template::field_name;
use crate::{Captures, Dialect, Names, Pattern, Side, Start, Template, Wire, parse_hex};

/// A message to send. `{hex: …}` alone is raw bytes, in any protocol.
#[derive(Clone, Debug)]
pub struct Outgoing {
    template: Template,
    /// Sent although it is wrong, so not validated.
    pub invalid: bool,
    /// The protocol allows sending it again when no reply comes.
    pub repeatable: bool,
    pub span: Span,
}

impl Outgoing {
    pub fn fill(&self, captures: &Captures) -> Value {
        self.template.fill(captures)
    }
}

impl Dialect {
    /// Compiles a pattern for whole messages.
    pub fn pattern(&self, node: &Node, names: &mut Names) -> Result<Pattern> {
        let spelled = self.spelled(node, true)?;
        self.protocol
            .description()
            .into_iter()
            .try_for_each(|own| own.check_pattern(self.is_udp(), &spelled))?;
        Pattern::compile(&spelled, names)
    }

    /// Compiles some fields of a message, where `null` stands for leaving one out.
    pub fn fields(&self, node: &Node, names: &Names) -> Result<Template> {
        let entries =
            node.entries().map_err(|_| node.expected("a mapping of message fields"))?.iter().cloned();
        let (removed, set): (Vec<_>, Vec<_>) =
            entries.partition(|(_, value)| matches!(value.kind, Kind::Null));
        removed.iter().try_for_each(|(key, _)| {
            self.field_type(&key.name).map(drop).map_err(|error| error.at(&key.span))
        })?;
        let set = self.spelled(&node.replaced(Kind::Map(set.into()))?, true)?;
        Template::compile(&node.replaced(Kind::Map([set.entries()?, &removed].concat().into()))?, names)
    }

    /// Compiles the value of one field.
    pub fn field(&self, name: &str, node: &Node, names: &Names) -> Result<Template> {
        Template::compile(&self.typed(name, self.field_type(name)?, node)?, names)
    }

    /// Compiles one message or a list of them. Those without captures are encoded now and, unless they are
    /// `invalid` on purpose, validated.
    pub fn outgoing(
        self: &Arc<Self>,
        node: &Node,
        names: &Names,
        from: Side,
        invalid: bool,
    ) -> Result<Vec<Outgoing>> {
        let mut wire = Wire::new(self, from.peer(), Start::Anywhere);
        let compile = |node: &Node| {
            let raw = node.get("hex").is_some() && self.hex_is_raw();
            let spelled = if raw { raw_bytes(node)? } else { self.spelled(node, !invalid)? };
            let template = Template::compile(&spelled, names)?.with_path_in("path");
            if let Some(value) = template.fixed() {
                let at_field = |path: &str| {
                    path.split(['.', '[']).next().and_then(|field| node.get(field)).unwrap_or(node)
                };
                let message =
                    wire.preview(value).map_err(|error| at_field(&error.field).error(error.to_string()))?;
                if let Some(finding) = message.findings.first().filter(|_| !invalid) {
                    return Err(at_field(&finding.path)
                        .error(format!("this message is not valid from a {from}: {finding}"))
                        .help("add `invalid: true` to send it on purpose"));
                }
            }
            let kind = node.get("type").and_then(|kind| kind.text().ok());
            let repeatable = kind.is_some_and(|kind| self.is_repeatable(kind));
            Ok(Outgoing { template, invalid, repeatable, span: node.span.clone() })
        };
        node.one_or_more()?.iter().map(compile).collect()
    }

    /// Reads a message given as JSON, or as a type alone for that type's example.
    pub fn read_message(&self, text: &str) -> Result<Value> {
        let known_type = |kind: &str| self.example(kind).ok_or_else(|| self.unknown_type(kind));
        let text = text.trim();
        if text.starts_with(char::is_alphabetic) && !self.schemas.is_empty() {
            return known_type(text).cloned();
        }
        let message: serde_json::Map<_, _> = serde_json::from_str(text)
            .map_err(|error| Error::new(format!("the message is not a JSON object: {error}")))?;
        if let Some(name) = message
            .keys()
            .find(|name| self.field_type(name).is_err() && (*name != "hex" || message.len() > 1))
        {
            self.field_type(name)?;
        }
        message.get("type").and_then(Value::as_str).map(known_type).transpose()?;
        Ok(Value::Object(message))
    }

    fn field_type(&self, name: &str) -> Result<FieldType> {
        self.field_types().find(|(known, _)| *known == name).map(|(_, field_type)| field_type).ok_or_else(
            || {
                let error = Error::unknown("field", name, self.field_types().map(|(name, _)| name));
                let has_it = |endpoint: &&String| {
                    Self { endpoint: (*endpoint).clone(), ..self.clone() }
                        .field_types()
                        .any(|(known, _)| known == name)
                };
                match self.protocol.endpoints().iter().find(has_it) {
                    Some(endpoint) => {
                        error.help(format!("it belongs to the endpoint `{endpoint}`; add `via: {endpoint}`"))
                    }
                    None => error,
                }
            },
        )
    }

    fn unknown_type(&self, kind: &str) -> Error {
        let error = Error::unknown("message type", kind, self.message_types());
        let has_it = |profile: &&str| {
            netconform_schemas::file(&format!("{}/{profile}/{kind}.json", self.protocol.name)).is_some()
        };
        match self.protocol.profiles().find(has_it) {
            Some(profile) => {
                error.help(format!("it belongs to profile `{profile}`, and this is `{}`", self.profile))
            }
            None => error,
        }
    }

    /// Checks top-level names and types, and gives each scalar the type of its field.
    fn spelled(&self, message: &Node, check_nested: bool) -> Result<Node> {
        let entries = message.entries().map_err(|_| message.expected("a mapping of message fields"))?;
        let spelled = map_values(message, entries, |key, value| {
            if field_name(&key.name).is_none() {
                return through_operator(key, value, |inner| self.spelled(inner, check_nested));
            }
            let field_type = self.field_type(&key.name).map_err(|error| error.at(&key.span))?;
            self.typed(&key.name, field_type, value)
        })?;
        let kind = message.get("type").and_then(|kind| kind.text().ok());
        match kind.and_then(|kind| self.schemas.get(kind)) {
            _ if !check_nested => {}
            Some(schema) => check_near_misses(message, &[schema.document()])?,
            // Without a type, an HTTP body could be any of too many things.
            None => {
                for (key, value) in entries
                    .iter()
                    .filter(|(key, value)| &*key.name != "json" && matches!(value.kind, Kind::Map(_)))
                {
                    let schemas = self
                        .schemas
                        .values()
                        .filter_map(|schema| schema.document().get("properties")?.get(&*key.name));
                    check_near_misses(value, &schemas.collect::<Vec<_>>())?;
                }
            }
        }
        Ok(spelled)
    }

    fn typed(&self, field: &str, field_type: FieldType, value: &Node) -> Result<Node> {
        let text = |text: &str| value.replaced(Kind::Text(text.into()));
        match (field_type, &value.kind) {
            (FieldType::Any, _) | (_, Kind::Pending(_)) => Ok(value.clone()),
            (FieldType::Query | FieldType::Headers, Kind::Map(entries)) => {
                let pair = |(key, value): &(Key, Node)| {
                    let is_field = field_name(&key.name).is_some();
                    let name = if is_field && field_type == FieldType::Headers {
                        key.name.to_lowercase().into()
                    } else {
                        key.name.clone()
                    };
                    let value = match &value.kind {
                        _ if !is_field => {
                            through_operator(key, value, |inner| self.typed(field, field_type, inner))?
                        }
                        Kind::Null | Kind::List(_) => value.clone(),
                        _ => self.typed(field, FieldType::Text, value)?,
                    };
                    Ok((Key { name, span: key.span.clone() }, value))
                };
                value.replaced(Kind::Map(entries.iter().map(pair).collect::<Result<_>>()?))
            }
            (FieldType::Query | FieldType::Headers, _) => Err(value.expected("a mapping")),
            (_, Kind::Map(entries)) => map_values(value, entries, |key, inner| match &*key.name {
                // Half a byte and half the next are no match.
                "$contains" if field_type == FieldType::Hex && inner.text().is_ok() => {
                    let aligned = text(&format!("^(..)*{}", self.typed(field, field_type, inner)?.text()?))?;
                    inner
                        .replaced(Kind::Map([(Key { name: "$regex".into(), ..key.clone() }, aligned)].into()))
                }
                "$contains" if field != "type" => self.typed(field, field_type, inner),
                name if field_name(name).is_some() => Err(value.expected("a single value or an operator")),
                _ => through_operator(key, inner, |inner| self.typed(field, field_type, inner)),
            }),
            (FieldType::Integer, Kind::Plain(plain)) if plain.0.is_i64() || plain.0.is_u64() => {
                Ok(value.clone())
            }
            (FieldType::Integer, _) => Err(value.expected("a whole number")),
            (FieldType::Hex, _) => {
                text(&hex::encode(parse_hex(value.text()?).map_err(|problem| value.error(problem))?))
            }
            (FieldType::Text, _) if field == "type" && !self.schemas.contains_key(value.text()?) => {
                Err(self.unknown_type(value.text()?).at(&value.span))
            }
            (FieldType::Text, _) => text(value.text()?),
        }
    }
}

fn raw_bytes(message: &Node) -> Result<Node> {
    let hex = message
        .fields(&["hex"])
        .map_err(|error| error.help("`hex` is raw bytes, and takes no other field"))?;
    let hex = hex.required("hex")?;
    if let Kind::Pending(_) = hex.kind {
        return Ok(message.clone());
    }
    parse_hex(hex.text()?).map_err(|problem| hex.error(problem))?;
    map_values(message, message.entries()?, |_, hex| hex.replaced(Kind::Text(hex.text()?.into())))
}

fn map_values(
    node: &Node,
    entries: &[(Key, Node)],
    mut map: impl FnMut(&Key, &Node) -> Result<Node>,
) -> Result<Node> {
    let entries = entries.iter().map(|(key, value)| Ok((key.clone(), map(key, value)?)));
    node.replaced(Kind::Map(entries.collect::<Result<_>>()?))
}

/// Applies `map` to those operands of an operator that stand for the value itself.
fn through_operator(key: &Key, operand: &Node, map: impl Fn(&Node) -> Result<Node>) -> Result<Node> {
    match &*key.name {
        "$not" | "$exactly" => map(operand),
        "$one_of" => operand.replaced(Kind::List(operand.items()?.iter().map(map).collect::<Result<_>>()?)),
        _ => Ok(operand.clone()),
    }
}

/// Payloads may hold keys that no schema lists, so only a key that is nearly a listed one is refused.
fn check_near_misses(node: &Node, schemas: &[&Value]) -> Result<()> {
    let below = |pointer: &[&str]| -> Vec<&Value> {
        schemas
            .iter()
            .filter_map(|schema| pointer.iter().try_fold(*schema, |schema, key| schema.get(key)))
            .collect()
    };
    let entries = match &node.kind {
        _ if schemas.is_empty() => return Ok(()),
        Kind::List(items) => {
            return items.iter().try_for_each(|item| check_near_misses(item, &below(&["items"])));
        }
        Kind::Map(entries) => entries,
        _ => return Ok(()),
    };
    let properties = below(&["properties"]);
    let listed =
        || properties.iter().filter_map(|properties| properties.as_object()).flat_map(|map| map.keys());
    for (key, value) in entries.iter() {
        match &*key.name {
            "$not" | "$exactly" => check_near_misses(value, schemas)?,
            "$one_of" => value.items()?.iter().try_for_each(|option| check_near_misses(option, schemas))?,
            "$contains" | "$each" => check_near_misses(value, &below(&["items"]))?,
            name if listed().any(|known| known == name) => {
                check_near_misses(value, &below(&["properties", name]))?
            }
            name => {
                if let Some(meant) = closest(name, listed().filter(|known| node.get(known).is_none())) {
                    return Err(Error::new(format!("unknown field `{name}`"))
                        .at(&key.span)
                        .help(format!("did you mean `{meant}`? If both exist, name `{meant}` here too")));
                }
            }
        }
    }
    Ok(())
}
