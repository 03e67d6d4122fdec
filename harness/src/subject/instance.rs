//! One running copy of the subject.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use netconform_transport::{Address, Connection, Event, Listener, Stop};
use serde_json::Value;
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout_at};

use super::Exit;
use super::adapter::Adapter;
use super::process::Process;
use crate::conversation::{PARTING, spoken};

const POLL: Duration = Duration::from_millis(5);

pub(crate) struct Instance {
    endpoints: Endpoints,
    life: Life,
    adapter: Option<Adapter>,
    /// How long one attempt to connect may take.
    connect_timeout: Duration,
    /// A connection to the first endpoint that is open and has not been spoken on.
    kept: RefCell<Option<Connection>>,
    /// Whether any case has run against it.
    pub used: Cell<bool>,
    /// How many of their requests it may count towards a ban.
    pub strikes: Cell<u64>,
    /// Whether it has ever sent anything, which on UDP is the only sign that it is up.
    pub heard: Cell<bool>,
    pub launched: Instant,
    /// It is about to be thrown away, so nothing is cleaned up on it.
    pub is_disposable: Cell<bool>,
}

pub(super) type Endpoints = Vec<(String, Endpoint)>;

#[derive(Clone)]
pub(super) enum Endpoint {
    Dial(Address),
    Accept(Address, Rc<Mutex<Listener>>),
}

pub(super) enum Life {
    Unknown,
    Process(Process),
    Mock(JoinHandle<()>, Arc<OnceLock<Stop>>),
}

impl Instance {
    pub(super) fn new(
        endpoints: Endpoints,
        life: Life,
        adapter: Option<Adapter>,
        connect_timeout: Duration,
    ) -> Self {
        Self {
            endpoints,
            life,
            adapter,
            connect_timeout,
            kept: RefCell::new(None),
            used: Cell::new(false),
            strikes: Cell::new(0),
            heard: Cell::new(false),
            launched: Instant::now(),
            is_disposable: Cell::new(false),
        }
    }

    pub fn first_endpoint(&self) -> &str {
        &self.endpoints[0].0
    }

    fn endpoint(&self, name: &str) -> &Endpoint {
        &self
            .endpoints
            .iter()
            .find(|(known, _)| known == name)
            .expect("a case runs only if its endpoints are given")
            .1
    }

    pub fn address(&self, endpoint: &str) -> &Address {
        let (Endpoint::Dial(address) | Endpoint::Accept(address, _)) = self.endpoint(endpoint);
        address
    }

    /// Whether it is a client that connects only when an operation asks it to.
    pub fn takes_operations(&self) -> bool {
        self.adapter.is_some()
    }

    /// Says whether the operation was handed over.
    pub fn call(&self, operation: Value) -> bool {
        self.adapter.as_ref().is_some_and(|adapter| adapter.operations.try_send(operation).is_ok())
    }

    pub fn take_results(&self) -> Option<mpsc::Receiver<Event>> {
        self.adapter.as_ref()?.results.take()
    }

    pub fn keep(&self, connection: Connection) {
        self.kept.replace(Some(connection));
    }

    pub fn take_kept(&self, endpoint: &str) -> Option<Connection> {
        self.kept.borrow_mut().take_if(|_| endpoint == self.first_endpoint())
    }

    pub async fn discard_kept(&self) {
        if let Some(connection) = self.kept.take() {
            connection.part(PARTING).await;
        }
    }

    /// Makes or accepts a connection. It tries until `deadline`, and at least once, unless the subject exits.
    pub async fn open(&self, endpoint: &str, deadline: Instant) -> Result<Connection, String> {
        self.reach(self.endpoint(endpoint), deadline).await
    }

    /// As `open`, on a port that the subject has named. The host stays the one that the user gave.
    pub async fn open_port(
        &self,
        endpoint: &str,
        port: u16,
        deadline: Instant,
    ) -> Result<Connection, String> {
        self.reach(&Endpoint::Dial(self.address(self.first_endpoint()).beside(endpoint, port)), deadline)
            .await
    }

    async fn reach(&self, endpoint: &Endpoint, deadline: Instant) -> Result<Connection, String> {
        let patience = deadline.saturating_duration_since(Instant::now()) + Duration::from_micros(500);
        let attempts = async {
            match endpoint {
                Endpoint::Accept(_, listener) => {
                    match timeout_at(deadline, async { listener.lock().await.accept().await }).await {
                        Ok(accepted) => {
                            accepted.map_err(|error| format!("cannot accept a connection: {error}"))
                        }
                        Err(_) => Err(format!("no client connected within {}", spoken(patience))),
                    }
                }
                Endpoint::Dial(address) => loop {
                    let attempt = timeout_at(Instant::now() + self.connect_timeout, address.connect()).await;
                    match attempt.unwrap_or_else(|_| Err(std::io::ErrorKind::TimedOut.into())) {
                        Ok(connection) => break Ok(connection),
                        // A certificate that is refused once will be refused again.
                        Err(error)
                            if Instant::now() >= deadline
                                || error.kind() == std::io::ErrorKind::InvalidData =>
                        {
                            break Err(format!("cannot connect to {address}: {error}"));
                        }
                        Err(_) => sleep(POLL).await,
                    }
                },
            }
        };
        let exit = async {
            // The sleep comes first, so that a connection made just before the exit is still taken.
            loop {
                sleep(POLL).await;
                if let Some(exit) = self.exit() {
                    break exit;
                }
            }
        };
        tokio::select! {
            biased;
            opened = attempts => opened,
            exit = exit, if self.is_watched() => Err(format!("the subject {}", exit.description)),
        }
    }

    /// Whether its exit can be seen.
    pub fn is_watched(&self) -> bool {
        !matches!(self.life, Life::Unknown)
    }

    pub fn exit(&self) -> Option<Exit> {
        match &self.life {
            Life::Unknown => None,
            Life::Process(process) => process.exit(),
            Life::Mock(task, stop) => task.is_finished().then(|| match stop.get() {
                Some(Stop::Exited) => Exit { code: Some(0), description: "exited".into() },
                Some(Stop::Crashed) | None => Exit { code: None, description: "crashed".into() },
            }),
        }
    }

    pub async fn exit_by(&self, deadline: Instant) -> Option<Exit> {
        while self.is_watched() && self.exit().is_none() && Instant::now() < deadline {
            sleep(POLL).await;
        }
        self.exit()
    }

    pub async fn last_output(&self) -> Vec<String> {
        match &self.life {
            Life::Process(process) => process.last_output().await,
            Life::Unknown | Life::Mock(..) => Vec::new(),
        }
    }

    pub async fn stop(self) {
        match self.life {
            Life::Unknown => {}
            Life::Process(process) => process.stop().await,
            Life::Mock(task, _) => task.abort(),
        }
    }
}
