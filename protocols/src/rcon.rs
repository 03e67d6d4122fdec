//! The RCON of Unturned II: NUL-terminated text on TCP, and one HTTP call.

use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::hex_text::hex_field;
use crate::http::{self, Api};
use crate::template::spell;
use crate::{Codec, Dialect, EncodeError, Finding, Frame, Side, Start};

const TERMINATOR: &str = "RCON-1";
const GRAMMAR: &str = "RCON-2";
const NO_PARAMETERS: &str = "RCON-5";
const SEPARATORS: &str = "RCON-28";
const RESULT: &str = "RCON-22";
const LABELLED: &str = "RCON-26";
const SUCCESS_STATUS: &str = "RCON-29";

/// A server's log has no stated limit, so only this one applies to it.
const MAX_SERVER_MESSAGE: usize = 16 << 20;
const LENIENT_PAUSE: Duration = Duration::from_millis(100);
const SUSPICIOUS_PAUSE: Duration = Duration::from_secs(2);

pub(crate) fn codec(dialect: &Dialect, start: Start) -> Box<dyn Codec> {
    if dialect.is_http() {
        return http::codec(dialect, start, Call);
    }
    let max_client_message = usize::try_from(dialect.settings.integer("max_message")).unwrap_or(usize::MAX);
    Box::new(Lines {
        max_client_message,
        lenient: dialect.settings.text("missing_nul") == "pause",
        searched: 0,
    })
}

struct Lines {
    max_client_message: usize,
    lenient: bool,
    /// How much of the buffer is known to hold no NUL.
    searched: usize,
}

impl Codec for Lines {
    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        let limit = if from == Side::Client { self.max_client_message } else { MAX_SERVER_MESSAGE };
        let searched = std::mem::take(&mut self.searched).min(bytes.len());
        match bytes[searched..].iter().position(|byte| *byte == 0).map(|at| searched + at) {
            Some(end) if end <= limit => Ok(Some(read(from, &bytes[..end], end + 1))),
            None if bytes.len() <= limit => {
                self.searched = bytes.len();
                Ok(None)
            }
            _ => Err(Finding::unplaced(
                TERMINATOR,
                "",
                format!("no NUL comes within the limit of {limit} bytes"),
            )),
        }
    }

    fn decode_last(&mut self, from: Side, bytes: &[u8]) -> Option<Frame> {
        let mut frame = self.lenient.then(|| read(from, bytes, bytes.len()))?;
        frame.findings.push(Finding::unplaced(TERMINATOR, "", self.lack(bytes)));
        self.searched = 0;
        Some(frame)
    }

    fn lack(&self, bytes: &[u8]) -> String {
        // The parameters may be a key.
        let start: Vec<_> = bytes[..bytes.len().min(16)]
            .split(|byte| *byte == b' ')
            .take(3)
            .map(String::from_utf8_lossy)
            .collect();
        format!("`{}…` is not ended with a NUL byte (0x00)", start.join(" "))
    }

    fn patience(&self) -> Option<Duration> {
        Some(if self.lenient { LENIENT_PAUSE } else { SUSPICIOUS_PAUSE })
    }

    fn encode(&mut self, _: Side, message: &Map<String, Value>) -> Result<Vec<u8>, EncodeError> {
        let text = |field| message.get(field).cloned().map(spell);
        let mut bytes = match (message.get("raw_hex"), text("raw"), text("type")) {
            (Some(hex), ..) => hex_field("raw_hex", hex)?,
            (None, Some(raw), _) => raw.into_bytes(),
            (None, None, Some(kind)) if kind == "empty" => Vec::new(),
            (None, None, Some(kind)) => {
                let parameters = text("key").or(text("text")).filter(|text| !text.is_empty());
                let head = format!("RCON {} {}", text("version").unwrap_or("1".into()), kind.to_uppercase());
                parameters.map_or(head.clone(), |parameters| format!("{head} {parameters}")).into_bytes()
            }
            (None, None, None) => return Err(EncodeError::new("type", "or `raw` is needed")),
        };
        if bytes.contains(&0) {
            return Err(EncodeError::new("text", "cannot hold a NUL, which would end the message"));
        }
        bytes.push(0);
        Ok(bytes)
    }
}

