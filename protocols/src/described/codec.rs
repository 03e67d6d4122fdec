//! A description's layouts as one connection's codec.

use std::sync::Arc;

use netconform_syntax::did_you_mean;

use super::Description;
use super::cursor::{Awaited, Stop, find};
use super::layout::Layout;
use super::read::Decoded;
use crate::binary::{Fields, Given};
use crate::{Codec, EncodeError, Finding, Frame, Side, Start};

/// How far a stream has come with its next message.
pub(super) struct Progress {
    /// Whether each call sees the bytes of the last and more, until they are a message.
    is_continuous: bool,
    /// What the last bytes lacked, and how many they were.
    lacking: Option<(Awaited, usize)>,
}

impl Progress {
    /// So that a message which trickles in is not read again for each piece.
    fn still_lacks(&mut self, bytes: &[u8], max_size: usize) -> bool {
        match self.lacking.as_mut().filter(|(_, seen)| self.is_continuous && *seen <= bytes.len()) {
            None => false,
            Some((Awaited::Length(length), _)) => bytes.len() < *length,
            Some((Awaited::Terminator(terminator), seen)) => {
                let fresh = &bytes[std::mem::replace(seen, bytes.len()).saturating_sub(terminator.len())..];
                bytes.len() < max_size && find(fresh, terminator).is_none()
            }
        }
    }

    pub fn read<'l>(&mut self, layout: &'l Layout, bytes: &[u8]) -> Result<Option<Decoded<'l>>, Finding> {
        if self.still_lacks(bytes, layout.max_size) {
            return Ok(None);
        }
        self.lacking = None;
        match layout.read(bytes) {
            Ok(decoded) => Ok(Some(decoded)),
            Err(Stop::Fault(fault)) => Err(*fault),
            Err(Stop::Incomplete(awaited)) => {
                self.lacking = Some((awaited, bytes.len()));
                Ok(None)
            }
            Err(Stop::OtherType) => unreachable!("the choice of a type ends at its frame"),
        }
    }
}

pub(super) struct Frames {
    pub description: Arc<Description>,
    /// Into the description's layouts, by sender.
    pub indexes: [usize; 2],
    pub progress: Progress,
}

impl Frames {
    pub fn new(description: Arc<Description>, is_udp: bool, start: Start) -> Self {
        let indexes = Side::NAMED.map(|(_, from)| description.index(is_udp, from));
        Self {
            description,
            indexes,
            progress: Progress { is_continuous: start == Start::Beginning, lacking: None },
        }
    }

    pub fn layout(&self, from: Side) -> &Layout {
        &self.description.layouts[self.indexes[from as usize]]
    }

    fn unsent(&self, from: Side, kind: &str) -> EncodeError {
        let (own, layouts) = (self.layout(from), &self.description.layouts);
        let carriers = || layouts.iter().filter(|layout| layout.message(kind).is_some());
        let problem = match (carriers().any(|layout| layout.from == from), carriers().next()) {
            (true, _) => {
                let other = if own.is_stream { "udp" } else { "tcp" };
                format!(
                    "is one that a {from} sends on {other}; give `via: {other}`, or `--transport {other}`"
                )
            }
            (_, Some(_)) => format!("is one that only a {} sends", from.peer()),
            (_, None) => {
                let help = did_you_mean(kind, own.messages.iter().map(|message| &message.name));
                format!("is not known; {}", help.unwrap_or_default())
            }
        };
        EncodeError::new("type", problem)
    }
}

impl Codec for Frames {
    fn decode(&mut self, from: Side, bytes: &[u8]) -> Result<Option<Frame>, Finding> {
        let read = self.progress.read(&self.description.layouts[self.indexes[from as usize]], bytes)?;
        Ok(read.map(Decoded::into_frame))
    }

    fn encode(&mut self, from: Side, message: &Fields) -> Result<Vec<u8>, EncodeError> {
        let (layout, kind) = (self.layout(from), Given::from(message).text("type")?);
        let own = kind.map(|kind| layout.message(kind).ok_or_else(|| self.unsent(from, kind))).transpose()?;
        if own.is_none()
            && message.keys().any(|key| layout.messages.iter().any(|known| known.names.contains(key)))
        {
            return Err(EncodeError::new("type", "is needed"));
        }
        layout.write(own, message)
    }

    fn lack(&self, bytes: &[u8]) -> String {
        match &self.progress.lacking {
            Some((Awaited::Terminator(terminator), _)) => {
                format!("{} bytes, and no terminator {} yet", bytes.len(), hex::encode(terminator))
            }
            Some((Awaited::Length(length), _)) => {
                format!(
                    "only {} bytes of at least {length}; a length, its own or the one before, may be wrong",
                    bytes.len()
                )
            }
            None => format!("only {} bytes of one", bytes.len()),
        }
    }
}
