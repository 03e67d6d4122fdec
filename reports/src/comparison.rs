//! Several reports side by side, as tables of plain text that each format then escapes.

use std::collections::{HashMap, HashSet};

use netconform_harness::{CaseResult, Outcome, Summary};
use netconform_protocols::Level;

use crate::Report;
use crate::matrix::{self, Row, Standing};
use crate::report::in_order;

pub(crate) struct Cell {
    pub text: String,
    /// The outcome whose colour it has.
    pub like: Option<Outcome>,
}

pub(crate) struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// What it means that there are no rows.
    pub if_empty: &'static str,
}

pub(crate) struct Comparison {
    pub tables: Vec<Table>,
}

fn plain(text: impl ToString) -> Cell {
    Cell { text: text.to_string(), like: None }
}

fn coloured(text: impl ToString, like: Outcome) -> Cell {
    Cell { like: Some(like), ..plain(text) }
}

impl Comparison {
    pub fn new(reports: &[Report]) -> Self {
        let names = names(reports);
        let mut tables = vec![overview(reports, &names)];
        if let [before, after] = reports {
            tables.push(changes(before, after, &names));
        }
        let mut suites = Vec::new();
        for info in reports.iter().flat_map(|report| &report.run.suites) {
            suites.extend(Some((&info.suite, &info.profile)).filter(|suite| !suites.contains(suite)));
        }
        tables.extend(
            suites.into_iter().filter_map(|(suite, profile)| requirements(reports, &names, suite, profile)),
        );
        Self { tables }
    }
}

/// Two runs of one subject are told apart by their place and date.
fn names(reports: &[Report]) -> Vec<String> {
    let name = |(at, report): (usize, &Report)| match reports
        .iter()
        .filter(|other| other.name() == report.name())
        .count()
    {
        1 => report.name().to_owned(),
        _ => format!("{} (run {}, {})", report.name(), at + 1, report.run.started),
    };
    reports.iter().enumerate().map(name).collect()
}

fn overview(reports: &[Report], names: &[String]) -> Table {
    let mut rows = Vec::new();
    for (report, name) in reports.iter().zip(names) {
        for info in &report.run.suites {
            let counts = Summary::of(report.run.cases.iter().filter(|case| info.holds(case)));
            let matrix = matrix::rows(&report.run, info);
            let broken = |level| {
                let rows = matrix.iter().filter(|row| row.standing == Standing::Broken(level));
                let ids = in_order(rows.map(|row| row.requirement.id.as_str())).join(", ");
                if ids.is_empty() { plain("none") } else { coloured(ids, Standing::Broken(level).like()) }
            };
            let verdict = report.conformance_of(|case| info.holds(case));
            rows.push(vec![
                plain(name),
                plain(&info.suite),
                plain(&info.profile),
                coloured(verdict.words(), verdict.like()),
                plain(format!("{} of {}", counts.passed, counts.passed + counts.warned + counts.failed)),
                broken(Level::Must),
                broken(Level::Should),
            ]);
        }
    }
    let columns =
        ["Implementation", "Suite", "Profile", "Verdict", "Cases passed", "MUST broken", "SHOULD broken"];
    Table { title: "Overview".into(), columns: columns.map(Into::into).into(), rows, if_empty: "" }
}

fn changes(before: &Report, after: &Report, names: &[String]) -> Table {
    let [old, new] = [before, after].map(|report| -> HashMap<_, _> {
        report.run.cases.iter().map(|case| (case.qualified(), case)).collect()
    });
    let spelt = |case: Option<&&CaseResult>| match case
        .map(|case| (case.outcome, in_order(case.broken()).join(", ")))
    {
        None => plain("not run"),
        Some((outcome, ids)) if ids.is_empty() => coloured(outcome, outcome),
        Some((outcome, ids)) => coloured(format!("{outcome}: {ids}"), outcome),
    };
    let gone = before.run.cases.iter().map(CaseResult::qualified).filter(|id| !new.contains_key(id));
    let rows = after.run.cases.iter().map(CaseResult::qualified).chain(gone);
    let rows = rows.map(|id| vec![plain(&id), spelt(old.get(&id)), spelt(new.get(&id))]);
    let mut rows: Vec<_> = rows.filter(|row| row[1].text != row[2].text).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row[2].like));
    let columns = ["Case".to_owned()].into_iter().chain(names.iter().cloned()).collect();
    Table {
        title: "What changed".into(),
        columns,
        rows,
        if_empty: "Every case has the same outcome in both.",
    }
}

/// `None` unless several ran this suite.
fn requirements(reports: &[Report], names: &[String], suite: &str, profile: &str) -> Option<Table> {
    let mut columns: Vec<_> = ["Id", "Level", "Requirement"].map(String::from).into();
    let mut matrices = Vec::new();
    for (report, name) in reports.iter().zip(names) {
        if let Some(info) =
            report.run.suites.iter().find(|info| info.suite == suite && info.profile == profile)
        {
            matrices.push(matrix::rows(&report.run, info));
            columns.push(name.clone());
        }
    }
    matrices.get(1)?;
    let mut seen = HashSet::new();
    let row = |Row { requirement, .. }: &Row<'_>| {
        let standings = matrices.iter().map(|matrix| {
            match matrix.iter().find(|row| row.requirement.id == requirement.id) {
                Some(row) => coloured(row.standing.words(), row.standing.like()),
                None => plain("not run"),
            }
        });
        [plain(&requirement.id), plain(requirement.level), plain(&requirement.text)]
            .into_iter()
            .chain(standings)
            .collect()
    };
    let mut rows: Vec<Vec<_>> =
        matrices.iter().flatten().filter(|row| seen.insert(&row.requirement.id)).map(row).collect();
    rows.retain(|row| row[3..].iter().any(|cell| cell.like != Some(Outcome::Passed)));
    Some(Table {
        title: format!("{suite}, profile {profile}: what not all meet"),
        columns,
        rows,
        if_empty: "All meet every requirement.",
    })
}