/// `line` is a message without its NUL.
fn read(from: Side, line: &[u8], length: usize) -> Frame {
    if line.is_empty() {
        return Frame { value: json!({"type": "empty"}), length, findings: Vec::new() };
    }
    let mut findings = Vec::new();
    let mut report =
        |requirement, path, detail: &str| findings.push(Finding::unplaced(requirement, path, detail));
    let text = String::from_utf8_lossy(line);
    let ([prefix, version, verb], parameters) = words(&text);
    let kind = verb.to_ascii_lowercase();
    let known: &[&str] = if from == Side::Client {
        &["auth", "cmd", "ping", "pong"]
    } else {
        &["auth", "err", "log", "ping", "pong"]
    };
    let mut message = Map::new();
    if prefix != "RCON" {
        report(GRAMMAR, "raw", "the message does not start with `RCON `");
    } else if !known.contains(&kind.as_str()) {
        report(GRAMMAR, "type", &format!("a {from} sends only {}", known.join(", ").to_uppercase()));
    } else {
        message.insert("type".into(), kind.as_str().into());
        message.insert("version".into(), version.parse::<u64>().map_or_else(|_| version.into(), Value::from));
        let is_login = (from, kind.as_str()) == (Side::Client, "auth");
        let takes_parameters = is_login || matches!(kind.as_str(), "cmd" | "err" | "log");
        if takes_parameters || !parameters.trim().is_empty() {
            message.insert(if is_login { "key" } else { "text" }.into(), parameters.into());
        }
        if version != "1" {
            report(GRAMMAR, "version", "it is not 1");
        }
        if verb != kind.to_uppercase() {
            report(GRAMMAR, "type", "it is not in upper case");
        }
        if !takes_parameters && message.contains_key("text") {
            report(NO_PARAMETERS, "text", &format!("{verb} takes no parameters"));
        }
        if !text.starts_with(&format!("RCON {version} {verb}"))
            || (kind != "log" && text.ends_with([' ', '\r', '\n']))
        {
            report(SEPARATORS, "raw", "there is a repeated space, or a space or line break before the NUL");
        }
    }
    if str::from_utf8(line).is_err() {
        report(GRAMMAR, "raw_hex", "the message is not UTF-8");
        message.insert("raw_hex".into(), hex::encode(line).into());
    } else if !findings.is_empty()
        || (text.ends_with(' ') && parameters.is_empty())
        || (kind == "log" && !text[10..].starts_with(' ') && text.len() > 10)
    {
        message.insert("raw".into(), text.into());
    }
    Frame { value: Value::Object(message), length, findings }
}

/// The first three words, however they are spaced, and all that follows the one space after them.
fn words(text: &str) -> ([&str; 3], &str) {
    let mut rest = text;
    let words = [false, true, true].map(|after_space| {
        let start = if after_space { rest.trim_start_matches(' ') } else { rest };
        let word;
        (word, rest) = start.split_at(start.find([' ', '\r', '\n']).unwrap_or(start.len()));
        word
    });
    (words, rest.strip_prefix(' ').unwrap_or(rest))
}

struct Call;

impl Api for Call {
    fn read_request(&self, request: &mut Map<String, Value>, _: &mut Vec<Finding>) -> Option<&'static str> {
        let command = match &http::segments(request)[..] {
            [root, command @ ..] if root == "rcon" && !command.is_empty() => command.join("/"),
            _ => return None,
        };
        request.extend([("type".into(), "call".into()), ("command".into(), command.into())]);
        Some("call")
    }

    fn read_response(
        &self,
        asked: Option<Option<&str>>,
        response: &mut Map<String, Value>,
        findings: &mut Vec<Finding>,
    ) {
        let success = response.get("json").map(|json| &json["Success"]);
        let kind = match (success.and_then(Value::as_bool), asked) {
            (_, Some(None)) | (None, None) => return,
            (Some(true), _) => "output",
            (Some(false), _) => "refusal",
            (None, _) => {
                let detail = if success.is_some() {
                    "it is missing, or not a boolean"
                } else {
                    "the body is not JSON"
                };
                return findings.push(Finding::unplaced(RESULT, "json.Success", detail));
            }
        };
        if !response["headers"]["content-type"]
            .as_str()
            .is_some_and(|label| label.to_ascii_lowercase().contains("json"))
        {
            findings.push(Finding::unplaced(LABELLED, "headers.content-type", "it does not name JSON"));
        }
        if kind == "output" && response["status"].as_u64().is_none_or(|status| status / 100 != 2) {
            findings.push(Finding::unplaced(
                SUCCESS_STATUS,
                "status",
                "it is not 2xx although the command ran",
            ));
        }
        response.insert("type".into(), kind.into());
    }
}
