//! UDP as connections: one for each peer of a socket.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::task::{Context, Poll};

use socket2::SockRef;
use tokio::io::Interest;
use tokio::net::UdpSocket;
use tokio::sync::mpsc::{self, error::TrySendError};
use tokio_util::task::AbortOnDropHandle;

use super::simulated::{Delivery, Network};
use super::{Carrier, Connection};
use crate::Ending;

/// Past this many peers of one port, only the `KEPT_PEERS` that spoke last are remembered.
const MAX_PEERS: usize = 12_288;
const KEPT_PEERS: usize = 10_240;
const QUEUED_DATAGRAMS: usize = 256;
/// Asked for, so that a busy broadcast outlasts a stall of ours. The system may grant less.
const KERNEL_BUFFER: usize = 4 << 20;
const MAX_DATAGRAM_BYTES: usize = 1 << 16;

#[derive(Clone)]
enum Sender {
    Real(Arc<UdpSocket>),
    Simulated(Network, SocketAddr),
}

enum Receiver {
    Real(Arc<UdpSocket>),
    Simulated(mpsc::Receiver<Delivery>),
}

fn bind(
    network: Option<&Network>,
    address: SocketAddr,
    peer: Option<SocketAddr>,
) -> io::Result<(SocketAddr, Sender, Receiver)> {
    if let Some(network) = network {
        let (local, queue) = network.bind_datagrams(address.port())?;
        return Ok((local, Sender::Simulated(network.clone(), local), Receiver::Simulated(queue)));
    }
    let socket = std::net::UdpSocket::bind(address)?;
    peer.into_iter().try_for_each(|peer| socket.connect(peer))?;
    socket.set_nonblocking(true)?;
    let _ = SockRef::from(&socket).set_recv_buffer_size(KERNEL_BUFFER);
    let _ = SockRef::from(&socket).set_send_buffer_size(KERNEL_BUFFER);
    let socket = Arc::new(UdpSocket::from_std(socket)?);
    Ok((socket.local_addr()?, Sender::Real(socket.clone()), Receiver::Real(socket)))
}

impl Receiver {
    async fn next(&mut self) -> Delivery {
        let socket = match self {
            Self::Real(socket) => socket,
            Self::Simulated(queue) => return queue.recv().await.unwrap_or(Err(ErrorKind::BrokenPipe.into())),
        };
        thread_local!(static SCRATCH: std::cell::RefCell<Vec<u8>> = vec![0; MAX_DATAGRAM_BYTES].into());
        let read = || {
            SCRATCH.with_borrow_mut(|scratch| match socket.try_recv_from(scratch) {
                Ok((length, from)) => Ok((from, scratch[..length].to_vec())),
                // A refusal wakes a socket without making it readable.
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    socket.try_io(Interest::ERROR, || Err(socket.take_error()?.unwrap_or(error)))
                }
                Err(error) => Err(error),
            })
        };
        loop {
            tokio::task::coop::consume_budget().await;
            match read() {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    _ = socket.ready(Interest::READABLE | Interest::ERROR).await?
                }
                delivery => return delivery,
            }
        }
    }
}

/// What passes between one local port and one peer.
pub(crate) struct Datagrams {
    sender: Sender,
    peer: SocketAddr,
    inbox: mpsc::Receiver<Vec<u8>>,
    /// For a socket that is this connection's own, and takes datagrams from its peer alone.
    reader: Option<AbortOnDropHandle<()>>,
    refused: bool,
}

impl Datagrams {
    pub(super) fn dial(network: Option<&Network>, peer: SocketAddr) -> io::Result<Self> {
        let host: IpAddr =
            if peer.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        let (_, sender, mut receiver) = bind(network, (host, 0).into(), Some(peer))?;
        let (queue, inbox) = mpsc::channel(QUEUED_DATAGRAMS);
        let reader = tokio::spawn(async move {
            while let Ok((_, datagram)) = receiver.next().await {
                let _ = queue.send(datagram).await;
            }
        });
        Ok(Self { sender, peer, inbox, reader: Some(AbortOnDropHandle::new(reader)), refused: false })
    }

    /// Never waits: a datagram that the system has no room for is lost like any other.
    pub fn send(&mut self, datagram: &[u8]) {
        match &self.sender {
            Sender::Real(socket) if self.reader.is_some() => {
                // The refusal of an earlier datagram goes to whichever call comes next.
                let sent = SockRef::from(&**socket).send(datagram);
                self.refused |= sent.is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused);
            }
            Sender::Real(socket) => _ = SockRef::from(&**socket).send_to(datagram, &self.peer.into()),
            Sender::Simulated(network, local) => network.send(*local, self.peer, datagram),
        }
    }

    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Result<Vec<u8>, Ending>> {
        match self.inbox.poll_recv(cx) {
            Poll::Ready(Some(datagram)) => Poll::Ready(Ok(datagram)),
            Poll::Pending if !self.refused => Poll::Pending,
            _ if self.reader.is_some() => Poll::Ready(Err(Ending::Refused)),
            _ => Poll::Ready(Err(Ending::Forgotten)),
        }
    }
}

/// Binds a port, and queues a connection for each new peer for as long as the task lives.
pub(super) fn listen(
    network: Option<&Network>,
    address: SocketAddr,
) -> io::Result<(SocketAddr, mpsc::Receiver<Connection>, AbortOnDropHandle<()>)> {
    let (local, sender, receiver) = bind(network, address, None)?;
    let (arrivals, queue) = mpsc::channel(QUEUED_DATAGRAMS);
    Ok((local, queue, AbortOnDropHandle::new(tokio::spawn(sort(local.port(), sender, receiver, arrivals)))))
}

async fn sort(port: u16, sender: Sender, mut receiver: Receiver, arrivals: mpsc::Sender<Connection>) {
    // With the number of each peer's last datagram.
    let mut peers: HashMap<SocketAddr, (mpsc::Sender<Vec<u8>>, u64)> = HashMap::new();
    for number in 0.. {
        // An error here is about some earlier reply, and no reason to stop serving the others.
        let Ok((peer, mut datagram)) = receiver.next().await else { continue };
        if let Some((inbox, last)) = peers.get_mut(&peer) {
            *last = number;
            match inbox.try_send(datagram) {
                Ok(()) => continue,
                Err(TrySendError::Full(waiting)) => {
                    tokio::task::yield_now().await;
                    let _ = inbox.try_send(waiting);
                    continue;
                }
                Err(TrySendError::Closed(unsent)) => datagram = unsent,
            }
        }
        if peers.len() >= MAX_PEERS {
            make_room(&mut peers);
        }
        let (queue, inbox) = mpsc::channel(QUEUED_DATAGRAMS);
        let _ = queue.try_send(datagram);
        peers.insert(peer, (queue, number));
        let datagrams = Datagrams { sender: sender.clone(), peer, inbox, reader: None, refused: false };
        let _ = arrivals.send(Connection::new(Carrier::Datagrams(datagrams), peer, port)).await;
    }
}

fn make_room(peers: &mut HashMap<SocketAddr, (mpsc::Sender<Vec<u8>>, u64)>) {
    peers.retain(|_, (inbox, _)| !inbox.is_closed());
    let mut heard: Vec<_> = peers.values().map(|(_, last)| *last).collect();
    if let Some(excess) = heard.len().checked_sub(KEPT_PEERS) {
        let oldest_kept = *heard.select_nth_unstable(excess).1;
        peers.retain(|_, (_, last)| *last >= oldest_kept);
    }
}
