//! What a load must come to. Each threshold is a case of the run, so every report and pipeline shows it.

use std::str::FromStr;
use std::time::Duration;

use netconform_syntax::parse_duration;

use super::Load;
use super::tally::Tally;
use crate::CaseResult;
use crate::conversation::Trial;
use crate::evidence::Breach;
use crate::outcome::milliseconds;
use crate::runner::Scribe;
use crate::scenario::Checks;

/// The last few runs may always fall due too late to start.
const UNSTARTED_PERCENT: f64 = 5.0;

#[derive(Clone, Copy, Debug)]
pub enum Threshold {
    Latency(LatencyLimit),
    /// The most runs that may fail, in percent.
    Failures(f64),
    /// The fewest replies a second.
    Throughput(f64),
    /// The runs that a rate asks for are started.
    KeepsPace,
}

#[derive(Clone, Copy, Debug)]
pub struct LatencyLimit {
    percentile: f64,
    limit: Duration,
}

impl FromStr for LatencyLimit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected = || "expected a percentile and a duration, such as p99=50ms or max=1s".to_owned();
        let (name, limit) = text.split_once('=').ok_or_else(expected)?;
        let percentile = if name == "max" {
            Some(100.0)
        } else {
            name.strip_prefix('p').and_then(|number| number.parse().ok())
        };
        let percentile =
            percentile.filter(|percentile| *percentile > 0.0 && *percentile <= 100.0).ok_or_else(expected)?;
        Ok(Self { percentile, limit: parse_duration(limit)? })
    }
}

impl Threshold {
    pub(super) fn judge(self, tally: &Tally, load: &Load, scribe: &Scribe<'_>) -> CaseResult {
        let (name, title, holds, actual) = match self {
            Self::Latency(LatencyLimit { percentile, limit }) => {
                let (limit, measured) = (milliseconds(limit), tally.milliseconds(percentile));
                (
                    format!("p{percentile}"),
                    format!("{percentile}% of replies come within {limit} ms"),
                    measured.is_some_and(|measured| measured <= limit),
                    measured
                        .map_or("no step waits for a reply".to_owned(), |measured| format!("{measured} ms")),
                )
            }
            Self::Failures(most) => {
                let share = load.percent_of_runs(load.failed_runs);
                let actual = format!("{} of {}, or {share:.2}%", load.failed_runs, load.runs);
                ("failures".into(), format!("At most {most}% of runs fail"), share <= most, actual)
            }
            Self::Throughput(least) => {
                let rate = load.per_second(load.replies);
                (
                    "throughput".into(),
                    format!("At least {least} replies come a second"),
                    rate >= least,
                    format!("{rate:.1}"),
                )
            }
            Self::KeepsPace => {
                let (unstarted, due) = (load.unstarted_runs, load.runs + load.unstarted_runs);
                (
                    "rate".into(),
                    "The users keep up with the rate".to_owned(),
                    unstarted <= 1 || 100.0 * unstarted as f64 <= UNSTARTED_PERCENT * due as f64,
                    format!(
                        "{unstarted} of {due} runs never started; the subject is too slow, or --users too low"
                    ),
                )
            }
        };
        let missed = Breach {
            checks: Some(Checks::default()),
            ..Breach::step("a threshold is missed", &title, actual)
        };
        let trial = Trial { breaches: (!holds).then_some(missed).into_iter().collect(), ..Trial::default() };
        CaseResult {
            id: format!("threshold/{name}"),
            title,
            requirements: Vec::new(),
            checks: Vec::new(),
            rerun: None,
            ..scribe.result(&scribe.suite.cases[0], &trial)
        }
    }
}
