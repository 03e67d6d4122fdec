//! Hex as people type and paste it.

use serde_json::Value;

use crate::EncodeError;

/// Accepts either case, `0x` and `\x` prefixes, and spaces, colons or commas between bytes.
pub fn parse_hex(text: &str) -> Result<Vec<u8>, String> {
    if let Ok(bytes) = hex::decode(text) {
        return Ok(bytes);
    }
    let mut bytes = Vec::with_capacity(text.len() / 2);
    let words = text.split(|c: char| c.is_whitespace() || matches!(c, ':' | ',' | '\\'));
    for word in words {
        let digits = ["0x", "0X", "x"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
        if let Some(bad) = digits.chars().find(|c| !c.is_ascii_hexdigit()) {
            return Err(format!("{bad:?} is not a hex digit"));
        }
        bytes.extend(hex::decode(digits).map_err(|_| "hex needs two digits for each byte")?);
    }
    Ok(bytes)
}

pub(crate) fn hex_field(field: &str, value: &Value) -> Result<Vec<u8>, EncodeError> {
    let text = value.as_str().ok_or_else(|| EncodeError::new(field, "must be text"))?;
    parse_hex(text).map_err(|problem| EncodeError::new(field, format!("is not hex: {problem}")))
}
