//! Source RCON: length-prefixed packets on TCP.

use std::cmp::Ordering;
use std::time::Duration;

use serde_json::json;

use crate::binary::{Fields, Given, Reader, insert_text};
use crate::{Codec, Dialect, EncodeError, Finding, Frame, Side, Start};

const SIZE: &str = "SRCON-1";
const TERMINATOR: &str = "SRCON-2";
const REQUEST_ID: &str = "SRCON-19";
const WHOLE_REQUESTS: &str = "SRCON-33";
const SERVER_TYPES: &str = "SRCON-35";

/// What `size` counts beside the body: the id, the type and two NULs.
const OVERHEAD: usize = 10;
const BODY_AT: usize = 12;
const MAX_SERVER_SIZE: usize = 16 << 20;
const MAX_CLIENT_SIZE: usize = 64 << 10;
const MINECRAFT_BUFFER: usize = 1460;
const SUSPICIOUS_PAUSE: Duration = Duration::from_secs(2);
const TRAILER: &[u8] = &[0, 1, 0, 0];
const KEEP_ALIVE: &[u8] = b"Keep Alive";
/// What Squad writes outside any packet, after two empty ones.
const STRAY: &[u8] = &[0, 1, 0, 0, 0, 0, 0];

/// Each type's sender, number, and body where none is given.
const TYPES: [(&str, Side, i32, &[u8]); 8] = [
    ("auth", Side::Client, 3, b""),
    ("command", Side::Client, 2, b""),
    ("sentinel", Side::Client, 0, b""),
    ("verdict", Side::Server, 2, b""),
    ("response", Side::Server, 0, b""),
    ("event", Side::Server, 1, b""),
    ("trailer", Side::Server, 0, TRAILER),
    ("keep_alive", Side::Server, 0, KEEP_ALIVE),
];

pub(crate) fn codec(dialect: &Dialect, start: Start) -> Box<dyn Codec> {
    let setting = |name| dialect.settings.text(name);
    Box::new(Packets {
        refuses_split: start == Start::Beginning && setting("whole_reads") != "no",
        refuses_joined: start == Start::Beginning && setting("whole_reads") == "yes",
        has_keep_alives: setting("chatter") == "keep_alive",
        has_strays: setting("trailer") == "squad",
        empties: u8::from(start == Start::Anywhere),
        is_at_start: start == Start::Anywhere,
    })
}

struct Packets {
    /// Whether a read from a client may not end inside a packet, or not hold several.
    refuses_split: bool,
    refuses_joined: bool,
    has_keep_alives: bool,
    has_strays: bool,
    /// How many of the last packets were empty responses.
    empties: u8,
    /// Whether nothing is known of what came before.
    is_at_start: bool,
}

impl Packets {
    fn kind(&self, from: Side, code: i32, body: &[u8]) -> &'static str {
        match TYPES.iter().find(|(_, side, number, _)| (*side, *number) == (from, code)) {
            Some(("response", ..)) if body.contains(&1) && body.iter().all(|byte| *byte <= 1) => "trailer",
            Some(("response", ..)) if self.has_keep_alives && body == KEEP_ALIVE => "keep_alive",
            Some((kind, ..)) => kind,
            None => "unknown",
        }
    }

    fn read(&self, from: Side, packet: &[u8]) -> Result<Frame, Finding> {
        let mut reader = Reader::new(packet, 4, SIZE);
        let (id, code) = (reader.unsigned("id", 4)? as i32, reader.unsigned("code", 4)? as i32);
        let body = reader.take("body", reader.rest().len() - 2)?;
        let (kind, mut fields, mut findings) =
            (self.kind(from, code, body), Fields::with_capacity(5), Vec::new());
        fields.insert("type".into(), kind.into());
        fields.insert("size".into(), (packet.len() - 4).into());
        fields.insert("id".into(), id.into());
        fields.insert("code".into(), code.into());
        match kind {
            "trailer" => _ = fields.insert("body_hex".into(), hex::encode(body).into()),
            "auth" => insert_text(&mut fields, "password", body),
            _ => insert_text(&mut fields, "body", body),
        }
        if reader.rest() != [0, 0] {
            fields.insert("end_hex".into(), hex::encode(reader.rest()).into());
            let detail =
                "the packet does not end in two NULs; `size` may count characters, or leave something out";
            findings.push(Finding::new(TERMINATOR, "", reader.at, detail));
        }
        if let Some(at) = body
            .iter()
            .position(|byte| *byte == 0)
            .filter(|_| matches!(kind, "auth" | "command" | "response"))
        {
            findings.push(Finding::new(TERMINATOR, "", BODY_AT + at, "a NUL ends the text early"));
        }
        if from == Side::Server && matches!(kind, "event" | "unknown") {
            findings.push(Finding::new(
                SERVER_TYPES,
                "code",
                8,
                format!("a server sends types 0 and 2, not {code}"),
            ));
        }
        if from == Side::Client && id == -1 {
            findings.push(Finding::new(
                REQUEST_ID,
                "id",
                4,
                "-1 stands for a refusal, so no request may have it",
            ));
        }
        if from == Side::Client && packet.len() > MINECRAFT_BUFFER {
            let detail =
                format!("the request has {} bytes, and Minecraft reads {MINECRAFT_BUFFER}", packet.len());
            findings.push(Finding::new(WHOLE_REQUESTS, "size", 0, detail));
        }
        Ok(Frame { value: fields.into(), length: packet.len(), findings })
    }
}

