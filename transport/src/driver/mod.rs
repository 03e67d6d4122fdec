//! Runs any mock's state machine on real or simulated connections.

mod door;
mod serve;

use std::collections::{BTreeMap, VecDeque};
use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use netconform_protocols::{Captures, Dialect, Finding, Message, Side};
use serde_json::Value;
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::link::Allowance;
use crate::{Action, ConnectionId, Ending, Event, Finish, Input, Link, Machine, Opening, Rule, TimeScale};
pub use door::Door;
use door::{SideDoors, open_any};
use serve::{Order, serve};

const MAX_CONNECTIONS: usize = 10_000;
const EXIT_LINGER: Duration = Duration::from_secs(1);
/// Accepting fails when file descriptors run out, and would fail again at once.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(50);

pub struct Mock {
    pub dialect: Arc<Dialect>,
    pub side: Side,
    pub machine: Box<dyn Machine>,
    pub rules: Vec<Arc<Rule>>,
    pub scale: TimeScale,
    /// Whether the observer is shown what the mock itself sends, which costs decoding it again.
    pub reports_sent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// The protocol told it to.
    Exited,
    /// A rule told it to, or it cannot go on.
    Crashed,
}

pub enum Observation<'a> {
    Opened(ConnectionId),
    Event(ConnectionId, &'a Event),
    Closing(ConnectionId, &'a str),
    Complaint(ConnectionId, Finding),
    NoConnection(&'a io::Error),
    Answer(&'a Value),
}

pub type Observer = Box<dyn Fn(Observation<'_>) + Send + Sync>;

struct Shared {
    state: Mutex<State>,
    /// Wakes the main loop when it has something new to do.
    changed: Notify,
    observer: Observer,
    started: Instant,
    scale: TimeScale,
}

struct State {
    machine: Box<dyn Machine>,
    side_doors: SideDoors,
    mailboxes: BTreeMap<ConnectionId, mpsc::UnboundedSender<Order>>,
    /// The connection whose message is being handled, and its orders, which skip its mailbox.
    asker: Option<(ConnectionId, VecDeque<Order>)>,
    /// The deadline that the main loop sleeps toward.
    armed: Option<Duration>,
    /// For each operation that awaits its answer, whether the machine has it.
    operations: VecDeque<bool>,
    hung: bool,
    stop: Option<Stop>,
}

impl Mock {
    /// Serves a door for each endpoint until the mock stops. Dropping the future ends every connection.
    pub async fn run(
        self,
        mut doors: Vec<(Arc<Dialect>, Door)>,
        mut commands: mpsc::Receiver<Value>,
        observer: Observer,
    ) -> Stop {
        let (side_arrivals, mut arrivals) = mpsc::channel(1);
        let state = State {
            machine: self.machine,
            side_doors: SideDoors::new(&doors[0], side_arrivals),
            mailboxes: BTreeMap::new(),
            asker: None,
            armed: None,
            operations: VecDeque::new(),
            hung: false,
            stop: None,
        };
        let shared = Arc::new(Shared {
            state: Mutex::new(state),
            changed: Notify::new(),
            observer,
            started: Instant::now(),
            scale: self.scale,
        });
        let mut tasks = JoinSet::new();
        let (mut last_id, allowance) = (0, Allowance::default());
        let stop = loop {
            shared.unless_hung().await;
            let deadline = {
                let mut state = shared.state();
                if let Some(stop) = state.stop {
                    break stop;
                }
                state.armed = state.machine.deadline();
                state.armed
            };
            let (dialect, opened) = tokio::select! {
                biased;
                () = shared.changed.notified() => continue,
                Some(command) = commands.recv() => { shared.command(command); continue }
                due = shared.sleep_until(deadline) => { shared.feed(Input::Timer, due); continue }
                Some(_) = tasks.join_next() => continue,
                Some(arrival) = arrivals.recv() => {
                    shared.state().side_doors.note_arrival(&arrival);
                    arrival
                }
                arrival = open_any(&mut doors) => arrival,
            };
            match opened {
                Ok(_) if tasks.len() >= MAX_CONNECTIONS => {
                    let error = io::Error::other(format!("refused a peer: {MAX_CONNECTIONS} are connected"));
                    (shared.observer)(Observation::NoConnection(&error));
                }
                Ok(connection) => {
                    last_id += 1;
                    let peer = SocketAddr::new(connection.peer.ip().to_canonical(), connection.peer.port());
                    let opening = Opening { endpoint: &dialect.endpoint, port: connection.port, peer };
                    let mut link = Link::new(connection, &dialect, self.side, last_id, self.scale);
                    link.serve_mock(self.reports_sent);
                    let may_be_forged =
                        dialect.is_udp() && self.side == Side::Server && !peer.ip().is_loopback();
                    link.allowance = may_be_forged.then(|| allowance.clone());
                    link.add_rules(&self.rules, &Captures::new());
                    tasks.spawn(serve(shared.clone(), last_id, link, shared.open(last_id, opening)));
                }
                Err(error) => {
                    (shared.observer)(Observation::NoConnection(&error));
                    shared.feed(Input::ConnectFailed, Duration::ZERO);
                    sleep(ACCEPT_BACKOFF).await;
                }
            }
        };
        drop(doors);
        if stop == Stop::Exited {
            // Lets the last replies out; whatever is slower is dropped with the tasks.
            shared.state().mailboxes.clear();
            let _ = timeout(EXIT_LINGER, tasks.join_all()).await;
        }
        stop
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn unless_hung(&self) {
        if self.state().hung {
            pending().await
        }
    }

    async fn sleep_until(&self, deadline: Option<Duration>) -> Duration {
        let Some(deadline) = deadline else { return pending().await };
        sleep_until(self.started + self.scale.to_real(deadline)).await;
        deadline
    }

    fn open(&self, id: ConnectionId, opening: Opening<'_>) -> mpsc::UnboundedReceiver<Order> {
        let (mailbox, orders) = mpsc::unbounded_channel();
        self.state().mailboxes.insert(id, mailbox);
        (self.observer)(Observation::Opened(id));
        self.feed(Input::Opened(id, opening), Duration::ZERO);
        orders
    }

    fn command(&self, command: Value) {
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
    fn feed(&self, input: Input<'_>, not_before: Duration) {
        self.feed_locked(&mut self.state(), input, not_before);
    }

    /// Adds the orders for the message's own connection to `orders`.
    fn ask(&self, id: ConnectionId, message: &Message, orders: &mut VecDeque<Order>) {
        let mut state = self.state();
        state.asker = Some((id, std::mem::take(orders)));
        self.feed_locked(&mut state, Input::Message(id, message), Duration::ZERO);
        *orders = state.asker.take().unwrap_or_default().1;
    }

    fn feed_locked(&self, state: &mut State, input: Input<'_>, not_before: Duration) {
        let now = self.scale.to_protocol(self.started.elapsed()).max(not_before);
        self.step(state, input, now);
        let sooner =
            state.machine.deadline().is_some_and(|deadline| state.armed.is_none_or(|armed| deadline < armed));
        if sooner || state.stop.is_some() {
            self.changed.notify_one();
        }
    }

    fn step(&self, state: &mut State, input: Input<'_>, now: Duration) {
        let mut actions = Vec::new();
        state.machine.handle(input, now, &mut actions);
        for action in actions {
            self.perform(state, action, now);
        }
    }

    fn perform(&self, state: &mut State, action: Action, now: Duration) {
        // An order for a connection that has just ended is rightly lost.
        let mut post = |id, order| match &mut state.asker {
            Some((asker, orders)) if *asker == id => {
                orders.push_back(order);
                true
            }
            _ => state.mailboxes.get(&id).is_some_and(|mailbox| mailbox.send(order).is_ok()),
        };
        match action {
            Action::Send(id, message) => _ = post(id, Order::Send(message)),
            Action::SendPrepared(id, message) => _ = post(id, Order::SendPrepared(message)),
            Action::Trust(id) => _ = post(id, Order::Trust),
            Action::Listen(port) => {
                let port = state.side_doors.listen(port).ok();
                self.step(state, Input::Listening(port), now);
            }
            Action::Unlisten(port) => state.side_doors.unlisten(port),
            Action::ConnectTo(port) => state.side_doors.dial(port),
            Action::Close(id, reason) => {
                if post(id, Order::Close) {
                    (self.observer)(Observation::Closing(id, reason));
                }
            }
            Action::Complain { connection, requirement, detail } => {
                let finding = Finding::unplaced(requirement, "", detail);
                (self.observer)(Observation::Complaint(connection, finding));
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
        if self.state().mailboxes.remove(&id).is_some() {
            self.feed(Input::Closed(id), Duration::ZERO);
        }
    }

    fn dispatch(&self, id: ConnectionId, event: &Event, link: &Link, orders: &mut VecDeque<Order>) {
        // Our close of a connection that the peer has closed is no news.
        if !matches!(event, Event::Closed(Ending::WeClosed)) || self.state().mailboxes.contains_key(&id) {
            (self.observer)(Observation::Event(id, event));
        }
        match event {
            Event::Received { passed_on, .. } => {
                passed_on.iter().for_each(|message| self.ask(id, message, orders));
            }
            Event::Junk { bytes, passed_on: true } => self.feed(Input::Junk(id, bytes), Duration::ZERO),
            Event::Stalled(_) => self.feed(Input::Stalled(id), Duration::ZERO),
            Event::Closed(ending) => {
                if *ending != Ending::WeClosed && !link.unread().is_empty() {
                    (self.observer)(Observation::Complaint(id, link.unfinished()));
                }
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
