//! Opcodes and numeric header fields, as both dialects use them.

use serde_json::{Map, Value};

use crate::{EncodeError, Finding, Side};

/// A message type, its opcode, and the side that sends it if not both.
pub struct Opcodes(pub &'static [(&'static str, u8, Option<Side>)]);

impl Opcodes {
    pub fn name(&self, opcode: u8) -> Option<&'static str> {
        self.0.iter().find(|entry| entry.1 == opcode).map(|entry| entry.0)
    }

    /// Why `from` may not send this opcode.
    pub fn fault(&self, opcode: u8, from: Side, requirement: &str, offset: usize) -> Option<Finding> {
        let detail = match self.0.iter().find(|entry| entry.1 == opcode) {
            None => format!("{opcode:#04x} is not defined"),
            Some((name, _, Some(sender))) if *sender != from => {
                format!("only the {sender} sends {opcode:#04x} ({name})")
            }
            Some(_) => return None,
        };
        Some(Finding::new(requirement, "opcode", offset, detail))
    }

    /// The opcode given outright, or else that of `type`.
    pub fn of(&self, message: &Map<String, Value>) -> Result<u8, EncodeError> {
        let named = message.get("type").map(|kind| {
            let entry = self.0.iter().find(|entry| kind == entry.0);
            entry
                .map(|entry| entry.1)
                .ok_or_else(|| EncodeError::new("type", format!("{kind} is not a message type")))
        });
        match (number(message, "opcode")?, named.transpose()?) {
            (Some(opcode), Some(named)) if opcode != named => {
                Err(EncodeError::new("opcode", "is not that of `type`; give one"))
            }
            (opcode, named) => {
                opcode.or(named).ok_or_else(|| EncodeError::new("type", "or `opcode` is needed"))
            }
        }
    }
}

/// A header field, if the message gives it.
pub fn number<T: TryFrom<u64>>(
    message: &Map<String, Value>,
    field: &'static str,
) -> Result<Option<T>, EncodeError> {
    let read = |value: &Value| {
        let most = u64::MAX >> (64 - 8 * size_of::<T>());
        let number = value.as_u64().and_then(|number| T::try_from(number).ok());
        number.ok_or_else(|| EncodeError::new(field, format!("must be a whole number from 0 to {most}")))
    };
    message.get(field).map(read).transpose()
}

/// The `length` given outright, or else the true one.
pub fn length(message: &Map<String, Value>, payload: &[u8]) -> Result<u32, EncodeError> {
    let actual = || u32::try_from(payload.len()).map_err(|_| EncodeError::new("payload", "is over 4 GiB"));
    number(message, "length")?.map_or_else(actual, Ok)
}

/// Refuses the fields that this kind of message has no room for.
pub fn refuse(message: &Map<String, Value>, fields: &[&'static str], kind: &str) -> Result<(), EncodeError> {
    match fields.iter().find(|field| message.contains_key(**field)) {
        Some(field) => Err(EncodeError::new(field, format!("is not a field of {kind}"))),
        None => Ok(()),
    }
}

/// A finding for each `(field, offset, actual, wanted)` in which the two differ.
pub fn constants(requirement: &str, fields: &[(&str, usize, u32, u32)]) -> Vec<Finding> {
    let wrong = fields.iter().filter(|(_, _, actual, wanted)| actual != wanted);
    wrong
        .map(|(field, offset, actual, wanted)| {
            Finding::new(requirement, field, *offset, format!("is {actual}, not {wanted}"))
        })
        .collect()
}

/// A decoded header, named by its type where the opcode has one.
pub fn message(kind: Option<&str>, fields: &[(&str, u32)]) -> Map<String, Value> {
    let mut message = Map::with_capacity(fields.len() + 2);
    message.extend(kind.map(|kind| ("type".to_owned(), kind.into())));
    message.extend(fields.iter().map(|(name, value)| ((*name).to_owned(), (*value).into())));
    message
}

/// The finding for a length that is over `limit`, which is often a sign of the wrong byte order.
pub fn oversize(requirement: &str, offset: usize, length: u32, limit: u32) -> Finding {
    let swapped = length.swap_bytes();
    let hint = if swapped <= limit {
        format!("; in the other byte order it would be {swapped}")
    } else {
        String::new()
    };
    Finding::new(requirement, "length", offset, format!("{length} is over the limit of {limit}{hint}"))
}
