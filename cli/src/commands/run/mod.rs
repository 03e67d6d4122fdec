//! `netconform run`.

mod project;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use netconform::harness::{self, Options, Plan, Selection, Shard, Snapshots, Subject};
use netconform::protocols::Overrides;
use netconform::syntax::{Error, Result, check_savable, parse_duration};
use netconform::transport::TimeScale;
use netconform::{BuiltInMocks, local_places, places};
use netconform_reports::{Baseline, Report, ReportFile, Terminal, printable};

use crate::arguments::DialectOptions;
use project::FromProject;
pub use project::PROJECT_FILE;

const EXAMPLES: &str = "\
Examples:
  netconform run --mock
  netconform run source-rcon/client --profile minecraft --spawn 'python3 adapter.py'
  netconform run arma3/server --target play.example.org:2303 --report html=report.html
  netconform run --baseline known.yaml --update-baseline    (the rest from netconform.yaml)";

#[derive(Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// Built-in suites such as arcus/server, scenario files, or folders of them
    #[arg(value_name = "SUITE|PATH")]
    sources: Vec<String>,
    /// Test a running server; beside --spawn, the fixed address of the subject
    #[arg(long, value_name = "ADDR")]
    target: Vec<String>,
    /// Start the subject, and restart it when needed; {host} and {port} are filled in
    #[arg(long, value_name = "CMD")]
    spawn: Option<String>,
    /// Wait here for a client that you start yourself
    #[arg(long, value_name = "ADDR", conflicts_with = "target")]
    listen: Vec<String>,
    /// Test the built-in mocks; with no suite, all of them in every profile
    #[arg(long, conflicts_with_all = ["target", "spawn", "listen"])]
    mock: bool,
    #[command(flatten)]
    dialect: DialectOptions,
    /// For an https target: trust the certificates in this PEM file instead of the system's
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// Run only the cases whose id, or a requirement that they cite, matches
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// How many cases run at once
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Also run cases that can harm a live subject
    #[arg(long)]
    disruptive: bool,
    /// Fail on a broken SHOULD too
    #[arg(long)]
    strict: bool,
    /// Exit 0 although skipped cases left a MUST unchecked
    #[arg(long)]
    allow_incomplete: bool,
    /// How long the subject may take to come up [default: 30s; none with --target]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    wait: Option<Duration>,
    /// The subject's timers run X times as fast as the protocol's
    #[arg(long, value_name = "X")]
    time_scale: Option<TimeScale>,
    /// Write a report: json, junit, html, markdown, badge or github; the PATH `-` is standard output
    #[arg(long, value_name = "FORMAT=PATH")]
    report: Vec<ReportFile>,
    /// What reports call the subject
    #[arg(long)]
    name: Option<String>,
    /// Let reports on a --target name its players
    #[arg(long)]
    show_players: bool,
    /// Known failures and accepted skips, which do not fail the run
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Make the baseline say what this run finds
    #[arg(long)]
    update_baseline: bool,
    /// Where `snapshot` steps keep their files [default: snapshots, beside each scenario]
    #[arg(long, value_name = "DIR")]
    snapshots: Option<PathBuf>,
    /// Accept what the subject sends as its snapshots
    #[arg(long)]
    update_snapshots: bool,
    /// Run everything N times, and name the cases whose outcome varies
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,
    /// Run only the Ith of N parts, for `netconform report` to merge
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Take what the command line leaves out from this file [default: netconform.yaml, if suites or a subject are left out]
    #[arg(long, value_name = "FILE")]
    project: Option<PathBuf>,
    #[arg(skip)]
    from_project: FromProject,
}

impl Run {
    pub fn execute(mut self) -> Result<u8> {
        self.complete_from_project()?;
        let plan = self.plan()?;
        let options = self.options(&plan)?;
        options.check(&plan)?;
        let mut baseline = self.read_baseline()?;
        ReportFile::check_writable(&self.report, self.baseline.iter().map(PathBuf::as_path))?;
        self.announce_command(&plan);
        let judged =
            baseline.as_ref().filter(|_| !self.update_baseline).map(|baseline| (baseline, self.strict));
        let leaves_stdout = self.report.iter().any(ReportFile::is_stdout);
        let mut terminal = Terminal::new(plan.case_count(), leaves_stdout);
        let run = super::block_on(async {
            harness::run(&plan, &options, &mut |event| terminal.observe(event, judged), super::interrupt()?)
                .await
        })?;
        let mut report = Report::new(run, self.name);
        let updated = baseline
            .as_mut()
            .filter(|_| self.update_baseline)
            .map(|baseline| update(baseline, &report, &plan));
        let refusal = updated.and_then(Result::err);
        baseline.iter().for_each(|baseline| baseline.judge(&mut report, &plan));
        terminal.finish(&report);
        // The process is about to end, which frees a large plan faster.
        std::mem::forget(plan);
        let (status, reports) = (report.exit_status(self.allow_incomplete), [report]);
        let refused = refusal.map(|error| super::complain(&error)).filter(|_| status == 0);
        let unwritten = self.report.iter().filter_map(|file| file.write(&reports).err());
        Ok(unwritten.map(|error| super::complain(&error)).max().or(refused).unwrap_or(status))
    }

