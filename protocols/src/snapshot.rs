//! A message as a golden packet of the user's own: without what differs from run to run, and without secrets.

use std::io::Read;
use std::sync::LazyLock;

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field_map::{is_within, leaves};
use crate::pattern::{MISSING, brief};
use crate::{Dialect, FieldMap, Message, Redactor, Side};

const FORMAT: u32 = 1;
const MAX_INFLATED_BYTES: u64 = 16 << 20;

/// Names such as `id`, `matchId`, `created_at` and `last-modified`.
static VARYING_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let words = "ids?|uuid|guid|nonce|etag|time|timestamp|date|at|expires|modified";
    let camel = "Ids?|IDs?|Uuid|Guid|Nonce|Time|Timestamp|Date|At";
    Regex::new(&format!("(?i:(^|[-_])({words}))$|[a-z]({camel})$")).expect("the expression is valid")
});
/// UUIDs, and dates with a time of day.
static VARYING_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let uuid = "(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})";
    let moment = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?";
    Regex::new(&format!("{uuid}|{moment}")).expect("the expression is valid")
});

/// A step's own exceptions, each a field's name or its path.
#[derive(Default)]
pub struct Masks {
    pub mask: Vec<String>,
    pub keep: Vec<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    format: u32,
    decoded: Value,
    /// With `**` for each masked byte, unless those could not be told from the rest.
    hex: Option<String>,
    /// Whether the same message must have the same bytes.
    exact: bool,
}

pub struct Change {
    pub path: String,
    pub old: String,
    pub new: String,
}

impl Change {
    /// Starts the path of a change that no field shows.
    pub const IN_BYTES: &str = "hex from byte";
}

struct Masker<'a> {
    masks: &'a Masks,
    varying: &'a [String],
    unique: &'a str,
    masked: Vec<String>,
}

impl Masker<'_> {
    fn walk(&mut self, value: &mut Value, name: &str, path: &str, is_varying: bool) {
        let names = |list: &[String]| list.iter().any(|listed| listed == name || listed == path);
        if names(&self.masks.keep) {
            return;
        }
        let is_varying =
            is_varying || names(&self.masks.mask) || names(self.varying) || VARYING_NAME.is_match(name);
        let dot = if path.is_empty() { "" } else { "." };
        // The type stays, so that a change of it is still found.
        let stand_in = match value {
            Value::Object(fields) => {
                return fields.iter_mut().for_each(|(name, inner)| {
                    self.walk(inner, name, &format!("{path}{dot}{name}"), is_varying)
                });
            }
            Value::Array(items) => {
                return items
                    .iter_mut()
                    .enumerate()
                    .for_each(|(at, inner)| self.walk(inner, "", &format!("{path}[{at}]"), is_varying));
            }
            Value::String(_) if is_varying => "<text>".to_owned(),
            Value::Number(_) if is_varying => "<number>".to_owned(),
            Value::Bool(_) if is_varying => "<boolean>".to_owned(),
            Value::String(text) => {
                VARYING_TEXT.replace_all(text, "<varies>").replace(self.unique, "<unique>")
            }
            _ => return,
        };
        if *value != stand_in {
            *value = stand_in.into();
            self.masked.push(path.to_owned());
        }
    }
}

/// Puts an HTTP body's plain form in place of its compressed one, and says whether it had one.
fn inflate(message: &mut Value) -> Option<()> {
    let packed = hex::decode(message["body_hex"].as_str()?).ok()?;
    let decoder: Box<dyn Read> = match message["headers"]["content-encoding"].as_str()? {
        "gzip" => Box::new(MultiGzDecoder::new(&packed[..])),
        "deflate" => Box::new(ZlibDecoder::new(&packed[..])),
        _ => return None,
    };
    let mut body = Vec::new();
    decoder
        .take(MAX_INFLATED_BYTES)
        .read_to_end(&mut body)
        .ok()
        .filter(|length| (*length as u64) < MAX_INFLATED_BYTES)?;
    let fields = message.as_object_mut()?;
    fields.retain(|name, _| !["json", "text", "body_hex"].contains(&name.as_str()));
    fields.extend(crate::http::body_fields(&body));
    Some(())
}

impl Snapshot {
    /// `unique` is the text that the case makes anew for each run.
    pub fn take(
        dialect: &Dialect,
        from: Side,
        message: &Message,
        masks: &Masks,
        unique: &str,
        redactor: &Redactor,
    ) -> Self {
        let (definition, mut value) = (&dialect.protocol.definition, message.value.clone());
        let is_compressed = inflate(&mut value).is_some() || definition.compressed;
        let mut decoded = redactor.value(&value, &mut { usize::MAX });
        let mut masker = Masker { masks, varying: &definition.varying_fields, unique, masked: Vec::new() };
        masker.walk(&mut decoded, "", "", false);
        let mut hidden = redactor.mask(&message.bytes);
        let has_masks = !masker.masked.is_empty()
            || hidden.contains(&true)
            || leaves(&decoded).values().any(|leaf| *leaf == "***");
        if let Some(fields) = decoded.as_object_mut().filter(|_| has_masks) {
            fields.retain(|name, _| !definition.derived_fields.contains(name));
        }
        if let Some(headers) =
            decoded.get_mut("headers").and_then(Value::as_object_mut).filter(|_| has_masks || is_compressed)
        {
            headers.shift_remove("content-length");
        }
        let map = (!masker.masked.is_empty()).then(|| FieldMap::new(dialect, from, &message.bytes));
        let places: Option<Vec<_>> = masker.masked.iter().map(|path| map.as_ref()?.range(path)).collect();
        let hex = places.filter(|_| !(is_compressed && has_masks)).map(|places| {
            places.into_iter().for_each(|place| hidden[place].fill(true));
            redactor.dump(&message.bytes, &hidden)
        });
        Self { format: FORMAT, decoded, hex, exact: !has_masks && !is_compressed }
    }

    pub fn read(text: &str) -> Result<Self, String> {
        let snapshot: Self =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
        if snapshot.format == FORMAT {
            Ok(snapshot)
        } else {
            Err(format!("its format, {}, is of a newer netconform", snapshot.format))
        }
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("it is plain JSON") + "\n"
    }

    /// How `new` differs from this one: by field, or else in its bytes.
    pub fn changes(&self, new: &Self) -> Vec<Change> {
        let (before, after) = (leaves(&self.decoded), leaves(&new.decoded));
        let paths = before.keys().chain(after.keys().filter(|path| !before.contains_key(*path)));
        let spelt = |leaf: Option<&&Value>| leaf.map_or(MISSING.to_owned(), |leaf| brief(leaf));
        let mut changes: Vec<_> = paths
            .filter(|path| before.get(*path) != after.get(*path))
            .map(|path| Change {
                path: path.clone(),
                old: spelt(before.get(path)),
                new: spelt(after.get(path)),
            })
            .collect();
        // A length changes with what it measures, and is no news beside that.
        changes.sort_by_key(|change| {
            ["length", "size", "headers"].iter().any(|name| is_within(&change.path, name))
        });
        if let (Some(old), Some(hex), true) =
            (&self.hex, &new.hex, changes.is_empty() && self.exact && self.hex != new.hex)
        {
            let at = old.bytes().zip(hex.bytes()).take_while(|(old, new)| old == new).count() / 2;
            let from_there = |hex: &str| hex.chars().skip(2 * at).take(32).collect();
            changes.push(Change {
                path: format!("{} {at}", Change::IN_BYTES),
                old: from_there(old),
                new: from_there(hex),
            });
        }
        changes
    }
}
