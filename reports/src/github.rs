//! Workflow commands that GitHub shows as annotations, at the scenario's line.

use netconform_harness::{CaseResult, Outcome, Verdict};
use netconform_syntax::Location;

use crate::Report;
use crate::diagnostic::{cited_ids, printable};

/// Each of `lines` may hold anything, and stays within this one command.
fn command(level: &str, place: Option<(&str, Option<&Location>)>, title: &str, lines: &[String]) -> String {
    let data = |text: &str| printable(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut properties = Vec::new();
    if let Some((file, location)) = place {
        properties.push(format!("file={}", property(file.strip_prefix("./").unwrap_or(file))));
        properties.extend(location.map(|location| format!("line={},col={}", location.line, location.column)));
    }
    properties.push(format!("title={}", property(title)));
    let lines: Vec<_> = lines.iter().map(|line| data(line)).collect();
    format!("::{level} {}::{}\n", properties.join(","), lines.join("%0A"))
}

fn annotation(report: &Report, case: &CaseResult) -> Option<String> {
    let worst = case.violations.iter().rev().max_by_key(|violation| violation.level)?;
    // A built-in scenario or group is in no file of the user's.
    let location =
        case.location.as_ref().map(|own| if own.file == worst.location.file { &worst.location } else { own });
    let mut lines = vec![worst.summary.clone()];
    lines.extend(worst.requirements.iter().map(|cited| format!("{}: {}", cited.level, cited.text)));
    let quoted = [("field", &worst.field), ("expected", &worst.expected), ("actual", &worst.actual)];
    lines.extend(quoted.into_iter().filter_map(|(name, text)| Some(format!("{name}: {}", text.as_ref()?))));
    let level = if report.run.is_failure(case.outcome) { "error" } else { "warning" };
    let title = format!("{} {}", cited_ids(worst), case.id);
    Some(command(
        level,
        location.map(|location| (location.file.as_str(), Some(location))),
        title.trim(),
        &lines,
    ))
}

pub(crate) fn render(report: &Report) -> String {
    let faulty = report
        .run
        .cases
        .iter()
        .filter(|case| case.outcome >= Outcome::Warned && report.known(case).is_none());
    let mut text: String = faulty.filter_map(|case| annotation(report, case)).collect();
    if let Some(check) = &report.heading.baseline {
        for (what, id) in check.outdated() {
            text +=
                &command("error", Some((&check.file, None)), what, &[format!("{id}: update the baseline")]);
        }
    }
    if matches!(report.gate(), Verdict::Unreachable | Verdict::Incomplete) {
        text += &command("warning", None, "The run is incomplete", &report.reasons());
    }
    text
}
