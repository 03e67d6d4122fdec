//! The end of a command that watches conversations: the verdict on the terminal, and the reports.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use clap::Args;
use netconform::harness::{Event, Outcome, Run, SuiteInfo, Watch};
use netconform::protocols::{Dialect, Side};
use netconform::syntax::{Error, Result};
use netconform_reports::{Report, ReportFile, Terminal, printable};
use netconform_traffic::Witness;

use crate::arguments::DialectOptions;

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

    fn say(&self, text: &str) {
        // A reader that has gone away must not cost the reports and the exit status.
        let _ = if self.uses_stdout() {
            std::io::stderr().write_all(text.as_bytes())
        } else {
            std::io::stdout().write_all(text.as_bytes())
        };
    }

    /// Returns the exit status.
    pub fn deliver(&self, run: Run, allow_incomplete: bool) -> u8 {
        let reports = [Report::new(run, self.name.clone())];
        let (run, is_in_full) = (&reports[0].run, self.report.is_some());
        let mut terminal = Terminal::new(run.cases.len(), self.uses_stdout());
        let shown = run.cases.iter().filter(|case| is_in_full || case.outcome > Outcome::Passed);
        shown.for_each(|case| terminal.observe(Event::Finished(case), None));
        if is_in_full {
            self.say(&never_exercised(run));
            terminal.finish(&reports[0]);
        }
        let unwritten = self.files().iter().filter_map(|file| file.write(&reports).err());
        unwritten
            .map(|error| super::complain(&error))
            .max()
            .unwrap_or(reports[0].exit_status(allow_incomplete))
    }
}

/// What `proxy` and `inspect` share.
#[derive(Args)]
pub struct TrafficOptions {
    #[command(flatten)]
    pub dialect: DialectOptions,
    /// The role that listens, where the protocol has several
    #[arg(long, value_name = "server|master", default_value = "server")]
    role: String,
    /// Print only what is wrong
    #[arg(long)]
    pub quiet: bool,
    #[command(flatten)]
    pub verdict: VerdictOptions,
    /// Let the verdict and reports name a server's players
    #[arg(long)]
    show_players: bool,
}

impl TrafficOptions {
    pub fn dialect(&self, protocol: &str) -> Result<Arc<Dialect>> {
        match self.dialect.dialect(protocol)?.playing(&self.role)? {
            (dialect, Side::Server) => Ok(dialect),
            (_, Side::Client) => Err(Error::new("--role names the side that listens; both are judged")),
        }
    }

    /// Returns the exit status, which is about the messages alone.
    pub fn deliver(&self, witness: Witness, source: &str, mut notes: Vec<String>) -> u8 {
        let Witness { messages, connections, unjudged_bytes, broken_off, .. } = witness;
        notes.extend(
            (unjudged_bytes > 0)
                .then(|| format!("{unjudged_bytes} bytes were not judged, as parts of no whole message")),
        );
        notes.extend((broken_off > 0).then(|| {
            format!("{broken_off} of the connections ended inside a message, whose length may be wrong")
        }));
        let run = Watch::finish(vec![witness.watch], source, self.verdict.strict, self.show_players);
        let broken = |info: &SuiteInfo| {
            let broken = run.cases.iter().filter(|case| info.holds(case) && case.outcome > Outcome::Passed);
            let ids: Vec<_> = broken
                .map(|case| case.checks.first().map_or("the framing or a schema", String::as_str))
                .collect();
            format!(
                "the {} broke {}",
                info.suite.rsplit('/').next().unwrap_or_default(),
                if ids.is_empty() { "nothing".into() } else { ids.join(", ") }
            )
        };
        notes.push(match messages {
            0 => "there was no message to judge".to_owned(),
            _ => format!(
                "messages: {messages}, connections: {connections}; {}",
                run.suites.iter().map(broken).collect::<Vec<_>>().join("; ")
            ),
        });
        let status = self.verdict.deliver(run, true);
        notes.iter().for_each(|note| self.verdict.say(&format!("{}\n", printable(note))));
        if status == 0 && broken_off > 0 { super::INCOMPLETE } else { status }
    }
}

/// A line for each suite, with the requirements whose cases were skipped.
fn never_exercised(run: &Run) -> String {
    let line = |info: &SuiteInfo| {
        let has_run = |id: &&str| {
            run.cases
                .iter()
                .any(|case| info.holds(case) && case.skip_reason.is_none() && case.checks == [*id])
        };
        let ids: Vec<_> =
            info.requirements.iter().map(|each| each.id.as_str()).filter(|id| !has_run(id)).collect();
        (!ids.is_empty()).then(|| format!("never exercised by {}: {}\n", info.suite, ids.join(", ")))
    };
    run.suites.iter().filter_map(line).collect()
}
