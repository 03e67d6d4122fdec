//! From bytes to a request or a response.

use std::borrow::Cow;

use httparse::{EMPTY_HEADER, Header, Status};
use serde_json::{Map, Value};

use super::has_option;
use crate::Finding;

const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 100;
/// The framing of chunks may be this many times the limit of the body.
const MAX_CHUNKED_OVERHEAD: usize = 2;

pub struct Read {
    pub message: Map<String, Value>,
    pub length: usize,
    /// Whether it is the last message on its connection.
    pub closes: bool,
}

pub struct Reader {
    max_body: usize,
    /// How far the chunks of an unfinished body have been read, so that each read does not start over.
    chunks: (usize, Vec<u8>),
    /// Whether the client waits to be asked for the body of its unfinished request.
    pub expects_continue: bool,
}

type Reading<T> = Result<Option<T>, Finding>;

fn fault(path: &str, detail: impl Into<String>) -> Finding {
    Finding::unplaced("", path, detail)
}

fn head_length(parsed: httparse::Result<usize>, read: usize) -> Reading<usize> {
    match parsed.map_err(|error| fault("", format!("this is not HTTP/1.x: {error}")))? {
        Status::Complete(length) if length <= MAX_HEAD_BYTES => Ok(Some(length)),
        Status::Partial if read <= MAX_HEAD_BYTES => Ok(None),
        _ => Err(fault("headers", "they are over the limit of 64 KiB")),
    }
}

impl Reader {
    pub fn new(max_body: usize) -> Self {
        Self { max_body, chunks: (0, Vec::new()), expects_continue: false }
    }

