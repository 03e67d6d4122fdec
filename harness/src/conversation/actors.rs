//! Keeps every actor's connection moving while one step waits, and judges each message as it arrives.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use netconform_protocols::{Finding, Message};
use netconform_transport::{Connection, Ending, Event, Link};
use tokio::time::{Instant, sleep_until};

use super::{Conversation, Problem, Progress, spoken};
use crate::Cause;
use crate::evidence::{Breach, Entry, Happened};

const MAX_MESSAGES_IN_STEP: usize = 100_000;
const MAX_UNREAD_BYTES: usize = 4 << 20;
/// What an unread message counts beside its bytes.
const MESSAGE_OVERHEAD: usize = 256;
/// For each requirement, so that one fault in every message is not reported without end.
const MAX_FINDINGS: usize = 4;

#[derive(Default)]
pub(super) struct Actor {
    pub link: Option<Link>,
    /// Comes after all that is in the inbox.
    pub ending: Option<Ending>,
    pub closed_by_case: bool,
    pub last_heard: Option<Instant>,
    pub inbox: VecDeque<Arc<Message>>,
    pub unread_bytes: usize,
}

impl Actor {
    /// The link of an actor whose step has opened it.
    pub fn link(&mut self) -> &mut Link {
        self.link.as_mut().expect("every step opens its actor's connection first")
    }

    pub fn take_message(&mut self) -> Option<Arc<Message>> {
        self.inbox.pop_front().inspect(|message| self.unread_bytes -= message.bytes.len() + MESSAGE_OVERHEAD)
    }
}

impl Conversation<'_> {
    pub(super) fn attach(&mut self, actor: usize, connection: Connection) {
        self.connections += 1;
        let mut link = Link::new(
            connection,
            &self.stage.dialect,
            self.stage.role.peer(),
            self.connections,
            self.stage.scale,
        );
        link.add_rules(&self.case.rules, &self.captures);
        self.actors[actor] = Actor { link: Some(link), ..Actor::default() };
        self.note(actor, "connected".to_owned());
    }

    /// Moves all connections until `done`, and says whether that was before the deadline. Where a protocol has
    /// no framing, only the bytes of the `reading` actor are cut into messages.
    pub(super) async fn pump(
        &mut self,
        deadline: Instant,
        reading: Option<usize>,
        done: impl Fn(&[Actor]) -> bool,
    ) -> Progress<bool> {
        let mut timer = pin!(sleep_until(deadline));
        poll_fn(|cx| match self.poll_actors(cx, reading, &done) {
            Poll::Ready(progress) => Poll::Ready(progress.map(|()| true)),
            // A flood can use up the task's budget, and then the timer is never ready.
            Poll::Pending if Instant::now() >= deadline => Poll::Ready(Ok(false)),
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
                let Some(link) = &mut self.actors[actor].link else { continue };
                if let Poll::Ready(event) = link.poll_event(cx, link.is_framed() || reading == Some(actor)) {
                    self.file(actor, event)?;
                    progressed = true;
                }
            }
        }
        Poll::Ready(Ok(()))
    }

    /// Waits until all is written. Pauses between writes are ours, so they do not count against the subject.
    pub(super) async fn flush(&mut self, actor: usize) -> Progress {
        let flushed = |actors: &[Actor]| actors[actor].link.as_ref().is_none_or(Link::is_flushed);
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
                self.log(actor, Happened::Message(self.stage.role.peer(), message));
            }
            Event::Received { message, passed_on } => {
                self.hear(actor, message);
                self.messages_in_step += 1;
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
                let breach =
                    self.breach_of(&bytes.findings[0], "the subject sent bytes that cannot be framed");
                self.hear(
                    actor,
                    Arc::new(Message::raw(bytes.bytes[..bytes.bytes.len().min(1 << 16)].to_vec())),
                );
                if passed_on {
                    return Err(breach.into());
                }
            }
            Event::Closed(ending) => {
                self.actors[actor].ending = Some(ending);
                self.trial.saw_close |= ending != Ending::WeClosed;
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
            Event::Halt(_) => {}
        }
        Ok(())
    }

    fn hear(&mut self, actor: usize, message: Arc<Message>) {
        self.trial.heard_anything = true;
        self.actors[actor].last_heard = Some(Instant::now());
        self.replayable.iter_mut().for_each(|received| received.extend_from_slice(&message.bytes));
        self.log(actor, Happened::Message(self.stage.role, message.clone()));
        for finding in &message.findings {
            let summary = message
                .kind()
                .map_or("a message is not valid".to_owned(), |kind| format!("`{kind}` is not valid"));
            let breach = self.breach_of(finding, &summary);
            let mut alike = self.trial.breaches.iter().filter(|known| known.checks == breach.checks);
            if alike.clone().count() < MAX_FINDINGS && alike.all(|known| known.field != breach.field) {
                self.record(breach);
            }
        }
    }

    /// A finding keeps its own requirement, and so its own level, in any case.
    fn breach_of(&self, finding: &Finding, summary: &str) -> Breach {
        let offset = finding.offset.map(|offset| format!(" (byte {offset})")).unwrap_or_default();
        Breach {
            checks: Some(self.stage.dialect.requirement(&finding.requirement).into_iter().cloned().collect()),
            field: Some(finding.path.clone()).filter(|path| !path.is_empty()),
            actual: Some(format!("{}{offset}", finding.detail)),
            offset: finding.offset,
            ..Breach::new(Cause::Message, summary)
        }
    }

    /// Takes the bytes that are not yet a message, and puts them in the transcript.
    pub(super) fn take_rest(&mut self, actor: usize) -> Option<Arc<Message>> {
        let rest = Arc::new(self.actors[actor].link.as_mut()?.take_rest()?);
        self.hear(actor, rest.clone());
        Some(rest)
    }

    /// The breach for a message that began and did not end. That is never a matter of a SHOULD or a MAY.
    pub(super) fn unfinished(&mut self, actor: usize, expected: &str) -> Breach {
        let length = self.take_rest(actor).map_or(0, |rest| rest.bytes.len());
        let how = if self.actors[actor].ending.is_some() { "closed the connection" } else { "stalled" };
        let breach = Breach::step(
            format!("the subject {how} inside a message"),
            expected,
            format!("only {length} bytes of one; a length field, its own or the one before, may be wrong"),
        );
        Breach { checks: self.stage.dialect.framing().map(|framing| [framing.clone()].into()), ..breach }
    }

    pub(super) fn refuse_leftovers(&mut self, actor: usize) -> Progress {
        let unframed_rest = self.actors[actor].link.as_ref().is_some_and(|link| !link.is_framed());
        let rest = unframed_rest.then(|| self.take_rest(actor)).flatten();
        let mut unread = self.actors[actor].inbox.iter().chain(&rest);
        match unread.find(|message| !self.stage.dialect.is_unsolicited(self.stage.role, message)) {
            None => Ok(()),
            Some(message) => {
                let breach = Breach::step(
                    "a message was left over that no step expected",
                    "nothing more",
                    message.brief(),
                );
                Err(Breach { cause: Cause::Excess, checks: Some(self.case.checks.clone()), ..breach }.into())
            }
        }
    }

    pub(super) fn note(&mut self, actor: usize, note: String) {
        self.log(actor, Happened::Note(note));
    }

    fn log(&mut self, actor: usize, what: Happened) {
        self.trial.transcript.push(Entry {
            at: self.started.elapsed(),
            actor: self.case.actors[actor].clone(),
            what,
        });
    }
}
