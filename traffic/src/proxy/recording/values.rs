//! Turns the ids and tokens of a conversation into captures, and its secrets into settings.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use netconform_harness::yaml::{literal, literal_key};
use netconform_protocols::{Dialect, FieldType, Message, Redactor, Side};
use serde_json::{Value, json};

/// Shorter text is taken for a server's only in a field of the same name, since it would match by chance.
const MIN_TELLING_BYTES: usize = 6;

pub(super) struct Values {
    dialect: Arc<Dialect>,
    redactor: Redactor,
    /// What the server made up, by `key`.
    given: HashMap<String, Given>,
    /// What the client chose, by `key`. A server that repeats it has made nothing up.
    chosen: HashSet<String>,
    captures: usize,
    /// The client's, in the order in which they came.
    secrets: Vec<String>,
}

struct Given {
    name: String,
    step: usize,
    pointer: String,
    /// Once the client has used it.
    capture: Option<String>,
}

fn key(name: &str, value: &Value) -> String {
    match value.as_str().filter(|text| text.len() >= MIN_TELLING_BYTES) {
        Some(text) => text.to_owned(),
        None => format!("\0{name}={value}"),
    }
}

fn present() -> Value {
    json!({"$absent": false})
}

impl Values {
    pub fn new(dialect: &Arc<Dialect>, is_password_known: bool) -> Self {
        Self {
            secrets: Vec::from_iter(
                dialect.settings.password().filter(|_| is_password_known).map(str::to_owned),
            ),
            dialect: dialect.clone(),
            redactor: dialect.redactor(),
            given: HashMap::new(),
            chosen: HashSet::new(),
            captures: 0,
        }
    }

