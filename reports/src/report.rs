//! A run with what a reader needs beside it, and what it says of conformance.

use netconform_harness::{CaseResult, Outcome, Run, Verdict};
use serde::{Deserialize, Serialize};

use crate::baseline::Check;

/// How many names a sentence lists.
const LISTED: usize = 8;

pub struct Report {
    pub run: Run,
    pub(crate) heading: Heading,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Heading {
    pub tool: Tool,
    /// What the user calls the subject.
    pub name: Option<String>,
    pub baseline: Option<Check>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Tool {
    pub name: String,
    pub version: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Conformance {
    Conformant,
    NotConformant,
    Incomplete,
    /// A load says nothing of conformance.
    BearsLoad,
    FailsLoad,
}

impl Conformance {
    pub fn words(self) -> &'static str {
        ["conformant", "not conformant", "incomplete", "passes under load", "fails under load"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Conformant", "Not conformant", "Incomplete", "Passes under load", "Fails under load"][self as usize]
    }

    /// The outcome whose colour it has.
    pub fn like(self) -> Outcome {
        [Outcome::Passed, Outcome::Failed, Outcome::Warned, Outcome::Passed, Outcome::Failed][self as usize]
    }
}

/// The first few names, and how many more there are.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    let more = names.get(LISTED).map(|_| format!(" and {} more", names.len() - LISTED));
    names[..names.len().min(LISTED)].join(", ") + &more.unwrap_or_default()
}

/// Without repeats, and with `X-9` before `X-10`.
pub(crate) fn in_order<'a>(ids: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut ids: Vec<_> = ids.into_iter().collect();
    ids.sort_by_key(|id| (id.trim_end_matches(|c: char| c.is_ascii_digit()), id.len(), *id));
    ids.dedup();
    ids
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Report {
    pub fn new(run: Run, name: Option<String>) -> Self {
        let tool = Tool { name: "netconform".into(), version: env!("CARGO_PKG_VERSION").into() };
        Self { run, heading: Heading { tool, name, baseline: None } }
    }

    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.heading.name = Some(name.to_owned());
        self
    }

    pub(crate) fn name(&self) -> &str {
        self.heading.name.as_ref().unwrap_or(&self.run.subject)
    }

    /// The reason, which may be empty, for which the baseline accepts how this case went.
    pub(crate) fn known(&self, case: &CaseResult) -> Option<&str> {
        self.heading.baseline.as_ref()?.known.get(&case.qualified()).map(String::as_str)
    }

    pub fn lacks_shards(&self) -> bool {
        self.run.shards.as_ref().is_some_and(|shards| shards.included.len() < shards.count)
    }

    /// No baseline changes it, and a part of a suite is never enough to conform.
    pub(crate) fn conformance(&self) -> Conformance {
        self.conformance_of(|_| true)
    }

    /// The same for some of its cases, such as one suite's.
    pub(crate) fn conformance_of(&self, counts: impl Fn(&CaseResult) -> bool) -> Conformance {
        let has_run = self.run.cases.iter().any(|case| counts(case) && case.outcome != Outcome::Skipped);
        match self.run.verdict_without(|case| !counts(case)) {
            Verdict::Failed if self.run.load.is_some() => Conformance::FailsLoad,
            Verdict::Passed if self.run.load.is_some() => Conformance::BearsLoad,
            Verdict::Failed => Conformance::NotConformant,
            Verdict::Passed if has_run && self.run.filtered_out.is_empty() && !self.lacks_shards() => {
                Conformance::Conformant
            }
            _ => Conformance::Incomplete,
        }
    }

    /// Why the verdict is what it is, a sentence each.
    pub(crate) fn reasons(&self) -> Vec<String> {
        let (run, mut reasons) = (&self.run, Vec::new());
        let failures = || run.cases.iter().filter(|case| run.is_failure(case.outcome));
        match (run.verdict(), failures().count()) {
            (Verdict::Invalid, _) => {
                reasons.push("A scenario or an adapter is at fault, so the subject is not judged.".into())
            }
            (Verdict::Passed, _) if run.load.is_some() => {}
            (Verdict::Passed, _) if self.conformance() == Conformance::Conformant => {
                reasons.push(format!(
                    "Every MUST{} of these suites was checked, and holds.",
                    if run.strict { " and SHOULD" } else { "" }
                ));
            }
            (Verdict::Passed, _) => reasons.push("It is conformant as far as it was tested.".into()),
            (_, 0) => {}
            (_, count) => {
                let broken = listed(in_order(failures().flat_map(CaseResult::broken)));
                let what = if broken.is_empty() { String::new() } else { format!(", breaking {broken}") };
                reasons.push(format!("{} failed{what}.", counted(count, "case")));
            }
        }
        reasons.extend(run.load.iter().map(crate::load::sentence));
        reasons.extend(run.halt.as_ref().map(|halt| format!("The run ended early: {}.", halt.reason())));
        let unchecked = run.unchecked(|_| false);
        if run.halt.is_none() && (!unchecked.is_empty() || !run.has_run_any()) {
            let mut why: Vec<_> = run.cases.iter().filter_map(|case| case.skip_reason.as_deref()).collect();
            why.sort_unstable();
            why.dedup();
            let what = if unchecked.is_empty() { "everything".into() } else { listed(in_order(unchecked)) };
            reasons.push(format!(
                "Skipped cases left {what} unchecked ({}).",
                why[..why.len().min(LISTED)].join("; ")
            ));
        }
        reasons.extend(
            (!run.filtered_out.is_empty())
                .then(|| format!("A filter left out {}.", counted(run.filtered_out.len(), "case"))),
        );
        let shards = run.shards.as_ref().filter(|_| self.lacks_shards());
        reasons.extend(shards.map(|shards| {
            format!("It holds {} of {}.", shards.included.len(), counted(shards.count, "shard"))
        }));
        let varying = listed(run.cases.iter().filter(|case| case.varies()).map(|case| case.id.as_str()));
        reasons
            .extend((!varying.is_empty()).then(|| format!("The outcome varies between runs of {varying}.")));
        reasons.extend(self.heading.baseline.as_ref().map(Check::sentence));
        reasons
    }

    /// The verdict for a pipeline, in which what the baseline knows does not count.
    pub(crate) fn gate(&self) -> Verdict {
        match self.run.verdict_without(|case| self.known(case).is_some()) {
            Verdict::Invalid => Verdict::Invalid,
            _ if self.heading.baseline.as_ref().is_some_and(|check| check.surprises().next().is_some()) => {
                Verdict::Failed
            }
            verdict => verdict,
        }
    }

    pub fn exit_status(&self, allow_incomplete: bool) -> u8 {
        match self.gate() {
            Verdict::Incomplete if allow_incomplete && self.run.halt.is_none() && self.run.has_run_any() => 0,
            verdict => verdict.exit_status(),
        }
    }
}
