//! The `SessionSettings` blob: Unreal Engine 4's advertisement of a session, in base64. A server treats it as
//! opaque, so one that does not fit this layout is no fault.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::{Buf, BufMut};
use serde_json::{Map, Value, json};

const SLOTS: [&str; 4] = ["open_private_slots", "open_public_slots", "public_slots", "private_slots"];
const FLAGS: [&str; 10] = [
    "advertise",
    "lan",
    "dedicated",
    "stats",
    "join_in_progress",
    "invites",
    "presence",
    "join_by_presence",
    "friends_only",
    "anti_cheat",
];
const INTEGER: u8 = 1;
const TEXT: u8 = 6;
const ADVERTISED_ONLINE: u8 = 2;

/// The decoded blob as a field of its message.
pub(super) fn field(blob: &Value) -> Option<(String, Value)> {
    Some(("session_settings".into(), decode(&STANDARD.decode(blob.as_str()?).ok()?)?))
}

fn decode(mut bytes: &[u8]) -> Option<Value> {
    let bytes = &mut bytes;
    let mut fields = Map::from_iter([("owner_id".into(), text(bytes)?), ("owner_name".into(), text(bytes)?)]);
    for name in SLOTS {
        fields.insert(name.into(), bytes.try_get_i32().ok()?.into());
    }
    for name in FLAGS {
        fields.insert(name.into(), (bytes.try_get_u8().ok()? != 0).into());
    }
    fields.insert("build_id".into(), bytes.try_get_i32().ok()?.into());
    let mut entries = Map::new();
    for _ in 0..bytes.try_get_i32().ok()? {
        let key = text(bytes)?.as_str()?.to_owned();
        let value = match bytes.try_get_u8().ok()? {
            INTEGER => bytes.try_get_i32().ok()?.into(),
            TEXT => text(bytes)?,
            _ => return None,
        };
        let _advertisement = bytes.try_get_u8().ok()?;
        entries.insert(key, value);
    }
    fields.insert("entries".into(), Value::Object(entries));
    bytes.is_empty().then_some(Value::Object(fields))
}

fn text(bytes: &mut &[u8]) -> Option<Value> {
    let length = usize::try_from(bytes.try_get_i32().ok()?).ok()?;
    Some(str::from_utf8(bytes.split_off(..length)?).ok()?.into())
}

/// A blob as a host would register it, with zeros for the platform's ids.
pub fn synthetic(owner_id: &str, match_id: &str, category: &str) -> String {
    let put_text = |bytes: &mut Vec<u8>, text: &str| {
        bytes.put_u32(text.len() as u32);
        bytes.put_slice(text.as_bytes());
    };
    let entries = json!({
        "MapName": "map", "CUSTOMSEARCHINT2": 0xD10F_733B_u32 as i32, "gameMode": "Default",
        "ProjectVersion": category.strip_prefix("Steam-").unwrap_or(category), "CUSTOMSEARCHINT1": 1, "MaxRank": 1, "MinRank": 1,
        "MirrorsSessionId": match_id, "PlatformName": "Steam", "PlatformSessionId": "1||00000000000000000:7777|000000000000000000",
    });
    let entries = entries.as_object().into_iter().flatten();
    let mut bytes = Vec::new();
    [owner_id, ""].into_iter().for_each(|text| put_text(&mut bytes, text));
    [0, 99, 99, 0].into_iter().for_each(|slots| bytes.put_i32(slots));
    bytes.put_slice(&[1, 0, 0, 0, 1, 0, 1, 1, 0, 0]);
    [0, entries.clone().count() as i32].into_iter().for_each(|number| bytes.put_i32(number));
    for (key, value) in entries {
        put_text(&mut bytes, key);
        bytes.put_u8(if value.is_string() { TEXT } else { INTEGER });
        match value.as_str() {
            Some(text) => put_text(&mut bytes, text),
            None => bytes.put_i32(value.as_i64().unwrap_or_default() as i32),
        }
        bytes.put_u8(ADVERTISED_ONLINE);
    }
    STANDARD.encode(bytes)
}
