//! Replies in several datagrams, compressed or not.

use std::collections::{BTreeMap, VecDeque};
use std::io::Read;

use serde_json::{Value, json};

use super::{WHOLE, ordered};
use crate::binary::{Given, Reader};
use crate::{EncodeError, Finding, Part};

pub(super) const PART: [u8; 4] = [0xfe, 0xff, 0xff, 0xff];
pub(super) const SPLITTING: &str = "ARMA3-20";
const COMPRESSING: &str = "ARMA3-21";
const COMPRESSED: u32 = 1 << 31;
const USUAL_SIZE: u64 = 1248;

/// For one message, as parts and decompressed.
const MAX_MESSAGE_BYTES: usize = 1 << 20;
/// How many unfinished messages are held, and how many finished ones are known by their ids.
const MAX_PENDING: usize = 4;
/// Different datagrams with one id.
const MAX_HELD: usize = 512;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    GoldSource,
    Sizeless,
    Source,
}

/// In the order in which they are tried: a later GoldSource part can look like the first of another layout.
const LAYOUTS: [(&str, Layout); 3] =
    [("goldsource", Layout::GoldSource), ("sizeless", Layout::Sizeless), ("source", Layout::Source)];

impl Layout {
    /// A datagram's number, total and payload.
    fn open(self, part: &[u8]) -> Option<(u8, u8, &[u8])> {
        match (self, part.get(8..)?) {
            (Self::GoldSource, [both, payload @ ..]) => Some((both >> 4, both & 0xf, payload)),
            (Self::Sizeless, [total, number, payload @ ..])
            | (Self::Source, [total, number, _, _, payload @ ..]) => Some((*number, *total, payload)),
            _ => None,
        }
    }

    /// Nothing names the layout, but the start of a message shows where the first part's header ends.
    fn starts(self, part: &[u8]) -> bool {
        matches!(self.open(part), Some((0, _, payload)) if payload.starts_with(&WHOLE) || (self != Self::GoldSource && is_bzip2(payload)))
    }
}

fn is_bzip2(payload: &[u8]) -> bool {
    !payload.starts_with(&WHOLE) && payload.get(8..11) == Some(b"BZh")
}

struct Pending {
    id: u32,
    /// Without repeats, oldest first.
    datagrams: Vec<Vec<u8>>,
}

#[derive(Default)]
pub(super) struct Parts {
    pending: VecDeque<Pending>,
    finished: VecDeque<u32>,
    /// The field `split` of the message that `add` has just completed.
    pub last_joined: Option<Value>,
}

impl Parts {
    pub fn add(&mut self, datagram: &[u8]) -> Result<Part, Finding> {
        let mut reader = Reader::new(datagram, PART.len(), SPLITTING);
        let id = reader.unsigned("split.id", 4)? as u32;
        reader.take("split.total", 2)?;
        let known = self.pending.iter().position(|pending| pending.id == id);
        let mut pending =
            known.and_then(|at| self.pending.remove(at)).unwrap_or(Pending { id, datagrams: Vec::new() });
        if pending.datagrams.iter().all(|held| held != datagram) {
            let bytes = pending.datagrams.iter().map(Vec::len).sum::<usize>() + datagram.len();
            if bytes > MAX_MESSAGE_BYTES || pending.datagrams.len() == MAX_HELD {
                return Err(Finding::unplaced(
                    SPLITTING,
                    "split",
                    "the parts are over the limit of 1 MiB, or 512 datagrams",
                ));
            }
            pending.datagrams.push(datagram.to_vec());
        }
        let Some((message, split)) = pending.join()? else {
            self.pending.push_front(pending);
            self.pending.truncate(MAX_PENDING);
            return Ok(Part::Held);
        };
        self.finished.push_front(id);
        self.finished.truncate(MAX_PENDING);
        self.last_joined = Some(split);
        Ok(Part::Completes(message))
    }

    /// A late copy of a finished message's part is no loss.
    pub fn missing(&self) -> Option<Finding> {
        let pending = self.pending.iter().find(|pending| !self.finished.contains(&pending.id))?;
        let (id, held) = (pending.id, pending.datagrams.len());
        let total =
            pending.first().and_then(|(_, layout, first)| layout.open(first)).map(|(_, total, _)| total);
        let detail = match total {
            Some(total) => format!("only {held} of the {total} parts with id {id} came"),
            None => format!("of the {held} parts with id {id}, none is a part 0 that starts a message"),
        };
        Some(Finding::unplaced(SPLITTING, "split", detail))
    }
}

impl Pending {
    fn first(&self) -> Option<(&'static str, Layout, &[u8])> {
        LAYOUTS.into_iter().find_map(|(name, layout)| {
            Some((name, layout, &self.datagrams.iter().find(|part| layout.starts(part))?[..]))
        })
    }

