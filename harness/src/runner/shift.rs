//! One worker's share of a suite, and which case a crash belongs to.

use std::time::Duration;

use super::board::Board;
use super::worker::{Unready, Worker};
use crate::conversation::Trial;
use crate::scenario::Case;

/// Added to the time in which a late crash was first seen, when trying to bring it about again.
const LATE_CRASH_MARGIN: Duration = Duration::from_secs(1);

pub(super) struct Shift<'a, 'l> {
    board: &'a Board<'a, 'l>,
    worker: Worker<'a>,
    /// How many cases of a batch run at once.
    width: usize,
    /// The case that ran last. Its result is not final while it may yet crash the subject.
    last: Option<(usize, Trial)>,
}

impl<'a, 'l> Shift<'a, 'l> {
    pub fn new(board: &'a Board<'a, 'l>, worker: Worker<'a>, width: usize) -> Self {
        Self { board, worker, width, last: None }
    }

    fn case(&self, index: usize) -> &'a Case {
        &self.board.suite.cases[index]
    }

    /// Whether the last case may have ended the subject.
    pub fn asked_to_stop(&self) -> bool {
        self.last.as_ref().is_some_and(|(index, _)| self.case(*index).stops)
    }

    pub async fn run(&mut self, batch: &[usize]) -> Result<(), Unready> {
        if let [only] = batch {
            return self.run_alone(*only).await.map(drop);
        }
        self.board.announce(batch[0]);
        self.worker.prepare(false).await?;
        let cases: Vec<_> = batch.iter().map(|index| self.case(*index)).collect();
        let trials = self.worker.attempt(&cases, self.width, Duration::ZERO).await;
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
            self.revise(annotated(trials[at].clone(), "only while several cases ran at once"));
        }
        Ok(())
    }

    /// Says whether the subject fell.
    async fn run_alone(&mut self, index: usize) -> Result<bool, Unready> {
        let case = self.case(index);
        self.board.announce(index);
        if case.fresh {
            self.last_look().await;
        }
        self.worker.prepare(case.fresh).await?;
        let was_used = self.worker.instance.as_ref().is_some_and(|instance| instance.used.get());
        let mut trial = self.worker.attempt(&[case], 1, Duration::ZERO).await.remove(0);
        let fell = trial.felled_subject();
        if fell && was_used && self.worker.launcher.subject.is_owned() {
            trial = self.confirm(case, trial).await;
        }
        self.enter(index, trial);
        Ok(fell)
    }

    /// The subject fell during `case` after other cases had run on it. Finds out, on fresh instances, whether
    /// this case or the one before is the cause.
    async fn confirm(&mut self, case: &Case, trial: Trial) -> Trial {
        let Some(again) = self.replay(case, Duration::ZERO).await.filter(|again| !again.felled_subject())
        else {
            return trial;
        };
        let earlier = match self.last {
            Some((previous, _)) => self.replay(self.case(previous), trial.duration + LATE_CRASH_MARGIN).await,
            None => None,
        };
        self.worker.retire().await;
        match earlier.filter(Trial::felled_subject) {
            Some(earlier) => {
                self.revise(earlier);
                again
            }
            None => annotated(trial, "not again on a fresh subject, so earlier cases may share the blame"),
        }
    }

    async fn replay(&mut self, case: &Case, linger: Duration) -> Option<Trial> {
        self.worker.prepare(true).await.ok()?;
        self.worker.attempt(&[case], 1, linger).await.pop()
    }

    /// Gives an instance that no further case will use a moment in which to crash.
    async fn last_look(&mut self) {
        if let Some((index, mut trial)) = self.last.clone() {
            self.worker.last_look(self.case(index), &mut trial).await;
            self.revise(trial);
        }
    }

    fn enter(&mut self, index: usize, trial: Trial) {
        self.board.pencil_in(index, &trial);
        if let Some((previous, _)) = self.last.replace((index, trial)) {
            self.board.settle(previous);
        }
    }

    fn revise(&mut self, trial: Trial) {
        if let Some((index, last)) = &mut self.last {
            self.board.pencil_in(*index, &trial);
            *last = trial;
        }
    }

    pub async fn end(mut self) {
        self.last_look().await;
        self.last.iter().for_each(|(index, _)| self.board.settle(*index));
        self.worker.retire().await;
    }
}

fn annotated(mut trial: Trial, note: &str) -> Trial {
    trial.breaches.last_mut().into_iter().for_each(|breach| breach.summary += &format!(" ({note})"));
    trial
}
