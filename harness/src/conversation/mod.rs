//! Runs the steps of one case against a subject that is up.

mod actors;
mod connections;
mod datagrams;
mod ensemble;
mod expect;
mod http;
mod parts;
mod peers;
mod process;
mod snapshot;
mod user;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Captures, Dialect, Level, Outgoing, Side};
use netconform_syntax::Span;
use netconform_transport::{Split, TimeScale};
use tokio::time::Instant;

use crate::Cause;
use crate::evidence::{Breach, Log, Transcript};
use crate::scenario::{Action, Case, Checks, Step, UNIQUE, Window};
use crate::subject::{Instance, Mocks};
use actors::Actor;
use ensemble::Ensemble;
pub use snapshot::Snapshots;
pub(crate) use user::{Stopwatch, User};

/// How long a server gets to notice a close before the next connection, since some take only one at a time.
pub(crate) const PARTING: Duration = Duration::from_millis(300);
/// For each requirement, so that one fault in every message is not reported without end.
const MAX_FINDINGS: usize = 4;

/// What all cases of a suite share.
#[derive(Clone)]
pub(crate) struct Stage {
    pub dialect: Arc<Dialect>,
    /// The role under test.
    pub role: Side,
    pub scale: TimeScale,
    /// The endpoints on which the subject is tested.
    pub endpoints: Vec<String>,
    /// Whether the subject is a client that takes operations.
    pub calls_client: bool,
    /// How long the subject may take to come up.
    pub wait: Duration,
    /// For a case in which a mock plays the subject's peer.
    pub mocks: Arc<dyn Mocks>,
    pub keeps_conversations: bool,
    pub snapshots: Snapshots,
}

/// What one run of a case came to.
#[derive(Clone, Default)]
pub(crate) struct Trial {
    pub breaches: Vec<Breach>,
    pub skipped: Option<String>,
    /// Whether every step went as written, whatever was found in the messages.
    pub completed: bool,
    pub heard_anything: bool,
    /// Whether any of that was a request or reply of the protocol.
    pub heard_sense: bool,
    /// Whether the subject closed a connection before we did.
    pub saw_close: bool,
    /// Whether a datagram found nothing listening.
    pub refused: bool,
    /// Whether it failed for want of a datagram that no step could ask for again.
    pub may_be_loss: bool,
    /// What its deferred steps cite.
    pub cleanup: Option<Checks>,
    /// What was tried again, or written.
    pub notes: Vec<String>,
    pub last_send: Option<Span>,
    pub transcript: Transcript,
    pub log: Arc<Log>,
    pub duration: Duration,
}

/// Why a step did not succeed.
enum Problem {
    Breach(Box<Breach>),
    Skip(String),
    /// A strand has already put it in the trial.
    Reported,
}

impl From<Breach> for Problem {
    fn from(breach: Breach) -> Self {
        Self::Breach(Box::new(breach))
    }
}

impl From<netconform_syntax::Error> for Problem {
    fn from(error: netconform_syntax::Error) -> Self {
        Breach { span: error.span, ..Breach::new(Cause::Scenario, error.message) }.into()
    }
}

type Progress<T = ()> = Result<T, Problem>;

pub(crate) struct Conversation<'a> {
    stage: &'a Stage,
    case: &'a Case,
    instance: &'a Instance,
    actors: Vec<Actor>,
    captures: Captures,
    /// The step that is running, or ran last.
    step: &'a Step,
    messages_in_step: usize,
    ensemble: Rc<Ensemble<'a>>,
    /// All that was received, for as long as nothing has been sent.
    replayable: Option<Vec<u8>>,
    started: Instant,
    trial: Trial,
}

impl<'a> Conversation<'a> {
    pub async fn run(stage: &'a Stage, case: &'a Case, instance: &'a Instance) -> Trial {
        let mut conversation = Self::new(stage, case, instance);
        let peers = conversation.start_peers();
        tokio::select! {
            biased;
            () = conversation.carry_through() => {}
            () = peers => unreachable!("the peers are served for as long as the case runs"),
        }
        conversation.conclude()
    }

    async fn carry_through(&mut self) {
        let mut progress = self.all_steps().await;
        if progress.is_ok() {
            progress = self.wind_up().await;
        }
        self.note_end(progress);
    }

    /// Runs a probe. A connection on which it only listened is left for the next case to continue.
    pub async fn probe(stage: &'a Stage, case: &'a Case, instance: &'a Instance) -> Trial {
        let mut conversation = Self::new(stage, case, instance);
        conversation.replayable = Some(Vec::new());
        drop(conversation.start_peers());
        let progress = conversation.all_steps().await;
        let replayable = conversation.replayable.take();
        let link = progress
            .is_ok()
            .then(|| conversation.actors.iter_mut().find_map(|actor| actor.link.take()))
            .flatten();
        match (link.and_then(|link| link.rewind(replayable.clone().unwrap_or_default())), replayable) {
            (Some(connection), Some(_)) => instance.keep(connection),
            (Some(connection), None) if stage.role == Side::Server => connection.part(PARTING).await,
            _ => {}
        }
        conversation.note_end(progress);
        conversation.conclude()
    }

