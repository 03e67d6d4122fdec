//! One running copy of the subject.

use std::cell::{Cell, OnceCell, RefCell};
use std::process::Command;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use netconform_protocols::Side;
use netconform_transport::{Address, Connection, Door, Listener, Stop};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout_at};

use super::process::Process;
use super::{Exit, Mocks, Subject};
use crate::conversation::{PARTING, Stage, spoken};

const ANY_LOOPBACK_PORT: &str = "127.0.0.1:0";
const POLL: Duration = Duration::from_millis(5);

/// Starts instances of one subject for one suite.
pub(crate) struct Launcher<'a> {
    pub subject: &'a Subject,
    pub stage: &'a Stage,
    /// A client that is started by hand keeps one address for the whole run.
    standing_listener: OnceCell<Rc<Mutex<Listener>>>,
}

pub(crate) struct Instance {
    endpoint: Endpoint,
    life: Life,
    /// How long one attempt to connect may take.
    connect_timeout: Duration,
    /// A connection that is open and has not been spoken on.
    kept: RefCell<Option<Connection>>,
    /// Whether any case has run against it.
    pub used: Cell<bool>,
}

enum Endpoint {
    Dial(Address),
    Accept(Rc<Mutex<Listener>>),
}

enum Life {
    Unknown,
    Process(Process),
    Mock(JoinHandle<()>, Arc<OnceLock<Stop>>),
}

impl<'a> Launcher<'a> {
    pub fn new(subject: &'a Subject, stage: &'a Stage) -> Self {
        Self { subject, stage, standing_listener: OnceCell::new() }
    }

    pub async fn launch(&self) -> Result<Instance, String> {
        let (endpoint, life) = match self.subject {
            Subject::Target(address) => (Endpoint::Dial(Address::Tcp(address.clone())), Life::Unknown),
            Subject::Listen(address) => {
                let listener = match self.standing_listener.get() {
                    Some(listener) => listener.clone(),
                    None => Rc::new(Mutex::new(listen(address).await?)),
                };
                (Endpoint::Accept(self.standing_listener.get_or_init(|| listener).clone()), Life::Unknown)
            }
            Subject::Spawn { command, address } => self.spawn(command, address.as_deref()).await?,
            Subject::Mock(mocks) => self.mock(&**mocks),
        };
        let connect_timeout = self.stage.dialect.settings.duration("timeout");
        Ok(Instance { endpoint, life, connect_timeout, kept: RefCell::new(None), used: Cell::new(false) })
    }

    async fn spawn(&self, words: &[String], fixed: Option<&str>) -> Result<(Endpoint, Life), String> {
        let (address, endpoint) = match (self.stage.role, fixed) {
            (Side::Server, Some(fixed)) => {
                let address = Address::Tcp(fixed.to_owned());
                // Otherwise the verdict would be on whatever holds the port, not on the command.
                if timeout_at(Instant::now() + Duration::from_secs(1), address.connect())
                    .await
                    .is_ok_and(|open| open.is_ok())
                {
                    return Err(format!(
                        "something already listens on {fixed}; stop it, or leave out --spawn to test it"
                    ));
                }
                (fixed.to_owned(), Endpoint::Dial(address))
            }
            (role, fixed) => {
                let listener = listen(fixed.unwrap_or(ANY_LOOPBACK_PORT)).await?;
                let address = listener.address().map_err(|error| error.to_string())?;
                let text = address.to_string();
                (
                    text,
                    if role == Side::Server {
                        Endpoint::Dial(address)
                    } else {
                        Endpoint::Accept(Rc::new(Mutex::new(listener)))
                    },
                )
            }
        };
        let (host, port) = address.rsplit_once(':').unwrap_or_default();
        let named_port = format!("{{port.{}}}", self.stage.dialect.protocol.endpoints()[0]);
        let mut words = words
            .iter()
            .map(|word| word.replace("{host}", host).replace("{port}", port).replace(&named_port, port));
        let program = words.next().unwrap_or_default();
        let mut command = Command::new(&program);
        command
            .args(words)
            .env("NETCONFORM_HOST", host.trim_matches(['[', ']']))
            .env("NETCONFORM_PORT", port);
        command
            .envs(self.stage.dialect.settings.password().map(|password| ("NETCONFORM_PASSWORD", password)));
        let process =
            Process::spawn(command).map_err(|error| format!("cannot start `{program}`: {error}"))?;
        Ok((endpoint, Life::Process(process)))
    }

    fn mock(&self, mocks: &dyn Mocks) -> (Endpoint, Life) {
        let listener = Listener::in_memory(mocks.host());
        let address = listener.address().expect("a listener in memory has an address");
        let (door, endpoint) = match self.stage.role {
            Side::Server => (Door::Listen(listener), Endpoint::Dial(address)),
            Side::Client => (Door::Dial(address), Endpoint::Accept(Rc::new(Mutex::new(listener)))),
        };
        let mock = mocks.mock(&self.stage.dialect, self.stage.role);
        let stop = Arc::new(OnceLock::new());
        let stopped = stop.clone();
        let task = tokio::spawn(async move {
            let (_, no_commands) = tokio::sync::mpsc::channel(1);
            let _ = stopped.set(mock.run(door, no_commands, Box::new(|_| {})).await);
        });
        (endpoint, Life::Mock(task, stop))
    }
}

async fn listen(address: &str) -> Result<Listener, String> {
    Listener::bind(address).await.map_err(|error| format!("cannot listen on {address}: {error}"))
}

impl Instance {
    pub fn address(&self) -> Option<&Address> {
        if let Endpoint::Dial(address) = &self.endpoint { Some(address) } else { None }
    }

    pub fn keep(&self, connection: Connection) {
        self.kept.replace(Some(connection));
    }

    pub fn take_kept(&self) -> Option<Connection> {
        self.kept.take()
    }

    pub async fn discard_kept(&self) {
        if let Some(connection) = self.take_kept() {
            connection.part(PARTING).await;
        }
    }

    /// Makes or accepts a connection. It tries until `deadline`, and at least once, unless the subject exits.
    pub async fn open(&self, deadline: Instant) -> Result<Connection, String> {
        let patience = deadline.saturating_duration_since(Instant::now()) + Duration::from_micros(500);
        let attempts = async {
            match &self.endpoint {
                Endpoint::Accept(listener) => {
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
                        Err(error) if Instant::now() >= deadline => {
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
