//! Looking into a running mock, and changing it from outside.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::Dialect;
use netconform_syntax::Result;
use serde_json::Value;

use super::serve::Order;
use super::shared::Shared;
use crate::{ConnectionId, Finish, Input, RuleSet};

/// On the mock's own thread, each change holds for whatever the mock reads after it.
#[derive(Clone)]
pub struct Control(pub(super) Arc<Shared>);

/// The other end of one of a mock's connections.
#[derive(Clone)]
pub struct Peer {
    pub dialect: Arc<Dialect>,
    pub address: SocketAddr,
    /// Of the side that listens.
    pub port: u16,
}

impl Control {
    pub fn connections(&self) -> Vec<(ConnectionId, Peer)> {
        self.0.state().connections.iter().map(|(id, open)| (*id, open.peer.clone())).collect()
    }

    pub fn state(&self) -> Value {
        self.0.state().machine.state()
    }

    /// Protocol time since the mock started.
    pub fn now(&self) -> Duration {
        self.0.now(&self.0.state())
    }

    pub fn is_hung(&self) -> bool {
        self.0.state().hung
    }

    /// Whether the connection is open.
    pub fn push(&self, id: ConnectionId, message: Value) -> bool {
        self.order(id, Order::Send(message))
    }

    /// Whether the connection was open.
    pub fn finish(&self, id: ConnectionId, how: Finish) -> bool {
        self.order(id, Order::Finish(how))
    }

    fn order(&self, id: ConnectionId, order: Order) -> bool {
        self.0.note_disturbance(id);
        self.0.state().connections.get(&id).is_some_and(|open| open.mailbox.send(Box::new(order)).is_ok())
    }

    /// For a mock that has taken the place of `earlier`, whose UDP peers carry on unaware.
    pub fn succeed(&self, earlier: &Self) {
        self.0.state().cut_off = std::mem::take(&mut earlier.0.state().cut_off);
    }

    pub fn set_rules(&self, rules: Arc<RuleSet>) {
        let mut state = self.0.state();
        state
            .connections
            .values()
            .for_each(|open| _ = open.mailbox.send(Box::new(Order::Rules(rules.clone()))));
        state.rules = rules;
    }

    /// The clock jumps, as after a sleep: each timer that is due by then runs once.
    pub fn advance(&self, by: Duration) {
        self.connections().iter().for_each(|(id, _)| self.0.note_disturbance(*id));
        let mut state = self.0.state();
        state.skipped += by;
        let now = self.0.now(&state);
        if state.machine.deadline().is_some_and(|due| due <= now) && !state.hung {
            self.0.feed_locked(&mut state, Input::Timer, now);
        }
        self.0.changed.notify_one();
    }

    /// Open connections keep the codec that they have.
    pub fn reconfigure(&self, dialect: &Arc<Dialect>) -> Result<()> {
        let mut state = self.0.state();
        self.0.act(&mut state, Duration::ZERO, |machine, now, actions| {
            machine.reconfigure(dialect, now, actions)
        })?;
        state.reconfigured = Some(dialect.clone());
        Ok(())
    }

    /// Whether the protocol has a log that its server tells clients of.
    pub fn log(&self, line: &str) -> bool {
        self.0
            .act(&mut self.0.state(), Duration::ZERO, |machine, now, actions| machine.log(line, now, actions))
    }
}
