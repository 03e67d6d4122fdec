//! The TCP client: logs in at once, answers PING, and does one operation at a time.

use std::collections::VecDeque;
use std::time::Duration;

use netconform_protocols::{Message, Settings};
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::{Value, json};

use crate::answer;

const KEPT_LOGS: usize = 1024;

enum State {
    Starting,
    LoggingIn,
    Ready,
    Over(String),
}

pub struct TcpClient {
    key: String,
    patience: Duration,
    state: State,
    connection: Option<ConnectionId>,
    commands: VecDeque<Value>,
    /// When the operation that waits for a LOG, or the login, is too late.
    late_at: Option<Duration>,
    logs: VecDeque<Value>,
}

impl TcpClient {
    pub fn new(settings: &Settings) -> Self {
        Self {
            key: settings.text("password").to_owned(),
            patience: settings.duration("timeout"),
            state: State::Starting,
            connection: None,
            commands: VecDeque::new(),
            late_at: Some(Duration::ZERO),
            logs: VecDeque::new(),
        }
    }

    fn end(&mut self, reason: &str) {
        if !matches!(self.state, State::Over(_)) {
            (self.state, self.late_at) = (State::Over(reason.to_owned()), None);
        }
    }

    fn receive(&mut self, id: ConnectionId, message: &Message, actions: &mut Vec<Action>) {
        match (message.kind(), &self.state) {
            (Some("ping"), _) => actions.push(Action::Send(id, json!({"type": "pong"}))),
            (Some("auth"), State::LoggingIn) => (self.state, self.late_at) = (State::Ready, None),
            (Some("err"), State::LoggingIn) => self.end(message.value["text"].as_str().unwrap_or_default()),
            (Some("log"), _) => {
                self.logs.drain(..self.logs.len().saturating_sub(KEPT_LOGS - 1));
                self.logs.push_back(message.value["text"].clone());
            }
            _ => {}
        }
    }

    /// Does as many of the waiting commands as can be done now.
    fn advance(&mut self, now: Duration, actions: &mut Vec<Action>) {
        while let Some(command) = self.commands.front() {
            let outcome = match (&self.state, command["op"].as_str(), self.connection) {
                (State::Over(_), None, _) => None,
                (State::Over(reason), Some(_), _) => Some(Err(reason.as_str())),
                (State::Starting | State::LoggingIn, ..) | (.., None) => return,
                (_, None, Some(id)) => {
                    actions.push(Action::Send(id, command.clone()));
                    None
                }
                (_, Some("login"), _) => Some(Ok(Value::Null)),
                (_, Some(op), Some(id)) => {
                    // A command's reply is the next LOG, since the protocol pairs nothing.
                    if op == "command" && self.late_at.is_none() {
                        self.logs.clear();
                        actions.push(Action::Send(id, json!({"type": "cmd", "text": command["text"]})));
                    }
                    let is_late = now >= *self.late_at.get_or_insert(now + self.patience);
                    match self.logs.pop_front() {
                        None if !is_late => return,
                        log => Some(log.ok_or("no LOG came in time")),
                    }
                }
            };
            actions.extend(outcome.map(answer));
            self.commands.pop_front();
            self.late_at = None;
        }
    }
}

impl Machine for TcpClient {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        match (input, &self.state) {
            (Input::Timer, State::Starting) => {
                (self.state, self.late_at) = (State::LoggingIn, None);
                actions.push(Action::Connect);
            }
            (Input::Timer, State::LoggingIn) => self.end("the login was not answered"),
            (Input::Opened(id, _), _) => {
                (self.connection, self.late_at) = (Some(id), Some(now + self.patience));
                actions.push(Action::Send(id, json!({"type": "auth", "key": self.key})));
            }
            (Input::Message(id, message), _) => self.receive(id, message, actions),
            (Input::Junk(id, _), _) => actions.push(Action::Close(id, "the message is too long")),
            (Input::Closed(_), _) => self.end("the connection is closed"),
            (Input::ConnectFailed, _) => self.end("cannot connect"),
            (Input::Command(command), _) => self.commands.push_back(command),
            (Input::Timer | Input::Stalled(_) | Input::Listening(_), _) => {}
        }
        self.advance(now, actions);
    }

    fn operations(&self) -> &[&str] {
        &["login", "command", "log"]
    }

    fn deadline(&self) -> Option<Duration> {
        self.late_at
    }
}
