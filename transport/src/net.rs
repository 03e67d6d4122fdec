//! Streams over TCP, or in memory so that a run can use a simulated clock.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use netconform_protocols::Origin;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, DuplexStream};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio_util::either::Either;

use crate::Trust;

/// How much an in-memory stream holds before its writer blocks, like a socket's buffers.
const MEMORY_BUFFER: usize = 256 << 10;

#[derive(Clone, Debug)]
pub enum Address {
    Tcp(Remote),
    Memory { bound_to: IpAddr, backlog: mpsc::UnboundedSender<DuplexStream> },
}

/// A place on the network, as a user names it.
#[derive(Clone, Debug, Default)]
pub struct Remote {
    /// An IPv6 address is in brackets.
    pub host: String,
    pub port: u16,
    /// For HTTP: empty, or a path without a closing slash.
    pub base_path: String,
    pub tls: Option<Trust>,
}

impl Remote {
    pub fn host_and_port(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    async fn connect(&self) -> io::Result<Connection> {
        let secure = self.tls.is_some();
        let authority =
            if self.port == if secure { 443 } else { 80 } { self.host.clone() } else { self.host_and_port() };
        let socket = undelayed(TcpStream::connect(self.host_and_port()).await?);
        let stream = match &self.tls {
            Some(trust) => {
                Either::Right(Box::new(trust.secure(&self.host, socket).await?) as Box<dyn Layered>)
            }
            None => Either::Left(socket),
        };
        Ok(Connection {
            stream,
            received: Vec::new(),
            origin: Origin { authority, base_path: self.base_path.clone(), secure },
        })
    }
}

impl From<SocketAddr> for Remote {
    fn from(address: SocketAddr) -> Self {
        let host = if address.is_ipv6() { format!("[{}]", address.ip()) } else { address.ip().to_string() };
        Self { host, port: address.port(), ..Self::default() }
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}{}",
            if self.tls.is_some() { "https://" } else { "" },
            self.host_and_port(),
            self.base_path
        )
    }
}

/// Any stream but a bare socket.
pub(crate) trait Layered: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Layered for T {}

fn undelayed(socket: TcpStream) -> TcpStream {
    // Nagle's algorithm would move write boundaries. This fails only on a connection that is already dead,
    // which the first read reports.
    let _ = socket.set_nodelay(true);
    socket
}

pub enum Listener {
    Tcp(TcpListener),
    Memory(Address, mpsc::UnboundedReceiver<DuplexStream>),
}

/// An open stream, with any bytes already read from it.
pub struct Connection {
    pub(crate) stream: Either<TcpStream, Box<dyn Layered>>,
    pub received: Vec<u8>,
    pub origin: Origin,
}

impl Connection {
    fn accepted(socket: TcpStream) -> Self {
        Self { stream: Either::Left(undelayed(socket)), received: Vec::new(), origin: Origin::default() }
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
        Self { stream: Either::Right(Box::new(stream)), received: Vec::new(), origin: Origin::default() }
    }
}

impl Address {
    pub async fn connect(&self) -> io::Result<Connection> {
        match self {
            Self::Tcp(remote) => remote.connect().await,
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
            Self::Tcp(remote) => remote.host_and_port(),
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
            Self::Tcp(remote) => remote.fmt(f),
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
            Self::Tcp(_) => Ok(Address::Tcp(self.socket_address()?.into())),
            Self::Memory(address, _) => Ok(address.clone()),
        }
    }

    pub async fn accept(&mut self) -> io::Result<Connection> {
        match self {
            Self::Tcp(listener) => listener.accept().await.map(|(stream, _)| Connection::accepted(stream)),
            Self::Memory(_, accepted) => {
                accepted.recv().await.map(Connection::memory).ok_or(ErrorKind::BrokenPipe.into())
            }
        }
    }
}
