//! The rules in force on one connection, with their counts and timers.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::Context;
use std::time::Duration;

use fastrand::Rng;
use netconform_protocols::{Captures, Pattern};
use serde_json::Value;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};

use super::firing::Firing;
use crate::rules::{Happening, Trigger};
use crate::{Rule, RuleSet, TimeScale};

pub(super) struct ArmedRules {
    ordinal: u64,
    endpoint: String,
    scale: TimeScale,
    /// In their order.
    sets: Vec<Armed>,
    repeats: Vec<(Interval, Firing)>,
    watches_sending: bool,
    pub has_fired: bool,
}

struct Armed {
    set: Arc<RuleSet>,
    captures: Captures,
    /// How many rules come before this set's.
    preceded_by: usize,
    /// By place, and only for a rule that has matched, since a mock has many connections.
    progress: BTreeMap<usize, Box<Progress>>,
}

struct Progress {
    captures: Captures,
    matched: usize,
    dice: Rng,
}

/// What may set a rule off.
#[derive(Clone, Copy)]
pub(super) enum Occasion<'a> {
    Received(&'a Value),
    Sending(&'a Value),
    Event(Happening),
}

impl ArmedRules {
    pub fn new(ordinal: u64, endpoint: &str, scale: TimeScale) -> Self {
        Self {
            ordinal,
            endpoint: endpoint.to_owned(),
            scale,
            sets: Vec::new(),
            repeats: Vec::new(),
            watches_sending: false,
            has_fired: false,
        }
    }

    /// Returns the new rules that fire on opening. All of them do, so that each `every` starts.
    pub fn add(&mut self, set: Arc<RuleSet>, captures: &Captures) -> Vec<Firing> {
        let (opening, preceded_by) =
            (set.on(Happening::Open), self.sets.iter().map(|armed| armed.set.rules.len()).sum());
        self.arm(Armed { set, captures: captures.clone(), preceded_by, progress: BTreeMap::new() }, opening)
    }

    /// As `add`, in place of a mock's one set. Of the rules for opening, only new ones with `every` fire.
    pub fn replace(&mut self, set: Arc<RuleSet>) -> Vec<Firing> {
        let (mut opening, mut progress) = (set.on(Happening::Open), BTreeMap::new());
        opening.retain(|place| set.rules[*place].every.is_some());
        if let Some(old) = self.sets.pop() {
            opening.retain(|place| old.set.place_of(&set.rules[*place]).is_none());
            let kept = old
                .progress
                .into_iter()
                .filter_map(|(place, own)| Some((set.place_of(&old.set.rules[place])?, own)));
            progress.extend(kept);
        }
        self.repeats.retain(|(_, running)| set.place_of(&running.rule).is_some());
        self.arm(Armed { set, captures: Captures::new(), preceded_by: 0, progress }, opening)
    }

    fn arm(&mut self, armed: Armed, opening: Vec<usize>) -> Vec<Firing> {
        self.sets.push(armed);
        self.watches_sending = self.has(|trigger| matches!(trigger, Trigger::Sending(_)));
        let last = self.sets.len() - 1;
        opening
            .into_iter()
            .filter_map(|place| self.try_rule(last, place, Occasion::Event(Happening::Open)))
            .collect()
    }

    fn in_force<'a>(&'a self, armed: &'a Armed) -> impl Iterator<Item = &'a Arc<Rule>> {
        armed.set.rules.iter().filter(|rule| self.is_meant(rule, &armed.captures))
    }

    fn is_meant(&self, rule: &Rule, captures: &Captures) -> bool {
        rule.endpoint == self.endpoint
            && rule.connection.as_ref().is_none_or(|which| which.accepts(&self.ordinal.into(), captures))
    }

    /// The first rule that applies and is within its counts.
    pub fn fire(&mut self, occasion: Occasion<'_>) -> Option<Firing> {
        (0..self.sets.len()).find_map(|at| {
            let set = &self.sets[at].set;
            let places = match occasion {
                Occasion::Received(message) => set.received.candidates(message),
                Occasion::Sending(message) => set.sending.candidates(message),
                Occasion::Event(happening) => set.on(happening),
            };
            places.into_iter().find_map(|place| self.try_rule(at, place, occasion))
        })
    }

    fn try_rule(&mut self, at: usize, place: usize, occasion: Occasion<'_>) -> Option<Firing> {
        if !self.is_meant(&self.sets[at].set.rules[place], &self.sets[at].captures) {
            return None;
        }
        let Armed { set, captures, preceded_by, progress } = &mut self.sets[at];
        let rule = &set.rules[place];
        let test = match (&rule.trigger, occasion) {
            (Trigger::Received(pattern), Occasion::Received(message))
            | (Trigger::Sending(pattern), Occasion::Sending(message)) => Some((pattern, message)),
            _ => None,
        };
        if !progress.contains_key(&place)
            && test.is_some_and(|(pattern, message)| !pattern.accepts(message, captures))
        {
            return None;
        }
        let own = progress.entry(place).or_insert_with(|| {
            // Each rule and connection has a sequence of its own, so that none depends on the others' timing.
            let seed = [self.ordinal, (*preceded_by + place) as u64]
                .into_iter()
                .fold(rule.seed.unwrap_or(set.seed), |seed, part| Rng::with_seed(seed).u64(..) ^ part);
            Box::new(Progress { captures: captures.clone(), matched: 0, dice: Rng::with_seed(seed).fork() })
        });
        if test.is_some_and(|(pattern, message)| !pattern.matches(message, &mut own.captures))
            || rule.chance.is_some_and(|chance| own.dice.f64() >= chance)
        {
            return None;
        }
        own.matched += 1;
        let overall = set.count_match(place);
        let number = if rule.counts_overall { overall } else { own.matched };
        let firing = (number > rule.skip && number - rule.skip <= rule.times).then(|| Firing {
            rule: rule.clone(),
            captures: own.captures.clone(),
            dice: own.dice.fork(),
        });
        self.has_fired |= firing.is_some();
        firing
    }

    pub fn has(&self, trigger: impl Fn(&Trigger) -> bool) -> bool {
        self.sets.iter().any(|armed| self.in_force(armed).any(|rule| trigger(&rule.trigger)))
    }

    pub fn watch_sending(&self) -> bool {
        self.watches_sending
    }

    pub fn awaited(&self) -> impl Iterator<Item = Pattern> {
        self.sets.iter().flat_map(|armed| {
            self.in_force(armed).flat_map(|rule| match &rule.trigger {
                Trigger::Received(pattern) => pattern.alternatives(&armed.captures),
                _ => Vec::new(),
            })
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
