//! The options that name a subject and select cases for it, which `run`, `fuzz` and `load` share.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use netconform::harness::{Options, Plan, Selection, Shard, Subject};
use netconform::protocols::Overrides;
use netconform::syntax::{Error, Result, parse_duration};
use netconform::transport::TimeScale;
use netconform::{BuiltInMocks, local_places, places};

use super::project::FromProject;
use crate::arguments::DialectOptions;

pub(super) const NO_SUBJECT: &str =
    "a subject is needed: --target ADDR, --spawn CMD, --listen ADDR or --mock";

#[derive(Args, Default)]
pub struct Setup {
    /// Test a running server; beside --spawn, the fixed address of the subject
    #[arg(long, value_name = "ADDR")]
    pub(super) target: Vec<String>,
    /// Start the subject, and restart it when needed; {host} and {port} are filled in
    #[arg(long, value_name = "CMD")]
    pub(super) spawn: Option<String>,
    /// Wait here for a client that you start yourself
    #[arg(long, value_name = "ADDR", conflicts_with = "target")]
    pub(super) listen: Vec<String>,
    /// Test the built-in mocks
    #[arg(long, conflicts_with_all = ["target", "spawn", "listen"])]
    pub(super) mock: bool,
    #[command(flatten)]
    pub(super) dialect: DialectOptions,
    /// For an https target: trust the certificates in this PEM file instead of the system's
    #[arg(long, value_name = "FILE")]
    pub(super) ca_cert: Option<PathBuf>,
    /// Take only the cases whose id, or a requirement that they cite, matches
    #[arg(long, value_name = "GLOB")]
    pub(super) filter: Vec<String>,
    /// Allow what can harm a live subject
    #[arg(long)]
    pub(super) disruptive: bool,
    /// How long the subject may take to come up [default: 30s; none with --target]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub(super) wait: Option<Duration>,
    /// The subject's timers run X times as fast as the protocol's
    #[arg(long, value_name = "X")]
    pub(super) time_scale: Option<TimeScale>,
    /// Let reports on a --target name its players
    #[arg(long)]
    pub(super) show_players: bool,
    #[arg(skip)]
    pub(super) from_project: FromProject,
}

pub(super) fn shown(path: &Option<PathBuf>) -> Option<String> {
    path.as_ref().map(|path| path.display().to_string())
}

impl Setup {
    pub(super) fn has_subject(&self) -> bool {
        self.mock || self.spawn.is_some() || !self.target.is_empty() || !self.listen.is_empty()
    }

    pub fn plan(&self, sources: &[String], shard: Option<Shard>) -> Result<Plan> {
        let mut overrides = Overrides { for_mock: self.mock, ..self.dialect.overrides()? };
        self.from_project.settings.iter().try_for_each(|settings| overrides.configure(settings))?;
        Plan::load(&Selection {
            sources: sources.to_vec(),
            profile: self.dialect.profile.clone(),
            overrides,
            filters: self.filter.clone(),
            shard,
        })
    }

    pub fn options(&self, plan: &Plan) -> Result<Options> {
        Ok(Options {
            disruptive: self.disruptive,
            wait: self.wait,
            scale: self.time_scale.unwrap_or(TimeScale::REAL),
            rerun_arguments: self.rerun_arguments().iter().map(|argument| plan.redact(argument)).collect(),
            shows_players: self.show_players,
            ..Options::new(self.subject(plan)?, Arc::new(BuiltInMocks))
        })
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
            None if self.mock => Subject::Mock(Arc::new(BuiltInMocks)),
            None => return Err(Error::new(NO_SUBJECT)),
        })
    }

    fn rerun_arguments(&self) -> Vec<String> {
        let flags =
            [("--mock", self.mock), ("--disruptive", self.disruptive), ("--show-players", self.show_players)];
        let valued = [
            ("--config", shown(&self.dialect.config)),
            ("--ca-cert", shown(&self.ca_cert)),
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
