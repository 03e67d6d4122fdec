//! The Arcus game and agent, in both dialects.

mod dialer;
mod documented_agent;
mod documented_game;
mod game;
mod v2_agent;
mod v2_game;
mod v2_session;

use netconform_protocols::{Dialect, Side};
use netconform_transport::Machine;

pub fn machine(dialect: &Dialect, side: Side) -> Box<dyn Machine> {
    let settings = &dialect.settings;
    match (dialect.profile.as_str(), side) {
        ("v2", Side::Server) => Box::new(v2_game::V2Game::new(settings)),
        ("v2", Side::Client) => Box::new(v2_agent::V2Agent::new(dialect)),
        (_, Side::Server) => Box::new(documented_game::DocumentedGame::new(settings)),
        (_, Side::Client) => Box::new(documented_agent::DocumentedAgent::new(settings)),
    }
}
