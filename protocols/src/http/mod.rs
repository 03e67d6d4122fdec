//! HTTP/1.1 as a codec, so that rules, write boundaries and exact bytes work for it as for any protocol.

mod read;
mod write;

use std::collections::VecDeque;
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value};

pub(crate) use self::read::body_fields;
use crate::protocol::FieldType;
use crate::{Codec, Dialect, EncodeError, Finding, Frame, Origin, Side, Start};

pub(crate) const FIELDS: [(&str, FieldType); 8] = [
    ("method", FieldType::Text),
    ("path", FieldType::Text),
    ("query", FieldType::Query),
    ("status", FieldType::Integer),
    ("headers", FieldType::Headers),
    ("json", FieldType::Any),
    ("text", FieldType::Text),
    ("body_hex", FieldType::Hex),
];

/// How long a mock waits for the rest of a request.
const PATIENCE: Duration = Duration::from_secs(10);
const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What a protocol on top of HTTP makes of its messages. It adds fields, `type` among them.
pub(crate) trait Api: Send {
    /// Returns the name of the route.
    fn read_request(
        &self,
        _request: &mut Map<String, Value>,
        _findings: &mut Vec<Finding>,
    ) -> Option<&'static str> {
        None
    }

    /// `asked` is `None` where the request was not seen, and otherwise holds its route.
    fn read_response(
        &self,
        _asked: Option<Option<&str>>,
        _response: &mut Map<String, Value>,
        _findings: &mut Vec<Finding>,
    ) {
    }
}

struct Plain;

impl Api for Plain {}

pub(crate) fn plain_codec(dialect: &Dialect, start: Start) -> Box<dyn Codec> {
    codec(dialect, start, Plain)
}

pub(crate) fn codec(dialect: &Dialect, start: Start, api: impl Api + 'static) -> Box<dyn Codec> {
    let reader =
        read::Reader::new(usize::try_from(dialect.settings.integer("max_body")).unwrap_or(usize::MAX));
    Box::new(Http {
        api,
        reader,
        origin: Origin::default(),
        in_step: start == Start::Beginning,
        unanswered: VecDeque::new(),
        spent: false,
    })
}

struct Http<A> {
    api: A,
    reader: read::Reader,
    origin: Origin,
    /// Whether this codec sees both directions of a connection.
    in_step: bool,
    unanswered: VecDeque<Asked>,
    spent: bool,
}

/// What reading or writing a response needs to know of its request.
#[derive(Clone, Copy)]
struct Asked {
    route: Option<&'static str>,
    is_head: bool,
    closes: bool,
}

impl<A: Api> Http<A> {
    fn frame(&mut self, from: Side, bytes: &[u8], at_end: bool) -> Result<Option<Frame>, Finding> {
        let asked = self.unanswered.front().copied();
        let read = match from {
            Side::Client => self.reader.request(bytes, &self.origin.base_path)?,
            Side::Server => self.reader.response(bytes, asked.is_some_and(|asked| asked.is_head), at_end)?,
        };
        let Some(read::Read { mut message, length, closes }) = read else { return Ok(None) };
        let mut findings = Vec::new();
        if from == Side::Client {
            let route = self.api.read_request(&mut message, &mut findings);
            self.ask(Asked { route, is_head: message["method"] == "HEAD", closes });
        } else {
            self.api.read_response(asked.map(|asked| asked.route), &mut message, &mut findings);
            self.spent = closes || self.unanswered.pop_front().is_some_and(|asked| asked.closes);
        }
        Ok(Some(Frame { value: Value::Object(message), length, findings }))
    }

    fn ask(&mut self, asked: Asked) {
        self.unanswered.extend(self.in_step.then_some(asked));
    }
}

impl<A: Api> Codec for Http<A> {
    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        self.frame(from, bytes, false)
    }

    fn decode_last(&mut self, from: Side, bytes: &[u8]) -> Option<Frame> {
        self.frame(from, bytes, true).ok()?
    }

    fn encode(&mut self, from: Side, message: &Map<String, Value>) -> Result<Vec<u8>, EncodeError> {
        if from == Side::Server {
            let asked = self.unanswered.pop_front();
            let (bytes, closes) = write::response(
                message,
                asked.is_some_and(|asked| asked.is_head),
                asked.is_some_and(|asked| asked.closes),
            )?;
            self.spent = closes;
            return Ok(bytes);
        }
        let request = write::request(message, &self.origin)?;
        if self.in_step {
            let mut line = Map::from_iter([
                ("method".into(), request.method.into()),
                ("path".into(), request.path.into()),
            ]);
            let route = self.api.read_request(&mut line, &mut Vec::new());
            self.ask(Asked { route, is_head: request.method == "HEAD", closes: request.closes });
        }
        Ok(request.bytes)
    }

    fn lack(&self, bytes: &[u8]) -> String {
        match bytes.windows(4).any(|window| window == b"\r\n\r\n") {
            true => "a body that is shorter than its headers say".to_owned(),
            false => "headers with no blank line after them".to_owned(),
        }
    }

    fn patience(&self) -> Option<Duration> {
        Some(PATIENCE)
    }

    fn prompt(&self) -> &'static [u8] {
        if self.reader.expects_continue && self.unanswered.is_empty() {
            b"HTTP/1.1 100 Continue\r\n\r\n"
        } else {
            b""
        }
    }

    fn is_spent(&self) -> bool {
        self.spent
    }

    fn set_origin(&mut self, origin: &Origin) {
        self.origin = origin.clone();
    }
}

/// Text as one segment of a path, or one side of a query's pair.
pub fn escape(text: &str) -> String {
    utf8_percent_encode(text, UNRESERVED).to_string()
}

/// The decoded segments of a request's path.
pub(crate) fn segments(request: &Map<String, Value>) -> Vec<std::borrow::Cow<'_, str>> {
    let path = request.get("path").and_then(Value::as_str).unwrap_or_default();
    path.split('/').skip(1).map(|segment| percent_decode_str(segment).decode_utf8_lossy()).collect()
}

/// Whether a `Connection` header holds this option.
fn has_option(header: Option<&Value>, option: &str) -> bool {
    header
        .and_then(Value::as_str)
        .is_some_and(|options| options.split(',').any(|each| each.trim().eq_ignore_ascii_case(option)))
}
