//! The BattlEye server and client.

mod client;
mod login;
mod server;

use netconform_protocols::{Settings, Side};
use netconform_transport::Machine;

use crate::console::Client;

pub fn machine(settings: &Settings, side: Side) -> Box<dyn Machine> {
    match side {
        Side::Server => Box::new(server::Server::new(settings)),
        Side::Client => Box::new(Client::new(client::Connection::new(settings))),
    }
}
