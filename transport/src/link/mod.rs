//! One connection as messages, with its rules applied. The harness and every mock talk through this.

mod allowance;
mod armed;
mod delayed;
mod effects;
mod firing;
mod pump;
mod relay;
mod writing;

use std::collections::VecDeque;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Captures, Dialect, Finding, Message, Pattern, Side, Start, Wire};
use netconform_syntax::Error;
use tokio::time::Sleep;
use tokio_util::either::Either;

use crate::net::Carrier;
use crate::outbox::Outbox;
use crate::rules::Happening;
use crate::{Connection, Finish, Rule, RuleSet, TimeScale};
pub(crate) use allowance::Allowance;
use armed::ArmedRules;
use delayed::Delayed;
pub use relay::Relayed;

#[derive(Clone, Debug)]
pub enum Event {
    /// Of a mock that reports only bytes, it may be undecoded.
    Sent(Arc<Message>),
    /// A rule lost all of a message that was to be sent.
    Lost(Arc<Message>),
    /// `passed_on` is the message as the rules left it, if they left it.
    Received { message: Arc<Message>, passed_on: Vec<Arc<Message>> },
    /// Bytes that cannot be framed, with the reason as their finding.
    Junk { bytes: Arc<Message>, passed_on: bool },
    /// A message has stayed unfinished for longer than a mock lets pass.
    Stalled(Finding),
    /// No more will be read.
    Closed(Ending),
    /// A rule asks for something that only the link's owner can do.
    Halt(Finish),
    /// A rule could not be carried out.
    Fault(Error),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    PeerClosed,
    PeerReset,
    /// A datagram found nothing listening.
    Refused,
    /// The UDP port has closed, or has too many newer peers.
    Forgotten,
    Overflow,
    WeClosed,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PeerClosed => "closed by the peer",
            Self::PeerReset => "reset by the peer",
            Self::Refused => "nothing listens on that port",
            Self::Forgotten => "no longer served",
            Self::Overflow => "reset, since too much was waiting",
            Self::WeClosed => "closed by netconform",
        })
    }
}

pub struct Link {
    /// `None` once we have closed it.
    connection: Option<Connection>,
    wire: Wire,
    outbox: Outbox,
    delayed: Delayed,
    /// Limits what a mock sends to a UDP peer whose address may be forged.
    pub(crate) allowance: Option<Allowance>,
    rules: ArmedRules,
    events: VecDeque<Event>,
    /// How the peer ended the stream, once it has.
    ending: Option<Ending>,
    ending_handled: bool,
    write_failed: bool,
    /// Of a rule that passed its message on: it follows the answer to that.
    deferred: Option<Finish>,
    stalled: bool,
    is_mock: bool,
    /// Whether `Event::Sent` is wanted for a mock's own messages.
    reports_sent: bool,
    /// Whether it is wanted at least with their bytes.
    reports_bytes: bool,
    /// Runs while a mock has the start of a message.
    impatience: Option<Pin<Box<Sleep>>>,
    /// How many messages the last read has completed, until its end is reached.
    messages_in_read: Option<usize>,
    /// The last read took all the room that it had.
    filled_buffer: bool,
}

impl Link {
    /// We play `side`. `ordinal` counts the owner's connections from 1.
    pub fn new(
        mut connection: Connection,
        dialect: &Arc<Dialect>,
        side: Side,
        ordinal: u64,
        scale: TimeScale,
    ) -> Self {
        let mut wire = Wire::new(dialect, side.peer(), Start::Beginning);
        wire.set_origin(&connection.origin);
        wire.buffer_mut().extend(connection.received.drain(..));
        Self {
            connection: Some(connection),
            wire,
            outbox: Outbox::new(scale),
            delayed: Delayed::new(scale),
            allowance: None,
            rules: ArmedRules::new(ordinal, &dialect.endpoint, scale),
            events: VecDeque::new(),
            ending: None,
            ending_handled: false,
            write_failed: false,
            deferred: None,
            stalled: false,
            is_mock: false,
            reports_sent: true,
            reports_bytes: true,
            impatience: None,
            messages_in_read: None,
            filled_buffer: false,
        }
    }

