//! The HTML report: one file that needs nothing else. A case's details are made from data when it is opened, so that
//! a large run opens quickly.

use askama::Template;
use netconform_harness::{CaseResult, Excerpt, Outcome, SuiteInfo, Summary};
use netconform_protocols::Level;
use serde_json::{Value, json};

use crate::comparison::Comparison;
use crate::load_chart::{self, Chart};
use crate::matrix::{self, Row};
use crate::printable;
use crate::report::{Report, counted};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    counts: [(Outcome, usize); 4],
    charts: Vec<Chart>,
    suites: Vec<Section<'a>>,
    /// JSON in which no character can end the script element.
    details: String,
}

struct Section<'a> {
    info: &'a SuiteInfo,
    levels: Vec<(Level, Vec<Row<'a>>)>,
    /// With its place in the details, the worst first.
    cases: Vec<(usize, &'a CaseResult)>,
}

#[derive(Template)]
#[template(path = "comparison.html")]
struct SideBySide<'a> {
    comparison: &'a Comparison,
}

/// Pieces of `text`, each with whether it stood between backticks.
fn spans(text: &str) -> Vec<(String, bool)> {
    match text.matches('`').count() % 2 {
        0 => text.split('`').enumerate().map(|(at, piece)| (printable(piece), at % 2 == 1)).collect(),
        _ => vec![(printable(text), false)],
    }
}

fn anchor(case: &CaseResult) -> String {
    printable(&case.qualified())
}

fn cited(case: &CaseResult) -> String {
    printable(&case.requirements.join(" "))
}

fn settings(info: &SuiteInfo) -> Vec<(String, String)> {
    let spelt = |value: &Value| printable(&value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    info.settings
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (printable(name), spelt(value)))
        .collect()
}

fn details(report: &Report, case: &CaseResult) -> Value {
    let violations = case.violations.iter().map(|violation| {
        json!({
            "level": violation.level, "summary": violation.summary, "requirements": violation.requirements,
            "field": violation.field, "expected": violation.expected, "actual": violation.actual,
            "place": violation.location.to_string(), "step": violation.location.text.trim(), "output": violation.output,
        })
    });
    // Rows, since the names of the fields would be half of a large report.
    let event = |each: &Excerpt| {
        json!([
            each.at_ms,
            each.actor,
            each.endpoint,
            each.from,
            each.note,
            each.decoded,
            each.hex,
            each.length,
            each.marks
        ])
    };
    json!({
        "role": case.role(), "violations": violations.collect::<Value>(), "skipped": case.skip_reason, "notes": case.notes,
        "known": report.known(case), "outcomes": case.outcomes, "rerun": case.rerun,
        "events": case.conversation.iter().map(event).collect::<Value>(),
    })
}

fn section<'a>(report: &'a Report, info: &'a SuiteInfo) -> Section<'a> {
    let (mut rows, mut levels) = (matrix::rows(&report.run, info), Vec::new());
    while let Some(level) = rows.first().map(|row| row.requirement.level) {
        levels.push((level, rows.extract_if(.., |row| row.requirement.level == level).collect()));
    }
    let mut cases: Vec<_> =
        report.run.cases.iter().enumerate().filter(|(_, case)| info.holds(case)).collect();
    cases.sort_by_key(|(_, case)| std::cmp::Reverse(case.outcome));
    Section { info, levels, cases }
}

impl Section<'_> {
    /// Without the suite and profile, which the heading has.
    fn short_id(&self, case: &CaseResult) -> String {
        let prefix = format!("{}/{}/", self.info.suite, self.info.profile);
        printable(case.id.strip_prefix(&prefix).unwrap_or(&case.id))
    }
}

pub(crate) fn render(report: &Report) -> String {
    let details: Vec<_> = report.run.cases.iter().map(|case| details(report, case).to_string()).collect();
    let details = format!("[{}]", details.join(",\n")).replace('<', "\\u003c").replace("##", "#\\u0023");
    let suites = report.run.suites.iter().map(|info| section(report, info)).collect();
    let Summary { passed, failed, warned, skipped } = report.run.summary();
    let counts = [
        (Outcome::Failed, failed),
        (Outcome::Warned, warned),
        (Outcome::Passed, passed),
        (Outcome::Skipped, skipped),
    ];
    let charts = report.run.load.iter().flat_map(load_chart::charts).collect();
    Page { report, counts, charts, suites, details }.to_string() + "\n"
}

pub(crate) fn compare(comparison: &Comparison) -> String {
    SideBySide { comparison }.to_string() + "\n"
}
