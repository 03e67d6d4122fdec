//! One connection's codec with its buffer and its schemas: bytes in, judged messages out.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, BytesMut};
use serde_json::{Map, Value};

use crate::hex_text::hex_field;
use crate::{Codec, Dialect, EncodeError, Finding, Frame, Message, Origin, Pattern, Side, Start};

pub struct Wire {
    dialect: Arc<Dialect>,
    /// Whose bytes are read.
    from: Side,
    codec: Box<dyn Codec>,
    /// Reads back what is written, apart from the state of the conversation.
    proofreader: Box<dyn Codec>,
    buffer: BytesMut,
}

impl Wire {
    /// Reads what `from` sends, and writes as its peer.
    pub fn new(dialect: &Arc<Dialect>, from: Side, start: Start) -> Self {
        let make = dialect.protocol.make_codec;
        Self {
            dialect: dialect.clone(),
            from,
            codec: make(dialect, start),
            proofreader: make(dialect, Start::Anywhere),
            buffer: BytesMut::new(),
        }
    }

    pub fn set_origin(&mut self, origin: &Origin) {
        self.codec.set_origin(origin);
        self.proofreader.set_origin(origin);
    }

    pub fn dialect(&self) -> &Arc<Dialect> {
        &self.dialect
    }

    pub fn writes_as(&self) -> Side {
        self.from.peer()
    }

    pub fn patience(&self) -> Option<Duration> {
        self.codec.patience()
    }

    pub fn is_spent(&self) -> bool {
        self.codec.is_spent()
    }

    /// What is wrong if the unread bytes are all that comes.
    pub fn unfinished(&self) -> Finding {
        let requirement = self.dialect.framing().map_or("", |framing| &framing.id);
        Finding::unplaced(requirement, "", self.codec.lack(&self.buffer))
    }

    /// The unread bytes as a message, if one can end with the stream.
    pub fn last_message(&mut self) -> Option<Message> {
        let frame =
            self.codec.decode_last(self.from, Some(&self.buffer[..]).filter(|bytes| !bytes.is_empty())?)?;
        let bytes = self.buffer.split().to_vec();
        Some(self.judge(frame, bytes))
    }

    pub fn buffer_mut(&mut self) -> &mut BytesMut {
        &mut self.buffer
    }

    /// Bytes that have arrived and are not yet a message.
    pub fn unread(&self) -> &[u8] {
        &self.buffer
    }

    pub fn is_framed(&self) -> bool {
        self.codec.is_framed()
    }

    pub fn anticipate(&mut self, mut awaited: impl Iterator<Item = Pattern>) {
        self.codec.anticipate(&mut awaited);
    }

    /// The next whole message. The error is the unread bytes, with the reason why they cannot be framed.
    pub fn next_message(&mut self) -> Result<Option<Message>, Message> {
        if self.buffer.is_empty() {
            return Ok(None);
        }
        match self.codec.decode(self.from, &self.buffer) {
            Ok(None) => Ok(None),
            Ok(Some(frame)) => {
                let bytes = self.buffer[..frame.length].to_vec();
                self.buffer.advance(frame.length);
                Ok(Some(self.judge(frame, bytes)))
            }
            Err(finding) => {
                Err(Message { findings: vec![finding], ..Message::raw(self.buffer.split().to_vec()) })
            }
        }
    }

    /// What is unread when no more is awaited: a message if it can be one, else raw bytes.
    pub fn take_rest(&mut self) -> Option<Message> {
        let message = (!self.is_framed()).then(|| self.last_message()).flatten();
        message.or_else(|| {
            Some(Message::raw(self.buffer.split().to_vec())).filter(|rest| !rest.bytes.is_empty())
        })
    }

    /// The message as the peer will read it, with whatever is wrong with it.
    pub fn encode(&mut self, message: &Value) -> Result<Message, EncodeError> {
        self.raw(message).unwrap_or_else(|| self.bytes(message).map(|bytes| self.proofread(bytes)))
    }

    /// As `encode`, for when nobody looks at the message.
    pub fn bytes(&mut self, message: &Value) -> Result<Vec<u8>, EncodeError> {
        match self.raw(message) {
            Some(raw) => raw.map(|raw| raw.bytes),
            None => self.codec.encode(self.from.peer(), object(message)?),
        }
    }

    /// As `encode`, without counting as sent.
    pub fn preview(&mut self, message: &Value) -> Result<Message, EncodeError> {
        if let Some(raw) = self.raw(message) {
            return raw;
        }
        let bytes = self.proofreader.encode(self.from.peer(), object(message)?)?;
        Ok(self.proofread(bytes))
    }

    /// `{hex: …}` goes past the codec.
    fn raw(&self, message: &Value) -> Option<Result<Message, EncodeError>> {
        let hex = message.get("hex").filter(|_| self.is_framed())?;
        Some(hex_field("hex", hex).map(Message::raw))
    }

    fn proofread(&mut self, bytes: Vec<u8>) -> Message {
        let from = self.from.peer();
        let decoded = match self.proofreader.is_framed() {
            true => self.proofreader.decode(from, &bytes),
            false => Ok(self.proofreader.decode_last(from, &bytes)),
        };
        let finding = match decoded {
            Ok(Some(frame)) if frame.length == bytes.len() => return self.judge(frame, bytes),
            Ok(_) => Finding::new("", "", 0, "the stated length is not the length of the message"),
            Err(finding) => finding,
        };
        Message { findings: vec![finding], ..Message::raw(bytes) }
    }

    fn judge(&self, frame: Frame, bytes: Vec<u8>) -> Message {
        let mut message = Message { value: frame.value, bytes, findings: frame.findings };
        if let Some(schema) = message.kind().and_then(|kind| self.dialect.schemas.get(kind)) {
            message.findings.extend(schema.findings(&message.value));
        }
        message
    }
}

fn object(message: &Value) -> Result<&Map<String, Value>, EncodeError> {
    message.as_object().ok_or_else(|| EncodeError::new("message", "must be a mapping of fields"))
}
