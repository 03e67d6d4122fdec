//! One thing that happened, and its JSON.

use std::sync::Arc;
use std::time::Duration;

use netconform_harness::Moment;
use netconform_protocols::{Dialect, Finding, Message, Side, Start, Wire};
use netconform_reports::Screen;
use netconform_transport::{Event, Observation};
use serde_json::{Value, json};

const SHOWN_BYTES: usize = 64 << 10;
const HEX_BYTES: usize = 512;

pub(super) struct Entry {
    pub id: u64,
    at: Duration,
    connection: u64,
    dialect: Arc<Dialect>,
    event: &'static str,
    what: What,
}

enum What {
    /// The peer's.
    Heard(Arc<Message>),
    /// The mock's, which may be only bytes.
    Said(Arc<Message>),
    Finding(Box<Finding>),
    Note(String),
    Settled(Arc<Value>),
}

/// About how much memory it takes.
pub(super) fn weight_of(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weight_of).sum(),
            Value::Object(fields) => {
                fields.iter().map(|(name, field)| 64 + name.len() + weight_of(field)).sum()
            }
            _ => 0,
        }
}

impl Entry {
    pub fn new(id: u64, moment: Moment<'_>, observation: &Observation<'_>) -> Option<Self> {
        let (event, what) = match *observation {
            Observation::Event(_, Event::Received { message, .. }) => {
                ("received", What::Heard(message.clone()))
            }
            Observation::Event(_, Event::Junk { bytes, .. }) => ("junk", What::Heard(bytes.clone())),
            Observation::Event(_, Event::Sent(message)) => ("sent", What::Said(message.clone())),
            Observation::Event(_, Event::Lost(message)) => ("lost", What::Said(message.clone())),
            Observation::Event(_, Event::Stalled(finding)) | Observation::Complaint(_, finding) => {
                ("finding", What::Finding(Box::new(finding.clone())))
            }
            Observation::Doubt(_, finding) => {
                ("note", What::Note(format!("perhaps through a rule, a push or the clock: {finding}")))
            }
            Observation::Opened(_, peer) => ("opened", What::Note(peer.address.to_string())),
            Observation::Event(_, Event::Closed(ending)) => ("closed", What::Note(ending.to_string())),
            Observation::Closing(_, reason) => ("note", What::Note(format!("closing: {reason}"))),
            Observation::Event(_, Event::Fault(error)) => ("note", What::Note(error.to_string())),
            Observation::NoConnection(error) => ("note", What::Note(error.to_string())),
            Observation::Event(_, Event::Halt(_)) | Observation::Answer(_) => return None,
        };
        Some(Self {
            id,
            at: moment.at,
            connection: moment.connection,
            dialect: moment.dialect.clone(),
            event,
            what,
        })
    }

    pub fn weight(&self) -> usize {
        match &self.what {
            What::Heard(message) | What::Said(message) => message.bytes.len() + weight_of(&message.value),
            _ => size_of::<Self>(),
        }
    }

    /// What the peer did wrong.
    pub fn faults(&self) -> &[Finding] {
        match &self.what {
            What::Heard(message) => &message.findings,
            What::Finding(finding) => std::slice::from_ref(finding),
            _ => &[],
        }
    }

    /// Its JSON, which it holds from then on in place of all else.
    pub fn settle(&mut self, side: Side, screen: &mut Screen) -> Arc<Value> {
        let at_ms = self.at.as_micros() as f64 / 1000.0;
        let mut entry = json!({"id": self.id, "at_ms": at_ms, "connection": self.connection, "endpoint": self.dialect.endpoint, "event": self.event});
        let mut show = |message: &Message| {
            let screened = screen.pass(message, SHOWN_BYTES, HEX_BYTES);
            entry["message"] = screened.value.into();
            entry["length"] = message.bytes.len().into();
            entry["hex"] = screened.hex.into();
            screened.findings
        };
        let findings = match &self.what {
            What::Settled(entry) => return entry.clone(),
            What::Heard(message) => show(message),
            What::Said(message) => {
                show(self.read_back(message, side).as_ref().unwrap_or(message));
                Vec::new()
            }
            What::Finding(finding) => vec![screen.redactor().finding(finding)],
            What::Note(note) => {
                entry["note"] = screen.redactor().text(note).into();
                Vec::new()
            }
        };
        if !findings.is_empty() {
            entry["findings"] = findings.iter().map(|finding| self.describe(finding, screen)).collect();
        }
        let entry = Arc::new(entry);
        self.what = What::Settled(entry.clone());
        entry
    }

    /// Decodes what the mock sent, if that has not been done.
    fn read_back(&self, sent: &Message, side: Side) -> Option<Message> {
        let mut wire = sent.value.is_null().then(|| Wire::new(&self.dialect, side, Start::Anywhere))?;
        let read = if self.dialect.is_udp() {
            sent.packets().find_map(|datagram| wire.next_datagram(datagram.to_vec()).ok()?)
        } else {
            wire.buffer_mut().extend_from_slice(&sent.bytes);
            wire.is_framed().then(|| wire.next_message().ok()?).flatten().or_else(|| wire.last_message())
        };
        read.map(|read| Message { bytes: sent.bytes.clone(), ..read })
    }

    fn describe(&self, finding: &Finding, screen: &Screen) -> Value {
        let cited = self.dialect.requirement(&finding.requirement);
        json!({
            "requirement": cited.map(|cited| &cited.id), "level": self.dialect.level(&finding.requirement),
            "text": cited.map(|cited| &cited.text), "field": screen.redactor().text(&finding.path),
            "offset": finding.offset, "detail": finding.detail,
        })
    }
}
