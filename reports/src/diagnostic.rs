//! Failures and load errors laid out like a compiler's. The text is styled; the stream strips that where needed.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Renderer, Snippet};
use anstyle::Style;
use netconform_harness::{CaseResult, Excerpt, Violation};
use netconform_protocols::{Dialect, Finding, Level, Redactor, Side};
use netconform_syntax::{Error, Location};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const HEX_PER_LINE: usize = 32;
const HEX_LINES: usize = 3;

/// Spells out control and direction-changing characters, so that a peer's text cannot act on the terminal, and
/// breaks up `##[`, `##vso[` and the like, which CI systems obey anywhere in a line.
pub fn printable(text: &str) -> String {
    if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~') & (byte != b'#')) {
        return text.to_owned();
    }
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let starts_command =
            || text[at + 1..].trim_start_matches(|c: char| c.is_ascii_alphabetic()).starts_with('[');
        match c {
            '\t' => safe.push(' '),
            '#' if safe.ends_with('#') && starts_command() => safe.extend(c.escape_unicode()),
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'
            | '\u{ffff}' => safe.extend(c.escape_default()),
            _ => safe.push(c),
        }
    }
    safe
}

fn heading(
    level: annotate_snippets::Level<'_>,
    ids: &str,
    title: &str,
    location: Option<&Location>,
) -> String {
    let title = level.primary_title(printable(title));
    let mut group =
        annotate_snippets::Group::with_title(if ids.is_empty() { title } else { title.id(printable(ids)) });
    if let Some(Location { file, line, column, width, text }) = location {
        let byte_at = |characters| text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at);
        let marked = AnnotationKind::Primary.span(byte_at(column - 1)..byte_at(column - 1 + width));
        group = group.element(
            Snippet::source(text.as_str()).line_start(*line).path(printable(file)).annotation(marked),
        );
    }
    Renderer::styled().render(&[group]) + "\n"
}

fn label(text: &mut String, name: &str, value: &str) {
    let _ = writeln!(text, "  {BOLD}{name:>9}:{BOLD:#} {}", printable(value));
}

/// Hides the value after the word `password`, or a slip for it, which the redactor would not know for one.
fn without_password(line: &str) -> String {
    let words = line.split_inclusive(|c: char| !c.is_ascii_alphabetic());
    let is_slip = |word: &str| {
        netconform_syntax::closest(word.trim_end_matches(|c: char| !c.is_ascii_alphabetic()), ["password"])
            .is_some()
    };
    let mut ends = words.scan(0, |end, word| {
        Some((word, {
            *end += word.len();
            *end
        }))
    });
    let Some((_, start)) = ends.find(|(word, _)| word.ends_with([':', ' ']) && is_slip(word)) else {
        return line.to_owned();
    };
    let (head, rest) = line.split_at(start);
    let is_variable = rest.trim_start_matches([' ', '"', '\'']).starts_with(['$', '{']);
    let end = if is_variable { 0 } else { rest.find([',', '}']).unwrap_or(rest.len()) };
    let hidden: String = rest[..end].chars().map(|c| if " \"'".contains(c) { c } else { '*' }).collect();
    format!("{head}{hidden}{}", &rest[end..])
}

/// `redactor` hides any secret on the quoted line.
pub fn load_error(error: &Error, redactor: &Redactor) -> String {
    let location = error
        .span
        .as_ref()
        .map(|span| span.location())
        .map(|place| Location { text: without_password(&redactor.text(&place.text)), ..place });
    let mut text =
        heading(annotate_snippets::Level::ERROR, "", &redactor.text(&error.message), location.as_ref());
    error.help.iter().for_each(|help| label(&mut text, "help", help));
    text
}

/// One finding on one line, with its requirement.
pub fn finding_line(finding: &Finding, dialect: &Dialect) -> String {
    match dialect.requirement(&finding.requirement) {
        Some(requirement) => {
            format!("{} {}: {finding} [{}]", requirement.level, requirement.id, requirement.text)
        }
        None => finding.to_string(),
    }
}

pub(crate) fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

/// Every violation of a case in full, then how to run it again, without styles.
pub fn case_details(case: &CaseResult) -> String {
    let mut text: String =
        case.violations.iter().map(|violation| violation_details(violation, case.role())).collect();
    text.push_str(&rerun_line(case));
    plain(&text)
}

pub(crate) fn rerun_line(case: &CaseResult) -> String {
    let mut text = String::new();
    case.rerun.iter().for_each(|command| label(&mut text, "rerun", command));
    text
}

pub(crate) fn cited_ids(violation: &Violation) -> String {
    violation.requirements.iter().map(|requirement| requirement.id.as_str()).collect::<Vec<_>>().join(", ")
}

pub(crate) fn violation_details(violation: &Violation, role: Side) -> String {
    let level = match violation.level {
        Level::Must => annotate_snippets::Level::ERROR,
        Level::Should => annotate_snippets::Level::WARNING,
        Level::May => annotate_snippets::Level::NOTE,
    };
    let mut text = heading(level, &cited_ids(violation), &violation.summary, Some(&violation.location));
    for requirement in &violation.requirements {
        label(&mut text, &requirement.level.to_string(), &requirement.text);
        label(&mut text, "basis", &requirement.basis);
    }
    if violation.requirements.iter().any(|cited| cited.level < violation.level) {
        label(&mut text, "note", "a crash, a hang, a flood or a leftover message fails a case at any level");
    }
    for (name, value) in
        [("field", &violation.field), ("expected", &violation.expected), ("actual", &violation.actual)]
    {
        value.iter().for_each(|value| label(&mut text, name, value));
    }
    if !violation.messages.is_empty() {
        label(&mut text, "last seen", &format!("< from the {role}, > to it"));
        violation.messages.iter().for_each(|excerpt| transcript_line(&mut text, excerpt, role));
    }
    text + &subject_output(&violation.output)
}

pub(crate) fn subject_output(lines: &[String]) -> String {
    let mut text = String::new();
    if !lines.is_empty() {
        label(&mut text, "output", "the subject's last lines");
    }
    for line in lines {
        // The bar keeps a line from being read as a CI system's command.
        let _ = writeln!(text, "{:13}| {}", "", printable(&line[..line.floor_char_boundary(300)]));
    }
    text
}

fn transcript_line(text: &mut String, excerpt: &Excerpt, role: Side) {
    let arrow = excerpt.from.map_or('-', |from| if from == role { '<' } else { '>' });
    let what = match &excerpt.note {
        Some(note) => note.clone(),
        None if excerpt.decoded.is_null() => format!("{} bytes", excerpt.length),
        None => excerpt.decoded.to_string(),
    };
    let actor = if excerpt.actor.is_empty() { String::new() } else { format!("{}: ", excerpt.actor) };
    let _ = writeln!(text, "{:>9} ms {arrow} {}", excerpt.at_ms.floor(), printable(&(actor + &what)));
    // HTTP is text, which its hex would only repeat.
    if ["method", "status"].iter().any(|field| excerpt.decoded.get(field).is_some()) {
        return;
    }
    let bytes: Vec<_> = (0..excerpt.hex.len())
        .step_by(2)
        .map(|at| &excerpt.hex[at..at + 2])
        .take(HEX_PER_LINE * HEX_LINES)
        .collect();
    for line in bytes.chunks(HEX_PER_LINE) {
        let _ = writeln!(text, "{:15}{DIM}{}{DIM:#}", "", line.join(" "));
    }
    if bytes.len() < excerpt.length {
        let _ = writeln!(text, "{:15}{DIM}… {} bytes in all{DIM:#}", "", excerpt.length);
    }
}
