//! What a case saw, as it saw it. Secrets are taken out in one place, on the way to a `Violation`.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Level, Message, Mismatch, Redactor, Side};
use netconform_syntax::Span;

use crate::scenario::Checks;
use crate::{Cause, Excerpt, Violation};

const KEPT_ENTRIES: usize = 6;
const KEPT_CHATTER: usize = 2;
const SHOWN_BYTES: usize = 256;
/// How far into a message, and back from its end, a secret is looked for.
const SCANNED_BYTES: usize = 4096;
const SHOWN_DECODED_BYTES: usize = 400;

#[derive(Clone)]
pub(crate) struct Entry {
    pub at: Duration,
    pub actor: String,
    pub what: Happened,
    /// Part of a broadcast, which must not crowd out what the case is about.
    pub is_chatter: bool,
}

#[derive(Clone)]
pub(crate) enum Happened {
    Message(Side, Arc<Message>),
    Note(String),
}

/// The last few things that happened in a case.
#[derive(Clone, Default)]
pub(crate) struct Transcript(VecDeque<Entry>);

impl Transcript {
    pub fn push(&mut self, entry: Entry) {
        if entry.is_chatter && self.0.iter().filter(|kept| kept.is_chatter).count() >= KEPT_CHATTER {
            self.0.iter().position(|kept| kept.is_chatter).and_then(|oldest| self.0.remove(oldest));
        } else if self.0.len() == KEPT_ENTRIES {
            self.0.pop_front();
        }
        self.0.push_back(entry);
    }

    /// Adds what happened meanwhile on another strand.
    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
        self.0.make_contiguous().sort_by_key(|entry| entry.at);
        self.0.drain(..self.0.len().saturating_sub(KEPT_ENTRIES));
    }

    /// A secret may be split across writes, so each side's bytes are searched as the one stream that they are.
    fn excerpts(&self, redactor: &Redactor) -> Vec<Excerpt> {
        let excerpt = |(index, entry): (usize, &Entry)| {
            let at_ms = u64::try_from(entry.at.as_millis()).unwrap_or(u64::MAX);
            let mut excerpt = Excerpt {
                at_ms,
                actor: entry.actor.clone(),
                from: None,
                note: None,
                decoded: ().into(),
                hex: String::new(),
                length: 0,
            };
            match &entry.what {
                Happened::Note(note) => excerpt.note = Some(note.clone()),
                Happened::Message(from, message) => {
                    let own = head(&message.bytes);
                    let hidden = self.mask_in_stream(index, *from, redactor);
                    let shown = own.len().min(SHOWN_BYTES);
                    (excerpt.from, excerpt.length) = (Some(*from), message.bytes.len());
                    excerpt.hex = redactor.dump(&own[..shown], &hidden);
                    let misread =
                        message.findings.iter().any(|finding| Redactor::covers(&hidden, finding.offset));
                    if hidden == redactor.mask(own) && !misread {
                        excerpt.decoded = redactor.value(&message.value, &mut { SHOWN_DECODED_BYTES });
                    }
                }
            }
            excerpt
        };
        self.0.iter().enumerate().map(excerpt).collect()
    }

    /// Whether a header field at `offset` of the last message is really part of a secret.
    fn is_hidden(&self, offset: Option<usize>, redactor: &Redactor) -> bool {
        match self.0.back().map(|entry| &entry.what) {
            Some(Happened::Message(from, _)) => {
                Redactor::covers(&self.mask_in_stream(self.0.len() - 1, *from, redactor), offset)
            }
            _ => false,
        }
    }

    fn mask_in_stream(&self, index: usize, from: Side, redactor: &Redactor) -> Vec<bool> {
        let (mut stream, mut own) = (Vec::new(), 0..0);
        for (at, entry) in self.0.iter().enumerate().filter(|(_, entry)| entry.actor == self.0[index].actor) {
            let Happened::Message(sender, message) = &entry.what else { continue };
            if *sender == from {
                let start = stream.len();
                stream.extend_from_slice(head(&message.bytes));
                own = if at == index { start..stream.len() } else { own };
                let rest = &message.bytes[head(&message.bytes).len()..];
                stream.extend_from_slice(&rest[rest.len().saturating_sub(SCANNED_BYTES)..]);
            }
        }
        redactor.mask(&stream)[own].to_vec()
    }
}

fn head(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SCANNED_BYTES)]
}

/// A violation that may still hold secrets.
#[derive(Clone)]
pub(crate) struct Breach {
    pub cause: Cause,
    pub summary: String,
    pub field: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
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

    /// Keeps only its requirements and its place.
    pub fn replace(&mut self, other: Self) {
        *self = Self { checks: self.checks.take(), span: self.span.take(), ..other };
    }

    pub fn redacted(&self, redactor: &Redactor, fallback: &Span) -> Violation {
        let mut redactor = redactor.clone();
        for entry in &self.transcript.0 {
            if let Happened::Message(_, message) = &entry.what {
                redactor.learn(head(&message.bytes));
                redactor.learn_fields(&message.value);
            }
        }
        let requirements = self.checks.as_deref().unwrap_or_default().to_vec();
        let cited_level = requirements.iter().map(|requirement| requirement.level).max();
        let in_secret = self.field.as_ref().is_some_and(|field| redactor.is_secret(field));
        let value = |text: &String| redactor.detail(self.field.as_deref().unwrap_or_default(), text);
        let mut location = self.span.as_ref().unwrap_or(fallback).location();
        location.text = redactor.text(&location.text);
        Violation {
            cause: self.cause,
            // Whatever a case is about, a subject that dies, stops answering or says too much has failed.
            level: cited_level
                .filter(|_| matches!(self.cause, Cause::Step | Cause::Message))
                .unwrap_or(Level::Must),
            requirements,
            summary: redactor.text(&self.summary),
            field: self
                .field
                .as_ref()
                .map(|field| if in_secret { field.clone() } else { redactor.text(field) }),
            expected: self.expected.as_ref().map(value),
            actual: match self.transcript.is_hidden(self.offset, &redactor) {
                true => Some(Redactor::WITHHELD.to_owned()),
                false => self.actual.as_ref().map(value),
            },
            location,
            messages: self.transcript.excerpts(&redactor),
            output: self.output.iter().map(|line| redactor.text(line)).collect(),
        }
    }
}
