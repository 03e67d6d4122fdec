//! After a failed opening: does the subject speak another protocol that goes by the same name?

use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Overrides, Protocol, Side};
use tokio::time::Instant;

use super::Options;
use super::worker::{Unready, Worker, reach_and_probe};
use crate::Cause;
use crate::conversation::Stage;
use crate::evidence::Breach;
use crate::plan::built_in_cases;
use crate::subject::{Launcher, Subject};

/// For a subject that has had its time to start once already.
const MAX_WAIT: Duration = Duration::from_secs(5);

/// Names the protocol that the subject speaks, or else those that it still might.
pub(super) async fn explain(
    unready: &mut Unready,
    worker: &mut Worker<'_>,
    options: &Options,
    overrides: &Overrides,
) {
    let stage = worker.launcher.stage;
    let has_ended = worker.instance.as_ref().is_none_or(|instance| instance.exit().is_some());
    worker.retire().await;
    let is_settled = match unready {
        Unready::Probe(trial) => trial.heard_sense || trial.breaches[0].cause == Cause::Scenario,
        Unready::Unreachable { .. } => has_ended,
    };
    if is_settled || matches!(options.subject, Subject::Listen(_)) {
        return;
    }
    let was_reached = matches!(unready, Unready::Probe(_));
    // A server that took a connection has shown its transport, and one that did not has ruled it out.
    let is_possible = |other: &Protocol| {
        stage.role == Side::Client || (other.endpoints()[0] == stage.endpoints[0]) == was_reached
    };
    // The default password would be a wrong one.
    let (mut hints, may_log_in) = (String::new(), options.may_disrupt() || overrides.gives("password"));
    for (other, games) in stage.dialect.protocol.lookalikes().filter(|(other, _)| is_possible(other)) {
        let suite = format!("{}/{}", other.name, stage.role);
        if shows_signs(&other, stage, options, overrides, may_log_in).await == Some(true) {
            let advice = format!(
                "the subject speaks {}, as {games} do, and not {}: run `{suite}`",
                other.name, stage.dialect.protocol.name
            );
            return match unready {
                Unready::Unreachable { reason, .. } => *reason = advice,
                Unready::Probe(trial) => trial.breaches[0].replace(Breach::new(Cause::Dialect, advice)),
            };
        }
        hints += &format!(". For {games}, run `{suite}`");
    }
    match unready {
        Unready::Unreachable { reason, .. } => *reason += &hints,
        Unready::Probe(trial) => trial.breaches[0].summary += &hints,
    }
}

/// Whether a server that closed on the probe speaks a lookalike, which may ban for each repeat of it.
pub(super) async fn may_ban(stage: &Stage, options: &Options) -> bool {
    let harmless = Overrides::default();
    let others =
        stage.dialect.protocol.lookalikes().filter(|(other, _)| other.endpoints()[0] == stage.endpoints[0]);
    for (other, _) in others.filter(|_| !options.subject.is_owned()) {
        if shows_signs(&other, stage, options, &harmless, false).await == Some(true) {
            return true;
        }
    }
    false
}

async fn shows_signs(
    protocol: &Arc<Protocol>,
    stage: &Stage,
    options: &Options,
    overrides: &Overrides,
    may_log_in: bool,
) -> Option<bool> {
    let dialect = Dialect::new(protocol, None, overrides).ok()?;
    let signs =
        built_in_cases(&dialect, if stage.role == Side::Server { "signs" } else { "probes" }, stage.role);
    let endpoint = dialect.endpoint.clone();
    let mut subject = options.subject.clone();
    if let Subject::Target(places) | Subject::Spawn { fixed: places, .. } = &mut subject {
        places.retain(|(name, _)| *name == stage.endpoints[0]);
        places.iter_mut().for_each(|(name, _)| name.clone_from(&endpoint));
    }
    let stage = Stage { dialect, endpoints: vec![endpoint], wait: stage.wait.min(MAX_WAIT), ..stage.clone() };
    let instance = Launcher::new(&subject, &stage).launch().await.ok()?;
    let (deadline, mut shows) = (Instant::now() + stage.wait, false);
    for sign in signs.iter().filter(|sign| sign.strikes == 0 || may_log_in) {
        shows = shows || reach_and_probe(&stage, &instance, Some(sign), deadline).await.is_ok();
    }
    instance.stop().await;
    Some(shows)
}
