//! From a request or a response to bytes. A header that the message gives is written as given, and one that it
//! sets to null is left out.

use std::borrow::Cow;
use std::io::Write;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value};

use super::{escape, has_option};
use crate::hex_text::hex_field;
use crate::template::spell;
use crate::{EncodeError, Origin, one_or_many};

const USER_AGENT: &str = concat!("netconform/", env!("CARGO_PKG_VERSION"));
/// What cannot stand in a request's target. `%` can, so that a path may be written already encoded.
const NOT_IN_TARGET: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>');

pub struct Request<'a> {
    pub bytes: Vec<u8>,
    pub method: &'a str,
    /// Without the base path and the query.
    pub path: &'a str,
    pub closes: bool,
}

type Fields = Map<String, Value>;

pub fn request<'a>(message: &'a Fields, origin: &Origin) -> Result<Request<'a>, EncodeError> {
    if message.contains_key("status") {
        return Err(EncodeError::new("status", "is not a field of a request"));
    }
    let method = message.get("method").map_or(Some("GET"), Value::as_str).filter(|method| is_token(method));
    let method = method.ok_or_else(|| EncodeError::new("method", "must be one word, such as GET"))?;
    let path = message.get("path").and_then(Value::as_str).filter(|path| path.starts_with('/'));
    let path = path.ok_or_else(|| EncodeError::new("path", "must be given, and start with `/`"))?;
    let mut bytes = Vec::with_capacity(256);
    let _ = write!(bytes, "{method} {}{}", origin.base_path, utf8_percent_encode(path, NOT_IN_TARGET));
    let mut joint = if path.contains('?') { '&' } else { '?' };
    for (name, values) in mapping(message, "query")?.into_iter().flatten() {
        for value in spellings(values) {
            let _ =
                write!(bytes, "{}{}={}", std::mem::replace(&mut joint, '&'), escape(name), escape(&value));
        }
    }
    bytes.extend_from_slice(b" HTTP/1.1\r\n");
    let defaults = [("host", origin.host()), ("user-agent", USER_AGENT), ("accept", "*/*")];
    let closes = finish(&mut bytes, message, &defaults, matches!(method, "POST" | "PUT" | "PATCH"), true)?;
    Ok(Request { bytes, method, path: path.split('?').next().unwrap_or(path), closes })
}

/// Returns the bytes, and whether they end the connection.
pub fn response(message: &Fields, to_head: bool, is_last: bool) -> Result<(Vec<u8>, bool), EncodeError> {
    if let Some(field) = ["method", "path", "query"].into_iter().find(|field| message.contains_key(*field)) {
        return Err(EncodeError::new(field, "is not a field of a response"));
    }
    let status =
        message.get("status").map_or(Some(200), Value::as_u64).and_then(|status| u16::try_from(status).ok());
    let status = status.and_then(|status| http::StatusCode::from_u16(status).ok());
    let status = status.ok_or_else(|| EncodeError::new("status", "must be a number from 100 to 999"))?;
    let mut bytes = Vec::with_capacity(256);
    for part in ["HTTP/1.1 ", status.as_str(), " ", status.canonical_reason().unwrap_or_default(), "\r\n"] {
        bytes.extend_from_slice(part.as_bytes());
    }
    let defaults: &[_] = if is_last { &[("connection", "close")] } else { &[] };
    let closes = finish(&mut bytes, message, defaults, !matches!(status.as_u16(), 204 | 304), !to_head)?;
    Ok((bytes, closes || is_last))
}

/// Writes the headers and the body, and says whether they ask for a close.
fn finish(
    bytes: &mut Vec<u8>,
    message: &Fields,
    defaults: &[(&str, &str)],
    always_sized: bool,
    with_body: bool,
) -> Result<bool, EncodeError> {
    let headers = mapping(message, "headers")?;
    let given =
        |name: &str| headers?.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    let (body, content_type) =
        body(message)?.map_or((Cow::default(), None), |(body, content_type)| (body, Some(content_type)));
    let is_chunked = has_option(given("transfer-encoding"), "chunked");
    let length = (!is_chunked && (always_sized || !body.is_empty())).then(|| body.len().to_string());
    let derived = content_type
        .filter(|_| !body.is_empty())
        .map(|value| ("content-type", value))
        .into_iter()
        .chain(length.as_deref().map(|value| ("content-length", value)));
    let mut line = |name: &str, value: &str| {
        [name, ": ", value, "\r\n"].iter().for_each(|part| bytes.extend_from_slice(part.as_bytes()))
    };
    defaults
        .iter()
        .copied()
        .chain(derived)
        .filter(|(name, _)| given(name).is_none())
        .for_each(|(name, value)| line(name, value));
    for (name, values) in headers.into_iter().flatten() {
        for value in spellings(values) {
            for value in value.split(|c| c == '\n' && name == "set-cookie") {
                if !is_token(name) || value.contains(['\r', '\n', '\0']) {
                    return Err(EncodeError::new(
                        "headers",
                        format!("has a name or a line break that cannot be sent, in {name:?}"),
                    ));
                }
                line(name, value);
            }
        }
    }
    bytes.extend_from_slice(b"\r\n");
    match (with_body, is_chunked) {
        (false, _) => {}
        (true, false) => bytes.extend_from_slice(&body),
        (true, true) if body.is_empty() => bytes.extend_from_slice(b"0\r\n\r\n"),
        (true, true) => {
            bytes.extend([format!("{:x}\r\n", body.len()).as_bytes(), &body, b"\r\n0\r\n\r\n"].concat())
        }
    }
    Ok(has_option(given("connection"), "close"))
}

type Body<'a> = (Cow<'a, [u8]>, &'static str);

/// The body and its usual type. A decoded message has it in several forms, which must then agree.
fn body(message: &Fields) -> Result<Option<Body<'_>>, EncodeError> {
    let text = message.get("text").map(|text| {
        text.as_str().map_or_else(|| Cow::Owned(text.to_string().into_bytes()), |text| text.as_bytes().into())
    });
    let exact = match (text, message.get("body_hex").map(|hex| hex_field("body_hex", hex)).transpose()?) {
        (Some(text), Some(hex)) if *text != *hex => {
            return Err(EncodeError::new("body_hex", "differs from `text`; give one"));
        }
        (Some(text), _) => Some((text, "text/plain; charset=utf-8")),
        (None, hex) => hex.map(|hex| (Cow::Owned(hex), "application/octet-stream")),
    };
    match (message.get("json"), exact) {
        (None, exact) => Ok(exact),
        (Some(json), None) => {
            Ok(Some((serde_json::to_vec(json).unwrap_or_default().into(), "application/json")))
        }
        (Some(json), Some((bytes, _)))
            if serde_json::from_slice::<Value>(&bytes).is_ok_and(|parsed| parsed == *json) =>
        {
            Ok(Some((bytes, "application/json")))
        }
        (Some(_), Some(_)) => Err(EncodeError::new("json", "differs from `text` or `body_hex`; give one")),
    }
}

fn mapping<'a>(message: &'a Fields, field: &'static str) -> Result<Option<&'a Fields>, EncodeError> {
    message
        .get(field)
        .map(|value| value.as_object().ok_or_else(|| EncodeError::new(field, "must be a mapping")))
        .transpose()
}

/// A query parameter or a header is written once for each item of a list, and not at all for null.
fn spellings(values: &Value) -> impl Iterator<Item = String> {
    one_or_many(values).iter().filter(|value| !value.is_null()).cloned().map(spell)
}

fn is_token(text: &str) -> bool {
    http::Method::from_bytes(text.as_bytes()).is_ok()
}
