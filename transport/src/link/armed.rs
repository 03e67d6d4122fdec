//! The rules in force on one connection, with their counts and timers.

use std::sync::Arc;
use std::task::Context;
use std::time::Duration;

use fastrand::Rng;
use netconform_protocols::{Captures, Message, Pattern};
use serde_json::Value;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};

use crate::rules::{Chances, Happening, Trigger};
use crate::{Rule, TimeScale};

pub(super) struct ArmedRules {
    ordinal: u64,
    scale: TimeScale,
    armed: Vec<Armed>,
    repeats: Vec<(Interval, Firing)>,
}

struct Armed {
    rule: Arc<Rule>,
    captures: Captures,
    matched: usize,
    dice: Rng,
}

/// A rule that applies, with what its pattern captured.
pub(super) struct Firing {
    pub rule: Arc<Rule>,
    pub captures: Captures,
    dice: Rng,
}

impl ArmedRules {
    pub fn new(ordinal: u64, scale: TimeScale) -> Self {
        Self { ordinal, scale, armed: Vec::new(), repeats: Vec::new() }
    }

    /// Returns the new rules that fire on opening. All of them do, so that each `every` starts.
    pub fn add(&mut self, rules: &[Arc<Rule>], endpoint: &str, captures: &Captures) -> Vec<Firing> {
        let ordinal = Value::from(self.ordinal);
        let first_new = self.armed.len();
        let applies = |rule: &&Arc<Rule>| {
            rule.endpoint == endpoint
                && rule.connection.as_ref().is_none_or(|which| which.accepts(&ordinal, captures))
        };
        let connection = self.ordinal;
        let arm = |(rule, place): (&Arc<Rule>, u64)| {
            // Each rule and connection has a sequence of its own, so that none depends on the others' timing.
            let seed = [connection, place]
                .into_iter()
                .fold(rule.chances.seed, |seed, part| Rng::with_seed(seed).u64(..) ^ part);
            Armed {
                rule: rule.clone(),
                captures: captures.clone(),
                matched: 0,
                dice: Rng::with_seed(seed).fork(),
            }
        };
        self.armed.extend(rules.iter().filter(applies).zip(first_new as u64..).map(arm));
        let opens = |trigger: &Trigger, _: &mut Captures| matches!(trigger, Trigger::Event(Happening::Open));
        self.armed[first_new..].iter_mut().filter_map(|armed| armed.fire(&opens)).collect()
    }

    /// The first rule that `applies` and is within its counts.
    pub fn fire(&mut self, applies: impl Fn(&Trigger, &mut Captures) -> bool) -> Option<Firing> {
        self.armed.iter_mut().find_map(|armed| armed.fire(&applies))
    }

    pub fn watch_sending(&self) -> bool {
        self.armed.iter().any(|armed| matches!(armed.rule.trigger, Trigger::Sending(_)))
    }

    pub fn awaited(&self) -> impl Iterator<Item = Pattern> {
        self.armed.iter().flat_map(|armed| match &armed.rule.trigger {
            Trigger::Received(pattern) => pattern.alternatives(&armed.captures),
            _ => Vec::new(),
        })
    }

    /// A rule has one timer, so a peer that sets it off again only restarts that.
    pub fn repeat(&mut self, firing: Firing, period: Duration) {
        let period = self.scale.to_real(period).max(Duration::from_millis(1));
        let mut interval = interval_at(Instant::now() + period, period);
        interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
        self.repeats.retain(|(_, running)| !Arc::ptr_eq(&running.rule, &firing.rule));
        self.repeats.push((interval, firing));
    }

    pub fn poll_due(&mut self, cx: &mut Context<'_>) -> Option<Firing> {
        self.repeats.iter_mut().find_map(|(interval, firing)| {
            interval.poll_tick(cx).is_ready().then(|| Firing {
                rule: firing.rule.clone(),
                captures: firing.captures.clone(),
                dice: firing.dice.fork(),
            })
        })
    }
}

impl Armed {
    fn fire(&mut self, applies: &impl Fn(&Trigger, &mut Captures) -> bool) -> Option<Firing> {
        if !applies(&self.rule.trigger, &mut self.captures) {
            return None;
        }
        self.matched += 1;
        let within_counts = self.matched > self.rule.skip && self.matched - self.rule.skip <= self.rule.times;
        within_counts.then(|| Firing {
            rule: self.rule.clone(),
            captures: self.captures.clone(),
            dice: self.dice.fork(),
        })
    }
}

impl Firing {
    fn strikes(&mut self, chance: f64) -> bool {
        self.dice.f64() < chance
    }

    /// How many times one message or datagram goes on.
    pub fn copies(&mut self) -> usize {
        let Chances { lose, duplicate, .. } = self.rule.chances;
        if self.strikes(lose) { 0 } else { 1 + usize::from(self.strikes(duplicate)) }
    }

    pub fn is_reordered(&mut self) -> bool {
        self.strikes(self.rule.chances.reorder)
    }

    pub fn delay(&mut self) -> Duration {
        self.rule.delay.unwrap_or_default() + self.rule.chances.jitter.mul_f64(self.dice.f64())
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
