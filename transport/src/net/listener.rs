//! Where connections come in.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use socket2::{Domain, SockRef, Socket, Type};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{Address, Connection, datagram};

/// How many connections may wait to be accepted, if the system allows it.
const BACKLOG: i32 = 4096;
/// An accept that has failed would fail again at once.
const BACKOFF: Duration = Duration::from_millis(50);

fn spare() -> Option<Socket> {
    Socket::new(Domain::IPV4, Type::DGRAM, None).ok()
}

pub struct Listener {
    address: Address,
    source: Source,
}

enum Source {
    /// With a descriptor to give up when none is left, so that a peer can still be taken and refused.
    Tcp(TcpListener, Option<Socket>),
    /// With the task that fills the queue, if one does.
    Queue(
        mpsc::Receiver<Connection>,
        #[expect(dead_code, reason = "held for its drop")] Option<AbortOnDropHandle<()>>,
    ),
}

impl Listener {
    pub async fn bind(address: &Address) -> io::Result<Self> {
        if address.is_udp || address.network.is_some() {
            let remote = address.remote.resolve().await?.into();
            return Self::bind_now(&Address { remote, ..address.clone() });
        }
        let listener = TcpListener::bind(address.remote.host_and_port()).await?;
        SockRef::from(&listener).listen(BACKLOG)?;
        Ok(Self::new(address, listener.local_addr()?, Source::Tcp(listener, spare())))
    }

    /// For UDP or a simulated network, at a host that is a number.
    pub(crate) fn bind_now(address: &Address) -> io::Result<Self> {
        let wanted: SocketAddr = address.remote.host_and_port().parse().map_err(io::Error::other)?;
        let (local, queue, task) = match (&address.network, address.is_udp) {
            (network, true) => datagram::listen(network.as_ref(), wanted)
                .map(|(local, queue, task)| (local, queue, Some(task)))?,
            (Some(network), false) => {
                network.listen(wanted.port()).map(|(local, queue)| (local, queue, None))?
            }
            (None, false) => return Err(ErrorKind::Unsupported.into()),
        };
        Ok(Self::new(address, local, Source::Queue(queue, task)))
    }

    fn new(wanted: &Address, local: SocketAddr, source: Source) -> Self {
        Self { address: Address { remote: local.into(), ..wanted.clone() }, source }
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    pub async fn accept(&mut self) -> io::Result<Connection> {
        match &mut self.source {
            Source::Tcp(listener, reserve) => match listener.accept().await {
                Ok((socket, peer)) => Ok(Connection::new(socket.into(), peer, self.address.remote.port)),
                Err(error) => {
                    *reserve = None;
                    let is_refused = SockRef::from(&*listener).accept().is_ok();
                    *reserve = spare();
                    if !is_refused {
                        tokio::time::sleep(BACKOFF).await;
                    }
                    Err(io::Error::new(
                        error.kind(),
                        format!("{} a peer: {error}", if is_refused { "refused" } else { "cannot take" }),
                    ))
                }
            },
            Source::Queue(queue, _) => queue.recv().await.ok_or(ErrorKind::BrokenPipe.into()),
        }
    }
}
