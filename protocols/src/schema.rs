//! A message type's JSON Schema, compiled on first use.

use std::fmt::Write;
use std::sync::OnceLock;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use crate::Finding;
use crate::pattern::{MISSING, brief};

/// So that one long array of bad items does not fill a report.
const MAX_FINDINGS: usize = 8;
/// The validator lists only three by itself.
const MAX_OPTIONS: usize = 24;

pub(crate) struct Schema {
    text: &'static str,
    is_applied: bool,
    document: OnceLock<Value>,
    validator: OnceLock<Validator>,
}

impl Schema {
    pub fn new(text: &'static str) -> Self {
        Self { text, is_applied: true, document: OnceLock::new(), validator: OnceLock::new() }
    }

    /// One that was made at run time, and may hold a user's.
    pub fn checking(document: Value) -> Result<Self, String> {
        let OwnSchema(validator) = OwnSchema::new(&document)?;
        Ok(Self { is_applied: true, validator: validator.into(), ..Self::telling(document) })
    }

    /// One that only says what a message is, since the codec holds each to it.
    pub fn telling(document: Value) -> Self {
        Self { text: "", is_applied: false, document: document.into(), validator: OnceLock::new() }
    }

    pub fn document(&self) -> &Value {
        self.document.get_or_init(|| serde_json::from_str(self.text).expect("embedded schemas are JSON"))
    }

    pub fn findings(&self, message: &Value) -> Vec<Finding> {
        let compile =
            || jsonschema::options().offline().build(self.document()).expect("embedded schemas compile");
        let validator = self.is_applied.then(|| self.validator.get_or_init(compile));
        let Some(validator) = validator.filter(|validator| !validator.is_valid(message)) else {
            return Vec::new();
        };
        let mut findings: Vec<Finding> = Vec::new();
        for finding in validator.iter_errors(message).map(|error| self.finding(&error)) {
            // The cap is per requirement, or a run of SHOULDs could hide a MUST.
            if findings.iter().filter(|other| other.requirement == finding.requirement).count() < MAX_FINDINGS
            {
                findings.push(finding);
            }
        }
        findings
    }

    fn finding(&self, error: &ValidationError<'_>) -> Finding {
        Finding { requirement: self.requirement_at(error.schema_path().as_str()), ..describe(error, true) }
    }

    /// The nearest `x-requirement` at or above a keyword.
    fn requirement_at(&self, mut pointer: &str) -> String {
        while let Some((parent, _)) = pointer.rsplit_once('/') {
            if let Some(id) =
                self.document().pointer(parent).and_then(|schema| schema["x-requirement"].as_str())
            {
                return id.to_owned();
            }
            pointer = parent;
        }
        String::new()
    }
}

/// A schema that a user wrote. A `$ref` in it reaches neither files nor the network.
#[derive(Debug)]
pub struct OwnSchema(Validator);

impl OwnSchema {
    pub fn new(schema: &Value) -> Result<Self, String> {
        let validator = jsonschema::options().offline().should_validate_formats(true).build(schema);
        validator.map(Self).map_err(|error| format!("invalid schema: {}", describe(&error, true)))
    }

    /// With `quote`, the finding shows the offending value.
    pub fn first_fault(&self, value: &Value, quote: bool) -> Option<Finding> {
        self.0.validate(value).err().map(|error| describe(&error, quote))
    }
}

fn describe(error: &ValidationError<'_>, quote: bool) -> Finding {
    let pointer = error.instance_path().as_str();
    let value = || if quote { brief(error.instance()) } else { "the value".to_owned() };
    match error.kind() {
        ValidationErrorKind::Required { property } => Finding::unplaced(
            "",
            &field_path(&format!("{pointer}/{}", property.as_str().unwrap_or_default())),
            MISSING,
        ),
        ValidationErrorKind::PropertyNames { error } => {
            Finding { path: field_path(pointer), ..describe(error, true) }
        }
        ValidationErrorKind::Enum { options }
            if let Some(options) =
                options.as_array().filter(|options| (4..=MAX_OPTIONS).contains(&options.len())) =>
        {
            let options: Vec<_> = options.iter().map(brief).collect();
            Finding::unplaced(
                "",
                &field_path(pointer),
                format!("{} is not one of {}", value(), options.join(", ")),
            )
        }
        _ => Finding::unplaced("", &field_path(pointer), error.masked_with(value()).to_string()),
    }
}

/// `/payload/data/0` as `payload.data[0]`.
fn field_path(pointer: &str) -> String {
    let mut path = String::new();
    for segment in pointer.split('/').skip(1) {
        let _ = match segment.parse::<usize>() {
            Ok(index) => write!(path, "[{index}]"),
            Err(_) => write!(path, ".{segment}"),
        };
    }
    path.trim_start_matches('.').to_owned()
}
