//! How a redactor comes to know secrets.

use serde_json::Value;

use super::{Redactor, words};
use crate::{Dialect, Message};

/// A value found under a secret name is hidden elsewhere too, unless it is so short that it would match by chance.
const MIN_LEARNED_BYTES: usize = 4;
const MAX_LEARNED_BYTES: usize = 64;
const MAX_LEARNED_FIELD_BYTES: usize = 1024;
const MAX_LEARNED_FIELDS: usize = 256;
const MAX_LEARNED_VALUES: usize = 2;
const MAX_WORDS: usize = 4096;
const MAX_PASSING_PIECES: usize = 4096;
const MAX_SUSPECTS: usize = 4;
const COOKIE_ATTRIBUTES: [&str; 5] = ["path", "domain", "expires", "max-age", "samesite"];

impl Redactor {
    /// Pieces stand in for the whole, so that a near miss or a truncated copy is hidden too.
    pub fn add_secret(&mut self, secret: &[u8]) {
        let width = (secret.len() * 2 / 3).clamp(secret.len().min(4), 8);
        for form in spellings(secret).iter().filter(|form| !form.is_empty()) {
            let width = (width * form.len()).div_ceil(secret.len());
            form.windows(width).for_each(|piece| self.add_piece(piece));
        }
    }

    fn add_piece(&mut self, piece: &[u8]) {
        if self.pieces.insert(piece.to_ascii_lowercase()) {
            self.searcher.take();
        }
    }

    /// Hides the secrets of `other` as well.
    pub fn absorb(&mut self, other: Self) {
        other.pieces.iter().for_each(|piece| self.add_piece(piece));
    }

    /// Hides a text where it stands whole.
    pub fn add_whole(&mut self, text: &[u8]) {
        for form in spellings(text).into_iter().filter(|form| !form.is_empty()) {
            self.add_piece(&form);
        }
    }

    /// Hides even short pieces of a secret, for bytes in which a near miss of it may stand anywhere.
    pub fn add_fragments(&mut self, secret: &[u8]) {
        secret.windows(MIN_LEARNED_BYTES).for_each(|piece| self.add_whole(piece));
    }

    /// Takes the values of secret fields in `bytes` as secrets, since a wrong password is often nearly right.
    pub fn learn(&mut self, bytes: &[u8]) {
        for secret in self.finder.as_ref().map(|find| find(bytes)).unwrap_or_default() {
            self.add_whole(secret);
        }
        for range in self
            .assigned(bytes)
            .into_iter()
            .filter(|range| range.len() >= MIN_LEARNED_BYTES)
            .take(MAX_LEARNED_VALUES)
        {
            self.add_secret(&bytes[range.start..range.end.min(range.start + MAX_LEARNED_BYTES)]);
        }
    }

    /// Takes the text in the secret fields of `value` as secrets.
    pub fn learn_fields(&mut self, value: &Value) {
        self.learn_under(value, &[]);
    }

    /// What a message of a conversation that we take no part in tells of its secrets. A client's first message
    /// is its login, and if that is faulty, any word in it may be the password.
    pub fn secrets_in(&self, dialect: &Dialect, message: &Message, is_opening: bool) -> Option<Vec<String>> {
        let mut secrets = Vec::new();
        find_secrets(&message.value, None, &|name| self.is_secret(name), &mut secrets);
        let has_login =
            dialect.settings.password().is_some_and(|password| !password.is_empty()) && !dialect.is_http();
        if is_opening && has_login && !message.findings.is_empty() {
            let runs = message
                .bytes
                .split(|byte| !byte.is_ascii_graphic() || b"\"{}".contains(byte))
                .flat_map(str::from_utf8);
            secrets.extend(
                runs.filter(|run| run.len() > MIN_LEARNED_BYTES && !self.is_secret(run)).take(MAX_SUSPECTS),
            );
        }
        secrets.retain(|secret| (MIN_LEARNED_BYTES..=MAX_LEARNED_FIELD_BYTES).contains(&secret.len()));
        (!secrets.is_empty()).then(|| secrets.into_iter().map(str::to_owned).collect())
    }

