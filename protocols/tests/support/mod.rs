//! What the codec tests share.

use std::sync::Arc;

use netconform_protocols::{Dialect, Message, Side, Start, Wire};
use serde_json::Value;

/// Every message in the reads, then any junk.
pub fn decode<'a>(
    dialect: &Arc<Dialect>,
    from: Side,
    start: Start,
    reads: impl IntoIterator<Item = &'a [u8]>,
) -> Vec<Message> {
    let mut wire = Wire::new(dialect, from, start);
    let mut messages = Vec::new();
    for read in reads {
        wire.buffer_mut().extend_from_slice(read);
        while let Some(next) = wire.next_message().transpose() {
            match next {
                Ok(message) => messages.push(message),
                Err(junk) => return [messages, vec![Message { bytes: Vec::new(), ..junk }]].concat(),
            }
        }
    }
    messages
}

pub fn encode(dialect: &Arc<Dialect>, from: Side, message: &Value) -> Message {
    Wire::new(dialect, from.peer(), Start::Anywhere).encode(message).unwrap()
}
