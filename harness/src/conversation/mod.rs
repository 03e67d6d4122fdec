//! Runs the steps of one case against a subject that is up.

mod actors;
mod expect;

use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Captures, Dialect, Level, Side};
use netconform_syntax::Span;
use netconform_transport::{Connection, Finish, TimeScale};
use tokio::time::{Instant, sleep};

use crate::Cause;
use crate::evidence::{Breach, Transcript};
use crate::scenario::{Action, Case, Checks, Step, Window};
use crate::subject::Instance;
use actors::Actor;

/// How long a subject that does not close after our FIN is watched for further messages.
const LAST_WORDS: Duration = Duration::from_millis(25);
/// How long a server gets to notice a close before the next connection, since some take only one at a time.
pub(crate) const PARTING: Duration = Duration::from_millis(300);
const EXIT_POLL: Duration = Duration::from_millis(20);

/// What all cases of a suite share.
#[derive(Clone)]
pub(crate) struct Stage {
    pub dialect: Arc<Dialect>,
    /// The role under test.
    pub role: Side,
    pub scale: TimeScale,
}

/// What one run of a case came to.
#[derive(Clone, Default)]
pub(crate) struct Trial {
    pub breaches: Vec<Breach>,
    pub skipped: Option<String>,
    /// Whether every step went as written, whatever was found in the messages.
    pub completed: bool,
    pub heard_anything: bool,
    /// Whether the subject closed a connection before we did.
    pub saw_close: bool,
    pub last_send: Option<Span>,
    pub transcript: Transcript,
    pub duration: Duration,
}

/// Why a step did not succeed.
enum Problem {
    Breach(Box<Breach>),
    Skip(String),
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
    connections: u64,
    /// All that was received, for as long as nothing has been sent.
    replayable: Option<Vec<u8>>,
    started: Instant,
    trial: Trial,
}

impl<'a> Conversation<'a> {
    pub async fn run(stage: &'a Stage, case: &'a Case, instance: &'a Instance) -> Trial {
        let mut conversation = Self::new(stage, case, instance);
        let mut progress = conversation.steps(&case.steps).await;
        if progress.is_ok() {
            progress = conversation.wind_up().await;
        }
        conversation.conclude(progress)
    }

    /// Runs a probe. A connection on which it only listened is left for the next case to continue.
    pub async fn probe(stage: &'a Stage, case: &'a Case, instance: &'a Instance) -> Trial {
        let mut conversation = Self::new(stage, case, instance);
        conversation.replayable = Some(Vec::new());
        let progress = conversation.steps(&case.steps).await;
        let replayable = conversation.replayable.take();
        let link = progress.is_ok().then(|| conversation.actors[0].link.take()).flatten();
        match (link.and_then(|link| link.rewind(replayable.clone().unwrap_or_default())), replayable) {
            (Some(connection), Some(_)) => instance.keep(connection),
            (Some(connection), None) if stage.role == Side::Server => connection.part(PARTING).await,
            _ => {}
        }
        conversation.conclude(progress)
    }

    fn new(stage: &'a Stage, case: &'a Case, instance: &'a Instance) -> Self {
        Self {
            stage,
            case,
            instance,
            actors: case.actors.iter().map(|_| Actor::default()).collect(),
            captures: Captures::new(),
            step: &case.steps[0],
            messages_in_step: 0,
            connections: 0,
            replayable: None,
            started: Instant::now(),
            trial: Trial::default(),
        }
    }

    fn conclude(mut self, progress: Progress) -> Trial {
        self.trial.completed = progress.is_ok();
        match progress {
            Ok(()) => {}
            Err(Problem::Skip(reason)) => self.trial.skipped = Some(reason),
            Err(Problem::Breach(breach)) => {
                (0..self.actors.len()).for_each(|actor| _ = self.take_rest(actor));
                self.record(*breach);
            }
        }
        // A reset frees even a subject that is stuck in a message, and makes a client reconnect at once.
        let abort = !self.trial.completed || self.stage.role == Side::Client;
        self.actors
            .iter_mut()
            .filter_map(|actor| actor.link.as_mut())
            .filter(|_| abort)
            .for_each(|link| link.abort());
        Trial { duration: self.started.elapsed(), ..self.trial }
    }

