//! The Steam server query, with what Arma 3 puts in it, and the master server's list.

mod browser;
mod info;
mod master;
mod pages;
mod split;
mod tags;

use crate::binary::{Fields, Given, Reader, Shape, insert_text, put_count};
use crate::{Codec, Dialect, EncodeError, Finding, Frame, Part, Side, Start};

const WHOLE: [u8; 4] = [0xff; 4];
const QUERY: &str = "Source Engine Query";
const FRAMING: &str = "ARMA3-38";
const COUNTS: &str = "ARMA3-14";

const TYPES: [(&str, Side, u8); 8] = [
    ("info_request", Side::Client, 0x54),
    ("players_request", Side::Client, 0x55),
    ("rules_request", Side::Client, 0x56),
    ("challenge", Side::Server, 0x41),
    ("info", Side::Server, 0x49),
    ("players", Side::Server, 0x44),
    ("rules", Side::Server, 0x45),
    ("server_list", Side::Server, 0x66),
];
/// The old token request, the ping and its answer, and GoldSource's information.
const LEGACY: [(Side, u8); 4] =
    [(Side::Client, 0x57), (Side::Client, 0x69), (Side::Server, 0x6a), (Side::Server, 0x6d)];

const TOKEN: &[(&str, Shape)] = &[("token", Shape::Token)];
const PLAYER: &[(&str, Shape)] =
    &[("index", Shape::Unsigned(1)), ("name", Shape::Text), ("score", Shape::I32), ("duration", Shape::F32)];
const RULE: &[(&str, Shape)] = &[("key", Shape::Text), ("value", Shape::Text)];

/// A rule's key and value.
pub type RawRule<'a> = (&'a [u8], &'a [u8]);

pub(crate) fn codec(dialect: &Dialect, _: Start) -> Box<dyn Codec> {
    Box::new(Query { is_arma: dialect.profile == "arma3", parts: split::Parts::default() })
}

/// The whole rules of a `rules` message, as they are on the wire.
pub fn raw_rules(message: &[u8]) -> Vec<RawRule<'_>> {
    let mut reader = Reader::new(message, message.len().min(7), COUNTS);
    std::iter::from_fn(|| Some((reader.until_nul("").ok()?, reader.until_nul("").ok()?))).collect()
}

struct Query {
    /// Whether keywords are GameTags, and rules may be pages.
    is_arma: bool,
    parts: split::Parts,
}

impl Query {
    fn read(
        &self,
        kind: &str,
        bytes: &[u8],
        fields: &mut Fields,
        findings: &mut Vec<Finding>,
    ) -> Result<(), Finding> {
        let reader = |requirement| Reader::new(bytes, WHOLE.len() + 1, requirement);
        let mut reader = match kind {
            "info" => reader("ARMA3-9"),
            "players" | "rules" => reader(COUNTS),
            "server_list" => reader("ARMA3-34"),
            _ => reader(FRAMING),
        };
        match kind {
            "info_request" => {
                reader.read(fields, &[("query", Shape::Text)])?;
                reader.read(fields, if reader.rest().is_empty() { &[] } else { TOKEN })?;
            }
            "info" => {
                info::read(&mut reader, fields)?;
                if self.is_arma {
                    info::judge_sizes(fields, findings);
                    tags::read(fields, findings);
                }
            }
            "players" => {
                let count = reader.unsigned("count", 1)?;
                fields.insert("count".into(), count.into());
                reader.list(fields, "players", count, |reader| reader.object(PLAYER))?;
            }
            "rules" => {
                let count = reader.unsigned("count", 2)?;
                fields.insert("count".into(), count.into());
                reader.list(fields, "rules", count, |reader| reader.object(RULE))?;
                if self.is_arma {
                    pages::read(&raw_rules(&bytes[..reader.at]), fields, findings);
                }
            }
            "server_list" => master::read_list(&mut reader, fields)?,
            "legacy" => {
                fields.insert("code".into(), bytes[WHOLE.len()].into());
                insert_text(fields, "body", reader.take("body", reader.rest().len())?);
            }
            _ => reader.read(fields, TOKEN)?,
        }
        reader.finish(fields)
    }
}

fn kind_of(from: Side, bytes: &[u8]) -> Result<&'static str, Finding> {
    let code = match bytes.split_first_chunk() {
        Some((&WHOLE, [code, ..])) => *code,
        _ if from == Side::Client && bytes.first() == Some(&master::REQUEST) => return Ok("list_request"),
        Some((&WHOLE, [])) => {
            return Err(Finding::new(FRAMING, "type", WHOLE.len(), "the datagram ends before its type"));
        }
        _ => return Err(Finding::new(FRAMING, "", 0, "the datagram does not start with ff ff ff ff")),
    };
    let known = TYPES.iter().find(|(_, side, known)| (*side, *known) == (from, code)).map(|(kind, ..)| *kind);
    known.or(LEGACY.contains(&(from, code)).then_some("legacy")).ok_or_else(|| {
        Finding::new(FRAMING, "type", WHOLE.len(), format!("a {from} sends no type {code:#04x}"))
    })
}

