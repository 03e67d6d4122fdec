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
pub(crate) use entry::{EVENTS, Entry};

const MAX_ENTRIES: usize = 10_000;
const MAX_WEIGHT: usize = 12 << 20;
const MAX_KINDS_OF_FINDING: usize = 256;

pub(crate) struct Journal {
    side: Side,
    kept: Mutex<Kept>,
    screen: Mutex<Screen>,
    pub changed: Notify,
}

#[derive(Default)]
struct Kept {
    entries: VecDeque<Arc<Entry>>,
    weight: usize,
    last_id: u64,
    /// The last id when the journal was cleared.
    cleared: u64,
    clearings: u64,
    /// By requirement and field, each with how often it was seen. They outlast their entries.
    findings: IndexMap<(String, String), (Value, u64)>,
}

/// The entries after some id.
#[derive(Default)]
pub(crate) struct Page {
    pub entries: Vec<Arc<Entry>>,
    /// How many more there were.
    pub forgotten: u64,
    pub last_id: u64,
    pub cleared: u64,
    pub clearings: u64,
}

impl Kept {
    fn count_findings(&mut self, entry: &Entry, shown: &Value) {
        for (fault, finding) in entry.faults().iter().zip(shown["findings"].as_array().into_iter().flatten())
        {
            let mut kind = (fault.requirement.clone(), fault.path.clone());
            // A peer chooses the fields, so past the limit only its requirement tells one from another.
            if self.findings.len() >= MAX_KINDS_OF_FINDING && !self.findings.contains_key(&kind) {
                kind.1.clear();
            }
            let first = || {
                let mut finding = finding.clone();
                (finding["connection"], finding["entry"]) = (entry.connection.into(), entry.id.into());
                (finding, 0)
            };
            self.findings.entry(kind).or_insert_with(first).1 += 1;
        }
    }
}

impl Journal {
    pub fn new(dialect: &Arc<Dialect>, side: Side) -> Self {
        Self {
            side,
            kept: Mutex::default(),
            screen: Mutex::new(Screen::new(dialect)),
            changed: Notify::new(),
        }
    }

    pub fn screen(&self) -> MutexGuard<'_, Screen> {
        locked(&self.screen)
    }

    pub fn record(&self, moment: Moment<'_>, observation: &Observation<'_>) {
        let mut kept = locked(&self.kept);
        let Some(mut entry) = Entry::new(kept.last_id + 1, self.side, moment, observation) else { return };
        if entry.cannot_wait() {
            let shown = entry.to_json(&mut self.screen());
            kept.count_findings(&entry, &shown);
            entry.settle(shown);
        }
        (kept.last_id, kept.weight) = (entry.id, kept.weight + entry.weight);
        while kept.entries.len() >= MAX_ENTRIES || kept.weight > MAX_WEIGHT {
            kept.weight -= kept.entries.pop_front().map_or(kept.weight, |oldest| oldest.weight);
        }
        kept.entries.push_back(Arc::new(entry));
        self.changed.notify_waiters();
    }

    pub fn after(&self, id: u64) -> Page {
        let Kept { entries, last_id, cleared, clearings, .. } = &*locked(&self.kept);
        let after = id.clamp(*cleared, *last_id);
        let entries: Vec<_> =
            entries.range(entries.partition_point(|entry| entry.id <= after)..).cloned().collect();
        Page {
            forgotten: last_id - after - entries.len() as u64,
            entries,
            last_id: *last_id,
            cleared: *cleared,
            clearings: *clearings,
        }
    }

    pub fn findings(&self) -> Value {
        let counted = |(finding, count): &(Value, u64)| {
            let mut finding = finding.clone();
            finding["count"] = (*count).into();
            finding
        };
        locked(&self.kept).findings.values().map(counted).collect()
    }

    /// Ids go on counting, so that one which a reader holds never comes to mean another entry.
    pub fn clear(&self) {
        let mut kept = locked(&self.kept);
        *kept = Kept {
            last_id: kept.last_id,
            cleared: kept.last_id,
            clearings: kept.clearings + 1,
            ..Kept::default()
        };
        self.changed.notify_waiters();
    }
}
