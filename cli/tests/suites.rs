//! Every built-in case against the mocks, and every mutant and legal variation against the cases, each by name.

mod support;

use std::collections::BTreeSet;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use netconform::BuiltInMocks;
use netconform::harness::{Case, CaseResult, Cause, Outcome, Plan, Selection, Suite};
use netconform::protocols::{Dialect, Level, Overrides};
use netconform::syntax::{self, Node};
use support::{Variant, repository, simulate};

type SuiteTest = Box<dyn FnOnce(&Suite) -> Result<(), Failed> + Send>;

impl Variant {
    fn overrides(&self) -> Overrides {
        let settings = self.0.get("set").map(|set| set.entries().unwrap()).unwrap_or_default();
        let explicit =
            settings.iter().map(|(key, value)| (key.name.to_string(), value.text().unwrap().to_owned()));
        Overrides { explicit: explicit.collect(), for_mock: true, ..Overrides::default() }
    }

    fn holds_in(&self, dialect: &Dialect) -> bool {
        let lists = |profiles: &Node| {
            profiles.list().unwrap().iter().any(|name| name.text().unwrap() == dialect.profile)
        };
        self.0.get("profiles").is_none_or(lists) && !self.text("breaks").is_some_and(|id| dialect.waives(id))
    }

    fn run(&self, suite: &Suite, filter: Option<&str>) -> Vec<CaseResult> {
        // Loading a suite takes longer than running a few of its cases, so only other settings call for it.
        if self.0.get("set").is_none() && self.text("caught_by").is_none() {
            let cites =
                |case: &&Arc<Case>| filter.is_none_or(|id| case.checks.iter().any(|cited| cited.id == id));
            let part = Suite {
                dialect: suite.dialect.clone(),
                role: suite.role,
                cases: suite.cases.iter().filter(cites).cloned().collect(),
            };
            return simulate(
                &Plan { suites: vec![part], overrides: self.overrides(), ..Plan::default() },
                Arc::new(self.clone()),
            );
        }
        let selection = Selection {
            sources: vec![suite.name()],
            profile: Some(suite.dialect.profile.clone()),
            overrides: self.overrides(),
            filters: filter.map(str::to_owned).into_iter().collect(),
            shard: None,
        };
        simulate(&Plan::load(&selection).unwrap(), Arc::new(self.clone()))
    }
}

fn variants(suite: &Suite) -> Vec<Variant> {
    let folder = repository().join("scenarios/mutants").join(&suite.dialect.protocol.name);
    let stems =
        suite.dialect.file_stems(suite.role).into_iter().chain([format!("{}-both", suite.dialect.profile)]);
    let files: Vec<_> = stems.map(|stem| folder.join(stem + ".yaml")).collect();
    let entries = files
        .iter()
        .filter(|file| file.exists())
        .flat_map(|file| syntax::read(file).unwrap().list().unwrap().to_vec());
    entries
        .inspect(|entry| {
            _ = entry
                .fields(&["id", "breaks", "caught_by", "set", "mock", "listen", "rules", "profiles"])
                .unwrap()
        })
        .map(Variant)
        .filter(|variant| variant.holds_in(&suite.dialect))
        .collect()
}

fn all_pass(results: &[CaseResult]) -> Result<(), Failed> {
    match results.iter().find(|result| result.outcome != Outcome::Passed) {
        Some(result) => {
            Err(format!("{}: {:?} {:#?}", result.id, result.skip_reason, result.violations).into())
        }
        None => Ok(()),
    }
}

fn reports(result: &CaseResult, requirement: &str) -> bool {
    let subjects_faults = result.violations.iter().filter(|violation| violation.cause != Cause::Scenario);
    subjects_faults.flat_map(|violation| &violation.requirements).any(|cited| cited.id == requirement)
}

fn none_of(problem: &str, names: BTreeSet<&str>) -> Result<(), Failed> {
    if names.is_empty() { Ok(()) } else { Err(format!("{problem}: {names:#?}").into()) }
}

