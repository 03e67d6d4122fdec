//! The end of a command that watches conversations: the verdict on the terminal, and the reports.

use std::io::Write;
use std::path::Path;

use clap::Args;
use netconform::harness::{Event, Run, SuiteInfo};
use netconform::syntax::Result;
use netconform_reports::{Report, ReportFile, Terminal};

#[derive(Args)]
pub struct VerdictOptions {
    /// Judge each requirement at the end, and write a report if one is named: json, junit, html, markdown, badge or github
    #[arg(long, value_name = "FORMAT=PATH", num_args = 0..=1)]
    pub report: Option<Vec<ReportFile>>,
    /// Fail on a broken SHOULD too
    #[arg(long)]
    pub strict: bool,
    /// What reports call the subject
    #[arg(long, requires = "report")]
    name: Option<String>,
}

impl VerdictOptions {
    fn files(&self) -> &[ReportFile] {
        self.report.as_deref().unwrap_or_default()
    }

    pub fn check<'a>(&self, inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
        ReportFile::check_writable(self.files(), inputs)
    }

    pub fn uses_stdout(&self) -> bool {
        self.files().iter().any(ReportFile::is_stdout)
    }

    /// Returns the exit status.
    pub fn deliver(&self, run: Run, allow_incomplete: bool) -> u8 {
        let reports = [Report::new(run, self.name.clone())];
        let run = &reports[0].run;
        let mut terminal = Terminal::new(run.cases.len(), self.uses_stdout());
        run.cases.iter().for_each(|case| terminal.observe(Event::Finished(case), None));
        let (list, is_stdout) = (never_exercised(run), !self.uses_stdout());
        let _ = if is_stdout {
            super::print(&list).is_ok()
        } else {
            std::io::stderr().write_all(list.as_bytes()).is_ok()
        };
        terminal.finish(&reports[0]);
        let unwritten = self.files().iter().filter_map(|file| file.write(&reports).err());
        unwritten
            .map(|error| super::complain(&error))
            .max()
            .unwrap_or(reports[0].exit_status(allow_incomplete))
    }
}

/// A line for each suite, with the requirements whose cases were skipped.
fn never_exercised(run: &Run) -> String {
    let line = |info: &SuiteInfo| {
        let skipped = run.cases.iter().filter(|case| info.holds(case) && case.skip_reason.is_some());
        let ids: Vec<_> = skipped.flat_map(|case| &case.checks).map(String::as_str).collect();
        (!ids.is_empty()).then(|| format!("never exercised by {}: {}\n", info.suite, ids.join(", ")))
    };
    run.suites.iter().filter_map(line).collect()
}