    /// To be called for each message, before it becomes a step.
    pub fn learn(&mut self, dialect: &Dialect, from: Side, message: &Message, is_opening: bool) {
        self.redactor
            .learn_passing(&self.redactor.secrets_in(dialect, message, is_opening).unwrap_or_default());
        (!message.findings.is_empty()).then(|| self.redactor.learn(&message.bytes));
        // A step leaves out those that the encoder fills in.
        let numbers = message
            .value
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| value.is_number() && from == Side::Client);
        self.chosen.extend(numbers.map(|(name, value)| key(name, value)));
    }

    /// With a zero for each secret byte.
    pub fn harmless_hex(&self, bytes: &[u8]) -> String {
        self.redactor.dump(bytes, &self.redactor.mask(bytes)).replace('*', "0")
    }

    /// A pattern that a server which behaves alike will match, to be the `expect` of step `step`.
    pub fn expectation(&mut self, message: &Value, step: usize) -> Value {
        self.pattern(message, "", false, (step, "/expect"))
    }

    fn pattern(
        &mut self,
        value: &Value,
        name: &str,
        in_varying: bool,
        (step, pointer): (usize, &str),
    ) -> Value {
        let varies = in_varying || self.redactor.is_secret(name) || self.dialect.varies(name, value);
        let mut inner = |value, name: &str, segment: &str| {
            let pointer = format!("{pointer}/{}", segment.replace('~', "~0").replace('/', "~1"));
            self.pattern(value, name, varies, (step, &pointer))
        };
        match value {
            // Its length would vary too.
            Value::Array(_) if varies => present(),
            Value::Array(items) => {
                items.iter().enumerate().map(|(at, item)| inner(item, "", &at.to_string())).collect()
            }
            Value::Object(fields) => {
                let field =
                    |(name, field): (&String, _)| (literal_key(name), inner(field, name, &literal_key(name)));
                let mut fields: serde_json::Map<_, _> = fields.iter().map(field).collect();
                fields.retain(|name, _| {
                    self.redactor.is_secret(name)
                        || (self.redactor.text(name) == *name
                            && !self.dialect.varies("", &name.as_str().into()))
                });
                fields.into()
            }
            _ if let Some(capture) =
                self.given.get(&key(name, value)).and_then(|given| given.capture.as_ref()) =>
            {
                format!("${{{capture}}}").into()
            }
            // No server makes up such an id: it stands for none, or for a refusal.
            Value::Number(number) if number.as_i64().is_some_and(|number| number <= 0) && name == "id" => {
                value.clone()
            }
            _ if self.holds_secret(name, value) && !varies => present(),
            _ if varies && (self.holds_secret(name, value) || !self.chosen.contains(&key(name, value))) => {
                let given = Given { name: name.to_owned(), step, pointer: pointer.to_owned(), capture: None };
                self.given.extend(
                    (*value != "" && !value.is_boolean() && !value.is_null())
                        .then(|| (key(name, value), given)),
                );
                present()
            }
            Value::String(text) => literal(text).into(),
            other => other.clone(),
        }
    }

    fn holds_secret(&self, name: &str, value: &Value) -> bool {
        self.redactor.is_secret(name) || self.hidden(name, value) != *value
    }

    fn hidden(&self, name: &str, value: &Value) -> Value {
        match value.as_str() {
            Some(text) if name.ends_with("hex") => {
                hex::decode(text).map_or(value.clone(), |bytes| self.harmless_hex(&bytes).into())
            }
            _ => self.redactor.value(value, &mut { usize::MAX }),
        }
    }

    /// The message to send. Earlier `steps` are made to capture what it needs.
    pub fn request(&mut self, message: &Value, steps: &mut [Value]) -> Value {
        self.template(message, "", false, steps)
    }

    fn template(&mut self, value: &Value, name: &str, in_secret: bool, steps: &mut [Value]) -> Value {
        let is_secret = in_secret || self.redactor.is_secret(name);
        match value {
            Value::Array(items) => {
                items.iter().map(|item| self.template(item, name, is_secret, steps)).collect()
            }
            Value::Object(fields) => {
                // A secret's exact bytes cannot be a setting, and its text stands in for them.
                let fields = fields
                    .iter()
                    .filter(|(name, _)| !(name.ends_with("hex") && self.redactor.is_secret(name)))
                    .filter(|(name, field)| !self.is_left_to_default(name, field))
                    .collect::<Vec<_>>();
                fields
                    .into_iter()
                    .map(|(name, field)| (literal_key(name), self.template(field, name, is_secret, steps)))
                    .collect()
            }
            _ if let Some(variable) = self.variable(&key(name, value), steps) => variable.into(),
            Value::String(text) => {
                self.chosen.insert(key(name, value));
                self.text_template(text, name, is_secret, steps).into()
            }
            _ if is_secret => self.secret(&value.to_string()).into(),
            _ => {
                self.chosen.insert(key(name, value));
                self.hidden(name, value)
            }
        }
    }

    /// A secret's stand-in is text, which a described protocol cannot write as a number or as bytes.
    fn is_left_to_default(&self, name: &str, value: &Value) -> bool {
        let is_hex = || self.dialect.field_types().any(|field| field == (name, FieldType::Hex));
        self.dialect.protocol.description().is_some()
            && self.redactor.is_secret(name)
            && !self.given.contains_key(&key(name, value))
            && (value.is_number() || value.is_boolean() || is_hex())
    }

    fn text_template(&mut self, text: &str, name: &str, is_secret: bool, steps: &mut [Value]) -> String {
        if is_secret && !text.is_empty() {
            let scheme =
                ["Bearer ", "Basic "].into_iter().find(|scheme| text.starts_with(scheme)).unwrap_or_default();
            let own = &text[scheme.len()..];
            return scheme.to_owned() + &self.variable(own, steps).unwrap_or_else(|| self.secret(own));
        }
        if name.ends_with("hex") {
            return self.hidden(name, &text.into()).as_str().unwrap_or_default().to_owned();
        }
        let (hidden, mut template, mut start) = (self.redactor.mask(text.as_bytes()), String::new(), 0);
        for run in hidden.chunk_by(|left, right| left == right) {
            let piece = &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + run.len())];
            start += run.len();
            match run[0] {
                true => template += &self.variable(piece, steps).unwrap_or_else(|| self.secret(piece)),
                false => piece
                    .split_inclusive(['/', ' '])
                    .for_each(|word| template += &self.word_template(word, name, steps)),
            }
        }
        template
    }

    fn word_template(&mut self, piece: &str, name: &str, steps: &mut [Value]) -> String {
        let (word, joint) = piece.split_at(piece.trim_end_matches(['/', ' ']).len());
        let numbered =
            word.parse::<u64>().ok().filter(|_| name == "path").map(|number| key("id", &number.into()));
        self.variable(&numbered.unwrap_or(word.to_owned()), steps).unwrap_or_else(|| literal(word)) + joint
    }

    /// The variable for what the server gave under `key`.
    fn variable(&mut self, key: &str, steps: &mut [Value]) -> Option<String> {
        let given = self.given.get_mut(key)?;
        if given.capture.is_none() {
            let place = steps.get_mut(given.step)?.pointer_mut(&given.pointer)?;
            self.captures += 1;
            let name: String = given.name.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
            *place = json!({"$capture": given.capture.insert(format!("{name}_{}", self.captures))});
        }
        given.capture.as_ref().map(|capture| format!("${{{capture}}}"))
    }

    /// The first is the setting. Each other is a different text: a wrong password, or another account's ticket.
    fn secret(&mut self, secret: &str) -> String {
        if self.secrets.iter().all(|known| known != secret) {
            self.secrets.push(secret.to_owned());
        }
        match self.secrets.iter().position(|known| known == secret).unwrap_or(0) {
            0 if self.dialect.settings.password().is_some() => "${password}".to_owned(),
            place => format!("${{unique}}-{place}"),
        }
    }
}
