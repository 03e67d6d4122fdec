//! Keeps credentials out of everything that is shown or stored.

mod learning;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::IndexSet;
use regex::bytes::Regex;
use serde_json::Value;

use crate::pattern::MISSING;
use crate::{Finding, Message};

const WORD_BYTES: std::ops::RangeInclusive<usize> = 12..=512;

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

    pub fn holds_secret_field(&self, value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(|item| self.holds_secret_field(item)),
            Value::Object(fields) => {
                fields.iter().any(|(name, field)| self.is_secret(name) || self.holds_secret_field(field))
            }
            _ => false,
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
