//! The last things that happened on a mock. Recording one costs little, since it is decoded, freed of secrets and
//! made JSON only when somebody asks.

mod entry;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use indexmap::IndexMap;
use netconform_harness::Moment;
use netconform_protocols::{Dialect, Side};
use netconform_reports::Screen;
use netconform_transport::Observation;
use serde_json::Value;
use tokio::sync::Notify;

use crate::recorder::locked;
use entry::{Entry, weight_of};

const MAX_ENTRIES: usize = 10_000;
const MAX_WEIGHT: usize = 12 << 20;
/// A heavier entry is cut short at once, so that it does not push out all others.
const MAX_ENTRY_WEIGHT: usize = 256 << 10;
const MAX_KINDS_OF_FINDING: usize = 256;

pub(crate) struct Journal {
    side: Side,
    fresh: Mutex<Fresh>,
    /// They are older than any that is fresh.
    shown: Mutex<Ring<(u64, Arc<Value>)>>,
    screen: Mutex<Screen>,
    pub grown: Notify,
}

#[derive(Default)]
struct Fresh {
    entries: Ring<Entry>,
    last_id: u64,
    /// The last id when the journal was cleared.
    cleared: u64,
    /// By requirement and field, each with how often it was seen. They outlast their entries.
    findings: IndexMap<(String, String), (Value, u64)>,
}

struct Ring<T> {
    items: VecDeque<(T, usize)>,
    weight: usize,
}

/// The entries after some id.
pub(crate) struct Page {
    pub entries: Vec<Arc<Value>>,
    /// How many more there were.
    pub forgotten: u64,
    pub last_id: u64,
    pub cleared: u64,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), weight: 0 }
    }
}

impl<T> Ring<T> {
    fn push(&mut self, item: T, weight: usize) {
        self.weight += weight;
        while !self.items.is_empty() && (self.items.len() >= MAX_ENTRIES || self.weight > MAX_WEIGHT) {
            self.weight -= self.items.pop_front().map_or(0, |(_, weight)| weight);
        }
        self.items.push_back((item, weight));
    }
}

impl Journal {
    pub fn new(dialect: &Arc<Dialect>, side: Side) -> Self {
        let screen = Mutex::new(Screen::new(dialect));
        Self { side, fresh: Mutex::default(), shown: Mutex::default(), screen, grown: Notify::new() }
    }

    pub fn screen(&self) -> MutexGuard<'_, Screen> {
        locked(&self.screen)
    }

    pub fn record(&self, moment: Moment<'_>, observation: &Observation<'_>) {
        let mut fresh = locked(&self.fresh);
        let Some(mut entry) = Entry::new(fresh.last_id + 1, moment, observation) else { return };
        fresh.last_id = entry.id;
        let mut weight = entry.weight();
        if weight > MAX_ENTRY_WEIGHT || !entry.faults().is_empty() {
            let kinds: Vec<_> =
                entry.faults().iter().map(|fault| (fault.requirement.clone(), fault.path.clone())).collect();
            let shown = entry.settle(self.side, &mut self.screen());
            for (kind, finding) in kinds.into_iter().zip(shown["findings"].as_array().into_iter().flatten()) {
                // A peer chooses the fields, so past the limit only its requirement tells one from another.
                let is_listed =
                    fresh.findings.len() < MAX_KINDS_OF_FINDING || fresh.findings.contains_key(&kind);
                let kind = if is_listed { kind } else { (kind.0, String::new()) };
                let first = || {
                    let mut finding = finding.clone();
                    (finding["connection"], finding["entry"]) =
                        (shown["connection"].clone(), shown["id"].clone());
                    (finding, 0)
                };
                fresh.findings.entry(kind).or_insert_with(first).1 += 1;
            }
            weight = weight_of(&shown);
        }
        fresh.entries.push(entry, weight);
        self.grown.notify_waiters();
    }

    /// It may take a while, and holds up no mock.
    pub fn after(&self, id: u64) -> Page {
        let mut shown = locked(&self.shown);
        let (entries, last_id, cleared) = {
            let mut fresh = locked(&self.fresh);
            (std::mem::take(&mut fresh.entries), fresh.last_id, fresh.cleared)
        };
        for (mut entry, _) in entries.items {
            let value = entry.settle(self.side, &mut self.screen());
            shown.push((entry.id, value.clone()), weight_of(&value));
        }
        let after = id.clamp(cleared, last_id);
        let start = shown.items.partition_point(|((own, _), _)| *own <= after);
        let entries: Vec<_> = shown.items.range(start..).map(|((_, entry), _)| entry.clone()).collect();
        Page { forgotten: last_id - after - entries.len() as u64, entries, last_id, cleared }
    }

    pub fn findings(&self) -> Value {
        let counted = |(finding, count): &(Value, u64)| {
            let mut finding = finding.clone();
            finding["count"] = (*count).into();
            finding
        };
        locked(&self.fresh).findings.values().map(counted).collect()
    }

    /// Ids go on counting, so that one which a reader holds never comes to mean another entry.
    pub fn clear(&self) {
        let mut fresh = locked(&self.fresh);
        *fresh = Fresh { last_id: fresh.last_id, cleared: fresh.last_id, ..Fresh::default() };
    }
}
