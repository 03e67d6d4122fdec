//! A rule that applies, with what its pattern captured and the dice that decide its chances.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use netconform_protocols::{Captures, Message};
use serde_json::Value;

use crate::Rule;
use crate::rules::Corruption;

pub(super) struct Firing {
    pub rule: Arc<Rule>,
    pub captures: Captures,
    pub dice: Rng,
}

impl Firing {
    fn strikes(&mut self, chance: f64) -> bool {
        self.dice.f64() < chance
    }

    /// How many times one message or datagram goes on.
    pub fn copies(&mut self) -> usize {
        let (lose, duplicate) = (self.rule.faults.lose, self.rule.faults.duplicate);
        if self.strikes(lose) { 0 } else { 1 + usize::from(self.strikes(duplicate)) }
    }

    /// The same for a received message. Where the rule has a reply, its faults are that reply's.
    pub fn copies_passed_on(&mut self) -> usize {
        match (self.rule.consumes, self.rule.reply.is_empty()) {
            (true, _) => 0,
            (false, true) => self.copies(),
            (false, false) => 1,
        }
    }

    pub fn is_reordered(&mut self) -> bool {
        self.strikes(self.rule.faults.reorder)
    }

    pub fn latency(&mut self) -> Duration {
        self.rule.faults.latency + self.rule.faults.jitter.mul_f64(self.dice.f64())
    }

    pub fn corrupted<'a>(&mut self, packet: &'a [u8]) -> Cow<'a, [u8]> {
        let mut packet = Cow::Borrowed(packet);
        match &self.rule.faults.corrupt {
            Some(Corruption::Chance(chance)) if !packet.is_empty() && self.dice.f64() < *chance => {
                let at = self.dice.usize(..packet.len());
                packet.to_mut()[at] ^= 1 << self.dice.u8(..8);
            }
            Some(Corruption::At(offsets)) => offsets
                .iter()
                .for_each(|at| packet.to_mut().get_mut(*at).into_iter().for_each(|byte| *byte ^= 0xff)),
            _ => {}
        }
        packet
    }

    pub fn patched_value(&self, value: &Value) -> Value {
        let mut value = value.clone();
        self.rule.patch.iter().for_each(|patch| json_patch::merge(&mut value, &patch.fill(&self.captures)));
        value
    }

    pub fn patched(&self, message: &Arc<Message>) -> Arc<Message> {
        match self.rule.patch {
            None => message.clone(),
            Some(_) => Arc::new(Message {
                value: self.patched_value(&message.value),
                ..Message::raw(message.bytes.clone())
            }),
        }
    }
}
