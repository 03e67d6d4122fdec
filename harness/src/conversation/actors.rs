//! Keeps every actor's connection moving while one step waits, and judges each message as it arrives.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use netconform_protocols::{Exchange, Finding, Message, Side};
use netconform_transport::{Connection, Ending, Event, Link, spin};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::datagrams::Memory;
use super::http::Session;
use super::{Conversation, Problem, Progress, spoken};
use crate::Cause;
use crate::evidence::{Breach, Entry, Happened};
use crate::scenario::Place;

const MAX_MESSAGES_IN_STEP: usize = 100_000;
const MAX_UNREAD_BYTES: usize = 4 << 20;
/// What an unread message counts beside its bytes.
const MESSAGE_OVERHEAD: usize = 256;

#[derive(Default)]
pub(super) struct Actor {
    pub link: Option<Box<Link>>,
    /// In place of a link, for an adapter or a mock's journal.
    pub feed: Option<mpsc::Receiver<Event>>,
    pub session: Session,
    pub datagrams: Memory,
    /// The port that the subject named, which further connections go to as well.
    pub port: Option<u16>,
    /// The last message that a step took.
    pub last: Option<Arc<Message>>,
    /// Comes after all that is in the inbox.
    pub ending: Option<Ending>,
    pub closed_by_case: bool,
    pub last_heard: Option<Instant>,
    /// Under load, when it last sent, and how many replies that is still owed.
    pub asked: Option<(Instant, usize)>,
    /// Whether a step has added rules to its connection.
    pub has_own_rules: bool,
    pub inbox: VecDeque<Arc<Message>>,
    pub unread_bytes: usize,
}

impl Actor {
    /// The link of an actor whose step has opened it.
    pub fn link(&mut self) -> &mut Link {
        self.link.as_mut().expect("every step opens its actor's connection first")
    }

    pub fn unread(&self) -> &[u8] {
        self.link.as_deref().map_or(&[], Link::unread)
    }

    /// Forgets the connection, and all that came on it.
    pub fn disconnect(&mut self) {
        self.session.unanswered.clear();
        *self = Self {
            session: std::mem::take(&mut self.session),
            last: self.last.take(),
            feed: self.feed.take(),
            port: self.port,
            ..Self::default()
        };
    }

    fn poll_event(&mut self, cx: &mut Context<'_>, is_reading: bool) -> Option<Event> {
        let polled = match (&mut self.link, &mut self.feed) {
            (Some(link), _) => link.poll_event(cx, link.is_framed() || is_reading).map(Some),
            (None, Some(feed)) if self.ending.is_none() => {
                feed.poll_recv(cx).map(|event| event.or(Some(Event::Closed(Ending::PeerClosed))))
            }
            _ => Poll::Pending,
        };
        if let Poll::Ready(event) = polled { event } else { None }
    }

    pub fn take_message(&mut self) -> Option<Arc<Message>> {
        self.inbox.pop_front().inspect(|message| self.unread_bytes -= message.bytes.len() + MESSAGE_OVERHEAD)
    }
}