    /// For a conversation without end. Past the first few, only long secrets are kept, and only the newest.
    pub fn learn_passing(&mut self, secrets: &[String]) {
        for secret in secrets.iter().map(String::as_bytes) {
            let known = self.words.len();
            self.words.extend(words(secret).map(|word| secret[word].to_vec()));
            if self.pieces.len() < MAX_PASSING_PIECES
                && (self.words.len() > known || words(secret).next().is_none())
            {
                self.add_secret(&secret[..secret.len().min(MAX_LEARNED_BYTES)]);
            }
        }
        if self.words.len() > MAX_WORDS {
            self.words.drain(..MAX_WORDS / 2);
        }
    }

    /// In settings, a header of any name is a credential.
    pub fn learn_settings(&mut self, settings: &Value) {
        self.learn_under(settings, &["headers"]);
    }

    fn learn_under(&mut self, value: &Value, more_fields: &[&str]) {
        let mut secrets = Vec::new();
        find_secrets(value, None, &|name| self.is_secret(name) || more_fields.contains(&name), &mut secrets);
        let plausible = |secret: &&str| (MIN_LEARNED_BYTES..=MAX_LEARNED_FIELD_BYTES).contains(&secret.len());
        let secrets = secrets.into_iter().filter(plausible).take(MAX_LEARNED_FIELDS);
        secrets.for_each(|secret| self.add_secret(secret.as_bytes()));
    }
}

/// `field` is the innermost secret field that `value` is in.
fn find_secrets<'v>(
    value: &'v Value,
    field: Option<&str>,
    is_secret: &dyn Fn(&str) -> bool,
    found: &mut Vec<&'v str>,
) {
    match (value, field) {
        _ if found.len() >= MAX_LEARNED_FIELDS => {}
        (Value::String(cookies), Some(field))
            if field.to_ascii_lowercase().ends_with("cookie") && cookies.contains('=') =>
        {
            let pairs = cookies.split([';', '\n']).filter_map(|pair| pair.trim().split_once('='));
            let is_attribute =
                |name: &str| COOKIE_ATTRIBUTES.iter().any(|known| name.eq_ignore_ascii_case(known));
            found.extend(pairs.filter(|(name, _)| !is_attribute(name)).map(|(_, value)| value));
        }
        (Value::String(text), Some(_)) => {
            found.push(
                ["Bearer ", "Basic "].iter().find_map(|scheme| text.strip_prefix(scheme)).unwrap_or(text),
            );
            // Of `Token abc` or `key=abc`, a peer may quote `abc` alone.
            found.extend(text.trim_end_matches('=').rsplit_once([' ', '=']).map(|(_, last)| last));
        }
        (Value::Array(items), _) => items.iter().for_each(|item| find_secrets(item, field, is_secret, found)),
        (Value::Object(fields), _) => fields.iter().for_each(|(name, inner)| {
            find_secrets(inner, is_secret(name).then_some(name.as_str()).or(field), is_secret, found)
        }),
        _ => {}
    }
}

/// The ways in which programs commonly print or escape bytes.
fn spellings(secret: &[u8]) -> Vec<Vec<u8>> {
    let json = Value::from(String::from_utf8_lossy(secret)).to_string();
    let json = &json[1..json.len() - 1];
    let ascii_json = json.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    let percent: String = secret
        .iter()
        .map(|byte| match byte.is_ascii_alphanumeric() || b"-._~".contains(byte) {
            true => char::from(*byte).to_string(),
            false => format!("%{byte:02x}"),
        })
        .collect();
    let digits: Vec<_> = secret.iter().map(|byte| format!("{byte:02x}")).collect();
    let hex = ["", " ", ":", ", 0x", " 0x", "\\x"].map(|joint| digits.join(joint));
    let texts = [
        json.to_owned(),
        ascii_json.collect(),
        percent.replace("%20", "+"),
        percent.replace("%2f", "/"),
        percent,
        secret.escape_ascii().to_string(),
    ];
    texts.into_iter().chain(hex).map(String::into_bytes).chain([secret.to_vec()]).collect()
}
