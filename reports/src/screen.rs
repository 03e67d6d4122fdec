//! What may be shown of messages as they pass, one at a time.

use std::sync::Arc;

use netconform_protocols::{Dialect, Finding, Message, Redactor};
use serde_json::Value;

/// How far into a message, and back from its end, a secret is looked for in its bytes.
const SCANNED_BYTES: usize = 1000;

pub struct Screen {
    dialect: Arc<Dialect>,
    redactor: Redactor,
    /// The end of the last faulty message, where a secret that runs on into the next may start.
    faulty_tail: Vec<u8>,
}

/// A message without its secrets.
pub struct Screened {
    /// `None` for bytes that are no message, or whose fields could tell of a secret.
    pub value: Option<Value>,
    /// The first bytes, with `**` for each secret one.
    pub hex: String,
    pub findings: Vec<Finding>,
}

impl Screen {
    pub fn new(dialect: &Arc<Dialect>) -> Self {
        Self { dialect: dialect.clone(), redactor: dialect.redactor(), faulty_tail: Vec::new() }
    }

    /// What was secret under earlier settings stays so.
    pub fn retune(&mut self, dialect: &Arc<Dialect>) {
        self.redactor.absorb(dialect.redactor());
    }

    pub fn dialect(&self) -> &Arc<Dialect> {
        &self.dialect
    }

    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    fn hidden(&self, message: &Message) -> Vec<bool> {
        let previous = if message.findings.is_empty() { &[][..] } else { &self.faulty_tail };
        let scanned = [previous, &message.bytes[..message.bytes.len().min(SCANNED_BYTES)]].concat();
        self.redactor.mask(&scanned).split_off(previous.len())
    }

    /// The value is cut off after about `budget` bytes.
    pub fn pass(&mut self, message: &Message, mut budget: usize, hex_bytes: usize) -> Screened {
        let is_plain = hex_bytes == 0 && message.findings.is_empty() && !self.redactor.has_checksums();
        let hidden = if is_plain { Vec::new() } else { self.hidden(message) };
        if !message.findings.is_empty() {
            self.faulty_tail = message.bytes[message.bytes.len().saturating_sub(SCANNED_BYTES)..].to_vec();
        }
        let is_readable = !message.value.is_null() && !self.redactor.is_tainted(message, &hidden);
        let value = is_readable.then(|| self.redactor.value(&message.value, &mut budget));
        let screen = |finding: &Finding| match self.redactor.may_quote(
            &hidden,
            &finding.path,
            finding.offset,
            &finding.detail,
        ) {
            true => Finding { detail: Redactor::WITHHELD.to_owned(), ..finding.clone() },
            false => self.redactor.finding(finding),
        };
        let shown = &message.bytes[..hidden.len().min(hex_bytes)];
        // A wrong password is no known secret, and is often nearly the right one.
        let hex = match !shown.is_empty() && self.redactor.holds_secret_field(&message.value) {
            true => "**".repeat(shown.len()),
            false => self.redactor.dump(shown, &hidden),
        };
        Screened { value, hex, findings: message.findings.iter().map(screen).collect() }
    }
}
