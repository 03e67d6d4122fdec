//! A decoded message without the fields that the encoder works out, so that the rest can be changed.

use std::sync::Arc;

use serde_json::Value;

use crate::redact::repeats_body;
use crate::{Dialect, Message, Side, Start, Wire};

/// What an HTTP encoder sets anew, and a copy of which would go stale.
const FRAMING_HEADERS: [&str; 2] = ["content-length", "transfer-encoding"];

impl Dialect {
    /// Whether a top-level field only repeats or measures others.
    pub fn is_derived(&self, name: &str) -> bool {
        self.protocol.definition.derived_fields.iter().any(|derived| derived == name)
    }

    /// The fewest fields that are read back as the same message. `type` always stays.
    pub fn essential(self: &Arc<Self>, from: Side, message: &Message) -> Value {
        let Some(fields) = message.value.as_object() else { return Value::Null };
        let mut kept = fields.clone();
        if self.is_http() {
            kept.retain(|name, value| {
                let is_empty = *value == ""
                    || value.as_object().is_some_and(|fields| fields.is_empty() && name != "json");
                crate::http::FIELDS.iter().any(|(own, _)| own == name)
                    && !repeats_body(fields, name)
                    && !is_empty
            });
            let headers = kept.get_mut("headers").and_then(Value::as_object_mut);
            headers
                .into_iter()
                .for_each(|headers| headers.retain(|name, _| !FRAMING_HEADERS.contains(&name.as_str())));
            return kept.into();
        }
        let is_opaque = |name: &&String| self.is_derived(name) || name.ends_with("hex");
        for name in fields
            .keys()
            .filter(is_opaque)
            .chain(fields.keys().filter(|name| *name != "type" && !is_opaque(name)))
        {
            let mut without = kept.clone();
            without.shift_remove(name);
            let (without, mut wire) = (Value::Object(without), Wire::new(self, from.peer(), Start::Anywhere));
            // A counter that the encoder keeps matches by chance the first time, and not the second.
            if (0..2).all(|_| wire.encode(&without).is_ok_and(|read| read.value == message.value)) {
                kept.shift_remove(name);
            }
        }
        kept.into()
    }
}
