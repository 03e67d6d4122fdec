//! Known failures and accepted skips, and what a run comes to against them.

mod file;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use netconform_harness::{CaseResult, Cause, Outcome, Plan, Selection, Verdict};
use netconform_protocols::Level;
use netconform_syntax::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::report::{Report, counted, in_order};

pub struct Baseline {
    path: PathBuf,
    /// By a case's id, with or without its suite and profile.
    entries: BTreeMap<String, Entry>,
    /// The comments before all else in the file, and those after the last entry.
    comments: [String; 2],
}

#[derive(Default)]
struct Entry {
    /// Several for a case whose outcome varies.
    outcomes: BTreeSet<Outcome>,
    /// If they are listed, no other requirement may be broken.
    breaks: Option<Vec<String>>,
    /// Whether the subject may crash or hang.
    crashes: bool,
    reason: String,
    /// For a case of the user's own, its scenario file, seen from the baseline's folder.
    file: Option<PathBuf>,
    comments: String,
}

/// A case against its entry.
#[derive(Clone, Copy)]
pub(crate) enum Standing<'a> {
    /// With the reason.
    Known(&'a str),
    NewFailure,
    UnexpectedPass,
    Unremarkable,
}

/// A run against a baseline.
#[derive(Deserialize, Serialize)]
pub(crate) struct Check {
    pub file: String,
    /// The reason for each, by its id with its suite and profile.
    pub known: BTreeMap<String, String>,
    new_failures: BTreeSet<String>,
    unexpected_passes: BTreeSet<String>,
    /// Entries that match no case.
    stale: BTreeSet<String>,
}

impl Check {
    /// The entries that are wrong, each with how.
    pub fn outdated(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let passes = self.unexpected_passes.iter().map(|id| ("unexpected pass", id.as_str()));
        passes.chain(self.stale.iter().map(|id| ("matches no case", id.as_str())))
    }

    /// All that fails the run.
    pub fn surprises(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.new_failures.iter().map(|id| ("new failure", id.as_str())).chain(self.outdated())
    }

    pub fn sentence(&self) -> String {
        format!(
            "Against the baseline: {} known, {}, {} unexpectedly passed, {} without a case.",
            self.known.len(),
            counted(self.new_failures.len(), "new failure"),
            self.unexpected_passes.len(),
            self.stale.len()
        )
    }

    pub fn absorb(&mut self, other: Self) {
        self.known.extend(other.known);
        self.new_failures.extend(other.new_failures);
        self.unexpected_passes.extend(other.unexpected_passes);
        self.stale.extend(other.stale);
    }
}

/// Each that `case` had, if it ran several times.
fn outcomes(case: &CaseResult) -> impl Iterator<Item = Outcome> {
    case.outcomes.iter().copied().chain([case.outcome])
}

fn crashes(case: &CaseResult) -> bool {
    case.violations.iter().any(|violation| matches!(violation.cause, Cause::Crash | Cause::Hang))
}

impl Baseline {
    fn key(&self, case: &CaseResult) -> Option<&String> {
        [case.qualified(), case.id.clone()].iter().find_map(|key| Some(self.entries.get_key_value(key)?.0))
    }

    pub(crate) fn standing(&self, case: &CaseResult, strict: bool) -> Standing<'_> {
        let is_failure = case.outcome.is_failure(strict);
        let plain = if is_failure { Standing::NewFailure } else { Standing::Unremarkable };
        // A failed probe means that nothing was tested, which no entry can excuse.
        let Some(entry) = self.key(case).filter(|_| !case.is_probe).map(|key| &self.entries[key]) else {
            return plain;
        };
        let breaks_more = entry.breaks.as_ref().is_some_and(|listed| {
            let failing = case.violations.iter().filter(|violation| strict || violation.level == Level::Must);
            let cited: HashSet<_> = failing
                .flat_map(|violation| &violation.requirements)
                .map(|cited| cited.id.as_str())
                .collect();
            case.broken().any(|id| cited.contains(id) && listed.iter().all(|known| known != id))
        });
        let worst_listed = entry.outcomes.last().copied().unwrap_or(Outcome::Failed);
        match outcomes(case).find(|outcome| !entry.outcomes.contains(outcome)) {
            _ if is_failure
                && (breaks_more || case.outcome > worst_listed || (crashes(case) && !entry.crashes)) =>
            {
                Standing::NewFailure
            }
            None if case.outcome == Outcome::Passed => Standing::Unremarkable,
            None => Standing::Known(&entry.reason),
            Some(Outcome::Skipped) => Standing::Unremarkable,
            Some(_) => Standing::UnexpectedPass,
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The entries that match no case, here or in a suite or file that this run does not load.
    fn stale(&self, plan: &Plan) -> BTreeSet<String> {
        let ids = |plan: &Plan| -> HashSet<_> {
            plan.loaded().flat_map(|(suite, case)| [suite.qualified(case), case.id.clone()]).collect()
        };
        let files: HashSet<_> =
            plan.loaded().filter_map(|(suite, case)| Some((case.file()?, &suite.dialect.profile))).collect();
        let files: HashSet<_> = files
            .into_iter()
            .filter_map(|(file, profile)| Some((file.canonicalize().ok()?, profile.as_str())))
            .collect();
        let (loaded, mut built_in) = (ids(plan), HashMap::new());
        let mut is_elsewhere = |key: &'_ str, entry: &Entry| {
            let [protocol, role, profile, _] = key.splitn(4, '/').collect::<Vec<_>>()[..] else {
                return false;
            };
            if let Some(file) = &entry.file {
                return self
                    .folder()
                    .join(file)
                    .canonicalize()
                    .is_ok_and(|file| !files.contains(&(file, profile)));
            }
            let selection = Selection {
                sources: vec![format!("{protocol}/{role}")],
                profile: Some(profile.into()),
                ..Selection::default()
            };
            let suite = built_in.entry((selection.sources.clone(), profile.to_owned()));
            suite
                .or_insert_with(|| Plan::load(&selection).map(|plan| ids(&plan)).unwrap_or_default())
                .contains(key)
        };
        let stale =
            self.entries.iter().filter(|(key, entry)| !loaded.contains(*key) && !is_elsewhere(key, entry));
        stale.map(|(key, _)| key.clone()).collect()
    }

