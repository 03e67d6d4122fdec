//! Traffic between a real client and a real server, judged as it passes a proxy or is read from a capture.

mod capture;
mod proxy;
mod tap;
mod witness;

pub use capture::{Inspection, ServerPorts};
pub use proxy::{Proxy, Recording};
pub use witness::Witness;

/// The field in which a server names a port of an endpoint that it opens as it goes.
const PORT_FIELD: &str = "port";

fn announced_port(message: &netconform_protocols::Message) -> Option<u16> {
    u16::try_from(message.value.get(PORT_FIELD)?.as_u64()?).ok().filter(|port| *port != 0)
}

/// The endpoint whose ports the messages of `dialect`'s server announce, if there is one.
fn announced_endpoint(dialect: &netconform_protocols::Dialect) -> Option<&String> {
    let is_standing = |name: &String| dialect.protocol.standing_endpoints().any(|standing| standing == name);
    dialect.protocol.endpoints().iter().find(|name| is_standing(&dialect.endpoint) && !is_standing(name))
}
