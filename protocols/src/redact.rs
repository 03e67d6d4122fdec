//! Keeps credentials out of everything that is shown or stored.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::IndexSet;
use regex::bytes::Regex;
use serde_json::Value;

use crate::pattern::MISSING;
use crate::{Dialect, Finding, Message};

/// A value found under a secret name is hidden elsewhere too, unless it is so short that it would match by chance.
const MIN_LEARNED_BYTES: usize = 4;
const MAX_LEARNED_BYTES: usize = 64;
const MAX_LEARNED_FIELD_BYTES: usize = 1024;
const MAX_LEARNED_FIELDS: usize = 256;
const MAX_LEARNED_VALUES: usize = 2;
const WORD_BYTES: std::ops::RangeInclusive<usize> = 12..=512;
const MAX_WORDS: usize = 4096;
const MAX_PASSING_PIECES: usize = 4096;
const MAX_SUSPECTS: usize = 4;
const COOKIE_ATTRIBUTES: [&str; 5] = ["path", "domain", "expires", "max-age", "samesite"];

/// Picks out of a message the bytes that hold a secret in another form than its text.
type Finder = Arc<dyn Fn(&[u8]) -> Vec<&[u8]> + Send + Sync>;

/// Hides the value after any secret field's name, and any large piece of a known secret, as text or hex.
#[derive(Clone)]
pub struct Redactor {
    fields: Vec<String>,
    assignment: OnceLock<Regex>,
    /// In lower case.
    pieces: HashSet<Vec<u8>>,
    /// Finds the fields' names, and after them the pieces.
    searcher: OnceLock<AhoCorasick>,
    /// Long secrets that are hidden where they stand as a word. There may be many, at no cost to a search.
    words: IndexSet<Vec<u8>>,
    has_checksums: bool,
    finder: Option<Finder>,
}

impl Redactor {
    pub const WITHHELD: &str = "(not shown, since it quotes a secret)";

    /// Whether a field at `offset` reaches into hidden bytes, as it does when a wrong length has shifted the framing.
    fn covers(hidden: &[bool], offset: Option<usize>) -> bool {
        offset.is_some_and(|offset| hidden.iter().skip(offset).take(size_of::<u32>()).any(|hidden| *hidden))
    }

    pub fn new(fields: &[String], secret: Option<&str>) -> Self {
        let mut redactor = Self {
            fields: fields.to_vec(),
            assignment: OnceLock::new(),
            pieces: HashSet::new(),
            searcher: OnceLock::new(),
            words: IndexSet::new(),
            has_checksums: false,
            finder: None,
        };
        secret.into_iter().for_each(|secret| redactor.add_secret(secret.as_bytes()));
        redactor
    }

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

