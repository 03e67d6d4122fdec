//! What a link does with each message that it sends or receives, as its rules say.

use std::fmt;
use std::sync::Arc;

use netconform_protocols::{Captures, EncodeError, Message, Outgoing, Side};
use netconform_syntax::Error;
use serde_json::Value;

use super::armed::Firing;
use super::{Event, Link};
use crate::net::Carrier;
use crate::rules::{Happening, Trigger};
use crate::{Connection, Finish, Prepared, Split};

impl Link {
    /// Sends a mock's message.
    pub(crate) fn send(&mut self, message: &Value) -> Result<(), EncodeError> {
        match (self.intercept(message)?, self.reports_sent) {
            (true, _) => {}
            (false, true) => self.wire.encode(message).map(|message| self.write(vec![message], None))?,
            (false, false) => self.wire.bytes(message).map(|written| self.emit(&written))?,
        }
        self.close_if_spent();
        Ok(())
    }

    pub(crate) fn send_prepared(&mut self, message: &Prepared) -> Result<(), EncodeError> {
        if self.reports_sent || self.rules.watch_sending() {
            return self.send(&message.value);
        }
        match message.written.get() {
            Some(written) => self.emit(written),
            None => self
                .wire
                .bytes(&message.value)
                .map(|written| self.emit(message.written.get_or_init(|| written)))?,
        }
        Ok(())
    }

    fn close_if_spent(&mut self) {
        if self.is_mock && self.wire.is_spent() && self.wire.writes_as() == Side::Server {
            self.outbox.finish(Finish::Close);
        }
    }

    /// Sends messages from a file in one write, or cut by `split`. `complete` adds what the sender knows.
    pub fn send_written(
        &mut self,
        messages: &[Outgoing],
        captures: &Captures,
        split: Option<&Split>,
        complete: impl Fn(&mut Value),
    ) -> Result<(), Error> {
        let mut encoded = Vec::new();
        for outgoing in messages {
            let mut value = outgoing.fill(captures);
            complete(&mut value);
            if self.rules.watch_sending() {
                // Keeps the order, should a rule write this one.
                self.write(std::mem::take(&mut encoded), split);
            }
            if !self.intercept(&value).map_err(|error| unsendable(outgoing, &error))? {
                encoded.push(self.encode_written(outgoing, &value)?);
            }
        }
        self.write(encoded, split);
        Ok(())
    }

    pub(super) fn receive(&mut self, message: Message) {
        let message = Arc::new(message);
        let mut firing = self.rules.fire(|trigger, captures| {
            matches!(trigger, Trigger::Received(pattern) if pattern.matches(&message.value, captures))
        });
        let passed_on = match &mut firing {
            None => vec![message.clone()],
            Some(firing) if firing.rule.consumes => Vec::new(),
            Some(firing) if firing.rule.reply.is_empty() => vec![firing.patched(&message); firing.copies()],
            Some(firing) => vec![firing.patched(&message)],
        };
        self.events.push_back(Event::Received { message, passed_on });
        firing.into_iter().for_each(|firing| self.carry_out(firing, None));
    }

    /// Hands an outgoing message to the first rule that wants it, and says whether one did.
    fn intercept(&mut self, message: &Value) -> Result<bool, EncodeError> {
        if !self.rules.watch_sending() {
            return Ok(false);
        }
        let preview = self.wire.preview(message)?;
        let firing = self.rules.fire(|trigger, captures| {
            matches!(trigger, Trigger::Sending(pattern) if pattern.matches(&preview.value, captures))
        });
        Ok(firing.map(|firing| self.carry_out(firing, Some(message))).is_some())
    }

    /// Runs the rule for an event, and says whether the event goes ahead.
    pub(super) fn happen(&mut self, happening: Happening) -> bool {
        let firing =
            self.rules.fire(|trigger, _| matches!(trigger, Trigger::Event(event) if *event == happening));
        let goes_ahead = firing.as_ref().is_none_or(|firing| !firing.rule.consumes);
        firing.into_iter().for_each(|firing| self.carry_out(firing, None));
        goes_ahead
    }

