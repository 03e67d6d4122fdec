//! Addresses as users write them.

use std::net::SocketAddr;
use std::{fmt, io};

use netconform_protocols::Origin;

use crate::Trust;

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

    /// With an IPv4 address first where a name has both, since a datagram cannot tell that it went astray.
    pub(super) async fn resolve(&self) -> io::Result<SocketAddr> {
        let found = tokio::net::lookup_host(self.host_and_port()).await?;
        found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| io::Error::other("the name has no address"))
    }

    pub(super) fn origin(&self) -> Origin {
        let secure = self.tls.is_some();
        let authority =
            if self.port == if secure { 443 } else { 80 } { self.host.clone() } else { self.host_and_port() };
        Origin { authority, base_path: self.base_path.clone(), secure }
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
