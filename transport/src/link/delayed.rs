//! Datagrams that rules hold back. Unlike bytes of a stream, one that waits holds up no other.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::task::Context;
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep_until};

use crate::TimeScale;
use crate::outbox::REORDER_WAIT;

/// What a datagram counts beside its bytes.
const OVERHEAD: usize = 64;

/// When a datagram is due, and its place among those that are due together.
type Slot = (Instant, u64);

pub(super) struct Delayed {
    waiting: BTreeMap<Slot, Vec<u8>>,
    added: u64,
    backlog: usize,
    to_overtake: Option<Slot>,
    /// For the next message, whoever sends it.
    hold: Duration,
    timer: Option<Pin<Box<Sleep>>>,
    scale: TimeScale,
}

impl Delayed {
    pub fn new(scale: TimeScale) -> Self {
        Self {
            waiting: BTreeMap::new(),
            added: 0,
            backlog: 0,
            to_overtake: None,
            hold: Duration::ZERO,
            timer: None,
            scale,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn backlog(&self) -> usize {
        self.backlog
    }

    pub fn longest_wait(&self) -> Duration {
        self.waiting
            .last_key_value()
            .map_or(Duration::ZERO, |((due, _), _)| due.duration_since(Instant::now()))
    }

    pub fn hold_next(&mut self, delay: Duration) {
        self.hold = delay;
    }

    pub fn take_hold(&mut self) -> Duration {
        std::mem::take(&mut self.hold)
    }

    /// With `reorder`, it follows the next datagram, unless it is itself the one that another waits for.
    pub fn add(&mut self, datagram: &[u8], delay: Duration, reorder: bool) {
        let due = Instant::now() + self.scale.to_real(delay);
        let overtaken = self.to_overtake.take().and_then(|slot| self.waiting.remove(&slot));
        self.backlog += datagram.len() + OVERHEAD;
        if reorder && overtaken.is_none() {
            self.to_overtake = Some(self.insert(due + REORDER_WAIT, datagram.to_vec()));
            return;
        }
        [datagram.to_vec()].into_iter().chain(overtaken).for_each(|datagram| _ = self.insert(due, datagram));
    }

    fn insert(&mut self, due: Instant, datagram: Vec<u8>) -> Slot {
        self.added += 1;
        self.waiting.insert((due, self.added), datagram);
        (due, self.added)
    }

    pub fn poll_due(&mut self, cx: &mut Context<'_>) -> Option<Vec<u8>> {
        let first = self.waiting.first_entry()?;
        let due = first.key().0;
        if due > Instant::now() {
            let timer = self.timer.get_or_insert_with(|| Box::pin(sleep_until(due)));
            timer.as_mut().reset(due);
            if timer.as_mut().poll(cx).is_pending() {
                return None;
            }
        }
        self.backlog -= first.get().len() + OVERHEAD;
        Some(first.remove())
    }
}
