//! The client's side of a connection. It finds the end of a reply in the way that its game allows.

use std::collections::VecDeque;
use std::time::Duration;

use netconform_protocols::{Message, Settings};
use serde_json::{Value, json};

use crate::console::{Session, Step};

/// What `size` counts beside the body.
const OVERHEAD: usize = 10;
const MAX_REPLY_BYTES: usize = 16 << 20;

pub struct Connection {
    password: String,
    patience: Duration,
    max_request: usize,
    /// The type of packet whose answer ends a reply, where a reply may have several.
    sentinel: Option<&'static str>,
    replies_carry_zero: bool,
    last_id: i32,
    late_at: Option<Duration>,
    reply: Option<Reply>,
    waiting: VecDeque<String>,
    done: Vec<String>,
}

struct Reply {
    id: i32,
    /// Sent once the first part is there, since Minecraft must not get two packets at once.
    sentinel_id: Option<i32>,
    bytes: Vec<u8>,
}

impl Connection {
    pub fn new(settings: &Settings) -> Self {
        Self {
            password: settings.text("password").to_owned(),
            patience: settings.duration("client_timeout"),
            max_request: settings.data("max_request"),
            sentinel: match (settings.text("parts"), settings.text("empty_command")) {
                ("whole", _) => None,
                (_, "mirror") => Some("command"),
                _ => Some("sentinel"),
            },
            replies_carry_zero: settings.text("reply_id") == "zero",
            last_id: 0,
            late_at: None,
            reply: None,
            waiting: VecDeque::new(),
            done: Vec::new(),
        }
    }

    fn send(&mut self, mut packet: Value, now: Duration, steps: &mut Vec<Step>) -> i32 {
        self.last_id = self.last_id % i32::MAX + 1;
        self.late_at = Some(now + self.patience);
        packet["id"] = self.last_id.into();
        steps.push(Step::Send(packet));
        self.last_id
    }

    fn ask_next(&mut self, now: Duration, steps: &mut Vec<Step>) {
        self.late_at = None;
        match self.waiting.pop_front() {
            Some(command) => {
                let id = self.send(json!({"type": "command", "body": command}), now, steps);
                self.reply = Some(Reply { id, sentinel_id: None, bytes: Vec::new() });
            }
            None => steps.push(Step::Replies(std::mem::take(&mut self.done))),
        }
    }

    fn read(&mut self, packet: &Value, now: Duration, steps: &mut Vec<Step>) {
        let Some(mut reply) = self.reply.take() else { return };
        let is_part = packet["id"] == reply.id || (self.replies_carry_zero && packet["id"] == 0);
        if is_part {
            let exact = packet["body_hex"].as_str().and_then(|hex| hex::decode(hex).ok());
            reply
                .bytes
                .extend(exact.as_deref().or(packet["body"].as_str().map(str::as_bytes)).unwrap_or_default());
        }
        if reply.bytes.len() > MAX_REPLY_BYTES {
            return steps.push(Step::Ended("the reply is over 16 MiB"));
        }
        let is_over = match (self.sentinel, reply.sentinel_id) {
            (None, _) => is_part,
            (Some(_), Some(sentinel_id)) => packet["id"] == sentinel_id,
            (Some(kind), None) => {
                reply.sentinel_id = is_part.then(|| self.send(json!({"type": kind}), now, steps));
                false
            }
        };
        if is_over {
            self.done.push(String::from_utf8_lossy(&reply.bytes).into());
            self.ask_next(now, steps);
        } else {
            self.reply = Some(reply);
        }
    }
}

impl Session for Connection {
    const OPERATIONS: &[&str] = &["login", "command", "commands"];

    fn log_in(&mut self, now: Duration, steps: &mut Vec<Step>) {
        self.send(json!({"type": "auth", "password": self.password}), now, steps);
    }

    fn ask(&mut self, commands: Vec<String>, now: Duration, steps: &mut Vec<Step>) {
        if commands.iter().any(|command| command.len() + OVERHEAD > self.max_request) {
            return steps.push(Step::GaveUp("the command is longer than this game takes"));
        }
        self.waiting = commands.into();
        self.ask_next(now, steps);
    }

    fn receive(&mut self, message: &Message, now: Duration, steps: &mut Vec<Step>) {
        match message.kind() {
            None => steps.push(Step::Ended("the server sent bytes that are no packet")),
            Some("verdict") if message.value["id"] == -1 => {
                steps.push(Step::Ended("the password is refused"))
            }
            Some("verdict") if self.reply.is_none() => {
                self.late_at = None;
                steps.push(Step::LoggedIn);
            }
            Some("response") => self.read(&message.value, now, steps),
            Some(_) => {}
        }
    }

    fn tick(&mut self, now: Duration, steps: &mut Vec<Step>) {
        // A reply that came later could be taken for the next command's.
        steps.extend(
            self.late_at.filter(|late_at| *late_at <= now).map(|_| Step::Ended("no reply came in time")),
        );
    }

    fn deadline(&self) -> Option<Duration> {
        self.late_at
    }
}
