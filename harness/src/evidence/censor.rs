//! The one way from what a case saw to what may be shown: without secrets, and without a live server's players.

use std::collections::HashMap;
use std::sync::Arc;

use netconform_protocols::{Anonymous, FieldMap, Message, Redactor, Side};
use netconform_syntax::{Location, Span};

use super::Breach;
use super::transcript::{Entry, Happened, Log};
use crate::outcome::milliseconds;
use crate::{Cause, Excerpt, Mark, Violation};

/// How far into a message, and back from its end, a secret is looked for.
const SCANNED_BYTES: usize = 4096;
/// The longest text that is taken for a player's name, and hidden wherever else it turns up.
const NAME_BYTES: std::ops::RangeInclusive<usize> = 4..=64;
const MAX_NAMES: usize = 256;
const PERSONAL: &str = "(not shown, since it may name players; add --show-players)";

/// How much of a message is shown.
#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    decoded_bytes: usize,
}

const IN_A_VIOLATION: Extent = Extent { bytes: 256, decoded_bytes: 400 };
const IN_A_CONVERSATION: Extent = Extent { bytes: 512, decoded_bytes: 2000 };

pub(crate) struct Censor<'a> {
    redactor: Redactor,
    /// The side whose players are not to be named.
    live: Option<Side>,
    breaches: &'a [Breach],
    entries: Vec<&'a Entry>,
}

fn head(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SCANNED_BYTES)]
}

impl<'a> Censor<'a> {
    /// Learns the secrets of the whole case.
    pub fn new(redactor: &Redactor, live: Option<Side>, breaches: &'a [Breach], log: &'a Log) -> Self {
        let entries = log.entries(breaches.iter().map(|breach| &breach.transcript));
        let (mut censor, mut names) =
            (Self { redactor: redactor.clone(), live, breaches, entries }, Vec::new());
        let messages = censor.entries.iter().filter_map(|entry| Some(entry.message()?.1));
        for message in messages.chain(breaches.iter().filter_map(|breach| breach.message.as_ref())) {
            censor.redactor.learn(head(&message.bytes));
            censor.redactor.learn_fields(&message.value);
        }
        names.extend(
            censor.entries.iter().filter_map(|entry| censor.anonymous(entry)).flat_map(|found| found.names),
        );
        for name in names.iter().filter(|name| NAME_BYTES.contains(&name.len())).take(MAX_NAMES) {
            censor.redactor.add_whole(name.as_bytes());
        }
        censor
    }

    fn anonymous(&self, entry: &Entry) -> Option<Anonymous> {
        let (_, message) = entry.message().filter(|(from, _)| Some(*from) == self.live)?;
        entry.dialect.as_ref()?.anonymous(message)
    }

