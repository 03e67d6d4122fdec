//! A matchmaker with every route of the document, and a player for either side.

mod accounts;
mod client;
mod files;
mod game;
mod lobby;
mod routes;
mod server;

use std::sync::Arc;
use std::time::SystemTime;

use netconform_protocols::{Dialect, Side};
use netconform_transport::Machine;

type UserId = Arc<str>;

/// An HTTP status, and why.
type Refusal = (u16, &'static str);

pub fn machine(dialect: &Dialect, side: Side) -> Box<dyn Machine> {
    let mut random = crate::dice(&dialect.settings);
    match side {
        Side::Server => Box::new(server::Server::new(
            dialect,
            random,
            SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
        )),
        Side::Client => Box::new(client::Client::new(&dialect.settings, &uuid(&mut random))),
    }
}

fn uuid(random: &mut fastrand::Rng) -> String {
    uuid::Builder::from_random_bytes(random.u128(..).to_le_bytes()).into_uuid().to_string()
}
