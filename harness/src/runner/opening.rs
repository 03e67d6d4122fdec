//! The first contact with a subject: is it there, and does it speak this profile or another?

use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Overrides, SettingKind, Side};
use tokio::time::{Instant, sleep};

use super::worker::{UNSUPPORTED, Unready, Worker, reach_and_probe};
use super::{Options, Scribe, lookalike};
use crate::conversation::{Stage, Trial};
use crate::evidence::Breach;
use crate::subject::Instance;
use crate::{CaseResult, Cause, Halt};

const RETRY: Duration = Duration::from_secs(1);
/// For a subject that has been reached once to take another connection.
const RECONNECT: Duration = Duration::from_secs(2);

pub(crate) const PROBE_FAILED: &str = "the opening probe failed";

/// Returns the probe's result if that failed.
pub(crate) async fn greet(
    worker: &mut Worker<'_>,
    overrides: &Overrides,
    scribe: &Scribe<'_>,
) -> Result<Option<CaseResult>, Halt> {
    let Err(mut unready) = open(worker, overrides, scribe.options).await else { return Ok(None) };
    lookalike::explain(&mut unready, worker, scribe.options, overrides).await;
    match unready {
        Unready::Unreachable { reason, output } => Err(scribe.unreachable(&reason, &output)),
        Unready::Probe(trial) => Ok(worker.probes.first().map(|probe| CaseResult {
            rerun: None,
            is_probe: true,
            ..scribe.result(probe, &trial)
        })),
    }
}

/// A server that takes a connection and says nothing is taken to be still booting. With `--wait`, so is one that
/// then closes, as a proxy in front of it does.
async fn open(worker: &mut Worker<'_>, overrides: &Overrides, options: &Options) -> Result<(), Unready> {
    let (stage, probe, persist) = (worker.launcher.stage, worker.probes.first(), options.wait.is_some());
    let deadline = Instant::now() + stage.wait;
    worker.launch().await?;
    while let Some(instance) = &worker.instance {
        let mut trial = match reach_and_probe(stage, instance, probe, deadline).await {
            Err(_)
                if stage.role == Side::Client
                    && instance.exit().is_some_and(|exit| exit.code == Some(UNSUPPORTED)) =>
            {
                break;
            }
            Err(Unready::Probe(trial)) => trial,
            Ok(()) if probe.is_some_and(|probe| stage.role == Side::Client || probe.disruptive) => break,
            Ok(()) if stage.role == Side::Server => {
                return reach_other_endpoints(stage, instance, deadline).await;
            }
            other => return other,
        };
        if stage.role == Side::Server && stage.dialect.is_udp() && !trial.heard_anything {
            if Instant::now() < deadline && instance.exit().is_none() {
                continue;
            }
            return Err(Unready::unheard(instance, &trial).await);
        }
        // A client that ends before it has said anything has not been started at all.
        if let Some(exit) = instance
            .exit_by(Instant::now() + RETRY / 10)
            .await
            .filter(|_| instance.takes_operations() && !trial.heard_anything)
        {
            return Err(Unready::Unreachable {
                reason: format!("the subject {}", exit.description),
                output: instance.last_output().await,
            });
        }
        let (exit, output) =
            (instance.exit_by(Instant::now() + RETRY / 10).await, instance.last_output().await);
        trial.breaches.drain(..trial.breaches.len() - 1);
        let breach = &mut trial.breaches[0];
        if let Some(advice) = other_dialect(worker, overrides, options.may_disrupt()).await {
            breach.replace(Breach::new(Cause::Dialect, advice));
        } else if (persist || !trial.saw_close)
            && stage.role == Side::Server
            && exit.is_none()
            && !trial.heard_anything
            && worker.launcher.may_repeat_probe()
            && Instant::now() + RETRY < deadline
            && !(trial.saw_close && super::lookalike::may_ban(stage, options).await)
        {
            sleep(RETRY).await;
            continue;
        } else {
            let fate = exit.map(|exit| format!(", and the subject {}", exit.description)).unwrap_or_default();
            breach.summary = format!("{PROBE_FAILED}: {}{fate}", breach.summary);
            breach.output = output;
        }
        return Err(Unready::Probe(Box::new(Trial { skipped: None, ..*trial })));
    }
    // The probe has used up a client's connection, or left traces on a server.
    worker.retire().await;
    Ok(())
}

/// The probe is on the first endpoint. Another that is down would otherwise fail each of its cases.
async fn reach_other_endpoints(stage: &Stage, instance: &Instance, deadline: Instant) -> Result<(), Unready> {
    for endpoint in &stage.endpoints[1..] {
        if let Err(reason) = instance.open(endpoint, deadline).await {
            return Err(Unready::Unreachable { reason, output: instance.last_output().await });
        }
    }
    Ok(())
}

/// Tries the probes of the protocol's other dialects, and says how to ask for one that fits.
async fn other_dialect(worker: &mut Worker<'_>, overrides: &Overrides, may_disrupt: bool) -> Option<String> {
    let stage = worker.launcher.stage;
    // Where servers ban, the probe is a login that every profile passes, and each repeat would count.
    if stage.dialect.max_strikes().is_some() {
        return None;
    }
    for (dialect, options) in candidates(&stage.dialect, overrides) {
        let probe = crate::plan::probes(&dialect, stage.role, &stage.endpoints).into_iter().next();
        let Some(probe) = probe.filter(|probe| may_disrupt || !probe.disruptive) else { continue };
        let mut patience = RECONNECT;
        if stage.role == Side::Client || worker.instance.as_ref()?.exit().is_some() {
            worker.launch().await.ok()?;
            patience = stage.wait;
        }
        let other = Stage { dialect, ..stage.clone() };
        if reach_and_probe(&other, worker.instance.as_ref()?, Some(&probe), Instant::now() + patience)
            .await
            .is_ok()
        {
            let protocol = &stage.dialect.protocol.name;
            return Some(format!(
                "the subject speaks another dialect of {protocol} than this run's: add `{options}`"
            ));
        }
    }
    None
}

/// Every profile, with each choice of its probed settings, and the options that select it.
fn candidates(current: &Dialect, overrides: &Overrides) -> Vec<(Arc<Dialect>, String)> {
    let protocol = &current.protocol;
    let dialect = |profile, overrides: &Overrides| {
        Dialect::new(protocol, Some(profile), overrides)?.playing(&current.server).map(|(dialect, _)| dialect)
    };
    let mut candidates = Vec::new();
    for profile in protocol.profiles() {
        let Ok(base) = dialect(profile, overrides) else { continue };
        let profile_option = (profile != current.profile).then(|| format!("--profile {profile}"));
        candidates.extend(profile_option.clone().map(|option| (base.clone(), option)));
        for (name, setting) in protocol.settings(profile).filter(|(_, setting)| setting.probed) {
            let SettingKind::Choice(choices) = &setting.kind else { continue };
            for choice in choices.iter().filter(|choice| *choice != base.settings.text(name)) {
                let mut overrides = overrides.clone();
                overrides.explicit.push((name.clone(), choice.clone()));
                let options: Vec<_> =
                    profile_option.iter().cloned().chain([format!("--set {name}={choice}")]).collect();
                candidates.extend(dialect(profile, &overrides).map(|dialect| (dialect, options.join(" "))));
            }
        }
    }
    // Other profiles first: their probes send less that the subject could choke on.
    candidates.sort_by_key(|(dialect, _)| dialect.profile == current.profile);
    candidates
}
