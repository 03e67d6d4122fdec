//! The thing under test: how it is named, started, reached and watched.

mod instance;
mod process;

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use netconform_protocols::{Dialect, Side};
use netconform_transport::Mock;

pub(crate) use instance::{Instance, Launcher};

#[derive(Clone)]
pub enum Subject {
    /// A server that is already running at `HOST:PORT`.
    Target(String),
    /// A client that someone else starts, and that connects to `HOST:PORT`.
    Listen(String),
    /// A command as words, and the address if the subject's port is fixed.
    Spawn {
        command: Vec<String>,
        address: Option<String>,
    },
    Mock(Arc<dyn Mocks>),
}

/// How the harness gets the built-in mocks, which it does not depend on.
pub trait Mocks: Send + Sync {
    fn mock(&self, dialect: &Arc<Dialect>, side: Side) -> Mock;

    /// The address that a mock server is bound to in the simulated network.
    fn host(&self) -> IpAddr;
}

impl Subject {
    /// Whether the harness can start it again.
    pub(crate) fn is_owned(&self) -> bool {
        matches!(self, Self::Spawn { .. } | Self::Mock(_))
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Target(address) => f.write_str(address),
            Self::Listen(address) => write!(f, "a client connecting to {address}"),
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
