//! A console client: it logs in at once, and does one operation at a time.

use std::collections::VecDeque;
use std::time::Duration;

use netconform_protocols::Message;
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::Value;

use crate::answer;

const KEPT_LOGS: usize = 1024;
const LOG_PATIENCE: Duration = Duration::from_secs(3);

/// What a session has to say to its client.
pub enum Step {
    Send(Value),
    LoggedIn,
    /// One for each command that was asked.
    Replies(Vec<String>),
    /// The commands have failed, and further ones may work.
    GaveUp(&'static str),
    Ended(&'static str),
    Log(Value),
}

/// One protocol's side of a connection.
pub trait Session: Send {
    const OPERATIONS: &[&str];

    fn log_in(&mut self, now: Duration, steps: &mut Vec<Step>);
    fn ask(&mut self, commands: Vec<String>, now: Duration, steps: &mut Vec<Step>);
    fn receive(&mut self, message: &Message, now: Duration, steps: &mut Vec<Step>);
    fn tick(&mut self, now: Duration, steps: &mut Vec<Step>);
    fn deadline(&self) -> Option<Duration>;
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Starting,
    LoggingIn,
    Ready,
    Asking,
    /// For a message, until this time.
    Listening(Duration),
    Over(&'static str),
}

pub struct Client<S> {
    session: S,
    state: State,
    connection: ConnectionId,
    operations: VecDeque<Value>,
    logs: VecDeque<Value>,
}

impl<S: Session> Client<S> {
    pub fn new(session: S) -> Self {
        Self {
            session,
            state: State::Starting,
            connection: 0,
            operations: VecDeque::new(),
            logs: VecDeque::new(),
        }
    }

    fn finish(&mut self, outcome: Result<Value, &str>, actions: &mut Vec<Action>) {
        self.operations.pop_front();
        self.state = State::Ready;
        actions.push(answer(outcome));
    }

    fn take(&mut self, step: Step, actions: &mut Vec<Action>) {
        match (step, self.state) {
            (_, State::Over(_)) => {}
            (Step::Send(message), _) => actions.push(Action::Send(self.connection, message)),
            (Step::LoggedIn, State::LoggingIn) => self.state = State::Ready,
            (Step::Replies(mut replies), State::Asking) => {
                let is_one = self.operations[0]["op"] == "command";
                self.finish(Ok(if is_one { replies.pop().into() } else { replies.into() }), actions);
            }
            (Step::GaveUp(reason), State::Asking) => self.finish(Err(reason), actions),
            (Step::Ended(reason), _) => {
                self.state = State::Over(reason);
                actions.push(Action::Close(self.connection, reason));
            }
            (Step::Log(text), _) => {
                self.logs.drain(..self.logs.len().saturating_sub(KEPT_LOGS - 1));
                self.logs.push_back(text);
            }
            (Step::LoggedIn | Step::Replies(_) | Step::GaveUp(_), _) => {}
        }
    }

    /// Starts or ends the first operation, and says whether there may be more to do.
    fn advance(&mut self, now: Duration, steps: &mut Vec<Step>, actions: &mut Vec<Action>) -> bool {
        let Some(operation) = self.operations.front() else { return false };
        match (self.state, operation["op"].as_str()) {
            (State::Starting | State::LoggingIn | State::Asking, _) => return false,
            (State::Over(reason), op) => {
                actions.extend(op.map(|_| answer(Err(reason))));
                self.operations.pop_front();
            }
            (_, None) => steps.extend(self.operations.pop_front().map(Step::Send)),
            (_, Some("login")) => self.finish(Ok(Value::Null), actions),
            (state, Some("log")) => match (self.logs.pop_front(), state) {
                (Some(log), _) => self.finish(Ok(log), actions),
                (None, State::Listening(end)) if now >= end => self.finish(Err("no message came"), actions),
                (None, State::Listening(_)) => return false,
                (None, _) => self.state = State::Listening(now + LOG_PATIENCE),
            },
            (_, Some(op)) => {
                let texts = if op == "command" {
                    vec![operation["text"].clone()].into()
                } else {
                    operation["texts"].clone()
                };
                match serde_json::from_value(texts) {
                    Ok(commands) => {
                        self.state = State::Asking;
                        self.session.ask(commands, now, steps);
                    }
                    Err(_) => {
                        self.finish(Err("`command` needs `text`, and `commands` a list of `texts`"), actions)
                    }
                }
            }
        }
        true
    }
}

impl<S: Session> Machine for Client<S> {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        let mut steps = Vec::new();
        match input {
            Input::Timer if self.state == State::Starting => {
                self.state = State::LoggingIn;
                actions.push(Action::Connect);
            }
            Input::Timer => self.session.tick(now, &mut steps),
            Input::Opened(id, _) => {
                self.connection = id;
                self.session.log_in(now, &mut steps);
            }
            Input::Message(_, message) | Input::Junk(_, message) => {
                self.session.receive(message, now, &mut steps)
            }
            Input::Closed(_) => steps.push(Step::Ended("the connection is closed")),
            Input::ConnectFailed => steps.push(Step::Ended("cannot connect")),
            Input::Command(operation) => self.operations.push_back(operation),
            Input::Stalled(_) | Input::Listening(_) => {}
        }
        loop {
            steps.drain(..).for_each(|step| self.take(step, actions));
            if !self.advance(now, &mut steps, actions) {
                break;
            }
        }
    }

    fn operations(&self) -> &[&str] {
        S::OPERATIONS
    }

    fn deadline(&self) -> Option<Duration> {
        match self.state {
            State::Starting => Some(Duration::ZERO),
            State::Over(_) => None,
            State::Listening(end) => self.session.deadline().into_iter().chain([end]).min(),
            _ => self.session.deadline(),
        }
    }
}
