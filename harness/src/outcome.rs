//! A case's result as reports see it, free of secrets.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Level, Requirement, Side};
use netconform_syntax::Location;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::evidence::Breach;

/// In the order in which they outweigh each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Skipped,
    Passed,
    /// It broke a SHOULD and nothing more.
    Warned,
    Failed,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMED[*self as usize].0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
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

impl Breach {
    /// Whatever a case is about, a subject that dies, stops answering or says too much has failed.
    pub(crate) fn level(&self) -> Level {
        let cited = self.checks.iter().flat_map(|checks| checks.iter()).map(|cited| cited.level).max();
        cited.filter(|_| matches!(self.cause, Cause::Step | Cause::Message)).unwrap_or(Level::Must)
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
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
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Excerpt {
    pub at_ms: f64,
    pub actor: String,
    /// `None` for an adapter's line.
    pub endpoint: Option<String>,
    pub from: Option<Side>,
    pub note: Option<String>,
    pub decoded: Value,
    /// The first bytes, with `**` for each secret one.
    pub hex: String,
    pub length: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
}

/// What a violation is about in a message. The range of bytes is empty where it is not known.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Mark {
    pub field: Option<String>,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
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
    /// What was tried again because a datagram may have been lost, and which snapshots were written.
    pub notes: Vec<String>,
    /// The command that runs this case alone, if it has violations.
    pub rerun: Option<String>,
    /// The ids of what the case itself cites.
    pub checks: Vec<String>,
    /// `None` for a built-in case.
    pub location: Option<Location>,
    /// Whether it is the opening probe, which is among the results only if it failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_probe: bool,
    /// With `--repeat`, that of each time that it ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outcomes: Vec<Outcome>,
    pub conversation: Vec<Excerpt>,
}

impl Outcome {
    /// Whether it fails a run, which under `strict` a warning does too.
    pub fn is_failure(self, strict: bool) -> bool {
        self == Self::Failed || (strict && self == Self::Warned)
    }

    pub const NAMED: [(&str, Self); 4] = [
        ("skipped", Self::Skipped),
        ("passed", Self::Passed),
        ("warned", Self::Warned),
        ("failed", Self::Failed),
    ];

    pub(crate) fn of(violations: &[Violation], skipped: bool) -> Self {
        match violations.iter().map(|violation| violation.level).max() {
            Some(Level::Must) => Self::Failed,
            Some(Level::Should) => Self::Warned,
            _ if skipped => Self::Skipped,
            _ => Self::Passed,
        }
    }
}

impl CaseResult {
    /// The side under test.
    pub fn role(&self) -> Side {
        if self.suite.ends_with("/client") { Side::Client } else { Side::Server }
    }

    /// Its id with its suite and profile, which no other case of a run has.
    pub fn qualified(&self) -> String {
        qualified(&self.suite, &self.profile, &self.id)
    }

    /// The requirements that it found broken, other than those that are optional.
    pub fn broken(&self) -> impl Iterator<Item = &str> {
        let binding = self.violations.iter().filter(|violation| violation.level > Level::May);
        binding.flat_map(|violation| &violation.requirements).map(|cited| cited.id.as_str())
    }

    pub fn varies(&self) -> bool {
        self.outcomes.iter().any(|outcome| *outcome != self.outcomes[0])
    }

    /// Takes in another run of the same case, and keeps the worse result.
    pub(crate) fn add_repeat(&mut self, again: Self) {
        let mut outcomes = std::mem::take(&mut self.outcomes);
        outcomes.extend(outcomes.is_empty().then_some(self.outcome));
        // One that was not even started, as after an interrupt, shows nothing of the subject.
        outcomes.extend((again.duration_ms > 0.0).then_some(again.outcome));
        if again.outcome > self.outcome {
            *self = again;
        }
        self.outcomes = outcomes;
    }
}

pub(crate) fn qualified(suite: &str, profile: &str, id: &str) -> String {
    let prefix = format!("{suite}/{profile}/");
    if id.starts_with(&prefix) { id.to_owned() } else { prefix + id }
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
