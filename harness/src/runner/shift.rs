//! One worker's share of a suite, and which case a crash belongs to.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::board::Board;
use super::worker::{Unready, Worker};
use crate::Cause;
use crate::conversation::Trial;
use crate::evidence::Breach;
use crate::scenario::{Case, Checks};

/// Added to the time in which a late crash was first seen, when trying to bring it about again.
const LATE_CRASH_MARGIN: Duration = Duration::from_secs(1);
/// How long after its end a case can still be blamed for a crash. The last case always can.
const BLAME_WINDOW: Duration = Duration::from_secs(3);

pub(super) struct Shift<'a, 'l> {
    board: &'a Board<'a, 'l>,
    worker: Worker<'a>,
    /// How many cases of a batch run at once.
    width: usize,
    /// The cases that ran last, oldest first. Their results are not final while they may yet crash the subject.
    recent: VecDeque<Recent>,
    pub has_reached: bool,
}

struct Recent {
    index: usize,
    trial: Trial,
    ended: Instant,
}

impl<'a, 'l> Shift<'a, 'l> {
    pub fn new(board: &'a Board<'a, 'l>, worker: Worker<'a>, width: usize) -> Self {
        let has_reached = !worker.probes.is_empty() || !worker.launcher.stage.dialect.is_udp();
        Self { board, worker, width, recent: VecDeque::new(), has_reached }
    }

