//! Connections over TCP or UDP, or in memory so that a run can use a simulated clock.

mod datagram;
mod listener;
mod places;
mod remote;
mod simulated;

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use netconform_protocols::Origin;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::either::Either;

pub(crate) use datagram::Datagrams;
pub use listener::Listener;
pub use places::{local_place, local_places, places};
pub use remote::Remote;
pub use simulated::Network;

/// Where an endpoint is reached or listened on.
#[derive(Clone)]
pub struct Address {
    pub remote: Remote,
    is_udp: bool,
    /// In place of the real one.
    network: Option<Network>,
    /// Whether the system chose the port, and so should choose those beside it.
    pub(crate) is_any_port: bool,
}

/// Any stream but a bare socket.
pub(crate) trait Layered: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Layered for T {}

pub(crate) enum Carrier {
    Stream(Either<TcpStream, Box<dyn Layered>>),
    Datagrams(Datagrams),
}

impl From<TcpStream> for Carrier {
    fn from(socket: TcpStream) -> Self {
        // Nagle's algorithm would move write boundaries. This fails only on a connection that is already dead,
        // which the first read reports.
        let _ = socket.set_nodelay(true);
        Self::Stream(Either::Left(socket))
    }
}

/// An open stream with any bytes already read from it, or the datagrams of one peer.
pub struct Connection {
    pub(crate) carrier: Carrier,
    pub received: Vec<u8>,
    pub origin: Origin,
    pub(crate) peer: SocketAddr,
    /// The port of the side that listens.
    pub(crate) port: u16,
}

impl Connection {
    fn new(carrier: Carrier, peer: SocketAddr, port: u16) -> Self {
        Self { carrier, received: Vec::new(), origin: Origin::default(), peer, port }
    }

    pub fn peer(&self) -> SocketAddr {
        self.peer
    }

    /// Closes, and waits up to `patience` for the peer to do so too.
    pub async fn part(self, patience: Duration) {
        let Carrier::Stream(mut stream) = self.carrier else { return };
        let parting = async {
            stream.shutdown().await?;
            tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
        };
        // However that ends, the connection is over.
        let _ = tokio::time::timeout(patience, parting).await;
    }
}

impl Address {
    pub fn new(endpoint: &str, remote: Remote) -> Self {
        Self { is_any_port: remote.port == 0, remote, is_udp: endpoint == "udp", network: None }
    }

    /// Any free port of a simulated network.
    pub fn simulated(endpoint: &str, network: &Network) -> Self {
        Self { network: Some(network.clone()), ..Self::new(endpoint, network.at(0).into()) }
    }

    /// Another port of the same host.
    #[must_use]
    pub fn beside(&self, endpoint: &str, port: u16) -> Self {
        let remote = Remote { host: self.remote.host.clone(), port, ..Remote::default() };
        Self { network: self.network.clone(), ..Self::new(endpoint, remote) }
    }

    pub async fn connect(&self) -> io::Result<Connection> {
        let Remote { host, port, tls, .. } = &self.remote;
        if self.is_udp {
            let peer = match &self.network {
                Some(network) => network.at(*port),
                None => self.remote.resolve().await?,
            };
            return Ok(Connection::new(
                Carrier::Datagrams(Datagrams::dial(self.network.as_ref(), peer)?),
                peer,
                *port,
            ));
        }
        if let Some(network) = &self.network {
            return network.connect(*port);
        }
        let socket = TcpStream::connect(self.remote.host_and_port()).await?;
        let peer = socket.peer_addr()?;
        let carrier = match (tls, Carrier::from(socket)) {
            (Some(trust), Carrier::Stream(Either::Left(socket))) => {
                Carrier::Stream(Either::Right(Box::new(trust.secure(host, socket).await?)))
            }
            (_, bare) => bare,
        };
        Ok(Connection { origin: self.remote.origin(), ..Connection::new(carrier, peer, *port) })
    }

    /// Whether a connection to here would arrive at a listener on `local`.
    pub async fn leads_to(&self, local: &Self) -> bool {
        let (Ok(own), Ok(local)) = (self.remote.resolve().await, local.remote.resolve().await) else {
            return false;
        };
        // Only an address of this machine can be bound.
        let is_here = || std::net::UdpSocket::bind((own.ip(), 0)).is_ok();
        own.port() == local.port()
            && (own.ip() == local.ip()
                || own.ip().is_unspecified()
                || (local.ip().is_unspecified() && is_here()))
    }

    /// Whether some program of this machine's, or any on TCP, listens here already.
    pub async fn is_taken(&self, patience: Duration) -> bool {
        if self.is_udp {
            return Listener::bind(self).await.is_err_and(|error| error.kind() == ErrorKind::AddrInUse);
        }
        let connecting = TcpStream::connect(self.remote.host_and_port());
        tokio::time::timeout(patience, connecting).await.is_ok_and(|open| open.is_ok())
    }

    /// Whether the listener here can be reached only from its own machine. An error means that there is no telling.
    pub async fn is_loopback_only(&self, patience: Duration) -> io::Result<bool> {
        if let Some(network) = &self.network {
            return Ok(network.at(0).ip().is_loopback());
        }
        let resolved: Vec<_> = tokio::net::lookup_host(self.remote.host_and_port()).await?.collect();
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
        if self.network.is_some() { f.write_str("the built-in mock") } else { self.remote.fmt(f) }
    }
}
