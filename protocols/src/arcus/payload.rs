//! The JSON payload. Bytes that `payload` would not write back exactly are kept beside it as text or hex.

use serde_json::{Map, Value};

use crate::hex_text::hex_field;
use crate::{EncodeError, Finding};

const BOM: &[u8] = b"\xef\xbb\xbf";

/// The requirements that a payload can break.
pub struct Cited {
    pub json: &'static str,
    pub encoding: &'static str,
}

/// Adds the payload's fields to `message`. `offset` is where the payload starts.
pub fn decode(bytes: &[u8], offset: usize, cited: &Cited, message: &mut Map<String, Value>) -> Vec<Finding> {
    if bytes.is_empty() {
        message.insert("payload".into(), Value::Null);
        return Vec::new();
    }
    let mut findings = Vec::new();
    let mut report = |requirement, at: usize, detail: String| {
        findings.push(Finding::new(requirement, "payload", offset + at, detail))
    };
    if bytes.starts_with(BOM) {
        report(cited.encoding, 0, "starts with a byte order mark".into());
    }
    if bytes.ends_with(&[0]) {
        report(cited.encoding, bytes.len() - 1, "ends with a NUL".into());
    }
    let text = str::from_utf8(bytes);
    if let Err(error) = text {
        report(cited.encoding, error.valid_up_to(), "is not UTF-8".into());
    }
    let exact = match parse(bytes) {
        Ok(value) => {
            // A null `payload` stands for none at all.
            let exact = !value.is_null() && serde_json::to_vec(&value).is_ok_and(|written| written == bytes);
            message.insert("payload".into(), value);
            exact
        }
        Err(error) => {
            let lines = bytes.split_inclusive(|byte| *byte == b'\n').take(error.line().saturating_sub(1));
            let at = lines.map(<[u8]>::len).sum::<usize>() + error.column().saturating_sub(1);
            report(cited.json, at, format!("is not JSON: {error}"));
            false
        }
    };
    match text {
        _ if exact => None,
        Ok(text) => message.insert("payload_text".into(), text.into()),
        Err(_) => message.insert("payload_hex".into(), hex::encode(bytes).into()),
    };
    findings
}

/// As forgiving as the SDK's parser, so that the rest of a badly encoded payload is still judged.
fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    let bytes = bytes.strip_prefix(BOM).unwrap_or(bytes);
    serde_json::from_str(&String::from_utf8_lossy(bytes.strip_suffix(&[0]).unwrap_or(bytes)))
}

pub fn encode(message: &Map<String, Value>) -> Result<Vec<u8>, EncodeError> {
    let value = message.get("payload").filter(|value| !value.is_null());
    let (field, bytes) = match (message.get("payload_text"), message.get("payload_hex")) {
        (Some(_), Some(_)) => {
            return Err(EncodeError::new("payload_hex", "cannot be given with `payload_text`"));
        }
        (Some(Value::String(text)), None) => ("payload_text", text.clone().into_bytes()),
        (Some(_), None) => return Err(EncodeError::new("payload_text", "must be text")),
        (None, Some(hex)) => ("payload_hex", hex_field("payload_hex", hex)?),
        (None, None) => return Ok(value.map(|value| value.to_string().into_bytes()).unwrap_or_default()),
    };
    match value {
        Some(value) if parse(&bytes).ok().as_ref() != Some(value) => {
            Err(EncodeError::new(field, "differs from `payload`; give one"))
        }
        _ => Ok(bytes),
    }
}
