//! One connection as messages, with its rules applied. The harness and every mock talk through this.

mod armed;

use std::collections::VecDeque;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use netconform_protocols::{
    Captures, Dialect, EncodeError, Finding, Message, Outgoing, Pattern, Side, Start, Wire,
};
use netconform_syntax::Error;
use serde_json::Value;
use tokio::time::Sleep;
use tokio_util::either::Either;

use crate::outbox::Outbox;
use crate::rules::{Happening, Trigger};
use crate::{Connection, Finish, Rule, Split, TimeScale};
use armed::{ArmedRules, Firing};

const READ_CHUNK: usize = 16 << 10;
/// Past this much unwritten, a mock stops reading from the peer that causes it.
const THROTTLE_BYTES: usize = 256 << 10;
/// Past this much unwritten or unread, the connection is reset.
const MAX_BUFFERED_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub enum Event {
    Sent(Arc<Message>),
    /// `passed_on` is the message as the rules left it, if they left it.
    Received {
        message: Arc<Message>,
        passed_on: Vec<Arc<Message>>,
    },
    /// Bytes that cannot be framed, with the reason as their finding.
    Junk {
        bytes: Arc<Message>,
        passed_on: bool,
    },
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
    Overflow,
    WeClosed,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PeerClosed => "closed by the peer",
            Self::PeerReset => "reset by the peer",
            Self::Overflow => "reset with over 64 MiB waiting",
            Self::WeClosed => "closed by netconform",
        })
    }
}

