//! Cases and steps, compiled and ready to run.

mod file;
mod library;
mod steps;

use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Outgoing, Pattern, Requirement};
use netconform_syntax::Span;
use netconform_transport::{Finish, Rule, Split};

pub use file::{CASE_KEYS, FILE_KEYS};
pub(crate) use file::{Origin, ScenarioFile};
pub(crate) use library::BuiltInLibrary;
pub use steps::STEP_KEYS;

pub(crate) type Checks = Arc<[Arc<Requirement>]>;

pub struct Case {
    pub id: String,
    pub title: String,
    pub checks: Checks,
    /// It can harm a live subject.
    pub disruptive: bool,
    /// It may make the subject exit.
    pub stops: bool,
    /// It needs a subject that no case has talked to.
    pub(crate) fresh: bool,
    /// It needs the subject to itself.
    pub(crate) exclusive: bool,
    /// Why it cannot run with these settings.
    pub(crate) unmet: Option<String>,
    pub(crate) origin: Origin,
    pub(crate) span: Span,
    pub(crate) actors: Vec<String>,
    pub(crate) rules: Vec<Arc<Rule>>,
    pub(crate) steps: Vec<Step>,
}

pub(crate) struct Step {
    pub action: Action,
    /// An index into the case's actors.
    pub actor: usize,
    /// In place of the case's.
    pub checks: Option<Checks>,
    pub span: Span,
}

pub(crate) enum Action {
    Send {
        messages: Vec<Outgoing>,
        split: Option<Split>,
        may_be_refused: bool,
    },
    /// A plain `expect` is one branch with no further steps.
    Expect(Vec<Branch>),
    AnyOrder(Vec<Expectation>),
    ExpectExit(Window),
    ExpectLoopbackOnly,
    Connect(Window),
    Close(Finish),
    Wait(Duration),
    Rules(Vec<Arc<Rule>>),
    /// The subject gave the case nothing to judge.
    Skip(String),
}

pub(crate) struct Branch {
    pub expectation: Expectation,
    pub steps: Vec<Step>,
}

pub(crate) struct Expectation {
    pub awaited: Awaited,
    pub window: Window,
    /// Unsolicited messages are not passed over.
    pub strict: bool,
}

pub(crate) enum Awaited {
    Message(Pattern),
    Close,
    /// With the longest that even unsolicited messages may stay away.
    Silence {
        max_gap: Option<Duration>,
    },
}

/// How long a step waits: protocol time, which `--time-scale` shortens, plus real time, which it does not.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub timer: Duration,
    pub real: Duration,
}
