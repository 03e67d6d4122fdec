//! Runs any mock's state machine on real or simulated connections.

use std::collections::HashMap;
use std::future::{pending, poll_fn};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use netconform_protocols::{Captures, Dialect, Finding, Side};
use netconform_syntax::Error;
use serde_json::Value;
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{
    Action, Address, Connection, ConnectionId, Ending, Event, Finish, Input, Link, Listener, Machine, Rule,
    TimeScale,
};

const MAX_CONNECTIONS: usize = 10_000;
/// How long a peer may take to read what precedes a close.
const LINGER: Duration = Duration::from_secs(60);
const EXIT_LINGER: Duration = Duration::from_secs(1);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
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

/// Where a mock's connections come from.
pub enum Door {
    Listen(Listener),
    Dial(Address),
    /// Someone else accepts them.
    Relay(mpsc::Receiver<Connection>),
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
    mailboxes: HashMap<ConnectionId, mpsc::UnboundedSender<Order>>,
    /// The deadline that the main loop sleeps toward.
    armed: Option<Duration>,
    wants_connection: bool,
    hung: bool,
    stop: Option<Stop>,
}

enum Order {
    Send(Value),
    Close,
}

impl Mock {
    /// Serves a door for each endpoint until the mock stops. Dropping the future ends every connection.
    pub async fn run(
        self,
        mut doors: Vec<(Arc<Dialect>, Door)>,
        mut commands: mpsc::Receiver<Value>,
        observer: Observer,
    ) -> Stop {
        let state = State {
            machine: self.machine,
            mailboxes: HashMap::new(),
            armed: None,
            wants_connection: false,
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
        let mut last_id = 0;
        let stop = loop {
            shared.unless_hung().await;
            let (deadline, wants_connection) = {
                let mut state = shared.state();
                if let Some(stop) = state.stop {
                    break stop;
                }
                state.armed = state.machine.deadline();
                (state.armed, state.wants_connection)
            };
            tokio::select! {
                biased;
                () = shared.changed.notified() => {}
                Some(command) = commands.recv() => shared.command(command),
                due = shared.sleep_until(deadline) => shared.feed(Input::Timer, due),
                Some(_) = tasks.join_next() => {}
                (dialect, opened) = open_any(&mut doors, wants_connection) => {
                    shared.state().wants_connection = false;
                    match opened {
                        Ok(_) if tasks.len() >= MAX_CONNECTIONS => {
                            let error = io::Error::other(format!("refused a peer: {MAX_CONNECTIONS} are connected"));
                            (shared.observer)(Observation::NoConnection(&error));
                        }
                        Ok(connection) => {
                            last_id += 1;
                            let mut link = Link::new(connection, &dialect, self.side, last_id, self.scale);
                            link.serve_mock(self.reports_sent);
                            link.add_rules(&self.rules, &Captures::new());
                            tasks.spawn(serve(shared.clone(), last_id, link, shared.open(last_id, &dialect.endpoint)));
                        }
                        Err(error) => {
                            (shared.observer)(Observation::NoConnection(&error));
                            shared.feed(Input::ConnectFailed, Duration::ZERO);
                            sleep(ACCEPT_BACKOFF).await;
                        }
                    }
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

async fn open_any(
    doors: &mut [(Arc<Dialect>, Door)],
    wants_connection: bool,
) -> (Arc<Dialect>, io::Result<Connection>) {
    let opening = doors
        .iter_mut()
        .map(|(dialect, door)| Box::pin(async move { (dialect.clone(), door.open(wants_connection).await) }));
    futures_util::future::select_all(opening).await.0
}

impl Door {
    async fn open(&mut self, wants_connection: bool) -> io::Result<Connection> {
        match self {
            Self::Listen(listener) => listener.accept().await,
            Self::Dial(address) if wants_connection => {
                let connected =
                    timeout(CONNECT_TIMEOUT, address.connect()).await.unwrap_or_else(|late| Err(late.into()));
                connected.map_err(|error| {
                    io::Error::new(error.kind(), format!("cannot connect to {address}: {error}"))
                })
            }
            Self::Dial(_) => pending().await,
            Self::Relay(connections) => match connections.recv().await {
                Some(connection) => Ok(connection),
                None => pending().await,
            },
        }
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

    fn open(&self, id: ConnectionId, endpoint: &str) -> mpsc::UnboundedReceiver<Order> {
        let (mailbox, orders) = mpsc::unbounded_channel();
        self.state().mailboxes.insert(id, mailbox);
        (self.observer)(Observation::Opened(id));
        self.feed(Input::Opened(id, endpoint), Duration::ZERO);
        orders
    }

    fn command(&self, command: Value) {
        let is_unknown = |op: &Value| self.state().machine.operations().iter().all(|known| op != known);
        match command.get("op").is_some_and(is_unknown) {
            true => (self.observer)(Observation::Answer(&serde_json::json!({"unsupported": true}))),
            false => self.feed(Input::Command(command), Duration::ZERO),
        }
    }

    /// `not_before` covers for rounding in the time scale, which could leave a due timer a little short.
    fn feed(&self, input: Input<'_>, not_before: Duration) {
        let now = self.scale.to_protocol(self.started.elapsed()).max(not_before);
        let mut state = self.state();
        let mut actions = Vec::new();
        state.machine.handle(input, now, &mut actions);
        for action in actions {
            self.perform(&mut state, action);
        }
        let sooner =
            state.machine.deadline().is_some_and(|deadline| state.armed.is_none_or(|armed| deadline < armed));
        if sooner || state.stop.is_some() {
            self.changed.notify_one();
        }
    }

    fn perform(&self, state: &mut State, action: Action) {
        // An order for a connection that has just ended is rightly lost.
        let post = |id, order| state.mailboxes.get(&id).is_some_and(|mailbox| mailbox.send(order).is_ok());
        match action {
            Action::Send(id, message) => _ = post(id, Order::Send(message)),
            Action::Close(id, reason) => {
                if post(id, Order::Close) {
                    (self.observer)(Observation::Closing(id, reason));
                }
            }
            Action::Complain { connection, requirement, detail } => {
                let finding = Finding::unplaced(requirement, "", detail);
                (self.observer)(Observation::Complaint(connection, finding));
            }
            Action::Answer(answer) => (self.observer)(Observation::Answer(&answer)),
            Action::Connect => {
                state.wants_connection = true;
                self.changed.notify_one();
            }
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

    fn dispatch(&self, id: ConnectionId, event: &Event, link: &Link) {
        // Our close of a connection that the peer has closed is no news.
        if !matches!(event, Event::Closed(Ending::WeClosed)) || self.state().mailboxes.contains_key(&id) {
            (self.observer)(Observation::Event(id, event));
        }
        match event {
            Event::Received { passed_on, .. } => {
                passed_on.iter().for_each(|message| self.feed(Input::Message(id, message), Duration::ZERO));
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
            Event::Sent(_) | Event::Junk { .. } | Event::Fault(_) => {}
        }
    }
}

/// Carries one connection until it is closed. A mailbox that is dropped asks for that too.
async fn serve(
    shared: Arc<Shared>,
    id: ConnectionId,
    mut link: Link,
    mut orders: mpsc::UnboundedReceiver<Order>,
) {
    let mut give_up_at = None;
    while link.is_open() {
        // Orders come first, so that replies keep the order of their requests.
        let order = match orders.try_recv() {
            Ok(order) => Some(order),
            Err(_) => tokio::select! {
                biased;
                order = orders.recv(), if give_up_at.is_none() => order,
                event = poll_fn(|cx| link.poll_event(cx, true)) => {
                    shared.unless_hung().await;
                    shared.dispatch(id, &event, &link);
                    continue;
                }
                () = async { sleep_until(give_up_at.unwrap_or(shared.started)).await }, if give_up_at.is_some() => break,
            },
        };
        shared.unless_hung().await;
        match order {
            Some(Order::Send(message)) => {
                if let Err(error) = link.send(&message) {
                    shared.dispatch(
                        id,
                        &Event::Fault(Error::new(format!("cannot send a message: {error}"))),
                        &link,
                    );
                }
            }
            Some(Order::Close) | None => {
                link.finish(Finish::Close);
                give_up_at = Some(Instant::now() + LINGER);
            }
        }
    }
    shared.close(id);
}