fn write_list(
    out: &mut Vec<u8>,
    message: Given<'_>,
    name: &'static str,
    width: usize,
    layout: &[(&'static str, Shape)],
    more: usize,
) -> Result<(), EncodeError> {
    let items = message.list(name)?;
    put_count(out, name, message.at_most("count", u64::MAX)?.unwrap_or((items.len() + more) as u64), width)?;
    items.iter().try_for_each(|item| Given::of(name, item)?.write(out, layout))
}

impl Codec for Query {
    fn join(&mut self, from: Side, datagram: &[u8]) -> Result<Part, Finding> {
        if from == Side::Server && datagram.starts_with(&split::PART) {
            self.parts.add(datagram)
        } else {
            Ok(Part::Whole)
        }
    }

    fn missing_parts(&self) -> Option<Finding> {
        self.parts.missing()
    }

    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        let split = self.parts.last_joined.take();
        let kind = kind_of(from, bytes)?;
        let (mut fields, mut findings) = (Fields::with_capacity(3), Vec::new());
        fields.insert("type".into(), kind.into());
        let read = match kind {
            "list_request" => master::read_request(bytes, &mut fields),
            _ => self.read(kind, bytes, &mut fields, &mut findings),
        };
        if read.is_err() && split.is_some() && !fields.contains_key("extra_hex") {
            let detail =
                format!("the parts join to {} bytes, which is less than the message needs", bytes.len());
            findings.push(Finding::unplaced(split::SPLITTING, "split", detail));
        }
        findings.splice(..0, read.err());
        match split {
            Some(split) => _ = fields.insert("split".into(), split),
            None if matches!(kind, "players" | "rules") => {
                _ = fields.insert("datagram_size".into(), bytes.len().into())
            }
            None => {}
        }
        Ok(Some(Frame { value: fields.into(), length: bytes.len(), findings }))
    }

    fn encode(&mut self, _: Side, message: &Fields) -> Result<Vec<u8>, EncodeError> {
        let message = Given::from(message);
        let kind = message.text("type")?.ok_or_else(|| EncodeError::new("type", "is needed"))?;
        let mut out = WHOLE.to_vec();
        out.extend(TYPES.iter().find(|(known, ..)| *known == kind).map(|(.., code)| *code));
        match kind {
            "info_request" => {
                crate::binary::put_text(
                    &mut out,
                    "query",
                    message.text("query")?.unwrap_or(QUERY).as_bytes(),
                )?;
                message.write(&mut out, if message.get("token").is_some() { TOKEN } else { &[] })?;
            }
            "players_request" | "rules_request" | "challenge" => message.write(&mut out, TOKEN)?,
            "info" => info::write(&mut out, message)?,
            "players" => write_list(&mut out, message, "players", 1, PLAYER, 0)?,
            "rules" => {
                let pages = pages::write(message)?;
                write_list(&mut out, message, "rules", 2, RULE, pages.len())?;
                out.extend(pages.concat());
            }
            "list_request" => out = master::write_request(message)?,
            "server_list" => master::write_list(&mut out, message)?,
            "legacy" => {
                message.write(&mut out, &[("code", Shape::Unsigned(1))])?;
                out.extend(message.bytes("body")?);
            }
            _ => return Err(EncodeError::new("type", "is not a type of this protocol")),
        }
        message.spoil(&mut out).map(|()| out)
    }

    fn divide(&mut self, message: &Fields, bytes: Vec<u8>) -> Result<Vec<Vec<u8>>, EncodeError> {
        match Given::from(message).get("split") {
            Some(options) => split::divide(Given::of("split", options)?, bytes),
            None => Ok(vec![bytes]),
        }
    }
}

/// `items` in the order, and as often, as the list `order` names them; the first is `first`.
fn ordered(items: Vec<Vec<u8>>, options: Given<'_>, first: u64) -> Result<Vec<Vec<u8>>, EncodeError> {
    if options.get("order").is_none() {
        return Ok(items);
    }
    let item = |number: &serde_json::Value| items.get(number.as_u64()?.checked_sub(first)? as usize).cloned();
    let chosen: Option<Vec<_>> = options.list("order")?.iter().map(item).collect();
    let last = items.len() as u64 + first - 1;
    chosen
        .filter(|chosen| (1..=1024).contains(&chosen.len()))
        .ok_or_else(|| EncodeError::new("order", format!("must list numbers from {first} to {last}")))
}
