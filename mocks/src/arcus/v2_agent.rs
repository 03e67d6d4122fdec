//! The v2 agent: introduces the host, keeps the connection alive, and sends what the user asks for.

use std::time::Duration;

use netconform_protocols::{Dialect, Side};
use netconform_transport::{Action, Input, Machine};
use serde_json::Value;

use super::dialer::Dialer;
use super::v2_session::{Change, Session};

pub struct V2Agent {
    session: Session,
    dialer: Dialer,
    introduction: Vec<Value>,
    /// Held until a handshake is done.
    commands: Vec<Value>,
}

impl V2Agent {
    pub fn new(dialect: &Dialect) -> Self {
        let introduction =
            ["host_information", "instance_information"].map(|kind| dialect.example(kind).cloned());
        Self {
            session: Session::new(Side::Client, &dialect.settings),
            dialer: Dialer::new(&dialect.settings),
            introduction: introduction.into_iter().flatten().collect(),
            commands: Vec::new(),
        }
    }
}

impl Machine for V2Agent {
    fn handle(&mut self, input: Input<'_>, now: Duration, actions: &mut Vec<Action>) {
        let mut outgoing = Vec::new();
        match (self.session.handle(&input, now, actions), input) {
            (Some(Change::Ready), _) => outgoing.clone_from(&self.introduction),
            (Some(Change::Lost), _) | (_, Input::ConnectFailed) => self.dialer.retry(now),
            (_, Input::Command(message)) => self.commands.push(message),
            _ => {}
        }
        if let Some(id) = self.session.ready() {
            actions.extend(
                outgoing.into_iter().chain(self.commands.drain(..)).map(|message| Action::Send(id, message)),
            );
        }
        self.dialer.tick(now, actions);
    }

    fn deadline(&self) -> Option<Duration> {
        self.session.deadline().or(self.dialer.deadline())
    }
}