    pub(super) fn carry_out(&mut self, mut firing: Firing, outgoing: Option<&Value>) {
        let rule = firing.rule.clone();
        // Two writes with no time between them would reach the peer as one or as two, by chance.
        match rule.delay.filter(|delay| !delay.is_zero()) {
            Some(delay) if self.wire.dialect().is_udp() => self.delayed.hold_next(delay),
            delay => delay.into_iter().for_each(|delay| self.outbox.pause(delay)),
        }
        if let Some(message) = outgoing.filter(|_| !rule.consumes) {
            match self.wire.encode(&firing.patched_value(message)) {
                Ok(message) if rule.reply.is_empty() => self.write_by_rule(vec![message], &mut firing),
                Ok(message) => self.write(vec![message], rule.split.as_ref()),
                Err(error) => self
                    .events
                    .push_back(Event::Fault(Error::new(format!("a rule's `patch` fails: {error}")))),
            }
        }
        match rule.every {
            Some(period) => self.rules.repeat(firing, period),
            None => self.reply(&mut firing),
        }
        rule.then.into_iter().for_each(|finish| self.outbox.finish(finish));
    }

    pub(super) fn reply(&mut self, firing: &mut Firing) {
        let Firing { rule, captures, .. } = &*firing;
        if rule.reply.is_empty() {
            return;
        }
        match rule.reply.iter().map(|reply| self.encode_written(reply, &reply.fill(captures))).collect() {
            Ok(messages) => self.write_by_rule(messages, firing),
            Err(error) => self.events.push_back(Event::Fault(error)),
        }
        self.close_if_spent();
    }

    fn encode_written(&mut self, outgoing: &Outgoing, value: &Value) -> Result<Message, Error> {
        let message = self.wire.encode(value).map_err(|error| unsendable(outgoing, &error))?;
        match message.findings.first() {
            Some(finding) if !outgoing.invalid => Err(unsendable(outgoing, finding)),
            _ => Ok(message),
        }
    }

    fn write(&mut self, messages: Vec<Message>, split: Option<&Split>) {
        match split {
            None => messages.iter().for_each(|message| self.emit(message)),
            Some(_) => self.outbox.write(
                &messages.iter().flat_map(|message| &message.bytes).copied().collect::<Vec<_>>(),
                split,
            ),
        }
        self.events.extend(messages.into_iter().map(|message| Event::Sent(Arc::new(message))));
    }

    /// On UDP, chance strikes each datagram by itself.
    fn write_by_rule(&mut self, messages: Vec<Message>, firing: &mut Firing) {
        if !self.wire.dialect().is_udp() {
            let copies = messages.into_iter().flat_map(|message| vec![message; firing.copies()]).collect();
            return self.write(copies, firing.rule.split.as_ref());
        }
        self.delayed.take_hold();
        for message in messages {
            let mut is_lost = true;
            for datagram in message.packets() {
                for _ in 0..firing.copies() {
                    self.delayed.add(datagram, firing.delay(), firing.is_reordered());
                    is_lost = false;
                }
            }
            let message = Arc::new(message);
            self.events.push_back(if is_lost { Event::Lost(message) } else { Event::Sent(message) });
        }
    }

    fn emit(&mut self, message: &Message) {
        if !self.wire.dialect().is_udp() {
            return self.outbox.write(&message.bytes, None);
        }
        let delay = self.delayed.take_hold();
        for datagram in message.packets() {
            match delay.is_zero() && self.delayed.is_empty() {
                true => self.transmit(datagram),
                false => self.delayed.add(datagram, delay, false),
            }
        }
    }

    pub(super) fn transmit(&mut self, datagram: &[u8]) {
        let Some(Connection { carrier: Carrier::Datagrams(datagrams), .. }) = &mut self.connection else {
            return;
        };
        match self.allowance.as_mut().map_or(Ok(()), |allowance| allowance.spend(datagram.len())) {
            _ if self.stalled => {}
            Ok(()) => datagrams.send(datagram),
            Err(notice) => self.events.extend(notice.map(Event::Fault)),
        }
    }
}

fn unsendable(outgoing: &Outgoing, problem: &dyn fmt::Display) -> Error {
    Error::new(format!("this message cannot be sent with its captured values: {problem}")).at(&outgoing.span)
}
