//! `netconform fuzz`.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use netconform::harness::{self, Fuzzing};
use netconform::syntax::{Result, parse_duration};
use netconform_reports::Terminal;

use super::run::Setup;

const EXAMPLES: &str = "\
Examples:
  netconform fuzz arcus/server --profile v2 --spawn './game {port}'
  netconform fuzz api.yaml --target 127.0.0.1:8080 --disruptive --for 10m
  netconform run findings --spawn './game {port}'    (what it found, until that is fixed)";

const DEFAULT_DURATION: Duration = Duration::from_secs(60);

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Fuzz {
    /// A built-in suite such as arcus/server, or scenario files, whose steps lead to the states to try
    #[arg(value_name = "SUITE|PATH", required = true)]
    sources: Vec<String>,
    #[command(flatten)]
    setup: Setup,
    /// The same seed sends the same data [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How long to go on [default: 1m, unless --inputs is given]
    #[arg(long = "for", value_name = "DURATION", value_parser = parse_duration)]
    duration: Option<Duration>,
    /// Stop after this many inputs
    #[arg(long, value_name = "N")]
    inputs: Option<NonZeroU64>,
    /// Where each finding is written, as a scenario
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
}

impl Fuzz {
    pub fn execute(self) -> Result<u8> {
        let plan = self.setup.plan(&self.sources, None)?;
        let options = self.setup.options(&plan)?;
        let fuzzing = Fuzzing {
            seed: self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32),
            duration: self.duration.or(self.inputs.is_none().then_some(DEFAULT_DURATION)),
            inputs: self.inputs.map(u64::from),
            out: self.out,
        };
        fuzzing.check(&plan, &options)?;
        let mut terminal = Terminal::open_ended(false);
        terminal.print(&format!("seed {}\n", fuzzing.seed));
        let fuzzed = super::block_on(async {
            let mut listener = |event: harness::Event<'_>| terminal.observe(event, None);
            harness::fuzz(&plan, &options, &fuzzing, &mut listener, super::interrupt()?).await
        })?;
        terminal.finish_fuzzing(&fuzzed);
        Ok(fuzzed.verdict().exit_status())
    }
}
