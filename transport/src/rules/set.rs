//! Rules in their order, ready to be looked up, with what they count over all connections.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use netconform_protocols::PatternIndex;

use super::{Happening, Rule, Trigger};

#[derive(Default)]
pub struct RuleSet {
    pub(crate) rules: Vec<Arc<Rule>>,
    /// By the address of each.
    places: HashMap<usize, usize>,
    /// How often each has matched.
    counts: Vec<Arc<AtomicUsize>>,
    pub(crate) received: PatternIndex,
    pub(crate) sending: PatternIndex,
    events: Vec<(Happening, usize)>,
    /// For the rules that have none of their own.
    pub(crate) seed: u64,
}

impl RuleSet {
    pub fn new(rules: Vec<Arc<Rule>>, seed: u64) -> Self {
        let (mut received, mut sending, mut events) = (Vec::new(), Vec::new(), Vec::new());
        for (place, rule) in rules.iter().enumerate() {
            match &rule.trigger {
                Trigger::Received(pattern) => received.push((place, pattern)),
                Trigger::Sending(pattern) => sending.push((place, pattern)),
                Trigger::Event(happening) => events.push((*happening, place)),
            }
        }
        let (received, sending) = (PatternIndex::new(&received), PatternIndex::new(&sending));
        Self {
            counts: rules.iter().map(|_| Arc::default()).collect(),
            places: rules.iter().map(|rule| Arc::as_ptr(rule).addr()).zip(0..).collect(),
            rules,
            received,
            sending,
            events,
            seed,
        }
    }

    /// A rule that is in both sets goes on counting.
    #[must_use]
    pub fn following(mut self, earlier: &Self) -> Self {
        for (rule, count) in self.rules.iter().zip(&mut self.counts) {
            earlier.place_of(rule).into_iter().for_each(|place| count.clone_from(&earlier.counts[place]));
        }
        self
    }

    /// On all connections, those that `skip` and `times` passed over included.
    pub fn matches_of(&self, rule: &Arc<Rule>) -> usize {
        self.place_of(rule).map_or(0, |place| self.counts[place].load(Ordering::Relaxed))
    }

    pub(crate) fn place_of(&self, rule: &Arc<Rule>) -> Option<usize> {
        self.places.get(&Arc::as_ptr(rule).addr()).copied()
    }

    pub(crate) fn count_match(&self, place: usize) -> usize {
        self.counts[place].fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(crate) fn on(&self, happening: Happening) -> Vec<usize> {
        self.events.iter().filter(|(own, _)| *own == happening).map(|(_, place)| *place).collect()
    }
}
