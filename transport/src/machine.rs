//! What a mock is: (state, input, now) to actions, with no sockets and no clock.

use std::time::Duration;

use netconform_protocols::Message;
use serde_json::Value;

/// Counts a mock's connections from 1.
pub type ConnectionId = u64;

pub enum Input<'a> {
    /// With the name of its endpoint.
    Opened(ConnectionId, &'a str),
    Message(ConnectionId, &'a Message),
    /// Bytes that cannot be framed.
    Junk(ConnectionId, &'a Message),
    /// A message has stayed unfinished for too long.
    Stalled(ConnectionId),
    /// The connection is gone, whoever ended it.
    Closed(ConnectionId),
    ConnectFailed,
    /// The time that `deadline` named has come.
    Timer,
    /// The user wants this message sent, or with `op` one of the machine's operations done.
    Command(Value),
}

#[derive(Debug, PartialEq)]
pub enum Action {
    Send(ConnectionId, Value),
    /// With the reason, for the log.
    Close(ConnectionId, &'static str),
    /// The peer broke a requirement in a way that no single message shows.
    Complain {
        connection: ConnectionId,
        requirement: &'static str,
        detail: &'static str,
    },
    /// The result of an operation.
    Answer(Value),
    Connect,
    Exit,
    /// Exit with an error.
    Fail,
}

pub trait Machine: Send {
    /// `now` is protocol time since the mock started.
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>);

    /// What it can do as a client under test, by the adapter protocol.
    fn operations(&self) -> &[&str] {
        &[]
    }

    /// When the machine next wants `Input::Timer`.
    fn deadline(&self) -> Option<Duration>;
}
