//! Searching a journal, and waiting for what is not in it yet.

use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Captures, Dialect, Names, Pattern, Redactor};
use netconform_syntax::{Node, Result};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout_at};

use super::Refusal;
use crate::journal::{EVENTS, Entry, Journal, Page};

const DEFAULT_WAIT: Duration = Duration::from_secs(5);
const MAX_WAIT: Duration = Duration::from_secs(600);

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
    page: Page,
    /// The last entry that fits all but the pattern, and whether it has the wanted type.
    nearest: Option<(bool, Arc<Entry>)>,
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

    fn look(&self, page: Page, earlier: Found) -> Found {
        let (mut found, entries) =
            (Found { page: Page { entries: earlier.page.entries, ..page }, ..earlier }, page.entries);
        found.page.forgotten += earlier.page.forgotten;
        let is_meant = |entry: &Arc<Entry>| {
            self.event.is_none_or(|event| entry.event == event)
                && self.connection.is_none_or(|id| entry.connection == id)
                && self.endpoint.as_ref().is_none_or(|endpoint| entry.dialect.endpoint == *endpoint)
        };
        for entry in entries.into_iter().filter(is_meant) {
            match self.pattern.as_ref().map(|pattern| (pattern, entry.message())) {
                Some((_, None)) => found.page.forgotten += 1,
                Some((pattern, Some(message))) if !pattern.accepts(&message.value, &Captures::new()) => {
                    let is_near = message.value.get("type") == pattern.literal("type");
                    found.nearest = found
                        .nearest
                        .filter(|(was_near, _)| *was_near && !is_near)
                        .or(Some((is_near, entry)));
                }
                _ => found.page.entries.push(entry),
            }
        }
        found
    }

    /// A wait ends if the journal is cleared, since what follows is another test's.
    async fn gather(self: &Arc<Self>, journal: &Journal, wanted: usize, wait: Duration) -> Found {
        let (deadline, mut found, mut after, mut clearings) =
            (Instant::now() + wait, Found::default(), self.after, None);
        loop {
            let (changed, query, page) = (journal.changed.notified(), self.clone(), journal.after(after));
            if *clearings.get_or_insert(page.clearings) != page.clearings {
                return found;
            }
            after = after.max(page.last_id);
            found = spawn_blocking(move || query.look(page, found)).await.unwrap_or_default();
            if found.page.entries.len() >= wanted
                || Instant::now() >= deadline
                || timeout_at(deadline, changed).await.is_err()
            {
                return found;
            }
        }
    }

    pub async fn search(self, journal: &Arc<Journal>) -> Value {
        let query = Arc::new(self);
        let found = query.gather(journal, 1, query.within.unwrap_or_default()).await;
        show(found.page, query.count.unwrap_or(usize::MAX), journal).await
    }

    pub async fn expect(
        self,
        journal: &Arc<Journal>,
        redactor: &Redactor,
    ) -> std::result::Result<Value, Refusal> {
        let (wanted, wait, query) =
            (self.count.unwrap_or(1), self.within.unwrap_or(DEFAULT_WAIT), Arc::new(self));
        let Found { page, nearest } = query.gather(journal, wanted, wait).await;
        let (count, mut answer) = (page.entries.len(), show(page, usize::MAX, journal).await);
        if count >= wanted {
            return Ok(answer);
        }
        let mut error = format!("{count} of {wanted} came within {wait:?}");
        if let Some(((_, entry), pattern)) = nearest.zip(query.pattern.as_ref()) {
            answer["nearest"] = entry.to_json(&mut journal.screen());
            let mismatch = |message: &Value| pattern.mismatch(message, &Captures::new());
            let (real, shown) = (
                entry.message().and_then(|message| mismatch(&message.value)),
                mismatch(&answer["nearest"]["message"]),
            );
            error.extend(real.map(|real| {
                match shown.filter(|shown| (&shown.path, &shown.actual) == (&real.path, &real.actual)) {
                    Some(_) => format!(
                        "; entry {} has {} for `{}`, not {}",
                        entry.id, real.actual, real.path, real.expected
                    ),
                    None => format!("; entry {} differs in `{}`, which holds a secret", entry.id, real.path),
                }
            }));
        }
        answer["error"] = redactor.text(&error).into();
        Err(Refusal { status: 417, body: answer })
    }
}

/// With the newest `limit` entries. It is done on another thread, so as to hold up no mock.
async fn show(page: Page, limit: usize, journal: &Arc<Journal>) -> Value {
    let journal = journal.clone();
    let show = move || {
        let newest = page.entries[page.entries.len().saturating_sub(limit)..].iter();
        let mut shown = json!({"count": page.entries.len(), "forgotten": page.forgotten, "last": page.last_id, "cleared": page.cleared});
        shown["entries"] = newest.map(|entry| entry.to_json(&mut journal.screen())).collect();
        shown
    };
    spawn_blocking(show).await.unwrap_or_default()
}
