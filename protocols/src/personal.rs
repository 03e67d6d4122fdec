//! Takes the names and ids of players out of what a live server sent.

use serde_json::Value;

use crate::field_map::{is_within, leaves};
use crate::{Dialect, Message};

const MASK: &str = "***";
/// Of bytes that are no message, these are shown, since a header tells what went wrong.
const HEADER_BYTES: usize = 8;
const SEARCHED_BYTES: usize = 4096;

pub struct Anonymous {
    pub value: Value,
    /// How many of the message's first bytes name nobody.
    pub clear_bytes: usize,
    /// The texts that were taken out of lists and mappings, and so are single names or ids.
    pub names: Vec<String>,
}

impl Anonymous {
    /// Whether the field at `path` has lost anything.
    pub fn hides(&self, path: &str) -> bool {
        leaves(&self.value).iter().any(|(own, value)| *value == MASK && is_within(own, path))
    }
}

impl Dialect {
    /// `None` if `message` names nobody.
    pub fn anonymous(&self, message: &Message) -> Option<Anonymous> {
        let fields = Some(&self.protocol.definition.personal_fields).filter(|fields| !fields.is_empty())?;
        let (mut value, mut texts) = (message.value.clone(), Vec::new());
        if value.is_null() {
            return Some(Anonymous { value, clear_bytes: HEADER_BYTES, names: Vec::new() });
        }
        let is_personal = |name: &str| {
            fields.iter().any(|field| match field.split_once('.') {
                Some((kind, field)) => message.kind() == Some(kind) && field == name,
                None => field.eq_ignore_ascii_case(name),
            })
        };
        mask(&mut value, 0, false, &is_personal, &mut texts);
        // Fields are in the order of their bytes. One that is not found there, being escaped, could be anywhere.
        let head = &message.bytes[..message.bytes.len().min(SEARCHED_BYTES)];
        let place = |text: &str| head.windows(text.len()).position(|window| window == text.as_bytes());
        let clear_bytes = place(&texts.first()?.1).unwrap_or(0);
        // HTTP's other forms of the same body.
        value.as_object_mut().filter(|fields| fields.contains_key("json")).into_iter().for_each(|fields| {
            fields.retain(|name, _| name != "text" && name != "body_hex");
        });
        let names = texts.into_iter().filter(|(depth, _)| *depth > 1).map(|(_, text)| text).collect();
        Some(Anonymous { value, clear_bytes, names })
    }
}

fn mask(
    value: &mut Value,
    depth: usize,
    is_inside: bool,
    is_personal: &impl Fn(&str) -> bool,
    texts: &mut Vec<(usize, String)>,
) {
    match value {
        Value::String(text) if is_inside && !text.is_empty() => {
            texts.push((depth, std::mem::replace(text, MASK.into())))
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| mask(item, depth + 1, is_inside, is_personal, texts))
        }
        Value::Object(fields) => fields.iter_mut().for_each(|(name, inner)| {
            mask(inner, depth + 1, is_inside || is_personal(name), is_personal, texts)
        }),
        _ => {}
    }
}
