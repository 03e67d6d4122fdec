//! The JSON report, from which every other can be made.

use std::collections::BTreeSet;
use std::path::Path;

use netconform_harness::{Run, Summary, Verdict};
use netconform_protocols::OwnSchema;
use netconform_syntax::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Report;
use crate::report::Heading;

const FORMAT: u64 = 1;

#[derive(Serialize)]
struct Written<'a> {
    format: u64,
    #[serde(flatten)]
    heading: &'a Heading,
    verdict: Verdict,
    conformance: &'a str,
    reasons: Vec<String>,
    unchecked: BTreeSet<&'a str>,
    summary: Summary,
    #[serde(flatten)]
    run: &'a Run,
}

pub(crate) fn render(report: &Report) -> String {
    let Report { run, heading } = report;
    let written = Written {
        format: FORMAT,
        heading,
        verdict: run.verdict(),
        conformance: report.conformance().words(),
        reasons: report.reasons(),
        unchecked: run.unchecked(|_| false),
        summary: run.summary(),
        run,
    };
    // `##` starts a command of some CI systems, should the report be printed there. It is only ever in a string.
    serde_json::to_string_pretty(&written).expect("it is plain JSON").replace("##", "#\\u0023") + "\n"
}

impl Report {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let text = std::fs::read_to_string(path)
            .map_err(|error| Error::new(format!("cannot read {name}: {error}")))?;
        let unfit = |problem: &dyn std::fmt::Display| {
            Error::new(format!("{name} is not a JSON report of netconform's: {problem}"))
        };
        let value: Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| unfit(&error))?;
        if let Some(format) = value["format"].as_u64().filter(|format| *format > FORMAT) {
            return Err(Error::new(format!("{name} has format {format}, which needs a newer netconform")));
        }
        let schema =
            netconform_schemas::file("report.schema.json").and_then(|text| serde_json::from_str(text).ok());
        let schema = OwnSchema::new(&schema.expect("the schema is embedded")).expect("the schema is valid");
        schema.first_fault(&value, false).map_or(Ok(()), |fault| Err(unfit(&fault)))?;
        let heading = Heading::deserialize(&value).map_err(|error| unfit(&error))?;
        Ok(Self { heading, run: Run::deserialize(value).map_err(|error| unfit(&error))? })
    }
}
