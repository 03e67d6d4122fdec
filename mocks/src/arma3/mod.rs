//! A server that answers Steam queries, a master that lists servers, and a client of both.

mod client;
mod filter;
mod master;
mod replies;
mod server;

use std::sync::Arc;

use netconform_protocols::{Dialect, Side};
use netconform_syntax::Result;
use netconform_transport::Machine;

pub fn machine(dialect: &Arc<Dialect>, side: Side) -> Result<Box<dyn Machine>> {
    Ok(match dialect.role(side) {
        "client" => Box::new(client::Client::new(dialect)),
        "master" => Box::new(master::Master::new(&dialect.settings)?),
        _ => Box::new(server::Server::new(dialect)?),
    })
}
