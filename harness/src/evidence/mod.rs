//! What a case saw, as it saw it. Only the `Censor` makes a result of it.

mod censor;
mod transcript;

use std::sync::Arc;

use netconform_protocols::{Dialect, Finding, Message, Mismatch};
use netconform_syntax::Span;

use crate::Cause;
use crate::scenario::Checks;
pub(crate) use censor::Censor;
pub(crate) use transcript::{Entry, Happened, Log, Transcript};

/// A violation that may still hold secrets.
#[derive(Clone)]
pub(crate) struct Breach {
    pub cause: Cause,
    pub summary: String,
    pub field: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// The subject's message that it is about.
    pub message: Option<Arc<Message>>,
    /// Whether `expected` quotes an earlier message of the subject's, as `actual` does this one.
    pub expects_quote: bool,
    /// Where `actual` is read from, in the last message of the transcript.
    pub offset: Option<usize>,
    /// What was awaited did not come in time.
    pub timed_out: bool,
    /// Each of these is taken from the running step if it is left open.
    pub checks: Option<Checks>,
    pub span: Option<Span>,
    pub transcript: Transcript,
    pub output: Vec<String>,
}

impl Breach {
    pub fn new(cause: Cause, summary: impl Into<String>) -> Self {
        Self {
            cause,
            summary: summary.into(),
            field: None,
            expected: None,
            actual: None,
            message: None,
            expects_quote: false,
            offset: None,
            timed_out: false,
            checks: None,
            span: None,
            transcript: Transcript::default(),
            output: Vec::new(),
        }
    }

    pub fn step(summary: impl Into<String>, expected: impl Into<String>, actual: impl Into<String>) -> Self {
        Self {
            expected: Some(expected.into()),
            actual: Some(actual.into()),
            ..Self::new(Cause::Step, summary)
        }
    }

    pub fn of_mismatch(summary: &str, mismatch: Mismatch) -> Self {
        let field = Some(mismatch.path).filter(|path| !path.is_empty());
        Self { field, span: Some(mismatch.span), ..Self::step(summary, mismatch.expected, mismatch.actual) }
    }

    /// A breach that quotes all of `message`.
    pub fn quoting(summary: impl Into<String>, expected: impl Into<String>, message: &Arc<Message>) -> Self {
        Self::step(summary, expected, message.brief()).about(message)
    }

    pub fn about(self, message: &Arc<Message>) -> Self {
        Self { message: Some(message.clone()), ..self }
    }

    /// A finding keeps its own requirement, and so its own level, in any case.
    pub fn citing(self, finding: &Finding, dialect: &Dialect) -> Self {
        let offset = finding.offset.map(|offset| format!(" (byte {offset})")).unwrap_or_default();
        Self {
            checks: Some(dialect.requirement(&finding.requirement).into_iter().cloned().collect()),
            field: Some(finding.path.clone()).filter(|path| !path.is_empty()),
            actual: Some(format!("{}{offset}", finding.detail)),
            offset: finding.offset,
            ..self
        }
    }

    /// Keeps only its requirements and its place.
    pub fn replace(&mut self, other: Self) {
        *self = Self { checks: self.checks.take(), span: self.span.take(), ..other };
    }
}