/// The length of the packet that `bytes` start, once its size is there.
fn length(from: Side, bytes: &[u8]) -> Result<Option<usize>, Finding> {
    let Some(field) = bytes.first_chunk() else { return Ok(None) };
    let limit = if from == Side::Client { MAX_CLIENT_SIZE } else { MAX_SERVER_SIZE };
    let fits = |size: i32| usize::try_from(size).ok().filter(|size| (OVERHEAD..=limit).contains(size));
    let size = i32::from_le_bytes(*field);
    let advice = match fits(i32::from_be_bytes(*field)).filter(|size| *size < MAX_CLIENT_SIZE) {
        Some(_) if size > OVERHEAD as i32 => "it seems to be big-endian",
        _ => "it counts the body's bytes and 10 more",
    };
    let fault =
        || Finding::new(SIZE, "size", 0, format!("{size} is not from {OVERHEAD} to {limit}; {advice}"));
    fits(size).map(|size| Some(4 + size)).ok_or_else(fault)
}

impl Codec for Packets {
    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        // A packet of size 256 with id 0 starts with the same bytes.
        let is_stray =
            (self.empties >= 2 && bytes.starts_with(STRAY)) || (self.is_at_start && bytes == STRAY);
        if self.has_strays && from == Side::Server && is_stray {
            self.empties = 0;
            return Ok(Some(Frame {
                value: json!({"type": "stray"}),
                length: STRAY.len(),
                findings: Vec::new(),
            }));
        }
        let length = length(from, bytes)?;
        let (is_refused, what) = match length.map_or(Ordering::Less, |length| bytes.len().cmp(&length)) {
            Ordering::Less => (self.refuses_split, "less"),
            Ordering::Equal => (false, ""),
            Ordering::Greater => (self.refuses_joined, "more"),
        };
        if is_refused && from == Side::Client {
            let detail = format!("one read held {what} than one packet, and Minecraft closes on that");
            return Err(Finding::unplaced(WHOLE_REQUESTS, "", detail));
        }
        let Some(packet) = length.and_then(|length| bytes.get(..length)) else { return Ok(None) };
        self.is_at_start = false;
        let is_empty_response = packet[8..] == [0; 6];
        self.empties = if is_empty_response { self.empties.saturating_add(1) } else { 0 };
        self.read(from, packet).map(Some)
    }

    fn encode(&mut self, _: Side, message: &Fields) -> Result<Vec<u8>, EncodeError> {
        let given = Given::from(message);
        let kind = given.text("type")?;
        let mut out = if kind == Some("stray") { STRAY.to_vec() } else { packet(given, kind)? };
        given.spoil(&mut out).map(|()| out)
    }

    fn lack(&self, bytes: &[u8]) -> String {
        match bytes.first_chunk().map(|size| i32::from_le_bytes(*size)) {
            Some(size) if bytes.len() as i32 == size => {
                format!("`size` is {size}, and 4 bytes fewer follow it; it must not count itself")
            }
            Some(size) => format!("`size` is {size}, and only {} bytes follow it", bytes.len() - 4),
            None => format!("only {} of the 4 bytes of `size`", bytes.len()),
        }
    }

    fn patience(&self) -> Option<Duration> {
        Some(SUSPICIOUS_PAUSE)
    }
}

fn packet(given: Given<'_>, kind: Option<&str>) -> Result<Vec<u8>, EncodeError> {
    let known = TYPES.iter().find(|(name, ..)| Some(*name) == kind);
    let code = given.signed("code")?.or(known.map(|(_, _, code, _)| *code));
    let code = code.ok_or_else(|| EncodeError::new("code", "or a `type` that has one is needed"))?;
    let body = match given.bytes(if kind == Some("auth") { "password" } else { "body" })? {
        body if body.is_empty() => known.map_or(body, |(.., usual)| usual.to_vec()),
        body => body,
    };
    let size = given.signed("size")?.unwrap_or((body.len() + OVERHEAD) as i32);
    let header = [size, given.signed("id")?.unwrap_or(1), code].map(i32::to_le_bytes);
    let end = given.hex("end_hex")?;
    Ok([header.as_flattened(), &body, end.as_deref().unwrap_or(&[0, 0])].concat())
}
