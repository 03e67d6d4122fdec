//! Where a mock's connections come from: the doors that it starts with, and the UDP ports that it opens later.

use std::collections::HashMap;
use std::future::pending;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::Dialect;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::{Address, Connection, Listener};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) type Arrival = (Arc<Dialect>, io::Result<Connection>);

pub enum Door {
    Listen(Listener),
    Dial(Address),
    /// Someone else accepts them there.
    Relay(Address, mpsc::Receiver<Connection>),
}

pub(super) async fn open_any(doors: &mut [(Arc<Dialect>, Door)]) -> Arrival {
    let opening =
        doors.iter_mut().map(|(dialect, door)| Box::pin(async move { (dialect.clone(), door.open().await) }));
    futures_util::future::select_all(opening).await.0
}

impl Door {
    pub fn address(&self) -> &Address {
        match self {
            Self::Listen(listener) => listener.address(),
            Self::Dial(address) | Self::Relay(address, _) => address,
        }
    }

    async fn open(&mut self) -> io::Result<Connection> {
        match self {
            Self::Listen(listener) => listener.accept().await,
            Self::Dial(_) => pending().await,
            Self::Relay(_, connections) => match connections.recv().await {
                Some(connection) => Ok(connection),
                None => pending().await,
            },
        }
    }
}

async fn dial(address: &Address) -> io::Result<Connection> {
    let connected = timeout(CONNECT_TIMEOUT, address.connect()).await.unwrap_or_else(|late| Err(late.into()));
    connected.map_err(|error| io::Error::new(error.kind(), format!("cannot connect to {address}: {error}")))
}

/// Tasks that dial the first door, or use UDP ports on its host. A dial that was dropped halfway would show the
/// peer a connection that closes at once.
pub(super) struct SideDoors {
    dialect: Arc<Dialect>,
    home: Address,
    arrivals: mpsc::Sender<Arrival>,
    tasks: HashMap<u16, AbortOnDropHandle<()>>,
    /// Until its arrival is taken.
    dialing_home: Option<AbortOnDropHandle<()>>,
}

impl SideDoors {
    pub fn new(dialect: &Arc<Dialect>, home: &Address, arrivals: mpsc::Sender<Arrival>) -> Self {
        Self {
            dialect: dialect.clone(),
            home: home.clone(),
            arrivals,
            tasks: HashMap::new(),
            dialing_home: None,
        }
    }

    fn udp(&self) -> Arc<Dialect> {
        self.dialect.at("udp").expect("only a protocol with UDP opens such a port")
    }

    pub fn listen(&mut self, port: u16) -> io::Result<u16> {
        let mut listener =
            Listener::bind_now(&self.home.beside("udp", if self.home.is_any_port { 0 } else { port }))?;
        let (dialect, arrivals, port) = (self.udp(), self.arrivals.clone(), listener.address().remote.port);
        let task =
            async move { while arrivals.send((dialect.clone(), listener.accept().await)).await.is_ok() {} };
        self.tasks.insert(port, AbortOnDropHandle::new(tokio::spawn(task)));
        Ok(port)
    }

    pub fn unlisten(&mut self, port: u16) {
        self.tasks.remove(&port);
    }

    pub fn close_all(&mut self) {
        self.tasks.clear();
        self.dialing_home = None;
    }

    pub fn dial(&mut self, port: u16) {
        self.tasks.insert(port, self.spawn_dial(self.udp(), self.home.beside("udp", port)));
    }

    pub fn dial_home(&mut self) {
        if self.dialing_home.is_none() {
            self.dialing_home = Some(self.spawn_dial(self.dialect.clone(), self.home.clone()));
        }
    }

    pub fn note_arrival(&mut self, (dialect, _): &Arrival) {
        self.dialing_home.take_if(|_| dialect.endpoint == self.dialect.endpoint);
    }

    fn spawn_dial(&self, dialect: Arc<Dialect>, address: Address) -> AbortOnDropHandle<()> {
        let arrivals = self.arrivals.clone();
        AbortOnDropHandle::new(tokio::spawn(async move {
            _ = arrivals.send((dialect, dial(&address).await)).await
        }))
    }
}
