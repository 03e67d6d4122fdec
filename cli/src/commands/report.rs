//! `netconform report`.

use std::path::Path;

use clap::Args;
use netconform::syntax::{Error, Result};
use netconform_reports::{ReportFile, merge};

const EXAMPLES: &str = "\
Examples:
  netconform report run.json --report html=report.html --report badge=badge.svg
  netconform report shard-*.json --check --report junit=all.xml
  netconform report before=main.json after=branch.json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Report {
    /// JSON reports. Parts of one run are merged, and the others set side by side, each under its NAME
    #[arg(value_name = "[NAME=]FILE", required = true)]
    files: Vec<String>,
    /// What to write: json, junit, html, markdown, badge or github; the PATH `-` is standard output
    #[arg(long, value_name = "FORMAT=PATH", default_value = "markdown=-")]
    report: Vec<ReportFile>,
    /// Exit as the whole run would have, and with 4 if a shard is missing
    #[arg(long)]
    check: bool,
    /// With --check, exit 0 although skipped cases left a MUST unchecked
    #[arg(long, requires = "check")]
    allow_incomplete: bool,
}

fn name_and_path(argument: &str) -> (Option<&str>, &Path) {
    let named = argument.split_once('=').filter(|_| !Path::new(argument).exists());
    named.map_or((None, Path::new(argument)), |(name, file)| (Some(name), Path::new(file)))
}

fn read(argument: &str) -> Result<netconform_reports::Report> {
    let (name, path) = name_and_path(argument);
    netconform_reports::Report::read(path)
        .map(|report| name.into_iter().fold(report, netconform_reports::Report::named))
}

impl Report {
    pub fn execute(self) -> Result<u8> {
        let reports = merge(self.files.iter().map(|file| read(file)).collect::<Result<_>>()?);
        if self.check && reports.len() > 1 {
            return Err(Error::new(format!(
                "--check judges one run, and these are {} that do not merge",
                reports.len()
            ))
            .help(
                "shards merge only if each is there once, and all had the same cases, filters and --strict",
            ));
        }
        self.report.iter().try_for_each(|file| file.check_fits(&reports))?;
        ReportFile::check_writable(&self.report, self.files.iter().map(|file| name_and_path(file).1))?;
        self.report.iter().try_for_each(|file| file.write(&reports))?;
        Ok(match reports[0].exit_status(self.allow_incomplete) {
            _ if !self.check => 0,
            0 if reports[0].lacks_shards() => {
                anstream::eprintln!("the run is incomplete: a shard's report is missing");
                super::INCOMPLETE
            }
            status => status,
        })
    }
}
