//! `netconform run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgGroup, Args};
use netconform::BuiltInMocks;
use netconform::harness::{self, Options, Plan, Selection, Subject};
use netconform::protocols::Overrides;
use netconform::syntax::{Error, Result, parse_duration};
use netconform::transport::TimeScale;
use netconform_reports::{ReportFile, Terminal};

use crate::arguments::{DialectOptions, local_places, places};

#[derive(Args)]
#[command(group = ArgGroup::new("subject").required(true).multiple(true))]
pub struct Run {
    /// Built-in suites such as arcus/server, scenario files, or folders of them
    #[arg(value_name = "SUITE|PATH", required_unless_present = "mock")]
    sources: Vec<String>,
    /// Test a running server; beside --spawn, the fixed address of the subject
    #[arg(long, value_name = "ADDR", group = "subject")]
    target: Vec<String>,
    /// Start the subject, and restart it when needed; {host} and {port} are filled in
    #[arg(long, value_name = "CMD", group = "subject")]
    spawn: Option<String>,
    /// Wait here for a client that you start yourself
    #[arg(long, value_name = "ADDR", group = "subject", conflicts_with = "target")]
    listen: Vec<String>,
    /// Test the built-in mocks; with no suite, all of them in every profile
    #[arg(long, group = "subject", conflicts_with_all = ["target", "spawn", "listen"])]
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
    /// Write a report: json=PATH or junit=PATH
    #[arg(long, value_name = "FORMAT=PATH")]
    report: Vec<ReportFile>,
}

impl Run {
    pub fn execute(self) -> Result<u8> {
        let plan = Plan::load(&Selection {
            sources: self.sources.clone(),
            profile: self.dialect.profile.clone(),
            overrides: Overrides { for_mock: self.mock, ..self.dialect.overrides()? },
            filters: self.filter.clone(),
        })?;
        let options = Options {
            subject: self.subject(&plan)?,
            mocks: Arc::new(BuiltInMocks),
            jobs: self.jobs.map(usize::from),
            disruptive: self.disruptive,
            strict: self.strict,
            wait: self.wait,
            scale: self.time_scale.unwrap_or(TimeScale::REAL),
            rerun_arguments: self.rerun_arguments(),
        };
        options.check(&plan)?;
        self.report.iter().try_for_each(ReportFile::check_writable)?;
        let mut terminal = Terminal::new(plan.case_count());
        let run = super::block_on(async {
            harness::run(&plan, &options, &mut |event| terminal.observe(event), super::interrupt()?).await
        })?;
        terminal.finish(&run);
        // The process is about to end, which frees a large plan faster.
        std::mem::forget(plan);
        let unwritten = self
            .report
            .iter()
            .filter_map(|report| report.write(&run).err())
            .map(|error| super::complain(&error));
        Ok(unwritten.max().unwrap_or(run.exit_status(self.allow_incomplete)))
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
                Subject::Spawn { command: words, fixed: [target, listen].concat() }
            }
            None if !target.is_empty() => Subject::Target(target),
            None if !listen.is_empty() => Subject::Listen(listen),
            None => Subject::Mock(Arc::new(BuiltInMocks)),
        })
    }

    fn rerun_arguments(&self) -> Vec<String> {
        let flags = [("--mock", self.mock), ("--disruptive", self.disruptive), ("--strict", self.strict)];
        let valued = [
            ("--config", self.dialect.config.as_ref().map(|path| path.display().to_string())),
            ("--ca-cert", self.ca_cert.as_ref().map(|path| path.display().to_string())),
            ("--spawn", self.spawn.clone()),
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
