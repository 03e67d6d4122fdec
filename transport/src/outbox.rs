//! What a connection has yet to write, with the pauses that make write boundaries visible.

use std::collections::VecDeque;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::{Buf, BytesMut};
use netconform_syntax::{Fields, Kind, Result};
use tokio::io::AsyncWrite;
use tokio::time::Sleep;

use crate::TimeScale;

const TIMER_ROUNDING: Duration = Duration::from_millis(2);
const DEFAULT_GAP: Duration = Duration::from_millis(10);

/// Where to cut bytes into separate writes.
#[derive(Clone, Debug)]
pub struct Split {
    cuts: Cuts,
    gap: Duration,
}

#[derive(Clone, Debug)]
enum Cuts {
    Every(usize),
    At(Vec<usize>),
}

impl Split {
    /// Reads the keys `split` and `gap`.
    pub fn read(fields: Fields<'_>) -> Result<Option<Self>> {
        let Some(node) = fields.get("split") else {
            return fields.optional("gap", |gap| Err(gap.error("`gap` needs `split`")));
        };
        let sizes = node.one_or_more()?.iter().map(|size| size.count()).collect::<Result<Vec<_>>>()?;
        if sizes[0] == 0 || !sizes.is_sorted_by(|left, right| left < right) {
            return Err(node.error("expected a piece size, or rising offsets, above 0"));
        }
        let cuts = if matches!(node.kind, Kind::List(_)) { Cuts::At(sizes) } else { Cuts::Every(sizes[0]) };
        Ok(Some(Self { cuts, gap: fields.duration("gap")?.unwrap_or(DEFAULT_GAP) }))
    }
}

/// What happens once everything before it is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finish {
    /// FIN, and go on reading.
    HalfClose,
    Close,
    Reset,
    /// Stay open, and neither read nor write.
    Stall,
    /// The whole mock stalls.
    Hang,
    /// The whole mock dies.
    Crash,
}

enum Item {
    Bytes(BytesMut),
    /// Cut as it is written, since a piece of one byte takes far more than that to queue.
    Pieces {
        bytes: BytesMut,
        size: usize,
        gap: Duration,
    },
    Pause(Duration),
    Pausing(Pin<Box<Sleep>>),
    Finish(Finish),
}

pub(crate) struct Outbox {
    items: VecDeque<Item>,
    backlog: usize,
    scale: TimeScale,
}

impl Outbox {
    pub fn new(scale: TimeScale) -> Self {
        Self { items: VecDeque::new(), backlog: 0, scale }
    }

    /// About how much memory waits to be written.
    pub fn backlog(&self) -> usize {
        self.backlog + self.items.len() * size_of::<Item>()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn planned_pauses(&self) -> Duration {
        let pause = |item: &Item| match item {
            Item::Pause(duration) => *duration + TIMER_ROUNDING,
            Item::Pieces { bytes, size, gap } => {
                (*gap + TIMER_ROUNDING).saturating_mul((bytes.len() / size) as u32)
            }
            Item::Pausing(sleep) => sleep.deadline().saturating_duration_since(tokio::time::Instant::now()),
            Item::Bytes(_) | Item::Finish(_) => Duration::ZERO,
        };
        self.items.iter().map(pause).sum()
    }

    /// Bytes with no pause between them go out in one write.
    pub fn write(&mut self, bytes: &[u8], split: Option<&Split>) {
        let Some(split) = split else {
            self.backlog += bytes.len();
            match self.items.back_mut() {
                Some(Item::Bytes(last)) => last.extend_from_slice(bytes),
                _ => self.items.push_back(Item::Bytes(bytes.into())),
            }
            return;
        };
        match &split.cuts {
            Cuts::Every(size) => {
                self.backlog += bytes.len();
                self.items.push_back(Item::Pieces {
                    bytes: bytes.into(),
                    size: *size,
                    gap: self.scale.to_real(split.gap),
                });
            }
            Cuts::At(offsets) => {
                let mut start = 0;
                for offset in offsets.iter().copied().filter(|offset| *offset < bytes.len()) {
                    self.write(&bytes[start..offset], None);
                    self.pause(split.gap);
                    start = offset;
                }
                self.write(&bytes[start..], None);
            }
        }
    }

    pub fn pause(&mut self, protocol_time: Duration) {
        self.items.push_back(Item::Pause(self.scale.to_real(protocol_time)));
    }

    pub fn finish(&mut self, finish: Finish) {
        self.items.push_back(Item::Finish(finish));
    }

    /// Forgets what can no longer be written.
    pub fn discard_bytes(&mut self) {
        self.items.retain(|item| matches!(item, Item::Finish(_)));
        self.backlog = 0;
    }

    /// Writes until the outbox is empty or reaches a `Finish`, which is the caller's to carry out.
    pub fn poll_write(
        &mut self,
        cx: &mut Context<'_>,
        stream: &mut (impl AsyncWrite + Unpin),
    ) -> Poll<io::Result<Option<Finish>>> {
        while let Some(item) = self.items.front_mut() {
            match item {
                Item::Bytes(bytes) if !bytes.is_empty() => {
                    let written = ready!(Pin::new(&mut *stream).poll_write(cx, bytes))?;
                    bytes.advance(written);
                    self.backlog -= written;
                    continue;
                }
                // TLS may still hold some of them.
                Item::Bytes(_) => ready!(Pin::new(&mut *stream).poll_flush(cx))?,
                Item::Pieces { bytes, size, .. } if bytes.len() <= *size => {
                    *item = Item::Bytes(bytes.split());
                    continue;
                }
                Item::Pieces { bytes, size, gap } => {
                    let (piece, gap) = (bytes.split_to(*size), *gap);
                    self.items.push_front(Item::Pause(gap));
                    self.items.push_front(Item::Bytes(piece));
                    continue;
                }
                Item::Pause(duration) if duration.is_zero() => {}
                Item::Pause(duration) => {
                    *item = Item::Pausing(Box::pin(tokio::time::sleep(*duration)));
                    continue;
                }
                Item::Pausing(sleep) => ready!(sleep.as_mut().poll(cx)),
                &mut Item::Finish(finish) => {
                    if matches!(finish, Finish::HalfClose | Finish::Close) {
                        // A peer that is already gone needs no FIN.
                        let _ = ready!(Pin::new(&mut *stream).poll_shutdown(cx));
                    }
                    self.items.pop_front();
                    return Poll::Ready(Ok(Some(finish)));
                }
            }
            self.items.pop_front();
        }
        Poll::Ready(Ok(None))
    }
}
