//! `netconform load`.

use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::time::Duration;

use clap::Args;
use netconform::harness::{self, LatencyLimit, Loading, Options, Threshold};
use netconform::syntax::{Result, parse_duration};
use netconform_reports::{Report, ReportFile, Terminal};

use super::run::Setup;

const EXAMPLES: &str = "\
Examples:
  netconform load queue.yaml --spawn './server {port}' --users 50 --for 30s
  netconform load queue.yaml --target 127.0.0.1:8080 --disruptive --rate 200 --max-latency p99=50ms --report html=load.html";

const DEFAULT_DURATION: Duration = Duration::from_secs(10);

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Load {
    /// Scenario files, or a built-in suite. The users take its cases in turn
    #[arg(value_name = "PATH|SUITE", required = true)]
    sources: Vec<String>,
    #[command(flatten)]
    setup: Setup,
    /// How many runs of a case are under way at once; with --rate, at most
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    users: u16,
    /// How long runs are started for [default: 10s, unless --runs is given]
    #[arg(long = "for", value_name = "DURATION", value_parser = parse_duration)]
    duration: Option<Duration>,
    /// Stop after this many runs
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroU64>,
    /// Start this many runs a second, however slow the replies [default: each as soon as a user is free]
    #[arg(long, value_name = "N", value_parser = |text: &str| number(text, 0.001..=1e6))]
    rate: Option<f64>,
    /// Fail if this percentile of replies is slower, as in p99=50ms. May be repeated
    #[arg(long, value_name = "pN=DURATION")]
    max_latency: Vec<LatencyLimit>,
    /// Fail only if more runs than this do, as in 0.5% [default: if any does]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    max_failures: Option<f64>,
    /// Fail with fewer replies a second
    #[arg(long, value_name = "N", value_parser = |text: &str| number(text, 0.0..=1e9))]
    min_throughput: Option<f64>,
    /// Write a report: json, junit, html, markdown, badge or github; the PATH `-` is standard output
    #[arg(long, value_name = "FORMAT=PATH")]
    report: Vec<ReportFile>,
    /// What reports call the subject
    #[arg(long)]
    name: Option<String>,
}

fn number(text: &str, range: RangeInclusive<f64>) -> std::result::Result<f64, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

/// The sign is needed, since 0.01 could be meant as a fraction.
fn percent(text: &str) -> std::result::Result<f64, String> {
    number(text.strip_suffix('%').ok_or("expected a percentage, such as 0.5%")?, 0.0..=100.0)
}

impl Load {
    pub fn execute(self) -> Result<u8> {
        let plan = self.setup.plan(&self.sources, None)?;
        let keeps_conversations = self.report.iter().any(ReportFile::shows_conversations);
        let options = Options { keeps_conversations, ..self.setup.options(&plan)? };
        let thresholds = self.max_latency.into_iter().map(Threshold::Latency);
        let loading = Loading {
            users: self.users.into(),
            duration: self.duration.or(self.runs.is_none().then_some(DEFAULT_DURATION)),
            runs: self.runs.map(u64::from),
            rate: self.rate,
            thresholds: (thresholds.chain(self.max_failures.map(Threshold::Failures)))
                .chain(self.min_throughput.map(Threshold::Throughput))
                .collect(),
        };
        loading.check(&plan, &options)?;
        ReportFile::check_writable(&self.report, [].into_iter())?;
        let mut terminal = Terminal::open_ended(self.report.iter().any(ReportFile::is_stdout));
        let run = super::block_on(async {
            let mut listener = |event: harness::Event<'_>| terminal.observe(event, None);
            harness::load(&plan, &options, &loading, &mut listener, super::interrupt()?).await
        })?;
        let report = Report::new(run, self.name);
        terminal.finish(&report);
        let status = report.exit_status(false);
        Ok(super::run::write_reports(&self.report, report).unwrap_or(status))
    }
}
