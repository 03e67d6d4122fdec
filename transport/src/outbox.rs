//! What a connection has yet to write, with the pauses that make write boundaries visible.

use std::collections::VecDeque;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::{Buf, BytesMut};
use tokio::io::AsyncWrite;
use tokio::time::{Instant, Sleep, sleep, sleep_until};

use crate::TimeScale;
use crate::split::Cuts;

const TIMER_ROUNDING: Duration = Duration::from_millis(2);
/// How long a message waits for another to overtake it.
pub(crate) const REORDER_WAIT: Duration = Duration::from_millis(50);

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
    Until(Instant),
    Pausing(Pin<Box<Sleep>>),
    /// Bytes that the next are to overtake, with their wait once it has begun.
    Late(BytesMut, Option<Pin<Box<Sleep>>>),
    Finish(Finish),
}

pub(crate) struct Outbox {
    items: VecDeque<Item>,
    backlog: usize,
    /// When what is being gathered goes out.
    gathered_until: Option<Instant>,
    /// The peer took nothing at the last try.
    is_refused: bool,
    /// Nothing that is written from now on would go out.
    pub is_finished: bool,
    scale: TimeScale,
}

impl Outbox {
    pub fn new(scale: TimeScale) -> Self {
        Self {
            items: VecDeque::new(),
            backlog: 0,
            gathered_until: None,
            is_refused: false,
            is_finished: false,
            scale,
        }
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
            Item::Until(time) => time.duration_since(Instant::now()),
            Item::Pausing(sleep) => sleep.deadline().duration_since(Instant::now()),
            Item::Late(..) => REORDER_WAIT,
            Item::Bytes(_) | Item::Finish(_) => Duration::ZERO,
        };
        self.items.iter().map(pause).sum()
    }

    /// Whether the writing waits for the peer, or for a pause.
    pub fn is_held_up(&self) -> bool {
        self.is_refused || matches!(self.items.front(), Some(Item::Pausing(_)))
    }

    /// Bytes with no pause between them go out in one write.
    pub fn write(&mut self, bytes: &[u8], split: Option<&(Cuts, Duration)>) {
        let late = self.take_late();
        self.backlog += bytes.len();
        match split {
            None => self.append(bytes),
            Some(&(Cuts::Every(size), gap)) => {
                self.items.push_back(Item::Pieces { bytes: bytes.into(), size, gap: self.scale.to_real(gap) })
            }
            Some((Cuts::At(offsets), gap)) => {
                let mut start = 0;
                for offset in offsets.iter().copied().filter(|offset| *offset < bytes.len()) {
                    self.append(&bytes[start..offset]);
                    self.pause(*gap);
                    start = offset;
                }
                self.append(&bytes[start..]);
            }
        }
        if let Some(Item::Late(overtaken, _)) = late {
            self.append(&overtaken);
        }
    }

    fn append(&mut self, bytes: &[u8]) {
        match self.items.back_mut() {
            Some(Item::Bytes(last)) => last.extend_from_slice(bytes),
            _ => self.items.push_back(Item::Bytes(bytes.into())),
        }
    }

    fn take_late(&mut self) -> Option<Item> {
        self.items.pop_back_if(|last| matches!(last, Item::Late(..)))
    }

    /// They follow the next bytes, unless they are themselves what others wait for.
    pub fn write_late(&mut self, bytes: &[u8]) {
        if matches!(self.items.back(), Some(Item::Late(..))) {
            return self.write(bytes, None);
        }
        self.backlog += bytes.len();
        self.items.push_back(Item::Late(bytes.into(), None));
    }

    /// Unlike a pause, it counts from now, so that those of several messages do not add up.
    pub fn hold_for(&mut self, protocol_time: Duration) {
        if !protocol_time.is_zero() {
            let late = self.take_late();
            self.items.push_back(Item::Until(Instant::now() + self.scale.to_real(protocol_time)));
            self.items.extend(late);
        }
    }

    /// What is written within this time of the first call goes out together.
    pub fn gather_for(&mut self, protocol_time: Duration) {
        if self.gathered_until.is_none_or(|until| until <= Instant::now()) {
            self.gathered_until = Some(Instant::now() + self.scale.to_real(protocol_time));
            self.hold_for(protocol_time);
        }
    }

    pub fn pause(&mut self, protocol_time: Duration) {
        self.items.push_back(Item::Pause(self.scale.to_real(protocol_time)));
    }

    pub fn finish(&mut self, finish: Finish) {
        self.is_finished = true;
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
                    let written = Pin::new(&mut *stream).poll_write(cx, bytes);
                    self.is_refused = written.is_pending();
                    let written = ready!(written)?;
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
                    *item = Item::Pausing(Box::pin(sleep(*duration)));
                    continue;
                }
                Item::Until(time) if *time <= Instant::now() => {}
                Item::Until(time) => {
                    *item = Item::Pausing(Box::pin(sleep_until(*time)));
                    continue;
                }
                Item::Late(bytes, wait) => {
                    ready!(wait.get_or_insert_with(|| Box::pin(sleep(REORDER_WAIT))).as_mut().poll(cx));
                    *item = Item::Bytes(bytes.split());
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