    fn new(stage: &'a Stage, case: &'a Case, instance: &'a Instance) -> Self {
        Self {
            stage,
            case,
            instance,
            actors: case.actors.iter().map(|_| Actor::default()).collect(),
            captures: Captures::from([(
                UNIQUE.to_owned(),
                format!("{:012x}", fastrand::u64(..) >> 16).into(),
            )]),
            step: &case.steps[0],
            messages_in_step: 0,
            ensemble: Rc::default(),
            replayable: None,
            started: Instant::now(),
            trial: Trial::default(),
        }
    }

    fn note_end(&mut self, progress: Progress) {
        self.trial.completed = progress.is_ok();
        match progress {
            Ok(()) | Err(Problem::Reported) => {}
            Err(Problem::Skip(reason)) => self.trial.skipped = Some(reason),
            Err(Problem::Breach(breach)) => {
                (0..self.actors.len()).for_each(|actor| _ = self.take_rest(actor));
                self.record(*breach);
            }
        }
    }

    fn conclude(mut self) -> Trial {
        // A reset frees even a subject that is stuck in a message, and makes a client reconnect at once.
        let abort = !self.trial.completed || self.stage.role == Side::Client;
        self.actors
            .iter_mut()
            .filter_map(|actor| actor.link.as_mut())
            .filter(|_| abort)
            .for_each(|link| link.abort());
        Trial { duration: self.started.elapsed(), log: Arc::new(self.ensemble.log.take()), ..self.trial }
    }

    fn record(&mut self, mut breach: Breach) {
        breach.checks.get_or_insert_with(|| self.step.checks.as_ref().unwrap_or(&self.case.checks).clone());
        breach.span.get_or_insert_with(|| self.step.written.span.clone());
        self.keep(Breach { transcript: self.trial.transcript.clone(), ..breach });
    }

    /// Adds a breach, unless the same fault is known.
    fn keep(&mut self, breach: Breach) {
        let mut alike = self
            .trial
            .breaches
            .iter()
            .filter(|known| known.checks == breach.checks && known.cause == breach.cause);
        let is_repeat = |known: &Breach| {
            // Without a field or a value, only the words tell two faults apart.
            let is_same_value =
                known.actual == breach.actual && (breach.actual.is_some() || known.summary == breach.summary);
            known.field == breach.field && (breach.field.is_some() || is_same_value)
        };
        if alike.clone().count() < MAX_FINDINGS && !alike.any(is_repeat) {
            self.trial.breaches.push(breach);
        }
    }

    /// A client that takes operations is not waited for before its case, so its first message is.
    fn starting_time(&self) -> Duration {
        if self.instance.takes_operations()
            && !self.trial.heard_anything
            && self.ensemble.connections.get() == 0
        {
            self.stage.wait
        } else {
            Duration::ZERO
        }
    }

