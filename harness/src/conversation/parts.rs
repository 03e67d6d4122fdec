//! The text that a step with `join` has gathered from several messages.

use std::sync::Arc;

use netconform_protocols::{Captures, Message, parse_hex};

use super::Progress;
use crate::Cause;
use crate::evidence::Breach;
use crate::scenario::Join;

const MAX_JOINED_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Parts(Vec<u8>);

impl Parts {
    /// If `message` is a part, returns it with the text of all parts so far.
    pub fn add(
        &mut self,
        join: &Join,
        message: &Message,
        captures: &Captures,
    ) -> Progress<Option<Arc<Message>>> {
        let Some(text) = message.value[&join.field].as_str() else { return Ok(None) };
        if !join.part.accepts(&message.value, captures) {
            return Ok(None);
        }
        // A part that ends inside a character has its exact bytes there.
        let exact = format!("{}_hex", join.field);
        let bytes = message.value[&exact].as_str().and_then(|hex| parse_hex(hex).ok());
        self.0.extend(bytes.as_deref().unwrap_or(text.as_bytes()));
        if self.0.len() > MAX_JOINED_BYTES {
            return Err(
                Breach::new(Cause::Excess, "the subject floods: the joined text is over 4 MiB").into()
            );
        }
        let mut value = message.value.clone();
        value[&join.field] = String::from_utf8_lossy(&self.0).into();
        value.as_object_mut().and_then(|fields| fields.remove(&exact));
        Ok(Some(Arc::new(Message { value, ..Message::raw(Vec::new()) })))
    }
}
