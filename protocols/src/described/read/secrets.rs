//! Which bytes of a message may be a secret's, even if it cannot be read to its end.

use std::ops::Range;

use super::Reading;
use super::object::Object;
use crate::binary::Reader;
use crate::described::layout::{Field, Kind, Layout, flattened};

/// A secret's bytes are looked for in pieces of this size.
const PIECE_BYTES: usize = 8;
/// A misread secret is cut anywhere, so all pieces of this size count, within so many bytes.
const FRAGMENT_BYTES: usize = 4;
const FRAGMENTED_BYTES: usize = 256;

/// Where a secret may lie if the message turns out to be faulty.
#[derive(Clone, Default)]
pub(super) struct Doubt {
    /// The start of the first field that is secret or could not be read.
    pub from: Option<usize>,
    /// What is shown as `extra_hex`.
    excess: Vec<Range<usize>>,
}

impl Doubt {
    pub fn begin(&mut self, at: usize) {
        self.from.get_or_insert(at);
    }

    pub fn note_excess(&mut self, reader: &Reader<'_>) {
        self.begin(reader.at);
        self.excess.push(reader.at..reader.all().len());
    }
}

pub(in crate::described) struct Secrets<'b> {
    pub is_framed: bool,
    pub is_sound: bool,
    /// Those that are not simply the text of a field.
    pub pieces: Vec<&'b [u8]>,
}

impl<'b> Secrets<'b> {
    pub fn pieces_of(bytes: &'b [u8]) -> impl Iterator<Item = &'b [u8]> {
        bytes.chunks_exact(PIECE_BYTES).chain(bytes.rchunks(PIECE_BYTES).take(1))
    }
}

impl Layout {
    /// Compressed bytes count as secret if they hold one of `secret_names`.
    pub(in crate::described) fn secrets<'b>(&self, bytes: &'b [u8], secret_names: &[String]) -> Secrets<'b> {
        let (mut reading, mut object) = (Reading::new(self, secret_names), Object::new(self.frame.slots));
        let length = reading.frame(bytes, &mut object).ok();
        let is_sound = length.is_some() && reading.findings.is_empty();
        let binary = reading.secrets.iter().filter(|secret| !secret.is_text);
        let mut pieces: Vec<_> =
            binary.flat_map(|secret| Secrets::pieces_of(&bytes[secret.bytes.clone()])).collect();
        let end = length.unwrap_or(bytes.len());
        let types =
            self.messages.iter().filter(|message| !reading.has_opcodes || object.meets(&message.opcodes));
        if let Some(from) = reading.doubt.from.filter(|from| !is_sound && *from < end)
            && self.has_secret(types.map(|message| &message.seq[..]).collect())
        {
            // A shorter piece would match all over a report.
            let doubtful = &bytes[from.min(end.saturating_sub(FRAGMENT_BYTES))..end];
            pieces.extend(doubtful.windows(FRAGMENT_BYTES).take(FRAGMENTED_BYTES));
            let excess = reading.doubt.excess.iter().map(|range| &bytes[range.clone()]);
            pieces.extend(excess.chain([doubtful]).flat_map(Secrets::pieces_of));
        }
        Secrets { is_framed: length.is_some(), is_sound, pieces }
    }

    /// Whether the frame or one of `seqs` has a secret field, at any depth.
    fn has_secret<'l>(&'l self, mut seqs: Vec<&'l [Field]>) -> bool {
        let mut is_seen = vec![false; self.types.len()];
        seqs.push(&self.frame.seq);
        while let Some(seq) = seqs.pop() {
            for field in flattened(seq) {
                match field.kind {
                    _ if field.is_secret => return true,
                    Kind::Structure(index) if !is_seen[index] => {
                        is_seen[index] = true;
                        seqs.push(&self.types[index].seq);
                    }
                    _ => {}
                }
            }
        }
        false
    }
}
