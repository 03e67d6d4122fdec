//! What the subject will make of messages, as far as can be told before they are sent.

use std::sync::Arc;

use netconform_protocols::{Captures, Dialect, Message, Names, Side, Start, Wire};
use serde_json::{Value, json};

use crate::scenario::yaml;

/// The variables in a value.
pub fn variables(value: &Value) -> Vec<String> {
    let text = value.to_string().replace("$${", "");
    text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())).collect()
}

/// `message` encoded and read back, with a number or some hex in place of each capture. `None` if it cannot be sent.
pub fn rehearse(dialect: &Arc<Dialect>, from: Side, message: &Value) -> Option<Message> {
    let node = netconform_syntax::parse("", &yaml::flow(message)).ok()?;
    let node = dialect.settings.scope().expand(&node).ok()?;
    let names = Names { captured: variables(message), ..Names::default() };
    let outgoing = dialect.outgoing(&node, &names, from, true).ok()?.pop()?;
    [json!(1), json!("01010101")].into_iter().find_map(|stand_in| {
        let captures: Captures = names.captured.iter().map(|name| (name.clone(), stand_in.clone())).collect();
        Wire::new(dialect, from.peer(), Start::Anywhere).preview(&outgoing.fill(&captures)).ok()
    })
}

/// The messages in `sent` for one who reads them in turn, where a wrong length may shift all that follows.
#[derive(Default)]
pub struct Reading {
    pub messages: Vec<Message>,
    /// Whether any bytes are no message.
    pub has_junk: bool,
}

impl Reading {
    pub fn of(dialect: &Arc<Dialect>, from: Side, sent: &[Message]) -> Self {
        let (mut wire, mut reading) = (Wire::new(dialect, from, Start::Anywhere), Self::default());
        for packet in sent.iter().flat_map(Message::packets) {
            if dialect.is_udp() {
                reading.take(wire.next_datagram(packet.to_vec()));
                continue;
            }
            wire.buffer_mut().extend_from_slice(packet);
            while reading.take(wire.next_message()) {}
        }
        reading.has_junk |= !wire.unread().is_empty();
        reading
    }

    /// Says whether it was a message.
    fn take(&mut self, read: Result<Option<Message>, Message>) -> bool {
        self.has_junk |= read.is_err();
        read.ok().flatten().map(|message| self.messages.push(message)).is_some()
    }
}