    fn endpoint(&self, actor: usize) -> &'a str {
        self.case.actors[actor].dialect().map_or("", |dialect| &dialect.endpoint)
    }

    fn real_time(&self, window: Window) -> Duration {
        self.stage.scale.to_real(window.timer) + window.real
    }

    fn timeout(&self) -> Duration {
        self.stage.dialect.settings.duration("timeout")
    }

    /// The case's steps, and then those that they put off.
    async fn all_steps(&mut self) -> Progress {
        let progress = self.steps(&self.case.steps).await;
        if self.ensemble.deferred.borrow().is_empty() || self.instance.is_disposable.get() {
            progress
        } else {
            Box::pin(self.clean_up(progress)).await
        }
    }

    async fn steps(&mut self, steps: &'a [Step]) -> Progress {
        let mut pending = vec![steps.iter()];
        while let Some(steps) = pending.last_mut() {
            let Some(step) = steps.next() else {
                pending.pop();
                continue;
            };
            (self.step, self.messages_in_step) = (step, 0);
            match self.perform(step).await {
                Ok(branch) => pending.push(branch.iter()),
                Err(problem) => {
                    let level =
                        |checks: &Checks| checks.iter().map(|cited| cited.level).max().unwrap_or(Level::Must);
                    let is_lesser =
                        step.checks.as_ref().is_some_and(|own| level(own) < level(&self.case.checks));
                    if is_lesser && pending.iter().any(|rest| rest.len() > 0) {
                        self.trial.skipped =
                            Some("a step of a lower level failed, so the rest could not run".into());
                    }
                    return Err(problem);
                }
            }
        }
        Ok(())
    }

    /// Returns the steps of the alternative that was taken, if any.
    async fn perform(&mut self, step: &'a Step) -> Progress<&'a [Step]> {
        let actor = step.actor;
        if let Action::Expect(_) | Action::AnyOrder(_) = step.action
            && self.stage.role == Side::Client
            && self.case.actors[actor].is_http()
        {
            self.drop_spent_connection(actor);
        }
        if let Action::Expect(_)
        | Action::AnyOrder(_)
        | Action::ExpectExit(_)
        | Action::Close(_)
        | Action::Rules(_) = step.action
        {
            self.ensure_open(actor).await?;
        }
        match &step.action {
            Action::Expect(branches) => {
                let options: Vec<_> = branches.iter().map(|branch| &branch.expectation).collect();
                let asked = self.actors[actor].asked;
                let chosen = self.asking_again(actor, async |this| this.expect(actor, &options).await).await;
                if options[*chosen.as_ref().unwrap_or(&0)].pattern().is_some() {
                    self.time_reply(actor, asked);
                }
                return Ok(&branches[chosen?].steps);
            }
            Action::AnyOrder(expectations) => {
                let asked = self.actors[actor].asked;
                let all = self
                    .asking_again(actor, async |this| this.expect_in_any_order(actor, expectations).await)
                    .await;
                self.time_reply(actor, asked);
                all?;
            }
            Action::ExpectExit(window) => Box::pin(self.expect_exit(actor, self.real_time(*window))).await?,
            Action::ExpectLoopbackOnly => Box::pin(self.expect_loopback_only(actor)).await?,
            Action::Send { messages, split, may_be_refused, retry } => {
                self.send(actor, messages, split.as_ref(), *may_be_refused).await?;
                self.actors[actor].datagrams.unanswered = retry.then(|| messages.clone());
            }
            Action::Check(pattern) => self.check_last(actor, pattern)?,
            Action::Snapshot { name, masks } => self.snapshot(actor, name, masks)?,
            Action::Poll(poll) => Box::pin(self.poll(actor, poll)).await?,
            Action::Headers(headers) => {
                let headers = headers.fill(&self.captures);
                self.actors[actor].session.headers.extend(headers.as_object().cloned().unwrap_or_default());
            }
            Action::Account(login) => return Ok(if self.take_account(actor)? { login } else { &[] }),
            Action::AtOnce(strands) => Box::pin(self.at_once(strands)).await?,
            Action::Defer(steps) => self.ensemble.deferred.borrow_mut().push((steps, self.captures.clone())),
            Action::Invariant(invariant) => self.check_invariant(*invariant),
            Action::Call(operation) => self.call(actor, operation.fill(&self.captures)),
            Action::Connect(window, port) => {
                self.reconnect(actor, self.real_time(*window), port.as_ref()).await?
            }
            Action::Close(finish) => self.close(actor, *finish).await?,
            Action::Wait(duration) => {
                _ = self.pump(Instant::now() + self.stage.scale.to_real(*duration), None, |_| false).await?
            }
            Action::Skip { reason, unless } => {
                let judged =
                    unless.as_ref().and_then(|unless| Some((unless, self.actors[actor].last.as_ref()?)));
                if !judged.is_some_and(|(pattern, last)| pattern.matches(&last.value, &mut self.captures)) {
                    return Err(Problem::Skip(reason.clone()));
                }
            }
            Action::Rules(rules) => {
                self.actors[actor].has_own_rules = true;
                self.actors[actor].link().add_rules(rules, &self.captures);
            }
        }
        Ok(&[])
    }

    async fn send(
        &mut self,
        actor: usize,
        messages: &[Outgoing],
        split: Option<&Split>,
        may_be_refused: bool,
    ) -> Progress {
        let (is_http, side) = (self.case.actors[actor].is_http(), self.stage.role.peer());
        if is_http && side == Side::Client {
            self.drop_spent_connection(actor);
        }
        let intended = self.ensemble.stopwatch.map(|_| Instant::now());
        self.ensure_open(actor).await?;
        self.note_asked(actor, intended, messages.len());
        self.trial.last_send = Some(self.step.written.span.clone());
        let Actor { link: Some(link), session, ending, .. } = &mut self.actors[actor] else { return Ok(()) };
        let was_closed = ending.is_some();
        link.send_written(messages, &self.captures, split, |message| {
            if is_http {
                session.complete(side, message);
            }
        })?;
        self.flush(actor).await?;
        // An HTTP server may answer and close before it has read a large body.
        match (was_closed || self.actors[actor].link().write_failed()) && !may_be_refused && !is_http {
            true => {
                Err(Breach::new(Cause::Step, "the subject closed the connection before this could be sent")
                    .into())
            }
            false => Ok(()),
        }
    }
}

/// A duration to the millisecond, as a file would write it.
pub(crate) fn spoken(duration: Duration) -> String {
    humantime::format_duration(Duration::new(duration.as_secs(), duration.subsec_millis() * 1_000_000))
        .to_string()
}
