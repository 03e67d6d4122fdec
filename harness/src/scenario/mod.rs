//! Cases and steps, compiled and ready to run.

mod file;
mod http_steps;
mod library;
mod steps;
pub(crate) mod written;
pub mod yaml;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Invariant, Masks, Outgoing, OwnSchema, Pattern, Requirement, Template};
use netconform_syntax::{Node, Span};
use netconform_transport::{Finish, Rule, Split};

pub use file::{CASE_KEYS, FILE_KEYS};
pub(crate) use file::{Origin, ScenarioFile};
pub(crate) use library::{BuiltInLibrary, built_in_paths, parse_built_in};
pub use steps::STEP_KEYS;

/// A variable with new random text for each run of a case.
pub(crate) const UNIQUE: &str = "unique";

pub(crate) type Checks = Arc<[Arc<Requirement>]>;

pub struct Case {
    pub id: String,
    pub title: String,
    pub checks: Checks,
    /// It can harm a live subject.
    pub disruptive: bool,
    /// It may make the subject exit.
    pub stops: bool,
    /// How many of its requests a server may count towards a ban.
    pub strikes: u64,
    /// It needs a subject that no case has talked to.
    pub(crate) fresh: bool,
    /// It needs the subject to itself.
    pub(crate) exclusive: bool,
    /// It may be run again when a datagram may have been lost.
    pub(crate) retry: bool,
    /// Why it cannot run with these settings.
    pub(crate) unmet: Option<String>,
    pub(crate) origin: Origin,
    pub(crate) span: Span,
    pub(crate) actors: Vec<Seat>,
    /// The mock server that plays a client's peer, with the case's settings.
    pub(crate) mock: Option<Arc<Dialect>>,
    /// Whether a step checks an invariant.
    pub(crate) keeps_history: bool,
    pub(crate) rules: Vec<Arc<Rule>>,
    pub(crate) steps: Vec<Step>,
}

impl Case {
    /// `None` for a built-in case.
    pub fn file(&self) -> Option<&Path> {
        if let Origin::File(path) = &self.origin { Some(path) } else { None }
    }

    pub(crate) fn endpoints(&self) -> impl Iterator<Item = &String> {
        self.actors
            .iter()
            .filter(|seat| !seat.learns_port)
            .filter_map(Seat::dialect)
            .chain(&self.mock)
            .map(|dialect| &dialect.endpoint)
    }

    pub(crate) fn fits(&self, endpoints: &[String]) -> bool {
        self.endpoints().all(|needed| endpoints.contains(needed))
    }

    pub(crate) fn calls_client(&self) -> bool {
        self.actors.iter().any(|seat| matches!(seat.place, Place::Adapter))
    }
}

/// An actor: a name on one endpoint.
pub(crate) struct Seat {
    pub name: String,
    pub place: Place,
    /// Its first step connects to a port that the subject named, so it needs no address from the user.
    pub learns_port: bool,
}

pub(crate) enum Place {
    Wire(Arc<Dialect>),
    /// The client's stdin and stdout.
    Adapter,
    /// What the case's mock receives.
    Mock,
}

impl Seat {
    pub fn dialect(&self) -> Option<&Arc<Dialect>> {
        if let Place::Wire(dialect) = &self.place { Some(dialect) } else { None }
    }

    pub fn is_http(&self) -> bool {
        self.dialect().is_some_and(|dialect| dialect.is_http())
    }

    pub fn is_udp(&self) -> bool {
        self.dialect().is_some_and(|dialect| dialect.is_udp())
    }
}

pub(crate) struct Step {
    pub action: Action,
    /// An index into the case's actors.
    pub actor: usize,
    /// In place of the case's.
    pub checks: Option<Checks>,
    /// With its own variables written out, but not those of the steps inside it.
    pub written: Node,
}

pub(crate) enum Action {
    Send {
        messages: Vec<Outgoing>,
        split: Option<Split>,
        may_be_refused: bool,
        /// They are sent again if the actor's next expectation hears nothing.
        retry: bool,
    },
    /// A plain `expect` is one branch with no further steps.
    Expect(Vec<Branch>),
    AnyOrder(Vec<Expectation>),
    ExpectExit(Window),
    ExpectLoopbackOnly,
    /// With the port, if it is not the endpoint's own.
    Connect(Window, Option<Template>),
    Close(Finish),
    Wait(Duration),
    Rules(Vec<Arc<Rule>>),
    /// The subject gave the case nothing to judge.
    Skip {
        reason: String,
        /// For the actor's last message.
        unless: Option<Pattern>,
    },
    /// Holds the actor's last message against a further pattern.
    Check(Pattern),
    /// Holds it against a file.
    Snapshot {
        name: String,
        masks: Masks,
    },
    Poll(Box<Poll>),
    Headers(Template),
    /// With the steps that log in an account that has a token.
    Account(Vec<Step>),
    AtOnce(Vec<Strand>),
    Defer(Vec<Step>),
    Invariant(Invariant),
    Call(Template),
}

pub(crate) struct Poll {
    pub request: Vec<Outgoing>,
    pub until: Pattern,
    pub meanwhile: Option<Pattern>,
    pub period: Duration,
    pub tries: usize,
    pub window: Window,
}

/// Steps that run beside others, with actors and captures that no other strand touches.
pub(crate) struct Strand {
    pub steps: Vec<Step>,
    pub actors: Vec<usize>,
    pub captures: Vec<String>,
}

pub(crate) struct Branch {
    pub expectation: Expectation,
    /// In a `one_of`, the step that the expectation was written as.
    pub opening: Option<Node>,
    pub steps: Vec<Step>,
}

pub(crate) struct Expectation {
    pub awaited: Awaited,
    pub window: Window,
    /// Unsolicited messages are not passed over.
    pub strict: bool,
    /// For the body of an HTTP message, or all of any other.
    pub schema: Option<OwnSchema>,
    pub join: Option<Join>,
}

/// A text that may come in several messages.
pub(crate) struct Join {
    pub field: String,
    /// What each of them matches: the step's pattern without that field.
    pub part: Pattern,
}

pub(crate) enum Awaited {
    Message(Pattern),
    Close,
    /// With the longest that even unsolicited messages may stay away.
    Silence {
        max_gap: Option<Duration>,
        /// An unsolicited message that breaks it all the same.
        without: Option<Pattern>,
    },
}

/// How long a step waits: protocol time, which `--time-scale` shortens, plus real time, which it does not.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub timer: Duration,
    pub real: Duration,
}
