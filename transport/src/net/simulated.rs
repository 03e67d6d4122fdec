//! A network of one host, in memory.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::mpsc;
use tokio_util::either::Either;

use super::{Carrier, Connection};

/// How much a stream holds before its writer blocks, like a socket's buffers.
const STREAM_BUFFER: usize = 256 << 10;
/// How many connections or datagrams wait at a port.
const BACKLOG: usize = 1 << 14;
const FIRST_FREE_PORT: u16 = 49_152;

/// A datagram with its sender, or the news that one of ours found no listener.
pub(super) type Delivery = io::Result<(SocketAddr, Vec<u8>)>;

#[derive(Clone)]
pub struct Network {
    host: IpAddr,
    streams: Ports<Connection>,
    datagrams: Ports<Delivery>,
}

type Ports<T> = Arc<Mutex<HashMap<u16, mpsc::Sender<T>>>>;

fn locked<T>(ports: &Ports<T>) -> MutexGuard<'_, HashMap<u16, mpsc::Sender<T>>> {
    ports.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Network {
    pub fn new(host: IpAddr) -> Self {
        Self { host, streams: Ports::default(), datagrams: Ports::default() }
    }

    pub(super) fn at(&self, port: u16) -> SocketAddr {
        SocketAddr::new(self.host, port)
    }

    fn bind<T>(&self, ports: &Ports<T>, port: u16) -> io::Result<(SocketAddr, mpsc::Receiver<T>)> {
        let mut ports = locked(ports);
        // A port is handed out again only once all have been, so that no new socket is taken for an old one.
        if ports.contains_key(&u16::MAX) {
            ports.retain(|_, queue| !queue.is_closed());
        }
        let port = match port {
            0 => (FIRST_FREE_PORT..=u16::MAX).find(|port| !ports.contains_key(port)),
            port => Some(port).filter(|port| ports.get(port).is_none_or(mpsc::Sender::is_closed)),
        };
        let (port, (sender, receiver)) = (port.ok_or(ErrorKind::AddrInUse)?, mpsc::channel(BACKLOG));
        ports.insert(port, sender);
        Ok((self.at(port), receiver))
    }

    pub(super) fn listen(&self, port: u16) -> io::Result<(SocketAddr, mpsc::Receiver<Connection>)> {
        self.bind(&self.streams, port)
    }

    pub(super) fn connect(&self, port: u16) -> io::Result<Connection> {
        let (ours, theirs) = tokio::io::duplex(STREAM_BUFFER);
        let end =
            |stream| Connection::new(Carrier::Stream(Either::Right(Box::new(stream))), self.at(port), port);
        let taken =
            locked(&self.streams).get(&port).is_some_and(|backlog| backlog.try_send(end(theirs)).is_ok());
        if taken { Ok(end(ours)) } else { Err(ErrorKind::ConnectionRefused.into()) }
    }

    pub(super) fn bind_datagrams(&self, port: u16) -> io::Result<(SocketAddr, mpsc::Receiver<Delivery>)> {
        self.bind(&self.datagrams, port)
    }

    /// As on a real network, what finds a full queue is lost.
    pub(super) fn send(&self, from: SocketAddr, to: SocketAddr, datagram: &[u8]) {
        let ports = locked(&self.datagrams);
        let _ = match ports.get(&to.port()).filter(|queue| !queue.is_closed()) {
            Some(queue) => queue.try_send(Ok((from, datagram.to_vec()))),
            None => ports[&from.port()].try_send(Err(ErrorKind::ConnectionRefused.into())),
        };
    }
}
