//! BattlEye RCon v2: checksummed datagrams.

mod parts;
mod sequence;

use crate::binary::{Fields, Given, Reader, Shape, insert_text};
use crate::{Codec, Dialect, EncodeError, Finding, Frame, Side, Start};
use parts::Replies;
use sequence::Commands;

const LAYOUT: &str = "BE-1";
const CHECKSUM: &str = "BE-2";
const NO_TERMINATOR: &str = "BE-4";
const PARTS: &str = "BE-11";

const MAGIC: &[u8] = b"BE";
const CHECKSUM_AT: usize = 2;
/// Where the separator is, and with it the start of what the checksum covers.
const COVERED_AT: usize = 6;
const SEPARATOR: u8 = 0xff;
const CODE_AT: usize = 7;
const BYTE: Shape = Shape::Unsigned(1);

/// Each type's sender and number.
const TYPES: [(&str, Side, u8); 7] = [
    ("login", Side::Client, 0),
    ("command", Side::Client, 1),
    ("ack", Side::Client, 2),
    ("login_result", Side::Server, 0),
    ("reply", Side::Server, 1),
    ("message", Side::Server, 2),
    ("reply_part", Side::Server, 1),
];

pub(crate) fn codec(dialect: &Dialect, start: Start) -> Box<dyn Codec> {
    let is_strict = start == Start::Beginning && dialect.settings.text("sequences") == "strict";
    Box::new(Datagrams {
        replies: Replies::default(),
        commands: is_strict.then(Commands::default),
        next_sequence: 0,
    })
}

struct Datagrams {
    replies: Replies,
    commands: Option<Commands>,
    /// For a command that is written without one.
    next_sequence: u8,
}

