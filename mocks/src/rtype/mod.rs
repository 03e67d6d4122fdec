//! A lobby whose instances each run a small game on a UDP port of their own, and a client that plays.

mod client;
mod game;
mod instance;
mod lobby;
mod wording;

use netconform_protocols::{Dialect, Side};
use netconform_syntax::Result;
use netconform_transport::Machine;

/// Clients add an instance's id to this to find its port.
const BASE_PORT: u16 = 4210;

pub fn machine(dialect: &Dialect, side: Side) -> Result<Box<dyn Machine>> {
    Ok(match side {
        Side::Server => Box::new(lobby::Lobby::new(dialect)?),
        Side::Client => Box::new(client::Client::new(dialect)),
    })
}
