//! The way of encoded messages onto the wire, with the faults that rules give them.

use std::borrow::Cow;
use std::sync::Arc;

use netconform_protocols::Message;

use super::armed::Occasion;
use super::firing::Firing;
use super::{Event, Link};
use crate::net::Carrier;
use crate::rules::Happening;
use crate::{Connection, Split};

impl Link {
    pub(super) fn write(&mut self, messages: Vec<Message>, split: Option<&Split>) {
        let Some(split) = split else {
            return messages.into_iter().for_each(|message| self.write_one(Arc::new(message)));
        };
        let bytes: Vec<_> = messages.iter().flat_map(|message| &message.bytes).copied().collect();
        self.outbox.write(&bytes, Some(&split.decided(bytes.len(), &mut fastrand::Rng::with_seed(0))));
        self.events.extend(messages.into_iter().map(|message| Event::Sent(Arc::new(message))));
    }

    pub(super) fn write_one(&mut self, message: Arc<Message>) {
        let event = if self.emit(&message) { Event::Sent(message) } else { Event::Lost(message) };
        self.events.push_back(event);
    }

    /// A rule that names faults of its own stands in for any on `write`.
    pub(super) fn write_by_rule(&mut self, messages: Vec<Message>, firing: &mut Firing) {
        let is_held = firing.rule.delay.is_some() && self.wire.dialect().is_udp();
        if !firing.rule.faults.are_given && !is_held {
            return self.write(messages, None);
        }
        let gone_out = self.emit_with_faults(&messages, firing);
        self.events.extend(messages.into_iter().zip(gone_out).map(
            |(message, has_gone_out)| match has_gone_out {
                true => Event::Sent(Arc::new(message)),
                false => Event::Lost(Arc::new(message)),
            },
        ));
    }

    /// Says whether any of the message goes out.
    pub(super) fn emit(&mut self, message: &Message) -> bool {
        if self.is_mock && self.outbox.is_finished {
            return false;
        }
        let Some(mut firing) = self.rules.fire(Occasion::Event(Happening::Write)) else {
            self.emit_intact(message);
            return true;
        };
        self.hold(&firing);
        let gone_out =
            !firing.rule.consumes && self.emit_with_faults(std::slice::from_ref(message), &mut firing)[0];
        firing.rule.then.into_iter().for_each(|finish| self.outbox.finish(finish));
        gone_out
    }

    /// Carries out a rule's `delay`.
    pub(super) fn hold(&mut self, firing: &Firing) {
        // Two writes with no time between them would reach the peer as one or as two, by chance.
        match firing.rule.delay.filter(|delay| !delay.is_zero()) {
            Some(delay) if self.wire.dialect().is_udp() => self.delayed.hold_next(delay),
            delay => delay.into_iter().for_each(|delay| self.outbox.pause(delay)),
        }
    }

    fn emit_intact(&mut self, message: &Message) {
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

    /// Says of each message whether any of it goes out.
    fn emit_with_faults(&mut self, messages: &[Message], firing: &mut Firing) -> Vec<bool> {
        if self.wire.dialect().is_udp() {
            let delay = self.delayed.take_hold().max(firing.rule.delay.unwrap_or_default());
            let mut emit = |datagram| {
                let copies = firing.copies();
                for _ in 0..copies {
                    let (latency, is_reordered) = (firing.latency(), firing.is_reordered());
                    self.delayed.add(&firing.corrupted(datagram), delay + latency, is_reordered);
                }
                copies
            };
            return messages
                .iter()
                .map(|message| message.packets().map(&mut emit).sum::<usize>() > 0)
                .collect();
        }
        let copies: Vec<_> = messages.iter().map(|_| firing.copies()).collect();
        let packets =
            messages.iter().zip(&copies).flat_map(|(message, copies)| vec![&message.bytes; *copies]);
        let mut packets: Vec<_> = packets.map(|packet| firing.corrupted(packet)).collect();
        self.outbox.hold_for(firing.latency());
        firing.rule.faults.join.into_iter().for_each(|window| self.outbox.gather_for(window));
        // Offsets of a split count through all that one rule sends.
        if firing.rule.faults.split.is_some() {
            packets = vec![Cow::Owned(packets.concat())];
        }
        for packet in packets {
            match &firing.rule.faults.split {
                Some(split) => {
                    self.outbox.write(&packet, Some(&split.decided(packet.len(), &mut firing.dice)))
                }
                None => match firing.is_reordered() {
                    true => self.outbox.write_late(&packet),
                    false => self.outbox.write(&packet, None),
                },
            }
        }
        copies.into_iter().map(|copies| copies > 0).collect()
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