impl Conversation<'_> {
    pub(super) fn attach(&mut self, actor: usize, connection: Connection) {
        let Some(dialect) = self.case.actors[actor].dialect() else { return };
        let ordinal = self.ensemble.connections.get() + 1;
        self.ensemble.connections.set(ordinal);
        self.actors[actor].disconnect();
        self.actors[actor].session.origin = connection.origin.clone();
        let mut link = Link::new(connection, dialect, self.stage.role.peer(), ordinal, self.stage.scale);
        link.add_rules(&self.case.rules, &self.captures);
        self.actors[actor].link = Some(Box::new(link));
        // HTTP's connections come and go by themselves, and would crowd out the messages. UDP has none.
        if !dialect.is_http() && !dialect.is_udp() {
            self.note(actor, "connected".to_owned());
        }
    }

    /// Moves all connections until `done`, and says whether that was before the deadline. Where a protocol has
    /// no framing, only the bytes of the `reading` actor are cut into messages.
    pub(super) async fn pump(
        &mut self,
        deadline: Instant,
        reading: Option<usize>,
        done: impl Fn(&[Actor]) -> bool,
    ) -> Progress<bool> {
        let (started, mut timer) = (Instant::now(), pin!(sleep_until(deadline)));
        poll_fn(|cx| match self.poll_actors(cx, reading, &done) {
            Poll::Ready(progress) => Poll::Ready(progress.map(|()| true)),
            // A flood can use up the task's budget, and then the timer is never ready.
            Poll::Pending if Instant::now() >= deadline => Poll::Ready(Ok(false)),
            // Under load, others need the thread.
            Poll::Pending if self.ensemble.stopwatch.is_none() && spin(started, cx) => Poll::Pending,
            Poll::Pending => timer.as_mut().poll(cx).map(|()| Ok(false)),
        })
        .await
    }

    /// Waits for something else while the connections keep moving.
    pub(super) async fn beside_actors<T>(&mut self, future: impl Future<Output = T>) -> Progress<T> {
        let mut future = pin!(future);
        poll_fn(|cx| match future.as_mut().poll(cx) {
            Poll::Ready(output) => Poll::Ready(Ok(output)),
            Poll::Pending => match self.poll_actors(cx, None, &|_| false) {
                Poll::Ready(Err(problem)) => Poll::Ready(Err(problem)),
                _ => Poll::Pending,
            },
        })
        .await
    }

    fn poll_actors(
        &mut self,
        cx: &mut Context<'_>,
        reading: Option<usize>,
        done: &impl Fn(&[Actor]) -> bool,
    ) -> Poll<Progress> {
        let mut progressed = true;
        while !done(&self.actors) {
            if !std::mem::take(&mut progressed) {
                return Poll::Pending;
            }
            for actor in 0..self.actors.len() {
                while let Some(event) = self.actors[actor].poll_event(cx, reading == Some(actor)) {
                    self.file(actor, event)?;
                    progressed = true;
                    // What a mock has seen and said comes before the adapter's result that follows from it.
                    if !matches!(self.case.actors[actor].place, Place::Mock) {
                        break;
                    }
                }
            }
        }
        Poll::Ready(Ok(()))
    }

    /// Waits until all is written. Pauses between writes are ours, so they do not count against the subject.
    pub(super) async fn flush(&mut self, actor: usize) -> Progress {
        let flushed = |actors: &[Actor]| actors[actor].link.as_deref().is_none_or(Link::is_flushed);
        let patience = self.timeout() + self.actors[actor].link().planned_pauses();
        match self.pump(Instant::now() + patience, None, flushed).await? {
            true => Ok(()),
            false => Err(Breach::new(
                Cause::Step,
                format!("the subject did not read what was sent within {}", spoken(patience)),
            )
            .into()),
        }
    }

    fn file(&mut self, actor: usize, event: Event) -> Progress {
        match event {
            Event::Sent(message) => {
                self.replayable = None;
                self.pair(actor, self.stage.role.peer(), &message)?;
                self.log(actor, Happened::Message(self.stage.role.peer(), message));
            }
            Event::Lost(_) => self.note(actor, "a rule lost a datagram".to_owned()),
            Event::Received { message, passed_on } => {
                self.hear(actor, message.clone());
                match self.case.actors[actor].place {
                    Place::Adapter => Self::vet_result(&message)?,
                    Place::Wire(_) | Place::Mock => self.pair(actor, self.stage.role, &message)?,
                }
                self.messages_in_step += 1;
                self.shed_chatter(actor);
                let Actor { inbox, unread_bytes, .. } = &mut self.actors[actor];
                if self.messages_in_step > MAX_MESSAGES_IN_STEP || *unread_bytes > MAX_UNREAD_BYTES {
                    let summary = format!(
                        "the subject floods: over {MAX_MESSAGES_IN_STEP} messages in one step, or 4 MiB that no step has read"
                    );
                    return Err(Breach::new(Cause::Excess, summary).into());
                }
                *unread_bytes +=
                    passed_on.iter().map(|message| message.bytes.len() + MESSAGE_OVERHEAD).sum::<usize>();
                inbox.extend(passed_on);
            }
            Event::Junk { bytes, passed_on } => {
                let start = Arc::new(Message::raw(bytes.bytes[..bytes.bytes.len().min(1 << 16)].to_vec()));
                let breach = self
                    .breach_of(&bytes.findings[0], "the subject sent bytes that cannot be framed")
                    .about(&start);
                self.hear(actor, start);
                if passed_on {
                    return Err(breach.into());
                }
            }
            Event::Closed(Ending::Refused) => {
                (self.actors[actor].ending, self.trial.refused) = (Some(Ending::Refused), true);
                return Err(Breach::step(
                    "a datagram was refused",
                    "a listener",
                    Ending::Refused.to_string(),
                )
                .into());
            }
            Event::Closed(ending) => {
                self.actors[actor].ending = Some(ending);
                self.trial.saw_close |= ending != Ending::WeClosed && !self.case.actors[actor].is_http();
                self.note(actor, ending.to_string());
                if ending == Ending::Overflow {
                    return Err(Breach::new(
                        Cause::Excess,
                        "the subject floods, or does not read: over 64 MiB was waiting",
                    )
                    .into());
                }
            }
            Event::Fault(error) => return Err(Problem::from(error)),
            Event::Halt(_) | Event::Stalled(_) => {}
        }
        Ok(())
    }

    fn is_chatter(&self, actor: usize, message: &Message) -> bool {
        self.case.actors[actor].is_udp() && self.stage.dialect.is_unsolicited(self.stage.role, message)
    }

    /// A broadcast goes on while other actors act, and its oldest datagrams make room as they would in a socket.
    fn shed_chatter(&mut self, actor: usize) {
        while self.actors[actor].unread_bytes > MAX_UNREAD_BYTES
            && self.actors[actor].inbox.front().is_some_and(|oldest| self.is_chatter(actor, oldest))
        {
            self.actors[actor].take_message();
        }
    }

    /// Whether a message that no step asks for is no fault.
    pub(super) fn is_idle_talk(&self, actor: usize, message: &Message) -> bool {
        // A garbled datagram has been reported for what it is, and is no reply to anything.
        let is_garbled =
            self.case.actors[actor].is_udp() && message.kind().is_none() && !message.findings.is_empty();
        is_garbled
            || self.stage.dialect.is_unsolicited(self.stage.role, message)
            || self.actors[actor].datagrams.is_echo(message)
    }

    /// Matches an HTTP response to its request.
    fn pair(&mut self, actor: usize, from: Side, message: &Arc<Message>) -> Progress {
        let seat = &self.case.actors[actor];
        if !seat.dialect().or(self.case.mock.as_ref()).is_some_and(|dialect| dialect.is_http()) {
            return Ok(());
        }
        let session = &mut self.actors[actor].session;
        if from == Side::Client {
            session.unanswered.push_back(message.clone());
            return Ok(());
        }
        let Some(request) = session.answer(message).filter(|_| self.case.keeps_history) else {
            return Ok(());
        };
        let at = self.stage.scale.to_protocol(self.started.elapsed());
        self.remember(Exchange { actor: seat.name.clone(), at, request, response: message.clone() })
    }

    fn hear(&mut self, actor: usize, message: Arc<Message>) {
        self.trial.heard_anything = true;
        self.trial.heard_sense |=
            message.kind().is_some() && !self.stage.dialect.is_unsolicited(self.stage.role, &message);
        self.instance.heard.set(true);
        self.actors[actor].last_heard = Some(Instant::now());
        self.replayable.iter_mut().for_each(|received| received.extend_from_slice(&message.bytes));
        self.log(actor, Happened::Message(self.stage.role, message.clone()));
        for finding in &message.findings {
            let summary = message
                .kind()
                .map_or("a message is not valid".to_owned(), |kind| format!("`{kind}` is not valid"));
            self.record(self.breach_of(finding, &summary).about(&message));
        }
    }

    pub(super) fn breach_of(&self, finding: &Finding, summary: &str) -> Breach {
        Breach::new(Cause::Message, summary).citing(finding, &self.stage.dialect)
    }

    /// Takes the bytes that are not yet a message, and puts them in the transcript.
    pub(super) fn take_rest(&mut self, actor: usize) -> Option<Arc<Message>> {
        let rest = Arc::new(self.actors[actor].link.as_mut()?.take_rest()?);
        self.hear(actor, rest.clone());
        Some(rest)
    }

    /// The breach for a message that began and did not end. That is never a matter of a SHOULD or a MAY.
    pub(super) fn unfinished(&mut self, actor: usize, expected: &str) -> Breach {
        let finding = self.actors[actor].link().unfinished();
        self.take_rest(actor);
        let how = if self.actors[actor].ending.is_some() { "closed the connection" } else { "stalled" };
        Breach {
            expected: Some(expected.to_owned()),
            ..self.breach_of(&finding, &format!("the subject {how} inside a message"))
        }
    }

    pub(super) fn refuse_leftovers(&mut self, actor: usize) -> Progress {
        let unframed_rest = self.actors[actor].link.as_ref().is_some_and(|link| !link.is_framed());
        let rest = unframed_rest.then(|| self.take_rest(actor)).flatten();
        let mut unread = self.actors[actor].inbox.iter().chain(&rest);
        match unread.find(|message| !self.is_idle_talk(actor, message)) {
            None => Ok(()),
            Some(message) => {
                let breach =
                    Breach::quoting("a message was left over that no step expected", "nothing more", message);
                Err(Breach { cause: Cause::Excess, checks: Some(self.case.checks.clone()), ..breach }.into())
            }
        }
    }

    pub(super) fn note(&mut self, actor: usize, note: String) {
        self.log(actor, Happened::Note(note));
    }

    pub(super) fn log(&mut self, actor: usize, what: Happened) {
        let is_chatter = matches!(&what, Happened::Message(from, message) if *from == self.stage.role && self.is_chatter(actor, message));
        let seat = &self.case.actors[actor];
        let entry = Entry {
            number: self.ensemble.entries.replace(self.ensemble.entries.get() + 1),
            at: self.started.elapsed(),
            actor: seat.name.clone(),
            dialect: if matches!(seat.place, Place::Mock) {
                self.case.mock.clone()
            } else {
                seat.dialect().cloned()
            },
            is_chatter,
            what,
        };
        if self.stage.keeps_conversations {
            self.ensemble.log.borrow_mut().push(entry.clone());
        }
        self.trial.transcript.push(entry);
    }
}
