//! What a link does with each message that it sends or receives, as its rules say.

use std::fmt;
use std::sync::Arc;

use netconform_protocols::{Captures, EncodeError, Message, Outgoing, Side, Wire};
use netconform_syntax::Error;
use serde_json::Value;

use super::armed::Occasion;
use super::firing::Firing;
use super::{Event, Link};
use crate::rules::{Happening, Trigger};
use crate::{Finish, Prepared, Split};

type Write = fn(&mut Wire, &Value) -> Result<Message, EncodeError>;

impl Link {
    /// Sends a message as it is given, valid or not.
    pub fn send(&mut self, message: &Value) -> Result<(), EncodeError> {
        match (self.intercept(message)?, self.reports_sent) {
            (true, _) => {}
            (false, true) => self.wire.encode(message).map(|message| self.write_one(Arc::new(message)))?,
            (false, false) if self.reports_bytes => {
                self.wire.bytes(message).map(|written| self.write_one(Arc::new(written)))?
            }
            (false, false) => _ = self.wire.bytes(message).map(|written| self.emit(&written))?,
        }
        self.close_if_spent();
        Ok(())
    }

    pub(crate) fn send_prepared(&mut self, message: &Prepared) -> Result<(), EncodeError> {
        let is_read = self.reports_sent || self.rules.watch_sending();
        let (kept, write) = if is_read {
            (&message.read_back, Wire::preview as Write)
        } else {
            (&message.written, Wire::bytes as Write)
        };
        let written = match kept.get() {
            Some(written) => written,
            None => {
                write(&mut self.wire, &message.value).map(|written| kept.get_or_init(|| Arc::new(written)))?
            }
        };
        match self.rules.watch_sending().then(|| self.rules.fire(Occasion::Sending(&written.value))).flatten()
        {
            Some(firing) => self.carry_out(firing, Some(&message.value)),
            None if self.reports_sent || self.reports_bytes => self.write_one(written.clone()),
            None => _ = self.emit(written),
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
        let mut firing = self.rules.fire(Occasion::Received(&message.value));
        let passed_on = match &mut firing {
            None => vec![message.clone()],
            Some(firing) => vec![firing.patched(&message); firing.copies_passed_on()],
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
        let firing = self.rules.fire(Occasion::Sending(&preview.value));
        Ok(firing.map(|firing| self.carry_out(firing, Some(message))).is_some())
    }

    /// Runs the rule for an event, and says whether the event goes ahead.
    pub(super) fn happen(&mut self, happening: Happening) -> bool {
        let firing = self.rules.fire(Occasion::Event(happening));
        let goes_ahead = firing.as_ref().is_none_or(|firing| !firing.rule.consumes);
        firing.into_iter().for_each(|firing| self.carry_out(firing, None));
        goes_ahead
    }

    pub(super) fn carry_out(&mut self, mut firing: Firing, outgoing: Option<&Value>) {
        let rule = firing.rule.clone();
        self.hold(&firing);
        if let Some(message) = outgoing.filter(|_| !rule.consumes) {
            match self.wire.encode(&firing.patched_value(message)) {
                Ok(message) if rule.reply.is_empty() => self.write_by_rule(vec![message], &mut firing),
                Ok(message) => self.write(vec![message], rule.faults.split.as_ref()),
                Err(error) => self
                    .events
                    .push_back(Event::Fault(Error::new(format!("a rule's `patch` fails: {error}")))),
            }
        }
        self.conclude(firing);
    }

    /// The rule's reply, and what follows it.
    pub(super) fn conclude(&mut self, mut firing: Firing) {
        let rule = firing.rule.clone();
        match rule.every {
            Some(period) => self.rules.repeat(firing, period),
            None => self.reply(&mut firing),
        }
        match self.is_mock && !rule.consumes && matches!(rule.trigger, Trigger::Received(_)) {
            true => self.deferred = rule.then,
            false => rule.then.into_iter().for_each(|finish| self.outbox.finish(finish)),
        }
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
}

fn unsendable(outgoing: &Outgoing, problem: &dyn fmt::Display) -> Error {
    Error::new(format!("this message cannot be sent with its captured values: {problem}")).at(&outgoing.span)
}
