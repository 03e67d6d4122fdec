//! The client's side of a login: it retries, acknowledges and keeps alive.

use std::collections::VecDeque;
use std::time::Duration;

use netconform_protocols::{Message, Settings};
use serde_json::{Value, json};

use crate::console::{Session, Step};

const TRIES: u8 = 3;
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(30);
/// Half the sequences, so that a repeat is told from a message after the wrap.
const KEPT_MESSAGES: usize = 128;

pub struct Connection {
    password: String,
    next_sequence: u8,
    /// The login, or the commands of one operation, each with its reply once that is there.
    requests: Vec<(Value, Option<String>)>,
    tries: u8,
    retry_at: Option<Duration>,
    keep_alive_at: Option<Duration>,
    delivered: VecDeque<Value>,
}

impl Connection {
    pub fn new(settings: &Settings) -> Self {
        Self {
            password: settings.text("password").to_owned(),
            next_sequence: 0,
            requests: Vec::new(),
            tries: 0,
            retry_at: None,
            keep_alive_at: None,
            delivered: VecDeque::new(),
        }
    }

    fn command(&mut self, text: &str, now: Duration) -> Value {
        let sequence = self.next_sequence;
        self.next_sequence = sequence.wrapping_add(1);
        self.keep_alive_at = Some(now + KEEP_ALIVE_INTERVAL);
        json!({"type": "command", "sequence": sequence, "text": text})
    }

    fn request(&mut self, requests: Vec<Value>, now: Duration, steps: &mut Vec<Step>) {
        (self.requests, self.tries) = (requests.into_iter().map(|request| (request, None)).collect(), 0);
        self.try_again(now, steps);
    }

    fn try_again(&mut self, now: Duration, steps: &mut Vec<Step>) {
        (self.tries, self.retry_at) = (self.tries + 1, Some(now + RETRY_INTERVAL));
        let unanswered = self.requests.iter().filter(|(_, reply)| reply.is_none());
        steps.extend(unanswered.map(|(request, _)| Step::Send(request.clone())));
    }

    fn is_logging_in(&self) -> bool {
        self.keep_alive_at.is_none()
    }

    fn deliver_if_answered(&mut self, steps: &mut Vec<Step>) {
        if self.requests.iter().all(|(_, reply)| reply.is_some()) && self.retry_at.take().is_some() {
            steps.push(Step::Replies(self.requests.drain(..).filter_map(|(_, reply)| reply).collect()));
        }
    }
}

impl Session for Connection {
    const OPERATIONS: &[&str] = &["login", "command", "commands", "log"];

    fn log_in(&mut self, now: Duration, steps: &mut Vec<Step>) {
        self.request(vec![json!({"type": "login", "password": self.password})], now, steps);
    }

    fn ask(&mut self, commands: Vec<String>, now: Duration, steps: &mut Vec<Step>) {
        if commands.len() > usize::from(u8::MAX) {
            return steps.push(Step::GaveUp("at most 255 commands can be under way"));
        }
        let requests = commands.iter().map(|text| self.command(text, now)).collect();
        self.request(requests, now, steps);
        self.deliver_if_answered(steps);
    }

    fn receive(&mut self, message: &Message, now: Duration, steps: &mut Vec<Step>) {
        let (packet, sequence) = (&message.value, &message.value["sequence"]);
        match message.kind().filter(|_| message.findings.is_empty()) {
            Some("login_result") if self.is_logging_in() => {
                (self.retry_at, self.keep_alive_at) = (None, Some(now + KEEP_ALIVE_INTERVAL));
                self.requests.clear();
                steps.push(if packet["success"] == true {
                    Step::LoggedIn
                } else {
                    Step::Ended("the password is refused")
                });
            }
            Some(kind @ ("reply" | "reply_part")) => {
                let text = packet[if kind == "reply" { "text" } else { "whole" }].as_str();
                let mut asked =
                    self.requests.iter_mut().filter(|(request, _)| request["sequence"] == *sequence);
                if let Some(((_, reply), text)) = asked.next().zip(text) {
                    *reply = Some(text.to_owned());
                    self.deliver_if_answered(steps);
                }
            }
            Some("message") => {
                steps.push(Step::Send(json!({"type": "ack", "sequence": sequence})));
                if !self.delivered.contains(sequence) {
                    self.delivered.drain(..self.delivered.len().saturating_sub(KEPT_MESSAGES - 1));
                    self.delivered.push_back(sequence.clone());
                    steps.push(Step::Log(packet["text"].clone()));
                }
            }
            _ => {}
        }
    }

    fn tick(&mut self, now: Duration, steps: &mut Vec<Step>) {
        if self.keep_alive_at.is_some_and(|due| due <= now) {
            steps.push(Step::Send(self.command("", now)));
        }
        match self.retry_at.take_if(|due| *due <= now) {
            Some(_) if self.tries < TRIES => self.try_again(now, steps),
            Some(_) if self.is_logging_in() => steps.push(Step::Ended("the login was not answered")),
            Some(_) => steps.push(Step::GaveUp("no reply came to three tries")),
            None => {}
        }
    }

    fn deadline(&self) -> Option<Duration> {
        self.retry_at.into_iter().chain(self.keep_alive_at).min()
    }
}
