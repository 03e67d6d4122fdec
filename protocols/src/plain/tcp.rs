//! Plain TCP. It has no framing, so a message ends where the reader's pattern says, never where a read does.

use serde_json::{Map, Value};

use crate::hex_text::hex_field;
use crate::{Codec, Dialect, EncodeError, Finding, Frame, Pattern, Side, Start};

const MAX_MESSAGE_BYTES: usize = 16 << 20;

pub(crate) fn codec(dialect: &Dialect, _: Start) -> Box<dyn Codec> {
    let delimiter =
        dialect.settings.text("delimiter").replace("\\r", "\r").replace("\\n", "\n").replace("\\0", "\0");
    Box::new(Tcp { delimiter: delimiter.into_bytes(), awaited: Vec::new(), searched: 0 })
}

struct Tcp {
    delimiter: Vec<u8>,
    awaited: Vec<Extent>,
    /// How much of the buffer is known to hold no delimiter.
    searched: usize,
}

enum Extent {
    Literal(Vec<u8>),
    Length(usize),
    Delimited,
}

impl Extent {
    fn of(pattern: &Pattern) -> Self {
        let text = pattern.literal("text").and_then(Value::as_str).map(|text| text.as_bytes().to_vec());
        let literal = text.or_else(|| hex_field("hex", pattern.literal("hex")?).ok());
        let length = pattern.literal("length").and_then(Value::as_u64).filter(|length| *length > 0);
        match (literal.filter(|bytes| !bytes.is_empty()), length) {
            (Some(bytes), _) => Self::Literal(bytes),
            (None, Some(length)) => Self::Length(usize::try_from(length).unwrap_or(usize::MAX)),
            (None, None) => Self::Delimited,
        }
    }
}

impl Tcp {
    /// The first awaited extent that can still fit decides, so the cut does not depend on how bytes arrive.
    fn cut(&mut self, bytes: &[u8]) -> Option<usize> {
        let fits = |extent: &&Extent| match extent {
            Extent::Literal(literal) => bytes.starts_with(literal) || literal.starts_with(bytes),
            _ => true,
        };
        let length = match self.awaited.iter().find(fits) {
            Some(Extent::Literal(literal)) => literal.len(),
            Some(Extent::Length(length)) => *length,
            Some(Extent::Delimited) => self.line(bytes)?,
            // Nothing can match, so show what there is.
            None => self.line(bytes).unwrap_or(bytes.len()),
        };
        (length <= bytes.len()).then_some(length)
    }

    fn line(&mut self, bytes: &[u8]) -> Option<usize> {
        let width = self.delimiter.len();
        if width == 0 {
            return Some(bytes.len());
        }
        let from = self.searched.min(bytes.len());
        self.searched = bytes.len().saturating_sub(width - 1);
        bytes[from..].windows(width).position(|window| window == self.delimiter).map(|at| from + at + width)
    }
}

impl Codec for Tcp {
    fn decode(&mut self, _: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        match self.cut(bytes) {
            Some(length) => {
                self.searched = 0;
                Ok(Some(Frame { value: super::message(&bytes[..length]), length, findings: Vec::new() }))
            }
            None if bytes.len() > MAX_MESSAGE_BYTES => Err(Finding::new(
                "",
                "",
                MAX_MESSAGE_BYTES,
                "the message does not end within the limit of 16 MiB",
            )),
            None => Ok(None),
        }
    }

    fn encode(&mut self, _: Side, message: &Map<String, Value>) -> Result<Vec<u8>, EncodeError> {
        super::bytes(message)
    }

    fn is_framed(&self) -> bool {
        false
    }

    fn anticipate(&mut self, awaited: &mut dyn Iterator<Item = Pattern>) {
        self.awaited = awaited.map(|pattern| Extent::of(&pattern)).collect();
        self.searched = 0;
    }

    fn decode_last(&mut self, _: Side, bytes: &[u8]) -> Option<Frame> {
        self.searched = 0;
        Some(Frame { value: super::message(bytes), length: bytes.len(), findings: Vec::new() })
    }
}