    fn record(&mut self, mut breach: Breach) {
        breach.checks.get_or_insert_with(|| self.step.checks.as_ref().unwrap_or(&self.case.checks).clone());
        breach.span.get_or_insert_with(|| self.step.span.clone());
        self.trial.breaches.push(Breach { transcript: self.trial.transcript.clone(), ..breach });
    }

    fn real_time(&self, window: Window) -> Duration {
        self.stage.scale.to_real(window.timer) + window.real
    }

    fn timeout(&self) -> Duration {
        self.stage.dialect.settings.duration("timeout")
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
        if !matches!(
            step.action,
            Action::Connect(_) | Action::Wait(_) | Action::Skip(_) | Action::ExpectLoopbackOnly
        ) {
            self.ensure_open(actor).await?;
        }
        match &step.action {
            Action::Expect(branches) => {
                let options: Vec<_> = branches.iter().map(|branch| &branch.expectation).collect();
                return Ok(&branches[self.expect(actor, &options).await?].steps);
            }
            Action::AnyOrder(expectations) => self.expect_in_any_order(actor, expectations).await?,
            Action::ExpectExit(window) => self.expect_exit(actor, self.real_time(*window)).await?,
            Action::ExpectLoopbackOnly => self.expect_loopback_only().await?,
            Action::Send { messages, split, may_be_refused } => {
                self.trial.last_send = Some(step.span.clone());
                let captures = &self.captures;
                self.actors[actor].link().send_written(messages, captures, split.as_ref())?;
                let was_closed = self.actors[actor].ending.is_some();
                self.flush(actor).await?;
                if (was_closed || self.actors[actor].link().write_failed()) && !may_be_refused {
                    return Err(Breach::new(
                        Cause::Step,
                        "the subject closed the connection before this could be sent",
                    )
                    .into());
                }
            }
            Action::Connect(window) => {
                if self.stage.role == Side::Server {
                    self.part(actor, PARTING).await?;
                    // The probe's connection is not new.
                    self.instance.discard_kept().await;
                }
                self.close(actor, Finish::Close).await?;
                self.open(actor, self.instance.take_kept(), self.real_time(*window)).await?;
            }
            Action::Close(finish) => self.close(actor, *finish).await?,
            Action::Wait(duration) => {
                _ = self.pump(Instant::now() + self.stage.scale.to_real(*duration), None, |_| false).await?
            }
            Action::Skip(reason) => return Err(Problem::Skip(reason.clone())),
            Action::Rules(rules) => self.actors[actor].link().add_rules(rules, &self.captures),
        }
        Ok(&[])
    }

    async fn ensure_open(&mut self, actor: usize) -> Progress {
        match &self.actors[actor] {
            Actor { link: Some(_), .. } => Ok(()),
            Actor { closed_by_case: true, .. } => Err(Breach::new(
                Cause::Scenario,
                "an earlier step closed this connection; open a new one first",
            )
            .into()),
            _ => self.open(actor, self.instance.take_kept(), self.timeout()).await,
        }
    }

    async fn open(&mut self, actor: usize, kept: Option<Connection>, patience: Duration) -> Progress {
        let connection = match kept {
            Some(connection) => connection,
            None => {
                let (instance, deadline) = (self.instance, Instant::now() + patience);
                let opened = self.beside_actors(instance.open(deadline)).await?;
                opened.map_err(|reason| Breach::step("no new connection was made", "a connection", reason))?
            }
        };
        self.attach(actor, connection);
        Ok(())
    }

