//! What the tasks of one mock share: its machine, and the carrying out of that machine's actions.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::future::pending;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use netconform_protocols::{Dialect, Finding, Message};
use serde_json::Value;
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep_until};

use super::door::SideDoors;
use super::serve::{Mailbox, Order};
use super::{Observation, Observer, Peer, Stop};
use crate::{Action, ConnectionId, Ending, Event, Finish, Input, Link, Machine, Opening, RuleSet, TimeScale};

pub(super) struct Shared {
    state: Mutex<State>,
    /// Wakes the main loop when it has something new to do.
    pub changed: Notify,
    pub observer: Observer,
    pub started: Instant,
    scale: TimeScale,
}

pub(super) struct State {
    pub machine: Box<dyn Machine>,
    pub side_doors: SideDoors,
    pub connections: BTreeMap<ConnectionId, Open>,
    pub rules: Arc<RuleSet>,
    /// With the settings for new connections, once they have changed.
    pub reconfigured: Option<Arc<Dialect>>,
    /// How far the clock has been advanced.
    pub skipped: Duration,
    /// The connection whose message is being handled, and its orders, which skip its mailbox.
    asker: Option<(ConnectionId, VecDeque<Order>)>,
    /// The deadline that the main loop sleeps toward.
    pub armed: Option<Duration>,
    /// For each operation that awaits its answer, whether the machine has it.
    operations: VecDeque<bool>,
    /// UDP peers that were dropped through no fault of theirs, and have no way to know it.
    pub cut_off: HashSet<SocketAddr>,
    /// Whether the machine is handling a timer that came sooner than in real time.
    is_hurried: bool,
    pub hung: bool,
    pub stop: Option<Stop>,
}

pub(super) struct Open {
    pub mailbox: mpsc::UnboundedSender<Box<Order>>,
    pub peer: Peer,
    /// A rule or a user has acted on it, so the machine does not know all that its peer has met.
    pub is_disturbed: bool,
}

impl State {
    fn cut_off(&mut self, peer: &Peer) {
        self.cut_off.extend(
            (peer.dialect.is_udp() && self.cut_off.len() < super::MAX_CONNECTIONS).then_some(peer.address),
        );
    }
}

