//! A suite as tests of the user's own, for `cargo test` and nextest.

use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use netconform_harness::{Halt, Options, Outcome, Plan, Selection, Subject, Suite};
use netconform_protocols::Overrides;
use netconform_reports::{case_details, load_error};
use netconform_syntax::{Error, Result};

use crate::{BuiltInMocks, places};

/// One named test for each case. It goes in a test target with `harness = false`:
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     netconform::Tests::of("source-rcon/server").set("command", "status").spawn(["./server", "{port}"]).run()
/// }
/// ```
#[derive(Default)]
pub struct Tests {
    selection: Selection,
    targets: Vec<String>,
    command: Vec<String>,
    disruptive: bool,
    strict: bool,
}

impl Tests {
    /// A built-in suite, a scenario file, or a folder of them.
    pub fn of(source: &str) -> Self {
        Self {
            selection: Selection { sources: vec![source.to_owned()], ..Selection::default() },
            ..Self::default()
        }
    }

    #[must_use]
    pub fn profile(mut self, profile: &str) -> Self {
        self.selection.profile = Some(profile.to_owned());
        self
    }

    #[must_use]
    pub fn set(mut self, setting: &str, value: &str) -> Self {
        self.selection.overrides.explicit.push((setting.to_owned(), value.to_owned()));
        self
    }

    /// Starts the subject anew for each test. `{host}` and `{port}` are filled in.
    #[must_use]
    pub fn spawn(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { command: words.into_iter().map(Into::into).collect(), ..self }
    }

    /// Tests a server that is running. The tests of one process take turns on it.
    #[must_use]
    pub fn target(mut self, address: impl ToString) -> Self {
        self.targets.push(address.to_string());
        self
    }

    /// Also runs the cases that can harm a target.
    #[must_use]
    pub fn disruptive(self) -> Self {
        Self { disruptive: true, ..self }
    }

    /// Fails a test for a broken SHOULD too.
    #[must_use]
    pub fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    /// For running beside other tests of libtest-mimic's. A case that cannot run is an ignored test.
    pub fn trials(self) -> Result<Vec<Trial>> {
        let plan = Plan::load(&self.selection)?;
        let fixed = places(&self.targets, &plan.suites[0].dialect.protocol, None)?;
        let subject = match (self.command.is_empty(), fixed.is_empty()) {
            (true, true) => {
                return Err(Error::new("the tests have no subject").help("call `spawn` or `target`"));
            }
            (true, false) => Subject::Target(fixed),
            (false, _) => Subject::Spawn { command: self.command, fixed, folder: None },
        };
        let options = Options {
            disruptive: self.disruptive,
            strict: self.strict,
            ..Options::new(subject, Arc::new(BuiltInMocks))
        };
        options.check(&plan)?;
        let turn = (!self.targets.is_empty()).then(|| Mutex::new(()));
        let (shared, mut strikes, mut trials) = (Arc::new((options, plan.overrides, turn)), 0, Vec::new());
        for (suite, case) in
            plan.suites.iter().flat_map(|suite| suite.cases.iter().map(move |case| (suite, case)))
        {
            let reason = shared.0.reason_to_skip(suite, case, &mut strikes);
            let (alone, shared, is_ignored) =
                (suite.with_cases(vec![case.clone()]), shared.clone(), reason.is_some());
            let test = move || {
                let (options, overrides, turn) = &*shared;
                let _turn = turn.as_ref().map(|turn| turn.lock().unwrap_or_else(PoisonError::into_inner));
                reason.map_or_else(
                    || run_alone(alone, overrides, options),
                    |reason| Ok(Completion::ignored_with(reason)),
                )
            };
            trials.push(Trial::ignorable_test(suite.qualified(case), test).with_ignored_flag(is_ignored));
        }
        Ok(trials)
    }

    /// Reads the test runner's arguments, and runs or lists the tests.
    pub fn run(self) -> ExitCode {
        let secret = self.selection.overrides.explicit.iter().rfind(|(name, _)| name == "password");
        let redactor =
            netconform_protocols::Redactor::new(&[], secret.map(|(_, password)| password.as_str()));
        match self.trials() {
            Ok(trials) => libtest_mimic::run(&Arguments::from_args(), trials).exit_code(),
            Err(error) => {
                anstream::eprint!("{}", load_error(&error, &redactor));
                ExitCode::FAILURE
            }
        }
    }
}

fn run_alone(
    suite: Suite,
    overrides: &Overrides,
    options: &Options,
) -> std::result::Result<Completion, Failed> {
    let plan = Plan { suites: vec![suite], overrides: overrides.clone(), ..Plan::default() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut run =
        runtime.block_on(netconform_harness::run(&plan, options, &mut |_| {}, std::future::pending()))?;
    if let Some(Halt::Unreachable { reason, output }) = &run.halt {
        return Err([std::slice::from_ref(reason), output]
            .concat()
            .iter()
            .map(|line| netconform_reports::printable(line) + "\n")
            .collect::<String>()
            .into());
    }
    // The first is the probe, if that failed.
    let mut result = run.cases.remove(0);
    result.rerun = None;
    match result.outcome {
        outcome if run.is_failure(outcome) => Err(case_details(&result).into()),
        Outcome::Skipped => Ok(Completion::ignored_with(result.skip_reason.unwrap_or_default())),
        _ => {
            eprint!("{}", case_details(&result));
            Ok(Completion::Completed)
        }
    }
}
