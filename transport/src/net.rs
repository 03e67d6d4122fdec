//! Streams over TCP, or in memory so that a run can use a simulated clock.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio_util::either::Either;

/// How much an in-memory stream holds before its writer blocks, like a socket's buffers.
const MEMORY_BUFFER: usize = 256 << 10;

#[derive(Clone, Debug)]
pub enum Address {
    /// `HOST:PORT`.
    Tcp(String),
    Memory {
        bound_to: IpAddr,
        backlog: mpsc::UnboundedSender<DuplexStream>,
    },
}

pub enum Listener {
    Tcp(TcpListener),
    Memory(Address, mpsc::UnboundedReceiver<DuplexStream>),
}

/// An open stream, with any bytes already read from it.
pub struct Connection {
    pub(crate) stream: Either<TcpStream, DuplexStream>,
    pub received: Vec<u8>,
}

impl Connection {
    fn tcp(stream: TcpStream) -> Self {
        // Nagle's algorithm would move write boundaries. This fails only on a connection that is already
        // dead, which the first read reports.
        let _ = stream.set_nodelay(true);
        Self { stream: Either::Left(stream), received: Vec::new() }
    }

    /// Closes, and waits up to `patience` for the peer to do so too.
    pub async fn part(mut self, patience: Duration) {
        let parting = async {
            self.stream.shutdown().await?;
            tokio::io::copy(&mut self.stream, &mut tokio::io::sink()).await
        };
        // However that ends, the connection is over.
        let _ = tokio::time::timeout(patience, parting).await;
    }

    fn memory(stream: DuplexStream) -> Self {
        Self { stream: Either::Right(stream), received: Vec::new() }
    }
}

impl Address {
    pub async fn connect(&self) -> io::Result<Connection> {
        match self {
            Self::Tcp(address) => TcpStream::connect(address).await.map(Connection::tcp),
            Self::Memory { backlog, .. } => {
                let (ours, theirs) = tokio::io::duplex(MEMORY_BUFFER);
                backlog.send(theirs).map_err(|_| ErrorKind::ConnectionRefused)?;
                Ok(Connection::memory(ours))
            }
        }
    }

    /// Whether the listener here can be reached only from its own machine. An error means that there is no telling.
    pub async fn is_loopback_only(&self, patience: Duration) -> io::Result<bool> {
        let address = match self {
            Self::Tcp(address) => address,
            Self::Memory { bound_to, .. } => return Ok(bound_to.is_loopback()),
        };
        let resolved: Vec<_> = tokio::net::lookup_host(address).await?.collect();
        if resolved.iter().any(|address| !address.ip().is_loopback()) {
            return Ok(false);
        }
        let Some(local) = resolved.iter().find(|address| address.ip() == Ipv4Addr::LOCALHOST) else {
            return Err(io::Error::other("it needs a subject on 127.0.0.1"));
        };
        // A listener on every interface also answers on a second loopback address, so no packet leaves the machine.
        let second = IpAddr::from([127, 0, 0, 2]);
        TcpListener::bind((second, 0))
            .await
            .map_err(|_| io::Error::other("this machine has no address 127.0.0.2"))?;
        match tokio::time::timeout(patience, TcpStream::connect((second, local.port()))).await? {
            Ok(_) => Ok(false),
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => Ok(true),
            Err(error) => Err(error),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(address) => f.write_str(address),
            Self::Memory { .. } => f.write_str("the built-in mock"),
        }
    }
}

impl Listener {
    pub async fn bind(address: &str) -> io::Result<Self> {
        TcpListener::bind(address).await.map(Self::Tcp)
    }

    pub fn in_memory(bound_to: IpAddr) -> Self {
        let (backlog, accepted) = mpsc::unbounded_channel();
        Self::Memory(Address::Memory { bound_to, backlog }, accepted)
    }

    pub fn socket_address(&self) -> io::Result<SocketAddr> {
        match self {
            Self::Tcp(listener) => listener.local_addr(),
            Self::Memory(..) => Err(ErrorKind::Unsupported.into()),
        }
    }

    pub fn address(&self) -> io::Result<Address> {
        match self {
            Self::Tcp(_) => Ok(Address::Tcp(self.socket_address()?.to_string())),
            Self::Memory(address, _) => Ok(address.clone()),
        }
    }

    pub async fn accept(&mut self) -> io::Result<Connection> {
        match self {
            Self::Tcp(listener) => listener.accept().await.map(|(stream, _)| Connection::tcp(stream)),
            Self::Memory(_, accepted) => {
                accepted.recv().await.map(Connection::memory).ok_or(ErrorKind::BrokenPipe.into())
            }
        }
    }
}