    async fn close(&mut self, actor: usize, finish: Finish) -> Progress {
        if self.actors[actor].link.is_none() {
            return Ok(());
        }
        self.await_whole_message(actor).await?;
        self.actors[actor].link().finish(finish);
        self.flush(actor).await?;
        if finish == Finish::HalfClose {
            self.note(actor, "half-closed by netconform".to_owned());
            return Ok(());
        }
        self.refuse_leftovers(actor)?;
        self.actors[actor] = Actor { closed_by_case: true, ..Actor::default() };
        Ok(())
    }

    async fn wind_up(&mut self) -> Progress {
        for actor in 0..self.actors.len() {
            self.part(actor, LAST_WORDS).await?;
        }
        Ok(())
    }

    /// Sends a FIN, so that whatever the subject still had to say arrives before its own.
    async fn part(&mut self, actor: usize, patience: Duration) -> Progress {
        if self.actors[actor].link.is_none() {
            return Ok(());
        }
        self.await_whole_message(actor).await?;
        let saw_close = self.trial.saw_close;
        self.actors[actor].link().finish(Finish::HalfClose);
        self.actors[actor].link().anticipate(Vec::new());
        if self.pump(Instant::now() + patience, Some(actor), |actors| actors[actor].ending.is_some()).await? {
            self.await_whole_message(actor).await?;
        }
        self.refuse_leftovers(actor)?;
        self.trial.saw_close = saw_close;
        Ok(())
    }

    /// A message that has begun must end before its connection does.
    async fn await_whole_message(&mut self, actor: usize) -> Progress {
        let whole = |actor: &Actor| {
            actor.link.as_ref().is_none_or(|link| !link.is_framed() || link.unread().is_empty())
        };
        self.pump(Instant::now() + self.timeout(), None, |actors| {
            whole(&actors[actor]) || actors[actor].ending.is_some()
        })
        .await?;
        if whole(&self.actors[actor]) {
            Ok(())
        } else {
            Err(self.unfinished(actor, "no further bytes").into())
        }
    }

    async fn expect_exit(&mut self, actor: usize, patience: Duration) -> Progress {
        let (instance, deadline) = (self.instance, Instant::now() + patience);
        let exited = if instance.is_watched() {
            self.beside_actors(instance.exit_by(deadline)).await?.is_some()
        } else if self.stage.role == Side::Client {
            return Err(Problem::Skip("only --spawn can tell whether a client has exited".into()));
        } else {
            // All that shows from outside is a close, and then a port that refuses.
            let refuses = async {
                while instance.open(Instant::now()).await.is_ok() {
                    sleep(EXIT_POLL).await;
                }
            };
            self.pump(deadline, Some(actor), |actors| actors[actor].ending.is_some()).await?
                && tokio::time::timeout_at(deadline, refuses).await.is_ok()
        };
        match exited {
            true => Ok(()),
            false => Err(Breach::step(
                format!(
                    "the subject {}did not exit within {}",
                    if self.actors[actor].ending.is_some() { "dropped the connection, and " } else { "" },
                    spoken(patience)
                ),
                "an exit",
                "still running",
            )
            .into()),
        }
    }

    async fn expect_loopback_only(&mut self) -> Progress {
        let Some(address) = self.instance.address() else { return Ok(()) };
        match address.is_loopback_only(self.timeout()).await {
            Ok(true) => Ok(()),
            Ok(false) => Err(Breach::step(
                "the subject can be reached from other machines",
                "a listener on loopback only",
                "one that answers on other addresses",
            )
            .into()),
            Err(error) => Err(Problem::Skip(format!("cannot tell where the subject listens: {error}"))),
        }
    }
}

/// A duration to the millisecond, as a file would write it.
pub(crate) fn spoken(duration: Duration) -> String {
    humantime::format_duration(Duration::new(duration.as_secs(), duration.subsec_millis() * 1_000_000))
        .to_string()
}