    fn case(&self, index: usize) -> &'a Case {
        &self.board.suite.cases[index]
    }

    /// Whether the last case may have ended the subject.
    pub fn asked_to_stop(&self) -> bool {
        self.recent.back().is_some_and(|last| self.case(last.index).stops)
    }

    pub async fn run(&mut self, batch: &[usize]) -> Result<(), Unready> {
        if let [only] = batch {
            return self.run_alone(*only).await.map(drop);
        }
        self.board.announce(batch[0]);
        self.worker.prepare(false).await?;
        let cases: Vec<_> = batch.iter().map(|index| self.case(*index)).collect();
        let trials = self.worker.attempt(&cases, self.width, Duration::ZERO).await;
        self.vet_reached(&trials).await?;
        let suspect = trials.iter().position(Trial::felled_subject);
        let cut_short = self.worker.instance.is_none() && trials.iter().any(|trial| !trial.completed);
        if !self.worker.launcher.subject.is_owned() || (suspect.is_none() && !cut_short) {
            batch.iter().zip(trials).for_each(|(index, trial)| self.enter(*index, trial));
            return Ok(());
        }
        // One at a time, to see which of them does it. The suspect goes last, so that its result is still open.
        let mut explained = false;
        for at in (0..batch.len()).filter(|at| Some(*at) != suspect).chain(suspect) {
            explained |= self.run_alone(batch[at]).await?;
        }
        if let Some(at) = suspect.filter(|_| !explained) {
            self.board
                .pencil_in(batch[at], &annotated(trials[at].clone(), "only while several cases ran at once"));
        }
        Ok(())
    }

    /// Plain UDP has no probe, so it is the first cases that find nobody there.
    async fn vet_reached(&mut self, trials: &[Trial]) -> Result<(), Unready> {
        self.has_reached |= trials.iter().any(|trial| trial.heard_anything || !trial.refused);
        if self.has_reached {
            return Ok(());
        }
        if let Some(instance) = &self.worker.instance {
            return Err(Unready::unheard(instance, &trials[0]).await);
        }
        let mut endings = trials.iter().filter_map(|trial| trial.breaches.last());
        let crash = endings.find(|breach| breach.cause == Cause::Crash);
        let output = crash.map(|breach| breach.output.clone()).unwrap_or_default();
        Err(Unready::Unreachable { reason: "the subject ended before it listened".to_owned(), output })
    }

    /// Says whether the subject fell.
    async fn run_alone(&mut self, index: usize) -> Result<bool, Unready> {
        let case = self.case(index);
        self.board.announce(index);
        let fresh = self.worker.needs_fresh(case);
        if fresh {
            self.last_look().await;
        }
        self.worker.prepare(fresh).await?;
        let was_used = self.worker.instance.as_ref().is_some_and(|instance| instance.used.get());
        let mut trial = self.worker.attempt(&[case], 1, Duration::ZERO).await.remove(0);
        self.vet_reached(std::slice::from_ref(&trial)).await?;
        let fell = trial.felled_subject();
        if fell && (was_used || trial.cleanup.is_some()) && self.worker.launcher.subject.is_owned() {
            trial = self.second_opinion(index, trial).await;
        }
        self.enter(index, trial);
        Ok(fell)
    }

    /// Finds out whether it was this case's steps that felled the subject, or its cleaning up, or an earlier case.
    async fn second_opinion(&mut self, index: usize, trial: Trial) -> Trial {
        let fell_at = Instant::now();
        let again = self.replay(&[index], Duration::ZERO).await;
        let Some(mut again) = again.filter(|again| !again.felled_subject()) else { return trial };
        let explained = self.blame_earlier(fell_at).await;
        let Some(fall) = trial.breaches.last().filter(|_| !explained) else { return again };
        // The case's own requirement is not shown to be at fault, so it is not cited.
        let (checks, note) = match trial.cleanup.clone() {
            Some(cleanup) => {
                (cleanup, "as the case cleaned up; its own steps do not do that to a fresh subject")
            }
            None => (Checks::default(), "not again on a fresh subject, so earlier cases may share the blame"),
        };
        again.breaches.push(Breach { checks: Some(checks), ..fall.clone() });
        annotated(again, note)
    }

    /// Looks for a recent case that fells a fresh subject after it has ended, by halving, and fails that one.
    async fn blame_earlier(&mut self, fell_at: Instant) -> bool {
        let suspects: Vec<_> = self.recent.iter().filter(|recent| !recent.trial.felled_subject()).collect();
        let linger =
            suspects.first().map_or(Duration::ZERO, |oldest| fell_at - oldest.ended) + LATE_CRASH_MARGIN;
        let mut suspects: Vec<_> = suspects.into_iter().map(|recent| recent.index).collect();
        let mut blamed = false;
        while !suspects.is_empty() && !blamed {
            let later = suspects.split_off(suspects.len() / 2);
            match (self.replay(&later, linger).await.filter(Trial::felled_subject), &later[..]) {
                (Some(trial), [culprit]) => {
                    self.board.pencil_in(*culprit, &trial);
                    blamed = true;
                }
                (Some(_), _) => suspects = later,
                (None, _) => {}
            }
        }
        self.worker.retire().await;
        self.recent.drain(..).for_each(|recent| self.board.settle(recent.index));
        blamed
    }

    /// Runs cases in turn on a fresh instance, without their deferred steps, until one fells it, and returns the last trial.
    async fn replay(&mut self, cases: &[usize], linger: Duration) -> Option<Trial> {
        let mut trial = None;
        for (at, index) in cases.iter().enumerate() {
            self.worker.prepare(at == 0).await.ok()?;
            self.worker.instance.as_ref()?.is_disposable.set(true);
            let linger = if at + 1 == cases.len() { linger } else { Duration::ZERO };
            if trial
                .insert(self.worker.attempt(&[self.case(*index)], 1, linger).await.pop()?)
                .felled_subject()
            {
                break;
            }
        }
        trial
    }

    /// Gives an instance that no further case will use a moment in which to crash.
    async fn last_look(&mut self) {
        let Some(last) = self.recent.back() else { return };
        let (index, mut trial) = (last.index, last.trial.clone());
        if self.worker.last_look(self.case(index), &mut trial).await {
            let last = self.recent.pop_back();
            if !self.blame_earlier(Instant::now()).await {
                self.board.pencil_in(index, &trial);
            }
            self.recent.extend(last);
        }
    }

    fn enter(&mut self, index: usize, trial: Trial) {
        self.board.pencil_in(index, &trial);
        // Only what ran on the current instance can fell it.
        let is_watched = self.worker.instance.as_ref().is_some_and(|instance| instance.is_watched());
        while let Some(old) =
            self.recent.pop_front_if(|old| !is_watched || old.ended.elapsed() > BLAME_WINDOW)
        {
            self.board.settle(old.index);
        }
        self.recent.push_back(Recent { index, trial, ended: Instant::now() });
    }

    pub async fn end(mut self) {
        self.last_look().await;
        self.recent.iter().for_each(|recent| self.board.settle(recent.index));
        self.worker.retire().await;
    }
}

fn annotated(mut trial: Trial, note: &str) -> Trial {
    trial.breaches.last_mut().into_iter().for_each(|breach| breach.summary += &format!(" ({note})"));
    trial
}
