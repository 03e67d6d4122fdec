//! Reference implementations: a state machine for each protocol and role, with no deliberate bugs.

mod arcus;
mod http;
mod matchmaking;
mod rcon;
mod scripted;

use std::net::{IpAddr, Ipv4Addr};

use netconform_protocols::{Dialect, Side};
use netconform_transport::Machine;

/// Where a mock listens unless told otherwise.
pub const DEFAULT_HOST: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

/// The mock that plays `side`. A protocol with no behaviour of its own gets one that leaves all to its rules.
pub fn machine(dialect: &Dialect, side: Side) -> Box<dyn Machine> {
    match dialect.protocol.name.as_str() {
        "arcus" => arcus::machine(dialect, side),
        "matchmaking" => matchmaking::machine(dialect, side),
        "rcon" => rcon::machine(dialect, side),
        "http" if side == Side::Server => Box::new(http::NotFound),
        _ => Box::new(scripted::Scripted::new(side)),
    }
}
