//! Bare echo servers, and the bare clients that time them and the mocks.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::time::{Duration, Instant};

use crate::Result;

pub const ROUND_TRIPS: u32 = 20_000;
pub const DATAGRAMS: u32 = 100_000;
const SOCKETS: usize = 16;

pub fn tcp_echo() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?.to_string();
    std::thread::spawn(move || -> io::Result<()> {
        let mut buffer = [0; 512];
        for mut stream in listener.incoming().flatten() {
            while let length @ 1.. = stream.read(&mut buffer)? {
                stream.write_all(&buffer[..length])?;
            }
        }
        Ok(())
    });
    Ok(address)
}

pub fn udp_echo() -> Result<String> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    let address = socket.local_addr()?.to_string();
    std::thread::spawn(move || -> io::Result<()> {
        let mut buffer = [0; 2048];
        loop {
            let (length, peer) = socket.recv_from(&mut buffer)?;
            socket.send_to(&buffer[..length], peer)?;
        }
    });
    Ok(address)
}

pub fn socket(address: &str) -> Result<UdpSocket> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    socket.connect(address)?;
    socket.set_read_timeout(Some(Duration::from_secs(5)))?;
    Ok(socket)
}

/// The time for all requests after `first` on one connection, each waiting for its response.
pub fn round_trips(address: &str, first: &[u8], request: &[u8]) -> Result<Duration> {
    let mut stream = TcpStream::connect(address)?;
    stream.set_nodelay(true)?;
    let mut exchange = |request: &[u8]| -> Result<()> {
        stream.write_all(request)?;
        if stream.read(&mut [0; 512])? == 0 { Err("the server closed".into()) } else { Ok(()) }
    };
    exchange(first)?;
    let started = Instant::now();
    (0..ROUND_TRIPS).try_for_each(|_| exchange(request))?;
    Ok(started.elapsed())
}

/// The time for all datagrams, with one outstanding on each socket. Each socket sends `first`, and then `requests` in turn.
pub fn datagrams(
    address: &str,
    first: &[u8],
    requests: &[Vec<u8>],
    is_reply: impl Fn(&[u8]) -> bool,
) -> Result<Duration> {
    let (sockets, mut buffer) =
        ((0..SOCKETS).map(|_| socket(address)).collect::<Result<Vec<_>>>()?, [0; 2048]);
    for socket in &sockets {
        socket.send(first).and_then(|_| socket.recv(&mut buffer))?;
        socket.send(&requests[0])?;
    }
    let started = Instant::now();
    for (number, socket) in sockets.iter().cycle().take(DATAGRAMS as usize).enumerate() {
        socket.recv(&mut buffer)?;
        is_reply(&buffer).then_some(()).ok_or("a wrong reply")?;
        socket.send(&requests[(number / SOCKETS + 1) % requests.len()])?;
    }
    Ok(started.elapsed())
}
