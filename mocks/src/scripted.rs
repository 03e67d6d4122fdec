//! The mock that does nothing by itself.

use std::time::Duration;

use netconform_protocols::Side;
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde_json::Value;

/// As a client it connects once, and exits when that connection ends.
pub struct Scripted {
    side: Side,
    must_connect: bool,
    latest: Option<ConnectionId>,
    commands: Vec<Value>,
}

impl Scripted {
    pub fn new(side: Side) -> Self {
        Self { side, must_connect: side == Side::Client, latest: None, commands: Vec::new() }
    }
}

impl Machine for Scripted {
    fn handle(&mut self, input: Input<'_>, _: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Timer | Input::ConnectFailed => {
                self.must_connect = false;
                actions.push(Action::Connect);
            }
            Input::Opened(id, _) => self.latest = Some(id),
            Input::Command(message) => self.commands.push(message),
            Input::Junk(id, _) => actions.push(Action::Close(id, "the bytes cannot be framed")),
            Input::Closed(_) if self.side == Side::Client => actions.push(Action::Exit),
            Input::Closed(id) => self.latest = self.latest.filter(|latest| *latest != id),
            Input::Message(..) | Input::Stalled(_) | Input::Listening(_) => {}
        }
        if let Some(id) = self.latest {
            actions.extend(self.commands.drain(..).map(|message| Action::Send(id, message)));
        }
    }

    fn deadline(&self) -> Option<Duration> {
        self.must_connect.then_some(Duration::ZERO)
    }
}