    pub fn request(&mut self, bytes: &[u8], base_path: &str) -> Reading<Read> {
        let mut slots = [EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Request::new(&mut slots);
        let Some(start) = head_length(head.parse(bytes), bytes.len())? else { return Ok(None) };
        let body = self.body(head.headers, &bytes[start..], Some(0))?;
        let is_expect = |header: &Header<'_>| {
            header.name.eq_ignore_ascii_case("expect") && header.value.eq_ignore_ascii_case(b"100-continue")
        };
        self.expects_continue = body.is_none() && start == bytes.len() && head.headers.iter().any(is_expect);
        let Some((body, length)) = body else { return Ok(None) };
        let target = head.path.unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut message = Map::with_capacity(8);
        message.insert("method".into(), head.method.unwrap_or_default().into());
        message.insert("path".into(), path.strip_prefix(base_path).unwrap_or(path).into());
        let mut pairs = Map::new();
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            match pairs.get_mut(&*name) {
                None => _ = pairs.insert(name.into_owned(), value.into()),
                Some(Value::Array(values)) => values.push(value.into()),
                Some(first) => *first = Value::Array(vec![first.take(), value.into()]),
            }
        }
        message.insert("query".into(), Value::Object(pairs));
        Ok(Some(complete(message, head.headers, head.version, &body, start + length)))
    }

    /// With `at_end`, no more bytes will follow.
    pub fn response(&mut self, bytes: &[u8], to_head: bool, at_end: bool) -> Reading<Read> {
        let mut start = 0;
        loop {
            let mut slots = [EMPTY_HEADER; MAX_HEADERS];
            let mut head = httparse::Response::new(&mut slots);
            let parsed = head.parse(&bytes[start..]).map(|status| {
                if status.is_complete() { Status::Complete(start + status.unwrap()) } else { status }
            });
            let Some(end) = head_length(parsed, bytes.len())? else { return Ok(None) };
            start = end;
            let status = head.code.unwrap_or_default();
            let body = match status {
                // An interim response belongs to the one that follows.
                100 | 102..=199 => continue,
                101 | 204 | 304 => Some((Cow::default(), 0)),
                _ if to_head => Some((Cow::default(), 0)),
                _ => self.body(head.headers, &bytes[start..], at_end.then_some(bytes.len() - start))?,
            };
            let message = Map::from_iter([("status".into(), status.into())]);
            return Ok(body
                .map(|(body, length)| complete(message, head.headers, head.version, &body, start + length)));
        }
    }

    /// The body and how many bytes carry it. `unstated` is its length if no header gives one.
    fn body<'b>(
        &mut self,
        headers: &[Header<'_>],
        bytes: &'b [u8],
        unstated: Option<usize>,
    ) -> Reading<(Cow<'b, [u8]>, usize)> {
        let values = |name: &'static str| {
            headers
                .iter()
                .filter(move |header| header.name.eq_ignore_ascii_case(name))
                .map(|header| header.value.trim_ascii())
        };
        let mut lengths = values("content-length");
        let length = match (values("transfer-encoding").next_back(), lengths.next()) {
            (Some(_), Some(_)) => {
                return Err(fault("headers", "both Transfer-Encoding and Content-Length are given"));
            }
            (Some(coding), None) if coding.eq_ignore_ascii_case(b"chunked") => return self.chunked(bytes),
            (Some(_), None) => {
                return Err(fault("headers.transfer-encoding", "only `chunked` is understood"));
            }
            (None, Some(first)) => {
                let is_number = first.iter().all(u8::is_ascii_digit) && lengths.all(|other| other == first);
                let length =
                    str::from_utf8(first).ok().filter(|_| is_number).and_then(|digits| digits.parse().ok());
                Some(length.ok_or_else(|| fault("headers.content-length", "it is not one whole number"))?)
            }
            (None, None) => unstated,
        };
        self.check_size(length.unwrap_or(bytes.len()))?;
        Ok(length.and_then(|length| Some((Cow::Borrowed(bytes.get(..length)?), length))))
    }

    fn check_size(&mut self, size: usize) -> Result<(), Finding> {
        if size <= self.max_body {
            return Ok(());
        }
        self.chunks = Default::default();
        Err(fault(
            "body",
            format!("it is over the limit of {} bytes (the setting `max_body`)", self.max_body),
        ))
    }

    fn chunked(&mut self, bytes: &[u8]) -> Reading<(Cow<'static, [u8]>, usize)> {
        self.check_size(bytes.len().saturating_sub(MAX_HEAD_BYTES) / MAX_CHUNKED_OVERHEAD)?;
        let (mut at, mut body) = std::mem::take(&mut self.chunks);
        let malformed = || fault("body", "a chunk is malformed");
        while let Status::Complete((prefix, size)) =
            httparse::parse_chunk_size(&bytes[at..]).map_err(|_| malformed())?
        {
            let (rest, size) = (&bytes[at + prefix..], usize::try_from(size).unwrap_or(usize::MAX));
            self.check_size(body.len().saturating_add(size))?;
            if size == 0 {
                match httparse::parse_headers(rest, &mut [EMPTY_HEADER; MAX_HEADERS])
                    .map_err(|_| malformed())?
                {
                    Status::Complete((trailers, _)) => {
                        return Ok(Some((Cow::Owned(body), at + prefix + trailers)));
                    }
                    Status::Partial => break,
                }
            }
            let Some(chunk) = rest.get(..size + 2) else { break };
            body.extend_from_slice(chunk.strip_suffix(b"\r\n").ok_or_else(malformed)?);
            at += prefix + chunk.len();
        }
        self.chunks = (at, body);
        Ok(None)
    }
}

fn complete(
    mut message: Map<String, Value>,
    headers: &[Header<'_>],
    minor_version: Option<u8>,
    body: &[u8],
    length: usize,
) -> Read {
    let mut fields = Map::with_capacity(headers.len());
    for header in headers {
        let (name, value) = (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value));
        match fields.get_mut(&name) {
            // A cookie's date holds a comma, so each gets a line.
            Some(Value::String(earlier)) => {
                earlier.extend([if name == "set-cookie" { "\n" } else { ", " }, &value])
            }
            _ => _ = fields.insert(name, value.into()),
        }
    }
    let connection = fields.get("connection");
    let closes = has_option(connection, "close")
        || (minor_version == Some(0) && !has_option(connection, "keep-alive"));
    message.extend(body_fields(body));
    // Last, since a report that must cut a message short is better off with its body.
    message.insert("headers".into(), Value::Object(fields));
    Read { message, length, closes }
}

/// A body in each form that it has.
pub(crate) fn body_fields(body: &[u8]) -> impl Iterator<Item = (String, Value)> + use<> {
    let text = str::from_utf8(body).ok();
    let json = text.filter(|text| !text.is_empty()).and_then(|text| serde_json::from_str(text).ok());
    let forms =
        [("json", json), ("text", text.map(Value::from)), ("body_hex", Some(hex::encode(body).into()))];
    forms.into_iter().filter_map(|(name, form)| Some((name.to_owned(), form?)))
}
