//! One thing that happened, and its JSON.

use std::sync::Arc;
use std::time::Duration;

use netconform_harness::Moment;
use netconform_protocols::{Dialect, Finding, Message, Side, Start, Wire};
use netconform_reports::Screen;
use netconform_transport::{Event, Observation};
use serde_json::{Value, json};

pub(crate) const EVENTS: [&str; 8] =
    ["received", "sent", "lost", "junk", "finding", "opened", "closed", "note"];

const SHOWN_BYTES: usize = 64 << 10;
const HEX_BYTES: usize = 512;
/// Of a heavier message only what is shown is kept, so that it does not push out all others.
const MAX_WEIGHT: usize = 4 << 20;
/// How far into a response a cookie is looked for.
const HEAD_BYTES: usize = 256;

pub(crate) struct Entry {
    pub id: u64,
    at: Duration,
    pub connection: u64,
    pub dialect: Arc<Dialect>,
    pub event: &'static str,
    /// About how much memory it takes.
    pub weight: usize,
    what: What,
    shown: Option<Box<Value>>,
}

enum What {
    /// The peer's.
    Heard(Arc<Message>),
    /// The mock's, which may be only bytes.
    Said(Side, Arc<Message>),
    Finding(Box<Finding>),
    Note(String),
    /// A message that is no longer held.
    Gone,
}

impl Entry {
    /// The mock plays `side`.
    pub(super) fn new(
        id: u64,
        side: Side,
        moment: Moment<'_>,
        observation: &Observation<'_>,
    ) -> Option<Self> {
        let (event, what) = match *observation {
            Observation::Event(_, Event::Received { message, .. }) => {
                ("received", What::Heard(message.clone()))
            }
            Observation::Event(_, Event::Junk { bytes, .. }) => ("junk", What::Heard(bytes.clone())),
            Observation::Event(_, Event::Sent(message)) => ("sent", What::Said(side, message.clone())),
            Observation::Event(_, Event::Lost(message)) => ("lost", What::Said(side, message.clone())),
            Observation::Event(_, Event::Stalled(finding)) | Observation::Complaint(_, finding) => {
                ("finding", What::Finding(Box::new(finding.clone())))
            }
            Observation::Doubt(_, finding) => {
                ("note", What::Note(format!("perhaps not the peer's fault: {finding}")))
            }
            Observation::Opened(_, peer) => ("opened", What::Note(peer.address.to_string())),
            Observation::Event(_, Event::Closed(ending)) => ("closed", What::Note(ending.to_string())),
            Observation::Closing(_, reason) => ("note", What::Note(format!("closing: {reason}"))),
            Observation::Event(_, Event::Fault(error)) => ("note", What::Note(error.to_string())),
            Observation::NoConnection(error) => ("note", What::Note(error.to_string())),
            Observation::Event(_, Event::Halt(_)) | Observation::Answer(_) | Observation::Disturbed(_) => {
                return None;
            }
        };
        let weight = match &what {
            What::Heard(message) | What::Said(_, message) => message.weight(),
            _ => size_of::<Self>(),
        };
        Some(Self {
            id,
            at: moment.at,
            connection: moment.connection,
            dialect: moment.dialect.clone(),
            event,
            weight,
            what,
            shown: None,
        })
    }

    /// What the peer did wrong.
    pub(super) fn faults(&self) -> &[Finding] {
        match &self.what {
            What::Heard(message) => &message.findings,
            What::Finding(finding) => std::slice::from_ref(finding),
            _ => &[],
        }
    }

    /// Whether it is too heavy to keep, or the screen has to see it before those that follow.
    pub(super) fn cannot_wait(&self) -> bool {
        let sets_cookie = |message: &Message| {
            let head = &message.bytes[..message.bytes.len().min(HEAD_BYTES)];
            self.dialect.is_http() && memchr::memmem::find(head, b"cookie:").is_some()
        };
        self.weight > MAX_WEIGHT
            || !self.faults().is_empty()
            || matches!(&self.what, What::Said(Side::Server, message) if sets_cookie(message))
            || matches!(&self.what, What::Heard(message) if message.value["headers"].get("set-cookie").is_some())
    }

    pub(super) fn settle(&mut self, shown: Value) {
        if self.weight > MAX_WEIGHT || self.event == "junk" {
            (self.what, self.weight) = (What::Gone, 0);
        }
        let shown = Message { value: shown, ..Message::raw(Vec::new()) };
        self.weight += shown.weight();
        self.shown = Some(Box::new(shown.value));
    }

    /// With its secrets, for matching. `None` if it is not held.
    pub fn message(&self) -> Option<Arc<Message>> {
        match &self.what {
            What::Said(side, sent) if sent.value.is_null() => {
                Some(self.read_back(sent, *side).map_or_else(|| sent.clone(), Arc::new))
            }
            What::Heard(message) | What::Said(_, message) => Some(message.clone()),
            _ => None,
        }
    }

    pub fn to_json(&self, screen: &mut Screen) -> Value {
        if let Some(shown) = &self.shown {
            return Value::clone(shown);
        }
        let at_ms = self.at.as_micros() as f64 / 1000.0;
        let mut entry = json!({"id": self.id, "at_ms": at_ms, "connection": self.connection, "endpoint": self.dialect.endpoint, "event": self.event});
        let mut findings = Vec::new();
        match (&self.what, self.message()) {
            (what, Some(message)) => {
                let screened = screen.pass(&message, SHOWN_BYTES, HEX_BYTES);
                (entry["message"], entry["length"], entry["hex"]) =
                    (screened.value.into(), message.bytes.len().into(), screened.hex.into());
                findings.extend(screened.findings.into_iter().filter(|_| matches!(what, What::Heard(_))));
            }
            (What::Finding(finding), _) => findings.push(screen.redactor().finding(finding)),
            (What::Note(note), _) => entry["note"] = screen.redactor().text(note).into(),
            _ => {}
        }
        if !findings.is_empty() {
            entry["findings"] = findings.iter().map(|finding| self.describe(finding, screen)).collect();
        }
        entry
    }

    fn read_back(&self, sent: &Message, side: Side) -> Option<Message> {
        let mut wire = Wire::new(&self.dialect, side, Start::Anywhere);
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
