//! The contract between the engine and a protocol.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Dialect, Pattern};

/// `Server` listens and `Client` connects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Server,
    Client,
}

impl Side {
    pub const NAMED: [(&str, Self); 2] = [("server", Self::Server), ("client", Self::Client)];

    #[must_use]
    pub fn peer(self) -> Self {
        match self {
            Self::Server => Self::Client,
            Self::Client => Self::Server,
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMED[*self as usize].0)
    }
}

/// Where in a conversation the first byte stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Beginning,
    Anywhere,
}

/// Where a connection leads, for a codec whose messages say so.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// `HOST:PORT`, or `HOST` for a scheme's own port.
    pub authority: String,
    /// Put before every path; empty, or a path without a closing slash.
    pub base_path: String,
    pub secure: bool,
}

impl Origin {
    /// What a request names as its host, even where there is no real address.
    pub fn host(&self) -> &str {
        if self.authority.is_empty() { "localhost" } else { &self.authority }
    }
}

/// One way in which a message breaks a requirement.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub requirement: String,
    /// The field, such as `payload.data[0].key`; empty for the message as a whole.
    pub path: String,
    pub detail: String,
    /// Where the fault is, counted from the message's first byte.
    pub offset: Option<usize>,
}

impl Finding {
    pub fn new(requirement: &str, path: &str, offset: usize, detail: impl Into<String>) -> Self {
        Self {
            requirement: requirement.into(),
            path: path.into(),
            detail: detail.into(),
            offset: Some(offset),
        }
    }

    /// A finding that has no one place in the bytes.
    pub fn unplaced(requirement: &str, path: &str, detail: impl Into<String>) -> Self {
        Self { offset: None, ..Self::new(requirement, path, 0, detail) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.path.as_str(), self.offset) {
            ("", None) => f.write_str(&self.detail),
            ("", Some(offset)) => write!(f, "byte {offset}: {}", self.detail),
            (path, None) => write!(f, "{path}: {}", self.detail),
            (path, Some(offset)) => write!(f, "{path} (byte {offset}): {}", self.detail),
        }
    }
}

/// What a codec made of the front of a buffer.
pub struct Frame {
    pub value: Value,
    pub length: usize,
    pub findings: Vec<Finding>,
}

/// What a datagram is to its message.
pub enum Part {
    Whole,
    Held,
    /// With the bytes of all parts, joined.
    Completes(Vec<u8>),
}

/// Bytes of a conversation, their meaning and their faults.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// Null for bytes that are not a message.
    pub value: Value,
    pub bytes: Vec<u8>,
    /// For a message to be sent in several datagrams, where each but the first starts.
    pub cuts: Vec<usize>,
    pub findings: Vec<Finding>,
}

impl Message {
    pub fn raw(bytes: Vec<u8>) -> Self {
        Self { value: Value::Null, bytes, cuts: Vec::new(), findings: Vec::new() }
    }

    /// The bytes as they are sent: whole, or datagram by datagram.
    pub fn packets(&self) -> impl Iterator<Item = &[u8]> {
        let cuts = self.cuts.iter().copied();
        [0].into_iter()
            .chain(cuts.clone())
            .zip(cuts.chain([self.bytes.len()]))
            .map(|(start, end)| &self.bytes[start..end])
    }

    /// About how much memory it takes.
    pub fn weight(&self) -> usize {
        fn weight(value: &Value) -> usize {
            size_of::<Value>()
                + match value {
                    Value::String(text) => text.len(),
                    Value::Array(items) => items.iter().map(weight).sum(),
                    Value::Object(fields) => {
                        fields.iter().map(|(name, field)| 64 + name.len() + weight(field)).sum()
                    }
                    _ => 0,
                }
        }
        self.bytes.len() + weight(&self.value)
    }

    /// The decoded message, cut short if it is long.
    pub fn brief(&self) -> String {
        crate::pattern::brief(&self.value)
    }

    pub fn kind(&self) -> Option<&str> {
        // Most codecs put it first, so this is faster than hashing.
        self.value.as_object()?.iter().find(|(name, _)| *name == "type")?.1.as_str()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{field}` {problem}")]
pub struct EncodeError {
    pub field: String,
    pub problem: String,
}

impl EncodeError {
    pub(crate) fn new(field: impl AsRef<str>, problem: impl Into<String>) -> Self {
        Self { field: field.as_ref().to_owned(), problem: problem.into() }
    }
}

/// One connection's translation between bytes and messages.
pub trait Codec: Send {
    /// The message at the front of `bytes`, or `None` until more arrive. An error means that nothing further
    /// can be framed. A message that frames is returned whatever is wrong with it. On UDP, `bytes` are all of it.
    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding>;

    /// Fills in every field that `message` leaves out, and writes the given ones even when they are wrong.
    fn encode(&mut self, from: Side, message: &Map<String, Value>) -> Result<Vec<u8>, EncodeError>;

    /// On UDP, sees each datagram before `decode` sees a message.
    fn join(&mut self, _from: Side, _datagram: &[u8]) -> Result<Part, Finding> {
        Ok(Part::Whole)
    }

    /// On UDP, the datagrams that carry the encoded `message`.
    fn divide(&mut self, _message: &Map<String, Value>, bytes: Vec<u8>) -> Result<Vec<Vec<u8>>, EncodeError> {
        Ok(vec![bytes])
    }

    /// What is wrong if the datagrams that `join` holds are all that come.
    fn missing_parts(&self) -> Option<Finding> {
        None
    }

    /// The message that `bytes` are if no more follow, for one that has no end of its own.
    fn decode_last(&mut self, _from: Side, _bytes: &[u8]) -> Option<Frame> {
        None
    }

    /// What the start of a message lacks.
    fn lack(&self, bytes: &[u8]) -> String {
        format!("only {} bytes of one; a length field, its own or the one before, may be wrong", bytes.len())
    }

    /// How long a mock lets a message stay unfinished before it takes notice.
    fn patience(&self) -> Option<Duration> {
        None
    }

    /// What the peer must be told before it sends the rest of its message.
    fn prompt(&self) -> &'static [u8] {
        b""
    }

    /// Whether the last response was the last on this connection.
    fn is_spent(&self) -> bool {
        false
    }

    fn set_origin(&mut self, _origin: &Origin) {}

    /// Whether the bytes themselves say where a message ends.
    fn is_framed(&self) -> bool {
        true
    }

    /// Tells a codec with no framing of its own what the reader waits for, so that it knows where to cut.
    fn anticipate(&mut self, _awaited: &mut dyn Iterator<Item = Pattern>) {}
}

pub(crate) type MakeCodec = fn(&Dialect, Start) -> Box<dyn Codec>;