impl Shared {
    pub fn new(
        machine: Box<dyn Machine>,
        rules: RuleSet,
        side_doors: SideDoors,
        observer: Observer,
        scale: TimeScale,
    ) -> Self {
        let state = State {
            machine,
            side_doors,
            connections: BTreeMap::new(),
            rules: Arc::new(rules),
            reconfigured: None,
            skipped: Duration::ZERO,
            asker: None,
            armed: None,
            operations: VecDeque::new(),
            cut_off: HashSet::new(),
            is_hurried: false,
            hung: false,
            stop: None,
        };
        Self { state: Mutex::new(state), changed: Notify::new(), observer, started: Instant::now(), scale }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn now(&self, state: &State) -> Duration {
        self.scale.to_protocol(self.started.elapsed()) + state.skipped
    }

    pub async fn unless_hung(&self) {
        if self.state().hung {
            pending().await
        }
    }

    pub async fn sleep_until(&self, deadline: Option<Duration>) -> Duration {
        let Some(deadline) = deadline else { return pending().await };
        let skipped = self.state().skipped;
        sleep_until(self.started + self.scale.to_real(deadline.saturating_sub(skipped))).await;
        deadline
    }

    pub fn open(&self, id: ConnectionId, peer: Peer) -> Mailbox {
        let (mailbox, orders) = mpsc::unbounded_channel();
        let is_disturbed = self.state().cut_off.remove(&peer.address);
        self.state().connections.insert(id, Open { mailbox, peer: peer.clone(), is_disturbed });
        (self.observer)(Observation::Opened(id, &peer));
        let opening = Opening { endpoint: &peer.dialect.endpoint, port: peer.port, peer: peer.address };
        self.feed(Input::Opened(id, opening), Duration::ZERO);
        orders
    }

    pub fn note_disturbance(&self, id: ConnectionId) {
        let is_news = self
            .state()
            .connections
            .get_mut(&id)
            .is_some_and(|open| !std::mem::replace(&mut open.is_disturbed, true));
        is_news.then(|| (self.observer)(Observation::Disturbed(id)));
    }

    pub fn command(&self, command: Value) {
        if let Some(op) = command.get("op") {
            let mut state = self.state();
            let is_known = state.machine.operations().iter().any(|known| op == known);
            state.operations.push_back(is_known);
            if !is_known {
                return self.decline_due(&mut state);
            }
        }
        self.feed(Input::Command(command), Duration::ZERO);
    }

    /// An operation that the machine lacks is answered in its turn.
    fn decline_due(&self, state: &mut State) {
        while state.operations.pop_front_if(|is_known| !*is_known).is_some() {
            (self.observer)(Observation::Answer(&serde_json::json!({"unsupported": true})));
        }
    }

    /// `not_before` covers for rounding in the time scale, which could leave a due timer a little short.
    pub fn feed(&self, input: Input<'_>, not_before: Duration) {
        self.feed_locked(&mut self.state(), input, not_before);
    }

    /// Adds the orders for the message's own connection to `orders`.
    fn ask(&self, id: ConnectionId, message: &Message, orders: &mut VecDeque<Order>) {
        let mut state = self.state();
        state.asker = Some((id, std::mem::take(orders)));
        self.feed_locked(&mut state, Input::Message(id, message), Duration::ZERO);
        *orders = state.asker.take().unwrap_or_default().1;
    }

    pub fn feed_locked(&self, state: &mut State, input: Input<'_>, not_before: Duration) {
        state.is_hurried = matches!(input, Input::Timer) && self.scale.is_quick();
        self.act(state, not_before, |machine, now, actions| machine.handle(input, now, actions));
    }

    pub fn act<T>(
        &self,
        state: &mut State,
        not_before: Duration,
        step: impl FnOnce(&mut dyn Machine, Duration, &mut Vec<Action>) -> T,
    ) -> T {
        let (now, mut actions) = (self.now(state).max(not_before), Vec::new());
        let result = step(&mut *state.machine, now, &mut actions);
        actions.into_iter().for_each(|action| self.perform(state, action, now));
        let sooner =
            state.machine.deadline().is_some_and(|deadline| state.armed.is_none_or(|armed| deadline < armed));
        if sooner || state.stop.is_some() {
            self.changed.notify_one();
        }
        result
    }

    fn perform(&self, state: &mut State, action: Action, now: Duration) {
        // An order for a connection that has just ended is rightly lost.
        let mut post = |id, order| match &mut state.asker {
            Some((asker, orders)) if *asker == id => {
                orders.push_back(order);
                true
            }
            _ => state.connections.get(&id).is_some_and(|open| open.mailbox.send(Box::new(order)).is_ok()),
        };
        match action {
            Action::Send(id, message) => _ = post(id, Order::Send(message)),
            Action::SendPrepared(id, message) => _ = post(id, Order::SendPrepared(message)),
            Action::Trust(id) => _ = post(id, Order::Trust),
            Action::Listen(port) => {
                let port = state.side_doors.listen(port).ok();
                self.feed_locked(state, Input::Listening(port), now);
            }
            Action::Unlisten(port) => state.side_doors.unlisten(port),
            Action::ConnectTo(port) => state.side_doors.dial(port),
            Action::Close(id, reason) => {
                if post(id, Order::Close) {
                    (self.observer)(Observation::Closing(id, reason));
                }
            }
            Action::Complain { connection: id, requirement, detail } => {
                let finding = Finding::unplaced(requirement, "", detail);
                (self.observer)(
                    match state.is_hurried || state.connections.get(&id).is_some_and(|open| open.is_disturbed)
                    {
                        true => Observation::Doubt(id, &finding),
                        false => Observation::Complaint(id, &finding),
                    },
                );
            }
            Action::Answer(answer) => {
                (self.observer)(Observation::Answer(&answer));
                state.operations.pop_front();
                self.decline_due(state);
            }
            Action::Connect => state.side_doors.dial_home(),
            Action::Fail => state.stop = Some(Stop::Crashed),
            Action::Exit => state.stop = Some(Stop::Exited),
        }
    }

    /// Tells the machine, once, that a connection is gone.
    fn close(&self, id: ConnectionId) {
        let mut state = self.state();
        if let Some(open) = state.connections.remove(&id) {
            open.is_disturbed.then(|| state.cut_off(&open.peer));
            self.feed_locked(&mut state, Input::Closed(id), Duration::ZERO);
        }
    }

    /// The machine is not told, since it has stopped.
    pub fn close_all(&self) {
        let mut state = self.state();
        state.side_doors.close_all();
        std::mem::take(&mut state.connections).values().for_each(|open| state.cut_off(&open.peer));
    }

    pub fn dispatch(&self, id: ConnectionId, event: &Event, link: &Link, orders: &mut VecDeque<Order>) {
        match event {
            // Our close of a connection that the peer has closed is no news.
            Event::Closed(_) if !self.state().connections.contains_key(&id) => {}
            Event::Closed(ending) if *ending != Ending::WeClosed && !link.unread().is_empty() => {
                (self.observer)(Observation::Complaint(id, &link.unfinished()));
                (self.observer)(Observation::Event(id, event));
            }
            _ => (self.observer)(Observation::Event(id, event)),
        }
        match event {
            Event::Received { passed_on, .. } => {
                passed_on.iter().for_each(|message| self.ask(id, message, orders));
            }
            Event::Junk { bytes, passed_on: true } => self.feed(Input::Junk(id, bytes), Duration::ZERO),
            Event::Stalled(_) => self.feed(Input::Stalled(id), Duration::ZERO),
            Event::Closed(ending) => {
                (*ending == Ending::Forgotten).then(|| self.note_disturbance(id));
                self.close(id);
            }
            Event::Halt(halt) => {
                let mut state = self.state();
                state.hung = *halt == Finish::Hang;
                state.stop = (*halt == Finish::Crash).then_some(Stop::Crashed);
                self.changed.notify_one();
            }
            Event::Sent(_) | Event::Lost(_) | Event::Junk { .. } | Event::Fault(_) => {}
        }
    }
}
