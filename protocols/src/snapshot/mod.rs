//! A message as a golden packet of the user's own: without what differs from run to run, and without secrets.

mod masker;

use std::io::Read;

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field_map::{is_within, leaves};
use crate::pattern::{MISSING, brief};
use crate::redact::repeats_body;
use crate::{Dialect, FieldMap, Message, Redactor, Side};
use masker::Masker;
pub use masker::Masks;

const FORMAT: u32 = 1;
const MAX_INFLATED_BYTES: u64 = 16 << 20;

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
        if let Some(fields) = value.as_object_mut() {
            let repeats: Vec<_> = fields.keys().filter(|name| repeats_body(fields, name)).cloned().collect();
            fields.retain(|name, _| !repeats.contains(name));
        }
        let mut masker = Masker::new(dialect, masks, unique, redactor);
        let (mut decoded, mut hidden) = (masker.apply(value), redactor.mask(&message.bytes));
        let has_masks = !masker.varying.is_empty()
            || masker.has_varying_keys
            || masker.has_secrets
            || hidden.contains(&true);
        if let Some(fields) = decoded.as_object_mut().filter(|_| has_masks) {
            fields.retain(|name, _| !definition.derived_fields.contains(name));
        }
        if let Some(headers) =
            decoded.get_mut("headers").and_then(Value::as_object_mut).filter(|_| has_masks || is_compressed)
        {
            headers.shift_remove("content-length");
        }
        let map = (!masker.varying.is_empty()).then(|| FieldMap::new(dialect, from, &message.bytes));
        let places: Option<Vec<_>> = masker.varying.iter().map(|path| map.as_ref()?.range(path)).collect();
        // A described secret need not lie in the bytes as its text.
        let is_elusive =
            masker.has_varying_keys || (masker.has_secrets && dialect.protocol.description.is_some());
        let hex = places.filter(|_| !(is_elusive || is_compressed && has_masks)).map(|places| {
            places.into_iter().for_each(|place| hidden[place].fill(true));
            redactor.dump(&message.bytes, &hidden)
        });
        Self { format: FORMAT, decoded, hex, exact: !has_masks && !is_compressed }
    }

    /// The first of `names` that is neither the name nor the path of a field.
    pub fn lacks<'n>(&self, names: &'n [String]) -> Option<&'n String> {
        let paths = leaves(&self.decoded);
        let is_in = |path: &String, name: &str| {
            is_within(path, name) || path.split(['.', '[']).any(|own| own == name)
        };
        names.iter().find(|name| !paths.keys().any(|path| is_in(path, name)))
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
