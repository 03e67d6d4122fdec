//! A suite against the built-in mocks. Each case gets its own mock, network and clock, so that a timer of
//! half a minute takes no time and a busy machine changes no result.

use std::sync::Arc;
use std::time::Instant;

use futures_util::{StreamExt, stream};

use netconform_protocols::Side;

use super::board::Board;
use super::worker::{LAST_LOOK, Worker};
use crate::conversation::{Stage, Trial};
use crate::scenario::Case;
use crate::subject::{Launcher, Subject};

pub(super) async fn run(
    board: &Board<'_, '_>,
    stage: &Stage,
    subject: &Subject,
    cases: Vec<usize>,
    jobs: usize,
) {
    let probes = Arc::new(crate::plan::probes(&stage.dialect, stage.role, &stage.endpoints));
    let start = |index: usize| {
        board.announce(index);
        let (stage, subject, probes, case) =
            (stage.clone(), subject.clone(), probes.clone(), board.suite.cases[index].clone());
        let running = tokio::task::spawn_blocking(move || simulate(&stage, &subject, &probes, &case));
        async move { (index, running.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))) }
    };
    let mut finished = stream::iter(cases).map(start).buffered(jobs);
    while let Some((index, trial)) = finished.next().await {
        board.enter(index, &trial);
    }
}

fn simulate(stage: &Stage, subject: &Subject, probes: &[Case], case: &Case) -> Trial {
    let started = Instant::now();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    let trials = runtime.expect("a runtime without I/O needs nothing from the system").block_on(async {
        // A mock client speaks on one endpoint.
        let endpoints =
            case.endpoints().take(1).filter(|_| stage.role == Side::Client).cloned().collect::<Vec<_>>();
        let stage = &Stage {
            endpoints: if endpoints.is_empty() { stage.endpoints.clone() } else { endpoints },
            ..stage.clone()
        };
        let launcher = Launcher::new(subject, stage);
        let mut worker = Worker { launcher: &launcher, probes, instance: None };
        // A mutant may well fail the probe, and then it is for the case to say why.
        if worker.prepare(false).await.is_err() {
            worker.probes = &[];
            let _ = worker.launch().await;
        }
        worker.attempt(&[case], 1, LAST_LOOK).await
    });
    Trial { duration: started.elapsed(), ..trials.into_iter().next().expect("a mock always launches") }
}
