//! Runs any mock's state machine on real or simulated connections.

mod control;
mod door;
mod serve;
mod shared;

use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Finding, Side};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::link::Allowance;
use crate::{Address, Connection, ConnectionId, Event, Input, Link, Machine, Rule, RuleSet, TimeScale};
pub use control::{Control, Peer};
pub use door::Door;
use door::{Arrival, SideDoors, open_any};
use serve::serve;
use shared::Shared;

pub(crate) const MAX_CONNECTIONS: usize = 16_384;
const EXIT_LINGER: Duration = Duration::from_secs(1);
/// So that a client does not dial in a tight loop.
const DIAL_BACKOFF: Duration = Duration::from_millis(50);

pub struct Mock {
    pub dialect: Arc<Dialect>,
    pub side: Side,
    pub machine: Box<dyn Machine>,
    pub rules: Vec<Arc<Rule>>,
    pub scale: TimeScale,
    /// Whether the observer is shown what the mock itself sends, which costs decoding it again.
    pub reports_sent: bool,
    /// Whether it is shown at least the bytes.
    pub reports_bytes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// The protocol told it to.
    Exited,
    /// A rule told it to, or it cannot go on.
    Crashed,
}

pub enum Observation<'a> {
    Opened(ConnectionId, &'a Peer),
    Event(ConnectionId, &'a Event),
    Closing(ConnectionId, &'a str),
    Complaint(ConnectionId, &'a Finding),
    /// A rule or a user has acted on it, for the first time.
    Disturbed(ConnectionId),
    /// A complaint for which such an act, or a quickened clock, may be to blame.
    Doubt(ConnectionId, &'a Finding),
    NoConnection(&'a io::Error),
    Answer(&'a Value),
}

pub type Observer = Box<dyn Fn(Observation<'_>) + Send + Sync>;

/// A mock that is ready to serve.
pub struct Session {
    shared: Arc<Shared>,
    arrivals: mpsc::Receiver<Arrival>,
    side: Side,
    scale: TimeScale,
    reports: (bool, bool),
    allowance: Allowance,
    last_id: ConnectionId,
}

impl Mock {
    /// Serves a door for each endpoint until the mock stops. Dropping the future ends every connection.
    pub async fn run(
        self,
        mut doors: Vec<(Arc<Dialect>, Door)>,
        mut commands: mpsc::Receiver<Value>,
        observer: Observer,
    ) -> Stop {
        let (dialect, home) = &doors[0];
        let session = self.session(dialect, home.address(), observer);
        session.serve(&mut doors, &mut commands, pending()).await.expect("nothing halts it")
    }

    /// `dialect` and `home` are those of the first door.
    pub fn session(self, dialect: &Arc<Dialect>, home: &Address, observer: Observer) -> Session {
        let (side_arrivals, arrivals) = mpsc::channel(1);
        let (rules, side_doors) = (RuleSet::new(self.rules, 0), SideDoors::new(dialect, home, side_arrivals));
        Session {
            shared: Arc::new(Shared::new(self.machine, rules, side_doors, observer, self.scale)),
            arrivals,
            side: self.side,
            scale: self.scale,
            reports: (self.reports_sent, self.reports_bytes),
            allowance: Allowance::default(),
            last_id: 0,
        }
    }
}

impl Session {
    pub fn control(&self) -> Control {
        Control(self.shared.clone())
    }

    /// As `Mock::run`, or until `halt`, which leaves the doors open.
    pub async fn serve(
        mut self,
        doors: &mut Vec<(Arc<Dialect>, Door)>,
        commands: &mut mpsc::Receiver<Value>,
        halt: impl Future<Output = ()>,
    ) -> Option<Stop> {
        let mut tasks = JoinSet::new();
        let stop = tokio::select! {
            biased;
            () = halt => None,
            stop = self.attend(doors, commands, &mut tasks) => Some(stop),
        };
        stop.inspect(|_| doors.clear());
        self.shared.close_all();
        if stop == Some(Stop::Exited) {
            // Lets the last replies out.
            let _ = timeout(EXIT_LINGER, async { while tasks.join_next().await.is_some() {} }).await;
        }
        tasks.shutdown().await;
        stop
    }

    async fn attend(
        &mut self,
        doors: &mut [(Arc<Dialect>, Door)],
        commands: &mut mpsc::Receiver<Value>,
        tasks: &mut JoinSet<()>,
    ) -> Stop {
        let shared = self.shared.clone();
        loop {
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
                Some(arrival) = self.arrivals.recv() => {
                    shared.state().side_doors.note_arrival(&arrival);
                    arrival
                }
                arrival = open_any(doors) => arrival,
            };
            match opened {
                Ok(_) if tasks.len() >= MAX_CONNECTIONS => {
                    let error = io::Error::other(format!("refused a peer: {MAX_CONNECTIONS} are connected"));
                    (shared.observer)(Observation::NoConnection(&error));
                }
                Ok(connection) => _ = tasks.spawn(self.admit(connection, dialect)),
                Err(error) => {
                    (shared.observer)(Observation::NoConnection(&error));
                    if self.side == Side::Client {
                        shared.feed(Input::ConnectFailed, Duration::ZERO);
                        tokio::time::sleep(DIAL_BACKOFF).await;
                    }
                }
            }
        }
    }

    fn admit(&mut self, connection: Connection, dialect: Arc<Dialect>) -> impl Future<Output = ()> + use<> {
        self.last_id += 1;
        let (reconfigured, rules) = {
            let state = self.shared.state();
            (state.reconfigured.clone(), state.rules.clone())
        };
        let dialect = reconfigured.and_then(|new| new.at(&dialect.endpoint).ok()).unwrap_or(dialect);
        let address = SocketAddr::new(connection.peer.ip().to_canonical(), connection.peer.port());
        let peer = Peer { dialect, address, port: connection.port };
        let mut link = Box::new(Link::new(connection, &peer.dialect, self.side, self.last_id, self.scale));
        link.serve_mock(self.reports.0, self.reports.1);
        let may_be_forged = peer.dialect.is_udp() && self.side == Side::Server && !address.ip().is_loopback();
        link.allowance = may_be_forged.then(|| self.allowance.clone());
        link.add_rule_set(rules, &Default::default());
        serve(self.shared.clone(), self.last_id, link, self.shared.open(self.last_id, peer))
    }
}
