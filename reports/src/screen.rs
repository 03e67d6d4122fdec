//! What may be shown of messages as they pass, one at a time.

use std::borrow::Cow;
use std::sync::Arc;

use netconform_protocols::{Dialect, Finding, Message, Redactor};
use serde_json::Value;

/// How far into a message, and back from its end, a secret is looked for in its bytes.
const SCANNED_BYTES: usize = 1000;

pub struct Screen {
    dialect: Arc<Dialect>,
    redactor: Redactor,
    /// For faulty messages, whose secret fields may not have been told from the rest.
    wary: Redactor,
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

fn wary(dialect: &Dialect) -> Redactor {
    let mut redactor = dialect.redactor();
    redactor.add_fragments(dialect.settings.password().unwrap_or_default().as_bytes());
    redactor
}

impl Screen {
    pub fn new(dialect: &Arc<Dialect>) -> Self {
        Self {
            dialect: dialect.clone(),
            redactor: dialect.redactor(),
            wary: wary(dialect),
            faulty_tail: Vec::new(),
        }
    }

    /// What was secret under earlier settings stays so.
    pub fn retune(&mut self, dialect: &Arc<Dialect>) {
        self.redactor.absorb(dialect.redactor());
        self.wary.absorb(wary(dialect));
    }

    pub fn dialect(&self) -> &Arc<Dialect> {
        &self.dialect
    }

    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    pub fn learn_passing(&mut self, secrets: &[String]) {
        [&mut self.redactor, &mut self.wary].into_iter().for_each(|redactor| redactor.learn_passing(secrets));
    }

    /// The value is cut off after about `budget` bytes.
    pub fn pass(&mut self, message: &Message, mut budget: usize, hex_bytes: usize) -> Screened {
        // A client may put a cookie anywhere.
        if message.value["headers"].get("set-cookie").is_some() {
            self.learn_passing(&self.redactor.secrets_in(&self.dialect, message, false).unwrap_or_default());
        }
        let is_faulty = !message.findings.is_empty();
        let mut redactor = Cow::Borrowed(if is_faulty { &self.wary } else { &self.redactor });
        // A wrong password is no known secret, and is often nearly the right one.
        let has_secret = (is_faulty || hex_bytes > 0) && redactor.holds_secret_field(&message.value);
        (is_faulty && has_secret).then(|| redactor.to_mut().learn_fields(&message.value));
        (is_faulty && self.dialect.protocol.description().is_some())
            .then(|| redactor.to_mut().learn(&message.bytes));
        let previous = if is_faulty { &self.faulty_tail[..] } else { &[] };
        let hidden = match is_faulty || hex_bytes > 0 || redactor.has_checksums() {
            true => redactor
                .mask(&[previous, &message.bytes[..message.bytes.len().min(SCANNED_BYTES)]].concat())
                .split_off(previous.len()),
            false => Vec::new(),
        };
        if is_faulty {
            self.faulty_tail = message.bytes[message.bytes.len().saturating_sub(SCANNED_BYTES)..].to_vec();
        }
        let is_readable = !message.value.is_null() && !redactor.is_tainted(message, &hidden);
        let mut value = is_readable.then(|| redactor.value(&message.value, &mut budget));
        // It is the codec's word, so hiding it would only tell what the password is like.
        value
            .iter_mut()
            .zip(message.kind())
            .filter(|(value, kind)| value["type"] != *kind)
            .for_each(|(value, kind)| value["type"] = kind.into());
        let screen = |finding: &Finding| match redactor.may_quote(
            &hidden,
            &finding.path,
            finding.offset,
            &finding.detail,
        ) {
            true => Finding { detail: Redactor::WITHHELD.to_owned(), ..finding.clone() },
            false => redactor.finding(finding),
        };
        let shown = &message.bytes[..hidden.len().min(hex_bytes)];
        let hex = if has_secret { "**".repeat(shown.len()) } else { redactor.dump(shown, &hidden) };
        Screened { value, hex, findings: message.findings.iter().map(screen).collect() }
    }
}
