//! Choosing a port for a subject that will bind it a moment later.

use std::io;
use std::net::{Ipv4Addr, UdpSocket};
use std::ops::Range;

use tokio::net::TcpSocket;

/// Below every system's ephemeral range, from which any program may be given a port while the subject starts.
const PORTS: Range<u16> = 10_000..18_000;

/// A loopback port that is free, and that no run of netconform chooses again while this lives.
pub(super) struct ChosenPort {
    pub number: u16,
    /// The port itself must stay unbound, so its twin in the next range stands for it.
    _claim: UdpSocket,
}

impl ChosenPort {
    pub fn new() -> io::Result<Self> {
        let first = fastrand::u16(PORTS);
        let mut others = (first + 1..PORTS.end).chain(PORTS.start..first);
        Self::claim(first).or_else(|error| others.find_map(|number| Self::claim(number).ok()).ok_or(error))
    }

    fn claim(number: u16) -> io::Result<Self> {
        let claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, number + (PORTS.end - PORTS.start)))?;
        // Without SO_REUSEADDR, as the subject may bind.
        TcpSocket::new_v4()?.bind((Ipv4Addr::LOCALHOST, number).into())?;
        UdpSocket::bind((Ipv4Addr::LOCALHOST, number))?;
        Ok(Self { number, _claim: claim })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chosen_port_is_left_free_and_is_not_chosen_twice() {
        let chosen = ChosenPort::new().unwrap();
        assert!(ChosenPort::claim(chosen.number).is_err());
        let _subject = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, chosen.number)).unwrap();
        let number = chosen.number;
        drop(chosen);
        assert!(ChosenPort::claim(number).is_err());
    }
}