    fn plan(&self) -> Result<Plan> {
        let mut overrides = Overrides { for_mock: self.mock, ..self.dialect.overrides()? };
        self.from_project.settings.iter().try_for_each(|settings| overrides.configure(settings))?;
        Plan::load(&Selection {
            sources: self.sources.clone(),
            profile: self.dialect.profile.clone(),
            overrides,
            filters: self.filter.clone(),
            shard: self.shard,
        })
    }

    fn options(&self, plan: &Plan) -> Result<Options> {
        Ok(Options {
            subject: self.subject(plan)?,
            mocks: Arc::new(BuiltInMocks),
            jobs: self.jobs.map(usize::from),
            disruptive: self.disruptive,
            strict: self.strict,
            wait: self.wait,
            scale: self.time_scale.unwrap_or(TimeScale::REAL),
            rerun_arguments: self.rerun_arguments().iter().map(|argument| plan.redact(argument)).collect(),
            repeat: self.repeat.map_or(1, usize::from),
            keeps_conversations: self.report.iter().any(ReportFile::shows_conversations),
            shows_players: self.show_players,
            snapshots: Snapshots { folder: self.snapshots.clone(), update: self.update_snapshots },
        })
    }

    fn read_baseline(&self) -> Result<Option<Baseline>> {
        match (&self.baseline, self.update_baseline) {
            (None, false) => Ok(None),
            (None, true) => Err(Error::new("--update-baseline needs --baseline FILE")),
            (Some(path), false) if !path.exists() => {
                Err(Error::new(format!("there is no baseline {}", path.display()))
                    .help("--update-baseline writes it"))
            }
            (Some(path), false) => Baseline::read(path).map(Some),
            (Some(path), true) => {
                check_savable(path)?;
                if path.exists() { Baseline::read(path).map(Some) } else { Ok(Some(Baseline::empty(path))) }
            }
        }
    }

    fn subject(&self, plan: &Plan) -> Result<Subject> {
        let protocol = &plan.suites[0].dialect.protocol;
        let (target, listen) =
            (places(&self.target, protocol, self.ca_cert.as_deref())?, local_places(&self.listen, protocol)?);
        Ok(match &self.spawn {
            Some(command) => {
                let words =
                    shell_words::split(command).map_err(|error| Error::new(format!("--spawn: {error}")))?;
                if words.is_empty() {
                    return Err(Error::new("--spawn needs a command"));
                }
                Subject::Spawn {
                    command: words,
                    fixed: [target, listen].concat(),
                    folder: self.from_project.folder.clone(),
                }
            }
            None if !target.is_empty() => Subject::Target(target),
            None if !listen.is_empty() => Subject::Listen(listen),
            None => Subject::Mock(Arc::new(BuiltInMocks)),
        })
    }

    fn rerun_arguments(&self) -> Vec<String> {
        let flags = [
            ("--mock", self.mock),
            ("--disruptive", self.disruptive),
            ("--strict", self.strict),
            ("--show-players", self.show_players),
        ];
        let valued = [
            ("--config", self.dialect.config.as_ref().map(|path| path.display().to_string())),
            ("--ca-cert", self.ca_cert.as_ref().map(|path| path.display().to_string())),
            ("--snapshots", self.snapshots.as_ref().map(|path| path.display().to_string())),
            ("--project", self.project.as_ref().map(|path| path.display().to_string())),
            ("--spawn", self.spawn.clone().filter(|_| self.from_project.folder.is_none())),
            ("--wait", self.wait.map(|wait| humantime::format_duration(wait).to_string())),
            ("--time-scale", self.time_scale.map(|scale| scale.to_string())),
        ];
        let repeated =
            [("--target", &self.target), ("--listen", &self.listen), ("--set", &self.dialect.settings)];
        let settings = repeated
            .into_iter()
            .flat_map(|(name, values)| values.iter().map(move |value| (name, Some(value.clone()))));
        let valued =
            valued.into_iter().chain(settings).filter_map(|(name, value)| Some([name.to_owned(), value?]));
        flags
            .into_iter()
            .filter(|(_, set)| *set)
            .map(|(name, _)| name.to_owned())
            .chain(valued.flatten())
            .collect()
    }
}

fn update(baseline: &mut Baseline, report: &Report, plan: &Plan) -> Result<()> {
    for id in baseline.update(report, plan)? {
        anstream::eprintln!("no longer in the baseline: {}", printable(&id));
    }
    Ok(())
}
