//! What was watched, as a run with a case for each requirement.

use std::collections::BTreeSet;
use std::sync::Arc;

use netconform_protocols::{Captures, Requirement, Side};
use netconform_syntax::Location;

use super::{Faults, Judged, Watch};
use crate::evidence::{Breach, Censor};
use crate::outcome::milliseconds;
use crate::{CaseResult, Cause, Outcome, Run, SuiteInfo, Violation};

const NOT_EXERCISED: &str = "nothing that was sent exercises it";
const DOUBTED: &str = "not all that exercises it could be followed, or something interfered";

impl Watch {
    /// `source` names what was watched. Without `shows_players`, those that a server names are hidden.
    pub fn finish(watches: Vec<Self>, source: &str, strict: bool, shows_players: bool) -> Run {
        let (started, clock) =
            watches.iter().map(|watch| watch.started).min().expect("something was watched");
        let mut run = Run {
            started: humantime::format_rfc3339_seconds(started).to_string(),
            duration_ms: milliseconds(clock.elapsed()),
            subject: source.to_owned(),
            strict,
            halt: None,
            filtered_out: BTreeSet::new(),
            shards: None,
            load: None,
            suites: Vec::new(),
            cases: Vec::new(),
        };
        for mut watch in watches {
            watch.judge_sessions();
            watch.judged.iter().for_each(|judged| watch.report(judged, shows_players, &mut run));
        }
        run
    }

    fn judge_sessions(&mut self) {
        let Some(sessions) = self.sessions.take() else { return };
        for judged in &mut self.judged {
            let Some(invariant) = judged.watched.invariant else { continue };
            for (id, kinds) in &judged.watched.exercised_by {
                let is_missed = kinds.iter().any(|kind| sessions.unfollowed.contains(kind));
                judged.doubted.extend(is_missed.then(|| id.clone()));
            }
            for exchanges in &sessions.sessions {
                let place = (1, exchanges[0].actor.parse().unwrap_or(0));
                let breach = || {
                    Breach::new(Cause::Message, "the client that logged in here did not keep to the protocol")
                };
                let findings = invariant(exchanges, &Captures::new());
                findings.iter().for_each(|finding| judged.record(&self.dialect, finding, place, breach));
            }
        }
    }

    fn report(&self, judged: &Judged, shows_players: bool, run: &mut Run) {
        let (dialect, redactor, role) = (&self.dialect, &self.redactor, self.dialect.role(judged.side));
        let binds = |each: &&Arc<Requirement>| {
            each.role.as_deref().is_none_or(|own| own == role) || judged.faults.contains_key(&each.id)
        };
        let info = SuiteInfo {
            suite: format!("{}/{role}", dialect.protocol.name),
            profile: dialect.profile.clone(),
            settings: redactor.value(&dialect.settings.to_json(), &mut { usize::MAX }),
            requirements: dialect.requirements().filter(binds).cloned().collect(),
            left_to_other_shards: Vec::new(),
        };
        let is_live = !shows_players && self.judged.iter().any(|judged| judged.side == Side::Server);
        for cited in [None].into_iter().chain(info.requirements.iter().map(Some)) {
            let (none, id) = (Faults::default(), cited.map_or("", |cited| &cited.id));
            let faults = judged.faults.get(id).unwrap_or(&none);
            let censor = (cited.is_none() || faults.count > 0)
                .then(|| Censor::new(redactor, is_live.then_some(Side::Server), &faults.examples, &self.log));
            let violation = |(breach, &(number, connection)): (&Breach, _)| {
                let text = format!("connection #{connection}");
                let location =
                    Location { file: run.subject.clone(), line: number, column: 1, width: text.len(), text };
                Some(censor.as_ref()?.violation_at(breach, location))
            };
            let violations: Vec<Violation> =
                faults.examples.iter().zip(&faults.places).filter_map(violation).collect();
            let skip_reason = judged.reason_to_skip(cited, &info.suite).filter(|_| violations.is_empty());
            let (prefix, ids) = (
                self.name.iter().map(|name| format!("{name}/")),
                Vec::from_iter(cited.map(|cited| cited.id.clone())),
            );
            run.cases.push(CaseResult {
                id: format!(
                    "{}/{}/{}{}",
                    info.suite,
                    info.profile,
                    prefix.collect::<String>(),
                    cited.map_or("messages", |_| id)
                ),
                suite: info.suite.clone(),
                profile: info.profile.clone(),
                title: match cited {
                    Some(cited) => cited.text.clone(),
                    None => format!(
                        "Messages from the {role}, {} in all, break no rule but those below",
                        judged.messages
                    ),
                },
                outcome: Outcome::of(&violations, skip_reason.is_some()),
                requirements: ids.clone(),
                duration_ms: 0.0,
                notes: Vec::from_iter((faults.count > 1).then(|| format!("seen {} times", faults.count))),
                rerun: None,
                checks: ids,
                location: None,
                is_probe: false,
                outcomes: Vec::new(),
                conversation: censor.map(|censor| censor.conversation()).unwrap_or_default(),
                skip_reason,
                violations,
            });
        }
        if !run.suites.iter().any(|known| (&known.suite, &known.profile) == (&info.suite, &info.profile)) {
            run.suites.push(info);
        }
    }
}

impl Judged {
    fn reason_to_skip(&self, cited: Option<&Arc<Requirement>>, suite: &str) -> Option<String> {
        let exercised_by =
            cited.map_or(Some(&[][..]), |cited| self.watched.exercised_by.get(&cited.id).map(Vec::as_slice));
        match exercised_by {
            None => Some(format!("watching cannot show that it holds; `netconform run {suite}` can")),
            Some(_) if self.messages == 0 => Some(NOT_EXERCISED.to_owned()),
            Some(kinds) if !kinds.is_empty() && kinds.iter().all(|kind| !self.kinds.contains(kind)) => {
                Some(NOT_EXERCISED.to_owned())
            }
            Some(_) => cited.filter(|cited| self.doubted.contains(&cited.id)).map(|_| DOUBTED.to_owned()),
        }
    }
}
