//! Runs a plan, suite by suite.

mod board;
mod live;
mod lookalike;
mod opening;
mod scribe;
mod shift;
mod simulated;
mod suite_info;
mod worker;

use std::cell::RefCell;
use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use netconform_protocols::Side;
use netconform_syntax::{Error, Result};
use netconform_transport::TimeScale;

use crate::conversation::Stage;
use crate::outcome::milliseconds;
use crate::plan::ids;
use crate::{Case, CaseResult, Halt, Mocks, Plan, Run, Shards, Snapshots, Subject, Suite};
use board::Board;
pub(crate) use opening::{PROBE_FAILED, greet};
pub(crate) use scribe::Scribe;
use suite_info::describe;
pub(crate) use worker::{LAST_LOOK, Worker, attach_output};

const DEFAULT_WAIT: Duration = Duration::from_secs(30);

pub struct Options {
    pub subject: Subject,
    /// For cases in which a mock plays the subject's peer.
    pub mocks: Arc<dyn Mocks>,
    pub jobs: Option<usize>,
    /// Whether cases may harm a subject that the harness cannot restart.
    pub disruptive: bool,
    pub strict: bool,
    /// How long the subject may take to come up.
    pub wait: Option<Duration>,
    pub scale: TimeScale,
    /// What a command that reruns one case needs beside the case itself.
    pub rerun_arguments: Vec<String>,
    /// How many times the whole plan runs.
    pub repeat: usize,
    /// Whether each result has its whole conversation.
    pub keeps_conversations: bool,
    /// Whether results may name a live server's players.
    pub shows_players: bool,
    pub snapshots: Snapshots,
}

impl Options {
    pub fn new(subject: Subject, mocks: Arc<dyn Mocks>) -> Self {
        Self {
            subject,
            mocks,
            jobs: None,
            disruptive: false,
            strict: false,
            wait: None,
            scale: TimeScale::REAL,
            rerun_arguments: Vec::new(),
            repeat: 1,
            keeps_conversations: false,
            shows_players: false,
            snapshots: Snapshots::default(),
        }
    }

    pub(crate) fn stage<'c>(&self, suite: &Suite, mut cases: impl Iterator<Item = &'c Case>) -> Stage {
        let takes_operations = suite.dialect.settings.get("adapter").is_none_or(|adapter| adapter == "yes");
        let is_running = matches!(self.subject, Subject::Target(_));
        Stage {
            dialect: suite.dialect.clone(),
            role: suite.role,
            scale: if matches!(self.subject, Subject::Mock(_)) { TimeScale::REAL } else { self.scale },
            calls_client: takes_operations && cases.any(Case::calls_client),
            wait: self.wait.unwrap_or(if is_running { Duration::ZERO } else { DEFAULT_WAIT }),
            mocks: self.mocks.clone(),
            endpoints: self.subject.endpoints(&suite.dialect.protocol),
            keeps_conversations: self.keeps_conversations,
            snapshots: self.snapshots.clone(),
        }
    }

    /// The one suite of `plan`, for a `command` that takes no more and always disrupts.
    pub(crate) fn only_suite<'p>(&self, plan: &'p Plan, command: &str) -> Result<&'p Suite> {
        let [suite] = &plan.suites[..] else {
            let names: Vec<_> = plan.suites.iter().map(Suite::name).collect();
            return Err(Error::new(format!(
                "`{command}` takes one suite, and these are {}",
                names.join(", ")
            ))
            .help("name one role and, with --profile, one profile"));
        };
        if !self.may_disrupt() {
            return Err(Error::new(format!(
                "`{command}` can stop a live subject, and players may notice it"
            ))
            .help("add --disruptive if this one may be disturbed, or start one with --spawn"));
        }
        self.check(plan).map(|()| suite)
    }

    fn may_disrupt(&self) -> bool {
        self.disruptive || self.subject.is_owned()
    }

    /// Why `case` cannot run, if that is known before it does. `strikes` counts what the cases before it send
    /// towards a ban.
    pub fn reason_to_skip(&self, suite: &Suite, case: &Case, strikes: &mut u64) -> Option<String> {
        let endpoints = self.subject.endpoints(&suite.dialect.protocol);
        let max_strikes = suite.dialect.max_strikes().filter(|_| matches!(self.subject, Subject::Target(_)));
        if let Some(reason) = &case.unmet {
            Some(reason.clone())
        } else if let Some(missing) = case.endpoints().find(|needed| !endpoints.contains(needed)) {
            Some(format!(
                "needs the endpoint `{missing}`: give `{missing}=ADDR`, or `{{port.{missing}}}` in --spawn"
            ))
        } else if case.disruptive && !self.may_disrupt() {
            Some("disruptive; add --disruptive, or use --spawn".to_owned())
        } else if case.strikes > 0 && max_strikes.is_some_and(|max| *strikes + case.strikes > max) {
            Some("could earn a ban; use --spawn, or raise the setting `max_strikes`".to_owned())
        } else {
            *strikes += case.strikes;
            None
        }
    }

    /// Refuses a subject that cannot, or may not, take this plan.
    pub fn check(&self, plan: &Plan) -> Result<()> {
        plan.suites.iter().try_for_each(|suite| check_fit(suite, self))
    }
}

/// What passes from suite to suite, and from one repeat to the next.
#[derive(Default)]
struct Progress {
    /// What has been sent towards a ban.
    strikes: u64,
    is_repeat: bool,
}

