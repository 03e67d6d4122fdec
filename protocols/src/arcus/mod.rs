//! Arcus, the management link between a game server, which listens, and its host's agent, which connects.

mod documented;
mod header;
mod payload;
mod v2;

use crate::{Codec, Dialect, Start};

pub(crate) fn codec(dialect: &Dialect, start: Start) -> Box<dyn Codec> {
    match dialect.profile.as_str() {
        "v2" => Box::new(v2::V2::new(start)),
        _ => Box::new(documented::Documented::new(&dialect.settings)),
    }
}
