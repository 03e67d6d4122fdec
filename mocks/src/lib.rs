//! Reference implementations: a state machine for each protocol and role, with no deliberate bugs.

mod arcus;
mod arma3;
mod battleye;
mod console;
mod http;
mod matchmaking;
mod rcon;
mod rtype;
mod scripted;
mod source_rcon;

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use netconform_protocols::{Dialect, Settings, Side};
use netconform_syntax::Result;
use netconform_transport::{Action, Machine};
use serde_json::{Value, json};

/// Where a mock listens unless told otherwise.
pub const DEFAULT_HOST: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

/// The mock that plays `side`. A protocol with no behaviour of its own gets one that leaves all to its rules.
pub fn machine(dialect: &Arc<Dialect>, side: Side) -> Result<Box<dyn Machine>> {
    Ok(match dialect.protocol.name.as_str() {
        "arcus" => arcus::machine(dialect, side),
        "arma3" => arma3::machine(dialect, side)?,
        "rtype" => rtype::machine(dialect, side)?,
        "matchmaking" => matchmaking::machine(dialect, side),
        "rcon" => rcon::machine(dialect, side),
        "source-rcon" => source_rcon::machine(&dialect.settings, side),
        "battleye" => battleye::machine(&dialect.settings, side),
        "http" if side == Side::Server => Box::new(http::NotFound),
        _ => Box::new(scripted::Scripted::new(side)),
    })
}

/// For ids and tokens, which the setting `seed` makes the same on every run.
fn dice(settings: &Settings) -> fastrand::Rng {
    match settings.integer("seed") {
        0 => fastrand::Rng::new(),
        seed => fastrand::Rng::with_seed(seed),
    }
}

/// An operation's result, by the adapter protocol.
fn answer(outcome: std::result::Result<Value, &str>) -> Action {
    Action::Answer(match outcome {
        Ok(Value::Null) => json!({"ok": true}),
        Ok(value) => json!({"ok": true, "value": value}),
        Err(error) => json!({"ok": false, "error": error}),
    })
}
