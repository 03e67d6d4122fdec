//! Searching a journal, and waiting for what is not in it yet.

use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Captures, Dialect, Names, Pattern, Redactor};
use netconform_syntax::{Node, Result};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::Refusal;
use crate::journal::Journal;

const DEFAULT_WAIT: Duration = Duration::from_secs(5);
const MAX_WAIT: Duration = Duration::from_secs(600);
#[rustfmt::skip]
const EVENTS: [&str; 8] = ["received", "sent", "lost", "junk", "finding", "opened", "closed", "note"];

pub(super) struct Query {
    event: Option<&'static str>,
    pattern: Option<Pattern>,
    endpoint: Option<String>,
    connection: Option<u64>,
    after: u64,
    /// For a search, how many of the newest are returned; for an expectation, how many must have come.
    count: Option<usize>,
    within: Option<Duration>,
}

/// What a query has found so far.
#[derive(Default)]
struct Found {
    entries: Vec<Arc<Value>>,
    /// The last entry that fits all but the pattern.
    nearest: Option<Arc<Value>>,
    forgotten: u64,
    last_id: u64,
    cleared: u64,
}

impl Query {
    pub fn read(node: &Node, dialect: &Arc<Dialect>, is_expectation: bool) -> Result<Self> {
        let count = if is_expectation { "count" } else { "limit" };
        let fields =
            node.fields(&["received", "sent", "event", "via", "connection", "after", count, "within"])?;
        let via = fields.optional("via", |via| dialect.at(via.text()?))?;
        let compile = |pattern| {
            let mut names = Names::new(dialect.settings.scope());
            let pattern = names.scope.expand(pattern)?;
            // Without `via`, the fields may be those of any endpoint.
            let others = dialect.protocol.endpoints().iter().filter(|_| via.is_none());
            others.fold(
                via.as_ref().unwrap_or(dialect).pattern(&pattern, &mut names),
                |compiled, endpoint| {
                    compiled.or_else(|first| {
                        dialect.at(endpoint)?.pattern(&pattern, &mut names).map_err(|_| first)
                    })
                },
            )
        };
        let (event, pattern) = match fields.at_most_one(&["received", "sent", "event"])? {
            Some(("event", event)) => (Some(event.choice("event", &EVENTS.map(|name| (name, name)))?), None),
            Some((event, pattern)) => (Some(event), Some(compile(pattern)?)),
            None if is_expectation => {
                return Err(node.error("an expectation needs `received`, `sent` or `event`"));
            }
            None => (None, None),
        };
        let within = fields.optional("within", |within| {
            Some(within.duration()?)
                .filter(|wait| *wait <= MAX_WAIT)
                .ok_or_else(|| within.error("the longest wait is 10m"))
        })?;
        Ok(Self {
            endpoint: via.map(|via| via.endpoint.clone()),
            connection: fields.optional("connection", Node::count)?.map(|id| id as u64),
            after: fields.optional("after", Node::count)?.unwrap_or(0) as u64,
            count: fields.optional(count, Node::positive_count)?,
            event,
            pattern,
            within,
        })
    }

    fn look(&self, journal: &Journal, mut found: Found) -> Found {
        let page = journal.after(found.last_id);
        if page.cleared != found.cleared {
            found = Found::default();
        }
        for entry in page.entries {
            let is_meant = self.event.is_none_or(|event| entry["event"] == event)
                && self.connection.is_none_or(|id| entry["connection"] == id)
                && self.endpoint.as_ref().is_none_or(|endpoint| entry["endpoint"] == *endpoint);
            match is_meant.then(|| {
                self.pattern
                    .as_ref()
                    .is_none_or(|pattern| pattern.accepts(&entry["message"], &Captures::new()))
            }) {
                Some(true) => found.entries.push(entry),
                // One of the wanted type tells the most.
                Some(false) => {
                    let wanted = self.pattern.as_ref().and_then(|pattern| pattern.literal("type"));
                    let is_near = |entry: &Value| entry["message"].get("type") == wanted;
                    found.nearest =
                        found.nearest.filter(|known| is_near(known) && !is_near(&entry)).or(Some(entry));
                }
                None => {}
            }
        }
        Found {
            forgotten: found.forgotten + page.forgotten,
            last_id: page.last_id.max(found.last_id),
            cleared: page.cleared,
            ..found
        }
    }

    async fn gather(self: &Arc<Self>, journal: &Arc<Journal>, wanted: usize, wait: Duration) -> Found {
        let (deadline, mut found) =
            (Instant::now() + wait, Found { last_id: self.after, ..Found::default() });
        loop {
            let (grown, query, own) = (journal.grown.notified(), self.clone(), journal.clone());
            found = tokio::task::spawn_blocking(move || query.look(&own, found)).await.unwrap_or_default();
            if found.entries.len() >= wanted
                || Instant::now() >= deadline
                || timeout_at(deadline, grown).await.is_err()
            {
                return found;
            }
        }
    }

    pub async fn search(self, journal: &Arc<Journal>) -> Value {
        let query = Arc::new(self);
        let found = query.gather(journal, 1, query.within.unwrap_or_default()).await;
        found.to_json(query.count.unwrap_or(usize::MAX))
    }

    pub async fn expect(
        self,
        journal: &Arc<Journal>,
        redactor: &Redactor,
    ) -> std::result::Result<Value, Refusal> {
        let (wanted, wait, query) =
            (self.count.unwrap_or(1), self.within.unwrap_or(DEFAULT_WAIT), Arc::new(self));
        let found = query.gather(journal, wanted, wait).await;
        let mut answer = found.to_json(usize::MAX);
        if found.entries.len() >= wanted {
            return Ok(answer);
        }
        let mut error = format!("{} of {wanted} came within {wait:?}", found.entries.len());
        let nearest = found.nearest.as_ref().zip(query.pattern.as_ref());
        if let Some((entry, mismatch)) = nearest.and_then(|(entry, pattern)| {
            Some((entry, pattern.mismatch(&entry["message"], &Captures::new())?))
        }) {
            error += &match redactor.is_secret(&mismatch.path) {
                true => format!("; `{}` is secret, and the journal holds only `***` for it", mismatch.path),
                false => format!(
                    "; entry {} has {} for `{}`, not {}",
                    entry["id"], mismatch.actual, mismatch.path, mismatch.expected
                ),
            };
            answer["nearest"] = Value::clone(entry);
        }
        answer["error"] = redactor.text(&error).into();
        Err(Refusal { status: 417, body: answer })
    }
}

impl Found {
    fn to_json(&self, limit: usize) -> Value {
        let newest = &self.entries[self.entries.len().saturating_sub(limit)..];
        json!({"count": self.entries.len(), "forgotten": self.forgotten, "last": self.last_id, "cleared": self.cleared, "entries": newest})
    }
}
