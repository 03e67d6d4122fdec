//! How bytes move: connections, write boundaries, rules, and the one driver that runs every mock.

mod driver;
mod link;
mod machine;
mod net;
mod outbox;
mod rules;
mod spin;
mod split;
mod time_scale;
mod tls;

pub use driver::{Control, Door, Mock, Observation, Observer, Peer, Session, Stop};
pub use link::{Ending, Event, Link, Relayed};
pub use machine::{Action, ConnectionId, Input, Machine, Opening, Prepared};
pub use net::{Address, Connection, Listener, Network, Remote, local_place, local_places, places};
pub use outbox::Finish;
pub use rules::{RULE_KEYS, Rule, RuleHost, RuleSet};
pub use spin::spin;
pub use split::Split;
pub use time_scale::TimeScale;
pub use tls::Trust;
