//! Runs cases on one instance of the subject at a time, and finds out whether each left it alive.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use netconform_protocols::Side;
use tokio::time::{Instant, sleep};

use crate::Cause;
use crate::conversation::{Conversation, Stage, Trial};
use crate::evidence::Breach;
use crate::scenario::{Action, Case};
use crate::subject::{Exit, Instance, Launcher};

/// How long a subject may take to serve again after a case.
const RECOVERY: Duration = Duration::from_secs(2);
/// A dying process closes its sockets a little before its exit can be seen.
const EXIT_GRACE: Duration = Duration::from_millis(100);
const SLOW_EXIT_GRACE: Duration = Duration::from_secs(1);
/// How long a server is watched for a late crash when no further case will run on it.
pub(crate) const LAST_LOOK: Duration = Duration::from_millis(500);
/// Between datagrams to a port that refuses them.
const UDP_RETRY: Duration = Duration::from_millis(10);
const PROBE_RETRY: Duration = Duration::from_millis(250);
/// By convention, the exit status with which a client says "not supported".
pub(super) const UNSUPPORTED: i32 = 77;

/// Why an instance is not ready for a case.
pub(crate) enum Unready {
    Unreachable { reason: String, output: Vec<String> },
    Probe(Box<Trial>),
}

impl Unready {
    /// All that can be said of a UDP port from which nothing has come.
    pub async fn unheard(instance: &Instance, trial: &Trial) -> Self {
        let address = instance.address(instance.first_endpoint());
        let reason = match instance.exit() {
            Some(exit) => format!("the subject {}", exit.description),
            None if trial.refused => format!("nothing listens on UDP at {address}"),
            None => format!("no datagram came back from {address}; check the port, and any firewall"),
        };
        Self::Unreachable { reason, output: instance.last_output().await }
    }
}

pub(crate) struct Worker<'a> {
    pub launcher: &'a Launcher<'a>,
    /// The full probe first, and the lightest last.
    pub probes: &'a [Case],
    pub instance: Option<Instance>,
}

impl Trial {
    pub(crate) fn felled_subject(&self) -> bool {
        self.breaches.iter().any(|breach| matches!(breach.cause, Cause::Crash | Cause::Hang))
    }
}

