//! Judges conversations that no scenario steers: a game played on a mock, a proxy's traffic, a capture.

mod results;
mod sessions;

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use netconform_protocols::{Dialect, Finding, Message, Redactor, Side, Watched};

use crate::Cause;
use crate::evidence::{Breach, Entry, Happened, Log, Transcript};
use sessions::Sessions;

/// How many entries of all connections are kept, for what led up to a fault.
const RECENT_ENTRIES: usize = 64;
/// Of a heavier message, only the first bytes are evidence.
const MAX_KEPT_WEIGHT: usize = 128 << 10;
const EXAMPLES_OF_A_FAULT: usize = 4;

/// Where and when something was seen.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub dialect: &'a Arc<Dialect>,
    pub connection: u64,
    pub at: Duration,
    /// In a capture, the number of the packet.
    pub packet: Option<usize>,
}

pub struct Watch {
    dialect: Arc<Dialect>,
    redactor: Redactor,
    /// What its cases' ids start with, where several are reported together.
    name: Option<String>,
    started: (SystemTime, Instant),
    judged: Vec<Judged>,
    log: Log,
    recent: VecDeque<Entry>,
    entries: usize,
    sessions: Option<Sessions>,
}

/// What is known of one side.
struct Judged {
    side: Side,
    watched: Watched,
    messages: usize,
    kinds: HashSet<String>,
    /// By requirement; the empty id is for what cites none.
    faults: BTreeMap<String, Faults>,
    /// What may have been broken only because the mock was interfered with.
    doubted: BTreeSet<String>,
}

#[derive(Default)]
struct Faults {
    count: usize,
    examples: Vec<Breach>,
    /// Of each example, its packet in a capture, and the connection.
    places: Vec<(usize, u64)>,
}

impl Watch {
    /// Judges the peer of a mock that plays `side`.
    pub fn beside_mock(dialect: &Arc<Dialect>, side: Side, name: Option<String>) -> Self {
        Self { name, ..Self::new(dialect, &[side.peer()], true) }
    }

    pub fn of_both(dialect: &Arc<Dialect>) -> Self {
        Self::new(dialect, &[Side::Client, Side::Server], false)
    }

    fn new(dialect: &Arc<Dialect>, sides: &[Side], is_beside_mock: bool) -> Self {
        let judge = |&side: &Side| Judged {
            side,
            watched: dialect.watched(side, is_beside_mock),
            messages: 0,
            kinds: HashSet::new(),
            faults: BTreeMap::new(),
            doubted: BTreeSet::new(),
        };
        let judged: Vec<_> = sides.iter().map(judge).collect();
        Self {
            dialect: dialect.clone(),
            redactor: dialect.redactor(),
            name: None,
            started: (SystemTime::now(), Instant::now()),
            sessions: judged.iter().any(|judged| judged.watched.invariant.is_some()).then(Sessions::default),
            judged,
            log: Log::default(),
            recent: VecDeque::new(),
            entries: 0,
        }
    }

    /// A message, or bytes that are none.
    pub fn message(&mut self, moment: Moment<'_>, from: Side, message: &Arc<Message>) {
        let kept = &match message.weight() > MAX_KEPT_WEIGHT {
            true => {
                Arc::new(Message::raw(message.bytes[..message.bytes.len().min(MAX_KEPT_WEIGHT)].to_vec()))
            }
            false => message.clone(),
        };
        self.enter(moment, Happened::Message(from, kept.clone()));
        self.sessions.iter_mut().for_each(|sessions| sessions.add(moment, from, message));
        let Some(judged) = self.judged.iter_mut().find(|judged| judged.side == from) else { return };
        judged.messages += 1;
        if let Some(kind) = message.kind().filter(|kind| !judged.kinds.contains(*kind)) {
            judged.kinds.insert(kind.to_owned());
        }
        for finding in &message.findings {
            let summary = match message.kind() {
                Some(kind) => format!("the {from}'s `{kind}` is not valid"),
                None if message.value.is_null() => format!("the {from} sent bytes that cannot be framed"),
                None => format!("a message from the {from} is not valid"),
            };
            self.blame(moment, from, finding, Breach::new(Cause::Message, summary).about(kept));
        }
    }

