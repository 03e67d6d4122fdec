//! What an input may do to the subject beside testing it: run a command, earn a ban, or stop it.

use std::collections::HashSet;

use netconform_protocols::{Dialect, Message, Redactor, escape_segment, one_or_many, parse_hex};
use serde_json::Value;

use super::rehearsal::Reading;

/// With any of these, some console or shell would start a second command.
const SEPARATORS: &[u8] = b";&|`$\"'\\\r\n\0";
/// A server may count a longer request towards a ban.
const MAX_ORDINARY_BYTES: usize = 1024;

pub struct Guard {
    /// The harmless command, in a protocol that runs commands.
    pub command: Option<String>,
    password: String,
    redactor: Redactor,
    pub has_bans: bool,
    /// The types of message that cases send while they behave well.
    pub usual: HashSet<String>,
    /// The types of message that only cases which may stop the subject send.
    pub stopping: HashSet<String>,
}

/// What a case has to declare.
#[derive(Clone, Copy, Default)]
pub struct Risks {
    pub strikes: u64,
    /// It has a message of a type that stops the subject, which may be obeyed however flawed it is.
    pub stops: bool,
}

impl Guard {
    pub fn new(dialect: &Dialect) -> Self {
        Self {
            command: dialect.settings.get("command").and_then(Value::as_str).map(str::to_owned),
            password: dialect.settings.password().unwrap_or_default().to_owned(),
            redactor: dialect.redactor(),
            has_bans: dialect.max_strikes().is_some(),
            usual: HashSet::new(),
            stopping: HashSet::new(),
        }
    }

    /// Whether no message can run anything but the harmless command. No codec says which field is the command, so
    /// every text is held to be one.
    pub fn allows(&self, dialect: &Dialect, reading: &Reading) -> bool {
        let Some(command) = &self.command else { return true };
        reading.messages.iter().all(|message| match dialect.is_http() {
            true => self.is_harmless_call(command, &message.value),
            false => {
                message.value.as_object().into_iter().flatten().all(|(name, value)| match value.as_str() {
                    Some(hex) if name.ends_with("hex") => {
                        parse_hex(hex).is_ok_and(|bytes| self.is_harmless(command, name, &bytes))
                    }
                    Some(text) => name == "type" || self.is_harmless(command, name, text.as_bytes()),
                    None => true,
                })
            }
        })
    }

    fn is_harmless(&self, command: &str, field: &str, text: &[u8]) -> bool {
        if self.redactor.is_secret(field) {
            return text == self.password.as_bytes() || is_one_line(text);
        }
        let arguments = text.strip_prefix(command.as_bytes()).filter(|_| !command.is_empty());
        text.is_empty() || arguments.is_some_and(|rest| matches!(rest, [] | [b' ', ..]) && is_one_line(rest))
    }

    fn is_harmless_call(&self, command: &str, request: &Value) -> bool {
        let called = request["path"].as_str().and_then(|path| path.rsplit('/').next());
        let parameters = request["query"].as_object().into_iter().flatten();
        let values = parameters.flat_map(|(_, value)| one_or_many(value));
        let mut texts = values.chain([&request["text"]]).filter_map(Value::as_str);
        !command.is_empty()
            && called.is_some_and(|called| called == command || called == escape_segment(command))
            && request.get("body_hex").is_none_or(|_| request.get("text").is_some())
            && texts.all(|text| text == self.password || is_one_line(text.as_bytes()))
    }

    pub fn risks(&self, reading: &Reading, is_logged_in: bool) -> Risks {
        let is_login = |message: &Message| {
            message.value.as_object().into_iter().flatten().any(|(name, _)| self.redactor.is_secret(name))
        };
        let is_ordinary = |message: &Message| {
            message.findings.is_empty()
                && message.bytes.len() <= MAX_ORDINARY_BYTES
                && message.kind().is_some_and(|kind| self.usual.contains(kind))
        };
        let counts = |message: &&Message| !is_logged_in || !is_ordinary(message) || is_login(message);
        let strikes = reading.messages.iter().filter(counts).count() + usize::from(reading.has_junk);
        let mut kinds = reading.messages.iter().filter_map(Message::kind);
        Risks {
            strikes: if self.has_bans { strikes as u64 } else { 0 },
            stops: kinds.any(|kind| self.stopping.contains(kind)),
        }
    }
}

fn is_one_line(text: &[u8]) -> bool {
    !text.iter().any(|byte| SEPARATORS.contains(byte))
}