impl Worker<'_> {
    pub async fn retire(&mut self) {
        if let Some(instance) = self.instance.take() {
            instance.stop().await;
        }
    }

    pub async fn launch(&mut self) -> Result<&Instance, Unready> {
        self.retire().await;
        let launched = self
            .launcher
            .launch()
            .await
            .map_err(|reason| Unready::Unreachable { reason, output: Vec::new() });
        Ok(self.instance.insert(launched?))
    }

    /// Whether `case` needs an instance that no case has used, or could be banned by this one.
    pub fn needs_fresh(&self, case: &Case) -> bool {
        let so_far = self.instance.as_ref().map_or(0, |instance| instance.strikes.get());
        let max_strikes = self.launcher.stage.dialect.max_strikes();
        case.fresh || (so_far > 0 && max_strikes.is_some_and(|max| so_far + case.strikes > max))
    }

    /// Makes sure of an instance that is up and, for a server, answers the probe.
    pub async fn prepare(&mut self, fresh: bool) -> Result<(), Unready> {
        let spent = |instance: &Instance| fresh && instance.used.get() && self.launcher.subject.is_owned();
        if self.instance.as_ref().is_some_and(|instance| !spent(instance)) {
            return Ok(());
        }
        // A client's one connection is the case's own.
        let probe = self.probes.last().filter(|_| self.launcher.stage.role == Side::Server);
        let (launcher, deadline) = (self.launcher, Instant::now() + self.launcher.stage.wait);
        let ready = await_ready(launcher, self.launch().await?, probe, deadline).await;
        match ready {
            // A client of our own that does not connect costs one case, which then says why.
            Err(_) if launcher.stage.role == Side::Client && launcher.subject.is_owned() => Ok(()),
            Err(unready) => {
                self.retire().await;
                Err(unready)
            }
            Ok(()) => Ok(()),
        }
    }

    /// Runs `cases` on the prepared instance, `width` at once. A crash or hang is laid on the first case that
    /// did not complete, or else the last. The subject gets `linger` more in which to crash.
    pub async fn attempt(&mut self, cases: &[&Case], width: usize, linger: Duration) -> Vec<Trial> {
        let Some(instance) = &self.instance else { return Vec::new() };
        instance.used.set(true);
        instance.strikes.update(|so_far| so_far + cases.iter().map(|case| case.strikes).sum::<u64>());
        let running = stream::iter(cases).map(|case| persevere(self.launcher.stage, case, instance));
        let mut trials: Vec<_> = running.buffered(width).collect().await;
        let suspect = trials.iter().position(|trial| !trial.completed).unwrap_or(trials.len() - 1);
        let (case, trial) = (cases[suspect], &mut trials[suspect]);
        instance.exit_by(Instant::now() + linger).await;
        let reusable = match self.launcher.stage.role {
            Side::Server => self.examine_server(instance, case, trial).await,
            Side::Client => {
                examine_client(instance, case, trial).await;
                false
            }
        };
        for trial in trials.iter_mut().filter(|trial| !trial.completed || trial.felled_subject()) {
            attach_output(instance, trial).await;
        }
        if !reusable {
            self.retire().await;
        }
        trials
    }

    /// Says whether the instance can take another case.
    async fn examine_server(&self, instance: &Instance, case: &Case, trial: &mut Trial) -> bool {
        if case.stops {
            self.examine_stopping_server(instance, case, trial).await;
            return false;
        }
        // With no probe, a port that accepts is no proof of life, and one that refuses no proof of a fault.
        if self.probes.is_empty() {
            let exit = instance
                .exit_by(Instant::now() + if instance.is_watched() { EXIT_GRACE } else { Duration::ZERO })
                .await;
            exit.iter().filter(|exit| exit.code != Some(0)).for_each(|exit| blame_crash(case, trial, exit));
            return exit.is_none();
        }
        // A case that went well has itself shown that the subject answers.
        let probe = if trial.completed { self.probes.last() } else { self.probes.first() };
        let ready = await_ready(self.launcher, instance, probe, Instant::now() + RECOVERY).await;
        let grace = if ready.is_ok() { Duration::ZERO } else { SLOW_EXIT_GRACE };
        match (instance.exit_by(Instant::now() + grace).await, ready) {
            (None, Ok(())) => return true,
            (Some(exit), _) => blame_crash(case, trial, &exit),
            // It has banned us, as it may.
            (None, Err(Unready::Probe(probe))) if case.strikes > 0 && probe.saw_close => {}
            (None, Err(Unready::Unreachable { reason, .. })) => {
                blame(case, trial, Cause::Crash, format!("the subject stopped taking connections: {reason}"));
            }
            (None, Err(Unready::Probe(probe))) => blame_hang(case, trial, &probe),
        }
        false
    }

    /// It may exit, close or refuse, but not crash, nor take a connection and then do nothing.
    async fn examine_stopping_server(&self, instance: &Instance, case: &Case, trial: &mut Trial) {
        let mut hang = None;
        if !trial.saw_close && instance.exit().is_none() && !self.probes.is_empty() {
            let ready =
                reach_and_probe(self.launcher.stage, instance, self.probes.last(), Instant::now()).await;
            hang = ready.err().and_then(|unready| match unready {
                Unready::Probe(probe) if !probe.saw_close => Some(probe),
                _ => None,
            });
        }
        let grace = if trial.saw_close { SLOW_EXIT_GRACE } else { LAST_LOOK };
        match (instance.exit_by(Instant::now() + grace).await, hang) {
            (Some(exit), _) if exit.code != Some(0) => blame_crash(case, trial, &exit),
            (None, Some(probe)) => blame_hang(case, trial, &probe),
            _ => {}
        }
        let demands_exit = case.steps.iter().any(|step| matches!(step.action, Action::ExpectExit(_)));
        if !instance.is_watched() && trial.saw_close && trial.completed && !demands_exit {
            trial.skipped =
                Some("the subject ended, and only --spawn can tell an orderly exit from a crash".into());
        }
    }

    /// Lays on `case` a crash or hang that the instance has come to by now.
    pub async fn check_up(&self, case: &Case) -> Trial {
        let mut trial = Trial { completed: true, ..Trial::default() };
        if let Some(instance) = &self.instance {
            self.examine_server(instance, case, &mut trial).await;
            attach_output(instance, &mut trial).await;
        }
        trial
    }

    /// Lays a crash of the instance in the next moment on `case`, and says whether there was one.
    pub async fn last_look(&mut self, case: &Case, trial: &mut Trial) -> bool {
        let Some(instance) = self.instance.as_ref().filter(|instance| instance.used.get()) else {
            return false;
        };
        let exit = instance.exit_by(Instant::now() + LAST_LOOK).await;
        let Some(exit) = exit.filter(|exit| exit.code != Some(0) || !self.probes.is_empty()) else {
            return false;
        };
        blame_crash(case, trial, &exit);
        attach_output(instance, trial).await;
        self.retire().await;
        true
    }
}

