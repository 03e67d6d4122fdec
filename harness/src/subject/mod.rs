//! The thing under test: how it is named, started, reached and watched.

mod adapter;
mod instance;
mod launcher;
mod port;
mod process;

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use netconform_protocols::{Dialect, Protocol, Side};
use netconform_transport::{Mock, Remote};

pub(crate) use instance::Instance;
pub(crate) use launcher::Launcher;

/// An address for each of some endpoints, by name.
pub type Places = Vec<(String, Remote)>;

#[derive(Clone)]
pub enum Subject {
    /// A server that is already running.
    Target(Places),
    /// A client that someone else starts.
    Listen(Places),
    /// A command as words, and the addresses of any ports that are fixed.
    Spawn {
        command: Vec<String>,
        fixed: Places,
        /// Where it runs, if not where we do.
        folder: Option<PathBuf>,
    },
    Mock(Arc<dyn Mocks>),
}

/// How the harness gets the built-in mocks, which it does not depend on.
pub trait Mocks: Send + Sync {
    /// The error is a setting that the mock cannot honour.
    fn mock(&self, dialect: &Arc<Dialect>, side: Side) -> netconform_syntax::Result<Mock>;

    /// The address that a mock server is bound to in the simulated network.
    fn host(&self) -> IpAddr;
}

impl Subject {
    /// The endpoints on which it can be tested, in the protocol's order.
    pub(crate) fn endpoints(&self, protocol: &Protocol) -> Vec<String> {
        let first = &protocol.endpoints()[0];
        let is_given = |name: &&String| match self {
            Self::Target(places) | Self::Listen(places) => places.iter().any(|(given, _)| given == *name),
            Self::Spawn { command, fixed, .. } => {
                let names_it = |word: &String| {
                    word.contains(&format!("{{port.{name}}}"))
                        || (*name == first && word.contains("{port}") && fixed.is_empty())
                };
                command.iter().any(names_it) || fixed.iter().any(|(given, _)| given == *name)
            }
            Self::Mock(_) => protocol.standing_endpoints().any(|standing| standing == *name),
        };
        let given: Vec<_> = protocol.endpoints().iter().filter(is_given).cloned().collect();
        // A command that names no port learns the first from its environment.
        if given.is_empty() && self.is_owned() { vec![first.clone()] } else { given }
    }

    /// Whether the harness can start it again.
    pub(crate) fn is_owned(&self) -> bool {
        matches!(self, Self::Spawn { .. } | Self::Mock(_))
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |places: &Places| {
            places.iter().map(|(_, remote)| remote.to_string()).collect::<Vec<_>>().join(" and ")
        };
        match self {
            Self::Target(places) => f.write_str(&listed(places)),
            Self::Listen(places) => write!(f, "a client connecting to {}", listed(places)),
            Self::Spawn { command, .. } => f.write_str(&shell_words::join(command)),
            Self::Mock(_) => f.write_str("the built-in mocks"),
        }
    }
}

/// How a subject ended.
#[derive(Clone)]
pub(crate) struct Exit {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub description: String,
}
