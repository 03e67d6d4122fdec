//! What a mock is: (state, input, now) to actions, with no sockets and no clock.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use netconform_protocols::{Dialect, Message};
use netconform_syntax::Result;
use serde_json::Value;

/// Counts a mock's connections from 1.
pub type ConnectionId = u64;

pub enum Input<'a> {
    /// On UDP, a peer's first datagram follows.
    Opened(ConnectionId, Opening<'a>),
    /// What came of `Action::Listen`, before any other input: the port, unless it could not be had.
    Listening(Option<u16>),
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

#[derive(Clone, Copy)]
pub struct Opening<'a> {
    pub endpoint: &'a str,
    /// The port of the side that listens.
    pub port: u16,
    pub peer: SocketAddr,
}

/// A message that is encoded once, however often it is sent. Its bytes must not depend on the connection.
#[derive(Debug, PartialEq)]
pub struct Prepared {
    pub(crate) value: Value,
    pub(crate) written: OnceLock<Arc<Message>>,
    /// The same, decoded again.
    pub(crate) read_back: OnceLock<Arc<Message>>,
}

impl Prepared {
    pub fn new(value: Value) -> Arc<Self> {
        Arc::new(Self { value, written: OnceLock::new(), read_back: OnceLock::new() })
    }
}

#[derive(Debug, PartialEq)]
pub enum Action {
    Send(ConnectionId, Value),
    SendPrepared(ConnectionId, Arc<Prepared>),
    /// The UDP peer has shown that its address is its own, so what it is sent is no longer limited.
    Trust(ConnectionId),
    /// Opens a UDP port: this one, or any if the mock's own was left to the system.
    Listen(u16),
    Unlisten(u16),
    /// Connects to a UDP port of the target's host.
    ConnectTo(u16),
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

    /// What it holds beyond its settings, for people and their tests.
    fn state(&self) -> Value {
        Value::Object(serde_json::Map::new())
    }

    /// Takes new settings, and keeps its sessions. After an error nothing has changed.
    fn reconfigure(
        &mut self,
        _dialect: &Arc<Dialect>,
        _now: Duration,
        _actions: &mut Vec<Action>,
    ) -> Result<()> {
        Ok(())
    }

    /// Tells clients of a line in the server's log, and says whether the protocol has a way to.
    fn log(&mut self, _line: &str, _now: Duration, _actions: &mut Vec<Action>) -> bool {
        false
    }

    /// When the machine next wants `Input::Timer`.
    fn deadline(&self) -> Option<Duration>;
}
