//! An SVG badge with the verdict.

use askama::Template;

use crate::printable;
use crate::report::{Conformance, Report};

/// Each text is stretched to fit, so this need not be exact.
const CHARACTER_WIDTH: f64 = 6.4;
const PADDING: usize = 6;

#[derive(Template)]
#[template(path = "badge.svg", escape = "html")]
struct Badge {
    halves: [Half; 2],
}

struct Half {
    text: String,
    colour: &'static str,
    start: usize,
    width: usize,
}

fn half(text: &str, colour: &'static str, start: usize) -> Half {
    let text = printable(text);
    Half {
        width: (text.chars().count() as f64 * CHARACTER_WIDTH) as usize + 2 * PADDING,
        text,
        colour,
        start,
    }
}

pub(crate) fn render(report: &Report) -> String {
    let label = half(if let [only] = &report.run.suites[..] { &only.suite } else { "netconform" }, "#555", 0);
    let colour = match report.conformance() {
        Conformance::Conformant | Conformance::BearsLoad => "#1a7f37",
        Conformance::NotConformant | Conformance::FailsLoad => "#cf222e",
        Conformance::Incomplete => "#9a6700",
    };
    let verdict = half(report.conformance().words(), colour, label.width);
    Badge { halves: [label, verdict] }.to_string() + "\n"
}
