//! A line for each case as it finishes, its failures in full, and the verdict.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::{IsTerminal, Write as _};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use netconform_harness::{CaseResult, Cause, Event, Fuzzed, Halt, Outcome, Verdict, Violation};
use netconform_protocols::Level;

use crate::baseline::{Baseline, Standing};
use crate::diagnostic::{cited_ids, printable, rerun_line, subject_output, violation_details};
use crate::report::{Report, counted, in_order, listed};

const GREEN: Style = AnsiColor::Green.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const DIM: Style = Style::new().dimmed();

pub struct Terminal {
    /// Whether standard output is left to a report.
    uses_stderr: bool,
    progress: Option<ProgressBar>,
    /// For each fault that has been shown in full, the case under which.
    shown: HashMap<String, String>,
    after_blank_line: bool,
}

impl Terminal {
    pub fn new(cases: usize, uses_stderr: bool) -> Self {
        Self::with_progress("[{elapsed}] {pos}/{len} {wide_msg}", cases, uses_stderr)
    }

    /// For a command that does not work through a list of cases.
    pub fn open_ended(uses_stderr: bool) -> Self {
        Self::with_progress("[{elapsed}] {wide_msg}", 0, uses_stderr)
    }

    fn with_progress(template: &str, cases: usize, uses_stderr: bool) -> Self {
        let progress = (std::io::stdout().is_terminal() && std::io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            let bar =
                ProgressBar::new(cases as u64).with_style(style).with_message("waiting for the subject");
            bar.enable_steady_tick(Duration::from_millis(250));
            bar
        });
        Self { uses_stderr, progress, shown: HashMap::new(), after_blank_line: true }
    }

    /// `baseline` comes with whether the run is strict.
    pub fn observe(&mut self, event: Event<'_>, baseline: Option<(&Baseline, bool)>) {
        match event {
            Event::Running(id) => self.progress.iter().for_each(|bar| bar.set_message(id.to_owned())),
            Event::Finished(case) => {
                self.progress.iter().for_each(|bar| bar.inc(1));
                let text =
                    self.case(case, baseline.map(|(baseline, strict)| baseline.standing(case, strict)));
                self.print(&text);
            }
        }
    }

    pub fn finish(mut self, report: &Report) {
        let run = &report.run;
        self.stop(run.halt.as_ref());
        // Where nothing but that ran, the one message says it all.
        let ran = || run.cases.iter().filter(|case| case.outcome != Outcome::Skipped);
        if !ran().all(is_dialect_notice) || (ran().count() == 0 && run.verdict() != Verdict::Unreachable) {
            self.print(if self.after_blank_line { "" } else { "\n" });
            self.print(&summary(report));
        }
    }

    pub fn finish_fuzzing(mut self, fuzzed: &Fuzzed) {
        self.stop(fuzzed.halt.as_ref());
        let Fuzzed { inputs, states, files, .. } = fuzzed;
        if fuzzed.verdict() == Verdict::Unreachable || fuzzed.failed_probe {
            return;
        }
        let mut text = String::from(if self.after_blank_line { "" } else { "\n" });
        fuzzed
            .notes
            .iter()
            .for_each(|note| _ = writeln!(text, "{YELLOW}note{YELLOW:#}: {}", printable(note)));
        fuzzed
            .halt
            .iter()
            .for_each(|halt| _ = writeln!(text, "it ended early: {}", printable(halt.reason())));
        files.iter().for_each(|file| _ = writeln!(text, "wrote {}", printable(&file.display().to_string())));
        let (style, verdict) = verdict_word(fuzzed.verdict());
        let _ = writeln!(
            text,
            "{style}{verdict}{style:#}: {} from {} in {}, in {:.2}s",
            counted(fuzzed.findings, "finding"),
            counted(*inputs as usize, "input"),
            counted(*states, "state"),
            fuzzed.duration.as_secs_f64()
        );
        self.print(&text);
    }

    fn stop(&mut self, halt: Option<&Halt>) {
        self.progress.take().into_iter().for_each(|bar| bar.finish_and_clear());
        if let Some(Halt::Unreachable { reason, output }) = halt {
            anstream::eprint!("{RED}error{RED:#}: {}\n{}", printable(reason), subject_output(output));
        }
    }

    pub fn print(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        self.after_blank_line = text.ends_with("\n\n");
        // A reader that has gone away must not cost the run its reports and exit status.
        let write = || match self.uses_stderr {
            true => _ = anstream::stderr().write_all(text.as_bytes()),
            false => _ = anstream::stdout().write_all(text.as_bytes()),
        };
        match &self.progress {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    fn case(&mut self, case: &CaseResult, standing: Option<Standing<'_>>) -> String {
        if is_dialect_notice(case) {
            return format!("{RED}error{RED:#}: {}\n", case.violations[0].summary);
        }
        if let Some(Standing::Known(reason)) = standing.filter(|_| case.outcome != Outcome::Skipped) {
            return format!(
                "{}\n",
                format!("{YELLOW}known{YELLOW:#} {}  {}", case.id, printable(reason)).trim_end()
            );
        }
        let (style, word) = match case.outcome {
            Outcome::Passed => (GREEN, "pass"),
            Outcome::Warned => (YELLOW, "WARN"),
            Outcome::Failed => (RED, "FAIL"),
            // These are counted by reason in the summary.
            Outcome::Skipped => return String::new(),
        };
        let title = if case.title.is_empty() {
            String::new()
        } else {
            format!("  {DIM}{}{DIM:#}", printable(&case.title))
        };
        let mut text = format!("{style}{word}{style:#} {}{title}\n", case.id);
        for note in &case.notes {
            let _ = writeln!(text, "     {DIM}{}{DIM:#}", printable(note));
        }
        let mut in_full = false;
        for violation in &case.violations {
            let brief = format!("[{}] {}", cited_ids(violation), printable(&violation.summary));
            let _ = match self.shown.get(&identity(violation)) {
                _ if violation.level == Level::May => {
                    writeln!(text, "     {DIM}optional, and not so here: {brief}{DIM:#}")
                }
                Some(first) => writeln!(text, "     {brief}, as in {first}"),
                None => {
                    in_full = true;
                    self.shown.insert(identity(violation), case.id.clone());
                    write!(text, "{}", violation_details(violation, case.role()))
                }
            };
        }
        if in_full { text + &rerun_line(case) + "\n" } else { text }
    }
}

fn is_dialect_notice(case: &CaseResult) -> bool {
    case.violations.first().is_some_and(|violation| violation.cause == Cause::Dialect)
}

/// What makes two violations the same fault. A bad message is the same whichever step it came in.
fn identity(violation: &Violation) -> String {
    let Violation { cause, summary, field, expected, actual, location, .. } = violation;
    let place = (*cause != Cause::Message).then(|| location.to_string());
    format!("{:?}", (cited_ids(violation), summary, field, expected, actual, place))
}

fn verdict_word(verdict: Verdict) -> (Style, &'static str) {
    match verdict {
        Verdict::Passed => (GREEN, "PASSED"),
        Verdict::Failed => (RED, "FAILED"),
        Verdict::Invalid => (RED, "INVALID"),
        Verdict::Unreachable => (RED, "UNREACHABLE"),
        Verdict::Incomplete => (YELLOW, "INCOMPLETE"),
    }
}

fn summary(report: &Report) -> String {
    let (run, mut text) = (&report.run, String::new());
    let mut reasons: Vec<(&str, Vec<&str>)> = Vec::new();
    for (id, reason) in
        run.cases.iter().filter_map(|case| Some((case.id.as_str(), case.skip_reason.as_deref()?)))
    {
        match reasons.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, ids)) => ids.push(id),
            None => reasons.push((reason, vec![id])),
        }
    }
    for (reason, ids) in reasons {
        let which = if let [only] = ids[..] { only.to_owned() } else { format!("{} cases", ids.len()) };
        let _ = writeln!(text, "{YELLOW}skip{YELLOW:#} {which}: {}", printable(reason));
    }
    for (outcome, word) in [(Outcome::Failed, "failed"), (Outcome::Warned, "warned")] {
        let violations = run.cases.iter().flat_map(|case| &case.violations);
        let level = if outcome == Outcome::Failed { Level::Must } else { Level::Should };
        let cited = violations
            .filter(|violation| violation.level == level)
            .flat_map(|violation| &violation.requirements);
        let ids = in_order(cited.map(|cited| cited.id.as_str()));
        if !ids.is_empty() {
            let _ = writeln!(text, "requirements {word}: {}", printable(&ids.join(", ")));
        }
    }
    run.load.iter().for_each(|load| text += &crate::load::table(load));
    let unchecked = run.unchecked(|case| report.known(case).is_some());
    if !unchecked.is_empty() {
        let _ = writeln!(text, "left unchecked: {}", printable(&listed(in_order(unchecked))));
    }
    for case in run.cases.iter().filter(|case| case.varies()) {
        let times = |(word, outcome): &(&str, Outcome)| match case
            .outcomes
            .iter()
            .filter(|each| *each == outcome)
            .count()
        {
            0 => None,
            count => Some(format!("{word} {count}")),
        };
        let times: Vec<_> = Outcome::NAMED.iter().filter_map(times).collect();
        let _ = writeln!(text, "{YELLOW}varies{YELLOW:#} {}: {}", case.id, times.join(", "));
    }
    if let Some(check) = &report.heading.baseline {
        check.surprises().for_each(|(what, id)| _ = writeln!(text, "{RED}{what}{RED:#}: {}", printable(id)));
        let _ = writeln!(text, "{}", check.sentence());
    }
    let (style, verdict) = match report.gate() {
        Verdict::Passed if run.verdict() != Verdict::Passed => (YELLOW, "AS IN THE BASELINE"),
        verdict => verdict_word(verdict),
    };
    let counts = run.summary();
    let _ = writeln!(
        text,
        "{style}{verdict}{style:#}: {} passed, {} failed, {} warned, {} skipped in {:.2}s",
        counts.passed,
        counts.failed,
        counts.warned,
        counts.skipped,
        run.duration_ms / 1000.0
    );
    text
}