    pub fn holds_secret_field(&self, value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(|item| self.holds_secret_field(item)),
            Value::Object(fields) => {
                fields.iter().any(|(name, field)| self.is_secret(name) || self.holds_secret_field(field))
            }
            _ => false,
        }
    }

    /// Hides a text where it stands whole.
    pub fn add_whole(&mut self, text: &[u8]) {
        for form in spellings(text).into_iter().filter(|form| !form.is_empty()) {
            self.add_piece(&form);
        }
    }

    /// Hides the checksum of the right password wherever it is, and all of any message that holds a secret, since a
    /// faulty sender may have put its checksum anywhere.
    pub(crate) fn hide_checksums(&mut self, of_login: &[u8]) {
        self.add_whole(of_login);
        self.has_checksums = true;
    }

    /// Whether `is_tainted` can be true of a message without findings.
    pub fn has_checksums(&self) -> bool {
        self.has_checksums
    }

    pub(crate) fn find_with(&mut self, finder: Finder) {
        self.finder = Some(finder);
    }

    /// Whether the decoded fields of a message with these hidden bytes could tell of them.
    pub fn is_tainted(&self, message: &Message, hidden: &[bool]) -> bool {
        let is_well_read =
            self.finder.is_some() && message.findings.iter().all(|finding| finding.offset.is_none());
        let is_plain_login =
            is_well_read || (message.findings.is_empty() && message.value.get("password").is_some());
        message.findings.iter().any(|finding| Self::covers(hidden, finding.offset))
            || (self.has_checksums && hidden.contains(&true) && !is_plain_login)
    }

    /// Whether `detail`, of the field at `path` and `offset`, may quote hidden bytes as a number.
    pub fn may_quote(&self, hidden: &[bool], path: &str, offset: Option<usize>, detail: &str) -> bool {
        let words = detail.split(" (byte ").next().unwrap_or_default().replace("CRC-32", "");
        let is_near = Self::covers(hidden, offset)
            || (self.has_checksums && offset.is_some() && hidden.contains(&true));
        is_near && (!path.is_empty() || words.contains(|c: char| c.is_ascii_digit()))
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

    /// Hides even short pieces of a secret, for bytes in which a near miss of it may stand anywhere.
    pub fn add_fragments(&mut self, secret: &[u8]) {
        secret.windows(MIN_LEARNED_BYTES).for_each(|piece| self.add_whole(piece));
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

    fn assigned(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        if !self
            .fields
            .iter()
            .any(|field| bytes.windows(field.len()).any(|name| name.eq_ignore_ascii_case(field.as_bytes())))
        {
            return Vec::new();
        }
        let assignment = self.assignment.get_or_init(|| {
            let names: Vec<_> = self.fields.iter().map(|field| regex::escape(field)).collect();
            // The value is in escaped quotes, in double or single ones, or bare.
            let value = r#"\\+"((?:[^\\]|\\[^"])*)|"((?:[^"\\]|\\.)*)|'([^']*)|([^\s,&{}\[\]]+)"#;
            // In an HTTP header, it is the rest of the line.
            let header = format!(r"\r\n[\w-]*(?:{}): *([^\r\n]+)", names.join("|"));
            Regex::new(&format!(
                r#"(?is-u){header}|(?:{})(?:\\*["']\s*)?[:=]\s*(?:(?:Bearer|Basic) )?(?:{value})"#,
                names.join("|")
            ))
            .expect("the names are escaped")
        });
        let values =
            assignment.captures_iter(bytes).filter_map(|found| found.iter().skip(1).flatten().next());
        // A variable in a scenario's line is not a value.
        values
            .filter(|value| !matches!(value.as_bytes(), [b'$', b'{', .., b'}'] | b"$"))
            .map(|value| value.range())
            .collect()
    }

    /// For each byte, whether it is hidden.
    pub fn mask(&self, bytes: &[u8]) -> Vec<bool> {
        let mut hidden = vec![false; bytes.len()];
        self.find(bytes, |range| hidden[range].fill(true));
        hidden
    }

    fn find(&self, bytes: &[u8], mut hide: impl FnMut(Range<usize>)) {
        let searcher = self.searcher.get_or_init(|| {
            let patterns =
                self.fields.iter().map(String::as_bytes).chain(self.pieces.iter().map(Vec::as_slice));
            let mut builder = AhoCorasick::builder();
            // It is built for each case, and a DFA would take longer to build than to use.
            builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::ContiguousNFA)).prefilter(false);
            builder.build(patterns).expect("the secrets are within their limits")
        });
        let mut names_a_field = false;
        for found in searcher.find_overlapping_iter(bytes) {
            match found.pattern().as_usize() < self.fields.len() {
                true => names_a_field = true,
                false => hide(found.range()),
            }
        }
        if !self.words.is_empty() {
            words(bytes).filter(|word| self.words.contains(&bytes[word.clone()])).for_each(&mut hide);
        }
        if names_a_field {
            self.assigned(bytes).into_iter().for_each(hide);
        }
    }

    /// Keeps the number of characters, so that a caret under the text stays in place.
    pub fn text(&self, text: &str) -> String {
        let mut is_clear = true;
        self.find(text.as_bytes(), |_| is_clear = false);
        if is_clear {
            return text.to_owned();
        }
        let hidden = self.mask(text.as_bytes());
        text.char_indices()
            .map(|(at, c)| if hidden[at..at + c.len_utf8()].contains(&true) { '*' } else { c })
            .collect()
    }

    /// Text about the field at `path`, which may quote the field's value.
    pub fn detail(&self, path: &str, text: &str) -> String {
        match self.is_secret(path) && text != MISSING {
            true => Self::WITHHELD.to_owned(),
            false => self.text(text),
        }
    }

    pub fn finding(&self, finding: &Finding) -> Finding {
        Finding { detail: self.detail(&finding.path, &finding.detail), ..finding.clone() }
    }

    /// Whether `path`, such as `payload.password`, leads into a secret field.
    pub fn is_secret(&self, path: &str) -> bool {
        let ends_in = |name: &str, field: &String| {
            name.len()
                .checked_sub(field.len())
                .is_some_and(|at| name.as_bytes()[at..].eq_ignore_ascii_case(field.as_bytes()))
        };
        path.split(['.', '[']).any(|name| self.fields.iter().any(|field| ends_in(name, field)))
    }

    /// A copy without secrets, cut off once about `budget` bytes of it are spent.
    pub fn value(&self, value: &Value, budget: &mut usize) -> Value {
        *budget = budget.saturating_sub(4);
        match value {
            Value::String(text) => {
                let shown = &text[..text.floor_char_boundary((*budget).max(32))];
                *budget = budget.saturating_sub(shown.len());
                Value::String(self.text(shown) + if shown.len() < text.len() { "…" } else { "" })
            }
            Value::Array(items) => {
                let mut shown: Vec<_> =
                    items.iter().map_while(|item| (*budget > 0).then(|| self.value(item, budget))).collect();
                shown.extend((shown.len() < items.len()).then(|| "…".into()));
                Value::Array(shown)
            }
            Value::Object(fields) => {
                let fields: Vec<_> = fields.iter().filter(|(name, _)| !repeats_body(fields, name)).collect();
                let mut shown: serde_json::Map<_, _> = fields
                    .iter()
                    .map_while(|(name, field)| (*budget > 0).then(|| self.field(name, field, budget)))
                    .collect();
                shown.extend((shown.len() < fields.len()).then(|| ("…".into(), "…".into())));
                Value::Object(shown)
            }
            Value::Number(number) if self.mask(number.to_string().as_bytes()).contains(&true) => "***".into(),
            other => other.clone(),
        }
    }

    pub(crate) fn field(&self, name: &str, value: &Value, budget: &mut usize) -> (String, Value) {
        let name = &name[..name.floor_char_boundary(64)];
        *budget = budget.saturating_sub(name.len());
        let hex = value
            .as_str()
            .filter(|_| name.ends_with("hex"))
            .map(|hex| &hex[..hex.floor_char_boundary((*budget & !1).max(4096))]);
        let value = match hex.and_then(|hex| hex::decode(hex).ok()) {
            _ if self.is_secret(name) && *value != "" => "***".into(),
            Some(bytes) => self.value(&Self::hex(&bytes, &self.mask(&bytes)).into(), budget),
            None => self.value(value, budget),
        };
        (if self.is_secret(name) { name.to_owned() } else { self.text(name) }, value)
    }

    /// The start of a message as hex, with `**` for each byte that is hidden or computed from one.
    pub fn dump(&self, bytes: &[u8], hidden: &[bool]) -> String {
        match self.has_checksums && hidden.contains(&true) {
            true => "**".repeat(bytes.len()),
            false => Self::hex(bytes, hidden),
        }
    }

    fn hex(bytes: &[u8], hidden: &[bool]) -> String {
        bytes
            .iter()
            .zip(hidden)
            .map(|(byte, hidden)| if *hidden { "**".into() } else { format!("{byte:02x}") })
            .collect()
    }
}

/// The long runs of the characters that tokens are made of.
fn words(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let runs = bytes.split(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte));
    let places = runs.scan(0, |next, run| {
        Some(std::mem::replace(next, *next + run.len() + 1)).map(|start| start..start + run.len())
    });
    places.filter(|place| WORD_BYTES.contains(&place.len()))
}

/// An HTTP body is shown once, in the most telling form.
pub(crate) fn repeats_body(message: &serde_json::Map<String, Value>, name: &str) -> bool {
    let better = match name {
        "text" => "json",
        "body_hex" => "text",
        _ => return false,
    };
    message.contains_key("headers") && message.contains_key(better)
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
