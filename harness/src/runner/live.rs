//! A suite against a real subject: who runs what, restarts, and which case a crash belongs to.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Duration;

use futures_util::future::join_all;
use netconform_protocols::{Overrides, Side};

use super::board::Board;
use super::worker::{Unready, Worker};
use super::{Options, opening};
use crate::Halt;
use crate::conversation::{Stage, Trial};
use crate::scenario::{Case, Origin};
use crate::subject::{Launcher, Subject};

const DEFAULT_WAIT: Duration = Duration::from_secs(30);
/// How many cases share one subject at once unless `--jobs` says.
const DEFAULT_WIDTH: usize = 8;
/// Cases that share a subject run in batches, after each of which it is checked.
const BATCH: usize = 256;
/// Added to the time in which a late crash was first seen, when trying to bring it about again.
const LATE_CRASH_MARGIN: Duration = Duration::from_secs(1);

struct Schedule<'a, 'l> {
    board: &'a Board<'a, 'l>,
    batches: RefCell<VecDeque<Vec<usize>>>,
    width: usize,
}

pub(super) async fn run(
    board: &Board<'_, '_>,
    stage: &Stage,
    options: &Options,
    overrides: &Overrides,
    cases: Vec<usize>,
) -> Result<(), Halt> {
    let subject = &options.subject;
    let launcher = Launcher::new(subject, stage);
    let probe = crate::plan::probe(&stage.dialect, stage.role);
    let wait = options.wait.unwrap_or(if matches!(subject, Subject::Target(_)) {
        Duration::ZERO
    } else {
        DEFAULT_WAIT
    });
    let new_worker = || Worker { launcher: &launcher, probe: probe.as_ref(), wait, instance: None };

    let mut first = new_worker();
    match (opening::open(&mut first, overrides, options.wait.is_some()).await, &probe) {
        (Err(Unready::Unreachable { reason, output }), _) => {
            return Err(Halt::Unreachable {
                reason: board.redact(&reason),
                output: output.iter().map(|line| board.redact(line)).collect(),
            });
        }
        (Err(Unready::Probe(trial)), Some(probe)) => {
            board.fail_probe(probe, &trial);
            board.skip_rest("the opening probe failed");
            return Ok(());
        }
        _ => {}
    }

    let is_gentle =
        |case: &Case| case.origin == Origin::BuiltIn && !subject.is_owned() && !options.disruptive;
    let shares = |index: &usize| {
        let case = &board.suite.cases[*index];
        stage.role == Side::Server && !case.exclusive && !is_gentle(case)
    };
    let batches: VecDeque<_> = cases
        .chunk_by(|left, right| shares(left) && shares(right))
        .flat_map(|run| run.chunks(BATCH))
        .map(<[_]>::to_vec)
        .collect();
    // A game server is heavy, so it is started several times over only when asked for.
    let can_multiply = matches!(subject, Subject::Spawn { address: None, .. }) && !cases.iter().all(shares);
    let workers = options.jobs.filter(|_| can_multiply).unwrap_or(1).min(batches.len());
    let schedule =
        Schedule { board, batches: RefCell::new(batches), width: options.jobs.unwrap_or(DEFAULT_WIDTH) };
    let workers = [first].into_iter().chain((1..workers).map(|_| new_worker()));
    join_all(workers.map(|worker| schedule.drain(worker))).await.into_iter().collect()
}

impl Schedule<'_, '_> {
    async fn drain(&self, mut worker: Worker<'_>) -> Result<(), Halt> {
        let owned = worker.launcher.subject.is_owned();
        // The case that last ran on the current instance. Its result waits, since it may yet crash the subject.
        let mut previous: Option<usize> = None;
        let (mut asked_to_stop, mut drained) = (false, Ok(()));
        while let Some(batch) = self.next_batch() {
            let cases: Vec<&Case> = batch.iter().map(|index| &*self.board.suite.cases[*index]).collect();
            self.board.announce(batch[0]);
            if let Err(unready) = worker.prepare(cases[0].fresh).await {
                self.abandon(batch, &unready, owned);
                drained = if asked_to_stop && !owned { Ok(()) } else { Err(Halt::Lost) };
                break;
            }
            asked_to_stop = cases[0].stops;
            let was_used = worker.instance.as_ref().is_some_and(|instance| instance.used.get());
            let mut trials = worker.attempt(&cases, self.width, Duration::ZERO).await;
            if owned && trials.iter().any(Trial::felled_subject) {
                if batch.len() > 1 {
                    // One at a time, to see which of them does it.
                    batch.iter().rev().for_each(|index| self.batches.borrow_mut().push_front(vec![*index]));
                    continue;
                }
                if was_used {
                    self.confirm(&mut worker, cases[0], &mut trials[0], previous).await;
                }
            }
            batch.iter().zip(&trials).for_each(|(index, trial)| self.board.pencil_in(*index, trial));
            let waiting = batch.last().copied().filter(|_| owned && worker.instance.is_some());
            previous
                .iter()
                .chain(&batch)
                .filter(|index| Some(**index) != waiting)
                .for_each(|index| self.board.settle(*index));
            previous = waiting;
        }
        previous.into_iter().for_each(|index| self.board.settle(index));
        worker.retire().await;
        drained
    }

    fn next_batch(&self) -> Option<Vec<usize>> {
        self.batches.borrow_mut().pop_front()
    }

    /// The subject fell during `case` after other cases had run on it. Finds out, on fresh instances, whether
    /// this case or the one before is the cause.
    async fn confirm(
        &self,
        worker: &mut Worker<'_>,
        case: &Case,
        trial: &mut Trial,
        previous: Option<usize>,
    ) {
        let Some(again) = replay(worker, case, Duration::ZERO).await.filter(|again| !again.felled_subject())
        else {
            return;
        };
        if let Some(previous) = previous
            && let Some(earlier) =
                replay(worker, &self.board.suite.cases[previous], trial.duration + LATE_CRASH_MARGIN).await
            && earlier.felled_subject()
        {
            self.board.pencil_in(previous, &earlier);
            *trial = again;
        } else if let Some(breach) = trial.breaches.last_mut() {
            breach.summary += " (not again on a fresh subject, so earlier cases may share the blame)";
        }
        worker.retire().await;
    }

    /// Gives up on the rest when the subject does not come back.
    fn abandon(&self, batch: Vec<usize>, unready: &Unready, owned: bool) {
        let detail = match unready {
            Unready::Unreachable { reason, .. } => reason.as_str(),
            Unready::Probe(trial) => trial.breaches.last().map_or("", |breach| &breach.summary),
        };
        let advice = if owned { "" } else { "; --spawn would restart it, and --wait would wait for it" };
        let reason = format!("the subject did not come back ({detail}){advice}");
        batch
            .into_iter()
            .chain(self.batches.take().into_iter().flatten())
            .for_each(|index| self.board.skip(index, &reason));
    }
}

async fn replay(worker: &mut Worker<'_>, case: &Case, linger: Duration) -> Option<Trial> {
    worker.prepare(true).await.ok()?;
    worker.attempt(&[case], 1, linger).await.pop()
}
