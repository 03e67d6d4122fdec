//! Results as reports see them, free of secrets, and the verdict that follows from them.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use netconform_protocols::{Level, Requirement, Side};
use netconform_syntax::Location;
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    /// It broke a SHOULD and nothing more.
    Warned,
    Failed,
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// A step did not go as the case says.
    Step,
    /// A message breaks its framing or schema.
    Message,
    /// The subject floods, or sent a message that no step expected.
    Excess,
    Crash,
    /// After the case, the subject no longer answered the probe.
    Hang,
    /// The subject speaks another profile.
    Dialect,
    /// The fault is the scenario's, not the subject's.
    Scenario,
}

#[derive(Clone, Debug, Serialize)]
pub struct Violation {
    pub cause: Cause,
    pub level: Level,
    pub requirements: Vec<Arc<Requirement>>,
    pub summary: String,
    pub field: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub location: Location,
    /// The end of the conversation up to here.
    pub messages: Vec<Excerpt>,
    /// The last lines that the subject printed.
    pub output: Vec<String>,
}

/// One line of a transcript: a message, bytes that are none, or a note about the connection.
#[derive(Clone, Debug, Serialize)]
pub struct Excerpt {
    pub at_ms: u64,
    pub actor: String,
    pub from: Option<Side>,
    pub note: Option<String>,
    pub decoded: Value,
    /// The first bytes, with `**` for each secret one.
    pub hex: String,
    pub length: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct CaseResult {
    pub id: String,
    pub suite: String,
    pub profile: String,
    pub title: String,
    pub outcome: Outcome,
    /// The ids of the requirements that it cites or found broken.
    pub requirements: Vec<String>,
    pub duration_ms: f64,
    pub skip_reason: Option<String>,
    pub violations: Vec<Violation>,
    /// What was tried again because a datagram may have been lost.
    pub notes: Vec<String>,
    /// The command that runs this case alone, if it has violations.
    pub rerun: Option<String>,
    #[serde(skip)]
    pub role: Side,
    /// What the case itself cites.
    #[serde(skip)]
    pub checks: Arc<[Arc<Requirement>]>,
}

impl Outcome {
    pub(crate) fn of(violations: &[Violation], skipped: bool) -> Self {
        match violations.iter().map(|violation| violation.level).max() {
            Some(Level::Must) => Self::Failed,
            Some(Level::Should) => Self::Warned,
            _ if skipped => Self::Skipped,
            _ => Self::Passed,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub passed: usize,
    pub failed: usize,
    pub warned: usize,
    pub skipped: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct SuiteInfo {
    pub suite: String,
    pub profile: String,
    pub settings: Value,
}

/// Why a run ended early.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    Interrupted,
    /// The subject went away, and no case had asked it to.
    Lost,
    Unreachable {
        reason: String,
        output: Vec<String>,
    },
}

impl Halt {
    pub fn reason(&self) -> &str {
        match self {
            Self::Interrupted => "the run was interrupted",
            Self::Lost => "the subject did not come back",
            Self::Unreachable { reason, .. } => reason,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    Failed,
    /// A scenario could not be carried out.
    Invalid,
    Unreachable,
    Incomplete,
}

pub struct Run {
    pub subject: String,
    pub suites: Vec<SuiteInfo>,
    pub cases: Vec<CaseResult>,
    pub halt: Option<Halt>,
    /// Whether a broken SHOULD fails the run.
    pub strict: bool,
    pub started: SystemTime,
    pub duration: Duration,
}

impl Run {
    pub fn summary(&self) -> Summary {
        let count = |outcome| self.cases.iter().filter(|case| case.outcome == outcome).count();
        Summary {
            passed: count(Outcome::Passed),
            failed: count(Outcome::Failed),
            warned: count(Outcome::Warned),
            skipped: count(Outcome::Skipped),
        }
    }

    /// What no case checked because its cases were skipped: the ids of requirements that would fail the run,
    /// and of cases that cite none.
    pub fn unchecked(&self) -> BTreeSet<&str> {
        let (skipped, ran): (Vec<_>, Vec<_>) = self.cases.iter().partition(|case| case.skip_reason.is_some());
        let checked: HashSet<_> =
            ran.iter().flat_map(|case| case.checks.iter().map(|cited| (&case.suite, &cited.id))).collect();
        let least = if self.strict { Level::Should } else { Level::Must };
        let mut unchecked = BTreeSet::new();
        for case in skipped {
            let open = case
                .checks
                .iter()
                .filter(|cited| cited.level >= least && !checked.contains(&(&case.suite, &cited.id)));
            unchecked.extend(open.map(|cited| cited.id.as_str()));
            unchecked.extend(case.checks.is_empty().then_some(case.id.as_str()));
        }
        unchecked
    }

    pub fn verdict(&self) -> Verdict {
        let summary = self.summary();
        let violations = || self.cases.iter().flat_map(|case| &case.violations);
        if violations().any(|violation| violation.cause == Cause::Scenario) {
            Verdict::Invalid
        } else if summary.failed > 0 || (self.strict && summary.warned > 0) {
            Verdict::Failed
        } else if matches!(self.halt, Some(Halt::Unreachable { .. })) {
            Verdict::Unreachable
        } else if self.halt.is_some() || summary.skipped == self.cases.len() || !self.unchecked().is_empty() {
            Verdict::Incomplete
        } else {
            Verdict::Passed
        }
    }

    pub fn exit_status(&self, allow_incomplete: bool) -> u8 {
        let excused = allow_incomplete && self.halt.is_none() && self.summary().skipped < self.cases.len();
        match self.verdict() {
            Verdict::Passed => 0,
            Verdict::Failed => 1,
            Verdict::Invalid => 2,
            Verdict::Unreachable => 3,
            Verdict::Incomplete if excused => 0,
            Verdict::Incomplete => 4,
        }
    }
}