pub enum Event<'a> {
    /// With the case's id.
    Running(&'a str),
    Finished(&'a CaseResult),
}

/// Runs until every case has a result or `interrupt` completes. An error means that nothing was contacted.
pub async fn run(
    plan: &Plan,
    options: &Options,
    listener: &mut dyn FnMut(Event<'_>),
    interrupt: impl Future<Output = ()>,
) -> Result<Run> {
    options.check(plan)?;
    let (mut interrupt, mut progress) = (pin!(interrupt), Progress::default());
    let mut run = run_once(plan, options, listener, &mut interrupt, &mut progress).await;
    for _ in 1..options.repeat {
        // A probe may have failed for a wrong password, which must not be sent again.
        if run.halt.is_some() || run.cases.iter().any(|case| case.is_probe) {
            break;
        }
        progress.is_repeat = true;
        let so_far: HashMap<_, _> = run.cases.iter().map(|case| (case.qualified(), case.outcome)).collect();
        let mut tell_news = |event: Event<'_>| match event {
            Event::Finished(case)
                if so_far.get(&case.qualified()).is_some_and(|known| *known >= case.outcome) => {}
            event => listener(event),
        };
        run.add_repeat(run_once(plan, options, &mut tell_news, &mut interrupt, &mut progress).await);
    }
    Ok(run)
}

async fn run_once(
    plan: &Plan,
    options: &Options,
    listener: &mut dyn FnMut(Event<'_>),
    interrupt: impl Future<Output = ()>,
    progress: &mut Progress,
) -> Run {
    let (started, clock) = (SystemTime::now(), Instant::now());
    let listener = RefCell::new(listener);
    let boards: Vec<_> = plan.suites.iter().map(|suite| Board::new(suite, options, &listener)).collect();
    let suites = async {
        for board in &boards {
            run_suite(board, plan, options, progress).await?;
        }
        Ok(())
    };
    let halt = tokio::select! {
        biased;
        () = interrupt => Some(Halt::Interrupted),
        ran = suites => ran.err(),
    };
    halt.iter().for_each(|halt| boards.iter().for_each(|board| board.skip_rest(halt.reason())));
    let cases: Vec<_> = boards.into_iter().flat_map(Board::into_results).collect();
    sum_up(plan, options, (started, clock), halt, cases)
}

/// The run that began at `started` and ends now.
pub(crate) fn sum_up(
    plan: &Plan,
    options: &Options,
    (started, clock): (SystemTime, Instant),
    halt: Option<Halt>,
    cases: Vec<CaseResult>,
) -> Run {
    Run {
        started: humantime::format_rfc3339_seconds(started).to_string(),
        duration_ms: milliseconds(clock.elapsed()),
        strict: options.strict,
        filtered_out: ids(&plan.filtered_out).collect(),
        shards: plan.shard.map(|shard| Shards {
            included: [shard.index].into(),
            count: shard.count,
            whole: plan.dealt ^ u32::from(options.strict),
        }),
        suites: plan.suites.iter().map(|suite| describe(suite, plan, options, &cases)).collect(),
        subject: plan.redact(&options.subject.to_string()),
        load: None,
        halt,
        cases,
    }
}

fn check_fit(suite: &Suite, options: &Options) -> Result<()> {
    let name = suite.name();
    if let Subject::Mock(mocks) = &options.subject {
        mocks.mock(&suite.dialect, suite.role)?;
    }
    for (case, dialect) in suite.cases.iter().filter_map(|case| Some((case, case.mock.as_ref()?))) {
        options.mocks.mock(dialect, Side::Server).map_err(|error| error.at(&case.span))?;
    }
    match (&options.subject, suite.role, suite.dialect.connecting_disrupts()) {
        (Subject::Target(_), Side::Client, _) => {
            Err(Error::new(format!("{name} tests a client, which has no address to connect to"))
                .help("use --spawn CMD, or --listen ADDR and start the client yourself"))
        }
        (Subject::Listen(_), Side::Server, _) => {
            Err(Error::new(format!("{name} tests a server, which will not connect to us"))
                .help("use --target ADDR or --spawn CMD"))
        }
        (Subject::Target(_), _, Some(harm)) if !options.disruptive => Err(Error::new(harm)
            .help("add --disruptive if this server may be disturbed, or start one with --spawn")),
        _ => Ok(()),
    }
}

async fn run_suite(
    board: &Board<'_, '_>,
    plan: &Plan,
    options: &Options,
    progress: &mut Progress,
) -> std::result::Result<(), Halt> {
    let suite = board.suite;
    let mut runnable = Vec::new();
    for (index, case) in suite.cases.iter().enumerate() {
        match options.reason_to_skip(suite, case, &mut progress.strikes) {
            Some(reason) => board.skip(index, &reason),
            None => runnable.push(index),
        }
    }
    let mut stage = options.stage(suite, runnable.iter().map(|index| &*suite.cases[*index]));
    stage.snapshots.update &= !progress.is_repeat;
    match &options.subject {
        _ if runnable.is_empty() => {}
        Subject::Mock(_) => {
            let jobs =
                options.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
            simulated::run(board, &stage, &options.subject, runnable, jobs).await;
        }
        _ => live::run(board, &stage, options, &plan.overrides, runnable).await?,
    }
    Ok(())
}
