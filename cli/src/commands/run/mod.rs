//! `netconform run`.

mod project;
mod setup;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use netconform::harness::{self, Options, Plan, Shard, Snapshots};
use netconform::syntax::{Error, Result, check_savable};
use netconform_reports::{Baseline, Report, ReportFile, Terminal, printable};

pub use project::PROJECT_FILE;
pub use setup::Setup;
use setup::shown;

const EXAMPLES: &str = "\
Examples:
  netconform run --mock    (every suite in every profile)
  netconform run source-rcon/client --profile minecraft --spawn 'python3 adapter.py'
  netconform run arma3/server --target play.example.org:2303 --report html=report.html
  netconform run --baseline known.yaml --update-baseline    (the rest from netconform.yaml)";

#[derive(Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// Built-in suites such as arcus/server, scenario files, or folders of them
    #[arg(value_name = "SUITE|PATH")]
    sources: Vec<String>,
    #[command(flatten)]
    setup: Setup,
    /// How many cases run at once
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Fail on a broken SHOULD too
    #[arg(long)]
    strict: bool,
    /// Exit 0 although skipped cases left a MUST unchecked
    #[arg(long)]
    allow_incomplete: bool,
    /// Write a report: json, junit, html, markdown, badge or github; the PATH `-` is standard output
    #[arg(long, value_name = "FORMAT=PATH")]
    report: Vec<ReportFile>,
    /// What reports call the subject
    #[arg(long)]
    name: Option<String>,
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
        let status = report.exit_status(self.allow_incomplete);
        let refused = refusal.map(|error| super::complain(&error)).filter(|_| status == 0);
        Ok(write_reports(&self.report, report).or(refused).unwrap_or(status))
    }

    fn plan(&self) -> Result<Plan> {
        self.setup.plan(&self.sources, self.shard)
    }

    fn options(&self, plan: &Plan) -> Result<Options> {
        let mut options = Options {
            jobs: self.jobs.map(usize::from),
            strict: self.strict,
            repeat: self.repeat.map_or(1, usize::from),
            keeps_conversations: self.report.iter().any(ReportFile::shows_conversations),
            snapshots: Snapshots { folder: self.snapshots.clone(), update: self.update_snapshots },
            ..self.setup.options(plan)?
        };
        let paths = [("--snapshots", &self.snapshots), ("--project", &self.project)];
        let paths = paths.into_iter().filter_map(|(name, path)| Some([name.into(), shown(path)?]));
        options.rerun_arguments.extend(self.strict.then(|| "--strict".to_owned()));
        options.rerun_arguments.extend(paths.flatten().map(|argument| plan.redact(&argument)));
        Ok(options)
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
}

/// Writes all that can be written, and returns the exit status if any cannot.
pub fn write_reports(files: &[ReportFile], report: Report) -> Option<u8> {
    let reports = [report];
    files.iter().filter_map(|file| file.write(&reports).err()).map(|error| super::complain(&error)).max()
}

fn update(baseline: &mut Baseline, report: &Report, plan: &Plan) -> Result<()> {
    for id in baseline.update(report, plan)? {
        anstream::eprintln!("no longer in the baseline: {}", printable(&id));
    }
    Ok(())
}
