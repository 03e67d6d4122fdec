//! A suite against a real subject: which cases share it, and how many copies of it run.

use std::cell::RefCell;
use std::collections::VecDeque;

use futures_util::future::join_all;
use netconform_protocols::{Overrides, Side};

use super::board::Board;
use super::shift::Shift;
use super::worker::{Unready, Worker};
use super::{Options, opening};
use crate::Halt;
use crate::conversation::Stage;
use crate::scenario::{Case, Origin};
use crate::subject::{Launcher, Subject};

/// How many cases share one subject at once unless `--jobs` says.
const DEFAULT_WIDTH: usize = 8;
/// Cases that share a subject run in batches, after each of which it is checked.
const BATCH: usize = 256;

pub(super) async fn run(
    board: &Board<'_, '_>,
    stage: &Stage,
    options: &Options,
    overrides: &Overrides,
    cases: Vec<usize>,
) -> Result<(), Halt> {
    let subject = &options.subject;
    let launcher = Launcher::new(subject, stage);
    let probes = crate::plan::probes(&stage.dialect, stage.role, &stage.endpoints);
    let new_worker = || Worker { launcher: &launcher, probes: &probes, instance: None };

    let mut first = new_worker();
    if let Some(failure) = opening::greet(&mut first, overrides, &board.scribe).await? {
        board.fail_probe(failure);
        board.skip_rest(opening::PROBE_FAILED);
        return Ok(());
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
    let can_multiply =
        matches!(subject, Subject::Spawn { fixed, .. } if fixed.is_empty()) && !cases.iter().all(shares);
    let workers = options.jobs.filter(|_| can_multiply).unwrap_or(1).min(batches.len());
    let batches = RefCell::new(batches);
    let workers = [first].into_iter().chain((1..workers).map(|_| new_worker()));
    let shifts = workers.map(|worker| Shift::new(board, worker, options.jobs.unwrap_or(DEFAULT_WIDTH)));
    join_all(shifts.map(|shift| drain(shift, &batches, board, subject.is_owned())))
        .await
        .into_iter()
        .collect()
}

async fn drain(
    mut shift: Shift<'_, '_>,
    batches: &RefCell<VecDeque<Vec<usize>>>,
    board: &Board<'_, '_>,
    owned: bool,
) -> Result<(), Halt> {
    let mut drained = Ok(());
    let next = || batches.borrow_mut().pop_front();
    while let Some(batch) = next() {
        let Err(unready) = shift.run(&batch).await else { continue };
        let detail = match &unready {
            Unready::Unreachable { reason, output } if !shift.has_reached => {
                return Err(board.scribe.unreachable(reason, output));
            }
            Unready::Unreachable { reason, .. } => reason.as_str(),
            Unready::Probe(trial) => trial.breaches.last().map_or("", |breach| &breach.summary),
        };
        let advice = if owned { "" } else { "; --spawn would restart it, and --wait would wait for it" };
        let reason = format!("the subject did not come back ({detail}){advice}");
        batch
            .into_iter()
            .chain(batches.take().into_iter().flatten())
            .for_each(|index| board.skip(index, &reason));
        drained = if shift.asked_to_stop() && !owned { Ok(()) } else { Err(Halt::Lost) };
    }
    shift.end().await;
    drained
}
