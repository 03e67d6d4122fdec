//! The dialect of the ONE Game Hosting SDK: a 6-byte hello, then one-way frames with a 12-byte header.

use bytes::{Buf, BufMut};
use serde_json::{Map, Value, json};

use super::header::{self, Opcodes, number};
use super::payload::{self, Cited};
use crate::{Codec, EncodeError, Finding, Frame, Side, Start};

const HELLO: &str = "ARCUS-13";
const HELLO_REPLY: &str = "ARCUS-14";
const FRAMING: &str = "ARCUS-20";
const OWN_OPCODES: &str = "ARCUS-21";
const POSITIVE_ID: &str = "ARCUS-22";
const ENCODING: &str = "ARCUS-52";

const MAGIC: &[u8; 4] = b"arc\0";
const HELLO_BYTES: usize = 6;
const HELLO_VERSION: u8 = 1;
const HELLO_REPLY_OPCODE: u8 = 0x04;
const HEADER: usize = 12;
const MAX_PAYLOAD: u32 = 131_060;

const OPCODES: Opcodes = Opcodes(&[
    ("health", 0x02, None),
    ("hello_reply", HELLO_REPLY_OPCODE, Some(Side::Client)),
    ("live_state", 0x20, Some(Side::Server)),
    ("soft_stop", 0x30, Some(Side::Client)),
    ("metadata", 0x40, Some(Side::Client)),
    ("reverse_metadata", 0x41, Some(Side::Server)),
    ("custom_command", 0x45, Some(Side::Client)),
    ("host_information", 0x50, Some(Side::Client)),
    ("allocated", 0x60, Some(Side::Client)),
    ("instance_information", 0x70, Some(Side::Client)),
    ("instance_status", 0x71, Some(Side::Server)),
]);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Handshake,
    Ready,
    Unknown,
}

pub struct V2 {
    phase: Phase,
    last_id: u32,
}

impl V2 {
    pub fn new(start: Start) -> Self {
        Self { phase: if start == Start::Beginning { Phase::Handshake } else { Phase::Unknown }, last_id: 0 }
    }

    fn is_handshake(&self, from: Side, bytes: &[u8]) -> bool {
        match (self.phase, from, bytes) {
            (Phase::Unknown, Side::Client, [_, opcode, ..]) => *opcode == HELLO_REPLY_OPCODE,
            // Even a misspelt hello has no zero flags byte and no defined opcode after it.
            (Phase::Unknown, Side::Server, [flags, opcode, ..]) => {
                *flags != 0 && OPCODES.name(*opcode).is_none()
            }
            (phase, ..) => phase == Phase::Handshake,
        }
    }
}

impl Codec for V2 {
    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        let frame = match (self.is_handshake(from, bytes), from) {
            (true, Side::Server) => decode_hello(bytes),
            (handshake, _) => decode_frame(from, bytes, handshake)?,
        };
        if frame.is_some() && self.phase == Phase::Handshake {
            self.phase = Phase::Ready;
        }
        Ok(frame)
    }

    fn encode(&mut self, _: Side, message: &Map<String, Value>) -> Result<Vec<u8>, EncodeError> {
        if message.get("type").map_or(message.contains_key("magic"), |kind| kind == "hello") {
            return encode_hello(message);
        }
        header::refuse(message, &["magic", "version", "padding"], "a frame")?;
        let opcode = OPCODES.of(message)?;
        let body = payload::encode(message)?;
        let id = match number(message, "id")? {
            Some(id) => id,
            None if opcode == HELLO_REPLY_OPCODE => 0,
            None => {
                self.last_id = self.last_id.checked_add(1).unwrap_or(1);
                self.last_id
            }
        };
        let mut bytes = Vec::with_capacity(HEADER + body.len());
        bytes.put_u8(number(message, "flags")?.unwrap_or(0));
        bytes.put_u8(opcode);
        bytes.put_u16(number(message, "reserved")?.unwrap_or(0));
        bytes.put_u32(id);
        bytes.put_u32(header::length(message, &body)?);
        bytes.put_slice(&body);
        Ok(bytes)
    }
}

