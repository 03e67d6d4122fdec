//! The reply to A2S_INFO.

use super::tags;
use crate::binary::Shape::{Id, Letter, Text, Unsigned};
use crate::binary::{Fields, Given, Reader, Shape, put_text};
use crate::{EncodeError, Finding};

type Layout = &'static [(&'static str, Shape)];

const HEAD: Layout = &[
    ("protocol", Unsigned(1)),
    ("name", Text),
    ("map", Text),
    ("folder", Text),
    ("game", Text),
    ("app_id", Unsigned(2)),
    ("players", Unsigned(1)),
    ("max_players", Unsigned(1)),
    ("bots", Unsigned(1)),
    ("server_type", Letter),
    ("environment", Letter),
    ("visibility", Unsigned(1)),
    ("vac", Unsigned(1)),
];
/// One game has these before its version.
const THE_SHIP: (u64, Layout) =
    (2400, &[("mode", Unsigned(1)), ("witnesses", Unsigned(1)), ("duration", Unsigned(1))]);
const VERSION: Layout = &[("version", Text)];
const KEYWORDS: u64 = 0x20;
/// By their bit in `edf`, in the order of the wire.
const OPTIONAL: [(u64, Layout); 5] = [
    (0x80, &[("port", Unsigned(2))]),
    (0x10, &[("steam_id", Id)]),
    (0x40, &[("spectator_port", Unsigned(2)), ("spectator_name", Text)]),
    (KEYWORDS, &[("keywords", Text)]),
    (0x01, &[("game_id", Unsigned(8))]),
];
/// The document's limits in bytes, but for the name, which the game cuts one shorter.
const SIZES: [(&str, usize); 5] =
    [("name", 63), ("map", 32), ("folder", 32), ("game", 64), ("keywords", 128)];

pub(super) fn read(reader: &mut Reader<'_>, fields: &mut Fields) -> Result<(), Finding> {
    reader.read(fields, HEAD)?;
    reader.read(fields, if fields["app_id"] == THE_SHIP.0 { THE_SHIP.1 } else { &[] })?;
    reader.read(fields, VERSION)?;
    if reader.rest().is_empty() {
        return Ok(());
    }
    let edf = reader.unsigned("edf", 1)?;
    fields.insert("edf".into(), edf.into());
    OPTIONAL.iter().filter(|(bit, _)| edf & bit != 0).try_for_each(|(_, layout)| reader.read(fields, layout))
}

pub(super) fn judge_sizes(fields: &Fields, findings: &mut Vec<Finding>) {
    for (name, limit) in SIZES {
        let length = Given::from(fields).bytes(name).map_or(0, |bytes| bytes.len());
        if length > limit {
            findings.push(Finding::unplaced(
                "ARMA3-11",
                name,
                format!("{length} bytes, and the limit is {limit}"),
            ));
        }
    }
}

pub(super) fn write(out: &mut Vec<u8>, message: Given<'_>) -> Result<(), EncodeError> {
    message.write(out, HEAD)?;
    message.write(
        out,
        if message.get("app_id").is_some_and(|id| id == THE_SHIP.0) { THE_SHIP.1 } else { &[] },
    )?;
    message.write(out, VERSION)?;
    let keywords = tags::keywords(message)?;
    let is_given = |(bit, layout): &&(u64, Layout)| match *bit {
        KEYWORDS => keywords.is_some(),
        _ => layout.iter().any(|(name, _)| message.get(name).is_some()),
    };
    let announced = OPTIONAL.iter().filter(is_given).map(|(bit, _)| *bit).reduce(|all, bit| all | bit);
    out.extend(message.at_most("edf", 0xff)?.or(announced).map(|edf| edf as u8));
    OPTIONAL.iter().filter(is_given).try_for_each(|(bit, layout)| match &keywords {
        Some(keywords) if *bit == KEYWORDS => put_text(out, "keywords", keywords),
        _ => message.write(out, layout),
    })
}
