//! Requirements against the cases that check them.

use std::collections::HashMap;

use netconform_harness::{CaseResult, Outcome, Run, SuiteInfo};
use netconform_protocols::{Level, Requirement};

use crate::report::in_order;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    Met,
    Broken(Level),
    /// Each case for it that ran failed for another reason.
    Inconclusive,
    Unchecked,
}

impl Standing {
    pub fn words(self) -> &'static str {
        match self {
            Self::Met => "met",
            Self::Broken(Level::May) => "not offered",
            Self::Broken(_) => "broken",
            Self::Inconclusive => "inconclusive",
            Self::Unchecked => "unchecked",
        }
    }

    /// The outcome whose colour and filter it has.
    pub fn like(self) -> Outcome {
        match self {
            Self::Met | Self::Broken(Level::May) => Outcome::Passed,
            Self::Broken(Level::Should) => Outcome::Warned,
            Self::Broken(Level::Must) => Outcome::Failed,
            Self::Inconclusive | Self::Unchecked => Outcome::Skipped,
        }
    }
}

pub(crate) struct Row<'a> {
    pub requirement: &'a Requirement,
    pub standing: Standing,
    /// Those that cite it or found it broken, the worst first.
    pub cases: Vec<&'a CaseResult>,
}

/// The MUSTs first, and of each level those that are broken.
pub(crate) fn rows<'a>(run: &'a Run, info: &'a SuiteInfo) -> Vec<Row<'a>> {
    let mut by_requirement: HashMap<&str, Vec<&CaseResult>> = HashMap::new();
    for case in run.cases.iter().filter(|case| info.holds(case)) {
        case.requirements.iter().for_each(|id| by_requirement.entry(id).or_default().push(case));
    }
    let by_id: HashMap<_, _> = info.requirements.iter().map(|each| (each.id.as_str(), &**each)).collect();
    let row = |id| {
        let mut cases = by_requirement.remove(id).unwrap_or_default();
        cases.sort_by_key(|case| std::cmp::Reverse(case.outcome));
        let violations = cases.iter().flat_map(|case| &case.violations);
        let breaches =
            violations.filter(|violation| violation.requirements.iter().any(|cited| cited.id == id));
        let shows_it = |case: &&CaseResult| case.outcome != Outcome::Failed && case.skip_reason.is_none();
        let standing = match breaches.map(|violation| violation.level).max() {
            Some(level) => Standing::Broken(level),
            None if cases.iter().any(shows_it) => Standing::Met,
            None if cases.iter().any(|case| case.outcome == Outcome::Failed) => Standing::Inconclusive,
            None => Standing::Unchecked,
        };
        Row { requirement: by_id[id], standing, cases }
    };
    let mut rows: Vec<_> = in_order(by_id.keys().copied()).into_iter().map(row).collect();
    rows.sort_by_key(|row| {
        std::cmp::Reverse((row.requirement.level, row.standing.like().max(Outcome::Passed)))
    });
    rows
}
