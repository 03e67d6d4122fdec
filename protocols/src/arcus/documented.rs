//! The published dialect: an 8-byte header, then JSON, with one response to each request.

use bytes::Buf;
use serde_json::{Map, Value};

use super::header::{self, Opcodes, number};
use super::payload::{self, Cited};
use crate::{Codec, EncodeError, Finding, Frame, Settings, Side};

const FRAMING: &str = "ARCUS-4";
const REQUEST_FLAGS: &str = "ARCUS-5";

const HEADER: usize = 8;
const VERSION: u8 = 1;
const REQUEST: u8 = 0x01;

const OPCODES: Opcodes = Opcodes(&[
    ("initialization", 0x01, Some(Side::Client)),
    ("unknown_opcode", 0x02, Some(Side::Server)),
    ("acknowledged", 0x10, Some(Side::Server)),
    ("info_request", 0x20, Some(Side::Client)),
    ("info_response", 0x21, Some(Side::Server)),
    ("soft_stop", 0x30, Some(Side::Client)),
    ("metadata", 0x40, Some(Side::Client)),
    ("custom_command", 0x50, Some(Side::Client)),
    ("allocated", 0x60, Some(Side::Client)),
]);

pub struct Documented {
    big_endian: bool,
    max_payload: u32,
}

impl Documented {
    pub fn new(settings: &Settings) -> Self {
        Self {
            big_endian: settings.text("byte_order") == "big",
            max_payload: u32::try_from(settings.integer("max_payload")).unwrap_or(u32::MAX),
        }
    }
}

impl Codec for Documented {
    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        let Some((mut head, rest)) = bytes.split_at_checked(HEADER) else { return Ok(None) };
        let (version, flags, opcode, reserved) = (head.get_u8(), head.get_u8(), head.get_u8(), head.get_u8());
        let length = if self.big_endian { head.get_u32() } else { head.get_u32_le() };
        if length > self.max_payload {
            return Err(header::oversize(FRAMING, 4, length, self.max_payload));
        }
        let Some(body) = rest.get(..length as usize) else { return Ok(None) };

        let mut findings = header::constants(FRAMING, &[("version", 0, version.into(), VERSION.into())]);
        // Nothing is published about the flags of a response.
        if from == Side::Client {
            findings.extend(header::constants(REQUEST_FLAGS, &[("flags", 1, flags.into(), REQUEST.into())]));
        }
        findings.extend(OPCODES.fault(opcode, from, FRAMING, 2));
        let fields = [
            ("version", version.into()),
            ("flags", flags.into()),
            ("opcode", opcode.into()),
            ("reserved", reserved.into()),
            ("length", length),
        ];
        let mut message = header::message(OPCODES.name(opcode), &fields);
        findings.extend(payload::decode(
            body,
            HEADER,
            &Cited { json: FRAMING, encoding: FRAMING },
            &mut message,
        ));
        Ok(Some(Frame { value: Value::Object(message), length: HEADER + body.len(), findings }))
    }

    fn encode(&mut self, from: Side, message: &Map<String, Value>) -> Result<Vec<u8>, EncodeError> {
        let body = payload::encode(message)?;
        let length = header::length(message, &body)?;
        let head = [
            number(message, "version")?.unwrap_or(VERSION),
            number(message, "flags")?.unwrap_or(if from == Side::Client { REQUEST } else { 0 }),
            OPCODES.of(message)?,
            number(message, "reserved")?.unwrap_or(0),
        ];
        let length = if self.big_endian { length.to_be_bytes() } else { length.to_le_bytes() };
        Ok([&head[..], &length, &body].concat())
    }
}
