//! The RCON server, whose TCP and HTTP endpoints share keys, commands and the log, and a client for each.

mod console;
mod http_client;
mod server;
mod tcp_client;

use netconform_protocols::{Dialect, Side};
use netconform_transport::Machine;

pub fn machine(dialect: &Dialect, side: Side) -> Box<dyn Machine> {
    match side {
        Side::Server => Box::new(server::Server::new(&dialect.settings)),
        Side::Client if dialect.is_http() => Box::new(http_client::HttpClient::new(&dialect.settings)),
        Side::Client => Box::new(tcp_client::TcpClient::new(&dialect.settings)),
    }
}