    fn join(&self) -> Result<Option<(Vec<u8>, Value)>, Finding> {
        let Some((name, layout, first)) = self.first() else { return Ok(None) };
        let Some((_, total, start)) = layout.open(first) else { return Ok(None) };
        let mut payloads = BTreeMap::new();
        for part in &self.datagrams {
            match layout.open(part) {
                Some((number, own, payload)) if own == total && number < total => {
                    payloads.insert(number, payload)
                }
                other => {
                    let detail =
                        other.map_or("a part ends inside its header".to_owned(), |(number, own, _)| {
                            format!(
                                "a part has number {number} and total {own}, and part 0 has total {total}"
                            )
                        });
                    return Err(Finding::new(SPLITTING, "split.total", 8, detail));
                }
            };
        }
        if payloads.len() < total.into() {
            return Ok(None);
        }
        let joined = payloads.into_values().collect::<Vec<_>>().concat();
        let is_compressed = is_bzip2(start);
        if layout != Layout::GoldSource && is_compressed != (self.id & COMPRESSED != 0) {
            let detail = if is_compressed {
                "the payload is bzip2, and bit 31 is clear"
            } else {
                "bit 31 is set, and the payload is not bzip2"
            };
            return Err(Finding::new(COMPRESSING, "split.id", 4, detail));
        }
        let size = match layout {
            Layout::Source => u16::from_le_bytes([first[10], first[11]]).into(),
            _ => start.len(),
        };
        let split =
            json!({"layout": name, "id": self.id, "total": total, "size": size, "compressed": is_compressed});
        Ok(Some((if is_compressed { decompress(&joined)? } else { joined }, split)))
    }
}

fn decompress(joined: &[u8]) -> Result<Vec<u8>, Finding> {
    let fault = |path, detail: String| Finding::unplaced(COMPRESSING, path, detail);
    let mut reader = Reader::new(joined, 0, COMPRESSING);
    let (length, stated) = (reader.unsigned("split.length", 4)?, reader.unsigned("split.crc32", 4)?);
    if length > MAX_MESSAGE_BYTES as u64 {
        return Err(fault("split.length", format!("{length} is over the limit of 1 MiB")));
    }
    let mut message = Vec::new();
    bzip2::read::BzDecoder::new(reader.rest())
        .take(length + 1)
        .read_to_end(&mut message)
        .map_err(|error| fault("split", format!("the bzip2 stream is broken: {error}")))?;
    match u64::from(crc32fast::hash(&message)) {
        _ if message.len() as u64 != length => {
            Err(fault("split.length", format!("{length} is not the length of the decompressed message")))
        }
        actual if actual != stated => {
            Err(fault("split.crc32", format!("{stated:#010x}, and the message's is {actual:#010x}")))
        }
        _ => Ok(message),
    }
}

fn compress(options: Given<'_>, message: &[u8]) -> Result<Vec<u8>, EncodeError> {
    let given = |name, actual: u32| {
        Ok::<_, EncodeError>(options.at_most(name, u32::MAX.into())?.map_or(actual, |given| given as u32))
    };
    let mut out = [given("length", message.len() as u32)?, given("crc32", crc32fast::hash(message))?]
        .map(u32::to_le_bytes)
        .concat();
    bzip2::read::BzEncoder::new(message, bzip2::Compression::fast())
        .read_to_end(&mut out)
        .expect("memory can be read");
    Ok(out)
}

pub(super) fn divide(options: Given<'_>, message: Vec<u8>) -> Result<Vec<Vec<u8>>, EncodeError> {
    let name = options.text("layout")?.unwrap_or("source");
    let layout = LAYOUTS.iter().find(|(known, _)| *known == name).map(|(_, layout)| *layout);
    let layout =
        layout.ok_or_else(|| EncodeError::new("layout", "must be `source`, `sizeless` or `goldsource`"))?;
    let is_compressed = options.flag("compressed")?.unwrap_or(false);
    let payload = if is_compressed { compress(options, &message)? } else { message };
    let id = options
        .at_most("id", u32::MAX.into())?
        .map_or(1 | if is_compressed { COMPRESSED } else { 0 }, |id| id as u32);
    let size = options.at_most("size", 0xffff)?.unwrap_or(USUAL_SIZE).max(1) as u16;
    let (needed, most) =
        (payload.len().div_ceil(size.into()), if layout == Layout::GoldSource { 15 } else { 255 });
    if needed as u64 > most {
        return Err(EncodeError::new(
            "split",
            format!("needs {needed} parts, and the wire holds at most {most}"),
        ));
    }
    let total = options.at_most("total", most)?.map_or(needed as u8, |total| total as u8);
    let part = |(payload, number): (&[u8], u8)| {
        let header = match layout {
            Layout::GoldSource => vec![number << 4 | total],
            Layout::Sizeless => vec![total, number],
            Layout::Source => [[total, number], size.to_le_bytes()].concat(),
        };
        [&PART, &id.to_le_bytes()[..], &header, payload].concat()
    };
    ordered(payload.chunks(size.into()).zip(0..=u8::MAX).map(part).collect(), options, 0)
}
