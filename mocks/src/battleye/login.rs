//! What the server keeps for a client that is logged in.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

const SENDS: u8 = 5;
const KEPT_REPLIES: usize = 16;
const KEPT_REPLY_BYTES: usize = 16 << 10;

#[derive(Clone, Copy)]
pub struct Timers {
    pub idle_limit: Duration,
    pub resend_interval: Duration,
}

pub struct Login {
    pub timers: Timers,
    idle_at: Duration,
    next_message: u8,
    /// The one that is due first is first.
    unacknowledged: VecDeque<Pending>,
    /// Each with the sequence and a checksum of its command.
    replies: VecDeque<(u8, u32, String)>,
    reply_bytes: usize,
}

struct Pending {
    sequence: u8,
    text: Arc<str>,
    sends: u8,
    due: Duration,
}

impl Pending {
    fn packet(&self) -> Value {
        json!({"type": "message", "sequence": self.sequence, "text": *self.text})
    }
}

impl Login {
    pub fn new(timers: Timers, now: Duration) -> Self {
        Self {
            timers,
            idle_at: now + timers.idle_limit,
            next_message: 0,
            unacknowledged: VecDeque::new(),
            replies: VecDeque::new(),
            reply_bytes: 0,
        }
    }

    pub fn note_command(&mut self, now: Duration) {
        self.idle_at = now + self.timers.idle_limit;
    }

    /// Whether the client has left three sends of a message unacknowledged.
    pub fn ignores_messages(&self) -> bool {
        self.unacknowledged.front().is_some_and(|first| first.sends > 3)
    }

    /// With whether it was the reply to this same `command`.
    pub fn stored_reply(&self, sequence: u8, command: &str) -> Option<(&str, bool)> {
        let (_, checksum, text) = self.replies.iter().find(|(known, ..)| *known == sequence)?;
        Some((text, *checksum == crc32fast::hash(command.as_bytes())))
    }

    pub fn store_reply(&mut self, sequence: u8, command: &str, text: String) {
        while self.replies.len() >= KEPT_REPLIES || self.reply_bytes > KEPT_REPLY_BYTES {
            self.reply_bytes -= self.replies.pop_front().map_or(0, |(.., oldest)| oldest.len());
        }
        self.reply_bytes += text.len();
        self.replies.push_back((sequence, crc32fast::hash(command.as_bytes()), text));
    }

    /// The datagram for a new message. An old one that has its sequence is given up.
    pub fn tell(&mut self, text: Arc<str>, now: Duration) -> Value {
        self.acknowledge(self.next_message);
        let pending =
            Pending { sequence: self.next_message, text, sends: 1, due: now + self.timers.resend_interval };
        self.next_message = self.next_message.wrapping_add(1);
        self.unacknowledged.push_back_mut(pending).packet()
    }

    pub fn acknowledge(&mut self, sequence: u8) {
        self.unacknowledged.retain(|pending| pending.sequence != sequence);
    }

    pub fn deadline(&self) -> Duration {
        self.unacknowledged.front().map_or(self.idle_at, |first| first.due.min(self.idle_at))
    }

    /// The messages to send again, or why the client is to be forgotten.
    pub fn tick(&mut self, now: Duration) -> Result<Vec<Value>, &'static str> {
        if now >= self.idle_at {
            return Err("the client sent no command or keep-alive in time");
        }
        let mut again = Vec::new();
        while let Some(pending) = self.unacknowledged.pop_front_if(|first| first.due <= now) {
            if pending.sends == SENDS {
                return Err("the client did not acknowledge a message that was sent 5 times");
            }
            again.push(pending.packet());
            let due = now + self.timers.resend_interval;
            self.unacknowledged.push_back(Pending { sends: pending.sends + 1, due, ..pending });
        }
        Ok(again)
    }
}