fn decode_hello(bytes: &[u8]) -> Option<Frame> {
    let [magic @ .., version, padding] = *bytes.first_chunk::<HELLO_BYTES>()?;
    let mut findings = Vec::new();
    if magic != *MAGIC {
        findings.push(Finding::new(
            HELLO,
            "magic",
            0,
            format!("is {}, not {}", hex::encode(magic), hex::encode(MAGIC)),
        ));
    }
    let fields = [("version", 4, version.into(), HELLO_VERSION.into()), ("padding", 5, padding.into(), 0)];
    findings.extend(header::constants(HELLO, &fields));
    // One character a byte, so that any magic is written back as it was read.
    let magic: String = magic.into_iter().map(char::from).collect();
    let value = json!({"type": "hello", "magic": magic.trim_end_matches('\0'), "version": version, "padding": padding});
    Some(Frame { value, length: HELLO_BYTES, findings })
}

fn encode_hello(message: &Map<String, Value>) -> Result<Vec<u8>, EncodeError> {
    let frame_fields =
        ["flags", "opcode", "reserved", "id", "length", "payload", "payload_text", "payload_hex"];
    header::refuse(message, &frame_fields, "the hello")?;
    let mut bytes = match message.get("magic") {
        None => MAGIC.to_vec(),
        Some(magic) => (magic.as_str())
            .and_then(|text| text.chars().map(|c| u8::try_from(c).ok()).collect::<Option<Vec<_>>>())
            .filter(|bytes| bytes.len() <= MAGIC.len())
            .ok_or_else(|| EncodeError::new("magic", "must be text of at most 4 one-byte characters"))?,
    };
    bytes.resize(MAGIC.len(), 0);
    bytes.extend([
        number(message, "version")?.unwrap_or(HELLO_VERSION),
        number(message, "padding")?.unwrap_or(0),
    ]);
    Ok(bytes)
}

fn decode_frame(from: Side, bytes: &[u8], handshake: bool) -> Result<Option<Frame>, Finding> {
    let Some((mut head, rest)) = bytes.split_at_checked(HEADER) else { return Ok(None) };
    let (flags, opcode, reserved) = (head.get_u8(), head.get_u8(), head.get_u16());
    let (id, length) = (head.get_u32(), head.get_u32());
    let framing = if handshake { HELLO_REPLY } else { FRAMING };
    if length > MAX_PAYLOAD {
        return Err(header::oversize(framing, 8, length, MAX_PAYLOAD));
    }
    let Some(body) = rest.get(..length as usize) else { return Ok(None) };

    let mut findings =
        header::constants(framing, &[("flags", 0, flags.into(), 0), ("reserved", 2, reserved.into(), 0)]);
    if handshake {
        let fields = [
            ("opcode", 1, opcode.into(), HELLO_REPLY_OPCODE.into()),
            ("id", 4, id, 0),
            ("length", 8, length, 0),
        ];
        findings.extend(header::constants(HELLO_REPLY, &fields));
    } else if (opcode, from) == (HELLO_REPLY_OPCODE, Side::Client) {
        findings.push(Finding::new(OWN_OPCODES, "opcode", 1, "0x04 (hello_reply) belongs to the handshake"));
    } else {
        findings.extend(OPCODES.fault(opcode, from, OWN_OPCODES, 1));
        findings.extend((id == 0).then(|| Finding::new(POSITIVE_ID, "id", 4, "is 0, not positive")));
    }
    let fields = [
        ("flags", flags.into()),
        ("opcode", opcode.into()),
        ("reserved", reserved.into()),
        ("id", id),
        ("length", length),
    ];
    let mut message = header::message(OPCODES.name(opcode), &fields);
    findings.extend(payload::decode(
        body,
        HEADER,
        &Cited { json: FRAMING, encoding: ENCODING },
        &mut message,
    ));
    // The schemas cannot tell this from an empty payload, which stands for `{}`.
    if length > 0 && message.get("payload") == Some(&Value::Null) {
        findings.push(Finding::new(OWN_OPCODES, "payload", HEADER, "is the JSON value null, not an object"));
    }
    Ok(Some(Frame { value: Value::Object(message), length: HEADER + body.len(), findings }))
}
