//! A whole run, and the verdict that follows from its results.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use netconform_protocols::{Level, Requirement};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{CaseResult, Cause, Load, Outcome};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub passed: usize,
    pub failed: usize,
    pub warned: usize,
    pub skipped: usize,
}

impl Summary {
    pub fn of<'a>(cases: impl Iterator<Item = &'a CaseResult> + Clone) -> Self {
        let count = |outcome| cases.clone().filter(|case| case.outcome == outcome).count();
        Self {
            passed: count(Outcome::Passed),
            failed: count(Outcome::Failed),
            warned: count(Outcome::Warned),
            skipped: count(Outcome::Skipped),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct SuiteInfo {
    pub suite: String,
    pub profile: String,
    pub settings: Value,
    /// All that its cases cite, whether or not they ran, and whatever else was found broken.
    pub requirements: Vec<Arc<Requirement>>,
    /// What cases in other shards check, where those here were not allowed to run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_to_other_shards: Vec<String>,
}

impl SuiteInfo {
    pub fn holds(&self, case: &CaseResult) -> bool {
        (&case.suite, &case.profile) == (&self.suite, &self.profile)
    }
}

/// Why a run ended early.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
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

impl Verdict {
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::Invalid => 2,
            Self::Unreachable => 3,
            Self::Incomplete => 4,
        }
    }
}

/// Which parts of a run these results are.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Shards {
    pub included: BTreeSet<usize>,
    pub count: usize,
    /// A checksum of what was dealt out. Only shards that agree in it are parts of one run.
    pub whole: u32,
}

#[derive(Deserialize, Serialize)]
pub struct Run {
    /// In RFC 3339.
    pub started: String,
    pub duration_ms: f64,
    pub subject: String,
    /// Whether a broken SHOULD fails the run.
    pub strict: bool,
    #[serde(rename = "halted")]
    pub halt: Option<Halt>,
    /// The cases of its suites that no filter selected, each with its suite and profile.
    pub filtered_out: BTreeSet<String>,
    pub shards: Option<Shards>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load: Option<Load>,
    pub suites: Vec<SuiteInfo>,
    pub cases: Vec<CaseResult>,
}

impl Run {
    pub fn summary(&self) -> Summary {
        Summary::of(self.cases.iter())
    }

    /// Whether this outcome fails the run.
    pub fn is_failure(&self, outcome: Outcome) -> bool {
        outcome.is_failure(self.strict)
    }

    /// What no case checked because its cases were skipped: the ids of requirements that would fail the run,
    /// and of cases that cite none. A skip that is `excused` leaves nothing unchecked.
    pub fn unchecked(&self, excused: impl Fn(&CaseResult) -> bool) -> BTreeSet<&str> {
        let least = if self.strict { Level::Should } else { Level::Must };
        let mut unchecked = BTreeSet::new();
        for info in &self.suites {
            let (skipped, ran): (Vec<_>, Vec<_>) = self
                .cases
                .iter()
                .filter(|case| info.holds(case))
                .partition(|case| case.skip_reason.is_some());
            let checked: HashSet<_> =
                ran.iter().flat_map(|case| &case.checks).chain(&info.left_to_other_shards).collect();
            let levels: HashMap<_, _> = info.requirements.iter().map(|each| (&each.id, each.level)).collect();
            let is_open =
                |id: &&String| levels.get(id).is_none_or(|level| *level >= least) && !checked.contains(id);
            for case in skipped.into_iter().filter(|case| !excused(case)) {
                unchecked.extend(case.checks.iter().filter(is_open).map(String::as_str));
                unchecked.extend(case.checks.is_empty().then_some(case.id.as_str()));
            }
        }
        unchecked
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict_without(|_| false)
    }

    /// The verdict if the failures and skips that are `excused` did not count.
    pub fn verdict_without(&self, excused: impl Fn(&CaseResult) -> bool) -> Verdict {
        let violations = || self.cases.iter().flat_map(|case| &case.violations);
        if violations().any(|violation| violation.cause == Cause::Scenario) {
            Verdict::Invalid
        } else if self.cases.iter().any(|case| self.is_failure(case.outcome) && !excused(case)) {
            Verdict::Failed
        } else if matches!(self.halt, Some(Halt::Unreachable { .. })) {
            Verdict::Unreachable
        } else if self.halt.is_some() || !self.has_run_any() || !self.unchecked(excused).is_empty() {
            Verdict::Incomplete
        } else {
            Verdict::Passed
        }
    }

    pub fn has_run_any(&self) -> bool {
        self.cases.iter().any(|case| case.outcome != Outcome::Skipped)
    }

    /// Takes in another run of the same plan.
    pub(crate) fn add_repeat(&mut self, again: Self) {
        let places: HashMap<_, _> =
            self.cases.iter().enumerate().map(|(at, case)| (case.qualified(), at)).collect();
        for case in again.cases {
            match places.get(&case.qualified()) {
                Some(at) => self.cases[*at].add_repeat(case),
                None => self.cases.push(case),
            }
        }
        self.duration_ms += again.duration_ms;
        self.halt = again.halt;
    }
}
