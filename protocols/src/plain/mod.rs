//! Messages that are only bytes, spelt as `text`, `hex` and `length`.

pub(crate) mod tcp;
pub(crate) mod udp;

use serde_json::{Map, Value, json};

use crate::EncodeError;
use crate::hex_text::hex_field;

fn message(bytes: &[u8]) -> Value {
    match str::from_utf8(bytes) {
        Ok(text) => json!({"text": text, "hex": hex::encode(bytes), "length": bytes.len()}),
        Err(_) => json!({"hex": hex::encode(bytes), "length": bytes.len()}),
    }
}

fn bytes(message: &Map<String, Value>) -> Result<Vec<u8>, EncodeError> {
    let text = message.get("text").map(|text| text.as_str().map_or_else(|| text.to_string(), str::to_owned));
    let hex = message.get("hex").map(|hex| hex_field("hex", hex)).transpose()?;
    let bytes = match (text.map(String::into_bytes), hex) {
        (Some(text), Some(hex)) if text != hex => {
            return Err(EncodeError::new("hex", "differs from `text`; give one"));
        }
        (text, hex) => text.or(hex).ok_or_else(|| EncodeError::new("text", "or `hex` is needed"))?,
    };
    match message.get("length") {
        Some(length) if *length != bytes.len() => {
            Err(EncodeError::new("length", "is not the number of bytes; leave it out"))
        }
        _ => Ok(bytes),
    }
}
