//! Walks a suite's cases to a state, sends generated messages there, and writes each fault as a scenario.
//!
//! Every input is first written as a scenario and then loaded and run like any other, so a finding's file holds
//! exactly what was tried.

mod campaign;
mod corpus;
mod draft;
mod finding;
mod guard;
mod input;
mod rehearsal;
mod sample;
mod secrets;
mod shrink;
mod symptom;
mod values;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use netconform_protocols::Side;
use netconform_syntax::{Error, Result, check_savable};

use crate::runner::{Scribe, Worker, greet};
use crate::subject::Launcher;
use crate::{Event, Halt, Options, Plan, Subject, Suite, Verdict};
use campaign::Campaign;
use corpus::Corpus;

pub struct Fuzzing {
    pub seed: u64,
    pub duration: Option<Duration>,
    pub inputs: Option<u64>,
    /// The folder for the findings.
    pub out: PathBuf,
}

#[derive(Default)]
pub struct Fuzzed {
    /// How many reached the subject, not counting those tried while shrinking.
    pub inputs: u64,
    /// In how many states.
    pub states: usize,
    pub findings: usize,
    pub files: Vec<PathBuf>,
    /// What was left out, and why.
    pub notes: Vec<String>,
    pub failed_probe: bool,
    /// It never got past the login, or to some state of the user's own file.
    pub falls_short: bool,
    pub halt: Option<Halt>,
    pub duration: Duration,
}

impl Fuzzed {
    pub fn verdict(&self) -> Verdict {
        match &self.halt {
            _ if self.findings > 0 || self.failed_probe => Verdict::Failed,
            Some(Halt::Unreachable { .. }) => Verdict::Unreachable,
            None if self.inputs > 0 && !self.falls_short => Verdict::Passed,
            _ => Verdict::Incomplete,
        }
    }
}

impl Fuzzing {
    /// Refuses what could not run, or could not keep its findings.
    pub fn check<'p>(&self, plan: &'p Plan, options: &Options) -> Result<&'p Suite> {
        let suite = options.only_suite(plan, "fuzz")?;
        // The folder is made only once something is found.
        let existing = self.out.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
        check_savable(&existing.join("finding.yaml"))?;
        Ok(suite)
    }
}

/// Emits each finding as a finished case. Against a mock it pauses the clock of its runtime, which must have one thread.
pub async fn fuzz(
    plan: &Plan,
    options: &Options,
    fuzzing: &Fuzzing,
    listener: &mut dyn FnMut(Event<'_>),
    interrupt: impl Future<Output = ()>,
) -> Result<Fuzzed> {
    let (suite, started) = (fuzzing.check(plan, options)?, Instant::now());
    let mut stage = options.stage(suite, suite.cases.iter().map(|case| &**case));
    let is_mock = matches!(options.subject, Subject::Mock(_));
    if is_mock && suite.role == Side::Client {
        // A mock client speaks on one endpoint.
        stage.endpoints.truncate(1);
    }
    let corpus = Corpus::new(suite, &stage);
    if corpus.states.is_empty() {
        return Err(Error::new("no selected case leads to a state in which a message can be sent")
            .help("`fuzz` starts from the valid messages that cases send, and from the schemas' examples"));
    }
    let (launcher, scribe) = (Launcher::new(&options.subject, &stage), Scribe::new(suite, options));
    let probes = crate::plan::probes(&stage.dialect, stage.role, &stage.endpoints);
    let worker = Worker { launcher: &launcher, probes: &probes, instance: None };
    let mut campaign = Campaign::new(corpus, worker, &scribe, fuzzing, listener);
    let work = async {
        match greet(&mut campaign.worker, &plan.overrides, &scribe).await? {
            None => campaign.run().await?,
            Some(failure) => campaign.fail_probe(&failure),
        }
        Ok(())
    };
    if is_mock {
        tokio::time::pause();
    }
    let halt = tokio::select! {
        biased;
        () = interrupt => Some(Halt::Interrupted),
        ran = work => ran.err(),
    };
    if is_mock {
        tokio::time::resume();
    }
    Ok(Fuzzed { halt, duration: started.elapsed(), ..campaign.end().await })
}