    /// Adds to `report` how it stands against this baseline.
    pub fn judge(&self, report: &mut Report, plan: &Plan) {
        let mut check = Check {
            file: self.path.display().to_string(),
            known: BTreeMap::new(),
            new_failures: BTreeSet::new(),
            unexpected_passes: BTreeSet::new(),
            stale: self.stale(plan),
        };
        for case in &report.run.cases {
            match self.standing(case, report.run.strict) {
                Standing::Known(reason) => _ = check.known.insert(case.qualified(), reason.to_owned()),
                Standing::NewFailure => _ = check.new_failures.insert(case.id.clone()),
                Standing::UnexpectedPass => _ = check.unexpected_passes.insert(case.id.clone()),
                Standing::Unremarkable => {}
            }
        }
        report.heading.baseline = Some(check);
    }

    /// Makes the file say what `report` found, and returns the entries that it no longer has, with their reasons.
    pub fn update(&mut self, report: &Report, plan: &Plan) -> Result<Vec<String>> {
        let run = &report.run;
        if run.halt.is_some()
            || run.verdict() == Verdict::Invalid
            || !run.has_run_any()
            || run.cases.iter().any(|case| case.is_probe)
        {
            return Err(Error::new(format!(
                "{} is left as it was, since the run did not test the subject to its end",
                self.path.display()
            )));
        }
        // Without `file`, an entry that was written by hand may be for a scenario that this run does not load.
        let built_in = plan.loaded().filter(|(_, case)| case.file().is_none());
        let prefixes: HashSet<_> =
            built_in.map(|(suite, _)| format!("{}/{}/", suite.name(), suite.dialect.profile)).collect();
        let is_surely_gone = |key: &String| {
            let entry = &self.entries[key];
            entry.file.is_some()
                || entry.reason.is_empty()
                || prefixes.iter().any(|prefix| key.starts_with(prefix))
        };
        let mut removed: Vec<_> = self.stale(plan).into_iter().filter(is_surely_gone).collect();
        for case in &run.cases {
            let listed = self.key(case).cloned();
            let old = listed.as_ref().map(|key| &self.entries[key]);
            let is_wanted = match case.outcome {
                // It did not run, so what is known of it stands.
                Outcome::Skipped if old.is_some() => continue,
                // One run shows only one of the outcomes of a case that varies.
                _ if old.is_some_and(|old| old.outcomes.len() > 1)
                    && case.outcomes.is_empty()
                    && matches!(
                        self.standing(case, run.strict),
                        Standing::Known(_) | Standing::Unremarkable
                    ) =>
                {
                    continue;
                }
                Outcome::Passed => false,
                Outcome::Warned => {
                    run.strict || old.is_some_and(|old| old.outcomes.contains(&Outcome::Warned))
                }
                Outcome::Skipped | Outcome::Failed => true,
            };
            if !is_wanted {
                removed.extend(listed);
                continue;
            }
            let file =
                case.location.as_ref().and_then(|location| self.seen_from_here(location.file.as_ref()));
            let entry = self.entries.entry(listed.unwrap_or_else(|| case.qualified())).or_default();
            entry.outcomes = outcomes(case).collect();
            entry.breaks = Some(in_order(case.broken()).into_iter().map(str::to_owned).collect::<Vec<_>>())
                .filter(|ids| !ids.is_empty());
            (entry.file, entry.crashes) = (file, crashes(case));
        }
        let removed = removed.iter().filter_map(|key| self.entries.remove_entry(key));
        let removed =
            removed.map(|(key, entry)| format!("{key}  {}", entry.reason).trim_end().to_owned()).collect();
        netconform_syntax::save(&self.path, &self.text()).map(|()| removed)
    }

    fn seen_from_here(&self, file: &Path) -> Option<PathBuf> {
        pathdiff::diff_paths(file.canonicalize().ok()?, self.folder().join(".").canonicalize().ok()?)
    }
}
