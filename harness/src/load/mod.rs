//! Runs cases as many users at once, and measures the replies.

mod crowd;
mod figures;
mod tally;
mod threshold;

use std::cell::RefCell;
use std::io;
use std::time::{Duration, Instant, SystemTime};

use netconform_protocols::Side;
use netconform_syntax::{Error, Result};

use crate::conversation::Trial;
use crate::runner::{PROBE_FAILED, Scribe, Worker, greet, sum_up};
use crate::subject::Launcher;
use crate::{Case, CaseResult, Event, Halt, Options, Outcome, Plan, Run, Suite};
use crowd::Crowd;
pub use figures::{Failures, Interval, Load};
use tally::{CaseTally, Tally};
pub use threshold::{LatencyLimit, Threshold};

const SPARE_FILES: usize = 32;

pub struct Loading {
    pub users: usize,
    pub duration: Option<Duration>,
    pub runs: Option<u64>,
    /// Runs a second. Without it, each user starts a run as its last one ends.
    pub rate: Option<f64>,
    pub thresholds: Vec<Threshold>,
}

impl Loading {
    pub fn check<'p>(&self, plan: &'p Plan, options: &Options) -> Result<&'p Suite> {
        let suite = options.only_suite(plan, "load")?;
        if suite.role == Side::Client {
            return Err(Error::new("`load` tests a server, and these cases test a client"));
        }
        // A file's cases are the user's to judge, though their protocol may keep `run` to one at a time.
        let is_unfit = |case: &Case| {
            let risks_ban =
                case.strikes > 0 || case.steps.iter().any(|step| step.risks_ban(case, &suite.dialect));
            case.stops || case.fresh || risks_ban || (case.exclusive && case.file().is_none())
        };
        match suite.cases.iter().find(|case| is_unfit(case)) {
            Some(case) => {
                Err(Error::new(format!("`{}` needs the subject to itself, so it cannot be a load", case.id))
                    .help("select other cases with --filter, or write a scenario for one user"))
            }
            None => self.check_open_files(suite).map(|()| suite),
        }
    }

    /// A connection that we cannot open would look like the subject's fault.
    fn check_open_files(&self, suite: &Suite) -> Result<()> {
        let actors = suite.cases.iter().map(|case| case.actors.len()).max().unwrap_or(0);
        let needed = self.users * actors + SPARE_FILES;
        let opened = io::pipe()
            .and_then(|(pipe, _)| (0..needed).map(|_| pipe.try_clone()).collect::<io::Result<Vec<_>>>());
        opened.map(drop).map_err(|error| {
            Error::new(format!("{} users need {needed} open files: {error}", self.users))
                .help("raise the limit with `ulimit -n`, or lower --users")
        })
    }

    fn tolerates_failures(&self) -> bool {
        self.thresholds.iter().any(|threshold| matches!(threshold, Threshold::Failures(_)))
    }
}

/// Each case has one result, which shows its first few distinct faults. Each threshold has one too.
pub async fn load(
    plan: &Plan,
    options: &Options,
    loading: &Loading,
    listener: &mut dyn FnMut(Event<'_>),
    interrupt: impl Future<Output = ()>,
) -> Result<Run> {
    let (suite, started) = (loading.check(plan, options)?, (SystemTime::now(), Instant::now()));
    let skips: Vec<_> = suite.cases.iter().map(|case| options.reason_to_skip(suite, case, &mut 0)).collect();
    let cases: Vec<_> =
        suite.cases.iter().zip(&skips).filter(|(_, skip)| skip.is_none()).map(|(case, _)| &**case).collect();
    let mut stage = options.stage(suite, cases.iter().copied());
    // A violation has the events before it all the same.
    stage.keeps_conversations = false;
    let (launcher, scribe) = (Launcher::new(&options.subject, &stage), Scribe::new(suite, options));
    let probes = crate::plan::probes(&stage.dialect, stage.role, &stage.endpoints);
    let mut worker = Worker { launcher: &launcher, probes: &probes, instance: None };
    let (tally, mut results) = (RefCell::new(Tally::new(cases.len())), Vec::new());
    let work = async {
        if cases.is_empty() {
            return Ok(());
        }
        if let Some(failure) = greet(&mut worker, &plan.overrides, &scribe).await? {
            results.push(failure);
            return Ok(());
        }
        if worker.prepare(false).await.is_err() {
            return Err(Halt::Lost);
        }
        let crowd = Crowd::new(&worker, &cases, loading, &tally);
        crowd.run(listener).await;
        if let Some(reason) = tally.borrow().nobody_there() {
            return Err(scribe.unreachable(reason, &[]));
        }
        let mut fall = worker.check_up(cases[0]).await;
        if probes.is_empty() && !fall.felled_subject() {
            fall = crowd.call_witness().await.unwrap_or(fall);
        }
        tally.borrow_mut().add_fall(fall);
        Ok(())
    };
    let halt = tokio::select! {
        biased;
        () = interrupt => Some(Halt::Interrupted),
        ran = work => ran.err(),
    };
    worker.retire().await;

    let mut tally = tally.into_inner();
    if matches!(halt, Some(Halt::Unreachable { .. })) {
        tally = Tally::new(cases.len());
    }
    let unrun = halt
        .as_ref()
        .map_or(if results.is_empty() { "the load ended first" } else { PROBE_FAILED }, Halt::reason);
    let mut counted = tally.cases.iter();
    for (case, skip) in suite.cases.iter().zip(skips) {
        let own = skip.is_none().then(|| counted.next()).flatten();
        results.push(match own {
            Some(own) if own.runs > 0 => result(&scribe, case, own, loading),
            _ => {
                let reason = skip.or_else(|| own?.skipped.clone()).unwrap_or(unrun.to_owned());
                scribe.result(case, &Trial { skipped: Some(reason), ..Trial::default() })
            }
        });
    }
    let figures = tally.figures(loading);
    let thresholds = loading.thresholds.iter().copied().chain(loading.rate.map(|_| Threshold::KeepsPace));
    let judged = thresholds.filter_map(|threshold| Some(threshold.judge(&tally, figures.as_ref()?, &scribe)));
    results.extend(judged);
    results.iter().for_each(|result| listener(Event::Finished(result)));
    Ok(Run { load: figures, ..sum_up(plan, options, started, halt, results) })
}

fn result(scribe: &Scribe<'_>, case: &Case, own: &CaseTally, loading: &Loading) -> CaseResult {
    let all_runs = own.runs + own.skipped_runs;
    let skipped =
        own.skipped.as_ref().map(|reason| format!("{reason} ({} of {all_runs} runs)", own.skipped_runs));
    let mut result = scribe.result(case, &Trial { skipped, ..Trial::default() });
    // Each is censored by itself, with the secrets of its own run.
    for (at, fault) in own.faults.iter().enumerate() {
        let mut shown = scribe.result(case, &fault.trial);
        result.outcome = result.outcome.max(shown.outcome);
        if at == 0 {
            result.conversation = shown.conversation;
        }
        for violation in shown.violations.iter_mut().filter(|_| fault.runs > 0) {
            violation.summary += &format!(" ({} of {} runs)", fault.runs, own.runs);
        }
        result.violations.append(&mut shown.violations);
        shown.requirements.retain(|id| !result.requirements.contains(id));
        result.requirements.append(&mut shown.requirements);
    }
    let has_fallen = own.faults.iter().any(|fault| fault.trial.felled_subject());
    if result.outcome == Outcome::Failed && loading.tolerates_failures() && !has_fallen {
        result.outcome = Outcome::Warned;
    }
    result
}