pub struct Link {
    /// `None` once we have closed it.
    connection: Option<Connection>,
    wire: Wire,
    outbox: Outbox,
    rules: ArmedRules,
    events: VecDeque<Event>,
    /// How the peer ended the stream, once it has.
    ending: Option<Ending>,
    ending_handled: bool,
    write_failed: bool,
    stalled: bool,
    is_mock: bool,
    /// Whether `Event::Sent` is wanted for a mock's own messages.
    reports_sent: bool,
    /// Runs while a mock has the start of a message.
    impatience: Option<Pin<Box<Sleep>>>,
    /// How many messages the last read has completed, until its end is reached.
    messages_in_read: Option<usize>,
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
            rules: ArmedRules::new(ordinal, scale),
            events: VecDeque::new(),
            ending: None,
            ending_handled: false,
            write_failed: false,
            stalled: false,
            is_mock: false,
            reports_sent: true,
            impatience: None,
            messages_in_read: None,
        }
    }

    /// A mock stops reading while its peer does. The harness must not as well, or both could wait for ever.
    pub(crate) fn serve_mock(&mut self, reports_sent: bool) {
        (self.is_mock, self.reports_sent) = (true, reports_sent);
    }

    /// Whether it can take no further request.
    pub fn is_spent(&self) -> bool {
        self.wire.is_spent() || self.ending.is_some() || self.connection.is_none()
    }

    /// What is wrong if the unread bytes are all that comes.
    pub fn unfinished(&self) -> Finding {
        self.wire.unfinished()
    }

    /// Puts `rules` in force, after those that already are. For them the connection opens now.
    pub fn add_rules(&mut self, rules: &[Arc<Rule>], captures: &Captures) {
        for firing in self.rules.add(rules, &self.wire.dialect().endpoint, captures) {
            self.carry_out(firing, None);
        }
        self.anticipate(Vec::new());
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
        self.events.is_empty() && (self.outbox.is_empty() || self.stalled || self.connection.is_none())
    }

    /// How long the pauses between the waiting writes will take.
    pub fn planned_pauses(&self) -> Duration {
        self.outbox.planned_pauses()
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

    /// Sends a mock's message.
    pub(crate) fn send(&mut self, message: &Value) -> Result<(), EncodeError> {
        match (self.intercept(message)?, self.reports_sent) {
            (true, _) => {}
            (false, true) => self.wire.encode(message).map(|message| self.write(vec![message], None))?,
            (false, false) => self.outbox.write(&self.wire.bytes(message)?, None),
        }
        self.close_if_spent();
        Ok(())
    }

    fn close_if_spent(&mut self) {
        if self.is_mock && self.wire.is_spent() && self.wire.writes_as() == Side::Server {
            self.outbox.finish(Finish::Close);
        }
    }

    /// Sends messages from a file in one write, or cut by `split`. `complete` adds what the sender knows.
    pub fn send_written(
        &mut self,
        messages: &[Outgoing],
        captures: &Captures,
        split: Option<&Split>,
        complete: impl Fn(&mut Value),
    ) -> Result<(), Error> {
        let mut encoded = Vec::new();
        for outgoing in messages {
            let mut value = outgoing.fill(captures);
            complete(&mut value);
            if self.rules.watch_sending() {
                // Keeps the order, should a rule write this one.
                self.write(std::mem::take(&mut encoded), split);
            }
            if !self.intercept(&value).map_err(|error| unsendable(outgoing, &error))? {
                encoded.push(self.encode_written(outgoing, &value)?);
            }
        }
        self.write(encoded, split);
        Ok(())
    }

    pub fn finish(&mut self, finish: Finish) {
        if finish != Finish::Close || self.happen(Happening::Closing) {
            self.outbox.finish(finish);
        }
    }

    /// Resets at once, whatever is unwritten.
    pub fn abort(&mut self) {
        if let Some(Connection { stream: Either::Left(socket), .. }) = self.connection.take() {
            // If this fails, the peer sees an ordinary close.
            let _ = socket.set_zero_linger();
        }
    }

    /// Writes, runs timers and reads until something happens. Without `decode`, what is read stays unread.
    pub fn poll_event(&mut self, cx: &mut Context<'_>, decode: bool) -> Poll<Event> {
        loop {
            if let Some(event) = self.events.pop_front() {
                return Poll::Ready(event);
            }
            if self.stalled || self.connection.is_none() {
                return Poll::Pending;
            }
            if self.outbox.backlog().max(self.wire.unread().len()) > MAX_BUFFERED_BYTES {
                self.abort();
                return Poll::Ready(Event::Closed(Ending::Overflow));
            }
            // Decoding before writing lets the replies to one read share a write.
            let progressed = (decode && !self.is_choked() && self.decode_one())
                || self.poll_write(cx)
                || self.poll_repeats(cx)
                || (!self.is_choked() && self.poll_read(cx))
                || (decode && !self.is_choked() && self.handle_ending())
                || self.poll_impatience(cx);
            if !progressed {
                return Poll::Pending;
            }
        }
    }

    fn is_choked(&self) -> bool {
        self.is_mock && self.outbox.backlog() > THROTTLE_BYTES
    }

    fn poll_write(&mut self, cx: &mut Context<'_>) -> bool {
        let was_choked = self.is_choked();
        let Some(connection) = self.connection.as_mut().filter(|_| !self.outbox.is_empty()) else {
            return false;
        };
        match self.outbox.poll_write(cx, &mut connection.stream) {
            Poll::Pending => return was_choked && !self.is_choked(),
            Poll::Ready(Ok(None | Some(Finish::HalfClose))) => {}
            Poll::Ready(Ok(Some(Finish::Stall))) => self.stalled = true,
            Poll::Ready(Ok(Some(halt @ (Finish::Hang | Finish::Crash)))) => {
                self.events.push_back(Event::Halt(halt))
            }
            Poll::Ready(Ok(Some(finish @ (Finish::Close | Finish::Reset)))) => {
                if finish == Finish::Reset {
                    self.abort();
                }
                self.connection = None;
                self.events.push_back(Event::Closed(Ending::WeClosed));
            }
            Poll::Ready(Err(_)) => {
                self.outbox.discard_bytes();
                self.write_failed = true;
                // Until the end of the stream is handled, reading will tell.
                if self.ending_handled {
                    self.connection = None;
                    self.events.push_back(Event::Closed(Ending::PeerReset));
                }
            }
        }
        true
    }

    fn poll_repeats(&mut self, cx: &mut Context<'_>) -> bool {
        let Some(firing) = self.rules.poll_due(cx) else { return false };
        self.reply(&firing);
        true
    }

    fn poll_impatience(&mut self, cx: &mut Context<'_>) -> bool {
        if self.is_choked()
            || self.impatience.as_mut().is_none_or(|timer| timer.as_mut().poll(cx).is_pending())
        {
            return false;
        }
        self.impatience = None;
        match self.wire.last_message() {
            Some(message) => self.receive(message),
            None => self.events.push_back(Event::Stalled(self.wire.unfinished())),
        }
        true
    }

    fn poll_read(&mut self, cx: &mut Context<'_>) -> bool {
        let Some(connection) = self.connection.as_mut().filter(|_| self.ending.is_none()) else {
            return false;
        };
        let buffer = self.wire.buffer_mut();
        if buffer.capacity() - buffer.len() < READ_CHUNK / 4 {
            buffer.reserve(READ_CHUNK);
        }
        match tokio_util::io::poll_read_buf(Pin::new(&mut connection.stream), cx, buffer) {
            Poll::Pending => return false,
            Poll::Ready(Ok(0)) => self.ending = Some(Ending::PeerClosed),
            Poll::Ready(Ok(_)) => self.messages_in_read = Some(0),
            Poll::Ready(Err(_)) => self.ending = Some(Ending::PeerReset),
        }
        true
    }

    fn decode_one(&mut self) -> bool {
        match self.wire.next_message() {
            Ok(Some(message)) => {
                self.impatience = None;
                self.messages_in_read = self.messages_in_read.map(|count| count + 1);
                if self.messages_in_read <= Some(1) || self.happen(Happening::Joined) {
                    self.receive(message);
                }
            }
            Ok(None) if self.messages_in_read.take().is_some() && !self.wire.unread().is_empty() => {
                self.happen(Happening::Fragment);
                if self.is_mock && self.impatience.is_none() {
                    self.impatience =
                        self.wire.patience().map(|patience| Box::pin(tokio::time::sleep(patience)));
                }
            }
            Ok(None) => return false,
            Err(bytes) => {
                self.impatience = None;
                let passed_on = self.happen(Happening::Junk);
                self.events.push_back(Event::Junk { bytes: Arc::new(bytes), passed_on });
            }
        }
        true
    }

    fn handle_ending(&mut self) -> bool {
        let Some(ending) = self.ending.filter(|_| !self.ending_handled) else { return false };
        if let Some(rest) = self.wire.last_message() {
            self.receive(rest);
            return true;
        }
        self.ending_handled = true;
        if self.happen(Happening::End) {
            self.events.push_back(Event::Closed(ending));
        }
        true
    }

    fn receive(&mut self, message: Message) {
        let message = Arc::new(message);
        let firing = self.rules.fire(|trigger, captures| {
            matches!(trigger, Trigger::Received(pattern) if pattern.matches(&message.value, captures))
        });
        let passed_on = match &firing {
            None => vec![message.clone()],
            Some(firing) => vec![firing.patched(&message); firing.copies()],
        };
        self.events.push_back(Event::Received { message, passed_on });
        firing.into_iter().for_each(|firing| self.carry_out(firing, None));
    }

    /// Hands an outgoing message to the first rule that wants it, and says whether one did.
    fn intercept(&mut self, message: &Value) -> Result<bool, EncodeError> {
        if !self.rules.watch_sending() {
            return Ok(false);
        }
        let preview = self.wire.preview(message)?;
        let firing = self.rules.fire(|trigger, captures| {
            matches!(trigger, Trigger::Sending(pattern) if pattern.matches(&preview.value, captures))
        });
        Ok(firing.map(|firing| self.carry_out(firing, Some(message))).is_some())
    }

    /// Runs the rule for an event, and says whether the event goes ahead.
    fn happen(&mut self, happening: Happening) -> bool {
        let firing =
            self.rules.fire(|trigger, _| matches!(trigger, Trigger::Event(event) if *event == happening));
        let goes_ahead = firing.as_ref().is_none_or(|firing| !firing.rule.consumes);
        firing.into_iter().for_each(|firing| self.carry_out(firing, None));
        goes_ahead
    }

    fn carry_out(&mut self, firing: Firing, outgoing: Option<&Value>) {
        let rule = firing.rule.clone();
        rule.delay.into_iter().for_each(|delay| self.outbox.pause(delay));
        if let Some(message) = outgoing.filter(|_| firing.copies() > 0) {
            match self.wire.encode(&firing.patched_value(message)) {
                Ok(message) => self.write(vec![message; firing.copies()], rule.split.as_ref()),
                Err(error) => self
                    .events
                    .push_back(Event::Fault(Error::new(format!("a rule's `patch` fails: {error}")))),
            }
        }
        match rule.every {
            Some(period) => self.rules.repeat(firing, period),
            None => self.reply(&firing),
        }
        rule.then.into_iter().for_each(|finish| self.outbox.finish(finish));
    }

    fn reply(&mut self, Firing { rule, captures }: &Firing) {
        match rule.reply.iter().map(|reply| self.encode_written(reply, &reply.fill(captures))).collect() {
            Ok(messages) => self.write(messages, rule.split.as_ref()),
            Err(error) => self.events.push_back(Event::Fault(error)),
        }
        if !rule.reply.is_empty() {
            self.close_if_spent();
        }
    }

    fn encode_written(&mut self, outgoing: &Outgoing, value: &Value) -> Result<Message, Error> {
        let message = self.wire.encode(value).map_err(|error| unsendable(outgoing, &error))?;
        match message.findings.first() {
            Some(finding) if !outgoing.invalid => Err(unsendable(outgoing, finding)),
            _ => Ok(message),
        }
    }

    fn write(&mut self, messages: Vec<Message>, split: Option<&Split>) {
        match split {
            None => messages.iter().for_each(|message| self.outbox.write(&message.bytes, None)),
            Some(_) => self.outbox.write(
                &messages.iter().flat_map(|message| &message.bytes).copied().collect::<Vec<_>>(),
                split,
            ),
        }
        self.events.extend(messages.into_iter().map(|message| Event::Sent(Arc::new(message))));
    }
}

fn unsendable(outgoing: &Outgoing, problem: &dyn fmt::Display) -> Error {
    Error::new(format!("this message cannot be sent with its captured values: {problem}")).at(&outgoing.span)
}