    /// For each entry, which of its first bytes are secret. A secret may be split across writes, so each side's
    /// bytes are searched as the one stream that they are.
    fn secret_bytes(&self, entries: &[&Entry]) -> Vec<Vec<bool>> {
        let mut streams: HashMap<_, Vec<u8>> = HashMap::new();
        let place = |entry: &&'_ Entry| {
            let (from, message) = entry.message()?;
            let (key, own) = ((entry.actor.clone(), from), head(&message.bytes));
            let (stream, rest) = (streams.entry(key.clone()).or_default(), &message.bytes[own.len()..]);
            let range = stream.len()..stream.len() + own.len();
            stream.extend(own.iter().chain(&rest[rest.len().saturating_sub(SCANNED_BYTES)..]));
            Some((key, range))
        };
        let places: Vec<_> = entries.iter().map(place).collect();
        let masks: HashMap<_, _> =
            streams.iter().map(|(key, stream)| (key, self.redactor.mask(stream))).collect();
        places
            .into_iter()
            .map(|place| place.map(|(key, range)| masks[&key][range].to_vec()).unwrap_or_default())
            .collect()
    }

    fn excerpt(&self, entry: &Entry, hidden: Vec<bool>, extent: Extent, marks: Vec<Mark>) -> Excerpt {
        let endpoint = entry.dialect.as_ref().map(|dialect| dialect.endpoint.clone());
        let bare = Excerpt {
            at_ms: milliseconds(entry.at),
            actor: entry.actor.clone(),
            endpoint,
            ..Excerpt::default()
        };
        let (from, message) = match &entry.what {
            Happened::Note(note) => return Excerpt { note: Some(note.clone()), ..bare },
            Happened::Message(from, message) => (*from, message),
        };
        let (own, anonymous) = (head(&message.bytes), self.anonymous(entry));
        let is_misread = self.redactor.is_tainted(message, &hidden);
        let value = anonymous.as_ref().map_or(&message.value, |anonymous| &anonymous.value);
        let is_safe = !is_misread && hidden == self.redactor.mask(own);
        let decoded = is_safe.then(|| self.redactor.value(value, &mut { extent.decoded_bytes }));
        let clear_bytes = anonymous.map_or(usize::MAX, |anonymous| anonymous.clear_bytes);
        let shown = marks.iter().map(|mark| mark.end + 16).fold(extent.bytes, usize::max).min(own.len());
        Excerpt {
            from: Some(from),
            decoded: decoded.into(),
            hex: self.redactor.dump(&own[..shown.min(clear_bytes)], &hidden)
                + &"**".repeat(shown.saturating_sub(clear_bytes)),
            length: message.bytes.len(),
            marks,
            ..bare
        }
    }

    /// The fields of this entry's message that a violation is about.
    fn marks(&self, entry: &Entry) -> Vec<Mark> {
        let (Some((from, message)), Some(dialect)) = (entry.message(), &entry.dialect) else {
            return Vec::new();
        };
        let mut map = None;
        let mark = |breach: &Breach| {
            let located = breach.field.as_ref().and_then(|field| {
                map.get_or_insert_with(|| FieldMap::new(dialect, from, &message.bytes)).range(field)
            });
            let bytes = located.or(breach.offset.map(|offset| offset..offset + 1)).unwrap_or_default();
            Mark { field: self.field(breach), start: bytes.start, end: bytes.end }
        };
        let is_about =
            |breach: &&Breach| breach.message.as_ref().is_some_and(|own| Arc::ptr_eq(own, message));
        self.breaches.iter().filter(is_about).map(mark).collect()
    }

    pub fn conversation(&self) -> Vec<Excerpt> {
        let (mut excerpts, mut next) = (Vec::new(), 0);
        for (entry, hidden) in self.entries.iter().zip(self.secret_bytes(&self.entries)) {
            if let missed @ 1.. = entry.number - next {
                let note = Some(format!("{missed} left out"));
                excerpts.push(Excerpt { at_ms: milliseconds(entry.at), note, ..Excerpt::default() });
            }
            excerpts.push(self.excerpt(entry, hidden, IN_A_CONVERSATION, self.marks(entry)));
            next = entry.number + 1;
        }
        excerpts
    }

    fn field(&self, breach: &Breach) -> Option<String> {
        let field = breach.field.as_ref()?;
        Some(if self.redactor.is_secret(field) { field.clone() } else { self.redactor.text(field) })
    }

    /// Whether what a breach quotes of `message` may name a player.
    fn quotes_players(&self, breach: &Breach, message: &Message) -> bool {
        let dialect = breach
            .transcript
            .0
            .iter()
            .find_map(|entry| entry.dialect.as_ref())
            .filter(|_| self.live.is_some());
        dialect.and_then(|dialect| dialect.anonymous(message)).is_some_and(|anonymous| match &breach.field {
            Some(field) => anonymous.hides(field),
            None => breach.cause != Cause::Message,
        })
    }

    /// `fallback` is the place of a breach that has none.
    pub fn violation(&self, breach: &Breach, fallback: &Span) -> Violation {
        self.violation_at(breach, breach.span.as_ref().unwrap_or(fallback).location())
    }

    pub fn violation_at(&self, breach: &Breach, mut location: Location) -> Violation {
        let (redactor, entries) = (&self.redactor, breach.transcript.0.iter().collect::<Vec<_>>());
        let hidden = self.secret_bytes(&entries);
        let requirements = breach.checks.as_deref().unwrap_or_default().to_vec();
        let path = breach.field.as_deref().unwrap_or_default();
        let value = |text: &String| redactor.detail(path, text);
        let is_personal = breach.message.as_ref().is_some_and(|message| self.quotes_players(breach, message));
        location.text = redactor.text(&location.text);
        Violation {
            cause: breach.cause,
            level: breach.level(),
            requirements,
            summary: redactor.text(&breach.summary),
            field: self.field(breach),
            expected: match is_personal && breach.expects_quote {
                true => Some(PERSONAL.to_owned()),
                false => breach.expected.as_ref().map(value),
            },
            actual: match is_personal {
                // A wrong length has shifted the framing, and a header field is really part of a secret.
                _ if hidden.last().is_some_and(|last| {
                    redactor.may_quote(
                        last,
                        path,
                        breach.offset,
                        breach.actual.as_deref().unwrap_or_default(),
                    )
                }) =>
                {
                    Some(Redactor::WITHHELD.to_owned())
                }
                true => Some(PERSONAL.to_owned()),
                false => breach.actual.as_ref().map(value),
            },
            location,
            messages: entries
                .iter()
                .zip(hidden)
                .map(|(entry, hidden)| self.excerpt(entry, hidden, IN_A_VIOLATION, Vec::new()))
                .collect(),
            output: breach.output.iter().map(|line| redactor.text(line)).collect(),
        }
    }
}