/// What the usual mistakes make of the checksum of `covered`, by name.
fn wrong_checksums(covered: &[u8]) -> [(&'static str, [u8; 4]); 3] {
    let right = crc32fast::hash(covered);
    [
        ("flipped", (right ^ 1).to_le_bytes()),
        ("big_endian", right.to_be_bytes()),
        ("without_ff", crc32fast::hash(&covered[1..]).to_le_bytes()),
    ]
}

fn check_header(bytes: &[u8], fields: &mut Fields, findings: &mut Vec<Finding>) {
    let (magic, stated, covered) =
        (&bytes[..CHECKSUM_AT], &bytes[CHECKSUM_AT..COVERED_AT], &bytes[COVERED_AT..]);
    if magic != MAGIC {
        fields.insert("magic_hex".into(), hex::encode(magic).into());
        findings.push(Finding::new(LAYOUT, "magic_hex", 0, "the datagram does not start with `BE`"));
    }
    if stated != crc32fast::hash(covered).to_le_bytes() {
        fields.insert("crc".into(), hex::encode(stated).into());
        // No value is quoted, since that of a login tells of the password.
        let detail = match wrong_checksums(covered).iter().find(|(_, wrong)| wrong == stated) {
            Some(("big_endian", _)) => "the checksum is stored big-endian",
            Some(("without_ff", _)) => "the checksum leaves out the ff byte",
            _ => "the checksum is not the CRC-32 of all that follows it",
        };
        findings.push(Finding::new(CHECKSUM, "", CHECKSUM_AT, detail));
    }
    if covered[0] != SEPARATOR {
        fields.insert("separator".into(), covered[0].into());
        findings.push(Finding::new(LAYOUT, "separator", COVERED_AT, "it is not ff"));
    }
}

fn read_text(reader: &Reader<'_>, name: &str, fields: &mut Fields) -> Result<(), Finding> {
    insert_text(fields, name, reader.rest());
    match reader.rest().ends_with(&[0]) {
        true => Err(Finding::new(
            NO_TERMINATOR,
            "",
            reader.at + reader.rest().len() - 1,
            format!("the {name} is ended with a NUL"),
        )),
        false => Ok(()),
    }
}

impl Datagrams {
    fn read_body(kind: &str, bytes: &[u8], fields: &mut Fields) -> Result<(), Finding> {
        let mut reader = Reader::new(bytes, CODE_AT + 1, LAYOUT);
        match kind {
            "login" => return read_text(&reader, "password", fields),
            "login_result" => {
                let result = reader.unsigned("success", 1)?;
                fields
                    .insert("success".into(), if result > 1 { result.into() } else { (result == 1).into() });
                return reader.finish(fields);
            }
            _ => reader.read(fields, &[("sequence", BYTE)])?,
        }
        match kind {
            "ack" => reader.finish(fields),
            "reply_part" => {
                let mut reader = Reader::new(bytes, reader.at + 1, PARTS);
                reader.read(fields, &[("count", BYTE), ("index", BYTE)])?;
                read_text(&reader, "text", fields)
            }
            _ => read_text(&reader, "text", fields),
        }
    }

    /// Holds a sound datagram against those before it.
    fn follow(&mut self, kind: &str, body: &[u8], fields: &mut Fields) -> Result<(), Finding> {
        match (kind, body, &mut self.commands) {
            ("login", _, Some(commands)) => commands.restart(),
            ("command", [sequence, text @ ..], Some(commands)) => commands.add(*sequence, text)?,
            ("reply_part", [sequence, _, count, index, text @ ..], _) => {
                if let Some(whole) = self.replies.add(*sequence, *count, *index, text)? {
                    fields.insert("whole".into(), String::from_utf8_lossy(&whole).into());
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn write_body(&mut self, kind: &str, given: Given<'_>, out: &mut Vec<u8>) -> Result<(), EncodeError> {
        match kind {
            "login" => {
                self.next_sequence = 0;
                out.extend(given.bytes("password")?);
                return Ok(());
            }
            "login_result" => match given.get("success").and_then(|success| success.as_bool()) {
                Some(success) => out.push(success.into()),
                None => given.write(out, &[("success", BYTE)])?,
            },
            "command" => {
                let sequence = given
                    .at_most("sequence", u8::MAX.into())?
                    .map_or(self.next_sequence, |given| given as u8);
                self.next_sequence = sequence.wrapping_add(1);
                self.replies.forget(sequence);
                out.push(sequence);
            }
            "reply_part" => {
                given.write(out, &[("sequence", BYTE)])?;
                out.push(0);
                given.write(out, &[("count", BYTE), ("index", BYTE)])?;
            }
            "unknown" => {}
            _ => given.write(out, &[("sequence", BYTE)])?,
        }
        given.bytes("text").map(|text| out.extend(text))
    }
}

impl Codec for Datagrams {
    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        let short = || format!("the datagram has {} bytes, and the header with its type has 8", bytes.len());
        let code = *bytes.get(CODE_AT).ok_or_else(|| Finding::new(LAYOUT, "", bytes.len(), short()))?;
        let kind = match TYPES.iter().find(|(_, side, number)| (*side, *number) == (from, code)) {
            Some(("reply", ..)) if bytes.get(CODE_AT + 2) == Some(&0) => "reply_part",
            Some((kind, ..)) => kind,
            None => "unknown",
        };
        let (mut fields, mut findings) = (Fields::with_capacity(3), Vec::new());
        fields.insert("type".into(), kind.into());
        check_header(bytes, &mut fields, &mut findings);
        let body = &bytes[CODE_AT + 1..];
        if kind == "unknown" {
            fields.extend([("code".into(), code.into()), ("text_hex".into(), hex::encode(body).into())]);
            findings.push(Finding::new(LAYOUT, "code", CODE_AT, format!("type {code:02x} is not defined")));
        } else {
            findings.extend(Self::read_body(kind, bytes, &mut fields).err());
        }
        if findings.is_empty() {
            findings.extend(self.follow(kind, body, &mut fields).err());
        }
        Ok(Some(Frame { value: fields.into(), length: bytes.len(), findings }))
    }

    fn encode(&mut self, _: Side, message: &Fields) -> Result<Vec<u8>, EncodeError> {
        let given = Given::from(message);
        let kind = given.text("type")?.unwrap_or("unknown");
        let byte = |name| given.at_most(name, u8::MAX.into()).map(|byte| byte.map(|byte| byte as u8));
        let code = byte("code")?.or(TYPES.iter().find(|(name, ..)| *name == kind).map(|(.., code)| *code));
        let code = code.ok_or_else(|| EncodeError::new("code", "or a `type` that has one is needed"))?;
        let mut covered = vec![byte("separator")?.unwrap_or(SEPARATOR), code];
        self.write_body(kind, given, &mut covered)?;
        given.spoil(&mut covered)?;
        let named = |name| {
            wrong_checksums(&covered).into_iter().find(|(known, _)| *known == name).map(|(_, wrong)| wrong)
        };
        let checksum = match given.text("crc")?.filter(|_| !covered.is_empty()) {
            None => crc32fast::hash(&covered).to_le_bytes(),
            Some(crc) => named(crc).or_else(|| hex::decode_to_array(crc).ok()).ok_or_else(|| {
                EncodeError::new("crc", "must be 4 bytes of hex, `flipped`, `big_endian` or `without_ff`")
            })?,
        };
        let magic = given.hex("magic_hex")?;
        Ok([magic.as_deref().unwrap_or(MAGIC), &checksum, &covered].concat())
    }
}