fn is_caught(variant: &Variant, suite: &Suite, requirement: &str) -> Result<(), Failed> {
    let results = variant.run(suite, variant.text("caught_by").or(Some(requirement)));
    let level = suite.dialect.level(requirement);
    let weighs_enough = |result: &CaseResult| match result.outcome {
        Outcome::Failed => true,
        Outcome::Warned => level < Level::Must,
        Outcome::Passed | Outcome::Skipped => level == Level::May,
    };
    match results.iter().any(|result| reports(result, requirement) && weighs_enough(result)) {
        true => Ok(()),
        false => Err(format!("no case reports {requirement}: {results:#?}").into()),
    }
}

fn requirements_are_covered(suite: &Suite) -> Result<(), Failed> {
    let binding: Vec<_> = suite
        .dialect
        .requirements()
        .filter(|each| each.role.as_ref().is_none_or(|role| role == suite.dialect.role(suite.role)))
        .collect();
    let cited = || suite.cases.iter().flat_map(|case| case.checks.iter());
    let variants = variants(suite);
    let has_mutant = |id: &str| variants.iter().any(|variant| variant.text("breaks") == Some(id));
    let ids = || binding.iter().map(|requirement| requirement.id.as_str());
    none_of(
        "cases that cite nothing",
        suite.cases.iter().filter(|case| case.checks.is_empty()).map(|case| case.id.as_str()).collect(),
    )?;
    none_of(
        "cited for the wrong role",
        cited().filter(|each| !binding.contains(each)).map(|each| each.id.as_str()).collect(),
    )?;
    none_of("cited by no case", ids().filter(|id| cited().all(|each| each.id != *id)).collect())?;
    none_of(
        "without a mutant",
        ids().filter(|id| suite.dialect.level(id) > Level::May && !has_mutant(id)).collect(),
    )
}

/// A case that no mutant fails, for a requirement of its own, may be checking nothing.
fn every_case_can_fail(suite: &Suite) -> Result<(), Failed> {
    let mut unproven: Vec<_> = suite.cases.clone();
    for variant in variants(suite) {
        let Some(requirement) = variant.text("breaks") else { continue };
        let caught: Vec<_> = variant
            .run(suite, Some(requirement))
            .into_iter()
            .filter(|result| reports(result, requirement))
            .collect();
        unproven.retain(|case| caught.iter().all(|result| result.id != case.id));
    }
    unproven.retain(|case| case.checks.iter().any(|cited| cited.level > Level::May));
    none_of("failed by no mutant", unproven.iter().map(|case| case.id.as_str()).collect())
}

fn main() {
    let mut trials = Vec::new();
    for suite in Plan::load(&Selection {
        overrides: Overrides { for_mock: true, ..Overrides::default() },
        ..Selection::default()
    })
    .unwrap()
    .suites
    .into_iter()
    .map(Arc::new)
    {
        let name = format!("{}/{}", suite.name(), suite.dialect.profile);
        let mut add = |name: String, test: SuiteTest| {
            let suite = suite.clone();
            trials.push(Trial::test(name, move || test(&suite)));
        };
        for case in suite.cases.clone() {
            add(
                case.id.clone(),
                Box::new(|suite| {
                    let alone = Suite { dialect: suite.dialect.clone(), role: suite.role, cases: vec![case] };
                    all_pass(&simulate(
                        &Plan { suites: vec![alone], overrides: Overrides::default(), ..Plan::default() },
                        Arc::new(BuiltInMocks),
                    ))
                }),
            );
        }
        for variant in variants(&suite) {
            let id = variant.text("id").unwrap();
            match variant.text("breaks").map(str::to_owned) {
                Some(broken) => add(
                    format!("mutant/{name}/{id}"),
                    Box::new(move |suite| is_caught(&variant, suite, &broken)),
                ),
                None => add(
                    format!("legal/{name}/{id}"),
                    Box::new(move |suite| all_pass(&variant.run(suite, None))),
                ),
            }
        }
        add(format!("coverage/{name}/requirements"), Box::new(requirements_are_covered));
        add(format!("coverage/{name}/every-case-can-fail"), Box::new(every_case_can_fail));
    }
    assert!(!trials.is_empty());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
