//! Counts replies, runs and failures, in memory that does not grow with the load.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hdrhistogram::Histogram;
use netconform_protocols::Level;
use tokio::time::Instant;

use super::{Failures, Interval, Load, Loading};
use crate::conversation::Trial;
use crate::evidence::Breach;

const PERCENTILES: [(&str, f64); 5] =
    [("p50", 50.0), ("p90", 90.0), ("p99", 99.0), ("p99.9", 99.9), ("max", 100.0)];
/// For each case.
const MAX_FAULTS: usize = 8;
/// Past this many, intervals are merged in pairs.
const MAX_INTERVALS: usize = 60;
const FIRST_INTERVAL: Duration = Duration::from_millis(100);

pub struct Tally {
    started: Instant,
    /// When a run last ended.
    ended: Instant,
    pub cases: Vec<CaseTally>,
    whole: Counts,
    intervals: Vec<Counts>,
    interval: Duration,
    unstarted: u64,
    /// The runs that broke each requirement.
    broken: BTreeMap<(Level, Option<String>), u64>,
    /// Whether any run got more than word that nothing listens.
    has_reached: bool,
}

#[derive(Default)]
pub struct CaseTally {
    pub runs: u64,
    pub faults: Vec<Fault>,
    /// Why the first run that was skipped was.
    pub skipped: Option<String>,
    /// They are not among `runs`, since nothing in them was judged.
    pub skipped_runs: u64,
    has_completed: bool,
}

pub struct Fault {
    /// The first run that had it, with no other breach.
    pub trial: Trial,
    /// 0 for one that was seen after the load.
    pub runs: u64,
}

struct Counts {
    replies: u64,
    failed_runs: u64,
    /// In microseconds.
    waits: Histogram<u64>,
}

impl Counts {
    fn new(digits: u8) -> Self {
        Self {
            replies: 0,
            failed_runs: 0,
            waits: Histogram::new(digits).expect("up to 5 digits are allowed"),
        }
    }

    fn add_waits(&mut self, count: u64, waited: Duration) {
        // It grows as needed, and refuses only a wait of thousands of years.
        let _ = self.waits.record_n(waited.as_micros() as u64, count);
    }

    fn absorb(&mut self, other: &Self) {
        (self.replies, self.failed_runs) =
            (self.replies + other.replies, self.failed_runs + other.failed_runs);
        self.waits += &other.waits;
    }

    fn milliseconds(&self, percentile: f64) -> Option<f64> {
        (!self.waits.is_empty()).then(|| self.waits.value_at_percentile(percentile) as f64 / 1000.0)
    }
}

/// The values in a fault differ from run to run. A status does not, and tells much.
fn is_same_fault(left: &Breach, right: &Breach) -> bool {
    let key = |breach: &'_ Breach| {
        let status = breach.message.as_ref().and_then(|message| message.value["status"].as_u64());
        (breach.cause, breach.span.as_ref().map(|span| span.start()), breach.timed_out, status)
    };
    key(left) == key(right) && (&left.checks, &left.field) == (&right.checks, &right.field)
}

impl Tally {
    pub fn new(cases: usize) -> Self {
        Self {
            started: Instant::now(),
            ended: Instant::now(),
            cases: (0..cases).map(|_| CaseTally::default()).collect(),
            whole: Counts::new(3),
            intervals: Vec::new(),
            interval: FIRST_INTERVAL,
            unstarted: 0,
            broken: BTreeMap::new(),
            has_reached: false,
        }
    }

    pub fn start(&mut self, now: Instant) {
        (self.started, self.ended) = (now, now);
    }

    /// Applies `change` to the whole and to the current interval.
    fn count(&mut self, change: impl Fn(&mut Counts)) {
        self.ended = Instant::now();
        let elapsed = self.ended - self.started;
        while elapsed >= self.interval * self.intervals.len() as u32 {
            if self.intervals.len() == MAX_INTERVALS {
                let mut halves = std::mem::take(&mut self.intervals).into_iter();
                while let Some((mut first, second)) = halves.next().zip(halves.next()) {
                    first.absorb(&second);
                    self.intervals.push(first);
                }
                self.interval *= 2;
            }
            self.intervals.push(Counts::new(2));
        }
        [&mut self.whole].into_iter().chain(self.intervals.last_mut()).for_each(change);
    }

    pub fn add_reply(&mut self, waited: Duration, has_come: bool) {
        self.count(|counts| {
            counts.add_waits(1, waited);
            counts.replies += u64::from(has_come);
        });
    }

    /// Their replies would have taken at least as long as they have waited.
    pub fn add_unstarted(&mut self, runs: u64, waited: Duration) {
        self.whole.add_waits(runs, waited);
        self.unstarted += runs;
    }

    /// A load at a rate lasts until its next run would be due.
    pub fn prolong(&mut self, end: Instant) {
        self.ended = self.ended.max(end);
    }