/// Runs a case, and again where a datagram may have been lost, or came before the subject was up.
async fn persevere(stage: &Stage, case: &Case, instance: &Instance) -> Trial {
    let (mut notes, mut findings) = (Vec::new(), Vec::new());
    loop {
        let mut trial = Conversation::run(stage, case, instance).await;
        let is_booting = trial.refused && !instance.heard.get() && instance.launched.elapsed() < stage.wait;
        let may_retry = trial.may_be_loss && case.retry && (notes.len() as u64) < stage.dialect.retries();
        if !(is_booting || may_retry) || stage.role == Side::Client || instance.exit().is_some() {
            // A bad message was the subject's, whatever else was lost.
            findings
                .retain(|earlier: &Breach| trial.breaches.iter().all(|known| known.checks != earlier.checks));
            trial.breaches.splice(..0, findings);
            trial.notes.splice(..0, notes);
            return trial;
        }
        if is_booting {
            sleep(UDP_RETRY).await;
        } else if let Some(last) = trial.breaches.pop() {
            notes.push(format!(
                "the case was run again, since a datagram may have been lost: {}",
                last.summary
            ));
            trial.breaches.retain(|new| findings.iter().all(|known| known.checks != new.checks));
            findings.append(&mut trial.breaches);
        }
    }
}

pub(crate) async fn attach_output(instance: &Instance, trial: &mut Trial) {
    let output = instance.last_output().await;
    trial.breaches.last_mut().into_iter().for_each(|breach| breach.output.clone_from(&output));
}

async fn examine_client(instance: &Instance, case: &Case, trial: &mut Trial) {
    // A client that closed may be dying, and one that connects again is not.
    if trial.saw_close && instance.is_watched() {
        let _ = instance.open(instance.first_endpoint(), Instant::now() + SLOW_EXIT_GRACE).await;
    }
    let grace = if trial.completed { Duration::ZERO } else { EXIT_GRACE };
    // A client may well give up with an error when a case turns it away, or closes on it at the end.
    let may_give_up = case.stops || (trial.completed && !trial.saw_close);
    match instance.exit_by(Instant::now() + grace).await {
        Some(Exit { code: Some(UNSUPPORTED), .. }) => {
            trial.breaches.retain(|breach| breach.cause == Cause::Message);
            trial.skipped = Some("the client does not support it (exit status 77)".into());
        }
        Some(Exit { code: Some(code), .. }) if code == 0 || may_give_up => {}
        Some(exit) => blame_crash(case, trial, &exit),
        None => {}
    }
}

fn blame_hang(case: &Case, trial: &mut Trial, probe: &Trial) {
    let why = probe.breaches.last().map(|breach| breach.summary.as_str()).unwrap_or_default();
    blame(case, trial, Cause::Hang, format!("the subject hung: on a new connection, {why}"));
}

fn blame_crash(case: &Case, trial: &mut Trial, exit: &Exit) {
    let verb = if exit.code == Some(0) { "stopped" } else { "crashed" };
    blame(case, trial, Cause::Crash, format!("the subject {verb}: it {}", exit.description));
}

/// A step that failed is only a symptom of this, so it is not reported as well.
fn blame(case: &Case, trial: &mut Trial, cause: Cause, summary: String) {
    let failed_step = trial.breaches.pop_if(|breach| breach.cause == Cause::Step);
    let transcript = failed_step.map_or_else(|| trial.transcript.clone(), |step| step.transcript);
    let span = trial.last_send.clone();
    trial.breaches.push(Breach {
        checks: Some(case.checks.clone()),
        span,
        transcript,
        ..Breach::new(cause, summary)
    });
}

/// Connects, and runs the probe on that same connection, until both succeed or the deadline passes.
pub(super) async fn await_ready(
    launcher: &Launcher<'_>,
    instance: &Instance,
    probe: Option<&Case>,
    deadline: Instant,
) -> Result<(), Unready> {
    loop {
        match reach_and_probe(launcher.stage, instance, probe, deadline).await {
            Err(Unready::Probe(_))
                if Instant::now() + PROBE_RETRY < deadline
                    && instance.exit().is_none()
                    && launcher.may_repeat_probe() =>
            {
                sleep(PROBE_RETRY).await
            }
            ready => return ready,
        }
    }
}

/// Connects by the deadline, and runs the probe once on that same connection.
pub(super) async fn reach_and_probe(
    stage: &Stage,
    instance: &Instance,
    probe: Option<&Case>,
    deadline: Instant,
) -> Result<(), Unready> {
    instance.discard_kept().await;
    if !instance.takes_operations() {
        match instance.open(instance.first_endpoint(), deadline).await {
            Ok(connection) => instance.keep(connection),
            Err(reason) => return Err(Unready::Unreachable { reason, output: instance.last_output().await }),
        }
    }
    let Some(probe) = probe else { return Ok(()) };
    let mut trial = Conversation::probe(stage, probe, instance).await;
    while trial.refused && Instant::now() < deadline && instance.exit().is_none() {
        sleep(UDP_RETRY).await;
        trial = Conversation::probe(stage, probe, instance).await;
    }
    if trial.refused {
        return Err(Unready::unheard(instance, &trial).await);
    }
    // A flaw in a message that the probe took is a case's to report.
    let fits = trial.breaches.iter().all(|breach| trial.completed && breach.cause == Cause::Message);
    if fits { Ok(()) } else { Err(Unready::Probe(Box::new(trial))) }
}
