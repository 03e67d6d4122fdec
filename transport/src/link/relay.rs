//! A link as one side of a proxy, which moves bytes as they are and decodes none itself.

use std::sync::Arc;
use std::task::{Context, Poll};

use netconform_protocols::{Captures, Message, Start, Wire};
use netconform_syntax::Error;

use super::armed::Occasion;
use super::firing::Firing;
use super::{Ending, Event, Link};
use crate::RuleSet;
use crate::net::Carrier;
use crate::rules::{Happening, Trigger};

pub enum Relayed {
    /// One read or datagram.
    Bytes(Vec<u8>),
    /// The peer will send no more.
    End(Ending),
    Event(Event),
}

impl Link {
    pub fn relay_under(&mut self, rules: Arc<RuleSet>) {
        self.add_rule_set(rules, &Captures::new());
    }

    /// Whether a rule has to see whole messages that come in; and those that go out.
    pub fn screens(&self) -> (bool, bool) {
        (
            self.rules
                .has(|trigger| matches!(trigger, Trigger::Received(_) | Trigger::Event(Happening::Junk))),
            self.rules.watch_sending(),
        )
    }

    /// Writes what can be written now.
    pub fn push_out(&mut self, cx: &mut Context<'_>) {
        while !self.stalled && (self.poll_delayed(cx) || self.poll_write(cx) || self.poll_repeats(cx)) {}
    }

    pub fn poll_relayed(&mut self, cx: &mut Context<'_>, may_read: bool) -> Poll<Relayed> {
        self.push_out(cx);
        if let Some(event) = self.events.pop_front() {
            return Poll::Ready(Relayed::Event(event));
        }
        let Some(connection) =
            self.connection.as_mut().filter(|_| may_read && !self.stalled && self.ending.is_none())
        else {
            return Poll::Pending;
        };
        if let Carrier::Datagrams(datagrams) = &mut connection.carrier {
            match std::task::ready!(datagrams.poll_next(cx)) {
                Ok(datagram) => return Poll::Ready(Relayed::Bytes(datagram)),
                Err(ending) => self.ending = Some(ending),
            }
        } else if !self.poll_read(cx) {
            return Poll::Pending;
        }
        let Some(ending) = self.ending else {
            return Poll::Ready(Relayed::Bytes(self.wire.buffer_mut().split().to_vec()));
        };
        self.ending_handled = true;
        match self.happen(Happening::End) {
            true => Poll::Ready(Relayed::End(ending)),
            false => self.poll_relayed(cx, false),
        }
    }

    /// Writes bytes on which no rule but one for `write` acts.
    pub fn pass_bytes(&mut self, message: &Message) {
        self.emit(message);
    }

    /// Writes a message from the other side, as the rules for `sending` say.
    pub fn pass_out(&mut self, message: &Message) {
        let Some(mut firing) = self.rules.fire(Occasion::Sending(&message.value)) else {
            return self.pass_bytes(message);
        };
        self.hold(&firing);
        let side = self.wire.writes_as();
        match self.repatched(&firing, side, message).filter(|_| !firing.rule.consumes) {
            Some(message) if firing.rule.reply.is_empty() => self.write_by_rule(vec![message], &mut firing),
            Some(message) => self.pass_bytes(&message),
            None => {}
        }
        self.conclude(firing);
    }

    /// What the rules for `received` let through of a message, or of junk.
    pub fn pass_in(&mut self, message: &Message) -> Vec<Message> {
        if message.value.is_null() {
            return Vec::from_iter(self.happen(Happening::Junk).then(|| message.clone()));
        }
        let Some(mut firing) = self.rules.fire(Occasion::Received(&message.value)) else {
            return vec![message.clone()];
        };
        let (side, copies) = (self.wire.writes_as().peer(), firing.copies_passed_on());
        let passed =
            self.repatched(&firing, side, message).map_or(Vec::new(), |message| vec![message; copies]);
        self.carry_out(firing, None);
        passed
    }

    /// Its own bytes, unless the rule has a patch.
    fn repatched(
        &mut self,
        firing: &Firing,
        from: netconform_protocols::Side,
        message: &Message,
    ) -> Option<Message> {
        if firing.rule.patch.is_none() {
            return Some(message.clone());
        }
        let dialect = self.wire.dialect();
        let patched = firing.patched_value(&dialect.essential(from, message));
        let written = Wire::new(dialect, from.peer(), Start::Anywhere).encode(&patched);
        let fault = |error| Event::Fault(Error::new(format!("a rule's `patch` fails: {error}")));
        written.map_err(|error| self.events.push_back(fault(error))).ok()
    }
}