    pub fn add_run(&mut self, case: usize, mut trial: Trial) {
        let has_failed = trial.breaches.iter().any(|breach| breach.level() == Level::Must);
        self.count(|counts| counts.failed_runs += u64::from(has_failed));
        self.has_reached |= trial.heard_anything || !trial.refused;
        let own = &mut self.cases[case];
        if let Some(reason) = trial.skipped.take().filter(|_| trial.breaches.is_empty()) {
            own.skipped.get_or_insert(reason);
            own.skipped_runs += 1;
            return;
        }
        own.runs += 1;
        own.has_completed |= trial.completed;
        let mut broken = BTreeSet::new();
        for breach in
            std::mem::take(&mut trial.breaches).into_iter().filter(|breach| breach.level() > Level::May)
        {
            let cited = breach.checks.as_deref().unwrap_or_default();
            let ids =
                cited.iter().map(|cited| Some(cited.id.clone())).chain(cited.is_empty().then_some(None));
            broken.extend(ids.map(|id| (breach.level(), id)));
            // No run of lesser faults may crowd out the one that decides the verdict.
            let has_room =
                own.faults.iter().filter(|fault| fault.trial.breaches[0].level() >= breach.level()).count()
                    < MAX_FAULTS
                    || breach.cause == crate::Cause::Scenario;
            match own.faults.iter_mut().find(|fault| is_same_fault(&fault.trial.breaches[0], &breach)) {
                Some(fault) => fault.runs += 1,
                None if has_room => own
                    .faults
                    .push(Fault { trial: Trial { breaches: vec![breach], ..trial.clone() }, runs: 1 }),
                None => {}
            }
        }
        broken.into_iter().for_each(|key| *self.broken.entry(key).or_default() += 1);
    }

    /// Lays any crash or hang in `trial` on the first case.
    pub fn add_fall(&mut self, trial: Trial) {
        if trial.felled_subject() {
            self.cases[0].runs = self.cases[0].runs.max(1);
            self.cases[0].faults.insert(0, Fault { trial, runs: 0 });
        }
    }

    /// If any run has failed, a case with which the subject can show that it still serves.
    pub fn witness(&self) -> Option<usize> {
        self.cases.iter().position(|case| case.has_completed).filter(|_| self.whole.failed_runs > 0)
    }

    /// Plain UDP has no probe, so it is the load that finds nobody there.
    pub fn nobody_there(&self) -> Option<&'static str> {
        (self.runs() > 0 && !self.has_reached).then_some("nothing listens on that UDP port")
    }

    fn runs(&self) -> u64 {
        self.cases.iter().map(|case| case.runs).sum()
    }

    pub fn milliseconds(&self, percentile: f64) -> Option<f64> {
        self.whole.milliseconds(percentile)
    }

    pub fn progress(&self) -> String {
        format!("runs: {}, failed: {}", self.runs(), self.whole.failed_runs)
    }

    /// `None` if no run has ended.
    pub fn figures(&self, loading: &Loading) -> Option<Load> {
        let seconds = (self.ended - self.started).as_secs_f64();
        let interval = |(at, counts): (usize, &Counts)| {
            let start = (self.interval * at as u32).as_secs_f64();
            Interval {
                start,
                seconds: self.interval.as_secs_f64().min(seconds - start),
                replies: counts.replies,
                failed_runs: counts.failed_runs,
                p50_ms: counts.milliseconds(50.0),
                p99_ms: counts.milliseconds(99.0),
            }
        };
        let failures = |((level, id), runs): (&(Level, Option<String>), &u64)| Failures {
            requirement: id.clone(),
            level: *level,
            runs: *runs,
        };
        let mut failures: Vec<_> = self.broken.iter().map(failures).collect();
        failures.sort_by_key(|each| std::cmp::Reverse((each.level, each.runs)));
        let latency =
            |(name, percentile): &(&str, f64)| Some(((*name).to_owned(), self.milliseconds(*percentile)?));
        (self.runs() > 0).then(|| Load {
            users: loading.users,
            rate: loading.rate,
            seconds,
            runs: self.runs(),
            failed_runs: self.whole.failed_runs,
            unstarted_runs: self.unstarted,
            replies: self.whole.replies,
            latency_ms: PERCENTILES.iter().filter_map(latency).collect(),
            failures,
            timeline: self.intervals.iter().enumerate().map(interval).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_long_load_keeps_every_reply_in_few_intervals() {
        let mut tally = Tally::new(1);
        for second in 1..=1000 {
            tokio::time::sleep(Duration::from_secs(1)).await;
            tally.add_reply(Duration::from_millis(second), true);
            tally.add_run(0, Trial::default());
        }
        let loading = Loading { users: 1, duration: None, runs: None, rate: None, thresholds: Vec::new() };
        let load = tally.figures(&loading).unwrap();
        assert!((MAX_INTERVALS / 2..=MAX_INTERVALS).contains(&load.timeline.len()));
        assert_eq!(load.timeline.iter().map(|interval| interval.replies).sum::<u64>(), 1000);
        assert_eq!(load.timeline.last().map(|last| (last.start + last.seconds).round()), Some(1000.0));
        assert_eq!(load.latency_ms["p90"].round(), 900.0);
    }
}
