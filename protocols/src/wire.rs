//! One connection's codec with its buffer and its schemas: bytes in, judged messages out.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, BytesMut};
use serde_json::Value;

use crate::codec::Part;
use crate::hex_text::hex_field;
use crate::{Codec, Dialect, EncodeError, Finding, Frame, Message, Origin, Pattern, Side, Start};

/// What UDP carries over IPv4.
const MAX_DATAGRAM_BYTES: usize = 65_507;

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

    pub fn prompt(&self) -> &'static [u8] {
        self.codec.prompt()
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
    #[expect(clippy::result_large_err, reason = "junk is a message too")]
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

    /// The message that a datagram completes. The error is its bytes, with the reason why they are none.
    #[expect(clippy::result_large_err, reason = "junk is a message too")]
    pub fn next_datagram(&mut self, datagram: Vec<u8>) -> Result<Option<Message>, Message> {
        let whole = read_datagram(&mut *self.codec, self.from, datagram)?;
        Ok(whole.map(|(frame, bytes)| self.judge(frame, bytes)))
    }

    pub fn missing_parts(&self) -> Option<Finding> {
        self.codec.missing_parts()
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
        let written = self.bytes(message)?;
        Ok(self.proofread(message, written))
    }

    /// As `encode`, for when nobody looks at more than the bytes.
    pub fn bytes(&mut self, message: &Value) -> Result<Message, EncodeError> {
        write(&mut *self.codec, &self.dialect, self.from.peer(), message)
    }

    /// As `encode`, without counting as sent.
    pub fn preview(&mut self, message: &Value) -> Result<Message, EncodeError> {
        let written = write(&mut *self.proofreader, &self.dialect, self.from.peer(), message)?;
        Ok(self.proofread(message, written))
    }

    fn proofread(&mut self, message: &Value, written: Message) -> Message {
        if raw_hex(&self.dialect, message).is_some() {
            return written;
        }
        let read =
            if self.dialect.is_udp() { self.reread_datagrams(&written) } else { self.reread(&written.bytes) };
        match read {
            Ok(frame) => Message { cuts: written.cuts, ..self.judge(frame, written.bytes) },
            Err(finding) => Message { findings: vec![finding], ..written },
        }
    }

    fn reread(&mut self, bytes: &[u8]) -> Result<Frame, Finding> {
        let frame = match self.proofreader.is_framed() {
            true => self.proofreader.decode(self.from.peer(), bytes)?,
            false => self.proofreader.decode_last(self.from.peer(), bytes),
        };
        let frame = frame.filter(|frame| frame.length == bytes.len());
        frame.ok_or_else(|| Finding::new("", "", 0, "the stated length is not the length of the message"))
    }

    fn reread_datagrams(&self, written: &Message) -> Result<Frame, Finding> {
        // A codec of its own, so that no part of an earlier message is held.
        let mut codec = (self.dialect.protocol.make_codec)(&self.dialect, Start::Anywhere);
        for datagram in written.packets() {
            let read = read_datagram(&mut *codec, self.from.peer(), datagram.to_vec());
            if let Some((frame, _)) = read.map_err(|mut junk| junk.findings.remove(0))? {
                return Ok(frame);
            }
        }
        Err(codec.missing_parts().unwrap_or_else(|| Finding::unplaced("", "", "nothing is sent")))
    }

    fn judge(&self, frame: Frame, bytes: Vec<u8>) -> Message {
        let mut message = Message { value: frame.value, findings: frame.findings, ..Message::raw(bytes) };
        if let Some(schema) = message.kind().and_then(|kind| self.dialect.schemas.get(kind)) {
            message.findings.extend(schema.findings(&message.value));
        }
        message.findings.retain(|finding| !self.dialect.waives(&finding.requirement));
        message
    }
}

fn raw_hex<'a>(dialect: &Dialect, message: &'a Value) -> Option<&'a Value> {
    message.get("hex").filter(|_| dialect.hex_is_raw())
}

fn write(
    codec: &mut dyn Codec,
    dialect: &Dialect,
    from: Side,
    message: &Value,
) -> Result<Message, EncodeError> {
    let fields =
        message.as_object().ok_or_else(|| EncodeError::new("message", "must be a mapping of fields"))?;
    let datagrams = match raw_hex(dialect, message) {
        Some(hex) => vec![hex_field("hex", hex)?],
        None if dialect.is_udp() => {
            codec.encode(from, fields).and_then(|bytes| codec.divide(fields, bytes))?
        }
        None => return codec.encode(from, fields).map(Message::raw),
    };
    if let Some(long) =
        datagrams.iter().find(|datagram| dialect.is_udp() && datagram.len() > MAX_DATAGRAM_BYTES)
    {
        let problem = format!("is {} bytes, and a datagram holds {MAX_DATAGRAM_BYTES}", long.len());
        return Err(EncodeError::new("message", problem));
    }
    let mut datagrams = datagrams.into_iter();
    let mut written = Message::raw(datagrams.next().unwrap_or_default());
    for datagram in datagrams {
        written.cuts.push(written.bytes.len());
        written.bytes.extend(datagram);
    }
    Ok(written)
}

#[expect(clippy::result_large_err, reason = "junk is a message too")]
fn read_datagram(
    codec: &mut dyn Codec,
    from: Side,
    datagram: Vec<u8>,
) -> Result<Option<(Frame, Vec<u8>)>, Message> {
    let junk = |bytes, finding| Message { findings: vec![finding], ..Message::raw(bytes) };
    let whole = match codec.join(from, &datagram) {
        Ok(Part::Whole) => datagram,
        Ok(Part::Held) => return Ok(None),
        Ok(Part::Completes(joined)) => joined,
        Err(finding) => return Err(junk(datagram, finding)),
    };
    match codec.decode(from, &whole) {
        Ok(frame) => Ok(frame.map(|frame| (frame, whole))),
        Err(finding) => Err(junk(whole, finding)),
    }
}