    /// A mock stops reading while its peer does. The harness must not as well, or both could wait for ever.
    pub fn serve_mock(&mut self, reports_sent: bool, reports_bytes: bool) {
        (self.is_mock, self.reports_sent, self.reports_bytes) = (true, reports_sent, reports_bytes);
    }

    /// Whether it can take no further request.
    pub fn is_spent(&self) -> bool {
        self.wire.is_spent() || self.ending.is_some() || self.connection.is_none()
    }

    /// What is wrong if the unread bytes are all that comes.
    pub fn unfinished(&self) -> Finding {
        self.wire.unfinished()
    }

    /// What is wrong if no further part of a split message comes.
    pub fn missing_parts(&self) -> Option<Finding> {
        self.wire.missing_parts()
    }

    /// Puts `rules` in force, after those that already are. For them the connection opens now.
    pub fn add_rules(&mut self, rules: &[Arc<Rule>], captures: &Captures) {
        self.add_rule_set(Arc::new(RuleSet::new(rules.to_vec(), 0)), captures);
    }

    pub(crate) fn add_rule_set(&mut self, rules: Arc<RuleSet>, captures: &Captures) {
        let firings = if rules.rules.is_empty() { Vec::new() } else { self.rules.add(rules, captures) };
        self.start_rules(firings);
    }

    pub(crate) fn replace_rules(&mut self, rules: Arc<RuleSet>) {
        let firings = self.rules.replace(rules);
        self.start_rules(firings);
    }

    fn start_rules(&mut self, firings: Vec<firing::Firing>) {
        firings.into_iter().for_each(|firing| self.carry_out(firing, None));
        self.anticipate(Vec::new());
    }

    /// Whether a rule has fired since the last call.
    pub fn take_has_fired(&mut self) -> bool {
        std::mem::take(&mut self.rules.has_fired)
    }

    /// Says what is awaited, for a protocol that has no framing of its own.
    pub fn anticipate(&mut self, awaited: Vec<Pattern>) {
        self.wire.anticipate(self.rules.awaited().chain(awaited));
    }

    pub fn is_framed(&self) -> bool {
        self.wire.is_framed()
    }

    pub fn unread(&self) -> &[u8] {
        self.wire.unread()
    }

    pub fn take_rest(&mut self) -> Option<Message> {
        self.wire.take_rest()
    }

    pub fn is_flushed(&self) -> bool {
        self.events.is_empty()
            && ((self.outbox.is_empty() && self.delayed.is_empty())
                || self.stalled
                || self.connection.is_none())
    }

    /// How long the pauses between the waiting writes will take.
    pub fn planned_pauses(&self) -> Duration {
        self.outbox.planned_pauses() + self.delayed.longest_wait()
    }

    pub(crate) fn is_stalled(&self) -> bool {
        self.stalled
    }

    pub fn write_failed(&self) -> bool {
        self.write_failed
    }

    pub fn is_open(&self) -> bool {
        self.connection.is_some()
    }

    /// Gives the stream back with `received` to be read again, followed by what is still unread.
    pub fn rewind(mut self, mut received: Vec<u8>) -> Option<Connection> {
        received.extend_from_slice(self.wire.unread());
        self.connection.take().map(|connection| Connection { received, ..connection })
    }

    pub fn finish(&mut self, finish: Finish) {
        if finish != Finish::Close || self.happen(Happening::Closing) {
            self.outbox.finish(finish);
        }
    }

    /// Resets at once, whatever is unwritten.
    pub fn abort(&mut self) {
        if let Some(Connection { carrier: Carrier::Stream(Either::Left(socket)), .. }) =
            self.connection.take()
        {
            // If this fails, the peer sees an ordinary close.
            let _ = socket.set_zero_linger();
        }
    }
}
