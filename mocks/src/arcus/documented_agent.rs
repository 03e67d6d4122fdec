//! The agent of the published dialect: logs in, polls for information, and sends one request at a time.

use std::collections::VecDeque;
use std::time::Duration;

use netconform_protocols::{Message, Settings};
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::{Value, json};

use super::dialer::Dialer;

pub struct DocumentedAgent {
    dialer: Dialer,
    password: String,
    poll_interval: Duration,
    patience: Duration,
    commands: VecDeque<Value>,
    session: Option<Session>,
}

struct Session {
    id: ConnectionId,
    /// The type of the unanswered request, and when its time is up.
    outstanding: Option<(Value, Duration)>,
    next_poll: Duration,
}

impl DocumentedAgent {
    pub fn new(settings: &Settings) -> Self {
        Self {
            dialer: Dialer::new(settings),
            password: settings.text("password").to_owned(),
            poll_interval: settings.duration("poll_interval"),
            patience: settings.duration("timeout"),
            commands: VecDeque::new(),
            session: None,
        }
    }

    fn close(&mut self, reason: &'static str, now: Duration, actions: &mut Vec<Action>) {
        actions.extend(self.session.take().map(|session| Action::Close(session.id, reason)));
        self.dialer.retry(now);
    }

    fn take_response(&mut self, response: &Message, now: Duration, actions: &mut Vec<Action>) {
        let Some(session) = &mut self.session else { return };
        let request = session.outstanding.take().map(|(kind, _)| kind);
        let fault = match (request.as_ref().map(Value::as_str), response.kind().unwrap_or_default()) {
            (None, _) => ("ARCUS-7", "this answers no request"),
            (Some(Some("initialization")), "acknowledged")
            | (Some(Some("info_request")), "info_response") => return,
            (Some(Some("initialization")), _) => ("ARCUS-2", "`initialization` was not acknowledged"),
            (Some(Some("info_request")), "unknown_opcode") => ("ARCUS-49", "`info_request` was declined"),
            (Some(Some("info_request")), _) => {
                ("ARCUS-9", "`info_request` was not answered with `info_response`")
            }
            // A request given by its opcode alone may be any of them.
            (Some(None), _) | (_, "acknowledged" | "unknown_opcode") => return,
            _ => ("ARCUS-8", "a command was answered with neither `acknowledged` nor `unknown_opcode`"),
        };
        actions.push(Action::Complain { connection: session.id, requirement: fault.0, detail: fault.1 });
        if request.is_some_and(|kind| kind == "initialization") {
            self.close("the game did not admit us", now, actions);
        }
    }

    fn advance(&mut self, now: Duration, actions: &mut Vec<Action>) {
        self.dialer.tick(now, actions);
        let Some(session) = &mut self.session else { return };
        match &session.outstanding {
            Some((_, late_at)) if now >= *late_at => {
                actions.push(Action::Complain {
                    connection: session.id,
                    requirement: "ARCUS-7",
                    detail: "a request got no response",
                });
                self.close("the game does not answer", now, actions);
            }
            Some(_) => {}
            None => {
                let request = self.commands.pop_front().or_else(|| {
                    (now >= session.next_poll).then(|| {
                        session.next_poll = now + self.poll_interval;
                        json!({"type": "info_request"})
                    })
                });
                request.into_iter().for_each(|request| session.send(request, now + self.patience, actions));
            }
        }
    }
}

impl Session {
    fn send(&mut self, request: Value, late_at: Duration, actions: &mut Vec<Action>) {
        self.outstanding = Some((request["type"].clone(), late_at));
        actions.push(Action::Send(self.id, request));
    }
}

impl Machine for DocumentedAgent {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        let current = self.session.as_ref().map(|session| session.id);
        match input {
            Input::Opened(id, _) => {
                let login = json!({"type": "initialization", "payload": {"password": self.password}});
                self.session.insert(Session { id, outstanding: None, next_poll: now }).send(
                    login,
                    now + self.patience,
                    actions,
                );
            }
            Input::Message(id, response) if current == Some(id) => self.take_response(response, now, actions),
            Input::Junk(id, _) if current == Some(id) => {
                self.close("the packet cannot be framed", now, actions)
            }
            Input::Closed(id) if current == Some(id) => {
                self.session = None;
                self.dialer.retry(now);
            }
            Input::ConnectFailed => self.dialer.retry(now),
            Input::Command(message) => self.commands.push_back(message),
            Input::Timer
            | Input::Message(..)
            | Input::Junk(..)
            | Input::Stalled(_)
            | Input::Listening(_)
            | Input::Closed(_) => {}
        }
        self.advance(now, actions);
    }

    fn deadline(&self) -> Option<Duration> {
        match &self.session {
            Some(session) => {
                Some(session.outstanding.as_ref().map_or(session.next_poll, |(_, late_at)| *late_at))
            }
            None => self.dialer.deadline(),
        }
    }
}
