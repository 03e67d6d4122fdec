//! What happened in a case: the last few things for a violation, and nearly all for a report.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Message, Side};

const KEPT_ENTRIES: usize = 6;
const KEPT_CHATTER: usize = 2;
/// Of a long conversation, this many entries are kept from each end.
const LOGGED_AT_EACH_END: usize = 100;
const LOGGED_CHATTER: usize = 20;
const LOGGED_BYTES_AT_EACH_END: usize = 2 << 20;

#[derive(Clone)]
pub(crate) struct Entry {
    /// Counts the case's entries, so that those left out show as a gap.
    pub number: usize,
    pub at: Duration,
    pub actor: String,
    /// `None` for an adapter.
    pub dialect: Option<Arc<Dialect>>,
    pub what: Happened,
    /// Part of a broadcast, which must not crowd out what the case is about.
    pub is_chatter: bool,
}

#[derive(Clone)]
pub(crate) enum Happened {
    Message(Side, Arc<Message>),
    Note(String),
}

impl Entry {
    pub fn message(&self) -> Option<(Side, &Arc<Message>)> {
        if let Happened::Message(from, message) = &self.what { Some((*from, message)) } else { None }
    }

    fn weight(&self) -> usize {
        self.message().map_or(0, |(_, message)| message.bytes.len())
    }
}

/// The last few things that happened.
#[derive(Clone, Default)]
pub(crate) struct Transcript(pub(super) VecDeque<Entry>);

impl Transcript {
    pub fn messages(&self) -> impl Iterator<Item = &Arc<Message>> {
        self.0.iter().filter_map(|entry| Some(entry.message()?.1))
    }

    pub fn push(&mut self, entry: Entry) {
        if entry.is_chatter && self.0.iter().filter(|kept| kept.is_chatter).count() >= KEPT_CHATTER {
            self.0.iter().position(|kept| kept.is_chatter).and_then(|oldest| self.0.remove(oldest));
        } else if self.0.len() == KEPT_ENTRIES {
            self.0.pop_front();
        }
        self.0.push_back(entry);
    }

    /// Adds what happened meanwhile on another strand.
    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
        self.0.make_contiguous().sort_by_key(|entry| entry.number);
        self.0.drain(..self.0.len().saturating_sub(KEPT_ENTRIES));
    }
}

/// The start and the end of all that happened.
#[derive(Clone, Default)]
pub(crate) struct Log {
    start: Vec<Entry>,
    end: VecDeque<Entry>,
    start_bytes: usize,
    end_bytes: usize,
    chatter: usize,
}

impl Log {
    pub fn push(&mut self, entry: Entry) {
        self.chatter += usize::from(entry.is_chatter);
        if entry.is_chatter && self.chatter > LOGGED_CHATTER {
            return;
        }
        let fits = self.start.len() < LOGGED_AT_EACH_END
            && self.start_bytes + entry.weight() <= LOGGED_BYTES_AT_EACH_END;
        if fits && self.end.is_empty() {
            self.start_bytes += entry.weight();
            return self.start.push(entry);
        }
        while self.end.len() >= LOGGED_AT_EACH_END || self.end_bytes > LOGGED_BYTES_AT_EACH_END {
            self.end_bytes -= self.end.pop_front().map_or(0, |oldest| oldest.weight());
        }
        self.end_bytes += entry.weight();
        self.end.push_back(entry);
    }

    /// In order, together with what led up to each violation.
    pub(super) fn entries<'a>(&'a self, more: impl Iterator<Item = &'a Transcript>) -> Vec<&'a Entry> {
        let all = more.flat_map(|transcript| &transcript.0).chain(&self.start).chain(&self.end);
        all.map(|entry| (entry.number, entry)).collect::<BTreeMap<_, _>>().into_values().collect()
    }
}