    /// A fault that no one message has.
    pub fn complaint(&mut self, moment: Moment<'_>, against: Side, finding: &Finding) {
        let summary = format!("the {} did not keep to the protocol", self.dialect.role(against));
        self.blame(moment, against, finding, Breach::new(Cause::Message, summary));
    }

    /// A complaint for which the side may not be to blame. Its requirement is then neither broken nor met.
    pub fn doubt(&mut self, against: Side, finding: &Finding) {
        let judged = self.judged.iter_mut().filter(|judged| judged.side == against);
        judged.for_each(|judged| _ = judged.doubted.insert(finding.requirement.clone()));
    }

    /// Some of what the side sent could not be judged, so nothing is known to be met.
    pub fn doubt_all(&mut self, side: Side) {
        let judged = self.judged.iter_mut().filter(|judged| judged.side == side);
        judged.for_each(|judged| judged.doubted.extend(judged.watched.exercised_by.keys().cloned()));
    }

    pub fn learn_passing(&mut self, secrets: &[String]) {
        self.redactor.learn_passing(secrets);
    }

    /// Something has come between the two sides of one connection, or of all, so that what spans several
    /// messages there is no sure sign of a fault.
    pub fn disturb(&mut self, connection: Option<u64>) {
        self.sessions.iter_mut().for_each(|sessions| match connection {
            Some(connection) => sessions.disturb(connection),
            None => sessions.disturb_all(),
        });
    }

    /// Whether it judges what a `beside_mock` with these arguments would.
    pub fn is_beside(&self, dialect: &Dialect, side: Side, name: &Option<String>) -> bool {
        let identity = |dialect: &Dialect| {
            [dialect.protocol.name.clone(), dialect.profile.clone(), dialect.server.clone()]
        };
        identity(&self.dialect) == identity(dialect)
            && self.judged[0].side == side.peer()
            && self.name == *name
    }

    pub fn opened(&mut self, moment: Moment<'_>) {
        self.enter(moment, Happened::Note("connected".to_owned()));
    }

    pub fn closed(&mut self, moment: Moment<'_>, how: String) {
        self.sessions.iter_mut().for_each(|sessions| sessions.close(moment.connection));
        self.enter(moment, Happened::Note(how));
    }

    /// The settings have changed, and with them perhaps the secrets.
    pub fn retune(&mut self, dialect: &Arc<Dialect>) {
        self.redactor.absorb(dialect.redactor());
    }

    fn enter(&mut self, moment: Moment<'_>, what: Happened) {
        let is_chatter = moment.dialect.is_udp()
            && matches!(&what, Happened::Message(from, message) if moment.dialect.is_unsolicited(*from, message));
        let actor = format!("#{}", moment.connection);
        let entry = Entry {
            number: self.entries,
            at: moment.at,
            actor,
            dialect: Some(moment.dialect.clone()),
            what,
            is_chatter,
        };
        self.entries += 1;
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_ENTRIES - 1));
        self.log.push(self.recent.push_back_mut(entry).clone());
    }

    fn blame(&mut self, moment: Moment<'_>, side: Side, finding: &Finding, breach: Breach) {
        let Some(judged) = self.judged.iter_mut().find(|judged| judged.side == side) else { return };
        let actor = format!("#{}", moment.connection);
        let transcript = || {
            let mut transcript = Transcript::default();
            self.recent
                .iter()
                .filter(|entry| entry.actor == actor)
                .for_each(|entry| transcript.push(entry.clone()));
            transcript
        };
        let place = (moment.packet.unwrap_or(1), moment.connection);
        judged.record(&self.dialect, finding, place, || Breach { transcript: transcript(), ..breach });
    }
}

impl Judged {
    fn record(
        &mut self,
        dialect: &Dialect,
        finding: &Finding,
        place: (usize, u64),
        breach: impl FnOnce() -> Breach,
    ) {
        let id = dialect.requirement(&finding.requirement).map(|cited| cited.id.clone());
        let faults = self.faults.entry(id.unwrap_or_default()).or_default();
        faults.count += 1;
        let is_new = |known: &Breach| known.field.as_deref().unwrap_or_default() != finding.path;
        if faults.examples.len() < EXAMPLES_OF_A_FAULT && faults.examples.iter().all(is_new) {
            faults.examples.push(breach().citing(finding, dialect));
            faults.places.push(place);
        }
    }
}
