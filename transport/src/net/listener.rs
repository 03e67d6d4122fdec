//! Where connections come in.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;

use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{Address, Connection, datagram};

pub struct Listener {
    address: Address,
    source: Source,
}

enum Source {
    Tcp(TcpListener),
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
        Ok(Self::new(address, listener.local_addr()?, Source::Tcp(listener)))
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
            Source::Tcp(listener) => {
                let (socket, peer) = listener.accept().await?;
                Ok(Connection::new(socket.into(), peer, self.address.remote.port))
            }
            Source::Queue(queue, _) => queue.recv().await.ok_or(ErrorKind::BrokenPipe.into()),
        }
    }
}
