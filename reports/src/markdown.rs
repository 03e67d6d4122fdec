//! Markdown, for a job summary or a pull request.

use std::fmt::Write;

use netconform_harness::{CaseResult, Outcome};

use crate::comparison::Comparison;
use crate::diagnostic::{case_details, printable};
use crate::matrix::{self, Standing};
use crate::report::{Report, counted};

/// A comment on GitHub holds 65,536 characters.
const MAX_BYTES: usize = 60_000;
const MAX_DETAILS_BYTES: usize = 4000;

/// Text that stays text. What a site would make a link or a mention of is put in code, where no escape stops that.
fn escaped(text: &str) -> String {
    let word = |word: &str| {
        let is_inert =
            !word.contains(['@', '#', '`']) && !word.contains("://") && !word.to_lowercase().contains("www.");
        if !is_inert {
            let fence = fence(word, 1);
            return format!("{fence} {} {fence}", word.replace('|', "\\|"));
        }
        let needs_escape = |c: char| "\\*_[]<>|~&$!".contains(c);
        word.chars().flat_map(|c| needs_escape(c).then_some('\\').into_iter().chain([c])).collect()
    };
    printable(text).split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Text in which backticks mark code, as in a requirement.
fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return escaped(text);
    }
    let piece = |(at, piece): (usize, &str)| match at % 2 {
        1 if !piece.is_empty() => format!("`{}`", printable(piece).replace('|', "\\|")),
        _ => escaped(piece),
    };
    // Code that touches other code would make one longer fence of the two.
    let pieces: Vec<_> = text.split('`').enumerate().map(piece).collect();
    let touches = pieces.iter().step_by(2).any(|plain| plain.starts_with('`') || plain.ends_with('`'))
        || text.contains("``");
    if touches { escaped(text) } else { pieces.concat() }
}

fn table(text: &mut String, columns: &[impl AsRef<str>], rows: impl Iterator<Item = Vec<String>>) {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    *text += &line(columns.iter().map(|column| escaped(column.as_ref())).collect());
    *text += &("|---".repeat(columns.len()) + "|\n");
    let mut rows = rows.map(|row| line(row.iter().map(|cell| prose(cell)).collect()));
    while let Some(row) = rows.next() {
        if text.len() > MAX_BYTES {
            let _ = writeln!(text, "\nAnd {} more.", 1 + rows.by_ref().count());
        } else {
            *text += &row;
        }
    }
    text.push('\n');
}

fn details(report: &Report, case: &CaseResult) -> String {
    let known = report
        .known(case)
        .map(|reason| format!(" (known{}{reason})", if reason.is_empty() { "" } else { ": " }));
    let title = format!("**{}** {}{}", case.outcome, escaped(&case.id), escaped(&known.unwrap_or_default()));
    let details = case_details(case);
    let details = details[..details.floor_char_boundary(MAX_DETAILS_BYTES)].trim_end();
    let fence = fence(details, 3);
    format!("{title}\n\n{fence}text\n{details}\n{fence}\n\n")
}

pub(crate) fn render(report: &Report) -> String {
    let (run, counts) = (&report.run, report.run.summary());
    let mut text = format!("## {}: {}\n\n", report.conformance().title(), escaped(report.name()));
    report.reasons().iter().for_each(|reason| text += &format!("- {}\n", prose(reason)));
    let _ = writeln!(
        text,
        "\n{} passed, {} failed, {} warned, {} skipped. Run by netconform {} at {}.\n",
        counts.passed,
        counts.failed,
        counts.warned,
        counts.skipped,
        escaped(&report.heading.tool.version),
        escaped(&run.started)
    );
    let surprises = report.heading.baseline.iter().flat_map(|check| check.surprises());
    let surprises: Vec<_> = surprises.map(|(what, id)| vec![what.to_owned(), id.to_owned()]).collect();
    if !surprises.is_empty() {
        table(&mut text, &["Against the baseline", "Case"], surprises.into_iter());
    }
    for info in &run.suites {
        let all = matrix::rows(run, info);
        let unmet: Vec<_> = all.iter().filter(|row| row.standing.like() != Outcome::Passed).collect();
        let met = all.iter().filter(|row| row.standing == Standing::Met).count();
        let of = if all.is_empty() {
            String::new()
        } else {
            format!(": {met} of {} met", counted(all.len(), "requirement"))
        };
        let _ = writeln!(text, "### {}, profile {}{of}\n", escaped(&info.suite), escaped(&info.profile));
        let rows = unmet.iter().map(|row| {
            let each = row.requirement;
            vec![each.id.clone(), each.level.to_string(), row.standing.words().into(), each.text.clone()]
        });
        if !unmet.is_empty() {
            table(&mut text, &["Id", "Level", "Result", "Requirement"], rows);
        }
    }
    let mut faulty: Vec<_> = run.cases.iter().filter(|case| case.outcome >= Outcome::Warned).collect();
    faulty.sort_by_key(|case| (report.known(case).is_some(), std::cmp::Reverse(case.outcome)));
    if !faulty.is_empty() {
        let _ =
            writeln!(text, "<details><summary>{} with a fault</summary>\n", counted(faulty.len(), "case"));
        let mut faulty = faulty.into_iter().peekable();
        while let Some(case) = faulty.next_if(|_| text.len() < MAX_BYTES) {
            text += &details(report, case);
        }
        text.extend(faulty.peek().is_some().then(|| format!("And {} more.\n\n", faulty.count())));
        text += "</details>\n";
    }
    text
}

pub(crate) fn compare(comparison: &Comparison) -> String {
    let mut text = String::new();
    for each in &comparison.tables {
        let _ = writeln!(text, "### {}\n", escaped(&each.title));
        match each.rows.is_empty() {
            true => text += &format!("{}\n\n", each.if_empty),
            false => table(
                &mut text,
                &each.columns,
                each.rows.iter().map(|row| row.iter().map(|cell| cell.text.clone()).collect()),
            ),
        }
    }
    text
}
